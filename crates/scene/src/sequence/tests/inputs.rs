//! Files as people save, type and mistype them, and what they evaluate to.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use tempfile::TempDir;

use super::shot;
use crate::input::json_schema;
use crate::input::keys::Precision;
use crate::sequence::{Overrides, Sequence};

const CLEAN: &str = "\
frames: 1-3
fps: 25
location: {latitude_deg: -33.9, longitude_deg: 18.4, date: 2021-08-09, time_zone: Africa/Johannesburg}
time_of_day: \"16:30\"
clouds:
  - {type: cumulus, coverage: 0.25, base_m: 1500}
weather:
  wind: {speed_m_s: 10, from_deg: 180}
tracks:
  camera.fov_x_deg: {1: 40, 3: 50}
";

fn with_set(text: &str, set: &[&str]) -> Result<Sequence, String> {
    let overrides = Overrides { set: set.iter().map(ToString::to_string).collect(), ..Overrides::default() };
    Sequence::from_text("shot.yaml", text, &overrides).map_err(|errors| errors.to_string())
}

fn edited(old: &str, new: &str) -> String {
    assert!(CLEAN.contains(old), "the clean file lacks {old}");
    CLEAN.replace(old, new)
}

/// All that a sequence gives.
fn meaning(sequence: &Sequence) -> String {
    let frames: Vec<_> = sequence.frames().iter().map(|&n| (sequence.frame(n), sequence.report(n))).collect();
    format!("{frames:?} {:?}", sequence.fps())
}

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    let Err(errors) = with_set(text, &[]) else { panic!("accepted:\n{text}") };
    assert!(words.iter().all(|word| errors.contains(word)), "wanted {words:?} in:\n{errors}");
}

