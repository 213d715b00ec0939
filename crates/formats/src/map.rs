//! Grey maps.
//!
//! A map is data, so its values are the code values as painted, with no transfer function or colour profile applied.

use std::path::Path;

use welkin_core::map::Map;

use crate::error::ReadError;
use crate::raster::{Raster, SizeLimit, saturated};

pub(crate) const LIMIT: SizeLimit = SizeLimit([8192, 8192]);

/// Each value is the pixel's grey times its alpha.
pub fn read(path: &Path) -> Result<Map, ReadError> {
    let raster = Raster::read(path, LIMIT)?;
    Ok(of_shares(raster.size, raster.values().map(|pixel| raster.grey(saturated(pixel)))))
}

pub(crate) fn of_shares(size: [usize; 2], shares: impl Iterator<Item = f32>) -> Map {
    Map::new(size, shares.map(|share| (share * f32::from(u16::MAX)).round() as u16).collect())
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use glam::Vec2;
    use image::codecs::png::PngEncoder;
    use image::{
        DynamicImage, ExtendedColorType, GrayAlphaImage, GrayImage, ImageBuffer, ImageEncoder, Luma, RgbImage,
        Rgba32FImage,
    };
    use tempfile::TempDir;

    use super::*;

    /// Saves one row of pixels under `name`, and compares the map that is read back.
    #[track_caller]
    fn assert_reads(name: &str, image: Option<impl Into<DynamicImage>>, wanted: &[f32]) {
        let folder = TempDir::new().unwrap();
        image.unwrap().into().save(folder.path().join(name)).unwrap();
        let map = read(&folder.path().join(name)).unwrap();
        assert_eq!(map.size(), [wanted.len(), 1]);
        for (x, value) in wanted.iter().enumerate() {
            let found = map.at(Vec2::new((x as f32 + 0.5) / wanted.len() as f32, 0.5));
            assert!((found - value).abs() < 2e-5, "{name}: pixel {x} is {found}, not {value}");
        }
    }

    #[test]
    fn every_format_gives_the_grey_as_painted_times_its_alpha() {
        assert_reads("grey.png", GrayImage::from_raw(3, 1, vec![0, 51, 255]), &[0.0, 0.2, 1.0]);
        assert_reads("alpha.png", GrayAlphaImage::from_raw(2, 1, vec![255, 51, 255, 0]), &[0.2, 0.0]);
        assert_reads("colour.png", RgbImage::from_raw(2, 1, vec![51, 51, 51, 255, 0, 0]), &[0.2, 0.2126]);
        assert_reads("grey.jpg", GrayImage::from_raw(1, 1, vec![128]), &[128.0 / 255.0]);
        assert_reads("deep.tif", ImageBuffer::<Luma<u16>, _>::from_raw(1, 1, vec![100]), &[100.0 / 65535.0]);
        let floats = [0.5, 7.0, -1.0, f32::NAN].map(|grey| [grey, grey, grey, 0.5]).concat();
        assert_reads("floats.tif", Rgba32FImage::from_raw(4, 1, floats), &[0.5, 1.0, 0.0, 0.0]);
    }

    #[test]
    fn a_turned_image_is_read_upright_whatever_its_name() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("really_a_png.jpg");
        let mut encoder = PngEncoder::new(File::create(&path).unwrap());
        // One tag: orientation 6, a quarter turn clockwise.
        encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
        encoder.write_image(&[255, 0], 2, 1, ExtendedColorType::L8).unwrap();
        assert_eq!(read(&path).unwrap(), Map::new([1, 2], vec![u16::MAX, 0]));
    }

    #[test]
    fn a_huge_image_is_refused_by_its_header_and_text_is_no_image() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("map.png");
        let mut writer = png::Encoder::new(File::create(&path).unwrap(), 50_000, 50_000).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
        drop(writer);
        assert!(read(&path).unwrap_err().problem.contains("50000x50000"));
        fs::write(&path, "not a picture").unwrap();
        assert!(read(&path).unwrap_err().fix.contains("PNG"));
    }
}
