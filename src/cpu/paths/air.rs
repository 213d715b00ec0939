//! The air along each flight. Its columns are integrated, not tracked, so it dims all bands at once without noise,
//! and the point at which a path scatters can be drawn toward wherever the air is lit.

use glam::Vec3;

use super::{DEPTH, INDEX, PIXEL_KEY};
use super::{DIRECTION, DISTANCE, Identity, KIND, Method, POSITION, Purpose, SLOT, Tracer, WEIGHT};
use crate::atmosphere::{Amounts, Pieces, TOP_M};
use crate::bake::optics::FOLDS;
use crate::bake::skylight::Sight;
use crate::color::Spectrum;
use crate::math::planet::{Chord, RADIUS_M};
use crate::sampling::Dimension;
use crate::simd::{F, M, MAX_LANES, Scalar, Simd, U, V3, chunks};
use crate::world::{Sky, World, kind};

const PIECES: usize = 12;

/// The band whose transmittance stands for all in choosing a point: a red one, which reaches far.
const STEERING_BAND: usize = 5;

/// One flight's air, and a point in it.
struct Crossing<T> {
    columns: [T; 3],
    distance_m: T,
    columns_before: [T; 3],
    /// Of gas and aerosol at the point, over the density with which it was drawn.
    scatterers: [T; 2],
    /// Their phase functions toward the light that the point chose.
    phases: [T; 2],
    altitude_m: T,
    position: [T; 3],
    /// The light that the flight is likely to find in the air, over that at its start.
    promise: T,
    /// For choosing whether to scatter, and off what.
    choices: [T; 2],
}

impl Tracer {
    pub(super) fn cross_air<S: Simd>(&mut self, method: &Method) {
        let Some(sky) = &method.world.sky else { return };
        S::enable(
            #[inline(always)]
            || {
                self.pick_flights::<S>(sky);
                let len = self.in_air.drain();
                for at in chunks::<S>(len) {
                    let live = M::<S>::within(at, len);
                    let paths = self.in_air.get::<S>(0, at).bits().when(live, 0);
                    let crossing = self.crossing(method.world, sky, paths);
                    for lane in live.lanes() {
                        let (path, chance) = (self.in_air[0][at + lane].to_bits() as usize, self.in_air[1][at + lane]);
                        self.apply_air(method, sky, path, chance, &crossing, lane);
                    }
                }
            },
        );
    }

    /// Most flights are a few metres inside a cloud. They see the air only now and then, that much more strongly.
    #[inline(always)]
    fn pick_flights<S: Simd>(&mut self, sky: &Sky) {
        let most_per_m = sky.most_per_m();
        for at in chunks::<S>(self.pool.len()) {
            let identity = self.identity::<S>(at);
            let chance =
                F::from(1.0).when(identity.is_first(), (self.pool.get(DISTANCE, at) * (2.0 * most_per_m)).min(1.0));
            let picked = M::within(at, self.pool.len()) & identity.random(Purpose::AirTest).unit().lt(chance);
            self.in_air.push(picked, [(U::lane_numbers() + at as u32).as_float(), chance]);
        }
    }

    #[inline(always)]
    fn pick<S: Simd>(&self, column: usize, paths: U<S>) -> F<S> {
        F::gather(&self.pool[column], paths)
    }

    #[inline(always)]
    fn pick3<S: Simd>(&self, column: usize, paths: U<S>) -> V3<S> {
        V3 { x: self.pick(column, paths), y: self.pick(column + 1, paths), z: self.pick(column + 2, paths) }
    }

