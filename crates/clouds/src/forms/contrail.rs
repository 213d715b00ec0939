//! A contrail. It starts as two threads in the wing's vortices, which sink and pinch into a row of pendants (Crow, AIAA Journal 8,
//! 1970). Then shear spreads it, and it thins and breaks up. Sizes follow Schumann and Heymsfield, Meteorological Monographs 58
//! (2017).

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::simd::{F, Simd, V3};
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures};
use crate::curves::{ramp, wave};

/// Its radius when new, what that gains each second, across and up, and the age that halves those gains.
const FIRST_RADIUS_M: f32 = 20.0;
const SPREADING_M_S: [f32; 2] = [0.85, 0.55];
const SLOWING_S: [f32; 2] = [3000.0, 350.0];
/// How far the wake sinks, and the age at which it has gone half of that.
const SINKING_M: f32 = 150.0;
const SINKING_S: f32 = 90.0;
/// How far turbulence has bent it at a great age, for each deviation of noise.
const MEANDER_M: f32 = 190.0;
/// Between the pendants.
const CROW_WAVELENGTH_M: f32 = 400.0;
/// In its radii. Nothing is farther out.
const REACH: f32 = 2.0;

struct Segment {
    start: Vec3,
    /// A unit vector, and a level one across it.
    along: Vec3,
    across: Vec3,
    length_m: f32,
    /// From the path's start to its own.
    flown_m: f32,
    ages_s: [f32; 2],
}

pub struct Trail {
    segments: Vec<Segment>,
    life_s: f32,
    width: f32,
    meanders: Octaves,
    puffs: Octaves,
}

impl Trail {
    /// From its points, each with its age.
    pub fn new(points: &[(Vec3, f32)], life_s: f32, width: f32, seed: u32, time_s: f64) -> Self {
        let mut flown_m = 0.0;
        let segment = |ends: &[(Vec3, f32)]| {
            let (along, length_m) = (ends[1].0 - ends[0].0).normalize_and_length();
            let across = along.cross(Vec3::Y).normalize_or(Vec3::X);
            flown_m += length_m;
            Segment {
                start: ends[0].0,
                along,
                across,
                length_m,
                flown_m: flown_m - length_m,
                ages_s: [ends[0].1, ends[1].1],
            }
        };
        let noise = |first, lump_m, life_s: f64| {
            Octaves::new(seed, first, lump_m, DAffine3::IDENTITY, DVec3::Y * (time_s / life_s))
        };
        Self {
            segments: points.windows(2).filter(|ends| ends[0].0 != ends[1].0).map(segment).collect(),
            life_s,
            width,
            meanders: noise(39, Vec3::splat(9000.0), 6000.0),
            puffs: noise(42, Vec3::new(520.0, 700.0, 520.0), 900.0),
        }
    }

    fn length_m(&self) -> f32 {
        self.segments.last().map_or(0.0, |last| last.flown_m + last.length_m)
    }

    /// Across and up.
    #[inline(always)]
    fn radii_m<S: Simd>(&self, age: F<S>) -> [F<S>; 2] {
        let across = age * SPREADING_M_S[0] / (age * (1.0 / SLOWING_S[0]) + 1.0);
        let up = age * SPREADING_M_S[1] / (age * (1.0 / SLOWING_S[1]) + 1.0);
        [(across + FIRST_RADIUS_M) * self.width, (up + 0.6 * FIRST_RADIUS_M) * self.width]
    }
}

impl Form for Trail {
    fn bounds(&self) -> [Vec3; 2] {
        let oldest_s = self.segments.iter().map(|segment| segment.ages_s[0]).fold(0.0, f32::max).min(self.life_s);
        let [across, up] =
            self.radii_m::<welkin_core::simd::Scalar>(oldest_s.into()).map(|radius| REACH * radius.get());
        let reach = Vec3::new(across, up, across) + 3.0 * MEANDER_M + SINKING_M;
        let ends = self.segments.iter().flat_map(|own| [own.start, own.start + own.along * own.length_m]);
        ends.fold([Vec3::MAX, Vec3::MIN], |[low, high], end| [low.min(end - reach), high.max(end + reach)])
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [0.06 / self.width, 10.0 * self.width]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        let (zero, mut nearest) = (F::<S>::from(0.0), F::<S>::from(f32::MAX));
        let (mut age, mut flown, mut side, mut offset) = (zero, zero, zero, p);
        for segment in &self.segments {
            let from_start = p - segment.start;
            let along = from_start.dot(segment.along).clamp(0.0, segment.length_m);
            let own = from_start - V3::from(segment.along) * along;
            let is_nearer = own.dot(own).lt(nearest);
            let own_age = along * ((segment.ages_s[1] - segment.ages_s[0]) / segment.length_m) + segment.ages_s[0];
            (nearest, age, flown) = (
                nearest.min(own.dot(own)),
                own_age.when(is_nearer, age),
                (along + segment.flown_m).when(is_nearer, flown),
            );
            (side, offset) = (own.dot(segment.across).when(is_nearer, side), own.when(is_nearer, offset));
        }
        let held = age.clamp(0.0, self.life_s);
        let ([wide, tall], sunk, bent) =
            (self.radii_m(held), held / (held + SINKING_S) * SINKING_M, held / (held + 700.0) * MEANDER_M);
        let gap = nearest.sqrt() - wide * REACH - sunk - bent * 3.0;
        let near = gap.lt(0.0) & age.gt(0.0) & age.lt(self.life_s);
        if !near.any() {
            return (zero, gap * 0.8);
        }
        let on_path = p - offset;
        let (meander, moisture) = (
            textures.wisp(&self.meanders, on_path),
            textures.wisp(&self.meanders, on_path * 0.6 + Vec3::splat(7000.0)),
        );
        let puffs = textures.wisp(&self.puffs, p) * 0.8 + textures.finer(&self.puffs, p, 0.7, near, detail);
        let rise = offset.y + sunk - moisture * bent * 0.4;
        // Shear slides its top aside.
        let side = side - meander * bent - rise * ramp(100.0, 900.0, held) * 1.2;
        let pendant =
            (wave(flown * (1.0 / CROW_WAVELENGTH_M) + meander * 1.5 + puffs * 0.08) + 1.0) * ramp(25.0, 110.0, held);
        let threads = ramp(22.0, 4.0, held);
        let across = (side.abs() - threads * wide * 0.7) / (wide * (1.0 - threads * 0.55));
        let up = rise / (tall * (pendant * 0.35 + 0.65).when(rise.lt(0.0), 0.75));
        let out = (across * across + up * up).sqrt();
        let worn = held * (1.0 / self.life_s);
        let tatters = textures.wisp(&self.meanders, p * 3.7) * ramp(200.0, 1200.0, held) * 0.25;
        let inside =
            1.15 - out + puffs * (ramp(0.0, 160.0, held) * 0.16 + 0.05) + tatters + (moisture * 0.55 - 1.3) * worn;
        let ice = (FIRST_RADIUS_M * self.width / tall).min(1.0) * (FIRST_RADIUS_M * self.width / wide).sqrt().sqrt();
        let ends = ramp(0.1, 1.2, held)
            * ramp(1.0, 0.6, worn)
            * (flown.min(self.length_m() - flown) / (wide * 8.0)).clamp(0.0, 1.0)
            * (gap * -0.05).min(1.0);
        let inside = (inside * 1.3).clamp(0.0, 1.0);
        ((inside * inside * ice * ends).when(near, 0.0), ((out - REACH) * tall * 0.3).when(near, gap * 0.8))
    }
}
