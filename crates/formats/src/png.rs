//! Pictures as PNG files.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::RgbImage;

const DIGEST_KEYWORD: &str = "welkin/digest";

/// `digest` is that of the frame that the picture shows, for [`is_current`].
pub fn encode(picture: &RgbImage, digest: Option<&str>, is_srgb: bool) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    // Deflate runs on one thread, and its usual level would take as long as a draft.
    encoder.set_compression(png::Compression::Fast);
    if is_srgb {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    if let Some(digest) = digest {
        encoder.add_text_chunk(DIGEST_KEYWORD.into(), digest.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture)?;
    writer.finish()?;
    Ok(bytes)
}

/// Whether `path` carries `digest` and decodes to its end.
pub fn is_current(path: &Path, digest: &str) -> bool {
    let check = || -> Result<bool, png::DecodingError> {
        let mut reader = open(path)?;
        if digest_of(reader.info()) != Some(digest) {
            return Ok(false);
        }
        while reader.next_row()?.is_some() {}
        reader.finish().map(|()| true)
    };
    check().unwrap_or(false)
}

/// Whether `path` holds the picture of any frame.
pub fn is_frame(path: &Path) -> bool {
    open(path).is_ok_and(|reader| digest_of(reader.info()).is_some())
}

/// Whether `path` holds a picture that is of no frame.
pub fn is_foreign(path: &Path) -> bool {
    open(path).is_ok_and(|reader| digest_of(reader.info()).is_none())
}

fn open(path: &Path) -> Result<png::Reader<BufReader<File>>, png::DecodingError> {
    png::Decoder::new(BufReader::new(File::open(path)?)).read_info()
}

fn digest_of<'a>(info: &'a png::Info) -> Option<&'a str> {
    info.uncompressed_latin1_text.iter().find(|text| text.keyword == DIGEST_KEYWORD).map(|text| text.text.as_str())
}
