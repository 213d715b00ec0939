//! Flags that several commands share, and the readers of their values. The doc comments here are the help text.

use std::str::FromStr;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use jiff::Timestamp;
use welkin_core::simd::{HAS_EVERY_WIDTH, SimdChoice};
use welkin_frame::Quality;
use welkin_frame::film::Window;
use welkin_job::{Band, RenderOptions};
use welkin_scene::sequence::Overrides;

use super::CliError;

#[derive(Args)]
pub struct CompanionFlags {
    /// Write a PNG beside each frame
    #[arg(long)]
    pub png: bool,
    /// Write a JPEG beside each frame
    #[arg(long, alias = "jpg")]
    jpeg: bool,
    /// Replace the frames of other shots and files that other programs wrote, and set no finished frame aside
    #[arg(long)]
    force: bool,
    /// From this many seconds into a frame, keep its finished parts for --resume
    #[arg(long, value_name = "S", default_value = "60")]
    checkpoint_s: u32,
}

impl CompanionFlags {
    pub fn options(&self, resume: bool) -> RenderOptions {
        RenderOptions {
            resume,
            force: self.force,
            png: self.png,
            jpeg: self.jpeg,
            checkpoint_after: Duration::from_secs(self.checkpoint_s.into()),
        }
    }

    /// The same choices, for a task's command line.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let switches =
            [("--png", self.png), ("--jpeg", self.jpeg), ("--force", self.force)].into_iter().filter(|flag| flag.1);
        switches.map(|flag| flag.0.into()).chain([format!("--checkpoint-s={}", self.checkpoint_s)])
    }
}

#[derive(Args)]
pub struct OutFlag {
    /// The frames' path, with ####, %04d or $F4 for the number; or a folder/ [default: out/NAME.####.exr]
    #[arg(long = "out", value_name = "PATH")]
    pub path: Option<String>,
}

#[derive(Args)]
pub struct NowFlag {
    /// Take the present date and time, and print the --set flags that make the same frames again
    #[arg(long)]
    now: bool,
}

#[derive(Args)]
pub struct FileFlags {
    /// Frames and inclusive ranges, as in 1001-1100x2,1200
    #[arg(long, value_name = "RANGES", allow_hyphen_values = true)]
    pub frames: Option<String>,
    /// Set any key by its dotted path, as in camera.ev100=14. May be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl FileFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides { frames: self.frames.clone(), set: self.set.clone(), ..Overrides::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Overriding the file")]
pub struct ShotFlags {
    #[command(flatten)]
    pub file: FileFlags,
    /// In pixels, as in 1920x1080
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Render only these pixels, counted from the top left, as in 100,50,640,360
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = crop)]
    crop: Option<Window>,
    /// A quick look, the final picture, or the unbiased judge of both
    #[arg(long, ignore_case = true)]
    quality: Option<QualityName>,
    /// Exactly this many samples for each pixel
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// Change the noise, and never the clouds' shapes
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Layers to write beside the beauty, as in clouds,light_sun or all
    #[arg(long, value_name = "all|NAME,...")]
    layers: Option<String>,
    /// Write a deep EXR beside each frame, as NAME.deep.####.exr
    #[arg(long)]
    deep: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Using the machine")]
pub struct MachineFlags {
    /// The pixels are the same for any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The widest vectors that the processor has, or one lane. The pixels are the same
    #[arg(long, default_value = "auto", ignore_case = true)]
    simd: SimdName,
    /// What renders the frames. The GPU's are close to the CPU's, but differ between devices
    #[arg(long, default_value = "cpu", ignore_case = true)]
    pub backend: Backend,
    /// Print where the time and memory went
    #[arg(long)]
    pub stats: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum QualityName {
    Draft,
    Production,
    Reference,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdName {
    Auto,
    Scalar,
    // For the test that every width gives the same bits.
    #[value(hide = true)]
    Four,
    #[value(hide = true)]
    Eight,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Cpu,
    Gpu,
}

impl ShotFlags {
    pub fn overrides(self, out: Option<String>) -> Overrides {
        let Self { file: FileFlags { frames, set }, size, crop, quality, samples, seed, layers, deep } = self;
        let quality = quality.map(|name| match name {
            QualityName::Draft => Quality::Draft,
            QualityName::Production => Quality::Production,
            QualityName::Reference => Quality::Reference,
        });
        Overrides { frames, set, size, crop, quality, samples, seed, layers, is_deep: deep, out, now: None }
    }
}

impl NowFlag {
    pub fn added_to(&self, overrides: Overrides) -> Overrides {
        Overrides { now: self.now.then(Timestamp::now), ..overrides }
    }
}

impl MachineFlags {
    /// Fails where the choice would be ignored.
    pub fn simd(&self) -> Result<SimdChoice, CliError> {
        let most_lanes = match self.simd {
            SimdName::Auto => return Ok(SimdChoice::Auto),
            SimdName::Scalar => 1,
            SimdName::Four => 4,
            SimdName::Eight => 8,
        };
        if !HAS_EVERY_WIDTH {
            let problem = "the `quick` profile compiles only one SIMD width";
            return Err(CliError::BadInput(format!("{problem}; leave out --simd, or build with --release")));
        }
        Ok(SimdChoice::AtMost(most_lanes))
    }
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    numbers(text, &['x', 'X', '×']).ok_or("give a width and a height in pixels, as in 1920x1080")
}

pub fn band(text: &str) -> Result<Band, &'static str> {
    let band = numbers(text, &['/']).map(|[number, count]| Band { number, count });
    band.filter(|band| (1..=band.count).contains(&band.number))
        .ok_or("give the band's number from 1, and their count, as in 3/8")
}

fn crop(text: &str) -> Result<Window, &'static str> {
    let window = numbers(text, &[',']).map(|[x, y, width, height]| Window { x, y, width, height });
    window.ok_or("give the left edge, top edge, width and height in whole pixels, none negative, as in 100,50,640,360")
}

pub fn point(text: &str) -> Result<[f64; 3], &'static str> {
    let finite = |point: &[f64; 3]| point.iter().all(|metres| metres.is_finite());
    numbers(text, &[',']).filter(finite).ok_or("give three coordinates in metres, as in -20,1.5,300")
}

pub fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}
