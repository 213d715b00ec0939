//! `--backend gpu` against the CPU. Most need an adapter, if only a software one, so they run with `--ignored`.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use crate::common::tally::Tally;
use crate::common::{Checked, Picture, ROOT, Shot, mean};

fn blocks(picture: &Picture) -> Vec<f64> {
    let corners = (0..picture.size[1] / 8).flat_map(|y| (0..picture.size[0] / 8).map(move |x| (8 * x, 8 * y)));
    corners.map(|(x, y)| mean(picture.area(x..x + 8, y..y + 8))).collect()
}

/// Over blocks of 8×8 pixels: the RMS of the relative difference in luminance, once the GPU's is multiplied by `gain`.
fn difference(gpu: &Picture, cpu: &Picture, gain: f64) -> f64 {
    let (gpu, cpu) = (blocks(gpu), blocks(cpu));
    let floor = 0.1 * mean(cpu.iter().copied());
    mean(gpu.iter().zip(&cpu).map(|(gpu, cpu)| (gain * gpu - cpu) / (cpu + floor)).map(|error| error * error)).sqrt()
}

fn refusal(shot: &Shot, flags: &str, variable: (&str, &str), status: i32) -> String {
    let output = shot.command("render", flags).env(variable.0, variable.1).checked();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(status), 1), "{stderr}");
    stderr
}

#[test]
fn what_the_gpu_cannot_do_gets_one_message_with_a_way_out() {
    let (shot, none) = (Shot::new("render: {size: [16, 16]}"), ("WGPU_BACKEND", "noop"));
    assert!(refusal(&shot, "--backend gpu", none, 1).contains("mesa-vulkan-drivers"));
    assert!(refusal(&shot, "--backend gpu --quality reference", none, 2).contains("--backend cpu"));
    assert!(refusal(&shot, "--backend gpu", ("WELKIN_GPU_MIB", "lots"), 2).contains("whole number"));
}

#[test]
#[ignore = "needs an adapter"]
fn holdouts_fisheyes_and_the_ground_under_regions_are_the_cpus() {
    let shot = Shot::new(
        "camera: {projection: fisheye, fov_x_deg: 150, position_m: [0, 8, 0], elevation_deg: -30}
clouds: []
weather.precipitation.density: 0
regions: [{type: snow, radius_m: 8, transition_m: 2, position_m: [-8, -10]}]
objects:
  - {sphere: {centre_m: [9, 3, -10], radius_m: 4}, visibility: holdout, material: {color: 0.9}}
  - {box_m: [[-2, 5, -6], [2, 6, -3]], visibility: hidden, material: {color: 0.9}}",
    );
    let [gpu, cpu] = ["gpu", "cpu"]
        .map(|backend| shot.picture(&format!("--size 64x64 --samples 32 --layers haze --backend {backend}")));
    let haze = [&gpu, &cpu].map(|picture| mean(picture.layer("haze.")));
    let error = difference(&gpu, &cpu, 1.0);
    assert!(error < 0.06 && (haze[0] / haze[1] - 1.0).abs() < 0.05, "{error}, {haze:?}");
}

#[test]
#[ignore = "needs an adapter"]
fn imported_models_and_their_blur_are_the_cpus() {
    let shot = Shot::new(&format!("scene: {:?}", Path::new(ROOT).join("tests/shots/imports.yaml")));
    let [gpu, cpu] =
        ["gpu", "cpu"].map(|backend| shot.picture(&format!("--size 192x80 --samples 16 --backend {backend}")));
    let error = difference(&gpu, &cpu, 1.0);
    assert!(error < 0.04, "{error}");
}

