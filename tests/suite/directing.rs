//! Heroes, gaps, masks, shapes and the layers of cloud, by where the pictures show them.

use std::fs;

use glam::DVec2;

use crate::common::{Picture, ROOT, Shot, mean, mean_difference};
use crate::scratch::assert_says;

/// In a light that costs nothing to trace.
const STAGE: &str = "\
render: {size: [96, 54], quality: draft, samples: 2, layers: [clouds]}
camera: {elevation_deg: 20, ev100: 5, shutter_deg: 0}
sun: none
moon: none
stars: none
atmosphere: none
";

pub fn staged(keys: &str) -> Shot {
    Shot::new(&format!("{STAGE}{keys}"))
}

/// Each pixel's middle, and its value.
pub fn placed<'a>(picture: &'a Picture, channel: &str) -> impl Iterator<Item = (DVec2, f64)> + Clone + use<'a> {
    let middle = |at: usize| DVec2::new((at % picture.size[0]) as f64, (at / picture.size[0]) as f64) + 0.5;
    picture.channels[channel].iter().enumerate().map(move |(at, &value)| (middle(at), value))
}

/// Of the opacity: the middle, and the standard deviations about that.
pub fn moments(picture: &Picture, channel: &str) -> [DVec2; 2] {
    let pixels = placed(picture, channel);
    let total: f64 = pixels.clone().map(|pixel| pixel.1).sum();
    let middle = pixels.clone().map(|(at, value)| at * value).sum::<DVec2>() / total;
    [middle, (pixels.map(|(at, value)| (at - middle) * (at - middle) * value).sum::<DVec2>() / total).map(f64::sqrt)]
}

pub fn opacity_where(picture: &Picture, is_in: impl Fn(DVec2) -> bool) -> f64 {
    mean(placed(picture, "clouds.A").filter(|pixel| is_in(pixel.0)).map(|pixel| pixel.1))
}

#[test]
fn a_hero_of_any_genus_is_at_its_pixel_at_any_size_of_frame_and_has_its_own_layer() {
    let kinds = ["cumulus", "stratocumulus", "altocumulus, species: lenticularis", "cirrus"];
    let pixels = [DVec2::new(24.0, 38.0), DVec2::new(72.0, 36.0), DVec2::new(24.0, 14.0), DVec2::new(70.0, 14.0)];
    let layer = |(kind, DVec2 { x, y })| {
        format!(
            "  - {{type: {kind}, coverage: 0, rotation_deg: 40, heroes: [{{pixel: {{frame: 9, x: {x}, y: {y}}}, width_px: 20}}]}}\n"
        )
    };
    let layers: String = kinds.into_iter().zip(pixels).map(layer).collect();
    let tracks = "tracks: {camera.azimuth_deg: {1: 0, 9: 50}, cloud_drift_s: {1: 0, 9: 900}}";
    let picture = staged(&format!("frames: 1-9\n{tracks}\nclouds:\n{layers}")).picture("--frames 9 --size 192x108");
    for (number, pixel) in pixels.into_iter().enumerate() {
        let [middle, spread] = moments(&picture, &format!("cloud_{number}.A")).map(|pixels| pixels / 2.0);
        assert!(
            middle.distance(pixel) < 5.0 && (2.0..8.0).contains(&spread.max_element()),
            "{number}: {middle} ± {spread}"
        );
    }
    for (at, whole) in picture.opacity.iter().enumerate() {
        assert!(
            ((0..4).map(|number| picture.channels[&format!("cloud_{number}.A")][at]).sum::<f64>() - whole).abs() < 1e-5
        );
    }
}

#[test]
fn a_hero_is_raised_stretched_leaned_and_turned() {
    let shot =
        staged("clouds: [{coverage: 0, shear: 0, heroes: [{position_m: [0, -8000], width_m: 1500, height_m: 1500}]}]");
    let [usual, raised, long, turned, leaning] =
        ["seed=1", "raise_m=1000", "stretch=3", "stretch=3 --set clouds.0.heroes.0.rotation_deg=90", "lean_deg=50"]
            .map(|key| moments(&shot.picture(&format!("--set clouds.0.heroes.0.{key}")), "clouds.A"));
    assert!((8.0..12.0).contains(&(usual[0].y - raised[0].y)), "{usual:?} {raised:?}");
    assert!(long[1].x > 1.8 * usual[1].x && turned[1].x < 1.4 * usual[1].x, "{usual:?} {long:?} {turned:?}");
    assert!(leaning[0].x > usual[0].x + 4.0, "{usual:?} {leaning:?}");
}

