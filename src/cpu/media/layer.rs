//! A cloud layer's density: its baked puffs, pushed in and out by three sizes of billow, above a flat base.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, Vec3};

use super::{Density, Span, narrow};
use crate::bake::cloud_field::{CELL_M, CloudField, HEADROOM_M};
use crate::cloud::CloudLayer;
use crate::cloud::cumulus::PERIOD_M;
use crate::math::planet::{self, Chord, FAR_M};
use crate::noise::Billows;
use crate::simd::{F, Simd, V3};

/// A size of billow: its width, how far it moves the surface, and how fast it climbs.
struct Octave {
    lump_m: f32,
    depth_m: f32,
    climb_m_s: f64,
}

const OCTAVES: [Octave; 3] = [
    Octave { lump_m: 520.0, depth_m: 330.0, climb_m_s: 0.6 },
    Octave { lump_m: 137.0, depth_m: 105.0, climb_m_s: 1.0 },
    Octave { lump_m: 33.0, depth_m: 30.0, climb_m_s: 1.3 },
];

/// The noise's value where it leaves the surface as it was.
const NEUTRAL: f32 = 0.42;

/// Rags hang this far below the base.
const FOOTROOM_M: f32 = 70.0;

pub struct Layer {
    field: Arc<CloudField>,
    billows: Arc<Billows>,
    base_m: f32,
    pub top_m: f32,
    shutter_drift_m: Vec3,
    /// To x and z in the field's cells.
    cells_from_tracing: Affine3A,
    /// Each is turned its own way, so that neither the grids nor their repeats line up.
    texels_from_tracing: [Affine3A; 3],
}

impl Layer {
    pub fn new(
        layer: &CloudLayer,
        field: Arc<CloudField>,
        billows: Arc<Billows>,
        world_from_tracing: &DAffine3,
    ) -> Self {
        let layer_from_tracing = DAffine3::from_translation(-layer.drift_m) * *world_from_tracing;
        // Whole periods are dropped while still in f64, which keeps days of drift smooth.
        let wrapped = |transform: DAffine3, period: f32| {
            narrow(DAffine3 { translation: transform.translation % f64::from(period), ..transform })
        };
        let texels = |octave: usize| {
            let Octave { lump_m, climb_m_s, .. } = OCTAVES[octave];
            let turn = DQuat::from_axis_angle(DVec3::new(0.6, 0.64, 0.48), 0.7 + 1.9 * octave as f64);
            let rise = DVec3::Y * (f64::from(layer.base_m) + climb_m_s * layer.evolution_s);
            let shift = DVec3::new(7919.0, 0.0, 5087.0) * f64::from(layer.seed % 4096) - rise;
            let scaled = DAffine3::from_mat3(DMat3::from_quat(turn) * f64::from(Billows::LUMP / lump_m));
            wrapped(scaled * DAffine3::from_translation(shift) * layer_from_tracing, Billows::PERIOD)
        };
        let cells = DAffine3::from_scale(DVec3::splat(1.0 / f64::from(CELL_M))) * layer_from_tracing;
        Self {
            field,
            billows,
            base_m: layer.base_m,
            top_m: layer.base_m + layer.thickness_m + HEADROOM_M,
            shutter_drift_m: world_from_tracing.inverse().transform_vector3(layer.shutter_drift_m).as_vec3(),
            cells_from_tracing: wrapped(cells, PERIOD_M / CELL_M),
            texels_from_tracing: [0, 1, 2].map(texels),
        }
    }

    #[inline(always)]
    fn billow<S: Simd>(&self, octave: usize, p: V3<S>, warp: V3<S>) -> F<S> {
        self.billows.at(p.transformed(&self.texels_from_tracing[octave]) + warp) - NEUTRAL
    }
}

impl Density for Layer {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> Span<S> {
        let origin = origin - V3::from(self.shutter_drift_m) * time;
        let chord = Chord::new(origin, direction);
        let (enter, leave) = chord.crossings(self.top_m);
        let (sink, rise) = chord.crossings(self.base_m - FOOTROOM_M);
        let from = rise.when(sink.lt(0.0) & rise.gt(0.0), enter.max(0.0));
        let to = sink.when(sink.gt(0.0) & limit.lt(rise), FAR_M).min(leave).min(limit);
        Span { origin, direction, from, to }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>) -> (F<S>, F<S>) {
        let [large, middle, small] = OCTAVES.map(|octave| octave.depth_m);
        let height = planet::low_altitude(planet::excess(p)) - self.base_m;
        let puffs = self.field.distance_m(V3 { y: height, ..p.transformed(&self.cells_from_tracing) });
        // Each bound is the distance so far, less what finer billows can add, over the slope of those included.
        let clear = ((puffs - (large + middle + small) * NEUTRAL) * 0.9).max(-height - FOOTROOM_M);
        if !clear.lt(0.0).any() {
            return (0.0.into(), clear);
        }
        let first = self.billow(0, p, Vec3::ZERO.into());
        let distance = puffs + first * large;
        let clear = clear.when(!clear.lt(0.0), (distance - (middle + small) * NEUTRAL) * 0.5);
        if !clear.lt(0.0).any() {
            return (0.0.into(), clear);
        }
        let second = self.billow(1, p, V3::from(Vec3::new(5.0, -3.0, 4.0)) * first);
        let distance = distance + second * middle;
        let clear = clear.when(!clear.lt(0.0), (distance - small * NEUTRAL) * 0.3);
        if !clear.lt(0.0).any() {
            return (0.0.into(), clear);
        }
        let third = self.billow(2, p, V3::from(Vec3::new(-9.0, 8.0, 7.0)) * second);

        // Rising tops are crisp and wet. Low flanks, and scraps with no puff behind them, are evaporating.
        let rising = (height * (1.0 / 450.0)).clamp(0.0, 1.0) * (1.0 - puffs * (1.0 / 110.0)).clamp(0.0, 1.0);
        let depth = -(distance + third * small);
        let above_base = height - first * 60.0 - second * 60.0 - third * 40.0;
        let body = (depth / (55.0 - rising * 47.0)).clamp(0.0, 1.0);
        let water = (above_base * (1.0 / 70.0)).clamp(0.0, 1.0) * (rising * 0.45 + 0.55);
        ((body * water).when(clear.lt(0.0), 0.0), clear.max(0.0))
    }
}
