//! The two baked textures that give every cloud its fine shape. Each holds about three octaves, so that one read does the
//! work of three, and each use is turned its own way, so that no level plane meets the same texels twice.

mod billows;
pub mod stirring;

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, Vec3};
use rayon::prelude::*;
use welkin_core::bake::{Bake, Store};
use welkin_core::math::wrapped;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Level, Simd, U, V3, chunks};
use welkin_core::with_simd;
use welkin_trace::medium::shell::Drifting;

pub use billows::Billows;
use stirring::{Spectrum, Stirring};

const SIDE: usize = 128;
type Cube = welkin_core::noise::cube::Cube<SIDE>;

/// In texels.
pub const PERIOD: f32 = Cube::PERIOD;

/// The largest features of both textures, along the edge.
const LUMPS: usize = 5;

/// A scalar that turbulence has stirred into ramps, cliffs and strands.
pub struct Wisps(Cube);

impl Bake for Wisps {
    const NAME: &'static str = "cloud wisps";
    fn bytes(&self) -> usize {
        Cube::BYTES
    }
}

impl Wisps {
    /// Standard deviations kept either side of the mean.
    pub const LIMIT: f32 = 3.0;
    /// The finest waves are five texels long, which trilinear reads still keep.
    const SPECTRUM: Spectrum = Spectrum { waves: 48, wavenumbers: [2.2, 25.0], strain: 0.38, slope: 0.36 };

    pub fn shared(level: Level, store: &mut Store) -> Arc<Self> {
        store.get(&(), || {
            let (stirring, mut texels) = (Stirring::in_space(Self::SPECTRUM, 1), vec![0; SIDE * SIDE * SIDE]);
            texels.par_chunks_mut(SIDE * SIDE).enumerate().for_each(|(z, slice)| {
                with_simd!(level, S => S::enable(
                    #[inline(always)]
                    || Self::bake_slice::<S>(&stirring, z, slice),
                ));
            });
            Self(Cube::of_bytes(&texels))
        })
    }

    #[inline(always)]
    fn bake_slice<S: Simd>(stirring: &Stirring, z: usize, slice: &mut [u8]) {
        let mut row = [[0.0; SIDE]; 4];
        for (y, out) in slice.chunks_mut(SIDE).enumerate() {
            for x in chunks::<S>(SIDE) {
                ((U::<S>::lane_numbers() + x as u32).float() * (1.0 / Cube::PERIOD)).store(&mut row[0][x..]);
            }
            [row[1], row[2], row[3]] = [y as f32 / Cube::PERIOD, z as f32 / Cube::PERIOD, 0.0].map(|all| [all; SIDE]);
            stirring.stir::<S, 3, SIDE>(&mut row);
            for (texel, value) in out.iter_mut().zip(row[3]) {
                *texel = (value * (127.5 / Self::LIMIT) + 128.0) as u8;
            }
        }
    }

    /// In standard deviations.
    #[inline(always)]
    pub fn at<S: Simd>(&self, texels: V3<S>) -> F<S> {
        self.0.at(texels) * (Self::LIMIT / 127.5) - Self::LIMIT
    }
}

/// The way to the texels of a texture whose lumps have this size, and have travelled so many of their own widths.
pub fn texels(space: &Drifting, octave: u32, lump_m: Vec3, travelled: DVec3) -> Affine3A {
    // Arbitrary, but for being far from the axes and from simple fractions of a turn.
    const AXIS: DVec3 = DVec3::new(0.6, 0.64, 0.48);
    const FIRST_RADIANS: f64 = 0.7;
    const RADIANS_PER_OCTAVE: f64 = 1.9;

    let lumps = DAffine3::from_translation(-travelled) * DAffine3::from_scale(lump_m.as_dvec3().recip());
    let turn = DMat3::from_quat(DQuat::from_axis_angle(AXIS, FIRST_RADIANS + RADIANS_PER_OCTAVE * f64::from(octave)));
    let mut random = Random::keyed([space.seed, octave]);
    let shift = DVec3::from([(); 3].map(|()| f64::from(random.between(0.0, Cube::PERIOD))));
    let turned = DAffine3::from_mat3_translation(turn * (SIDE as f64 / LUMPS as f64), shift);
    wrapped(turned * lumps * space.from_level, Cube::PERIOD)
}
