//! Reports how much of a frame is done, and learns of cancellation.

use std::sync::Mutex;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the render was cancelled")]
pub struct Cancelled;

/// One stage's part of the whole.
pub struct Progress<'a> {
    report: &'a (dyn Fn(f32) -> bool + Sync),
    range: [f64; 2],
    done: Mutex<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a (dyn Fn(f32) -> bool + Sync), range: [f64; 2]) -> Self {
        Self { report, range, done: Mutex::new(0.0) }
    }

    /// Counts a share of the stage as done.
    pub fn add(&self, share: f64) -> Result<(), Cancelled> {
        let mut done = self.done.lock().expect("reporting does not panic");
        *done = (*done + share).min(1.0);
        (self.report)((self.range[0] + (self.range[1] - self.range[0]) * *done) as f32).then_some(()).ok_or(Cancelled)
    }
}
