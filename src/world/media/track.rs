//! Follows rays through the media until their transmittance falls below a threshold. With a uniform random
//! threshold that is a free flight; with a small one it is a shadow ray and its roulette.
//!
//! Exact tracking multiplies by 1 − density at Poisson-spaced points (ratio tracking: Novák et al., SIGGRAPH Asia
//! 2014), which has no bias. Marching uses evenly spaced points, which has far less noise.

use super::{Body, Density, Detail, Medium, Shower, Span};
use crate::math::planet::FAR_M;
use crate::sampling::{Random, hash};
use crate::simd::{F, M, Queue, Simd, U, V3, chunks};

/// The most optical depth in one marching step.
const STEP_DEPTH: f32 = 1.0;
const SHARP_STEP_DEPTH: f32 = 0.4;

/// A shadow ray's steps grow to this share of its length: detail far from a point hardly shows in its shadow.
const SHADOW_STEP_GROWTH: f32 = 0.12;

/// In a thin medium any ray's steps grow to this share of its length, as far as their optical depth allows.
const FLIGHT_STEP_GROWTH: f32 = 0.004;

/// A marching camera ray goes on past its collision until this little is left of it, to gauge the opacity.
pub const OPAQUE: f32 = 0.01;

/// How rays step through a medium.
#[derive(Clone, Copy, PartialEq)]
pub enum Gait {
    Exact,
    March,
    /// Marching with steps that grow.
    Shadow,
}

/// A vector of rays to follow.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: V3<S>,
    pub direction: V3<S>,
    pub time: F<S>,
    pub limit_m: F<S>,
    pub threshold: F<S>,
    pub fold: U<S>,
    pub detail: Detail<S>,
    pub key: U<S>,
    /// The caller's number for each.
    pub id: U<S>,
}

const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
const T: usize = 6;
const END: usize = 7;
const THROUGH: usize = 8;
const THRESHOLD: usize = 9;
/// The mean free path at density 1.
const FREE_PATH: usize = 10;
/// The random stream of an exact ray, the distance at which a marching one passed its threshold, or where in its first
/// piece one reads a shower.
const STATE: usize = 11;
const ID: usize = 12;
const DETAIL: usize = 13;

/// Rays that are under way in one medium, and those that have finished.
#[derive(Default)]
pub struct Tracker {
    active: Queue<14>,
    /// Id, distance and transmittance.
    done: Queue<3>,
}

