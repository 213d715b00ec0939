//! A shot is made in the picture, from nothing and with no typing.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use image::RgbImage;
use image::imageops::{self, FilterType};

use super::desk::{Desk, Process};
use crate::common::{BINARY, Checked, assert_no_fault};

/// Places in the window. The picture has this corner and this size while the browser is open.
const PICTURE: [u32; 4] = [276, 136, 792, 445];
const CUMULUS: [u32; 2] = [200, 104];
const KEEP: [u32; 2] = [933, 16];
const SAVE: [u32; 2] = [28, 16];
const UNDO: [u32; 2] = [83, 16];
const REDO: [u32; 2] = [137, 16];
const SEEDS: [u32; 2] = [260, 16];
const CURVES: [u32; 2] = [320, 16];
const SELECT: [u32; 2] = [396, 16];
const HERO: [u32; 2] = [452, 16];
const GAP: [u32; 2] = [502, 16];
const PAINT_IN: [u32; 2] = [612, 16];
const PAINT_OUT: [u32; 2] = [684, 16];
const TOP_VIEW: [u32; 2] = [774, 16];
const HOUR_KEYFRAME: [u32; 2] = [1084, 74];
const HOUR_SLIDER: [[u32; 2]; 2] = [[1282, 74], [1290, 74]];
/// In the picture, once the camera faces the sun.
const BESIDE_SUN: [u32; 2] = [880, 250];
const IN_BANK: [u32; 2] = [860, 480];
const CORNER: [[u32; 2]; 2] = [[300, 160], [310, 300]];
const IN_CORNER: [u32; 2] = [295, 220];

