//! The height of the land: ranges from ridged noise, cut by gullies that run down their slopes and branch.
//!
//! The numbers were chosen by eye. Unless a name gives a unit, heights are shares of `height_m` and lengths of
//! `width_m`. A constant named `X_BY_Y` is how far a unit of Y moves X.

pub mod fields;

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3Swizzles};
use serde::Serialize;
use welkin_core::map::Map;
use welkin_core::math::{lerp, sin_cos_turns};
use welkin_core::noise::smooth::{Fbm, Square, hash_cell, perlin};
use welkin_core::simd::Scalar;

use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Landform {
    Mountains,
    Hills,
}

#[derive(Clone, Debug, Serialize)]
pub struct Terrain {
    pub form: Landform,
    /// Of the highest peaks, or of white in the map. Heights count from the ground's level.
    pub height_m: f32,
    /// From one range to the next.
    pub width_m: f32,
    pub seed: u32,
    /// Of the level valley around the origin.
    pub valley_m: f32,
    /// In place of the ranges.
    pub map: Option<HeightMap>,
    /// The share of the land below the tree line that is wooded.
    pub forest: f32,
    /// The share of the low woods that is not conifers.
    pub broadleaf: f32,
    /// The share of the fields' boundaries that is hedged.
    pub hedges: f32,
    pub tree_line_m: f32,
    pub snow_line_m: f32,
}

#[derive(Clone, Debug, Serialize)]
pub struct HeightMap {
    pub shares: Arc<Map>,
    /// The heights of the shares 0 and 1.
    pub range_m: [f32; 2],
    pub centre_m: DVec2,
    /// Along x and z.
    pub size_m: DVec2,
}

#[derive(Clone, Copy, Default)]
pub struct Relief {
    /// Where it is negative, the level ground or the water shows.
    pub height_m: f32,
    /// From −1 in a gully to 1 on a spur.
    pub spur: f32,
    /// Rise over run, without the finest gullies.
    pub steepness: f32,
}

impl Relief {
    /// The cosine of the slope.
    pub fn level(self) -> f32 {
        1.0 / (1.0 + self.steepness * self.steepness).sqrt()
    }
}

/// What tells the landforms apart.
struct Ruggedness {
    /// Added to the square of the noise at a ridge's crest. At 0 it is a knife's edge.
    crest_rounding: f32,
    /// Multiplies the depth of the gullies and the crags.
    erosion: f32,
    /// The slope is measured over a range's width divided by this.
    slope_steps: f32,
    /// Rise over run, below which gullies widen and fade.
    gentle_slope: f32,
}

impl Landform {
    fn ruggedness(self) -> Ruggedness {
        match self {
            Self::Mountains => Ruggedness { crest_rounding: 0.001, erosion: 1.0, slope_steps: 30.0, gentle_slope: 0.2 },
            Self::Hills => Ruggedness { crest_rounding: 0.06, erosion: 0.45, slope_steps: 100.0, gentle_slope: 0.05 },
        }
    }
}

