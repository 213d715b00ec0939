//! Shadow rays: what the set, the media and the air leave of a light.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::{self, Chord, FAR_M};
use welkin_core::simd::{F, M, MAX_LANES, Queue, Simd, U, V3, chunks};
use welkin_frame::geometry::Showing;

use crate::medium::{RayBatch, Rays, Tracker, Tracking};
use crate::surfaces::Surfaces;
use crate::world::World;

/// A transmittance below the floor counts as the floor or as nothing, as it lies above or below the threshold.
const FLOOR: usize = 0;
const THRESHOLD: usize = 1;
const ID: usize = 2;
const TRANSMITTANCE: usize = 3;
// Those of the response.
const FACTOR: usize = 4;
const SPREAD_FACTOR: usize = 5;
const EXTINCTION_RATIO: usize = 6;
const OWNER: usize = 7;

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
    /// For the part that has not scattered at all, whose transmittance is the ray's to the power `extinction_ratio`.
    pub beam: F<S>,
    /// For the rest, which scattered through the truncated peak. It makes the glow around the sun.
    pub spread: F<S>,
    pub extinction_ratio: F<S>,
    /// The owner of the medium that is lit, or a [`Receiver`].
    pub owner: U<S>,
}

impl<S: Simd> Response<S> {
    #[inline(always)]
    pub fn new(factor: F<S>, receiver: Receiver) -> Self {
        Self { beam: factor, spread: factor, extinction_ratio: 1.0.into(), owner: (receiver as u32).into() }
    }
}

/// Rays toward lights.
#[derive(Default)]
pub struct Shadows {
    rays: RayBatch,
    /// For each ray.
    queue: Queue<8>,
    /// For each ray, if there is a set: what its glass lets through.
    hues: Vec<Spectrum>,
    /// For the lanes of the next push that leave a surface: see [`Surfaces::traced`].
    pub nudges: [Vec3; MAX_LANES],
    /// Those pass through what is hidden from the camera.
    pub are_camera_rays: bool,
}

impl Shadows {
    /// `rays.threshold` is uniform in 0..1, and plays Russian roulette with a transmittance below `floor`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        world: &World,
        live: M<S>,
        id: U<S>,
        rays: Rays<S>,
        floor: F<S>,
        response: Response<S>,
    ) {
        let Rays { origin: o, direction: d, .. } = rays;
        let threshold = rays.threshold * floor;
        let mut live = live & threshold.lt(1.0);
        if world.ground_albedo.is_some() {
            live = live & !Chord::new(o, d).to_surface(world.ground_m).lt(rays.limit_m);
        }
        if let Some(set) = &world.set {
            if let Some(crests_m) = set.crests_m() {
                let is_low = live & Chord::new(o, d).crossings(crests_m).0.lt(rays.limit_m);
                if is_low.any() {
                    live = live
                        & !set
                            .ground_distance([o, d], rays.time, rays.limit_m.when(is_low, 0.0), false)
                            .lt(rays.limit_m);
                }
            }
            live = self.cross_set(set, live, rays);
        }
        let Response { beam, spread, extinction_ratio, owner } = response;
        self.rays.push(live, rays);
        self.queue.push(
            live,
            [floor, threshold, id.as_float(), 1.0.into(), beam, spread, extinction_ratio, owner.as_float()],
        );
    }

    /// The rays that it does not stop.
    #[inline(always)]
    fn cross_set<S: Simd>(&mut self, set: &Surfaces, live: M<S>, rays: Rays<S>) -> M<S> {
        let (enter, leave) = Chord::new(rays.origin, rays.direction).crossings(set.top_m);
        let is_near = (enter.lt(rays.limit_m) & leave.gt(0.0)).share().lanes();
        let (origins, directions, times, limits_m) =
            (rays.origin.lanes(), rays.direction.lanes(), rays.time.lanes(), rays.limit_m.lanes());
        let mut passed = [0.0; MAX_LANES];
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
        mode: Tracking,
        mut each: impl FnMut(u32, f32, Spectrum, f32),
    ) {
        let queue = &mut self.queue;
        let len = queue.drain();
        for (crossed, medium) in world.crossing_order().map(|number| &world.media[number]).enumerate() {
            let strength = medium.shadow_strength;
            for at in chunks::<S>(len) {
                let (transmittance, threshold, owners) =
                    (queue.get::<S>(TRANSMITTANCE, at), queue.get(THRESHOLD, at), queue.get(OWNER, at).bits());
                let is_full =
                    owners.eq(medium.owner) | owners.eq(Receiver::Eye as u32) | F::from(1.0).lt(strength + 1e-6);
                let (Rays { limit_m, key, .. }, _) = self.rays.get::<S>(at);
                let (live, left) = (transmittance.gt(threshold), (threshold / transmittance).when(is_full, DARK));
                self.rays.update(at, live, limit_m, left, key + u32::from(crossed > 0));
            }
            tracker.track(world.level, medium, &self.rays, mode, |ray, _, transmittance| {
                let owner = queue[OWNER][ray].to_bits();
                let is_full = owner == medium.owner || owner == Receiver::Eye as u32;
                queue[TRANSMITTANCE][ray] *=
                    if is_full { transmittance } else { 1.0 - strength + strength * transmittance };
            });
        }
        for at in chunks::<S>(len) {
            let transmittance = queue.get::<S>(TRANSMITTANCE, at);
            let lit = M::within(at, len) & transmittance.gt(queue.get(THRESHOLD, at));
            world.nans.add((M::within(at, len) & transmittance.is_nan()).count());
            if !lit.any() {
                continue;
            }
            let unscattered = (transmittance.max(1e-20).ln() * (queue.get(EXTINCTION_RATIO, at) - 1.0)).exp();
            let factor = queue.get(SPREAD_FACTOR, at).lerp(queue.get(FACTOR, at), unscattered);
            let beam = (queue.get(FACTOR, at) * unscattered / (factor + 1e-30)).lanes();
            let grey = (transmittance.max(queue.get(FLOOR, at)) * factor).lanes();
            let light =
                |lane: usize| if world.set.is_some() { self.hues[at + lane] * grey[lane] } else { grey[lane].into() };
            let Some(sky) = &world.sky else {
                lit.lanes().for_each(|lane| {
                    each(queue[ID][at + lane].to_bits(), queue[TRANSMITTANCE][at + lane], light(lane), beam[lane])
                });
                continue;
            };
            let (Rays { origin, direction, limit_m, .. }, _) = self.rays.get::<S>(at);
            let (limits_m, [x, y]) = (limit_m.lanes(), sky.place(origin, direction));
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
                if limits_m[lane] < FAR_M {
                    air =
                        (air / (sky.sunlight.read(places[1][0][lane], places[1][1][lane]) + 1e-30)).map(|t| t.min(1.0));
                }
                each(queue[ID][at + lane].to_bits(), queue[TRANSMITTANCE][at + lane], air * light(lane), beam[lane]);
            }
        }
        self.rays.clear();
    }
}
