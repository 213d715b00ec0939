//! The features of a vertex in a medium, on which the radiance caches regress its light. They come from a few rays in fixed
//! directions, which measure how deep it lies: under the sun, and under the surface that the camera sees.

use glam::Vec3;
use welkin_core::math::planet;
use welkin_core::sampling::Dimension;
use welkin_core::simd::{F, M, MAX_LANES, Simd, U, V3, chunks};
use welkin_trace::kind;
use welkin_trace::medium::{Detail, Rays, Tracking};
use welkin_trace::world::World;

use super::scatter::phase_of;
use super::{DIRECTION, KIND, POSITION, PathTracer, Stream, TIME};
use crate::cache::{Features, LOCAL_FEATURES};

/// One toward the key light, one the way that the path was going, and a tripod around that.
pub(super) const PROBES: usize = 5;

/// Each but the first, as its parts upward, sideways and onward.
const LEGS: [[f32; 3]; PROBES - 1] = [[0.0, 0.0, 1.0], [0.8, 0.0, 0.6], [-0.4, 0.693, 0.6], [-0.4, -0.693, 0.6]];
/// The probe toward the light starts so many transport free paths further on, where light that diffuses back comes from.
const DEEPER: f32 = 3.5;
/// In the medium's smallest features: the length of each. The coarse solution knows what lies beyond.
const LENGTHS: [f32; PROBES] = [9.0, 9.0, 3.0, 3.0, 3.0];

/// A probe stops at this transmittance.
const DARKEST: f32 = 1e-5;

/// Light falls exponentially with the optical depth just under a surface, and hyperbolically as it diffuses through a slab. These
/// are the rates.
const EXPONENTIAL: f32 = 1.8;
const HYPERBOLIC: f32 = 0.45;
/// A silver lining is light that scattered forward a few times. It is this much brighter than the rest, and falls at these rates.
const LINING_GAIN: f32 = 6.0;
const LINING_RATES: [f32; 3] = [0.5, 1.5, 5.0];

/// What a vertex's features say of a silver lining: the phase function toward the light, and how much of the light that scatters ahead of it.
#[inline(always)]
pub(super) fn lining_terms(features: &Features) -> [f32; 2] {
    let (lit, thin) = (features[LOCAL_FEATURES - 1] / LINING_GAIN, features[LOCAL_FEATURES - 2] / LINING_GAIN);
    [lit / (features[0].sqrt() + 1e-9), lit - thin]
}

impl PathTracer {
    /// Fills the local `features` of the paths in `stopping`.
    pub(super) fn find_features<S: Simd>(&mut self, world: &World) {
        S::enable(
            #[inline(always)]
            || {
                let len = self.stopping.drain();
                for probe in 0..PROBES {
                    self.rays.clear();
                    for at in chunks::<S>(len) {
                        let (live, rays) = (M::within(at, len), self.probe_rays::<S>(world, probe, at, len));
                        self.rays.push(live, rays);
                        self.probes.set::<S>(probe, at, 1.0.into());
                    }
                    let Self { tracker, rays, probes, .. } = self;
                    for medium in world.media.iter().filter(|medium| !medium.is_haze) {
                        tracker.track(world.level, medium, rays, Tracking::ProbeMarch, |ray, _, transmittance| {
                            probes[probe][ray] *= transmittance;
                        });
                    }
                }
                for at in chunks::<S>(len) {
                    let (paths, mut sunlit) = (self.stopping.get::<S>(0, at).bits().lanes(), [0.0; MAX_LANES]);
                    for lane in M::<S>::within(at, len).lanes() {
                        let state = self.state_of(paths[lane] as usize);
                        sunlit[lane] = std::mem::take(&mut self.states[state].stop_transmittance);
                    }
                    let features =
                        features::<S>(F::load(&sunlit), self.forwardness(world, at, len), self.probes.records(at));
                    for (number, feature) in features.into_iter().enumerate() {
                        let values = feature.lanes();
                        for lane in M::<S>::within(at, len).lanes() {
                            self.features[paths[lane] as usize][number] = values[lane];
                        }
                    }
                }
            },
        );
    }

