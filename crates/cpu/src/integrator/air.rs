//! The air along each flight. Its columns are integrated, not tracked, so it dims all bands at once without noise,
//! and the point at which a path scatters can be drawn toward wherever the air is lit.

use welkin_core::color::Spectrum;
use welkin_core::math::planet::{Chord, FAR_M};
use welkin_core::sampling::{Dimension, Random};
use welkin_core::simd::{F, M, MAX_LANES, Simd, U, V3, chunks};
use welkin_optics::atmosphere::{AirDensities, ChordPartition, TOP_M};
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::clear_sky::UNTABULATED_RETURN_PER_SR;
use welkin_trace::kind;
use welkin_trace::sky::Sky;
use welkin_trace::world::World;

use super::{
    DEPTH, DIRECTION, DISTANCE, Integrator, KIND, PIXEL_KEY, POSITION, PathTracer, STATE, Sampler, Stream, THROUGHPUT,
};

const PIECES: usize = 12;

/// The band whose transmittance stands for all in choosing a point: a red one, which reaches far.
const STEERING_BAND: usize = 5;

/// Roughly that band's extinction by gas at sea level.
const GAS_PER_M: f32 = 5e-6;

/// The least probability that a path scatters in the air, where it would otherwise escape to an infinite light.
const LEAST_SCATTERING_BEFORE_SPACE: f32 = 0.4;

/// The share of the recording camera rays that branch. The light in the air is smooth, so it needs few records.
const RECORDED_BRANCHES: f32 = 0.25;

/// Of light that has scattered more than once, over the aerosol's own.
const DIFFUSE_ASYMMETRY: f32 = 0.9;

/// Vectors of flights whose points go to the lights at once. Those of the widest must fit in a queue.
const BATCH_VECTORS: usize = 16;

/// The part of a vector of flights that is in the air.
struct AirSegment<S: Simd> {
    sampler: Sampler<S>,
    origin: V3<S>,
    direction: V3<S>,
    /// From the start of the flight to the origin.
    skipped_m: F<S>,
    chord: Chord<S>,
    pieces: ChordPartition<S>,
}

type Lanes = [f32; MAX_LANES];

/// A vector of flights' air, and a point in each.
struct AirSample<S: Simd> {
    columns: [Lanes; 3],
    distance_m: Lanes,
    columns_before: [Lanes; 3],
    /// Of gas and aerosol at the point, over the pdf with which it was drawn.
    scatterers: [Lanes; 2],
    altitude_m: Lanes,
    position: V3<S>,
    /// The light that the flight is likely to find in the air, over that at its start.
    promise: Lanes,
    /// For choosing whether to scatter, and off what.
    choices: [Lanes; 2],
}

/// What the lights say of a vector of such points.
struct Lighting {
    position: [Lanes; 3],
    /// Of gas and aerosol, toward the light that each chose.
    phases: [Lanes; 2],
    /// A guess at what each returns of the lights that the sky's tables lack.
    untabulated_cd_m2: [Lanes; 2],
}

impl PathTracer {
    pub(super) fn cross_air<S: Simd>(&mut self, integrator: &Integrator) {
        let Some(sky) = &integrator.world.sky else { return };
        let (mut segments, mut crossings) = (Vec::with_capacity(BATCH_VECTORS), Vec::with_capacity(BATCH_VECTORS));
        S::enable(
            #[inline(always)]
            || {
                self.pick_flights::<S>(sky);
                let len = self.in_air.drain();
                for first in (0..len).step_by(BATCH_VECTORS * S::LANES) {
                    let count = (len - first).min(BATCH_VECTORS * S::LANES);
                    segments.clear();
                    for at in chunks::<S>(count) {
                        segments.push(
                            self.segment(self.in_air.get::<S>(0, first + at).bits().when(M::within(at, count), 0)),
                        );
                    }
                    self.fluence_at_knots(integrator.world, sky, &segments);
                    crossings.clear();
                    for (number, segment) in segments.iter().enumerate() {
                        crossings.push(self.crossing(sky, segment, number * (PIECES + 1) * S::LANES));
                    }
                    self.scatter_in_air(integrator, sky, (first, count), &segments, &crossings);
                }
            },
        );
    }