impl Tracker {
    /// Rays that cannot meet the medium are dropped, and [`Self::finish`] says nothing of them.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, medium: &Medium, gait: Gait, live: M<S>, rays: Rays<S>) {
        let (Rays { origin, direction, time, limit_m, .. }, extinction) = (rays, medium.extinction(rays.fold));
        let span = match &medium.body {
            Body::Box(volume) => return self.cross(live, rays, volume.span(origin, direction, limit_m), extinction),
            Body::Flat(flat) => {
                let (span, density) = flat.crossing(origin, direction, time, limit_m);
                return self.cross(live & density.gt(1e-6), rays, span, extinction * density);
            }
            Body::HeightFog(fog) => {
                let span = fog.shell.span(origin, direction, time, limit_m);
                let (column_m, t) = fog.column(&span, -rays.threshold.ln() / extinction);
                let through = (-column_m * extinction).exp();
                return self.done.push(live & span.from.lt(span.to), [rays.id.as_float(), t, through]);
            }
            _ => medium.span(origin, direction, time, limit_m),
        };
        let (free_path, mut random) = (1.0 / extinction, Random(hash(rays.key)));
        let u = random.unit();
        let (first, state) = match gait {
            Gait::Exact => (-u.ln() * free_path, random.0.as_float()),
            _ if matches!(medium.body, Body::Shower(_)) => (0.0.into(), u),
            _ => (u * Steps::new(medium, gait, free_path, rays.detail).at(span.from), FAR_M.into()),
        };
        let (o, d, t, one) = (span.origin, span.direction, span.from + first, F::from(1.0));
        let (id, detail) = (rays.id.as_float(), rays.detail.0);
        let record = [o.x, o.y, o.z, d.x, d.y, d.z, t, span.to, one, rays.threshold, free_path, state, id, detail];
        self.active.push(live & t.lt(span.to), record);
    }

    /// Crosses a span of even extinction.
    #[inline(always)]
    fn cross<S: Simd>(&mut self, live: M<S>, rays: Rays<S>, span: Span<S>, extinction: F<S>) {
        let t = span.from - rays.threshold.ln() / extinction;
        let record = [rays.id.as_float(), t.when(t.lt(span.to), FAR_M), ((span.from - span.to) * extinction).exp()];
        self.done.push(live & span.from.lt(span.to), record);
    }

    /// Calls `each` for every ray that was started, in no fixed order, with its id, the distance at which it passed its
    /// threshold or else [`FAR_M`], and its transmittance. That is over the whole span if it never passed the threshold,
    /// or if it marched with all the detail.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, medium: &Medium, gait: Gait, mut each: impl FnMut(usize, f32, f32)) {
        match &medium.body {
            Body::Heaps(heaps) => self.follow::<S, _>(medium, &**heaps, gait),
            Body::Lenses(lenses) => self.follow::<S, _>(medium, &**lenses, gait),
            Body::Bank(bank) => self.follow::<S, _>(medium, &**bank, gait),
            Body::Local(local) => self.follow::<S, _>(medium, &**local, gait),
            Body::Grid(grid) => self.follow::<S, _>(medium, grid, gait),
            Body::Shower(shower) if gait == Gait::Exact => self.empty::<S, _, true>(medium, &**shower, gait),
            Body::Shower(shower) => self.pour::<S>(shower, gait),
            Body::Box(_) | Body::Flat(_) | Body::HeightFog(_) => {}
        }
        for i in 0..self.done.drain() {
            each(self.done[0][i].to_bits() as usize, self.done[1][i], self.done[2][i]);
        }
    }

    #[inline(always)]
    fn follow<S: Simd, D: Density>(&mut self, medium: &Medium, density: &D, gait: Gait) {
        match gait {
            Gait::Exact => self.empty::<S, D, true>(medium, density, gait),
            _ => self.empty::<S, D, false>(medium, density, gait),
        }
    }

    #[inline(never)]
    fn empty<S: Simd, D: Density, const EXACT: bool>(&mut self, medium: &Medium, density: &D, gait: Gait) {
        S::enable(
            #[inline(always)]
            || {
                while self.active.len() > 0 {
                    let len = self.active.drain();
                    for at in chunks::<S>(len) {
                        self.advance::<S, D, EXACT>(medium, density, gait, at, M::within(at, len));
                    }
                }
            },
        );
    }

    /// Crosses a thin medium in pieces that fit the ray exactly, each with the density at one point. Even steps would
    /// make noise of a wall that is nearer than the first of them.
    #[inline(never)]
    fn pour<S: Simd>(&mut self, shower: &Shower, gait: Gait) {
        S::enable(
            #[inline(always)]
            || {
                let len = self.active.drain();
                for at in chunks::<S>(len) {
                    let (origin, direction) = (self.active.get3::<S>(ORIGIN, at), self.active.get3(DIRECTION, at));
                    let (record, live) = (self.active.records::<S>(at), M::within(at, len));
                    let (start, end, threshold) = (record[T], record[END], record[THRESHOLD]);
                    let detail = Detail(if gait == Gait::March { record[DETAIL] } else { 2.0.into() });
                    let stop = threshold.min(OPAQUE).when(detail.is_fine(), threshold);
                    let (mut t, mut within, mut going) = (start, record[STATE], live);
                    let (mut through, mut passed) = (F::<S>::from(1.0), F::<S>::from(FAR_M));
                    while going.any() {
                        let piece = shower.piece_at(t, start, detail).min(end - t);
                        let density = shower.at::<S, false>(origin + direction * (t + piece * within), detail).0;
                        let depth = density * piece / record[FREE_PATH];
                        let left = (through * (-depth).exp()).when(going & depth.gt(0.0), through);
                        let passes = through.gt(threshold) & !left.gt(threshold);
                        if passes.any() {
                            passed =
                                (t + piece * ((through / threshold).ln() / depth).clamp(0.0, 1.0)).when(passes, passed);
                        }
                        (through, going) = (left, going & left.gt(stop) & piece.lt(end - t));
                        (t, within) = ((t + piece).when(going, t), within + 0.618_034 - (within + 0.618_034).floor());
                    }
                    self.done.push(live, [record[ID], passed, through.when(through.gt(stop), 0.0)]);
                }
            },
        );
    }

    /// Steps one vector of rays for as long as it stays nearly full.
    #[inline(always)]
    fn advance<S: Simd, D: Density, const EXACT: bool>(
        &mut self,
        medium: &Medium,
        body: &D,
        gait: Gait,
        at: usize,
        live: M<S>,
    ) {
        let (origin, direction) = (self.active.get3::<S>(ORIGIN, at), self.active.get3(DIRECTION, at));
        let mut record = self.active.records::<S>(at);
        let (end, threshold, free_path) = (record[END], record[THRESHOLD], record[FREE_PATH]);
        let (mut t, mut through, mut going) = (record[T], record[THROUGH], live);
        let (mut random, mut passed) = (Random(record[STATE].bits()), record[STATE]);
        let detail = if EXACT { Detail::fine() } else { Detail(record[DETAIL]) };
        let (steps, extinction) = (Steps::new(medium, gait, free_path, detail), 1.0 / free_path);
        let stop =
            if gait == Gait::March { threshold.min(OPAQUE).when(detail.is_fine(), threshold) } else { threshold };
        loop {
            // Lanes that have finished ask for no noise.
            let (density, clear) = body.at::<S, EXACT>(origin + direction * t, Detail(detail.0.when(going, 2.0)));
            let leap = if EXACT {
                through = (through * (1.0 - density)).when(going, through);
                clear - random.unit().ln() * free_path
            } else {
                let step = steps.at(t);
                if (going & density.gt(0.0)).any() {
                    let depth = density * steps.weight(step) * extinction;
                    let left = (through * (-depth).exp()).when(going & density.gt(0.0), through);
                    let passes = through.gt(threshold) & !left.gt(threshold);
                    if passes.any() {
                        let overshoot = ((threshold / left).ln() / depth).clamp(0.0, 1.0);
                        passed = (t + step * (0.5 - overshoot)).clamp(0.0, end).when(passes, passed);
                    }
                    through = left;
                }
                // Whole steps keep the ray's random offset, which would otherwise settle into bands.
                ((clear / step).floor() + 1.0) * step
            };
            going = going & through.gt(stop);
            // Far from the camera a step can be smaller than f32 resolves.
            t = (t + leap.max(t * (2.0 * f32::EPSILON))).when(going, t);
            going = going & t.lt(end);
            if going.count() * 4 <= live.count() * 3 {
                break;
            }
        }
        let unstopped = through.gt(stop);
        let distance = if EXACT { t.when(!unstopped, FAR_M) } else { passed };
        self.done.push(live & !going, [record[ID], distance, through.when(unstopped, 0.0)]);
        (record[T], record[THROUGH], record[STATE]) = (t, through, if EXACT { random.0.as_float() } else { passed });
        self.active.push(going, record);
    }
}

