//! What `cargo fuzz` calls: each reader, and what must hold of whatever it accepts.

use std::io::Cursor;
use std::path::Path;

use welkin_formats::model::ModelReader;
use welkin_formats::raster::{Raster, SizeLimit};
use welkin_formats::{chan, elevation, vdb, vol};
use welkin_frame::geometry::model::Model;
use welkin_frame::geometry::model::animation::Playback;
use welkin_frame::geometry::model::deformation::posed_mesh;
use welkin_frame::volume::grid::Grid;
use welkin_scene::input::{frames_text, parse_frames};
use welkin_scene::sequence::Sequence;

fn check(grid: &Grid) {
    assert!((0.0..f32::INFINITY).contains(&grid.peak()) && grid.own_from_index().is_finite());
    assert!(grid.bounds().is_none_or(|[least, most]| least.cmple(most).all()));
}

pub fn vdb(bytes: &[u8]) {
    if let Ok(contents) = vdb::decode(Cursor::new(bytes), None) {
        check(&contents.grid);
    }
    if let Ok(Some(velocities)) = vdb::decode_velocities(Cursor::new(bytes), None) {
        assert!(velocities.fastest.is_finite());
    }
}

pub fn vol(bytes: &[u8]) {
    if let Ok(grid) = vol::decode(bytes, bytes.len() as u64) {
        check(&grid);
    }
}

pub fn chan(text: &str) {
    if let Ok(chan::Track { rows, .. }) = chan::parse(text, None) {
        assert!(rows.is_sorted_by(|a, b| a.frame < b.frame));
        assert!(rows.iter().all(|row| row.position.is_finite() && row.angles_deg.is_finite()));
    }
}

fn model(bytes: &[u8], path: &Path) {
    ModelReader::default().decode(bytes, path).iter().for_each(check_model);
}

fn check_model(model: &Model) {
    let poses = [0.4, 0.5, 42.0].map(|time_s| model.pose(Playback(vec![Some(time_s); model.clips.len()])));
    model.camera(0, &poses[1].playback);
    model.carriers();
    for (number, node) in model.nodes.iter().enumerate().take(100) {
        for primitive in &node.primitives {
            let mesh = posed_mesh(&poses, number, primitive);
            assert!(mesh.geometry.numbers().iter().copied().flatten().all(|number| number.is_finite()));
        }
    }
}

pub fn gltf(bytes: &[u8]) {
    model(bytes, Path::new("fuzz/corpus/none/model.gltf"));
}

pub fn fbx(bytes: &[u8]) {
    welkin_fbx::decode(bytes, Path::new("fuzz/corpus/none"), &mut ModelReader::default()).iter().for_each(check_model);
}

/// With the image that the sample models name.
fn folder_with(name: &str, bytes: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    std::fs::write(folder.path().join("patches.tga"), include_bytes!("../tests/imports/patches.tga")).unwrap();
    folder
}

/// Only text, as the binary form is all the library's.
pub fn usd(text: &str) {
    let folder = folder_with("model.usda", text.as_bytes());
    welkin_usd::read(&folder.path().join("model.usda"), &mut ModelReader::default()).iter().for_each(check_model);
}

/// The text is the model, and its library too.
pub fn obj(bytes: &[u8]) {
    let folder = folder_with("star.mtl", bytes);
    model(bytes, &folder.path().join("model.obj"));
}

pub fn raster(bytes: &[u8]) {
    let Ok(raster) = Raster::decode(bytes, Path::new("image.tga"), SizeLimit([128, 128])) else { return };
    if let Ok(mut colours) = raster.space(None).and_then(|space| raster.colours(space)) {
        assert!(colours.all(|colour| colour.is_finite() && colour.min_element() >= 0.0));
    }
    if let Ok(elevation) = elevation::of_raster(&raster) {
        assert!(elevation.range_m.iter().flatten().all(|altitude_m| altitude_m.is_finite()));
    }
}

pub fn frames(text: &str) {
    if let Ok(frames) = parse_frames(text) {
        assert_eq!(parse_frames(&frames_text(&frames)).ok(), Some(frames));
    }
}

/// The first byte chooses among the keys that take a clock time, an offset, a date or a rate.
pub fn clock(text: &str) {
    const PLACES: [&str; 6] = [
        "time_of_day: @",
        "tracks: {time_of_day: {1: @, 9: 1200}}",
        "tracks: {cloud_phase: {sunset: 1, @: 2}}",
        "location: {time_zone: @}",
        "location: {date: @}",
        "fps: @",
    ];
    let Some((first, rest)) = text.split_at_checked(1) else { return };
    let place = PLACES[usize::from(first.as_bytes()[0]) % PLACES.len()];
    let shot = place.replace('@', &serde_json::Value::from(rest).to_string());
    if let Ok(sequence) = Sequence::from_text("shot.yaml", &shot, &Default::default()) {
        sequence.local_time(sequence.frames()[0]);
    }
}