    /// Fills `points` with the fluence at the knots of the first segment, then at those of the next.
    #[inline(always)]
    fn fluence_at_knots<S: Simd>(&mut self, world: &World, sky: &Sky, segments: &[AirSegment<S>]) {
        self.points.clear();
        for segment in segments {
            for knot in 0..=PIECES {
                let t = segment.pieces.knot(knot as f32 / PIECES as f32);
                let position = segment.origin + segment.direction * t;
                let [twilight, rest] = world.lights.tabulated_fluence(sky, position, segment.chord.altitude_at(t));
                self.points.push_all(position, rest, twilight);
            }
        }
        world.lights.add_untabulated_fluence(&mut self.points, 1.0);
    }

    /// For `count` of the flights in the air, from the `first`.
    #[inline(always)]
    fn scatter_in_air<S: Simd>(
        &mut self,
        integrator: &Integrator,
        sky: &Sky,
        (first, count): (usize, usize),
        segments: &[AirSegment<S>],
        crossings: &[AirSample<S>],
    ) {
        let world = integrator.world;
        world.lights.sample::<S>(
            &mut self.light_samples,
            count,
            #[inline(always)]
            |at| -> (V3<S>, Random<S>) {
                (crossings[at / S::LANES].position, segments[at / S::LANES].sampler.light_random())
            },
        );
        self.points.clear();
        for crossing in crossings {
            self.points.push_all(crossing.position, 0.0.into(), 0.0.into());
        }
        world.lights.add_untabulated_fluence(&mut self.points, UNTABULATED_RETURN_PER_SR);
        for (at, (segment, crossing)) in chunks::<S>(count).zip(segments.iter().zip(crossings)) {
            let (sample, p) = (self.light_samples.get::<S>(at).1, crossing.position);
            let (cos, untabulated_cd_m2) = (sample.direction.dot(segment.direction), self.points.value::<S>(at));
            // Aerosol sends a town's light on forward, though it has scattered before. The lobe is Henyey and Greenstein's.
            let g = DIFFUSE_ASYMMETRY * sky.air.aerosol_g;
            let spread = 1.0 + g * g - cos * (2.0 * g);
            let lobe = ((1.0 - g * g) / (spread * spread.sqrt())).when(sample.distance_m.lt(FAR_M), 1.0);
            let lighting = Lighting {
                position: [p.x.lanes(), p.y.lanes(), p.z.lanes()],
                phases: [
                    world.phases.eval((kind::RAYLEIGH * TRUNCATIONS as u32).into(), cos).lanes(),
                    world.phases.eval((kind::AEROSOL * TRUNCATIONS as u32).into(), cos).lanes(),
                ],
                untabulated_cd_m2: [untabulated_cd_m2.lanes(), (untabulated_cd_m2 * lobe).lanes()],
            };
            for lane in M::<S>::within(at, count).lanes() {
                self.apply_air(integrator, sky, first + at + lane, crossing, &lighting, lane);
            }
        }
    }

    /// Most flights are a few metres inside a cloud. They see the air only now and then, that much more strongly.
    #[inline(always)]
    fn pick_flights<S: Simd>(&mut self, sky: &Sky) {
        let majorant_per_m = sky.majorant_per_m();
        for at in chunks::<S>(self.pool.len()) {
            let sampler = self.sampler::<S>(at);
            let chance =
                F::from(1.0).when(sampler.is_first(), (self.pool.get(DISTANCE, at) * (2.0 * majorant_per_m)).min(1.0));
            let picked = M::within(at, self.pool.len()) & sampler.random(Stream::AirTest).unit().lt(chance);
            self.in_air.push(picked, [(U::lane_numbers() + at as u32).as_float(), chance]);
        }
    }

