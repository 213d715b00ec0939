//! Radiance HDR, whose header tells what was done to its pixels (Ward, "Radiance File Formats").

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;

use super::space::ImageSpace;
use super::{Raster, SizeLimit, unreadable, upright};
use crate::error::ReadError;

pub fn decode(bytes: &[u8], limit: SizeLimit) -> Result<Raster, ReadError> {
    // Many programs start the file with `#?RGBE`, which the strict decoder refuses.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(unreadable)?;
    let header = decoder.metadata();
    let image = upright(decoder, limit)?.into_rgb32f();
    let (size, mut values) = ([image.width() as usize, image.height() as usize], image.into_raw());

    // Some programs write zeros for what they do not know, here and in the primaries.
    let applied = header.color_correction.map_or(Vec3::ONE, Vec3::from) * header.exposure.unwrap_or(1.0);
    if applied.is_finite() && applied.min_element() > 0.0 {
        values.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = (Vec3::from(*pixel) / applied).into());
    }
    let space = header.custom_attributes.iter().rfind(|(key, _)| key == "PRIMARIES").and_then(|(_, text)| {
        let numbers: Vec<f32> = text.split_whitespace().map_while(|word| word.parse().ok()).collect();
        Some(ImageSpace::linear(numbers.as_chunks().0.try_into().ok()?)).filter(|own| own.aces_cg_from_own().is_ok())
    });
    Ok(Raster { space: Ok(space.unwrap_or(ImageSpace::REC_709)), ..Raster::of_floats(size, 3, values) })
}
