//! What a frame's header says. `docs/output.md` lists the attributes.

use std::collections::BTreeSet;

use exr::math::Vec2;
use exr::meta::BlockDescription;
use exr::meta::attribute::{
    AttributeValue, ChannelDescription, Chromaticities, IntegerBounds, LineOrder, SampleType, TimeCode,
};
use exr::meta::header::{Header, LayerAttributes};
use exr::prelude::Compression;
use glam::{DMat4, DVec3, DVec4};
use jiff::ZonedDateTime;

use crate::camera::{Pose, Projection};
use crate::film::{Channel, Film};
use crate::frame::Frame;

pub const DIGEST_ATTRIBUTE: &str = "welkin/digest";
const SOFTWARE: &str = concat!("Welkin ", env!("CARGO_PKG_VERSION"));
pub const ACES_CG: Chromaticities = Chromaticities {
    red: Vec2(0.713, 0.293),
    green: Vec2(0.165, 0.830),
    blue: Vec2(0.128, 0.044),
    white: Vec2(0.32168, 0.33767),
};
/// Nothing is clipped: a near plane is there only to make `worldToNDC` invertible.
const NEAR_PLANE_M: f64 = 0.1;

/// Everything that decides a frame's file.
pub struct Metadata<'a> {
    pub frame: &'a Frame,
    /// Frames per second, as numerator and denominator.
    pub fps: (u32, u32),
    /// The story's time, never the wall clock's.
    pub local_time: ZonedDateTime,
    pub half: bool,
    /// Those beside the beauty.
    pub layers: BTreeSet<String>,
    pub is_from_gpu: bool,
}

impl Metadata<'_> {
    /// On the CPU, equal digests mean equal files, so it can be known before rendering whether a file is up to date.
    pub fn digest(&self) -> String {
        let Self { frame, fps, local_time, half, layers, is_from_gpu } = self;
        let inputs =
            (SOFTWARE, frame, fps, capture_date(local_time), local_time.offset().seconds(), half, layers, is_from_gpu);
        let json = serde_json::to_vec(&inputs).expect("a frame is plain data");
        blake3::hash(&json).to_hex().to_string()
    }
}

pub fn build(film: &Film, channels: &[&Channel], sample_type: SampleType, metadata: &Metadata) -> Header {
    let Metadata { frame, fps, local_time, .. } = metadata;
    let [width, height] = frame.settings.size;
    let pose = &frame.camera.poses[1];
    let camera_from_world = camera_from_world(pose);
    let ndc_from_world = match frame.camera.projection {
        Projection::Perspective => Some(ndc_from_camera(pose.fov_x_deg, frame.settings.size) * camera_from_world),
        Projection::Orthographic => {
            let across = 1.0 / frame.camera.width_m;
            let scale = glam::DVec3::new(across, -across * f64::from(width) / f64::from(height), 1.0);
            Some(DMat4::from_translation([0.5, 0.5, 0.0].into()) * DMat4::from_scale(scale) * camera_from_world)
        }
        Projection::Latlong => None,
    };
    // OpenEXR multiplies row vectors and stores rows, which gives the same numbers as glam's columns.
    let elements = |matrix: DMat4| matrix.as_mat4().to_cols_array();
    let text = |name: &str, value: &str| (name.into(), AttributeValue::Text(value.into()));
    let attributes = LayerAttributes {
        layer_position: Vec2(film.window.x as i32, film.window.y as i32),
        white_luminance: Some(film.white_luminance),
        frames_per_second: Some((fps.0 as i32, fps.1)),
        capture_date: Some(capture_date(local_time).as_str().into()),
        // UTC minus local time: the opposite sign to ISO 8601.
        utc_offset: Some(-local_time.offset().seconds() as f32),
        world_to_camera: Some(elements(camera_from_world)),
        world_to_normalized_device: ndc_from_world.map(elements),
        software_name: Some(SOFTWARE.into()),
        other: [text("colorInteropID", "lin_ap1_scene"), text(DIGEST_ATTRIBUTE, &metadata.digest())].into(),
        ..LayerAttributes::default()
    };

    let descriptions = channels.iter().map(|channel| ChannelDescription::named(channel.name.as_str(), sample_type));
    let data_size = (film.window.width as usize, film.window.height as usize);
    let mut header = Header::new("".into(), data_size, descriptions.collect())
        .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_display_window(IntegerBounds::from_dimensions((width as usize, height as usize)))
        .with_attributes(attributes);
    header.shared_attributes.chromaticities = Some(ACES_CG);
    header.shared_attributes.time_code = Some(time_code(frame.number, *fps));
    header
}

