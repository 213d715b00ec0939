//! Rain, snow and hail through the real binary: the streaks, the medium beyond them, and where they fall.

use std::f64::consts::PI;
use std::ops::Range;

use crate::common::tally::{Tally, raw};
use crate::common::{Estimate, Picture, Shot, mean};

/// Under a white sky alone, in a calm.
fn shot(weather: &str, yaml: &str) -> Shot {
    let sky = "sun: none\nmoon: none\nstars: none\natmosphere: none\nenvironment: {luminance_cd_m2: 1}";
    let clouds = if yaml.contains("clouds:") { "" } else { "clouds: []" };
    Shot::new(&format!("{sky}\n{clouds}\nweather: {{wind: {{speed_m_s: 0}}, snow_cover: 0, {weather}}}\n{yaml}"))
}

const FLAGS: &str = "--quality draft --samples 2 --layers precipitation,clouds";

/// Each patch of touching pixels that is clear of the edges: the pixels that it hides, and its length down the image.
fn streaks(picture: &Picture) -> Vec<[f64; 2]> {
    let ([width, height], mut left) = (picture.size, picture.channels["precipitation.A"].clone());
    let mut found = Vec::new();
    for first in 0..left.len() {
        let (mut open, mut moments, mut is_cut) = (vec![first], [0.0; 3], false);
        while let Some(i) = open.pop() {
            let (opacity, x, y) = (std::mem::take(&mut left[i]), i % width, i / width);
            if opacity > 0.0 && (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
                is_cut = true;
            } else if opacity > 0.0 {
                moments =
                    [moments[0] + opacity, moments[1] + opacity * y as f64, moments[2] + opacity * (y * y) as f64];
                open.extend([i - 1, i + 1, i - width, i + width]);
            }
        }
        if moments[0] > 0.0 && !is_cut {
            let middle = moments[1] / moments[0];
            found.push([moments[0], (12.0 * (moments[2] / moments[0] - middle * middle)).sqrt()]);
        }
    }
    found
}

#[test]
fn a_streak_is_as_long_as_its_drop_falls_while_the_shutter_is_open() {
    // Rain comes only through a slit 10 m away, where a pixel is 2.5 mm. It is thinned, so that streaks seldom touch.
    let slit = shot(
        "intensity: 0.8, precipitation: {eaves: 0, variation: 0, density: 0.1}",
        "camera: {elevation_deg: 0, fov_x_deg: 5.725}
objects: [{box_m: [[-99, 4, -9.6], [99, 4.1, 9]]}, {box_m: [[-99, 4, -2000], [99, 4.1, -10.4]]}]",
    );
    for (shutter_deg, shutter_s) in [(180, 1.0 / 48.0), (72, 1.0 / 120.0)] {
        let picture = slit.picture(&format!("{FLAGS} --size 400x400 --set camera.shutter_deg={shutter_deg}"));
        let ratio = |[pixels, length]: [f64; 2]| {
            let diameter_mm = 2.5 * (4.0 * pixels / PI).sqrt();
            length * 2.5e-3 / ((9.65 - 10.3 * libm::exp(-0.6 * diameter_mm)) * shutter_s)
        };
        let mut ratios: Vec<f64> = streaks(&picture).into_iter().map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let median = ratios[ratios.len() / 2];
        assert!(ratios.len() > 50 && (median - 1.0).abs() < 0.05, "{median} from {} streaks", ratios.len());
    }
}

