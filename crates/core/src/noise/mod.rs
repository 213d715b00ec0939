//! Noise: repeating textures for media, and [`smooth`] functions for surfaces.
//!
//! Fog, showers and local volumes share two 64³ textures: Worley billows, and Perlin noise drawn out by a curl flow. Each
//! use is rotated its own way, which hides how small they are.

mod billows;
pub mod cube;
pub mod smooth;
mod wisps;

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec2};

use crate::bake::{Bake, Store};
use crate::math::{lerp, smoothstep};
use crate::sampling::Random;
use crate::simd::{F, Simd, V3};

type Cube = cube::Cube<64>;

/// Smooth values between 0 and 1 that vary over one unit and repeat after `period`.
pub fn value_noise(p: Vec2, period: i32, seed: u32) -> f32 {
    let corner = p.floor();
    let at = |x: f32, y: f32| {
        let wrap = |v: f32| (v as i32).rem_euclid(period) as u32;
        Random::keyed([seed, wrap(corner.x + x), wrap(corner.y + y)]).between(0.0, 1.0)
    };
    let [u, v] = (p - corner).to_array().map(|t| smoothstep(0.0, 1.0, t));
    lerp(lerp(at(0.0, 0.0), at(1.0, 0.0), u), lerp(at(0.0, 1.0), at(1.0, 1.0), u), v)
}

/// Shifts and scales values to a mean of 0 and a standard deviation of 1.
pub fn standardise(values: &mut [f32]) {
    let count = values.len() as f64;
    let [sum, squares] =
        values.iter().fold([0.0; 2], |[sum, squares], &v| [sum + f64::from(v), squares + f64::from(v * v)]);
    let mean = sum / count;
    let per_deviation = 1.0 / (squares / count - mean * mean).max(1e-12).sqrt();
    values.iter_mut().for_each(|value| *value = (*value - mean as f32) * per_deviation as f32);
}

/// The two textures that rays read. Both are read in texels.
pub struct Noise {
    billows: Cube,
    wisps: Cube,
}

impl Bake for Noise {
    const NAME: &'static str = "noise";
    fn bytes(&self) -> usize {
        2 * Cube::BYTES
    }
}

impl Default for Noise {
    fn default() -> Self {
        Self { billows: billows::cube(), wisps: wisps::cube() }
    }
}

impl Noise {
    /// The width of their features, in texels.
    const LUMP: f32 = Cube::PERIOD / billows::LUMPS as f32;
    /// How far [`Self::billow`] reaches below 0.
    pub const BULGE: f32 = 0.42;

    /// Bakes it, unless the store has it.
    pub fn shared(store: &mut Store) -> Arc<Self> {
        store.get(&(), Self::default)
    }

    /// Negative in a lump and positive in a crease, with a mean near 0.
    #[inline(always)]
    pub fn billow<S: Simd>(&self, texels: V3<S>) -> F<S> {
        self.billows.at(texels) * (1.0 / 255.0) - Self::BULGE
    }

    /// In standard deviations.
    #[inline(always)]
    pub fn wisp<S: Simd>(&self, texels: V3<S>) -> F<S> {
        self.wisps.at(texels) * (2.0 * wisps::LIMIT / 255.0) - wisps::LIMIT
    }

    /// The way to texels from a space in which lumps are 1 wide. Each `octave` is turned its own way, so that neither
    /// the grids nor their repeats line up, and no level plane meets the same texels twice.
    pub fn texels_from(lumps_from_space: DAffine3, octave: u32, seed: u32) -> glam::Affine3A {
        // Arbitrary, but for being far from the axes and from simple fractions of a turn.
        const AXIS: DVec3 = DVec3::new(0.6, 0.64, 0.48);
        const FIRST_RADIANS: f64 = 0.7;
        const RADIANS_PER_OCTAVE: f64 = 1.9;

        let turn = DQuat::from_axis_angle(AXIS, FIRST_RADIANS + RADIANS_PER_OCTAVE * f64::from(octave));
        let mut random = Random::keyed([seed, octave]);
        let shift = DVec3::from([(); 3].map(|()| f64::from(random.between(0.0, Cube::PERIOD))));
        let turned = DAffine3::from_mat3_translation(DMat3::from_quat(turn) * f64::from(Self::LUMP), shift);
        crate::math::wrapped(turned * lumps_from_space, Cube::PERIOD)
    }
}