impl Terrain {
    /// As a share of the highest.
    fn ranges(&self, p_m: DVec2) -> f32 {
        /// Off the noise's lattice, where it is always 0.
        const ORIGIN: f64 = 0.43;
        const MASSIF_FREQUENCY: f64 = 0.41;
        const BEND_FREQUENCY: f64 = 1.3;
        const RIDGE_FREQUENCY: f64 = 0.8;
        const SIDE_RIDGE_FREQUENCY: f64 = 1.9;
        /// Domain warping, by each noise's gradient.
        const WARP_BY_MASSIF: f32 = 0.07;
        const WARP_BY_BEND: f32 = 0.035;
        const RIDGE_STEEPNESS: f32 = 1.35;
        /// Of a main ridge between side ridges, and what one adds.
        const SADDLE_HEIGHT: f32 = 0.55;
        const HEIGHT_BY_SIDE_RIDGE: f32 = 0.45;
        const MEAN_PEAK_HEIGHT: f32 = 0.78;
        const PEAK_BY_MASSIF: f32 = 0.42;
        const PEAK_BY_BEND: f32 = 0.2;
        /// Scales x and z, so that the valley is long.
        const VALLEY_STRETCH: DVec2 = DVec2::new(1.15, 0.5);
        /// These push the valley's edge in and out.
        const VALLEY_BY_BEND: f32 = 0.45;
        const VALLEY_BY_SIDE_RIDGE: f32 = 0.3;
        const MEAN_SIDE_RIDGE: f32 = 0.6;
        const FOOTHILLS_WIDTH: f32 = 0.68;
        /// From 0 to 1 across them: ax + bx² − cx³.
        const FOOTHILLS_CUBIC: [f32; 3] = [0.55, 1.35, 0.9];
        /// Both sink the land, so that the level ground or the water shows.
        const LOWLAND_DEPTH: f32 = 0.04;
        const VALLEY_DEPTH: f32 = 0.012;
        /// A bank at the valley's edge, which rises over the first eighth of the foothills.
        const BANK_HEIGHT: f32 = 0.02;
        const BANK_STEEPNESS: f32 = 8.0;

        let q = p_m / f64::from(self.width_m) + ORIGIN;
        let noise = |q: DVec2, salt: u32| perlin(q, self.seed.wrapping_mul(16) + salt);
        let (massif, bend) = (noise(q * MASSIF_FREQUENCY, 0), noise(q * BEND_FREQUENCY, 1));
        let q = q + (massif.slope * WARP_BY_MASSIF + bend.slope * WARP_BY_BEND).get().as_dvec2();
        let (massif, bend) = (massif.value.get(), bend.value.get());
        let crest = self.form.ruggedness().crest_rounding;
        let ridge = |value: f32| (1.0 - RIDGE_STEEPNESS * (value * value + crest).sqrt() + crest.sqrt()).max(0.0);
        let (main, side) = (
            ridge(noise(q * RIDGE_FREQUENCY, 2).value.get()),
            ridge(noise(q.perp() * SIDE_RIDGE_FREQUENCY, 3).value.get()),
        );
        let raised = main
            * main
            * (SADDLE_HEIGHT + HEIGHT_BY_SIDE_RIDGE * side)
            * (MEAN_PEAK_HEIGHT + PEAK_BY_MASSIF * massif + PEAK_BY_BEND * bend);
        let out = (p_m * VALLEY_STRETCH).length() as f32
            * (1.0 + VALLEY_BY_BEND * bend + VALLEY_BY_SIDE_RIDGE * (side - MEAN_SIDE_RIDGE))
            - self.valley_m;
        // Foothills rise from the valley, and the peaks stand back behind them.
        let open = if self.valley_m > 0.0 { (out / (FOOTHILLS_WIDTH * self.width_m)).clamp(0.0, 1.0) } else { 1.0 };
        let open = open * (FOOTHILLS_CUBIC[0] + open * (FOOTHILLS_CUBIC[1] - FOOTHILLS_CUBIC[2] * open));
        (raised - LOWLAND_DEPTH) * open - VALLEY_DEPTH + BANK_HEIGHT * (BANK_STEEPNESS * open).min(1.0) * (1.0 - open)
    }

