//! What a frame's header says. `docs/output.md` lists the attributes.

use exr::math::Vec2;
use exr::meta::BlockDescription;
use exr::meta::attribute::{
    AttributeValue, ChannelDescription, Chromaticities, IntegerBounds, LineOrder, SampleType, Text, TimeCode,
};
use exr::meta::header::{Header, LayerAttributes};
use glam::{DMat4, DVec3, DVec4};
use jiff::ZonedDateTime;
use welkin_core::color::Space;
use welkin_frame::film::{Channel, ChannelName, Component, Film, Layer, LightGroup, RGB};
use welkin_frame::{Frame, Quality, matte};
use welkin_optics::camera::{Pose, Projection};

use crate::raster::space::{AP0, AP1, REC_709};

pub const DIGEST_ATTRIBUTE: &str = "welkin/digest";
pub const QUALITY_ATTRIBUTE: &str = "welkin/quality";
pub const SAMPLES_ATTRIBUTE: &str = "welkin/samples";
/// From the least to the best.
pub const QUALITIES: [&str; 4] = ["draft", "gpu", "production", "reference"];
/// Half of a half float's range. DWAA rings at an edge, and would overshoot a higher value to infinity.
pub const DWAA_MAX: f32 = 32_752.0;
const SOFTWARE: &str = concat!("Welkin ", env!("CARGO_PKG_VERSION"));
/// Nothing is clipped: a near plane is there only to make `worldToNDC` invertible.
const NEAR_PLANE_M: f64 = 0.1;

/// Everything that decides a frame's file.
pub struct Metadata<'a> {
    pub frame: &'a Frame,
    pub delivery: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Compression {
    Zip,
    Piz,
    Dwaa,
}

#[derive(Clone)]
pub struct Delivery {
    /// Frames per second, as numerator and denominator.
    pub fps: (u32, u32),
    /// The story's time, never the wall clock's.
    pub local_time: ZonedDateTime,
    /// `None` leaves it to the frame's lights.
    pub half: Option<bool>,
    pub space: Space,
    pub compression: Compression,
    pub is_from_gpu: bool,
    /// A part of a frame as it was traced, with no grade.
    pub is_raw: bool,
    /// Of the code that makes the pixels.
    pub source_hash: u128,
}

/// How much went into a frame.
#[derive(Clone, Copy)]
pub struct Finish {
    /// Its place in [`QUALITIES`].
    pub quality: usize,
    /// If they were not left to the quality.
    pub samples: Option<u32>,
    /// Of the display window.
    pub pixels: usize,
    pub is_crop: bool,
}

impl Finish {
    /// Whether this is only a quick look, or a part, where `other` is a finished frame.
    pub fn is_trial_of(self, other: Self) -> bool {
        let has_fewer_samples = self.samples.is_some_and(|own| other.samples.is_none_or(|more| own < more));
        let is_lesser = self.quality < other.quality
            || self.pixels < other.pixels
            || self.quality == other.quality && has_fewer_samples;
        !other.is_crop && (self.is_crop || other.quality > 0 && is_lesser)
    }
}

/// How one frame's pixels are kept.
#[derive(Clone, Copy)]
pub struct Storage {
    pub half: bool,
    pub compression: Compression,
}

impl Metadata<'_> {
    /// On the CPU, equal digests mean equal files, so it can be known before rendering whether a file is up to date.
    pub fn digest(&self) -> String {
        let Delivery { fps, local_time, half, space, compression, is_from_gpu, is_raw, source_hash } = &self.delivery;
        let (date, offset_s) = (capture_date(local_time), local_time.offset().seconds());
        let inputs =
            (SOFTWARE, source_hash, self.frame, fps, date, offset_s, half, space, compression, is_from_gpu, is_raw);
        let json = serde_json::to_vec(&inputs).expect("a frame is plain data");
        blake3::hash(&json).to_hex().to_string()
    }

    pub fn finish(&self) -> Finish {
        let settings = &self.frame.settings;
        let quality = match settings.quality {
            Quality::Draft => 0,
            _ if self.delivery.is_from_gpu => 1,
            Quality::Production => 2,
            Quality::Reference => 3,
        };
        let [width, height] = settings.display_size().map(|side| side as usize);
        let is_crop = [settings.window.width, settings.window.height] != settings.size;
        Finish { quality, samples: settings.samples, pixels: width * height, is_crop }
    }

    /// It reads no pixel, so a crop is kept as the whole frame is.
    pub fn storage(&self, white_cd_m2: f32) -> Storage {
        let is_bright = self.frame.grade.brightest(self.frame.brightest_cd_m2() / white_cd_m2) > DWAA_MAX;
        // DWAA holds even floats as halves.
        let is_lossless = is_bright && self.delivery.compression == Compression::Dwaa;
        let compression = if is_lossless { Compression::Zip } else { self.delivery.compression };
        Storage { half: self.delivery.half.unwrap_or(!is_bright), compression }
    }

    /// DWAA loses detail in any channel that is called R, G, B or Y, so there data has small letters.
    pub fn describe(&self, channel: &Channel, storage: Storage) -> ChannelDescription {
        let ChannelName { layer, component } = channel.name;
        let is_at_risk = self.delivery.compression == Compression::Dwaa && !layer.is_light();
        let is_lowered =
            is_at_risk && (RGB.contains(&component) || matches!(layer, Layer::Normal | Layer::MatteRanks(_)));
        let name = if is_lowered {
            format!("{layer}.{}", component.letter().to_lowercase())
        } else {
            channel.name.to_string()
        };
        ChannelDescription::named(
            name.as_str(),
            if storage.half && fits_half(channel) { SampleType::F16 } else { SampleType::F32 },
        )
    }
}

