//! Water on glass: beads that stay, and heavier drops that slide down it.

use glam::{DVec2, Vec2};
use welkin_core::noise::smooth::{Fbm, Place, Square, hashes};
use welkin_core::simd::{F, M, Simd, V2};

use crate::material::ShadingPoint;
use crate::material::weathering::Weathering;

/// The width of the lane that a drop slides down, and the length from one drop to the next.
const LANE_M: f32 = 0.045;
const RUN_M: f32 = 0.7;

/// A bead is the cap of a sphere, whose radius is in those of the cap.
const DOME_RADIUS_SQUARED: f32 = 1.3;
/// Drops slide on glass that is steeper than about 26°.
const SLIDING_COS: f32 = 0.9;
const MEANDER: Fbm = Fbm { width_m: 0.11, octaves: 3, gain: 0.45 };
const MEANDER_LANES: f32 = 0.3;
/// At a pace of 1. Lanes' paces run from the slowest to 1 more.
const SLIDE_M_S: f32 = 0.12;
const SLOWEST_PACE: f32 = 0.6;
/// How far noise puts a lane's clock ahead or behind.
const STUTTER_S: f32 = 0.4;
/// The share of the runs that hold a drop, and its most.
const DROPS_PER_ROOT_MM_H: f32 = 0.15;
const MAX_DROP_SHARE: f32 = 0.8;
/// Across the lane and along it.
const DROP_RADII_M: [f32; 2] = [0.0036, 0.006];
const SWEPT_HALF_WIDTH_M: f32 = 0.004;
const THREAD_HALF_WIDTH_M: f32 = 0.0017;
/// Its slope over a bead's.
const THREAD_FLATNESS: f32 = 0.6;

/// The side of a square in metres, the share of squares that hold a bead when soaked, and a seed.
const BEAD_LAYERS: [(f32, f32, u32); 3] = [(0.013, 0.5, 58), (0.0055, 0.7, 59), (0.0027, 0.6, 60)];
const LEAST_RADIUS_CELLS: f32 = 0.1;
const RADIUS_RANGE_CELLS: f32 = 0.22;
/// Kept free of jitter, so that the tallest bead stays in its square.
const CLEARANCE_RADII: f32 = 2.3;
/// A bead's height over its width.
const LEAST_ASPECT: f32 = 0.9;
const ASPECT_RANGE: f32 = 0.25;

/// The slope of a dome whose rim is the unit circle, and whether a point is on it.
#[inline(always)]
fn dome<S: Simd>(offset: V2<S>) -> (V2<S>, M<S>) {
    let squared = offset.dot(offset);
    (offset * (-1.0 / (DOME_RADIUS_SQUARED - squared.min(1.0)).sqrt()), squared.lt(1.0))
}

/// The slope of the bead or the trail of water that lies on an object's glass here, and whether there is one.
#[inline(always)]
pub fn bead<S: Simd>(point: &ShadingPoint<S>, wetness: F<S>, weathering: &Weathering) -> (V2<S>, M<S>) {
    let (flat_m, mut slope, mut is_found) = (point.flat_m.offset, V2::splat(0.0), M::from(false));
    for (cell_m, share, seed) in BEAD_LAYERS {
        let Square { cell, within } = Square::carrying([0.into(); 2], flat_m * (1.0 / cell_m));
        let (hash, size) = (hashes(cell, seed), hashes(cell, seed + 8));
        let radius = size.x * RADIUS_RANGE_CELLS + LEAST_RADIUS_CELLS;
        let offset = within - Vec2::splat(0.5) - V2::new(hash.x - 0.5, hash.y - 0.5) * (1.0 - radius * CLEARANCE_RADII);
        let (own, is_on) = dome(V2::new(offset.x, offset.y / (size.y * ASPECT_RANGE + LEAST_ASPECT)) * (1.0 / radius));
        let is_on = is_on & hash.z.lt(wetness * share);
        (slope, is_found) = (slope.when(is_found, own), is_found | is_on);
    }
    if weathering.rain_mm_h == 0.0 {
        return (slope, is_found);
    }
    // A heavy drop slides down its lane by fits, and leaves a thread that has swept the beads away.
    let lanes = flat_m.x * (1.0 / LANE_M);
    let (lane, hash) = (lanes.floor().int(), hashes([lanes.floor().int(), 0.into()], 54));
    let wander =
        MEANDER.at(Place::new(DVec2::ZERO, V2::new((lane & 255).float() * 3.1, flat_m.y)), 0.0.into(), 55).value;
    let aside_m = (lanes.fract() - 0.5 - wander * MEANDER_LANES) * LANE_M;
    let clock = (hash.x + SLOWEST_PACE) * super::clock_s(weathering);
    let stutter = Square::carrying([0.into(); 2], V2::new(clock, hash.y * 99.0)).perlin(56).value;
    let runs = (flat_m.y + (clock + stutter * STUTTER_S) * SLIDE_M_S) * (1.0 / RUN_M) + hash.y;
    let chance = wetness * (DROPS_PER_ROOT_MM_H * weathering.rain_mm_h.sqrt()).min(MAX_DROP_SHARE);
    let is_swept = point.level().abs().lt(SLIDING_COS)
        & hashes([lane, runs.floor().int()], 57).x.lt(chance)
        & aside_m.abs().lt(SWEPT_HALF_WIDTH_M);
    let head_m = runs.fract() * RUN_M - DROP_RADII_M[1];
    let (head, is_head) = dome(V2::new(aside_m, head_m).times(1.0 / Vec2::from(DROP_RADII_M)));
    let (thread, is_thread) = dome(V2::new(aside_m / ((1.001 - runs.fract()) * THREAD_HALF_WIDTH_M), 0.0));
    let is_wet = is_head | is_thread & head_m.gt(0.0);
    (head.when(is_head, thread * THREAD_FLATNESS).when(is_swept, slope), is_swept & is_wet | !is_swept & is_found)
}
