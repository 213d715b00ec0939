//! The commands and their flags. The doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use welkin_job::Band;
#[cfg(feature = "preview")]
use welkin_scene::sequence::Overrides;

use super::export::Format;
use super::farm::Farm;
use super::flags::{CompanionFlags, MachineFlags, NowFlag, OutFlag, ShotFlags, band, point, size};
use super::weather::{AudioArgs, PlotArgs};

/// A path-tracing renderer for skies and weather, driven by YAML sequence files.
#[derive(Parser)]
#[command(
    name = "welkin",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  welkin render                    Render the built-in demo to out/
  welkin new shot                  Start shot.yaml from an example
  welkin render shot.yaml --png    Render a shot, with PNGs to look at
  welkin check shot.yaml           Find mistakes without rendering

Exit status: 0 done; 2 bad input or usage; 1 anything else."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// With json, each line on stderr is one JSON object
    #[arg(long, global = true, default_value = "text", ignore_case = true, help_heading = "For any command")]
    pub log: Log,
    /// Work as if started in this folder
    #[arg(long, global = true, value_name = "PATH", help_heading = "For any command")]
    pub directory: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Log {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a commented shot from one of the gallery's examples
    #[command(after_help = "\
Examples:
  welkin new shot
  welkin new night --template milky_way
  welkin new --list")]
    New {
        /// Of the file, to which .yaml is added
        #[arg(required_unless_present = "list")]
        name: Option<PathBuf>,
        /// The example to start from
        #[arg(long, value_name = "NAME", default_value = "cumulus")]
        template: String,
        /// List the templates instead
        #[arg(long, conflicts_with_all = ["name", "template"])]
        list: bool,
    },
    /// Render a shot to EXR frames
    #[command(after_help = "\
Examples:
  welkin render shot.yaml --quality draft --size 640x360 --png
  welkin render shot.yaml --frames 1001-1100x2,1200 --out 'out/shot.####.exr' --resume
  welkin render shot.yaml --set time_of_day=18:30 --set camera.fov_x_deg=40
  welkin render shot.yaml --contact-sheet time_of_day=6:00..20:00")]
    Render(RenderArgs),
    /// Report every error in a shot, and render nothing
    #[command(after_help = "\
Examples:
  welkin check shot.yaml
  welkin check shot.yaml --set location.time_zone=Europe/Oslo")]
    Check(CheckArgs),
    /// Print each frame's sky and weather as one line of JSON
    #[command(after_help = "\
Examples:
  welkin probe shot.yaml --frames 1001
  welkin probe shot.yaml --now
  welkin probe shot.yaml --at -20,1.5,300")]
    Probe(ProbeArgs),
    /// Render a shot and compare its pixels with its lock file
    #[command(after_help = "\
Examples:
  welkin verify shot.yaml --update    Approve the frames: write shot.lock
  welkin verify shot.yaml             Exit 1 if any frame has changed since")]
    Verify(VerifyArgs),
    /// Open a shot in a window, to look around it and to change it
    #[command(after_help = "\
Examples:
  welkin preview
  welkin preview shot.yaml
  welkin preview shot.yaml --frames 1040 --plate 'plates/shot.####.jpg'
  welkin preview shot.yaml --measure --size 1920x1080")]
    Preview(PreviewArgs),
    /// Draw a chart of a shot's sky and weather
    #[command(after_help = "\
Examples:
  welkin plot shot.yaml
  welkin plot shot.yaml --set weather.generator.seed=4 --out chart.svg")]
    Plot(PlotArgs),
    /// Synthesise a shot's wind, rain and thunder as a WAV file
    #[command(after_help = "\
Examples:
  welkin audio shot.yaml
  welkin audio shot.yaml --frames 1001-1100 --set sound.wind=0.5 --out mix/shot.wav")]
    Audio(AudioArgs),
    /// Write a shot's contents for other programs
    #[command(
        subcommand,
        after_help = "\
Examples:
  welkin export vdb shot.yaml --frames 1001
  welkin export state shot.yaml --frames 1100
  welkin export events shot.yaml --out events.csv"
    )]
    Export(Format),
    /// Render a shot on a farm, and see how far it has got
    #[command(
        subcommand,
        after_help = "\
Examples:
  welkin farm slurm shot.yaml
  welkin farm status shot.yaml"
    )]
    Farm(Farm),
    /// Print the JSON Schema of scene and sequence files, for editors
    #[command(after_help = "\
