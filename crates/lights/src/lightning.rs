//! Lightning as a light. A channel is cut into points of equal intensity, and those are grouped into runs. A
//! vertex chooses a run as it would a lamp, and then weighs some of its points in the same way.

use glam::{DAffine3, Vec3};
use welkin_core::color::Spectrum;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Level, Simd, U, V3, chunks};
use welkin_core::with_simd;
use welkin_frame::lightning::{Bolt, Filament};
use welkin_trace::light::{
    EquiangularRays, EquiangularSample, Highlight, LightSample, LocalLights, LocalSamples, LocalVertex, Regularisation,
};

use crate::light_sampler;
use crate::local_light::LocalLight;

/// The points in a run, and those of them that a vertex weighs.
pub const RUN: u32 = 64;
const WEIGHED: u32 = 8;
/// Runs for one bolt, and for all together.
const MOST_RUNS: [usize; 2] = [24, 96];

/// A run's radius: so many times the root mean square of its points' distances from their centre, and a margin.
const RUN_RADIUS: f32 = 1.5;
const RUN_MARGIN_M: f32 = 0.01;
/// The tightest run of a bolt counts as no wider than this, which bounds the blur of its light.
const WIDEST_TIGHTEST_M: f32 = 60.0;
/// For a highlight, the square of a point's size over that of the stretch of channel that it stands for.
const HIGHLIGHT_SIZE2: f32 = 0.05;

/// Regularisation. Near a point its light is spread evenly through a ball, whose radius is this share of a run's:
/// enough to hide the gaps between points, for the cloud that the camera sees, for later vertices in cloud, which would
/// otherwise sparkle, and for those in air or rain.
pub const CORES: [f32; 4] = [0.05, 0.25, 3.0, 3.0];

/// The radius of the glow in the cloud around a channel, and the step between the runs that stand for all in finding it.
const GLOW_M: f32 = 800.0;
const FALLOFF_STRIDE: usize = 3;

#[derive(Default)]
pub struct Lightning {
    /// A ball around each run.
    pub balls: Vec<LocalLight>,
    /// x, y and z.
    points: [Vec<f32>; 3],
    /// For each run: its intensity, its own radius, and that of its bolt's tightest.
    intensities_cd: Vec<f32>,
    radii_m: Vec<f32>,
    tightest_radii_m: Vec<f32>,
}

/// Evenly spaced in the sum of the intensity.
fn equal_points(filaments: &[Filament], step_cd: f64, count: usize) -> Vec<Vec3> {
    let (mut points, mut below_cd) = (Vec::with_capacity(count), 0.0);
    for &Filament { ends_m: [from, to], intensity_cd } in filaments {
        let above_cd = below_cd + f64::from(intensity_cd);
        while (points.len() as f64 + 0.5) * step_cd < above_cd {
            points.push(from.lerp(to, ((points.len() as f64 + 0.5) * step_cd - below_cd) as f32 / intensity_cd));
        }
        below_cd = above_cd;
    }
    points.resize(count, filaments[0].ends_m[0]);
    points
}

impl Lightning {
    pub fn new(bolts: &[Bolt], white_cd_m2: f32, tracing_from_world: &DAffine3) -> Self {
        let mut lightning = Lightning::default();
        let runs = (MOST_RUNS[1] / bolts.len().max(1)).clamp(2, MOST_RUNS[0]);
        for bolt in bolts {
            let filaments = bolt.filaments(white_cd_m2);
            let run_cd = filaments.iter().map(|filament| f64::from(filament.intensity_cd)).sum::<f64>() / runs as f64;
            if run_cd < 1e-20 {
                continue;
            }
            let mut points = equal_points(&filaments, run_cd / f64::from(RUN), runs * RUN as usize);
            for point in &mut points {
                *point = tracing_from_world.transform_point3(bolt.from_m + point.as_dvec3()).as_vec3();
                (0..3).for_each(|axis| lightning.points[axis].push(point[axis]));
            }
            let ball = |run: &[Vec3]| {
                let centre = run.iter().sum::<Vec3>() / RUN as f32;
                let variance_m2 = run.iter().map(|point| point.distance_squared(centre)).sum::<f32>() / RUN as f32;
                (centre, RUN_RADIUS * variance_m2.sqrt() + RUN_MARGIN_M)
            };
            let balls: Vec<_> = points.chunks(RUN as usize).map(ball).collect();
            let tightest_m = balls.iter().map(|ball| ball.1).fold(WIDEST_TIGHTEST_M, f32::min);
            for (centre, radius_m) in balls {
                lightning.balls.push(LocalLight::ball(centre, radius_m, run_cd as f32, bolt.tint()));
                lightning.intensities_cd.push(run_cd as f32);
                lightning.radii_m.push(radius_m);
                lightning.tightest_radii_m.push(tightest_m);
            }
        }
        lightning
    }

