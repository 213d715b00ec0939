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
    Octave { lump_m: 560.0, depth_m: 460.0, climb_m_s: 0.6 },
    Octave { lump_m: 167.0, depth_m: 205.0, climb_m_s: 1.0 },
    Octave { lump_m: 43.0, depth_m: 80.0, climb_m_s: 1.3 },
];

/// The noise's value where it leaves the surface as it was.
const NEUTRAL: f32 = 0.42;

/// Rags hang this far below the base.
const FOOTROOM_M: f32 = 95.0;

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
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>) -> (F<S>, F<S>) {
        let [large, middle, small] = OCTAVES.map(|octave| octave.depth_m);
        let leaps = if EXACT { SURE_LEAPS } else { LIKELY_LEAPS };
        let height = planet::low_altitude(planet::excess(p)) - self.base_m;
        let puffs = self.field.distance_m(V3 { y: height, ..p.transformed(&self.cells_from_tracing) });
        // Each gap is the distance so far, less all that the finer billows could add.
        let (gap, drop) = (puffs - (large + middle + small) * NEUTRAL, -height - FOOTROOM_M);
        let (clear, near) = (leaps[0].over(gap).when(gap.gt(0.0), 0.0).max(drop), gap.max(drop).lt(0.0));
        if !near.any() {
            return (0.0.into(), clear);
        }
        let first = self.billow(0, p, Vec3::ZERO.into());
        let distance = puffs + first * large;
        let gap = distance - (middle + small) * NEUTRAL;
        let (clear, near) = (leaps[1].over(gap).when(near, clear), near & gap.lt(0.0));
        if !near.any() {
            return (0.0.into(), clear);
        }
        // Each size of billow drags the next along with it, as an eddy would.
        let second = self.billow(1, p, V3::from(Vec3::new(7.0, -4.0, 5.5)) * first);
        let distance = distance + second * middle;
        let gap = distance - small * NEUTRAL;
        let (clear, near) = (leaps[2].over(gap).when(near, clear), near & gap.lt(0.0));
        if !near.any() {
            return (0.0.into(), clear);
        }

        // Rising tops are crisp and wet. Low flanks, and scraps with no puff behind them, are torn and evaporating.
        let rising = (height * (1.0 / 500.0)).clamp(0.0, 1.0) * (1.0 - puffs * (1.0 / 160.0)).clamp(0.0, 1.0);
        let torn = 1.0 - rising;
        let third = self.billow(2, p, V3::from(Vec3::new(-18.0, 16.0, 14.0)) * (second * (torn * 1.6 + 0.4)));
        let distance = distance + third * small + (third + NEUTRAL) * torn * 70.0;
        let above_base = height - first * 70.0 - second * 90.0 - third * 60.0;
        let body = (-distance / (torn * 60.0 + 5.0)).clamp(0.0, 1.0);
        let water = (above_base * (1.0 / 70.0)).clamp(0.0, 1.0) * (1.0 - torn * 0.45);
        ((body * water).when(near, 0.0), leaps[3].over(distance.max(-above_base).max(0.0)).when(near, clear))
    }
}

/// How far a ray may leap across a gap, which billows make steeper than a true distance.
#[derive(Clone, Copy)]
struct Leap {
    share: f32,
    plus_m: f32,
}

impl Leap {
    const fn new(share: f32, plus_m: f32) -> Self {
        Self { share, plus_m }
    }

    #[inline(always)]
    fn over<S: Simd>(self, gap_m: F<S>) -> F<S> {
        gap_m * self.share + self.plus_m
    }
}

/// From the puffs, and after each size of billow. A test holds that exact tracking misses nothing with these.
const SURE_LEAPS: [Leap; 4] = [Leap::new(0.9, 0.0), Leap::new(0.35, 0.0), Leap::new(0.18, 0.0), Leap::new(0.0, 0.0)];

/// The steepest slopes and the tallest billows are rare, and marching gambles on not meeting them.
const LIKELY_LEAPS: [Leap; 4] =
    [Leap::new(1.2, 120.0), Leap::new(0.9, 45.0), Leap::new(0.6, 18.0), Leap::new(0.4, 0.0)];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cloud::Genus;
    use crate::cloud::cumulus::Field;
    use crate::sampling::Random;
    use crate::simd::Scalar;

    #[test]
    fn sure_leaps_never_land_in_cloud_and_likely_ones_seldom_do() {
        let (coverage, thickness_m, seed, evolution_s) = (0.6, 1500.0, 3, 100.0);
        let (drift_m, shutter_drift_m) = (DVec3::ZERO, DVec3::ZERO);
        let layer = CloudLayer {
            genus: Genus::Cumulus,
            coverage,
            base_m: 1000.0,
            thickness_m,
            density: 1.0,
            seed,
            drift_m,
            shutter_drift_m,
            evolution_s,
        };
        let field = CloudField::new::<Scalar>(&Field { coverage, thickness_m, seed, evolution_s });
        let layer = Layer::new(&layer, field.into(), Billows::new().into(), &DAffine3::IDENTITY);
        let (mut random, mut landings) = (Random::keyed([1]), [0.0; 2]);
        for _ in 0..300_000 {
            let p = Vec3::new(random.between(-2e4, 2e4), random.between(700.0, 2500.0), random.between(-2e4, 2e4));
            let direction = Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0))).normalize();
            let leaps = [layer.at::<Scalar, true>(p.into()).1.get(), layer.at::<Scalar, false>(p.into()).1.get()];
            for (sum, leap) in landings.iter_mut().zip(leaps).filter(|(_, leap)| *leap > 0.0) {
                *sum += layer.at::<Scalar, true>((p + direction * leap).into()).0.get();
            }
        }
        assert!(
            landings[0] == 0.0 && (1.0..0.01 * 300_000.0).contains(&landings[1]),
            "density landed in: {landings:?}"
        );
    }
}
