//! Next-event estimation: each vertex aims shadow rays at the lights.

use std::f32::consts::{FRAC_1_PI, PI};

use welkin_core::color::Spectrum;
use welkin_core::math::planet::{self, Chord, FAR_M, RADIUS_M};
use welkin_core::sampling::{Dimension, Random};
use welkin_core::simd::{F, M, MAX_LANES, Simd, U, V3, chunks};
use welkin_optics::light::Disc;
use welkin_optics::phase;
use welkin_trace::kind;
use welkin_trace::light::{Highlight, LightSample, LocalLights, LocalVertex, Regularisation};
use welkin_trace::medium::{Detail, Rays, Tracking};
use welkin_trace::shadow::{Receiver, Response};
use welkin_trace::world::World;

use super::scatter::phase_of;
use super::surface::SurfaceVertex;
use super::truncation::LightTruncation;
use super::{DIRECTION, DISTANCE, Integrator, KIND, POSITION, PathTracer, STATE, Sampler, Stream, THROUGHPUT, TIME};

/// A shadow ray plays roulette once it could bring less than this share of what an unshadowed, isotropic vertex
/// would: at the first vertex, and at later ones.
const FAINT: [f32; 2] = [0.03, 0.35];

/// The least transmittance that still tells a radiance cache how deep in shade a vertex is.
const STOP_FLOOR: f32 = 0.003;

/// Lamps play roulette where they give less than this share of the least skylight.
const DIM: f32 = 0.05;

/// A later vertex in a medium is taken to be no nearer to a lamp than this share of its flight, or it would sparkle.
const NEAREST: f32 = 0.1;

/// A rough forward lobe, by which a vertex in a medium weighs the local lights: the square of its width in radians, and its
/// strength.
const MEDIUM_HIGHLIGHT_WIDTH2: f32 = 0.01;
const MEDIUM_HIGHLIGHT_STRENGTH: f32 = 0.1;

/// A ray's id holds its path, above the number of its source, above these flags.
const BEAM_THROUGHPUT: u32 = 1;
const LATER: u32 = 2;
const AT_STOP: u32 = 4;
const ON_SURFACE: u32 = 8;
const SOURCE_BIT: u32 = 4;
const PATH_BIT: u32 = 18;

/// The median and the greatest angle by which the truncated peak turns light.
const PEAK_RADIANS: f32 = 0.025;
const WIDEST_PEAK_RADIANS: f32 = 0.3;

/// A vertex sends at most one ray in each.
#[derive(Clone, Copy, PartialEq)]
enum ShadowRound {
    Straight,
    /// Light in the truncated peak lands tens of metres from its cloud's shadow, so the ground that the camera sees gathers
    /// it apart.
    Deflected,
    Lamps,
}

impl PathTracer {
    pub(super) fn next_event_estimation<S: Simd>(&mut self, integrator: &Integrator) {
        let lights = &integrator.world.lights;
        let rounds = [
            (ShadowRound::Straight, !lights.spectra.is_empty()),
            (ShadowRound::Deflected, !lights.spectra.is_empty() && extinction_ratio(integrator).is_some()),
            (ShadowRound::Lamps, lights.local().is_some()),
        ];
        for (round, _) in rounds.into_iter().filter(|round| round.1) {
            S::enable(
                #[inline(always)]
                || {
                    match (round, lights.local()) {
                        (ShadowRound::Straight, _) => self.sample_lights::<S>(integrator),
                        (ShadowRound::Lamps, Some(local)) => self.sample_local_lights::<S>(integrator, local),
                        // It deflects the samples of the straight round.
                        _ => {}
                    }
                    for at in chunks::<S>(self.pool.len()) {
                        self.push_shadow_rays::<S>(integrator, round, at);
                    }
                    self.shadows.resolve::<S>(
                        integrator.world,
                        &mut self.tracker,
                        if integrator.is_unbiased() { Tracking::Ratio } else { Tracking::ShadowMarch },
                        #[inline(always)]
                        |id, transmittance, light, beam| {
                            let (path, source) =
                                (id as usize >> PATH_BIT, (id % (1 << PATH_BIT)) as usize >> SOURCE_BIT);
                            let number = self.pool[STATE][path].to_bits() as usize;
                            let state = &mut self.states[number];
                            let beam = if id & ON_SURFACE != 0 { 1.0 } else { beam };
                            let light = state.throughput[0]
                                .lerp(state.throughput[(id & BEAM_THROUGHPUT) as usize], beam)
                                * light
                                * if round == ShadowRound::Lamps {
                                    lights.local_spectra[source]
                                } else {
                                    lights.spectra[source]
                                };
                            let light =
                                if round == ShadowRound::Deflected { light * self.air_detours[path] } else { light };
                            let mut kept = 1.0;
                            if id & ON_SURFACE != 0 {
                                let SurfaceVertex { glint, glitter, .. } = self.surface_vertices[path];
                                if glint + glitter > 0.0 {
                                    self.surface_states[number].glow += light.rgb() * (glint + glitter);
                                }
                                kept -= glitter;
                            }
                            state.radiance[usize::from(id & LATER != 0)] += light * kept;
                            if id & AT_STOP != 0 {
                                state.stop_transmittance = transmittance;
                            }
                        },
                    );
                },
            );
        }
    }