    /// Leaves out what is finer than `footprint_m`.
    pub fn relief(&self, p_m: DVec2, footprint_m: f32) -> Relief {
        /// From a map's middle.
        const MAP_SKIRT_UV: Span = Span(0.75, 0.5);
        /// Land that is sunk this far gets no detail.
        const HIDDEN_DEPTH: f32 = 0.008;
        /// Erosion grows from the lowland to the highland.
        const HIGHLAND: Span = Span(-0.02, 0.45);
        const LOWLAND_GULLIES: f32 = 0.15;
        const GULLIES_BY_HIGHLAND: f32 = 0.85;
        const DEPTH_BY_HIGHLAND: f32 = 0.3;
        const MAX_DEPTH: f32 = 0.6;
        /// In the first octave.
        const GULLIES_PER_RANGE: f32 = 6.5;
        const LACUNARITY: f32 = 2.13;
        const OCTAVE_WEIGHTS: [f32; 7] = [1.15, 1.0, 0.8, 0.6, 0.5, 0.45, 0.45];
        /// An octave has faded out when a footprint spans this share of a gully.
        const FOOTPRINT_GULLIES: f32 = 0.4;
        const CREST_FADE: Span = Span(0.1, 0.75);
        /// A gully's depth over its width.
        const GULLY_ASPECT: f32 = 0.17;
        /// How far a gully's walls turn the next octave's gullies.
        const BRANCHING: f32 = 0.75;
        const FIRST_SPUR_WEIGHT: f32 = 0.3;
        const SPUR_GAIN: f32 = 0.92;
        const CRAGS_PER_RANGE: f32 = 40.0;
        const CRAG_OCTAVES: u32 = 7;
        const CRAG_HEIGHT: f32 = 0.012;
        /// In the lowland and the highland.
        const CRAG_FACTOR: Span = Span(0.25, 1.0);

        let height = |p_m: DVec2| match &self.map {
            Some(HeightMap { shares, range_m, centre_m, size_m }) => {
                let uv = ((p_m - *centre_m) / *size_m).as_vec2();
                // Beyond its edges a map sinks to the ground's level.
                lerp(range_m[0], range_m[1], shares.at(uv + 0.5)) * MAP_SKIRT_UV.smoothstep(uv.abs().max_element())
            }
            None => self.ranges(p_m) * self.height_m,
        };
        let mut height_m = height(p_m);
        if height_m < -HIDDEN_DEPTH * self.height_m {
            return Relief { height_m, ..Relief::default() };
        }
        // Gullies follow the slope, which swings round on a crest. They must fade out there, or stand as a row of teeth.
        let Ruggedness { erosion, slope_steps, gentle_slope, .. } = self.form.ruggedness();
        let step_m = self
            .map
            .as_ref()
            .map_or(self.width_m / slope_steps, |map| map.size_m.x as f32 / map.shares.size()[0] as f32);
        let mut slope = Vec2::from(DVec2::AXES.map(|axis| height(p_m + axis * f64::from(step_m)) - height_m)) / step_m;
        if self.map.is_some() {
            return Relief { height_m, spur: 0.0, steepness: slope.length() };
        }
        let highness = HIGHLAND.smoothstep(height_m / self.height_m);
        let depth = erosion
            * (LOWLAND_GULLIES + GULLIES_BY_HIGHLAND * highness)
            * (0.5 * slope.length() + DEPTH_BY_HIGHLAND * highness).min(MAX_DEPTH);
        let (mut cell_m, mut spur, mut share, mut steepness) =
            (self.width_m / GULLIES_PER_RANGE, 0.0, FIRST_SPUR_WEIGHT, 0.0);
        for (octave, weight) in (0..).zip(OCTAVE_WEIGHTS) {
            let lod_weight = (cell_m / footprint_m * FOOTPRINT_GULLIES - 1.0).min(1.0) * weight;
            if lod_weight <= 0.0 {
                break;
            }
            let across = slope.perp() / (slope.length() + gentle_slope);
            let lod_weight = lod_weight * CREST_FADE.smoothstep(across.length());
            let (rise, tilt) = gullies(p_m / f64::from(cell_m), across, self.seed.wrapping_mul(16) + 4 + octave);
            height_m += rise * lod_weight * depth * cell_m * GULLY_ASPECT;
            slope += across * (tilt * lod_weight * depth * BRANCHING);
            spur += rise * lod_weight * share;
            steepness = if octave < 2 { slope.length() } else { steepness };
            (cell_m, share) = (cell_m / LACUNARITY, share * SPUR_GAIN);
        }
        let crags = Fbm { width_m: self.width_m / CRAGS_PER_RANGE, octaves: CRAG_OCTAVES, gain: 0.48 }.value(
            p_m,
            2.0 * footprint_m,
            self.seed ^ 0x77,
        );
        height_m += crags * self.height_m * CRAG_HEIGHT * erosion * CRAG_FACTOR.lerp(highness);
        Relief { height_m, spur: spur.clamp(-1.0, 1.0), steepness }
    }

