//! Small bright things are steady, and have the light that their keys give them.

use std::f64::consts::PI;

use crate::common::tally::Tally;
use crate::common::{Estimate, Picture, Shot};

/// A vacuum, seen along −Z.
fn shot(yaml: &str) -> Shot {
    Shot::new(&format!(
        "sun: none\nmoon: none\nstars: none\natmosphere: none\nground: none\nrender: {{size: [64, 64], denoiser: builtin}}
camera: {{position_m: [0, 0, 0], elevation_deg: 0, fov_x_deg: 10, ev100: 3}}\nframes: 1-3\n{yaml}"
    ))
}

/// At the camera, from all that is in view.
fn lux(picture: &Picture) -> f64 {
    let pixel_radians = 2.0 * libm::tan(5f64.to_radians()) / 64.0;
    picture.luminance.iter().sum::<f64>() * pixel_radians * pixel_radians
}

#[test]
#[ignore = "slow"]
fn long_each_kind_has_its_intensity_on_every_frame_at_any_distance_and_quality() {
    let mut tally = Tally::default();
    // Each is 10 cm wide, and has an intensity of 100 cd toward the camera.
    let (disc, square) = (100.0 / (PI * 0.05 * 0.05), 100.0 / 0.01);
    for distance_m in [1.5, 300.0, 30_000.0] {
        let (at, z) = (format!("[0, 0, -{distance_m}]"), -distance_m);
        let sphere = format!("sphere: {{centre_m: {at}, radius_m: 0.05}}");
        // A white volume lets out all that it emits, which is 4/3 of a disc's for each radius of optical depth.
        let glow = disc * 0.75 / 0.5;
        for yaml in [
            format!("lamps: [{{position_m: {at}, intensity_cd: 100}}]"),
            format!(
                "lamps: [{{type: area, position_m: {at}, look_at_m: [0, 0, 0], size_m: [0.1, 0.1], intensity_cd: 100}}]"
            ),
            format!("objects: [{{{sphere}, material: {{emission_cd_m2: {disc}}}}}]"),
            format!(
                "objects: [{{box_m: [[-0.05, -0.05, {}], [0.05, 0.05, {z}]], material: {{emission_cd_m2: {square}}}}}]",
                z - 0.01
            ),
            format!("volumes: [{{{sphere}, extinction_per_m: 10, emission_cd_m2: {glow}}}]"),
        ] {
            for quality in ["draft", "production", "reference"] {
                let truth = 100.0 / (distance_m * distance_m);
                let frames = shot(&yaml).run(&format!("--quality {quality} --samples 16")).frames;
                let worst = frames.iter().map(lux).max_by(|a, b| (a - truth).abs().total_cmp(&(b - truth).abs()));
                tally.agrees(&format!("{quality}: {yaml}"), Estimate::exact(worst.unwrap()), truth, 0.03, 1.1 * truth);
            }
        }
    }
    tally.finish();
}

#[test]
fn a_far_lamp_keeps_its_light_through_blur_and_glass_and_is_hidden_by_a_wall() {
    let lamp = "lamps: [{position_m: [0.2, 0.1, -300], intensity_cd: 90000}]";
    let wall =
        |material: &str| format!("objects: [{{box_m: [[-9, -9, -20.1], [9, 9, -20]], material: {{{material}}}}}]");
    let mut tally = Tally::default();
    for (yaml, truth) in [
        ("camera.f_stop: 2\ncamera.focus_m: 2".into(), 1.0),
        ("tracks: {camera.azimuth_deg: {0: -3, 2: 3}}".into(), 1.0),
        ("fog: [{type: height, visibility_m: 1173.6, depth_m: 2000, tint: 0}]".into(), libm::exp(-1.0)),
        (wall("transmission: 1, ior: 1, color: 1, thin: true"), 1.0),
        // Each face of a slab reflects 4%.
        (wall("transmission: 1, color: 1"), 0.923),
    ] {
        let mut picture =
            shot(&format!("{lamp}\n{yaml}")).picture("--frames 1 --quality draft --layers light_lamps,haze");
        let haze = picture.layer("haze.");
        picture.luminance = picture.layer("light_lamps.").iter().zip(haze).map(|(all, haze)| all - haze).collect();
        tally.agrees(&yaml, Estimate::exact(lux(&picture)), truth, 0.02, 1.1 * truth);
    }
    // Camera rays would find this one through the slab too, and must not count it again.
    let large = "lamps: [{position_m: [0, 0, -300], intensity_cd: 90000, radius_m: 5}]";
    let picture = shot(&format!("{large}\n{}", wall("transmission: 1, color: 1"))).picture("--frames 1 --samples 16");
    tally.agrees("a large lamp behind a slab", Estimate::exact(lux(&picture)), 0.923, 0.02, 1.0);
    let hidden = lux(&shot(&format!("{lamp}\n{}", wall("color: 0"))).picture("--frames 1 --quality draft"));
    tally.holds(hidden == 0.0, format!("{hidden} behind a wall"));
    tally.finish();
}

#[test]
fn a_crop_has_the_frames_pixels_of_a_blurred_lamp() {
    let shot = shot("lamps: [{position_m: [0, 0, -300]}]\ncamera.f_stop: 2\ncamera.focus_m: 2");
    let [whole, crop] =
        ["", "--crop 30,20,9,14"].map(|crop| shot.picture(&format!("--frames 1 --quality draft {crop}")));
    assert!(crop.luminance == whole.area(30..39, 20..34) && lux(&crop) > 0.0);
}

#[test]
fn the_suns_glint_on_a_small_chrome_ball_is_steady() {
    let ball = "objects: [{sphere: {centre_m: [0, 0, -10], radius_m: 0.2}, material: {color: 1, metallic: 1, roughness: 0.03}}]";
    let flags = "--set sun.azimuth_deg=150 --set sun.elevation_deg=20 --set sun.illuminance_lux=1e5";
    // A mirror ball sends the same intensity every way.
    let (truth, mut tally) = (1e5 * 0.2 * 0.2 / 4.0 / 100.0, Tally::default());
    for frame in shot(ball).run(flags).frames {
        tally.agrees("the glint", Estimate::exact(lux(&frame)), truth, 0.1, 1.3 * truth);
    }
    tally.finish();
}
