//! Pixels and layers.

use serde::Serialize;

/// The layers that a film can hold beside the beauty.
pub const LAYERS: &[&str] = &["clouds"];

/// The part of the beauty that has no noise: discs, stars and the rest of what lies beyond the air. No file holds it.
pub const BACKDROP: [&str; 3] = ["backdrop.R", "backdrop.G", "backdrop.B"];

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Window {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// A rendered frame, in scene-linear ACEScg.
#[derive(Clone, Debug)]
pub struct Film {
    pub window: Window,
    /// The luminance of RGB (1, 1, 1), in cd/m².
    pub white_luminance: f32,
    /// The beauty is `R`, `G`, `B` and `A`. Other layers' channels are called `layer.channel`.
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// Row by row from the top of the window.
    pub values: Vec<f32>,
}

impl Film {
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.channels.iter().find(|channel| channel.name == name).map(|channel| &channel.values[..])
    }
}
