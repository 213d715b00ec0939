//! The set as rays meet it. All here is in the top-level BVH's space, which has the world's axes.

mod exposure;
mod interaction;
mod portals;

use glam::{Affine3A, Mat3, Vec3, Vec3Swizzles};
use welkin_core::bake::Store;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::{self, Chord};
use welkin_core::simd::{F, Level, Scalar, Simd, V3, outlined};
use welkin_core::with_simd;
use welkin_core::zone::Patchwork;
use welkin_frame::geometry::{Part, Role, Showing};
use welkin_frame::{Frame, Set};
use welkin_optics::camera::View;
use welkin_optics::material::Alpha;
use welkin_optics::material::bsdf::{Behind, Bsdf, SpectralBsdf};
use welkin_optics::material::land::Land;
use welkin_optics::material::pattern::SurfacePattern;
use welkin_optics::material::shader::{Shader, Shading, SurfacePoint};
use welkin_optics::material::water::WaterSurface;
use welkin_optics::sea::{WaveRay, Waves};

use crate::bvh::top_level::{Hit, Ray, Sees, TopLevelBvh};
pub use exposure::WeatherExposure;
pub use interaction::{BareSurface, MOST_PIXEL_ROUGHNESS, PIXEL_ROUGHNESS, SurfaceInteraction, surface_kind};
pub use portals::Portals;
pub use welkin_optics::material::shader::CLEAR_ALPHA;

/// Solid glass that turns a ray by less than this, as a slab or a globe does, shows a small emitter as a pane would.
pub const UNTURNED_RADIANS: f32 = 0.02;

/// What was baked for a frame's set.
pub struct SetGeometry {
    /// The user's, and all that were made for the frame.
    pub parts: Vec<Part>,
    /// No part reaches above this altitude.
    pub top_m: f32,
    /// Of the water over the terrain.
    pub depths_m: Option<Patchwork<1>>,
}

type ShadingKernel = fn(&Surfaces, &[BareSurface], &mut [SurfacePoint<Scalar>], &mut [Shading<Scalar>]);

pub struct Surfaces {
    pub bvh: TopLevelBvh,
    /// For directions. Points also count from the camera, which is at `eye` in tracing space.
    pub from_tracing: Mat3,
    pub to_tracing: Mat3,
    eye: Vec3,
    /// No part reaches above this altitude.
    pub top_m: f32,
    pub portals: Portals,
    pub shader: Shader,
    /// The one for the instruction set, so that its callers are compiled only once.
    kernel: ShadingKernel,
    lanes: usize,
    /// For each part: the share of its emission that camera rays find. The rest is drawn over the picture.
    pub traced_emission: Vec<f32>,
    pub set: Set,
    pub ground_albedo: Vec3,
    ground_m: f32,
}

impl Surfaces {
    pub fn new(level: Level, frame: &Frame, view: &View, geometry: SetGeometry, store: &mut Store) -> Self {
        let SetGeometry { parts, top_m, depths_m } = geometry;
        let (set, origin_m) = (&frame.set, frame.camera.poses[1].position_m);
        let world_from_tracing = planet::world_from_tracing(origin_m);
        let (ground_albedo, ground_m) =
            frame.ground.as_ref().map_or_else(Default::default, |ground| (ground.albedo, ground.altitude_m));
        let (eye_m, pixel_radians) = ((planet::altitude_m(origin_m) - ground_m) as f32, view.pixel_radians());
        let land = Land { albedo: ground_albedo.into(), terrain: set.terrain.clone() };
        let water = set.water.as_ref().map(|water| WaterSurface {
            waves: Waves::new(water, origin_m.xz(), eye_m, pixel_radians),
            water: water.clone(),
            depths_m,
        });
        let shader = Shader {
            origin_m,
            eye_m,
            pixel_radians,
            weathering: set.weathering.clone(),
            land: (set.terrain.is_some() || set.is_farmed).then_some(land),
            water,
            has_parts: !parts.is_empty(),
            has_patterns: set.parts.iter().any(|part| part.material.pattern != SurfacePattern::Plain),
            has_glass: parts.iter().any(|part| part.material.transmission > 0.0),
            has_trees: parts.iter().any(|part| part.role == Role::Trees),
        };
        Self {
            portals: Portals::new(&set.parts, origin_m),
            shader,
            kernel: with_simd!(level, S => Self::kernel::<S>),
            lanes: level.lanes(),
            traced_emission: vec![1.0; parts.len()],
            bvh: TopLevelBvh::new(level, parts, origin_m, store),
            from_tracing: world_from_tracing.matrix3.as_mat3(),
            to_tracing: world_from_tracing.matrix3.transpose().as_mat3(),
            eye: view.position(),
            top_m,
            set: set.clone(),
            ground_albedo: ground_albedo.into(),
            ground_m: ground_m as f32,
        }
    }

