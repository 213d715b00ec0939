//! The camera's keys as poses.

use glam::{DMat3, DQuat, DVec2, DVec3};
use welkin_core::math::{PLANET_RADIUS_M, planet};
use welkin_formats::chan::Row;
use welkin_frame::geometry::model::{FilmCamera, ModelCamera};
use welkin_optics::camera::{Camera, Gate, Lens, Pose, Projection};

use super::Sequence;
use super::models::Imported;
use crate::input::keys::{self, RotationOrder};
use crate::input::{Instant, KeySlot, key};

/// Of a perspective view.
pub const WIDEST_DEG: f64 = 179.0;
const USUAL_FOV_X_DEG: f64 = 60.0;

/// A file's vertical field of view is held within these. The upper is just short of π, where its tangent is infinite.
const MIN_FOV_Y_DEG: f64 = 0.01;
const MAX_FOV_Y_RADIANS: f64 = 3.1;
/// The nearest that `focus_m` may be, and what stands for infinity.
const NEAREST_FOCUS_M: f64 = 0.05;
const INFINITE_FOCUS_M: f64 = 1e9;

/// A position, a rotation, and the lens if the file gives one.
type FilePose = (DVec3, DQuat, Option<ModelCamera>);

/// When the shutter opens, the frame's own time, and when it closes.
pub fn shutter(frame: i32, shutter_deg: f64) -> [Instant; 3] {
    [-0.5, 0.0, 0.5].map(|side| Instant { frame, offset: side * shutter_deg / 360.0 })
}

impl Sequence {
    pub(super) fn camera_pose(&self, instant: Instant) -> Pose {
        self.camera([instant; 3]).poses[1]
    }

    /// What the camera's file says, in its own space: the pose's position and turn, and how much it sees.
    fn imported(&self, keys: &keys::Camera, instant: Instant) -> Option<FilePose> {
        if !self.models.chan.is_empty() {
            let frame = instant.in_frames() + f64::from(keys.import.frame_offset);
            return Some(along(&self.models.chan, frame, keys.import.rotation_order));
        }
        let Imported { model, clips, .. } = self.models.camera.as_ref()?;
        let [playback, ..] = clips.playbacks([instant; 3], [None; 3], false);
        let (place, sight) = model.camera(keys.index as usize, &playback)?;
        // A parent's scale may stretch or mirror the axes. The line of sight is kept, and then the up.
        let (back, right) = (place.z_axis.normalize(), place.y_axis.cross(place.z_axis).normalize());
        let turn = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Some((place.translation, if turn.is_finite() { turn.normalize() } else { DQuat::IDENTITY }, Some(sight)))
    }

    /// A film camera's settings stand in for the keys that are left out. Any other camera's field of view counts
    /// unless the keys give one.
    pub(super) fn camera_keys(&self, instant: Instant) -> (keys::Camera, Option<FilePose>) {
        let slot = self.document.root().get(key!("camera"));
        let mut keys: keys::Camera = slot.read(instant);
        let imported = self.imported(&keys, instant).map(|(position, turn, sight)| {
            if let Some(ModelCamera::Film(film)) = sight {
                fill_in(&mut keys, slot, film);
                return (position, turn, None);
            }
            (position, turn, sight.filter(|_| keys.fov_x_deg.or(keys.focal_length_mm).is_none()))
        });
        (keys, imported)
    }

    /// The shot's own camera, or the lat-long that `render.hdri` puts in its place.
    pub(super) fn rendered_camera(&self, shutter: [Instant; 3]) -> Camera {
        let camera = self.camera(shutter);
        let Some(hdri) = self.document.root().get(key!("render.hdri")).read::<Option<keys::Hdri>>(shutter[1]) else {
            return camera;
        };
        let world_from_camera = DQuat::from_rotation_y(-hdri.bearing_deg.to_radians());
        Camera {
            projection: Projection::Latlong,
            poses: camera.poses.map(|pose| Pose { world_from_camera, ..pose }),
            gate: Gate { shift: DVec2::ZERO, pixel_aspect: 1.0, widening: 1.0 },
            lens: None,
            ..camera
        }
    }

