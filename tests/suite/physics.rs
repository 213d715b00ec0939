//! Light through the real binary, against closed forms and symmetries. Seeds are fixed, tolerances come from physics
//! and noise, and each test shows that it rejects a near miss. `--nocapture` prints every figure.

use std::f64::consts::{PI, TAU};
use std::fs;

use libm::{cos, exp, sin, tan};

use crate::common::tally::{QUALITIES, Tally, level, raw};
use crate::common::{Estimate, Picture, Shot, mean};

const SKY_CD_M2: f64 = 1000.0;
const UNIFORM_SKY: &str = "sun: none\natmosphere: none\nenvironment: {luminance_cd_m2: 1000}";
const SUN_LUX: f64 = 100_000.0;

/// Writes `grid.vol`: a cube 100 m wide about the origin, whose density is given at voxel centres within ±1.
fn write_grid(shot: &Shot, density: impl Fn([f64; 3]) -> f64) {
    const SIDE: i32 = 20;
    let mut bytes = b"VOL\x03".to_vec();
    bytes.extend([1, SIDE, SIDE, SIDE, 1].map(i32::to_le_bytes).as_flattened());
    bytes.extend([-50.0, -50.0, -50.0, 50.0, 50.0, 50.0].map(f32::to_le_bytes).as_flattened());
    for index in 0..SIDE * SIDE * SIDE {
        let voxel = [index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)];
        bytes.extend((density(voxel.map(|i| f64::from(2 * i + 1) / f64::from(SIDE) - 1.0)) as f32).to_le_bytes());
    }
    fs::write(shot.folder().join("grid.vol"), bytes).unwrap();
}

const BOX: &str = "box_m: [[-50, -50, -50], [50, 50, 50]]";
const GRID: &str = "file: grid.vol";

/// A medium that absorbs nothing is invisible under a uniform sky. `darken` makes the scene absorb a little.
fn furnace(tally: &mut Tally, name: &str, shot: &Shot, darken: &str) {
    for quality in QUALITIES {
        let found = level(shot, &raw(quality, 16, 32));
        tally.agrees(&format!("{name}, {quality}"), found, SKY_CD_M2, 0.01, 0.97 * SKY_CD_M2);
    }
    // An empty view would pass too.
    if !darken.is_empty() {
        let dark = level(shot, &format!("{} --set {darken}", raw("reference", 16, 32)));
        let share = dark.mean / SKY_CD_M2;
        tally.holds(dark.mean + 3.0 * dark.error < 0.99 * SKY_CD_M2, format!("{name}, {darken}: returns {share:.3}"));
    }
}

fn furnace_of_volume(shape: &str) {
    let mut tally = Tally::default();
    for depth in [1.0, 10.0, 100.0, 1000.0] {
        let shot = Shot::new(&format!(
            "{UNIFORM_SKY}\nground: none\ncamera: {{position_m: [0, 0, 300], elevation_deg: 0, fov_x_deg: 15}}\n\
             volumes: [{{{shape}, extinction_per_m: {}, albedo: 1, g: 0.85}}]",
            depth / 100.0
        ));
        // A ball with a soft edge, whose diameter has the box's optical depth.
        write_grid(&shot, |[x, y, z]| 1.5 * (1.0 - x * x - y * y - z * z).max(0.0));
        let darken = if depth == 10.0 { "volumes.0.albedo=0.99" } else { "" };
        furnace(&mut tally, &format!("optical depth {depth}"), &shot, darken);
    }
    tally.finish();
}

#[test]
fn a_white_box_vanishes_in_a_furnace() {
    furnace_of_volume(BOX);
}

#[test]
fn a_white_grid_vanishes_in_a_furnace() {
    furnace_of_volume(GRID);
}

#[test]
fn a_thin_cloud_layer_over_white_ground_vanishes_in_a_furnace() {
    cloud_layer_in_a_furnace([0.01, 0.1]);
}

#[test]
#[ignore = "slow"]
fn long_a_thick_cloud_layer_over_white_ground_vanishes_in_a_furnace() {
    cloud_layer_in_a_furnace([1.0, 10.0]);
}

fn cloud_layer_in_a_furnace(densities: [f64; 2]) {
    let mut tally = Tally::default();
    // At density 1, a column of cumulus 1500 m tall has an optical depth near 100.
    for density in densities {
        let shot = Shot::new(&format!(
            "{UNIFORM_SKY}\nground: {{albedo: 1}}\ncamera: {{position_m: [0, 5000, 0], elevation_deg: -60}}\n\
             clouds: [{{coverage: 0.6, thickness_m: 1500, density: {density}}}]"
        ));
        let darken = if density == 0.1 { "ground.albedo=0.9" } else { "" };
        furnace(&mut tally, &format!("density {density}"), &shot, darken);
    }
    tally.finish();
}

