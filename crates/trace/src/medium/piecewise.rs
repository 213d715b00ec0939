//! Thin media that rays cross in pieces which fit them exactly, each with the density at one point. Even steps would make
//! noise of a wall that is nearer than the first of them.

use welkin_core::math::planet::FAR_M;
use welkin_core::recorder::Recorder;
use welkin_core::sampling::unit;
use welkin_core::simd::{F, Level, M, Queue, Simd, U, chunks};
use welkin_core::with_simd;

use super::{
    Density, DensityField, Detail, Integration, Medium, MediumInstance, OPAQUE, RayBatch, RecordedMarch, Tracker,
    Tracking,
};

/// Each piece is read this much further along it than the last was, which spreads the points most evenly.
const GOLDEN_FRACTION: f32 = 0.618_034;

pub trait Segmented: Density {
    /// The length of the piece of a ray that begins at `t`, if the ray came in at `start`.
    fn piece_m<S: Simd>(&self, t: F<S>, start: F<S>, detail: Detail<S>) -> F<S>;
}

pub struct Piecewise<D>(pub D);

impl<D: Segmented> Medium for Piecewise<D> {
    fn track(&self, level: Level, instance: &MediumInstance, rays: &RayBatch, mode: Tracking, tracker: &mut Tracker) {
        match mode {
            Tracking::Ratio => with_simd!(level, S => tracker.step::<S, D, true>(&self.0, instance, rays, mode)),
            _ => with_simd!(level, S => tracker.cross_pieces::<S>(&self.0, instance, rays, mode)),
        }
    }

    fn field(&self) -> &dyn DensityField {
        &self.0
    }

    fn integration(&self) -> Integration {
        Integration::Piecewise
    }

    fn record_step(&self, _: &MediumInstance, mode: Tracking, ray: &RecordedMarch) -> F<Recorder> {
        self.0.piece_m(ray.t, ray.start, if mode == Tracking::March { ray.detail } else { Detail::coarse() })
    }
}

impl Tracker {
    #[inline(never)]
    fn cross_pieces<S: Simd>(
        &mut self,
        density: &impl Segmented,
        medium: &MediumInstance,
        rays: &RayBatch,
        mode: Tracking,
    ) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(rays.len()) {
                    enter::<S>(density, medium, rays, mode, at, &mut self.active);
                }
                let len = self.active.drain();
                for at in chunks::<S>(len) {
                    self.cross_vector::<S>(density, at, M::within(at, len));
                }
            },
        );
    }

    #[inline(always)]
    fn cross_vector<S: Simd>(&mut self, shape: &impl Segmented, at: usize, live: M<S>) {
        let (origin, direction) = (self.active.get3::<S>(0, at), self.active.get3(3, at));
        let [.., start, end, mut transmittance, threshold, free_path, mut within, ray, detail, _, _] =
            self.active.records::<S>(at);
        let detail = Detail(detail);
        let stop = threshold.min(OPAQUE).when(detail.is_fine(), threshold);
        let (mut t, mut going, mut passed) = (start, live, F::<S>::from(FAR_M));
        while going.any() {
            let piece = shape.piece_m(t, start, detail).min(end - t);
            let density = shape.at::<S, false>(origin + direction * (t + piece * within), detail).0;
            let depth = density * piece / free_path;
            self.note(going, ray, t, t + piece, depth);
            let left = (transmittance * (-depth).exp()).when(going & depth.gt(0.0), transmittance);
            let passes = transmittance.gt(threshold) & !left.gt(threshold);
            if passes.any() {
                passed = (t + piece * ((transmittance / threshold).ln() / depth).clamp(0.0, 1.0)).when(passes, passed);
            }
            (transmittance, going) = (left, going & left.gt(stop) & piece.lt(end - t));
            (t, within) = ((t + piece).when(going, t), (within + GOLDEN_FRACTION).fract());
        }
        self.finish(live, ray.bits(), passed, transmittance.when(transmittance.gt(stop), 0.0));
    }
}

/// Packs together the rays that meet the medium.
#[inline(always)]
fn enter<S: Simd>(
    density: &impl Segmented,
    medium: &MediumInstance,
    rays: &RayBatch,
    mode: Tracking,
    at: usize,
    active: &mut Queue<16>,
) {
    let (rays, live) = rays.get::<S>(at);
    let span = density.span(rays.origin, rays.direction, rays.time, rays.limit_m);
    let (free_path, within) = (1.0 / medium.majorant(rays.truncation), unit(rays.key));
    let (o, d, ray, one) = (span.origin, span.direction, (U::lane_numbers() + at as u32).as_float(), F::from(1.0));
    let Detail(detail) =
        if matches!(mode, Tracking::March | Tracking::FlightMarch) { rays.detail } else { Detail::coarse() };
    let record = [
        o.x,
        o.y,
        o.z,
        d.x,
        d.y,
        d.z,
        span.from,
        span.to,
        one,
        rays.threshold,
        free_path,
        within,
        ray,
        detail,
        one,
        one,
    ];
    active.push(live & span.from.lt(span.to), record);
}
