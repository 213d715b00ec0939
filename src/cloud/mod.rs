//! Layers of cloud that reach to the horizon.

pub mod cumulus;
pub mod droplets;

use glam::DVec3;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Genus {
    Cumulus,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CloudLayer {
    pub genus: Genus,
    /// The share of the ground that has cloud straight above it. At 1 the clouds merge into an overcast.
    pub coverage: f32,
    /// Altitude of the bases.
    pub base_m: f32,
    /// From the base to the tallest tops.
    pub thickness_m: f32,
    /// Multiplies the genus's extinction.
    pub density: f32,
    pub seed: u32,
    /// How far the wind has carried the layer, in world space, at the frame's own time.
    pub drift_m: DVec3,
    /// How far it moves while the shutter is open.
    pub shutter_drift_m: DVec3,
    /// The clock by which clouds grow and dissolve.
    pub evolution_s: f64,
}
