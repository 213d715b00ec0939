//! Direct light: shadow rays from every vertex to one of the lights.

use std::f32::consts::{FRAC_1_PI, PI};

use super::turn::phase_of;
use super::{DIRECTION, Identity, KIND, Method, NEAR, POSITION, Purpose, Stop, TIME, Tracer, WEIGHT};
use crate::color::Spectrum;
use crate::cpu::lights::Choice;
use crate::cpu::media::{Detail, Gait, Rays, Tracker};
use crate::cpu::world::{World, kind};
use crate::light::Disc;
use crate::math::planet::{self, Chord, FAR_M, RADIUS_M};
use crate::sampling::{Dimension, Random, phase};
use crate::simd::{F, M, Queue, Simd, U, chunks};

/// A shadow ray plays roulette once it could bring less than this share of what an unshadowed, isotropic vertex
/// would: at the first vertex, and at later ones.
const FAINT: [f32; 2] = [0.03, 0.35];

const ORIGIN: usize = 0;
const TOWARD: usize = 3;
const RAY_TIME: usize = 6;
/// A transmittance below the floor counts as the floor or as nothing, as it lies above or below the threshold.
const FLOOR: usize = 7;
const THRESHOLD: usize = 8;
const FOLD: usize = 9;
const KEY: usize = 10;
const FACTOR: usize = 11;
const ID: usize = 12;
const THROUGH: usize = 13;
const SPREAD_FACTOR: usize = 14;
const UNFOLDING: usize = 15;
const OWNER: usize = 16;
const DETAIL: usize = 17;
const LIMIT: usize = 18;

/// A shadow that is not at full strength is followed until this little light is left.
const DARK: f32 = 1e-3;

/// What a shadow falls on, if not on one of the layers.
#[derive(Clone, Copy)]
pub enum Receiver {
    /// It feels each shadow at that layer's `shadow_strength`.
    Other = 1000,
    /// It sees the true clouds.
    Eye,
}

/// What to multiply the light at the end of a shadow ray by.
#[derive(Clone, Copy)]
pub struct Response<S: Simd> {
    /// For the part that has not scattered at all, whose transmittance is the ray's to the power `unfolding`.
    pub beam: F<S>,
    /// For the rest, which scattered through the folded peak. It makes the glow around the sun.
    pub spread: F<S>,
    pub unfolding: F<S>,
    /// The owner of the medium that is lit, or a [`Receiver`].
    pub owner: U<S>,
}

impl<S: Simd> Response<S> {
    #[inline(always)]
    pub fn new(factor: F<S>, receiver: Receiver) -> Self {
        Self { beam: factor, spread: factor, unfolding: 1.0.into(), owner: (receiver as u32).into() }
    }
}

/// Rays toward lights.
#[derive(Default)]
pub struct Shadows(Queue<19>);

