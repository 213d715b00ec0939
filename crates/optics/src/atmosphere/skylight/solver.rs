//! Adds one order of scattering to the table, by gathering the last along a fan of rays from each node.

use std::f32::consts::PI;

use rayon::prelude::*;
use welkin_core::color::Spectrum;
use welkin_core::math::lerp;
use welkin_core::math::planet::{FAR_M, RADIUS_M};
use welkin_core::simd::{F, Scalar, Simd};

use super::{ALTITUDES, SUNS, SkyNode, SkyQuery, SkyTable, harmonics, height_at_row, sun_at_column};
use crate::atmosphere::sunlight::{TransmittanceTable, chord_from, horizon};
use crate::atmosphere::{Air, AirDensities, ChordPartition, TOP_M};
use crate::phase::{henyey_greenstein, rayleigh};

const ELEVATIONS: usize = 16;
const AZIMUTHS: usize = 6;
/// Along a ray: for the first order, which has the sharp edge of the planet's shadow, and for the rest.
const STEPS: [usize; 2] = [40, 12];
/// The terms that carry one order into the next.
const COARSE_TERMS: usize = 6;

/// A ray from a node. What it meets does not depend on its azimuth, nor on the sun.
struct FanRay {
    mu: f32,
    /// For each of the azimuths.
    steradians: f32,
    steps: Vec<FanStep>,
    /// The distance to the ground, and the transmittance to there.
    ground: Option<(f32, Spectrum)>,
}

struct FanStep {
    distance_m: f32,
    height_m: f32,
    /// Rayleigh and aerosol scattering over the step, times the transmittance back to the node.
    scattering: [Spectrum; 2],
}

/// Rays at all elevations from one height, closest together at the horizon, where the sky changes fastest.
fn fan(air: &Air, ground_m: f32, height_m: f32, steps: usize) -> Vec<FanRay> {
    /// So many of the rays are above the horizon.
    const SKYWARD: usize = 11;

    let horizon = horizon::<Scalar>(height_m.into()).get();
    let ray = |i: usize| {
        let (pole, count, i) = if i < SKYWARD { (1.0, SKYWARD, i) } else { (-1.0, ELEVATIONS - SKYWARD, i - SKYWARD) };
        let [near, far] = [i, i + 1].map(|i| i as f32 / count as f32).map(|x| lerp(horizon, pole, x * x * (2.0 - x)));
        let mu = (near + far) / 2.0;
        let chord = chord_from::<Scalar>((height_m + ground_m).into(), mu.into());
        let to_ground = chord.to_surface(ground_m).get();
        let pieces = ChordPartition::new(chord, 0.0.into(), chord.crossings(TOP_M + ground_m + 1.0).1.min(to_ground));
        let mut transmittance = Spectrum::ONE;
        let step = |step: usize| {
            let [from, to] = [step, step + 1].map(|knot| pieces.knot(knot as f32 / steps as f32));
            let columns = AirDensities::none().plus_stretch(chord, from, to).0.map(F::get);
            let depth = air.extinction(columns);
            let mean =
                transmittance * depth.map(|depth| if depth > 1e-4 { -libm::expm1f(-depth) / depth } else { 1.0 });
            transmittance = transmittance * depth.transmittance();
            let middle = (from + to) * 0.5;
            FanStep {
                distance_m: middle.get(),
                height_m: (chord.altitude_at(middle).get() - ground_m).max(0.0),
                scattering: [air.rayleigh * mean * columns[0], air.aerosol_scattering * mean * columns[1]],
            }
        };
        let steps = (0..steps).map(step).collect();
        let ground = (to_ground < FAR_M).then_some((to_ground, transmittance));
        FanRay { mu, steradians: (far - near).abs() * 2.0 * PI / AZIMUTHS as f32, steps, ground }
    };
    (0..ELEVATIONS).map(ray).collect()
}

pub struct Solver<'a> {
    air: &'a Air,
    sunlight: &'a TransmittanceTable,
    ground_m: f32,
    albedo: Spectrum,
    fans: [Vec<Vec<FanRay>>; 2],
}

impl<'a> Solver<'a> {
    pub fn new(air: &'a Air, sunlight: &'a TransmittanceTable, ground_m: f32, albedo: Spectrum) -> Self {
        let fans =
            STEPS.map(|steps| (0..ALTITUDES).map(|row| fan(air, ground_m, height_at_row(row as f32), steps)).collect());
        Self { air, sunlight, ground_m, albedo, fans }
    }