/// Distances, ids and the sun's disc need floats.
pub fn fits_half(channel: &Channel) -> bool {
    let needs_floats = matches!(
        channel.name.layer,
        Layer::Forward | Layer::Backward | Layer::Light(LightGroup::SunDisc) | Layer::MatteRanks(_)
    );
    !needs_floats && (channel.name.component != Component::Z || channel.name.layer == Layer::Normal)
}

fn colours(space: Space) -> (Chromaticities, &'static str) {
    let primaries = |[red, green, blue, white]: [[f32; 2]; 4]| Chromaticities {
        red: Vec2(red[0], red[1]),
        green: Vec2(green[0], green[1]),
        blue: Vec2(blue[0], blue[1]),
        white: Vec2(white[0], white[1]),
    };
    match space {
        Space::AcesCg => (primaries(AP1), "lin_ap1_scene"),
        Space::Aces2065 => (primaries(AP0), "lin_ap0_scene"),
        Space::Rec709 => (primaries(REC_709), "lin_rec709_scene"),
    }
}

/// The channels are in the order of their names.
pub fn build(film: &Film, channels: Vec<ChannelDescription>, metadata: &Metadata, storage: Storage) -> Header {
    let Metadata { frame, delivery: Delivery { fps, local_time, .. } } = metadata;
    let (camera, [width, height], [left, top]) =
        (&frame.camera, frame.settings.display_size(), frame.settings.overscan);
    let camera_from_world = camera_from_world(&camera.poses[1]);
    let aspect = camera.gate.pixel_aspect * f64::from(width) / f64::from(height);
    let centred = match camera.projection {
        Projection::Perspective => Some(ndc_from_camera(camera.poses[1].fov_x_deg, aspect)),
        Projection::Orthographic => {
            let scale = DVec3::new(1.0 / camera.width_m, -aspect / camera.width_m, 1.0);
            Some(DMat4::from_translation([0.5, 0.5, 0.0].into()) * DMat4::from_scale(scale))
        }
        Projection::Latlong | Projection::Fisheye => None,
    };
    let shift = DMat4::from_translation(DVec3::new(-camera.gate.shift.x, camera.gate.shift.y * aspect, 0.0));
    let ndc_from_world = centred.map(|centred| shift * centred * camera_from_world);
    let (chromaticities, interop_id) = colours(metadata.delivery.space);
    let mattes = frame.settings.wants(Layer::Cryptomatte).then(|| matte::attributes(frame.set.matte_names()));
    let texts = [("colorInteropID".into(), interop_id.into()), (DIGEST_ATTRIBUTE.into(), metadata.digest())];
    let finish = metadata.finish();
    let quality = [(QUALITY_ATTRIBUTE.into(), QUALITIES[finish.quality].into())];
    let samples = finish.samples.map(|samples| (SAMPLES_ATTRIBUTE.into(), samples.to_string()));
    // OpenEXR multiplies row vectors and stores rows, which gives the same numbers as glam's columns.
    let elements = |matrix: DMat4| matrix.as_mat4().to_cols_array();
    let utf8 = |text: String| Text::from_slice_unchecked(text.as_bytes());
    let text = |(name, value)| (utf8(name), AttributeValue::Text(utf8(value)));
    let attributes = LayerAttributes {
        layer_position: Vec2(film.window.x as i32 - left as i32, film.window.y as i32 - top as i32),
        white_luminance: Some(film.white_luminance),
        frames_per_second: Some((fps.0 as i32, fps.1)),
        capture_date: Some(capture_date(local_time).as_str().into()),
        // UTC minus local time: the opposite sign to ISO 8601.
        utc_offset: Some(-local_time.offset().seconds() as f32),
        world_to_camera: Some(elements(camera_from_world)),
        world_to_normalized_device: ndc_from_world.map(elements),
        software_name: Some(SOFTWARE.into()),
        other: texts.into_iter().chain(quality).chain(samples).chain(mattes.into_iter().flatten()).map(text).collect(),
        ..LayerAttributes::default()
    };

    let compression = match storage.compression {
        Compression::Zip => exr::prelude::Compression::ZIP16,
        Compression::Piz => exr::prelude::Compression::PIZ,
        Compression::Dwaa => exr::prelude::Compression::DWAA(None),
    };
    let data_size = (film.window.width as usize, film.window.height as usize);
    let mut header = Header::new("".into(), data_size, channels.into())
        .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_display_window(IntegerBounds::from_dimensions((width as usize, height as usize)))
        .with_attributes(attributes);
    header.shared_attributes.chromaticities = Some(chromaticities);
    header.shared_attributes.pixel_aspect = camera.gate.pixel_aspect as f32;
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
fn ndc_from_camera(fov_x_deg: f64, aspect: f64) -> DMat4 {
    let scale_x = 0.5 / libm::tan(0.5 * fov_x_deg.to_radians());
    let scale_y = scale_x * aspect;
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
        let ndc = ndc_from_camera(pose.fov_x_deg, 2.0).project_point3(in_camera);
        assert!(ndc.truncate().abs_diff_eq([1.0, 0.0].into(), 1e-9), "{ndc}");
    }
}