    fn sample_batch<S: Simd>(&self, samples: &mut LocalSamples, roulette_lux: f32) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(samples.len()) {
                    let LocalVertex { live, position, highlight, u, mut random, regularisation, .. } =
                        samples.vertex::<S>(at);
                    if !live.any() {
                        continue;
                    }
                    let (run, inverse_pmf, importance) = light_sampler::choose(&self.balls, position, &highlight, u);
                    let survival = (importance / roulette_lux).min(1.0);
                    let sample = self.sample_point(run, position, &highlight, regularisation, &mut random);
                    let lux = (sample.lux * inverse_pmf / (survival + 1e-30)).when(random.unit().lt(survival), 0.0);
                    // No ray could hit a channel, so the shadow ray brings all of its light.
                    samples.set_sample(at, run, LightSample { lux, ..sample }, f32::INFINITY.into());
                }
            },
        );
    }

    /// One point of each vertex's run.
    #[inline(always)]
    fn sample_point<S: Simd>(
        &self,
        run: U<S>,
        position: V3<S>,
        highlight: &Highlight<S>,
        regularisation: U<S>,
        random: &mut Random<S>,
    ) -> LightSample<S> {
        let first = run * RUN + (random.unit() * (RUN / WEIGHED) as f32).int();
        let radius_m = F::gather(&self.radii_m, run) * (1.0 / WEIGHED as f32);
        let (mut chosen, mut chosen_importance, mut total) = (V3::from(Vec3::Y), F::from(1.0), F::<S>::from(0.0));
        for step in 0..WEIGHED {
            let (index, [x, y, z]) = (first + step * (RUN / WEIGHED), &self.points);
            let offset = V3 { x: F::gather(x, index), y: F::gather(y, index), z: F::gather(z, index) } - position;
            let nearness = 1.0 / (offset.dot(offset) + radius_m * radius_m);
            let importance =
                nearness * highlight.gain(offset * nearness.sqrt(), nearness * radius_m * radius_m * HIGHLIGHT_SIZE2);
            total = total + importance;
            let takes = (random.unit() * total).lt(importance);
            (chosen, chosen_importance) = (offset.when(takes, chosen), importance.when(takes, chosen_importance));
        }
        let distance_m = chosen.dot(chosen).sqrt() + 1e-6;
        let core_m = F::gather(&self.tightest_radii_m, run) * F::gather(&CORES, regularisation);
        // The mean of 1/d² over a ball is 3/r².
        let nearness = (3.0 / (core_m * core_m)).when(distance_m.lt(core_m), 1.0 / (distance_m * distance_m));
        let lux = F::gather(&self.intensities_cd, run) * nearness * (total / (chosen_importance * WEIGHED as f32));
        // The cube of the distance is uniform over the ball, as the distance itself was over the light that it replaces. So with a
        // shadow ray of that length, a cloud stops as much of the light as it would have.
        let inward = (distance_m / core_m).min(1.0).when(regularisation.eq(Regularisation::LaterInCloud as u32), 1.0);
        let direction = chosen * (1.0 / distance_m);
        LightSample { direction, sin_radius: 0.0.into(), distance_m: distance_m * inward * inward, lux }
    }

    fn point(&self, index: usize) -> Vec3 {
        self.points.each_ref().map(|axis| axis[index]).into()
    }

    /// Run by run: each point, and the radius of its bolt's tightest run.
    pub fn points(&self) -> impl Iterator<Item = (Vec3, f32)> {
        (0..self.points[0].len()).map(move |index| (self.point(index), self.tightest_radii_m[index / RUN as usize]))
    }

    /// The point of a run that `u` in 0..1 chooses, with the whole run's intensity.
    fn point_light(&self, run: usize, u: f32) -> LocalLight {
        let (position, tint) = (self.point(run * RUN as usize + (u * RUN as f32) as usize), self.balls[run].tint);
        LocalLight::ball(position, CORES[0] * self.tightest_radii_m[run], self.intensities_cd[run], tint)
    }
}