#[test]
fn layers_hide_one_another_and_hold_their_light_and_depth() {
    let shot = staged(
        "environment: {luminance_cd_m2: 10}
clouds:
  - {name: far, type: stratus, base_m: 3000}
  - {name: near, coverage: 0, tint: [1, 0, 0], heroes: [{pixel: {x: 48, y: 27}, distance_m: 4000, height_px: 16}]}",
    );
    let picture = shot.picture("--samples 8");
    let [middle, corner] = [[48, 28], [4, 4]].map(|at| {
        ["near.A", "far.A", "near.R", "far.R", "near.Z", "far.Z"].map(|name| picture.at(&format!("cloud_{name}"), at))
    });
    assert!(middle[0] > 0.98 && middle[1] < 0.02 && corner[0] == 0.0 && corner[1] > 0.98, "{middle:?} {corner:?}");
    assert!(
        (middle[2] / picture.at("R", [48, 28]) - 1.0).abs() < 0.03 && corner[2] == 0.0 && corner[3] > 0.0,
        "{middle:?}"
    );
    assert!(
        (3200.0..4200.0).contains(&middle[4]) && corner[4] > 1e9 && (4000.0..7000.0).contains(&corner[5]),
        "{corner:?}"
    );
}

#[test]
fn a_gap_follows_the_sun_through_a_closed_sky() {
    for genus in ["cumulus", "stratus", "altostratus"] {
        let shot = Shot::new(&format!(
            "frames: 1-3
tracks: {{sun.azimuth_deg: {{1: 100, 3: 200}}, camera.position_m: {{1: [0, 2, 0], 3: [9000, 2, 500]}}}}
sun: {{elevation_deg: 20}}
clouds: [{{type: {genus}, coverage: 1, virga: 0, gaps: [{{toward: sun}}]}}]"
        ));
        let lux = |flags| shot.probe(flags).into_iter().map(|line| line["sun"]["illuminance_lux"].as_f64().unwrap());
        for ((open, shut), clear) in lux("").zip(lux("--set clouds.0.gaps.0.radius_deg=0")).zip(lux("--set clouds=[]"))
        {
            assert!(open > 0.9 * clear && shut < 0.05 * clear, "{genus}: {open} and {shut} of {clear}");
        }
    }
}

#[test]
fn gaps_leave_the_rest_of_the_sky_full() {
    let shot = staged("clouds: [{type: stratus, base_m: 1500, gaps: [{pixel: {x: 30, y: 20}, radius_deg: 5}]}]");
    let picture = shot.picture("");
    let from_gap = |at: DVec2| at.distance(DVec2::new(30.0, 20.0));
    assert!(opacity_where(&picture, |at| from_gap(at) < 5.0) < 0.05);
    assert!(opacity_where(&picture, |at| from_gap(at) > 20.0 && at.y < 48.0) > 0.97);

    let sunset =
        "--set sun={\"azimuth_deg\":0,\"elevation_deg\":1} --set camera.elevation_deg=0 --set clouds.0.gaps=[]";
    let picture = shot.picture(&format!("{sunset} --set clouds.0.horizon_gap_deg=4"));
    // A degree is 1.45 pixels, and the horizon is at 27.
    assert!(
        opacity_where(&picture, |at| (23.0..27.0).contains(&at.y)) < 0.1
            && opacity_where(&picture, |at| at.y < 16.0) > 0.97
    );
}

fn masked(genus: &str) -> Shot {
    let layer = format!(
        "{{type: {genus}, base_m: 2000, coverage: 0.5, mask: {{file: paint.png, frame: 3}}, heroes: [], gaps: []}}"
    );
    let shot = staged(&format!(
        "frames: 1-5\ntracks: {{camera.azimuth_deg: {{1: 90, 3: 0}}, cloud_drift_s: {{3: 0, 5: 400}}}}\nclouds: [{layer}]"
    ));
    let is_white = |x: u32, y: u32| (16..40).contains(&x) && (12..40).contains(&y);
    image::GrayImage::from_fn(96, 54, |x, y| [255 * u8::from(is_white(x, y))].into())
        .save(shot.folder().join("paint.png"))
        .unwrap();
    shot
}