#[test]
fn specks_and_medium_together_hide_a_wall_as_the_rate_says_wherever_they_meet() {
    let mut tally = Tally::default();
    for (temperature_c, extinction_per_m) in
        [(10, 0.182e-3 * libm::pow(20.0, 0.63)), (-5, 1.9e-3 * libm::pow(20.0, 0.78))]
    {
        let weather = format!("intensity: 0.8, temperature_c: {temperature_c}, precipitation: {{variation: 0}}");
        let wall = shot(
            &weather,
            "camera: {position_m: [0, 50, 0], elevation_deg: 0, fov_x_deg: 14}\nobjects: [{box_m: [[-9, 40, -13], [9, 60, -12]]}]",
        );
        let mut drawn = Vec::new();
        for size in ["64x64", "420x420"] {
            let picture = wall.picture(&format!("{FLAGS} --size {size}"));
            let [near, far] = ["precipitation.A", "clouds.A"].map(|name| mean(&picture.channels[name]));
            let (depth, truth) = (near - libm::log(1.0 - far), 12.0 * extinction_per_m);
            tally.agrees(&format!("{temperature_c} °C at {size}"), Estimate::exact(depth), truth, 0.08, 1.25 * truth);
            drawn.push(near);
        }
        tally.holds(drawn[1] > 1.15 * drawn[0], format!("finer pixels draw more specks: {drawn:?}"));
    }
    tally.finish();
}

#[test]
fn backlit_rain_is_bright_and_rain_against_the_sky_is_almost_gone() {
    let rain = shot(
        "intensity: 0.8",
        "camera: {position_m: [0, 500, 0], elevation_deg: 25, fov_x_deg: 20}\nground: {albedo: 1}\nlamps: [{position_m: [0, 9, 0], intensity_cd: 0}]",
    );
    let drops = |flags: &str| {
        let picture = rain.picture(&format!("{FLAGS} --size 64x64 {flags}"));
        mean(picture.layer("precipitation.")) / mean(&picture.channels["precipitation.A"])
    };
    let lamp = |z: i32| drops(&format!("--set lamps.0.intensity_cd=1e6 --set lamps.0.position_m=[0,560,{z}]"));
    let (even, behind, in_front) = (drops(""), lamp(-100), lamp(100));
    assert!((even - 1.0).abs() < 0.1 && behind - even > 20.0 * (in_front - even), "{even}, {behind}, {in_front}");
    assert!((drops("--set weather.precipitation.brightness=3") / even - 3.0).abs() < 1e-3);
}

#[test]
fn it_rains_under_the_cloud_that_sheds_it_unless_it_evaporates() {
    let storm = shot(
        "intensity: 0.8",
        "camera: {position_m: [0, 100, 0], elevation_deg: 0, fov_x_deg: 90}
clouds: [{type: cumulonimbus, coverage: 0, base_m: 2000, heroes: [{position_m: [0, -15000], width_m: 8000}]}]",
    );
    // The row just above the horizon passes under the cloud.
    let low = |flags: &str| {
        let picture = storm.picture(&format!("{FLAGS} --size 60x40 {flags}"));
        assert!(picture.channels["precipitation.A"].iter().all(|&opacity| opacity == 0.0));
        [0..10, 27..33].map(|columns| mean(&picture.opacity[19 * 60..][columns]))
    };
    let ([beside, under], virga) = (low(""), "--set weather.precipitation.virga=0.8");
    assert!(beside < 0.01 && under > 0.9 && low(virga)[1] < 0.05, "{beside}, {under}");
    let weather = &storm.probe(virga)[0]["weather"];
    assert!(weather["precipitation"] == "none" && weather["wetness"] == 0.0);
}

