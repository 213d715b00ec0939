//! Lightning as a light. A channel is cut into points of equal intensity, and runs of those stand among the lamps. A
//! vertex chooses a run as it would a lamp, and then weighs some of its points in the same way.

use glam::{DAffine3, Vec3};

use super::lamps::{Highlight, Lantern};
use super::{Choice, Lights};
use crate::color::Spectrum;
use crate::lightning::{Bolt, Filament};
use crate::sampling::Random;
use crate::simd::{F, Simd, U, V3};

pub const RUN: u32 = 64;
const WEIGHED: u32 = 8;
/// Runs for one bolt, and for all together.
const MOST_RUNS: [usize; 2] = [24, 96];

/// Near a point its light is spread evenly through a ball, whose radius is this share of a run's: enough to hide the
/// gaps between points, for the cloud that the camera sees, for later vertices, which would otherwise sparkle, and
/// for later ones in air or rain.
pub const CORES: [f32; 4] = [0.05, 0.25, 0.7, 3.0];

#[derive(Default)]
pub struct Sparks {
    /// x, y and z.
    points: [Vec<f32>; 3],
    /// For each run: its intensity, its own radius, and that of its bolt's tightest.
    runs: [Vec<f32>; 3],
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

impl Lights {
    pub fn add_lightning(&mut self, bolts: &[Bolt], white_cd_m2: f32, tracing_from_world: &DAffine3) {
        let mut sparks = Sparks::default();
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
                (0..3).for_each(|axis| sparks.points[axis].push(point[axis]));
            }
            let ball = |run: &[Vec3]| {
                let centre = run.iter().sum::<Vec3>() / RUN as f32;
                (
                    centre,
                    1.5 * (run.iter().map(|point| point.distance_squared(centre)).sum::<f32>() / RUN as f32).sqrt()
                        + 0.01,
                )
            };
            let balls: Vec<_> = points.chunks(RUN as usize).map(ball).collect();
            let tightest_m = balls.iter().map(|ball| ball.1).fold(60.0, f32::min);
            for (centre, radius_m) in balls {
                self.lamps.push(Lantern::ball(centre, radius_m, run_cd as f32, bolt.tint()));
                sparks
                    .runs
                    .iter_mut()
                    .zip([run_cd as f32, radius_m, tightest_m])
                    .for_each(|(all, value)| all.push(value));
            }
        }
        self.sparks = Some(sparks);
    }
}

impl Sparks {
    /// One point of each vertex's run. `core` is one of [`CORES`].
    #[inline(always)]
    pub fn choose<S: Simd>(
        &self,
        run: U<S>,
        position: V3<S>,
        highlight: &Highlight<S>,
        core: F<S>,
        random: &mut Random<S>,
    ) -> Choice<S> {
        let first = run * RUN + (random.unit() * (RUN / WEIGHED) as f32).int();
        let radius_m = F::gather(&self.runs[1], run) * (1.0 / WEIGHED as f32);
        let (mut chosen, mut chosen_worth, mut total) = (V3::from(Vec3::Y), F::from(1.0), F::<S>::from(0.0));
        for step in 0..WEIGHED {
            let (index, [x, y, z]) = (first + step * (RUN / WEIGHED), &self.points);
            let offset = V3 { x: F::gather(x, index), y: F::gather(y, index), z: F::gather(z, index) } - position;
            let nearness = 1.0 / (offset.dot(offset) + radius_m * radius_m);
            let worth = nearness * highlight.gain(offset * nearness.sqrt(), nearness * radius_m * radius_m * 0.05);
            total = total + worth;
            let takes = (random.unit() * total).lt(worth);
            (chosen, chosen_worth) = (offset.when(takes, chosen), worth.when(takes, chosen_worth));
        }
        let (distance_m, core_m) = (chosen.dot(chosen).sqrt() + 1e-6, F::gather(&self.runs[2], run) * core);
        // The mean of 1/d² over a ball is 3/r².
        let nearness = (3.0 / (core_m * core_m)).when(distance_m.lt(core_m), 1.0 / (distance_m * distance_m));
        let lux = F::gather(&self.runs[0], run) * nearness * (total / (chosen_worth * WEIGHED as f32));
        Choice { source: run, direction: chosen * (1.0 / distance_m), sin_radius: 0.0.into(), distance_m, lux }
    }

    /// Run by run: each point, and the radius of its bolt's tightest run.
    pub fn points(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let point = |index: usize| Vec3::from(self.points.each_ref().map(|axis| axis[index]));
        (0..self.points[0].len()).map(move |index| (point(index), self.runs[2][index / RUN as usize]))
    }

    /// The point of a run that `u` in 0..1 chooses, with the whole run's intensity.
    pub fn lantern(&self, run: usize, u: f32, tint: Spectrum) -> Lantern {
        let index = run * RUN as usize + (u * RUN as f32) as usize;
        let position = Vec3::from(self.points.each_ref().map(|axis| axis[index]));
        Lantern::ball(position, CORES[0] * self.runs[2][run], self.runs[0][run], tint)
    }
}
