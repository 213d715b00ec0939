//! Scalar helpers that give the same bits on every processor.

pub mod planet;

use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec2, Vec2Swizzles};

use crate::simd::{Scalar, V2};

/// The planet is a sphere of the Earth's mean radius, with its centre at (0, −radius, 0).
pub const PLANET_RADIUS_M: f64 = 6_371_000.0;

/// The unit vector at an azimuth, clockwise from −Z, and an elevation above the XZ plane.
pub fn direction(azimuth_deg: f64, elevation_deg: f64) -> DVec3 {
    let (east, north) = libm::sincos(azimuth_deg.to_radians());
    let (up, level) = libm::sincos(elevation_deg.to_radians());
    DVec3::new(east * level, up, -north * level)
}

pub fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

/// Rises from 0 at `from` to 1 at `to`, level at both ends.
#[inline]
pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The sine and the cosine of an angle in turns.
#[inline]
pub fn sin_cos_turns(turns: f32) -> Vec2 {
    V2::<Scalar>::of_turns(turns.into()).get().yx()
}

pub fn narrow(transform: DAffine3) -> Affine3A {
    Affine3A::from_cols_array(&transform.to_cols_array().map(|value| value as f32))
}

/// A transform into a space that repeats. Whole periods are dropped while still in f64, which keeps days of drift smooth.
pub fn wrapped(transform: DAffine3, period: f32) -> Affine3A {
    narrow(DAffine3 { translation: transform.translation % f64::from(period), ..transform })
}

/// x and z as a level vector.
pub fn level(v: DVec2) -> DVec3 {
    DVec3::new(v.x, 0.0, v.y)
}