    /// From 0 to 1.
    pub fn woods(&self, p_m: DVec2, relief: Relief) -> f32 {
        const PATCHES: Fbm = Fbm { width_m: 700.0, octaves: 4, gain: 0.6 };
        const TREE_LINE_BY_PATCHES: f32 = 0.45;
        const TREE_LINE_BY_SPUR: f32 = 0.25;
        /// From the wooded share to a level of the noise.
        const THRESHOLD_GAIN: f32 = 2.4;
        const EDGE_NOISE: Span = Span(-0.1, 0.1);
        const THINNING_TREE_LINES: Span = Span(1.0, 0.7);
        /// Woods give out from 40° to 51°.
        const CLIFF_SLOPE: Span = Span(1.25, 0.85);
        const SHORE_M: Span = Span(0.3, 1.5);

        let patches = PATCHES.value(p_m, 0.0, self.seed ^ 0x99);
        let line_m = self.tree_line_m * (1.0 + TREE_LINE_BY_PATCHES * patches + TREE_LINE_BY_SPUR * relief.spur);
        EDGE_NOISE.smoothstep((self.forest - 0.5) * THRESHOLD_GAIN + patches)
            * THINNING_TREE_LINES.smoothstep(relief.height_m / line_m.max(1.0))
            * CLIFF_SLOPE.smoothstep(relief.steepness)
            * SHORE_M.smoothstep(relief.height_m)
            * f32::from(self.forest > 0.0)
    }
}

/// Stripes with sharp crests, about one to a unit along `across`, and their slope that way. Each corner of a square
/// sets a phase, and the phases are blended as phasors (after Tricard et al., "Procedural phasor noise", 2019).
fn gullies(p: DVec2, across: Vec2, seed: u32) -> (f32, f32) {
    /// Each corner's stripes have from this many to a unit, to a half more.
    const LEAST_FREQUENCY: f32 = 0.8;
    /// The half in sin(x/2) = √(½ − ½ cos x), and a little more, which rounds the crest.
    const ROUNDED_HALF: f32 = 0.503;
    /// About 4/π, the mean of 2 |sin|, so that gullies neither raise nor lower the land.
    const CREST_HEIGHT: f32 = 1.27;
    /// Stripes fade where the phasors cancel, as their phase is then in doubt.
    const FADE_GAIN: f32 = 1.6;
    const SLOPE_GAIN: f32 = TAU / 12.0;

    let square = Square::<Scalar>::of(p);
    let ([x, y], f) = (square.cell.map(|along| along.get()), square.within.get());
    let (fade, mut phasor) = (f * f * (3.0 - 2.0 * f), Vec2::ZERO);
    for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let (corner, hash) =
            (Vec2::new(dx as f32, dy as f32), hash_cell([x.wrapping_add(dx), y.wrapping_add(dy)], seed));
        let weight = (1.0 - (fade - corner).abs()).element_product();
        phasor += sin_cos_turns((f - corner - hash.xy() + 0.5).dot(across) * (LEAST_FREQUENCY + 0.5 * hash.z)) * weight;
    }
    let strength = phasor.length() + 1e-6;
    let half_sin = (ROUNDED_HALF - 0.5 * phasor.y / strength).sqrt();
    let strength_shown = (FADE_GAIN * strength).min(1.0);
    ((CREST_HEIGHT - 2.0 * half_sin) * strength_shown, -phasor.x / strength / half_sin * SLOPE_GAIN * strength_shown)
}
