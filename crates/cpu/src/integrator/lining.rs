//! Silver linings. Light that has scattered forward a few times is too bright and too sharp for a cache. So where the camera looks
//! toward the key light through lit cloud, its own paths go on for a few vertices, and the cache holds only what lies beyond those.

use welkin_core::color::Spectrum;
use welkin_core::simd::{M, Simd, chunks};
use welkin_optics::phase::delta_m::SECOND_TRUNCATION_DEPTH;
use welkin_trace::kind;

use super::features::lining_terms;
use super::{DEPTH, Integrator, KIND, NEAR, PathTracer, THROUGHPUT};
use crate::cache::Features;

/// A vertex is in a lining once both of its terms are past these. Chance blurs that line by a factor of two. At wider angles a path
/// that happens to turn toward the light would be a firefly.
const LEAST_TERMS: [f32; 2] = [0.07, 0.012];

/// A path state's part in a lining.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lining {
    #[default]
    None,
    /// It is of the image, and has its cached light in `cached_tails`.
    Traced,
    /// It has this record in the near cache, which starts once the lining ends.
    Recorded(u32),
}

/// `chance` is uniform in 0..1.
#[inline(always)]
pub(super) fn is_lining(features: &Features, chance: f32) -> bool {
    lining_terms(features).into_iter().zip(LEAST_TERMS).all(|(term, least)| term > least * (1.0 + chance))
}

impl PathTracer {
    /// A lining ends before the vertex whose phase function would be truncated again, or before one outside the clouds.
    pub(super) fn end_linings<S: Simd>(&mut self, integrator: &Integrator) {
        if integrator.is_unbiased() {
            return;
        }
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(self.pool.len()) {
                    let (kinds, depth) = (self.pool.get::<S>(KIND, at).bits(), self.pool.get::<S>(DEPTH, at));
                    let is_outside = !kind::is_medium(kinds) | integrator.world.is_airy(kinds);
                    let live = M::within(at, self.pool.len()) & self.pool.get(THROUGHPUT, at).gt(0.0) & depth.gt(0.0);
                    for lane in (live & (is_outside | depth.int().eq(SECOND_TRUNCATION_DEPTH))).lanes() {
                        self.end_lining(at + lane);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn end_lining(&mut self, path: usize) {
        let state = self.state_of(path);
        let state = &mut self.states[state];
        match std::mem::take(&mut state.lining) {
            Lining::None => {}
            Lining::Traced => self.pool[THROUGHPUT][path] = 0.0,
            Lining::Recorded(record) => self.records[NEAR][record as usize].1.found = state.radiance[1],
        }
    }

    /// What a lining gathered is as sharp and as noisy as direct light, so it is denoised with that.
    pub(super) fn add_cached_tails(&mut self) {
        for (state, tail) in self.cached_tails.drain(..) {
            let [direct, later] = self.states[state].radiance;
            self.states[state].radiance = [direct + later, tail];
        }
    }
}

/// What a record has found before its start, until it starts. One that never does has found nothing.
pub(super) const UNSTARTED: Spectrum = Spectrum::grey(f32::MAX);
