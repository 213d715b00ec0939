//! `.vdb` files in and out of the real binary.

use std::fs;
use std::path::Path;
use std::process::Command;

use exr::prelude::read_first_flat_layer_from_file;
use serde_json::json;

use crate::common::{BINARY, Checked, ROOT, Shot, mean, mean_difference};
use crate::scratch::{assert_says, finish};

/// Looks down at 200 m around the origin, in a light that costs nothing to trace.
const STAGE: &str = "\
render: {size: [24, 24], quality: draft, samples: 32, layers: [clouds], denoiser: none}
camera: {position_m: [0, 20000, 0], elevation_deg: -90, fov_x_deg: 0.573, ev100: 5}
sun: none
atmosphere: none
ground: {albedo: 0}
environment: {luminance_cd_m2: 10}
";

const BOXES: &str = "volumes:
  - {box_m: [[-60, 0, -40], [20, 50, 40]], extinction_per_m: 0.02}
  - {box_m: [[0, 20, 20], [70, 30, 80]], extinction_per_m: 0.125}
";

fn staged(keys: &str) -> Shot {
    Shot::new(&format!("{STAGE}{keys}"))
}

fn fixture(name: &str) -> String {
    format!("'{}'", Path::new(ROOT).join("tests/vdb").join(name).display())
}

/// Returns stdout and then stderr.
#[track_caller]
fn welkin(shot: &Shot, status: i32, arguments: &str) -> String {
    let run = finish(Command::new(BINARY).args(arguments.split_whitespace()).current_dir(shot.folder()), status);
    run.stdout + &run.stderr
}

fn opacity(shot: &Shot, flags: &str) -> Vec<f64> {
    welkin(shot, 0, &format!("render shot.yaml --out a.exr {flags}"));
    let channels = read_first_flat_layer_from_file(shot.folder().join("a.exr")).unwrap().layer_data.channel_data.list;
    let clouds = channels.iter().find(|channel| channel.name == *"clouds.A").unwrap();
    clouds.sample_data.values_as_f32().map(f64::from).collect()
}

/// Draws `a.vdb` in place of the shot's own clouds and volumes.
fn exported(keys: &str) -> String {
    format!("--set clouds=[] --set volumes=[{{\"file\":\"a.vdb\",\"extinction_per_m\":1{keys}}}]")
}

#[test]
fn exported_clouds_look_as_they_did() {
    let shot = staged("clouds: [{type: cumulus, coverage: 0.5, seed: 2}]\ncloud_phase: 300");
    welkin(&shot, 0, "export vdb shot.yaml --box -2200,0,-2200,2200,4000,2200 --voxel-m 20 --out a.vdb");
    let view = "--set camera.fov_x_deg=12";
    let clouds = opacity(&shot, view);
    let error = |keys| mean_difference(&clouds, &opacity(&shot, &format!("{view} {}", exported(keys))));
    let (right, moved) = (error(""), error(",\"position_m\":[200,0,0]"));
    assert!(right < 0.03 && moved > 2.0 * right, "{right} in place, and {moved} a pixel away");
}

#[test]
fn exported_volumes_add_up_and_the_bytes_are_always_the_same() {
    let shot = staged(BOXES);
    let export = |flags| {
        welkin(&shot, 0, &format!("export vdb shot.yaml --out a.vdb {flags}"));
        fs::read(shot.folder().join("a.vdb")).unwrap()
    };
    assert!(export("--threads 1 --simd scalar") == export("--threads 3"));
    let (boxes, grid) = (opacity(&shot, "--samples 256"), opacity(&shot, &format!("--samples 256 {}", exported(""))));
    assert!(mean(&boxes) > 0.1 && mean_difference(&boxes, &grid) < 0.012, "{}", mean_difference(&boxes, &grid));
}