    /// The light that has scattered once more than `last`, or once.
    pub(super) fn next_order<S: Simd>(&self, last: Option<&SkyTable>) -> Vec<SkyNode> {
        let node = |at: usize| {
            let (row, mu_sun) = (at / SUNS, sun_at_column((at % SUNS) as f32));
            S::enable(
                #[inline(always)]
                || match last {
                    None => self.gather::<AZIMUTHS>(row, mu_sun, None),
                    // Light that has scattered twice is smooth enough for half the azimuths.
                    Some(last) => self.gather::<{ AZIMUTHS / 2 }>(row, mu_sun, Some(last)),
                },
            )
        };
        (0..ALTITUDES * SUNS).into_par_iter().map(node).collect()
    }

    /// From `N` azimuths.
    #[inline(always)]
    fn gather<const N: usize>(&self, row: usize, mu_sun: f32, last: Option<&SkyTable>) -> SkyNode {
        let (radius_m, g) = (RADIUS_M + height_at_row(row as f32), self.air.aerosol_g);
        let sun_level = (1.0 - mu_sun * mu_sun).max(0.0).sqrt();
        let mut node = SkyNode::default();
        for ray in &self.fans[usize::from(last.is_some())][row] {
            let level = (1.0 - ray.mu * ray.mu).sqrt();
            let x_at = |azimuth: f32| level * F::<Scalar>::from(azimuth / (2 * N) as f32).sin_cos_turns().1.get();
            let cos_at = |azimuth: f32| x_at(azimuth) * sun_level + ray.mu * mu_sun;
            let sun_above =
                |cos_to_sun: f32, t: f32, height_m: f32| (radius_m * mu_sun + t * cos_to_sun) / (RADIUS_M + height_m);
            let (mut cosines, mut phases, mut radiances) = ([0.0; N], [[0.0; 2]; N], [Spectrum::ZERO; N]);
            for azimuth in 0..N {
                cosines[azimuth] = cos_at(azimuth as f32 + 0.5);
                if last.is_none() {
                    // The aerosol's peak is narrower than a wedge of the fan, so it is averaged across the wedge.
                    let aerosol =
                        |part: f32| henyey_greenstein(g.into(), cos_at(azimuth as f32 + part).min(1.0).into()) as f32;
                    phases[azimuth] = [
                        rayleigh(cosines[azimuth].into()) as f32,
                        [0.125, 0.375, 0.625, 0.875].map(aerosol).iter().sum::<f32>() / 4.0,
                    ];
                }
            }
            // The azimuths run innermost, as they share most of a step's roots and quotients.
            for &FanStep { distance_m, height_m, scattering } in &ray.steps {
                for (azimuth, cos_to_sun) in cosines.into_iter().enumerate() {
                    let mu_sun = sun_above(cos_to_sun, distance_m, height_m);
                    let sources = if let Some(last) = last {
                        let mu = (radius_m * ray.mu + distance_m) / (RADIUS_M + height_m);
                        last.scattered::<COARSE_TERMS>(g, SkyQuery { height_m, mu, mu_sun, cos_to_sun })
                    } else {
                        let sun = self.sunlight.at(height_m + self.ground_m, mu_sun);
                        [sun * phases[azimuth][0], sun * phases[azimuth][1]]
                    };
                    radiances[azimuth] += scattering[0] * sources[0] + scattering[1] * sources[1];
                }
            }
            for (azimuth, mut radiance) in radiances.into_iter().enumerate() {
                if let Some((distance_m, transmittance)) = ray.ground {
                    let mu_sun = sun_above(cosines[azimuth], distance_m, 0.0);
                    let direct = || self.sunlight.at(self.ground_m, mu_sun) * mu_sun.max(0.0);
                    radiance +=
                        last.map_or_else(direct, |last| last.irradiance(mu_sun)) * transmittance * self.albedo / PI;
                }
                let flux = radiance * (ray.steradians * (AZIMUTHS / N) as f32);
                for (term, basis) in
                    node.terms.iter_mut().zip(harmonics::<Scalar>(x_at(azimuth as f32 + 0.5).into(), ray.mu.into()))
                {
                    *term += flux * basis.get();
                }
                node.irradiance += flux * ray.mu.max(0.0);
            }
        }
        node
    }
}
