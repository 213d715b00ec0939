//! Shadow rays: what the set, the media and the air leave of a light.

use crate::color::Spectrum;
use crate::geometry::Showing;
use crate::math::planet::{self, Chord, FAR_M};
use crate::simd::{F, M, Queue, Simd, U, V3, chunks};
use crate::world::World;
use crate::world::media::{Detail, Gait, Rays, Tracker};
use crate::world::set::Surfaces;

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
pub struct Shadows {
    queue: Queue<19>,
    /// For each ray, if there is a set: what its glass lets through.
    hues: Vec<Spectrum>,
    /// For the lanes of the next push that leave a surface: see [`Surfaces::traced`].
    pub nudges: [glam::Vec3; crate::simd::MAX_LANES],
    /// Those pass through what is hidden from the camera.
    pub are_camera_rays: bool,
}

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
        if let Some(set) = &world.set {
            live = self.cross_set(set, live, rays);
        }
        let (fold, key, id) = (rays.fold.as_float(), rays.key.as_float(), rays.id.as_float());
        let (unfolding, owner, one) = (response.unfolding, response.owner.as_float(), F::from(1.0));
        let (beam, spread, detail) = (response.beam, response.spread, rays.detail.0);
        self.queue.push(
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

    /// The rays that it does not stop.
    #[inline(always)]
    fn cross_set<S: Simd>(&mut self, set: &Surfaces, live: M<S>, rays: Rays<S>) -> M<S> {
        let (enter, leave) = Chord::new(rays.origin, rays.direction).crossings(set.top_m);
        let is_near = F::from(1.0).when(enter.lt(rays.limit_m) & leave.gt(0.0), 0.0).lanes();
        let (origins, directions, times, limits_m) =
            (rays.origin.lanes(), rays.direction.lanes(), rays.time.lanes(), rays.limit_m.lanes());
        let mut passed = [0.0; crate::simd::MAX_LANES];
        self.hues.truncate(self.queue.len());
        for lane in live.lanes() {
            let mut hue = Spectrum::ONE;
            if is_near[lane] > 0.0 {
                let ray = set.ray(origins[lane], self.nudges[lane], directions[lane], times[lane], limits_m[lane]);
                hue = set.transmittance(&ray, if self.are_camera_rays { &[Showing::Hidden] } else { &[] });
            }
            if hue.sum() > 0.0 {
                passed[lane] = 1.0;
                self.hues.push(hue);
            }
        }
        self.nudges = Default::default();
        F::<S>::load(&passed).gt(0.0)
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
        let queue = &mut self.queue;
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
            let light =
                |lane: usize| if world.set.is_some() { self.hues[at + lane] * grey[lane] } else { grey[lane].into() };
            let Some(sky) = &world.sky else {
                lit.lanes().for_each(|lane| {
                    each(queue[ID][at + lane].to_bits(), queue[THROUGH][at + lane], light(lane), beam[lane])
                });
                continue;
            };
            let (origin, direction) = (queue.get3(ORIGIN, at), queue.get3::<S>(TOWARD, at));
            let (limit_m, [x, y]) = (queue.get(LIMIT, at), sky.place(origin, direction));
            let (mut places, is_near) = ([[x.lanes(), y.lanes()]; 2], lit & limit_m.lt(FAR_M));
            if is_near.any() {
                // The air from the lower end to space, less that from the upper end on.
                let (end, climbs) = (origin + direction * limit_m, planet::from_centre(origin).dot(direction).gt(0.0));
                let upward: V3<S> = direction.when(climbs, direction * -1.0);
                let [x0, y0] = sky.place(origin.when(climbs, end), upward);
                let [x1, y1] = sky.place(end.when(climbs, origin), upward);
                places = [[x0.when(is_near, x).lanes(), y0.when(is_near, y).lanes()], [x1.lanes(), y1.lanes()]];
            }
            for lane in lit.lanes() {
                let mut air = sky.sunlight.read(places[0][0][lane], places[0][1][lane]);
                if queue[LIMIT][at + lane] < FAR_M {
                    air =
                        (air / (sky.sunlight.read(places[1][0][lane], places[1][1][lane]) + 1e-30)).map(|t| t.min(1.0));
                }
                each(queue[ID][at + lane].to_bits(), queue[THROUGH][at + lane], air * light(lane), beam[lane]);
            }
        }
    }
}
