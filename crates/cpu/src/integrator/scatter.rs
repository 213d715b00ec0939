//! Scattering: a new direction from the phase function, and Russian roulette.

use glam::Vec3;
use welkin_core::math::planet;
use welkin_core::sampling::Dimension;
use welkin_core::simd::{F, M, Simd, U, chunks};
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::kind;

use super::{DEPTH, DIRECTION, Integrator, KIND, POSITION, PathTracer, Stream, THROUGHPUT};

/// Paths lighter than this play roulette.
const LIGHT: f32 = 0.4;

/// From here, half the paths end each time their length doubles, so that no medium is too thick to finish.
const LONG: f32 = 16_000.0;
const LONGEST: f32 = 4_000_000.0;
/// A biased path ends sooner. The few that get so far have a vector each to themselves, and would add much time and only noise.
const LONGEST_BIASED: f32 = 250_000.0;

#[inline(always)]
pub(super) fn phase_of<S: Simd>(kinds: U<S>, truncation: U<S>) -> U<S> {
    kinds * TRUNCATIONS as u32 + truncation
}

#[inline(always)]
pub(super) fn survival<S: Simd>(importance: F<S>) -> F<S> {
    (importance * (1.0 / LIGHT)).min(1.0)
}

impl PathTracer {
    pub(super) fn scatter<S: Simd>(&mut self, integrator: &Integrator) {
        S::enable(
            #[inline(always)]
            || {
                let (world, len) = (integrator.world, self.pool.drain());
                let toward = world.lights.key_direction().zip(world.peaked).filter(|_| integrator.is_unbiased());
                for at in chunks::<S>(len) {
                    self.scatter_vector(integrator, at, M::<S>::within(at, len), toward);
                }
            },
        );
    }

    #[inline(always)]
    fn scatter_vector<S: Simd>(&mut self, integrator: &Integrator, at: usize, live: M<S>, toward: Option<(Vec3, u32)>) {
        let (mut path, sampler) = (self.pool.records::<S>(at), self.sampler::<S>(at));
        let (kinds, depth) = (path[KIND].bits(), sampler.depth);
        let mut random = sampler.random(Stream::Turn);
        integrator.world.nans.add((live & (path[THROUGHPUT] + path[POSITION] + path[DIRECTION]).is_nan()).count());
        let longest = if integrator.is_unbiased() { LONGEST } else { LONGEST_BIASED };
        let live = live & path[THROUGHPUT].gt(0.0) & depth.lt(longest);
        if !live.any() {
            return;
        }
        let u = sampler.stratified(Dimension::Deflection, random.unit());
        let phase = phase_of(kinds, sampler.truncation(integrator.is_unbiased()));
        let (mut sin, mut cos) = integrator.world.phases.sample(phase, u);
        let (mut axis, on_ground) = (self.pool.get3(DIRECTION, at), kinds.eq(kind::GROUND));
        if on_ground.any() && integrator.world.set.is_none() {
            axis = planet::from_centre(self.pool.get3(POSITION, at)).normalize().when(on_ground, axis);
            (sin, cos) = (u.sqrt().when(on_ground, sin), (1.0 - u).sqrt().when(on_ground, cos));
        }
        let mut direction = axis.deflected(sin, cos, sampler.stratified(Dimension::Turn, random.unit()));
        if integrator.world.set.is_some() {
            // The surface has already turned it.
            direction = axis.when(on_ground, direction);
        }
        let (throughput, importance) = self.split_sunward(integrator, at, live, direction, toward);

        let doubled = depth.gt(LONG) & (depth.int() & (depth - 1.0).int()).eq(0);
        let survival_probability = survival(importance).min(F::from(0.5).when(doubled, 1.0));
        [path[DIRECTION], path[DIRECTION + 1], path[DIRECTION + 2]] = [direction.x, direction.y, direction.z];
        (path[THROUGHPUT], path[DEPTH]) = (throughput / survival_probability, depth + 1.0);
        self.pool.push(live & random.unit().lt(survival_probability), path);
    }
}