    #[inline(always)]
    fn sample_lights<S: Simd>(&mut self, integrator: &Integrator) {
        let pool = &self.pool;
        integrator.world.lights.sample::<S>(
            &mut self.light_samples,
            pool.len(),
            #[inline(always)]
            |at| (pool.get3(POSITION, at), Sampler::of(pool, at).light_random()),
        );
    }

    #[inline(always)]
    fn sample_local_lights<S: Simd>(&mut self, integrator: &Integrator, lights: &dyn LocalLights) {
        self.local_samples.resize(self.pool.len());
        for at in chunks::<S>(self.pool.len()) {
            let vertex = self.local_vertex::<S>(integrator, at);
            self.local_samples.set_vertex(at, vertex);
        }
        lights.sample_li(
            integrator.world.level,
            &mut self.local_samples,
            DIM * PI * integrator.world.lights.darkest_cd_m2 + 1e-20,
        );
    }

    /// The vertices that send a ray in a round.
    #[inline(always)]
    fn lit_vertices<S: Simd>(&self, integrator: &Integrator, round: ShadowRound, at: usize) -> M<S> {
        let (is_first, kinds) = (self.sampler::<S>(at).is_first(), self.pool.get(KIND, at).bits());
        let mut live = M::within(at, self.pool.len()) & self.pool.get(THROUGHPUT, at).gt(0.0);
        if integrator.is_recording() {
            live = live & !(is_first & !kind::is_medium(kinds));
        }
        if round == ShadowRound::Lamps {
            live = live & !(is_first & super::equiangular::is_haze(integrator.world, kinds));
        }
        live
    }

    #[inline(always)]
    fn local_vertex<S: Simd>(&self, integrator: &Integrator, at: usize) -> LocalVertex<S> {
        let (world, live) = (integrator.world, self.lit_vertices::<S>(integrator, ShadowRound::Lamps, at));
        let (sampler, kinds) = (self.sampler::<S>(at), self.pool.get::<S>(KIND, at).bits());
        let (origin, onward) = (self.pool.get3::<S>(POSITION, at), self.pool.get3::<S>(DIRECTION, at));
        // A medium's highlight is straight ahead.
        let (mut normals, mut widths2, mut strengths) =
            (onward.lanes(), [MEDIUM_HIGHLIGHT_WIDTH2; MAX_LANES], [MEDIUM_HIGHLIGHT_STRENGTH; MAX_LANES]);
        let on_surface = live & kinds.eq(kind::GROUND);
        for (lane, set) in on_surface.lanes().zip(world.set.iter().cycle()) {
            let bsdf = &self.surface_vertices[at + lane].interaction.bsdf;
            let (width, strength) = bsdf.highlight();
            (normals[lane], widths2[lane], strengths[lane]) =
                (set.to_tracing.mul_vec3(bsdf.normal()), width * width, strength);
        }
        let highlight = Highlight {
            view: (onward * -1.0).when(on_surface, onward),
            normal: V3::load(&normals),
            width2: F::load(&widths2),
            strength: F::load(&strengths),
        };
        let mut random = sampler.random(Stream::Lamp);
        let u = sampler.stratified(Dimension::Lamp, random.unit());
        let (mut regularisation, mut least_distance_m) = (U::from(Regularisation::None as u32), F::from(0.0));
        if !integrator.is_unbiased() {
            let (is_first, in_medium) = (sampler.is_first(), kind::is_medium(kinds));
            let in_cloud =
                U::from(Regularisation::FirstInCloud as u32).when(is_first, Regularisation::LaterInCloud as u32);
            regularisation = U::from(Regularisation::InAir as u32)
                .when(world.is_airy(kinds), in_cloud.when(in_medium, regularisation));
            least_distance_m = (self.pool.get(DISTANCE, at) * NEAREST + 1e-9).when(!is_first & in_medium, 0.0);
        }
        LocalVertex { live, position: origin, highlight, u, random, regularisation, least_distance_m }
    }

