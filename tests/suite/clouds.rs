//! The shapes of clouds, and what a director can do to them, as the real binary draws them from above.

use crate::common::tally::Tally;
use crate::common::{Shot, mean, mean_difference};

/// High enough to see straight down everywhere.
const HEIGHT_M: f64 = 4e6;

/// Each pixel's opacity, row by row. The top is toward −Z.
struct Plan {
    side: usize,
    width_m: f64,
    opacity: Vec<f64>,
}

/// `layer` is the keys of one layer.
fn shot(layer: &str) -> Shot {
    Shot::new(&format!(
        "sun: none\natmosphere: none\nrender: {{layers: [clouds]}}\n\
         camera: {{position_m: [0, {HEIGHT_M}, 0], elevation_deg: -90}}\nweather: {{wind: {{speed_m_s: 0}}}}\n\
         clouds: [{{{layer}}}]"
    ))
}

impl Plan {
    fn of(shot: &Shot, width_m: f64, side: usize, flags: &str) -> Self {
        let fov = 2.0 * libm::atan(width_m / 2.0 / HEIGHT_M).to_degrees();
        let flags = format!("--quality draft --samples 1 --size {side}x{side} --set camera.fov_x_deg={fov} {flags}");
        Self { side, width_m, opacity: shot.picture(&flags).opacity }
    }

    /// The mean opacity of the places, in km, that pass a test.
    fn cover(&self, is_in: impl Fn(f64, f64) -> bool) -> f64 {
        let km = |pixel: usize| ((pixel as f64 + 0.5) / self.side as f64 - 0.5) * self.width_m / 1000.0;
        let pixels = self.opacity.iter().enumerate();
        mean(pixels.filter(|(i, _)| is_in(km(i % self.side), km(i / self.side))).map(|(_, opacity)| *opacity))
    }

    /// From how the clouds' perimeters grow with their areas, P ∝ A^(D/2) (Lovejoy, Science 216, 1982).
    fn fractal_dimension(&self) -> f64 {
        let (side, mut seen, mut points) = (self.side, vec![false; self.opacity.len()], Vec::new());
        for start in 0..seen.len() {
            let (mut area, mut perimeter, mut is_cut, mut stack) = (0.0, 0.0, false, vec![start]);
            while let Some(i) = stack.pop() {
                if self.opacity[i] < 0.5 {
                    perimeter += 1.0;
                } else if !std::mem::replace(&mut seen[i], true) {
                    area += 1.0;
                    let is_inner = [i % side, i / side].iter().all(|place| (1..side - 1).contains(place));
                    stack.extend(is_inner.then(|| [i - 1, i + 1, i - side, i + side]).into_iter().flatten());
                    is_cut |= !is_inner;
                }
            }
            // The pixels, not the cloud, shape a tiny one.
            points.extend((area >= 16.0 && !is_cut).then(|| [libm::log(area), libm::log(perimeter)]));
        }
        assert!(points.len() > 30, "only {} clouds", points.len());
        let [x, y] = [0, 1].map(|axis| mean(points.iter().map(|point| point[axis])));
        2.0 * mean(points.iter().map(|p| (p[0] - x) * (p[1] - y)))
            / mean(points.iter().map(|p| (p[0] - x) * (p[0] - x)))
    }

    /// The best correlation of the top left corner with any place that does not overlap it, as a long streak matches
    /// itself. Slow changes, which any two places may share by chance, are taken out first.
    fn best_match(&self) -> f32 {
        const PATCH: usize = 48;
        let side = self.side;
        let edges: Vec<f32> =
            self.opacity.windows(3).map(|three| (three[2] - three[0]) as f32).chain([0.0; 2]).collect();
        let dot = |a: usize, b: usize| {
            let mut sums = [0.0; PATCH];
            for row in (0..PATCH).map(|row| row * side) {
                let pairs = edges[a + row..][..PATCH].iter().zip(&edges[b + row..][..PATCH]);
                sums.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += a * b);
            }
            sums.iter().sum::<f32>()
        };
        let places = (0..side - PATCH).flat_map(|y| (0..side - PATCH).map(move |x| (x, y)));
        let (places, own) = (places.filter(|(x, y)| *x.max(y) >= PATCH).map(|(x, y)| y * side + x), dot(0, 0));
        assert!(own > 1.0, "the corner is blank");
        places.map(|place| dot(0, place) / (own * dot(place, place) + 1e-9).sqrt()).fold(0.0, f32::max)
    }

    fn difference(&self, other: &Self) -> f64 {
        mean_difference(&self.opacity, &other.opacity)
    }
}

