//! Rules between the keys of the weather, its types, generators, changes and regions, and of the sound.

use super::Sequence;
use super::section_check::SectionCheck;
use super::timeline::normalized_name;
use crate::input::keys::{Generator, GeneratorKind};
use crate::input::{Diagnostics, Instant, KeyPath, KeySlot, Mistake, key, suggest};

/// Types, changes and regions have these too.
const VALUES: [KeyPath; 13] = key!(
    Weather,
    [
        "intensity",
        "high_cloud",
        "fog",
        "dust",
        "dust_wall",
        "temperature_c",
        "wind.speed_m_s",
        "wind.from_deg",
        "wind.gustiness",
        "precipitation.rate_mm_h",
        "precipitation.form",
        "precipitation.hail",
        "lightning_per_minute",
    ]
);
const TYPES: KeyPath = key!("weather_types");
const CHANGES: KeyPath = key!("events.weather");
const REGIONS: KeyPath = key!("regions");

impl Sequence {
    pub(super) fn check_weather(&self, diagnostics: &mut Diagnostics) {
        let root = self.document.root();
        let names: Vec<&str> = self.timeline.types.iter().map(|own| own.0.as_str()).collect();
        let built_in = names.len() - root.get(TYPES).children().len();
        let mut weather = SectionCheck { path: "weather".into(), slot: root.get(key!("weather")), diagnostics };
        known_type(&mut weather, &names);
        generator(&mut weather, &names);
        let mut is_hidden = [false; VALUES.len()];
        for list in [TYPES, CHANGES, key!("carried.changes"), REGIONS] {
            for (index, slot) in root.get(list).children().iter().enumerate().filter(|(_, slot)| slot.is_valid()) {
                let mut item = SectionCheck { path: format!("{list}[{index}]"), slot, diagnostics };
                known_type(&mut item, if list == TYPES { &names[..built_in + index] } else { &names });
                let is_whole =
                    item.has(key!(Weather, "type")) || list == REGIONS && item.has(key!(Region, "generator"));
                match list {
                    TYPES if !item.has(key!(WeatherType, "name")) => item.refuse_whole("it has no name", "give it one"),
                    TYPES if names[built_in..built_in + index].contains(&names[built_in + index]) => {
                        item.refuse(key!(WeatherType, "name"), "an earlier type has this name", "rename one of them");
                    }
                    TYPES => {}
                    _ if !is_whole && !VALUES.iter().any(|&name| item.has(name)) => {
                        item.refuse_whole("it names no weather", "give it a type, or values such as intensity");
                    }
                    CHANGES if !item.has(key!(Change, "frame")) && !item.has(key!(Change, "at_s")) => {
                        item.refuse_whole("it has no frame", "give the frame on which it starts");
                    }
                    _ => {
                        // A key beside a type is most often meant to adjust it, but nobody means to lose its sky.
                        (VALUES.iter().zip(&mut is_hidden)).for_each(|(&name, is_hidden)| {
                            *is_hidden |= item.has(name) || is_whole && name == key!(Weather, "intensity")
                        });
                    }
                }
                if list == REGIONS {
                    generator(&mut item, &names);
                }
            }
        }
        let mut weather = SectionCheck { path: "weather".into(), slot: root.get(key!("weather")), diagnostics };
        if root.get(key!("clouds")).origin.is_some()
            && root.get(key!("clouds")).has_value()
            && weather.has(key!(Weather, "high_cloud"))
        {
            weather.warn(key!(Weather, "high_cloud"), "no effect beside `clouds`", "add a layer of cirrus to `clouds`");
        }
        for (name, is_hidden) in VALUES.into_iter().zip(is_hidden) {
            if is_hidden && weather.has(name) {
                let fix = "move it to a type of your own, and name that in weather.type";
                weather.warn(name, "it wins over every change and region", fix);
            }
        }
        let mut scene = SectionCheck { path: String::new(), slot: root, diagnostics };
        if scene.has(key!("carried.regions")) && self.carried_ground().is_none() {
            scene.refuse(key!("carried.regions"), "it is damaged", "export the state again, or remove this key");
        }
        self.check_generators_last(&mut scene);
        SectionCheck::each(root, key!("sound.loops"), diagnostics, |item| {
            match item.slot.get(key!(Loop, "file")).read::<Option<std::path::PathBuf>>(Instant::ANY) {
                None => item.refuse_whole("it names no recording", "give its file"),
                Some(path) => {
                    if let Err(error) = welkin_formats::wav::check(&path) {
                        item.refuse(
                            key!(Loop, "file"),
                            &format!("cannot read {}: {error}", path.display()),
                            welkin_formats::wav::FIX,
                        );
                    }
                }
            }
        });
    }