/// The lengths of a marching ray's steps.
pub(super) struct Steps<S: Simd> {
    least_m: F<S>,
    most_m: F<S>,
    growth: F<S>,
}

impl<S: Simd> Steps<S> {
    #[inline(always)]
    pub fn new(medium: &Medium, gait: Gait, free_path: F<S>, detail: Detail<S>) -> Self {
        let deepest_m = free_path * F::from(SHARP_STEP_DEPTH).when(detail.is_sharp(), STEP_DEPTH);
        let (mut most_m, mut growth) = (deepest_m.min(3.0 * medium.feature_m), F::from(FLIGHT_STEP_GROWTH));
        if gait == Gait::Shadow {
            most_m = most_m.when(detail.is_sharp(), 4.0 * medium.feature_m);
            growth = growth.when(detail.is_sharp(), SHADOW_STEP_GROWTH);
        }
        Self { least_m: deepest_m.min(medium.feature_m), most_m, growth }
    }

    #[inline(always)]
    pub fn at(&self, t: F<S>) -> F<S> {
        (t * self.growth).min(self.most_m).max(self.least_m)
    }

    /// The length that a point stands for. While steps grow, the one behind it was shorter.
    #[inline(always)]
    pub fn weight(&self, step: F<S>) -> F<S> {
        (step * (1.0 - self.growth * 0.47)).when(step.gt(self.least_m) & step.lt(self.most_m), step)
    }
}
