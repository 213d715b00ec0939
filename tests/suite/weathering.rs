//! Wetness and snow through the real binary: where they lie, and when.

use serde_json::Value;

use crate::common::{Picture, Shot, mean};

fn probe(yaml: &str, flags: &str) -> Vec<Value> {
    Shot::new(&format!("clouds: []\n{yaml}")).probe(flags)
}

fn at(yaml: &str, point: &str, key: &str) -> f64 {
    probe(yaml, &format!("--at={point}"))[0]["at"][key].as_f64().unwrap()
}

#[test]
fn a_wall_has_a_lee_and_caps_and_masks_hold() {
    let yaml = "weather: {intensity: 0.8, wind: {speed_m_s: 15, from_deg: 270}}
objects:
  - {box_m: [[0, 0, -20], [0.2, 4, 20]]}
  - {name: oilcloth, box_m: [[40, 0, -1], [42, 1, 1]], material: {max_wetness: 0.25}}
  - {box_m: [[60, 0, 1], [62, 3, 3]]}
masks: [{type: ellipse, centre_m: [60, 0], ceiling_m: 2}, {type: gradient, centre_m: [0, -200], size_m: [1, 100]}]";
    for key in ["rain", "wind", "wetness"] {
        assert!(at(yaml, "-1,0.1,0", key) > 0.4 && at(yaml, "2,0.1,0", key) == 0.0, "{key}");
    }
    assert_eq!(probe(yaml, "--at=41,2,0")[0]["at"]["object"], "oilcloth");
    for (point, wetness) in [("41,2,0", 0.25), ("58,1,0", 0.0), ("61,4,2", 1.0), ("9,1,-200", 0.5), ("9,1,-300", 0.0)] {
        assert!((at(yaml, point, "wetness") - wetness).abs() < 0.01, "at {point}");
    }
}

#[test]
fn snow_starts_where_it_is_told_builds_up_and_melts_into_wet_ground() {
    let yaml = "frames: 1-13\nweather: {start: {snow_depth_m: 0.02}}
tracks:
  time_of_day: {1: '06:00', 13: '18:00'}
  weather.intensity: [{frame: 1, value: 0.5, ease: step}, {frame: 3, value: 0}]
  weather.temperature_c: [{frame: 1, value: -5, ease: step}, {frame: 6, value: 8}]";
    let frames = probe(yaml, "");
    let value = |frame: usize, key: &str| frames[frame - 1]["weather"][key].as_f64().unwrap();
    assert_eq!(frames[0]["weather"]["precipitation"], "snow");
    assert!((value(1, "snow_depth_m") - 0.02).abs() < 1e-4 && (value(3, "snow_depth_m") - 0.059).abs() < 0.002);
    assert!(value(6, "snow_depth_m") == value(3, "snow_depth_m") && value(6, "wetness") == 0.0);
    assert!(value(7, "wetness") > 0.8 && value(9, "snow_cover") == 0.0 && value(13, "wetness") < 0.2);
    assert_eq!(probe(yaml, "--frames 7"), frames[6..7]);
}

/// Under a white sky alone, so that a pixel is an albedo.
fn plan(yaml: &str, flags: &str) -> Picture {
    let sky = "sun: none\nmoon: none\nstars: none\natmosphere: none\nenvironment: {luminance_cd_m2: 1}\nground: {albedo: 0.2}";
    Shot::new(&format!("{sky}\n{yaml}")).picture(&format!("--size 40x40 --samples 16 --quality reference {flags}"))
}

/// It sees 4 m square, and a pixel is 10 cm.
const ABOVE: &str = "camera: {position_m: [0, 200, 0], elevation_deg: -90, fov_x_deg: 1.146}";

#[test]
fn snow_stands_above_a_box_with_round_shoulders() {
    // From the side, 1 m square. The box is black and the sky is 1.
    let yaml = "camera: {position_m: [0, 1, 40], elevation_deg: 0, fov_x_deg: 1.432}\nweather: {snow_depth_m: 0.2}
objects: [{box_m: [[-0.4, 0.9, -0.4], [0.4, 1, 0.4]], material: {color: 0}}]\nmasks: [{size_m: [900, 900], ceiling_m: 0.5}]";
    let picture = plan(yaml, "--set ground.albedo=0");
    let height =
        |column: usize| picture.area(column..column + 1, 0..17).iter().filter(|&&light| light < 0.93).count() + 3;
    assert!((7..=10).contains(&height(20)) && height(4) < height(20) - 1, "{} and {}", height(20), height(4));
    assert_eq!(height(1), 3);
}