    #[inline(always)]
    fn segment<S: Simd>(&self, paths: U<S>) -> AirSegment<S> {
        let sampler = self.picked_sampler(paths);
        let (origin, direction) = (self.pick3(POSITION, paths), self.pick3(DIRECTION, paths));
        let (enter, leave) = Chord::new(origin, direction).crossings(TOP_M);
        let length = (leave.min(self.pick(DISTANCE, paths)) - enter.max(0.0)).max(0.0);
        // Measuring from where the ray enters the air keeps a camera in orbit precise.
        let skipped = enter.max(0.0).when(length.gt(0.0), 0.0);
        let origin = origin + direction * skipped;
        let chord = Chord::new(origin, direction);
        AirSegment {
            sampler,
            origin,
            direction,
            skipped_m: skipped,
            chord,
            pieces: ChordPartition::new(chord, 0.0.into(), length),
        }
    }

    /// The fluence at the segment's knots is in the points from `first_point` on.
    #[inline(always)]
    fn crossing<S: Simd>(&self, sky: &Sky, segment: &AirSegment<S>, first_point: usize) -> AirSample<S> {
        let &AirSegment { sampler, origin, direction, skipped_m: skipped, chord, ref pieces } = segment;
        // Each piece is weighed by the light that it scatters and the share of that which gets back.
        let (mut columns, mut sums) = ([AirDensities::none(); PIECES + 1], [F::from(0.0); PIECES + 1]);
        let (mut near, mut near_fluence, mut transmittance) = (F::from(0.0), F::from(0.0), F::from(1.0));
        let mut first_fluence = F::from(1.0);
        for knot in 0..=PIECES {
            let far = pieces.knot(knot as f32 / PIECES as f32);
            let point = first_point + knot * S::LANES;
            let fluence = self.points.own::<S>(point) + self.points.value(point);
            if knot > 0 {
                columns[knot] = columns[knot - 1].plus_stretch(chord, near, far);
                let gas = columns[knot].0[0];
                let beyond = (-sky.air.band_extinction(STEERING_BAND, columns[knot].scatterers())).exp();
                // The columns stand in where the air is too thin for the transmittances to differ.
                let stopped = (transmittance - beyond).max((gas - columns[knot - 1].0[0]) * beyond * GAS_PER_M);
                sums[knot] = sums[knot - 1] + stopped * (fluence + near_fluence);
                transmittance = beyond;
            } else {
                first_fluence = fluence;
            }
            (near, near_fluence) = (far, fluence);
        }

        let mut random = sampler.random(Stream::Air);
        let target = sampler.stratified(Dimension::AirDistance, random.unit()) * sums[PIECES];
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
        let start = sky.air.band_extinction(STEERING_BAND, AirDensities::at(chord.altitude_at(from)).scatterers());
        let end = sky.air.band_extinction(STEERING_BAND, AirDensities::at(chord.altitude_at(to)).scatterers());
        let fall = (((start + 1e-20) / (end + 1e-20)).ln() + (start + end) * (to - from) * 0.5).clamp(-3.0, 3.0);
        let fall = fall.when(fall.abs().gt(0.02), 0.02);
        let drop = 1.0 - (-fall).exp();
        let left = 1.0 - drop * ((target - below) / share).clamp(0.0, 1.0);
        let t = from.lerp(to, (-left.ln() / fall).clamp(0.0, 1.0));
        let inverse_pdf = (to - from) * (sums[PIECES] / share) * drop / (fall * left);
        let altitude = chord.altitude_at(t);
        let AirDensities([gas, aerosol, _]) = AirDensities::at(altitude);
        let (AirDensities(all), AirDensities(before)) = (columns[PIECES], before.plus_stretch(chord, from, t));
        AirSample {
            columns: [all[0].lanes(), all[1].lanes(), all[2].lanes()],
            distance_m: (skipped + t).lanes(),
            columns_before: [before[0].lanes(), before[1].lanes(), before[2].lanes()],
            scatterers: [(gas * inverse_pdf).lanes(), (aerosol * inverse_pdf).lanes()],
            altitude_m: altitude.lanes(),
            position: origin + direction * t,
            promise: (sums[PIECES] / (first_fluence * 2.0)).lanes(),
            choices: [random.unit().lanes(), random.unit().lanes()],
        }
    }

