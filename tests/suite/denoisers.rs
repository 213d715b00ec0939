//! The choice of denoiser and of the noise to stop at.

use std::fs;

use crate::common::{Checked, Picture, Shot, mean, mean_square_difference};

/// A slab of fog that fills the view. The true picture is flat, so all that varies in it is noise.
const FOG: &str = "\
render: {size: [48, 32]}
atmosphere: none
sun: {azimuth_deg: 0, elevation_deg: 40}
camera: {position_m: [0, 101, 0], elevation_deg: -40, fov_x_deg: 1, ev100: 15}
volumes: [{box_m: [[-5000, 0, -5000], [5000, 100, 5000]], extinction_per_m: 0.03, g: 0.5}]
";
const OIDN: &str = "--set render.denoiser=oidn";

fn level(picture: &Picture) -> f64 {
    mean(&picture.luminance)
}

fn noise(picture: &Picture) -> f64 {
    let level = level(picture);
    mean(picture.luminance.iter().map(|value| (value - level) * (value - level))).sqrt() / level
}

#[test]
fn the_builtin_denoiser_can_be_turned_off_and_leaves_reference_alone() {
    let shot = Shot::new(FOG);
    let both =
        |flags: &str| ["builtin", "none"].map(|name| shot.picture(&format!("{flags} --set render.denoiser={name}")));
    let [on, off] = both("--samples 8").each_ref().map(noise);
    assert!(on < 0.5 * off, "noise is {on} with it and {off} without");
    let [on, off] = both("--samples 8 --quality reference");
    assert_eq!(mean_square_difference(&on, &off), 0.0);
}

#[test]
fn production_stops_at_the_noise_that_is_asked_for() {
    let shot = Shot::new(FOG);
    let [fine, coarse] = [0.05, 0.5]
        .map(|asked| noise(&shot.picture(&format!("--set render.denoiser=none --set render.noise={asked}"))));
    // The stopping rule sees only an estimate of the noise, from 16 pixels.
    assert!(fine < 1.5 * 0.05 && coarse > 1.5 * 0.05, "asked for 0.05 and 0.5, and got {fine} and {coarse}");
}

#[test]
fn a_missing_library_is_reported_before_any_rendering() {
    let shot = Shot::new(FOG);
    fs::write(shot.folder().join("damaged.so"), "not a library").unwrap();
    for name in ["absent.so", "damaged.so"] {
        let mut days_of_work = shot.command("render", &format!("{OIDN} --size 4000x4000 --samples 60000"));
        let output = days_of_work.env("WELKIN_OIDN", shot.folder().join(name)).checked();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(["Open Image Denoise", "WELKIN_OIDN", "builtin"].iter().all(|word| stderr.contains(word)), "{stderr}");
        assert!(cfg!(windows) || stderr.contains(name), "{stderr}");
    }
}

#[test]
fn verify_refuses_open_image_denoise() {
    let shot = Shot::new(FOG);
    for flags in ["", "--update"] {
        let output = shot.command("verify", &format!("{OIDN} {flags}")).checked();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && stderr.contains("render.denoiser=builtin"), "{stderr}");
    }
    assert!(!shot.folder().join("shot.lock").exists());
}

#[test]
#[ignore = "needs Open Image Denoise: set WELKIN_OIDN and pass --ignored"]
fn open_image_denoise_removes_noise_and_keeps_the_level() {
    let shot = Shot::new(FOG);
    for quality in ["draft", "production", "reference"] {
        let flags = format!("--quality {quality} --samples 16 --size 128x96");
        let raw = shot.picture(&format!("{flags} --set render.denoiser=none"));
        let clean = shot.picture(&format!("{flags} {OIDN}"));
        assert!(noise(&clean) < 0.25 * noise(&raw), "{quality}: noise went from {} to {}", noise(&raw), noise(&clean));
        let ratio = level(&clean) / level(&raw);
        assert!((ratio - 1.0).abs() < 0.03, "{quality}: the level changed by a factor of {ratio}");
    }
}

#[test]
#[ignore = "needs Open Image Denoise: set WELKIN_OIDN and pass --ignored"]
fn open_image_denoise_keeps_the_sun() {
    let shot = Shot::new("camera: {projection: latlong, azimuth_deg: 30}\nsun: {azimuth_deg: 100, elevation_deg: 35}");
    let flags = "--size 256x128 --quality draft --set render.filter=film";
    let [raw, clean] = ["none", "oidn"].map(|name| shot.picture(&format!("{flags} --set render.denoiser={name}")));
    let ratio = level(&clean) / level(&raw);
    assert!((ratio - 1.0).abs() < 0.01, "the probe's light changed by a factor of {ratio}");
}

#[test]
#[ignore = "needs Open Image Denoise: set WELKIN_OIDN and pass --ignored"]
fn open_image_denoise_gives_a_crop_the_frames_pixels() {
    let (shot, flags) = (Shot::new(FOG), format!("--size 448x64 --samples 2 {OIDN}"));
    let (whole, crop) =
        (shot.picture(&flags).area(201..231, 9..40), shot.picture(&format!("{flags} --crop 201,9,30,31")));
    let worst = crop.luminance.iter().zip(&whole).map(|(crop, whole)| (crop / whole - 1.0).abs()).fold(0.0, f64::max);
    assert!(worst < 1e-4, "{worst}");
}
