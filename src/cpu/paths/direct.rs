//! Direct light: each vertex aims shadow rays at the lights.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::Vec3;

use super::surface::Meeting;
use super::turn::phase_of;
use super::{
    DIRECTION, DISTANCE, Identity, KIND, Method, NEAR, POSITION, Purpose, Receiver, Response, SLOT, Stop, TIME, Tracer,
    WEIGHT,
};
use crate::color::Spectrum;
use crate::light::Disc;
use crate::math::planet::{self, FAR_M, RADIUS_M};
use crate::sampling::{Dimension, Random, phase};
use crate::simd::{F, M, MAX_LANES, Simd, U, V3, chunks};
use crate::world::kind;
use crate::world::lights::lamps::{self, Highlight};
use crate::world::lights::{Choice, sparks};
use crate::world::media::{Detail, Gait, Rays};

/// A shadow ray plays roulette once it could bring less than this share of what an unshadowed, isotropic vertex
/// would: at the first vertex, and at later ones.
const FAINT: [f32; 2] = [0.03, 0.35];

/// Lamps play roulette where they give less than this share of the least skylight.
const DIM: f32 = 0.05;

/// A later vertex in a medium is taken to be no nearer to a lamp than this share of its flight, or it would sparkle.
const NEAREST: f32 = 0.1;

/// A ray's id holds its path, above the number of its source, above these flags.
const SECOND_TINT: u32 = 1;
const LATER: u32 = 2;
const AT_STOP: u32 = 4;
const ON_SURFACE: u32 = 8;
const SOURCE_BIT: u32 = 4;
const PATH_BIT: u32 = 18;

/// The median and the greatest angle by which the folded peak turns light.
const PEAK_RADIANS: f32 = 0.025;
const WIDEST_PEAK_RADIANS: f32 = 0.3;

/// A vertex sends at most one ray in each.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    Straight,
    /// Light in the folded peak lands tens of metres from its cloud's shadow, so the ground that the camera sees gathers
    /// it apart.
    Deflected,
    Lamps,
}

impl Tracer {
    pub(super) fn gather_light<S: Simd>(&mut self, method: &Method) {
        let lights = &method.world.lights;
        let rounds = [
            (Round::Straight, lights.sources() > 0),
            (Round::Deflected, lights.sources() > 0 && unfolding(method).is_some()),
            (Round::Lamps, !lights.lamps.is_empty()),
        ];
        for (round, _) in rounds.into_iter().filter(|round| round.1) {
            S::enable(
                #[inline(always)]
                || {
                    for at in chunks::<S>(self.pool.len()) {
                        self.aim::<S>(method, round, at);
                    }
                    self.shadows.resolve::<S>(
                        method.world,
                        &mut self.tracker,
                        if method.exact() { Gait::Exact } else { Gait::Shadow },
                        #[inline(always)]
                        |id, through, light, beam| {
                            let (path, source) =
                                (id as usize >> PATH_BIT, (id % (1 << PATH_BIT)) as usize >> SOURCE_BIT);
                            let number = self.pool[SLOT][path].to_bits() as usize;
                            let slot = &mut self.slots[number];
                            let beam = if id & ON_SURFACE != 0 { 1.0 } else { beam };
                            let light = slot.tint[0].lerp(slot.tint[(id & SECOND_TINT) as usize], beam)
                                * light
                                * if round == Round::Lamps { lights.lamps[source].tint } else { lights.tint(source) };
                            let mut kept = 1.0;
                            if id & ON_SURFACE != 0 {
                                let Meeting { glint, glitter, .. } = self.meetings[path];
                                self.guides[number].glow += light.rgb() * (glint + glitter);
                                kept -= glitter;
                            }
                            slot.radiance[usize::from(id & LATER != 0)] += light * kept;
                            if id & AT_STOP != 0 {
                                slot.stop_through = through;
                            }
                        },
                    );
                },
            );
        }
    }