#[test]
fn an_absorber_follows_beer_and_lambert_from_both_sides() {
    let mut tally = Tally::default();
    // The grid is a ramp with an empty voxel at each end, so its integral is the sum of its voxels.
    for (shape, path_m) in [(BOX, 100.0), (GRID, 90.0)] {
        for (z, azimuth) in [(300, 0), (-300, 180)] {
            let shot = Shot::new(&format!(
                "{UNIFORM_SKY}\nground: none\nvolumes: [{{{shape}, extinction_per_m: 0.015, albedo: 0}}]\n\
                 camera: {{position_m: [0, 0, {z}], azimuth_deg: {azimuth}, elevation_deg: 0, fov_x_deg: 1}}"
            ));
            write_grid(&shot, |[_, _, z]| if z.abs() < 0.9 { 1.0 + z } else { 0.0 });
            let [truth, near_miss] = [1.0, 1.03].map(|scale| SKY_CD_M2 * exp(-0.015 * path_m * scale));
            for quality in QUALITIES {
                let found = level(&shot, &raw(quality, 16, 512));
                tally.agrees(&format!("{shape} from z = {z}, {quality}"), found, truth, 0.005, near_miss);
            }
        }
    }
    tally.finish();
}

/// Its light comes from the regression and the coarse solution, and from behind also from the paths of its silver lining.
#[test]
fn a_thick_ball_of_cloud_has_references_shading_from_the_side_and_from_behind() {
    let mut tally = Tally::default();
    for azimuth_deg in [100, 20] {
        let shot = Shot::new(&format!(
            "atmosphere: none\nground: none\nmoon: none\nstars: none\nsun: {{azimuth_deg: {azimuth_deg}, elevation_deg: 10}}
volumes: [{{{GRID}, extinction_per_m: 0.4, g: 0.8}}]\nrender: {{size: [32, 32]}}
camera: {{position_m: [0, 0, 300], azimuth_deg: 0, elevation_deg: 0, fov_x_deg: 20}}"
        ));
        write_grid(&shot, |[x, y, z]| (4.0 * (0.8 - (x * x + y * y + z * z).sqrt())).clamp(0.0, 1.0));
        let blocks = |flags: &str| {
            let picture = shot.picture(flags);
            (0..16)
                .map(|at| mean(picture.area(at % 4 * 8..at % 4 * 8 + 8, at / 4 * 8..at / 4 * 8 + 8)))
                .collect::<Vec<_>>()
        };
        let truth = blocks("--quality reference --samples 512");
        let error = |flags: &str| {
            let misses = blocks(flags).into_iter().zip(&truth).map(|(ours, truth)| (ours - truth) * (ours - truth));
            (mean(misses) / mean(truth.iter().map(|truth| truth * truth))).sqrt()
        };
        let (ours, near_miss) = (error(""), error(&format!("--set sun.azimuth_deg={}", azimuth_deg + 8)));
        tally.holds(
            ours < 0.05 && near_miss > 0.05,
            format!("off by {ours:.3}, and by {near_miss:.3} with the sun 8° aside"),
        );
    }
    tally.finish();
}

#[test]
fn a_thick_deck_under_a_grazing_sun_reflects_what_disort_gives() {
    // By PythonicDISORT with 64 streams.
    const REFLECTED_PER_SR: f64 = 0.014_377;
    let shot = Shot::new(&format!(
        "atmosphere: none\nmoon: none\nstars: none\nground: {{albedo: 0}}
sun: {{azimuth_deg: 0, elevation_deg: 5, illuminance_lux: {SUN_LUX}, angular_diameter_deg: 0}}
volumes: [{{box_m: [[-50000, 0, -50000], [50000, 100, 50000]], extinction_per_m: 0.32, albedo: 1, g: 0.85}}]
camera: {{position_m: [0, 101, 0], azimuth_deg: 90, elevation_deg: -45, fov_x_deg: 1}}"
    ));
    let (truth, mut tally) = (REFLECTED_PER_SR * SUN_LUX, Tally::default());
    // The second truncation alone would give the near miss.
    tally.agrees("production", level(&shot, &raw("production", 32, 256)), truth, 0.045, 1.11 * truth);
    tally.finish();
}

