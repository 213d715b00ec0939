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
const HUMILIS: [u32; 2] = [70, 104];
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

/// Red over blue, at a place in the window.
fn whiteness(screen: &RgbImage, [x, y]: [u32; 2]) -> f64 {
    let pixel = picture(screen)[((x - PICTURE[0]) * 32 / PICTURE[2], (y - PICTURE[1]) * 18 / PICTURE[3])];
    f64::from(pixel[0]) / f64::from(pixel[2])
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

    desk.click(HUMILIS);
    wait_for(folder, "humilis", 1);
    drawn("sky", &|_| true);

    // STEPS

    desk.click(SAVE);
    desk.act("key Escape Escape Home mousemove 700 100");
    let status = welkin("render sky.yaml --frames 1 --size 320x180 --png --out sky.exr").checked().status;
    assert!(status.success() && !folder.join("sky.unsaved.yaml").exists());
    let rendered = small(&image::open(folder.join("sky.png")).unwrap().into_rgb8());
    fs::copy(folder.join("sky.png"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("window.rendered.png")).unwrap();
    desk.expect("composed", "sky.yaml, frame 1 -", |screen| difference(&picture(screen), &rendered) < 8.0);
    assert!(difference(&imageops::flip_horizontal(&rendered), &rendered) > 20.0);

    desk.act("key ctrl+q");
    let (status, stderr) = (window.0.wait().unwrap(), fs::read_to_string(log.path()).unwrap());
    assert!(status.success(), "{stderr}");
    assert_no_fault(stderr.as_bytes());
}
