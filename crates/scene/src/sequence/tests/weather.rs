//! Types, generators, changes and regions, through the evaluated reports. Each property holds over many seeds.

use serde_json::Value;

use super::shot;
use crate::sequence::{Overrides, Sequence};

fn weather(sequence: &Sequence, frame: i32) -> Value {
    serde_json::to_value(sequence.report(frame).weather).unwrap()
}

fn number(value: &Value, path: &str) -> f64 {
    value.pointer(path).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {path} in {value}"))
}

/// The weather on every `stride`th frame.
fn forecast(generator: &str, date: &str, [days, per_day, stride]: [i32; 3]) -> Vec<Value> {
    let last = 1 + days * per_day;
    let sequence = shot(&format!(
        "frames: 1-{last}\nlocation: {{latitude_deg: 55, date: {date}}}\nweather: {{generator: {{{generator}}}}}
tracks: {{time_of_day: {{1: 0, {last}: {}}}}}",
        2400 * days
    ));
    (stride..last).step_by(stride as usize).map(|frame| weather(&sequence, frame)).collect()
}

fn share<T>(all: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    all.iter().filter(|one| holds(one)).count() as f64 / all.len() as f64
}

/// Each step's target, what falls, and the temperature in °F.
fn drift_steps(more: &str) -> Vec<(f64, String, f64)> {
    let step = |at: Value| {
        let falls = at["precipitation"].as_str().unwrap().to_owned();
        (number(&at, "/generator/cloud_target"), falls, number(&at, "/temperature_c") * 1.8 + 32.0)
    };
    forecast(&format!("type: drift, {more}"), "2025-01-01", [12, 84 * 4, 4]).into_iter().map(step).collect()
}

#[test]
fn drift_keeps_every_rule() {
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    for seed in 0..12 {
        let (steps, mut fallen) = (drift_steps(&format!("seed: {seed}")), 0);
        for pair in steps.windows(2) {
            let ((from, was, _), (target, falls, air_f)) = (&pair[0], &pair[1]);
            let moves = if *from <= 0.0 {
                0.399..0.651
            } else if *from >= 4.5 {
                -0.926..-0.639
            } else {
                -0.651..0.651
            };
            assert!(moves.contains(&(target - from)), "seed {seed}: {pair:?}");
            assert!((air_f - air_f.round()).abs() < 1e-4 && (19.9..70.1).contains(air_f), "seed {seed}: {pair:?}");
            match (was.as_str(), falls.as_str()) {
                ("none", "none") => starts.extend((*target >= 3.0).then_some(false)),
                ("none", _) => {
                    assert!(*target >= 3.0 && (falls == "snow") == (*air_f < 32.5), "seed {seed}: {pair:?}");
                    starts.push(true);
                }
                (_, "none") => assert!(*target <= 2.5 || fallen == 42, "seed {seed}: {pair:?}"),
                _ => assert!(was == falls && *target > 2.0 && fallen < 42, "seed {seed}: {pair:?}"),
            }
            ends.extend((was != "none" && fallen < 42 && (2.0..2.5).contains(target)).then_some(falls == "none"));
            fallen = if falls == "none" { 0 } else { fallen + 1 };
        }
        assert!((steps[0].2 - 40.0).abs() < 1e-4);
        let changes = (1..steps.len()).filter(|&at| steps[at].2 != steps[at - 1].2);
        assert!(changes.clone().count() > 24 && changes.clone().all(|at| at % 21 == 0), "seed {seed}");
    }
    for chance in [share(&starts, |did| *did), share(&ends, |did| *did)] {
        assert!((0.16..0.24).contains(&chance), "{chance}");
    }
}

