//! The wave trains at one time, as one camera resolves them.

use std::f32::consts::TAU;

use glam::{DVec2, Vec2};
use welkin_core::math::sin_cos_turns;
use welkin_core::sampling::hash;
use welkin_core::simd::{F, Scalar, Simd, U, V2, V3};

use super::Water;
use super::spectrum::Train;

// A train's columns. Places count from the camera.
/// Turns for each metre along x, and then along z.
const WAVE_VECTOR: usize = 0;
/// In turns: at the frame's own time, and what the whole shutter takes from that.
const PHASE: usize = 2;
const SWEEP: usize = 3;
const AMPLITUDE_M: usize = 4;
/// The envelope's place in its cells, along the train and across it, and its cells for each wavelength.
const ENVELOPE: usize = 5;
const PER_GROUP: usize = 7;
const LENGTH_M: usize = 8;
/// Beyond this it lifts the surface no more, and only tilts it.
const REACH_M: usize = 9;
/// Its weight among the waves that break, and the same turned back by [`FOAM_LAG`], as a complex number.
const BREAKING: usize = 10;
const LAGGED: usize = 11;
/// The standard deviation of this train and all that are shorter.
const REST_M: usize = 13;
const COLUMNS: usize = 14;

/// The envelope repeats after so many cells, which keeps its place precise.
const ENVELOPE_CELLS: u32 = 1024;
/// Of the real part of the envelope's noise.
const ENVELOPE_VARIANCE: f32 = 0.184;
/// A crest's length, over that of a group.
const CREST_SHARE: f32 = 0.7;
/// Old foam lies where waves broke so many of their periods ago.
const FOAM_LAG: f32 = 1.4;

/// The surface stays within so many standard deviations of its mean.
const HIGHEST: f32 = 3.6;

#[derive(Clone)]
pub struct Waves {
    rows: Vec<[f32; COLUMNS]>,
    choppiness: f32,
    pub deviation_m: f32,
    /// Of the waves that break.
    pub breaker_m: f32,
    /// The mean square of all slopes.
    pub roughness: f32,
    pub(super) pixel_radians: f32,
    /// A camera that a wave would bury rides over it: the sea sinks by so much below it, and by a quarter of that so far away.
    dip_m: [f32; 2],
}

/// The surface at a point, with all that a pixel there resolves.
#[derive(Clone, Copy)]
pub struct Undulation<S: Simd> {
    pub height_m: F<S>,
    pub slope: V2<S>,
    /// The share of the slopes' variance that is in that slope.
    pub resolved: F<S>,
    /// From the point to where its water is at rest.
    pub offset_m: V2<S>,
    /// The waves that break, in standard deviations: their height and its Hilbert transform. The second is that of a while ago.
    pub breakers: [V2<S>; 2],
}

/// One train at a point, in its amplitudes.
struct TrainSample<S: Simd> {
    /// The sinusoid and its Hilbert transform.
    wave: V2<S>,
    /// With its crests sharpened.
    height: F<S>,
    /// For each metre.
    slope: V2<S>,
}

