//! Weather systems, which show from orbit. Far from the stage's origin they bend a layer's baked tile so that it never
//! repeats, and make some regions cloudier and others clear.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3Swizzles};
use welkin_core::math::narrow;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::cloud::CloudLayer;
use welkin_trace::medium::shell::{Drifting, world_from_level};

use crate::curves::wave;
use crate::texture::{Wisps, texels};

/// From the origin: where the systems begin, and the distance over which they grow to half their strength.
const EVEN_M: f32 = 200e3;
const GROWTH_M: f32 = 120e3;
/// The width of the largest.
const SYSTEM_M: f32 = 260e3;

/// The same two distances for the bending, in a tile's periods. It is two waves, with these wavelengths and this amplitude.
const STRAIGHT: f32 = 0.45;
const BEND_GROWTH: f32 = 0.73;
const BEND_WAVELENGTHS: [f32; 2] = [2.67, 1.9];
const BEND: f32 = 0.1;

#[derive(Clone)]
pub struct Synoptic {
    pub stage_from_level: Affine3A,
    /// The stage's, in level coordinates.
    origin: Vec3,
    texels_from_level: Affine3A,
    wisps: Arc<Wisps>,
    /// 0 for a sky that is clear or closed.
    strength: f32,
}

impl Synoptic {
    pub fn new(layer: &CloudLayer, wisps: Arc<Wisps>, world_from_tracing: &DAffine3) -> Self {
        let stage = Drifting {
            from_level: layer.motion.stage_from_world() * world_from_level(world_from_tracing),
            seed: layer.seed,
        };
        Self {
            stage_from_level: narrow(stage.from_level),
            origin: stage.from_level.inverse().translation.as_vec3(),
            texels_from_level: texels(&stage, 20, Vec3::new(SYSTEM_M, 1e12, SYSTEM_M), DVec3::ZERO),
            wisps,
            strength: 2.0 * (layer.coverage * (1.0 - layer.coverage)).sqrt(),
        }
    }

    /// How far a tile is bent at the most, between two points of the world.
    pub fn most_bend_m(layer: &CloudLayer, period_m: f32, ends_m: [DVec3; 2]) -> f64 {
        let [from_m, to_m] = ends_m.map(|end_m| end_m.xz().distance(layer.motion.offset_m) as f32);
        let beyond = (from_m.max(to_m) / period_m - STRAIGHT).max(0.0);
        f64::from(std::f32::consts::SQRT_2 * BEND * period_m * beyond / (beyond + BEND_GROWTH))
    }

    /// Whether any of these points is so far from the origin. It takes fewer operations than their places on the stage do.
    #[inline(always)]
    fn is_any_beyond<S: Simd>(&self, level: V3<S>, distance_m: f32) -> bool {
        let (x, z) = (level.x - self.origin.x, level.z - self.origin.z);
        (x * x + z * z).gt(0.99 * distance_m * distance_m).any()
    }

    /// Where to read a tile of this period, for a point in level coordinates.
    #[inline(always)]
    pub fn bent<S: Simd>(&self, level: V3<S>, period_m: f32) -> V3<S> {
        if !self.is_any_beyond(level, STRAIGHT * period_m) {
            return level;
        }
        let V3 { x, z, .. } = level.transformed(&self.stage_from_level) * (1.0 / period_m);
        let is_far = (x * x + z * z).gt(STRAIGHT * STRAIGHT);
        let beyond = (x * x + z * z).sqrt() - STRAIGHT;
        let reach_m = beyond / (beyond + BEND_GROWTH) * (BEND * period_m);
        let swing = V3 {
            x: wave((z + x * 0.4) * (1.0 / BEND_WAVELENGTHS[0]) + 0.3),
            y: 0.0.into(),
            z: wave((x - z * 0.3) * (1.0 / BEND_WAVELENGTHS[1])),
        };
        (level + swing * reach_m).when(is_far, level)
    }

    /// How moist the weather is there, in standard deviations.
    #[inline(always)]
    pub fn moisture<S: Simd>(&self, level: V3<S>) -> F<S> {
        if !self.is_any_beyond(level, EVEN_M) {
            return 0.0.into();
        }
        let V3 { x, z, .. } = level.transformed(&self.stage_from_level);
        let is_far = (x * x + z * z).gt(EVEN_M * EVEN_M);
        let beyond_m = (x * x + z * z).sqrt() - EVEN_M;
        let moisture = self.wisps.at(level.transformed(&self.texels_from_level)) * self.strength;
        (moisture * beyond_m / (beyond_m + GROWTH_M)).when(is_far, 0.0)
    }
}
