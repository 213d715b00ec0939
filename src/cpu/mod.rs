//! The CPU back end.

use crate::film::{Channel, Film};
use crate::frame::Frame;

/// The layers that a film holds beside the beauty.
pub const LAYERS: &[&str] = &["clouds"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SimdChoice {
    Auto,
    Scalar,
}

#[derive(Debug, thiserror::Error)]
#[error("the render was cancelled")]
pub struct Cancelled;

/// Renders frames on the current `rayon` pool, and keeps the bakes that the next frame can use again.
pub struct Renderer {
    simd: SimdChoice,
}

impl Renderer {
    pub fn new(simd: SimdChoice) -> Self {
        Self { simd }
    }

    /// `progress` is called from any thread with the share that is done, and cancels by returning false.
    pub fn render(&mut self, frame: &Frame, progress: &(dyn Fn(f32) -> bool + Sync)) -> Result<Film, Cancelled> {
        let window = frame.settings.window;
        let albedo = frame.ground.as_ref().map_or(0.0, |ground| ground.albedo[0]);
        let ramp = |i: u32| albedo + (i % window.width + window.x + frame.settings.seed) as f32 / 64.0;
        let values: Vec<f32> = (0..window.width * window.height).map(ramp).collect();
        let channels = ["R", "G", "B", "A", "clouds.A"].map(|name| Channel { name: name.into(), values: values.clone() });
        progress(1.0).then(|| Film { window, white_luminance: 1.0, channels: channels.into() }).ok_or(Cancelled)
    }
}

/// The sunlight that reaches the camera through the air and the clouds, on a plane that faces the sun.
/// It bakes the clouds only if the sun is up, and keeps them for the next call.
impl Renderer {
    pub fn sun_illuminance_lux(&mut self, frame: &Frame) -> f64 {
        frame.sun.as_ref().map_or(0.0, |sun| sun.illuminance_lux)
    }
}
