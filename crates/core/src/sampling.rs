//! Random numbers that are pure functions of a key, and the low-discrepancy points of a pixel.

use crate::simd::{F, Scalar, Simd, U};

/// Wellons's "lowbias32" constants for a multiply-xorshift mixer.
#[inline(always)]
pub fn hash<S: Simd>(x: U<S>) -> U<S> {
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// A key made of several numbers.
#[inline]
pub fn key<const N: usize>(parts: [u32; N]) -> u32 {
    parts.iter().fold(0x5bd1_e995, |key, &part| hash(U::<Scalar>::from(key) + part).get())
}

/// The high bits as a number strictly between 0 and 1.
#[inline(always)]
pub fn unit<S: Simd>(bits: U<S>) -> F<S> {
    ((bits >> 9).float() + 0.5) * (1.0 / 8_388_608.0)
}

/// A stream of random numbers in each lane.
#[derive(Clone, Copy)]
pub struct Random<S: Simd>(pub U<S>);

impl<S: Simd> Random<S> {
    #[inline(always)]
    pub fn bits(&mut self) -> U<S> {
        self.0 = self.0 + 0x9e37_79b9;
        hash(self.0)
    }

    #[inline(always)]
    pub fn unit(&mut self) -> F<S> {
        unit(self.bits())
    }
}

impl Random<Scalar> {
    #[inline]
    pub fn keyed<const N: usize>(parts: [u32; N]) -> Self {
        Self(key(parts).into())
    }

    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit().get()
    }
}

/// The choices of a path that are spread evenly over a pixel's samples, the most important first.
#[derive(Clone, Copy)]
pub enum Dimension {
    Flight,
    AirDistance,
    PixelX,
    PixelY,
    Deflection,
    Turn,
    Time,
    SecondFlight,
    ThirdFlight,
    Shadow,
    Lobe,
    Lamp,
    Window,
    Pane,
    LensRadius,
    LensTurn,
    FlightSteps,
    ShadowSteps,
    Probe,
}

impl Dimension {
    /// The last few borrow those of choices that a vertex in a cloud does not make, or seldom.
    fn generator(self) -> u32 {
        GENERATORS[match self {
            Self::FlightSteps => Self::Lobe,
            Self::ShadowSteps => Self::Window,
            Self::Probe => Self::Pane,
            own => own,
        } as usize]
    }
}

/// A rank-1 lattice sequence (Hickernell et al., SIAM J. Sci. Comput. 22, 2000). The generators were chosen one at a
/// time to keep the P₂ error near its least at every power of two from 8 to 2048 points.
pub const GENERATORS: [u32; 16] = [
    1,
    262_220_197,
    1_007_115_129,
    964_453_071,
    1_621_246_005,
    1_006_106_655,
    1_713_130_115,
    760_634_227,
    150_219_247,
    240_810_663,
    2_109_553_565,
    920_013_445,
    1_168_235_157,
    1_285_681_559,
    604_412_909,
    1_438_024_509,
];

/// One coordinate of a sample, from its pixel's key and its number with the bits reversed. Each pixel shifts the
/// lattice at random.
#[inline(always)]
pub fn lattice<S: Simd>(pixel_key: U<S>, reversed_index: U<S>, dimension: Dimension) -> F<S> {
    let shift = hash(pixel_key + (dimension as u32 + 1).wrapping_mul(0x632b_e5ab));
    unit(reversed_index * dimension.generator() + shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lattice_beats_random_points() {
        let error = |point: &dyn Fn(u32, u32) -> f32| {
            let miss = |pixel| (0..64).map(|i| point(pixel, i)).sum::<f32>() / 64.0 - 0.25;
            (0..200).map(|pixel| miss(pixel) * miss(pixel)).sum::<f32>().sqrt()
        };
        let even = error(&|pixel, i| {
            let at = |dimension| lattice::<Scalar>(key([pixel]).into(), i.reverse_bits().into(), dimension).get();
            at(Dimension::PixelX) * at(Dimension::PixelY)
        });
        let random = error(&|pixel, i| {
            let mut random = Random::keyed([pixel, i]);
            random.between(0.0, 1.0) * random.between(0.0, 1.0)
        });
        assert!(even < random / 3.0, "{even} against {random}");
    }
}