#[track_caller]
fn assert_near(found: DVec3, wanted: [f64; 3], tolerance: f64) {
    assert!(found.distance(wanted.into()) <= tolerance, "found {found}, wanted {wanted:?}");
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn load(path: PathBuf) -> Result<Sequence, String> {
    Sequence::load(&path, &Overrides::default()).map_err(|errors| errors.to_string())
}

#[test]
fn other_ways_to_write_a_file_mean_the_same() {
    let clean = meaning(&shot(CLEAN));
    for (old, new) in [
        ("\n", "\r\n"),
        (": ", ":\u{a0}"),
        ("frames", "\u{feff}%YAML 1.2\n---\nframes"),
        ("50}\n", "50}\n---\n"),
        ("1-3", "1 – 3"),
        ("1-3", "1,2-3,3"),
        ("25\n", "50/2\n"),
        ("-33.9", "33.9° S"),
        ("-33.9", "−33.9"),
        ("2021-08-09", "9 August 2021"),
        ("2021-08-09", "2021/8/9"),
        ("Africa/Johannesburg", "UTC+2"),
        ("Africa/Johannesburg", "+0200"),
        ("\"16:30\"", "“4:30 p.m.”"),
        ("\"16:30\"", "16h30"),
        ("\"16:30\"", "1650"),
        ("cumulus", "CUMULUS"),
        ("0.25", "25%"),
        ("1500", "1.5 km"),
        ("1500", "1_500m"),
        ("speed_m_s: 10", "speed_m_s: 36 km/h"),
        ("{type: cumulus, ", "{<<: {type: cumulus, coverage: 1}, "),
        ("weather:\n  wind", "weather.wind"),
        ("weather:", "sun: yes\nmoon: on\naurora: none\ncamera:\nweather:"),
        ("{1: 40, 3: 50}", "[{frame: 3, value: 50°}, {frame: 1, value: 40}]"),
        ("{1: 40, 3: 50}", "{0001: 40, \"3\": 50}"),
        ("camera.fov_x_deg:", "camera:\n    fov_x_deg:"),
    ] {
        assert_eq!(meaning(&shot(&edited(old, new))), clean, "{new}");
    }
    assert_ne!(meaning(&shot(&edited("1500", "1501"))), clean);
}

#[test]
fn a_mistake_names_its_line_its_key_and_its_fix() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("base_m", "base", &["shot.yaml:6: clouds[0].base: there is no such key; did you mean clouds[0].base_m?"]),
        ("cumulus", "cumulous", &[":6", "did you mean cumulus?"]),
        ("fov_x", "fov", &[":10", "did you mean camera.fov_x_deg?"]),
        ("  wind", "wind", &[":8", "move it to weather.wind"]),
        ("base_m", "heroes: [{tint: 1}], base_m", &[":6", "move it to clouds[0].tint,"]),
        ("0.25", "25", &[":6", "0.25 for 25%"]),
        ("0.25", "0,25", &[":6", "coverage", "write 0.25"]),
        ("1500", "1,500", &[":6", "1.500 or 1500"]),
        ("1500", "1500 kg", &[":6", "base_m", "in m"]),
        ("1500", "1e999", &[":6", "base_m"]),
        ("1500", ".nan", &[":6", "not a number"]),
        ("1500", "yes", &[":6", "not a number"]),
        ("base_m: ", "base_m:", &[":6", "space after the colon"]),
        ("fps: 25", "fps:", &[":2", "no value"]),
        ("fps: 25", "fps: 24/0", &[":2", "out of range"]),
        ("1-3", "3-1", &[":1", "write 1-3"]),
        ("1-3", "1-3x0", &[":1", "frames"]),
        ("1-3", "1-2000000", &[":1", "more than"]),
        ("\"16:30\"", "0630", &[":4", "06:30", "06:18"]),
        ("16:30", "16:75", &[":4", "time_of_day"]),
        ("16:30", "16:30 pm", &[":4", "time_of_day"]),
        ("2021-08-09", "09/08/21", &[":3", "year first"]),
        ("2021-08-09", "2100-02-29", &[":3", "no such date"]),
        ("Africa/", "", &[":3", "did you mean Africa/Johannesburg?"]),
        ("  wind", "\twind", &[":8", "tab"]),
        ("tracks:", "fps: 30\ntracks:", &[":9", "first on line 2"]),
        ("tracks:", "weather.wind.from_deg: 0\ntracks:", &[":9", "twice"]),
        ("3: 50", "01: 50", &[":10", "frame 1 is given twice"]),
        ("3: 50", "3: 500", &[":10", "out of range"]),
        ("camera.fov_x_deg", "fps", &[":10", "takes no track"]),
        ("camera.fov_x_deg", "clouds.1.base_m", &[":10", "no item"]),
        ("tracks:", "camera: {focal_length_mm: 35}\ntracks:", &[":11", "focal_length_mm is given too"]),
        ("tracks:", "---\ntracks:", &[":10", "second document"]),
    ];
    for (old, new, words) in cases {
        assert_refused(&edited(old, new), words);
    }
    assert_refused("tracks:\n  cloud_phase:\n  - frame: 1\n    value: 0\n    ease: smoth", &[":5", "mean smooth?"]);
    assert_refused("scene: \"C:\\Users\\bay.yaml\"", &[":1", "forward slashes"]);
    assert_refused("# nothing\n", &["empty"]);
    assert_refused("version: 2\nportals: 3", &[":1", "upgrade"]);
    assert_refused("ground:\n  albedo: #ff8800", &[":2", "in quotes"]);
    assert_refused("moon: {age: 3}", &[":1", "did you mean moon.age_days?"]);
    assert_refused("moon:\n  texture: gone.png", &[":2: moon.texture", "gone.png", "check the path"]);
    assert_refused("environment: {visible: 0.5}", &["true or false"]);
    assert_refused("camera: {metering: {min_ev100: 5, max_ev100: 2}}", &["5 is above max_ev100 (2)"]);
    assert_refused("day: {dawn: '18:00'}", &["day.dawn", "both at 18:00"]);
    assert_refused("clock: {day_length_s: 60}", &["no night_length_s"]);
    assert_refused("clock: {speed: 2, day_length_s: 6, night_length_s: 6}", &["speed is given too"]);
    assert_refused("frames: 1,99999\nclock: {speed: 1e7}", &[":2: clock", "by frame 99999"]);
    assert_refused("look:\n  sky:\n  - time_of_day: 0\n  - time_of_day: 2400", &[":4: look.sky[1]", "00:00 too"]);
    assert_refused("sun: none\ntracks: {sun.elevation_deg: {1: 5}}", &[":2", "sun is none"]);
    assert_refused("volumes: [{box_m: [[0, 9, 0], [1, 1, 1]]}]", &["y runs from 9 to 1"]);
    assert_refused("volumes: [{g: 0}]", &["volumes[0]", "file, box_m or sphere"]);
    assert_refused("volumes: [{file: gone.vol}]", &["gone.vol"]);
    assert_refused("camera: {look_at_m: [0, 2, 0]}", &["own position"]);
    assert_refused("render: {size: [32768, 32768]}", &["pixels"]);
    assert_refused("events: {lightning: [{seed: 2}]}", &["events.lightning[0]", "no frame"]);
    assert_refused("events: {lightning: [{frame: 1, from_m: [0, 9, 0], to_m: [0, 9, 0]}]}", &["to_m", "from 1 m"]);
    assert_refused("render: {layers: [cloud]}", &["did you mean clouds?"]);
}

