//! The turning updraught of a supercell: a bell of stable air that shear has combed into tiers, and the wall cloud under it.

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::simd::{F, Simd, V3};
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures, skin, turned};
use crate::curves::{ramp, smooth_max};

/// At its rim. Mesocyclones turn at 15 to 30 m/s (Markowski and Richardson, Mesoscale Meteorology in Midlatitudes, 2010).
const RIM_M_S: f64 = 22.0;
const WALL_RIM_M_S: f64 = 28.0;
const WALL_RISE_M_S: f64 = 7.0;

/// To where the air was, in a column that turns anticlockwise from above and rises.
fn unwound(radians: f64, risen_m: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::NEG_Y * risen_m) * DAffine3::from_rotation_y(-radians)
}

pub struct Mesocyclone {
    radius_m: f32,
    height_m: f32,
    detail: f32,
    tiers: Octaves,
    rags: Octaves,
}

impl Mesocyclone {
    /// In its radius: that of its waist.
    pub const WAIST: f32 = 0.6;

    pub fn radians(radius_m: f32, time_s: f64) -> f64 {
        RIM_M_S * time_s / f64::from(radius_m)
    }

    /// `height_m` is where it has merged into the tower.
    pub fn new(seed: u32, radius_m: f32, height_m: f32, detail: f32, time_s: f64) -> Self {
        let radians = Self::radians(radius_m, time_s);
        let tier_m = Vec3::new(2.2 * radius_m, 0.36 * height_m, 2.2 * radius_m);
        let rag_m = Vec3::new(0.4, 0.2, 0.4) * radius_m;
        Self {
            radius_m,
            height_m,
            detail,
            tiers: Octaves::new(seed, 0, tier_m, unwound(radians, 1.5 * time_s), DVec3::ZERO),
            rags: Octaves::new(seed, 3, rag_m, unwound(radians, 0.0), DVec3::Y * (time_s / 900.0)),
        }
    }
}

impl Form for Mesocyclone {
    fn bounds(&self) -> [Vec3; 2] {
        let reach = Vec3::splat(1.35 * self.radius_m);
        [-reach.with_y(0.1 * self.radius_m), reach.with_y(1.1 * self.height_m)]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [0.03, 0.008 * self.radius_m]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        /// In its radius: how far one deviation of the tiers moves its side, and the most that all noise does.
        const TIER: f32 = 0.052;
        const SIDE_BULGE: f32 = 0.18;
        /// The same for its base.
        const RAG: f32 = 0.013;
        const BASE_BULGE: f32 = 0.055;
        /// Turns by which the base's rags are wound into a spiral, from its rim to its middle.
        const WINDING: f32 = 0.22;
        /// Its extinction well inside, over that near its surface.
        const CORE: f32 = 0.45;
        /// The tiers climb by this for each metre across the wind.
        const TILT: f32 = 0.07;

        let (radius, up) = (self.radius_m, (p.y * (1.0 / self.height_m)).max(0.0));
        let out = (p.x * p.x + p.z * p.z).sqrt();
        let flare = 1.0 / (up * up * 9.0 + up * 1.5 + 1.0);
        let side = (out - (flare * (1.0 - Self::WAIST) + Self::WAIST - ramp(0.75, 1.1, up) * 0.3) * radius) * 0.7;
        // The base curls up at the rim.
        let rim = ramp(0.55 * radius, 1.1 * radius, out);
        let base = rim * rim * (0.05 * radius) - p.y;
        let gap = (side - SIDE_BULGE * radius).max(base - BASE_BULGE * radius).max(p.y - 1.1 * self.height_m);
        let is_deep = (side + SIDE_BULGE * radius).max(base + BASE_BULGE * radius).lt(0.0) & up.lt(0.9);
        let (near, deep) = (gap.lt(0.0) & !is_deep, F::from(CORE).when(is_deep, 0.0));
        if !near.any() {
            return (deep, gap + 0.03 * radius);
        }
        let wound = turned(p, out * (WINDING / radius));
        let (rag, billow) = (textures.wisp(&self.rags, wound), textures.billow(&self.rags, wound));
        let tilted = V3 { y: p.y + p.z * TILT + rag * (0.0035 * radius), ..p };
        let (tier, unrest) = (textures.wisp(&self.tiers, tilted), ramp(0.4, 0.95, up + rag * 0.08));
        let side = side + tier * (TIER * radius) + billow * unrest * (0.2 * radius);
        let base = base + (rag * RAG + billow * 0.045) * (1.0 - rim * 0.75) * radius;
        let smooth = smooth_max(side, base, 0.04 * radius);
        let is_skin = near & smooth.abs().lt(0.09 * radius);
        let (strata, rags) = (
            textures.finer(&self.tiers, tilted, 0.42, is_skin, detail),
            textures.finer(&self.rags, wound, 0.42, is_skin, detail),
        );
        let side = side + (strata * (1.1 * TIER) + rags * (unrest * 0.012 + 0.007)) * (radius * self.detail);
        let base = base + rags * (1.0 - rim * 0.6) * (RAG * radius * self.detail);
        let distance = smooth_max(side, base, 0.04 * radius);
        let thinned = (distance * (20.0 / radius) + 1.5).max(CORE);
        let clear_m = (distance * 0.2).when(is_skin, smooth * 0.3).when(near, gap + 0.03 * radius);
        (skin(distance, 0.008 * radius, gap).min(thinned).when(near, deep), clear_m)
    }
}

