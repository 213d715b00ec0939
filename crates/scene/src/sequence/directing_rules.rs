//! Rules for the names, heroes, gaps and masks of layers.

use welkin_core::math::planet;
use welkin_frame::cloud::{CloudForm, Genus};
use welkin_frame::film::CloudName;
use welkin_optics::camera::Projection;

use super::section_check::SectionCheck;
use super::{Sequence, clouds};
use crate::input::keys::{self, Body, HeroKind, Scene};
use crate::input::{Diagnostics, key};

/// In a layer, of the heroes that are traced apart from the rest. Each takes time from every ray.
const MOST_APART: usize = 16;
/// A mask's shape may differ from the frame's by this factor, as sizes are rounded.
const SHAPE_SLACK: f32 = 1.03;

impl Sequence {
    pub(super) fn check_directing(&self, diagnostics: &mut Diagnostics) {
        let scene = self.scene(self.shot.start);
        let (slots, layers) =
            (self.document.root().get(key!("clouds")).children(), scene.clouds.as_deref().unwrap_or_default());
        for (number, (slot, layer)) in slots.iter().zip(layers).enumerate().filter(|(_, (slot, _))| slot.is_valid()) {
            let mut check = SectionCheck { path: format!("clouds[{number}]"), slot, diagnostics };
            name(&mut check, layers, number);
            self.mask(&mut check, &scene, layer);
            let is_heap = layer.r#type.traits().form == CloudForm::Cumuliform;
            let heroes = slot.get(key!(Cloud, "heroes")).children().iter().zip(&layer.heroes).enumerate();
            let is_apart = |(_, (slot, hero)): &(usize, (&crate::input::KeySlot, &keys::Hero))| {
                let is_own = key!(Hero, ["mesh", "raise_m", "distance_m"]).iter().any(|&key| slot.get(key).is_given());
                !is_heap || is_own || hero.form != HeroKind::Usual
            };
            if layer.r#type == Genus::Flat && !layer.heroes.is_empty() {
                check.refuse(key!(Cloud, "heroes"), "a flat layer has no heroes", "give it the type of a genus");
            } else if heroes.clone().filter(is_apart).count() > MOST_APART {
                let problem =
                    format!("more than {MOST_APART} of them are raised, have a form or a mesh, or are not heaps");
                check.refuse(key!(Cloud, "heroes"), &problem, "remove some");
            }
            if layer.image.is_some() && !layer.gaps.is_empty() {
                check.warn(key!(Cloud, "gaps"), "no effect on a still image", "paint them into it");
            }
            for (item, (slot, keys)) in heroes {
                let path = format!("clouds[{number}].heroes[{item}]");
                hero(&mut SectionCheck { path, slot, diagnostics }, &scene, layer.r#type, keys);
            }
            for (item, (slot, keys)) in slot.get(key!(Cloud, "gaps")).children().iter().zip(&layer.gaps).enumerate() {
                self.gap(
                    &mut SectionCheck { path: format!("clouds[{number}].gaps[{item}]"), slot, diagnostics },
                    &scene,
                    keys,
                );
            }
        }
    }

    fn gap(&self, check: &mut SectionCheck, scene: &Scene, keys: &keys::Gap) {
        let is_lacking = if keys.toward == Body::Sun { scene.sun.0.is_none() } else { scene.moon.0.is_none() };
        if let Some(pixel) = &keys.pixel {
            let ray = self.pixel_ray(pixel);
            let (sine, horizon) =
                (ray.direction.as_vec3().dot(planet::up(ray.origin_m)), self.still_camera(ray.frame).horizon);
            let is_under_cloud = planet::altitude_m(ray.origin_m) < f64::from(clouds::ground_m(scene)) + 200.0;
            if scene.ground.0.is_some() && is_under_cloud && sine < horizon {
                let problem = format!("on frame {} it is below the horizon, where no cloud can be", ray.frame);
                check.refuse(key!(Gap, "pixel"), &problem, "choose a pixel in the sky");
            }
        } else if keys.azimuth_deg.is_none() && check.slot.get(key!(Gap, "elevation_deg")).is_given() {
            check.refuse(key!(Gap, "elevation_deg"), "there is no azimuth_deg", "give both");
        } else if keys.azimuth_deg.is_none() && is_lacking {
            check.refuse_whole("the light that it opens toward is `none`", "give it a pixel, or bring the light back");
        }
    }

