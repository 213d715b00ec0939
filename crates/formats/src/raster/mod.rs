//! The pixels of an image file, and what the file says that they mean. Its use decides what is made of them.

mod exr;
mod radiance;
pub mod space;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use glam::{DVec2, Vec3, Vec4, Vec4Swizzles};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use crate::error::{ReadError, read_file};
use space::{ImageSpace, Transfer};

const FORMATS: &str = "save it as an EXR, a Radiance HDR, a PNG, a JPEG, a TIFF, a WebP, a TGA or a BMP";

pub struct Raster {
    pub size: [usize; 2],
    pixels: Pixels,
    /// One that is not known matters only where the pixels are taken for colours.
    space: Result<ImageSpace, ReadError>,
    /// The luminance of (1, 1, 1), if the file gives it.
    pub white_cd_m2: Option<f32>,
    /// Whether it is a lat-long or a cube map, if the file says.
    pub is_latlong: Option<bool>,
    /// Of one band of signed integers, or of a GeoTIFF.
    pub survey: Option<Survey>,
}

enum Pixels {
    /// With straight alpha.
    Integers(DynamicImage),
    /// Premultiplied. The bands are grey or red, green and blue, and then perhaps alpha.
    Floats { bands: usize, values: Vec<f32> },
}

/// What an elevation model says of itself.
#[derive(Clone, Default)]
pub struct Survey {
    /// A value times this, plus the offset, is metres.
    pub scale_m: f32,
    pub offset_m: f32,
    pub no_data: Option<f32>,
    /// The extent from the first column to the last and from the first row to the last: eastward and southward.
    pub size_m: Option<DVec2>,
    /// Whether its grid is turned away from north.
    pub is_rotated: bool,
    /// Of its unsigned integers.
    pub largest_code: Option<f32>,
}

/// The most pixels that a use takes, as the size of one image that has so many.
#[derive(Clone, Copy)]
pub struct SizeLimit(pub [usize; 2]);

impl SizeLimit {
    fn check(self, [width, height]: [usize; 2]) -> Result<[usize; 2], ReadError> {
        let [most_width, most_height] = self.0;
        if (1..=most_width * most_height).contains(&width.saturating_mul(height)) {
            return Ok([width, height]);
        }
        let problem = format!("it is {width}x{height}, and may have from 1 to {} pixels", most_width * most_height);
        Err(ReadError::new(problem, format!("scale it to {most_width}x{most_height} or less")))
    }

    /// Room for the largest image in RGBA floats, and for a decoder's own copy of it.
    fn decoder_bytes(self) -> usize {
        2 * 16 * self.0[0] * self.0[1]
    }
}

fn unreadable(error: impl ToString) -> ReadError {
    ReadError::new(error, FORMATS)
}

impl Raster {
    pub fn read(path: &Path, limit: SizeLimit) -> Result<Self, ReadError> {
        Self::decode(&read_file(path)?, path, limit)
    }