    fn check_generators_last(&self, scene: &mut SectionCheck) {
        let keyed = scene.slot.get(key!("time_of_day")).keyed_frames();
        let ends = [self.frames.iter().min(), self.frames.iter().max(), Some(&self.range[1])].into_iter().flatten();
        let times: Vec<f64> = ends.chain(&keyed).map(|&frame| self.story.unix_s(Instant::of_frame(frame))).collect();
        let regions = self.timeline.regions.iter().map(|(slot, generator)| (REGIONS, slot, generator));
        for (label, slot, generator) in
            regions.chain([(key!("weather"), scene.slot.get(key!("weather")), &self.timeline.generator)])
        {
            if let Some((generator, origin)) =
                generator.as_ref().zip(slot.get(key!(Weather, "generator")).origin.as_ref())
                && times.iter().any(|&unix_s| generator.days_run(unix_s) > generator.longest_days())
            {
                let problem =
                    format!("the story runs for longer than this generator's {:.0} days", generator.longest_days());
                scene.diagnostics.error(
                    origin,
                    label.as_str(),
                    Mistake::new(problem, "slow the clock, or give it longer steps"),
                );
            }
        }
    }
}

/// `item` is the weather, a type, a change, a region or a weight.
fn known_type(item: &mut SectionCheck, names: &[&str]) {
    if let Some(name) = item
        .slot
        .get(key!(Weather, "type"))
        .read::<Option<String>>(Instant::ANY)
        .filter(|name| !names.contains(&&*normalized_name(name)))
    {
        item.refuse(
            key!(Weather, "type"),
            &format!("no type `{}` is known here", crate::input::excerpt(&name)),
            &suggest(&normalized_name(&name), names),
        );
    }
}

/// `owner` is the weather or a region.
fn generator(owner: &mut SectionCheck, names: &[&str]) {
    let slot: &KeySlot = owner.slot.get(key!(Weather, "generator"));
    let Some(keys) = slot.read::<Option<Generator>>(Instant::ANY).filter(|_| slot.is_valid()) else { return };
    if keys.r#type != GeneratorKind::Seasons && owner.has(key!(Weather, "type")) {
        owner.warn(
            key!(Weather, "type"),
            "no effect beside a generator other than seasons",
            "remove it, or write `generator: none`",
        );
    }
    let mut item = SectionCheck { path: format!("{}.generator", owner.path), slot, diagnostics: owner.diagnostics };
    let is_given = |slot: &KeySlot| slot.origin.is_some() || slot.children().iter().any(|key| key.origin.is_some());
    for (kind, name) in key!(Generator, ["drift", "waves", "seasons"]).into_iter().enumerate() {
        if kind != keys.r#type as usize && is_given(slot.get(name)) {
            item.warn(name, "no effect on this type of generator", "remove it, or change the type");
        }
    }
    let pairs = [
        key!(Generator, ["drift.clear_at", "drift.overcast_at"]),
        key!(Generator, ["drift.min_rise", "drift.max_rise"]),
        key!(Generator, ["drift.min_fall", "drift.max_fall"]),
        key!(Generator, ["drift.min_f", "drift.max_f"]),
        key!(Generator, ["seasons.min_hold_h", "seasons.max_hold_h"]),
        key!(Generator, ["seasons.min_c", "seasons.max_c"]),
    ];
    for pair in pairs {
        let [low, high] = pair.map(|name| slot.get(name).read::<f64>(Instant::ANY));
        if low > high || low == high && pair == pairs[0] {
            let given = if slot.get(pair[0]).origin.is_some() { pair[0] } else { pair[1] };
            item.refuse(given, &format!("{} ({low}) is not below {} ({high})", pair[0], pair[1]), "change one of them");
        }
    }
    let tables = key!(
        Generator,
        ["seasons.spring.weights", "seasons.summer.weights", "seasons.autumn.weights", "seasons.winter.weights"]
    );
    for path in tables {
        let rows = slot.get(path).children();
        if item.has(path) && rows.iter().all(|row| row.get(key!(Weight, "weight")).read::<f64>(Instant::ANY) == 0.0) {
            item.refuse(path, "no type has any weight", "give one, as in [{type: clear, weight: 1}]");
        }
        for (index, slot) in rows.iter().enumerate() {
            known_type(
                &mut SectionCheck {
                    path: format!("{}.{path}[{index}]", item.path),
                    slot,
                    diagnostics: item.diagnostics,
                },
                names,
            );
        }
    }
}
