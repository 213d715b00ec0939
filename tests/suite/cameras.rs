//! Projections and tracked cameras.

use std::fs;

use glam::{DMat4, DQuat, DVec2, DVec3, Mat4};

use crate::common::{Checked, Picture, Shot};

pub const DARK: &str = "atmosphere: none\nsun: none\nmoon: none\nstars: none\nground: none\ncamera.ev100: 0";

/// Of its light, in pixels from the display window's corner.
pub fn centroid(picture: &Picture) -> DVec2 {
    let (corner, width) = (picture.header().own_attributes.layer_position, picture.size[0]);
    let place = |i: usize| {
        DVec2::new((i % width) as f64 + f64::from(corner.x()), (i / width) as f64 + f64::from(corner.y())) + 0.5
    };
    let sum: DVec2 = picture.luminance.iter().enumerate().map(|(i, light)| place(i) * *light).sum();
    sum / picture.luminance.iter().sum::<f64>()
}

fn bead(point: DVec3) -> String {
    format!("objects: [{{sphere: {{centre_m: {point}, radius_m: 0.25}}, material: {{color: 0, emission_cd_m2: 1}}}}]")
}

#[test]
fn a_point_lands_where_the_headers_matrices_put_it() {
    let point = DVec3::new(3.3, 4.1, -20.0);
    for keys in [
        "camera: {roll_deg: 20, azimuth_deg: 5}",
        "camera: {focal_length_mm: 30, sensor_height_mm: 18, shift_x_mm: 3, shift_y_mm: -2}\nrender.pixel_aspect: 2",
        "camera: {azimuth_deg: -23}\nrender.overscan: 20%",
        "camera: {projection: orthographic, width_m: 20, shift_y_mm: 4}\nrender: {pixel_aspect: 0.9, overscan: 0.1}",
        "camera: {file: track.chan, import: {unit_m: 1 cm, heading_deg: 30, origin_m: [1, 0, 0]}}",
    ] {
        let shot = Shot::new(&format!("{DARK}\n{}\n{keys}", bead(point)));
        fs::write(shot.folder().join("track.chan"), "1 10 150 40 5 25 8 40").unwrap();
        let picture = shot.picture("--size 96x64 --quality reference --samples 512 --set render.filter=film");
        let header = picture.header();
        let ndc_from_world: DMat4 =
            Mat4::from_cols_array(&header.own_attributes.world_to_normalized_device.unwrap()).as_dmat4();
        let wanted = ndc_from_world.project_point3(point).truncate() * DVec2::new(96.0, 64.0);
        assert!(wanted.distance(centroid(&picture)) < 0.1, "{keys}: {wanted} against {}", centroid(&picture));
        assert_eq!(header.shared_attributes.display_window.size.width(), 96);
        assert_eq!(wanted.x > 96.0, keys.contains("20%"));
    }
}

pub fn camera_axes(shot: &Shot, flags: &str) -> (DVec3, DVec3, f64) {
    let attributes = shot.picture(&format!("--size 8x4 --quality draft {flags}")).header().own_attributes;
    let [view, ndc] = [attributes.world_to_camera, attributes.world_to_normalized_device]
        .map(|matrix| Mat4::from_cols_array(&matrix.unwrap()).as_dmat4());
    let fov_y_deg = 2.0 * libm::atan(-0.5 / (ndc * view.inverse()).y_axis.y).to_degrees();
    (view.inverse().w_axis.truncate(), view.inverse().z_axis.truncate(), fov_y_deg)
}

#[test]
fn a_track_that_enters_the_terrain_is_warned_of() {
    let shot = Shot::new("frames: 1-2\ncamera: {file: take.chan}\nterrain: {seed: 1}");
    fs::write(shot.folder().join("take.chan"), "1 9000 5000 0 0 0 0\n2 9000 2 0 0 0 0").unwrap();
    let said = |frames: &str| String::from_utf8(shot.command("check", frames).checked().stderr).unwrap();
    assert!(said("").contains("on frame 2 the camera is") && !said("--frames 1").contains("terrain"), "{}", said(""));
}

