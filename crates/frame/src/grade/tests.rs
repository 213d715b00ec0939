use glam::{DVec3, Vec2};

use super::*;
use crate::film::{Channel, Component, Layer, Window};

const SUN: Vec3 = Vec3::new(1e5, 6e4, 2e4);
const SWATCHES: [Vec3; 6] =
    [Vec3::ONE, Vec3::new(0.1, 0.2, 0.5), Vec3::new(3.0, 1.0, 0.2), Vec3::X, Vec3::Y, Vec3::new(0.0, 0.0, 1e-3)];

fn film(width: usize, pixels: &[Vec3]) -> Film {
    let colour =
        |c: usize| Channel { name: Layer::Beauty.rgb()[c], values: pixels.iter().map(|pixel| pixel[c]).collect() };
    let other = |layer: Layer| Channel { name: layer.channel(Component::A), values: vec![0.5; pixels.len()] };
    let window = Window { x: 0, y: 0, width: width as u32, height: (pixels.len() / width) as u32 };
    Film {
        window,
        white_luminance: 1.0,
        deep: Vec::new(),
        channels: vec![colour(0), colour(1), colour(2), other(Layer::Beauty), other(Layer::Clouds)],
    }
}

fn graded(grade: &Grade, width: usize, pixels: &[Vec3], projection: Projection) -> Vec<Vec3> {
    let mut film = film(width, pixels);
    grade.apply(&mut film, projection);
    assert!(film.channels[3..].iter().flat_map(|channel| &channel.values).all(|&value| value == 0.5));
    (0..pixels.len()).map(|at| Vec3::from_array([0, 1, 2].map(|c| film.channels[c].values[at]))).collect()
}

fn one(grade: &Grade, pixel: Vec3) -> Vec3 {
    graded(grade, 1, &[pixel], Projection::Perspective)[0]
}

fn balanced(kelvin: f32) -> Grade {
    Grade { white_balance_k: Some(kelvin), ..Grade::default() }
}

fn bloom(strength: f32, size: f32, threshold: f32) -> Grade {
    Grade { bloom: Some(Bloom { strength, size, threshold }), ..Grade::default() }
}

/// A point of light on black, shared between pixels as the film's filter would.
fn point([width, height]: [usize; 2], at: Vec2) -> Vec<Vec3> {
    let tent = |pixel: usize, at: f32| (1.0 - (pixel as f32 - at).abs()).max(0.0);
    (0..width * height).map(|i| SUN * tent(i % width, at.x) * tent(i / width, at.y)).collect()
}

fn total(pixels: &[Vec3]) -> Vec3 {
    pixels.iter().map(|pixel| pixel.as_dvec3()).sum::<DVec3>().as_vec3()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance * expected.max_element()), "{found} is not {expected}");
}

#[test]
fn the_default_changes_no_bit() {
    let pixels = [Vec3::new(0.1, 0.7, 0.3), Vec3::new(-0.0, 1e-42, 3e38), Vec3::NEG_ONE];
    let after = graded(&Grade::default(), 3, &pixels, Projection::Perspective);
    let bits = |pixels: &[Vec3]| pixels.iter().map(|pixel| pixel.to_array().map(f32::to_bits)).collect::<Vec<_>>();
    assert_eq!(bits(&after), bits(&pixels));
}

#[test]
fn contrast_follows_intensity_and_pivots_on_middle_grey_keeping_hue() {
    let grade = Grade { intensity: 2.0, contrast: 1.5, ..Grade::default() };
    for swatch in SWATCHES {
        let tint = swatch / luminance(swatch);
        assert_near(one(&grade, tint * 0.09), tint * 0.18, 1e-5);
        assert_near(one(&grade, tint * 0.36), tint * 0.18 * 8.0, 1e-5);
    }
}

#[test]
fn saturation_keeps_luminance_and_hue_and_stops_at_the_gamut() {
    let saturated = |saturation, rgb| one(&Grade { saturation, ..Grade::default() }, rgb);
    let (sky, grey) = (SWATCHES[1], Vec3::splat(luminance(SWATCHES[1])));
    assert_near(saturated(0.0, sky), grey, 1e-5);
    assert_near(saturated(1.5, sky), grey + (sky - grey) * 1.5, 1e-5);
    assert_near(saturated(4.0, sky), grey + (sky - grey) * grey.x / (grey.x - sky.x), 1e-5);
    assert_near(saturated(4.0, Vec3::ONE), Vec3::ONE, 1e-5);
}

#[test]
fn white_balance_makes_its_own_light_grey() {
    // CIE illuminants A and D65 in ACEScg, with no adaptation. The fit to black bodies is 0.4% out in blue.
    for (kelvin, light) in [(2856.0, [1.3937, 0.8923, 0.3563]), (6504.0, [0.9775, 1.0028, 1.0791])] {
        assert_near(one(&balanced(kelvin), light.into()), Vec3::ONE, 5e-3);
    }
    assert_near(one(&balanced(6000.0), SWATCHES[1]), SWATCHES[1], 2e-3);
}

#[test]
fn white_balance_keeps_luminance_and_warms_steadily_with_temperature() {
    let mut last = one(&balanced(2000.0), Vec3::ONE);
    for kelvin in (2010..=25_000).step_by(10) {
        let grade = balanced(kelvin as f32);
        for swatch in SWATCHES {
            assert!((luminance(one(&grade, swatch)) / luminance(swatch) - 1.0).abs() < 1e-5, "{kelvin} K");
        }
        let (white, mireds) = (one(&grade, Vec3::ONE), 1e7 / (kelvin * kelvin) as f32);
        assert!(white.z < last.z && last.z / white.z < 1.0 + 0.012 * mireds, "{last} to {white} at {kelvin} K");
        last = white;
    }
}

