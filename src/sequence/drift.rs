//! How far the wind has carried the clouds.
//!
//! Drift is the integral of the wind over the clouds' clock, which is shot time plus `cloud_phase` and
//! `cloud_drift_s`. Multiplying the clock by the present wind would fling the clouds whenever the wind changed.

use glam::DVec3;

use super::ShotClock;
use crate::scene::keys::{LayerWind, Wind};
use crate::scene::{Instant, Slot};
use crate::weather::wind_m_s;

/// Between two keyframes. The midpoint rule is then within 1e-5 for a wind that turns half way round.
const STEPS: usize = 256;
/// Tracks with very many keyframes, which then lie close together, share this many steps.
const MAX_STEPS: usize = 1 << 16;
/// The keys that the clouds' clock adds to shot time.
const CLOUD_CLOCK: [&str; 2] = ["cloud_phase", "cloud_drift_s"];

#[derive(Debug)]
pub struct Drift {
    wind: Carrier,
    /// The time in frames and the drift so far, at fixed steps across the keyframes. Beyond them the wind is steady.
    steps: Vec<(f64, DVec3)>,
    /// What is added to the steps' drift so that the shot starts in the right place.
    offset_m: DVec3,
}

/// The keys that move clouds.
#[derive(Debug)]
struct Carrier {
    weather: Slot,
    layer: Option<Slot>,
    north_yaw_deg: Slot,
    added_s: Vec<Slot>,
    shot: ShotClock,
}

impl Carrier {
    /// With its bearing in world space.
    fn wind(&self, instant: Instant) -> Wind {
        let mut wind: Wind = self.weather.read(instant);
        if let Some(layer) = &self.layer {
            let own: LayerWind = layer.read(instant);
            wind.speed_m_s = own.speed_m_s.unwrap_or(wind.speed_m_s);
            wind.from_deg = own.from_deg.unwrap_or(wind.from_deg);
        }
        Wind { from_deg: wind.from_deg + self.north_yaw_deg.read::<f64>(instant), ..wind }
    }

    fn velocity_m_s(&self, instant: Instant) -> DVec3 {
        let wind = self.wind(instant);
        wind_m_s(wind.speed_m_s, wind.from_deg)
    }

    fn clock_s(&self, instant: Instant) -> f64 {
        self.shot.seconds(instant) + self.added_s.iter().map(|slot| slot.read::<f64>(instant)).sum::<f64>()
    }

    /// One step of the midpoint rule, between two times in frames.
    fn carried_m(&self, from: f64, to: f64) -> DVec3 {
        let [from, middle, to] = [from, 0.5 * (from + to), to].map(Instant::between_frames);
        self.velocity_m_s(middle) * (self.clock_s(to) - self.clock_s(from))
    }

    /// Steps end on these, so that none straddles a kink or a jump.
    fn keyed_frames(&self) -> Vec<i32> {
        let slots = [&self.weather, &self.north_yaw_deg].into_iter().chain(&self.layer).chain(&self.added_s);
        let mut frames: Vec<i32> = slots.flat_map(Slot::keyed_frames).chain([self.shot.start]).collect();
        frames.sort_unstable();
        frames.dedup();
        frames
    }
}

impl Drift {
    pub fn of_weather(root: &Slot, shot: ShotClock) -> Self {
        Self::new(root, None, &CLOUD_CLOCK, shot)
    }

    /// On shot time alone, as precipitation feels it.
    pub fn of_air(root: &Slot, shot: ShotClock) -> Self {
        Self::new(root, None, &[], shot)
    }

    /// `None` if the layer only follows the weather.
    pub fn of_layer(root: &Slot, layer: &Slot, shot: ShotClock) -> Option<Self> {
        let wind = layer.get("wind");
        wind.children().iter().any(Slot::has_value).then(|| Self::new(root, Some(wind.clone()), &CLOUD_CLOCK, shot))
    }

    fn new(root: &Slot, layer: Option<Slot>, added: &[&str], shot: ShotClock) -> Self {
        let [weather, north_yaw_deg] = ["weather.wind", "location.north_yaw_deg"].map(|path| root.get(path).clone());
        let added_s = added.iter().map(|path| root.get(path).clone()).collect();
        let wind = Carrier { weather, layer, north_yaw_deg, added_s, shot };
        let frames = wind.keyed_frames();
        let count = (MAX_STEPS / frames.len()).clamp(1, STEPS);
        let (mut time, mut sum_m) = (f64::from(frames[0]), DVec3::ZERO);
        let mut steps = vec![(time, sum_m)];
        for pair in frames.windows(2) {
            for step in 1..=count {
                let next = f64::from(pair[0]) + f64::from(pair[1] - pair[0]) * step as f64 / count as f64;
                sum_m += wind.carried_m(time, next);
                time = next;
                steps.push((time, sum_m));
            }
        }
        // A phase that the shot starts with was brought by the wind of its first frame.
        let start = Instant::of_frame(shot.start);
        let at_start_m = wind.velocity_m_s(start) * wind.clock_s(start);
        let drift = Self { wind, steps, offset_m: DVec3::ZERO };
        Self { offset_m: at_start_m - drift.at_m(shot.start), ..drift }
    }

    pub fn at_m(&self, frame: i32) -> DVec3 {
        let time = f64::from(frame);
        let (from, sum_m) = self.steps[self.steps.partition_point(|step| step.0 <= time).saturating_sub(1)];
        self.offset_m + sum_m + self.wind.carried_m(from, time)
    }

    /// Where the wind blows to on the shot's first frame, clockwise from −Z.
    pub fn first_downwind_deg(&self) -> f64 {
        self.wind.wind(Instant::of_frame(self.wind.shot.start)).from_deg + 180.0
    }

    /// While the shutter is open.
    pub fn across_m(&self, [open, middle, close]: [Instant; 3]) -> DVec3 {
        self.wind.velocity_m_s(middle) * (self.wind.clock_s(close) - self.wind.clock_s(open))
    }
}
