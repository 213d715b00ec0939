//! Water on a surface: a film that comes spot by spot, puddles in the hollows, runs down walls, and beads on glass.

mod beads;

use glam::Vec2;
use welkin_core::noise::smooth::{Fbm, Place};
use welkin_core::simd::{F, Simd, V2, V3};

use super::ripples::Ripples;
use super::weathering::Weathering;
use super::{BsdfParams, ShadingPoint, water};
use crate::span::Span;
pub use beads::bead;

/// GGX's width for a roughness of 0.05.
const FILM: f32 = 0.0025;
/// The width of the spots in which a surface first gets wet.
const SPOT_M: f32 = 0.014;

/// Shot time for what moves over an object in f32. It starts again after an hour.
fn clock_s(weathering: &Weathering) -> f32 {
    (weathering.time_s % 3600.0) as f32
}

/// `wetness` and `puddles` are those that reach the point.
#[inline(always)]
pub fn soaked<S: Simd>(
    mut params: BsdfParams<S>,
    point: &ShadingPoint<S>,
    [wetness, puddles]: [F<S>; 2],
    ripples: Ripples<S>,
    weathering: &Weathering,
) -> BsdfParams<S> {
    /// Steeper than about 45° is a wall.
    const WALL_COS: f32 = 0.7;
    /// Scales the noise along a wall and up it.
    const STREAK_STRETCH: Vec2 = Vec2::new(9.0, 0.7);
    const LOW_PLACES: Fbm = Fbm { width_m: 2.9, octaves: 6, gain: 0.5 };
    const LOW_CONTRAST: f32 = 0.8;
    const HOLLOW_WEIGHT: f32 = 0.25;
    /// Half the width of a wet spot's edge, in noise.
    const SPOT_EDGE: f32 = 0.08;
    /// 1 and both halves of the edge, so that dry has no spots and soaked has no gaps.
    const SPOT_RANGE: f32 = 1.16;
    /// The wetness at which a film starts, and that at which it is whole.
    const FILM_START_PER_POROSITY: f32 = 0.15;
    const FILM_WHOLE: f32 = 0.2;
    const FILM_WHOLE_PER_POROSITY: f32 = 0.7;

    /// How far full puddles raise the water, and how low a place must be to hold the first.
    const PUDDLE_RISE: f32 = 0.62;
    const PUDDLE_THRESHOLD: f32 = 1.2;
    /// Puddles drain from slopes of 3.6° to 7.3°.
    const PUDDLE_SLOPE_COS: Span = Span(0.992, 0.998);
    const PUDDLE_ONSET: Span = Span(0.0, 0.1);
    /// Coarse surfaces, such as grass, hide them.
    const PUDDLE_GRAIN_SLOPE: Span = Span(0.4, 0.2);
    /// The soaked margin and the open water, in the units of the threshold.
    const MARGIN_DEPTH: Span = Span(-0.15, 0.0);
    const POOL_DEPTH: Span = Span(0.0, 0.03);

    /// Of a soaked and wholly porous surface. It is times the pivot less the albedo.
    const DARKENING: f32 = 0.6;
    const DARKENING_PIVOT: f32 = 1.3;
    const DARKEST_SHARE: f32 = 0.2;
    /// The share of the grain that a puddle's margin drowns.
    const MARGIN_SMOOTHING: f32 = 0.6;
    /// Wet leaves face every way and hide one another, so a field gleams far less than a road. This index stands for that.
    const FOLIAGE_IOR: f32 = 1.19;
    const FOLIAGE_GRAIN_SLOPE: Span = Span(0.2, 0.45);
    /// On the highest places, where the film is thinnest.
    const HIGH_GRAIN_FACTOR: f32 = 1.25;

    /// Of the ripples that run down a wall: along it, and up it.
    const RUNNEL_SIZE_M: Vec2 = Vec2::new(0.02, 0.09);
    const RUNNEL_DETAIL_M: f32 = 0.02;
    const RUNNEL_M_S: f32 = 0.35;
    const RUNNEL_LOWNESS: Span = Span(0.5, 0.8);
    const RUNNEL_FULL_MM_H: f32 = 8.0;
    const RUNNEL_SLOPE: Vec2 = Vec2::new(0.1, 0.04);

    let (flat_m, level) = (point.flat_m, point.level());
    let is_wall = level.abs().lt(WALL_COS);
    // On an object's wall the wet places are streaks.
    let is_streaked = flat_m.has_origin.map_or(
        false.into(),
        #[inline(always)]
        |is_fixed| is_wall & !is_fixed,
    );
    let stretched_m = Place { offset: flat_m.offset.times(STREAK_STRETCH).when(is_streaked, flat_m.offset), ..flat_m };
    let low =
        0.5 - LOW_PLACES.at(stretched_m, point.footprint_m, 51).value * LOW_CONTRAST + params.hollow * HOLLOW_WEIGHT;
    let here = (wetness + (low - 0.5) * 2.0 * wetness * (1.0 - wetness)).saturate();
    let spots = flat_m.over(SPOT_M).square().value_noise(0.0.into(), 52);
    let damp = here.lerp(Span(-SPOT_EDGE, SPOT_EDGE).ramp(here * SPOT_RANGE - SPOT_EDGE - spots), point.shows(SPOT_M));
    // Pores fill before a film forms.
    let film = damp
        * here.smoothstep(
            params.porosity * FILM_START_PER_POROSITY,
            params.porosity * FILM_WHOLE_PER_POROSITY + FILM_WHOLE,
        );

    let brim = low + puddles * PUDDLE_RISE - PUDDLE_THRESHOLD;
    let holds = PUDDLE_SLOPE_COS.ramp(level) * PUDDLE_ONSET.ramp(puddles) * PUDDLE_GRAIN_SLOPE.ramp(params.grain);
    let (margin, pool) = (MARGIN_DEPTH.ramp(brim) * holds, POOL_DEPTH.ramp(brim) * holds);
    let (damp, film) = (damp.max(margin), film.max(margin));

    // Light that the film turns back is absorbed again, and more so in a dark band (Lekner and Dorf, 1988).
    let darkening = params.porosity * DARKENING * damp * (1.0 - params.metallic) * (1.0 - params.transmission);
    let kept = V3::splat(1.0) - (V3::splat(DARKENING_PIVOT) - params.colour) * darkening;
    params.colour = params.colour.times(kept.clamp(DARKEST_SHARE, 1.0));
    let ridges = params.grain * (1.0 - margin * MARGIN_SMOOTHING) * (HIGH_GRAIN_FACTOR - low.saturate() * 0.5);
    let alpha = params.alpha.lerp(ridges.min(params.alpha).max(FILM).lerp(FILM.into(), pool), film.sqrt());
    params.alpha = (alpha * alpha + ripples.unresolved_variance * pool).sqrt();
    let gloss = Span(water::IOR, FOLIAGE_IOR).mix(FOLIAGE_GRAIN_SLOPE.ramp(params.grain));
    params.ior = params.ior.lerp(gloss, film * (1.0 - params.transmission));
    params.normal = params.normal.lerp(point.up - ripples.slope.level(), pool).normalize();
    let is_running = is_wall & !params.transmission.gt(0.0) & point.shows(RUNNEL_DETAIL_M).gt(0.0);
    if weathering.rain_mm_h > 0.0 && is_running.any() {
        let sliding = flat_m.moved(V2::new(0.0, RUNNEL_M_S * clock_s(weathering))).scaled(1.0 / RUNNEL_SIZE_M);
        let flow = film * RUNNEL_LOWNESS.ramp(low) * (weathering.rain_mm_h / RUNNEL_FULL_MM_H).min(1.0);
        let slope = sliding.square().perlin(53).slope.times(RUNNEL_SLOPE) * (flow * point.shows(RUNNEL_DETAIL_M));
        params.normal = point.bumped(params.normal, slope).when(is_running, params.normal);
    }
    params
}