    pub(super) fn camera(&self, shutter: [Instant; 3]) -> Camera {
        self.camera_of_size(shutter, self.display_size())
    }

    pub(super) fn camera_of_size(&self, shutter: [Instant; 3], size: [u32; 2]) -> Camera {
        let (root, now) = (self.document.root(), shutter[1]);
        let (slot, (keys, imported)) = (root.get(key!("camera")), self.camera_keys(now));
        let sight = imported.and_then(|imported| imported.2);
        let is_given = |key| slot.get(key).is_given();
        let projection = match sight {
            Some(ModelCamera::Orthographic { .. }) if !is_given(key!(Camera, "projection")) => Projection::Orthographic,
            _ => keys.projection,
        };
        let is_framed = projection != Projection::Latlong;
        let pixel_aspect = if is_framed { root.get(key!("render.pixel_aspect")).read(now) } else { 1.0 };
        let aspect = pixel_aspect * f64::from(size[0]) / f64::from(size[1]);
        let back_mm =
            |keys: &keys::Camera| keys.sensor_height_mm.map_or(keys.sensor_width_mm, |height_mm| height_mm * aspect);
        let mut poses = shutter.map(|instant| {
            let (keys, imported) = self.camera_keys(instant);
            let mut pose = pose(&keys, self.north_yaw_deg(instant), back_mm(&keys));
            if let Some((position, turn, sight)) = imported {
                let heading = DQuat::from_rotation_y(-keys.import.heading_deg.to_radians());
                let position_m = heading * position * keys.import.unit_m + keys.import.origin_m;
                pose.position_m = Some(position_m).filter(|at| at.abs().max_element() < 1e8).unwrap_or_default();
                let forward = heading * turn * DVec3::NEG_Z;
                pose.world_from_camera = if is_framed {
                    heading * turn
                } else {
                    DQuat::from_rotation_y(libm::atan2(-forward.x, -forward.z))
                };
                pose.fov_x_deg = match (sight, projection) {
                    (Some(ModelCamera::Perspective { radians }), Projection::Fisheye) => {
                        (aspect * radians.to_degrees()).min(360.0)
                    }
                    (Some(ModelCamera::Perspective { radians }), _) => {
                        2.0 * libm::atan(aspect * libm::tan(radians.min(MAX_FOV_Y_RADIANS) / 2.0)).to_degrees()
                    }
                    _ => pose.fov_x_deg,
                };
            }
            Pose {
                fov_x_deg: pose.fov_x_deg.min(if projection == Projection::Fisheye { 360.0 } else { WIDEST_DEG }),
                ..pose
            }
        });
        // A rotation has two quaternions. Those on the same side blend the short way.
        let middle = poses[1].world_from_camera;
        for pose in poses.iter_mut().filter(|pose| pose.world_from_camera.dot(middle) < 0.0) {
            pose.world_from_camera = -pose.world_from_camera;
        }
        let lens = |f_stop: f64| {
            let focal_length_m = 0.5e-3 * back_mm(&keys) / libm::tan(poses[1].fov_x_deg.to_radians() / 2.0);
            let focus_m = keys.focus_m.or(keys.look_at_m.map(|target| target.distance(keys.position_m)));
            Lens {
                radius_m: (focal_length_m / (2.0 * f_stop)) as f32,
                focus_m: focus_m.unwrap_or(INFINITE_FOCUS_M).max(NEAREST_FOCUS_M) as f32,
            }
        };
        let ground_m = root.get(key!("ground.altitude_m")).read::<Option<f64>>(now).unwrap_or(0.0);
        let nearness =
            (PLANET_RADIUS_M + ground_m) / (PLANET_RADIUS_M + planet::altitude_m(poses[1].position_m).max(ground_m));
        Camera {
            projection,
            poses,
            width_m: match sight {
                Some(ModelCamera::Orthographic { height_m }) if !is_given(key!(Camera, "width_m")) => aspect * height_m,
                _ => keys.width_m,
            },
            gate: Gate {
                shift: DVec2::new(keys.shift_x_mm, keys.shift_y_mm) * (f64::from(is_framed) / back_mm(&keys)),
                pixel_aspect,
                widening: f64::from(size[0] + 2 * self.overscan[0]) / f64::from(size[0]),
            },
            below: root.get(key!("render.below_horizon")).read(now),
            horizon: -(1.0 - nearness * nearness).sqrt() as f32,
            lens: keys.f_stop.filter(|_| projection == Projection::Perspective).map(lens),
        }
    }
}

