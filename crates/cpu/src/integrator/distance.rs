//! Distance sampling, which takes each path from one vertex to the next: a medium, the ground, or space.

use welkin_core::math::planet::{Chord, FAR_M};
use welkin_core::sampling::{Dimension, Random, hash};
use welkin_core::simd::{M, Simd, U, chunks};
use welkin_trace::kind;
use welkin_trace::medium::{Detail, Rays, Tracking};

use super::{
    DEPTH, DIRECTION, DISTANCE, Integrator, KIND, LAST_KIND, LIMIT, POSITION, PathTracer, STATE, Sampler, Stream,
    THIN_STOP, TIME,
};

impl PathTracer {
    /// Sets each path's `DISTANCE` and `KIND`, leaving the air aside.
    pub(super) fn sample_distances<S: Simd>(&mut self, integrator: &Integrator) {
        S::enable(
            #[inline(always)]
            || {
                let (world, len) = (integrator.world, self.pool.len());
                for at in chunks::<S>(len) {
                    let chord = Chord::<S>::new(self.pool.get3(POSITION, at), self.pool.get3(DIRECTION, at));
                    let distance =
                        if world.ground_albedo.is_some() { chord.to_surface(world.ground_m) } else { FAR_M.into() };
                    // A camera ray that is aimed at a particle starts with that one's kind and distance.
                    let (given, given_m) = (self.pool.get::<S>(KIND, at), self.pool.get::<S>(DISTANCE, at));
                    let is_aimed = self.sampler(at).is_first() & kind::is_medium(given.bits());
                    let kinds =
                        given.bits().when(is_aimed, U::from(kind::GROUND).when(distance.lt(FAR_M), kind::NOTHING));
                    let distance = given_m.min(distance).when(is_aimed, distance);
                    self.limits.set(LAST_KIND, at, given);
                    self.pool.set(DISTANCE, at, distance);
                    self.pool.set(KIND, at, kinds.as_float());
                    self.limits.set(LIMIT, at, distance);
                    self.limits.set::<S>(THIN_STOP, at, 0.0.into());
                    for lane in (M::within(at, len) & self.sampler(at).is_first() & distance.lt(FAR_M)).lanes() {
                        let state = self.state_of(at + lane);
                        self.states[state].is_grounded = true;
                    }
                }
                self.cross_set::<S>(world, false);
                let marching = if integrator.is_recording() { Tracking::FlightMarch } else { Tracking::March };
                let mode = if integrator.is_unbiased() { Tracking::Ratio } else { marching };
                self.rays.clear();
                let media =
                    |are_veils| world.crossing_order().filter(move |&own| world.media[own].is_veil == are_veils);
                for number in media(false) {
                    self.cross_medium::<S>(integrator, number, mode);
                }
                if mode == Tracking::March && media(true).next().is_some() {
                    self.find_thin_stops();
                }
                for number in media(true) {
                    if mode == Tracking::March {
                        self.cross_veil_to_thin_stops::<S>(integrator, number);
                    }
                    self.cross_medium::<S>(integrator, number, mode);
                }
                if !world.media.is_empty() {
                    self.cross_set::<S>(world, true);
                }
            },
        );
    }

    /// Sets the rays for a medium. `limit` is a column of the limits, and rays whose limit is 0 pass it by.
    #[inline(always)]
    fn aim_rays<S: Simd>(&mut self, integrator: &Integrator, medium: usize, limit: usize) {
        let (len, is_first) = (self.pool.len(), self.rays.is_empty());
        for at in chunks::<S>(len) {
            let (rays, live, limit_m) =
                (self.flights::<S>(integrator, medium, at), M::within(at, len), self.limits.get::<S>(limit, at));
            if is_first {
                self.rays.push(live, rays);
            }
            self.rays.update(at, live & limit_m.gt(0.0), limit_m, rays.threshold, rays.key);
        }
    }

    #[inline(always)]
    fn cross_medium<S: Simd>(&mut self, integrator: &Integrator, number: usize, mode: Tracking) {
        let (medium, is_veil) = (&integrator.world.media[number], integrator.world.media[number].is_veil);
        self.aim_rays::<S>(integrator, number, LIMIT);
        self.tracker.track(integrator.world.level, medium, &self.rays, mode, |path, distance, transmittance| {
            let state = self.pool[STATE][path].to_bits() as usize;
            if distance < self.pool[DISTANCE][path] {
                self.pool[DISTANCE][path] = distance;
                self.pool[KIND][path] = f32::from_bits(kind::MEDIUM + number as u32);
            }
            // A camera ray follows the other media all the way, unless this one hides them.
            let mut is_estimating_opacity = self.pool[DEPTH][path] == 0.0 && mode == Tracking::March;
            if is_estimating_opacity {
                self.states[state].transmittance *= transmittance;
                if is_veil && self.limits[THIN_STOP][path] == 0.0 {
                    self.states[state].unveiled *= transmittance;
                }
                is_estimating_opacity = transmittance > 0.0;
            }
            if !is_estimating_opacity {
                self.limits[LIMIT][path] = self.pool[DISTANCE][path];
            }
        });
    }

    /// Camera rays that stopped in a cloud, and went on through it to find its opacity. The veils behind must not count as before it.
    #[inline(always)]
    fn find_thin_stops(&mut self) {
        for path in 0..self.pool.len() {
            let is_thin = self.pool[DEPTH][path] == 0.0 && self.pool[DISTANCE][path] < self.limits[LIMIT][path];
            self.limits[THIN_STOP][path] = if is_thin { self.pool[DISTANCE][path] } else { 0.0 };
        }
    }

    #[inline(always)]
    fn cross_veil_to_thin_stops<S: Simd>(&mut self, integrator: &Integrator, number: usize) {
        let world = integrator.world;
        self.aim_rays::<S>(integrator, number, THIN_STOP);
        self.tracker.track(world.level, &world.media[number], &self.rays, Tracking::March, |path, _, transmittance| {
            self.states[self.pool[STATE][path].to_bits() as usize].unveiled *= transmittance;
        });
    }

    #[inline(always)]
    fn flights<S: Simd>(&self, integrator: &Integrator, medium: usize, at: usize) -> Rays<S> {
        let sampler = self.sampler::<S>(at);
        let mut random = Random(sampler.random(Stream::Flight).0 + (medium as u32).wrapping_mul(0x51ed_270b));
        let threshold = random.unit();
        // Further media take the same dimensions again, each with the samples in an order of its own.
        let dimension = [Dimension::Flight, Dimension::SecondFlight, Dimension::ThirdFlight][medium % 3];
        let index = if medium < 3 { sampler.index } else { sampler.index ^ hash(sampler.pixel_key + medium as u32) };
        let threshold = Sampler { index, ..sampler }.stratified(dimension, threshold);
        Rays {
            origin: self.pool.get3(POSITION, at),
            direction: self.pool.get3(DIRECTION, at),
            time: self.pool.get(TIME, at),
            limit_m: self.limits.get(LIMIT, at),
            threshold,
            truncation: sampler.truncation(integrator.is_unbiased()),
            detail: Detail::of_truncation(sampler.truncation(integrator.is_unbiased())),
            key: match integrator.is_unbiased() {
                true => random.0,
                false => Rays::key_of_jitter(sampler.stratified(Dimension::FlightSteps, random.unit())),
            },
        }
    }
}