    fn mask(&self, check: &mut SectionCheck, scene: &Scene, layer: &keys::Cloud) {
        let Some(mask) = &layer.mask else { return };
        let [width, height] = scene.render.size;
        let image = mask.file.as_ref().and_then(|file| self.maps.get(file));
        let [own_width, own_height] = image.map_or([width as usize, height as usize], |image| image.size());
        let stretch = (width as f32 / height as f32) / (own_width as f32 / own_height as f32);
        if self.still_camera(self.shot.start).projection == Projection::Orthographic {
            check.refuse(
                key!(Cloud, "mask"),
                "an orthographic camera cannot take one",
                "use coverage_map, or another projection",
            );
        } else if stretch.max(1.0 / stretch) > SHAPE_SLACK {
            let problem = format!("it is {own_width}x{own_height}, and is stretched to a frame of {width}x{height}");
            check.warn(key!(Cloud, "mask.file"), &problem, "paint it in the frame's shape");
        }
    }
}

fn name(check: &mut SectionCheck, layers: &[keys::Cloud], number: usize) {
    let Some(text) = &layers[number].name else { return };
    let is_taken = |name| (0..layers.len()).any(|other| other != number && clouds::name(&layers[other], other) == name);
    match CloudName::new(text) {
        None => {
            let fix = format!("use up to {} of A to Z, a to z, 0 to 9 and _", CloudName::LONGEST);
            check.refuse(key!(Cloud, "name"), "it cannot name a layer of an EXR", &fix);
        }
        Some(name) if is_taken(name) || [CloudName::CONTRAILS, CloudName::DUST].contains(&text.as_str()) => {
            check.refuse(key!(Cloud, "name"), &format!("another layer is called cloud_{text}"), "choose another name");
        }
        Some(_) => {}
    }
}

fn hero(check: &mut SectionCheck, scene: &Scene, genus: Genus, keys: &keys::Hero) {
    let (form, mesh) = (key!(Hero, "form"), key!(Hero, "mesh"));
    let is_storm = matches!(keys.form, HeroKind::Supercell | HeroKind::SquallLine);
    if is_storm && genus != Genus::Cumulonimbus {
        check.refuse(form, "only a cumulonimbus has this form", "set the layer's type to cumulonimbus");
    }
    if keys.form.is_on_peak() && (scene.terrain.is_none() || scene.ground.0.is_none()) {
        check.refuse(
            form,
            "it stands on a summit, and there is no terrain",
            "add terrain, or use species: lenticularis",
        );
    }
    if keys.mesh.is_some() && keys.form != HeroKind::Usual {
        check.refuse(mesh, "it has a form too", "remove one of them");
    } else if keys.mesh.is_some() && genus.traits().form != CloudForm::Cumuliform {
        check.refuse(mesh, "only cumulus and cumulonimbus take a shape", "put it in a layer of one of those types");
    }
    let slot = check.slot;
    let is_given = |key| slot.get(key).is_given() || slot.get(key).children().iter().any(|slot| slot.is_given());
    for key in key!(Hero, ["distance_m", "width_px", "height_px"]).into_iter().filter(|_| keys.pixel.is_none()) {
        if is_given(key) {
            check.refuse(key, "there is no pixel to measure it at", "give pixel in place of position_m");
        }
    }
    if keys.form != HeroKind::Supercell && is_given(key!(Hero, "tornado")) {
        check.refuse(key!(Hero, "tornado"), "only a supercell has one", "add `form: supercell`");
    }
    let unused = [
        (key!(Hero, "fidelity"), keys.mesh.is_none(), "without mesh"),
        (key!(Hero, "mamma"), !is_storm, "on this form"),
        (key!(Hero, "distance_m"), keys.form.is_on_peak(), "on a summit"),
        (key!(Hero, "funnel"), !is_given(key!(Hero, "tornado")), "without tornado"),
    ];
    for (key, _, reason) in unused.into_iter().filter(|&(key, is_unused, _)| is_unused && is_given(key)) {
        check.warn_unused(&[key], reason);
    }
}
