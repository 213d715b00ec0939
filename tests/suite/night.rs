//! The lights of the night and the looks, through the real binary, against closed forms and `reference`.

use std::f64::consts::{PI, TAU};
use std::fs;

use libm::{cos, sin, tan};

use crate::common::tally::{QUALITIES, Tally, level, raw};
use crate::common::{Estimate, Picture, Shot, mean, mean_square_difference};

const DARK: &str = "sun: {elevation_deg: -40}\nmoon: none";
const VACUUM: &str = "sun: none\natmosphere: none";
const DOWN: &str = "--set camera.elevation_deg=-85 --set camera.fov_x_deg=5";
const DOME: &str = "--set camera.projection=latlong";

/// On level ground, from the upper half of a lat-long.
fn irradiance_lux(dome: &Picture) -> f64 {
    let pixel = TAU / dome.size[0] as f64;
    let lux = |([_, y], value): ([usize; 2], f64)| {
        let zenith = (y as f64 + 0.5) * pixel;
        value * cos(zenith).max(0.0) * sin(zenith) * pixel * pixel
    };
    dome.pixels().map(lux).sum()
}

/// The camera and the paths find each light by separate means.
#[test]
fn the_ground_gets_the_light_that_the_camera_sees_in_the_sky() {
    let painted = "look: {sky: [{glow: [2, 1, 0.5]}]}\nsun: {elevation_deg: 20, illuminance_lux: 0}\nmoon: none";
    let mut tally = Tally::default();
    for (name, scene) in [
        ("aurora", format!("{VACUUM}\nmoon: none\nstars: none\naurora: {{}}")),
        ("aurora in air", format!("{DARK}\naurora: {{distance_m: 0, activity: 1}}")),
        ("airglow", format!("{DARK}\nstars: none")),
        ("a half moon", format!("{VACUUM}\nstars: none\nmoon: {{elevation_deg: 40, age_days: 8}}")),
        ("a painted sky", painted.into()),
    ] {
        let shot = Shot::new(&format!("{scene}\nground: {{albedo: 0.2}}"));
        let truth = 0.2 / PI * irradiance_lux(&shot.picture(&format!("{DOME} --size 192x96 --samples 4")));
        for quality in QUALITIES {
            let found = level(&shot, &format!("{DOWN} {}", raw(quality, 16, 256)));
            tally.agrees(&format!("{name}, {quality}"), found, truth, 0.04, 1.12 * truth);
        }
    }
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_production_matches_reference_under_each_light() {
    let cloud = "clouds: [{type: stratocumulus, coverage: 0.5, density: 0.2}]";
    let mut tally = Tally::default();
    for (name, scene, tolerance) in [
        ("airglow and stars", DARK.into(), 0.04),
        ("moon and twilight", "sun: {elevation_deg: -3}\nmoon: {elevation_deg: 50, brightness: 2e4}".into(), 0.04),
        ("aurora behind the camera", format!("{DARK}\naurora: {{distance_m: -300000, bearing_deg: 0}}"), 0.1),
        ("aurora and clouds", format!("{DARK}\naurora: {{}}\n{cloud}"), 0.04),
        ("a town and clouds", format!("{DARK}\ntowns: [{{}}]\n{cloud}"), 0.04),
        ("a white sky beyond the air", "sun: none\nmoon: none\nenvironment: {luminance_cd_m2: 100}".into(), 0.04),
    ] {
        let shot = Shot::new(&format!("{scene}\ncamera: {{elevation_deg: 15, fov_x_deg: 30}}"));
        let [truth, ours] = [("reference", 1024), ("production", 64)]
            .map(|(quality, samples)| shot.picture(&raw(quality, 12, samples)).luminance);
        let (found, truth) = (Estimate::paired(&ours, &truth), mean(truth));
        tally.agrees(name, found, truth, tolerance, 1.25 * truth);
    }
    tally.finish();
}

/// Haze scatters forward, so the caches must not share the glow toward a town with the air that is seen from the side.
#[test]
fn a_towns_glow_falls_off_along_the_horizon_as_in_the_reference() {
    let shot = Shot::new(&format!(
        "{DARK}\ntowns: [{{centre_m: [1500, -7000]}}]\ncamera: {{azimuth_deg: 0, elevation_deg: 9, fov_x_deg: 70}}"
    ));
    let [truth, ours] = [("reference", 512), ("production", 64)].map(|(quality, samples)| {
        let flags = format!("--size 64x16 --quality {quality} --samples {samples} --set render.denoiser=none");
        mean(shot.picture(&flags).area(0..12, 8..16))
    });
    assert!((ours / truth - 1.0).abs() < 0.1, "{ours} against {truth}");
}

/// A clear sky comes from tables. Under any cloud, paths must find the thin, sunlit air far above for themselves.
#[test]
fn a_veil_too_thin_to_see_leaves_the_blue_hour_as_it_is() {
    let view =
        "sun: {azimuth_deg: 0, elevation_deg: -9}\nmoon: none\nstars: none\ncamera: {elevation_deg: 30, fov_x_deg: 30}";
    let sky = |clouds: &str, flags: &str| {
        Shot::new(&format!("{view}\n{clouds}")).picture(&format!("--size 48x48 --samples 64 {flags}")).luminance
    };
    // The caches' noise moves a whole picture by 2%, and a rare path doubles a pixel, so it takes several to see the bias.
    let pictures = [0, 1, 2, 3, 4, 5, 6, 7]
        .map(|seed| sky("clouds: [{type: flat, base_m: 9000, density: 0.001}]", &format!("--seed {seed}")));
    let veiled: Vec<f64> = (0..48 * 48).map(|i| mean(pictures.iter().map(|picture| picture[i]))).collect();
    let mut tally = Tally::default();
    for (sun_deg, is_right) in [(-9.0, true), (-9.1, false), (-8.9, false)] {
        let clear = sky("", &format!("--set sun.elevation_deg={sun_deg}"));
        let ratios: Vec<f64> = veiled.iter().zip(&clear).map(|(veiled, clear)| veiled / clear).collect();
        let usual = mean(&ratios);
        let (least, most) = ratios.iter().fold((f64::MAX, 0.0_f64), |(low, high), &v| (low.min(v), high.max(v)));
        // Here the tables are 3% above `reference`.
        let matches = (0.95..1.01).contains(&usual) && least > 0.88 && most < 1.18;
        tally.holds(
            matches == is_right,
            format!("{usual:.3} of a clear sky at {sun_deg}°, from {least:.3} to {most:.3}"),
        );
    }
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_the_moon_lights_clouds_and_casts_shadows_as_the_sun_does() {
    let view = "stars: none\natmosphere: {airglow: 0}\nclouds: [{coverage: 0.3}]\nground: {albedo: 0.4}\n\
                camera: {position_m: [0, 6000, 0], elevation_deg: -50}";
    let picture = |lights: &str| {
        let mut picture = Shot::new(&format!("{view}\n{lights}")).picture("--size 32x32 --samples 32");
        let scale = mean(&picture.luminance);
        picture.luminance.iter_mut().for_each(|value| *value /= scale);
        picture
    };
    let moonlit = picture("sun: {elevation_deg: -50}\nmoon: {azimuth_deg: 80, elevation_deg: 30, age_days: 14}");
    let [same, moved] = [80, 110].map(|azimuth| {
        let sunlit = picture(&format!("moon: none\nsun: {{azimuth_deg: {azimuth}, elevation_deg: 30}}"));
        mean_square_difference(&moonlit, &sunlit).sqrt()
    });
    assert!(same < 0.06 && moved > 0.15, "{same} under the same light, {moved} under one that has moved");
}

#[test]
fn a_town_lights_a_ceiling_by_the_inverse_square() {
    // A thin slab that scatters evenly, 2 km above a small town and seen from just below.
    let shot = Shot::new(&format!(
        "{VACUUM}\nmoon: none\nstars: none\nground: {{albedo: 0}}\n\
         towns: [{{centre_m: [0, 0], radius_m: 100, luminance_cd_m2: 10}}]\n\
         volumes: [{{box_m: [[-500, 2000, -500], [500, 2010, 500]], extinction_per_m: 0.01, albedo: 0.02, g: 0}}]\n\
         camera: {{position_m: [0, 1990, 0], elevation_deg: 90, fov_x_deg: 5}}"
    ));
    let lux = 10.0 * PI / 2.0 * 100.0 * 100.0 / (1997.0 * 1997.0);
    let truth = lux * 0.02 / (4.0 * PI) * 0.1 * libm::exp(-0.1);
    let mut tally = Tally::default();
    for quality in QUALITIES {
        tally.agrees(quality, level(&shot, &raw(quality, 16, 512)), truth, 0.02, 1.1 * truth);
    }
    tally.finish();
}

/// Of all that is in a narrow view 64 pixels wide.
fn flux_lux(picture: &Picture, fov_deg: f64) -> f64 {
    let pixel = tan(f64::to_radians(fov_deg / 2.0)) / 32.0;
    picture.luminance.iter().sum::<f64>() * pixel * pixel
}

/// From the south pole, Sirius is always as high as it is far south.
const SIRIUS: &str = "moon: none\nlocation: {latitude_deg: -90, date: 2000-06-21}\ntime_of_day: '00:00'\n\
                      render: {size: [64, 64], samples: 4}";

fn facing_sirius(keys: &str) -> (Shot, f64) {
    let dome = Shot::new(&format!("{SIRIUS}\n{VACUUM}")).picture(&format!("{DOME} --size 720x360 --samples 1"));
    let ([x, _], _) = dome.pixels().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let azimuth = (x as f64 + 0.5) / 2.0 - 180.0;
    (
        Shot::new(&format!("{SIRIUS}\n{keys}\ncamera: {{azimuth_deg: {azimuth}, elevation_deg: 16.72, fov_x_deg: 1}}")),
        azimuth,
    )
}

#[test]
fn a_star_is_steady_under_a_pan_and_keeps_its_light_in_a_trail() {
    let (shot, azimuth) = facing_sirius(&format!("{VACUUM}\nstars: {{milky_way: 0}}"));
    let (mut tally, truth) = (Tally::default(), 2.54e-6 * libm::exp10(0.4 * 1.44));
    let mut squares = Vec::new();
    for step in 0..4 {
        let picture = shot.picture(&format!("--set camera.azimuth_deg={}", azimuth + f64::from(step) / 256.0));
        tally.agrees(&format!("step {step}"), Estimate::exact(flux_lux(&picture, 1.0)), truth, 0.02, 1.05 * truth);
        squares.push(picture.luminance.iter().map(|value| value * value).sum::<f64>());
    }
    // A tone curve would show a star that is sharper at some places than at others.
    let swing = squares.iter().fold(0.0_f64, |most, square| most.max((square / squares[0] - 1.0).abs()));
    tally.holds(swing < 0.1, format!("its sharpness swings by {swing:.3}"));

    let trail = shot.picture("--set stars.trail_s=60");
    tally.agrees("in a trail", Estimate::exact(flux_lux(&trail, 1.0)), truth, 0.02, 1.05 * truth);
    let columns: Vec<f64> = (0..64).map(|x| trail.area(x..x + 1, 0..64).iter().sum()).collect();
    let length = columns.iter().sum::<f64>() / columns.iter().copied().fold(0.0, f64::max);
    let expected = 60.0 * 360.0 / 86_164.0 * cos(16.72_f64.to_radians()) * 64.0;
    tally.agrees("its length in pixels", Estimate::exact(length), expected, 0.03, 1.1 * expected);
    tally.finish();
}

#[test]
fn air_and_cloud_dim_a_star() {
    let lux = |keys: &str| {
        let (shot, _) = facing_sirius(&format!("sun: none\nground: {{albedo: 0}}\nstars: {{milky_way: 0}}\n{keys}"));
        flux_lux(&shot.picture("--samples 64"), 1.0)
    };
    let mut tally = Tally::default();
    let hazy = |depth| {
        format!("atmosphere: {{airglow: 0, angstrom_exponent: 0, aerosol_albedo: 0, aerosol_optical_depth: {depth}}}")
    };
    let through = libm::exp(-0.2 / sin(16.77_f64.to_radians()));
    tally.agrees("haze", Estimate::exact(lux(&hazy(0.2)) / lux(&hazy(0.0))), through, 0.02, 1.06 * through);
    let slab =
        "atmosphere: none\nvolumes: [{box_m: [[-900, 100, -900], [900, 110, 900]], extinction_per_m: 0.02, albedo: 0}]";
    tally.agrees("cloud", Estimate::exact(lux(slab) / lux("atmosphere: none")), through, 0.02, 1.06 * through);
    tally.finish();
}

#[test]
fn an_eclipse_takes_as_much_from_the_ground_as_from_the_disc() {
    let mut tally = Tally::default();
    for (apart_deg, least, most) in [(0.7, 0.999, 1.001), (0.25, 0.4, 0.7), (0.0, 0.0, 1e-4)] {
        let shot = Shot::new(&format!(
            "atmosphere: none\nstars: none\nground: {{albedo: 1}}\n\
             sun: {{azimuth_deg: 0, elevation_deg: 30, illuminance_lux: 100000, angular_diameter_deg: 0.45}}\n\
             moon: {{azimuth_deg: 0, elevation_deg: {}, age_days: 0}}\ncamera: {{elevation_deg: 30, fov_x_deg: 1}}",
            30.0 + apart_deg
        ));
        let seen = flux_lux(&shot.picture("--size 64x64 --samples 1"), 1.0) / 1e5;
        let lit = level(&shot, &format!("{DOWN} {}", raw("production", 4, 16))).mean * PI / 0.5 / 1e5;
        tally.holds(
            (least..most).contains(&lit) && (seen - lit).abs() < 0.01,
            format!("{apart_deg}°: {seen} seen, {lit} lit"),
        );
    }
    tally.finish();
}

#[test]
fn refraction_shows_a_flattened_sun_that_has_set() {
    let shot = Shot::new(
        "sun: {azimuth_deg: 0, elevation_deg: -0.29, angular_diameter_deg: 0.53}\nmoon: none\n\
         atmosphere: {aerosol_optical_depth: 0}\ncamera: {position_m: [0, 0.1, 0], elevation_deg: 0.2, fov_x_deg: 0.7}",
    );
    let extent = |flags: &str| {
        let picture = shot.picture(&format!("--size 96x96 --samples 1 {flags}"));
        let disc: Vec<_> = picture.pixels().filter(|pixel| pixel.1 > 2e5).map(|pixel| pixel.0).collect();
        [0, 1].map(|axis| {
            let places = disc.iter().map(|place| place[axis]);
            places.clone().max().zip(places.min()).map_or(0.0, |(last, first)| (last + 1 - first) as f64)
        })
    };
    let [width, height] = extent("");
    assert!((width - 73.0).abs() < 3.0 && (0.8..0.88).contains(&(height / width)), "{width} by {height}");
    assert_eq!(extent("--set atmosphere.refraction=0"), [0.0; 2]);
}

#[test]
fn a_rendered_sky_lights_the_ground_again_as_a_map() {
    let ground = "moon: none\nstars: none\nground: {albedo: 0.2}";
    let real = Shot::new(&format!("{ground}\nsun: {{azimuth_deg: 70, elevation_deg: 15}}"));
    let truth = level(&real, &format!("{DOWN} {}", raw("production", 8, 64))).mean;
    let probe = real.picture(&format!("{DOME} --size 256x128 --samples 4"));
    let mapped = Shot::new(&format!("{ground}\n{VACUUM}\nenvironment: {{file: sky.exr}}"));
    fs::write(mapped.folder().join("sky.exr"), &probe.file).unwrap();
    let mut tally = Tally::default();
    for quality in QUALITIES {
        tally.agrees(quality, level(&mapped, &format!("{DOWN} {}", raw(quality, 8, 64))), truth, 0.02, 1.06 * truth);
    }
    let again = |flags: &str| mapped.picture(&format!("{DOME} --size 256x128 --samples 1 {flags}"));
    let [sky, seen, hidden] =
        [probe, again(""), again("--set environment.visible=false")].map(|dome| mean(dome.area(20..60, 10..55)));
    tally.agrees("the sky", Estimate::exact(seen), sky, 0.01, 1.03 * sky);
    tally.holds(hidden == 0.0, format!("hidden, it is {hidden}"));
    tally.finish();
}

#[test]
fn sky_light_scales_the_light_on_the_ground_and_leaves_the_sky() {
    let shot = Shot::new("sun: {elevation_deg: -1.5}\nmoon: none\ncamera: {elevation_deg: 40}");
    let mut tally = Tally::default();
    for quality in QUALITIES {
        for (view, factor, near_miss) in [(DOWN, 3.0, 2.5), ("", 1.0, 1.2)] {
            let at = |strength| {
                level(&shot, &format!("{view} {} --set look.sky_light.strength={strength}", raw(quality, 8, 512)))
            };
            tally.agrees(
                &format!("{quality} {view}"),
                Estimate::exact(at(3).mean / at(1).mean),
                factor,
                0.03,
                near_miss,
            );
        }
    }
    tally.finish();
}

#[test]
fn noon_to_night_has_no_step_and_night_is_shown_dark() {
    let shot = Shot::new(
        "frames: 1-121\nmoon: {azimuth_deg: 180, elevation_deg: 20, age_days: 5}\ncamera: {elevation_deg: 50}\n\
         stars: {speed: 0}\ntracks: {sun.elevation_deg: {1: 8, 121: -22}}",
    );
    let frames = shot.run("--size 4x4 --samples 256").frames;
    let sky = |frame: &Picture| mean(&frame.luminance);
    let kink = |stops: Vec<f64>| stops.windows(3).map(|s| (s[0] - 2.0 * s[1] + s[2]).abs()).fold(0.0, f64::max);
    let metered = kink(frames.iter().map(|frame| libm::log2(frame.white_cd_m2)).collect());
    let mut lit: Vec<f64> = frames.iter().map(|frame| libm::log2(sky(frame))).collect();
    assert!(metered < 0.1 && kink(lit.clone()) < 0.1, "kinks of {metered} and {} stops", kink(lit));
    lit[60..].iter_mut().for_each(|stops| *stops += 0.2);
    assert!(kink(lit) > 0.1);

    let shown = |frame: &Picture| sky(frame) / frame.white_cd_m2;
    assert!(shown(&frames[120]) < 0.4 * shown(&frames[0]), "{} against {}", shown(&frames[120]), shown(&frames[0]));
    let limits = "--set camera.metering.min_ev100=2 --set camera.metering.max_ev100=9";
    let limited = shot.run(&format!("--size 1x1 --samples 1 --frames 1,121 {limits}")).frames;
    assert_eq!([0, 1].map(|frame| (limited[frame].white_cd_m2 / 1.2).round()), [512.0, 4.0]);
}

#[test]
#[ignore = "slow"]
fn long_the_aurora_stands_between_its_heights_and_moves_smoothly() {
    // From far away in space, level with the display, so that rows are heights. The arcs reach 900 km poleward, where the
    // planet's curve would lower them by 60 km, so they are brought over the origin.
    let shot = Shot::new(&format!(
        "{VACUUM}\nmoon: none\nstars: none\nground: none\naurora: {{distance_m: 0, intensity: 1}}\nframes: 1-240\n\
         camera: {{position_m: [0, 250000, 4e7], elevation_deg: 0, fov_x_deg: 0.7162}}"
    ));
    let rows = |flags: &str| {
        let picture =
            shot.picture(&format!("--size 50x50 --samples 1 --frames 1 --set aurora.distance_m=-4e5 {flags}"));
        (0..50).map(|y| (495.0 - 10.0 * y as f64, mean(picture.area(15..35, y..y + 1)))).collect::<Vec<_>>()
    };
    let peak = |rows: &[(f64, f64)]| *rows.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let [green, red] = ["red", "green"]
        .map(|other| rows(&format!("--set aurora.{other}=0 --set aurora.violet=0 --set aurora.pink=0")));
    assert!((90.0..125.0).contains(&peak(&green).0) && (190.0..260.0).contains(&peak(&red).0), "{green:?} {red:?}");
    assert!(green[..4].iter().chain(&red[..4]).all(|row| row.1 < 0.01 * peak(&red).1));

    let below = "--size 96x54 --samples 1 --set camera.position_m=[0,2,200000] --set camera.elevation_deg=30 --set camera.fov_x_deg=80";
    let frames = shot.run(&format!("{below} --frames 1,2,3,240")).frames;
    let [next, second, late] = [1, 2, 3].map(|frame| mean_square_difference(&frames[0], &frames[frame]).sqrt());
    // Motion doubles with time, where flicker would not.
    assert!((1.8..2.1).contains(&(second / next)) && late > 10.0 * next, "{next}, {second}, {late}");
}
