//! The wetness and the snow of any frame, integrated in fixed steps from the shot's first.

use glam::{Vec2, Vec3};
use welkin_core::zone::{NodeGrid, Outline};

use super::Sequence;
use super::steps::steps;
use crate::input::keys;
use crate::input::{Instant, KeyPath, key};
use crate::weather::{self, PrecipitationRate, SurfaceAccumulation, SurfaceConditions, WeatherState};

/// The steps of each length, so that a long shot comes to take several frames in each step.
const EVEN_STEPS: i64 = 1 << 14;
/// The same for the ground under regions, of which only every so many are kept.
const EVEN_GROUND_STEPS: i64 = 1 << 11;
pub const KEPT_EVERY: usize = 16;
/// Nodes along each edge of that ground.
pub const REGIONAL_SIDE: usize = 48;
/// How many times between two keyframes a region's bounds are taken.
const OUTLINES: i32 = 8;
/// The hours of the first frame's weather that are taken to come before the shot.
pub const LEAD_H: f32 = 3.0;

/// The sunshine that each unit of intensity takes away, and the share that gets through any overcast.
const SHADE_PER_INTENSITY: f64 = 2.2;
const OVERCAST_SUNSHINE: f64 = 0.1;

/// The frame on which each step starts, and what there is then outside any region.
pub struct AccumulationHistory(Vec<(f64, SurfaceAccumulation)>);

/// The same for the nodes of a patchwork that holds all the ground that the regions pass over.
pub struct RegionalHistory {
    starts: Vec<f64>,
    grid: NodeGrid,
    kept: Vec<Vec<SurfaceAccumulation>>,
}

/// The weather's conditions everywhere, for so many hours.
pub struct WeatherInterval {
    pub hours: f32,
    pub outside: SurfaceConditions,
    regions: Vec<(Outline, SurfaceConditions)>,
}

impl WeatherInterval {
    pub fn is_dry(&self) -> bool {
        self.regions
            .iter()
            .map(|region| &region.1)
            .chain([&self.outside])
            .all(|own| own.fall == PrecipitationRate::default())
    }

    pub fn at(&self, place_m: Vec2) -> SurfaceConditions {
        self.regions.iter().fold(self.outside, |under, (outline, own)| under.mixed(own, outline.share(place_m)))
    }
}

impl Sequence {
    /// Outside any region, and before any keys replace it.
    pub(super) fn accumulation(&self, now: Instant) -> SurfaceAccumulation {
        let (AccumulationHistory(steps), time) = (self.history.get_or_init(|| self.history()), now.in_frames());
        let (from, surface) = steps[steps.partition_point(|step| step.0 <= time).saturating_sub(1)];
        if time > from { self.advanced(surface, from, time) } else { surface }
    }

    pub(super) fn icicles_m(&self, scene: &keys::Scene, now: Instant) -> f32 {
        scene.weather.icicles_m.unwrap_or_else(|| self.accumulation(now).icicles_m)
    }

    /// What lies at the nodes of a grid, if all that falls is even. `None` if there are no regions.
    pub(super) fn regional_accumulation(&self, now: Instant) -> Option<(NodeGrid, Vec<SurfaceAccumulation>)> {
        self.timeline.regions.first()?;
        let RegionalHistory { starts, grid, kept } = self.regional_history.get_or_init(|| self.regional_history());
        let time = now.in_frames();
        let last = starts.partition_point(|&start| start <= time).saturating_sub(1);
        let mut nodes = kept[last / KEPT_EVERY].clone();
        for step in last / KEPT_EVERY * KEPT_EVERY..=last {
            let to = if step == last { time } else { starts[step + 1] };
            if to > starts[step] {
                self.advance_ground(&mut nodes, *grid, starts[step], to);
            }
        }
        Some((*grid, nodes))
    }

    /// What lies on the first frame, under these conditions. `stores` are what an earlier shot left there.
    fn first_accumulation(&self, conditions: &SurfaceConditions, stores: Option<Vec3>) -> SurfaceAccumulation {
        let mut surface = match &self.carried {
            Some(carried) => {
                let slants = [carried.rain_slant, carried.snow_slant].map(|slant| slant.as_vec2());
                SurfaceAccumulation { slants, icicles_m: carried.icicles_m, ..SurfaceAccumulation::default() }
                    .with_stores(stores.unwrap_or(carried.ground.as_vec3()))
            }
            None => SurfaceAccumulation { slants: conditions.slants, ..SurfaceAccumulation::default() }
                .after(LEAD_H, conditions),
        };
        self.apply_start_keys(std::slice::from_mut(&mut surface));
        surface
    }

    pub(super) fn apply_start_keys(&self, surfaces: &mut [SurfaceAccumulation]) {
        let keys: keys::WeatherStart = self.document.root().get(key!("weather.start")).read(Instant::ANY);
        for surface in surfaces {
            if let Some(wetness) = keys.wetness {
                (surface.wetness, surface.puddles) = (wetness, weather::usual_puddles(wetness));
            }
            if let Some(depth_m) = keys.snow_depth_m {
                surface.set_snow_depth_m(depth_m);
            }
        }
    }