/// `WELKIN_GALLERY` may name some of them, with commas between.
#[test]
#[ignore = "needs an adapter"]
fn every_gallery_picture_is_the_cpus() {
    /// In a flash, a town's glow or a storm's shade the first estimate of the light is poor, and so few pixels have few long paths to mend it.
    const HARD: [&str; 5] = ["town_glow", "lightning", "crawler", "tornado", "shelf_cloud"];
    /// One block, with the moon or a lamp in it, outweighs all the rest, so an error of exposure hardly counts.
    const GLARING: [&str; 1] = ["moonlight"];
    let (root, chosen) = (Path::new(ROOT), std::env::var("WELKIN_GALLERY").ok());
    let page = fs::read_to_string(root.join("docs/gallery.md")).unwrap();
    let names = page.split("(gallery/").skip(1).filter_map(|rest| rest.split_once(')')?.0.strip_suffix(".jpg"));
    let is_chosen = |name: &&str| chosen.as_ref().is_none_or(|chosen| chosen.split(',').any(|own| own == *name));
    let compare = |name: &str| {
        let (file, frames) = match name.split_once('.') {
            Some((stem, frame)) => (format!("sequences/{stem}.yaml"), format!("--frames {frame}")),
            None => (format!("scenes/{name}.yaml"), String::new()),
        };
        let shot = Shot::new(&format!("scene: {:?}", root.join(file)));
        let picture = |flags: &str| shot.picture(&format!("--size 64x32 {frames} {flags}"));
        let [cpu_samples, gpu_samples] = if HARD.contains(&name) { [1024, 96] } else { [128, 32] };
        // At this size the denoiser would spread a highlight over whole blocks.
        let cpu = picture(&format!("--samples {cpu_samples} --set render.denoiser=none"));
        let gpu = picture(&format!("--backend gpu --samples {gpu_samples}"));
        let [ours, dark, bright] = [1.0, 0.75, 1.3].map(|gain| difference(&gpu, &cpu, gain));
        // No difference at all would mean that the CPU drew both.
        let holds = (1e-6..0.08).contains(&ours) && (dark.min(bright) > 0.1 || GLARING.contains(&name));
        (holds, format!("{name}: {ours:.3}, and {dark:.3} or {bright:.3} if it were 0.4 stops out"))
    };
    // Most of the time goes to compiling shaders, on one core each.
    let results: Vec<_> = names.filter(is_chosen).par_bridge().map(compare).collect();
    let mut tally = Tally::default();
    assert!(!results.is_empty());
    results.into_iter().for_each(|(holds, figures)| tally.holds(holds, figures));
    tally.finish();
}

#[test]
#[ignore = "needs an adapter"]
fn layers_crops_and_later_frames_are_the_cpus() {
    const SHOT: &str = "
frames: 1-2
sun: {azimuth_deg: 150, elevation_deg: 30}
camera: {ev100: 14, elevation_deg: 25}
environment: {luminance_cd_m2: 2000}
clouds: [{type: cumulus}]
tracks: {clouds.0.seed: {1: 1, 2: 2}}";
    let (shot, flags) = (Shot::new(SHOT), "--size 96x64 --crop 16,8,64,48 --samples 16 --layers all");
    let [gpu, cpu] = ["gpu", "cpu"].map(|backend| shot.run(&format!("{flags} --backend {backend}")).frames);
    let miss = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| (a - b).abs())) / mean(b.iter().copied());
    for (gpu, cpu) in gpu.iter().zip(&cpu) {
        assert_eq!((gpu.corner, gpu.channels.keys().collect::<Vec<_>>()), (cpu.corner, cpu.channels.keys().collect()));
        assert!(miss(&gpu.opacity, &cpu.opacity) < 0.1);
        for layer in ["light_sun.", "light_sky."] {
            let ratio = mean(gpu.layer(layer)) / mean(cpu.layer(layer));
            assert!((ratio - 1.0).abs() < 0.05, "{layer} {ratio}");
        }
    }
    assert!(miss(&gpu[1].opacity, &cpu[0].opacity) > 0.3, "other clouds pass too");
}

#[test]
#[ignore = "needs an adapter"]
fn a_scene_that_does_not_fit_drops_detail_and_says_so() {
    let shot = Shot::new("render: {size: [16, 16], samples: 1}\nclouds: [{type: cumulus}]\nterrain: {}");
    let output = shot.command("render", "--backend gpu").env("WELKIN_GPU_MIB", "12").checked();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && stderr.contains("cloud layers do not fit") && stderr.contains("meshes do not fit"),
        "{stderr}"
    );
}

#[test]
#[ignore = "needs an adapter"]
fn resuming_on_the_cpu_keeps_no_frame_from_the_gpu() {
    let shot = Shot::new("render: {size: [16, 16], samples: 1}");
    let renders = |flags: &str| !shot.command("render", &format!("--resume {flags}")).checked().stdout.is_empty();
    assert_eq!(["--backend gpu", "--backend gpu", ""].map(renders), [true, false, true]);
}