impl Waves {
    /// The camera is at this x and z, and so high above the mean level.
    pub fn new(water: &Water, origin_m: DVec2, eye_m: f32, pixel_radians: f32) -> Self {
        /// A train lifts the surface while it is so many pixels long: one with much of the height, and one with little.
        const LIFTING_PIXELS: [f32; 2] = [3.0, 50.0];
        const MUCH: f32 = 0.03;
        /// No more trains than this do.
        const MOST_LIFTING: usize = 18;
        /// The waves that break are this share of the peak's length, up to a limit, within about so many octaves.
        const BREAKER_SHARE: f32 = 0.25;
        const LONGEST_BREAKER_M: f32 = 42.0;
        const BREAKER_OCTAVES: f32 = 1.25;
        /// The share of its height that a camera keeps above the water.
        const FREEBOARD: f32 = 0.6;

        let (trains, breaker_m) = (water.trains(), (BREAKER_SHARE * water.peak_length_m()).min(LONGEST_BREAKER_M));
        let variance_m2: f32 = trains.iter().map(|train| train.variance_m2).sum();
        let breaking = |train: &Train| {
            let octaves = libm::log2f(train.length_m / breaker_m) / BREAKER_OCTAVES;
            // The longer ones that they ride on help them to break.
            libm::expf(-0.5 * octaves * octaves) * train.slope_variance().sqrt()
        };
        let spread =
            (trains.iter().map(|train| breaking(train) * breaking(train)).sum::<f32>() * ENVELOPE_VARIANCE).sqrt();
        let lag_s = FOAM_LAG * (TAU * breaker_m / super::GRAVITY_M_S2).sqrt();
        let (mut rows, mut shorter_m2, mut reach_m) = (Vec::new(), variance_m2, f32::MAX);
        for train in &trains {
            let pixels = LIFTING_PIXELS[usize::from(shorter_m2 < MUCH * variance_m2)];
            reach_m = reach_m.min(train.length_m / (pixels * pixel_radians)) * f32::from(rows.len() < MOST_LIFTING);
            let rest_m = shorter_m2.max(0.0).sqrt();
            shorter_m2 -= train.variance_m2;
            let (vector, turns) = (train.toward / train.length_m, train.hertz() * water.time_s);
            let (along, across) = (origin_m.dot(vector.as_dvec2()), origin_m.dot(vector.perp().as_dvec2()));
            // Groups travel half as fast as their crests.
            let cells = DVec2::new(along - 0.5 * turns, across / f64::from(CREST_SHARE)) / f64::from(train.group);
            let cells = (cells + f64::from(train.seed) * DVec2::new(97.37, 41.61))
                .map(|at| at.rem_euclid(ENVELOPE_CELLS.into()));
            let weight = breaking(train) / (spread + 1e-20);
            let lag = sin_cos_turns(lag_s * train.hertz() as f32) * weight;
            let mut row = [0.0; COLUMNS];
            vector.write_to_slice(&mut row[WAVE_VECTOR..]);
            cells.as_vec2().write_to_slice(&mut row[ENVELOPE..]);
            Vec2::new(lag.y, lag.x).write_to_slice(&mut row[LAGGED..]);
            (row[PHASE], row[SWEEP]) = ((along - turns).rem_euclid(1.0) as f32, train.hertz() as f32 * water.shutter_s);
            (row[AMPLITUDE_M], row[PER_GROUP]) = ((train.variance_m2 / ENVELOPE_VARIANCE).sqrt(), 1.0 / train.group);
            (row[LENGTH_M], row[REACH_M], row[BREAKING], row[REST_M]) = (train.length_m, reach_m, weight, rest_m);
            rows.push(row);
        }
        let slopes: f32 = trains.iter().map(Train::slope_variance).sum();
        let mut waves = Self {
            rows,
            choppiness: water.choppiness,
            deviation_m: variance_m2.sqrt(),
            breaker_m,
            roughness: (water.roughness * water.gain * water.gain).max(slopes),
            pixel_radians,
            dip_m: [0.0, 0.5 * water.peak_length_m()],
        };
        let (below_m, clear_m) =
            (waves.height_m::<Scalar>(V3::splat(0.0), 0.0.into(), 0.0.into()).get(), FREEBOARD * eye_m.max(0.1));
        // The dip sets in smoothly, so that the camera does not seem to be jolted.
        let excess = ((below_m - eye_m + clear_m) / clear_m + 0.5).max(0.0);
        waves.dip_m[0] = clear_m * if excess < 1.0 { 0.5 * excess * excess } else { excess - 0.5 };
        waves
    }

    /// The lowest and the highest that the surface may be.
    pub fn range_m(&self) -> [f32; 2] {
        [-HIGHEST * self.deviation_m - self.dip_m[0], HIGHEST * self.deviation_m]
    }

    /// From the camera, beyond which the surface is level, or its height would not show in a picture.
    pub fn reach_m(&self, is_for_depth: bool) -> f32 {
        const LEAST_DEVIATION_PIXELS: f32 = 0.4;

        let seen_m =
            if is_for_depth { f32::MAX } else { self.deviation_m / (LEAST_DEVIATION_PIXELS * self.pixel_radians) };
        self.rows.first().map_or(0.0, |longest| longest[REACH_M].min(seen_m))
    }

