use std::fs;
use std::path::PathBuf;

use ::exr::meta::attribute::{AttributeValue, Chromaticities};
use ::exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, IntegerBounds, Layer, Vec2, WritableImage};
use image::{RgbImage, RgbaImage};
use tempfile::TempDir;

use super::*;
use crate::{elevation, texture};

const LIMIT: SizeLimit = SizeLimit([64, 64]);
/// Rec. 709's, in ACEScg.
const RED: Vec3 = Vec3::new(0.6131, 0.0702, 0.0206);

type ExrImage = Image<Layer<AnyChannels<FlatSamples>>>;

/// Of one row.
fn exr(channels: &[(&str, &[f32])], change: impl FnOnce(&mut ExrImage)) -> Result<Raster, ReadError> {
    let list = channels.iter().map(|(name, values)| AnyChannel::new(*name, FlatSamples::F32(values.to_vec())));
    let mut image = Image::from_channels((channels[0].1.len(), 1), AnyChannels::sort(list.collect()));
    let mut bytes = Vec::new();
    change(&mut image);
    image.write().non_parallel().to_buffered(Cursor::new(&mut bytes)).unwrap();
    Raster::decode(&bytes, Path::new(""), LIMIT)
}

fn colours(raster: Result<Raster, ReadError>) -> Result<Vec<Vec3>, ReadError> {
    let raster = raster?;
    Ok(raster.colours(raster.space(None)?)?.map(Vec4::truncate).collect())
}

#[track_caller]
fn assert_holds(raster: Result<Raster, ReadError>, wanted: &[Vec3]) {
    let found = colours(raster).unwrap();
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| a.abs_diff_eq(*b, 5e-4)), "{found:?}");
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/imports").join(name)
}

#[test]
fn an_exr_is_read_in_its_own_colour_space() {
    let channels = [("R", &[1.0, 2.0][..]), ("G", &[0.0, 2.0]), ("B", &[0.0, 2.0])];
    let named = |id: &str, channels: &[(&str, &[f32])]| {
        exr(channels, |image| {
            image.layer_data.attributes.other.insert("colorInteropID".into(), AttributeValue::Text(id.into()));
        })
    };
    assert_holds(exr(&channels, |_| ()), &[RED, Vec3::splat(2.0)]);
    assert_holds(named("unknown", &channels), &[RED, Vec3::splat(2.0)]);
    assert_holds(named("lin_ap1_scene", &channels), &[Vec3::X, Vec3::splat(2.0)]);
    assert_holds(named("ocio:g22_ap1_scene", &channels), &[Vec3::X, Vec3::splat(4.5948)]);
    assert_holds(named("lin_ciexyzd65_scene", &[("R", &[0.4124]), ("G", &[0.2126]), ("B", &[0.0193])]), &[RED]);
    assert!(colours(named("acescct_ap1_scene", &channels)).unwrap_err().problem.contains("acescct"));

    let (green, blue, white) = (Vec2(0.3, 0.6), Vec2(0.15, 0.06), Vec2(0.3127, 0.32901));
    let with_red = |red| {
        exr(&channels, |image| image.attributes.chromaticities = Some(Chromaticities { red, green, blue, white }))
    };
    assert_holds(with_red(Vec2(0.64, 0.33)), &[RED, Vec3::splat(2.0)]);
    assert!(colours(with_red(green)).unwrap_err().problem.contains("chromaticities"));
}

#[test]
fn an_exr_gives_its_picture_or_names_the_layers_that_may_be_it() {
    let grey = |names: &[&str]| {
        let values: Vec<[f32; 1]> = (1..=names.len()).map(|value| [value as f32]).collect();
        let channels: Vec<(&str, &[f32])> =
            names.iter().zip(&values).map(|(name, value)| (*name, &value[..])).collect();
        exr(&channels, |_| ()).map(|raster| raster.values().next().unwrap().x)
    };
    assert_eq!(grey(&["A", "Z"]).unwrap(), 2.0);
    assert_eq!(grey(&["Z", "key.red", "key.green", "key.blue"]).unwrap(), 2.0);
    assert_eq!(grey(&["a.R", "a.G", "a.B", "b.Combined.R", "b.Combined.G", "b.Combined.B"]).unwrap(), 4.0);
    assert!(grey(&["a.R", "a.G", "a.B", "b.R", "b.G", "b.B"]).unwrap_err().problem.contains("`a`, `b`"));
}

