//! Fog that lies on the ground.

use glam::DVec2;
use serde::Serialize;
use welkin_core::color::Rgb;
use welkin_core::zone::Zones;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FogKind {
    /// Smooth, and thinner by a factor of e for each `depth_m` of height.
    Height,
    /// Up to a level, billowing top.
    Valley,
    /// Heavy and curling, with wisps above.
    DryIce,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fog {
    pub kind: FogKind,
    /// Where it is densest.
    pub visibility_m: f32,
    /// The altitude on which it lies.
    pub floor_m: f32,
    pub depth_m: f32,
    /// Multiplies the width of its billows.
    pub scale: f32,
    pub seed: u32,
    pub tint: Rgb,
    /// Its centre and radius, if it is not everywhere.
    pub patch_m: Option<(DVec2, f32)>,
    /// For a bank: its share of the extinction in each place.
    pub zones: Option<Zones>,
    /// By the frame's own time, and while the shutter is open.
    pub drift_m: DVec2,
    pub shutter_drift_m: DVec2,
    pub evolution_s: f64,
}

/// What a fog is like unless the user says otherwise.
pub struct Usual {
    pub visibility_m: f32,
    pub depth_m: f32,
    /// Friction holds the lowest air back.
    pub wind_share: f64,
}

impl FogKind {
    pub fn usual(self) -> Usual {
        match self {
            Self::Height => Usual { visibility_m: 1500.0, depth_m: 80.0, wind_share: 0.0 },
            Self::Valley => Usual { visibility_m: 100.0, depth_m: 120.0, wind_share: 0.3 },
            Self::DryIce => Usual { visibility_m: 0.35, depth_m: 0.3, wind_share: 0.05 },
        }
    }
}

impl Fog {
    pub fn extinction_per_m(&self) -> f32 {
        super::extinction_per_m(self.visibility_m)
    }
}
