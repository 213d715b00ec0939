//! What surfaces are made of, how the weather changes them, and how they scatter light.
//!
//! Shading is scalar, so it compiles once and not for each SIMD width. Numbers without a source were chosen by eye.
//! The GPU's shaders repeat these models in WGSL, most numbers included: change both, and its tests compare the two.

pub mod bsdf;
pub mod decal;
pub mod land;
pub mod microfacet;
pub mod pattern;
pub mod snow;
pub mod trails;
pub mod water;
pub mod weathering;
pub mod wet;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::color::Rgb;

use decal::Decal;
use pattern::SurfacePattern;

/// The golden ratio less 1. Its multiples spread evenly round a circle.
const GOLDEN_TURNS: f32 = 0.618_034;

/// glTF's metallic-roughness model, with glass and the way it takes the weather.
#[derive(Clone, Debug, Serialize)]
pub struct Material {
    pub colour: Rgb,
    pub opacity: f32,
    pub alpha: Alpha,
    pub metallic: f32,
    pub roughness: f32,
    pub ior: f32,
    pub transmission: f32,
    /// Whether it is a sheet, which light leaves in the direction that it came.
    pub is_thin: bool,
    pub emission_cd_m2: Rgb,
    pub pattern: SurfacePattern,
    pub pattern_scale: f32,
    pub porosity: f32,
    /// The most wetness and the most snow.
    pub caps: [f32; 2],
    /// Whether the vertices' red and green multiply the caps, and not the colour.
    pub is_capped_by_vertices: bool,
    /// Each multiplies its factor. As in glTF, roughness is in its map's green, and metal and opacity in the blue of theirs.
    pub colour_map: Option<Decal>,
    pub opacity_map: Option<Decal>,
    pub roughness_map: Option<Decal>,
    pub metal_map: Option<Decal>,
    pub emission_map: Option<Decal>,
    /// With the factor on its slopes.
    pub normal_map: Option<(Decal, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Alpha {
    Opaque,
    /// There is a hole wherever the opacity is below this.
    Mask(f32),
    Blend,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            colour: [0.4; 3],
            opacity: 1.0,
            alpha: Alpha::Opaque,
            metallic: 0.0,
            roughness: 0.7,
            ior: 1.5,
            transmission: 0.0,
            is_thin: true,
            emission_cd_m2: [0.0; 3],
            pattern: SurfacePattern::Plain,
            pattern_scale: 1.0,
            porosity: 0.5,
            caps: [1.0; 2],
            is_capped_by_vertices: false,
            colour_map: None,
            opacity_map: None,
            roughness_map: None,
            metal_map: None,
            emission_map: None,
            normal_map: None,
        }
    }
}

impl Material {
    pub fn maps(&self) -> impl Iterator<Item = &Decal> {
        let plain = [&self.colour_map, &self.opacity_map, &self.roughness_map, &self.metal_map, &self.emission_map];
        plain.into_iter().flatten().chain(self.normal_map.as_ref().map(|(map, _)| map))
    }
}

/// A point on a surface. Directions are in world space.
#[derive(Clone, Copy)]
pub struct ShadingPoint {
    pub world_m: DVec3,
    /// In metres that move with the object, and the normal in the same space.
    pub own_m: DVec3,
    pub own_normal: Vec3,
    /// Without bumps, on the side that is seen.
    pub normal: Vec3,
    pub up: Vec3,
    /// A pixel's footprint there. Finer detail is averaged.
    pub footprint_m: f32,
}

impl ShadingPoint {
    /// The cosine of its slope.
    pub fn level(&self) -> f32 {
        self.normal.dot(self.up)
    }

    /// Metres along a wall and up it, or else across a floor.
    pub fn flat_m(&self) -> DVec2 {
        match self.own_normal.abs().max_position() {
            0 => self.own_m.zy(),
            1 => self.own_m.xz(),
            _ => self.own_m.xy(),
        }
    }

    /// Tilts a normal by a height's gradient in the space of [`Self::flat_m`].
    pub fn bumped(&self, normal: Vec3, slope: Vec2) -> Vec3 {
        let gradient = match self.own_normal.abs().max_position() {
            1 => Vec3::new(slope.x, 0.0, slope.y),
            axis => {
                let facing = if axis == 0 { -self.own_normal.x } else { self.own_normal.z };
                self.up.cross(self.normal) * (slope.x * facing.signum()) + self.up * slope.y
            }
        };
        (normal - gradient.reject_from_normalized(normal)).normalize_or(normal)
    }

    /// The level of detail: from 1 for features of this size that a pixel resolves, to 0.
    pub fn shows(&self, size_m: f32) -> f32 {
        /// The footprint at which detail has faded out, over the detail's size.
        const GONE_SIZES: f32 = 1.5;

        (GONE_SIZES - self.footprint_m / size_m).clamp(0.0, 1.0)
    }
}

/// A material evaluated at one point.
#[derive(Clone, Copy)]
pub struct BsdfParams {
    pub colour: Vec3,
    pub metallic: f32,
    /// GGX's width, which is the square of the roughness.
    pub alpha: f32,
    pub ior: f32,
    pub transmission: f32,
    pub normal: Vec3,
    pub porosity: f32,
    /// The slope of the grains that a film of water follows.
    pub grain: f32,
    /// From 0 on a bump to 1 in a joint or a hollow, where water gathers first.
    pub hollow: f32,
}

impl BsdfParams {
    /// Lambert's surface.
    pub fn lambertian(colour: Vec3, normal: Vec3) -> Self {
        let (porosity, grain) = (0.5, 0.06);
        Self { colour, metallic: 0.0, alpha: 1.0, ior: 1.0, transmission: 0.0, normal, porosity, grain, hollow: 0.0 }
    }
}