#[test]
fn two_clouds_far_apart_are_drawn_in_little_memory() {
    let shot = staged(&format!("{BOXES}  - {{box_m: [[200000, 0, 0], [200020, 20, 20]]}}"));
    welkin(&shot, 0, "export vdb shot.yaml --voxel-m 2 --out a.vdb");
    let (boxes, grid) = (opacity(&shot, "--samples 256"), opacity(&shot, &format!("--samples 256 {}", exported(""))));
    assert!(mean_difference(&boxes, &grid) < 0.012, "{}", mean_difference(&boxes, &grid));
    // Its box would take 0.3 GiB.
    assert!(shot.run(&format!("--threads 1 {}", exported(""))).peak_gib() < 0.1);
}

#[test]
fn a_sequence_follows_its_files() {
    let shot = staged(&format!("frames: 11-13\n{BOXES}tracks: {{volumes.0.extinction_per_m: {{11: 0.01, 13: 0.03}}}}"));
    welkin(&shot, 0, "export vdb shot.yaml --voxel-m 5 --out v/");
    let volume = "volumes: [{file: v/shot.####.vdb, frame_offset: 10, extinction_per_m: 1}]";
    fs::write(shot.folder().join("b.yaml"), format!("{STAGE}frames: 1-3\n{volume}")).unwrap();
    let file = |number| shot.folder().join(format!("v/shot.00{number}.vdb"));
    welkin(&shot, 0, "render b.yaml");
    welkin(&shot, 0, "verify b.yaml --update");

    fs::copy(file(11), file(12)).unwrap();
    assert_says(&welkin(&shot, 0, "render b.yaml --resume"), &["kept 2 frames", "b.0002.exr"]);
    assert_says(&welkin(&shot, 1, "verify b.yaml"), &["frame 2 differs", "1 frame did not match"]);

    let mut bytes = fs::read(file(13)).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(file(13), bytes).unwrap();
    for command in ["check", "render"] {
        assert_says(&welkin(&shot, 2, &format!("{command} b.yaml")), &["b.yaml:8", "shot.0013.vdb", "damaged"]);
    }
    fs::remove_file(file(13)).unwrap();
    for command in ["check", "render"] {
        let text = welkin(&shot, 2, &format!("{command} b.yaml"));
        assert_says(&text, &["b.yaml:8: volumes[0].file", "shot.0013.vdb", "frame_offset"]);
        assert!(!text.contains(".exr"), "{text}");
    }
    welkin(&shot, 0, "check b.yaml --frames 1-2");
}

#[test]
fn faults_and_idle_keys_are_reported() {
    let (many, faults) = (fixture("many.vdb"), fixture("faults.vdb"));
    let cases = [
        (format!("file: {many}, grid: smoke"), 2, "`density` (float)"),
        (format!("file: {many}, grid: surface"), 2, "convert it to a fog volume"),
        (format!("file: {many}, scale: 1000, extinction_per_m: 100"), 2, "lower extinction_per_m"),
        (format!("file: {many}, scale: [1, 0, 1]"), 2, "out of range"),
        (format!("file: {many}, frame_offset: 3"), 0, "frame_offset: no effect"),
        (format!("file: {faults}, grid: negative"), 0, "negative values"),
        ("box_m: [[0, 0, 0], [1, 1, 1]], grid: density".into(), 0, "grid: no effect without file"),
    ];
    for (keys, status, words) in cases {
        assert_says(
            &welkin(&Shot::new(&format!("volumes: [{{{keys}}}]")), status, "check shot.yaml"),
            &["shot.yaml:1", words],
        );
    }
}

#[test]
fn export_refuses_what_it_cannot_do_and_writes_an_empty_sky() {
    let shot = staged(BOXES);
    let cases = [
        ("--voxel-m 0.001", "raise --voxel-m"),
        ("--voxel-m 0", "from 0.001"),
        ("--box 0,0,0,1,-1,1", "lowest corner"),
        ("--out a.exr", "does not end in .vdb"),
        ("--out a.vdb --frames 1-2", "####"),
    ];
    for (flags, words) in cases {
        assert_says(&welkin(&shot, 2, &format!("export vdb shot.yaml {flags}")), &[words]);
    }
    assert_says(&welkin(&shot, 0, "export vdb shot.yaml --set volumes=[] --out a.vdb"), &["empty"]);
    assert_eq!(mean(opacity(&shot, &exported(""))), 0.0);
}