#[test]
#[ignore = "slow"]
fn long_outlines_have_the_fractal_dimension_of_real_clouds() {
    let mut tally = Tally::default();
    let dimension_of = |layer: &str, width_m| Plan::of(&shot(layer), width_m, 768, "").fractal_dimension();
    for (layer, width_m) in [("type: cumulus", 25e3), ("type: stratocumulus, coverage: 0.3", 40e3)] {
        let dimension = dimension_of(layer, width_m);
        tally.holds((1.25..1.45).contains(&dimension), format!("{layer}: {dimension:.3}"));
    }
    // A sparse field has only a hundred clouds, which give its dimension to ±0.02. Eight can meet the range of real cumulus.
    let sparse = mean((1..=8).map(|seed| dimension_of(&format!("type: cumulus, seed: {seed}, coverage: 0.2"), 25e3)));
    tally.holds((1.28..1.35).contains(&sparse), format!("sparse cumulus: {sparse:.3}"));
    let smooth = dimension_of("detail: 0", 25e3);
    tally.holds(smooth < 1.25, format!("without detail: {smooth:.3}"));
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_a_field_of_200_km_has_no_repeat() {
    let mut tally = Tally::default();
    for genus in ["cumulus", "stratocumulus", "altocumulus", "cirrus"] {
        let best = Plan::of(&shot(&format!("type: {genus}, coverage: 0.5")), 200e3, 512, "").best_match();
        tally.holds(best < 0.35, format!("{genus}: {best:.2}"));
    }
    // Each of these spans three of its layer's baked tiles.
    for (layer, width_m) in [("coverage: 0.5, scale: 0.4", 200e3), ("type: altocumulus, coverage: 0.5, seed: 3", 30e3)]
    {
        let best = Plan::of(&shot(layer), width_m, 512, "").best_match();
        tally.holds(best < 0.35, format!("{layer}: {best:.2}"));
    }
    let mut tiled = Plan::of(&shot("coverage: 0.5"), 200e3, 512, "");
    tiled.opacity.copy_within(..512 * 100, 512 * 300);
    tally.holds(tiled.best_match() > 0.35, "a repeat is found".into());
    tally.finish();
}

#[test]
#[ignore = "slow"]
fn long_clouds_change_smoothly_and_more_coverage_grows_those_that_are_there() {
    let mut tally = Tally::default();
    for genus in ["cumulus", "stratocumulus", "cirrus", "flat"] {
        let shot = shot(&format!("type: {genus}, coverage: 0.4"));
        let [now, soon, later, fuller] =
            ["cloud_phase=0", "cloud_phase=1", "cloud_phase=4000", "clouds.0.coverage=0.5"]
                .map(|key| Plan::of(&shot, 40e3, 96, &format!("--set {key}")));
        let (step, change) = (now.difference(&soon), now.difference(&later));
        let is_smooth = step < 0.04 * change && change > 0.3 * now.cover(|_, _| true);
        tally.holds(is_smooth, format!("{genus}: changes by {step:.4} in a second and {change:.3} in an hour"));
        let grown = fuller.cover(|_, _| true) - now.cover(|_, _| true);
        let lost = (now.difference(&fuller) - grown) / 2.0;
        tally.holds(lost < 0.15 * grown, format!("{genus}: gains {grown:.3} and loses {lost:.4}"));
    }
    tally.finish();
}

#[test]
fn a_hero_stands_where_it_is_put_and_lives_its_life() {
    let shot = shot("coverage: 0, heroes: [{position_m: [4000, -3000], width_m: 3000}]");
    let is_near = |km: f64| move |x: f64, z: f64| libm::hypot(x - 4.0, z + 3.0) < km;
    // The phase that a shot starts with does not carry it away.
    let grown = Plan::of(&shot, 20e3, 64, "--set cloud_phase=3000 --set weather.wind.speed_m_s=10");
    assert!(grown.cover(is_near(0.8)) > 0.9 && grown.cover(|x, z| !is_near(2.8)(x, z)) < 1e-4);
    let [young, gone] = [0.2, 1.0].map(|age| Plan::of(&shot, 20e3, 64, &format!("--set clouds.0.heroes.0.age={age}")));
    let share = young.cover(is_near(3.0)) / grown.cover(is_near(3.0));
    assert!((0.2..0.9).contains(&share) && gone.cover(|_, _| true) < 1e-4, "{share}");

    let moved = Plan::of(&shot, 20e3, 64, "--set clouds.0.rotation_deg=90 --set clouds.0.offset_m=[-5000,0]");
    assert!(moved.cover(|x, z| libm::hypot(x + 2.0, z - 4.0) < 0.8) > 0.9, "clockwise, and then moved");
}

/// White in its top left quarter, and black elsewhere.
fn paint(shot: &Shot) {
    let image = image::GrayImage::from_fn(16, 16, |x, y| [if x < 8 && y < 8 { 255 } else { 0 }].into());
    image.save(shot.folder().join("map.png")).unwrap();
}

#[test]
fn clearings_maps_and_bearings_stay_put_while_clouds_drift() {
    let mut tally = Tally::default();
    type Area = fn(f64, f64) -> bool;
    let cases: [(&str, Area, Area); 3] = [
        (
            "clearings: [{centre_m: [9000, 0], radius_m: 12000, softness_m: 1000}]",
            |x, _| x < -8.0,
            |x, z| libm::hypot(x - 9.0, z) < 10.0,
        ),
        ("coverage_map: {file: map.png}", |x, z| x.max(z) < -4.0, |x, z| x.max(z) > 4.0),
        ("toward: {bearing_deg: 90}", |x, _| x > 10.0, |x, _| x < -12.0),
    ];
    for genus in ["cumulus", "stratocumulus", "flat"] {
        for (keys, cloudy, clear) in cases {
            let shot = shot(&format!("type: {genus}, coverage: 0.6, {keys}"));
            paint(&shot);
            let plan = Plan::of(&shot, 60e3, 48, "--set cloud_phase=3000 --set weather.wind.speed_m_s=10");
            let (cloudy, clear) = (plan.cover(cloudy), plan.cover(clear));
            tally.holds(cloudy > 0.15 && clear < 0.003, format!("{genus}, {keys}: {cloudy:.2} and {clear:.4}"));
        }
    }
    tally.finish();
}

#[test]
fn an_image_is_a_still_layers_opacity() {
    let shot = shot("type: flat, image: {file: map.png, width_m: 20000}");
    paint(&shot);
    let plan = Plan::of(&shot, 30e3, 48, "--set cloud_phase=3000 --set weather.wind.speed_m_s=10");
    assert!(plan.cover(|x, z| x.max(z) < -1.5 && x.min(z) > -9.0) > 0.98);
    assert!(plan.cover(|x, z| x.max(z) > 1.5 || x.min(z) < -11.0) < 1e-4);
}

/// Errors in the share of straight-down rays that lose a twentieth of their light, over a field 400 km wide.
fn coverage_errors(genus: &str, coverages: &[f64]) -> Vec<f64> {
    let error = |coverage: &f64| {
        let layer = shot(&format!("type: {genus}, coverage: {coverage}, seed: 5"));
        let plan = Plan::of(&layer, 400e3, 80, "--set cloud_evolution_s=700");
        mean(plan.opacity.iter().map(|&opacity| f64::from(opacity > 0.05))) - coverage
    };
    coverages.iter().map(error).collect()
}

#[test]
#[ignore = "slow"]
fn long_coverage_is_the_share_of_the_ground_under_cloud() {
    let errors = coverage_errors("cumulus", &[0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    assert!(errors.iter().all(|error| error.abs() < 0.035), "{errors:?}");
}

#[test]
#[ignore = "slow"]
fn long_coverage_holds_for_every_other_genus() {
    let genera = "cumulonimbus stratus stratocumulus nimbostratus altocumulus altostratus cirrus cirrostratus \
                  cirrocumulus flat";
    let errors: Vec<_> =
        genera.split(' ').map(|genus| (genus, coverage_errors(genus, &[0.05, 0.3, 0.7, 1.0]))).collect();
    assert!(errors.iter().flat_map(|(_, errors)| errors).all(|error| error.abs() < 0.06), "{errors:?}");
}

#[test]
fn streets_run_along_the_axis_and_ripples_across_it() {
    // How much more the opacity changes from west to east than from north to south.
    let anisotropy = |layer: String| {
        let plan = Plan::of(&shot(&layer), if layer.contains("alto") { 12e3 } else { 60e3 }, 96, "");
        let change = |by: usize| mean_difference(&plan.opacity, &plan.opacity[by..]);
        change(2) / change(2 * 96)
    };
    let mut tally = Tally::default();
    for genus in ["cumulus", "altocumulus"] {
        for (keys, is_along) in [
            ("streets: 1, ripples: 0, stretch: 1", true),
            ("streets: 0, ripples: 1, stretch: 1", false),
            ("streets: 0, ripples: 0, stretch: 4", true),
        ] {
            let [north, east] =
                [0, 90].map(|axis| anisotropy(format!("type: {genus}, coverage: 0.4, axis_deg: {axis}, {keys}")));
            let ratio = if is_along { north / east } else { east / north };
            tally.holds(ratio > 1.15, format!("{genus}, {keys}: {north:.2} and {east:.2}"));
        }
    }
    tally.finish();
}

#[test]
fn shear_leans_a_tower_downwind_and_virga_hangs_below_it() {
    let side = |keys: &str| {
        let shot = Shot::new(&format!(
            "sun: none\natmosphere: none\nrender: {{layers: [clouds]}}\nweather: {{wind: {{from_deg: 270}}}}\n\
             camera: {{position_m: [0, 4000, 0], azimuth_deg: 0, elevation_deg: 0, projection: orthographic, width_m: 8000}}\n\
             clouds: [{{coverage: 0, base_m: 2000, heroes: [{{width_m: 3000, height_m: 4000}}], {keys}}}]"
        ));
        Plan { side: 48, width_m: 8000.0, opacity: shot.picture("--quality draft --samples 1 --size 48x48").opacity }
    };
    let (plain, changed) = (side("shear: 0, virga: 0"), side("shear: 1, virga: 1"));
    let is_east_of_top = |x: f64, down: f64| x > 1.5 && down < 0.0;
    assert!(changed.cover(is_east_of_top) > plain.cover(is_east_of_top) + 0.05);
    let is_below = |x: f64, down: f64| x.abs() < 1.5 && (2.3..2.8).contains(&down);
    assert!(plain.cover(is_below) == 0.0 && changed.cover(is_below) > 0.05, "{}", changed.cover(is_below));
}

#[test]
fn a_species_of_another_genus_is_refused_with_the_choices() {
    let output = shot("type: cirrus, species: congestus").command("check", "").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("fibratus, uncinus"));
}

#[test]
fn a_middling_coverage_is_the_share_of_the_ground_under_cloud() {
    let errors = ["cumulus", "stratocumulus", "cirrus"].map(|genus| coverage_errors(genus, &[0.3])[0]);
    assert!(errors[0].abs() < 0.035 && errors.iter().all(|error| error.abs() < 0.06), "{errors:?}");
}
