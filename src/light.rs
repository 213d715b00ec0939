//! The lights.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use serde::Serialize;

use crate::color::{Rgb, Spectrum, WAVELENGTH_NM};
use crate::simd::{F, Simd, V3};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sun {
    /// Unit vector toward the centre of the disc, in world space.
    pub direction: DVec3,
    /// Above the air, on a plane that faces it, before any eclipse.
    pub illuminance_lux: f64,
    /// 0 is a parallel beam, whose disc is not drawn.
    pub angular_diameter_deg: f64,
    pub tint: Rgb,
    pub pattern: Option<Gobo>,
}

/// Noise across a light's beam, which breaks it into rays and keeps its mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gobo {
    /// At 1 the gaps are black.
    pub strength: f32,
    pub size_m: f64,
    pub seed: u32,
    /// The clock, in the time that it takes to become another pattern.
    pub changes: f64,
}

/// A distant disc in tracing space. It is darker toward its limb as μ^α, where μ is the cosine at which the line of
/// sight meets its surface (Hestroffer and Magnan, A&A 333, 1998).
#[derive(Clone, Copy)]
pub struct Disc {
    pub direction: Vec3,
    pub sin_radius: f32,
    pub illuminance_lux: f32,
}

/// α in the middle of the spectrum.
const LIMB_DARKENING: f32 = 0.508;

impl Disc {
    pub fn new(sun: &Sun, tracing_from_world: &DAffine3) -> Self {
        Self {
            direction: tracing_from_world.transform_vector3(sun.direction).as_vec3(),
            sin_radius: libm::sin(sun.angular_diameter_deg.to_radians() / 2.0) as f32,
            illuminance_lux: sun.illuminance_lux as f32,
        }
    }

    /// A direction drawn in proportion to the disc's luminance.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, u: F<S>, turn: F<S>) -> V3<S> {
        let mu_squared = (u.ln() * (2.0 / (LIMB_DARKENING + 2.0))).exp();
        let sin = (1.0 - mu_squared).sqrt() * self.sin_radius;
        V3::from(self.direction).deflected(sin, (1.0 - sin * sin).sqrt(), turn)
    }

    /// The density of [`Self::sample`] in 1/sr, and the radiance per lux over that density.
    pub fn density_and_tint(&self, direction: Vec3) -> (f32, Spectrum) {
        let area = self.sin_radius * self.sin_radius;
        let mu_squared = 1.0 - direction.cross(self.direction).length_squared() / area;
        let cos = direction.dot(self.direction);
        if mu_squared <= 0.0 || cos <= 0.0 {
            return (0.0, Spectrum::ONE);
        }
        let profile = |alpha: f32| (alpha + 2.0) / 2.0 * libm::powf(mu_squared, alpha / 2.0);
        let grey = profile(LIMB_DARKENING);
        (grey * cos / (PI * area), WAVELENGTH_NM.map(|nm| profile(292.0 / nm - 0.023) / grey))
    }
}
