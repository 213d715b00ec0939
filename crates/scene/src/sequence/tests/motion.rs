//! Where things are, and when they show.

use glam::DVec3;

use super::shot;

#[test]
fn clouds_follow_a_turning_wind_smoothly_after_a_day() {
    let sequence = shot("frames: 1-2073700x100\ntracks: {weather.wind.from_deg: {2073600: 270, 2073648: 360}}");
    let drift = |frame| DVec3::from(sequence.report(frame).cloud_drift_m);
    let steps: Vec<_> = (2_073_590..2_073_660).map(|frame| drift(frame + 1) - drift(frame)).collect();
    assert!(
        steps.iter().all(|step| (step.length() - 0.125).abs() < 1e-3)
            && steps.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.005)
    );
    assert!(steps[0].x > 0.12 && steps[69].z > 0.12);
}

#[test]
fn a_keyed_flash_shows_on_its_frame_under_any_shutter() {
    for (seed, shutter_deg) in (0..20).zip([0, 1, 45, 180, 360].into_iter().cycle()) {
        let sequence = shot(&format!(
            "frames: 1-9\ncamera.shutter_deg: {shutter_deg}\nevents: {{lightning: [{{frame: 5, seed: {seed}}}]}}"
        ));
        assert!(sequence.report(5).lightning[0].light > 0.5, "seed {seed}");
    }
}

#[test]
fn a_camera_from_a_file_may_stand_over_high_ground() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("camera.chan");
    std::fs::write(&file, "1 0 5000 0 0 0 0\n2 0 5000 0 0 0 0\n").unwrap();
    let camera = format!("camera: {{file: '{}'}}", file.display());
    let sequence = shot(&format!("{camera}\nground: {{altitude_m: 900}}\nterrain: {{valley_m: 0}}"));
    assert_eq!(sequence.frame(1).camera.poses[1].position_m.y, 5000.0);
}

#[test]
fn a_grid_is_scaled_then_turned_then_moved() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/vdb/many.vdb");
    let keys = format!(
        "volumes: [{{file: '{file}', scale: [1, 2, 3], rotation_deg: [90, 90, 0]}}]\n\
         tracks: {{volumes.0.position_m: {{1: [0, 0, 0], 11: [100, 0, 0]}}}}"
    );
    let frame = shot(&keys).frame(3);
    let placed = frame.volumes[0].grid().unwrap();
    // The file's voxels are 2 m wide, so the scale gives (2, 4, 6), and the turn about X gives (2, -6, 4).
    assert!(placed.world_from_index.transform_point3(DVec3::ONE).distance(DVec3::new(24.0, -6.0, -2.0)) < 1e-9);
    assert!(placed.shutter_drift_m.distance(DVec3::X * 5.0) < 1e-9);
}
