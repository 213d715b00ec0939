//! What surfaces are made of, how the weather changes them, and how they scatter light.
//!
//! It is all generic over `Simd`, so the CPU shades a vector of hits at once and the GPU's shaders are recorded from the same
//! code. [`shader::Shader`] puts the models together. Numbers without a source were chosen by eye.

pub mod bsdf;
pub mod decal;
mod farmland;
pub mod land;
mod microfacet;
pub mod pattern;
mod ripples;
pub mod shader;
pub mod snow;
pub mod trails;
pub mod water;
pub mod weathering;
mod wet;

use glam::{DVec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::color::Rgb;
use welkin_core::noise::smooth::Place;
use welkin_core::record;
use welkin_core::simd::{F, M, Simd, V2, V3};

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
pub struct ShadingPoint<S: Simd> {
    pub origin_m: DVec3,
    /// From the origin.
    pub position_m: V3<S>,
    /// Metres along a wall and up it, or else across a floor. On an object they move with it.
    pub flat_m: Place<S>,
    /// The directions in which those two rise.
    pub flat_axes: [V3<S>; 2],
    /// Without bumps, on the side that is seen.
    pub normal: V3<S>,
    pub up: V3<S>,
    /// Toward the viewer.
    pub view: V3<S>,
    /// A pixel's footprint there. Finer detail is averaged.
    pub footprint_m: F<S>,
}

impl<S: Simd> ShadingPoint<S> {
    /// The cosine of its slope.
    #[inline(always)]
    pub fn level(&self) -> F<S> {
        self.normal.dot(self.up)
    }

    /// The world's x and z.
    #[inline(always)]
    pub fn plan_m(&self) -> Place<S> {
        Place::new(self.origin_m.xz(), self.position_m.xz())
    }

    /// The world's y.
    #[inline(always)]
    pub fn height_m(&self) -> F<S> {
        self.position_m.y + self.origin_m.y as f32
    }

    /// Tilts a normal by a height's gradient in the space of [`Self::flat_m`].
    #[inline(always)]
    pub fn bumped(&self, normal: V3<S>, slope: V2<S>) -> V3<S> {
        let gradient = self.flat_axes[0] * slope.x + self.flat_axes[1] * slope.y;
        (normal - gradient + normal * gradient.dot(normal)).normalize_or(normal)
    }

    /// The level of detail: from 1 for features of this size that a pixel resolves, to 0.
    #[inline(always)]
    pub fn shows(&self, size_m: impl Into<F<S>>) -> F<S> {
        /// The footprint at which detail has faded out, over the detail's size.
        const GONE_SIZES: f32 = 1.5;

        (GONE_SIZES - self.footprint_m / size_m.into()).saturate()
    }
}

record! {
    /// A material evaluated at one point.
    pub struct BsdfParams {
        pub colour: V3<S>,
        pub metallic: F<S>,
        /// GGX's width, which is the square of the roughness.
        pub alpha: F<S>,
        pub ior: F<S>,
        pub transmission: F<S>,
        pub normal: V3<S>,
        pub porosity: F<S>,
        /// The slope of the grains that a film of water follows.
        pub grain: F<S>,
        /// From 0 on a bump to 1 in a joint or a hollow, where water gathers first.
        pub hollow: F<S>,
    }
}

impl<S: Simd> BsdfParams<S> {
    /// Lambert's surface.
    #[inline(always)]
    pub fn lambertian(colour: impl Into<V3<S>>, normal: impl Into<V3<S>>) -> Self {
        let (zero, one) = (F::from(0.0), F::from(1.0));
        Self {
            colour: colour.into(),
            metallic: zero,
            alpha: one,
            ior: one,
            transmission: zero,
            normal: normal.into(),
            porosity: 0.5.into(),
            grain: 0.06.into(),
            hollow: zero,
        }
    }

    /// This where the mask is set, and `other` elsewhere.
    #[inline(always)]
    pub fn when(self, mask: M<S>, other: Self) -> Self {
        Self {
            colour: self.colour.when(mask, other.colour),
            metallic: self.metallic.when(mask, other.metallic),
            alpha: self.alpha.when(mask, other.alpha),
            ior: self.ior.when(mask, other.ior),
            transmission: self.transmission.when(mask, other.transmission),
            normal: self.normal.when(mask, other.normal),
            porosity: self.porosity.when(mask, other.porosity),
            grain: self.grain.when(mask, other.grain),
            hollow: self.hollow.when(mask, other.hollow),
        }
    }
}
