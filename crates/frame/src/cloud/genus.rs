//! The ten genera of the WMO's cloud atlas, with typical mid-latitude heights and extinctions.

use serde::Serialize;
use welkin_optics::phase::Particles;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Genus {
    Cumulus,
    Cumulonimbus,
    Stratus,
    Stratocumulus,
    Nimbostratus,
    Altocumulus,
    Altostratus,
    Cirrus,
    Cirrostratus,
    Cirrocumulus,
    /// No genus, but a cheap stand-in for any.
    Flat,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CloudForm {
    /// Heaped by convection.
    Cumuliform,
    /// Spread in a layer.
    Stratiform,
    /// Ice that falls in streaks.
    Cirriform,
    /// A layer whose density does not change with height.
    Flat,
}

pub struct Traits {
    pub coverage: f32,
    pub base_m: f32,
    pub thickness_m: f32,
    /// Where the cloud is densest.
    pub extinction_per_m: f32,
    pub particles: Particles,
    pub form: CloudForm,
}

impl Genus {
    /// From 0 for those that never rain, to 2 for the rain clouds.
    pub fn raininess(self) -> u32 {
        match self {
            Self::Cirrus | Self::Cirrostratus | Self::Cirrocumulus => 0,
            Self::Cumulonimbus | Self::Nimbostratus => 2,
            _ => 1,
        }
    }

    pub fn traits(self) -> Traits {
        use {CloudForm::*, Particles::*};
        let (coverage, base_m, thickness_m, extinction_per_m, particles, form) = match self {
            Self::Cumulus => (0.3, 1200.0, 1500.0, 0.36, Droplets, Cumuliform),
            Self::Cumulonimbus => (0.2, 1000.0, 10_000.0, 0.2, Droplets, Cumuliform),
            Self::Stratus => (1.0, 300.0, 400.0, 0.045, Droplets, Stratiform),
            Self::Stratocumulus => (0.98, 1300.0, 600.0, 0.2, Droplets, Stratiform),
            Self::Nimbostratus => (1.0, 700.0, 3000.0, 0.025, Droplets, Stratiform),
            Self::Altocumulus => (0.8, 4000.0, 300.0, 0.12, Droplets, Stratiform),
            Self::Altostratus => (1.0, 3500.0, 2000.0, 0.0055, Ice { pristine: 0.0 }, Stratiform),
            Self::Cirrus => (0.55, 9000.0, 1200.0, 0.022, Ice { pristine: 0.15 }, Cirriform),
            Self::Cirrostratus => (1.0, 8000.0, 1200.0, 0.0009, Ice { pristine: 0.4 }, Cirriform),
            Self::Cirrocumulus => (0.6, 7500.0, 150.0, 0.06, Ice { pristine: 0.0 }, Stratiform),
            Self::Flat => (0.55, 3500.0, 100.0, 0.05, Droplets, Flat),
        };
        Traits { coverage, base_m, thickness_m, extinction_per_m, particles, form }
    }
}
