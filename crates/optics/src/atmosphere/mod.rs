//! Clear air: Rayleigh scattering, aerosol and ozone.

pub mod airglow;
mod refraction;
pub mod skylight;
pub mod sunlight;

use serde::Serialize;
use welkin_core::color::{Spectrum, WAVELENGTH_NM};
use welkin_core::math::planet::Chord;
use welkin_core::simd::{F, M, Simd};

pub use refraction::Refraction;

/// There is no air above this altitude.
pub const TOP_M: f32 = 100_000.0;

/// At sea level and 15 °C (Penndorf, JOSA 47, 1957).
const RAYLEIGH_PER_M: Spectrum =
    Spectrum([3.285e-5, 2.544e-5, 1.992e-5, 1.508e-5, 1.202e-5, 9.704e-6, 7.950e-6, 6.349e-6]);

/// Cross sections at 233 K (University of Bremen).
const OZONE_M2: Spectrum =
    Spectrum([6.411e-27, 2.478e-26, 6.686e-26, 1.789e-25, 3.145e-25, 4.449e-25, 4.697e-25, 3.045e-25]);

const AEROSOL_SCALE_HEIGHT_M: f32 = 1200.0;
const OZONE_PEAK_M: f32 = 25_000.0;
const OZONE_HALF_WIDTH_M: f32 = 15_000.0;
const MOLECULES_PER_M2_PER_DU: f32 = 2.687e20;

/// Below this the logarithm of the gas's density is a parabola, and above it the higher of two lines.
const TROPOPAUSE_KM: f32 = 11.0;
const AEROSOL_REFERENCE_NM: f32 = 550.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Atmosphere {
    /// Vertical, from sea level, at 550 nm.
    pub aerosol_optical_depth: f32,
    pub angstrom_exponent: f32,
    pub aerosol_albedo: f32,
    pub aerosol_g: f32,
    pub ozone_du: f32,
    /// Multiplies the bending of light near the horizon.
    pub refraction: f32,
    /// Multiplies the upper air's own faint light.
    pub airglow: f32,
}

/// The coefficients, per metre, of each kind of matter where its [`AirDensities`] is 1.
#[derive(Clone, Debug, Serialize)]
pub struct Air {
    pub rayleigh: Spectrum,
    pub aerosol_scattering: Spectrum,
    pub aerosol_extinction: Spectrum,
    pub ozone: Spectrum,
    pub aerosol_g: f32,
}

impl Air {
    pub fn new(atmosphere: &Atmosphere) -> Self {
        let aerosol = WAVELENGTH_NM.map(|nm| libm::powf(nm / AEROSOL_REFERENCE_NM, -atmosphere.angstrom_exponent))
            * (atmosphere.aerosol_optical_depth / AEROSOL_SCALE_HEIGHT_M);
        Self {
            rayleigh: RAYLEIGH_PER_M,
            aerosol_scattering: aerosol * atmosphere.aerosol_albedo,
            aerosol_extinction: aerosol,
            ozone: OZONE_M2 * (atmosphere.ozone_du * MOLECULES_PER_M2_PER_DU / OZONE_HALF_WIDTH_M),
            aerosol_g: atmosphere.aerosol_g,
        }
    }

    /// Extinction from densities, or optical depth from columns, in the order of [`AirDensities`].
    #[inline(always)]
    pub fn extinction(&self, [gas, aerosol, ozone]: [f32; 3]) -> Spectrum {
        self.rayleigh * gas + self.aerosol_extinction * aerosol + self.ozone * ozone
    }

    #[inline(always)]
    pub fn band_extinction<S: Simd>(&self, band: usize, AirDensities([gas, aerosol, ozone]): AirDensities<S>) -> F<S> {
        gas * self.rayleigh.0[band] + aerosol * self.aerosol_extinction.0[band] + ozone * self.ozone.0[band]
    }
}

/// Gas, aerosol and ozone: their relative densities at a point, or the integrals of those along a ray.
#[derive(Clone, Copy)]
pub struct AirDensities<S: Simd>(pub [F<S>; 3]);

impl<S: Simd> AirDensities<S> {
    #[inline(always)]
    pub fn none() -> Self {
        Self([0.0.into(); 3])
    }

    #[inline(always)]
    pub fn at(altitude_m: F<S>) -> Self {
        // Fitted to the US Standard Atmosphere 1976. A single scale height would make twilight twice too bright.
        let km = altitude_m * 1e-3;
        let aloft = (0.487 - km * 0.154).max(-0.320 - km * 0.135);
        let gas = (km * (-0.096 - km * 0.00125)).when(km.lt(TROPOPAUSE_KM), aloft).exp();
        let ozone = (1.0 - (altitude_m - OZONE_PEAK_M).abs() * (1.0 / OZONE_HALF_WIDTH_M)).max(0.0);
        Self([gas, (altitude_m * (-1.0 / AEROSOL_SCALE_HEIGHT_M)).exp(), ozone])
    }

    /// Without the ozone, which only absorbs.
    #[inline(always)]
    pub fn scatterers(self) -> Self {
        Self([self.0[0], self.0[1], 0.0.into()])
    }

    /// Adds the columns between two distances, by Gauss's two-point rule.
    #[inline(always)]
    pub fn plus_stretch(mut self, chord: Chord<S>, from: F<S>, to: F<S>) -> Self {
        let length = to - from;
        for node in [0.211_324_87, 0.788_675_1] {
            let here = Self::at(chord.altitude_at(from + length * node));
            for (sum, density) in self.0.iter_mut().zip(here.0) {
                *sum = *sum + density * length * 0.5;
            }
        }
        self
    }

    #[inline(always)]
    pub fn when(self, mask: M<S>, other: Self) -> Self {
        Self([self.0[0].when(mask, other.0[0]), self.0[1].when(mask, other.0[1]), self.0[2].when(mask, other.0[2])])
    }
}

/// Cuts part of a ray into pieces that are shortest at its lowest point, where the air is densest.
#[derive(Clone, Copy)]
pub struct ChordPartition<S: Simd> {
    lowest: F<S>,
    first: F<S>,
    span: F<S>,
}

impl<S: Simd> ChordPartition<S> {
    #[inline(always)]
    pub fn new(chord: Chord<S>, from: F<S>, to: F<S>) -> Self {
        let lowest = (-chord.past_lowest).clamp(from, to);
        let first = -(lowest - from).sqrt();
        Self { lowest, first, span: (to - lowest).sqrt() - first }
    }

    /// The distance at which a share of the pieces lies behind.
    #[inline(always)]
    pub fn knot(self, share: impl Into<F<S>>) -> F<S> {
        let root = self.first + self.span * share;
        self.lowest + root * root.abs()
    }
}