#[test]
fn drifts_numbers_are_keys_and_its_cover_glides() {
    let steps =
        drift_steps("drift: {start_at: 1, start_chance: 1, end_at: -9, end_chance: 0, longest_steps: 3, max_f: 5 °C}");
    let spells = steps.chunk_by(|a, b| a.1 == b.1).filter(|spell| spell[0].1 != "none");
    assert_eq!(spells.map(<[_]>::len).max(), Some(3));
    assert!(steps.iter().any(|step| step.0 < 2.0 && step.1 != "none") && steps.iter().all(|step| step.2 < 41.1));

    let fine = forecast("type: drift", "2025-01-01", [1, 84 * 20, 1]);
    let low_cover = |at: &Value| number(at, "/intensity");
    let jumps = fine.windows(2).map(|pair| (low_cover(&pair[1]) - low_cover(&pair[0])).abs());
    assert!((0.002..0.007).contains(&jumps.fold(0.0, f64::max)));
}

#[test]
fn waves_keep_every_rule_and_are_mostly_dry() {
    let all: Vec<Value> =
        (0..6).flat_map(|seed| forecast(&format!("type: waves, seed: {seed}"), "2025-01-01", [365, 5, 1])).collect();
    for at in &all {
        let [excess, air, dew, sky, fog, flashes] =
            ["/generator/excess_c", "/temperature_c", "/dew_point_c", "/intensity", "/fog", "/lightning_per_minute"]
                .map(|path| number(at, path));
        assert!((dew - air - excess).abs() < 1e-5, "{at}");
        assert!(
            excess.abs() < 1e-4
                || at["precipitation"]
                    == if excess < 0.0 {
                        "none"
                    } else if air > 0.0 {
                        "rain"
                    } else {
                        "snow"
                    },
            "{at}"
        );
        assert!((excess > -1.0 || sky == 0.0) && (excess < 0.0 || sky >= 0.4) && (excess < 1.0 || sky >= 0.6), "{at}");
        assert!((excess > -0.5 || fog == 0.0) && (flashes > 0.0) == (excess > 1.5 && air > 2.0), "{at}");
    }
    let [dry, rain, snow] = ["none", "rain", "snow"].map(|kind| share(&all, |at| at["precipitation"] == kind));
    let [fog, flashes] = ["/fog", "/lightning_per_minute"].map(|path| share(&all, |at| number(at, path) > 0.2));
    assert!(
        dry > 0.7 && rain > snow && snow > flashes && flashes > 0.0 && (0.03..0.25).contains(&fog),
        "{dry} {rain} {snow} {flashes} {fog}"
    );
}

#[test]
fn seasons_follow_their_table_their_limits_and_their_hemisphere() {
    const RULES: &str = "season: summer, min_hold_h: 4, max_hold_h: 6, transition: 0.25, max_c: 77 °F, summer: {weights: [{type: clear, weight: 3}, {type: rain}]}";
    let mut all = Vec::new();
    for seed in 0..8 {
        let hours = forecast(&format!("seed: {seed}, seasons: {{{RULES}}}"), "2025-01-01", [20, 48, 1]);
        let spells: Vec<&[Value]> = hours.chunk_by(|a, b| a["generator"] == b["generator"]).collect();
        for spell in &spells[1..spells.len() - 1] {
            let settled = if spell[0]["generator"]["type"] == "rain" { 0.62 } else { 0.0 };
            assert!(spell.len() >= 8 && number(&spell[0], "/intensity") != settled, "seed {seed}");
            assert!(spell[3..].iter().all(|at| number(at, "/intensity") == settled), "seed {seed}");
        }
        all.extend(hours);
    }
    assert!((0.2..0.3).contains(&share(&all, |at| at["generator"]["type"] == "rain")));
    assert_eq!(all.iter().map(|at| number(at, "/temperature_c")).fold(0.0, f64::max), 25.0);

    for (latitude_deg, season) in [(55, "winter"), (-40, "summer")] {
        let yaml = format!(
            "location: {{latitude_deg: {latitude_deg}, date: 2025-01-15}}\nweather: {{type: hail, generator: {{}}}}"
        );
        assert_eq!(weather(&shot(&yaml), 1)["generator"], serde_json::json!({"type": "hail", "season": season}));
    }
}

