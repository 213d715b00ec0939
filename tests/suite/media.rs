//! Light in the layered clouds, fog and local volumes, against closed forms and `reference`.

use libm::{exp, sin};

use crate::common::tally::{QUALITIES, Tally, level, raw};
use crate::common::{Estimate, Shot, mean};

const UNIFORM_SKY: &str = "sun: none\natmosphere: none\nenvironment: {luminance_cd_m2: 1000}";

#[test]
fn height_fog_has_its_visibility_and_thins_exponentially() {
    let mut tally = Tally::default();
    for (height_m, elevation_deg) in [(0.0, 90.0_f64), (30.0, 20.0), (160.0, 4.0)] {
        let shot = Shot::new(&format!(
            "{UNIFORM_SKY}\ncamera: {{position_m: [0, {height_m}, 0], elevation_deg: {elevation_deg}, fov_x_deg: 0.1}}\n\
             fog: [{{visibility_m: 400, depth_m: 50, tint: 0}}]"
        ));
        let depth = 3.912 / 400.0 * 50.0 * exp(-height_m / 50.0) / sin(elevation_deg.to_radians());
        for quality in QUALITIES {
            let found = level(&shot, &raw(quality, 8, 256));
            tally.agrees(
                &format!("{elevation_deg}°, {quality}"),
                found,
                1e3 * exp(-depth),
                0.003,
                1e3 * exp(-1.05 * depth),
            );
        }
    }
    tally.finish();
}

