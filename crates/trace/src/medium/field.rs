//! A medium's density at given points, for all that does not track rays: voxel export, equiangular sampling, the GPU
//! and tests.

use std::any::Any;

use glam::Vec3;
use welkin_core::recorder::Recorder;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Level, M, MAX_LANES, Scalar, Simd, V3, chunks};
use welkin_core::with_simd;

use super::{Density, Detail, MarchSample, RaySpan};

/// Evenly spaced points along parallel lines in tracing space.
pub struct Rows<'a> {
    /// The first point of each.
    pub origins: &'a [Vec3],
    pub direction: Vec3,
    pub step_m: f32,
    pub points: u32,
}

/// Every [`Density`] is one.
pub trait DensityField: Any + Send + Sync {
    /// Calls `each` with the row, the point's number and the density, wherever that is not 0.
    fn sample_rows(&self, level: Level, rows: &Rows, each: &mut dyn FnMut(usize, usize, f32));

    /// At points of tracing space.
    fn at_points(&self, points: &[Vec3]) -> Vec<f32>;

    /// What the recorded kernels should give at the origin of a ray.
    fn marched_density(&self, origin: Vec3, direction: Vec3, detail: f32) -> (f32, f32);

    fn record_span(&self, ray: [V3<Recorder>; 2], time: F<Recorder>, limit_m: F<Recorder>) -> RaySpan<Recorder>;

    /// As a marching ray sees it.
    fn record_density(&self, p: V3<Recorder>, detail: Detail<Recorder>) -> MarchSample<Recorder>;
}

impl<D: Density> DensityField for D {
    fn sample_rows(&self, level: Level, rows: &Rows, each: &mut dyn FnMut(usize, usize, f32)) {
        with_simd!(level, S => rows.walk::<S>(self, each));
    }

    fn at_points(&self, points: &[Vec3]) -> Vec<f32> {
        points.iter().map(|&point| self.at_point(point)).collect()
    }

    fn marched_density(&self, origin: Vec3, direction: Vec3, detail: f32) -> (f32, f32) {
        let own = self.span::<Scalar>(origin.into(), direction.into(), 0.0.into(), 1.0.into()).origin;
        let (density, clear_m) = self.at::<Scalar, false>(own, Detail(detail.into()));
        (density.get(), clear_m.get())
    }

    fn record_span(
        &self,
        [origin, direction]: [V3<Recorder>; 2],
        time: F<Recorder>,
        limit_m: F<Recorder>,
    ) -> RaySpan<Recorder> {
        self.span(origin, direction, time, limit_m)
    }

    fn record_density(&self, p: V3<Recorder>, detail: Detail<Recorder>) -> MarchSample<Recorder> {
        self.march(p, detail)
    }
}

pub(super) fn density_at_point(density: &(impl Density + ?Sized), p: Vec3) -> f32 {
    const PROBE_M: f32 = 1e-3;
    let span = density.span::<Scalar>(p.into(), Vec3::Y.into(), 0.0.into(), PROBE_M.into());
    if span.from.get() < span.to.get() { density.at::<Scalar, true>(span.origin, Detail::fine()).0.get() } else { 0.0 }
}

impl Rows<'_> {
    fn walk<S: Simd>(&self, density: &impl Density, each: &mut dyn FnMut(usize, usize, f32)) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(self.origins.len()) {
                    self.walk_vector::<S>(density, at, each);
                }
            },
        );
    }

    #[inline(always)]
    fn walk_vector<S: Simd>(&self, shape: &impl Density, at: usize, each: &mut dyn FnMut(usize, usize, f32)) {
        let origins: [Vec3; MAX_LANES] =
            std::array::from_fn(|lane| self.origins[(at + lane).min(self.origins.len() - 1)]);
        let (live, limit_m) = (M::within(at, self.origins.len()), F::from((self.points as f32 - 0.5) * self.step_m));
        let span = shape.span::<S>(V3::load(&origins), self.direction.into(), 0.0.into(), limit_m);
        let mut point = -(-span.from / self.step_m).floor();
        loop {
            let t = point * self.step_m;
            let going = live & t.lt(span.to);
            if !going.any() {
                return;
            }
            let (density, clear_m) =
                shape.at::<S, true>(span.origin + span.direction * t.when(going, 0.0), Detail::fine());
            let (points, values) = (point.int().lanes(), density.lanes());
            for lane in (going & density.gt(0.0)).lanes() {
                each(at + lane, points[lane] as usize, values[lane]);
            }
            point = (point + (clear_m.max(0.0) / self.step_m).floor() + 1.0).when(going, point);
        }
    }
}

/// For a medium's tests. At random points between two altitudes: the mean density, and the mean density where the sure
/// and the likely skips from those points land.
pub fn skip_errors(density: &impl Density, [bottom_m, top_m]: [f32; 2]) -> [f32; 3] {
    const POINTS: usize = 100_000;
    let (mut random, mut sums, reach_m) = (Random::keyed([1]), [0.0; 3], (40.0 * top_m).min(2e4));
    let exact = |p: Vec3| density.at::<Scalar, true>(p.into(), Detail::fine());
    for _ in 0..POINTS {
        let [x, z] = [(); 2].map(|()| random.between(-reach_m, reach_m));
        let p = Vec3::new(x, random.between(bottom_m, top_m), z);
        let direction = Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0))).normalize();
        let (here, sure) = exact(p);
        sums[0] += here.get();
        for (sum, skip) in sums[1..].iter_mut().zip([sure, density.at::<Scalar, false>(p.into(), Detail::fine()).1]) {
            *sum += if skip.get() > 0.0 { exact(p + direction * skip.get()).0.get() } else { 0.0 };
        }
    }
    sums.map(|sum| sum / POINTS as f32)
}
