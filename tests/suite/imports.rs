//! Models, cameras and maps from other programs. Those in `tests/imports` come from the scripts there.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use glam::DVec2;
use serde_json::json;

use crate::cameras::{DARK, camera_axes, centroid};
use crate::common::{Checked, Picture, ROOT, Shot, mean};

pub fn with_fixtures(yaml: &str) -> Shot {
    let shot = Shot::new(yaml);
    for entry in Path::new(ROOT).join("tests/imports").read_dir().unwrap().flatten() {
        fs::copy(entry.path(), shot.folder().join(entry.file_name())).unwrap();
    }
    shot
}

/// What `check` says on stderr.
pub fn complaints(shot: &Shot, flags: &str) -> String {
    String::from_utf8(shot.command("check", flags).checked().stderr).unwrap()
}

const BEADS: &str =
    "frames: 1001-1012\nfps: 23.976\ncamera: {file: beads.glb, shutter_deg: 0}\nobjects: [{file: beads.glb}]";

fn around(shot: &Shot, frame: i32, pixel: DVec2, side: f64, flags: &str) -> Picture {
    let [x, y] = (pixel - side / 2.0).round().into();
    shot.picture(&format!("--frames {frame} --crop {x},{y},{side},{side} --quality reference --samples 16 {flags}"))
}

/// The file gives the camera and the beads, and its JSON has each one's pixel at 1920×1080.
#[track_caller]
pub fn assert_on_blenders_pixels(file: &str) {
    let shot = with_fixtures(&format!("{DARK}\n{}", BEADS.replace("beads.glb", file)));
    assert_eq!(complaints(&shot, ""), "");
    let json = fs::read(shot.folder().join(file).with_extension("json")).unwrap();
    for (frame, beads) in serde_json::from_slice::<BTreeMap<i32, BTreeMap<String, DVec2>>>(&json).unwrap() {
        for (name, pixel) in beads {
            let found =
                centroid(&around(&shot, frame, pixel, 24.0, if frame == 1006 { "--set handles=8" } else { "" }));
            assert!(found.distance(pixel) < 0.05, "{name} of {file} on {frame}: {found} against {pixel}");
        }
    }
}

#[test]
fn a_camera_a_prop_a_skin_and_a_morph_from_blender_land_on_its_own_pixels() {
    ["beads.glb", "beads.fbx", "beads.usdc"].into_iter().for_each(assert_on_blenders_pixels);
}

#[test]
fn a_deforming_mesh_has_its_blur_and_its_motion_vectors() {
    let still =
        BEADS.replace("file: beads.glb, shutter_deg: 0", "position_m: [0, 1, 9], elevation_deg: 0, shutter_deg: 0");
    let shot = with_fixtures(&format!("{DARK}\n{still}\nrender.size: [960, 540]\ncamera.fov_x_deg: 6"));
    // The morphed bead, which fills too many pixels to be drawn by light tracing.
    let aim = "--set camera.look_at_m=[-1.44,0.83,0] --quality reference --samples 16 --crop 330,170,300,200";
    let [before, now, after] =
        [1005, 1006, 1007].map(|frame| shot.picture(&format!("{aim} --frames {frame} --layers motion")));
    let middle = (centroid(&now) - DVec2::new(330.0, 170.0)).to_array().map(|at| at as usize);
    let step = centroid(&after) - centroid(&now);
    let vector = DVec2::new(now.at("forward.u", middle), -now.at("forward.v", middle));
    assert!(step.length() > 50.0 && vector.distance(step) < 0.5, "{vector} against {step}");

    let spread = |picture: &Picture| {
        let (centre, total) = (centroid(picture), picture.luminance.iter().sum::<f64>());
        let offset = |[x, y]: [usize; 2]| (DVec2::new(x as f64, y as f64) + 0.5 - centre).length_squared();
        picture.pixels().map(|(place, light)| offset(place) * light / total).sum::<f64>()
    };
    // An even smear of length L adds L²/12 to the variance.
    let blurred = shot.picture(&format!("{aim} --frames 1006 --set camera.shutter_deg=360"));
    let smear =
        (12.0 * (spread(&blurred) - spread(&now))).sqrt() / (centroid(&after).distance(centroid(&before)) / 2.0);
    assert!((smear - 1.0).abs() < 0.05, "{smear}");
}

