//! Light in eight fixed bands, its way to and from ACEScg, and that between ACEScg and sRGB.
//!
//! The bands are fixed, and every path carries all of them, so there is no colour noise from sampling wavelengths.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::sync::LazyLock;

use glam::{DMat3, Mat3, Vec3};

use crate::simd::{F, Scalar};

/// Scene-linear ACEScg.
pub type Rgb = [f32; 3];

/// Linear sRGB to ACEScg, with Bradford's adaptation from D65 to the ACES white. By rows.
pub const ACES_CG_FROM_SRGB: [[f64; 3]; 3] =
    [[0.613_097, 0.339_523, 0.047_380], [0.070_194, 0.916_354, 0.013_452], [0.020_616, 0.109_570, 0.869_814]];

/// The way back, from the ACES white to D65, so that greys stay grey.
pub const SRGB_FROM_ACES_CG: Mat3 = Mat3::from_cols(
    Vec3::new(1.705_051, -0.130_256, -0.024_003),
    Vec3::new(-0.621_792, 1.140_805, -0.128_969),
    Vec3::new(-0.083_259, -0.010_549, 1.152_972),
);

/// From XYZ to the cone responses of Bradford's adaptation (Lam 1985).
pub const CONES_FROM_XYZ: DMat3 =
    DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

/// Of a written frame. All are linear.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Space {
    AcesCg,
    Aces2065,
    Rec709,
}

impl Space {
    /// From ACEScg. That for ACES2065-1 is from the Academy's S-2014-004.
    pub fn matrix(self) -> Mat3 {
        match self {
            Self::AcesCg => Mat3::IDENTITY,
            Self::Aces2065 => Mat3::from_cols_array_2d(&[
                [0.695_452_2, 0.044_794_563, -0.005_525_883],
                [0.140_678_7, 0.859_671_1, 0.004_025_21],
                [0.163_869_06, 0.095_534_32, 1.001_500_7],
            ]),
            Self::Rec709 => SRGB_FROM_ACES_CG,
        }
    }
}

pub const BANDS: usize = 8;

/// The bands meet at 440, 470, 500, 530, 560, 590 and 620 nm. Figures for a band are means weighted by
/// sunlight (ASTM G-173) and the sum of the CIE 1931 matching functions.
pub const WAVELENGTH_NM: Spectrum = Spectrum([427.5, 454.6, 482.5, 516.4, 545.8, 575.2, 604.1, 639.2]);

/// What each band of sunlight adds to a luminance of 1.
const BAND_RGB: [Rgb; BANDS] = [
    [0.02636, -0.02860, 0.26937],
    [0.02616, -0.02768, 0.50743],
    [-0.02979, 0.07716, 0.20388],
    [-0.04202, 0.27093, 0.03550],
    [0.08119, 0.37654, 0.00370],
    [0.30101, 0.25481, 0.00120],
    [0.39540, 0.06701, 0.00207],
    [0.26761, -0.00260, 0.00150],
];

/// Smooth red, green and blue reflectances that add up to white.
const PRIMARIES: [Spectrum; 3] = [
    Spectrum([0.0, 0.0, 0.0, 0.0, 0.0, 0.45, 1.0, 1.0]),
    Spectrum([0.0, 0.0, 0.4, 0.95, 1.0, 0.55, 0.0, 0.0]),
    Spectrum([1.0, 1.0, 0.6, 0.05, 0.0, 0.0, 0.0, 0.0]),
];

static PRIMARIES_FROM_RGB: LazyLock<Mat3> =
    LazyLock::new(|| Mat3::from_cols_array_2d(&PRIMARIES.map(|primary| primary.rgb().into())).inverse());

/// Undoes the transfer function of IEC 61966-2-1.
pub fn linear_from_srgb(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }
}

pub fn aces_cg_from_srgb(linear: Vec3) -> Vec3 {
    ACES_CG_FROM_SRGB.map(|row| glam::DVec3::from(row).as_vec3().dot(linear)).into()
}

