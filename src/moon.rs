//! The moon as a light, and as a lit sphere.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::Serialize;

use crate::color::Rgb;
use crate::texture::Texture;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moon {
    /// Unit vector toward the centre of the disc, in world space, without refraction.
    pub direction: DVec3,
    /// The true one, from which its light and its luminance follow.
    pub angular_diameter_deg: f64,
    /// Enlarges the disc that is drawn, and nothing else.
    pub size: f64,
    /// Unit vector from the moon toward the sun, in world space. It gives the phase.
    pub sunward: DVec3,
    /// In the moon's own space +Y is its north pole, and +Z the middle of its near side.
    pub world_from_moon: DQuat,
    /// Multiplies its light and its disc.
    pub brightness: f32,
    /// Multiplies the disc alone.
    pub disc_brightness: f32,
    pub tint: Rgb,
    /// Multiplies the light on its dark side.
    pub earthshine: f32,
    /// Its albedo, with the near side in the middle. `None` is the real map.
    pub texture: Option<Arc<Texture>>,
}
