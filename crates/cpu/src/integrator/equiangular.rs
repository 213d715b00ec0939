//! Equiangular sampling of the glow around local lights, in air, height fog and showers. A flight would seldom end close
//! to a lamp, so each camera ray draws a point on its way by the angle from one (after Kulla and Fajardo, "Importance
//! sampling techniques for path tracing in participating media", 2012). That the ray got so far stands for the
//! transmittance.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet;
use welkin_core::sampling::Dimension;
use welkin_core::simd::{F, M, MAX_LANES, Queue, Scalar, Simd, U, V3, chunks};
use welkin_optics::atmosphere::AirDensities;
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::kind;
use welkin_trace::light::{EquiangularRays, EquiangularSample};
use welkin_trace::medium::{Detail, Rays, Tracking};
use welkin_trace::shadow::{Receiver, Response};
use welkin_trace::world::World;

use super::{DIRECTION, DISTANCE, Integrator, KIND, POSITION, PathTracer, STATE, Stream, TIME};

/// Beyond the air, and short enough to be precise.
const LONGEST_M: f32 = 1e6;

/// A shadow ray plays Russian roulette below this transmittance.
const FAINT: f32 = 0.03;

#[derive(Default)]
pub(super) struct Scratch {
    rays: EquiangularRays,
    /// For each: its path, and its shadow ray's time, threshold and key.
    paths: Queue<4>,
    samples: Vec<EquiangularSample>,
    scattered: Vec<Scattered>,
}

/// What a metre at a point scatters toward the camera.
struct Scattered {
    /// Of the angle from the camera ray to the light.
    cos: f32,
    /// Of a beam, and of light that a truncated peak has spread.
    beam: Spectrum,
    spread: Spectrum,
    /// Of the air, from there to the camera.
    transmittance: Spectrum,
}

/// The vertices whose local light this stage brings, if they are a camera ray's first.
#[inline(always)]
pub(super) fn is_haze<S: Simd>(world: &World, kinds: U<S>) -> M<S> {
    let mut is_haze = kind::is_air(kinds);
    for (number, _) in world.media.iter().enumerate().filter(|(_, medium)| medium.is_haze) {
        is_haze = is_haze | kinds.eq(kind::MEDIUM + number as u32);
    }
    is_haze
}

impl PathTracer {
    /// The paths are still at the start of their flights.
    pub(super) fn sample_equiangular<S: Simd>(&mut self, integrator: &Integrator) {
        let world = integrator.world;
        let haze = world.media.iter().position(|medium| medium.is_haze);
        let Some(lights) =
            world.lights.local().filter(|_| !integrator.is_recording() && (world.sky.is_some() || haze.is_some()))
        else {
            return;
        };
        let extinction_ratio =
            haze.filter(|_| !integrator.is_unbiased()).map_or(1.0, |haze| world.extinction_ratios[haze]);
        S::enable(
            #[inline(always)]
            || {
                self.collect_camera_rays::<S>();
                self.equiangular.samples.clear();
                lights.sample_equiangular(world.level, &self.equiangular.rays, &mut self.equiangular.samples);
                self.find_scattering(world);
                for at in chunks::<S>(self.equiangular.samples.len()) {
                    self.push_haze_rays::<S>(integrator, extinction_ratio, at);
                }
                let mode = if integrator.is_unbiased() { Tracking::Ratio } else { Tracking::ShadowMarch };
                self.shadows.resolve::<S>(world, &mut self.tracker, mode, |ray, _, light, _| {
                    let (Scratch { paths, samples, scattered, .. }, ray) = (&self.equiangular, ray as usize);
                    let state = self.pool[STATE][paths[0][ray].to_bits() as usize].to_bits() as usize;
                    let response = scattered[ray].beam
                        * scattered[ray].transmittance
                        * world.lights.local_spectra[samples[ray].light];
                    // It goes with the air's light, in the path state of the ray's branch.
                    self.states[state + 1].radiance[0] += response * light;
                });
            },
        );
    }

