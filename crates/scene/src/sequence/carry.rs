//! The sky and the weather of one frame, as a scene that another shot carries on from.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{Vec2, Vec3Swizzles};
use serde_json::{Value, json};
use welkin_core::zone::{NodeGrid, Patchwork};

use super::Sequence;
use super::accumulation::REGIONAL_SIDE;
use super::drift::DriftSubject;
use super::showers::shower_grid;
use crate::input::{Instant, KeyPath, SECONDS_PER_UNIT, key, yaml_text};

/// The camera, the set and the picture belong to the shot.
const SKY: [KeyPath; 19] = key!([
    "location",
    "day",
    "clock",
    "sun",
    "moon",
    "stars",
    "aurora",
    "towns",
    "atmosphere",
    "environment",
    "weather",
    "weather_types",
    "regions",
    "clouds",
    "contrails",
    "dust",
    "fog",
    "volumes",
    "sound",
]);

impl Sequence {
    /// The text of a file in `folder`.
    pub fn state_text(&self, frame: i32, folder: &Path) -> String {
        let (now, scene, local) = (Instant::of_frame(frame), self.scene(frame), self.local_time(frame));
        let all = self.document.snapshot(now, folder);
        let given = SKY.iter().filter_map(|&name| Some((name.to_string(), all.get(name.as_str())?.clone())));
        let mut state = Value::Object(given.collect());
        for name in key!(["look.sky", "look.sky_light"]).into_iter().filter(|&name| !at(&all, name).is_null()) {
            *at_mut(&mut state, name) = at(&all, name).clone();
        }
        *at_mut(&mut state, key!("location.date")) = local.date().to_string().into();
        // A reading alone may name two moments, or be on another offset than an invented day began with.
        if !at(&all, key!("day")).is_null() || local.time_zone().to_ambiguous_timestamp(local.datetime()).is_ambiguous()
        {
            *at_mut(&mut state, key!("location.time_zone")) = local.strftime("UTC%:z").to_string().into();
        }
        let since_midnight_s = local.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        *at_mut(&mut state, key!("time_of_day")) = (since_midnight_s / SECONDS_PER_UNIT).into();
        // What these have done so far is carried, so the next shot's tracks start from 0.
        for name in key!(["cloud_phase", "cloud_drift_s", "cloud_evolution_s"]) {
            *at_mut(&mut state, name) = 0.into();
        }
        for name in key!(["weather.start.wetness", "weather.start.snow_depth_m"]) {
            *at_mut(&mut state, name) = "auto".into();
        }
        self.carry_directing(&mut state, &scene, frame);
        *at_mut(&mut state, key!("version")) = 1.into();

        let layers = (0..scene.clouds.as_ref().map_or(0, Vec::len)).map(DriftSubject::Layer);
        let drifts = [DriftSubject::Air, DriftSubject::Clouds].into_iter().chain(layers).map(|subject| {
            let drift = self.drift(subject);
            object([
                (key!(CarriedDrift, "first_m"), json!(drift.first_m())),
                (key!(CarriedDrift, "now_m"), json!(drift.at_m(frame).xz())),
                (key!(CarriedDrift, "downwind_deg"), json!(drift.first_downwind_deg())),
            ])
        });
        let (shot_s, surface, before) = (self.shot.weather_s(now), self.accumulation(now), self.carried.as_ref());
        let changes =
            self.timeline.changes.iter().filter(|change| (change.start_s..change.turns_s()[3]).contains(&shot_s));
        let changes = changes.map(|change| {
            let mut keys = at(&all, change.path.0)[change.path.1].clone();
            *at_mut(&mut keys, key!(Change, "frame")) = "auto".into();
            *at_mut(&mut keys, key!(Change, "at_s")) = change.start_s.into();
            keys
        });
        let story_s = self.story.unix_s(now) - self.story.unix_s(Instant::of_frame(self.shot.start));
        let aurora_s = self.aurora_clock.as_ref().map_or(0.0, |clock| clock.seconds(now));
        let showers = self.shower_accumulation(now).map(|(nodes, shares)| (shares.grid, nodes));
        let regions = showers.or_else(|| self.regional_accumulation(now)).map(|(grid, nodes)| {
            let corners = grid.box_m.iter().flat_map(Vec2::to_array);
            let numbers = corners.chain(nodes.iter().flat_map(|node| node.stores().to_array()));
            BASE64_STANDARD.encode(numbers.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
        });
        *at_mut(&mut state, key!("carried")) = object([
            (key!(Carried, "shot_s"), json!(shot_s)),
            (key!(Carried, "story_s"), json!(story_s + before.map_or(0.0, |before| before.story_s))),
            (key!(Carried, "evolution_s"), json!(self.evolution_s(&scene, now) - shot_s)),
            (key!(Carried, "aurora_s"), json!(aurora_s + before.map_or(0.0, |before| before.aurora_s))),
            (key!(Carried, "drifts"), drifts.collect()),
            (key!(Carried, "ground"), json!(surface.stores())),
            (key!(Carried, "rain_slant"), json!(surface.slants[0])),
            (key!(Carried, "snow_slant"), json!(surface.slants[1])),
            (key!(Carried, "icicles_m"), json!(surface.icicles_m)),
            (key!(Carried, "regions"), json!(regions.as_deref().unwrap_or("auto"))),
            (key!(Carried, "changes"), changes.collect()),
        ]);
        let when = local.strftime("%Y-%m-%d %H:%M:%S");
        format!(
            "# The sky and the weather at {when}. Name this file in `include` to carry on from there.\n{}",
            yaml_text(&state)
        )
    }

    /// What an earlier shot left in its regions, or under its showers.
    pub(super) fn carried_ground(&self) -> Option<Patchwork<3>> {
        let bytes = BASE64_STANDARD.decode(self.carried.as_ref()?.regions.as_ref()?).ok()?;
        let numbers: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        let (corners, stores) = numbers.split_at_checked(4)?;
        let box_m = [0, 2].map(|at| Vec2::from_slice(&corners[at..]));
        let grids =
            [NodeGrid { box_m, side: REGIONAL_SIDE, crowding: 0.0 }, NodeGrid { box_m, ..shower_grid(Vec2::ZERO) }];
        let grid = grids.into_iter().find(|grid| stores.len() == 3 * grid.side * grid.side)?;
        let is_valid =
            corners.iter().all(|metres| metres.abs() < 1e9) && stores.iter().all(|store| (0.0..1e9).contains(store));
        (is_valid && box_m[0].cmplt(box_m[1]).all()).then(|| Patchwork { grid, values: stores.as_chunks().0.into() })
    }
}

/// Null if the key is not there.
fn at(section: &Value, path: KeyPath) -> &Value {
    path.names().fold(section, |value, name| &value[name])
}

/// Makes the sections on the way to it.
pub(super) fn at_mut(section: &mut Value, path: KeyPath) -> &mut Value {
    path.names().fold(section, |value, name| &mut value[name])
}

pub(super) fn object<const N: usize>(entries: [(KeyPath, Value); N]) -> Value {
    entries.into_iter().map(|(name, value)| (name.as_str(), value)).collect()
}