    /// A lamp for each vertex, and the density of the direction to it.
    #[inline(always)]
    fn choose_lamps<S: Simd>(&self, method: &Method, at: usize, live: M<S>) -> (Choice<S>, [f32; MAX_LANES]) {
        let world = method.world;
        let (identity, kinds) = (self.identity::<S>(at), self.pool.get::<S>(KIND, at).bits());
        let (origin, onward) = (self.pool.get3::<S>(POSITION, at), self.pool.get3::<S>(DIRECTION, at));
        // A medium's highlight is straight ahead.
        let (mut normals, mut widths2, mut strengths) = (onward.lanes(), [0.01; MAX_LANES], [0.1; MAX_LANES]);
        let on_surface = live & kinds.eq(kind::GROUND);
        for (lane, set) in on_surface.lanes().zip(world.set.iter().cycle()) {
            let bsdf = &self.meetings[at + lane].touch.bsdf;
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
        let mut random = identity.random(Purpose::Lamp);
        let u = identity.spread(Dimension::Lamp, random.unit());
        let (source, rarity, worth) = lamps::choose(&world.lights.lamps, origin, &highlight, u);
        let odds = (worth / (DIM * PI * world.lights.darkest_cd_m2 + 1e-20)).min(1.0);
        if let Some(sparks) = &world.lights.sparks {
            let [least, seen, later, airy] = sparks::CORES;
            let blurred = F::from(seen).when(identity.is_first(), later).when(kind::is_medium(kinds), least);
            let blurred = F::from(airy).when(world.is_airy(kinds), blurred);
            let choice = sparks.choose(
                source,
                origin,
                &highlight,
                if method.exact() { least.into() } else { blurred },
                &mut random,
            );
            // No ray could hit a channel, so the shadow ray brings all of its light.
            let lux = (choice.lux * rarity / (odds + 1e-30)).when(random.unit().lt(odds), 0.0);
            return (Choice { lux, ..choice }, [f32::INFINITY; MAX_LANES]);
        }
        let (origins, sources, u, v) = (origin.lanes(), source.lanes(), random.unit().lanes(), random.unit().lanes());
        let (mut directions, [mut distances_m, mut lux, mut densities]) = ([Vec3::Y; MAX_LANES], [[0.0; MAX_LANES]; 3]);
        for lane in (live & random.unit().lt(odds)).lanes() {
            let aim = world.lights.lamps[sources[lane] as usize].aim(origins[lane], [u[lane], v[lane]]);
            (directions[lane], lux[lane], densities[lane]) = (aim.direction, aim.lux, aim.density);
            distances_m[lane] = aim.distance_m;
        }
        let (direction, distance_m, mut lux) = (V3::load(&directions), F::load(&distances_m), F::load(&lux));
        if !method.exact() {
            let nearness = (distance_m / (self.pool.get(DISTANCE, at) * NEAREST + 1e-9)).min(1.0);
            lux = (lux * nearness * nearness).when(!identity.is_first() & kind::is_medium(kinds), lux);
        }
        (
            Choice { source, direction, sin_radius: 0.0.into(), distance_m, lux: lux * rarity / (odds + 1e-30) },
            densities,
        )
    }

    #[inline(always)]
    fn aim<S: Simd>(&mut self, method: &Method, round: Round, at: usize) {
        let (world, identity) = (method.world, self.identity::<S>(at));
        let (origin, kinds, weight) =
            (self.pool.get3(POSITION, at), self.pool.get(KIND, at).bits(), self.pool.get(WEIGHT, at));
        let is_shown = identity.is_first() & kinds.eq(kind::GROUND);
        let mut live = M::within(at, self.pool.len()) & weight.gt(0.0);
        if method.ending.is_some_and(|ending| ending.recording.is_some()) {
            live = live & !(identity.is_first() & !kind::is_medium(kinds));
        }
        if round == Round::Lamps {
            live = live & !(identity.is_first() & super::haze::is_haze(world, kinds));
        }
        if !(if round == Round::Deflected { live & is_shown } else { live }).any() {
            return;
        }
        let mut random = Random(identity.random(Purpose::Shadow).0 + round as u32 * 0x2545_f491);
        let (Choice { source, mut direction, sin_radius, distance_m, mut lux }, densities) = match round {
            Round::Lamps => self.choose_lamps(method, at, live),
            _ => (world.lights.choose(origin, identity.light_random()), [0.0; MAX_LANES]),
        };
        if sin_radius.gt(0.0).any() {
            let mut random = Random(random.0 ^ u32::MAX);
            direction =
                Disc::sample(direction, sin_radius, random.unit(), random.unit()).when(sin_radius.gt(0.0), direction);
        }
        let is_parted = is_shown & !distance_m.lt(FAR_M);
        if round == Round::Deflected {
            let u = identity.spread(Dimension::Deflection, 0.0.into());
            // The turn is at the cloud, but this ray would cross all of the air that way, and find a low sun far too bright.
            let height = planet::from_centre(origin).dot(direction) * (1.0 / (RADIUS_M * WIDEST_PEAK_RADIANS));
            let sin = u * PEAK_RADIANS / (1.0 + PEAK_RADIANS / WIDEST_PEAK_RADIANS - u) * height.clamp(0.0, 1.0);
            direction = direction.deflected(sin, (1.0 - sin * sin).sqrt(), identity.spread(Dimension::Turn, u));
            lux = lux.when(is_parted, 0.0);
        }
        if let Some(shutters) = world.shutters.as_ref().filter(|_| round != Round::Lamps) {
            lux = lux * shutters.at(origin).when(source.eq(0), 1.0);
        }

        let fold = identity.fold(method.exact());
        // The light that later, folded vertices leave out of their phase functions arrives with the sun's beam.
        let ray_fold = Identity { depth: identity.depth + 1.0, ..identity }.fold(method.exact());
        // The air's second tint is for the distant light that it chose.
        let in_air =
            (kinds.eq(kind::RAYLEIGH) | kinds.eq(kind::AEROSOL)) & U::from(round as u32).eq(Round::Straight as u32);
        let cos = direction.dot(self.pool.get3(DIRECTION, at));
        let phase = world.phases.eval(phase_of(kinds, fold), cos);
        let lambert = planet::from_centre(origin).dot(direction) * (FRAC_1_PI / (RADIUS_M + world.ground_m));
        let mut factor = F::from(1.0).when(in_air, lambert.when(kinds.eq(kind::GROUND), phase)) * weight;
        let mut worth = (weight * 4.0).when(in_air | kinds.eq(kind::GROUND), factor * (4.0 * PI));
        let mut id = ((U::lane_numbers() + at as u32) << PATH_BIT) + (source << SOURCE_BIT);
        let (mut live, mut is_tinted) = (live & lux.gt(0.0), in_air);
        if let Some(set) = world.set.as_ref().filter(|_| (live & kinds.eq(kind::GROUND)).any()) {
            let (on_surface, directions, mut responses) =
                (live & kinds.eq(kind::GROUND), direction.lanes(), [0.0; MAX_LANES]);
            for lane in on_surface.lanes() {
                self.shadows.nudges[lane] = self.guides[self.slot_of(at + lane)].nudge;
                let density = (round == Round::Lamps).then_some(densities[lane]);
                let least_width = if round == Round::Deflected { PEAK_RADIANS } else { 0.0 };
                responses[lane] = self.respond(set, at + lane, directions[lane], density, least_width);
            }
            factor = weight.when(F::load(&responses).gt(0.0), 0.0).when(on_surface, factor);
            worth = worth.max(weight * F::load(&responses) * (4.0 * PI)).when(on_surface, worth);
            (id, is_tinted) = (id + U::from(ON_SURFACE).when(on_surface, 0), is_tinted | on_surface);
        }
        live = live & factor.gt(0.0);
        let mut floor = (FAINT[0] / worth.max(1.0)).when(identity.is_first(), FAINT[1] / worth);
        for stop in method
            .ending
            .iter()
            .filter(|_| round == Round::Straight)
            .flat_map(|ending| &ending.stops[ending.recording.unwrap_or(NEAR)..])
        {
            // The caches want to know how deep in shade a stop is, which only a twice-folded ray can tell.
            let is_stop = kind::is_medium(kinds) & (identity.depth.int() + 1).eq(stop.vertex) & ray_fold.eq(2);
            (floor, id) = (floor.min(Stop::FLOOR).when(is_stop, floor), id + U::from(AT_STOP).when(is_stop, 0));
        }
        let seen = live & identity.is_first() & kind::is_medium(kinds);
        // Halos, fogbows and glories are coloured. Any further scattering washes that out.
        let (media, nodes) =
            (kind::medium(kinds).lanes(), (phase::place(cos) * phase::BINS as f32 + 0.5).int().lanes());
        for lane in seen.lanes() {
            let colour = world.optics[media[lane] as usize].colours.get(nodes[lane] as usize);
            let slot = self.slot_of(at + lane);
            let slot = &mut self.slots[slot];
            slot.tint[1] = slot.tint[0] * *colour.unwrap_or(&Spectrum::ONE);
        }
        // A shadow from afar is blurred, unless the camera sees it on the ground. One from nearby must see what its
        // vertex's flight saw.
        let blurred = Detail::of_fold(fold.when(kind::is_medium(kinds), if method.exact() { 0 } else { 2 }));
        let rays = Rays {
            origin,
            direction,
            time: self.pool.get(TIME, at),
            detail: Detail(Detail::<S>::sharp().0.when(is_shown, blurred.0)),
            limit_m: distance_m,
            threshold: identity.spread(Dimension::Shadow, random.unit()),
            fold: ray_fold,
            key: random.0,
            id: id + U::from(0).when(identity.is_first(), LATER) + U::from(SECOND_TINT).when(is_tinted | seen, 0),
        };
        let (mut response, medium) = (Response::new(factor * lux, Receiver::Other), kind::medium(kinds));
        if !world.owners.is_empty() {
            response.owner = U::gather(&world.owners, medium).when(kind::is_medium(kinds), response.owner);
        }
        if !method.exact() && seen.any() {
            response.spread = (world.spread_phases.eval(medium, cos) * weight * lux).when(seen, response.beam);
            response.unfolding = F::gather(&world.unfolding, medium).when(seen, 1.0);
        }
        if let Some(unfolding) = unfolding(method) {
            let part = if round == Round::Straight { &mut response.spread } else { &mut response.beam };
            *part = part.when(!is_parted, 0.0);
            response.unfolding = response.unfolding.when(!is_parted, unfolding);
        }
        self.shadows.push(world, live, rays, floor, response);
    }
}

/// The first medium's true extinction over its folded one, if it has a peak to fold. Any value keeps the energy.
/// A weakened shadow is no transmittance, so it cannot be parted.
fn unfolding(method: &Method) -> Option<f32> {
    let is_physical = method.world.media.iter().all(|medium| medium.shadow_strength == 1.0);
    method.world.unfolding.first().copied().filter(|&unfolding| unfolding > 1.0 && is_physical && !method.exact())
}