#[test]
fn overscan_is_cut_and_what_is_not_light_is_replaced() {
    let values = [9.0, f32::NAN, -1.0, f32::INFINITY, 5.0];
    let raster = exr(&[("Y", &values)], |image| image.attributes.display_window = IntegerBounds::new((1, 0), (5, 1)));
    assert_holds(raster, &[0.0, 0.0, 5.0, 5.0, 0.0].map(Vec3::splat));
}

#[test]
fn integers_are_srgb_in_every_format_and_an_unused_alpha_hides_nothing() {
    let folder = TempDir::new().unwrap();
    for name in ["a.png", "a.tif", "a.bmp", "a.TGA", "a.webp"] {
        let path = folder.path().join(name);
        RgbImage::from_raw(2, 1, vec![255, 0, 0, 119, 119, 119]).unwrap().save(&path).unwrap();
        assert_holds(Raster::read(&path, LIMIT), &[RED, Vec3::splat(0.1845)]);
    }
    RgbaImage::from_pixel(1, 1, [9, 9, 9, 0].into()).save(folder.path().join("a.tga")).unwrap();
    assert_eq!(Raster::read(&folder.path().join("a.tga"), LIMIT).unwrap().values().next().unwrap().w, 1.0);
}

#[test]
fn a_radiance_file_has_its_exposure_undone_and_its_size_checked_first() {
    let read = |lines: &str, size: &str| {
        let header = format!("#?RGBE\n{lines}FORMAT=32-bit_rle_rgbe\n\n{size}\n");
        Raster::decode(&[header.as_bytes(), b"\x80\0\0\x81\x80\x80\x80\x84"].concat(), Path::new(""), LIMIT)
    };
    assert_holds(read("EXPOSURE=0\nPRIMARIES=0 0 0 0 0 0 0 0\n", "-Y 1 +X 2"), &[RED, Vec3::splat(8.0)]);
    assert_holds(read("EXPOSURE=2\nEXPOSURE= 4e0\n", "-Y 1 +X 2"), &[RED / 8.0, Vec3::ONE]);
    assert_holds(
        read("PRIMARIES= .713 .293 .165 .83 .128 .044 .32168 .33767\n", "-Y 1 +X 2"),
        &[Vec3::X, Vec3::splat(8.0)],
    );
    assert!(colours(read("", "-Y 9000 +X 18000")).unwrap_err().problem.contains("18000x9000"));
    assert!(read("", "-Y 9 +X 18").is_err());
}

#[test]
fn a_sky_in_another_layout_is_refused_by_name() {
    let path = TempDir::new().unwrap();
    let path = path.path().join("sky.png");
    for ([width, height], layout) in [
        ([64, 32], ""),
        ([64, 36], ""),
        ([48, 64], "cross"),
        ([96, 16], "cube"),
        ([32, 32], "dome"),
        ([64, 16], "hemisphere"),
    ] {
        RgbImage::from_fn(width, height, |x, y| [x as u8, y as u8, 9].into()).save(&path).unwrap();
        let problem = texture::read_latlong(&path, None).err().map_or(String::new(), |error| error.problem);
        assert!(problem.contains(layout) && problem.is_empty() == layout.is_empty(), "{width}x{height}: {problem}");
    }
}

#[test]
fn a_geotiff_gives_metres_and_its_size_from_degrees_or_feet() {
    for (name, size_m) in [("hill.tif", [1779.1, 3558.2]), ("hill_feet.tif", [975.4; 2])] {
        let hill = elevation::read(&fixture(name)).unwrap();
        assert!(hill.size_m.unwrap().abs_diff_eq(size_m.into(), 5.0), "{name}: {hill:?}");
        assert!(glam::Vec2::from(hill.range_m.unwrap()).abs_diff_eq([1000.0, 1300.0].into(), 0.01), "{name}: {hill:?}");
        let [gap, opposite] = [0.69, 0.31].map(|u| hill.shares.at([u, 0.5].into()));
        assert!((gap - opposite).abs() < 0.03, "{name}: {gap} against {opposite}");
    }
    let mut cut = fs::read(fixture("hill.tif")).unwrap();
    cut.truncate(cut.len() - 100);
    assert!(Raster::decode(&cut, Path::new(""), LIMIT).is_err());
}

#[test]
fn floats_are_metres_only_if_they_leave_0_to_1() {
    let range_m = |values: &[f32]| elevation::of_raster(&exr(&[("Y", values)], |_| ()).unwrap()).map(|own| own.range_m);
    assert_eq!(range_m(&[0.1, -9999.0, f32::NAN, 0.9]).unwrap(), None);
    assert_eq!(range_m(&[-20.0, -32_768.0, 0.9]).unwrap(), Some([-20.0, 0.9]));
    assert!(range_m(&[f32::NAN]).unwrap_err().problem.contains("only gaps"));
}
