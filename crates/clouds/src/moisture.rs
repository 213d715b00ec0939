//! Where a layer cloud is: weather noise and a baked pattern add up to a moisture, which makes cloud above a threshold.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec2, Vec3};
use serde::Serialize;
use welkin_core::bake::Store;
use welkin_core::bake::plane::{Plane, SIDE};
use welkin_core::math::{lerp, wrapped};
use welkin_core::simd::{F, Level, Simd, V3};
use welkin_frame::cloud::CloudLayer;
use welkin_trace::medium::shell::Drifting;

use crate::coverage::{self, CoverageCurve};
use crate::curves::wave;
use crate::drifting;
use crate::model::CloudModel;
use crate::openings::{Openings, Paint};
use crate::site::Site;
use crate::synoptic::Synoptic;
use crate::texture::{Wisps, texels};

/// No pattern counts as higher, in standard deviations.
const PATTERN_LIMIT: f32 = 3.0;
/// The weather's lumps by which it changes in the life of an element.
const WEATHER_TURNOVER: f64 = 0.06;
/// For empty-space skipping: the steepest likely slope of the weather, in standard deviations across a patch.
const WEATHER_SLOPE: f32 = 22.0;
/// In its radii. No cloud is farther from an island's middle.
pub const ISLAND_REACH: f32 = 1.9;
/// The weight of the weather systems.
const SYNOPTIC_WEIGHT: f32 = 1.1;

/// Three waves bend the pattern, so that it does not repeat: their wavevectors in cycles for each tile, which have no common
/// period, and the strain of each.
const BENDS: [[f64; 2]; 3] = [[0.31, 1.13], [-1.37, 0.43], [0.19, -0.27]];
const BEND_STRAIN: f32 = 0.2;

/// Sizes are at a scale of 1, along the axis and across it.
#[derive(Clone, Copy, Serialize)]
pub struct MoistureStyle {
    /// Clockwise from −Z.
    pub axis_deg: f64,
    pub tile_m: [f32; 2],
    pub patch_m: [f32; 2],
    /// Of the weather and of the pattern.
    pub weights: [f32; 2],
    /// The thresholds of a clear sky and of a closed one, beyond the extremes of those two.
    pub margins: [f32; 2],
    /// Of an element.
    pub life_s: f32,
}

impl MoistureStyle {
    /// That the weather and the pattern can add up to.
    fn most(&self) -> f32 {
        self.weights[0] * Wisps::LIMIT + self.weights[1] * PATTERN_LIMIT
    }

    fn threshold(&self, moisture: f32) -> f32 {
        let most = self.most();
        lerp(most + self.margins[0], -most - self.margins[1], moisture)
    }

    pub fn lives(&self, layer: &CloudLayer) -> f64 {
        layer.motion.evolution_s / f64::from(self.life_s)
    }

    /// The space that drifts with a layer, with x along the axis.
    pub fn space(&self, layer: &CloudLayer, world_from_tracing: &DAffine3) -> Drifting {
        drifting(layer, world_from_tracing).along(self.axis_deg)
    }
}

