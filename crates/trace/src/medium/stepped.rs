//! Media that rays step through, by ratio tracking or by ray marching, skipping the space that is empty.

use welkin_core::math::planet::FAR_M;
use welkin_core::recorder::Recorder;
use welkin_core::sampling::{Random, hash, unit};
use welkin_core::simd::{F, Interleaved, Level, M, Simd, U, chunks};
use welkin_core::with_simd;

use super::{
    Density, DensityField, Detail, Integration, MarchSample, Medium, MediumInstance, OPAQUE, RayBatch, RecordedMarch,
    Tracker, Tracking,
};

/// The most optical depth in one marching step.
const STEP_DEPTH: f32 = 1.0;
const SHARP_STEP_DEPTH: f32 = 0.4;

/// A shadow ray's steps grow to this share of its length: detail far from a point hardly shows in its shadow.
const SHADOW_STEP_GROWTH: f32 = 0.12;

/// In a thin medium any ray's steps grow to this share of its length, as far as their optical depth allows.
const FLIGHT_STEP_GROWTH: f32 = 0.004;

/// In widths of the medium's smallest feature.
const LONGEST_STEP: f32 = 3.0;
const LONGEST_SHADOW_STEP: f32 = 4.0;

/// A probe's first steps over any other ray's, their growth, and how many of the first it goes before it sees only coarse shapes.
const PROBE_STEP: f32 = 0.5;
const PROBE_STEP_GROWTH: f32 = 0.4;
const DETAILED_PROBE_STEPS: f32 = 6.0;

// The columns of the rays that are under way.
const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
const T: usize = 6;
const END: usize = 7;
const TRANSMITTANCE: usize = 8;
const THRESHOLD: usize = 9;
/// The mean free path at density 1.
const FREE_PATH: usize = 10;
/// The random stream of a ratio-tracked ray, or the distance at which a marching one passed its threshold.
const STATE: usize = 11;
const RAY: usize = 12;
const DETAIL: usize = 13;
/// A marching ray's next step starts at `T` and has this length. Its point lies at this share of it, as in every step.
const STEP: usize = 14;
const WITHIN: usize = 15;

/// The usual way to cross a medium.
pub struct Stepped<D>(pub D);

impl<D: Density> Medium for Stepped<D> {
    fn track(&self, level: Level, instance: &MediumInstance, rays: &RayBatch, mode: Tracking, tracker: &mut Tracker) {
        match mode {
            Tracking::Ratio => {
                with_simd!(level, S => tracker.step::<Interleaved<S>, D, true>(&self.0, instance, rays, mode))
            }
            _ => with_simd!(level, S => tracker.step::<Interleaved<S>, D, false>(&self.0, instance, rays, mode)),
        }
    }

    fn field(&self) -> &dyn DensityField {
        &self.0
    }

    fn integration(&self) -> Integration {
        Integration::Stepped
    }
}