    /// Above the mean level, below a point that counts from the camera. `time` runs from −½ to ½ while the shutter is open. The
    /// shortest trains are left out, as far as their standard deviation stays within `error_m`.
    #[inline(always)]
    pub fn height_m<S: Simd>(&self, p: V3<S>, time: F<S>, error_m: F<S>) -> F<S> {
        let distance_m = p.length();
        let [height_m, ..] = S::fold_rows(
            &self.rows,
            [0.0.into(), p.x, p.z],
            #[inline(always)]
            |row| distance_m.lt(row[REACH_M]) & error_m.lt(row[REST_M]),
            #[inline(always)]
            |[height_m, x, z], row| {
                let (at, amplitude_m) =
                    (V2::new(x, z), row[AMPLITUDE_M] * (2.0 - distance_m * 2.0 / row[REACH_M]).eased());
                let TrainSample { wave, height, .. } = self.train(&row, at, time);
                let at = self.bunched(&row, at, wave.y * amplitude_m);
                [height_m + height * amplitude_m, at.x, at.y]
            },
        );
        height_m.min(HIGHEST * self.deviation_m) - self.dip_m(p.xz())
    }

    /// `footprint_m` is a pixel's width, and `stretch` the way along which it is longer, by that many widths. `ruffle`
    /// multiplies the slopes of ripples.
    #[inline(always)]
    pub fn undulation<S: Simd>(
        &self,
        p: V2<S>,
        time: F<S>,
        footprint_m: F<S>,
        stretch: V2<S>,
        ruffle: F<S>,
    ) -> Undulation<S> {
        /// Ripples are shorter than about this.
        const RIPPLE_M: f32 = 1.5;
        /// A train has faded out where a footprint spans this share of its length.
        const GONE: f32 = 0.55;

        let zero = F::<S>::from(0.0);
        let [height_m, x, z, along, across, resolved, _, now_x, now_y, then_x, then_y] = S::fold_rows(
            &self.rows,
            [zero, p.x, p.y, zero, zero, zero, 1.0.into(), zero, zero, zero, zero],
            #[inline(always)]
            |row| footprint_m.lt(row[LENGTH_M] * GONE),
            #[inline(always)]
            |[height_m, x, z, along, across, resolved, squeeze, now_x, now_y, then_x, then_y], row| {
                let (at, vector) = (V2::new(x, z), V2::new(row[WAVE_VECTOR], row[WAVE_VECTOR + 1]));
                let TrainSample { wave, height, slope } = self.train(&row, at, time);
                let fineness = footprint_m / row[LENGTH_M] * (2.0 / GONE);
                let lengthwise = stretch.dot(vector).abs() * row[LENGTH_M] * 0.7 + stretch.length() * 0.3;
                let (shown, tilted) = ((2.0 - fineness).eased(), (2.0 - fineness * lengthwise.max(1.0)).eased());
                let (amplitude_m, steepness) = (row[AMPLITUDE_M] * shown, row[AMPLITUDE_M] * TAU / row[LENGTH_M]);
                let gust = F::from(1.0).lerp(ruffle, RIPPLE_M / (row[LENGTH_M] + RIPPLE_M));
                // Short waves crowd on the crests of long ones, and are steeper there.
                let slope =
                    V2::new(along, across) + slope * (row[AMPLITUDE_M] * tilted * gust * squeeze.clamp(0.5, 1.7));
                let at = self.bunched(&row, at, wave.y * amplitude_m);
                let now = V2::new(now_x, now_y) + wave * (row[BREAKING] * shown);
                let then = V2::new(then_x, then_y) + wave.rotated(V2::new(row[LAGGED], row[LAGGED + 1])) * shown;
                [
                    height_m + height * amplitude_m,
                    at.x,
                    at.y,
                    slope.x,
                    slope.y,
                    resolved + steepness * steepness * tilted * tilted,
                    squeeze + wave.x * steepness * shown * self.choppiness,
                    now.x,
                    now.y,
                    then.x,
                    then.y,
                ]
            },
        );
        Undulation {
            height_m,
            slope: V2::new(along, across),
            resolved: resolved * (ENVELOPE_VARIANCE / self.roughness.max(1e-12)),
            offset_m: V2::new(x, z) - p,
            breakers: [V2::new(now_x, now_y), V2::new(then_x, then_y)],
        }
    }

    /// The height below a point, and how far the waves there are past the least that break, in standard deviations.
    pub fn crest(&self, p: Vec2, footprint_m: f32, foam: f32) -> [f32; 2] {
        let sea = self.undulation::<Scalar>(
            p.into(),
            0.0.into(),
            footprint_m.max(0.1 * self.breaker_m).into(),
            V2::splat(0.0),
            1.0.into(),
        );
        [(sea.height_m - self.dip_m::<Scalar>(p.into())).get(), sea.breakers[0].x.get() - least_breaker(foam)]
    }