/// A camera whose x is the frame that each of its keys is on. Each clip has a name, a node, and its first and last frame.
fn dolly(shot: &Shot, clips: &[(&str, usize, [f32; 2])]) {
    let numbers =
        clips.iter().flat_map(|&(_, _, [first, last])| [first / 24.0, last / 24.0, first, 0.0, 0.0, last, 0.0, 0.0]);
    fs::write(shot.folder().join("keys.bin"), numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let accessor = |at: usize| {
        let (offset, shape) = (32 * (at / 2) + 8 * (at % 2), ["SCALAR", "VEC3"][at % 2]);
        json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 2, "type": shape})
    };
    let animation = |(at, (name, node, _)): (usize, &(&str, usize, _))| {
        let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
        json!({"name": name, "samplers": [{"input": 2 * at, "output": 2 * at + 1}], "channels": [channel]})
    };
    let file = json!({
        "nodes": [{"camera": 0}, {"children": [0]}, {}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1}}],
        "buffers": [{"uri": "keys.bin"}], "bufferViews": [{"byteLength": 32 * clips.len()}],
        "accessors": (0..2 * clips.len()).map(accessor).collect::<Vec<_>>(),
        "animations": clips.iter().enumerate().map(animation).collect::<Vec<_>>(),
    });
    fs::write(shot.folder().join("dolly.gltf"), file.to_string()).unwrap();
}

#[test]
fn keys_land_on_their_own_frames_unless_they_start_at_0_or_an_offset_is_given() {
    for (keys, frames, more, frame, x, warns) in [
        ([1.0, 24.0], "1-24", "", 5, 5.0, false),
        ([993.0, 1032.0], "1001-1024", "handles: 8", 995, 995.0, false),
        ([1010.0, 1030.0], "1001-1024", "", 1012, 1012.0, false),
        ([0.0, 23.0], "1001-1024", "", 1005, 4.0, false),
        ([0.0, 99.0], "1001-1024", "camera.import.frame_offset: 10", 1005, 14.0, false),
        ([1001.0, 1024.0], "1001-1024", "camera.import.frame_offset: 1001", 1005, 1005.0, false),
        ([1001.0, 1024.0], "1001-1024", "camera.import.frame_offset: 3", 1005, 1008.0, false),
        ([1.0, 24.0], "1001-1024", "camera.import.frame_offset: -1000", 1005, 5.0, false),
        ([1.0, 24.0], "1-24", "camera.import.frame_offset: 0", 5, 4.0, false),
        ([1001.0, 1024.0], "1001-1024", "fps: 23.976", 1005, 1005.0, false),
        ([1.0, 24.0], "1001-1024", "", 1005, 4.0, true),
        ([1001.0, 1024.0], "1-24", "", 5, 1001.0, true),
    ] {
        let shot = Shot::new(&format!("{DARK}\nframes: {frames}\ncamera.file: dolly.gltf\n{more}"));
        dolly(&shot, &[("Move", 0, keys)]);
        let (found, said) = (camera_axes(&shot, &format!("--frames {frame}")).0.x, complaints(&shot, ""));
        assert!(
            (found - x).abs() < 0.01 && said.contains("its keys") == warns,
            "{keys:?} {frames} {more}: {found} {said}"
        );
    }
}

#[test]
fn a_move_that_ended_before_the_shot_stays_ended_if_other_keys_are_on_its_frames() {
    let shot = Shot::new(&format!("{DARK}\nframes: 1001-1024\ncamera.file: dolly.gltf"));
    dolly(&shot, &[("Move", 0, [1.0, 50.0]), ("Prop", 2, [1001.0, 1024.0])]);
    assert!((camera_axes(&shot, "--frames 1005").0.x - 50.0).abs() < 0.01);
}

#[test]
fn of_several_takes_one_must_be_chosen_and_other_clips_still_play() {
    let shot = Shot::new(&format!("{DARK}\nframes: 1-9\ncamera.file: dolly.gltf"));
    let others = [("Crane", 1, [1.0, 9.0]), ("Door", 2, [1.0, 9.0]), ("Door again", 2, [1.0, 9.0])];
    dolly(&shot, &[&[("Wide", 0, [1.0, 9.0]), ("Late", 0, [7.0, 9.0])], &others[..]].concat());
    assert!(shot.say("check shot.yaml").unwrap_err().contains("the clips `Wide`, `Late` drive the same node"));
    assert!(complaints(&shot, "--set camera.clip=Wid").contains("choose from `Wide`, `Late`"));
    for (clip, x) in [("Wide", 3.0 + 3.0), ("Late", 7.0 + 3.0)] {
        assert!((camera_axes(&shot, &format!("--frames 3 --set camera.clip={clip}")).0.x - x).abs() < 1e-3, "{clip}");
    }
}

#[test]
fn a_given_lens_wins_until_it_is_auto() {
    let shot = Shot::new(&format!("{DARK}\ncamera: {{file: dolly.gltf, fov_x_deg: 90}}"));
    dolly(&shot, &[]);
    let [given, own] = ["", "--set camera.fov_x_deg=auto"].map(|flags| camera_axes(&shot, flags).2.to_radians());
    assert!((given - 2.0 * libm::atan(0.5)).abs() < 1e-5 && (own - 1.0).abs() < 1e-5, "{given} {own}");
}