#[test]
fn sunlit_ground_is_lambertian() {
    let mut tally = Tally::default();
    for (sun_deg, view_deg) in [(10.0, -80), (30.0, -20), (50.0, -50)] {
        let shot = Shot::new(&format!(
            "atmosphere: none\nground: {{albedo: 0.3}}\ncamera: {{elevation_deg: {view_deg}, fov_x_deg: 10}}\n\
             sun: {{azimuth_deg: 40, elevation_deg: {sun_deg}, illuminance_lux: {SUN_LUX}}}"
        ));
        let [truth, near_miss] = [sun_deg, sun_deg + 1.0].map(|deg: f64| 0.3 * SUN_LUX * sin(deg.to_radians()) / PI);
        for quality in QUALITIES {
            let found = level(&shot, &raw(quality, 8, 64));
            tally.agrees(&format!("sun at {sun_deg}°, {quality}"), found, truth, 0.002, near_miss);
        }
    }
    tally.finish();
}

#[test]
fn a_thin_dark_slab_scatters_once() {
    // The second order adds about albedo × depth of the first, which the tolerance allows for.
    let (albedo, depth, g) = (0.02, 0.2, 0.5);
    let (sun, view) = (40_f64.to_radians(), 30_f64.to_radians());
    let mut tally = Tally::default();
    for (side, height_m, sign) in [("reflected", 101, -1.0), ("transmitted", -1, 1.0)] {
        let shot = Shot::new(&format!(
            "atmosphere: none\nground: none\n\
             sun: {{azimuth_deg: 0, elevation_deg: 40, illuminance_lux: {SUN_LUX}, angular_diameter_deg: 0}}\n\
             camera: {{position_m: [0, {height_m}, 0], elevation_deg: {}, fov_x_deg: 0.5}}\n\
             volumes: [{{box_m: [[-5000, 0, -5000], [5000, 100, 5000]], \
             extinction_per_m: {}, albedo: {albedo}, g: {g}}}]",
            sign * 30.0,
            depth / 100.0
        ));
        // Chandrasekhar, Radiative Transfer (1950): the first order of scattering in a plane layer.
        let (mu_sun, mu) = (sin(sun), sin(view));
        let path = if sign < 0.0 {
            mu_sun / (mu_sun + mu) * (1.0 - exp(-depth / mu_sun - depth / mu))
        } else {
            mu_sun / (mu_sun - mu) * (exp(-depth / mu_sun) - exp(-depth / mu))
        };
        let [truth, near_miss] = [g, g + 0.05].map(|g: f64| {
            let base = 1.0 + g * g - 2.0 * g * cos(sun - sign * view);
            SUN_LUX * albedo * path * (1.0 - g * g) / (4.0 * PI * base * base.sqrt())
        });
        for (quality, tolerance) in [("reference", 0.015), ("production", 0.03)] {
            let found = level(&shot, &raw(quality, 16, 512));
            tally.agrees(&format!("{side}, {quality}"), found, truth, tolerance, near_miss);
        }
    }
    tally.finish();
}

/// Compares four bands of rows. `scene` should put the horizon in view, where tables go wrong first.
fn clear_air(tally: &mut Tally, name: &str, scene: &str, samples: u32) {
    let shot = Shot::new(scene);
    let [reference, production] = QUALITIES.map(|quality| shot.picture(&raw(quality, 16, samples)));
    for band in 0..4 {
        let [truth, ours] = [&reference, &production].map(|picture| picture.area(0..16, 4 * band..4 * band + 4));
        let (found, truth) = (Estimate::paired(&ours, &truth), mean(truth));
        tally.agrees(&format!("{name}, band {band}"), found, truth, 0.03, 1.15 * truth);
    }
}

#[test]
fn production_matches_reference_in_clear_air_at_any_height() {
    let mut tally = Tally::default();
    // From 400 km the horizon lies 20° below the level.
    for (height_m, ground_m, elevation_deg) in [(-400, -402, 0), (2, 0, 0), (10_000, 0, -3), (400_000, 0, -40)] {
        let scene = format!(
            "sun: {{azimuth_deg: 80, elevation_deg: 30}}\nground: {{altitude_m: {ground_m}}}\n\
             camera: {{position_m: [0, {height_m}, 0], elevation_deg: {elevation_deg}}}"
        );
        clear_air(&mut tally, &format!("{height_m} m"), &scene, 256);
    }
    tally.finish();
}

