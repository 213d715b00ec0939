//! Level of detail: the finest octave of noise fades out where it is much finer than a pixel.

use glam::Vec3;
use welkin_core::simd::{F, Simd, V3};
use welkin_optics::camera::View;

/// A pixel's width at each place. It is the same for every ray that passes there, so light and shadow see one cloud.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    eye: Vec3,
    least_m: f32,
    radians: f32,
}

impl Footprint {
    pub fn of(view: &View) -> Self {
        let least_m = view.pixel_m(0.0);
        Self { eye: view.position(), least_m, radians: view.pixel_m(1.0) - least_m }
    }

    /// At a point of tracing space.
    #[inline(always)]
    pub fn at<S: Simd>(&self, p: V3<S>) -> F<S> {
        let away = p - self.eye;
        away.dot(away).sqrt() * self.radians + self.least_m
    }
}

/// 1 while a pixel is narrower than `width_m`, and 0 once it is twice that.
#[inline(always)]
pub fn weight<S: Simd>(footprint_m: F<S>, width_m: f32) -> F<S> {
    (2.0 - footprint_m * (1.0 / width_m)).clamp(0.0, 1.0)
}