    #[inline(always)]
    fn crossing<S: Simd>(&self, world: &World, sky: &Sky, paths: U<S>) -> Crossing<[f32; MAX_LANES]> {
        let identity = Identity {
            pixel_key: self.pick(PIXEL_KEY, paths).bits(),
            index: self.pick(INDEX, paths).bits(),
            depth: self.pick(DEPTH, paths),
        };
        let (origin, direction) = (self.pick3(POSITION, paths), self.pick3(DIRECTION, paths));
        let (enter, leave) = Chord::new(origin, direction).crossings(TOP_M);
        let length = (leave.min(self.pick(DISTANCE, paths)) - enter.max(0.0)).max(0.0);
        // Measuring from where the ray enters the air keeps a camera in orbit precise.
        let skipped = enter.max(0.0).when(length.gt(0.0), 0.0);
        let origin = origin + direction * skipped;
        let chord = Chord::new(origin, direction);
        let pieces = Pieces::new(chord, 0.0.into(), length);

        // Each piece is weighed by the light that it scatters and the share of that which gets back.
        let (mut columns, mut sums) = ([Amounts::none(); PIECES + 1], [F::from(0.0); PIECES + 1]);
        let (mut near, mut near_glow, mut through) = (F::from(0.0), F::from(0.0), F::from(1.0));
        let mut first_glow = F::from(1.0);
        for knot in 0..=PIECES {
            let far = pieces.knot(knot as f32 / PIECES as f32);
            let [twilight, rest] = world.lights.glow(sky, origin + direction * far, chord.altitude_at(far));
            let glow = twilight + rest;
            if knot > 0 {
                columns[knot] = columns[knot - 1].plus_stretch(chord, near, far);
                let gas = columns[knot].0[0];
                let beyond = (-sky.air.band_extinction(STEERING_BAND, columns[knot].scatterers())).exp();
                // The columns stand in where the air is too thin for the transmittances to differ.
                let stopped = (through - beyond).max((gas - columns[knot - 1].0[0]) * beyond * 5e-6);
                sums[knot] = sums[knot - 1] + stopped * (glow + near_glow);
                through = beyond;
            } else {
                first_glow = glow;
            }
            (near, near_glow) = (far, glow);
        }

        let mut random = identity.random(Purpose::Air);
        let target = identity.spread(Dimension::AirDistance, random.unit()) * sums[PIECES];
        let (mut from, mut to, mut below, mut above, mut before) =
            (sums[0], pieces.knot(1.0 / PIECES as f32), sums[0], sums[1], columns[0]);
        for knot in 1..PIECES {
            let passed = sums[knot].lt(target);
            (from, to) = (to.when(passed, from), pieces.knot((knot + 1) as f32 / PIECES as f32).when(passed, to));
            (below, above) = (sums[knot].when(passed, below), sums[knot + 1].when(passed, above));
            before = columns[knot].when(passed, before);
        }
        let share = (above - below).max(1e-36);
        // Within the piece, the point falls off exponentially, as the scattered light does from one end to the other.
        let start = sky.air.band_extinction(STEERING_BAND, Amounts::at(chord.altitude_at(from)).scatterers());
        let end = sky.air.band_extinction(STEERING_BAND, Amounts::at(chord.altitude_at(to)).scatterers());
        let fall = (((start + 1e-20) / (end + 1e-20)).ln() + (start + end) * (to - from) * 0.5).clamp(-3.0, 3.0);
        let fall = fall.when(fall.abs().gt(0.02), 0.02);
        let drop = 1.0 - (-fall).exp();
        let left = 1.0 - drop * ((target - below) / share).clamp(0.0, 1.0);
        let t = from.lerp(to, (-left.ln() / fall).clamp(0.0, 1.0));
        let per_density = (to - from) * (sums[PIECES] / share) * drop / (fall * left);
        let altitude = chord.altitude_at(t);
        let Amounts([gas, aerosol, _]) = Amounts::at(altitude);
        let (Amounts(all), Amounts(before)) = (columns[PIECES], before.plus_stretch(chord, from, t));
        let position = origin + direction * t;
        let cos_to_light = world.lights.choose(position, identity.light_random()).direction.dot(direction);
        Crossing {
            columns: [all[0].lanes(), all[1].lanes(), all[2].lanes()],
            distance_m: (skipped + t).lanes(),
            columns_before: [before[0].lanes(), before[1].lanes(), before[2].lanes()],
            scatterers: [(gas * per_density).lanes(), (aerosol * per_density).lanes()],
            phases: [
                world.phases.eval((kind::RAYLEIGH * FOLDS as u32).into(), cos_to_light).lanes(),
                world.phases.eval((kind::AEROSOL * FOLDS as u32).into(), cos_to_light).lanes(),
            ],
            altitude_m: altitude.lanes(),
            position: [position.x.lanes(), position.y.lanes(), position.z.lanes()],
            promise: (sums[PIECES] / (first_glow * 2.0)).lanes(),
            choices: [random.unit().lanes(), random.unit().lanes()],
        }
    }

