//! Renders shots with the real binary and reads them back as measurements. The benchmarks use it too.

#![allow(dead_code, reason = "each crate that includes this uses a part of it")]

pub mod tally;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::read_first_flat_layer_from_file;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_welkin");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The luminance of ACEScg's primaries.
const LUMINANCE: [(&str, f64); 3] = [("R", 0.272_228_7), ("G", 0.674_081_8), ("B", 0.053_689_5)];

/// The renderer zeroes a NaN and only warns, so a fault in a kernel would otherwise pass as a little darkness.
#[track_caller]
pub fn assert_no_fault(log: &[u8]) {
    let log = String::from_utf8_lossy(log);
    assert!(!log.contains("were not finite") && !log.contains("bug in Welkin"), "{log}");
}

pub trait Checked {
    /// As `Command::output`, but it panics if Welkin reports a fault of its own.
    fn checked(&mut self) -> Output;
}

impl Checked for Command {
    #[track_caller]
    fn checked(&mut self) -> Output {
        let output = self.output().unwrap_or_else(|error| panic!("{self:?}: {error}"));
        // A scheduler may pass the log on by either stream.
        assert_no_fault(&[format!("{self:?}\n").as_bytes(), &output.stdout, &output.stderr].concat());
        output
    }
}

/// The same command, as `"$@"` in a shell's script.
pub fn in_shell(script: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}

/// As `checked`, without stdout. `None` if the command had to be killed.
#[track_caller]
pub fn finish_within(command: &mut Command, limit: Duration) -> Option<Output> {
    // A pipe that nobody reads would stall it.
    let (mut log, start) = (tempfile::tempfile().unwrap(), Instant::now());
    let mut child = command.stdout(Stdio::null()).stderr(log.try_clone().unwrap()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > limit {
            child.kill().and_then(|()| child.wait()).unwrap();
            return None;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut stderr = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut stderr)).unwrap();
    assert_no_fault(&stderr);
    Some(Output { status: child.wait().unwrap(), stdout: Vec::new(), stderr })
}

/// A folder that holds `shot.yaml`.
pub struct Shot(TempDir);

/// One run of `welkin render`.
pub struct Run {
    pub frames: Vec<Picture>,
    /// Of the whole process, by the wall clock.
    pub seconds: f64,
    /// With the table of `--stats`.
    pub stderr: String,
}

pub struct Picture {
    /// The data window's top left pixel.
    pub corner: [usize; 2],
    pub size: [usize; 2],
    pub white_cd_m2: f64,
    /// In cd/m², row by row.
    pub luminance: Vec<f64>,
    /// Empty unless the clouds layer was asked for.
    pub opacity: Vec<f64>,
    /// As the file has them.
    pub channels: BTreeMap<String, Vec<f64>>,
    pub file: Vec<u8>,
}

impl Shot {
    pub fn new(yaml: &str) -> Self {
        let shot = Self(TempDir::new().unwrap());
        fs::write(shot.folder().join("shot.yaml"), yaml).unwrap();
        shot
    }