    #[inline(always)]
    fn dip_m<S: Simd>(&self, p: V2<S>) -> F<S> {
        let spread = p.dot(p) * (1.0 / (self.dip_m[1] * self.dip_m[1])) + 1.0;
        self.dip_m[0] / (spread * spread)
    }

    /// Water runs toward a crest, as in Gerstner's wave. This is where the shorter trains are read.
    #[inline(always)]
    fn bunched<S: Simd>(&self, row: &[F<S>; COLUMNS], at: V2<S>, lag_m: F<S>) -> V2<S> {
        const GAIN: f32 = 1.6;

        at + V2::new(row[WAVE_VECTOR], row[WAVE_VECTOR + 1]) * (lag_m * row[LENGTH_M] * (GAIN * self.choppiness))
    }

    #[inline(always)]
    fn train<S: Simd>(&self, row: &[F<S>; COLUMNS], at: V2<S>, time: F<S>) -> TrainSample<S> {
        /// A cusp is the mean less 2 √(sin²(θ/2) + rounding), over the amplitude of its first harmonic.
        const ROUNDING: f32 = 0.03;
        const CUSP_MEAN: f32 = 1.352;
        const CUSP_HARMONIC: f32 = 0.762;
        /// Added to the square of the envelope, or a crest would end in a crease where that vanishes.
        const LEAST_SQUARE: f32 = 0.03;

        let vector = V2::new(row[WAVE_VECTOR], row[WAVE_VECTOR + 1]);
        let (along, across) = (at.dot(vector), at.dot(vector.perp()) * (1.0 / CREST_SHARE));
        let (envelope, by_along, by_across) =
            envelope(V2::new(along, across) * row[PER_GROUP] + V2::new(row[ENVELOPE], row[ENVELOPE + 1]));
        let carrier = V2::of_turns(along + row[PHASE] - time * row[SWEEP]);
        let (wave, size) = (envelope.rotated(carrier), (envelope.dot(envelope) + LEAST_SQUARE).sqrt());
        let (root, cusp) = ((size * (size * (0.5 + ROUNDING) - wave.x * 0.5)).sqrt(), self.choppiness / CUSP_HARMONIC);
        let height = wave.x * (1.0 - self.choppiness) + (size * CUSP_MEAN - root * 2.0) * cusp;

        // Gradients are along the train and across it, for each wavelength.
        let per_cell = V2::new(1.0, 1.0 / CREST_SHARE) * row[PER_GROUP];
        let of_wave = V2::new(by_along.rotated(carrier).x, by_across.rotated(carrier).x).times(per_cell)
            - V2::new(wave.y * TAU, 0.0);
        let of_size = V2::new(envelope.dot(by_along), envelope.dot(by_across)).times(per_cell) * (1.0 / size);
        let of_root =
            (of_size * (size * (1.0 + 2.0 * ROUNDING) - wave.x * 0.5) - of_wave * (size * 0.5)) * (0.5 / (root + 1e-9));
        let slope = of_wave * (1.0 - self.choppiness) + (of_size * CUSP_MEAN - of_root * 2.0) * cusp;
        TrainSample { wave, height, slope: slope.rotated(vector) }
    }
}

/// The height from which crests break, in standard deviations, for this share of foam. They are taken as Gaussian.
pub fn least_breaker(foam: f32) -> f32 {
    (-2.0 * libm::logf(0.75 * foam)).sqrt() - 0.55
}

/// Complex value noise, and its derivatives along both axes.
#[inline(always)]
fn envelope<S: Simd>(at: V2<S>) -> (V2<S>, V2<S>, V2<S>) {
    let (x, y, f) = (at.x.floor().int(), at.y.floor().int(), V2::new(at.x.fract(), at.y.fract()));
    let (a, b, c, d) = (corner(x, y), corner(x + 1, y), corner(x, y + 1), corner(x + 1, y + 1));
    let (fade, rate) = (f.times(f).times(V2::splat(3.0) - f * 2.0), f.times(V2::splat(1.0) - f) * 6.0);
    let (near, far) = (a.lerp(b, fade.x), c.lerp(d, fade.x));
    (near.lerp(far, fade.y), (b - a).lerp(d - c, fade.y) * rate.x, (far - near) * rate.y)
}

/// Both parts run from −1 to 1.
#[inline(always)]
fn corner<S: Simd>(x: U<S>, y: U<S>) -> V2<S> {
    let bits = hash((x & (ENVELOPE_CELLS - 1)) ^ (y << 22));
    V2::new(bits.float(), (bits << 16).float()) * (1.0 / 2_147_483_648.0)
}
