//! What a front end needs to look around a sequence and to change it.

mod additions;
mod auto_values;
mod handles;
#[cfg(test)]
mod tests;

use glam::{DQuat, DVec2, DVec3, EulerRot, Vec3Swizzles};
use welkin_optics::camera::{Camera, Pose, Projection};

pub use additions::{Addition, Brush};
pub use auto_values::AutoValues;
pub use handles::{Handle, Place, SightLine, Subject};

use super::Sequence;
use crate::input::{Control, Edit, Instant, KeyPath, key};
use crate::weather::BUILT_IN_TYPES_YAML;

/// A camera that no key moves. Its angles are those of the camera's keys, but from −Z wherever north is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeCamera {
    pub position_m: DVec3,
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    pub roll_deg: f64,
    pub fov_x_deg: f64,
}

impl FreeCamera {
    pub fn world_from_camera(&self) -> DQuat {
        let [pan, tilt, roll] = [-self.azimuth_deg, self.elevation_deg, -self.roll_deg].map(f64::to_radians);
        DQuat::from_euler(EulerRot::YXZ, pan, tilt, roll)
    }

    /// Takes the place of a camera, and keeps its lens.
    pub fn shoot(&self, camera: &mut Camera) {
        let level = Self { elevation_deg: 0.0, roll_deg: 0.0, ..*self };
        let world_from_camera =
            if camera.projection == Projection::Latlong { &level } else { self }.world_from_camera();
        camera.poses = [Pose { position_m: self.position_m, world_from_camera, fov_x_deg: self.fov_x_deg }; 3];
    }
}

/// The same bearing, on the turn that is nearest to a key's earlier value, or its track would spin.
fn nearest_turn_deg(bearing_deg: f64, before_deg: f64) -> f64 {
    bearing_deg - ((bearing_deg - before_deg) / 360.0).round() * 360.0
}

impl Sequence {
    pub fn controls(&self) -> Control<'_> {
        self.document.controls()
    }

    pub fn neighbours_of(&self, frame: i32) -> [welkin_frame::Neighbour; 2] {
        self.neighbours(&self.scene(frame), frame)
    }

    /// With no blur.
    pub fn camera_of(&self, frame: i32) -> Camera {
        self.rendered_camera([Instant::of_frame(frame); 3])
    }

    /// On each side, as shares of the whole image.
    pub fn overscan_shares(&self) -> [f32; 2] {
        let size = self.display_size();
        [0, 1].map(|axis| self.overscan[axis] as f32 / (size[axis] + 2 * self.overscan[axis]) as f32)
    }

    /// The keys that have keyframes on frames, and not at times of the sun.
    pub fn tracked(&self) -> Vec<Control<'_>> {
        self.written.controls().all().into_iter().filter(|control| control.track().is_some()).collect()
    }

    /// Where the wind blows to, in metres a second along x and z.
    pub fn wind_m_s(&self, frame: i32) -> DVec2 {
        let now = Instant::of_frame(frame);
        self.weather_at(now, None).wind.velocity_m_s(self.north_yaw_deg(now)).xz()
    }

    /// The built-in ones, and then the shot's own.
    pub fn weather_types(&self) -> Vec<String> {
        let built_in =
            BUILT_IN_TYPES_YAML.split("{name: ").skip(1).filter_map(|rest| rest.split(',').next()).map(String::from);
        let own = self.controls().get(key!("weather_types").as_str()).children();
        built_in.chain(own.iter().map(|own| own.get("name").text("".as_ref()))).collect()
    }

    /// One for each layer of cloud.
    pub fn cloud_layers(&self) -> Vec<welkin_frame::film::Layer> {
        super::clouds::aovs(&self.scene(self.shot.start))
    }

    /// Of the whole image, in square pixels.
    pub fn size(&self) -> [u32; 2] {
        let [width, height] = self.display_size();
        let gate = self.camera([Instant::of_frame(self.shot.start); 3]).gate;
        [(f64::from(width) * gate.widening * gate.pixel_aspect).round().max(1.0) as u32, height + 2 * self.overscan[1]]
    }

    /// Where the shot's camera is.
    pub fn free_camera(&self, frame: i32) -> FreeCamera {
        let pose = self.camera_pose(Instant::of_frame(frame));
        let (pan, tilt, roll) = pose.world_from_camera.to_euler(EulerRot::YXZ);
        let [azimuth_deg, elevation_deg, roll_deg] = [-pan, tilt, -roll].map(f64::to_degrees);
        FreeCamera { position_m: pose.position_m, azimuth_deg, elevation_deg, roll_deg, fov_x_deg: pose.fov_x_deg }
    }

    /// The edits that put the shot's camera there: as keyframes if `is_keyed`, or where it already has them.
    pub fn camera_edits(&self, frame: i32, camera: &FreeCamera, is_keyed: bool) -> Vec<Edit> {
        let control = |path: KeyPath| self.controls().get(path.as_str());
        let azimuth_deg = camera.azimuth_deg - self.north_yaw_deg(Instant::of_frame(frame));
        let before_deg = control(key!("camera.azimuth_deg")).numbers(frame).map_or(0.0, |deg| deg[0]);
        let values: [(KeyPath, &[f64]); 5] = [
            (key!("camera.position_m"), &camera.position_m.to_array()),
            (key!("camera.azimuth_deg"), &[nearest_turn_deg(azimuth_deg, before_deg)]),
            (key!("camera.elevation_deg"), &[camera.elevation_deg]),
            (key!("camera.roll_deg"), &[camera.roll_deg]),
            (key!("camera.fov_x_deg"), &[camera.fov_x_deg]),
        ];
        let edit = |(name, numbers): (KeyPath, &[f64])| {
            let is_replaced =
                key!(["camera.file", "camera.focal_length_mm"]).iter().any(|&key| control(key).has_value());
            let (control, numbers) =
                (control(name), numbers.iter().map(|number| (number * 1e3).round() / 1e3 + 0.0).collect::<Vec<_>>());
            let is_same = key!(["camera.roll_deg", "camera.fov_x_deg"]).contains(&name)
                && !is_replaced
                && control.numbers(frame).as_ref() == Some(&numbers);
            (!is_same).then(|| {
                if is_keyed { control.set_keyframe(frame, Some(&numbers)) } else { control.set(frame, &numbers) }
            })
        };
        let file = Some(control(key!("camera.file"))).filter(Control::has_value).map(|file| file.set_yaml("auto"));
        file.into_iter().chain(values.into_iter().filter_map(edit)).collect()
    }
}