#[test]
fn a_chan_track_has_its_rotation_order_its_units_and_its_zoom() {
    let shot =
        Shot::new(&format!("{DARK}\nframes: 1001-1003\ncamera: {{file: take.chan, import: {{frame_offset: -1000}}}}"));
    let text = "\u{feff}1\t0\t200\t0\t20\t90\t0\t30\r\n3 100 200 0 20 -170 40 50\r\n";
    fs::write(shot.folder().join("take.chan"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let (_, forward, fov_deg) = camera_axes(&shot, "--frames 1001");
    assert!(forward.abs_diff_eq(DVec3::new(-0.9397, 0.3420, 0.0), 1e-4) && (fov_deg - 30.0).abs() < 1e-3);
    let (position, forward, fov_deg) =
        camera_axes(&shot, "--frames 1002 --set camera.import.unit_m=0.01 --set camera.import.heading_deg=90");
    // From 90° to −170° the short way passes 140°.
    assert!(
        position.abs_diff_eq(DVec3::new(0.0, 2.0, 0.5), 1e-5) && forward.x < -0.5 && (fov_deg - 40.0).abs() < 1e-3,
        "{position} {forward}"
    );
    let [x, y, z] = [20.0, -170.0, 40.0].map(f64::to_radians);
    let wanted = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x) * DVec3::NEG_Z;
    assert!(camera_axes(&shot, "--frames 1003 --set camera.import.rotation_order=XYZ").1.abs_diff_eq(wanted, 1e-5));
    fs::write(shot.folder().join("take.chan"), "1 0 2 0 0 0 0\n2 0 2,5 0 0 0 0").unwrap();
    assert!(shot.say("check shot.yaml").unwrap_err().contains("take.chan:2: a number has a comma"));
}

#[test]
fn a_gltf_camera_zooms_by_its_animation_pointer() {
    let shot = Shot::new(&format!("{DARK}\nframes: 1-25\ncamera.file: zoom.gltf"));
    fs::write(shot.folder().join("keys.bin"), [0.0_f32, 1.0, 0.8, 0.4].map(f32::to_le_bytes).concat()).unwrap();
    let accessor = |offset: u32| serde_json::json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 2, "type": "SCALAR"});
    let target = serde_json::json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}});
    let file = serde_json::json!({
        "asset": {"version": "2.0"}, "extensionsUsed": ["KHR_animation_pointer"],
        "nodes": [{"camera": 0}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "buffers": [{"uri": "keys.bin", "byteLength": 16}], "bufferViews": [{"buffer": 0, "byteLength": 16}],
        "accessors": [accessor(0), accessor(8)],
        "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": target}]}],
    });
    fs::write(shot.folder().join("zoom.gltf"), file.to_string()).unwrap();
    assert!((camera_axes(&shot, "--frames 13").2.to_radians() - 0.6).abs() < 1e-5);
}

#[test]
fn a_fisheye_is_equidistant_and_black_outside_its_circle() {
    let view = "camera: {projection: fisheye, fov_x_deg: 200, elevation_deg: 90}\nrender.size: [100, 100]";
    let sun = Shot::new(&format!(
        "{}\nsun: {{azimuth_deg: 90, elevation_deg: 30, illuminance_lux: 1000}}\n{view}",
        DARK.replace("sun: none", "")
    ))
    .picture("--set render.filter=film");
    assert!(centroid(&sun).distance(DVec2::new(80.0, 50.0)) < 0.1, "{}", centroid(&sun));
    let steradians = libm::sin(60_f64.to_radians()) / 60_f64.to_radians() * 2_f64.to_radians() * 2_f64.to_radians();
    assert!((sun.luminance.iter().sum::<f64>() * steradians / 1000.0 - 1.0).abs() < 0.01);
    let sky = Shot::new(&format!("{DARK}\nenvironment.luminance_cd_m2: 1\n{view}")).picture("--quality draft");
    assert_eq!([[2, 50], [8, 8]].map(|pixel| sky.at("A", pixel)), [1.0, 0.0]);
}

#[test]
fn a_narrow_fisheye_keeps_what_is_near_its_rim() {
    let camera = "camera: {projection: fisheye, fov_x_deg: 20, elevation_deg: 90}\nrender.size: [100, 100]";
    let sun = "sun: {azimuth_deg: 90, elevation_deg: 81, illuminance_lux: 1000}";
    let picture = Shot::new(&format!("{}\n{sun}\n{camera}", DARK.replace("sun: none", ""))).picture("");
    assert!(centroid(&picture).distance(DVec2::new(95.0, 50.0)) < 0.1, "{}", centroid(&picture));
}

#[test]
fn the_sun_stands_on_its_pixel_at_any_size_in_spite_of_refraction() {
    let camera =
        "camera: {fov_x_deg: 10, elevation_deg: 2}\ntracks: {camera.azimuth_deg: {1: 0, 3: 2}}\ncamera.shutter_deg: 0";
    let shot = Shot::new(&format!(
        "frames: 1-3\nrender.size: [400, 200]\n{camera}\nsun: {{pixel: {{frame: 2, x: 300, y: 120}}}}"
    ));
    let mut picture = shot.picture("--frames 2 --size 200x100 --quality draft --layers light_sun_disc");
    picture.luminance = picture.layer("light_sun_disc.");
    assert!(centroid(&picture).distance(DVec2::new(150.0, 60.0)) < 0.5, "{}", centroid(&picture));
}

#[test]
fn what_is_on_the_lens_has_a_layer_that_gives_the_beauty_back() {
    let shot = Shot::new(
        "camera: {elevation_deg: 0, lens: {drops: 1, frost: 0.3}}\nrender: {size: [96, 54], quality: draft, layers: [lens], precision: float}",
    );
    let (wet, clean) = (shot.picture(""), shot.picture("--set camera.lens.in_beauty=false"));
    let covered = crate::common::mean(&wet.channels["lens.A"]);
    assert!((0.1..0.6).contains(&covered) && wet.channels["G"] != clean.channels["G"], "{covered}");
    for (at, _) in wet.pixels() {
        let over = clean.at("lens.G", at) + clean.at("G", at) * (1.0 - clean.at("lens.A", at));
        assert!((over - wet.at("G", at)).abs() < 1e-4, "{at:?}");
    }
    assert_eq!(shot.picture("--crop 8,8,4,4").at("G", [0, 0]), wet.at("G", [8, 8]));
}
