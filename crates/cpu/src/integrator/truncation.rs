//! The delta-M truncation with which light reaches a vertex.
//!
//! A truncation counts light in the forward peak as going straight on. Where the sun grazes a deck that is wrong, since half of
//! that light would leave it: the second truncation makes a stratus 10% too bright under a sun 5° high. So a low light keeps the
//! first truncation however late the vertex, and only the diffuse light takes the second. That doubles the noise of a path.

use welkin_core::simd::{F, Simd, U};
use welkin_trace::kind;

use super::{Integrator, Sampler, Stream};

/// The sines of a light's elevation below which it always grazes, and above which it never does: 8° and 20°.
const GRAZING: [f32; 2] = [0.14, 0.34];

pub(super) struct LightTruncation<S: Simd> {
    pub phase: U<S>,
    /// Of the shadow ray. The light that later vertices leave out of their phase functions arrives with its beam.
    pub ray: U<S>,
    /// On the phase function, as a flight with more truncation comes to fewer vertices.
    pub gain: F<S>,
}

impl<S: Simd> LightTruncation<S> {
    #[inline(always)]
    pub fn new(integrator: &Integrator, sampler: Sampler<S>, kinds: U<S>, sin_elevation: F<S>) -> Self {
        let phase = sampler.truncation(integrator.is_unbiased());
        let ray = Sampler { depth: sampler.depth + 1.0, ..sampler }.truncation(integrator.is_unbiased());
        let may_graze = ray.eq(2) & kind::is_medium(kinds) & sin_elevation.abs().lt(GRAZING[1]);
        if !may_graze.any() {
            return Self { phase, ray, gain: 1.0.into() };
        }
        let limit = sampler.random(Stream::Grazing).unit() * (GRAZING[1] - GRAZING[0]) + GRAZING[0];
        let grazes = may_graze & sin_elevation.abs().lt(limit);
        let ratio = F::gather(&integrator.world.scattering_ratios, kind::medium(kinds));
        Self {
            phase: U::from(1).when(grazes, phase),
            ray: U::from(1).when(grazes, ray),
            gain: ratio.when(grazes & phase.eq(2), 1.0),
        }
    }
}