    /// Light turns at the cloud, but its shadow ray crosses all of the air in the turned direction. Under a low sun the two ways differ
    /// greatly, so this keeps the ratio of their transmittances from the cloud on.
    #[inline(always)]
    fn find_air_detours<S: Simd>(
        &mut self,
        world: &World,
        at: usize,
        live: M<S>,
        origin: V3<S>,
        [straight, turned]: [V3<S>; 2],
    ) {
        self.air_detours.resize(self.pool.len(), Spectrum::ONE);
        let Some(sky) = &world.sky else {
            return live.lanes().for_each(|lane| self.air_detours[at + lane] = Spectrum::ONE);
        };
        let to_cloud_m = Chord::new(origin, turned).crossings(world.media[0].top_m).1;
        let cloud = origin + turned * to_cloud_m.max(0.0).when(to_cloud_m.lt(FAR_M), 0.0);
        let ([x0, y0], [x1, y1]) = (sky.place(cloud, straight), sky.place(cloud, turned));
        let [x0, y0, x1, y1] = [x0.lanes(), y0.lanes(), x1.lanes(), y1.lanes()];
        for lane in live.lanes() {
            self.air_detours[at + lane] =
                sky.sunlight.read(x0[lane], y0[lane]) / (sky.sunlight.read(x1[lane], y1[lane]) + 1e-20);
        }
    }