    /// True only if nothing falls anywhere in the whole shot.
    pub(super) fn never_sheds(&self) -> bool {
        let (start, is_keyed) =
            (f64::from(self.shot.start), |&key: &KeyPath| !self.document.root().get(key).keyed_frames().is_empty());
        !self.has_own_weather()
            && !key!(["weather.intensity", "weather.precipitation"]).iter().any(is_keyed)
            && self.interval(start, start).is_dry()
    }

    fn history(&self) -> AccumulationHistory {
        let start = f64::from(self.shot.start);
        let conditions = self.interval(start, start).outside;
        let mut surface = self.first_accumulation(&conditions, None);
        let is_idle = surface.is_dry() && self.never_sheds();
        let last = if is_idle { self.shot.start } else { self.last_frame() };
        let mut history = vec![(start, surface)];
        for to in steps(self.shot.start, last, EVEN_STEPS).skip(1).map(f64::from) {
            surface = self.advanced(surface, history[history.len() - 1].0, to);
            history.push((to, surface));
        }
        AccumulationHistory(history)
    }

    fn regional_history(&self) -> RegionalHistory {
        let (start, before) = (f64::from(self.shot.start), self.carried_ground());
        // The regions' own tracks say where they go, and not the shot's frames.
        let mut keyed = self.written.root().get(key!("regions")).keyed_frames();
        keyed.push(self.shot.start);
        keyed.sort_unstable();
        keyed.dedup();
        let between = keyed.windows(2).flat_map(|pair| {
            (1..=OUTLINES)
                .map(|step| f64::from(pair[0]) + f64::from(pair[1] - pair[0]) * f64::from(step) / f64::from(OUTLINES))
        });
        let times = between.filter(|&time| time > start).chain([start]);
        let outlines = times.flat_map(|time| self.weather_field(Instant::between_frames(time)).regions);
        let boxes = outlines.map(|(outline, _)| outline.bounds_m(0.5 * outline.transition_m));
        let joined = |a: [Vec2; 2], b: [Vec2; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let [low, high] = boxes.reduce(joined).expect("there is a region");
        // The rim lies outside them all.
        let margin_m = (high - low) / REGIONAL_SIDE as f32;
        let box_m = before.iter().map(|before| before.grid.box_m).fold([low - margin_m, high + margin_m], joined);
        let (grid, first) = (NodeGrid { box_m, side: REGIONAL_SIDE, crowding: 0.0 }, self.interval(start, start));
        let surface = |place_m| {
            self.first_accumulation(&first.at(place_m), before.as_ref().map(|before| before.at(place_m).into()))
        };
        let mut nodes: Vec<SurfaceAccumulation> = grid.nodes_m().map(surface).collect();
        let mut kept = vec![nodes.clone()];
        let starts: Vec<f64> = steps(self.shot.start, self.last_frame(), EVEN_GROUND_STEPS).map(f64::from).collect();
        for (step, pair) in (1..).zip(starts.windows(2)) {
            self.advance_ground(&mut nodes, grid, pair[0], pair[1]);
            kept.extend((step % KEPT_EVERY == 0).then(|| nodes.clone()));
        }
        RegionalHistory { starts, grid, kept }
    }

    fn advanced(&self, surface: SurfaceAccumulation, from: f64, to: f64) -> SurfaceAccumulation {
        let interval = self.interval(from, to);
        surface.after(interval.hours, &interval.outside)
    }

    fn advance_ground(&self, nodes: &mut [SurfaceAccumulation], grid: NodeGrid, from: f64, to: f64) {
        let interval = self.interval(from, to);
        for (node, place_m) in nodes.iter_mut().zip(grid.nodes_m()) {
            *node = node.after(interval.hours, &interval.at(place_m));
        }
    }

    /// On the story's clock, or on the shot's while that runs faster. Times are in frames.
    pub(super) fn interval(&self, from: f64, to: f64) -> WeatherInterval {
        let [before, middle, after] = [from, (from + to) / 2.0, to].map(Instant::between_frames);
        let seconds = (self.story.unix_s(after) - self.story.unix_s(before)).max(self.shot.duration_s(to - from));
        let sun_deg = self.sun_elevation_deg(middle);
        let conditions = |state: &WeatherState| SurfaceConditions {
            fall: self.landed(state, middle),
            slants: weather::slants(state.wind.speed_m_s, state.wind.from_deg + self.north_yaw_deg(middle)),
            sunshine: (libm::sin(sun_deg.to_radians()).max(0.0)
                * (1.0 - SHADE_PER_INTENSITY * state.intensity).max(OVERCAST_SUNSHINE)) as f32,
            wind_m_s: state.wind.speed_m_s as f32,
            temperature_c: state.temperature_c as f32,
        };
        let weather_field = self.weather_field(middle);
        WeatherInterval {
            hours: (seconds / 3600.0) as f32,
            outside: conditions(&weather_field.outside),
            regions: weather_field.regions.into_iter().map(|(outline, state)| (outline, conditions(&state))).collect(),
        }
    }
}
