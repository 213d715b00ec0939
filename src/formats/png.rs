//! 8-bit sRGB pictures to look at.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use rayon::prelude::*;

use super::view;
use crate::film::{Film, Window};

const DIGEST_KEYWORD: &str = "welkin/digest";

/// The film's beauty through the view transform. `digest` is the frame's, for [`is_current`].
pub fn encode_film(film: &Film, digest: &str) -> Result<Vec<u8>, png::EncodingError> {
    let beauty = super::beauty(film);
    let code_values = |x: u32, y: u32| {
        let at = y as usize * film.window.width as usize + x as usize;
        view::srgb_from_scene(beauty.map(|channel| channel[at]))
    };
    encode(film.window, Some(digest), code_values)
}

/// `code_values` gives sRGB in 0..=1, for a column and row counted from the window's corner.
pub fn encode(
    window: Window,
    digest: Option<&str>,
    code_values: impl Fn(u32, u32) -> [f32; 3] + Sync,
) -> Result<Vec<u8>, png::EncodingError> {
    let mut pixels = vec![[0u8; 3]; window.width as usize * window.height as usize];
    pixels.par_chunks_mut(window.width as usize).zip(0..window.height).for_each(|(row, y)| {
        for (pixel, x) in row.iter_mut().zip(0..) {
            *pixel = quantize(code_values(x, y), window.x + x, window.y + y);
        }
    });

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, window.width, window.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if let Some(digest) = digest {
        encoder.add_text_chunk(DIGEST_KEYWORD.into(), digest.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

/// Whether `path` carries `digest` and decodes to its end.
pub fn is_current(path: &Path, digest: &str) -> bool {
    let check = || -> Result<bool, png::DecodingError> {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
        let texts = &reader.info().uncompressed_latin1_text;
        if !texts.iter().any(|text| text.keyword == DIGEST_KEYWORD && text.text == digest) {
            return Ok(false);
        }
        while reader.next_row()?.is_some() {}
        reader.finish().map(|()| true)
    };
    check().unwrap_or(false)
}

/// Dithers, or a clear sky would show bands. The threshold is Roberts's R2 sequence over the pixel's place in the
/// whole frame: fine-grained, still from frame to frame, and the same in a crop.
fn quantize(code_values: [f32; 3], x: u32, y: u32) -> [u8; 3] {
    let fraction = x.wrapping_mul(0xC13F_A9A9).wrapping_add(y.wrapping_mul(0x91E1_0DA5));
    let threshold = ((fraction >> 24) as f32 + 0.5) / 256.0;
    code_values.map(|value| (255.0 * value + threshold) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dither_keeps_the_mean_between_two_levels_and_leaves_black_and_white_clean() {
        let patch = (0..256).map(|i| quantize([0.0, 100.3 / 255.0, 1.0], i % 16, i / 16));
        let mean = patch.fold([0.0; 3], |sum, pixel| [0, 1, 2].map(|c| sum[c] + f32::from(pixel[c]) / 256.0));
        assert!(mean[0] == 0.0 && (mean[1] - 100.3).abs() < 0.03 && mean[2] == 255.0, "{mean:?}");
    }
}