fn capture_date(time: &ZonedDateTime) -> String {
    time.strftime("%Y:%m:%d %H:%M:%S").to_string()
}

/// OpenEXR's camera space is left-handed, with +z forward.
fn camera_from_world(pose: &Pose) -> DMat4 {
    DMat4::from_scale(DVec3::new(1.0, 1.0, -1.0))
        * DMat4::from_quat(pose.world_from_camera.conjugate())
        * DMat4::from_translation(-pose.position_m)
}

/// The display window's top left goes to (0, 0) and its bottom right to (1, 1).
fn ndc_from_camera(fov_x_deg: f64, [width, height]: [u32; 2]) -> DMat4 {
    let scale_x = 0.5 / libm::tan(0.5 * fov_x_deg.to_radians());
    let scale_y = scale_x * f64::from(width) / f64::from(height);
    DMat4::from_cols(DVec4::X * scale_x, DVec4::Y * -scale_y, DVec4::new(0.5, 0.5, 1.0, 1.0), DVec4::Z * -NEAR_PLANE_M)
}

/// Non-drop, from frame 0 at midnight. The frame field stops at 29, so faster rates count in groups of frames, and
/// the field-phase flag marks all but the first of a group.
fn time_code(frame: i32, (numerator, denominator): (u32, u32)) -> TimeCode {
    let rate = ((f64::from(numerator) / f64::from(denominator)).round() as u64).max(1);
    let since_midnight = i64::from(frame).rem_euclid(86_400 * rate as i64) as u64;
    let (seconds, within_second) = (since_midnight / rate, since_midnight % rate);
    let group = rate.div_ceil(30);
    TimeCode {
        hours: (seconds / 3600) as u8,
        minutes: (seconds / 60 % 60) as u8,
        seconds: (seconds % 60) as u8,
        frame: (within_second / group) as u8,
        field_phase: within_second % group != 0,
        ..TimeCode::default()
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn time_codes_stay_legal_at_any_rate() {
        let cases = [
            (1001, (24, 1), ([0, 0, 41, 17], false)),
            (1001, (24000, 1001), ([0, 0, 41, 17], false)),
            (108_029, (30000, 1001), ([1, 0, 0, 29], false)),
            (94, (48, 1), ([0, 0, 1, 23], false)),
            (119, (60, 1), ([0, 0, 1, 29], true)),
            (999, (1000, 1), ([0, 0, 0, 29], true)),
            (-1, (24, 1), ([23, 59, 59, 23], false)),
            (61, (1, 10), ([0, 1, 1, 0], false)),
        ];
        for (frame, fps, expected) in cases {
            let code = time_code(frame, fps);
            assert_eq!(([code.hours, code.minutes, code.seconds, code.frame], code.field_phase), expected);
        }
    }

    #[test]
    fn a_corner_of_the_view_lands_on_a_corner_of_the_window() {
        // Facing east, south (+Z) is on the right.
        let world_from_camera = DQuat::from_rotation_y(-90f64.to_radians());
        let pose = Pose { position_m: DVec3::new(5.0, 2.0, -3.0), world_from_camera, fov_x_deg: 90.0 };
        let top_right = pose.position_m + DVec3::new(10.0, 5.0, 10.0);
        let in_camera = camera_from_world(&pose).transform_point3(top_right);
        assert!(in_camera.abs_diff_eq(DVec3::new(10.0, 5.0, 10.0), 1e-9), "{in_camera}");
        let ndc = ndc_from_camera(pose.fov_x_deg, [200, 100]).project_point3(in_camera);
        assert!(ndc.truncate().abs_diff_eq([1.0, 0.0].into(), 1e-9), "{ndc}");
    }
}
