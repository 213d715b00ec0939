//! What a set costs.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::common::Shot;
use crate::{AFTERNOON, CUMULUS, Report, VIEW, cumulus};

/// Adaptive sampling is on, so each is at the same noise.
const FLAGS: &str = "--size 480x270 --set render.noise=0.06";

pub fn under_clouds(report: &mut Report) {
    let set = "terrain: {type: mountains}\nwater: {type: lake}
objects: [{box_m: [[20, 0, -20], [26, 9, -14]], repeat: {count: 20, step_m: [25, 0, -3]}, material: {pattern: bricks}}]";
    let [alone, with] =
        [cumulus(), Shot::new(&[VIEW, AFTERNOON, CUMULUS, set].join("\n"))].map(|shot| shot.run(FLAGS).seconds);
    report.note(format!("{alone:.1} s alone, {with:.1} s with mountains, woods, a lake and towers"));
    report.at_most("cost of a set under the cumulus field", with / alone, 2.0);
}

/// With default settings, against the same clouds over plain ground.
pub fn sea_and_land(report: &mut Report) {
    let seconds = |set: &str| {
        let view = "camera: {position_m: [0, 60, 0], azimuth_deg: 70, elevation_deg: 3, fov_x_deg: 70}";
        Shot::new(&[view, AFTERNOON, CUMULUS, set].join("\n")).run("--size 1920x1080").seconds
    };
    let alone = seconds("ground: {albedo: 0.06}");
    report.note(format!("{alone:.1} s alone"));
    for set in [
        "",
        "water: {type: sea}",
        "terrain: {type: hills, broadleaf: 0.7, hedges: 0.7}",
        "terrain: {type: mountains}\nwater: {}",
    ] {
        report.at_most(&format!("cost with {set:?}"), seconds(set) / alone, 2.0);
    }
}

pub fn lamps(report: &mut Report) {
    let street = Shot::example("scenes/wet_street.yaml");
    let [two, hundred] = [1, 50].map(|count| {
        let rows = format!("--set lamps.0.repeat.count={count} --set lamps.1.repeat.count={count}");
        street.run(&format!("--size 320x180 --samples 16 {rows}")).seconds
    });
    report.note(format!("{two:.1} s with two street lamps, {hundred:.1} s with a hundred"));
    report.at_most("cost of a hundred street lamps over two", hundred / two, 1.5);
}

/// A rumpled sheet in one OBJ file.
fn sheet(triangles: usize) -> Shot {
    let shot = Shot::new(&[VIEW, AFTERNOON, "objects: [{file: sheet.obj}]"].join("\n"));
    let mut file = BufWriter::new(File::create(shot.folder().join("sheet.obj")).unwrap());
    let side = (triangles / 2).isqrt() + 2;
    for (x, z) in (0..side * side).map(|i| ((i % side) as f64, (i / side) as f64)) {
        writeln!(file, "v {x} {:.3} -{z}", libm::sin(0.3 * x) * libm::cos(0.4 * z) + 0.02 * x).unwrap();
    }
    for i in (1..side * (side - 1)).filter(|i| i % side != 0) {
        writeln!(file, "f {i} {} {} {}", i + 1, i + side + 1, i + side).unwrap();
    }
    file.flush().unwrap();
    shot
}

pub fn triangles(report: &mut Report) {
    const TINY: &str = "--size 64x36 --quality draft";
    let (million, frame) = (sheet(1_000_000).run(TINY), cumulus().run(FLAGS).seconds);
    let (load, build) = (million.stage_seconds("load and other"), million.stage_seconds("mesh bvhs"));
    report.note(format!(
        "a million: {load:.2} s to load and {build:.2} s to build, against {frame:.1} s for a small cumulus frame"
    ));
    report.at_most("share of that frame", (load + build) / frame, 0.1);
    report.at_most("peak GiB with ten million", sheet(10_000_000).run(TINY).peak_gib(), 4.0);
}