    /// The name matters only for a TGA, which has no signature. The image is turned upright by its EXIF orientation.
    pub fn decode(bytes: &[u8], name: &Path, limit: SizeLimit) -> Result<Self, ReadError> {
        let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name));
        match format {
            _ if bytes.starts_with(b"#?") => radiance::decode(bytes, limit),
            _ if tiff::is_tiff(bytes) => tiff::decode(bytes, limit),
            Ok(ImageFormat::OpenExr) => exr::decode(bytes, limit),
            format => Self::decode_as(bytes, format.map_err(unreadable)?, limit),
        }
    }

    fn decode_as(bytes: &[u8], format: ImageFormat, limit: SizeLimit) -> Result<Self, ReadError> {
        let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::default());
        limits.max_alloc = Some(limit.decoder_bytes() as u64);
        reader.limits(limits);
        let mut image = upright(reader.into_decoder().map_err(unreadable)?, limit)?;
        // Many programs leave the fourth byte of these at 0, and mean nothing by it.
        if let (ImageFormat::Tga | ImageFormat::Bmp, DynamicImage::ImageRgba8(rgba)) = (format, &image)
            && rgba.pixels().all(|pixel| pixel[3] == 0)
        {
            image = image.into_rgb8().into();
        }
        let size = [image.width() as usize, image.height() as usize];
        Ok(match image {
            DynamicImage::ImageRgb32F(image) => Self::of_floats(size, 3, image.into_raw()),
            DynamicImage::ImageRgba32F(image) => Self::of_floats(size, 4, image.into_raw()),
            image => Self::new(size, Pixels::Integers(image), ImageSpace::SRGB),
        })
    }

    fn new(size: [usize; 2], pixels: Pixels, space: ImageSpace) -> Self {
        Self { size, pixels, space: Ok(space), white_cd_m2: None, is_latlong: None, survey: None }
    }

    fn of_floats(size: [usize; 2], bands: usize, values: Vec<f32>) -> Self {
        Self::new(size, Pixels::Floats { bands, values }, ImageSpace::REC_709)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.pixels, Pixels::Floats { .. })
    }

    /// Row by row from the top, as stored: integers from 0 to 1, and floats premultiplied and perhaps not finite.
    pub fn values(&self) -> Box<dyn Iterator<Item = Vec4> + '_> {
        match &self.pixels {
            // By rows, as a whole image in RGBA floats may take gibibytes.
            Pixels::Integers(image) => Box::new((0..image.height()).flat_map(|y| {
                let row = image.crop_imm(0, y, image.width(), 1).to_rgba16();
                (0..row.width()).map(move |x| Vec4::from(row[(x, 0)].0.map(f32::from)) / f32::from(u16::MAX))
            })),
            Pixels::Floats { bands, values } => Box::new(values.chunks_exact(*bands).map(|pixel| match *pixel {
                [grey] => Vec3::splat(grey).extend(1.0),
                [grey, alpha] => Vec3::splat(grey).extend(alpha),
                [red, green, blue] => Vec4::new(red, green, blue, 1.0),
                _ => Vec4::from_slice(pixel),
            })),
        }
    }

    /// The luma of one of its values, times its alpha.
    pub(crate) fn grey(&self, pixel: Vec4) -> f32 {
        luma(pixel) * if self.is_float() { 1.0 } else { pixel.w }
    }

    /// The space that is `given`, or else the file's.
    pub fn space(&self, given: Option<ImageSpace>) -> Result<ImageSpace, ReadError> {
        given.map_or_else(|| self.space.clone(), Ok)
    }

    /// In linear ACEScg, with the stored alpha. All are finite and not negative.
    pub fn colours(&self, space: ImageSpace) -> Result<impl Iterator<Item = Vec4>, ReadError> {
        /// Above the sun's disc at any exposure, and low enough that sums of texels times a luminance stay finite.
        const MAX_VALUE: f32 = 1e15;

        let (matrix, transfer) = (space.aces_cg_from_own()?, space.transfer);
        let codes = if self.is_float() || transfer == Transfer::Linear { 0 } else { 1 << 16 };
        let table: Vec<f64> = (0..codes).map(|code| transfer.linear(f64::from(code) / f64::from(u16::MAX))).collect();
        let floats = if let Pixels::Floats { values, .. } = &self.pixels { &values[..] } else { &[] };
        // An infinity is a sun that overflowed, so it becomes the brightest that the file holds.
        let brightest = floats.iter().copied().filter(|value| value.is_finite()).fold(1.0, f32::max);
        let linear = move |value: f32| match table.get((value * f32::from(u16::MAX) + 0.5) as usize) {
            Some(&linear) => linear,
            None if value.is_finite() => transfer.linear(value.into()),
            None if value > 0.0 => transfer.linear(brightest.into()),
            None => 0.0,
        };
        // Negative values are colours outside the file's gamut, which may lie inside ours.
        Ok(self.values().map(move |pixel| {
            let colour = (matrix * glam::DVec3::from(pixel.xyz().to_array().map(&linear))).as_vec3();
            let alpha = if pixel.w < 1.0 { pixel.w.max(0.0) } else { 1.0 };
            Vec3::select(colour.cmpgt(Vec3::ZERO), colour.min(Vec3::splat(MAX_VALUE)), Vec3::ZERO).extend(alpha)
        }))
    }
}

fn upright(mut decoder: impl ImageDecoder, limit: SizeLimit) -> Result<DynamicImage, ReadError> {
    let (width, height) = decoder.dimensions();
    limit.check([width as usize, height as usize])?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// The luma of Rec. 709, arranged so that a grey stays exactly itself.
pub(crate) fn luma(pixel: Vec4) -> f32 {
    const RED: f32 = 0.2126;
    const BLUE: f32 = 0.0722;
    pixel.y + RED * (pixel.x - pixel.y) + BLUE * (pixel.z - pixel.y)
}

/// From 0 to 1, and 0 for a NaN.
pub(crate) fn saturated(pixel: Vec4) -> Vec4 {
    Vec4::select(pixel.cmpgt(Vec4::ZERO), pixel.min(Vec4::ONE), Vec4::ZERO)
}

#[cfg(test)]
mod tests;
