//! Objects, lamps and the lens through the real binary, against closed forms and `reference`.

use std::f64::consts::PI;
use std::fs;

use crate::common::tally::{QUALITIES, Tally, level, raw};
use crate::common::{Checked, Estimate, Shot, mean, mean_square_difference};

const DARK: &str = "sun: none\nmoon: none\nstars: none\natmosphere: none";

#[test]
fn a_white_object_vanishes_under_a_uniform_sky() {
    let mut tally = Tally::default();
    for material in
        ["ior: 1", "roughness: 0.3", "metallic: 1, roughness: 0.8", "transmission: 1", "transmission: 1, thin: true"]
    {
        // Two balls, so that light goes between them.
        let shot = Shot::new(&format!(
            "{DARK}\nground: none\nenvironment: {{luminance_cd_m2: 1000}}
camera: {{position_m: [1, 0, 9], look_at_m: [1, 0, 0], fov_x_deg: 12}}
objects: [{{sphere: {{radius_m: 1}}, repeat: {{step_m: [2, 0, 0]}}, material: {{color: 1, {material}}}}}]"
        ));
        for quality in QUALITIES {
            tally.agrees(&format!("{material}, {quality}"), level(&shot, &raw(quality, 24, 64)), 1000.0, 0.015, 950.0);
        }
        let grey = level(&shot, &format!("{} --set objects.0.material.color=0.8", raw("reference", 24, 16))).mean;
        tally.holds(grey < 900.0, format!("{material}, grey: {grey:.0}"));
    }
    tally.finish();
}

#[test]
fn lamps_light_the_ground_as_their_units_say() {
    let mut tally = Tally::default();
    // A square 2 m wide and 2 m up has this form factor.
    let square = 4.0 / PI / 5f64.sqrt() * libm::atan(1.0 / 5f64.sqrt());
    let row: f64 = (0..100).map(|i| 100.0 * 2.0 / libm::pow(4.0 + f64::from(i * i), 1.5)).sum();
    for (lamp, lux) in [
        ("flux_lm: 1000", 1000.0 / (4.0 * PI * 4.0)),
        ("type: spot, intensity_cd: 300, temperature_k: 2700", 75.0),
        ("type: area, size_m: [2, 2], luminance_cd_m2: 50", 50.0 * PI * square),
        ("intensity_cd: 100, repeat: {count: 100, step_m: [1, 0, 0]}", row),
    ] {
        let shot = Shot::new(&format!(
            "{DARK}\nground: {{albedo: 0.5}}\ncamera: {{position_m: [0, 1, 0], elevation_deg: -90, fov_x_deg: 2}}
lamps: [{{position_m: [0, 2, 0], {lamp}}}]"
        ));
        for quality in QUALITIES {
            let truth = lux * 0.5 / PI;
            tally.agrees(&format!("{lamp}, {quality}"), level(&shot, &raw(quality, 16, 64)), truth, 0.01, 0.95 * truth);
        }
    }
    tally.finish();
}

#[test]
fn a_lamp_in_a_mirror_is_counted_once_whatever_the_roughness() {
    let mut tally = Tally::default();
    let shot = Shot::new(&format!(
        "{DARK}\nground: none\ncamera: {{position_m: [0, 0.5, 0], elevation_deg: -70, fov_x_deg: 2}}
objects: [{{plane_m: [1, 1], material: {{metallic: 1, color: 1}}}}]
lamps: [{{type: area, position_m: [0, 1, 0], size_m: [30, 30], luminance_cd_m2: 100}}]"
    ));
    for roughness in [0.0, 0.1, 0.3] {
        let found =
            level(&shot, &format!("{} --set objects.0.material.roughness={roughness}", raw("reference", 16, 64)));
        tally.agrees(&format!("roughness {roughness}"), found, 100.0, 0.015, 95.0);
    }
    tally.finish();
}

