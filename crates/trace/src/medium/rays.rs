//! Rays on their way to the media.

use welkin_core::simd::{F, M, Queue, Simd, U, V3};

use super::Detail;

/// A vector of rays. Each is followed until its transmittance falls below its threshold. With a uniform random
/// threshold that samples a free flight; with a small one it is a shadow ray and its Russian roulette.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: V3<S>,
    pub direction: V3<S>,
    /// From −½ to ½ while the shutter is open.
    pub time: F<S>,
    pub limit_m: F<S>,
    pub threshold: F<S>,
    /// Which delta-M truncation scales the extinction.
    pub truncation: U<S>,
    pub detail: Detail<S>,
    /// It seeds ratio tracking, and its high bits place a marching ray's point within each step.
    pub key: U<S>,
}

impl<S: Simd> Rays<S> {
    /// The key of a marching ray whose points lie at this share of each step.
    #[inline(always)]
    pub fn key_of_jitter(share: F<S>) -> U<S> {
        (share * 8_388_608.0).int() << 9
    }
}

const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
const TIME: usize = 6;
const LIMIT: usize = 7;
/// Negative for a ray that is left out.
const THRESHOLD: usize = 8;
const TRUNCATION: usize = 9;
const DETAIL: usize = 10;
const KEY: usize = 11;

/// Rays that go to each medium in turn. A ray's number is its place here.
#[derive(Default)]
pub struct RayBatch(Queue<12>);

impl RayBatch {
    queue_methods!();

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, live: M<S>, rays: Rays<S>) {
        let Rays { origin: o, direction: d, time, limit_m, threshold, truncation, detail, key } = rays;
        let (truncation, key) = (truncation.as_float(), key.as_float());
        self.0.push(live, [o.x, o.y, o.z, d.x, d.y, d.z, time, limit_m, threshold, truncation, detail.0, key]);
    }

    /// Changes what differs from one medium to the next. Rays that are not `live` pass it by.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, at: usize, live: M<S>, limit_m: F<S>, threshold: F<S>, key: U<S>) {
        self.0.set(LIMIT, at, limit_m);
        self.0.set(THRESHOLD, at, threshold.when(live, -1.0));
        self.0.set(KEY, at, key.as_float());
    }

    /// The vector that starts at `at`, and its lanes that are to be tracked.
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> (Rays<S>, M<S>) {
        let rays = Rays {
            origin: self.0.get3(ORIGIN, at),
            direction: self.0.get3(DIRECTION, at),
            time: self.0.get(TIME, at),
            limit_m: self.0.get(LIMIT, at),
            threshold: self.0.get(THRESHOLD, at),
            truncation: self.0.get(TRUNCATION, at).bits(),
            detail: Detail(self.0.get(DETAIL, at)),
            key: self.0.get(KEY, at).bits(),
        };
        (rays, M::within(at, self.len()) & !rays.threshold.lt(0.0))
    }
}