    /// The phase function toward the key light, after its first truncation. It is about 1 straight on.
    #[inline(always)]
    fn forwardness<S: Simd>(&self, world: &World, at: usize, len: usize) -> F<S> {
        let paths = self.stopping.get::<S>(0, at).bits().when(M::within(at, len), 0);
        let phase = phase_of(self.pick(KIND, paths).bits(), 1.into());
        world.phases.eval(phase, self.pick3(DIRECTION, paths).dot(world.lights.key_direction().unwrap_or_default()))
    }

    #[inline(always)]
    fn probe_rays<S: Simd>(&self, world: &World, probe: usize, at: usize, len: usize) -> Rays<S> {
        let paths = self.stopping.get::<S>(0, at).bits().when(M::within(at, len), 0);
        let (mut origin, onward) = (self.pick3(POSITION, paths), self.pick3(DIRECTION, paths));
        let (media, [mut free_paths_m, mut features_m]) =
            (kind::medium(self.pick(KIND, paths).bits()).lanes(), [[0.0; MAX_LANES]; 2]);
        for lane in M::<S>::within(at, len).lanes() {
            let medium = &world.media[media[lane] as usize];
            let free_path_m = 1.0 / medium.majorants_per_m[2];
            (free_paths_m[lane], features_m[lane]) =
                (free_path_m.min(medium.feature_m), medium.feature_m.max(free_path_m.min(4.0 * medium.feature_m)));
        }
        let up = planet::from_centre(origin).normalize();
        let direction = match probe.checked_sub(1).map(|leg| LEGS[leg]) {
            None => {
                origin = origin + onward * (F::load(&free_paths_m) * DEEPER);
                world.lights.key_direction().map_or(up, V3::from)
            }
            Some([upward, aside, ahead]) => {
                // The nudge keeps a vertical path's frame defined.
                let sideways = onward.cross(up + Vec3::new(1e-3, 0.0, 7e-4)).normalize();
                sideways.cross(onward) * upward + sideways * aside + onward * ahead
            }
        };
        let sampler = self.picked_sampler(paths);
        let jitter = sampler.stratified(Dimension::Probe, sampler.random(Stream::Probe).unit());
        Rays {
            origin,
            direction,
            time: self.pick(TIME, paths),
            limit_m: F::load(&features_m) * LENGTHS[probe],
            threshold: DARKEST.into(),
            truncation: U::from(2),
            detail: Detail::of_truncation(sampler.truncation(false)),
            key: Rays::key_of_jitter(jitter) + probe as u32 * (u32::MAX / PROBES as u32),
        }
    }
}

/// From the transmittances of the vertex's own shadow ray and of the probes.
#[inline(always)]
fn features<S: Simd>(sunlit: F<S>, forwardness: F<S>, probes: [F<S>; PROBES]) -> [F<S>; LOCAL_FEATURES] {
    let (mut depths, mut near, mut far) = (probes, probes, probes);
    for probe in 0..PROBES {
        depths[probe] = -probes[probe].max(DARKEST).ln();
        (near[probe], far[probe]) = ((depths[probe] * -EXPONENTIAL).exp(), 1.0 / (depths[probe] * HYPERBOLIC + 1.0));
    }
    let (open, thickness) = (sunlit.sqrt(), 1.0 - (far[2] + far[3] + far[4]) * (1.0 / 3.0));
    let (lining, mut linings) = (forwardness * LINING_GAIN, [F::from(0.0); 3]);
    for (feature, rate) in linings.iter_mut().zip(LINING_RATES) {
        *feature = lining * open * (depths[1] * -rate).exp();
    }
    [
        sunlit,
        open.sqrt(),
        open * thickness,
        near[0],
        far[0],
        far[0] * thickness,
        near[1],
        far[1],
        near[2] + far[2],
        near[3] + far[3],
        near[4] + far[4],
        linings[0],
        linings[1],
        lining * near[0] * far[1],
        linings[2],
        lining * open,
    ]
}
