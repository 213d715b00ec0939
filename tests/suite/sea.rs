//! The sea's waves through the real binary.

use crate::common::{Picture, Shot, mean};

/// Straight down on a square of the sea that is this wide.
fn plan(water: &str, wind_m_s: f64, width_m: f64, flags: &str) -> Vec<Picture> {
    let shot = Shot::new(&format!(
        "atmosphere: none\nframes: 1-25\nwater: {{{water}}}\nweather: {{wind: {{speed_m_s: {wind_m_s}, from_deg: 270}}}}
camera: {{position_m: [0, {width_m}, 0], elevation_deg: -90, fov_x_deg: 53.13, shutter_deg: 0}}"
    ));
    shot.run(&format!("--size 96x96 --quality draft --samples 1 --layers depth,albedo {flags}")).frames
}

fn heights_m(picture: &Picture) -> Vec<f64> {
    let depths_m = &picture.channels["depth.Z"];
    let level_m = mean(depths_m);
    depths_m.iter().map(|depth_m| level_m - depth_m).collect()
}

fn significant_m(picture: &Picture) -> f64 {
    4.0 * mean(heights_m(picture).iter().map(|height_m| height_m * height_m)).sqrt()
}

#[test]
fn waves_are_as_high_as_pierson_and_moskowitz_and_jonswap_measured() {
    let grown_m = 0.22 * 12.0 * 12.0 / 9.81;
    let young_m = 0.0016 * 12.0 * (5000.0_f64 / 9.81).sqrt();
    let cases = [
        ("type: sea", 12.0, 900.0, grown_m),
        ("type: sea, waves: 0.5", 12.0, 900.0, grown_m / 2.0),
        ("fetch_m: 5000", 12.0, 70.0, young_m),
        ("type: sea, swell: {height_m: 3, period_s: 6}", 0.0, 900.0, 3.0),
    ];
    for (water, wind_m_s, width_m, wanted_m) in cases {
        let ratio = significant_m(&plan(water, wind_m_s, width_m, "--frames 1")[0]) / wanted_m;
        assert!((0.85..1.15).contains(&ratio), "{water}: {ratio}");
    }
    let probed = Shot::new("water: {type: sea}\nweather: {wind: {speed_m_s: 12}}").probe("");
    assert!((probed[0]["weather"]["waves_m"].as_f64().unwrap() / grown_m - 1.0).abs() < 0.02);
}

#[test]
fn a_swell_runs_downwind_at_the_speed_of_deep_water() {
    let frames = plan("type: sea, swell: {height_m: 1, period_s: 5, from_deg: 270}", 0.0, 96.0, "--frames 1,25");
    let [before, after] = [0, 1].map(|frame| heights_m(&frames[frame]));
    let likeness = |shift: i32| {
        let inner = (0..96 * 96).filter(|pixel| (16..80).contains(&(pixel % 96)));
        mean(inner.map(|pixel| before[pixel as usize] * after[(pixel + shift) as usize]))
    };
    // gT / 2π is 7.8 m/s, and a pixel is a metre.
    let moved = (-15..=15).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap();
    assert!((7..=9).contains(&moved), "{moved} m in a second");
}

#[test]
fn foam_covers_about_what_monahan_measured() {
    let cover = |wind_m_s: f64| {
        mean(
            plan("type: sea, color: 0", wind_m_s, 400.0, "--frames 1")[0].channels["albedo.G"]
                .iter()
                .map(|albedo| albedo / 0.8),
        )
    };
    let (calm, breeze, gale) = (cover(3.0), cover(10.0), cover(20.0));
    assert!(
        (0.003..0.03).contains(&(breeze - calm)) && (0.05..0.2).contains(&(gale - calm)),
        "{calm}, {breeze}, {gale}"
    );
}

#[test]
fn crests_stand_above_the_horizon_and_never_bury_the_camera() {
    let skyline = |water: &str| {
        let shot = Shot::new(&format!(
            "atmosphere: none\nframes: 1-2000\nwater: {{{water}}}\nweather: {{wind: {{speed_m_s: 20}}}}\ncamera: {{elevation_deg: 0, fov_x_deg: 10}}"
        ));
        let frames = shot.run("--size 32x32 --quality draft --layers depth --frames 1-2000x200").frames;
        let nearest_m = frames.iter().flat_map(|frame| &frame.channels["depth.Z"]).copied().fold(f64::MAX, f64::min);
        (mean(frames.iter().flat_map(|frame| frame.channels["depth.Z"].iter().map(|&z| f64::from(z < 1e9)))), nearest_m)
    };
    let ((rough, nearest_m), (level, _)) = (skyline("type: sea"), skyline("type: sea, waves: 0"));
    assert!(
        level == 0.5 && rough > 0.52 && nearest_m > 0.5,
        "{rough} of the view against {level}, and from {nearest_m} m"
    );
}

#[test]
fn waves_keep_the_foot_of_a_hull_wet() {
    let shot = Shot::new(
        "water: {type: sea}\nweather: {wind: {speed_m_s: 7}}\nobjects: [{box_m: [[-20, -5, -12], [20, 10, -10]]}]
camera: {position_m: [0, 3, 0], elevation_deg: 0}",
    );
    let picture = shot.picture("--size 48x48 --quality draft --layers wetness");
    let row = |y: usize| mean((0..48).map(|x| picture.at("wetness.A", [x, y])));
    // The mean level is at row 36, and a row is a quarter of a metre.
    assert!((32..36).map(row).fold(0.0, f64::max) > 0.5 && row(24) == 0.0);
}

#[test]
fn only_a_gale_raises_spray() {
    let veiled = |wind_m_s: u32| {
        let shot = Shot::new(&format!(
            "water: {{type: sea, fetch_m: 100000}}\nweather: {{wind: {{speed_m_s: {wind_m_s}}}}}\ncamera: {{position_m: [0, 10, 0], elevation_deg: -8, fov_x_deg: 15}}"
        ));
        mean(shot.picture("--size 24x24 --quality draft --layers clouds").opacity)
    };
    assert!(veiled(12) == 0.0 && veiled(28) > 0.03, "{}", veiled(28));
}