    #[inline(always)]
    fn push_shadow_rays<S: Simd>(&mut self, integrator: &Integrator, round: ShadowRound, at: usize) {
        let (world, sampler) = (integrator.world, self.sampler::<S>(at));
        let (origin, kinds, throughput) =
            (self.pool.get3(POSITION, at), self.pool.get(KIND, at).bits(), self.pool.get(THROUGHPUT, at));
        let is_shown = sampler.is_first() & kinds.eq(kind::GROUND);
        let live = self.lit_vertices::<S>(integrator, round, at);
        if !(if round == ShadowRound::Deflected { live & is_shown } else { live }).any() {
            return;
        }
        let mut random = Random(sampler.random(Stream::Shadow).0 + round as u32 * 0x2545_f491);
        let (source, LightSample { mut direction, sin_radius, distance_m, mut lux }, pdf) =
            if round == ShadowRound::Lamps {
                self.local_samples.sample::<S>(at)
            } else {
                let (source, sample) = self.light_samples.get::<S>(at);
                (source, sample, 0.0.into())
            };
        if sin_radius.gt(0.0).any() {
            let mut random = Random(random.0 ^ u32::MAX);
            direction =
                Disc::sample(direction, sin_radius, random.unit(), random.unit()).when(sin_radius.gt(0.0), direction);
        }
        let is_parted = is_shown & !distance_m.lt(FAR_M);
        if round == ShadowRound::Deflected {
            let u = sampler.stratified(Dimension::Deflection, 0.0.into());
            let sin = u * PEAK_RADIANS / (1.0 + PEAK_RADIANS / WIDEST_PEAK_RADIANS - u);
            let turned = direction.deflected(sin, (1.0 - sin * sin).sqrt(), sampler.stratified(Dimension::Turn, u));
            self.find_air_detours(world, at, live & is_parted, origin, [direction, turned]);
            direction = turned;
            lux = lux.when(is_parted, 0.0);
        }
        if let Some(gobo) = world.gobo.as_ref().filter(|_| round != ShadowRound::Lamps) {
            lux = lux * gobo.at(origin).when(source.eq(0), 1.0);
        }

        let sin_elevation = planet::from_centre(origin).dot(direction) * (1.0 / (RADIUS_M + world.ground_m));
        let sin_grazing = sin_elevation.when(!distance_m.lt(FAR_M), 1.0);
        let LightTruncation { phase: truncation, ray: ray_truncation, gain } =
            LightTruncation::new(integrator, sampler, kinds, sin_grazing);
        // The air's second throughput is for the distant light that it chose.
        let in_air = kind::is_air(kinds) & U::from(round as u32).eq(ShadowRound::Straight as u32);
        let cos = direction.dot(self.pool.get3(DIRECTION, at));
        let phase = world.phases.eval(phase_of(kinds, truncation), cos) * gain;
        let lambert = sin_elevation * FRAC_1_PI;
        let mut factor = F::from(1.0).when(in_air, lambert.when(kinds.eq(kind::GROUND), phase)) * throughput;
        let mut importance = (throughput * 4.0).when(in_air | kinds.eq(kind::GROUND), factor * (4.0 * PI));
        let mut id = ((U::lane_numbers() + at as u32) << PATH_BIT) + (source << SOURCE_BIT);
        world.nans.add((live & (lux * factor).is_nan()).count());
        let (mut live, mut has_beam_throughput) = (live & lux.gt(0.0), in_air);
        if let Some(set) = world.set.as_ref().filter(|_| (live & kinds.eq(kind::GROUND)).any()) {
            let (on_surface, directions, mut responses) =
                (live & kinds.eq(kind::GROUND), direction.lanes(), [0.0; MAX_LANES]);
            for lane in on_surface.lanes() {
                self.shadows.nudges[lane] = self.surface_states[self.state_of(at + lane)].nudge;
                let pdf = (round == ShadowRound::Lamps).then_some(pdf.lanes()[lane]);
                let least_width = if round == ShadowRound::Deflected { PEAK_RADIANS } else { 0.0 };
                responses[lane] = self.eval_bsdf(set, at + lane, directions[lane], pdf, least_width);
            }
            factor = throughput.when(F::load(&responses).gt(0.0), 0.0).when(on_surface, factor);
            importance = importance.max(throughput * F::load(&responses) * (4.0 * PI)).when(on_surface, importance);
            (id, has_beam_throughput) =
                (id + U::from(ON_SURFACE).when(on_surface, 0), has_beam_throughput | on_surface);
        }
        live = live & factor.gt(0.0);
        let mut floor = (FAINT[0] / importance.max(1.0)).when(sampler.is_first(), FAINT[1] / importance);
        if round == ShadowRound::Straight && !integrator.is_unbiased() {
            let is_stop = self.stops_in_cloud(world, at);
            (floor, id) = (floor.min(STOP_FLOOR).when(is_stop, floor), id + U::from(AT_STOP).when(is_stop, 0));
        }
        let seen = live & sampler.is_first() & kind::is_medium(kinds);
        // Halos, fogbows and glories are coloured. Any further scattering washes that out.
        let (media, nodes) =
            (kind::medium(kinds).lanes(), (phase::place(cos) * phase::BINS as f32 + 0.5).int().lanes());
        for lane in seen.lanes() {
            let colour = world.delta_m[media[lane] as usize].colours.get(nodes[lane] as usize);
            let state = self.state_of(at + lane);
            let state = &mut self.states[state];
            state.throughput[1] = state.throughput[0] * *colour.unwrap_or(&Spectrum::ONE);
        }
        // A shadow from afar is blurred, unless the camera sees it on the ground. One from nearby must see what its
        // vertex's flight saw.
        let blurred = Detail(Detail::of_truncation(truncation).0.when(kind::is_medium(kinds), Detail::<S>::coarse().0));
        let rays = Rays {
            origin,
            direction,
            time: self.pool.get(TIME, at),
            detail: Detail(Detail::<S>::sharp().0.when(is_shown, blurred.0)),
            limit_m: distance_m,
            threshold: sampler.stratified(Dimension::Shadow, random.unit()),
            truncation: ray_truncation,
            key: Rays::key_of_jitter(sampler.stratified(Dimension::ShadowSteps, random.unit()))
                .when(F::from(f32::from(integrator.is_unbiased())).lt(0.5), random.0),
        };
        let id = id
            + U::from(0).when(sampler.is_first(), LATER)
            + U::from(BEAM_THROUGHPUT).when(has_beam_throughput | seen, 0);
        let (mut response, medium) = (Response::new(factor * lux, Receiver::Other), kind::medium(kinds));
        if !world.owners.is_empty() {
            response.owner = U::gather(&world.owners, medium).when(kind::is_medium(kinds), response.owner);
        }
        if !integrator.is_unbiased() && seen.any() {
            response.spread = (world.spread_phases.eval(medium, cos) * throughput * lux).when(seen, response.beam);
            response.extinction_ratio = F::gather(&world.extinction_ratios, medium).when(seen, 1.0);
        }
        if let Some(extinction_ratio) = extinction_ratio(integrator) {
            let part = if round == ShadowRound::Straight { &mut response.spread } else { &mut response.beam };
            *part = part.when(!is_parted, 0.0);
            response.extinction_ratio = response.extinction_ratio.when(!is_parted, extinction_ratio);
        }
        self.shadows.push(world, live, id, rays, floor, response);
    }
}

/// The first medium's true extinction over its truncated one, if it has a peak to truncate. Any value keeps the energy.
/// A weakened shadow is no transmittance, so it cannot be parted.
fn extinction_ratio(integrator: &Integrator) -> Option<f32> {
    let world = integrator.world;
    // The ratios of near precipitation follow those of the media.
    let &ratio = world.extinction_ratios[..world.media.len()].first()?;
    let is_physical = world.media.iter().all(|medium| medium.shadow_strength == 1.0);
    (ratio > 1.0 && is_physical && !integrator.is_unbiased()).then_some(ratio)
}
