//! Judges measurements.

use super::{Estimate, Shot};

pub const QUALITIES: [&str; 2] = ["reference", "production"];

/// Collects failures, so that a test shows all of its figures.
#[derive(Default)]
pub struct Tally(Vec<String>);

impl Tally {
    pub fn holds(&mut self, holds: bool, figures: String) {
        println!("{figures}");
        self.0.extend((!holds).then_some(figures));
    }

    /// `found` must be within a relative `tolerance` and three standard errors of `truth`, but not of `near_miss`.
    pub fn agrees(&mut self, name: &str, found: Estimate, truth: f64, tolerance: f64, near_miss: f64) {
        let matches = |value: f64| (found.mean - value).abs() <= tolerance * value + 3.0 * found.error;
        let [off, noise] = [found.mean - truth, found.error].map(|part| 100.0 * part / truth);
        let weak = if matches(near_miss) { ", which does not rule out the near miss" } else { "" };
        let figures = format!("{name}: off by {off:+.2}% ± {noise:.2}%, with {}% allowed{weak}", 100.0 * tolerance);
        self.holds(matches(truth) && !matches(near_miss), figures);
    }

    #[track_caller]
    pub fn finish(self) {
        assert!(self.0.is_empty(), "\n{}", self.0.join("\n"));
    }
}

pub fn level(shot: &Shot, flags: &str) -> Estimate {
    Estimate::of(&shot.picture(flags).luminance)
}

/// Denoising would tie neighbouring pixels together, and so hide the noise of their mean.
pub fn raw(quality: &str, side: u32, samples: u32) -> String {
    format!("--quality {quality} --size {side}x{side} --samples {samples} --set render.denoiser=none")
}