#[test]
fn production_matches_reference_in_twilight() {
    let mut tally = Tally::default();
    for (name, azimuth_deg) in [("toward the sun", 0), ("away from it", 180)] {
        let scene = format!(
            "sun: {{azimuth_deg: 0, elevation_deg: -4}}\ncamera: {{azimuth_deg: {azimuth_deg}, elevation_deg: 25}}"
        );
        clear_air(&mut tally, name, &scene, 2048);
    }
    tally.finish();
}

fn sun_alone(azimuth_deg: f64, elevation_deg: f64, camera: &str) -> Shot {
    Shot::new(&format!(
        "atmosphere: none\nground: none\ncamera: {{{camera}}}\nsun: {{azimuth_deg: {azimuth_deg}, \
         elevation_deg: {elevation_deg}, illuminance_lux: {SUN_LUX}, angular_diameter_deg: 0.53}}"
    ))
}

fn illuminance_lux(picture: &Picture, solid_angle: impl Fn([f64; 2]) -> f64) -> Estimate {
    Estimate::exact(picture.pixels().map(|(place, value)| value * solid_angle(place.map(|i| i as f64 + 0.5))).sum())
}

#[test]
fn the_disc_holds_the_suns_energy_in_a_latlong_of_any_width() {
    let mut tally = Tally::default();
    for width in [256, 1024, 4096] {
        let pixel = TAU / f64::from(width);
        // On a pixel's corner, then slid across the pixel.
        for (slide, filter) in [(0.0, "box"), (0.4, "box"), (0.0, "film"), (0.4, "film")] {
            let shot =
                sun_alone(45.0 + slide * pixel.to_degrees(), 22.5 + slide * pixel.to_degrees(), "projection: latlong");
            let crop = format!("{},{},24,24", width * 5 / 8 - 12, width * 3 / 16 - 12);
            let flags = format!("--size {width}x{} --crop {crop} --samples 1 --set render.filter={filter}", width / 2);
            let found =
                illuminance_lux(&shot.picture(&flags), |[_, y]| 2.0 * pixel * sin(pixel / 2.0) * sin(y * pixel));
            tally.agrees(&format!("{width} wide, {filter}, slid {slide}"), found, SUN_LUX, 0.005, 1.02 * SUN_LUX);
        }
    }
    tally.finish();
}

#[test]
fn the_disc_holds_the_suns_energy_in_perspective_and_darkens_to_its_limb() {
    let mut tally = Tally::default();
    for (fov_deg, off_axis_deg) in [(60.0, 0.0), (60.0, 20.0), (6.0, 1.0), (1.0, 0.0)] {
        let shot = sun_alone(off_axis_deg, 0.0, &format!("elevation_deg: 0, fov_x_deg: {fov_deg}"));
        let picture = shot.picture("--size 96x96 --samples 1 --set render.filter=film");
        let pixel = tan(f64::to_radians(fov_deg / 2.0)) / 48.0;
        let found = illuminance_lux(&picture, |place| {
            let distance_squared = 1.0 + place.map(|i| (i - 48.0) * (i - 48.0) * pixel * pixel).iter().sum::<f64>();
            pixel * pixel / (distance_squared * distance_squared.sqrt())
        });
        tally.agrees(&format!("{fov_deg}° view, {off_axis_deg}° off axis"), found, SUN_LUX, 0.005, 1.02 * SUN_LUX);
        if fov_deg == 1.0 {
            // Luminance goes as μ^α with α near 0.5 in green light, so the centre is (α + 2)/2 times the mean.
            let radius = f64::to_radians(0.53 / 2.0);
            let flat = SUN_LUX / (PI * radius * radius);
            tally.agrees("the centre", Estimate::of(&picture.area(46..50, 46..50)), 1.25 * flat, 0.02, 1.18 * flat);
        }
    }
    tally.finish();
}

#[test]
fn the_afternoon_sun_is_on_the_right_facing_south() {
    for projection in ["projection: latlong", "elevation_deg: 20, fov_x_deg: 130"] {
        for (latitude, facing, time, on_right) in
            [(45, 180, "15:00", true), (45, 180, "09:00", false), (-45, 0, "15:00", false)]
        {
            let shot = Shot::new(&format!(
                "atmosphere: none\ntime_of_day: '{time}'\nlocation: {{latitude_deg: {latitude}, date: 2025-03-20}}\n\
                 camera: {{azimuth_deg: {facing}, {projection}}}"
            ));
            let picture = shot.picture("--size 64x32 --samples 1");
            let ([x, y], brightest) = picture.pixels().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            let found = format!("{projection}, latitude {latitude}, {time}: {brightest} cd/m² at {x}, {y}");
            assert!(brightest > 1e6 && y < 16, "the sun is not in the sky: {found}");
            assert!(if on_right { x > 36 } else { x < 28 }, "the sun is on the wrong side: {found}");
        }
    }
}

