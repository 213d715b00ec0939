//! The wetness and the snow of any frame, integrated in fixed steps from the shot's first.

use super::Sequence;
use crate::scene::Instant;
use crate::scene::keys::{self, Weather};
use crate::weather::{self, Conditions, Fall, Leavings};

/// A longer shot takes several frames in each step.
const MAX_STEPS: i64 = 1 << 15;
/// Of the first frame's weather, before the shot.
const LEAD_H: f32 = 3.0;

/// What there is at the start of each step.
#[derive(Debug)]
pub struct History {
    frames_in_step: i64,
    steps: Vec<Leavings>,
}

impl Sequence {
    /// Before any keys replace it.
    pub(super) fn leavings(&self, now: Instant) -> Leavings {
        let History { frames_in_step, steps } = self.history.get_or_init(|| self.history());
        let (start, time) = (f64::from(self.shot.start), now.in_frames());
        let step = (((time - start) / *frames_in_step as f64) as usize).min(steps.len() - 1);
        let from = start + (step as i64 * frames_in_step) as f64;
        if time > from { self.advanced(steps[step], from, time) } else { steps[step] }
    }

    fn history(&self) -> History {
        let (first, slot) = (Instant::of_frame(self.shot.start), self.document.root().get("weather"));
        let (keys, conditions): (Weather, _) = (slot.read(first), self.conditions(first));
        let mut left = Leavings { slants: conditions.slants, ..Leavings::default() }.after(LEAD_H, &conditions);
        if let Some(wetness) = keys.start.wetness {
            (left.wetness, left.puddles) = (wetness, weather::usual_puddles(wetness));
        }
        if let Some(depth_m) = keys.start.snow_depth_m {
            left.set_snow_depth_m(depth_m);
        }
        let is_steady = ["intensity", "precipitation.virga"].iter().all(|key| slot.get(key).keyed_frames().is_empty());
        let is_idle = left.is_dry() && is_steady && conditions.fall == Fall::default();
        let frames = if is_idle { 0 } else { i64::from(self.shot.end) - i64::from(self.shot.start) };
        let (frames_in_step, mut steps) = (frames / MAX_STEPS + 1, vec![left]);
        for step in 0..frames / frames_in_step {
            let from = f64::from(self.shot.start) + (step * frames_in_step) as f64;
            left = self.advanced(left, from, from + frames_in_step as f64);
            steps.push(left);
        }
        History { frames_in_step, steps }
    }

    /// On the story's clock, or on the shot's while that runs faster. Times are in frames.
    fn advanced(&self, left: Leavings, from: f64, to: f64) -> Leavings {
        let [before, middle, after] = [from, (from + to) / 2.0, to].map(Instant::between_frames);
        let seconds = (self.story.unix_s(after) - self.story.unix_s(before)).max(self.shot.duration_s(to - from));
        left.after((seconds / 3600.0) as f32, &self.conditions(middle))
    }

    fn conditions(&self, instant: Instant) -> Conditions {
        let root = self.document.root();
        let keys: Weather = root.get("weather").read(instant);
        let (fall, Weather { intensity, temperature_c, wind, .. }) = (keys.fall(), keys);
        let sun_deg = root.get("sun").read::<Option<keys::Sun>>(instant).map_or(-90.0, |sun| {
            let real =
                || self.story.site(instant).sky(self.story.unix_s(instant), &Default::default()).sun.elevation_deg;
            sun.elevation_deg.unwrap_or_else(real)
        });
        let from_deg = wind.from_deg + root.get("location.north_yaw_deg").read::<f64>(instant);
        Conditions {
            fall,
            slants: weather::slants(wind.speed_m_s, from_deg),
            sunshine: (libm::sin(sun_deg.to_radians()).max(0.0) * (1.0 - 2.2 * intensity).max(0.1)) as f32,
            wind_m_s: wind.speed_m_s as f32,
            temperature_c: temperature_c as f32,
        }
    }
}
