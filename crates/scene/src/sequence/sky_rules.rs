//! Rules between the keys of the sky, its clock and its look.

use super::look::second_of_day;
use super::rules::on_every_frame;
use crate::input::keys::{Day, Metering, SkyStop};
use crate::input::{Diagnostics, Instant, KeyPath, KeySlot, Mistake, clock_text, key};

pub fn check(root: &KeySlot, frames: &[i32], diagnostics: &mut Diagnostics) {
    keys_have_effect(root, diagnostics);
    lengths_come_together(root.get(key!("clock")), diagnostics);
    stops_have_their_own_times(root.get(key!("look.sky")), diagnostics);

    on_every_frame(root, key!(["day.dusk", "day.dawn", "day"]), frames, diagnostics, |[_, _, day], instant| {
        let day: Day = day.read(instant);
        (libm::remainder(day.dusk.0 - day.dawn.0, 2400.0).abs() < 1e-6).then(|| {
            let problem = format!("dawn and dusk are both at {}", clock_text(day.dawn.0 % 2400.0));
            (problem, "move them apart; for a sun that never sets, give sun.elevation_deg".into())
        })
    });
    let paths = key!(["camera.metering.min_ev100", "camera.metering"]);
    on_every_frame(root, paths, frames, diagnostics, |[_, metering], instant| {
        let Metering { min_ev100, max_ev100 } = metering.read(instant);
        (min_ev100 > max_ev100)
            .then(|| (format!("{min_ev100} is above max_ev100 ({max_ev100})"), "lower it, or raise max_ev100".into()))
    });
}

fn keys_have_effect(root: &KeySlot, diagnostics: &mut Diagnostics) {
    let has = |path| root.get(path).has_value();
    let lacks = |path| !has(path) && root.get(path).is_valid();
    let is_painted = !root.get(key!("look.sky")).children().is_empty();
    // The hemisphere still sets the seasons, and the way that storms turn.
    let is_south = root.get(key!("location.latitude_deg")).read::<f64>(Instant::ANY) < 0.0;
    let cases: [(bool, &[KeyPath], &str); 7] = [
        (has(key!("day")) && !is_south, &key!(["location.latitude_deg"]), "with day, which is a sky without a place"),
        (has(key!("day")), &key!(["location.longitude_deg"]), "with day, which is a sky without a place"),
        (
            has(key!("camera.ev100")),
            &key!(["camera.metering.min_ev100", "camera.metering.max_ev100"]),
            "when ev100 is given",
        ),
        (is_painted, &key!(["atmosphere"]), "with look.sky, which takes the place of the air"),
        (lacks(key!("environment.file")), &key!(["environment.rotation_deg", "environment.visible"]), "without file"),
        (lacks(key!("stars.file")), &key!(["stars.luminance_cd_m2"]), "without file"),
        (has(key!("stars.file")), &key!(["stars.milky_way"]), "with file, which replaces the Milky Way"),
    ];
    for (_, paths, reason) in cases.into_iter().filter(|(is_idle, ..)| *is_idle) {
        for &path in paths.iter().filter(|&&path| has(path)) {
            // A section's origin is that of any key in it, as a dotted path leaves none on the section itself.
            let slot = root.get(path);
            if let Some(origin) = slot.children().iter().chain([slot]).find_map(|slot| slot.origin.as_ref()) {
                diagnostics.warn(origin, path.as_str(), Mistake::new(format!("no effect {reason}"), "remove it"));
            }
        }
    }
}

fn lengths_come_together(clock: &KeySlot, diagnostics: &mut Diagnostics) {
    let [day, night] = key!(Clock, ["day_length_s", "night_length_s"]);
    for (name, other) in [(day, night), (night, day)] {
        let is_alone = clock.is_valid() && clock.get(name).has_value() && !clock.get(other).has_value();
        if let Some(origin) = clock.get(name).origin.as_ref().filter(|_| is_alone) {
            let mistake = Mistake::new(format!("there is no {other}"), "give both lengths, or speed instead");
            diagnostics.error(origin, &format!("clock.{name}"), mistake);
        }
    }
}

fn stops_have_their_own_times(sky: &KeySlot, diagnostics: &mut Diagnostics) {
    let stops: Vec<SkyStop> = sky.read(Instant::ANY);
    for (index, (stop, slot)) in stops.iter().zip(sky.children()).enumerate().filter(|_| sky.is_valid()) {
        let earlier = stops[..index].iter().position(|other| second_of_day(other) == second_of_day(stop));
        if let (Some(earlier), Some(origin)) = (earlier, &slot.origin) {
            let problem = format!("look.sky[{earlier}] is at {} too", clock_text(stop.time_of_day.0 % 2400.0));
            let mistake = Mistake::new(problem, "give each stop its own time_of_day; the last leads back to the first");
            diagnostics.error(origin, &format!("look.sky[{index}]"), mistake);
        }
    }
}