impl Shadows {
    /// `rays.threshold` is uniform in 0..1.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, world: &World, live: M<S>, rays: Rays<S>, floor: F<S>, response: Response<S>) {
        let Rays { origin: o, direction: d, time, .. } = rays;
        let threshold = rays.threshold * floor;
        let mut live = live & threshold.lt(1.0);
        if world.ground_albedo.is_some() {
            live = live & !Chord::new(o, d).to_surface(world.ground_m).lt(rays.limit_m);
        }
        let (fold, key, id) = (rays.fold.as_float(), rays.key.as_float(), rays.id.as_float());
        let (unfolding, owner, one) = (response.unfolding, response.owner.as_float(), F::from(1.0));
        let (beam, spread, detail) = (response.beam, response.spread, rays.detail.0);
        self.0.push(
            live,
            [
                o.x,
                o.y,
                o.z,
                d.x,
                d.y,
                d.z,
                time,
                floor,
                threshold,
                fold,
                key,
                beam,
                id,
                one,
                spread,
                unfolding,
                owner,
                detail,
                rays.limit_m,
            ],
        );
    }

    /// Calls `each` for every ray that gets through, in order, with its id, the media's transmittance, the scaled light
    /// and the share of that which is the beam.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &mut self,
        world: &World,
        tracker: &mut Tracker,
        gait: Gait,
        mut each: impl FnMut(u32, f32, Spectrum, f32),
    ) {
        let queue = &mut self.0;
        let len = queue.drain();
        for (number, medium) in world.media.iter().enumerate() {
            let strength = medium.shadow_strength;
            for at in chunks::<S>(len) {
                let (through, threshold, owners) =
                    (queue.get::<S>(THROUGH, at), queue.get(THRESHOLD, at), queue.get(OWNER, at).bits());
                let is_full =
                    owners.eq(medium.owner) | owners.eq(Receiver::Eye as u32) | F::from(1.0).lt(strength + 1e-6);
                let rays = Rays {
                    origin: queue.get3(ORIGIN, at),
                    direction: queue.get3(TOWARD, at),
                    time: queue.get(RAY_TIME, at),
                    limit_m: queue.get(LIMIT, at),
                    threshold: (threshold / through).when(is_full, DARK),
                    detail: Detail(queue.get(DETAIL, at)),
                    fold: queue.get(FOLD, at).bits(),
                    key: queue.get(KEY, at).bits() + number as u32,
                    id: U::lane_numbers() + at as u32,
                };
                tracker.start(medium, gait, M::within(at, len) & through.gt(threshold), rays);
            }
            tracker.finish::<S>(medium, gait, |ray, _, through| {
                let owner = queue[OWNER][ray].to_bits();
                let is_full = owner == medium.owner || owner == Receiver::Eye as u32;
                queue[THROUGH][ray] *= if is_full { through } else { 1.0 - strength + strength * through };
            });
        }
        for at in chunks::<S>(len) {
            let through = queue.get::<S>(THROUGH, at);
            let lit = M::within(at, len) & through.gt(queue.get(THRESHOLD, at));
            if !lit.any() {
                continue;
            }
            let unscattered = (through.max(1e-20).ln() * (queue.get(UNFOLDING, at) - 1.0)).exp();
            let factor = queue.get(SPREAD_FACTOR, at).lerp(queue.get(FACTOR, at), unscattered);
            let beam = (queue.get(FACTOR, at) * unscattered / (factor + 1e-30)).lanes();
            let grey = (through.max(queue.get(FLOOR, at)) * factor).lanes();
            let Some(sky) = &world.sky else {
                lit.lanes().for_each(|lane| {
                    each(queue[ID][at + lane].to_bits(), queue[THROUGH][at + lane], grey[lane].into(), beam[lane])
                });
                continue;
            };
            let (origin, direction) = (queue.get3(ORIGIN, at), queue.get3::<S>(TOWARD, at));
            let (limit_m, [x, y]) = (queue.get(LIMIT, at), sky.place(origin, direction));
            let (mut places, is_near) = ([[x.lanes(), y.lanes()]; 2], lit & limit_m.lt(FAR_M));
            if is_near.any() {
                // The air from a lamp to space, less that from the vertex on.
                let away = direction * -1.0;
                let ([x0, y0], [x1, y1]) = (sky.place(origin + direction * limit_m, away), sky.place(origin, away));
                places = [[x0.when(is_near, x).lanes(), y0.when(is_near, y).lanes()], [x1.lanes(), y1.lanes()]];
            }
            for lane in lit.lanes() {
                let mut air = sky.sunlight.read(places[0][0][lane], places[0][1][lane]);
                if queue[LIMIT][at + lane] < FAR_M {
                    air =
                        (air / (sky.sunlight.read(places[1][0][lane], places[1][1][lane]) + 1e-30)).map(|t| t.min(1.0));
                }
                each(queue[ID][at + lane].to_bits(), queue[THROUGH][at + lane], air * grey[lane], beam[lane]);
            }
        }
    }
}

/// A ray's id holds its slot, above the number of its source, above three flags.
const SOURCE_BIT: u32 = 3;
const SLOT_BIT: u32 = 8;

/// The median and the greatest angle by which the folded peak turns light.
const PEAK_RADIANS: f32 = 0.025;
const WIDEST_PEAK_RADIANS: f32 = 0.3;

/// Light in the folded peak lands tens of metres from its cloud's shadow. So the ground that the camera sees gathers it
/// with a second ray.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    Straight,
    Deflected,
}

impl Tracer {
    pub(super) fn gather_light<S: Simd>(&mut self, method: &Method) {
        let lights = &method.world.lights;
        if lights.sources() == 0 {
            return;
        }
        S::enable(
            #[inline(always)]
            || {
                for round in [Round::Straight, Round::Deflected] {
                    for at in chunks::<S>(self.pool.len()) {
                        self.aim::<S>(method, round, at);
                    }
                    let slots = &mut self.slots;
                    self.shadows.resolve::<S>(
                        method.world,
                        &mut self.tracker,
                        if method.exact() { Gait::Exact } else { Gait::Shadow },
                        #[inline(always)]
                        |id, through, light, beam| {
                            let (slot, later, tint) =
                                (&mut slots[id as usize >> SLOT_BIT], id as usize >> 1 & 1, id as usize & 1);
                            let light = light * lights.tint((id as usize % (1 << SLOT_BIT)) >> SOURCE_BIT);
                            slot.radiance[later] += slot.tint[0].lerp(slot.tint[tint], beam) * light;
                            if id & 4 != 0 {
                                slot.stop_through = through;
                            }
                        },
                    );
                }
            },
        );
    }

