//! The marks that moving things leave: furrows in snow, and rings on water.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use serde::Serialize;
use welkin_core::simd::{F, M, Scalar, Simd, U, V2, V3};

use crate::span::Span;

/// How fast a wake's rings spread, how far apart they are, and how long they last.
const WAKE_M_S: f32 = 0.35;
const WAKE_WAVE_M: f32 = 0.07;
const WAKE_S: f32 = 3.0;

/// Strokes under one bounding box.
const RUN: usize = 16;

/// One straight piece of a trail.
#[derive(Clone, Debug, Serialize)]
pub struct TrailSegment {
    pub ends_m: [DVec2; 2],
    pub radius_m: f32,
    /// The world's y of what made it. Left out, it marks whatever is there.
    pub sole_m: Option<f64>,
    /// The share of the snow that it takes, after what has fallen since.
    pub depth: f32,
    /// Seconds since it was made.
    pub age_s: f32,
}

/// Stands for a stroke that has no sole.
const ANY_HEIGHT_M: f32 = 1e9;

/// All of a frame's. Places count from the first stroke.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trails {
    origin_m: DVec2,
    /// Its start, the way to its end, its radius, its sole, its depth and its age.
    strokes: Vec<[f32; 8]>,
    /// The lowest and the highest corner around all that a run of strokes can touch, its first stroke, and that of the next.
    runs: Vec<[f32; 6]>,
    bounds: [Vec2; 2],
}

/// What trails have done to a point.
#[derive(Clone, Copy)]
pub struct Marks<S: Simd> {
    /// How deeply the snow is pressed, from 0 to 1. It is negative on the rims.
    pub pressed: F<S>,
    /// The slope of the water.
    pub wake: V2<S>,
}

impl Trails {
    pub fn new(segments: &[TrailSegment]) -> Self {
        let origin_m = segments.first().map_or(DVec2::ZERO, |first| first.ends_m[0]);
        let ends = |segment: &TrailSegment| segment.ends_m.map(|end_m| (end_m - origin_m).as_vec2());
        let around = |segments: &[TrailSegment]| {
            segments.iter().fold([Vec2::splat(1e9), Vec2::splat(-1e9)], |[low, high], segment| {
                let wake_m = if segment.age_s < WAKE_S { WAKE_M_S * WAKE_S } else { 0.0 };
                let ([a, b], reach_m) = (ends(segment), 2.0 * segment.radius_m + wake_m);
                [low.min(a.min(b) - reach_m), high.max(a.max(b) + reach_m)]
            })
        };
        let stroke = |segment: &TrailSegment| {
            let ([a, b], sole_m) = (ends(segment), segment.sole_m.map_or(ANY_HEIGHT_M, |sole_m| sole_m as f32));
            [a.x, a.y, b.x - a.x, b.y - a.y, segment.radius_m, sole_m, segment.depth, segment.age_s]
        };
        let run = |(number, run): (usize, &[TrailSegment])| {
            let [low, high] = around(run);
            [low.x, low.y, high.x, high.y, (number * RUN) as f32, (number * RUN + run.len()) as f32]
        };
        let runs = segments.chunks(RUN).enumerate().map(run).collect();
        Self { origin_m, strokes: segments.iter().map(stroke).collect(), runs, bounds: around(segments) }
    }

    pub fn pressed_at(&self, p_m: DVec3) -> f32 {
        self.marks::<Scalar>(p_m, V3::splat(0.0)).pressed.get()
    }

    #[inline(always)]
    pub fn marks<S: Simd>(&self, origin_m: DVec3, position_m: V3<S>) -> Marks<S> {
        /// Where the rings of many strokes add up.
        const MAX_SLOPE: f32 = 0.25;

        let (zero, none) = (F::<S>::from(0.0), Marks { pressed: 0.0.into(), wake: V2::splat(0.0) });
        if self.strokes.is_empty() {
            return none;
        }
        let (p, y) = (position_m.xz() + (origin_m.xz() - self.origin_m).as_vec2(), position_m.y + origin_m.y as f32);
        let is_near = is_within(p, self.bounds[0].into(), self.bounds[1].into());
        let [high, low, wake_x, wake_z] = S::fold_rows(
            &self.runs,
            [zero; 4],
            #[inline(always)]
            |_| is_near,
            #[inline(always)]
            |[high, low, wake_x, wake_z], [low_x, low_z, high_x, high_z, first, end]| {
                let is_near = is_within(p, V2::new(low_x, low_z), V2::new(high_x, high_z));
                let [high, low, wake_x, wake_z, _] = S::repeat(
                    [high, low, wake_x, wake_z, first],
                    #[inline(always)]
                    |[.., number]| is_near & number.lt(end),
                    #[inline(always)]
                    |[high, low, wake_x, wake_z, number]| {
                        let Marks { pressed, wake } = self.stroke(number.int(), p, y);
                        [high.max(pressed), low.min(pressed), wake_x + wake.x, wake_z + wake.y, number + 1.0]
                    },
                );
                [high, low, wake_x, wake_z]
            },
        );
        let wake = V2::new(wake_x, wake_z);
        // A furrow flattens the rims of the strokes beside it.
        Marks {
            pressed: high + low * (1.0 - high * 4.0).max(0.0),
            wake: wake * (MAX_SLOPE / wake.length().max(MAX_SLOPE)),
        }
    }

    #[inline(always)]
    fn stroke<S: Simd>(&self, number: U<S>, p: V2<S>, y: F<S>) -> Marks<S> {
        /// A sole marks only what lies this near to its own height.
        const REACH_M: f32 = 0.3;
        /// From the furrow's lip to its floor.
        const WALL_RADII: Span = Span(1.25, 0.7);
        /// From the rim's foot to its crest.
        const RIM_RADII: Span = Span(2.0, 1.25);
        /// As shares of the furrow's depth. The wall is the rim and the depth together.
        const RIM_HEIGHT: f32 = 0.12;
        const WALL_HEIGHT: f32 = 1.12;
        const RING_SLOPE: f32 = 0.12;

        let mut row = [y; 8];
        for (column, value) in (0..).zip(&mut row) {
            *value = F::gather(self.strokes.as_flattened(), (number << 3) + U::from(column));
        }
        let [x, z, way_x, way_z, radius_m, sole_m, depth, age_s] = row;
        let (offset, way) = (p - V2::new(x, z), V2::new(way_x, way_z));
        let offset = offset - way * (offset.dot(way) / (way.dot(way) + 1e-12)).saturate();
        let (out_m, touches) =
            (offset.length(), (sole_m.gt(0.5 * ANY_HEIGHT_M) | (sole_m - y).abs().lt(REACH_M)).share());
        let profile = WALL_RADII.ramp(out_m / radius_m) * WALL_HEIGHT - RIM_RADII.ramp(out_m / radius_m) * RIM_HEIGHT;
        let behind_m = radius_m + age_s * WAKE_M_S - out_m;
        let strength = Span(3.0 * WAKE_WAVE_M, 0.0).ramp(behind_m.abs()) * (1.0 - age_s * (1.0 / WAKE_S)).max(0.0);
        let ring = strength * RING_SLOPE * V2::of_turns(behind_m * (1.0 / WAKE_WAVE_M)).y;
        Marks { pressed: depth * profile * touches, wake: offset * (ring * touches / (out_m + 1e-9)) }
    }
}

#[inline(always)]
fn is_within<S: Simd>(p: V2<S>, low: V2<S>, high: V2<S>) -> M<S> {
    p.x.gt(low.x) & p.y.gt(low.y) & p.x.lt(high.x) & p.y.lt(high.y)
}