#[test]
#[ignore = "needs Debian's python3-openvdb"]
fn openvdb_reads_what_is_exported() {
    let shot = staged(BOXES);
    welkin(&shot, 0, "export vdb shot.yaml --voxel-m 2 --out a.vdb");
    let mut python = Command::new("/usr/bin/python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vdb/read_back.py")).current_dir(shot.folder());
    let output = python.args(["a.vdb", "-21,23,-7", "-59,49,39", "69,21,79", "1,29,21", "21,1,1"]).checked();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let wanted = json!({
        "name": "density",
        "class": "fog volume",
        "voxels": 40 * 25 * 40 + 35 * 5 * 30 - 10 * 5 * 10,
        "box_m": [[-59.0, 1.0, -39.0], [69.0, 49.0, 79.0]],
        "values": [0.02, 0.02, 0.125, 0.145, 0.0],
    });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap(), wanted);
}

#[test]
fn a_grid_is_blurred_by_its_own_velocities() {
    let shot = staged(&format!("volumes: [{{file: {}, extinction_per_m: 1}}]", fixture("cubes.vdb")));
    // A pixel is 8.3 m wide. The northern cube moves by its own width, which leaves a triangle in place of a box.
    let profile = |flags: &str, row: usize| shot.picture(flags).opacity[24 * row..][..24].to_vec();
    let (sharp, blurred) = (profile("--set volumes.0.velocity.scale=0", 7), profile("", 7));
    let partial = |row: &[f64]| row.iter().filter(|opacity| (0.1..0.9).contains(*opacity)).count();
    assert!(partial(&sharp) <= 2 && partial(&blurred) >= 6, "{sharp:?} {blurred:?}");
    assert!((mean(blurred) / mean(&sharp) - 1.0).abs() < 0.05);
    assert!(mean_difference(&profile("", 16), &sharp) < 0.01);
}

#[test]
fn hot_soot_glows_as_a_black_body() {
    let keys = "extinction_per_m: 1, albedo: 0, temperature: {}, velocity: {scale: 0}";
    let shot = staged(&format!("volumes: [{{file: {}, {keys}}}]", fixture("cubes.vdb")));
    let glow =
        |flags: &str| mean(shot.picture(&format!("--set environment.luminance_cd_m2=0 {flags}")).area(10..13, 15..18));
    // Its skin is evenly hot, although its density fades there. Planck's law gives 7,750 cd/m² at 1500 K.
    assert!((glow("") / 7750.0 - 1.0).abs() < 0.15, "{}", glow(""));
    assert_eq!(glow("--set volumes.0.temperature.kelvin_per_unit=0.3"), 0.0);
    assert_says(
        &welkin(&shot, 2, "check shot.yaml --set volumes.0.temperature.grid=heat"),
        &["no float grid called `heat`"],
    );
}

#[test]
fn a_box_turns_about_its_middle() {
    let of_box = |keys: &str| opacity(&staged(&format!("volumes: [{{{keys}}}]")), "");
    for soft in ["", ", softness_m: 9"] {
        let turned = of_box(&format!("box_m: [[-40, 0, -5], [80, 30, 25]], rotation_deg: [0, 90, 0]{soft}"));
        let wanted = of_box(&format!("box_m: [[5, 0, -50], [35, 30, 70]]{soft}"));
        assert!(mean_difference(&turned, &wanted) < 0.002 && mean(wanted) > 0.03);
    }
}

#[test]
fn a_thick_volume_reflects_the_colour_that_it_is_given() {
    let shot = staged(
        "volumes: [{box_m: [[-5000, 0, -5000], [5000, 900, 5000]], extinction_per_m: 1, g: 0.7, color: [0.6, 0.4, 0.2]}]",
    );
    let picture = shot.picture("--quality reference --set camera.projection=orthographic --set camera.elevation_deg=-42 --set camera.position_m=[0,1000,0]");
    let white = staged("").picture("--set ground.albedo=1");
    for (channel, wanted) in [("R", 0.6), ("G", 0.4), ("B", 0.2)] {
        let found = mean(&picture.channels[channel]) / mean(&white.channels[channel]);
        assert!((found - wanted).abs() < 0.04, "{channel} is {found}");
    }
}