#[test]
fn a_frame_is_the_same_whichever_came_before_it() {
    for kind in ["drift", "waves", "seasons"] {
        let yaml = format!(
            "frames: 1-900\nclock: {{speed: 50000}}\nweather: {{generator: {{type: {kind}}}}}\nregions: [{{generator: {{seed: 2}}}}]"
        );
        let sequence = shot(&yaml);
        let earlier = [900, 3, 650].map(|frame| sequence.report(frame));
        assert_eq!(earlier[2], shot(&yaml).report(650));
        assert_ne!(earlier[1].weather, earlier[2].weather);
    }
}

#[test]
fn the_twelve_types_bring_what_they_say_and_users_build_on_them() {
    for (names, falls) in [
        ("clear partly_cloudy cloudy overcast fog", "none"),
        ("light_rain rain thunderstorm hail", "rain"),
        ("light_snow snow blizzard", "snow"),
    ] {
        for name in names.split(' ') {
            let at = weather(&shot(&format!("weather: {{type: {name}}}")), 1);
            let has = ["/fog", "/hail_mm_h", "/lightning_per_minute"].map(|path| number(&at, path) > 0.0);
            assert_eq!(
                (at["precipitation"].as_str(), has),
                (Some(falls), [name == "fog", name == "hail", matches!(name, "hail" | "thunderstorm")])
            );
        }
    }
    let own = "weather_types: [{name: rain, type: rain, fog: 0.3}, {name: Sea Fret, type: rain, temperature_c: 50 °F}]";
    let at = weather(&shot(&format!("{own}\nweather: {{type: sea-fret, wind: {{speed_m_s: 1}}}}")), 1);
    assert_eq!(
        ["/intensity", "/fog", "/temperature_c", "/wind/speed_m_s"].map(|path| number(&at, path)),
        [0.62, 0.3, 10.0, 1.0]
    );
}

#[test]
fn a_change_arrives_holds_and_hands_back_and_keys_win_over_all() {
    const BASE: &str = "frames: 1-200\nfps: 10\nclock: {speed: 9000}\nweather: {generator: {type: waves}}";
    let change = format!("{BASE}\nevents: {{weather: [{{frame: 21, type: blizzard, duration_s: 2, hold_s: 5}}]}}");
    let (plain, changed, keyed) = (shot(BASE), shot(&change), shot(&format!("{change}\nweather.temperature_c: 9")));
    let air = |sequence, frame| number(&weather(sequence, frame), "/temperature_c");
    assert_eq!([21, 111, 200].map(|frame| air(&changed, frame)), [21, 111, 200].map(|frame| air(&plain, frame)));
    assert_eq!([41, 91].map(|frame| air(&changed, frame)), [-12.0; 2]);
    assert!((air(&changed, 31) - (air(&plain, 31) - 12.0) / 2.0).abs() < 1e-5);
    assert_eq!((air(&keyed, 60), weather(&keyed, 60)["precipitation"].as_str()), (9.0, Some("rain")));
}

#[test]
fn regions_blend_rank_and_leave_wet_ground_behind() {
    let at = |x: i32, frame| {
        let yaml = format!(
            "frames: 1-100\nclock: {{speed: 400}}\ncamera: {{position_m: [{x}, 2, 0]}}\nregions:
  - {{type: snow, radius_m: 500, transition_m: 100, position_m: [2000, 0], priority: 1}}
  - {{type: rain, outline_m: [[-4000, -4000], [4000, -4000], [4000, 4000], [-4000, 4000]]}}
tracks: {{regions.1.position_m: {{1: [0, 0], 100: [12000, 0]}}}}"
        );
        weather(&shot(&yaml), frame)
    };
    assert_eq!([0, 2000, 9000].map(|x| at(x, 1)["precipitation"].clone()), ["rain", "snow", "none"]);
    assert!((number(&at(4000, 1), "/intensity") - 0.31).abs() < 1e-5);
    assert_eq!([0, 9000].map(|x| number(&at(x, 1), "/wetness") > 0.9), [true, false]);
    let behind = at(0, 100);
    assert!(
        behind["precipitation"] == "none"
            && number(&behind, "/wetness") > 0.5
            && number(&at(-9000, 100), "/wetness") == 0.0,
        "{behind}"
    );
}

