//! How open a point is to the weather.

use glam::{DVec3, Vec3, Vec3Swizzles};
use welkin_core::math::planet;
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::geometry::Role;
use welkin_optics::material::snow;
use welkin_optics::material::weathering::{RAIN, SNOW, source, strays};
use welkin_optics::terrain::Relief;

use crate::bvh::top_level::{Ray, Sees, TopLevelBvh};

const RAYS: u32 = 64;
/// The wind has closed again this far behind an object.
const LEE_M: f32 = 25.0;

/// All run from 0 to 1.
pub struct WeatherExposure {
    /// To rain, snow and wind.
    pub open: [f32; 3],
    /// The wetness and the snow's cover on the nearest surface below.
    pub amounts: [f32; 2],
    /// The object that surface belongs to, if it is not the ground.
    pub object: Option<usize>,
}

impl WeatherExposure {
    pub fn at(frame: &Frame, objects: &TopLevelBvh, point_m: DVec3) -> Self {
        let set = &frame.set;
        let relief = set
            .terrain
            .as_ref()
            .map(|terrain| terrain.relief(point_m.xz(), 1.0))
            .filter(|relief| relief.height_m > 0.0);
        let ground_m =
            frame.ground.as_ref().map(|ground| ground.altitude_m + relief.map_or(0.0, |relief| relief.height_m.into()));
        let (weathering, up) = (&set.weathering, planet::up(point_m));
        let share = |ray: &dyn Fn(glam::Vec2) -> Ray| {
            strays(RAYS).filter(|&stray| !objects.is_sheltered(&ray(stray))).count() as f32 / RAYS as f32
        };
        let fall = |origin: Vec3, kind: usize, slant| share(&|stray| Ray::new(origin, source(slant, kind, stray, up)));
        let point = (point_m - objects.origin_m).as_vec3();
        let upwind = Vec3::new(set.falling[RAIN].x, 0.0, set.falling[RAIN].y).normalize_or(Vec3::X);
        let wind = share(&|stray| {
            let direction = (upwind + upwind.cross(up) * (0.5 * stray.x) + up * (0.3 * stray.y.abs())).normalize();
            Ray { limit_m: LEE_M, ..Ray::new(point, direction) }
        });

        let open = [fall(point, RAIN, set.falling[RAIN]), fall(point, SNOW, set.falling[SNOW]), wind];
        let drop_m = ground_m.map(|ground_m| (planet::altitude_m(point_m) - ground_m) as f32);
        let down = Ray { limit_m: drop_m.map_or(planet::FAR_M, |drop_m| drop_m + 1e-3), ..Ray::new(point, -up) };
        let hit = objects.nearest(&down, Sees::Objects, 0.0);
        let below = match hit {
            Some(hit) => {
                let level = objects.facet_normal(hit, 0.0).dot(up).abs();
                Some((hit.distance_m, objects.caps(hit), level))
            }
            None if set.water.is_some() && relief.is_none() => return Self { open, amounts: [1.0, 0.0], object: None },
            None => drop_m.map(|drop_m| (drop_m, [1.0; 2], relief.map_or(1.0, Relief::level))),
        };
        let amounts = below.map_or([0.0; 2], |(drop_m, caps, level)| {
            let origin = point - up * (drop_m - 0.01);
            let masked = weathering.caps_at(objects.origin_m + origin.as_dvec3());
            [RAIN, SNOW].map(|kind| {
                let amount = weathering.amounts[kind].min(caps[kind]).min(masked[kind]);
                amount
                    * fall(origin, kind, weathering.slants[kind])
                    * if kind == SNOW { snow::grip::<Scalar>(level.into()).get() } else { 1.0 }
            })
        });
        let object =
            hit.and_then(
                |hit| if let Role::Object(number, _) = objects.parts[hit.part].role { Some(number) } else { None },
            );
        Self { open, amounts, object }
    }
}