#[test]
fn a_mask_gives_cloud_that_then_drifts() {
    for genus in ["cumulus", "stratocumulus"] {
        let frames = masked(genus).run("--frames 3,5").frames;
        let outside = |at: DVec2| ((at - DVec2::new(28.0, 26.0)).abs() - DVec2::new(12.0, 14.0)).max_element();
        let [white, black] = [-1.0, 1.0].map(|side| opacity_where(&frames[0], |at| side * outside(at) > 4.0));
        assert!(white > 0.9 && black < 0.02, "{genus}: {white} and {black}");
        // The wind takes it 1200 m east.
        let [then, later] = [0, 1].map(|frame| {
            opacity_where(&frames[frame], |at| (46.0..56.0).contains(&at.x) && (14.0..24.0).contains(&at.y))
        });
        assert!(then < 0.02 && later > 0.6, "{genus}: {then} and {later}");
    }
}

#[test]
fn strokes_paint_cloud_in_and_out_over_the_frame_and_on_the_map() {
    // Each covers the left of the picture.
    let (frame, map) =
        ("points: [[0.2, 0], [0.2, 1]], radius: 0.25", "points_m: [[-4000, -6000], [-11000, -22000]], radius_m: 4000");
    for genus in ["cumulus", "stratocumulus"] {
        for (coverage, paint) in [(0, 1), (1, 0)] {
            for strokes in [
                format!("mask.strokes: [{{{frame}, grey: {paint}}}]"),
                format!("strokes: [{{{map}, coverage: {paint}}}]"),
            ] {
                let picture =
                    staged(&format!("clouds: [{{type: {genus}, base_m: 5000, coverage: {coverage}, {strokes}}}]"))
                        .picture("");
                let [left, right] = [8.0..20.0, 76.0..90.0]
                    .map(|columns| opacity_where(&picture, |at| columns.contains(&at.x) && at.y < 24.0));
                assert!(
                    (left - f64::from(paint)).abs() < 0.2 && (right - f64::from(coverage)).abs() < 0.1,
                    "{genus} {strokes}: {left} and {right}"
                );
            }
        }
    }
}

#[test]
fn a_narrow_stroke_clears_a_near_cumulus() {
    let opacity = |strokes: &str| {
        let keys = format!("clouds: [{{type: cumulus, coverage: 0.9, base_m: 900, mask.strokes: [{strokes}]}}]");
        opacity_where(&staged(&keys).picture(""), |at| (46.0..50.0).contains(&at.x) && at.y < 24.0)
    };
    assert!(opacity("") > 0.7);
    assert!(opacity("{grey: 0, radius: 0.05, points: [[0.5, 0], [0.5, 0.6]]}") < 0.3);
}

#[test]
fn a_saved_state_keeps_what_the_last_camera_placed() {
    let shot = masked("cumulus");
    let text = fs::read_to_string(shot.folder().join("shot.yaml")).unwrap();
    let text =
        text.replace("heroes: []", "heroes: [{pixel: {frame: 3, x: 60, y: 30}, distance_m: 9000, height_px: 12}]");
    let text = text.replace("gaps: []", "gaps: [{pixel: {frame: 3, x: 40, y: 25}}]");
    fs::write(
        shot.folder().join("shot.yaml"),
        text + "\ncontrails: [{path_m: [[0, 9000, -15000], [9000, 9000, -16000]]}]",
    )
    .unwrap();
    shot.say("export state shot.yaml --frames 5 --out state.yaml").unwrap();
    let before = shot.picture("--frames 5");
    fs::write(shot.folder().join("shot.yaml"), format!("include: state.yaml\nframes: 5\n{STAGE}")).unwrap();
    let after = shot.picture("");
    let difference = mean_difference(&before.opacity, &after.opacity);
    assert!(difference < 0.003 && mean(before.opacity) > 0.05, "{difference}");
}