impl LocalLights for Lightning {
    fn spectra(&self) -> Vec<Spectrum> {
        self.balls.iter().map(|ball| ball.tint).collect()
    }

    fn sample_li(&self, level: Level, samples: &mut LocalSamples, roulette_lux: f32) {
        with_simd!(level, S => self.sample_batch::<S>(samples, roulette_lux));
    }

    fn sample_equiangular(&self, level: Level, rays: &EquiangularRays, samples: &mut Vec<EquiangularSample>) {
        light_sampler::sample_equiangular(level, &self.balls, &|run, u| self.point_light(run, u), rays, samples);
    }

    fn hit(&self, _: usize, _: Vec3, _: f32) -> Option<(f32, f32)> {
        None
    }

    fn falloff(&self, position: Vec3, forward: Vec3) -> f32 {
        let (mut sum, mut total_cd) = (0.0, 0.0);
        for ball in self.balls.iter().step_by(FALLOFF_STRIDE) {
            let offset = (ball.position - position) / GLOW_M;
            let square = 1.0 + offset.length_squared();
            // Henyey and Greenstein's lobe, which flattens within the glow.
            let spread = 1.0 + forward.length_squared() - 2.0 * forward.dot(offset) / square.sqrt();
            sum += ball.intensity_cd / (square * spread * spread.sqrt());
            total_cd += ball.intensity_cd;
        }
        sum / total_cd
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use welkin_core::simd::Scalar;

    use super::*;

    #[test]
    fn a_cloud_stops_all_the_light_of_a_blurred_core() {
        const EXTINCTION_PER_M: f32 = 0.02;
        let lightning = Lightning {
            points: [(); 3].map(|()| vec![0.0; RUN as usize]),
            intensities_cd: vec![1.0],
            radii_m: vec![WIDEST_TIGHTEST_M],
            tightest_radii_m: vec![WIDEST_TIGHTEST_M],
            balls: Vec::new(),
        };
        let highlight = Highlight::<Scalar> {
            view: Vec3::Y.into(),
            normal: Vec3::Y.into(),
            width2: 1.0.into(),
            strength: 0.0.into(),
        };
        // Over shells a metre thick, as a share of its 4π lumens.
        let stopped = |regularisation: Regularisation| -> f32 {
            let (kind, mut random) = (U::from(regularisation as u32), Random::keyed([1]));
            let in_shell = |radius_m: f32| {
                let sample =
                    lightning.sample_point(0.into(), (Vec3::X * radius_m).into(), &highlight, kind, &mut random);
                let lux = (sample.lux * (sample.distance_m * -EXTINCTION_PER_M).exp()).get();
                lux * EXTINCTION_PER_M * 4.0 * PI * radius_m * radius_m
            };
            (0..600_u16).map(|shell| f32::from(shell) + 0.5).map(in_shell).sum::<f32>() / (4.0 * PI)
        };
        assert!((stopped(Regularisation::LaterInCloud) - 1.0).abs() < 0.01);
        assert!(stopped(Regularisation::InAir) < 0.5, "with a whole shadow ray it is lost");
    }
}
