//! Lightning through the real binary.

use std::f64::consts::PI;

use crate::common::tally::Tally;
use crate::common::{Estimate, Picture, Shot, mean};

const DARK: &str = "sun: none\nmoon: none\nstars: none\natmosphere: none\nclouds: []";
/// 100 m long, level with the camera and 5 km away.
const FAR_BOLT: &str =
    "events: {lightning: [{frame: 1, from_m: [0, 52, -5000], to_m: [0, -48, -5000], physical: true, strokes: 1}]}";

/// At the camera, for a square view this many degrees wide.
fn lux(picture: &Picture, fov_deg: f64) -> f64 {
    let side = 2.0 * libm::tan(fov_deg.to_radians() / 2.0);
    mean(&picture.luminance) * side * side
}

#[test]
#[ignore = "slow"]
fn long_a_bolt_gives_the_light_that_it_shows_even_through_a_thick_cloud_and_in_a_mirror() {
    let shot = |yaml: &str| {
        Shot::new(&format!("{DARK}\nground: none\ncamera: {{elevation_deg: 0, fov_x_deg: 9}}\n{FAR_BOLT}\n{yaml}"))
    };
    let (truth, mut tally) = (lux(&shot("").picture("--size 48x48 --samples 1"), 9.0), Tally::default());
    // 2,000 cd s/m along 135 m, in a 48th of a second, and as much again at most from branches and afterglow.
    let least = 2000.0 * 135.0 * 48.0 / 25e6;
    tally.holds((least..2.0 * least).contains(&truth), format!("{truth} lux against {least}"));
    for quality in ["reference", "production"] {
        let flags = format!("--size 32x32 --samples 128 --quality {quality}");
        let behind = format!("{flags} --set camera.azimuth_deg=180");
        let wall = "{box_m: [[-9, -9, 5], [9, 9, 6]], material: {color: 0.5, roughness: 1, ior: 1}}";
        let lit = mean(shot(&format!("objects: [{wall}]")).picture(&behind).luminance) * PI / 0.5;
        tally.agrees(&format!("a wall at {quality}"), Estimate::exact(lit), truth, 0.02, 1.1 * truth);
        // Wider than the wall, or the bolt's ends would light its rim.
        let screen = "{box_m: [[-12, -12, -6], [12, 12, -5]], material: {color: 0}}";
        let shaded = shot(&format!("objects: [{wall}, {screen}]")).picture(&behind);
        tally.holds(mean(shaded.luminance) == 0.0, "a shadow".into());

        let mirror = "objects: [{box_m: [[-9, -9, 5], [9, 9, 6]], material: {color: 1, metallic: 1, roughness: 0.06}}]";
        tally.agrees(
            &format!("a mirror at {quality}"),
            Estimate::exact(lux(&shot(mirror).picture(&behind), 9.0)),
            truth,
            0.05,
            1.2 * truth,
        );

        // A round cloud that absorbs nothing lets all the light out, evenly, after some thirty scatterings.
        let cloud = shot("volumes: [{sphere: {centre_m: [0, 2, -5000], radius_m: 350}, extinction_per_m: 0.04}]")
            .picture(&format!("--size 32x32 --samples 1024 --quality {quality}"));
        tally.agrees(&format!("a cloud at {quality}"), Estimate::exact(lux(&cloud, 9.0)), truth, 0.08, 1.25 * truth);
    }
    tally.finish();
}

#[test]
fn flashes_come_from_a_lone_storm_and_not_from_the_clear_sky() {
    let shot = Shot::new(
        "frames: 1-100
weather: {lightning_per_minute: 200}
clouds:
  - {type: cumulus, coverage: 0.2}
  - {type: cumulonimbus, coverage: 0, heroes: [{position_m: [3000, -20000], width_m: 8000}, {position_m: [0, 30000], width_m: 8000}]}
events: {lightning: [{frame: 1}]}",
    );
    let events: Vec<serde_json::Value> = serde_json::from_str(&shot.say("export events shot.yaml").unwrap()).unwrap();
    let distances_m: Vec<f64> = events
        .iter()
        .filter(|event| event["event"] == "flash")
        .map(|flash| flash["distance_m"].as_f64().unwrap())
        .collect();
    assert!(distances_m.len() > 5 && distances_m.iter().all(|&distance_m| distance_m > 12_000.0), "{distances_m:?}");
    assert!(distances_m[0] < 22_000.0, "the keyed flash is in view");
}