/// A cloud that a [`MoistureField`] shapes.
pub trait LayerCloud: CloudModel + Clone {
    /// With a clear sky.
    fn new(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Self;

    fn moisture(&mut self) -> &mut MoistureField;

    /// With the layer's coverage.
    fn calibrated(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Self {
        /// Steps of moisture, and the columns that measure each: Roberts's R2 sequence, over a square this wide.
        const NODES: u32 = 32;
        const COLUMNS: u32 = 4096;
        const R2: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
        const WIDTH_M: f32 = 8e5;

        // It shares this frame's pattern.
        let mut trial = coverage::trial(layer);
        trial.motion.evolution_s = layer.motion.evolution_s;
        let still = Self::new(simd, &trial, &DAffine3::IDENTITY, store);
        let places_m: Vec<Vec2> = (0..COLUMNS).map(|number| ((R2 * number as f32).fract() - 0.5) * WIDTH_M).collect();
        let curve = CoverageCurve::new(layer, NODES, &trial, store, |moisture| {
            let mut cloud = still.clone();
            cloud.moisture().set_moisture(moisture);
            coverage::cover(simd, &cloud, &places_m)
        });
        let mut cloud = Self::new(simd, layer, world_from_tracing, store);
        cloud.moisture().set_coverage(layer, &curve, store);
        cloud
    }
}

#[derive(Clone)]
enum Threshold {
    Even(f32),
    Directed(Arc<Plane>),
}

/// A hero: one moist patch in place of the weather.
#[derive(Clone)]
struct Island {
    /// To the unit disc.
    from_level: Affine3A,
    least_radius_m: f32,
    presence: f32,
}

#[derive(Clone)]
pub struct MoistureField {
    style: MoistureStyle,
    threshold: Threshold,
    openings: Option<Openings>,
    island: Option<Island>,
    pattern: Arc<Plane>,
    pub wisps: Arc<Wisps>,
    synoptic: Synoptic,
    patch_m: f32,
    weather_from_level: Affine3A,
    pattern_from_level: Affine3A,
    bends_from_level: Affine3A,
}

/// What does not change with height.
#[derive(Clone, Copy)]
pub struct Moisture<S: Simd> {
    /// Over the threshold.
    pub excess: F<S>,
    /// Its two parts, in standard deviations.
    pub weather: F<S>,
    pub pattern: F<S>,
    /// The place in the pattern.
    pub texel: [F<S>; 2],
    /// The most that any pattern could make of the excess here.
    most: F<S>,
    /// How far a ray may skip before an opening or an island's edge changes that.
    steady_m: F<S>,
}

impl MoistureField {
    /// Its sky is clear until it is given a moisture or a coverage.
    pub fn new(
        simd: Level,
        layer: &CloudLayer,
        style: MoistureStyle,
        pattern: Arc<Plane>,
        world_from_tracing: &DAffine3,
        store: &mut Store,
    ) -> Self {
        let (space, wisps) = (style.space(layer, world_from_tracing), Wisps::shared(simd, store));
        // So tall that it is the same at every height.
        let patch_m = Vec3::new(style.patch_m[0], 1e12, style.patch_m[1]) * layer.scale;
        let tile_m = Vec3::new(style.tile_m[0], 1.0, style.tile_m[1]) * layer.scale;
        let tiles = DAffine3::from_scale(tile_m.as_dvec3().recip()) * space.from_level;
        let bends = DMat3::from_cols_array_2d(&BENDS.map(|[x, z]| [x, 0.0, z])).transpose();
        Self {
            style,
            threshold: Threshold::Even(style.threshold(0.0)),
            openings: Openings::new(simd, layer, world_from_tracing, store),
            island: None,
            pattern,
            synoptic: Synoptic::new(layer, wisps.clone(), world_from_tracing),
            wisps,
            patch_m: patch_m.min_element(),
            weather_from_level: texels(&space, 10, patch_m, DVec3::Y * (style.lives(layer) * WEATHER_TURNOVER)),
            pattern_from_level: wrapped(DAffine3::from_scale(DVec3::splat(SIDE as f64)) * tiles, SIDE as f32),
            bends_from_level: wrapped(DAffine3::from_mat3(bends) * tiles, 1.0),
        }
    }

    fn set_moisture(&mut self, moisture: f32) {
        self.threshold = Threshold::Even(self.style.threshold(moisture));
    }

    fn set_coverage(&mut self, layer: &CloudLayer, curve: &CoverageCurve, store: &mut Store) {
        let threshold = |coverage: f32| self.style.threshold(curve.moisture(coverage));
        self.threshold = match layer.direction.is_empty() {
            true => Threshold::Even(threshold(layer.coverage)),
            false => Threshold::Directed(store.get(&(self.style, curve, layer.coverage, &layer.direction), || {
                Plane::of_stage(|at_m| threshold(layer.direction.coverage(layer.coverage, at_m)))
            })),
        };
    }

    /// Leaves cloud only in an ellipse with these radii along a site's x and z, around a point on its x.
    pub fn set_island(&mut self, site: &Site, middle_m: f32, radii_m: Vec2, presence: f32) {
        let disc = Affine3A::from_scale(Vec3::new(1.0 / radii_m.x, 0.0, 1.0 / radii_m.y));
        let from_level = disc * Affine3A::from_translation(Vec3::NEG_X * middle_m) * site.upright_from_level();
        self.island = Some(Island { from_level, least_radius_m: radii_m.min_element() * site.least_scale(), presence });
    }

    /// `level` is where the moisture is read, and `seen` is the point that shows it, which shear may have carried off.
    #[inline(always)]
    pub fn at<S: Simd>(&self, level: V3<S>, seen: V3<S>) -> Moisture<S> {
        /// Shares of the most moisture: the excess that white paint and an island's middle have on average.
        const PAINTED: f32 = 0.5;
        const ISLAND: f32 = 0.28;
        /// The weight of the weather in an island.
        const ISLAND_WEATHER: f32 = 0.15;

        let ([weather_weight, pattern_weight], most) = (self.style.weights, self.style.most());
        let mut threshold = match &self.threshold {
            &Threshold::Even(threshold) => threshold.into(),
            Threshold::Directed(plane) => {
                let on_stage = level.transformed(&self.synoptic.stage_from_level);
                plane.on_stage(on_stage.x, on_stage.z)
            }
        };
        let mut weather = self.wisps.at(level.transformed(&self.weather_from_level));
        let (mut steady_m, clear) = (F::from(f32::MAX), self.style.threshold(0.0));
        if let Some(Island { from_level, least_radius_m, presence }) = &self.island {
            let place = level.transformed(from_level);
            let square = place.dot(place);
            threshold = ((square - 1.0) * (ISLAND * most) + (1.0 - presence) * (clear + ISLAND * most)).min(clear);
            (weather, steady_m) =
                (weather * ISLAND_WEATHER, (square.sqrt() - ISLAND_REACH).max(0.1) * (0.5 * least_radius_m));
        }
        if let Some(openings) = &self.openings {
            if let Some(painting) = &openings.painting {
                let cloudy = painting.edge(Paint::White, seen);
                threshold = threshold.lerp(threshold.min(-PAINTED * most), cloudy.share());
                steady_m = steady_m.min(cloudy.steady_m());
            }
            let edge = openings.clear(seen);
            threshold = threshold.lerp(clear.into(), edge.share() * edge.share());
            steady_m = steady_m.min(edge.steady_m());
        }
        let (texels, phases) = (level.transformed(&self.pattern_from_level), level.transformed(&self.bends_from_level));
        let mut texel = [texels.x, texels.z];
        for ([x, z], phase) in BENDS.into_iter().zip([phases.x, phases.y, phases.z]) {
            let (swing, reach) =
                (wave(phase), f64::from(BEND_STRAIN) * SIDE as f64 / (std::f64::consts::TAU * (x * x + z * z)));
            texel = [texel[0] + swing * (z * reach) as f32, texel[1] - swing * (x * reach) as f32];
        }
        let pattern = self.pattern.at(texel[0], texel[1]).clamp(-PATTERN_LIMIT, PATTERN_LIMIT);
        let smooth = (weather * weather_weight + self.synoptic.moisture(level) * SYNOPTIC_WEIGHT)
            .min(Wisps::LIMIT * weather_weight)
            - threshold;
        Moisture {
            excess: smooth + pattern * pattern_weight,
            weather,
            pattern,
            texel,
            most: smooth + PATTERN_LIMIT * pattern_weight,
            steady_m,
        }
    }

    /// How far the excess is likely to stay below `least`. The pattern may change by a standard deviation over `slope_m`.
    #[inline(always)]
    pub fn clear_m<S: Simd>(&self, moisture: Moisture<S>, least: f32, slope_m: f32) -> F<S> {
        let [weather_weight, pattern_weight] = self.style.weights;
        ((least - moisture.excess) * (slope_m / pattern_weight).min(self.patch_m / (WEATHER_SLOPE * weather_weight)))
            .max((least - moisture.most) * (self.patch_m / (WEATHER_SLOPE * weather_weight)))
            .clamp(0.0, moisture.steady_m)
    }
}
