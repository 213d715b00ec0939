//! What matches a shot to a plate: the sun at a pixel, the neighbours of a frame, and the rules of tracked cameras.

use glam::{DAffine3, DVec3, Vec2, Vec3Swizzles};
use welkin_core::math::{level, planet};
use welkin_core::simd::Scalar;
use welkin_frame::Neighbour;
use welkin_frame::geometry::Showing;
use welkin_frame::volume::{Shape, Volume};
use welkin_optics::atmosphere::Refraction;
use welkin_optics::camera::{Below, Projection, View};

use super::section_check::SectionCheck;
use super::{Sequence, camera, rules};
use crate::input::keys::{self, Scene, SunPixel};
use crate::input::{Diagnostics, Document, Instant, KeyPath, key};

/// Messages name it as the origin of the keys that it sets.
const SUN_PIXEL: KeyPath = key!("sun.pixel");
const ANY: Instant = Instant { frame: 0, offset: 0.0 };
const MOST_FLASH_LAYERS: usize = 64;

/// Comes before the flags, which may change the size.
pub fn keep_plate_size(document: &mut Document, diagnostics: &mut Diagnostics) {
    let root = document.root();
    if root.get(SUN_PIXEL).has_value() && !root.get(key!("sun.pixel.size")).has_value() {
        let [width, height]: [u32; 2] = root.get(key!("render.size")).read(ANY);
        document.apply_flag(
            SUN_PIXEL.as_str(),
            key!("sun.pixel.size").as_str(),
            &format!("{width}x{height}"),
            diagnostics,
        );
    }
}

impl Sequence {
    /// Turns `sun.pixel` into an azimuth and an elevation.
    pub(super) fn place_sun(&mut self, diagnostics: &mut Diagnostics) {
        let Some(keys) = self.document.root().get(SUN_PIXEL).read::<Option<SunPixel>>(ANY) else { return };
        let now = Instant::of_frame(keys.frame.unwrap_or(self.shot.start));
        let (scene, mut camera) = (self.scene(now.frame), self.camera([now; 3]));
        let (eye_m, size) = (camera.poses[1].position_m, keys.size.unwrap_or(scene.render.size));
        camera.gate.widening = 1.0;
        let (space, at) = (planet::world_from_tracing(eye_m), Vec2::new(keys.x, keys.y));
        let seen =
            View::new(&camera, size, &space.inverse()).ray::<Scalar>(at.x.into(), at.y.into(), 0.0.into()).1.get();
        let (bending, ground_m) = (
            scene.atmosphere.0.map_or(0.0, |air| air.refraction),
            scene.ground.0.map_or(0.0, |ground| ground.altitude_m),
        );
        let way = space.transform_vector3(
            Refraction::new(bending, planet::altitude_m(eye_m) as f32, ground_m as f32).geometric(seen).as_dvec3(),
        );
        let angles = [
            (
                key!("sun.azimuth_deg"),
                (libm::atan2(way.x, -way.z).to_degrees() - scene.location.north_yaw_deg).rem_euclid(360.0),
            ),
            (key!("sun.elevation_deg"), libm::atan2(way.y, way.xz().length()).to_degrees()),
        ];
        for (key, deg) in angles {
            self.document.apply_flag(SUN_PIXEL.as_str(), key.as_str(), &deg.to_string(), diagnostics);
        }
    }

    pub(super) fn neighbours(&self, scene: &Scene, frame: i32) -> [Neighbour; 2] {
        let now = Instant::of_frame(frame);
        let centre_m = |volume: Volume| match volume.shape {
            Shape::Box { min_m, max_m } => min_m.midpoint(max_m),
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
            let volumes = scene.volumes.iter().zip(&keys.volumes).enumerate().filter_map(|(index, (own, moved))| {
                let own_m = centre_m(self.volume(index, own, [now; 3], 0.0)?);
                Some(match moved {
                    _ if moved.file.is_some() => moved.position_m - own.position_m,
                    _ => self.volume(index, moved, [then; 3], 0.0).map_or(DVec3::ZERO, |moved| centre_m(moved) - own_m),
                })
            });
            let showers = self.drift(super::drift::DriftSubject::Clouds).across_m(span);
            let parts = (0..scene.objects.len()).flat_map(|index| self.parts(index, span)).flatten();
            Neighbour {
                camera: self.camera([then; 3]),
                parts: parts
                    .map(|part| (part.world_from_mesh[2], part.mesh.geometry.deforms().then_some(part.mesh)))
                    .collect(),
                moves: clouds.chain(fog.chain(volumes).chain([showers]).map(DAffine3::from_translation)).collect(),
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
            [] => scene.warn_unused(&imports[..2], "on a glTF camera"),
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
        if camera.projection == Projection::Latlong {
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
        if render.flash_layers && root.get(key!("events.lightning")).children().len() > MOST_FLASH_LAYERS {
            scene.refuse(
                key!("render.flash_layers"),
                &format!("there are more than {MOST_FLASH_LAYERS} flashes"),
                "split the shot, or turn this off",
            );
        }
    }
}
