//! The end of each flight: what the vertex there absorbs and emits.

use welkin_core::color::Spectrum;
use welkin_core::simd::{F, M, Simd, chunks};
use welkin_trace::kind;
use welkin_trace::medium::MediumColour;

use super::scatter::phase_of;
use super::{DEPTH, DIRECTION, DISTANCE, Integrator, KIND, POSITION, PathTracer, THROUGHPUT};

impl PathTracer {
    /// Moves each path to its vertex and takes what is absorbed there. Those that reach space end.
    pub(super) fn arrive<S: Simd>(&mut self, integrator: &Integrator) {
        S::enable(
            #[inline(always)]
            || {
                let (world, len) = (integrator.world, self.pool.len());
                if world.set.as_ref().is_some_and(|set| set.shader.has_glass) {
                    self.filter_by_panes();
                }
                for at in chunks::<S>(len) {
                    let (live, kinds, sampler) =
                        (M::<S>::within(at, len), self.pool.get(KIND, at).bits(), self.sampler(at));
                    for path in (live & sampler.is_first()).lanes().map(|lane| at + lane) {
                        let state = self.state_of(path);
                        self.states[state].first_kind = self.pool[KIND][path].to_bits();
                        let medium = world.media.get(self.states[state].first_kind.wrapping_sub(kind::MEDIUM) as usize);
                        self.states[state].is_in_veil = medium.is_some_and(|medium| medium.is_veil);
                        self.states[state].first_m = self.pool[DISTANCE][path];
                    }
                    let step =
                        self.pool.get3(DIRECTION, at) * self.pool.get(DISTANCE, at).when(!kinds.eq(kind::NOTHING), 0.0);
                    self.pool.set3(POSITION, at, self.pool.get3::<S>(POSITION, at) + step);
                }
                self.escape::<S>(world);
                self.see_glowing_ground::<S>(world);
                world.set.iter().for_each(|set| self.shade_surfaces(integrator, set));
                for at in chunks::<S>(len) {
                    let (live, kinds, sampler) =
                        (M::<S>::within(at, len), self.pool.get(KIND, at).bits(), self.sampler(at));
                    let stays = !kinds.eq(kind::NOTHING);
                    for path in
                        (live & kinds.eq(kind::GROUND) & world.set.is_none().into()).lanes().map(|lane| at + lane)
                    {
                        self.attenuate(path, world.ground_albedo.unwrap_or_default());
                    }
                    if world.colours.iter().any(Option::is_some) {
                        let truncations = sampler.truncation(integrator.is_unbiased()).lanes();
                        for lane in (live & kind::is_medium(kinds)).lanes() {
                            if let Some(colour) = &world.colours[kind::medium(kinds).lanes()[lane] as usize] {
                                self.colour(at + lane, colour, truncations[lane] as usize);
                            }
                        }
                    }
                    let albedo =
                        F::gather(&world.albedos, phase_of(kinds, sampler.truncation(integrator.is_unbiased())));
                    self.pool.set(THROUGHPUT, at, (self.pool.get(THROUGHPUT, at) * albedo).when(stays, 0.0));
                }
            },
        );
    }

    #[inline(always)]
    fn colour(&mut self, path: usize, colour: &MediumColour, truncation: usize) {
        let (state, later) = (self.state_of(path), self.pool[DEPTH][path] > 0.0);
        let state = &mut self.states[state];
        if !later {
            state.throughput[0] = state.throughput[0] * colour.tint;
        }
        let share = if state.first_kind == self.pool[KIND][path].to_bits() { colour.traced_emission } else { 1.0 };
        state.radiance[usize::from(later)] +=
            state.throughput[0] * colour.emissions[truncation] * (self.pool[THROUGHPUT][path] * share);
        if colour.hues[truncation] != Spectrum::ONE {
            self.attenuate(path, colour.hues[truncation]);
        }
    }
}
