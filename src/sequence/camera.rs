//! The camera's keys as poses.

use glam::DQuat;

use crate::camera::{Camera, Lens, Pose, Projection};
use crate::scene::{Instant, Slot, keys};

/// When the shutter opens, the frame's own time, and when it closes.
pub fn shutter(frame: i32, shutter_deg: f64) -> [Instant; 3] {
    [-0.5, 0.0, 0.5].map(|side| Instant { frame, offset: side * shutter_deg / 360.0 })
}

pub fn camera(root: &Slot, projection: Projection, shutter: [Instant; 3]) -> Camera {
    let (keys, north_yaw_deg) = (root.get("camera"), root.get("location.north_yaw_deg"));
    let mut poses = shutter.map(|instant| pose(&keys.read(instant), north_yaw_deg.read(instant)));
    // A rotation has two quaternions. Those on the same side blend the short way.
    let middle = poses[1].world_from_camera;
    for pose in poses.iter_mut().filter(|pose| pose.world_from_camera.dot(middle) < 0.0) {
        pose.world_from_camera = -pose.world_from_camera;
    }
    let keys: keys::Camera = keys.read(shutter[1]);
    let lens = |f_stop: f64| {
        let focal_length_m = 0.5e-3 * keys.sensor_width_mm / libm::tan(poses[1].fov_x_deg.to_radians() / 2.0);
        let focus_m = keys.focus_m.or(keys.look_at_m.map(|target| target.distance(keys.position_m)));
        Lens { radius_m: (focal_length_m / (2.0 * f_stop)) as f32, focus_m: focus_m.unwrap_or(1e9).max(0.05) as f32 }
    };
    Camera { projection, poses, lens: keys.f_stop.filter(|_| projection == Projection::Perspective).map(lens) }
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