#[test]
fn a_files_spot_gives_its_candela_wherever_the_object_is_put() {
    let dark = DARK.replace("ground: none", "ground.albedo: 0.5");
    let view = "camera: {position_m: [4, 1, 0], elevation_deg: -90, fov_x_deg: 2}";
    let shot = Shot::new(&format!("{dark}\n{view}\nobjects: [{{file: spot.gltf, position_m: [4, 0, 0], scale: 2}}]"));
    let light = json!({"type": "spot", "intensity": 400, "color": [0.5, 0.5, 0.5], "spot": {}});
    let node = json!({"translation": [0, 2.5, 0], "rotation": [-1, 0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}});
    let file = json!({"nodes": [node], "extensions": {"KHR_lights_punctual": {"lights": [light]}}});
    fs::write(shot.folder().join("spot.gltf"), file.to_string()).unwrap();
    let [on, off] = [true, false]
        .map(|lamps| mean(shot.picture(&format!("--size 8x8 --samples 16 --set objects.0.lamps={lamps}")).luminance));
    let wanted = 0.5 * 200.0 / 25.0 / std::f64::consts::PI;
    assert!((on / wanted - 1.0).abs() < 0.01 && off < 1e-9, "{on} against {wanted}, and {off}");
}

#[test]
fn a_geotiff_stands_at_its_altitudes_and_its_own_width() {
    let view = "camera: {position_m: [0, 2000, 0], elevation_deg: -90, projection: orthographic, width_m: 2000}";
    let dark = DARK.replace("ground: none", "ground.altitude_m: 900");
    let shot = with_fixtures(&format!("{dark}\n{view}\nterrain: {{forest: 0, height_map.file: hill.tif}}"));
    let altitudes_m = |flags: &str| {
        let picture = shot.picture(&format!("--size 41x41 --quality draft --layers depth {flags}"));
        [[20, 20], [11, 20], [20, 2]].map(|pixel| 2000.0 - picture.at("depth.Z", pixel))
    };
    // At 60° north it is twice as long as it is wide, so these two are equally far down its sides.
    let [top, west, north] = altitudes_m("");
    assert!(
        (top - 1300.0).abs() < 2.0 && (west - 1146.0).abs() < 8.0 && (north - west).abs() < 8.0,
        "{top} {west} {north}"
    );
    assert!((altitudes_m("--set terrain.height_m=200")[0] - 1100.0).abs() < 2.0);
}

#[test]
fn a_key_names_an_images_colour_space() {
    let plane =
        "{plane_m: [9, 9], rotation_deg: [90, 0, 0], position_m: [0, 2, -1], material: {texture: grey.png, ior: 1}}";
    let shot = Shot::new(&format!("{DARK}\nenvironment: {{file: grey.png, luminance_cd_m2: 1}}\nobjects: [{plane}]"));
    image::GrayImage::from_pixel(2, 1, [102].into()).save(shot.folder().join("grey.png")).unwrap();
    for (space, wanted) in [("auto", 0.1329), ("acescg", 0.4)] {
        let flags = format!("--size 4x4 --quality draft --layers albedo --set environment.color_space={space}");
        let sky = mean(shot.picture(&format!("{flags} --set objects=[]")).luminance);
        let albedo =
            shot.picture(&format!("{flags} --set objects.0.material.color_space={space}")).at("albedo.G", [1, 1]);
        assert!((sky / wanted - 1.0).abs() < 0.01 && (albedo / wanted - 1.0).abs() < 0.01, "{space}: {sky} {albedo}");
    }
}

#[test]
fn a_files_name_keeps_its_odd_spaces_but_pasted_ones_are_mended() {
    let shot = Shot::new("");
    let names = [("9\u{202f}AM.png", 255), ("9 AM.png", 0), ("plain sky.png", 255), (" a\u{a0}b/sky.png", 255)];
    fs::create_dir(shot.folder().join(" a\u{a0}b")).unwrap();
    for (name, code) in names {
        image::GrayImage::from_pixel(2, 1, [code].into()).save(shot.folder().join(name)).unwrap();
    }
    for name in ["9\u{202f}AM.png", "plain\u{a0}sky.png", "' a\u{a0}b/sky.png'"] {
        fs::write(shot.folder().join("shot.yaml"), format!("{DARK}\nenvironment:\n\u{a0}\u{a0}file:\u{a0}{name}"))
            .unwrap();
        assert!(mean(shot.picture("--size 2x2 --quality draft").luminance) > 1.0, "{name}");
    }
}