    #[inline(always)]
    fn aim<S: Simd>(&mut self, method: &Method, round: Round, at: usize) {
        let (world, identity) = (method.world, self.identity::<S>(at));
        let (origin, kinds, weight) =
            (self.pool.get3(POSITION, at), self.pool.get(KIND, at).bits(), self.pool.get(WEIGHT, at));
        let is_shown = identity.is_first() & kinds.eq(kind::GROUND);
        let unfolding = world.unfolding.first().copied().filter(|&unfolding| unfolding > 1.0 && !method.exact());
        if round == Round::Deflected && (unfolding.is_none() || !is_shown.any()) {
            return;
        }
        let mut random = identity.random(Purpose::Shadow);
        let Choice { source, mut direction, sin_radius, distance_m, mut lux } =
            world.lights.choose(origin, identity.light_random());
        if sin_radius.gt(0.0).any() {
            let mut random = Random(random.0 ^ u32::MAX);
            direction =
                Disc::sample(direction, sin_radius, random.unit(), random.unit()).when(sin_radius.gt(0.0), direction);
        }
        let is_parted = is_shown & !distance_m.lt(FAR_M);
        if round == Round::Deflected {
            let u = identity.spread(Dimension::Deflection, 0.0.into());
            let sin = u * PEAK_RADIANS / (1.0 + PEAK_RADIANS / WIDEST_PEAK_RADIANS - u);
            direction = direction.deflected(sin, (1.0 - sin * sin).sqrt(), identity.spread(Dimension::Turn, u));
            lux = lux.when(is_parted, 0.0);
        }
        if let Some(shutters) = &world.shutters {
            lux = lux * shutters.at(origin).when(source.eq(0), 1.0);
        }

        let fold = identity.fold(method.exact());
        // The light that later, folded vertices leave out of their phase functions arrives with the sun's beam.
        let ray_fold = Identity { depth: identity.depth + 1.0, ..identity }.fold(method.exact());
        let in_air = kinds.eq(kind::RAYLEIGH) | kinds.eq(kind::AEROSOL);
        let cos = direction.dot(self.pool.get3(DIRECTION, at));
        let phase = world.phases.eval(phase_of(kinds, fold), cos);
        let lambert = planet::from_centre(origin).dot(direction) * (FRAC_1_PI / (RADIUS_M + world.ground_m));
        // In the air the phase functions are already in the slot's second tint.
        let factor = F::from(1.0).when(in_air, lambert.when(kinds.eq(kind::GROUND), phase)) * weight;
        let worth = (weight * 4.0).when(in_air | kinds.eq(kind::GROUND), factor * (4.0 * PI));
        let mut floor = (FAINT[0] / worth.max(1.0)).when(identity.is_first(), FAINT[1] / worth);

        let (mut live, mut id) = (
            M::within(at, self.pool.len()) & factor.gt(0.0) & lux.gt(0.0),
            (identity.slot << SLOT_BIT) + (source << SOURCE_BIT),
        );
        for stop in method.ending.iter().flat_map(|ending| &ending.stops[ending.recording.unwrap_or(NEAR)..]) {
            // The caches want to know how deep in shade a stop is, which only a twice-folded ray can tell.
            let is_stop = kind::is_medium(kinds) & (identity.depth.int() + 1).eq(stop.vertex) & ray_fold.eq(2);
            (floor, id) = (floor.min(Stop::FLOOR).when(is_stop, floor), id + U::from(4).when(is_stop, 0));
        }
        if method.ending.is_some_and(|ending| ending.recording.is_some()) {
            live = live & !(identity.is_first() & !kind::is_medium(kinds));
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
            id: id + U::from(0).when(identity.is_first(), 2) + U::from(1).when(in_air | seen, 0),
        };
        let (mut response, medium) = (Response::new(factor * lux, Receiver::Other), kind::medium(kinds));
        if !world.owners.is_empty() {
            response.owner = U::gather(&world.owners, medium).when(kind::is_medium(kinds), response.owner);
        }
        if !method.exact() && seen.any() {
            response.spread = (world.spread_phases.eval(medium, cos) * weight * lux).when(seen, response.beam);
            response.unfolding = F::gather(&world.unfolding, medium).when(seen, 1.0);
        }
        if let Some(unfolding) = unfolding {
            let part = if round == Round::Straight { &mut response.spread } else { &mut response.beam };
            *part = part.when(!is_parted, 0.0);
            response.unfolding = response.unfolding.when(!is_parted, unfolding);
        }
        self.shadows.push(world, live, rays, floor, response);
    }
}
