//! Aurora.

use serde::Serialize;

use crate::color::Rgb;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Aurora {
    /// From 0 to 1, which is the brightest class.
    pub intensity: f32,
    /// From 0, quiet arcs, to 1, a storm of folds and rays.
    pub activity: f32,
    /// Toward the magnetic pole, clockwise from −Z. The arcs run across it.
    pub bearing_deg: f64,
    /// Along the ground from the origin toward the pole, to below the middle of the display.
    pub distance_m: f64,
    /// Of the magnetic field below the horizontal.
    pub dip_deg: f32,
    /// Seconds of its own motion, with its speed already integrated.
    pub clock_s: f64,
    pub seed: u32,
    /// Multiply the green, the red, the violet and the pink.
    pub lines: [f32; 4],
    pub tint: Rgb,
}