#[test]
fn paths_and_moving_objects_leave_trails_up_to_where_they_are() {
    let yaml = format!(
        "{ABOVE}\nframes: 1-21\nweather: {{snow_cover: 0.55}}
trails: [{{points: [{{at_m: [-2, -1], frame: 1}}, {{at_m: [2, -1], frame: 21}}], width_m: 0.6, depth: 1}}]
objects: [{{box_m: [[-0.1, 0, 0.7], [0.1, 0.1, 1.3]]}}]
tracks: {{objects.0.position_m: {{1: [-2, 0, 0], 21: [2, 0, 0]}}}}"
    );
    let picture = plan(&yaml, "--frames 11");
    for rows in [8..12, 28..32] {
        let [behind, ahead] = [2..16, 25..40].map(|columns| mean(picture.area(columns, rows.clone())));
        assert!(behind < 0.24 && ahead > 0.3, "{behind} behind and {ahead} ahead");
    }
}

#[test]
fn water_darkens_by_porosity_and_rings_only_in_the_rain() {
    let darkening = |porosity: f64| {
        let yaml = format!("{ABOVE}\nobjects: [{{plane_m: [9, 9], material: {{porosity: {porosity}}}}}]");
        let [dry, wet] = [0, 1].map(|wetness| mean(plan(&yaml, &format!("--set weather.wetness={wetness}")).luminance));
        wet / dry
    };
    assert!((0.65..0.75).contains(&darkening(0.5)) && darkening(0.0) > 0.93 && darkening(1.0) < 0.5);

    let pond = Shot::new(
        "clouds: []\nwater: {waves: 0, color: 0}\nsun: {azimuth_deg: 0, elevation_deg: 50}
camera: {position_m: [0, 1, 0], elevation_deg: -38, fov_x_deg: 10}",
    );
    let glitter = |intensity: f64| {
        mean(pond.picture(&format!("--size 48x48 --samples 16 --set weather.intensity={intensity}")).luminance)
    };
    assert!(glitter(0.8) > 1.5 * glitter(0.0), "{} against {}", glitter(0.8), glitter(0.0));
}

#[test]
fn dry_ice_lies_on_a_table_and_not_under_it() {
    let shot = Shot::new(
        "atmosphere: none\ncamera: {position_m: [0, 2, 40], elevation_deg: 0, fov_x_deg: 2.864}
objects: [{box_m: [[-3, 1.95, -1], [3, 2, 1]]}]\nfog: [{type: dry_ice, depth_m: 0.2, patch: {radius_m: 9}}]",
    );
    let flags = "--size 20x20 --samples 8 --layers clouds";
    let (opacity, wide) = (shot.picture(flags).opacity, "--set objects.0.scale=[1,1,30]");
    let row = |opacity: &[f64], y: usize| mean(&opacity[20 * y..20 * y + 20]);
    assert!(row(&opacity, 9) > 0.9 && row(&opacity, 2) < 0.05, "{} and {}", row(&opacity, 9), row(&opacity, 2));
    // With the edges that it spills over beyond the pool, there is none below.
    assert!(row(&shot.picture(&format!("{flags} {wide}")).opacity, 16) < 0.05);
}

#[test]
fn a_height_map_stands_as_high_as_it_says() {
    let shot = Shot::new(
        "atmosphere: none\nenvironment: {luminance_cd_m2: 1}\nsun: none\nground: {albedo: 0}
terrain: {height_m: 100, forest: 0, height_map: {file: mesa.png, centre_m: [0, -1100], width_m: 200}}
camera: {elevation_deg: 5.6, fov_x_deg: 2}",
    );
    image::GrayImage::from_pixel(4, 4, [255].into()).save(shot.folder().join("mesa.png")).unwrap();
    let picture = shot.picture("--size 20x20 --samples 4");
    assert!(mean(picture.area(0..20, 0..7)) > 0.99 && mean(picture.area(0..20, 13..20)) < 0.4);
}

/// One shower, 4 km wide, that drifts east at 5 m/s from the origin.
const SHOWER: &str = "weather: {precipitation: {rate_mm_h: 20}, temperature_c: 15, wind: {speed_m_s: 5, from_deg: 270, shear_per_km: 0, veer_per_km: 0}}
clouds: [{type: cumulonimbus, coverage: 0, heroes: [{position_m: [0, 0], width_m: 4000}]}]
sun: {elevation_deg: 50}
";

fn wetness_at(shot: &Shot, frame: u32, [x_km, z_km]: [f64; 2]) -> f64 {
    shot.probe(&format!("--frames {frame} --at={},1,{}", 1e3 * x_km, 1e3 * z_km))[0]["at"]["wetness"].as_f64().unwrap()
}