impl Tracker {
    #[inline(never)]
    pub(super) fn step<S: Simd, D: Density, const EXACT: bool>(
        &mut self,
        density: &D,
        medium: &MediumInstance,
        rays: &RayBatch,
        mode: Tracking,
    ) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(rays.len()) {
                    self.start::<S, D, EXACT>(density, medium, rays, mode, at);
                }
                while !self.active.is_empty() {
                    let len = self.active.drain();
                    for at in chunks::<S>(len) {
                        self.advance::<S, D, EXACT>(medium, density, mode, at, M::within(at, len));
                    }
                }
            },
        );
    }

    /// Rays that cannot meet the medium are dropped.
    #[inline(always)]
    fn start<S: Simd, D: Density, const EXACT: bool>(
        &mut self,
        density: &D,
        medium: &MediumInstance,
        rays: &RayBatch,
        mode: Tracking,
        at: usize,
    ) {
        let (rays, live) = rays.get::<S>(at);
        let span = density.span(rays.origin, rays.direction, rays.time, rays.limit_m);
        let (free_path, mut random) = (1.0 / medium.majorant(rays.truncation), Random(hash(rays.key)));
        let u = if EXACT { random.unit() } else { unit(rays.key) };
        let (t, step, state) = if EXACT {
            (span.from - u.ln() * free_path, 0.0.into(), random.0.as_float())
        } else {
            (span.from, Steps::new(medium, mode, free_path, rays.detail).at(span.from, 1.0.into()), FAR_M.into())
        };
        let (o, d, end, one) = (span.origin, span.direction, span.to, F::from(1.0));
        let (ray, detail) = ((U::lane_numbers() + at as u32).as_float(), rays.detail.0);
        let record =
            [o.x, o.y, o.z, d.x, d.y, d.z, t, end, one, rays.threshold, free_path, state, ray, detail, step, u];
        self.active.push(live & (t + step * u).lt(end), record);
    }

    /// Steps one vector of rays for as long as it stays nearly full.
    #[inline(always)]
    fn advance<S: Simd, D: Density, const EXACT: bool>(
        &mut self,
        medium: &MediumInstance,
        shape: &D,
        mode: Tracking,
        at: usize,
        live: M<S>,
    ) {
        let (origin, direction) = (self.active.get3::<S>(ORIGIN, at), self.active.get3(DIRECTION, at));
        let mut record = self.active.records::<S>(at);
        let (end, threshold, free_path) = (record[END], record[THRESHOLD], record[FREE_PATH]);
        let (mut t, mut transmittance, mut going) = (record[T], record[TRANSMITTANCE], live);
        let (mut random, mut passed) = (Random(record[STATE].bits()), record[STATE]);
        let detail = if EXACT { Detail::fine() } else { Detail(record[DETAIL]) };
        let (steps, extinction) = (Steps::new(medium, mode, free_path, detail), 1.0 / free_path);
        let stop =
            if mode == Tracking::March { threshold.min(OPAQUE).when(detail.is_fine(), threshold) } else { threshold };
        let (mut step, within) = (record[STEP], record[WITHIN]);
        loop {
            // Lanes that have finished ask for no noise.
            let mut is_detailed = going;
            if mode == Tracking::ProbeMarch {
                is_detailed = is_detailed & t.lt(steps.least_m * DETAILED_PROBE_STEPS);
            }
            let detail = Detail(detail.0.when(is_detailed, Detail::coarse().0));
            let (skip, stride) = if EXACT {
                let (density, clear_m) = shape.at::<S, true>(origin + direction * t, detail);
                transmittance = (transmittance * (1.0 - density)).when(going, transmittance);
                (clear_m - random.unit().ln() * free_path, 1.0.into())
            } else {
                let MarchSample { density, clear_m, stride } =
                    shape.march(origin + direction * (t + step * within), detail);
                if (going & density.gt(0.0)).any() {
                    let depth = density * step * extinction;
                    self.note(going, record[RAY], t, (t + step).min(end), depth);
                    let left = (transmittance * (-depth).exp()).when(going & density.gt(0.0), transmittance);
                    let passes = transmittance.gt(threshold) & !left.gt(threshold);
                    if passes.any() {
                        let overshoot = ((threshold / left).ln() / depth).clamp(0.0, 1.0);
                        passed = (t + step * (1.0 - overshoot)).min(end).when(passes, passed);
                    }
                    transmittance = left;
                }
                (step.max(step * within + clear_m), stride)
            };
            going = going & transmittance.gt(stop);
            // Far from the camera a step can be smaller than f32 resolves.
            t = (t + skip.max(t * (2.0 * f32::EPSILON))).when(going, t);
            if !EXACT {
                step = steps.at(t, stride);
            }
            going = going & (t + step * within).lt(end);
            if going.count() * 4 <= live.count() * 3 {
                break;
            }
        }
        let unstopped = transmittance.gt(stop);
        let distance = if EXACT { t.when(!unstopped, FAR_M) } else { passed };
        self.finish(live & !going, record[RAY].bits(), distance, transmittance.when(unstopped, 0.0));
        (record[T], record[TRANSMITTANCE], record[STATE]) =
            (t, transmittance, if EXACT { random.0.as_float() } else { passed });
        record[STEP] = step;
        self.active.push(going, record);
    }
}

/// The lengths of a marching ray's steps.
struct Steps<S: Simd> {
    least_m: F<S>,
    most_m: F<S>,
    growth: F<S>,
}

impl<S: Simd> Steps<S> {
    #[inline(always)]
    fn new(medium: &MediumInstance, mode: Tracking, free_path: F<S>, detail: Detail<S>) -> Self {
        let deepest_m = free_path * F::from(SHARP_STEP_DEPTH).when(detail.is_sharp(), STEP_DEPTH);
        let (mut most_m, mut growth) = (deepest_m.min(LONGEST_STEP * medium.feature_m), F::from(FLIGHT_STEP_GROWTH));
        if mode == Tracking::ShadowMarch {
            most_m = most_m.when(detail.is_sharp(), LONGEST_SHADOW_STEP * medium.feature_m);
            growth = growth.when(detail.is_sharp(), SHADOW_STEP_GROWTH);
        }
        if mode == Tracking::ProbeMarch {
            let least_m = deepest_m.min(medium.feature_m) * PROBE_STEP;
            return Self { least_m, most_m: FAR_M.into(), growth: PROBE_STEP_GROWTH.into() };
        }
        Self { least_m: deepest_m.min(medium.feature_m), most_m, growth }
    }

    #[inline(always)]
    fn at(&self, t: F<S>, stride: F<S>) -> F<S> {
        (t * self.growth).min(self.most_m).max(self.least_m * stride)
    }
}

pub(super) fn record_step(medium: &MediumInstance, mode: Tracking, ray: &RecordedMarch) -> F<Recorder> {
    Steps::new(medium, mode, 1.0 / medium.majorant(ray.truncation), ray.detail).at(ray.t, ray.stride)
}
