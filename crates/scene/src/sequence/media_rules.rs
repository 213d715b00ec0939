//! Rules between the keys of a layer, a fog or a volume.

use welkin_frame::cloud::{Genus, Species};
use welkin_frame::volume::dust::DustKind;
use welkin_frame::volume::fog::FogKind;

use super::section_check::SectionCheck;
use crate::input::{Diagnostics, Instant, KeySlot, key};

pub fn check(root: &KeySlot, diagnostics: &mut Diagnostics) {
    for (list, rule) in [
        (key!("clouds"), layer as fn(&mut SectionCheck)),
        (key!("fog"), fog),
        (key!("dust"), dust),
        (key!("volumes"), volume),
    ] {
        SectionCheck::each(root, list, diagnostics, rule);
    }
}

fn layer(item: &mut SectionCheck) {
    let genus: Genus = item.slot.get(key!(Cloud, "type")).read(Instant::ANY);
    let species: Option<Species> = item.slot.get(key!(Cloud, "species")).read(Instant::ANY);
    if species.is_some_and(|species| !genus.species().contains(&species)) {
        let names: Vec<_> = genus.species().iter().map(|species| format!("{species:?}").to_lowercase()).collect();
        let fix = if names.is_empty() { "remove it".into() } else { format!("choose from {}", names.join(", ")) };
        item.refuse(key!(Cloud, "species"), &format!("{genus:?} has no such species").to_lowercase(), &fix);
    }
    if genus == Genus::Flat {
        item.warn_unused(&key!(Cloud, ["shear", "virga"]), "on a flat layer");
    }
    for [name, file] in [
        key!(Cloud, ["coverage_map", "coverage_map.file"]),
        key!(Cloud, ["image", "image.file"]),
        key!(Cloud, ["mask", "mask.file"]),
    ] {
        let is_painted = name == key!(Cloud, "mask") && item.slot.get(key!(Cloud, "mask.strokes")).is_given();
        if item.has(name) && !item.has(file) && !is_painted {
            item.refuse(name, "it names no image", "give its file");
        }
    }
    if item.has(key!(Cloud, "image")) && genus != Genus::Flat {
        item.refuse(key!(Cloud, "image"), "only a flat layer can be an image", "set type to flat, or use coverage_map");
    } else if item.has(key!(Cloud, "image")) {
        let names = key!(Cloud, ["coverage", "scale", "detail", "seed", "wind", "clearings", "coverage_map", "toward"]);
        item.warn_unused(
            &key!(Cloud, ["ripples", "streets", "stretch", "axis_deg", "horizon_gap_deg", "mask", "strokes"]),
            "on a still image",
        );
        item.warn_unused(&names, "on a still image");
    }
}

fn fog(item: &mut SectionCheck) {
    if item.slot.get(key!(Fog, "type")).read::<FogKind>(Instant::ANY) == FogKind::Height {
        item.warn_unused(
            &key!(Fog, ["scale", "seed", "wind_share", "patch"]),
            "on height fog, which is the same everywhere",
        );
    }
}

fn dust(item: &mut SectionCheck) {
    if item.slot.get(key!(Dust, "type")).read::<DustKind>(Instant::ANY) == DustKind::Blowing {
        item.warn_unused(&key!(Dust, ["position_m", "length_m"]), "on blowing dust, which is everywhere");
    }
}

fn volume(item: &mut SectionCheck) {
    if item.has(key!(Volume, "file")) {
        item.warn_unused(&key!(Volume, ["softness_m", "noise"]), "on a grid");
        if item.has(key!(Volume, "temperature"))
            && !item.slot.get(key!(Volume, "albedo")).is_given()
            && !item.has(key!(Volume, "color"))
        {
            item.refuse(
                key!(Volume, "temperature"),
                "with an albedo of 1 nothing absorbs, so nothing glows",
                "give an albedo, such as 0.2 for soot",
            );
        }
    } else if !item.has(key!(Volume, "box_m")) && !item.has(key!(Volume, "sphere")) {
        item.refuse_whole("it has no shape", "give file, box_m or sphere");
    }
}