#[test]
fn a_regions_flashes_strike_in_it() {
    let sequence =
        shot("frames: 1-600\nregions: [{type: thunderstorm, position_m: [30000, 0], lightning_per_minute: 100}]");
    let flashes: Vec<_> = (1..600).flat_map(|frame| sequence.report(frame).lightning).collect();
    assert!(flashes.len() > 30 && flashes.iter().all(|flash| (flash.to_m[0] - 30_000.0).abs() < 7500.0));
}

#[test]
fn a_track_that_is_tied_to_the_sun_repeats_and_lasts_through_a_polar_night() {
    const TRACK: &str = "weather.fog: {sunset: 0, sunset+1h: 1, sunrise-1:00: 1, sunrise: 0}";
    let sequence = shot(&format!("frames: 1-433\ntracks:\n  time_of_day: {{1: 0, 433: 7200}}\n  {TRACK}"));
    let reports: Vec<_> = (1..=433).map(|frame| sequence.report(frame)).collect();
    for report in &reports {
        let (sun_deg, fog) = (report.sun.elevation_deg, report.weather.fog);
        assert!((sun_deg < -0.84 || fog == 0.0) && (sun_deg > -10.0 || fog == 1.0), "{report:?}");
    }
    assert_eq!(reports.iter().filter(|report| report.weather.fog.fract() > 0.0).count(), 6 * 6);
    for (date, fog) in [("2025-12-21", 1.0), ("2025-06-21", 0.0)] {
        assert_eq!(
            shot(&format!("location: {{latitude_deg: 80, date: {date}}}\ntracks:\n  {TRACK}")).report(1).weather.fog,
            fog
        );
    }
}

#[test]
fn mistakes_name_their_line_and_their_fix() {
    for (yaml, message) in [
        ("weather: {type: thundrstorm}", "did you mean thunderstorm?"),
        ("weather: {temperature_f: 40}", "`temperature_c: 41 °F`"),
        ("weather_types: [{type: rain}]", "it has no name"),
        ("weather_types: [{name: a, type: b}, {name: b}]", "no type `b` is known here"),
        ("regions: [{radius_m: 9}]", "it names no weather"),
        ("regions: [{type: rain, outline_m: [[0, 0], [1, 1], [2, 2]]}]", "on one line"),
        ("events: {weather: [{type: rain}]}", "it has no frame"),
        ("weather: {generator: {seasons: {min_hold_h: 20}}}", "is not below seasons.max_hold_h"),
        ("weather: {generator: {seasons: {winter: {weights: []}}}}", "no type has any weight"),
        (
            "{frames: 1-9000, clock: {speed: 1e7}, weather: {generator: {type: drift}}}",
            "longer than this generator's 12483 days",
        ),
        ("tracks: {time_of_day: {sunset: 100}}", "decides when the sun rises"),
        ("tracks: {weather.fog: {sunset: 1, 5: 0}}", "both frames and times of the sun"),
        ("tracks: {weather.fog: {sunset+20: 1}}", "write -0:30, +20min or +1h"),
        ("sound: {loops: [{file: none.wav}]}", "cannot read"),
        ("carried: {regions: AAAA}", "it is damaged"),
    ] {
        let errors = Sequence::from_text("shot.yaml", yaml, &Overrides::default()).unwrap_err().to_string();
        assert!(errors.starts_with("shot.yaml:1") && errors.contains(message), "{errors}");
    }
    let hidden = shot("weather: {intensity: 0.2}\nregions: [{type: rain}]");
    assert!(hidden.warnings()[0].to_string().contains("wins over every change and region"));
}
