//! A frame's bytes do not depend on the width of the vectors or on the frames before, nor its pixels on the crop.

use crate::common::{ROOT, Shot};

/// Every kind of medium.
fn day() -> Shot {
    Shot::new(&format!(
        "camera: {{elevation_deg: 23, fov_x_deg: 70}}
sun: {{azimuth_deg: 0, elevation_deg: 37, pattern: {{strength: 0.5, size_m: 50}}}}
environment: {{luminance_cd_m2: 100}}
clouds:
  - {{coverage: 0.4}}
  - {{type: cirrus, coverage: 0.5, shadow_strength: 0.5}}
  - {{type: flat, coverage: 0.5, shadow_strength: 0.5}}
fog: [{{type: height}}, {{type: dry_ice, patch: {{centre_m: [0, -9], radius_m: 4}}}}]
volumes:
  - {{file: '{ROOT}/data/puff.vdb', extinction_per_m: 0.3, scale: 0.05, position_m: [-30, 0, -150]}}
  - {{sphere: {{centre_m: [0, 20, -40], radius_m: 9}}, noise: {{size_m: 3}}, extinction_per_m: 0.02}}
  - {{box_m: [[5, 0, -50], [30, 9, -30]], albedo: [0.9, 0.8, 0.7], emission_cd_m2: [50, 20, 0], g: 0.6}}"
    ))
}

/// Every kind of light, with a sun dim enough to share the choice.
fn night() -> Shot {
    Shot::new(
        "camera: {elevation_deg: 23, fov_x_deg: 70}
sun: {azimuth_deg: 90, elevation_deg: 10, illuminance_lux: 0.1}
moon: {azimuth_deg: 5, elevation_deg: 30, age_days: 9}
stars: {trail_s: 1800, brightness: 100}
aurora: {}
towns: [{}]
look: {sky_light: {strength: 0.7}, bloom: {}}
clouds: [{coverage: 0.2}]",
    )
}

/// Every kind of surface, lamp and weather.
fn set() -> Shot {
    Shot::new(
        "camera: {elevation_deg: -3, f_stop: 1, focus_m: 3}
terrain: {type: hills, valley_m: 60}
weather: {wetness: 0.7, snow_cover: 0.7}
clouds: [{type: flat}]
fog: [{type: height}, {type: dry_ice, patch: {centre_m: [2, -9], radius_m: 2}}]
objects:
  - {box_m: [[-3, 0, -9], [-1, 1, -7]], material: {pattern: bricks}}
  - {sphere: {centre_m: [0, 1, -5], radius_m: 0.7}, material: {transmission: 1}}
  - {box_m: [[1, 0, -4], [2, 2, -3.99]], material: {transmission: 1, color: [0.9, 0.5, 0.5]}}
lamps: [{position_m: [0, 3, -6], flux_lm: 1e6, repeat: {count: 20}}, {type: area, flux_lm: 1e6}]
trails: [{points: [{at_m: [0, 0]}, {at_m: [0, -9]}]}]",
    )
}

/// Every form of precipitation, and a flash.
fn storm() -> Shot {
    Shot::new(
        "sun: {elevation_deg: -3}
weather: {intensity: 0.9, temperature_c: 1.5, snow_cover: 0, precipitation: {hail: 0.2}}
clouds: [{type: stratocumulus, coverage: 0.7}, {coverage: 0.5}]
objects: [{box_m: [[-2, 3, -6], [2, 3.1, -4]]}]
events: {lightning: [{frame: 1, from_m: [0, 900, -200]}]}",
    )
}

#[test]
#[ignore = "slow"]
fn long_a_crop_of_a_storm_or_a_set_has_the_full_frames_pixels() {
    for (name, shot) in [("storm", storm()), ("set", set())] {
        let flags = "--size 96x48 --samples 2 --quality draft";
        let crop = shot.picture(&format!("{flags} --crop 41,5,11,23 --threads 1"));
        assert_eq!(crop.luminance, shot.picture(flags).area(41..52, 5..28), "{name}");
    }
}

/// Each is compared with the first.
fn assert_same_bits(qualities: &[&str], widths: &[&str], samples: u32) {
    for (name, shot) in [("day", day()), ("night", night()), ("set", set()), ("storm", storm())] {
        for quality in qualities {
            let file = |flags: &str| {
                shot.picture(&format!("--size 23x23 --samples {samples} --quality {quality} {flags}")).file
            };
            let first = file(&format!("--simd {}", widths[0]));
            for simd in &widths[1..] {
                assert!(file(&format!("--simd {simd}")) == first, "{simd} differs by {name} at {quality}");
            }
            assert!(name != "night" || file("--seed 1") != first);
        }
    }
}

#[test]
fn production_has_the_same_bits_with_and_without_avx() {
    assert_same_bits(&["production"], &["four", "auto"], 1);
}

#[test]
#[ignore = "slow"]
fn long_every_instruction_set_gives_the_same_bits_at_every_quality() {
    assert_same_bits(&["draft", "production", "reference"], &["scalar", "four", "eight", "auto"], 4);
}

#[test]
fn a_crop_of_the_night_has_the_full_frames_pixels() {
    let shot = night();
    let crops = ["0.05", "0"].map(|strength| {
        let flags = format!("--size 48x32 --samples 2 --quality draft --set look.bloom.strength={strength}");
        let crop = shot.picture(&format!("{flags} --crop 21,5,11,13 --threads 1"));
        assert_eq!(crop.luminance, shot.picture(&flags).area(21..32, 5..18), "with a bloom of {strength}");
        crop.luminance
    });
    assert_ne!(crops[0], crops[1]);
}

#[test]
#[ignore = "slow"]
fn long_reused_bakes_change_no_bit() {
    // Evolution is run backward to cancel shot time, so frame 2 is a still. Each later frame changes one more input.
    let shot = Shot::new(
        "frames: 1-6\nfps: 1\nrender: {size: [24, 16], samples: 2}\nweather: {wind: {speed_m_s: 0}}\n\
         clouds: [{coverage: 0.4}]\ntracks:\n  cloud_evolution_s: {1: 0, 9: -8}\n  \
         sun.elevation_deg: {2: 30, 3: 31}\n  \
         atmosphere.aerosol_optical_depth: {3: 0.1, 4: 0.11}\n  ground.albedo: {4: 0.1, 5: 0.2}\n  \
         camera.position_m: {5: [0, 2, 0], 6: [300, 2, 0]}",
    );
    let frames = shot.run("").frames;
    for number in 2..=6 {
        let alone = shot.picture(&format!("--frames {number}"));
        assert!(alone.file == frames[number - 1].file, "frame {number} differs when it is rendered alone");
    }
    let near_miss = shot.picture("--frames 2 --set sun.elevation_deg=30.01");
    assert!(near_miss.luminance != frames[1].luminance);
}
