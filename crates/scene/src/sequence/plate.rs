//! Between a plate's pixels and the world: the ray of a pixel, and the sun or the moon that is placed by one.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use welkin_core::math::planet;
use welkin_core::simd::Scalar;
use welkin_optics::atmosphere::Refraction;
use welkin_optics::camera::{Camera, View};

use super::Sequence;
use crate::input::keys::{Pixel, Scene};
use crate::input::{Diagnostics, Document, Instant, KeyPath, key};

/// Each pixel, with the keys that it sets. Messages name it as their origin.
const PLACED_LIGHTS: [[KeyPath; 3]; 2] = [
    key!(["sun.pixel", "sun.azimuth_deg", "sun.elevation_deg"]),
    key!(["moon.pixel", "moon.azimuth_deg", "moon.elevation_deg"]),
];

/// Gives each `pixel` the files' `render.size` as its own. It comes before the flags, which may change that.
pub fn keep_plate_size(document: &mut Document, diagnostics: &mut Diagnostics) {
    let root = document.root();
    let mut pixels = Vec::from(PLACED_LIGHTS.map(|[pixel, ..]| (pixel.to_string(), root.get(pixel))));
    for (number, layer) in root.get(key!("clouds")).children().iter().enumerate() {
        let pixel_keys = [key!(Hero, "pixel"), key!(Gap, "pixel")];
        for (list, pixel) in key!(Cloud, ["heroes", "gaps"]).into_iter().zip(pixel_keys) {
            let items = layer.get(list).children().iter().enumerate();
            pixels.extend(items.map(|(item, slot)| (format!("clouds.{number}.{list}.{item}.pixel"), slot.get(pixel))));
        }
    }
    pixels.retain(|(_, slot)| slot.has_value() && !slot.get(key!(Pixel, "size")).has_value());
    let [width, height]: [u32; 2] = root.get(key!("render.size")).read(Instant::ANY);
    for path in pixels.into_iter().map(|pixel| pixel.0).collect::<Vec<_>>() {
        document.apply_flag(&path, &format!("{path}.size"), &format!("{width}x{height}"), diagnostics);
    }
}

/// A pixel's ray on its own frame, in world space.
pub struct PixelRay {
    pub frame: i32,
    pub origin_m: DVec3,
    pub direction: DVec3,
    view: View,
}

impl PixelRay {
    pub fn at_m(&self, distance_m: f64) -> DVec3 {
        self.origin_m + self.direction * distance_m
    }

    /// The width of the pixel there.
    pub fn pixel_m(&self, distance_m: f64) -> f32 {
        let point = (self.at_m(distance_m) - self.origin_m).as_vec3() + self.view.position();
        self.view.locate(point, 0.0).map_or(0.0, |seen| seen.pixels_per_m2.sqrt().recip())
    }
}

/// The azimuth and the elevation of a direction in the world.
pub fn angles_deg(way: DVec3, north_yaw_deg: f64) -> [f64; 2] {
    let azimuth_deg = (libm::atan2(way.x, -way.z).to_degrees() - north_yaw_deg).rem_euclid(360.0);
    [azimuth_deg, libm::atan2(way.y, way.xz().length()).to_degrees()]
}

fn refraction(scene: &Scene, eye_m: DVec3) -> Refraction {
    let bending = scene.atmosphere.0.as_ref().map_or(0.0, |air| air.refraction);
    Refraction::new(bending, planet::altitude_m(eye_m) as f32, super::clouds::ground_m(scene))
}

/// Where a light is seen through the air.
pub fn apparent(scene: &Scene, eye_m: DVec3, way: DVec3) -> DVec3 {
    let space = planet::world_from_tracing(eye_m);
    space.transform_vector3(
        refraction(scene, eye_m).apparent(space.inverse().transform_vector3(way).as_vec3()).0.as_dvec3(),
    )
}

/// The azimuth and the elevation of a light that is seen in this direction.
pub fn true_angles_deg(scene: &Scene, eye_m: DVec3, seen: DVec3) -> [f64; 2] {
    let space = planet::world_from_tracing(eye_m);
    let way = refraction(scene, eye_m).geometric(space.inverse().transform_vector3(seen).as_vec3());
    angles_deg(space.transform_vector3(way.as_dvec3()), scene.location.north_yaw_deg)
}

impl Sequence {
    /// Of a frame as it is shown: with no overscan, and no blur.
    pub(super) fn still_camera(&self, frame: i32) -> Camera {
        self.still_camera_of_size(frame, self.display_size())
    }

    fn still_camera_of_size(&self, frame: i32, size: [u32; 2]) -> Camera {
        let mut camera = self.camera_of_size([Instant::of_frame(frame); 3], size);
        camera.gate.widening = 1.0;
        camera
    }

    pub(super) fn pixel_ray(&self, keys: &Pixel) -> PixelRay {
        let frame = keys.frame.unwrap_or(self.shot.start);
        let size = keys.size.unwrap_or_else(|| self.display_size());
        let camera = self.still_camera_of_size(frame, size);
        let eye_m = camera.poses[1].position_m;
        let view = View::new(&camera, size, &DAffine3::from_translation(-eye_m));
        let (origin, direction) = view.ray::<Scalar>(keys.x.into(), keys.y.into(), 0.0.into());
        PixelRay { frame, origin_m: eye_m + origin.get().as_dvec3(), direction: direction.get().as_dvec3(), view }
    }

    /// Turns the pixels of the sun and the moon into azimuths and elevations.
    pub(super) fn place_lights(&mut self, diagnostics: &mut Diagnostics) {
        for [pixel, angle_keys @ ..] in PLACED_LIGHTS {
            let Some(keys) = self.document.root().get(pixel).read::<Option<Pixel>>(Instant::ANY) else { continue };
            let ray = self.pixel_ray(&keys);
            let angles = true_angles_deg(&self.scene(ray.frame), ray.origin_m, ray.direction);
            for (key, deg) in angle_keys.into_iter().zip(angles) {
                self.document.apply_flag(pixel.as_str(), key.as_str(), &deg.to_string(), diagnostics);
            }
        }
    }
}
