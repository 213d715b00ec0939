//! A town as a light: a Lambertian patch of ground, whose glow falls from its middle as (1 − r²/R²).

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::bake::Store;
use welkin_core::color::{Spectrum, luminance};
use welkin_core::math::{PLANET_RADIUS_M, planet};
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::film::LightGroup;
use welkin_optics::environment::Town;
use welkin_trace::light::{Emitter, LightSample};
use welkin_trace::world::World;

use crate::LightContext;

/// Roofs and walls blur the lamps over this share of the radius. It keeps the air just above them from sparkling.
const SOFTENING: f32 = 0.15;
/// Light that leaves sideways, against light that leaves upward (after Garstang, PASP 98, 1986).
const SIDEWAYS: f32 = 0.15;
/// About that of a street lamp.
const LAMP_HEIGHT_M: f32 = 8.0;

struct TownLight {
    tint: Spectrum,
    centre: Vec3,
    up: Vec3,
    /// At right angles, and as long as the radius.
    axes: [Vec3; 2],
    radius_m: f32,
    luminance_cd_m2: f32,
}

pub(crate) fn add(world: &mut World, context: &LightContext, _: &mut Store) {
    let shows = |town: &&Town| {
        context.groups.contains(&LightGroup::Lamps) && luminance(town.glow_cd_m2.into()) > context.least_cd_m2
    };
    for town in context.frame.towns.iter().filter(shows) {
        world.lights.add(TownLight::new(town, world.lights.planet_m(), &world.world_from_tracing.inverse()));
    }
}

impl TownLight {
    fn new(town: &Town, planet_m: Option<f32>, tracing_from_world: &DAffine3) -> Self {
        let up = DVec3::new(town.centre_m.x, PLANET_RADIUS_M, town.centre_m.y).normalize();
        let centre = up * (PLANET_RADIUS_M + f64::from(planet_m.unwrap_or(0.0))) - DVec3::Y * PLANET_RADIUS_M;
        let up = tracing_from_world.transform_vector3(up).as_vec3();
        let (glow, (east, north)) = (Vec3::from(town.glow_cd_m2), up.any_orthonormal_pair());
        Self {
            tint: Spectrum::light(glow / luminance(glow)),
            centre: tracing_from_world.transform_point3(centre).as_vec3(),
            up,
            axes: [east, north].map(|axis| axis * town.radius_m),
            radius_m: town.radius_m,
            luminance_cd_m2: luminance(glow),
        }
    }

    /// Straight up.
    #[inline(always)]
    fn intensity_cd(&self) -> f32 {
        self.luminance_cd_m2 * PI / 2.0 * self.radius_m * self.radius_m
    }

    #[inline(always)]
    fn lux<S: Simd>(&self, offset: V3<S>, footprint_m: f32) -> F<S> {
        let (square, rise) = (offset.dot(offset), -offset.dot(self.up));
        let lobe = (rise / (square + 1e-6).sqrt() * (1.0 - SIDEWAYS) + SIDEWAYS).when(rise.gt(1.0), 0.0);
        lobe * self.intensity_cd() / (square + footprint_m * footprint_m)
    }
}

impl Emitter for TownLight {
    fn spectrum(&self) -> Spectrum {
        self.tint
    }

    #[inline(always)]
    fn ground_luminance_cd_m2<S: Simd>(&self, position: V3<S>) -> F<S> {
        let offset = position - self.centre;
        (1.0 - offset.dot(offset) / (self.radius_m * self.radius_m)).max(0.0) * self.luminance_cd_m2
    }

    #[inline(always)]
    fn fluence_lux<S: Simd>(&self, position: V3<S>) -> F<S> {
        let offset = V3::from(self.centre) - position;
        let square = offset.dot(offset) + 0.5 * self.radius_m * self.radius_m;
        (offset.dot(self.up).abs() / square.sqrt() + SIDEWAYS) * self.intensity_cd() / square
    }

    /// Toward a point drawn by its glow.
    #[inline(always)]
    fn sample_li<S: Simd>(&self, position: V3<S>, [u, turn]: [F<S>; 2]) -> (LightSample<S>, F<S>) {
        let (out, (sin, cos)) = ((1.0 - u.sqrt()).sqrt(), (turn - 0.5).sin_cos_turns());
        let point = (V3::from(self.axes[0]) * cos + V3::from(self.axes[1]) * sin) * out + self.centre;
        // A wide town follows the planet's curve, and its lamps stand a little above it.
        let sag = planet::altitude(point) - planet::altitude(V3::<S>::from(self.centre));
        let offset = point + V3::from(self.up) * (LAMP_HEIGHT_M - sag) - position;
        let distance_m = (offset.dot(offset) + 1e-6).sqrt();
        let lux = self.lux(offset, SOFTENING * self.radius_m);
        (LightSample { direction: offset * (1.0 / distance_m), sin_radius: 0.0.into(), distance_m, lux }, lux)
    }
}