#[test]
fn a_shower_leaves_a_wet_track_that_dries_behind_it() {
    // Frame 21 is twenty minutes on.
    let shot = Shot::new(&format!(
        "{SHOWER}frames: 1-21\ntracks:\n  time_of_day: {{1: '12:00', 21: '12:20'}}\n  cloud_drift_s: {{1: 0, 21: 1200}}"
    ));
    let [under, behind, long_ago, ahead, aside] =
        [[0.0, 0.0], [-10.0, 0.0], [-40.0, 0.0], [5.0, 0.0], [0.0, 5.0]].map(|place_km| wetness_at(&shot, 1, place_km));
    assert!(under > 0.95 && (0.5..0.95).contains(&behind) && long_ago < behind - 0.3, "{under}, {behind}, {long_ago}");
    assert_eq!([ahead, aside], [0.0; 2]);
    assert!(wetness_at(&shot, 21, [5.0, 0.0]) > 0.95 && wetness_at(&shot, 21, [-10.0, 0.0]) < behind - 0.05);

    // The picture agrees, and a saved state carries the track on.
    let from_above = "--frames 1 --size 8x8 --quality draft --layers wetness --set camera.elevation_deg=-90 --set camera.position_m=[-10000,2,0]";
    assert!((mean(shot.picture(from_above).channels["wetness.A"].iter().copied()) - behind).abs() < 0.05);
    shot.say("export state shot.yaml --frames 21 --out state.yaml").unwrap();
    let next = Shot::new(&format!("include: [{:?}]", shot.folder().join("state.yaml")));
    for place_km in [[-10.0, 0.0], [5.0, 0.0], [0.0, 5.0]] {
        assert!((wetness_at(&next, 1, place_km) - wetness_at(&shot, 21, place_km)).abs() < 1e-3, "{place_km:?}");
    }
}

#[test]
fn a_showers_track_does_not_depend_on_the_frames_that_came_before() {
    let shot = Shot::new(&format!(
        "{SHOWER}frames: 1-41\ntracks:\n  time_of_day: {{1: '12:00', 41: '12:40'}}\n  cloud_drift_s: {{1: 0, 41: 2400}}"
    ));
    let wetness = |frames: &str| -> Vec<Value> {
        let lines = shot.probe(&format!("--frames {frames} --at=-10000,1,0"));
        lines.iter().map(|line| line["at"]["wetness"].clone()).collect()
    };
    let alone = ["3", "4", "9", "20", "22"].map(wetness).concat();
    assert_eq!(wetness("3,4,9,20,22"), alone);
    assert!(alone.windows(2).all(|pair| pair[0] != pair[1]), "{alone:?}");
}

#[test]
fn a_field_of_showers_wets_the_ground_on_which_its_rain_is_drawn() {
    let shot = Shot::new(
        "weather: {precipitation: {rate_mm_h: 30, variation: 0}, wind: {speed_m_s: 0}, start: {wetness: 0}}\nframes: 1-2\nfps: 1
clouds: [{type: cumulonimbus, coverage: 0.3, base_m: 2500}]\ntracks: {time_of_day: {1: '12:00', 2: '12:05'}}
camera: {projection: orthographic, width_m: 40000, position_m: [0, 1000, 0], elevation_deg: -90}",
    );
    let picture = shot.picture("--frames 2 --size 48x48 --quality draft --layers wetness,clouds");
    let wetness = |is_raining: bool| {
        let pixels = picture.opacity.iter().zip(&picture.channels["wetness.A"]);
        mean(pixels.filter(|(veil, _)| if is_raining { **veil > 0.5 } else { **veil == 0.0 }).map(|(_, wet)| *wet))
    };
    assert!(
        wetness(true) > 0.7 && wetness(false) < 0.05,
        "{} under the rain, and {} beside it",
        wetness(true),
        wetness(false)
    );
}

#[test]
fn icicles_grow_under_a_dripping_eave_in_a_frost() {
    let length_m =
        |weather: &str| probe(&format!("weather: {{{weather}}}"), "")[0]["weather"]["icicles_m"].as_f64().unwrap();
    let freezing_rain = "temperature_c: -4, precipitation: {rate_mm_h: 2, form: rain}";
    assert!(length_m(freezing_rain) > 0.2 && length_m("temperature_c: -4") == 0.0 && length_m("intensity: 0.6") == 0.0);
    let hanging = |weather: &str| {
        let shot = Shot::new(&format!(
            "clouds: []\nweather: {{{weather}}}\nobjects: [{{box_m: [[-2, 2.2, -4], [2, 2.3, -2]]}}]\ncamera: {{position_m: [0, 2.2, 0], elevation_deg: 0, fov_x_deg: 40}}"
        ));
        let picture = shot.picture("--size 160x80 --quality draft --layers depth");
        picture.pixels().filter(|&(at, _)| at[1] > 41 && picture.at("depth.Z", at) < 4.5).count()
    };
    assert!(hanging(freezing_rain) > 10 && hanging(&format!("{freezing_rain}, icicles_m: 0")) == 0);
}
