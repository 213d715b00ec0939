//! Chromatic adaptation from light of a colour temperature to the film's white.

use glam::{DMat3, DVec2, DVec3, Mat3};
use welkin_core::color::CONES_FROM_XYZ;

/// By columns.
const XYZ_FROM_ACES_CG: DMat3 = DMat3::from_cols(
    DVec3::new(0.662_454_181_1, 0.272_228_716_8, -0.005_574_649_5),
    DVec3::new(0.134_004_206_5, 0.674_081_765_8, 0.004_060_733_5),
    DVec3::new(0.156_187_687_0, 0.053_689_517_4, 1.010_339_100_3),
);

/// In ACEScg. It turns light of this temperature into grey of the same luminance.
pub fn matrix(kelvin: f32) -> Mat3 {
    let DVec2 { x, y } = chromaticity(f64::from(kelvin));
    let cones_from_rgb = CONES_FROM_XYZ * XYZ_FROM_ACES_CG;
    let gains = (cones_from_rgb * DVec3::ONE) / (CONES_FROM_XYZ * DVec3::new(x, y, 1.0 - x - y) / y);
    (cones_from_rgb.inverse() * DMat3::from_diagonal(gains) * cones_from_rgb).as_mat3()
}

/// Lamps are black bodies, and daylight is a little greener. They are blended from 4000 to 5000 K, as in IES TM-30.
fn chromaticity(kelvin: f64) -> DVec2 {
    const DAYLIGHT_FROM_K: f64 = 4000.0;
    const BLEND_K: f64 = 1000.0;

    let share = ((kelvin - DAYLIGHT_FROM_K) / BLEND_K).clamp(0.0, 1.0);
    black_body(kelvin).lerp(daylight(kelvin.max(DAYLIGHT_FROM_K)), share)
}

/// Krystek, "An algorithm to calculate correlated colour temperature", Color Research and Application 10 (1985).
/// Good from 1000 to 15,000 K.
fn black_body(t: f64) -> DVec2 {
    let quadratic = |a: f64, b: f64, c: f64| a + t * (b + t * c);
    let u =
        quadratic(0.860_117_757, 1.541_182_54e-4, 1.286_412_12e-7) / quadratic(1.0, 8.424_202_35e-4, 7.081_451_63e-7);
    let v =
        quadratic(0.317_398_726, 4.228_062_45e-5, 4.204_816_91e-8) / quadratic(1.0, -2.897_418_16e-5, 1.614_560_53e-7);
    DVec2::new(3.0 * u, 2.0 * v) / (2.0 * u - 8.0 * v + 4.0)
}

/// The CIE daylight locus, from 4000 to 25,000 K.
fn daylight(kelvin: f64) -> DVec2 {
    let [a, b, c, d] =
        if kelvin <= 7000.0 { [0.244_063, 0.099_11, 2.9678, -4.6070] } else { [0.237_040, 0.247_48, 1.9018, -2.0064] };
    let t = 1000.0 / kelvin;
    let x = a + t * (b + t * (c + t * d));
    DVec2::new(x, -3.0 * x * x + 2.87 * x - 0.275)
}
