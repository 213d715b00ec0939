//! The moon as a light, and as a lit sphere.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Mat3, Vec3};
use serde::Serialize;
use welkin_core::color::{Rgb, Spectrum, luminance};
use welkin_core::math::lerp;
use welkin_core::texture::Texture;

use crate::span::Span;
use crate::stars::LUX_AT_MAGNITUDE_0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moon {
    /// Unit vector toward the centre of the disc, in world space, without refraction.
    pub direction: DVec3,
    /// The true one, from which its light and its luminance follow.
    pub angular_diameter_deg: f64,
    /// Enlarges the disc that is drawn, and nothing else.
    pub size: f64,
    /// Unit vector from the moon toward the sun, in world space. It gives the phase.
    pub sunward: DVec3,
    /// In the moon's own space +Y is its north pole, and +Z the middle of its near side.
    pub world_from_moon: DQuat,
    /// Multiplies its light and its disc.
    pub brightness: f32,
    /// Multiplies the disc alone.
    pub disc_brightness: f32,
    pub tint: Rgb,
    /// Multiplies the light on its dark side.
    pub earthshine: f32,
    /// Its albedo, with the near side in the middle. `None` is the real map.
    pub texture: Option<Arc<Texture>>,
}

/// Of a full moon at its mean distance, and its diameter there (Allen, "Astrophysical Quantities", 1976).
const FULL_MAGNITUDE: f32 = -12.73;
const MEAN_DIAMETER_DEG: f64 = 0.518;
/// Of the dark side under a full Earth, in cd/m².
const EARTHSHINE_CD_M2: f32 = 0.35;
/// Moon dust is brownish: its reflectance climbs steadily toward the red. The luminance is 1.
const DUST: Spectrum = Spectrum([0.80, 0.85, 0.90, 0.95, 0.995, 1.035, 1.07, 1.11]);

impl Moon {
    /// Between the sun and the observer, as the moon sees them: 0 is full.
    fn phase_angle(&self) -> f32 {
        libm::atan2(self.sunward.cross(self.direction).length(), -self.sunward.dot(self.direction)) as f32
    }

    /// Above the air, on a plane that faces it.
    pub fn illuminance_lux(&self) -> f32 {
        /// Allen's phase law.
        const MAGNITUDES_PER_DEG: f32 = 0.026;
        const MAGNITUDES_PER_DEG4: f32 = 4e-9;
        const CRESCENT_DEG: Span = Span(180.0, 155.0);

        let (degrees, nearness) = (self.phase_angle().to_degrees(), self.angular_diameter_deg / MEAN_DIAMETER_DEG);
        let magnitude = FULL_MAGNITUDE
            + MAGNITUDES_PER_DEG * degrees
            + MAGNITUDES_PER_DEG4 * (degrees * degrees) * (degrees * degrees);
        // Allen's fit leaves some light at new moon, when there is no crescent to give it.
        let crescent = CRESCENT_DEG.smoothstep(degrees);
        LUX_AT_MAGNITUDE_0 * libm::exp10f(-0.4 * magnitude) * crescent * (nearness * nearness) as f32 * self.brightness
    }

    pub fn drawn_sin_radius(&self) -> f32 {
        libm::sin((self.angular_diameter_deg.to_radians() / 2.0 * self.size).min(1.0)) as f32
    }

    /// The colour of its light.
    pub fn spectrum(&self) -> Spectrum {
        DUST * Spectrum::filter(self.tint)
    }
}

/// The moon's disc in tracing space.
pub struct Face<'a> {
    pub direction: Vec3,
    pub sin_radius: f32,
    sunward: Vec3,
    map: &'a Texture,
    map_from_tracing: Mat3,
    /// The weight of Lommel and Seeliger's law, against Lambert's.
    lommel_seeliger: f32,
    /// Turn albedo into cd/m².
    sunlit: f32,
    earthlit: f32,
    colour: Spectrum,
}

impl<'a> Face<'a> {
    pub fn new(moon: &'a Moon, real_map: &'a Texture, tracing_from_world: &DAffine3) -> Self {
        /// McEwen's cubic goes negative soon after this phase angle, so it is held, and given a floor.
        const MAX_FIT_DEG: f32 = 100.0;
        const LEAST_LOMMEL_SEELIGER: f32 = 0.3;

        let turned = |vector: DVec3| tracing_from_world.transform_vector3(vector).as_vec3();
        // A texture is laid out for an eye inside it.
        let axes = [DVec3::X, DVec3::Y, DVec3::NEG_Z].map(|axis| turned(moon.world_from_moon * axis).to_array());
        let (phase, true_radius) = (moon.phase_angle(), (moon.angular_diameter_deg.to_radians() / 2.0) as f32);
        let degrees = phase.to_degrees().min(MAX_FIT_DEG);
        // McEwen, "A precise lunar photometric function", LPSC 27 (1996).
        let lommel_seeliger = 1.0 + degrees * (-0.019 + degrees * (2.42e-4 - 1.46e-6 * degrees));
        let mut face = Self {
            direction: turned(moon.direction),
            sin_radius: moon.drawn_sin_radius(),
            sunward: turned(moon.sunward),
            map: moon.texture.as_deref().unwrap_or(real_map),
            map_from_tracing: Mat3::from_cols_array_2d(&axes).transpose(),
            lommel_seeliger: lommel_seeliger.max(LEAST_LOMMEL_SEELIGER),
            sunlit: 0.0,
            earthlit: 0.0,
            colour: if moon.texture.is_some() { Spectrum::filter(moon.tint) } else { moon.spectrum() },
        };
        let (albedo, lit) = face.integrals(phase);
        let earth = (libm::sinf(phase) - phase * libm::cosf(phase)) / PI;
        face.sunlit = moon.disc_brightness * moon.illuminance_lux() / (lit * true_radius * true_radius + 1e-20);
        face.earthlit =
            moon.disc_brightness * moon.brightness * moon.earthshine * EARTHSHINE_CD_M2 * earth / (albedo + 1e-9);
        face
    }

