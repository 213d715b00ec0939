//! Water and trees through the real binary.

use crate::common::{Shot, mean};

#[test]
fn the_denoiser_leaves_the_suns_glitter_sharp() {
    let shot = Shot::new(
        "atmosphere: none\nsun: {azimuth_deg: 0, elevation_deg: 32}\nwater: {type: sea}\nweather: {wind: {speed_m_s: 10}}
camera: {position_m: [0, 3, 0], azimuth_deg: 25, elevation_deg: -30, fov_x_deg: 10}",
    );
    let [smooth, grainy] = ["builtin", "none"].map(|denoiser| {
        let picture = shot.picture(&format!("--size 64x64 --samples 4 --set render.denoiser={denoiser}"));
        picture.luminance.into_iter().fold(0.0, f64::max)
    });
    // Filtered as noise, the brightest spark keeps 7% of its light.
    assert!(smooth > 0.9 * grainy && grainy > 0.0, "{smooth} against {grainy}");
}

#[test]
fn the_sea_beside_a_setting_sun_under_cloud_is_as_bright_as_references() {
    let shot = Shot::new(
        "sun: {azimuth_deg: 20, elevation_deg: 1}\nwater: {type: sea}\nclouds: [{type: flat}]
camera: {azimuth_deg: 14, elevation_deg: -3, fov_x_deg: 3}\nrender: {size: [40, 40], denoiser: none}",
    );
    let [reference, production, unshaded] =
        ["--quality reference --samples 256", "--samples 128", "--samples 32 --set clouds=[]"]
            .map(|flags| mean(shot.picture(flags).luminance));
    // Light that the clouds' peak turns would be 10% too dark if it crossed the air straight, and 25% too bright if all turned.
    let (allowed, [ours, near_miss]) = (0.96..1.04, [production / reference, unshaded / reference]);
    println!("{ours:.3} of the reference, and {near_miss:.3} with no cloud");
    assert!(allowed.contains(&ours) && !allowed.contains(&near_miss));
}

/// The height of what stands at each pixel of a level valley, seen from straight above, with the distance from the origin.
fn heights(terrain: &str) -> Vec<(f64, f64)> {
    let shot = Shot::new(&format!(
        "atmosphere: none\nterrain: {{type: hills, valley_m: 20000, {terrain}}}\nrender: {{layers: [depth]}}
camera: {{position_m: [0, 1000, 0], elevation_deg: -90, fov_x_deg: 53.13}}"
    ));
    let picture = shot.picture("--size 200x200 --quality draft --samples 1");
    let from_origin_m = |[x, y]: [usize; 2]| 5.0 * libm::hypot(x as f64 - 99.5, y as f64 - 99.5);
    picture.pixels().zip(&picture.channels["depth.Z"]).map(|((at, _), z)| (1000.0 - z, from_origin_m(at))).collect()
}

#[test]
fn hedges_grow_with_their_share_and_leave_room_for_a_set() {
    let [none, some, all] = [0.0, 0.5, 1.0].map(|share| heights(&format!("forest: 0, hedges: {share}")));
    let cover = |heights: &[(f64, f64)]| mean(heights.iter().map(|(height_m, _)| f64::from(*height_m > 1.0)));
    let share = cover(&some) / cover(&all);
    assert!(cover(&none) == 0.0 && cover(&all) > 0.03 && (0.3..0.7).contains(&share), "{} and {share}", cover(&all));
    assert!(all.iter().all(|&(height_m, from_origin_m)| from_origin_m > 80.0 || height_m < 0.5));
}

#[test]
fn the_default_ground_has_fields_of_its_stated_albedo_and_a_given_one_is_plain() {
    let albedos = |ground: &str| {
        let shot = Shot::new(&format!("{ground}\ncamera: {{position_m: [0, 30000, 0], elevation_deg: -90}}"));
        shot.picture("--size 256x256 --quality draft --layers albedo").channels["albedo.G"].clone()
    };
    let spread = |albedos: &[f64]| albedos.iter().fold(0.0, |most: f64, albedo| most.max((albedo - albedos[0]).abs()));
    let fields = albedos("");
    assert!(spread(&fields) > 0.02 && spread(&albedos("ground: {albedo: 0.1}")) == 0.0);
    let ratio = mean(fields) / 0.059;
    assert!((0.8..1.2).contains(&ratio), "{ratio}");
}

#[test]
fn land_and_water_under_cloud_are_as_bright_as_references() {
    for set in ["terrain: {type: hills, valley_m: 0, forest: 1}", "water: {type: sea}"] {
        let shot = Shot::new(&format!(
            "{set}\nsun: {{azimuth_deg: 180, elevation_deg: 30}}\nclouds: [{{type: flat, coverage: 0.9}}]
camera: {{position_m: [0, 300, 0], elevation_deg: -20, fov_x_deg: 25}}\nrender: {{size: [32, 32], denoiser: none}}"
        ));
        let [reference, production, clear] =
            ["--quality reference --samples 96", "--samples 48", "--samples 16 --set clouds=[]"]
                .map(|flags| mean(shot.picture(flags).luminance));
        let (allowed, [ours, near_miss]) = (0.95..1.05, [production / reference, clear / reference]);
        assert!(
            allowed.contains(&ours) && !allowed.contains(&near_miss),
            "{set}: {ours}, and {near_miss} with no cloud"
        );
    }
}
