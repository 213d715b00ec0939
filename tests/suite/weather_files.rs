//! Presets, saved states, exported tables and charts, through the real command.

use std::fs;

use serde_json::Value;

use crate::common::{Picture, Shot, mean, mean_square_difference};

fn with_files(yaml: &str, files: &[(&str, &str)]) -> Shot {
    let shot = Shot::new(yaml);
    for (name, text) in files {
        let path = shot.folder().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    shot
}

#[test]
fn presets_come_from_files_scenes_and_the_library_and_yield_to_the_file() {
    let files = [
        ("looks/base.yaml", "time_of_day: \"09:00\"\nweather: {include: damp}\ntracks: {weather.fog: {1: 0.25}}"),
        ("looks/damp.yaml", "intensity: 0.5\ntemperature_c: 4\nwind: {speed_m_s: 9}"),
        ("whole.yaml", "version: 1\nclouds: [{include: deck, base_m: 700}]\nweather: {intensity: 1}"),
        ("library/deck.yaml", "type: stratus\nbase_m: 100"),
    ];
    let shot = with_files("weather.temperature_c: 7\ninclude: looks/base.yaml\nclouds: {include: whole.yaml}", &files);
    let report: Value = serde_json::from_str(&shot.say("probe shot.yaml").unwrap()).unwrap();
    let paths = ["/time_of_day", "/weather/intensity", "/weather/temperature_c", "/weather/fog", "/clouds/0/base_m"];
    assert_eq!(paths.map(|path| report.pointer(path).unwrap().as_f64().unwrap()), [900.0, 0.5, 7.0, 0.25, 700.0]);
    assert_eq!(report["clouds"][0]["type"], "stratus");
    assert!(shot.say("probe shot.yaml --set clouds.0.include=deck").unwrap().contains(r#""base_m":100.0"#));

    for (yaml, message) in [
        ("weather: {include: lost}", "there is no lost beside this file, or in the library"),
        ("include: shot.yaml", "would include itself"),
        ("aurora: {include: whole.yaml}", "is a whole scene, with no aurora"),
        ("camera: {include: looks/damp}", "looks/damp.yaml:2: camera.temperature_c"),
    ] {
        let error = with_files(yaml, &files).say("check shot.yaml").unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

const VIEW: &str = "render: {size: [48, 27], quality: draft}\ncamera: {elevation_deg: 20, ev100: 12}";
const BUSY: &str = "
frames: 101-200
location: {latitude_deg: 50, date: 2025-10-26, time_zone: Europe/Paris}
clock: {speed: 9000}
aurora: {}
weather: {generator: {type: drift, seed: 3}, wind: {shear_per_km: 0.3}}
regions: [{generator: {type: seasons}, radius_m: 900}, {type: rain, position_m: [1500, 0], radius_m: 900}]
events: {weather: [{frame: 135, type: hail, duration_s: 1, hold_s: 0.5}]}
tracks: {cloud_phase: {101: 50, 150: 900}, regions.1.position_m: {101: [0, 0], 150: [4000, 0]}}";

/// The largest difference between two reports' numbers, as a share of each. All else must be equal.
fn difference(a: &Value, b: &Value) -> f64 {
    let keys = |value: &Value| value.as_object().map_or(Vec::new(), |map| map.keys().cloned().collect());
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() / (a.as_f64().unwrap().abs() + 1.0)
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| difference(a, b)).fold(0.0, f64::max)
        }
        (Value::Object(_), _) => keys(a)
            .iter()
            .filter(|key| !["frame", "time_of_day"].contains(&key.as_str()))
            .map(|key| difference(&a[key], &b[key]))
            .fold(0.0, f64::max),
        _ => f64::from(a != b),
    }
}

#[test]
#[ignore = "slow"]
fn long_a_second_and_a_third_shot_carry_on_from_a_state_without_a_jump() {
    let first = Shot::new(&format!("{VIEW}{BUSY}"));
    let next = |before: &Shot, frame: i32| {
        let shot = Shot::new(&format!("{VIEW}\nframes: 1-51\ninclude: state.yaml"));
        before
            .say(&format!("export state shot.yaml --frames {frame} --out {}/state.yaml", shot.folder().display()))
            .unwrap();
        shot
    };
    let second = next(&first, 150);
    let third = next(&second, 21);
    let wanted = first.probe("--frames 150,160,170,200");
    for (wanted, found) in wanted
        .iter()
        .zip(second.probe("--frames 1,11,21,51"))
        .chain(wanted[2..].iter().zip(third.probe("--frames 1,31")))
    {
        assert!(difference(wanted, &found) < 0.02, "{wanted}\n{found}");
    }
    assert!(difference(&wanted[1], &wanted[2]) > 0.5);

    let sky = "frames: 1-60\ncloud_phase: 300\nclouds: [{heroes: [{position_m: [0, -5000]}]}, {type: altocumulus, wind: {speed_m_s: 40}}]";
    let first = Shot::new(&format!(
        "{VIEW}\n{sky}\ntracks: {{cloud_drift_s: {{1: 0, 40: 700}}, weather.wind.from_deg: {{1: 270, 40: 330}}}}"
    ));
    let flags = |frame: i32| format!("--frames {frame} --layers clouds --samples 16");
    let [before, same, other] =
        [first.picture(&flags(40)), next(&first, 40).picture(&flags(1)), first.picture(&flags(30))];
    let [near, far] =
        [&same, &other].map(|picture| mean_square_difference(&before, picture).sqrt() / mean(&before.luminance));
    assert!(near < far / 3.0, "{near} against {far}");
}

#[test]
fn events_come_in_order_as_json_and_csv() {
    let shot = Shot::new(
        "frames: 1-241\nlocation: {latitude_deg: 51.5, date: 2025-03-20}
tracks: {time_of_day: {1: 0, 241: 2400}, weather.intensity: {1: 0, 101: 0.8, 201: 0}}
events: {lightning: [{frame: 30, from_m: [0, 900, -2000], to_m: [0, 0, -686], branching: 0}]}",
    );
    let events: Vec<Value> =
        serde_json::from_str(&shot.say("export events shot.yaml --sunset-offset -0:30").unwrap()).unwrap();
    let found: Vec<_> =
        events.iter().map(|event| (event["event"].as_str().unwrap(), event["frame"].as_i64().unwrap())).collect();
    let wanted = [
        ("flash", 30),
        ("precipitation_start", 52),
        ("sunrise", 61),
        ("thunder", 78),
        ("precipitation_end", 151),
        ("sunset", 178),
    ];
    assert_eq!(found, wanted);
    // The almanac's times for London are 06:03 and 18:13.
    assert!(events[2]["local_time"].as_str().unwrap().starts_with("2025-03-20T06:02"), "{}", events[2]);
    shot.say("export events shot.yaml --frames 1-2 --out none.csv").unwrap();
    assert_eq!(
        fs::read_to_string(shot.folder().join("none.csv")).unwrap(),
        "frame,time_s,local_time,event,kind,distance_m,x_m,y_m,z_m\n"
    );
    assert!(shot.say("export state shot.yaml --frames 1 --out shot.yaml").unwrap_err().contains("read by the shot"));
}

#[test]
fn the_wind_gusts_about_its_mean_and_shears_with_height() {
    let shot = Shot::new(
        "frames: 1-300\nfps: 1\nweather: {wind: {speed_m_s: 10, gustiness: 0.4, shear_per_km: 0.5, veer_per_km: 20}}",
    );
    for (flags, speed_m_s, from_deg) in [("", 10.0, 270.0), (" --at 0,2000,0", 20.0, 310.0)] {
        let rows: Vec<Value> =
            serde_json::from_str(&shot.say(&format!("export wind shot.yaml{flags}")).unwrap()).unwrap();
        let column = |name| rows.iter().map(move |row| row[name].as_f64().unwrap());
        assert!(
            (mean(column("speed_m_s")) / speed_m_s - 1.0).abs() < 0.02
                && (mean(column("from_deg")) - from_deg).abs() < 1.0
        );
        assert!(
            (1.25..1.55).contains(&(column("speed_m_s").fold(0.0, f64::max) / speed_m_s))
                && mean(column("x_m_s")) > 9.0
        );
    }
}

#[test]
fn a_chart_names_all_that_it_shows_and_keeps_its_title_as_text() {
    let shot = with_files("", &[("<b>&.yaml", "frames: 1-50\nweather: {type: thunderstorm}")]);
    shot.say("plot <b>&.yaml --out chart.svg --fahrenheit --set weather.lightning_per_minute=120").unwrap();
    let svg = fs::read_to_string(shot.folder().join("chart.svg")).unwrap();
    for word in ["&lt;b&gt;&amp;", "moon", "cloud", "°F", "dew point", "rain", "flashes", "gusts", "wet", "frame 50"] {
        assert!(svg.contains(word), "{word}");
    }
    shot.say("plot <b>&.yaml --out winter.svg --set weather.type=fog --set weather.snow_cover=1").unwrap();
    let winter = fs::read_to_string(shot.folder().join("winter.svg")).unwrap();
    for word in ["fog", "snow cover"] {
        assert!(winter.contains(word) && !svg.contains(word), "{word}");
    }
    assert!(!winter.contains("flashes"));
    let picture =
        image::open(shot.folder().join(shot.say("plot <b>&.yaml --frames 7").unwrap().trim())).unwrap().into_rgb8();
    assert!(picture.pixels().filter(|pixel| pixel[2] > pixel[0].saturating_add(60)).count() > 50_000);
}

#[test]
fn a_region_is_seen_from_outside_as_a_storm_with_its_rain() {
    let view = "render: {size: [64, 32], quality: draft, samples: 32}\ncamera: {projection: latlong}\nregions: [{type: thunderstorm, position_m: [0, -12000]}]";
    let (whole, dry) = (Shot::new(view), "--set weather.precipitation.density=0");
    let [picture, rainless] = ["", dry].map(|flags| whole.picture(&format!("--layers clouds {flags}")));
    let opacity = |picture: &Picture, x: usize, y: usize| mean(&picture.opacity[64 * y + x..][..2]);
    assert!(opacity(&picture, 31, 13) > 0.9 && opacity(&picture, 0, 13) == 0.0 && opacity(&picture, 31, 2) < 0.01);
    let shaft = |picture: &Picture| mean(picture.area(30..34, 15..16));
    assert!(
        (shaft(&picture) / shaft(&rainless) - 1.0).abs() > 0.08,
        "{} against {}",
        shaft(&picture),
        shaft(&rainless)
    );
}
