//! Drives the real window as a user would. Screenshots are left in `target/tmp`.

mod composing;
mod desk;

use std::fs;
use std::path::Path;
use std::process::Command;

use image::RgbImage;

use crate::common::{BINARY, Checked, ROOT, assert_no_fault};
use desk::{Desk, Process};

const SHOT: &str = "\
# A day in ten frames.
frames: 1-10
render: {size: [320, 180], quality: draft}
camera: {ev100: 14} # Fixed, so that dusk is dark.
ground: {albedo: 0.2}
tracks:
  sun.elevation_deg: {1: 50, 10: -8}
";

/// Places in the window.
const SKY: [u32; 2] = [530, 300];
const GROUND: [u32; 2] = [530, 635];
const MESSAGE: [u32; 2] = [11, 50];
const TIMELINE: [[u32; 2]; 2] = [[20, 790], [1422, 790]];

fn at(screen: &RgbImage, [x, y]: [u32; 2]) -> [i32; 3] {
    screen[(x, y)].0.map(i32::from)
}

fn is_blue(screen: &RgbImage) -> bool {
    at(screen, SKY)[2] > at(screen, SKY)[0] + 25
}

fn is_red(screen: &RgbImage, place: [u32; 2]) -> bool {
    at(screen, place)[0] > at(screen, place)[1] + 50
}

fn preview(path: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command.arg("preview").arg(path).env_remove("WAYLAND_DISPLAY").env_remove("DISPLAY");
    command
}

#[test]
#[ignore = "needs an adapter, Xvfb, xdotool and ImageMagick"]
fn a_shot_is_opened_scrubbed_edited_broken_mended_saved_and_closed() {
    let (desk, folder) = (Desk::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("shot.yaml");
    fs::write(&path, SHOT).unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut window =
        Process(preview(&path).env("DISPLAY", &desk.display).stderr(log.reopen().unwrap()).spawn().unwrap());
    desk.expect("opened", "shot.yaml, frame 1 -", is_blue);
    desk.act("search --name Welkin windowfocus");

    desk.drag(TIMELINE[0], TIMELINE[1]);
    desk.expect("scrubbed", "shot.yaml, frame 10 -", |screen| at(screen, SKY)[2] < 20);
    desk.act("key Home Right");
    desk.expect("stepped", "shot.yaml, frame 2 -", is_blue);

    let red = SHOT.replace("albedo: 0.2", "albedo: [0.5, 0.05, 0.05]");
    fs::write(&path, &red).unwrap();
    desk.expect("edited", "shot.yaml, frame 2 -", |screen| is_red(screen, GROUND));
    fs::write(&path, red.replace("ground", "grond")).unwrap();
    desk.expect("broken", "shot.yaml, frame 2 (error)", |screen| is_red(screen, MESSAGE) && is_red(screen, GROUND));
    // As an editor saves: to another name, and then into place.
    fs::write(folder.path().join("shot.new"), SHOT).unwrap();
    fs::rename(folder.path().join("shot.new"), &path).unwrap();
    desk.expect("mended", "shot.yaml, frame 2 -", |screen| !is_red(screen, MESSAGE) && !is_red(screen, GROUND));

    desk.drag([300, 200], [300, 480]);
    desk.act("key k");
    desk.expect("turned", "shot.yaml*, frame 2 -", |screen| at(screen, GROUND)[2] > at(screen, GROUND)[0] + 15);
    fs::write(&path, format!("{SHOT}# Written meanwhile.\n")).unwrap();
    desk.act("key ctrl+s");
    desk.expect("saved", "shot.yaml, frame 2 -", is_blue);
    let saved = fs::read_to_string(&path).unwrap();
    let lines = [
        "# A day",
        "} # Fixed",
        "# Written meanwhile.",
        "camera: {ev100: 14, position_m: [0, 2, 0]",
        " elevation_deg: 2",
    ];
    assert!(lines.iter().all(|line| saved.contains(line)), "{saved}");

    desk.act("key ctrl+q");
    let (status, stderr) = (window.0.wait().unwrap(), fs::read_to_string(log.path()).unwrap());
    assert!(status.success(), "{stderr}");
    assert_no_fault(stderr.as_bytes());
}

#[test]
#[ignore = "needs an adapter"]
fn with_no_display_there_is_one_message() {
    let output = preview(&Path::new(ROOT).join("sequences/demo.yaml")).checked();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && stderr.matches("error: there is no display").count() == 1, "{stderr}");
}