#[test]
fn all_mistakes_come_at_once_and_none_is_an_echo() {
    let text = "fps: 0\nground: {altitude_m: 900}\ncamera: {position_m: [0, 1000]}\nvolumes: [{box: 1}]";
    let errors = with_set(text, &["sun.size=3"]).unwrap_err();
    let places: Vec<_> = errors.lines().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!(places, ["--set", "shot.yaml:1", "shot.yaml:3", "shot.yaml:4"], "{errors}");
}

#[test]
fn files_that_would_fill_the_memory_or_the_stack_are_refused() {
    assert_refused(&format!("camera: {}{}", "[".repeat(50_000), "]".repeat(50_000)), &["nested too deeply"]);
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), ["*a"; 1000].join(", "));
    assert_refused(&wide, &["too large"]);
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 10].join(", "));
    assert_refused(&format!("k0: &k0 x\n{}", (1..12).map(level).collect::<String>()), &["too large"]);
}

#[test]
fn no_cut_or_spliced_file_panics() {
    for (cut, splice) in (0..CLEAN.len()).zip(["é", "-", "9999999999", ": ", ",", "[", "e9", "\n"].iter().cycle()) {
        for text in [CLEAN[..cut].to_owned(), format!("{}{splice}{}", &CLEAN[..cut], &CLEAN[cut..])] {
            if let Ok(sequence) = with_set(&text, &[]) {
                sequence.frame(2);
                sequence.report(2);
            }
        }
    }
}

#[test]
fn what_was_probably_not_meant_gets_a_warning() {
    for text in [
        CLEAN,
        "render: {noise: 0.01, denoiser: builtin}",
        "render: {noise: auto, quality: reference}",
        "tracks: {day.dawn: {1: 700, 9: 500}}",
        "{look: {sky: [{}]}, atmosphere: none}",
        "time_of_day: '00:10'",
    ] {
        assert!(shot(text).warnings().is_empty(), "{text}");
    }
    for (text, words) in [
        ("time_of_day: 17.45", "00:10"),
        ("tracks: {time_of_day: {1: '23:00', 9: '01:00'}}", "backward"),
        ("tracks: {weather.wind.from_deg: {1: 350, 9: 10}}", "write 370"),
        ("camera: {projection: latlong, elevation_deg: 9}", "level"),
        ("render: {noise: 0.01, samples: 8}", "remove samples"),
        ("render: {noise: 0.01, quality: draft}", "only production"),
        ("render: {denoiser: builtin, quality: reference}", "no effect at reference"),
        ("clouds: []\nweather: {high_cloud: 0.5}", "no effect beside `clouds`"),
        ("location: {longitude_deg: 139}", "time_zone"),
        ("{day: {}, location: {latitude_deg: 3}}", "without a place"),
        ("camera: {ev100: 3, metering: {min_ev100: 0}}", "when ev100 is given"),
        ("{look: {sky: [{}]}, atmosphere.ozone_du: 100}", "place of the air"),
        ("environment: {rotation_deg: 90}", "without file"),
        ("stars: {luminance_cd_m2: 1}", "without file"),
        ("{time_of_day: '02:30', location: {date: 2024-03-31, time_zone: Europe/Oslo}}", "skip 02:30"),
    ] {
        let warnings: String = shot(text).warnings().iter().map(ToString::to_string).collect();
        assert!(warnings.contains(words), "{text}: {warnings}");
    }
}

