//! Wave clouds. Air flows through them, and each moist stratum makes a lens at the wave's crest.

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::math::lerp;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::cloud::{Hero, HeroForm};
use welkin_optics::span::Span;
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures, skin};
use crate::curves::ramp;

/// Of the air, through them.
const FLOW_M_S: f64 = 12.0;

struct Lens {
    centre: Vec3,
    /// Its y is half its thickness.
    radii: Vec3,
    /// How far its rim hangs below its middle.
    arch: f32,
}

pub struct Lenses {
    lenses: Vec<Lens>,
    /// The thickness of the thickest, which sizes the noise.
    size_m: f32,
    presence: f32,
    detail: f32,
    strata: Octaves,
    wisps: Octaves,
}

impl Lenses {
    /// In that thickness: the most that noise adds.
    const BULGE: f32 = 0.8;

    pub fn new(hero: &Hero, detail: f32, time_s: f64) -> Self {
        /// Lee waves: their wavelength in the clouds' widths, and the size and the plates of each crest's stack.
        const WAVELENGTH: f32 = 1.5;
        const CRESTS: [(f32, u32); 3] = [(1.0, 4), (0.75, 2), (0.5, 1)];

        let (random, radius, height) = (&mut Random::keyed([hero.seed, 5]), hero.width_m / 2.0, hero.height_m);
        let mut lenses = Vec::new();
        let mut stack = |foot: Vec3, size: f32, plates: u32, arch: f32| {
            for plate in 0..plates {
                let up = (plate as f32 + 0.5) / plates as f32;
                let own = size * radius * lerp(1.1, 0.55, up * up) * Span(0.62, 1.05).sample(random);
                let half = size * height / plates.max(2) as f32 * Span(0.3, 0.66).sample(random);
                let [x, z] = [(); 2].map(|()| random.between(-0.24 * size * radius, 0.24 * size * radius));
                let radii = Vec3::new(own, half, own * Span(0.9, 1.25).sample(random));
                lenses.push(Lens {
                    centre: foot + Vec3::new(x, up * size * height, z),
                    radii,
                    arch: arch * own * own / radius,
                });
            }
        };
        match hero.form {
            HeroForm::Cap => stack(Vec3::NEG_Y * (0.35 * height), 1.3, 2, 0.3),
            HeroForm::LeeWaves => {
                for (crest, (size, plates)) in (1..).zip(CRESTS) {
                    stack(Vec3::new(WAVELENGTH * hero.width_m * (crest as f32 - 0.3), height, 0.0), size, plates, 0.05);
                }
            }
            _ => stack(Vec3::ZERO, 1.0, 4 + hero.seed % 2, 0.04),
        }
        let size_m = 2.0 * lenses.iter().map(|lens| lens.radii.y).fold(0.0, f32::max);
        let flow = DAffine3::from_translation(DVec3::NEG_X * (FLOW_M_S * time_s));
        Self {
            lenses,
            size_m,
            presence: hero.presence(),
            detail,
            strata: Octaves::new(hero.seed, 33, Vec3::new(4.0 * radius, size_m, 1.6 * radius), flow, DVec3::ZERO),
            wisps: Octaves::new(hero.seed, 36, Vec3::new(0.7 * radius, size_m, 0.4 * radius), flow, DVec3::ZERO),
        }
    }
}

impl Form for Lenses {
    fn bounds(&self) -> [Vec3; 2] {
        let around = |lens: &Lens| {
            let reach = lens.radii * Vec3::new(1.7, 1.0, 1.7) + Self::BULGE * self.size_m;
            [lens.centre - reach - Vec3::Y * (2.0 * lens.arch), lens.centre + reach]
        };
        self.lenses.iter().map(around).fold([Vec3::MAX, Vec3::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [(18.0 / self.size_m).min(0.1), 0.06 * self.size_m]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        // Of the nearest: the distance, the height in its own stratum, and how far downwind the point is in its radii.
        let (mut nearest, mut stratum, mut downwind) = (F::<S>::from(f32::MAX), p.y, F::from(0.0));
        for &Lens { centre, radii, arch } in &self.lenses {
            let (x, z) = ((p.x - centre.x) * (1.0 / radii.x), (p.z - centre.z) * (1.0 / radii.z));
            let square = x * x + z * z;
            let height = p.y - centre.y + square.min(2.0) * arch;
            // Its top is fuller than its underside.
            let own = (height * 0.8).max(height * -1.9) + (square.min(square.sqrt() * 2.0) - 1.0) * radii.y;
            let is_nearer = own.lt(nearest);
            (nearest, stratum, downwind) =
                (nearest.min(own), (height + centre.y).when(is_nearer, stratum), x.when(is_nearer, downwind));
        }
        let nearest = nearest + (1.0 - self.presence) * self.size_m;
        let gap = nearest - 0.5 * Self::BULGE * self.size_m;
        let near = gap.lt(0.0);
        if !near.any() {
            return (0.0.into(), gap * 0.7);
        }
        let along = V3 { y: stratum, ..p };
        let strata =
            textures.wisp(&self.strata, along) + textures.finer(&self.strata, along, 0.45, near, detail) * self.detail;
        // It condenses cleanly upwind, and frays where it evaporates.
        let fraying = ramp(-0.2, 1.1, downwind) * 0.05 + 0.008;
        let wisps =
            textures.wisp(&self.wisps, p) * 0.6 + textures.finer(&self.wisps, p, 0.6, near, detail) * self.detail;
        let distance = nearest + (strata * 0.045 + wisps * fraying) * self.size_m;
        (
            skin(distance, (fraying * 2.5 + 0.07) * self.size_m, gap).when(near, 0.0),
            (distance * 0.3).when(near, gap * 0.7),
        )
    }
}
