//! The sun and the moon of a frame, for a lighter to put lamps in their place.

use glam::{DVec3, Vec3, Vec3Swizzles};
use serde_json::json;
use welkin_core::color::luminance;
use welkin_core::math::planet;
use welkin_formats::exr::Metadata;
use welkin_optics::atmosphere::Refraction;

use crate::ShotRenderer;

pub fn text(shot: &mut ShotRenderer, metadata: &Metadata, white_cd_m2: f32) -> String {
    let (frame, eye_m) = (metadata.frame, metadata.frame.camera.poses[1].position_m);
    let ([sun_lux, moon_lux], space) = (shot.renderer.illuminances_lux(frame), planet::world_from_tracing(eye_m));
    let (bending, ground_m) = (
        frame.atmosphere.as_ref().map_or(0.0, |air| air.refraction),
        frame.ground.as_ref().map_or(0.0, |ground| ground.altitude_m),
    );
    let refraction = Refraction::new(bending, planet::altitude_m(eye_m) as f32, ground_m as f32);
    let mut clear = frame.clone();
    (clear.clouds, clear.fog, clear.volumes, clear.contrails, clear.dust, clear.set.parts) = Default::default();
    clear.precipitation = Default::default();
    let [clear_sun_lux, clear_moon_lux] = shot.renderer.illuminances_lux(&clear);
    let light = |direction: DVec3, diameter_deg: f64, [lux, clear_lux]: [Vec3; 2]| {
        let seen = space.transform_vector3(
            refraction.apparent(space.inverse().transform_vector3(direction).as_vec3()).0.as_dvec3(),
        );
        let rgb = metadata.delivery.space.matrix() * lux;
        json!({
            "direction": seen,
            "bearing_deg": libm::atan2(seen.x, -seen.z).to_degrees().rem_euclid(360.0),
            "elevation_deg": libm::atan2(seen.y, seen.xz().length()).to_degrees(),
            "angular_diameter_deg": diameter_deg,
            "illuminance_lux": luminance(lux),
            "color": rgb / luminance(lux).max(1e-30),
            "irradiance": rgb / white_cd_m2,
            "clear_irradiance": metadata.delivery.space.matrix() * clear_lux / white_cd_m2,
        })
    };
    let all = json!({
        "frame": frame.number,
        "white_luminance_cd_m2": white_cd_m2,
        "sun": frame.sun.as_ref().map(|sun| light(sun.direction, sun.angular_diameter_deg, [sun_lux, clear_sun_lux])),
        "moon": frame.moon.as_ref().map(|moon| light(moon.direction, moon.angular_diameter_deg, [moon_lux, clear_moon_lux])),
    });
    format!("{all:#}\n")
}