fn fill_in(keys: &mut keys::Camera, slot: &KeySlot, film: FilmCamera) {
    /// Of a length in a lens or a film back.
    const MM: [f64; 2] = [1e-3, 1e10];

    let [focal_length_mm, width_mm, height_mm, shift_x_mm, shift_y_mm, focus_m, f_stop] = film.settings;
    let [focal_length_mm, width_mm, height_mm] =
        [focal_length_mm, width_mm, height_mm].map(|mm| mm.clamp(MM[0], MM[1]));
    let is_free = |key| !slot.get(key).is_given();
    if is_free(key!(Camera, "sensor_width_mm")) && keys.sensor_height_mm.is_none() {
        (keys.sensor_width_mm, keys.sensor_height_mm) = (width_mm, film.fits_height.then_some(height_mm));
    }
    if keys.fov_x_deg.is_none() {
        keys.focal_length_mm = keys.focal_length_mm.or(Some(focal_length_mm));
    }
    let shifts = [&mut keys.shift_x_mm, &mut keys.shift_y_mm].into_iter().zip([shift_x_mm, shift_y_mm]);
    for ((own, shift_mm), _) in shifts.zip(key!(Camera, ["shift_x_mm", "shift_y_mm"])).filter(|(_, key)| is_free(*key))
    {
        *own = shift_mm.max(-10.0 * width_mm).min(10.0 * width_mm);
    }
    keys.focus_m = keys.focus_m.or((focus_m > 0.0).then_some(focus_m * keys.import.unit_m));
    keys.f_stop = keys.f_stop.or((f_stop > 0.0).then_some(f_stop.max(0.1)));
    if film.is_orthographic && is_free(key!(Camera, "projection")) {
        keys.projection = Projection::Orthographic;
    }
    if film.is_orthographic && is_free(key!(Camera, "width_m")) {
        keys.width_m = (1e-3 * width_mm * keys.import.unit_m).max(1e-3);
    }
}

/// Between the rows, and for one frame beyond each end, so that the first and the last frame have their whole blur.
fn along(rows: &[Row], frame: f64, order: RotationOrder) -> FilePose {
    let turn = |row: &Row| {
        let axes = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][order as usize];
        axes.iter().fold(DQuat::IDENTITY, |before, &axis| {
            DQuat::from_axis_angle(DVec3::AXES[axis], row.angles_deg[axis].to_radians()) * before
        })
    };
    let next = rows.partition_point(|row| row.frame <= frame).max(1).min(rows.len() - 1);
    let (from, to) = (&rows[next.saturating_sub(1)], &rows[next]);
    let share = if next == 0 {
        0.0
    } else {
        (frame.clamp(from.frame - 1.0, to.frame + 1.0) - from.frame) / (to.frame - from.frame)
    };
    let share = share.clamp(-1.0, 2.0);
    let sight = from
        .fov_y_deg
        .zip(to.fov_y_deg)
        .map(|(a, b)| ModelCamera::Perspective { radians: (a + (b - a) * share).max(MIN_FOV_Y_DEG).to_radians() });
    (from.position.lerp(to.position, share), turn(from).slerp(turn(to), share).normalize(), sight)
}

fn pose(keys: &keys::Camera, north_yaw_deg: f64, back_mm: f64) -> Pose {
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
    let of_lens = |focal_length_mm: f64| match keys.projection {
        Projection::Fisheye => (back_mm / focal_length_mm).to_degrees(),
        _ => 2.0 * libm::atan(0.5 * back_mm / focal_length_mm).to_degrees(),
    };
    Pose {
        position_m: keys.position_m,
        world_from_camera,
        fov_x_deg: keys.focal_length_mm.map(of_lens).or(keys.fov_x_deg).unwrap_or(USUAL_FOV_X_DEG),
    }
}
