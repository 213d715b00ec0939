//! Snow on a surface: where it lies, how deep, and how it looks.

use glam::{DVec2, Vec2, Vec3};
use welkin_core::noise::smooth::{Fbm, hashes};
use welkin_core::simd::{F, M, Simd, V2, V3};

use super::{BsdfParams, ShadingPoint};
use crate::span::Span;

/// Ice absorbs red first (Warren and Wiscombe, 1980), so light that has gone round a hollow comes out blue.
pub const ALBEDO: Vec3 = Vec3::new(0.87, 0.905, 0.94);
const PACKED: Vec3 = Vec3::new(0.72, 0.77, 0.85);

/// How nearly a crystal must face the half vector to flash, how bright it is then, and the least width of one.
const GLINT_RADIANS: f32 = 0.04;
const GLINT: f32 = 25.0;
const FACET_M: f32 = 0.002;

/// The share of the snow that stays on a slope with this cosine. It slides off between 40° and 65°.
#[inline(always)]
pub fn grip<S: Simd>(level: F<S>) -> F<S> {
    const SLOPE_COS: Span = Span(0.42, 0.77);

    SLOPE_COS.ramp(level)
}

/// The factor by which the wind has heaped it.
pub fn drifts(p_m: DVec2, footprint_m: f32) -> f32 {
    const DRIFTS: Fbm = Fbm { width_m: 4.5, octaves: 4, gain: 0.36 };
    /// Scales x and z, so that drifts are long.
    const STRETCH: DVec2 = DVec2::new(0.6, 1.0);
    const CONTRAST: f32 = 0.4;
    const THINNEST_SHARE: f32 = 0.2;

    (1.0 + CONTRAST * DRIFTS.value(p_m * STRETCH, footprint_m, 61)).max(THINNEST_SHARE)
}

/// The snow's share of a point's footprint, where `cover` is its share of the land around. Thin snow lies in patches.
#[inline(always)]
pub fn patch<S: Simd>(point: &ShadingPoint<S>, cover: F<S>, hollow: F<S>) -> F<S> {
    const PATCHES: Fbm = Fbm { width_m: 0.9, octaves: 7, gain: 0.78 };
    /// In noise: from afar, and once this detail is resolved.
    const EDGE_SOFTNESS: Span = Span(0.6, 0.1);
    const EDGE_DETAIL_M: f32 = 0.1;
    /// From the cover to the level of noise below which snow lies.
    const THRESHOLD_GAIN: f32 = 1.5;

    let is_thin = cover.gt(0.0) & cover.lt(1.0);
    if !is_thin.any() {
        return cover.saturate();
    }
    let bumps = PATCHES.at(point.flat_m, point.footprint_m, 62).value - hollow * 0.5;
    let softness = EDGE_SOFTNESS.mix(point.shows(EDGE_DETAIL_M));
    let level = (cover - 0.5) * THRESHOLD_GAIN / (cover * (1.0 - cover) * 4.0).sqrt().sqrt().max(1e-6);
    (level - bumps).smoothstep(-softness, softness).when(is_thin, cover.saturate())
}

/// Lays `share` of snow over a surface.
#[inline(always)]
pub fn buried<S: Simd>(params: BsdfParams<S>, point: &ShadingPoint<S>, share: F<S>, pressed: F<S>) -> BsdfParams<S> {
    const CRUST: Fbm = Fbm { width_m: 0.5, octaves: 7, gain: 0.6 };
    const CRUST_STRETCH: Vec2 = Vec2::new(0.7, 1.0);
    /// The crust's height over its width, and what trampling adds to that.
    const CRUST_BUMP: f32 = 0.016;
    const TRAMPLED_BUMP: f32 = 0.05;
    /// The crust's hollows look packed, and its crests a little brighter than fresh snow.
    const CRUST_PACKING: f32 = 0.3;
    const LEAST_PACKING: f32 = -0.1;
    /// A faint, broad sheen.
    const ALPHA: f32 = 0.45;
    const IOR: f32 = 1.2;

    let crust = CRUST.at(point.flat_m.scaled(CRUST_STRETCH), point.footprint_m, 63);
    let normal = point.bumped(point.normal, crust.slope * (pressed.abs() * TRAMPLED_BUMP + CRUST_BUMP));
    let colour =
        V3::from(ALBEDO).lerp(PACKED, (pressed.max(0.0) - crust.value * CRUST_PACKING).clamp(LEAST_PACKING, 1.0));
    BsdfParams {
        colour: params.colour.lerp(colour, share),
        metallic: params.metallic * (1.0 - share),
        alpha: params.alpha.lerp(ALPHA.into(), share.sqrt()),
        ior: params.ior.lerp(IOR.into(), share),
        transmission: params.transmission * (1.0 - share),
        normal: params.normal.lerp(normal, share).normalize_or(normal),
        ..params
    }
}

/// The normal of the crystal that lies here, or zero. They are fixed to the surface, so their glints are steady.
/// Distant ones are drawn larger, to stay about a pixel wide, and so are fewer.
#[inline(always)]
pub fn crystal<S: Simd>(point: &ShadingPoint<S>) -> V3<S> {
    const WIDTH_PIXELS: f32 = 0.7;
    const DETAIL_LEVELS: f32 = 6.0;
    /// Of the cells that hold a crystal.
    const CELL_SHARE: f32 = 0.7;
    const SLOPE_RANGE: f32 = 2.2;

    let doublings = (point.footprint_m * (WIDTH_PIXELS / FACET_M)).max(1.0).ln() * std::f32::consts::LOG2_E;
    let (finest, mut slope, mut is_found) = (point.flat_m.over(FACET_M).square().cell, V2::splat(0.0), M::from(false));
    // Each level of detail fades into the next, by a hash that is fixed too.
    for level in [doublings.floor() + 1.0, doublings.floor()] {
        let (shift, weight) = (level.min(DETAIL_LEVELS).int(), 1.0 - (doublings - level).abs());
        let hash = hashes([finest[0] >> shift, finest[1] >> shift], shift + 64);
        let is_here = level.lt(DETAIL_LEVELS) & hash.z.lt(weight * CELL_SHARE);
        (slope, is_found) =
            ((V2::new(hash.x - 0.5, hash.y - 0.5) * SLOPE_RANGE).when(is_here, slope), is_here | is_found);
    }
    point.bumped(point.normal, slope) * is_found.share()
}

/// A crystal's light over that of the snow around it.
#[inline(always)]
pub fn glint<S: Simd>(crystal: V3<S>, view: V3<S>, light: V3<S>) -> F<S> {
    let miss = (view + light).normalize_or(view) - crystal;
    let left = (1.0 - miss.dot(miss) * (1.0 / (GLINT_RADIANS * GLINT_RADIANS))).max(0.0);
    left * left * GLINT
}
