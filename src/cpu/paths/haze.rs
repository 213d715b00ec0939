//! The glow around lamps and lightning, in air, height fog and showers. A flight would seldom end close to a lamp, so each camera ray draws a
//! point on its way by the angle from one (after Kulla and Fajardo, "Importance sampling techniques for path tracing in
//! participating media", 2012). That the ray got so far stands for the transmittance.

use glam::Vec3;

use super::{DIRECTION, DISTANCE, KIND, Method, POSITION, Purpose, Receiver, Response, TIME, Tracer};
use crate::atmosphere::Amounts;
use crate::bake::optics::FOLDS;
use crate::color::Spectrum;
use crate::math::planet;
use crate::sampling::Dimension;
use crate::simd::{F, M, MAX_LANES, Scalar, Simd, U, V3, chunks};
use crate::world::lights::lamps;
use crate::world::media::{Body, Detail, Gait, Medium, Rays};
use crate::world::{World, kind};

/// Beyond the air, and short enough to be precise.
const LONGEST_M: f32 = 1e6;

/// The vertices whose lamplight this stage brings, if they are a camera ray's first.
#[inline(always)]
pub(super) fn is_haze<S: Simd>(world: &World, kinds: U<S>) -> M<S> {
    let mut is_haze = kinds.eq(kind::RAYLEIGH) | kinds.eq(kind::AEROSOL);
    for (number, _) in world.media.iter().enumerate().filter(|(_, medium)| medium.is_haze()) {
        is_haze = is_haze | kinds.eq(kind::MEDIUM + number as u32);
    }
    is_haze
}

/// What a metre at a point scatters toward the camera: of a beam, and of light that a folded peak has spread.
#[inline(never)]
fn scattering(world: &World, position: Vec3, cos: f32, distance_m: f32) -> (Spectrum, f32) {
    let (altitude_m, cos) = (planet::altitude::<Scalar>(position.into()), F::<Scalar>::from(cos));
    let phase = |kind: u32| world.phases.eval((kind * FOLDS as u32).into(), cos).get();
    let (mut beam, mut through) = (Spectrum::ZERO, Spectrum::ONE);
    if let Some(sky) = &world.sky {
        let [gas, aerosol, ozone] = Amounts::at(altitude_m).0.map(F::get);
        beam = sky.air.rayleigh * (gas * phase(kind::RAYLEIGH))
            + sky.air.aerosol_scattering * (aerosol * phase(kind::AEROSOL));
        let midway = Amounts::at((altitude_m + world.view.position().y) * 0.5).0.map(F::get);
        through = (sky.air.extinction([midway[0], midway[1], ozone]) * distance_m).transmittance();
    }
    let mut spread = beam;
    for (number, medium) in world.media.iter().enumerate() {
        let density = match &medium.body {
            Body::HeightFog(fog) => fog.density(altitude_m).get(),
            Body::Shower(shower) => shower.density_at(position),
            _ => continue,
        };
        let tint = world.looks[number].as_ref().map_or(Spectrum::ONE, |look| look.tint);
        let per_m = tint * (medium.extinction_per_m[0] * density);
        beam += per_m * phase(kind::MEDIUM + number as u32);
        spread += per_m * world.spread_phases.eval((number as u32).into(), cos).get();
    }
    (beam * through, spread.sum() / (beam.sum() + 1e-30))
}

impl Tracer {
    /// The paths are still at the start of their flights.
    pub(super) fn light_haze<S: Simd>(&mut self, method: &Method) {
        let world = method.world;
        let fog = world.media.iter().position(Medium::is_haze);
        let is_recording = method.ending.is_some_and(|ending| ending.recording.is_some());
        if world.lights.lamps.is_empty() || is_recording || world.sky.is_none() && fog.is_none() {
            return;
        }
        let unfolding = fog.filter(|_| !method.exact()).map_or(1.0, |fog| world.unfolding[fog]);
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(self.pool.len()) {
                    self.aim_from_haze::<S>(method, unfolding, at);
                }
                let gait = if method.exact() { Gait::Exact } else { Gait::Shadow };
                self.shadows.resolve::<S>(world, &mut self.tracker, gait, |slot, _, light, _| {
                    // It goes with the air's light, in the slot of the ray's branch.
                    self.slots[slot as usize + 1].radiance[0] += self.hazes[slot as usize / 2] * light;
                });
            },
        );
    }

    #[inline(always)]
    fn aim_from_haze<S: Simd>(&mut self, method: &Method, unfolding: f32, at: usize) {
        let (world, identity, kinds) = (method.world, self.identity::<S>(at), self.pool.get::<S>(KIND, at).bits());
        let is_branch = kinds.eq(kind::RAYLEIGH) | kinds.eq(kind::AEROSOL);
        let live = M::within(at, self.pool.len()) & identity.is_first() & !is_branch;
        if !live.any() {
            return;
        }
        let (origin, direction) = (self.pool.get3::<S>(POSITION, at), self.pool.get3::<S>(DIRECTION, at));
        let (mut random, length_m) = (identity.random(Purpose::Haze), self.pool.get(DISTANCE, at).min(LONGEST_M));
        let u = identity.spread(Dimension::Window, random.unit());
        let (source, rarity) = lamps::choose_along(&world.lights.lamps, origin, direction, length_m, u);
        let along = identity.spread(Dimension::Pane, random.unit()).lanes();
        let (origins, directions, lengths_m, sources) =
            (origin.lanes(), direction.lanes(), length_m.lanes(), source.lanes());
        let (u, v, mut points, mut ways) = (random.unit().lanes(), random.unit().lanes(), origins, directions);
        let [mut limits_m, mut beams, mut spreads] = [[0.0; MAX_LANES]; 3];
        for lane in live.lanes() {
            let (lamp, slot) = (&world.lights.lamps[sources[lane] as usize], self.slot_of(at + lane));
            let spark =
                world.lights.sparks.as_ref().map(|sparks| sparks.lantern(sources[lane] as usize, v[lane], lamp.tint));
            let lamp = spark.as_ref().unwrap_or(lamp);
            let (distance_m, span_m) = lamp.point_along(origins[lane], directions[lane], lengths_m[lane], along[lane]);
            points[lane] += directions[lane] * distance_m;
            let aim = lamp.aim(points[lane], [u[lane], v[lane]]);
            let (beam, spread) = scattering(world, points[lane], aim.direction.dot(directions[lane]), distance_m);
            self.hazes[slot / 2] = beam * lamp.tint;
            (ways[lane], limits_m[lane], beams[lane], spreads[lane]) =
                (aim.direction, aim.distance_m, aim.lux * span_m, spread);
        }
        let (beam, fold) = (F::load(&beams) * rarity, U::from(u32::from(!method.exact())));
        let rays = Rays {
            origin: V3::load(&points),
            direction: V3::load(&ways),
            time: self.pool.get(TIME, at),
            limit_m: F::load(&limits_m),
            threshold: random.unit(),
            fold,
            detail: Detail::of_fold(fold),
            key: random.0,
            id: self.pool.get(super::SLOT, at).bits(),
        };
        let response = Response {
            spread: beam * F::load(&spreads),
            unfolding: unfolding.into(),
            ..Response::new(beam, Receiver::Other)
        };
        self.shadows.push(world, live & beam.gt(0.0), rays, 0.03.into(), response);
    }
}
