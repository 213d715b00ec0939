//! The rings that raindrops and wakes make, on open water and on puddles.

use glam::Vec2;
use welkin_core::noise::smooth::{Square, hashes};
use welkin_core::simd::{F, Simd, V2};

use super::ShadingPoint;
use super::weathering::Weathering;
use crate::span::Span;

#[derive(Clone, Copy)]
pub struct Ripples<S: Simd> {
    pub slope: V2<S>,
    /// Of the slopes that are too small to see.
    pub unresolved_variance: F<S>,
}

/// `wake` is the slope that trails give.
#[inline(always)]
pub fn ripples<S: Simd>(point: &ShadingPoint<S>, wake: V2<S>, weathering: &Weathering) -> Ripples<S> {
    /// Of a raindrop's ring: the square that has room for one, its life, and its wavelength.
    const CELL_M: f32 = 0.24;
    const LIFE_S: f64 = 0.5;
    const WAVE_M: f32 = 0.022;
    const LAYERS: f32 = 6.0;
    const LAYERS_PER_ROOT_MM_H: f32 = 1.3;
    /// Keeps the layers' squares from lining up.
    const LAYER_SHIFT_CELLS: Vec2 = Vec2::new(0.37, 0.61);
    /// A drop lands in the middle of its square, so that the ring stays within it.
    const MARGIN_CELLS: f32 = 0.35;
    const JITTER_CELLS: f32 = 0.3;
    /// At the end of its life.
    const RADIUS_CELLS: f32 = 0.3;
    const HALF_WIDTH_WAVES: f32 = 1.3;
    const RING_SLOPE: f32 = 0.35;
    /// What a layer of unresolved rings adds to the roughness.
    const LAYER_SLOPE_VARIANCE: f32 = 2e-4;

    if weathering.rain_mm_h == 0.0 {
        return Ripples { slope: wake, unresolved_variance: 0.0.into() };
    }
    // Only the large drops ring. Each layer of squares has room for one at a time in each.
    let (layers, shown) = ((LAYERS_PER_ROOT_MM_H * weathering.rain_mm_h.sqrt()).min(LAYERS), point.shows(WAVE_M));
    let (first, lives) = (point.plan_m().over(CELL_M).square(), weathering.time_s / LIFE_S);
    let [x, z, _] = S::repeat(
        [wake.x, wake.y, 0.0.into()],
        #[inline(always)]
        |[.., layer]| shown.gt(0.0) & layer.lt(layers),
        #[inline(always)]
        |[x, z, layer]| {
            let Square { cell, within } =
                Square::carrying(first.cell, first.within + V2::from(LAYER_SHIFT_CELLS) * layer);
            let clock = hashes(cell, layer.int()).x + (lives - lives.floor()) as f32;
            let (drop, age) = (clock.int() + lives.floor() as i64 as u32, clock.fract());
            let hash = hashes(cell, ((drop << 3) + layer.int()) ^ 0x5000);
            let offset_m = (within - V2::new(hash.x, hash.y) * JITTER_CELLS - Vec2::splat(MARGIN_CELLS)) * CELL_M;
            let behind_m = age * (RADIUS_CELLS * CELL_M) - offset_m.length();
            let strength = Span(WAVE_M * HALF_WIDTH_WAVES, 0.0).ramp(behind_m.abs()) * (1.0 - age) * (1.0 - age);
            let ring = strength * shown * RING_SLOPE * V2::of_turns(behind_m * (1.0 / WAVE_M)).y;
            let slope = offset_m * (ring.when(hash.z.lt(layers - layer), 0.0) / (offset_m.length() + 1e-9));
            [x + slope.x, z + slope.y, layer + 1.0]
        },
    );
    Ripples { slope: V2::new(x, z), unresolved_variance: (1.0 - shown * shown) * (layers * LAYER_SLOPE_VARIANCE) }
}