    #[inline(always)]
    fn collect_camera_rays<S: Simd>(&mut self) {
        self.equiangular.rays.clear();
        self.equiangular.paths.drain();
        for at in chunks::<S>(self.pool.len()) {
            let (sampler, kinds) = (self.sampler::<S>(at), self.pool.get::<S>(KIND, at).bits());
            let is_branch = kind::is_air(kinds);
            let live = M::within(at, self.pool.len()) & sampler.is_first() & !is_branch;
            if !live.any() {
                continue;
            }
            let mut random = sampler.random(Stream::Haze);
            let u = [
                sampler.stratified(Dimension::Window, random.unit()),
                sampler.stratified(Dimension::Pane, random.unit()),
                random.unit(),
                random.unit(),
            ];
            let ray = [self.pool.get3(POSITION, at), self.pool.get3(DIRECTION, at)];
            self.equiangular.rays.push(live, ray, self.pool.get(DISTANCE, at).min(LONGEST_M), u);
            let (path, threshold) = ((U::lane_numbers() + at as u32).as_float(), random.unit());
            self.equiangular.paths.push(live, [path, self.pool.get(TIME, at), threshold, random.0.as_float()]);
        }
    }

    #[inline(never)]
    fn find_scattering(&mut self, world: &World) {
        let phase =
            |kind: u32, cos: f32| world.phases.eval::<Scalar>((kind * TRUNCATIONS as u32).into(), cos.into()).get();
        let mut scattered = std::mem::take(&mut self.equiangular.scattered);
        let Scratch { paths, samples, .. } = &self.equiangular;
        scattered.clear();
        scattered.extend(samples.iter().zip(&paths[0]).map(|(sample, path)| {
            let cos = sample.direction.dot(self.vector(DIRECTION, path.to_bits() as usize));
            let (beam, transmittance) = world.sky.as_ref().map_or((Spectrum::ZERO, Spectrum::ONE), |sky| {
                let altitude_m = planet::altitude::<Scalar>(sample.position.into());
                let [gas, aerosol, ozone] = AirDensities::at(altitude_m).0.map(F::get);
                let midway = AirDensities::at((altitude_m + world.view.position().y) * 0.5).0.map(F::get);
                (
                    sky.air.rayleigh * (gas * phase(kind::RAYLEIGH, cos))
                        + sky.air.aerosol_scattering * (aerosol * phase(kind::AEROSOL, cos)),
                    (sky.air.extinction([midway[0], midway[1], ozone]) * sample.along_m).transmittance(),
                )
            });
            Scattered { cos, beam, spread: beam, transmittance }
        }));
        let points: Vec<Vec3> = samples.iter().map(|sample| sample.position).collect();
        for (number, medium) in world.media.iter().enumerate().filter(|(_, medium)| medium.is_haze) {
            let tint = world.colours[number].as_ref().map_or(Spectrum::ONE, |colour| colour.tint);
            for (Scattered { cos, beam, spread, .. }, density) in
                scattered.iter_mut().zip(medium.medium.field().at_points(&points))
            {
                let per_m = tint * (medium.majorants_per_m[0] * density);
                *beam += per_m * phase(kind::MEDIUM + number as u32, *cos);
                *spread += per_m * world.spread_phases.eval::<Scalar>((number as u32).into(), (*cos).into()).get();
            }
        }
        self.equiangular.scattered = scattered;
    }

    #[inline(always)]
    fn push_haze_rays<S: Simd>(&mut self, integrator: &Integrator, extinction_ratio: f32, at: usize) {
        let Scratch { paths, samples, scattered, .. } = &self.equiangular;
        let live = M::<S>::within(at, samples.len());
        let [mut points, mut directions] = [[Vec3::Y; MAX_LANES]; 2];
        let [mut limits_m, mut beams, mut spreads] = [[0.0; MAX_LANES]; 3];
        for lane in live.lanes() {
            let (sample, Scattered { beam, spread, .. }) = (&samples[at + lane], &scattered[at + lane]);
            (points[lane], directions[lane], limits_m[lane]) = (sample.position, sample.direction, sample.distance_m);
            (beams[lane], spreads[lane]) = (sample.lux_m, spread.sum() / (beam.sum() + 1e-30));
        }
        let ([_, time, threshold, key], beam) = (paths.records::<S>(at), F::load(&beams));
        let truncation = U::from(u32::from(!integrator.is_unbiased()));
        let rays = Rays {
            origin: V3::load(&points),
            direction: V3::load(&directions),
            time,
            limit_m: F::load(&limits_m),
            threshold,
            truncation,
            detail: Detail::of_truncation(truncation),
            key: key.bits(),
        };
        let response = Response {
            spread: beam * F::load(&spreads),
            extinction_ratio: extinction_ratio.into(),
            ..Response::new(beam, Receiver::Other)
        };
        integrator.world.nans.add((live & beam.is_nan()).count());
        self.shadows.push(
            integrator.world,
            live & beam.gt(0.0),
            U::lane_numbers() + at as u32,
            rays,
            FAINT.into(),
            response,
        );
    }
}