#[test]
fn a_sequence_overrides_its_scene_key_by_key() {
    let scene = "camera: {look_at_m: [5, 2, 0], ev100: 9}\nsun: none\nrender: {out: f.#.exr}\n\
                 ground: {albedo: 0.5, altitude_m: -30}\ntracks: {ground.albedo: {1: 0.1}}";
    let utf16: Vec<u8> = format!("\u{feff}{scene}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sequence = b"scene: ..\\scenes\\bay.yaml\nground: {albedo: 0.2}\nsun: {elevation_deg: 90}\n\
                     camera: {azimuth_deg: 180, elevation_deg: 0, ev100: auto}";
    let root = folder(&[("scenes/bay.yaml", &utf16), ("shots/a.yaml", sequence)]);
    let sequence = load(root.path().join("shots/a.yaml")).unwrap();
    let frame = sequence.frame(1);
    let ground = frame.ground.unwrap();
    assert_eq!((ground.albedo, ground.altitude_m, frame.exposure.ev100), ([0.2; 3], -30.0, None));
    assert_near(frame.camera.poses[1].world_from_camera * DVec3::NEG_Z, [0.0, 0.0, 1.0], 1e-9);
    assert_near(frame.sun.unwrap().direction, [0.0, 1.0, 0.0], 1e-9);
    assert_eq!(sequence.output().pattern, Some(root.path().join("shots/../scenes/f.#.exr")));
}

#[test]
fn errors_in_a_scene_name_it_and_cycles_are_refused() {
    let root = folder(&[("a.yaml", b"scene: b.yaml"), ("b.yaml", b"fps: 0\nscene: ./a.yaml")]);
    let errors = load(root.path().join("a.yaml")).unwrap_err();
    assert!(errors.contains("b.yaml:1: fps") && errors.contains("b.yaml:2: scene"), "{errors}");
}

#[test]
fn set_wins_over_values_tracks_and_rivals() {
    let sequence = with_set(CLEAN, &["camera.focal_length_mm=18", "clouds[0].seed=4", "clouds.0.base_m=2 km"]).unwrap();
    let frame = sequence.frame(3);
    assert!((frame.camera.poses[1].fov_x_deg - 90.0).abs() < 1e-9);
    assert_eq!((frame.clouds[0].seed, frame.clouds[0].base_m, frame.clouds[0].coverage), (4, 2000.0, 0.25));
    assert_eq!(with_set(CLEAN, &["camera.fov_x_deg=20"]).unwrap().frame(3).camera.poses[1].fov_x_deg, 20.0);
    assert_eq!(with_set(CLEAN, &["tracks.clouds.0.base_m={1: 0, 5: 40}"]).unwrap().frame(2).clouds[0].base_m, 10.0);
}

#[test]
fn ranges_rates_and_outputs_follow_film_conventions() {
    assert_eq!(shot("frames: -4--1x2,1001-1004x2").frames(), [-4, -2, 1001, 1003]);
    let rates = ["23.976", "29.97", "24", "12.5"].map(|fps| shot(&format!("fps: {fps}")).fps());
    assert_eq!(rates, [(24000, 1001), (30000, 1001), (24, 1), (25, 2)]);
    assert_eq!(shot("version: 1").output().precision, None);
    let probe = shot("camera: {projection: lat-long}\nrender: {size: 16384x8192, layers: all}");
    assert_eq!(probe.output().precision, Some(Precision::Float));
    assert!(probe.output().layers.contains(&welkin_frame::film::Layer::Clouds));
}

#[test]
fn hex_colours_are_srgb() {
    let albedo = |hex| shot(&format!("ground: {{albedo: '{hex}'}}")).frame(1).ground.unwrap().albedo.map(f64::from);
    assert_near(albedo("#777").into(), [0.1845; 3], 1e-3);
    assert_near(albedo("#FF0000").into(), [0.6131, 0.0702, 0.0206], 1e-3);
}

fn eased(ease: &str, keys: &[(i32, f64)]) -> Vec<f64> {
    let keys: Vec<_> =
        keys.iter().map(|(frame, value)| format!("{{frame: {frame}, value: {value}, {ease}}}")).collect();
    let sequence = shot(&format!("tracks: {{weather.intensity: [{}]}}", keys.join(", ")));
    (0..=100).map(|frame| sequence.report(frame).weather.intensity).collect()
}

#[test]
fn each_ease_takes_its_own_way_and_holds_its_ends() {
    let at = |ease| [0, 30, 50, 90, 100].map(|frame| eased(ease, &[(10, 0.0), (90, 1.0)])[frame]);
    assert_eq!(at("ease: linear"), [0.0, 0.25, 0.5, 1.0, 1.0]);
    assert_eq!(at("ease: step"), [0.0, 0.0, 0.0, 1.0, 1.0]);
    assert_eq!(at("ease: smooth"), [0.0, 0.15625, 0.5, 1.0, 1.0]);
    assert_eq!(at("ease: bezier"), [0.0, 0.129162, 0.5, 1.0, 1.0]);
    assert_eq!(at("handles: [0.2, 3, 0.8, 3]")[2], 1.0, "an overshoot stops at the key's range");
}

#[test]
fn smooth_never_overshoots_and_does_not_stop_on_its_way() {
    let values = eased("ease: smooth", &[(0, 0.1), (5, 0.7), (60, 0.72), (70, 0.8), (100, 0.2)]);
    assert!(values[..=70].is_sorted() && values[70..].iter().rev().is_sorted());
    let through = eased("ease: smooth", &[(0, 0.0), (50, 0.5), (100, 1.0)]);
    assert!((through[51] - through[49] - 0.02).abs() < 1e-3);
}

#[test]
fn the_shutter_is_centred_and_a_cut_does_not_smear() {
    let sequence = shot(
        "weather: {wind: {speed_m_s: 24}}\nclouds: [{}]\ntracks:
           camera.position_m: [{frame: 1, value: [0, 2, 0]}, {frame: 5, value: [8, 2, 0], ease: step},
                               {frame: 7, value: [99, 2, 0]}]
           cloud_phase: [{frame: 1, value: 0, ease: step}, {frame: 7, value: 1000}]",
    );
    let x = |frame| sequence.frame(frame).camera.poses.map(|pose| pose.position_m.x);
    assert_eq!([x(3), x(6), x(7)], [[3.5, 4.0, 4.5], [8.0; 3], [99.0; 3]]);
    assert_near(sequence.frame(7).clouds[0].motion.shutter_drift_m.extend(0.0).xzy(), [0.5, 0.0, 0.0], 1e-6);
    assert_near(sequence.frame(7).clouds[0].motion.drift_m(), [24_006.0, 0.0, 0.0], 1e-6);
}

#[test]
fn the_camera_turns_as_its_keys_say() {
    let axes = |keys: &str| {
        let turn = shot(&format!("camera: {{{keys}}}")).frame(1).camera.poses[1].world_from_camera;
        (turn * DVec3::NEG_Z, turn * DVec3::Y)
    };
    assert_near(axes("azimuth_deg: 90, elevation_deg: 30").0, [0.866, 0.5, 0.0], 1e-3);
    assert_near(axes("look_at_m: [-3, 6, 0]").0, [-0.6, 0.8, 0.0], 1e-9);
    assert_near(axes("look_at_m: [0, 50, 0]").1, [0.0, 0.0, 1.0], 1e-9);
    assert_near(axes("elevation_deg: 0, roll_deg: 90").1, [1.0, 0.0, 0.0], 1e-9);
    assert_near(axes("projection: latlong, look_at_m: [9, 9, 0]").0, [1.0, 0.0, 0.0], 1e-9);
}

#[test]
fn the_ground_curves_away_under_the_camera() {
    shot("camera: {position_m: [100 km, -700, 0]}");
    shot("{ground: none, camera: {position_m: [0, -5, 0]}}");
    assert_refused("camera: {position_m: [100 km, -800, 0]}", &["below the ground"]);
    assert_refused("frames: 1-9\ntracks: {camera.position_m: {1: [0, 3, 0], 9: [0, -5, 0]}}", &[":2", "on frame 5"]);
}

#[test]
fn north_yaw_turns_the_sun_the_wind_and_the_camera_together() {
    let [plain, turned] = ["0", "90"].map(|yaw| with_set(CLEAN, &[&format!("location.north_yaw_deg={yaw}")]).unwrap());
    let vectors = |sequence: &Sequence| {
        let frame = sequence.frame(3);
        [
            frame.sun.unwrap().direction,
            frame.clouds[0].motion.drift_m(),
            frame.camera.poses[1].world_from_camera * DVec3::Z,
        ]
    };
    for (before, after) in vectors(&plain).into_iter().zip(vectors(&turned)) {
        assert_near(after, [-before.z, before.y, before.x], 1e-9);
    }
    assert_eq!(plain.report(3).sun, turned.report(3).sun);
}

#[test]
fn drift_is_the_integral_of_the_wind() {
    // 100 s of a wind that drops from 10 m/s to nothing.
    let dying = shot("fps: 1\ntracks: {weather.wind.speed_m_s: {1: 10, 51: 0}, cloud_phase: {1: 0, 51: 50}}");
    let east: Vec<f64> = (1..60).map(|frame| dying.report(frame).cloud_drift_m[0]).collect();
    assert!(east.is_sorted() && east[58] == 500.0, "{east:?}");
    // Half a turn in a day, from north through east to south, moves the clouds 2/π of the way, westward.
    let veering = shot("weather: {wind: {speed_m_s: 10}}\ntracks: {weather.wind.from_deg: {1: 0, 2073601: 180}}");
    let west_m = 864_000.0 * std::f64::consts::FRAC_2_PI;
    assert_near(veering.report(2_073_601).cloud_drift_m.into(), [-west_m, 0.0, 0.0], 1e-5 * west_m);
}

#[test]
fn a_frame_is_the_same_whichever_frames_are_rendered() {
    let alone = Overrides { frames: Some("3".into()), ..Overrides::default() };
    let alone = Sequence::from_text("shot.yaml", CLEAN, &alone).unwrap();
    assert_eq!(alone.frames(), [3]);
    assert_eq!(format!("{:?}", alone.frame(3)), format!("{:?}", shot(CLEAN).frame(3)));
}

#[test]
fn drift_and_evolution_have_clocks_of_their_own_and_layers_their_own_wind() {
    let keys = "cloud_phase: 100\ncloud_drift_s: 10\ncloud_evolution_s: 1\nweather: {wind: {speed_m_s: 2}}";
    let layers = shot(&format!("{keys}\nclouds: [{{}}, {{coverage: 0}}, {{wind: {{from_deg: 0}}}}]")).frame(25).clouds;
    assert_near(layers[0].motion.drift_m(), [222.0, 0.0, 0.0], 1e-9);
    assert_near(layers[1].motion.drift_m(), [0.0, 0.0, 222.0], 1e-9);
    assert_eq!((layers.len(), layers[0].motion.evolution_s), (2, 102.0));
}

#[test]
fn intensity_brings_clouds_with_no_jump_unless_they_are_listed() {
    let sequence = shot("tracks: {weather.intensity: {0: 0, 1000: 1}}");
    assert!(sequence.frame(0).clouds.is_empty());
    assert_eq!([200, 400, 1000].map(|frame| sequence.report(frame).weather.cloud_coverage), [0.35, 1.0, 1.0]);
    for (before, after) in (0..1000).flat_map(|frame| [(frame, frame + 1), (frame + 1, frame)]) {
        let before = sequence.frame(before).clouds;
        for a in sequence.frame(after).clouds {
            let Some(b) = before.iter().find(|b| b.genus == a.genus) else {
                assert!(a.coverage < 0.02, "{:?} pops at {after}", a.genus);
                continue;
            };
            assert!((b.coverage - a.coverage).abs() < 0.02 && (a.base_m - b.base_m).abs() < 5.0);
            assert!((b.thickness_m - a.thickness_m).abs() < 30.0);
        }
    }
    assert!(shot("{weather: {intensity: 1}, clouds: []}").frame(1).clouds.is_empty());
}

#[test]
fn time_runs_evenly_through_daylight_saving_and_leap_days() {
    let spring = shot("location: {date: 2024-03-31, time_zone: Europe/Oslo}\ntracks: {time_of_day: {0: 0, 3: 400}}");
    let clocks = [0, 1, 2, 3].map(|frame| spring.report(frame).time_of_day);
    let seconds = [0, 1, 2, 3].map(|frame| spring.local_time(frame).timestamp().as_second());
    assert_eq!(clocks, [0.0, 100.0, 300.0, 400.0]);
    assert_eq!(seconds.map(|second| second - seconds[0]), [0, 3600, 7200, 10_800]);
    assert_eq!(shot("{location: {date: 2024-02-28}, time_of_day: 2500}").report(1).utc, "2024-02-29T01:00:00Z");
}

#[test]
fn the_sun_is_at_its_published_place_and_each_key_replaces_one_part() {
    // The example of Reda and Andreas, "Solar position algorithm for solar radiation applications" (2004).
    let golden = "time_of_day: '12:30:30'
location: {latitude_deg: 39.742476, longitude_deg: -105.1786, date: 2003-10-17, time_zone: -7}";
    let sun = shot(golden).report(1).sun;
    assert!((sun.azimuth_deg - 194.340_24).abs() < 0.002 && (sun.elevation_deg - 39.872_05).abs() < 0.002, "{sun:?}");
    let lux = shot(golden).frame(1).sun.unwrap().illuminance_lux;
    assert!((lux - 133_100.0 / (0.996_542 * 0.996_542)).abs() < 50.0, "{lux}");
    let lowered = with_set(golden, &["sun.elevation_deg=3"]).unwrap().report(1).sun;
    assert_eq!((lowered.azimuth_deg, lowered.elevation_deg), (sun.azimuth_deg, 3.0));
}

#[test]
fn the_moon_covers_the_sun_over_dallas_in_2024() {
    let place = "location: {latitude_deg: 32.78, longitude_deg: -96.8, date: 2024-04-08, time_zone: America/Chicago}";
    let apart_deg = |clock: &str| {
        let sky = shot(&format!("{place}\ntime_of_day: '{clock}'")).report(1);
        assert!(sky.moon.illuminated_fraction < 0.001);
        // At an elevation of 65°, a degree of azimuth is 0.43° of arc.
        let across = 0.43 * (sky.sun.azimuth_deg - sky.moon.azimuth_deg);
        libm::hypot(across, sky.sun.elevation_deg - sky.moon.elevation_deg)
    };
    assert!(apart_deg("13:42:40") < 0.02, "{}", apart_deg("13:42:40"));
    assert!(apart_deg("13:30") > 0.05);
}

#[test]
fn the_moon_is_half_lit_at_its_first_quarter() {
    // From the pole, parallax hardly changes the phase.
    let sky = shot("{location: {latitude_deg: 90, date: 2024-04-15}, time_of_day: '19:13'}").report(1);
    assert!((sky.moon.illuminated_fraction - 0.501).abs() < 0.004, "{:?}", sky.moon);
}

#[test]
fn one_picture_serves_as_the_environment_the_stars_and_the_moon_and_is_read_once() {
    let picture = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\0\0\x81\x80\x80\x80\x84";
    let text = b"environment: {file: sky.hdr, rotation_deg: 60, visible: no}\nlocation: {north_yaw_deg: 30}\n\
                 stars: {file: sky.hdr, luminance_cd_m2: 2}\nmoon: {texture: sky.hdr}";
    let frame = load(folder(&[("sky.hdr", picture), ("a.yaml", text)]).path().join("a.yaml")).unwrap().frame(1);
    let (map, stars) = (frame.environment.map.unwrap(), frame.stars.unwrap().map.unwrap());
    assert!(Arc::ptr_eq(&map.texture, &stars.0) && Arc::ptr_eq(&map.texture, &frame.moon.unwrap().texture.unwrap()));
    assert_eq!((map.white_cd_m2, stars.1, map.is_visible), (10_000.0, 2.0, false));
    assert_near(map.world_from_map * DVec3::NEG_Z, [1.0, 0.0, 0.0], 1e-9);
}

#[test]
fn a_town_has_its_luminance_in_any_colour_and_the_look_reaches_the_frame() {
    let towns = shot("towns: [{}, {tint: '#00f', luminance_cd_m2: 2}, {tint: 0}]").frame(1).towns;
    let luminance = |[r, g, b]: [f32; 3]| (1e3 * (0.272_229 * r + 0.674_082 * g + 0.053_689 * b)).round();
    assert_eq!(towns.iter().map(|town| luminance(town.glow_cd_m2)).collect::<Vec<_>>(), [300.0, 2000.0]);
    let look = "look: {white_balance_k: 3200 K, bloom: {}, sky_light: {strength: 2, tint: [1, 0.5, 0]}}";
    let frame = shot(&format!("{look}\ntracks: {{look.saturation: {{0: 0, 4: 2}}}}")).frame(1);
    assert_eq!((frame.grade.saturation, frame.grade.white_balance_k), (0.5, Some(3200.0)));
    assert_eq!((frame.grade.bloom.unwrap().strength, frame.sky_light), (0.05, [2.0, 1.0, 0.0]));
}

#[test]
fn the_schema_has_each_key_with_its_range_its_default_and_its_track() {
    let keys = &json_schema()["properties"];
    let shutter = &keys["camera"]["properties"]["shutter_deg"];
    assert_eq!((shutter["default"].as_f64(), shutter["maximum"].as_f64()), (Some(180.0), Some(360.0)));
    let tracks = &keys["tracks"]["properties"];
    assert!(tracks["camera.fov_x_deg"].is_object() && tracks["fps"].is_null());
}
