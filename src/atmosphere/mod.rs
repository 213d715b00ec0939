//! Clear air: Rayleigh scattering, aerosol and ozone.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Atmosphere {
    /// Vertical, from sea level, at 550 nm.
    pub aerosol_optical_depth: f32,
    pub angstrom_exponent: f32,
    pub aerosol_albedo: f32,
    pub aerosol_g: f32,
    pub ozone_du: f32,
}