/// The text that saving would write, once it has these words so many times.
fn wait_for(folder: &Path, words: &str, times: usize) -> String {
    let start = Instant::now();
    loop {
        let text = fs::read_to_string(folder.join("sky.unsaved.yaml")).unwrap_or_default();
        if !text.is_empty() && text.matches(words).count() == times {
            return text;
        }
        assert!(start.elapsed() < Duration::from_secs(30), "{words} is not there {times} times in\n{text}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn small(picture: &RgbImage) -> RgbImage {
    imageops::resize(picture, 32, 18, FilterType::Triangle)
}

fn picture(screen: &RgbImage) -> RgbImage {
    small(&imageops::crop_imm(screen, PICTURE[0], PICTURE[1], PICTURE[2], PICTURE[3]).to_image())
}

/// Of red, which tells cloud from blue sky: the mean difference in code values.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    a.pixels().zip(b.pixels()).map(|(a, b)| f64::from(a[0].abs_diff(b[0]))).sum::<f64>()
        / f64::from(a.width() * a.height())
}

/// Around a place in the window.
fn colour(screen: &RgbImage, [x, y]: [u32; 2]) -> [f64; 3] {
    picture(screen)[((x - PICTURE[0]) * 32 / PICTURE[2], (y - PICTURE[1]) * 18 / PICTURE[3])].0.map(f64::from)
}

/// Whether it is grey or white, and not blue.
fn is_cloud(screen: &RgbImage, place: [u32; 2]) -> bool {
    let [red, _, blue] = colour(screen, place);
    red / blue > 0.62
}

/// The hero's shade makes the bank as blue as the sky, but darker.
fn is_bank_open(screen: &RgbImage) -> bool {
    colour(screen, IN_BANK)[2] > 100.0 && !is_cloud(screen, IN_BANK)
}

#[test]
#[ignore = "needs an adapter, Xvfb, xdotool and ImageMagick"]
fn a_sky_is_composed_with_the_pointer_and_rendered_from_the_command_line() {
    let (desk, folder, log) = (Desk::new(), tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let (folder, welkin) = (folder.path(), |words: &str| {
        let mut command = Command::new(BINARY);
        command
            .args(words.split(' '))
            .current_dir(folder.path())
            .env_remove("WAYLAND_DISPLAY")
            .env("DISPLAY", &desk.display);
        command
    });
    let mut window = Process(welkin("preview").stderr(log.reopen().unwrap()).spawn().unwrap());
    desk.expect("new", "sky.yaml, frame 1 -", |_| true);
    desk.act("search --name Welkin windowfocus");
    let drawn = |name, test: &dyn Fn(&RgbImage) -> bool| desk.expect(name, "sky.yaml*, frame 1 -", test);

    desk.click(CUMULUS);
    wait_for(folder, "America/New_York", 1);
    (0..2).for_each(|_| desk.drag([300, 200], [990, 283]));
    desk.click(KEEP);
    wait_for(folder, "azimuth_deg: -98", 1);
    drawn("sky", &|screen| !is_cloud(screen, BESIDE_SUN) && is_cloud(screen, IN_BANK) && is_cloud(screen, IN_CORNER));

    desk.click(HERO);
    desk.click([560, 430]);
    wait_for(folder, "heroes", 1);
    drawn("added", &|_| true);
    desk.drag([724, 556], [640, 492]);
    wait_for(folder, "width_m: 1", 1);
    drawn("sized", &|_| true);
    desk.drag([560, 495], BESIDE_SUN);
    drawn("hero", &|screen| is_cloud(screen, BESIDE_SUN) && !is_bank_open(screen));

    desk.click(GAP);
    desk.click(IN_BANK);
    wait_for(folder, "gaps", 1);
    desk.click(PAINT_OUT);
    desk.drag(CORNER[0], CORNER[1]);
    wait_for(folder, "grey: 0", 1);
    desk.click(SELECT);
    drawn("opened_up", &|screen| is_bank_open(screen) && !is_cloud(screen, IN_CORNER));

    desk.click(HOUR_KEYFRAME);
    wait_for(folder, "tracks", 1);
    desk.act("key End");
    desk.expect("last_frame", "sky.yaml*, frame 120 -", |_| true);
    desk.drag(HOUR_SLIDER[0], HOUR_SLIDER[1]);
    let keyed = wait_for(folder, "{1: \"16:40\", 120: \"1", 1);
    desk.click(UNDO);
    wait_for(folder, "120:", 0);
    desk.click(REDO);
    assert_eq!(wait_for(folder, "120:", 1), keyed);
    desk.click(CURVES);
    desk.drag([1416, 591], [720, 591]);
    wait_for(folder, "120:", 0);
    desk.click([24, 689]);
    desk.click([410, 548]);
    wait_for(folder, "ease: smooth", 1);
    desk.expect("curve", "sky.yaml*, frame 120 -", |_| true);
    desk.click(CURVES);

    desk.act("key Home");
    desk.click(TOP_VIEW);
    desk.click(PAINT_IN);
    desk.drag([850, 250], [950, 450]);
    wait_for(folder, "points_m", 1);
    desk.click(SEEDS);
    drawn("top_view", &|screen| screen[(70, 90)][2] > 40);
    desk.click(TOP_VIEW);

    desk.click(SAVE);
    desk.act("key Escape Escape mousemove 700 100");
    desk.expect("saved_new", "sky.yaml, frame 1 -", |_| true);
    let status = welkin("render sky.yaml --frames 1 --size 320x180 --png --out sky.exr").checked().status;
    assert!(status.success());
    let rendered = small(&image::open(folder.join("sky.png")).unwrap().into_rgb8());
    fs::copy(folder.join("sky.png"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("window.rendered.png")).unwrap();
    desk.expect("composed", "sky.yaml, frame 1 -", |screen| difference(&picture(screen), &rendered) < 8.0);
    assert!(difference(&imageops::flip_horizontal(&rendered), &rendered) > 20.0);

    desk.act("key ctrl+q");
    let (status, stderr) = (window.0.wait().unwrap(), fs::read_to_string(log.path()).unwrap());
    assert!(status.success() && !folder.join("sky.unsaved.yaml").exists(), "{stderr}");
    assert_no_fault(stderr.as_bytes());
}
