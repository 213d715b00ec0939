//! The camera's keys as poses.

use glam::DQuat;

use super::Sequence;
use crate::camera::{Camera, Lens, Pose, Projection};
use crate::geometry::model::Sight;
use crate::scene::{Instant, keys};

/// When the shutter opens, the frame's own time, and when it closes.
pub fn shutter(frame: i32, shutter_deg: f64) -> [Instant; 3] {
    [-0.5, 0.0, 0.5].map(|side| Instant { frame, offset: side * shutter_deg / 360.0 })
}

impl Sequence {
    pub(super) fn eye(&self, instant: Instant) -> Pose {
        self.camera([instant; 3]).poses[1]
    }

    pub(super) fn camera(&self, shutter: [Instant; 3]) -> Camera {
        let (keys, north_yaw_deg) =
            (self.document.root().get("camera"), self.document.root().get("location.north_yaw_deg"));
        let mut poses = shutter.map(|instant| pose(&keys.read(instant), north_yaw_deg.read(instant)));
        let keys: keys::Camera = keys.read(shutter[1]);
        let (mut projection, mut width_m) = (keys.projection, keys.width_m);
        if let Some(model) = keys.file.as_deref().and_then(|path| self.models.model(path))
            && let Some(&(node, sight)) = model.cameras.get(keys.index as usize)
        {
            let [width, height]: [u32; 2] = self.document.root().get("render.size").read(shutter[1]);
            let (aspect, mut fov_x_deg) = (f64::from(width) / f64::from(height), keys.fov_x_deg);
            match sight {
                Sight::Perspective { radians } => {
                    (projection, fov_x_deg) =
                        (Projection::Perspective, 2.0 * libm::atan(aspect * libm::tan(radians / 2.0)).to_degrees());
                }
                Sight::Orthographic { height_m } => {
                    (projection, width_m) = (Projection::Orthographic, aspect * height_m)
                }
            }
            poses = shutter.map(|instant| {
                let (_, turn, position_m) =
                    model.poses(self.shot.seconds(instant))[node].to_scale_rotation_translation();
                let position_m = Some(position_m).filter(|at| at.abs().max_element() < 1e8).unwrap_or_default();
                Pose {
                    position_m,
                    world_from_camera: if turn.is_finite() { turn.normalize() } else { DQuat::IDENTITY },
                    fov_x_deg,
                }
            });
        }
        // A rotation has two quaternions. Those on the same side blend the short way.
        let middle = poses[1].world_from_camera;
        for pose in poses.iter_mut().filter(|pose| pose.world_from_camera.dot(middle) < 0.0) {
            pose.world_from_camera = -pose.world_from_camera;
        }
        let lens = |f_stop: f64| {
            let focal_length_m = 0.5e-3 * keys.sensor_width_mm / libm::tan(poses[1].fov_x_deg.to_radians() / 2.0);
            let focus_m = keys.focus_m.or(keys.look_at_m.map(|target| target.distance(keys.position_m)));
            Lens {
                radius_m: (focal_length_m / (2.0 * f_stop)) as f32,
                focus_m: focus_m.unwrap_or(1e9).max(0.05) as f32,
            }
        };
        Camera {
            projection,
            poses,
            width_m,
            lens: keys.f_stop.filter(|_| projection == Projection::Perspective).map(lens),
        }
    }
}

fn pose(keys: &keys::Camera, north_yaw_deg: f64) -> Pose {
    let (azimuth, elevation) = match keys.look_at_m.map(|target| target - keys.position_m) {
        Some(view) => {
            let level = libm::hypot(view.x, view.z);
            // Straight up or down has no azimuth of its own: it is reached by tilting from north.
            let azimuth = if level > 0.0 { libm::atan2(view.x, -view.z) } else { north_yaw_deg.to_radians() };
            (azimuth, libm::atan2(view.y, level))
        }
        None => ((keys.azimuth_deg + north_yaw_deg).to_radians(), keys.elevation_deg.to_radians()),
    };
    let pan = DQuat::from_rotation_y(-azimuth);
    let world_from_camera = match keys.projection {
        Projection::Latlong => pan,
        _ => pan * DQuat::from_rotation_x(elevation) * DQuat::from_rotation_z(-keys.roll_deg.to_radians()),
    };
    let of_lens = |focal_length_mm: f64| 2.0 * libm::atan(0.5 * keys.sensor_width_mm / focal_length_mm).to_degrees();
    Pose {
        position_m: keys.position_m,
        world_from_camera,
        fov_x_deg: keys.focal_length_mm.map_or(keys.fov_x_deg, of_lens),
    }
}
