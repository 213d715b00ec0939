//! Where under a layer its precipitation falls.

use glam::{Affine3A, Vec2};
use welkin_core::simd::{F, Scalar, Simd, V3, outlined};
use welkin_frame::cloud::shower::CORE_RATE;
use welkin_frame::cloud::{CloudForm, CloudLayer};

use crate::cumuliform::Cumuliform;
use crate::stratiform::Stratiform;

/// How far above its base the precipitation starts: a share of a stratiform layer's thickness, and metres in any other.
const STRATIFORM_SAG: f32 = 0.1;
const SAG_M: f32 = 50.0;

/// A stratiform layer sheds fully where its fullness is 1 over twice this.
const FULLNESS_GAIN: f32 = 1.6;

/// The cloud whose shape the precipitation follows.
#[derive(Clone)]
pub(crate) enum SheddingCloud {
    Even,
    Cumuliform(Vec<Cumuliform>),
    Stratiform(Box<Stratiform>),
    Cores(Cores),
}

/// Where a severe storm sheds, in its own space.
#[derive(Clone)]
pub(crate) struct Cores {
    pub from_level: Affine3A,
    pub rain: Vec<Core>,
    pub hail: Vec<Core>,
    pub presence: f32,
}

/// All within a radius of a line on the ground.
#[derive(Clone, Copy)]
pub(crate) struct Core {
    pub ends_m: [Vec2; 2],
    pub radius_m: f32,
}

impl Cores {
    #[inline(always)]
    fn footprint<S: Simd>(&self, level: V3<S>) -> F<S> {
        let (p, mut most) = (level.transformed(&self.from_level), F::from(f32::MIN));
        for &Core { ends_m: [from, to], radius_m } in &self.rain {
            let (x, z, way) = (p.x - from.x, p.z - from.y, to - from);
            let along = ((x * way.x + z * way.y) * (1.0 / way.length_squared().max(1.0))).clamp(0.0, 1.0);
            let (x, z) = (x - along * way.x, z - along * way.y);
            most = most.max((self.presence - (x * x + z * z).sqrt() * (1.0 / radius_m)) * 1.2 + 0.3 * self.presence);
        }
        most
    }
}

#[derive(Clone)]
pub struct PrecipitationSource {
    cloud: SheddingCloud,
    pub base_m: f32,
    /// Multiplies the rate.
    pub weight: f32,
    /// The share that falls through its gaps too.
    pub evenness: f32,
}

impl PrecipitationSource {
    pub(crate) fn new(layer: &CloudLayer, cloud: SheddingCloud) -> Option<Self> {
        let evenness = if layer.is_undirected() { layer.evenness() } else { 0.0 };
        let sag_m =
            if layer.genus.traits().form == CloudForm::Stratiform { STRATIFORM_SAG * layer.thickness_m } else { SAG_M };
        let cloud = if evenness < 1.0 { cloud } else { SheddingCloud::Even };
        (layer.sheds > 0.0).then_some(Self { cloud, base_m: layer.base_m + sag_m, weight: layer.sheds, evenness })
    }

    /// For precipitation that no cloud sheds.
    pub fn cloudless(base_m: f32, weight: f32) -> Self {
        Self { cloud: SheddingCloud::Even, base_m, weight, evenness: 1.0 }
    }

    /// The same source, as it sheds hail.
    pub fn of_hail(&self) -> Self {
        match &self.cloud {
            SheddingCloud::Cores(cores) => {
                Self { cloud: SheddingCloud::Cores(Cores { rain: cores.hail.clone(), ..cores.clone() }), ..*self }
            }
            _ => self.clone(),
        }
    }

    /// The rate under its thickest cloud, over the nominal one.
    #[inline(always)]
    pub fn peak(&self) -> f32 {
        if matches!(self.cloud, SheddingCloud::Cumuliform(_) | SheddingCloud::Cores(_)) { CORE_RATE } else { 1.0 }
    }

    /// The share of the nominal rate that it sheds above a point in level coordinates, without veils or gusts.
    pub fn nominal_share(&self, level: V3<Scalar>) -> f32 {
        let cover = self.footprint(level).get().clamp(0.0, 1.0);
        self.weight * (cover * cover * self.peak() * (1.0 - self.evenness) + self.evenness)
    }

    /// Above a point in level coordinates: 0 or less beside the clouds, and 1 or more under their middles.
    #[inline(always)]
    pub fn footprint<S: Simd>(&self, level: V3<S>) -> F<S> {
        self.cloud.footprint(level)
    }
}

impl SheddingCloud {
    #[inline(always)]
    pub fn footprint<S: Simd>(&self, level: V3<S>) -> F<S> {
        outlined::<S, _>(
            #[inline(always)]
            || self.footprint_inlined(level),
        )
    }

    #[inline(always)]
    fn footprint_inlined<S: Simd>(&self, level: V3<S>) -> F<S> {
        match self {
            Self::Even => 1.0.into(),
            Self::Cumuliform(bodies) => {
                let mut most = F::from(f32::MIN);
                for body in bodies {
                    most = most.max(body.shower_footprint(level));
                }
                most
            }
            Self::Stratiform(cloud) => cloud.fullness_above(level) * FULLNESS_GAIN + 0.5,
            Self::Cores(cores) => cores.footprint(level),
        }
    }
}