/// Over black ground, a camera that looks down sees only the light of the air.
const AIR_BELOW: &str = "\
sun: {azimuth_deg: 0, elevation_deg: 90}
ground: {albedo: 0}
camera: {position_m: [0, 1000, 0], elevation_deg: -90, fov_x_deg: 20}";

#[test]
#[ignore = "slow"]
fn long_clouds_shadow_the_air() {
    let mut tally = Tally::default();
    for quality in QUALITIES {
        let under = |clouds: &str| level(&Shot::new(&format!("{AIR_BELOW}\nclouds: {clouds}")), &raw(quality, 8, 512));
        let clear = under("[]").mean;
        // By the two-stream formula, optical depths over 100 pass under an eighth of the light. The margin is wide
        // because reference finds the sun through such a cloud only in rare, bright paths.
        let share = under("[{coverage: 1, density: 5}]").mean / clear;
        tally.holds(share < 0.5, format!("{quality}: an overcast leaves {share:.3} of the air's light"));
        let veil = under("[{coverage: 1, density: 0.0001}]");
        tally.agrees(&format!("{quality}, under a faint veil"), veil, clear, 0.05, 0.5 * clear);
    }
    tally.finish();
}

#[test]
fn a_shadows_edge_makes_a_shaft_in_the_air() {
    let mut tally = Tally::default();
    for (side, from_x, to_x) in [("left", -2000, 0), ("right", 0, 2000)] {
        let shot = Shot::new(&format!(
            "{AIR_BELOW}\nvolumes: [{{box_m: [[{from_x}, 1200, -2000], [{to_x}, 1300, 2000]], \
             extinction_per_m: 1, albedo: 0}}]"
        ));
        for quality in QUALITIES {
            let picture = shot.picture(&raw(quality, 16, 256));
            let [left, right] = [0..6, 10..16].map(|columns| mean(picture.area(columns, 0..16)));
            let share = if side == "left" { left / right } else { right / left };
            // The sky still lights the shaft, and on a clear day it gives well under half of the light.
            tally.holds(
                share > 0.01 && share < 0.5,
                format!("{quality}: a shaft on the {side} has {share:.3} of the light"),
            );
        }
    }
    tally.finish();
}

#[test]
fn a_moving_camera_smears_an_edge_while_the_shutter_is_open() {
    // A black wall's edge, at a distance where a pixel is 1 m wide. The camera slides 16 m a frame.
    let fov_deg = 2.0 * libm::atan(16.0 / 1000.0).to_degrees();
    let shot = Shot::new(&format!(
        "{UNIFORM_SKY}\nground: none\nframes: 1-3\ncamera: {{elevation_deg: 0, fov_x_deg: {fov_deg}}}\n\
         volumes: [{{box_m: [[0, -100, -1001], [100, 100, -1000]], extinction_per_m: 100, albedo: 0}}]\n\
         tracks: {{camera.position_m: {{1: [-16, 0, 0], 3: [16, 0, 0]}}}}"
    ));
    let mut tally = Tally::default();
    for quality in QUALITIES {
        let smear_pixels = |shutter_deg: u32| {
            let flags = format!("--frames 2 --quality {quality} --size 32x8 --samples 256");
            let picture = shot.picture(&format!("{flags} --set camera.shutter_deg={shutter_deg}"));
            // Across a linear ramp, the integral of v·(1 − v) is a sixth of its width.
            let columns = (0..32).map(|x| mean(picture.area(x..x + 1, 0..8)) / SKY_CD_M2);
            6.0 * columns.map(|v| v * (1.0 - v)).sum::<f64>()
        };
        for (shutter_deg, pixels) in [(180, 8.0), (360, 16.0)] {
            let found = Estimate::exact(smear_pixels(shutter_deg));
            tally.agrees(&format!("{shutter_deg}°, {quality}"), found, pixels, 0.05, 1.125 * pixels);
        }
        let sharp = smear_pixels(0);
        tally.holds(sharp.abs() < 0.5, format!("0°, {quality}: smeared over {sharp:.2} pixels"));
    }
    tally.finish();
}
