//! A shelf cloud: warm air that a squall's outflow lifts. Its face is smooth and tiered, and its underside boils.

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::simd::{F, Simd, V3};
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures, skin};
use crate::curves::{ramp, smooth_max};

/// Up its face, and back along its underside.
const LIFT_M_S: f64 = 4.0;
const REARWARD_M_S: f64 = 9.0;

/// Its nose is at x = `nose_m`, and it bows back from there on both sides.
#[derive(Clone, Copy)]
pub struct Line {
    pub nose_m: f32,
    pub half_length_m: f32,
}

impl Line {
    /// The share of its half length by which its ends trail.
    const BOW: f32 = 0.4;

    pub fn trailing_m(&self, z_m: f32) -> f32 {
        z_m * z_m * (Self::BOW / self.half_length_m)
    }
}

pub struct Shelf {
    line: Line,
    /// Of its nose below the storm's base, and of its top above that.
    drop_m: f32,
    height_m: f32,
    detail: f32,
    tiers: Octaves,
    rags: Octaves,
}

impl Shelf {
    /// In its height: how far back it reaches, and the most that noise adds.
    const DEPTH: f32 = 4.6;
    const BULGE: f32 = 0.3;

    pub fn new(seed: u32, line: Line, drop_m: f32, height_m: f32, detail: f32, time_s: f64) -> Self {
        let carried = |m_s: DVec3| DAffine3::from_translation(m_s * -time_s);
        let (tier_m, rag_m) = (Vec3::new(4.0, 0.8, 11.0) * height_m, Vec3::new(0.55, 0.4, 0.7) * height_m);
        Self {
            line,
            drop_m,
            height_m,
            detail,
            tiers: Octaves::new(seed, 27, tier_m, carried(DVec3::Y * (0.2 * LIFT_M_S)), DVec3::ZERO),
            rags: Octaves::new(seed, 30, rag_m, carried(DVec3::new(-REARWARD_M_S, LIFT_M_S, 0.0)), DVec3::ZERO),
        }
    }
}

impl Form for Shelf {
    fn bounds(&self) -> [Vec3; 2] {
        let (Line { nose_m, half_length_m }, height) = (self.line, self.height_m);
        let (reach_m, back_m) = (1.1 * half_length_m + height, (Self::DEPTH + 1.0) * height);
        let low =
            Vec3::new(nose_m - back_m - self.line.trailing_m(reach_m), -self.drop_m - Self::BULGE * height, -reach_m);
        [low, Vec3::new(nose_m + height, (1.0 + Self::BULGE) * height, reach_m)]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [0.022, 0.018 * self.height_m]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        let (Line { nose_m, half_length_m }, height, drop) = (self.line, self.height_m, self.drop_m);
        // Its noise follows the bow.
        let p = V3 { x: p.x - nose_m + p.z * p.z * (Line::BOW / half_length_m), ..p };
        let (up, ends) =
            ((p.y + drop) * (1.0 / (height + drop)), ramp(0.6 * half_length_m, 1.1 * half_length_m, p.z.abs()));
        let face = (p.x + (up.max(0.0) * (up + 1.3) + ends * 1.5) * height) * 0.42;
        let behind = ramp(0.2 * height, 2.6 * height, -p.x);
        let under = (behind.max(ends) - 1.0) * drop - p.y;
        let hull = (-p.x - Self::DEPTH * height).max(p.y - height).max(p.z.abs() - 1.1 * half_length_m);
        let gap = face.max(under).max(hull) - Self::BULGE * height;
        let near = gap.lt(0.0);
        if !near.any() {
            return (0.0.into(), gap * 0.7 + 0.04 * height);
        }
        let (rag, billow) = (textures.wisp(&self.rags, p), textures.billow(&self.rags, p));
        let waved = V3 { y: p.y + rag * (0.008 * height), ..p };
        // Its lip is torn, and its top begins to boil.
        let unrest = ramp(0.2, 0.0, up).max(ramp(0.6, 1.0, up));
        let face = face + (textures.wisp(&self.tiers, waved) * 0.065 + billow * unrest * 0.13) * height;
        let under = under + (rag * 0.04 + billow * 0.22) * height;
        let hull = hull + (rag * 0.04 + billow * 0.3) * height;
        let smooth = smooth_max(face, under, 0.05 * height).max(hull);
        let is_skin = near & smooth.abs().lt(0.12 * height);
        let (strata, rags) = (
            textures.finer(&self.tiers, waved, 0.42, is_skin, detail),
            textures.finer(&self.rags, p, 0.48, is_skin, detail),
        );
        let face = face + (strata * 0.045 + rags * (unrest * 0.025 + 0.006)) * (height * self.detail);
        let distance = smooth_max(face, under + rags * (0.04 * height * self.detail), 0.05 * height)
            .max(hull + rags * (0.03 * height));
        let clear_m = (distance * 0.2).when(is_skin, smooth * 0.3).when(near, gap * 0.7 + 0.04 * height);
        (skin(distance, 0.035 * height, gap).when(near, 0.0), clear_m)
    }
}