    /// One of the repository's scenes or sequences, by its path from the root.
    pub fn example(path: &str) -> Self {
        Self::new(&format!("scene: {ROOT}/{path}"))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Pixels are floats under a box filter, unless the flags say otherwise.
    pub fn command(&self, name: &str, flags: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args([name, "shot.yaml", "--set", "render.filter=box", "--set", "render.precision=float"]);
        command.args(flags.split_whitespace()).current_dir(self.folder());
        command
    }

    pub fn run(&self, flags: &str) -> Run {
        let out = TempDir::new().unwrap();
        let mut command = self.command("render", flags);
        command.arg("--stats").arg("--out").arg(out.path().join("####.exr"));
        if cfg!(target_os = "linux") {
            // A process starts with its parent's peak memory, which here is that of all the tests together.
            command = in_shell(r#""$@"; exit"#, &command);
        }
        let start = Instant::now();
        let Output { status, stdout, stderr } = command.checked();
        let (seconds, stderr) = (start.elapsed().as_secs_f64(), String::from_utf8(stderr).unwrap());
        assert!(status.success(), "{command:?}\n{stderr}");
        Run { frames: String::from_utf8(stdout).unwrap().lines().map(Picture::read).collect(), seconds, stderr }
    }

    /// Runs these words in the folder, whose `library` holds the presets. Returns stdout, or stderr if it fails.
    pub fn say(&self, words: &str) -> Result<String, String> {
        let mut command = Command::new(BINARY);
        command.args(words.split(' ')).current_dir(self.folder()).env("WELKIN_LIBRARY", self.folder().join("library"));
        let Output { status, stdout, stderr } = command.checked();
        if status.success() { Ok(String::from_utf8(stdout).unwrap()) } else { Err(String::from_utf8(stderr).unwrap()) }
    }

    /// A line for each frame.
    pub fn probe(&self, flags: &str) -> Vec<serde_json::Value> {
        let output = self.command("probe", flags).checked();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The first frame.
    pub fn picture(&self, flags: &str) -> Picture {
        self.run(flags).frames.remove(0)
    }
}

impl Run {
    pub fn stage_seconds(&self, stage: &str) -> f64 {
        self.cell(stage, 0)
    }

    pub fn peak_gib(&self) -> f64 {
        self.cell("total, and peak", 2) / 1024.0
    }

    fn cell(&self, stage: &str, column: usize) -> f64 {
        let row = self.stderr.lines().find_map(|line| line.strip_prefix(stage));
        let cell = row.and_then(|row| row.split_whitespace().nth(column)?.parse().ok());
        cell.unwrap_or_else(|| panic!("no figure for `{stage}` in:\n{}", self.stderr))
    }
}

impl Picture {
    fn read(path: &str) -> Self {
        let layer = read_first_flat_layer_from_file(path).unwrap().layer_data;
        let white_cd_m2 = f64::from(layer.attributes.white_luminance.unwrap());
        let channels: BTreeMap<String, Vec<f64>> = (layer.channel_data.list.iter())
            .map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().map(f64::from).collect()))
            .collect();
        let (opacity, corner) =
            (channels.get("clouds.A").cloned().unwrap_or_default(), layer.attributes.layer_position);
        let (corner, size) = ([corner.x() as usize, corner.y() as usize], [layer.size.width(), layer.size.height()]);
        let picture =
            Self { corner, size, white_cd_m2, luminance: Vec::new(), opacity, channels, file: fs::read(path).unwrap() };
        Self { luminance: picture.layer(""), ..picture }
    }

    pub fn header(&self) -> Header {
        MetaData::read_from_buffered(&self.file[..], true).unwrap().headers.remove(0)
    }

    /// Counted from the data window's corner.
    pub fn at(&self, channel: &str, [x, y]: [usize; 2]) -> f64 {
        self.channels.get(channel).unwrap_or_else(|| panic!("no {channel}"))[y * self.size[0] + x]
    }

    /// The luminance of the channels that start with `prefix`, such as `light_sun.`.
    pub fn layer(&self, prefix: &str) -> Vec<f64> {
        let channels = LUMINANCE.map(|(name, weight)| (&self.channels[&format!("{prefix}{name}")], weight));
        let pixel = |i: usize| channels.iter().map(|(values, weight)| values[i] * weight * self.white_cd_m2).sum();
        (0..self.size[0] * self.size[1]).map(pixel).collect()
    }

    /// Each pixel's place in the whole frame, and its luminance.
    pub fn pixels(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        let place = |index| [self.corner[0] + index % self.size[0], self.corner[1] + index / self.size[0]];
        self.luminance.iter().enumerate().map(move |(index, &value)| (place(index), value))
    }

    pub fn area(&self, columns: Range<usize>, rows: Range<usize>) -> Vec<f64> {
        self.pixels().filter(|([x, y], _)| columns.contains(x) && rows.contains(y)).map(|(_, value)| value).collect()
    }
}

/// A mean, and its standard error.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub mean: f64,
    pub error: f64,
}

impl Estimate {
    pub fn of(values: &[f64]) -> Self {
        let (count, mean) = (values.len() as f64, mean(values));
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        Self { mean, error: (squares / (count - 1.0) / count).sqrt() }
    }

    /// The mean of `ours`, with the error of its differences from `truth`. Those are free of the picture's own pattern,
    /// which is not noise.
    pub fn paired(ours: &[f64], truth: &[f64]) -> Self {
        let difference = Self::of(&ours.iter().zip(truth).map(|(ours, truth)| ours - truth).collect::<Vec<_>>());
        Self { mean: mean(truth) + difference.mean, ..difference }
    }

    pub fn exact(mean: f64) -> Self {
        Self { mean, error: 0.0 }
    }
}

pub fn mean(values: impl IntoIterator<Item = impl Borrow<f64>>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + *value.borrow(), count + 1.0));
    sum / count
}

/// The mean of |a − b|.
pub fn mean_difference(a: &[f64], b: &[f64]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| (a - b).abs()))
}

/// The mean of (a − b)² over the pixels.
pub fn mean_square_difference(a: &Picture, b: &Picture) -> f64 {
    mean(a.luminance.iter().zip(&b.luminance).map(|(a, b)| (a - b) * (a - b)))
}