Examples:
  welkin schema > welkin.schema.json
  welkin schema --reference | less")]
    Schema {
        /// Print the reference page of every key instead, in Markdown
        #[arg(long)]
        reference: bool,
    },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "\
Examples:
  welkin completions bash > ~/.local/share/bash-completion/completions/welkin
  welkin completions fish > ~/.config/fish/completions/welkin.fish")]
    Completions { shell: clap_complete::Shell },
    /// Print the licences of the data and the fonts that are built in
    #[command(
        after_help = "\
Examples:
  welkin licences > THIRD-PARTY-NOTICES.md",
        alias = "licenses"
    )]
    Licences,
    /// Print the manual page
    #[command(after_help = "\
Examples:
  welkin man | man -l -
  welkin man --out ~/.local/share/man/man1")]
    Man {
        /// Write a page for each command to this folder instead
        #[arg(long, value_name = "FOLDER")]
        out: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct RenderArgs {
    /// A sequence, or a scene alone [default: a built-in demo, with PNGs]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub out: OutFlag,
    /// Keep the frames that are whole and come from the same shot, and render the rest
    #[arg(long)]
    pub resume: bool,
    #[command(flatten)]
    pub companions: CompanionFlags,
    /// Also write the frames and their sound as a .mp4, .mov or .mkv, through ffmpeg
    #[arg(long, value_name = "PATH")]
    pub movie: Option<PathBuf>,
    /// Trace only one of N bands of each frame, for `welkin farm merge` to join
    #[arg(long, value_name = "I/N", value_parser = band, conflicts_with_all = ["movie", "contact_sheet"])]
    pub band: Option<Band>,
    /// Write no frames, but one PNG with a labelled draft for each value of a key, as in clouds.0.seed=1..12 or
    /// time_of_day=6:00..20:00x0:30. --size is each picture's [default --out: out/NAME.KEY.png]
    #[arg(long, value_name = "KEY=A..B[xSTEP]", conflicts_with_all = ["resume", "png", "jpeg", "crop", "layers", "deep", "movie", "checkpoint_s", "force"])]
    pub contact_sheet: Option<String>,
    #[command(flatten)]
    pub now: NowFlag,
    #[command(flatten)]
    pub shot: ShotFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct CheckArgs {
    /// A sequence, or a scene alone
    pub file: PathBuf,
    #[command(flatten)]
    pub out: OutFlag,
    #[command(flatten)]
    pub shot: ShotFlags,
}

#[derive(Args)]
pub struct ProbeArgs {
    /// A sequence, or a scene alone
    pub file: PathBuf,
    /// Also report the weather at this point, in metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub at: Option<[f64; 3]>,
    #[command(flatten)]
    pub now: NowFlag,
    #[command(flatten)]
    pub shot: ShotFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// A sequence, or a scene alone. Its lock file has the same name, ending in .lock
    pub file: PathBuf,
    /// Write the lock file. With --frames, its other frames stay as they are
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub shot: ShotFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

#[derive(Args)]
pub struct PreviewArgs {
    /// A sequence, or a scene alone. It is read again whenever it is saved. Left out, a new sky is opened
    pub file: Option<PathBuf>,
    /// An image to show behind the frame, with #### for the frame's number if there is one for each
    #[arg(long, value_name = "PATH")]
    pub plate: Option<PathBuf>,
    /// Open no window, but time a moving view at the shot's size, and print that as JSON
    #[arg(long, conflicts_with = "plate")]
    pub measure: bool,
    /// The frame to start on
    #[arg(long, value_name = "N", allow_hyphen_values = true, alias = "frame")]
    frames: Option<i32>,
    /// Set any key by its dotted path. It wins over the window's controls, and is not saved
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// In pixels, as in 1920x1080
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
}

#[cfg(feature = "preview")]
impl PreviewArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            frames: self.frames.map(|frame| frame.to_string()),
            set: self.set.clone(),
            size: self.size,
            ..Overrides::default()
        }
    }
}