/// Air that the rain has cooled condenses lower down. It comes in along a tail, from the rain's side.
pub struct WallCloud {
    radius_m: f32,
    drop_m: f32,
    detail: f32,
    rags: Octaves,
    tail_rags: Octaves,
}

impl WallCloud {
    /// In its radius.
    const TAIL: Vec3 = Vec3::new(1.5, 0.0, -2.1);

    pub fn new(seed: u32, radius_m: f32, drop_m: f32, detail: f32, time_s: f64) -> Self {
        let (lump_m, radians) = (Vec3::new(0.75, 0.6, 0.75) * radius_m, WALL_RIM_M_S * time_s / f64::from(radius_m));
        let inflow = DAffine3::from_translation(Self::TAIL.normalize().as_dvec3() * (0.6 * WALL_RIM_M_S * time_s));
        Self {
            radius_m,
            drop_m,
            detail,
            rags: Octaves::new(seed, 6, lump_m, unwound(radians, WALL_RISE_M_S * time_s), DVec3::ZERO),
            tail_rags: Octaves::new(seed, 9, lump_m, inflow, DVec3::Y * (time_s / 300.0)),
        }
    }
}

impl Form for WallCloud {
    fn bounds(&self) -> [Vec3; 2] {
        let radius = self.radius_m;
        [Vec3::new(-2.0 * radius, -self.drop_m - 0.25 * radius, -2.8 * radius), Vec3::new(2.3, 0.3, 2.0) * radius]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [0.04, 0.016 * self.radius_m]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        /// In its radius: how far one deviation of noise moves it, and the most that all does.
        const RAG: f32 = 0.05;
        const BULGE: f32 = 0.25;

        let (radius, drop, tail) = (self.radius_m, self.drop_m, Self::TAIL * self.radius_m);
        let (out, up) = ((p.x * p.x + p.z * p.z).sqrt(), (p.y * (1.0 / drop) + 1.0).clamp(0.0, 1.3));
        let along = (p.dot(tail) * (1.0 / tail.length_squared())).clamp(-1.0, 1.0);
        // It slopes down toward the rain.
        let floor = (along * -0.45 - 0.85).max(-1.0) * drop;
        let wall = smooth_max((out - (up * up * 0.4 + 0.85) * radius) * 0.8, floor - p.y, 0.15 * radius);
        let aside = p - V3::from(tail) * along.max(0.0) + Vec3::Y * (0.8 * drop);
        let tail = (aside.dot(aside) * 0.4 + aside.y * aside.y * 0.6).sqrt() - (1.0 - along.max(0.0)) * (0.4 * drop);
        let gap = (wall.min(tail) - BULGE * radius).max(p.y - 0.3 * radius);
        let near = gap.lt(0.0);
        if !near.any() {
            return (0.0.into(), gap + 0.05 * radius);
        }
        let (wound, is_tail) = (turned(p, out * (0.12 / radius)), near & tail.lt(BULGE * radius));
        let rags =
            textures.wisp(&self.rags, wound) + textures.finer(&self.rags, wound, 0.56, near, detail) * self.detail;
        let billows = textures.billow(&self.rags, wound) * 0.16 + textures.small_billow(&self.rags, wound) * 0.04;
        let mut distance = wall + (rags * RAG + billows) * radius;
        if is_tail.any() {
            let rags = textures.wisp(&self.tail_rags, p)
                + textures.finer(&self.tail_rags, p, 0.55, is_tail, detail) * self.detail;
            distance = distance.min(tail + rags * (RAG * radius)).when(is_tail, distance);
        }
        (skin(distance, 0.035 * radius, gap).when(near, 0.0), (distance * 0.3).when(near, gap + 0.05 * radius))
    }
}
