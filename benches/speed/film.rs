//! What layers, deep images and huge images cost.

use std::process::Command;
use std::time::Instant;

use crate::common::{BINARY, Run, Shot};
use crate::{AFTERNOON, CUMULUS, Report};

const SET: &str = "terrain: {type: hills}\nobjects: [{name: tower, box_m: [[60, 0, -40], [70, 30, -30]]}]";

pub fn layers(report: &mut Report) {
    let shots = [
        ("a landscape by day", crate::scene(AFTERNOON, &format!("{CUMULUS}\n{SET}")), ""),
        ("the storm's night", Shot::example("sequences/storm.yaml"), "--frames 440"),
    ];
    for (name, shot, frames) in shots {
        // With the noise of a 1080p frame.
        let [beauty, all] = ["", "--layers all"]
            .map(|flags| shot.run(&format!("--size 480x270 --set render.noise=0.1 {frames} {flags}")).seconds);
        report.note(format!("{name}: {beauty:.1} s, and {all:.1} s with all layers"));
        report.at_most("cost of all layers", all / beauty, 1.3);
    }
}

/// Every pixel is traced and denoised. More samples take more time, and no more memory.
pub fn huge_probe(report: &mut Report) {
    let shot = Shot::new(&format!("{AFTERNOON}\n{CUMULUS}\ncamera.projection: latlong"));
    let mut command = Command::new(BINARY);
    let output = command
        .args("render shot.yaml --size 16384x8192 --samples 1 --stats".split(' '))
        .current_dir(shot.folder())
        .output()
        .unwrap();
    let run = Run { frames: Vec::new(), seconds: 0.0, stderr: String::from_utf8(output.stderr).unwrap() };
    report.note(format!("{:.0} s at one sample a pixel", run.stage_seconds("total, and peak")));
    report.at_most("GiB", run.peak_gib(), 8.0);
}

pub fn deep(report: &mut Report) {
    let shot = Shot::example("scenes/cumulus.yaml");
    let [flat, deep] = ["", " --deep"].map(|flag| {
        let start = Instant::now();
        shot.say(&format!("render shot.yaml --size 1920x1080{flag}")).unwrap();
        start.elapsed().as_secs_f64()
    });
    let [flat_mb, deep_mb] = ["shot", "shot.deep"]
        .map(|name| shot.folder().join(format!("out/{name}.0001.exr")).metadata().unwrap().len() as f64 / 1e6);
    report.note(format!("{flat:.1} s and {flat_mb:.1} MB flat, {deep:.1} s and {deep_mb:.1} MB more with --deep"));
    report.at_most("cost of --deep", deep / flat, 1.3);
}