/// The part of Planck's law that depends on temperature.
pub fn black_body(kelvin: f32) -> Spectrum {
    const SECOND_RADIATION_CONSTANT_NM_K: f32 = 1.438_777e7;
    WAVELENGTH_NM.map(|nm| 1.0 / libm::expm1f(SECOND_RADIATION_CONSTANT_NM_K / (nm * kelvin)))
}

/// The Y of each ACEScg primary.
const LUMINANCE_WEIGHTS: Vec3 = Vec3::new(0.272_228_7, 0.674_081_8, 0.053_689_5);

pub fn luminance(rgb: Vec3) -> f32 {
    rgb.dot(LUMINANCE_WEIGHTS)
}

/// A value for each band. Light is measured against the sun's spectrum, so sunlight is the same in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[repr(align(32))]
pub struct Spectrum(pub [f32; BANDS]);

impl Spectrum {
    pub const ZERO: Self = Self::grey(0.0);
    pub const ONE: Self = Self::grey(1.0);

    pub const fn grey(value: f32) -> Self {
        Self([value; BANDS])
    }

    /// Light of this colour.
    pub fn light(rgb: Vec3) -> Self {
        Self::signed_light(rgb).map(|value| value.max(0.0))
    }

    /// The same, with negative bands where the colour is too pure.
    pub fn signed_light(rgb: Vec3) -> Self {
        let shares = *PRIMARIES_FROM_RGB * rgb;
        PRIMARIES[0] * shares.x + PRIMARIES[1] * shares.y + PRIMARIES[2] * shares.z
    }

    /// What multiplies the colour of sunlight by `rgb`.
    pub fn filter(rgb: Rgb) -> Self {
        if rgb == [rgb[0]; 3] { Self::grey(rgb[0]) } else { Self::light(Vec3::from(rgb) * Self::ONE.rgb()) }
    }

    /// The same, as a surface, which cannot give more than it gets.
    pub fn reflectance(rgb: Rgb) -> Self {
        Self::filter(rgb).map(|value| value.min(1.0))
    }

    #[inline(always)]
    pub fn rgb(self) -> Vec3 {
        let channel = |c: usize| (self * Self(from_fn(|band| BAND_RGB[band][c]))).sum();
        Vec3::new(channel(0), channel(1), channel(2))
    }

    /// Of a reflectance or a transmittance: what it multiplies the colour of sunlight by. Grey stays grey.
    pub fn filter_rgb(self) -> Vec3 {
        self.rgb() / Self::ONE.rgb()
    }

    #[inline(always)]
    pub fn map(mut self, f: impl Fn(f32) -> f32) -> Self {
        for value in &mut self.0 {
            *value = f(*value);
        }
        self
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let v = self.0;
        ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]))
    }

    #[inline(always)]
    pub fn mean(self) -> f32 {
        self.sum() / BANDS as f32
    }

    /// Beer-Lambert's law, for this optical depth.
    #[inline(always)]
    pub fn transmittance(self) -> Self {
        self.map(
            #[inline(always)]
            |depth| F::<Scalar>::from(-depth).exp().get(),
        )
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }
}

impl From<f32> for Spectrum {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self::grey(value)
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),+) => {$(
        impl<T: Into<Spectrum>> $op<T> for Spectrum {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: T) -> Self {
                let other = other.into();
                for band in 0..BANDS {
                    self.0[band] = self.0[band].$method(other.0[band]);
                }
                self
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Spectrum {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_srgb_matrices_undo_each_other() {
        let forth = Mat3::from_cols_array_2d(&ACES_CG_FROM_SRGB.map(|row| row.map(|value| value as f32))).transpose();
        assert!((SRGB_FROM_ACES_CG * forth).abs_diff_eq(Mat3::IDENTITY, 1e-5));
    }

    #[test]
    fn colours_survive_the_bands() {
        assert!((luminance(Spectrum::ONE.rgb()) - 1.0).abs() < 1e-4);
        for rgb in [Vec3::ONE, Vec3::new(0.1, 0.11, 0.06), Vec3::new(0.7, 0.4, 0.2)] {
            assert!(Spectrum::light(rgb).rgb().abs_diff_eq(rgb, 1e-5));
        }
        assert!(Spectrum::reflectance([0.3; 3]).0.iter().all(|band| (band - 0.3).abs() < 1e-5));
    }
}
