//! What matches a shot to a plate: the sun at a pixel, the neighbours of a frame, and the rules of tracked cameras.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use welkin_core::math::{level, planet};
use welkin_core::simd::Scalar;
use welkin_frame::Neighbour;
use welkin_frame::geometry::Showing;
use welkin_frame::volume::{Shape, Volume};
use welkin_optics::atmosphere::Refraction;
use welkin_optics::camera::{Below, Camera, Projection, View};

use super::section_check::SectionCheck;
use super::{Sequence, camera, rules};
use crate::input::keys::{self, Pixel, Scene};
use crate::input::{Diagnostics, Document, Instant, KeyPath, key};

/// Messages name it as the origin of the keys that it sets.
const SUN_PIXEL: KeyPath = key!("sun.pixel");
const ANY: Instant = Instant { frame: 0, offset: 0.0 };
const MOST_FLASH_LAYERS: usize = 64;

/// Comes before the flags, which may change the size.
pub fn keep_plate_size(document: &mut Document, diagnostics: &mut Diagnostics) {
    let root = document.root();
    let mut pixels = vec![(SUN_PIXEL.to_string(), root.get(SUN_PIXEL))];
    for (number, layer) in root.get(key!("clouds")).children().iter().enumerate() {
        let pixel_keys = [key!(Hero, "pixel"), key!(Gap, "pixel")];
        for (list, pixel) in key!(Cloud, ["heroes", "gaps"]).into_iter().zip(pixel_keys) {
            let items = layer.get(list).children().iter().enumerate();
            pixels.extend(items.map(|(item, slot)| (format!("clouds.{number}.{list}.{item}.pixel"), slot.get(pixel))));
        }
    }
    pixels.retain(|(_, slot)| slot.has_value() && !slot.get(key!(Pixel, "size")).has_value());
    let [width, height]: [u32; 2] = root.get(key!("render.size")).read(ANY);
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
        self.still_camera_of_size(frame, self.document.root().get(key!("render.size")).read(ANY))
    }

    fn still_camera_of_size(&self, frame: i32, size: [u32; 2]) -> Camera {
        let mut camera = self.camera_of_size([Instant::of_frame(frame); 3], size);
        camera.gate.widening = 1.0;
        camera
    }

    pub(super) fn pixel_ray(&self, keys: &Pixel) -> PixelRay {
        let frame = keys.frame.unwrap_or(self.shot.start);
        let size = keys.size.unwrap_or_else(|| self.document.root().get(key!("render.size")).read(ANY));
        let camera = self.still_camera_of_size(frame, size);
        let eye_m = camera.poses[1].position_m;
        let view = View::new(&camera, size, &DAffine3::from_translation(-eye_m));
        let (origin, direction) = view.ray::<Scalar>(keys.x.into(), keys.y.into(), 0.0.into());
        PixelRay { frame, origin_m: eye_m + origin.get().as_dvec3(), direction: direction.get().as_dvec3(), view }
    }

    /// Turns `sun.pixel` into an azimuth and an elevation.
    pub(super) fn place_sun(&mut self, diagnostics: &mut Diagnostics) {
        let Some(keys) = self.document.root().get(SUN_PIXEL).read::<Option<Pixel>>(ANY) else { return };
        let ray = self.pixel_ray(&keys);
        let angles = true_angles_deg(&self.scene(ray.frame), ray.origin_m, ray.direction);
        for (key, deg) in key!(["sun.azimuth_deg", "sun.elevation_deg"]).into_iter().zip(angles) {
            self.document.apply_flag(SUN_PIXEL.as_str(), key.as_str(), &deg.to_string(), diagnostics);
        }
    }

    pub(super) fn neighbours(&self, scene: &Scene, frame: i32) -> [Neighbour; 2] {
        let now = Instant::of_frame(frame);
        let centre_m = |volume: Volume| match volume.shape {
            Shape::Box { min_m, max_m, .. } => min_m.midpoint(max_m),
            Shape::Sphere { centre_m, .. } => centre_m,
            Shape::Grid(placed) => placed.position_m,
        };
        let layers = self.layers(scene, [now; 3]);
        // Just short of the other frame, which keeps to this side of a cut.
        [-1.0 + 1e-9, 1.0 - 1e-9].map(|offset| {
            let then = Instant { frame, offset };
            let keys: Scene = self.document.root().read(then);
            // A shutter from this frame to the other has the drift between them.
            let span = [now, now, then];
            let drifted = self.layers(scene, span).into_iter().zip(self.layers(&keys, [now; 3]));
            let clouds = layers.iter().zip(drifted).filter(|(own, _)| own.shows()).map(|(own, (drifted, keyed))| {
                own.carried_to(&keyed, drifted.motion.shutter_drift_m - (keyed.motion.offset_m - own.motion.offset_m))
            });
            let fog = self.fog(scene, span).into_iter().map(|fog| level(fog.shutter_drift_m));
            let volumes = scene.volumes.iter().zip(&keys.volumes).enumerate().flat_map(|(index, (own, moved))| {
                let moved_m = move |volume| match moved.file {
                    Some(_) => moved.position_m - own.position_m,
                    None => self
                        .volume(index, moved, [then; 3], 0.0)
                        .pop()
                        .map_or(DVec3::ZERO, |moved| centre_m(moved) - centre_m(volume)),
                };
                self.volume(index, own, [now; 3], 0.0).into_iter().map(moved_m)
            });
            let showers = self.drift(super::drift::DriftSubject::Clouds).across_m(span);
            let parts = (0..scene.objects.len()).flat_map(|index| self.parts(index, span)).flatten();
            Neighbour {
                camera: self.rendered_camera([then; 3]),
                parts: parts
                    .map(|part| (part.world_from_mesh[2], part.mesh.geometry.deforms().then_some(part.mesh)))
                    .collect(),
                moves: clouds.chain(fog.chain(volumes).chain([showers; 3]).map(DAffine3::from_translation)).collect(),
            }
        })
    }

    pub(super) fn check_plate(&self, diagnostics: &mut Diagnostics) {
        let root = self.document.root();
        let (camera, render): (keys::Camera, keys::Render) =
            (root.get(key!("camera")).read(ANY), root.get(key!("render")).read(ANY));
        if camera.projection != Projection::Fisheye {
            rules::on_every_frame(root, [key!("camera.fov_x_deg")], &self.frames, diagnostics, |[fov], now| {
                let fix = "write up to 179, or use `projection: fisheye`";
                (fov.read::<f64>(now) > camera::WIDEST_DEG)
                    .then(|| (format!("{} is out of range", fov.read::<f64>(now)), fix.into()))
            });
        }
        let mut scene = SectionCheck { path: String::new(), slot: root, diagnostics };
        let imports = key!([
            "camera.import.rotation_order",
            "camera.import.frame_column",
            "camera.clip",
            "camera.import.unit_m",
            "camera.import.heading_deg",
            "camera.import.origin_m",
            "camera.import.frame_offset"
        ]);
        match &self.models.chan[..] {
            _ if camera.file.is_none() => scene.warn_unused(&imports, "without camera.file"),
            [] => scene.warn_unused(&imports[..2], "unless the file is a .chan"),
            rows @ [first, ..] => {
                let (last, offset) = (rows[rows.len() - 1], f64::from(camera.import.frame_offset));
                if let Some(frame) = self
                    .span()
                    .into_iter()
                    .find(|&frame| !(first.frame..=last.frame).contains(&(f64::from(frame) + offset)))
                {
                    let problem = format!(
                        "the track runs from {} to {}, so the camera stands still on frame {frame}",
                        first.frame, last.frame
                    );
                    scene.warn(key!("camera.file"), &problem, "change frames, or give camera.import.frame_offset");
                }
                scene.warn_unused(&key!(["camera.index", "camera.clip"]), "on a .chan file");
            }
        }
        let keyed =
            self.models.camera.as_ref().and_then(|file| file.clips.frames()).filter(|[first, last]| last > first);
        if let Some([first, last]) =
            keyed.filter(|&[first, last]| first > self.range[1].into() || last < self.range[0].into())
        {
            let problem = format!("its keys land on frames {first:.0} to {last:.0}, so the camera stands still");
            scene.warn(key!("camera.file"), &problem, "check frames and fps, or give camera.import.frame_offset");
        }
        let ground_m = root.get(key!("ground.altitude_m")).read::<Option<f64>>(ANY).filter(|_| camera.file.is_some());
        let is_buried = |&&frame: &&i32| {
            Some(planet::altitude_m(self.camera_pose(Instant::of_frame(frame)).position_m) + 1e-6) < ground_m
        };
        if let Some(frame) = ground_m.and_then(|_| self.frames.iter().find(is_buried)) {
            scene.refuse(
                key!("camera.file"),
                &format!("on frame {frame} the camera is below the ground"),
                "raise it with camera.import.origin_m",
            );
        }
        if camera.projection == Projection::Latlong || render.hdri.is_some() {
            scene.warn_unused(
                &key!(["render.overscan", "render.pixel_aspect", "camera.shift_x_mm", "camera.shift_y_mm"]),
                "on a lat-long",
            );
        }
        if self.window.pixels() > 1 << 28 {
            scene.refuse(
                key!("render.overscan"),
                "with it the image has more than 268435456 pixels",
                "make one of them smaller",
            );
        }
        if root.get(key!("ground.visibility")).read::<Option<Showing>>(ANY) == Some(Showing::Hidden) {
            scene.refuse(
                key!("ground.visibility"),
                "the planet cannot be seen through",
                "use `render.below_horizon: sky`, or `ground: none`",
            );
        }
        if matches!(render.below_horizon, Below::Sky | Below::Mirror)
            && (scene.has(key!("terrain")) || self.has_objects())
        {
            let problem =
                "what stands above the horizon is drawn again below it, and nothing that stands below it is seen";
            scene.warn(key!("render.below_horizon"), problem, "render the set in a shot of its own");
        }
        if let Some(view) = &render.view {
            for (key, name) in
                key!(["render.view.display", "render.view.view"]).into_iter().zip([&view.display, &view.view])
            {
                if name.is_none() {
                    scene.refuse(key!("render.view"), &format!("it needs {key}"), "give one that `ociocheck` lists");
                }
            }
        }
        if render.flash_layers && root.get(key!("events.lightning")).children().len() > MOST_FLASH_LAYERS {
            scene.refuse(
                key!("render.flash_layers"),
                &format!("there are more than {MOST_FLASH_LAYERS} flashes"),
                "split the shot, or turn this off",
            );
        }
    }
}
