//! TIFF. Pictures go to the `image` crate. Bands of measurements are read here, with their GeoTIFF tags (OGC 19-008).

use std::io::Cursor;

use ::tiff::ColorType;
use ::tiff::decoder::{Decoder, DecodingResult, Limits};
use ::tiff::tags::Tag;
use glam::DVec2;
use image::ImageFormat;
use welkin_core::math::PLANET_RADIUS_M;

use super::{Raster, SizeLimit, Survey, unreadable};
use crate::error::ReadError;

type TiffDecoder<'a> = Decoder<Cursor<&'a [u8]>>;

const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const GDAL_METADATA: u16 = 42_112;

const MODEL_TYPE_KEY: u16 = 1024;
const PROJECTION_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_UNITS_KEY: u16 = 4099;
/// EPSG's codes.
const GEOGRAPHIC: u16 = 2;
const WEB_MERCATOR: u16 = 3857;
const FOOT: u16 = 9002;
const US_SURVEY_FOOT: u16 = 9003;
const WGS_84_RADIUS_M: f64 = 6_378_137.0;

/// Classic or BigTIFF, in either byte order.
pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub fn decode(bytes: &[u8], limit: SizeLimit) -> Result<Raster, ReadError> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (limit.decoder_bytes(), limit.decoder_bytes());
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(unreadable)?;
    let size = limit.check([width as usize, height as usize])?;
    let format = decoder.get_tag_u16_vec(Tag::SampleFormat).ok().and_then(|formats| formats.first().copied());
    let format = format.unwrap_or(UNSIGNED);
    let (ColorType::Gray(bits) | ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, .. }) =
        decoder.colortype().map_err(unreadable)?
    else {
        return Raster::decode_as(bytes, ImageFormat::Tiff, limit);
    };

    let largest_code = (format == UNSIGNED).then(|| (libm::exp2(bits.into()) - 1.0) as f32);
    let survey = survey(&mut decoder, size, format == SIGNED).map(|survey| Survey { largest_code, ..survey });
    if format == UNSIGNED && bits <= 16 {
        return Ok(Raster { survey, ..Raster::decode_as(bytes, ImageFormat::Tiff, limit)? });
    }
    let samples = floats(decoder.read_image().map_err(unreadable)?);
    let bands = samples.len() / (size[0] * size[1]);
    if bands == 0 {
        return Err(unreadable(format!("samples of {bits} bits are not supported")));
    }
    let first_band = samples.into_iter().step_by(bands).take(size[0] * size[1]);
    let values = first_band.map(|sample| sample / largest_code.unwrap_or(1.0)).collect();
    Ok(Raster { survey, ..Raster::of_floats(size, 1, values) })
}

fn floats(samples: DecodingResult) -> Vec<f32> {
    macro_rules! cast {
        ($($variant:ident)+) => {
            match samples {
                $(DecodingResult::$variant(values) => values.into_iter().map(|value| value as f32).collect(),)+
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                DecodingResult::F32(values) => values,
            }
        };
    }
    cast!(U8 U16 U32 U64 I8 I16 I32 I64 F64)
}

fn survey(decoder: &mut TiffDecoder, size: [usize; 2], is_signed: bool) -> Option<Survey> {
    let directory = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    // After a header, each key has its number, the tag that holds its value or 0, a count, and the value.
    let key =
        |number: u16| directory.as_chunks::<4>().0.iter().skip(1).find(|key| key[..2] == [number, 0]).map(|key| key[3]);
    let unit_m = |number: u16| match key(number) {
        Some(FOOT) => 0.3048,
        Some(US_SURVEY_FOOT) => 1200.0 / 3937.0,
        _ => 1.0,
    };
    let mut numbers = |tag| decoder.get_tag_f64_vec(tag).unwrap_or_default();
    let (scale, tie, matrix) =
        (numbers(Tag::ModelPixelScaleTag), numbers(Tag::ModelTiepointTag), numbers(Tag::ModelTransformationTag));
    // A pixel's step east and south, and the northing of the top edge.
    let (grid, is_rotated) = match (&scale[..], &tie[..], &matrix[..]) {
        (&[east, south, ..], &[_, row, _, _, north, ..], _) => {
            (Some((DVec2::new(east, south), north + row * south)), false)
        }
        (&[east, south, ..], ..) => (Some((DVec2::new(east, south), 0.0)), false),
        (.., &[east, skew, _, _, shear, north, _, top, ..]) => {
            (Some((DVec2::new(east, -north), top)), skew.abs() + shear.abs() > 1e-3 * east.abs())
        }
        _ => (None, false),
    };
    let size_m = grid.map(|(step, top)| {
        let extent = step * DVec2::from(size.map(|side| side as f64));
        let middle = top - extent.y / 2.0;
        match (key(MODEL_TYPE_KEY), key(PROJECTION_KEY)) {
            (Some(GEOGRAPHIC), _) => {
                extent * DVec2::new(libm::cos(middle.to_radians()), 1.0) * PLANET_RADIUS_M.to_radians()
            }
            (_, Some(WEB_MERCATOR)) => extent / libm::cosh(middle / WGS_84_RADIUS_M),
            _ => extent * unit_m(LINEAR_UNITS_KEY),
        }
    });

    let mut text = |tag| decoder.get_tag_ascii_string(tag).unwrap_or_default();
    let (no_data, metadata) = (text(Tag::GdalNodata), text(Tag::Unknown(GDAL_METADATA)));
    // As in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
    let item = |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
    let number = |role: &str| item(role)?.parse().ok().filter(|number: &f32| number.is_finite());
    let is_feet = item("unittype").is_some_and(|unit| ["ft", "foot", "feet"].iter().any(|foot| unit.ends_with(foot)));
    let unit_m = if is_feet { 0.3048 } else { unit_m(VERTICAL_UNITS_KEY) as f32 };
    (is_signed || grid.is_some() || !directory.is_empty() || !no_data.is_empty()).then(|| Survey {
        scale_m: number("scale").unwrap_or(1.0) * unit_m,
        offset_m: number("offset").unwrap_or(0.0) * unit_m,
        no_data: no_data.trim().parse().ok(),
        size_m: size_m.filter(|size_m| size_m.is_finite() && size_m.abs().min_element() > 0.0),
        is_rotated,
        largest_code: None,
    })
}
