//! The places along the camera's path that the land's detail is gathered around. They follow the camera's whole track,
//! and not the shot's frames, so nothing pops and a longer shot keeps its earlier frames.

use glam::{DVec3, Vec2, Vec3Swizzles};
use welkin_core::math::planet;
use welkin_frame::geometry::lattice::Viewer;
use welkin_optics::camera::{Gate, Projection};

use super::{Sequence, camera};
use crate::input::keys::{self, Scene};
use crate::input::{Instant, KeyPath, key};

/// At even times along the track.
const VIEWERS: i64 = 12;
/// More, at so many frames from the start and then at each doubling of that.
const EARLY_VIEWERS: i64 = 4;
const EARLY_FRAMES: i64 = 24;

const VIEW_KEYS: [KeyPath; 12] = key!([
    "camera.position_m",
    "camera.look_at_m",
    "camera.azimuth_deg",
    "camera.elevation_deg",
    "camera.fov_x_deg",
    "camera.focal_length_mm",
    "camera.sensor_width_mm",
    "camera.sensor_height_mm",
    "camera.shift_x_mm",
    "camera.shift_y_mm",
    "camera.import",
    "location.north_yaw_deg",
]);

impl Sequence {
    /// From which the camera stands still.
    fn last_camera_frame(&self, scene: &Scene) -> i32 {
        let keyed = VIEW_KEYS.iter().flat_map(|&path| self.written.root().get(path).keyed_frames());
        let tracked = self.models.chan.last().map(|row| row.frame - f64::from(scene.camera.import.frame_offset));
        let animated = self.models.camera.as_ref().and_then(|file| file.clips.frames()).map(|[_, last]| last.round());
        let imported = tracked.or(animated).map(|frame| frame.clamp(-1e8, 1e8) as i32);
        keyed.chain(imported).fold(self.shot.start, i32::max)
    }

    /// Reads only keys that take no track from `scene`.
    pub(super) fn viewers(&self, scene: &Scene) -> Vec<Viewer> {
        let (root, [width, height]) = (self.document.root(), scene.render.size.map(f64::from));
        let first = Instant::of_frame(self.shot.start);
        let ground_m = root.get(key!("ground.altitude_m")).read::<Option<f64>>(first).unwrap_or(0.0);
        let terrain = self.terrain(root.get(key!("terrain")).read::<Option<keys::Terrain>>(first).as_ref(), ground_m);
        let viewer = |frame: i64| {
            let camera = self.rendered_camera(camera::shutter(frame as i32, 0.0));
            let pose = camera.poses[1];
            let (forward, tan) = (pose.world_from_camera * DVec3::NEG_Z, libm::tan(pose.fov_x_deg.to_radians() / 2.0));
            // The corners of a tilted view swing wider than its middle.
            let Gate { shift, pixel_aspect, widening } = camera.gate;
            let corner =
                libm::atan(tan * (widening * libm::hypot(1.0, height / width / pixel_aspect) + 2.0 * shift.length()));
            let sin_reach = libm::sin(corner) / forward.xz().length();
            let is_round = camera.projection != Projection::Perspective || sin_reach >= 1.0;
            let land_m =
                terrain.as_ref().map_or(0.0, |terrain| terrain.relief(pose.position_m.xz(), 1.0).height_m.max(0.0));
            Viewer {
                position_m: pose.position_m.xz(),
                height_m: ((planet::altitude_m(pose.position_m) - ground_m) as f32 - land_m).max(1.0),
                forward: if is_round { Vec2::ZERO } else { forward.xz().normalize().as_vec2() },
                cos_reach: if is_round { -1.0 } else { (1.0 - sin_reach * sin_reach).sqrt() as f32 },
                pixel_radians: (match camera.projection {
                    Projection::Latlong => std::f64::consts::TAU,
                    Projection::Fisheye => pose.fov_x_deg.to_radians(),
                    _ => 2.0 * tan,
                } / width) as f32,
            }
        };
        let (start, length) =
            (i64::from(self.shot.start), i64::from(self.last_camera_frame(scene)) - i64::from(self.shot.start));
        let even = (1..VIEWERS).map(|step| length * step / (VIEWERS - 1));
        // A shot may use only the start of a long track.
        let early = (0..EARLY_VIEWERS).map(|step| EARLY_FRAMES << step).filter(|&frames| frames < length / VIEWERS);
        let mut viewers: Vec<Viewer> =
            [0].into_iter().chain(early).chain(even).map(|frames| viewer(start + frames)).collect();
        viewers.dedup();
        viewers
    }
}
