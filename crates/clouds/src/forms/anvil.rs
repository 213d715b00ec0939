//! The anvil of a severe storm: a disc of ice under the tropopause, with a hard, knuckled rim upwind, fibres downwind, and mamma
//! beneath.

use glam::{DAffine3, DVec3, Vec2, Vec3};
use welkin_core::simd::{F, Simd, V3};
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures, skin};
use crate::curves::{ramp, smooth_max};

/// The speeds of the outflow, and of the mamma as they sink.
const OUTFLOW_M_S: f64 = 12.0;
const SINKING_M_S: f64 = 1.2;

/// Lengths are along x and z.
#[derive(Clone, Copy)]
pub struct AnvilShape {
    /// Of the tower that feeds it, at the origin.
    pub stem_m: Vec2,
    pub radii_m: Vec2,
    /// Of its middle, downwind.
    pub middle_m: f32,
    pub top_m: f32,
    pub mamma: f32,
}

pub struct Anvil {
    shape: AnvilShape,
    detail: f32,
    fibres: Octaves,
    knuckles: Octaves,
    pouches: Octaves,
}

impl Anvil {
    /// In the height of its top: its depth at the stem, and far from it.
    const DEPTHS: [f32; 2] = [0.42, 0.13];
    const BULGE: f32 = 0.13;

    pub fn new(seed: u32, shape: AnvilShape, usual_top_m: f32, detail: f32, time_s: f64) -> Self {
        let carried = |m_s: DVec3| DAffine3::from_translation(m_s * -time_s);
        let outflow = carried(DVec3::X * OUTFLOW_M_S);
        Self {
            shape,
            detail,
            fibres: Octaves::new(seed, 18, Vec3::new(1.5, 0.25, 0.6) * usual_top_m, outflow, DVec3::ZERO),
            knuckles: Octaves::new(
                seed,
                21,
                Vec3::splat(0.22 * usual_top_m),
                carried(DVec3::new(-3.0, 1.0, 0.0)),
                DVec3::ZERO,
            ),
            pouches: Octaves::new(
                seed,
                24,
                Vec3::new(0.115, 0.13, 0.115) * usual_top_m,
                carried(DVec3::new(4.0, -SINKING_M_S, 0.0)),
                DVec3::ZERO,
            ),
        }
    }
}

impl Form for Anvil {
    fn bounds(&self) -> [Vec3; 2] {
        let AnvilShape { radii_m, middle_m, top_m, .. } = self.shape;
        let reach = 1.35 * radii_m;
        let bottom_m = (1.0 - Self::DEPTHS[0] - Self::BULGE) * top_m;
        [Vec3::new(middle_m - reach.x, bottom_m, -reach.y), Vec3::new(middle_m + reach.x, 1.07 * top_m, reach.y)]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [0.014, 0.008 * self.shape.top_m]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        let AnvilShape { stem_m, radii_m, middle_m, top_m, mamma } = self.shape;
        let (x, z) = ((p.x - middle_m) * (1.0 / radii_m.x), p.z * (1.0 / radii_m.y));
        let (square, stem) =
            (x * x + z * z, p.x * p.x * (1.0 / (stem_m.x * stem_m.x)) + p.z * p.z * (1.0 / (stem_m.y * stem_m.y)));
        let depth = ((Self::DEPTHS[0] - Self::DEPTHS[1]) / (stem * 0.3 + 1.0) + Self::DEPTHS[1])
            * (1.0 - square * square * 0.55).max(0.3)
            * top_m;
        let top = (1.0 - square.min(2.0) * 0.035) * top_m;
        let (above, below, beside) =
            (p.y - top, top - depth - p.y, (square.sqrt() - 1.0) * (0.4 * radii_m.min_element()));
        let gap = (above - 0.06 * top_m).max(below.max(beside) - Self::BULGE * top_m);
        let near = gap.lt(0.0);
        if !near.any() {
            return (0.0.into(), gap + 0.02 * top_m);
        }
        let fibre = textures.wisp(&self.fibres, p);
        // The ice grows older downwind.
        let age = ramp(-0.8, 0.6, x + fibre * 0.12);
        let knuckle = textures.billow(&self.knuckles, p) * (1.0 - age * 0.85) * top_m;
        let patches = ramp(-1.2, 0.3, textures.wisp(&self.knuckles, V3 { y: 0.0.into(), ..p } * 0.25));
        let hanging = patches * ramp(1.5, 4.0, stem) * ramp(0.85, 0.45, square) * mamma;
        let pouch = textures.billow(&self.pouches, p) * hanging * (0.13 * top_m);
        let below = below + knuckle * (1.0 - hanging) * 0.045 + fibre * (0.012 * top_m) + pouch;
        let (above, beside) = (
            above + knuckle * 0.03 + fibre * (0.004 * top_m),
            beside + knuckle * 0.05 + fibre * (age * 0.025 + 0.012) * top_m,
        );
        let smooth = smooth_max(above.max(below), beside, 0.04 * top_m);
        let is_skin = near & smooth.abs().lt(0.05 * top_m);
        let mut rough =
            textures.finer(&self.fibres, p, 0.5, is_skin, detail) * (age * 0.011 + 0.003) * (1.0 - hanging * 0.7);
        if is_skin.any() {
            rough = rough
                + (textures.small_billow(&self.knuckles, p) * (1.0 - age) * (1.0 - hanging) * 0.016).when(is_skin, 0.0);
        }
        // Its rim frays, on a far smaller scale than its fibres.
        rough =
            rough + textures.finer(&self.knuckles, p, 0.6, is_skin, detail) * (1.0 - hanging.max(age) * 0.85) * 0.008;
        let distance = smooth + rough * (top_m * self.detail);
        let softness = (age * age * (1.0 - hanging * 0.9) * 0.06 + 0.01) * top_m;
        let density = skin(distance, softness, gap) * (1.0 - age * square.min(1.0) * 0.85);
        (density.when(near, 0.0), (distance * 0.35).when(near, gap + 0.02 * top_m))
    }
}