#[test]
fn a_mesh_and_a_level_set_give_their_shapes_as_closely_as_asked() {
    let shaped = |file: &str, fidelity: f64| {
        let hero = format!(
            "{{pixel: {{x: 48, y: 27}}, distance_m: 9000, height_px: 40, mesh: '{ROOT}/{file}', fidelity: {fidelity}}}"
        );
        staged(&format!("clouds: [{{coverage: 0, heroes: [{hero}]}}]")).picture("--set camera.elevation_deg=17")
    };
    let error = |picture: &Picture, inner: f64| {
        let is_inside = |at: DVec2| (inner..20.0).contains(&at.distance(DVec2::new(48.0, 27.0)));
        mean(placed(picture, "clouds.A").map(|(at, opacity)| (opacity - f64::from(is_inside(at))).abs()))
    };
    let (ring, ball) = (shaped("scenes/models/ring.obj", 1.0), shaped("tests/vdb/ball.vdb", 1.0));
    let loose = shaped("tests/vdb/ball.vdb", 0.0);
    assert!(error(&ring, 8.8) < 0.04 && error(&ring, 8.8) < 0.6 * error(&ring, 0.0), "{}", error(&ring, 8.8));
    assert!(
        error(&ball, 0.0) < 0.03 && error(&loose, 0.0) > 1.4 * error(&ball, 0.0),
        "{} {}",
        error(&ball, 0.0),
        error(&loose, 0.0)
    );
}

#[test]
fn clouds_on_a_peak_stay_there_in_the_wind() {
    let heroes = ["cap", "banner", "lee_waves"].map(|form| format!("{{form: {form}, position_m: [-3500, -9000]}}"));
    let layers = heroes.map(|hero| format!("{{type: altocumulus, coverage: 0, heroes: [{hero}]}}")).join(", ");
    let shot = staged(&format!(
        "frames: 1-2\ntracks: {{cloud_drift_s: {{1: 0, 2: 2000}}}}\nterrain: {{type: mountains}}\nclouds: [{layers}]"
    ));
    let summits: Vec<_> = shot.probe("").iter().map(|line| line["clouds"][0]["heroes"][0].clone()).collect();
    assert!(summits[0] == summits[1] && summits[0]["base_m"].as_f64().unwrap() > 1000.0, "{summits:?}");
    let frames =
        shot.run("--set camera.position_m=[0,3000,0] --set camera.elevation_deg=0 --set camera.fov_x_deg=90").frames;
    let [cap, banner, waves] =
        [0, 1, 2].map(|layer| [0, 1].map(|frame| moments(&frames[frame], &format!("cloud_{layer}.A"))[0]));
    assert!(
        [cap, banner, waves].iter().all(|[first, second]| first.distance(*second) < 1.5),
        "{cap:?} {banner:?} {waves:?}"
    );
    assert!(cap[0].x + 2.0 < banner[0].x && banner[0].x + 8.0 < waves[0].x, "{cap:?} {banner:?} {waves:?}");
}

#[test]
fn what_cannot_be_met_is_refused_with_the_reason() {
    let cases = [
        (
            "{heroes: [{pixel: {x: 9, y: 53}}]}",
            "clouds[0].heroes[0].pixel: on frame 1 the pixel (9, 53) is below the horizon",
        ),
        ("{heroes: [{pixel: {x: 9, y: 40}, height_px: 50}]}", "never looks at the middle of a cloud of this size"),
        ("{heroes: [{pixel: {x: 9, y: 9}, height_px: 1}]}", "and the limits are 100 and 16000"),
        ("{gaps: [{pixel: {x: 9, y: 53}}]}", "it is below the horizon"),
        ("{gaps: [{toward: moon}]}", "the light that it opens toward is `none`"),
        ("{heroes: [{width_px: 9}]}", "there is no pixel to measure it at"),
        ("{heroes: [{form: supercell}]}", "only a cumulonimbus has this form"),
        ("{heroes: [{tornado: 1}]}", "only a supercell has one"),
        ("{heroes: [{form: cap}]}", "there is no terrain"),
        ("{heroes: [{mesh: none.obj}]}", "cannot read"),
        ("{mask: {frame: 2}}", "it names no image"),
        ("{name: a.b}", "it cannot name a layer"),
        ("{name: '1'}, {}", "another layer is called cloud_1"),
    ];
    for (layers, words) in cases {
        let said = Shot::new(&format!("{}clouds: [{layers}]", STAGE.replace("elevation_deg: 20", "elevation_deg: 14")))
            .say("check shot.yaml");
        assert_says(&said.expect_err(layers), &["shot.yaml:7", words]);
    }
}