#[test]
fn the_glow_around_a_lamp_is_the_same_however_it_is_sampled_and_needs_a_clear_way() {
    let mut tally = Tally::default();
    let view = format!(
        "{DARK}\nground: {{albedo: 0}}\ncamera: {{position_m: [0, 5, 0], elevation_deg: 0, fov_x_deg: 1}}
lamps: [{{position_m: [4, 5, -10], intensity_cd: 1000}}]"
    );
    // Height fog is sampled from the lamp, and valley fog by free flights.
    let fog = |kind: &str| Shot::new(&format!("{view}\nfog: [{{type: {kind}, visibility_m: 200, depth_m: 2000}}]"));
    let truth = level(&fog("valley"), &raw("reference", 24, 512));
    for quality in QUALITIES {
        let found = level(&fog("height"), &raw(quality, 24, 128));
        let found = Estimate { error: libm::hypot(found.error, truth.error), ..found };
        tally.agrees(&format!("height fog, {quality}"), found, truth.mean, 0.05, 1.4 * truth.mean);
    }
    let wall = r#"--set objects=[{"box_m":[[2,0,-900],[2.1,900,900]]}]"#;
    let shaded = level(&fog("height"), &format!("{} {wall}", raw("production", 16, 16))).mean;
    tally.holds(shaded < 0.03 * truth.mean, format!("behind a wall: {:.4} of it", shaded / truth.mean));
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_a_room_has_references_light_in_production_with_far_less_noise() {
    let room =
        concat!("scene: ", env!("CARGO_MANIFEST_DIR"), "/scenes/room.yaml\nterrain: none\nweather: {wetness: 0}");
    let (shot, mut tally) = (Shot::new(room), Tally::default());
    // The wall beside the window, which only bounced light reaches.
    let render = |flags: &str| shot.picture(&format!("--size 96x54 --crop 76,8,16,24 {flags}"));
    let exact = [1, 2].map(|seed| render(&format!("--quality reference --samples 256 --seed {seed}")));
    let quick = [1, 2].map(|seed| render(&format!("--samples 64 --seed {seed}")));
    let truth = Estimate::of(&[&exact[0].luminance[..], &exact[1].luminance].concat());
    let found = Estimate { mean: mean(&quick[0].luminance), ..truth };
    tally.agrees("the wall", found, truth.mean, 0.06, 0.7 * truth.mean);
    let [noisy, clean] = [exact, quick].map(|[a, b]| (mean_square_difference(&a, &b) / 2.0).sqrt() / truth.mean);
    tally.holds(clean < 0.05 && clean < noisy / 2.0, format!("noise {clean:.3}, against {noisy:.3}"));
    tally.finish();
}

#[test]
fn a_set_far_from_the_origin_looks_as_it_does_there() {
    let picture = |x: f64| {
        let shot = Shot::new(&format!(
            "atmosphere: none\nground: none\nenvironment: {{luminance_cd_m2: 1000}}\nsun: {{azimuth_deg: 100, elevation_deg: 3, angular_diameter_deg: 0}}
camera: {{position_m: [{x}, 1, 3], look_at_m: [{x}, 0, 0], fov_x_deg: 30}}
objects:
  - {{plane_m: [0.5, 9], position_m: [{}, 0, 0], repeat: {{count: 9, step_m: [0.5, 0, 0]}}, material: {{ior: 1}}}}
  - {{sphere: {{centre_m: [{x}, 0.2, 0], radius_m: 0.2}}, material: {{ior: 1}}}}",
            x - 2.0
        ));
        shot.picture(&raw("reference", 48, 32))
    };
    let (near, far) = (picture(0.0), picture(500_000.3));
    let scale = mean(&near.luminance);
    let worst =
        near.luminance.iter().zip(&far.luminance).map(|(a, b)| (a - b).abs() / a.max(scale)).fold(0.0, f64::max);
    assert!(worst < 0.1, "a pixel differs by {worst}");
    assert!(near.luminance.iter().any(|&light| light < 0.5 * scale), "there is no shadow");
}

/// The pixels of the middle row that are neither black nor full.
fn edge_pixels(shot: &Shot, flags: &str) -> usize {
    let row = shot.picture(&format!("--size 200x2 --quality reference --samples 256 {flags}")).area(0..200, 0..1);
    row.iter().filter(|&&light| (2.0..98.0).contains(&light)).count()
}

#[test]
fn the_lens_and_the_shutter_blur_an_edge_by_their_widths() {
    let shot = Shot::new(&format!(
        "{DARK}\nground: none\nframes: 2\ncamera: {{position_m: [0, 0, 0], elevation_deg: 0, focal_length_mm: 180, shutter_deg: 0}}
objects: [{{box_m: [[0, -1, -1.001], [1, 1, -1]], material: {{color: 0, emission_cd_m2: 100}}}}]
tracks: {{objects.0.position_m: {{1: [-0.08, 0, 0], 3: [0.08, 0, 0]}}}}"
    ));
    // A pixel is 1 mm wide there. The aperture is 90 mm wide, and the box moves 40 mm while the shutter is open.
    assert!(edge_pixels(&shot, "--set camera.f_stop=2 --set camera.focus_m=1") <= 1);
    let defocused = edge_pixels(&shot, "--set camera.f_stop=2 --set camera.focus_m=2");
    assert!((38..=43).contains(&defocused), "{defocused}");
    let moving = edge_pixels(&shot, "--set camera.shutter_deg=180");
    assert!((37..=40).contains(&moving), "{moving}");
}

#[test]
fn a_texture_colours_and_cuts_and_a_normal_map_tilts_the_right_way() {
    let shot = Shot::new(
        "atmosphere: none\nground: none\nsun: {azimuth_deg: 0, elevation_deg: 45, illuminance_lux: 1000}
camera: {position_m: [0, 10, 0], elevation_deg: -90, fov_x_deg: 11.4}\nobjects: [{file: a.obj, material: {ior: 1}}]",
    );
    let write = |name: &str, text: &str| fs::write(shot.folder().join(name), text).unwrap();
    write(
        "a.obj",
        "mtllib a.mtl\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4",
    );
    write("a.mtl", "newmtl a\nmap_Kd colour.png\nnorm normals.png");
    // The left half is a hole. The top half leans 45° toward the image's top, which is north.
    let colour = image::RgbaImage::from_fn(16, 16, |x, _| [255, 255, 255, if x < 8 { 0 } else { 255 }].into());
    let normals = image::RgbImage::from_fn(16, 16, |_, y| if y < 8 { [128, 218, 218] } else { [128, 128, 255] }.into());
    colour.save(shot.folder().join("colour.png")).unwrap();
    normals.save(shot.folder().join("normals.png")).unwrap();
    let picture = shot.picture(&raw("reference", 16, 4));
    let lux = [(2..6, 2..14), (10..14, 2..6), (10..14, 10..14)].map(|(x, y)| mean(picture.area(x, y)) * PI);
    assert!(lux[0] < 1.0 && (lux[1] - 1000.0).abs() < 15.0 && (lux[2] - 707.0).abs() < 15.0, "{lux:?}");
}

#[test]
fn a_gltfs_cameras_see_a_roads_sides_converge_or_stay_parallel() {
    let shot = Shot::new(&format!(
        "{DARK}\nground: none\ncamera: {{file: cameras.gltf}}
objects: [{{plane_m: [1, 4], rotation_deg: [30, 0, 0], material: {{emission_cd_m2: 1, color: 0}}}}]"
    ));
    let cameras = r#"{"asset": {"version": "2.0"},
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 1}},
            {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}}],
        "nodes": [{"camera": 1, "translation": [0, 0, 4]}, {"camera": 0, "translation": [0, 0, 4]}]}"#;
    fs::write(shot.folder().join("cameras.gltf"), cameras).unwrap();
    let [[far, near], parallel] = [0, 1].map(|index| {
        let picture = shot.picture(&format!("{} --set camera.index={index}", raw("reference", 40, 16)));
        [13, 26].map(|row| picture.area(0..40, row..row + 1).iter().sum::<f64>())
    });
    assert!(near > 1.3 * far && far > 5.0, "{far} and {near} pixels");
    assert!(parallel.iter().all(|width| (width - 20.0).abs() < 0.3), "{parallel:?} pixels");
}

