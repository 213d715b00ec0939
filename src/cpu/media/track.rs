//! Follows rays through the media until their transmittance falls below a threshold. With a uniform random
//! threshold that is a free flight; with a small one it is a shadow ray and its roulette.
//!
//! Exact tracking multiplies by 1 − density at Poisson-spaced points (ratio tracking: Novák et al., SIGGRAPH Asia
//! 2014), which has no bias. Marching uses evenly spaced points, which has far less noise.

use super::{Body, BoxVolume, Density, Medium};
use crate::sampling::{Random, hash};
use crate::simd::{F, M, Queue, Simd, U, V3, chunks};

/// The most optical depth in one marching step.
const STEP_DEPTH: f32 = 1.0;

/// A shadow ray's steps grow to this share of its length: detail far from a point hardly shows in its shadow.
const SHADOW_STEP_GROWTH: f32 = 0.12;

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
const RANDOM: usize = 11;
const ID: usize = 12;

/// Rays that are under way in one medium, and those that have finished.
#[derive(Default)]
pub struct Tracker {
    active: Queue<13>,
    /// Id, distance, and transmittance, which is 0 where the threshold stopped the ray.
    done: Queue<3>,
}

impl Tracker {
    /// Rays that cannot meet the medium are dropped, and [`Self::finish`] says nothing of them.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, medium: &Medium, gait: Gait, live: M<S>, rays: Rays<S>) {
        let span = match &medium.body {
            Body::Layer(layer) => layer.span(rays.origin, rays.direction, rays.time, rays.limit_m),
            Body::Grid(grid) => grid.span(rays.origin, rays.direction, rays.time, rays.limit_m),
            Body::Box(volume) => return self.cross_box(volume, medium, live, rays),
        };
        let free_path = 1.0 / medium.extinction(rays.fold);
        let mut random = Random(hash(rays.key));
        let u = random.unit();
        let first = if gait == Gait::Exact { -u.ln() * free_path } else { u * step_m(medium, free_path) };
        let (o, d) = (span.origin, span.direction);
        let (t, one) = (span.from + first, F::from(1.0));
        let (random, id) = (random.0.as_float(), rays.id.as_float());
        let record = [o.x, o.y, o.z, d.x, d.y, d.z, t, span.to, one, rays.threshold, free_path, random, id];
        self.active.push(live & t.lt(span.to), record);
    }

    #[inline(always)]
    fn cross_box<S: Simd>(&mut self, volume: &BoxVolume, medium: &Medium, live: M<S>, rays: Rays<S>) {
        let (span, extinction) = (volume.span(rays.origin, rays.direction, rays.limit_m), medium.extinction(rays.fold));
        let t = span.from - rays.threshold.ln() / extinction;
        let through = F::from(0.0).when(t.lt(span.to), ((span.from - span.to) * extinction).exp());
        self.done.push(live & span.from.lt(span.to), [rays.id.as_float(), t, through]);
    }

    /// Calls `each` with the id, distance and transmittance of every ray that was started, in no fixed order.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, medium: &Medium, gait: Gait, mut each: impl FnMut(usize, f32, f32)) {
        let growth = if gait == Gait::Shadow { SHADOW_STEP_GROWTH } else { 0.0 };
        match (&medium.body, gait == Gait::Exact) {
            (Body::Layer(layer), true) => self.follow::<S, _, true>(medium, &**layer, growth),
            (Body::Layer(layer), false) => self.follow::<S, _, false>(medium, &**layer, growth),
            (Body::Grid(grid), true) => self.follow::<S, _, true>(medium, grid, growth),
            (Body::Grid(grid), false) => self.follow::<S, _, false>(medium, grid, growth),
            (Body::Box(_), _) => {}
        }
        for i in 0..self.done.drain() {
            each(self.done[0][i].to_bits() as usize, self.done[1][i], self.done[2][i]);
        }
    }

    fn follow<S: Simd, D: Density, const EXACT: bool>(&mut self, medium: &Medium, density: &D, growth: f32) {
        S::enable(
            #[inline(always)]
            || {
                while self.active.len() > 0 {
                    let len = self.active.drain();
                    for at in chunks::<S>(len) {
                        self.advance::<S, D, EXACT>(medium, density, growth, at, M::within(at, len));
                    }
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
        growth: f32,
        at: usize,
        live: M<S>,
    ) {
        let (origin, direction) = (self.active.get3::<S>(ORIGIN, at), self.active.get3(DIRECTION, at));
        let mut record = self.active.records::<S>(at);
        let (end, threshold, free_path) = (record[END], record[THRESHOLD], record[FREE_PATH]);
        let (mut t, mut through, mut random) = (record[T], record[THROUGH], Random(record[RANDOM].bits()));
        let (least_step, extinction) = (step_m(medium, free_path), 1.0 / free_path);
        let (mut going, mut last_depth) = (live, F::from(1.0));
        loop {
            let (density, clear) = body.at::<S, EXACT>(origin + direction * t);
            let (factor, leap) = if EXACT {
                (1.0 - density, clear - random.unit().ln() * free_path)
            } else {
                let step = (t * growth).min(medium.feature_m * 4.0).max(least_step);
                let depth = density * step * extinction;
                last_depth = depth.when(going, last_depth);
                // Whole steps keep the ray's random offset, which would otherwise settle into bands.
                ((-depth).exp(), ((clear / step).floor() + 1.0) * step)
            };
            through = (through * factor).when(going, through);
            going = going & through.gt(threshold);
            // Far from the camera a step can be smaller than f32 resolves.
            t = (t + leap.max(t * (2.0 * f32::EPSILON))).when(going, t);
            going = going & t.lt(end);
            if going.count() * 4 <= live.count() * 3 {
                break;
            }
        }
        let (finished, stopped) = (live & !going, !through.gt(threshold));
        if finished.any() {
            let overshoot = ((threshold / through).ln() / last_depth).clamp(0.0, 1.0);
            let t = if EXACT { t } else { (t + least_step * (0.5 - overshoot)).clamp(0.0, end) };
            self.done.push(finished, [record[ID], t, through.when(!stopped, 0.0)]);
        }
        (record[T], record[THROUGH], record[RANDOM]) = (t, through, random.0.as_float());
        self.active.push(going, record);
    }
}

#[inline(always)]
fn step_m<S: Simd>(medium: &Medium, free_path: F<S>) -> F<S> {
    (free_path * STEP_DEPTH).min(medium.feature_m)
}