    /// The near side's mean albedo, and the integral of albedo times shading over a disc of radius 1. The second is
    /// taken over the lit lune alone, so that it holds for the thinnest crescent.
    fn integrals(&self, phase: f32) -> (f32, f32) {
        const SIDE: usize = 32;
        let toward_eye = -self.direction;
        let across = (self.sunward.reject_from(toward_eye)).normalize_or(toward_eye.any_orthonormal_vector());
        let over = |width: f32, shading: &dyn Fn(Vec3) -> f32| {
            let cell = |i: usize| {
                let [u, v] = [i % SIDE, i / SIDE].map(|step| (step as f32 + 0.5) / SIDE as f32);
                let ((side, front), (up, level)) = (libm::sincosf(PI / 2.0 - u * width), libm::sincosf((v - 0.5) * PI));
                let normal = (toward_eye * front + across * side) * level + toward_eye.cross(across) * up;
                luminance(self.albedo(normal)) * shading(normal) * front * level * level
            };
            (0..SIDE * SIDE).map(cell).sum::<f32>() * width * PI / (SIDE * SIDE) as f32
        };
        (over(PI, &|_| 1.0 / PI), over(PI - phase, &|normal| self.shading(normal)))
    }

    fn albedo(&self, normal: Vec3) -> Vec3 {
        self.map.toward(self.map_from_tracing * normal)
    }

    fn shading(&self, normal: Vec3) -> f32 {
        let (lit, seen) = (normal.dot(self.sunward).max(0.0), (-normal.dot(self.direction)).max(1e-4));
        lerp(lit, 2.0 * lit / (lit + seen), self.lommel_seeliger)
    }

    pub fn hides(&self, direction: Vec3) -> bool {
        direction.cross(self.direction).length() < self.sin_radius && direction.dot(self.direction) > 0.0
    }

    /// In cd/m², above the air.
    pub fn radiance(&self, direction: Vec3) -> Spectrum {
        if !self.hides(direction) {
            return Spectrum::ZERO;
        }
        let offset = (direction - self.direction).reject_from_normalized(self.direction) / self.sin_radius;
        let normal = offset - self.direction * (1.0 - offset.length_squared()).max(0.0).sqrt();
        Spectrum::filter(self.albedo(normal).into())
            * self.colour
            * (self.sunlit * self.shading(normal) + self.earthlit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moon(phase_deg: f64) -> Moon {
        Moon {
            direction: DVec3::NEG_Z,
            angular_diameter_deg: MEAN_DIAMETER_DEG,
            size: 1.0,
            sunward: welkin_core::math::direction(180.0 - phase_deg, 0.0),
            world_from_moon: DQuat::IDENTITY,
            brightness: 1.0,
            disc_brightness: 1.0,
            tint: [1.0; 3],
            earthshine: 0.0,
            texture: None,
        }
    }

    #[test]
    fn the_disc_adds_up_to_allens_light_and_is_lit_toward_the_sun() {
        let map = Texture::new([4, 1], vec![[0.1; 3], [0.1; 3], [0.2; 3], [0.1; 3]]);
        for (phase_deg, lux) in [(0.0, 0.314), (90.0, 0.0286), (140.0, 0.00267)] {
            let moon = moon(phase_deg);
            let face = Face::new(&moon, &map, &DAffine3::IDENTITY);
            let step = face.sin_radius / 100.0;
            let mut halves = [0.0; 2];
            for (x, y) in (-100..100).flat_map(|x| (-100..100).map(move |y| (x as f32 + 0.5, y as f32 + 0.5))) {
                let light = face.radiance(Vec3::new(x * step, y * step, -1.0).normalize());
                halves[usize::from(x > 0.0)] += luminance(light.rgb()) * step * step;
            }
            assert!(((halves[0] + halves[1]) / lux - 1.0).abs() < 0.02, "{halves:?} at {phase_deg}°");
            assert!(halves[1] > halves[0] && (phase_deg == 0.0 || halves[0] < 1e-6));
        }
    }
}