    /// A camera ray both scatters and goes on. A later flight does one or the other.
    #[inline(always)]
    fn apply_air<S: Simd>(
        &mut self,
        integrator: &Integrator,
        sky: &Sky,
        flight: usize,
        all: &AirSample<S>,
        lighting: &Lighting,
        lane: usize,
    ) {
        let (path, chance) = (self.in_air[0][flight].to_bits() as usize, self.in_air[1][flight]);
        let three = |columns: &[Lanes; 3]| [columns[0][lane], columns[1][lane], columns[2][lane]];
        let transmittance = sky.air.extinction(three(&all.columns)).transmittance();
        let transmittance =
            if chance < 1.0 { Spectrum::ONE - (Spectrum::ONE - transmittance) / chance } else { transmittance };
        let (state, first) = (self.state_of(path), self.pool[DEPTH][path] == 0.0);
        let throughput = self.states[state].throughput[0];
        let mut probability = 1.0;
        if !first {
            probability = 1.0 - (throughput * transmittance).sum() / (throughput.sum() + 1e-30);
            if self.pool[KIND][path].to_bits() == kind::NOTHING {
                // Space is dark, or else may be no brighter than the air.
                probability = probability.max(if integrator.world.lights.ambient.is_none() {
                    1.0
                } else {
                    LEAST_SCATTERING_BEFORE_SPACE
                });
            }
            if all.choices[0][lane] >= probability {
                return self.attenuate(path, transmittance / (1.0 - probability));
            }
        }

        let reaching = sky.air.extinction(three(&all.columns_before)).transmittance() / (probability * chance);
        let gas = sky.air.rayleigh * reaching * all.scatterers[0][lane];
        let aerosol = sky.air.aerosol_scattering * reaching * all.scatterers[1][lane];
        let scattered = (throughput * (gas + aerosol)).sum();
        let (branch, grey) = if first {
            let is_wanted = !integrator.is_recording() || all.choices[0][lane] < RECORDED_BRANCHES;
            let branch = (is_wanted && scattered > 1e-20).then(|| self.pool.duplicate(path));
            self.states[state].throughput[0] = transmittance;
            let Some(branch) = branch else { return };
            self.pool[STATE][branch] = f32::from_bits(state as u32 + 1);
            self.pool[PIXEL_KEY][branch] = f32::from_bits(!self.pool[PIXEL_KEY][branch].to_bits());
            (branch, 1.0)
        } else {
            // In twilight the point is in thin, bright air. Roulette must not take its small throughput for small importance.
            let importance = (all.promise[lane] / (probability * chance)).min(1.0);
            (path, (scattered / (throughput.sum() + 1e-30)).max(if scattered > 0.0 { importance } else { 0.0 }))
        };

        let gas_probability = (throughput * gas).sum() / (scattered + 1e-30);
        let (kind, onward) = if all.choices[1][lane] <= gas_probability {
            (kind::RAYLEIGH, gas / gas_probability)
        } else {
            (kind::AEROSOL, aerosol / (1.0 - gas_probability))
        };
        self.pool[THROUGHPUT][branch] *= grey;
        self.pool[DISTANCE][branch] = all.distance_m[lane];
        self.pool[KIND][branch] = f32::from_bits(kind);
        let (state, direction) = (self.state_of(branch), self.vector(DIRECTION, branch));
        let state = &mut self.states[state];
        let throughput = throughput * state.sky_light(integrator.world) / (grey + 1e-30);
        state.throughput =
            [throughput * onward, throughput * (gas * lighting.phases[0][lane] + aerosol * lighting.phases[1][lane])];
        if !integrator.is_unbiased() {
            let (position, untabulated_cd_m2) =
                (three(&lighting.position).into(), lighting.untabulated_cd_m2.map(|own| own[lane]));
            let [off_gas, off_aerosol] =
                integrator.world.clear_sky_inscatter(sky, position, all.altitude_m[lane], direction, untabulated_cd_m2);
            state.skylight = throughput * (gas * off_gas + aerosol * off_aerosol);
        }
    }
}