#[test]
fn extremes_stay_finite_and_positive() {
    let pixels = [0.0, 1e-44, 1e-37, 1.0, 1e5, f32::MAX].map(|level| SWATCHES.map(|rgb| rgb / 3.0 * level)).concat();
    for corner in 0..32 {
        let pick = |bit: u32, ends: [f32; 2]| ends[corner >> bit & 1];
        let grade = Grade {
            intensity: pick(0, [0.0, 1000.0]),
            saturation: pick(1, [0.0, 4.0]),
            contrast: pick(2, [0.1, 4.0]),
            white_balance_k: Some(pick(3, [2000.0, 25_000.0])),
            ..bloom(pick(4, [0.0, 1.0]), 1.0, 0.0)
        };
        let after = graded(&grade, 6, &pixels, Projection::Perspective);
        assert!(after.iter().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0), "{grade:?}");
    }
}

#[test]
fn bloom_keeps_energy_and_evenness_at_any_size_and_place() {
    for size in [[1, 1], [2, 37], [129, 1], [131, 77]] {
        for (reach, projection) in
            [(0.001, Projection::Perspective), (1.0, Projection::Perspective), (0.3, Projection::Latlong)]
        {
            let bloomed = |pixels: &[Vec3]| graded(&bloom(1.0, reach, 0.0), size[0], pixels, projection);
            for place in [0.0, 0.37, 1.0] {
                let at = Vec2::from(size.map(|side| (side - 1) as f32 * place));
                assert_near(total(&bloomed(&point(size, at))), SUN, 1e-4);
            }
            bloomed(&vec![SUN; size[0] * size[1]]).into_iter().for_each(|pixel| assert_near(pixel, SUN, 1e-4));
        }
    }
}

#[test]
fn bloom_spreads_its_share_of_what_is_over_the_threshold_in_the_sources_colour() {
    let mut pixels = point([257, 257], Vec2::splat(128.0));
    let after = graded(&bloom(0.4, 1.0, luminance(SUN) / 4.0), 257, &pixels, Projection::Perspective);
    // A little of the halo lands on its source.
    assert_near(after[128 * 257 + 128], SUN * (1.0 - 0.4 * 0.75), 0.01);
    after.iter().for_each(|pixel| assert_near(*pixel / pixel.x, SUN / SUN.x, 1e-4));

    pixels[0] = SWATCHES[2];
    let after = graded(&bloom(0.4, 1.0, luminance(SUN)), 257, &pixels, Projection::Perspective);
    after.iter().zip(&pixels).for_each(|(after, before)| assert_near(*after, *before, 1e-6));
}

#[test]
fn a_halo_is_round_and_long_tailed_and_has_its_size_at_any_resolution() {
    for side in [401, 801] {
        let (middle, reach) = (side / 2, 0.15 * side as f32);
        let centre = Vec2::splat(middle as f32);
        let halo = graded(&bloom(1.0, 0.15, 0.0), side, &point([side; 2], centre), Projection::Perspective);
        let at = |x: usize, y: usize| halo[(middle + y) * side + middle + x].x;
        for n in 1..side / 20 {
            let (axis, slant) = (at(5 * n, 0), at(3 * n, 4 * n));
            assert!((slant / axis - 1.0).abs() < 0.02, "{axis} and {slant} at {} pixels", 5 * n);
            let octave = axis / at(10 * n, 0);
            assert!((3.0..26.0).contains(&octave), "falls by {octave} from {} pixels", 5 * n);
        }
        let within = |radius: f32| {
            let is_inside = |i: &usize| Vec2::new((i % side) as f32, (i / side) as f32).distance(centre) < radius;
            (0..halo.len()).filter(is_inside).map(|i| halo[i].x / SUN.x).sum::<f32>()
        };
        let (core, most) = (within(reach / 8.0), within(reach));
        assert!((0.48..0.58).contains(&core) && (0.94..0.98).contains(&most), "{core} and {most} at {side} pixels");
    }
}

#[test]
fn a_halo_follows_its_source_without_pulsing() {
    let levels: Vec<f32> = (0..64)
        .map(|step| {
            let x = 140.0 + 0.25 * step as f32;
            let halo = graded(&bloom(0.1, 0.2, 1.0), 300, &point([300, 200], Vec2::new(x, 100.0)), Projection::Latlong);
            let (left, past) = (100 * 300 + x as usize + 30, x.fract());
            halo[left].lerp(halo[left + 1], past).x
        })
        .collect();
    assert!(levels.iter().all(|level| (level / levels[0] - 1.0).abs() < 5e-3), "{levels:?}");
}

#[test]
fn bloom_wraps_round_a_latlong_only() {
    let pixels = point([150, 75], Vec2::new(0.0, 37.0));
    let row = |projection| graded(&bloom(0.5, 0.1, 0.0), 150, &pixels, projection)[37 * 150..][..150].to_vec();
    let (round, flat) = (row(Projection::Latlong), row(Projection::Perspective));
    (1..40).for_each(|x| assert_near(round[150 - x], round[x], 5e-3));
    assert!(flat[149].x < 1e-4 * flat[1].x);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let grade = Grade { contrast: 1.2, white_balance_k: Some(4500.0), ..bloom(0.2, 0.3, 0.5) };
    let pixels: Vec<Vec3> = (0..203 * 117).map(|i| SWATCHES[i % 6] * (i % 101) as f32).collect();
    let [alone, shared] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| graded(&grade, 203, &pixels, Projection::Perspective))
    });
    assert!(alone == shared && alone != pixels);
}