#[test]
fn the_denoiser_keeps_the_light_of_a_pure_colour() {
    let shot = Shot::new(
        "weather: {snow_cover: 1}\ncamera: {position_m: [2, 1, 6], look_at_m: [0, 1, 0], fov_x_deg: 8}
objects: [{box_m: [[-1, 0, -1], [1, 2, 1]], material: {color: [0, 0, 0.5]}}]",
    );
    let [smooth, grainy] = ["builtin", "none"]
        .map(|denoiser| level(&shot, &format!("--size 24x24 --samples 8 --set render.denoiser={denoiser}")).mean);
    assert!((smooth / grainy - 1.0).abs() < 0.05, "{smooth} against {grainy}");
}

#[test]
fn a_doubtful_set_gets_a_warning() {
    for (yaml, expected) in [
        ("weather: {snow_depth_m: 1}\ncamera: {position_m: [0, 0.5, 0]}", "under the snow"),
        ("weather: {wetness: 1, start: {wetness: 0}}", "weather.start.wetness"),
        ("lamps: [{color: 0}]", "gives no light"),
        ("lamps: [{type: spot, look_at_m: [0, 3, 0]}]", "its own position"),
        ("trails: [{points: [{frame: 9}, {at_m: [1, 1], frame: 1}]}]", "run backward"),
    ] {
        let output = Shot::new(yaml).command("check", "").checked();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && message.contains(expected), "{yaml}: {message}");
    }
}

