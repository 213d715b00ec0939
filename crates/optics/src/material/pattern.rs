//! Built-in textures, for sets that are made of boxes.

use glam::Vec2;
use serde::Serialize;
use welkin_core::noise::smooth::{Fbm, Place, Square, hashes};
use welkin_core::simd::{F, Simd, U, V2, V3};

use super::{BsdfParams, ShadingPoint};
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum SurfacePattern {
    Plain,
    /// Stained and grainy, as concrete, plaster and asphalt are.
    Mottled,
    Bricks,
    Planks,
    Paving,
}

/// Blocks in staggered rows, for each pattern from bricks on: their length and their height, the width of a joint, a factor on
/// the colour there, and how far each block's shade and tilt stray.
static BONDS: [[f32; 6]; 3] =
    [[0.225, 0.075, 0.007, 1.5, 0.7, 0.04], [2.6, 0.16, 0.005, 0.2, 0.55, 0.02], [0.6, 0.4, 0.009, 0.35, 0.4, 0.03]];

/// `pattern` is a [`SurfacePattern`] of an object.
#[inline(always)]
pub fn patterned<S: Simd>(params: BsdfParams<S>, point: &ShadingPoint<S>, pattern: U<S>, scale: F<S>) -> BsdfParams<S> {
    const STAINS: Fbm = Fbm { width_m: 2.3, octaves: 5, gain: 0.7 };
    const STAIN_CONTRAST: f32 = 0.22;
    /// Pale stains are rougher.
    const STAIN_ALPHA_FACTOR: Span = Span(1.0, 1.5);
    const GRAIN: Fbm = Fbm { width_m: 0.035, octaves: 3, gain: 0.75 };
    const GRAIN_CONTRAST: f32 = 0.3;
    /// The grain's height over its width.
    const GRAIN_BUMP: f32 = 0.025;
    /// Along a plank over across it, which draws the grain out into wood.
    const PLANK_GRAIN_FREQUENCY: f32 = 0.04;
    /// How far a block's red strays, as a share of how far its shade does.
    const BLOCK_RED_SHARE: f32 = 0.2;
    /// Some blocks have sunk, and gather water sooner.
    const BLOCK_HOLLOW: f32 = 0.3;
    /// How far a block's bevel reaches from the middle of the joint.
    const BEVEL_JOINTS: f32 = 1.6;
    const BEVEL_SLOPE: f32 = 0.4;
    const BEVEL_DETAIL_M: f32 = 0.02;

    let (mut p, footprint_m) = (point.flat_m.offset * (1.0 / scale), point.footprint_m / scale);
    let stains = STAINS.at(Place::new(Default::default(), p), footprint_m, 11).value;
    let (mut shade, mut slope, mut hollow) = (V3::splat(stains * STAIN_CONTRAST + 1.0), V2::splat(0.0), params.hollow);
    let (is_bonded, is_planks) =
        (!pattern.eq(SurfacePattern::Mottled as u32), pattern.eq(SurfacePattern::Planks as u32));
    if is_bonded.any() {
        let (first, mut bond) =
            ((pattern.float() - SurfacePattern::Bricks as u32 as f32).max(0.0).int() * 6, [scale; 6]);
        for (column, value) in (0..).zip(&mut bond) {
            *value = F::gather(BONDS.as_flattened(), first + U::from(column));
        }
        let [length_m, height_m, joint_m, joint_shade, shade_variety, tilt_variety] = bond;
        let row = (p.y / height_m).floor().int();
        let stagger = hashes([0.into(), row], 1).x.when(is_planks, (row & 1).float() * 0.5);
        let block = Square::carrying([0.into(); 2], V2::new(p.x / length_m + stagger, p.y / height_m));
        let (hash, from_middle) = (hashes(block.cell, 2) - V3::splat(0.5), block.within - Vec2::splat(0.5));
        let edges_m = V2::new((0.5 - from_middle.x.abs()) * length_m, (0.5 - from_middle.y.abs()) * height_m);
        let joint = edges_m.x.min(edges_m.y).smoothstep(joint_m, joint_m * 0.5);
        let own = V3::new(shade_variety * BLOCK_RED_SHARE * hash.y + 1.0, 1.0, 1.0) * (shade_variety * hash.x + 1.0);
        shade = shade.times(own.lerp(V3::splat(joint_shade), joint)).when(is_bonded, shade);
        let bevel = V2::new(
            edges_m.x.smoothstep(joint_m * BEVEL_JOINTS, joint_m) * from_middle.x.signum(),
            edges_m.y.smoothstep(joint_m * BEVEL_JOINTS, joint_m) * from_middle.y.signum(),
        );
        let bevel = bevel * ((1.0 - joint) * BEVEL_SLOPE * point.shows(scale * BEVEL_DETAIL_M));
        slope = (V2::new(hash.y, hash.z) * tilt_variety - bevel).when(is_bonded, slope);
        hollow = joint.max(hash.z * BLOCK_HOLLOW).when(is_bonded, hollow);
        p.x = (p.x * PLANK_GRAIN_FREQUENCY + hash.z).when(is_planks, p.x);
    }
    let grain = GRAIN.at(Place::new(Default::default(), p), footprint_m, 12);
    BsdfParams {
        colour: params.colour.times(shade * (grain.value * GRAIN_CONTRAST + 1.0)).clamp(0.0, 1.0),
        alpha: params.alpha * STAIN_ALPHA_FACTOR.mix(stains.clamp(-1.0, 1.0)),
        normal: point.bumped(params.normal, slope + grain.slope * GRAIN_BUMP),
        hollow,
        ..params
    }
}
