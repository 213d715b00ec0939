//! Faults that users of other sky tools report. `physics.rs` has the rest: small HDRIs, the horizon at any height, and
//! thick clouds in a furnace.

use crate::common::{Picture, Shot, mean};

#[test]
fn the_afternoon_sun_is_in_the_west_in_every_projection_and_hemisphere() {
    for projection in ["perspective, fov_x_deg: 140", "fisheye, fov_x_deg: 180", "latlong"] {
        for (latitude_deg, azimuth_deg, is_on_right) in [(45, 180, true), (-45, 0, false)] {
            let place = format!("location: {{latitude_deg: {latitude_deg}, date: 2025-03-20}}\ntime_of_day: \"15:00\"");
            let shot = Shot::new(&format!("{place}\ncamera: {{projection: {projection}, azimuth_deg: {azimuth_deg}}}"));
            let picture = shot.picture("--size 40x30 --quality draft");
            let ([x, _], light) = picture.pixels().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            assert!((x >= 20) == is_on_right && light > 1e6, "{projection} at {latitude_deg}");
        }
    }
}

#[test]
fn the_zenith_dims_steadily_through_twilight() {
    let shot = Shot::new(
        "frames: 0-40\nmoon: none\nstars: none\ncamera: {elevation_deg: 90, fov_x_deg: 5}\ntracks: {sun.elevation_deg: {0: 2, 40: -18}}",
    );
    let stops: Vec<f64> =
        shot.run("--size 4x4 --samples 64").frames.into_iter().map(|frame| libm::log2(mean(frame.luminance))).collect();
    let falls: Vec<f64> = stops.windows(2).map(|pair| pair[0] - pair[1]).collect();
    assert!(
        falls.iter().all(|&fall| fall > 0.0) && falls.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.25),
        "{falls:.2?}"
    );
}

#[test]
fn a_grid_lets_as_much_through_either_way() {
    let volume = concat!("volumes: [{file: ", env!("CARGO_MANIFEST_DIR"), "/data/puff.vdb, extinction_per_m: 0.1}]");
    let opacity = |y: i32, elevation_deg: i32| {
        let camera = format!(
            "camera: {{projection: orthographic, width_m: 3000, position_m: [0, {y}, 0], elevation_deg: {elevation_deg}}}"
        );
        let shot = Shot::new(&format!(
            "{volume}\n{camera}\nground: none\natmosphere: none\nsun: none\nmoon: none\nstars: none"
        ));
        shot.picture("--size 24x24 --samples 256 --layers clouds").opacity
    };
    let (down, up) = (opacity(9000, -90), opacity(-9000, 90));
    let worst = down.iter().zip(up.chunks(24).rev().flatten()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(worst < 0.04 && down.iter().any(|&opacity| opacity > 0.3), "{worst}");
}

#[test]
fn a_bolt_through_a_cloud_and_past_the_lens_is_finite() {
    let cloud =
        "volumes: [{box_m: [[-50, 0, -50], [50, 100, 50]], extinction_per_m: 0.2}]\ncamera: {f_stop: 2, focus_m: 3}";
    let shot = Shot::new(&format!(
        "{cloud}\nevents: {{lightning: [{{frame: 1, from_m: [0, 400, -30], to_m: [0, 2, 0], physical: true}}]}}"
    ));
    for quality in ["draft", "reference"] {
        let picture = shot.picture(&format!("--size 16x16 --quality {quality} --samples 8 --layers light_lightning"));
        assert!(
            picture.luminance.iter().all(|light| light.is_finite()) && mean(picture.layer("light_lightning.")) > 0.0
        );
    }
}

#[test]
fn the_caches_noise_stays_on_the_clouds_as_the_camera_turns() {
    let shot = Shot::new(
        "clouds: [{type: stratocumulus}]\ncamera: {elevation_deg: 30, fov_x_deg: 6}\nrender: {size: [96, 48], samples: 4}",
    );
    // The camera tilts up by 8 pixels.
    let blocks = |flags: &str, top: usize| {
        let picture = shot.picture(flags);
        [0, 16, 32, 48, 64, 80].map(|x| mean(picture.area(x..x + 16, top..top + 24)))
    };
    let (first, tilt) = (blocks("", 8), "--set camera.elevation_deg=30.5");
    let [ours, reseeded] = [tilt.to_string(), format!("{tilt} --seed 1")]
        .map(|flags| mean(blocks(&flags, 16).into_iter().zip(first).map(|(now, before)| (now / before - 1.0).abs())));
    assert!(ours < 0.5 * reseeded, "{ours} against {reseeded}");
}

/// The means of the six squares of a picture 48 by 32.
fn blocks(frame: &Picture) -> [f64; 6] {
    [[0, 0], [16, 0], [32, 0], [0, 16], [16, 16], [32, 16]].map(|[x, y]| mean(frame.area(x..x + 16, y..y + 16)))
}

#[test]
#[ignore = "slow"]
fn long_dark_denoised_frames_do_not_flicker_as_the_clouds_and_the_camera_move() {
    let shot = Shot::new(
        "frames: 1-3\nsun: {elevation_deg: -5}\nweather: {intensity: 0.2, wind: {speed_m_s: 20}}\ncamera.elevation_deg: 25
tracks: {camera.azimuth_deg: {0: 0, 10: 2}, camera.position_m: {0: [0, 2, 0], 10: [0, 2, -20]}}",
    );
    let frames = shot.run("--size 48x32").frames;
    // Steady motion has no second difference. For noise, that is √3 times the change from one frame to the next.
    let flicker = |blocks: &[[f64; 6]]| {
        let kinks = blocks.windows(3).flat_map(|f| (0..6).map(|i| (f[0][i] + f[2][i]) / f[1][i] - 2.0));
        (mean(kinks.map(|kink| kink * kink)) / 3.0).sqrt()
    };
    let mut blocks: Vec<_> = frames.iter().map(blocks).collect();
    let ours = flicker(&blocks);
    blocks[1] = blocks[1].map(|light| 1.01 * light);
    let near_miss = flicker(&blocks);
    println!("it flickers by {ours:.4}, and by {near_miss:.4} with one frame 1% brighter");
    assert!(ours < 0.008 && near_miss > 0.008);
}

#[test]
#[ignore = "slow"]
fn long_still_dark_denoised_frames_do_not_flicker() {
    let shot = Shot::new(
        "frames: 1-4\nsun: {elevation_deg: -5}\nweather: {intensity: 0.2, wind: {speed_m_s: 0}}\ncamera.elevation_deg: 25",
    );
    let frames = shot.run("--size 48x32").frames;
    let changes = (1..4).flat_map(|at| {
        blocks(&frames[at]).into_iter().zip(blocks(&frames[at - 1])).map(|(now, before)| now / before - 1.0)
    });
    let flicker = mean(changes.map(|change| change * change)).sqrt();
    assert!(flicker < 0.005, "{flicker}");
}
