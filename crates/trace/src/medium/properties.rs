//! What a medium is made of.

use glam::DVec3;
use welkin_core::color::{Rgb, Spectrum};
use welkin_optics::phase::delta_m::{Scatterer, TRUNCATIONS};

#[derive(Clone, Copy)]
pub struct MediumProperties {
    pub scatterer: Scatterer,
    /// The extinction where the density is 1.
    pub majorant_per_m: f32,
    /// Of single scattering.
    pub albedo: Spectrum,
    pub emission_cd_m2: Rgb,
    /// Multiplies the colour that the camera sees.
    pub tint: Rgb,
    /// The longest marching step that resolves its shapes.
    pub feature_m: f32,
    /// No part of it is above this altitude.
    pub top_m: f32,
    /// Of its shadow on all but the media of the same owner.
    pub shadow_strength: f32,
    /// The number of the first medium of the same cloud layer, if that is not its own.
    pub owner: Option<u32>,
    /// How far it has moved in world space. The radiance caches' cells move with it.
    pub drift_m: DVec3,
    /// Whether it is thin enough to count with the air in equiangular sampling.
    pub is_haze: bool,
    /// Whether clouds are seen through it, as through rain or dust. Its light is then filtered apart from theirs.
    pub is_veil: bool,
}

impl MediumProperties {
    /// It absorbs nothing, emits nothing and stands still.
    pub fn white(scatterer: Scatterer, majorant_per_m: f32, feature_m: f32, top_m: f32) -> Self {
        Self {
            scatterer,
            majorant_per_m,
            albedo: Spectrum::ONE,
            emission_cd_m2: [0.0; 3],
            tint: [1.0; 3],
            feature_m,
            top_m,
            shadow_strength: 1.0,
            owner: None,
            drift_m: DVec3::ZERO,
            is_haze: false,
            is_veil: false,
        }
    }
}

/// A medium's colours. Those in arrays are for each delta-M truncation.
pub struct MediumColour {
    /// For what the camera sees of it.
    pub tint: Spectrum,
    /// Each band's albedo over the highest.
    pub hues: [Spectrum; TRUNCATIONS],
    /// What a collision finds, in cd/m².
    pub emissions: [Spectrum; TRUNCATIONS],
    /// The share of that for paths whose first vertex is in it. The rest is drawn over the picture.
    pub traced_emission: f32,
}

impl MediumColour {
    /// `None` if it is grey and dark. `scales` are each truncation's factor on the extinction.
    pub(crate) fn new(properties: &MediumProperties, scales: [f32; TRUNCATIONS]) -> Option<Self> {
        let &MediumProperties { albedo, tint, emission_cd_m2, .. } = properties;
        let highest = albedo.0.into_iter().fold(0.0, f32::max);
        let is_plain = albedo == Spectrum::grey(highest) && tint == [1.0; 3] && emission_cd_m2 == [0.0; 3];
        (!is_plain).then(|| Self {
            tint: Spectrum::filter(tint),
            // A vertex with a truncated phase function stands for several true ones.
            hues: scales.map(|scale| albedo.map(|band| libm::powf(band / highest.max(1e-9), 1.0 / scale))),
            emissions: scales.map(|scale| Spectrum::light(emission_cd_m2.into()) / scale),
            traced_emission: 1.0,
        })
    }
}