    /// The altitude of the highest wave, if there are any.
    pub fn crests_m(&self) -> Option<f32> {
        let waves = &self.shader.water.as_ref()?.waves;
        (waves.reach_m(false) > self.shader.eye_m).then(|| self.ground_m + waves.range_m()[1])
    }

    /// From a ray of tracing space to the level ground or the waves. It is exact only up to `limit_m`, and only as far as a picture
    /// would show unless it `is_for_depth`.
    #[inline(always)]
    pub fn ground_distance<S: Simd>(
        &self,
        [origin, direction]: [V3<S>; 2],
        time: F<S>,
        limit_m: F<S>,
        is_for_depth: bool,
    ) -> F<S> {
        let (chord, turn) = (Chord::new(origin, direction), &Affine3A::from_mat3(self.from_tracing));
        let Some(water) = &self.shader.water else { return chord.to_surface(self.ground_m) };
        let ray = WaveRay {
            chord,
            origin: (origin - self.eye).turned(turn),
            direction: direction.turned(turn),
            time,
            limit_m,
        };
        outlined::<S, _>(
            #[inline(always)]
            || water.waves.distance_m(ray, self.ground_m, is_for_depth),
        )
    }

    /// From tracing space. `nudge` is what the origin lost on its way there.
    #[inline]
    pub fn ray(&self, origin: Vec3, nudge: Vec3, direction: Vec3, time: f32, limit_m: f32) -> Ray {
        Ray {
            origin: self.from_tracing * (origin - self.eye) + nudge,
            direction: self.from_tracing * direction,
            time,
            limit_m,
        }
    }

    /// A point in tracing space, which is coarse at a great altitude, and the nudge that takes it back exactly.
    #[inline]
    pub fn traced(&self, point: Vec3) -> (Vec3, Vec3) {
        let traced = self.to_tracing * point + self.eye;
        (traced, point - self.from_tracing * (traced - self.eye))
    }

    /// `None` is the planet.
    pub fn showing(&self, hit: Option<Hit>) -> Showing {
        hit.map_or(self.set.ground, |hit| self.bvh.parts[hit.part].showing)
    }

    /// Whether a ray can go through a part without stopping.
    pub fn is_clear(&self, part: usize) -> bool {
        let material = &self.bvh.parts[part].material;
        material.alpha == Alpha::Blend || material.transmission > 0.0
    }

    /// Along a shadow ray, which goes straight through all glass, and through the parts that are `ignored`.
    pub fn transmittance(&self, ray: &Ray, ignored: &[Showing]) -> Spectrum {
        let (mut transmittance, mut last_m) = (Spectrum::ONE, -1.0);
        self.bvh.cast(ray, Sees::AllButLamps, &mut |hit, limit| {
            if ignored.contains(&self.bvh.parts[hit.part].showing) {
                return limit;
            } else if !self.is_clear(hit.part) {
                transmittance = Spectrum::ZERO;
            } else if std::mem::replace(&mut last_m, hit.distance_m) != hit.distance_m {
                let BareSurface { point: SurfacePoint { mut params, view, is_thin, .. }, opacity, .. } =
                    self.bare(ray, Some(hit), 0.0);
                // A solid's second face is met from inside, and loses about what its first did.
                params.ior = params.ior.when(is_thin, (params.ior - 1.0) * 0.7 + 1.0);
                let bsdf = SpectralBsdf::from(Bsdf::new(&params, view, (Behind::Passed as u32).into(), view));
                transmittance = transmittance * Spectrum::ONE.lerp(bsdf.straight_transmittance(), opacity);
            }
            if transmittance.sum() > 1e-4 { limit } else { 0.0 }
        });
        transmittance
    }

    pub fn is_roofed(&self, position: Vec3) -> bool {
        !self.set.parts.is_empty() && self.bvh.is_sheltered(&Ray::new(position, self.from_tracing.mul_vec3(Vec3::Y)))
    }
}

/// The user's objects alone, in a space that does not follow the camera.
pub fn objects(level: Level, set: &Set, store: &mut Store) -> TopLevelBvh {
    TopLevelBvh::new(level, set.parts.clone(), planet::at_altitude(set.viewers[0].position_m, 0.0), store)
}
