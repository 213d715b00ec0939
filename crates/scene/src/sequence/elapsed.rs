//! The time on a clock whose speed has a track.
//!
//! It is the integral of the speed over shot time. Shot time times the present speed would leap whenever that changed.

use super::ShotClock;
use crate::input::{Instant, KeySlot};

/// The steps between two keyframes.
const STEPS: usize = 64;
/// Tracks with very many keyframes, which then lie close together, share this many steps.
const MAX_STEPS: usize = 1 << 16;

#[derive(Debug)]
pub struct Elapsed {
    speed: KeySlot,
    shot: ShotClock,
    /// The time in frames and the seconds so far, at fixed steps across the keyframes. Beyond them the speed is steady.
    steps: Vec<(f64, f64)>,
}

impl Elapsed {
    pub fn new(speed: &KeySlot, shot: ShotClock) -> Self {
        let mut frames = speed.keyed_frames();
        frames.push(shot.start);
        frames.sort_unstable();
        frames.dedup();
        let count = (MAX_STEPS / frames.len()).clamp(1, STEPS);
        let mut elapsed = Self { speed: speed.clone(), shot, steps: vec![(f64::from(frames[0]), 0.0)] };
        for pair in frames.windows(2) {
            for step in 1..=count {
                let time = f64::from(pair[0]) + f64::from(pair[1] - pair[0]) * step as f64 / count as f64;
                elapsed.steps.push((time, elapsed.after_frames(time)));
            }
        }
        let at_start_s = elapsed.seconds(Instant::of_frame(shot.start));
        elapsed.steps.iter_mut().for_each(|step| step.1 -= at_start_s);
        elapsed
    }

    /// Since the shot's first frame.
    pub fn seconds(&self, instant: Instant) -> f64 {
        self.after_frames(instant.in_frames())
    }

    /// From the step before, by the two-point rule of Gauss. That is exact for a cubic, and never reads the speed at
    /// an end, where it may jump.
    fn after_frames(&self, time: f64) -> f64 {
        let (from, sum_s) = self.steps[self.steps.partition_point(|step| step.0 <= time).saturating_sub(1)];
        let (middle, reach) = (0.5 * (from + time), (time - from) / 12f64.sqrt());
        let speed = |time| self.speed.read::<f64>(Instant::between_frames(time));
        sum_s + 0.5 * (speed(middle - reach) + speed(middle + reach)) * self.shot.duration_s(time - from)
    }
}