#[test]
fn a_flash_with_only_a_frame_strikes_in_view_and_reads_at_any_exposure() {
    let views = [
        "elevation_deg: 40",
        "elevation_deg: -30, position_m: [9e4, 900, 0]",
        "fov_x_deg: 8, elevation_deg: 1, azimuth_deg: 200",
        "shutter_deg: 0",
        "projection: latlong",
    ];
    for (index, view) in views.into_iter().enumerate() {
        let (ev100, intensity) = (5 * index as i32 - 5, if index == 3 { 1.0 } else { 0.0 });
        let yaml = format!(
            "{DARK}\ncamera: {{{view}, ev100: {ev100}}}\nweather: {{intensity: {intensity}}}\nevents: {{lightning: [{{frame: {index}}}]}}"
        );
        let picture = Shot::new(&yaml)
            .picture(&format!("--frames {index} --size 96x54 --quality draft --samples 1 --layers light_bolt"));
        let bright = picture.layer("light_bolt.").iter().filter(|&&light| light > 0.5 * picture.white_cd_m2).count();
        assert!(bright >= 5, "{bright} bright pixels with {view}");
    }
}

#[test]
fn a_flash_leaves_the_meter_and_the_frame_before_alone() {
    let yaml = "frames: 1-2\nrender: {size: [32, 18], quality: draft, samples: 2}\nsun: {elevation_deg: -4}\nclouds: [{type: flat}]\ncamera: {shutter_deg: 360}";
    let [calm, stormy] = ["", "events: {lightning: [{frame: 2, from_m: [0, 9000, -9000]}]}"]
        .map(|events| Shot::new(&format!("{yaml}\n{events}")).run("").frames);
    assert!(calm[0].luminance == stormy[0].luminance && calm[1].white_cd_m2 == stormy[1].white_cd_m2);
    assert!(mean(&stormy[1].luminance) > 1.2 * mean(&calm[1].luminance));
}

#[test]
fn a_stroke_freezes_the_rain() {
    let yaml = "camera: {position_m: [0, 50, 0], elevation_deg: 0, fov_x_deg: 10}\nweather: {intensity: 0.7, wind: {speed_m_s: 0}}";
    let elongation = |light: &str| {
        let picture = Shot::new(&format!("{DARK}\n{yaml}\n{light}"))
            .picture("--size 128x128 --quality draft --samples 1 --layers precipitation");
        let drops = picture.layer("precipitation.");
        let contrast = |step: usize| mean(drops.iter().zip(&drops[step..]).map(|(a, b)| (a - b) * (a - b))).sqrt();
        contrast(1) / contrast(128)
    };
    let steady = elongation("lamps: [{position_m: [300, 200, -500], intensity_cd: 1e6}]");
    let flashed = elongation("events: {lightning: [{frame: 1, from_m: [300, 400, -500], strokes: 1}]}");
    assert!(steady > 3.0 && flashed < 1.6, "{steady} by a lamp and {flashed} by a stroke");
}

#[test]
fn a_storm_flashes_at_its_rate_and_mostly_in_the_cloud() {
    let shot = Shot::new(&format!(
        "{DARK}\nframes: 1-600\nfps: 2\ntracks: {{weather.lightning_per_minute: [{{frame: 1, value: 60, ease: step}}, {{frame: 481, value: 0}}]}}"
    ));
    let frames = shot.probe("");
    let starts = |line: &serde_json::Value| {
        line["lightning"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|flash| flash["frame"] == line["frame"])
            .cloned()
            .collect::<Vec<_>>()
    };
    let flashes: Vec<_> = frames.iter().flat_map(starts).collect();
    let grounded = flashes.iter().filter(|flash| flash["kind"] == "ground").count();
    assert!((200..280).contains(&flashes.len()) && (40..80).contains(&grounded), "{grounded} of {}", flashes.len());
    assert!(flashes.iter().all(|flash| flash["frame"].as_i64() < Some(481)));
    assert_eq!(shot.probe("--frames 300-320"), frames[299..320]);
}
