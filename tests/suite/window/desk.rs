//! A virtual screen, with a pointer and a keyboard.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::common::Checked;

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

pub struct Desk {
    pub display: String,
    _server: Process,
}

impl Desk {
    pub fn new() -> Self {
        let server = Command::new("Xvfb")
            .args("-displayfd 1 -noreset -screen 0 1440x810x24".split(' '))
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Process(server.expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    fn run(&self, line: &str) -> Vec<u8> {
        let (program, words) = line.split_once(' ').unwrap();
        Command::new(program).args(words.split(' ')).env("DISPLAY", &self.display).checked().stdout
    }

    pub fn act(&self, words: &str) {
        self.run(&format!("xdotool {words}"));
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove {x} {y} sleep 1 click 1 sleep 1.5"));
    }

    /// The window must have a frame between each step and the next.
    pub fn drag(&self, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        let half_way = format!("{} {}", (x + to_x) / 2, (y + to_y) / 2);
        let steps = [
            &format!("mousemove {x} {y}"),
            "mousedown 1",
            &format!("mousemove {half_way}"),
            &format!("mousemove {to_x} {to_y}"),
            "mouseup 1",
        ];
        self.act(&format!("{} sleep 1.5", steps.join(" sleep 1.5 ")));
    }

    /// Until the title starts so, and the screen passes the test.
    pub fn expect(&self, name: &str, title: &str, test: impl Fn(&RgbImage) -> bool) {
        let start = Instant::now();
        loop {
            let shown = String::from_utf8(self.run("xdotool search --name Welkin getwindowname")).unwrap();
            let screen = image::load_from_memory(&self.run("import -window root png24:-")).unwrap().into_rgb8();
            screen.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("window.{name}.png"))).unwrap();
            if shown.starts_with(title) && test(&screen) {
                return;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "{name}: never shown; the title is {shown}");
        }
    }
}