#[test]
fn a_roof_keeps_all_of_it_out_and_drips_from_its_eave_and_a_wall_does_not() {
    // The view is 4 m wide at the eave, which is 2 m up. The rain itself is left out.
    let yaml = "camera: {position_m: [0, 1, 0], elevation_deg: 0, fov_x_deg: 22.6}
objects: [{box_m: [[-3, 2, -12], [-0.2, 2.1, -10]]}, {box_m: [[0.2, 0, -12], [3, 2.1, -10]]}]";
    let halves = |shot: Shot| {
        let picture = shot.picture(&format!("{FLAGS} --size 80x40"));
        [2..34, 46..78].map(|columns| {
            mean(picture.channels["precipitation.A"].chunks(80).flat_map(|row| row[columns.clone()].to_vec()))
        })
    };
    let [eave, wall] = halves(shot("intensity: 0.8, precipitation: {density: 0}", yaml));
    assert!((4e-4..1.6e-3).contains(&eave) && wall == 0.0, "{eave} and {wall}");

    let hall = "camera: {elevation_deg: 0, fov_x_deg: 3}\nobjects: [{box_m: [[-50, 9, -90], [50, 10, 50]]}, {box_m: [[-9, 0, -41], [9, 9, -40]]}]";
    let inside = shot("intensity: 0.9, temperature_c: 1, precipitation: {hail: 0.5}", hall)
        .picture(&format!("{FLAGS} --size 32x32"));
    assert!(inside.opacity.iter().chain(&inside.channels["precipitation.A"]).all(|&opacity| opacity == 0.0));
}

#[test]
fn a_line_of_drips_has_as_many_drops_in_the_air_as_its_rate_says() {
    let line = shot(
        "intensity: 0",
        "frames: 1-61x20\ncamera: {position_m: [0, 1, 0], elevation_deg: 0, fov_x_deg: 22.62}
drips: [{from_m: [-1, 2, -9], to_m: [1.5, 2, -9], spacing_m: 0.02, per_second: 10}]",
    );
    // A pixel is 45 mm wide there. The top 46 rows end 1.72 m below the line, above the splashes.
    let of_seed = |seed| line.run(&format!("{FLAGS} --size 80x60 --set weather.precipitation.seed={seed}")).frames;
    let frames: Vec<Picture> = (1..=6).flat_map(of_seed).collect();
    let hidden_m2 = |columns: Range<usize>| {
        let of_frame = |frame: &Picture| {
            let rows = frame.channels["precipitation.A"].chunks(80).take(46);
            rows.flat_map(|row| &row[columns.clone()]).sum::<f64>() * 0.045 * 0.045
        };
        mean(frames.iter().map(of_frame))
    };
    // There are 125 spouts, whose drops are from 3 to 5 mm wide.
    let (drops, mean_square_mm2) = (125.0 * 10.0 * (2.0 * 1.72 / 9.81_f64).sqrt(), 49.0 / 3.0);
    let (truth, mut tally) = (drops * PI / 4.0 * mean_square_mm2 * 1e-6, Tally::default());
    // A few spouts carry most of the water, so one seed's total varies by 7% with their luck.
    tally.agrees("under the line", Estimate::exact(hidden_m2(16..75)), truth, 0.1, 0.8 * truth);
    tally.holds(hidden_m2(0..16) + hidden_m2(75..80) == 0.0, "beside it".into());
    tally.finish();
}

#[test]
fn a_gale_lifts_the_snow_that_lies() {
    let field =
        Shot::new("clouds: []\nweather: {snow_cover: 1, temperature_c: -9}\ncamera: {elevation_deg: -3, fov_x_deg: 3}");
    let haze = |flags: &str| {
        mean(field.picture(&format!("{FLAGS} --size 16x16 --set weather.wind.speed_m_s={flags}")).opacity)
    };
    assert!(haze("6") == 0.0 && haze("20") > 0.3 && haze("20 --set weather.temperature_c=1") == 0.0);
}

#[test]
fn production_has_the_references_rain() {
    let shot = Shot::new(
        "clouds: []\nweather: {intensity: 0.6, wetness: 0}\nsun: {azimuth_deg: 180, elevation_deg: 25}\ncamera: {elevation_deg: 10, fov_x_deg: 25}",
    );
    let [reference, production] =
        ["reference", "production"].map(|quality| shot.picture(&raw(quality, 24, 256)).luminance);
    let errors: Vec<f64> =
        production.iter().zip(&reference).map(|(ours, truth)| 1.0 + (ours - truth) / mean(&reference)).collect();
    let mut tally = Tally::default();
    tally.agrees("sunlit rain", Estimate::of(&errors), 1.0, 0.03, 1.08);
    tally.finish();
}
