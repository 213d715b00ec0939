//! Supercells, tornadoes, contrails and dust.

use glam::DVec2;

use crate::common::{Shot, mean};
use crate::directing::{moments, opacity_where, staged};

/// From the south, level, with 25 m to a pixel and the ground at the bottom.
const ELEVATION: &str = "--set camera.projection=orthographic --set camera.width_m=2400 --set camera.elevation_deg=0 \
    --set camera.position_m=[0,675,9000]";

fn supercell(keys: &str) -> Shot {
    staged(&format!(
        "clouds: [{{type: cumulonimbus, coverage: 0, base_m: 1500, heroes: [{{position_m: [0, 0], form: supercell, {keys}}}]}}]"
    ))
}

#[test]
fn a_tornado_comes_down_widens_ropes_out_and_goes_where_its_foot_is() {
    let shot = supercell("tornado: 1, funnel: {debris: 0}");
    // The width and the middle of what is 100 to 250 m above the ground.
    let foot_m = |key: &str| {
        let picture = shot.picture(&format!("{ELEVATION} --set clouds.0.heroes.0.funnel.{key}"));
        let columns =
            (0..96).map(|x| (25.0 * (x as f64 - 47.5), mean((44..50).map(|y| picture.at("clouds.A", [x, y])))));
        let (width, moment) =
            columns.fold((0.0, 0.0), |(width, moment), (x_m, opacity)| (width + opacity, moment + x_m * opacity));
        (25.0 * width, moment / width)
    };
    let [young, cone, wedge, rope, gone, moved] =
        ["age=0.1", "age=0.5", "width_m=1200", "age=0.88", "age=1", "foot_m=[600,0]"].map(foot_m);
    assert!(young.0 == 0.0 && gone.0 == 0.0 && (10.0..70.0).contains(&rope.0), "{young:?} {gone:?} {rope:?}");
    assert!((110.0..260.0).contains(&cone.0) && (800.0..1300.0).contains(&wedge.0), "{cone:?} {wedge:?}");
    assert!((400.0..650.0).contains(&(moved.1 - cone.1)), "{cone:?} {moved:?}");
}

#[test]
fn a_supercell_rains_from_its_forward_flank_and_hails_nearer_its_updraught() {
    let shot = supercell("seed: 1");
    // From 500 m up, with 400 m to a pixel, north at the top, and a westerly wind.
    let plan = "--set camera.projection=orthographic --set camera.width_m=38400 --set camera.elevation_deg=-90 \
        --set camera.position_m=[0,500,0] --set weather.precipitation.rate_mm_h=40 --set weather.wetness=0 --set weather.puddles=0";
    let middle_m = |flags: &str| {
        let picture = shot.picture(&format!("{plan} {flags}"));
        assert!(
            opacity_where(&picture, |at| at.distance(DVec2::new(48.0, 27.0)) < 3.0) < 0.01,
            "its base is not free of rain"
        );
        400.0 * (moments(&picture, "clouds.A")[0] - DVec2::new(48.0, 27.0))
    };
    let [rain, hail, southern] =
        ["", "--set weather.precipitation.hail=1", "--set location.latitude_deg=-30"].map(middle_m);
    assert!(rain.x > 3000.0 && rain.y < -3000.0 && southern.y > 3000.0, "{rain} {southern}");
    assert!(hail.length() < 0.75 * rain.length(), "{hail} {rain}");
}

#[test]
fn an_aircraft_draws_a_contrail_that_spreads_sinks_and_evaporates() {
    let shot = staged(
        "frames: 1-4
weather: {wind: {speed_m_s: 0}}
tracks: {cloud_phase: {1: 0, 2: 40, 3: 400, 4: 2000}}
contrails: [{path_m: [[-6000, 675, 0], [6000, 675, 0]], age_s: 25, speed_m_s: 240}]",
    );
    let frames = shot.run(ELEVATION).frames;
    let sides = [-1.0, 1.0].map(|side| opacity_where(&frames[0], |at| side * (at.x - 48.0) > 2.0));
    assert!(sides[0] > 0.003 && sides[1] == 0.0 && mean(&frames[3].opacity) == 0.0, "{sides:?}");
    let [young, old] = [1, 2].map(|frame| moments(&frames[frame], "cloud_contrails.A"));
    assert!(old[1].y > 2.0 * young[1].y && old[0].y > young[0].y + 2.0, "{young:?} {old:?}");
}

#[test]
fn a_wall_of_dust_stands_on_the_ground_and_comes_with_the_wind() {
    let shot = staged(
        "frames: 1-2\ntracks: {cloud_drift_s: {1: 0, 2: 200}}\nweather: {type: dust_storm, dust: 0}\nclouds: []",
    );
    let places: Vec<_> = shot.probe("").iter().map(|line| line["dust"][0]["position_m"][0].as_f64().unwrap()).collect();
    assert!((places[0] + 6000.0).abs() < 1.0 && (places[1] + 3000.0).abs() < 2.0, "{places:?}");
    let frames = shot.run("--set camera.azimuth_deg=270 --set camera.elevation_deg=17.9").frames;
    let [far, near] = [0, 1].map(|frame| mean(&frames[frame].opacity));
    assert!(
        (0.15..0.4).contains(&far)
            && near > 1.5 * far
            && opacity_where(&frames[0], |at| (50.0..53.0).contains(&at.y)) > 0.99,
        "{far} {near}"
    );
}

#[test]
fn blowing_dust_has_its_visibility() {
    let shot = staged("dust: [{type: blowing, visibility_m: 2000, height_m: 100}]");
    let picture = shot.picture("--set camera.projection=orthographic --set camera.width_m=9000 --set camera.elevation_deg=-90 --set camera.position_m=[0,900,0]");
    let depth = mean(picture.channels["cloud_dust.A"].iter().map(|opacity| -libm::log1p(-opacity)));
    assert!((0.9..1.4).contains(&(depth / (3.912 / 2000.0 * 100.0))), "{depth}");
}

/// `reference` skips only what is surely empty, and the other qualities what is likely to be.
#[test]
fn every_form_is_as_opaque_as_in_reference() {
    let shot = staged(
        "clouds:
  - {type: cumulonimbus, coverage: 0, density: 0.02, heroes: [{position_m: [-9000, -20000], form: supercell, tornado: 1}]}
  - {type: cumulonimbus, coverage: 0, density: 0.02, heroes: [{position_m: [9000, -22000], form: squall_line, width_m: 9000}]}
  - {type: altocumulus, species: lenticularis, coverage: 0, density: 0.1, heroes: [{pixel: {x: 20, y: 9}, width_px: 30}]}
  - {coverage: 0, density: 0.02, heroes: [{pixel: {x: 50, y: 40}, width_px: 30, lean_deg: 30, stretch: 2}]}
  - {type: cirrus, coverage: 0, heroes: [{pixel: {x: 70, y: 6}, width_px: 30}]}
contrails: [{path_m: [[-3000, 2000, -4000], [3000, 2000, -4000]]}]",
    );
    let [marched, tracked] =
        ["draft", "reference"].map(|quality| shot.picture(&format!("--quality {quality} --samples 8 --size 64x36")));
    for layer in ["0", "1", "2", "3", "4", "contrails"] {
        let [a, b] = [&marched, &tracked].map(|picture| mean(&picture.channels[&format!("cloud_{layer}.A")]));
        assert!(b > 0.001 && (a / b - 1.0).abs() < 0.06, "layer {layer}: {a} and {b}");
    }
}