#[test]
fn a_glowing_sphere_follows_kirchhoff() {
    let mut tally = Tally::default();
    // A soft edge takes its own width off the diameter.
    for (softness_m, depth) in [(0.0, 2.0), (6.0, 1.4)] {
        let shot = Shot::new(&format!(
            "sun: none\natmosphere: none\nground: none\ncamera: {{position_m: [0, 0, 90], elevation_deg: 0, fov_x_deg: 0.1}}\n\
             volumes: [{{sphere: {{radius_m: 10}}, softness_m: {softness_m}, extinction_per_m: 0.1, albedo: 0, emission_cd_m2: 500}}]"
        ));
        for quality in QUALITIES {
            let (found, truth) = (level(&shot, &raw(quality, 8, 256)), 500.0 * (1.0 - exp(-depth)));
            tally.agrees(&format!("softness {softness_m}, {quality}"), found, truth, 0.005, 1.04 * truth);
        }
    }
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_production_matches_reference_in_each_kind_of_medium() {
    let mut tally = Tally::default();
    let (up, down) = ("elevation_deg: 40", "position_m: [0, 400, 0], elevation_deg: -40");
    let glow = "volumes: [{sphere: {centre_m: [0, 12, -12], radius_m: 9}, noise: {}, softness_m: 3, extinction_per_m: 0.8, \
                albedo: [0.95, 0.8, 0.5], g: 0.5, emission_cd_m2: 900}]";
    for (camera, medium) in [
        (up, "clouds: [{type: stratocumulus, density: 0.3}]"),
        (up, "clouds: [{type: altocumulus}]"),
        (up, "clouds: [{type: cirrus, coverage: 0.8}]"),
        (up, "clouds: [{type: flat, coverage: 0.8}]"),
        (down, "fog: [{type: height, visibility_m: 300}]"),
        (down, "fog: [{type: valley}]"),
        ("elevation_deg: -40", "fog: [{type: dry_ice}]"),
        (up, glow),
    ] {
        let shot = Shot::new(&format!(
            "atmosphere: none\nenvironment: {{luminance_cd_m2: 300}}\nsun: {{azimuth_deg: 120, elevation_deg: 45}}\n\
             camera: {{{camera}}}\n{medium}"
        ));
        let [exact, quick] = QUALITIES.map(|quality| shot.picture(&raw(quality, 32, 256)).luminance);
        let truth = mean(&exact);
        tally.agrees(medium, Estimate::paired(&quick, &exact), truth, 0.03, 1.15 * truth);
    }
    tally.finish();
}

/// The luminance in a narrow view, from under an even layer and a sun that is overhead.
fn at_angle_from_sun(keys: &str, degrees: f64) -> f64 {
    let shot = Shot::new(&format!(
        "atmosphere: none\nground: none\nsun: {{elevation_deg: 90}}\ncamera: {{elevation_deg: {}, fov_x_deg: 0.3}}\n{keys}",
        90.0 - degrees
    ));
    level(&shot, "--size 4x4 --samples 256").mean
}

#[test]
fn ice_has_a_halo_at_22_degrees_and_droplets_do_not() {
    let step = |genus: &str| {
        let keys =
            format!("clouds: [{{type: {genus}, coverage: 1, base_m: 300, thickness_m: 100, scale: 5, density: 0.3}}]");
        at_angle_from_sun(&keys, 22.6) / at_angle_from_sun(&keys, 20.6)
    };
    let (ice, water) = (step("cirrostratus"), step("stratus"));
    assert!(ice > 1.5 && water < 1.0, "{ice} and {water}");
}

#[test]
fn fog_has_a_bow() {
    let shot = |degrees: f64| {
        let keys = format!(
            "atmosphere: none\nground: {{albedo: 0}}\nsun: {{elevation_deg: 90}}\nfog: [{{visibility_m: 20000}}]\n\
             camera: {{position_m: [0, 2000, 0], elevation_deg: {}, fov_x_deg: 0.3}}",
            90.0 - degrees
        );
        level(&Shot::new(&keys), "--size 4x4 --samples 256").mean
    };
    let [outside, bow, inside] = [125.0, 142.0, 158.0].map(shot);
    assert!(bow > 2.0 * outside && bow > 1.5 * inside, "{outside}, {bow}, {inside}");
}

fn ground(keys: &str, flags: &str) -> Vec<f64> {
    let shot = Shot::new(&format!(
        "atmosphere: none\nsun: {{elevation_deg: 60, angular_diameter_deg: 0}}\n\
         camera: {{position_m: [0, 100, 0], elevation_deg: -90, fov_x_deg: 90}}\n{keys}"
    ));
    shot.picture(flags).luminance
}

#[test]
fn shadow_strength_lets_that_much_less_of_the_sun_be_stopped() {
    let mut tally = Tally::default();
    for quality in QUALITIES {
        let flags = raw(quality, 8, 256);
        // A small cloud is far enough away to light the ground hardly at all.
        let hero = "coverage: 0, base_m: 15000, heroes: [{position_m: [0, -8900], width_m: 2500, height_m: 1000}]";
        let under = |strength| {
            let keys = format!("clouds: [{{{hero}, shadow_strength: {strength}}}]");
            Estimate::of(&ground(&keys, &format!("{flags} --set sun.azimuth_deg=0")))
        };
        let (sunlit, full) = (mean(ground("", &flags)), under(1.0).mean);
        tally.holds(full < 0.1 * sunlit, format!("{quality}: a full shadow leaves {:.3}", full / sunlit));
        tally.agrees(quality, under(0.4), 0.6 * sunlit + 0.4 * full, 0.03, 0.5 * sunlit);
    }
    tally.finish();
}

#[test]
fn a_pattern_dapples_the_sunlight_and_keeps_its_mean() {
    let flags = raw("production", 64, 1);
    let (even, dappled) = (mean(ground("", &flags)), ground("", &format!("{flags} --set sun.pattern.size_m=3")));
    let (darkest, brightest) = dappled.iter().fold((f64::MAX, 0.0_f64), |(low, high), &v| (low.min(v), high.max(v)));
    assert!(darkest < 0.01 * even && brightest > 1.95 * even);
    let mut tally = Tally::default();
    tally.agrees("mean", Estimate::of(&dappled), even, 0.01, 0.85 * even);
    tally.finish();
}