    /// A camera ray both scatters and goes on. A later flight does one or the other.
    #[inline(always)]
    fn apply_air(
        &mut self,
        method: &Method,
        sky: &Sky,
        path: usize,
        chance: f32,
        all: &Crossing<[f32; MAX_LANES]>,
        lane: usize,
    ) {
        let three = |columns: &[[f32; MAX_LANES]; 3]| [columns[0][lane], columns[1][lane], columns[2][lane]];
        let through = sky.air.extinction(three(&all.columns)).transmittance();
        let through = if chance < 1.0 { Spectrum::ONE - (Spectrum::ONE - through) / chance } else { through };
        let (slot, first) = (self.slot_of(path), self.pool[DEPTH][path] == 0.0);
        let tint = self.slots[slot].tint[0];
        let mut odds = 1.0;
        if !first {
            odds = 1.0 - (tint * through).sum() / (tint.sum() + 1e-30);
            if self.pool[KIND][path].to_bits() == kind::NOTHING {
                // Space is dark, or else may be no brighter than the air.
                odds = odds.max(if method.world.lights.ambient.is_none() { 1.0 } else { 0.4 });
            }
            if all.choices[0][lane] >= odds {
                return self.dim(path, through / (1.0 - odds));
            }
        }

        let reaching = sky.air.extinction(three(&all.columns_before)).transmittance() / (odds * chance);
        let gas = sky.air.rayleigh * reaching * all.scatterers[0][lane];
        let aerosol = sky.air.aerosol_scattering * reaching * all.scatterers[1][lane];
        let scattered = (tint * (gas + aerosol)).sum();
        let (branch, grey) = if first {
            let branch = (scattered > 1e-20).then(|| self.pool.duplicate(path));
            self.slots[slot].tint[0] = through;
            let Some(branch) = branch else { return };
            self.pool[SLOT][branch] = f32::from_bits(slot as u32 + 1);
            self.pool[PIXEL_KEY][branch] = f32::from_bits(!self.pool[PIXEL_KEY][branch].to_bits());
            (branch, 1.0)
        } else {
            // In twilight the point is in thin, bright air. Roulette must not take its small weight for small worth.
            let worth = (all.promise[lane] / (odds * chance)).min(1.0);
            (path, (scattered / (tint.sum() + 1e-30)).max(if scattered > 0.0 { worth } else { 0.0 }))
        };

        let gas_odds = (tint * gas).sum() / (scattered + 1e-30);
        let (kind, onward) = if all.choices[1][lane] <= gas_odds {
            (kind::RAYLEIGH, gas / gas_odds)
        } else {
            (kind::AEROSOL, aerosol / (1.0 - gas_odds))
        };
        self.pool[WEIGHT][branch] *= grey;
        self.pool[DISTANCE][branch] = all.distance_m[lane];
        self.pool[KIND][branch] = f32::from_bits(kind);
        let (slot, direction) = (self.slot_of(branch), self.vector(DIRECTION, branch));
        let slot = &mut self.slots[slot];
        let tint = tint * slot.sky_light(method.world) / (grey + 1e-30);
        slot.tint = [tint * onward, tint * (gas * all.phases[0][lane] + aerosol * all.phases[1][lane])];
        if !method.exact() {
            let [off_gas, off_aerosol] =
                clear_sky(method.world, sky, three(&all.position).into(), all.altitude_m[lane], direction);
            slot.skylight = tint * (gas * off_gas + aerosol * off_aerosol);
        }
    }
}

/// The diffuse light that a unit of Rayleigh and of aerosol scattering would send back along a ray with no clouds.
#[inline(always)]
fn clear_sky(world: &World, sky: &Sky, position: Vec3, altitude_m: f32, direction: Vec3) -> [Spectrum; 2] {
    let (up, height_m) = ((position + Vec3::Y * RADIUS_M) / (altitude_m + RADIUS_M), altitude_m - sky.ground_m);
    // A town's light on the air comes back from a tenth of the sky or so.
    let towns = world.lights.towns.iter().map(|town| town.glow_lux::<Scalar>(position.into()).get() * 0.01);
    let mut sums = [Spectrum::grey(towns.sum::<f32>() + super::GLIMMER_CD_M2); 2];
    for light in &world.lights.distant {
        let (mu_sun, cos_to_sun) = (up.dot(light.direction), direction.dot(light.direction));
        let [gas, aerosol] = sky.skylight.scattered(Sight { height_m, mu: up.dot(direction), mu_sun, cos_to_sun });
        let lux = light.tint * light.illuminance_lux;
        sums = [sums[0] + gas * lux, sums[1] + aerosol * lux];
    }
    if let Some(ambient) = &world.lights.ambient {
        // Its elevation here, and its bearing as the camera would give it.
        let local = Vec3::new(direction.x, up.dot(direction), direction.z);
        let [gas, aerosol] = ambient.scattered(height_m, local, sky.air.aerosol_g);
        sums = [sums[0] + gas, sums[1] + aerosol];
    }
    sums
}
