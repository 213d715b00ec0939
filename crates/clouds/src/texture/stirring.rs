//! Turbulence without a solver. Points are carried through one shear wave after another, each of which keeps volume, and
//! gather a scalar on the way (after Pierrehumbert's random sine flow, and Rosales and Meneveau's Lagrangian map). Large
//! waves draw out what small ones made, and small ones wrinkle what large ones made, as in real cloud.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Simd, chunks};
use welkin_optics::span::Span;

use crate::curves::{WAVE_POWER, wave};

#[derive(Clone, Copy)]
pub struct Spectrum {
    pub waves: usize,
    /// The least and the most, in cycles along the edge of the unit cube. The waves are spread evenly in the logarithm.
    pub wavenumbers: [f32; 2],
    /// The shear of each wave.
    pub strain: f32,
    /// The scalar's amplitude falls with this power of the wavenumber. Kolmogorov's is a third.
    pub slope: f32,
}

struct ShearWave {
    /// Whole numbers, so that the cube repeats.
    wavevector: Vec3,
    phase: f32,
    displacement: Vec3,
    scalar: f32,
}

pub struct Stirring(Vec<ShearWave>);

impl Stirring {
    pub fn in_space(spectrum: Spectrum, seed: u32) -> Self {
        Self::new(spectrum, seed, 0.0, 1.0, |random| {
            let mut any = || {
                let (up, around) = (random.between(-1.0, 1.0), Vec2::from_angle(random.between(0.0, TAU)));
                (around * (1.0 - up * up).sqrt()).extend(up)
            };
            [any(), any()]
        })
    }

    /// In x and y. `turnovers` is the clock, in the lives of the largest eddies. With a `mixing` of 0 all large waves act after
    /// all small ones, which gives long smooth strands.
    pub fn in_plane(spectrum: Spectrum, seed: u32, turnovers: f64, mixing: f32) -> Self {
        Self::new(spectrum, seed, turnovers, mixing, |random| {
            [Vec2::from_angle(random.between(0.0, TAU)).extend(0.0), Vec3::Z]
        })
    }

    fn new(
        Spectrum { waves, wavenumbers: [least, most], strain, slope }: Spectrum,
        seed: u32,
        turnovers: f64,
        mixing: f32,
        directions: impl Fn(&mut Random<welkin_core::simd::Scalar>) -> [Vec3; 2],
    ) -> Self {
        let shear_wave = |number: usize| {
            let (random, share) = (&mut Random::keyed([seed, number as u32]), (number as f32 + 0.5) / waves as f32);
            let [along, other] = directions(random);
            let wavevector = (along * least * libm::powf(most / least, share)).round();
            let wavenumber = wavevector.length();
            // Small eddies turn over sooner, by Kolmogorov's two thirds.
            let frequency = libm::powf(wavenumber / least, 2.0 / 3.0) * random.between(-1.0, 1.0);
            let wave = ShearWave {
                wavevector,
                phase: (turnovers * f64::from(frequency)).fract() as f32 + random.between(0.0, 1.0),
                displacement: wavevector.cross(other).normalize_or_zero() * strain / (TAU * wavenumber),
                scalar: libm::powf(wavenumber, -slope),
            };
            (Span(share, random.between(0.0, 1.0)).lerp(mixing), wave)
        };
        let mut waves: Vec<_> = (0..waves).map(shear_wave).collect();
        waves.sort_by(|a, b| a.0.total_cmp(&b.0));
        let deviation = waves.iter().map(|(_, wave)| wave.scalar * wave.scalar * WAVE_POWER).sum::<f32>().sqrt();
        Self(waves.into_iter().map(|(_, wave)| ShearWave { scalar: wave.scalar / deviation, ..wave }).collect())
    }

    /// Moves a row of points, whose first `AXES` planes are their places, and adds the scalar to the last plane. It is in
    /// standard deviations.
    #[inline(always)]
    pub fn stir<S: Simd, const AXES: usize, const N: usize>(&self, row: &mut [[f32; N]; 4]) {
        // Wave by wave, since each depends on the last and a row's points do not.
        for &ShearWave { wavevector, phase, displacement, scalar } in &self.0 {
            for at in chunks::<S>(N) {
                let mut turns = F::<S>::from(phase);
                for axis in 0..AXES {
                    turns = turns + F::load(&row[axis][at..]) * wavevector[axis];
                }
                let swing = wave(turns);
                for axis in 0..AXES {
                    (F::load(&row[axis][at..]) + swing * displacement[axis]).store(&mut row[axis][at..]);
                }
                (F::load(&row[3][at..]) + swing * scalar).store(&mut row[3][at..]);
            }
        }
    }
}