#[test]
fn a_bad_set_is_refused_with_its_file_and_line() {
    for (yaml, expected) in [
        ("objects: [{file: barn.glb}]", "barn.glb"),
        ("objects: [{file: shot.yaml}]", "export it as USD, FBX, glTF or OBJ"),
        ("objects: [{name: ghost}]", "it has no shape"),
        ("objects: [{plane_m: [1, 1], material: {texture: gone.png}}]", "gone.png"),
        ("lamps: [{repeat: {count: 5000}}]", "the limit is 4096"),
        ("trails: [{width_m: 1}]", "two points"),
        ("terrain: {height_map: {file: gone.png}}", "gone.png"),
        ("camera: {position_m: [9000, 2, 0]}\nterrain: {seed: 1}", "inside the terrain"),
    ] {
        let output = Shot::new(&format!("version: 1\n{yaml}")).command("check", "").checked();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains(expected) && message.contains("shot.yaml:2"),
            "{yaml}: {message}"
        );
    }
}

#[test]
fn a_dark_wall_behind_smoke_has_no_bright_specks() {
    let shot = Shot::new(
        "render: {size: [48, 32], quality: draft}
sun: none
environment: {luminance_cd_m2: 1000}
camera: {position_m: [0, 20, 0], elevation_deg: 0, fov_x_deg: 20}
volumes: [{box_m: [[-50, 0, -30], [50, 50, -20]], extinction_per_m: 0.15, albedo: 0.05}]
objects: [{box_m: [[-200, 0, -101], [200, 100, -100]], material: {color: 0.03}}]",
    );
    // In many pixels no ray gets through. Lit without the wall's albedo, those are 8 times the mean.
    let pixels = shot.picture("").area(0..48, 0..32);
    let brightest = pixels.iter().copied().fold(0.0, f64::max) / mean(pixels);
    assert!(brightest < 2.5, "{brightest}");
}
