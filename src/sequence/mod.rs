//! A checked sequence, which evaluates into a `Frame` for any frame number.

mod camera;
mod clock;
mod clouds;
mod drift;
#[cfg(feature = "preview")]
mod editing;
mod elapsed;
mod evaluate;
mod grids;
mod item;
mod leavings;
mod lightning;
mod lights;
mod look;
mod maps;
mod media_rules;
mod models;
mod objects;
mod overrides;
mod precipitation;
mod report;
mod rules;
mod set;
mod set_rules;
mod sky_rules;
mod storm_rules;
mod textures;
mod trails;
mod variants;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::ZonedDateTime;

use crate::camera::Projection;
use crate::film::Window;
use crate::geometry::lattice::Viewer;
pub use crate::scene::keys::Precision;
use crate::scene::keys::Scene;
pub use crate::scene::{Diagnostic, InputErrors};
use crate::scene::{Diagnostics, Document, Instant};
use clock::StoryClock;
use drift::Drift;
#[cfg(feature = "preview")]
pub(crate) use editing::FreeCamera;
use elapsed::Elapsed;
use grids::Grids;
use maps::Maps;
use models::Models;
pub use overrides::Overrides;
pub use report::Report;
use textures::Textures;
pub(crate) use variants::Variants;

/// How frames are written.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// A path with a token for the frame number.
    pub pattern: Option<PathBuf>,
    pub precision: Precision,
    /// Beside the beauty.
    pub layers: Vec<String>,
}

/// A shot, read from its files and free of errors.
#[derive(Debug)]
pub struct Sequence {
    document: Document,
    frames: Arc<[i32]>,
    shot: ShotClock,
    story: StoryClock,
    /// Along the weather's wind.
    drift: Drift,
    blown: Drift,
    /// For each of `clouds` that has a wind of its own.
    layer_drifts: Vec<Option<Drift>>,
    aurora_clock: Option<Elapsed>,
    grids: Grids,
    maps: Maps,
    textures: Textures,
    models: Models,
    /// Both are for the whole shot, and are worked out when a frame first needs them.
    history: OnceLock<leavings::History>,
    viewers: OnceLock<Vec<Viewer>>,
    window: Window,
    output: Output,
    warnings: Vec<Diagnostic>,
    now_assignments: Vec<String>,
}

/// Counts the seconds that the audience sees.
#[derive(Clone, Copy, Debug)]
struct ShotClock {
    /// The lowest and the highest of the file's frames, whichever are rendered.
    start: i32,
    end: i32,
    fps: (u32, u32),
}

impl ShotClock {
    fn seconds(self, instant: Instant) -> f64 {
        self.duration_s(instant.in_frames() - f64::from(self.start))
    }

    fn duration_s(self, frames: f64) -> f64 {
        frames * f64::from(self.fps.1) / f64::from(self.fps.0)
    }
}

impl Sequence {
    /// Reads a sequence, or a scene alone, with all the files that it names.
    pub fn load(path: &Path, overrides: &Overrides) -> Result<Self, InputErrors> {
        let (mut document, mut diagnostics) = (Document::default(), Diagnostics::default());
        document.apply_file(path, &mut diagnostics);
        Self::new(document, overrides, diagnostics)
    }

    /// Reads `text` as if it were the file called `name`.
    pub fn from_text(name: &str, text: &str, overrides: &Overrides) -> Result<Self, InputErrors> {
        let (mut document, mut diagnostics) = (Document::default(), Diagnostics::default());
        document.apply_text(Path::new(name), text, &mut diagnostics);
        Self::new(document, overrides, diagnostics)
    }

    fn new(mut document: Document, overrides: &Overrides, mut diagnostics: Diagnostics) -> Result<Self, InputErrors> {
        overrides.apply(&mut document, &mut diagnostics);
        let now_assignments = overrides.apply_now(&mut document, &mut diagnostics);
        let root = document.root();
        // Only keys that take no track are read from this.
        let scene: Scene = root.read(Instant::of_frame(0));
        let start = scene.frames.iter().copied().min().unwrap_or(1);
        let shot = ShotClock {
            start,
            end: scene.frames.iter().copied().max().unwrap_or(start),
            fps: (scene.fps.0, scene.fps.1),
        };
        let frames = overrides.frames(&mut diagnostics).unwrap_or(scene.frames);
        let window = overrides.window(scene.render.size, &mut diagnostics);
        let story = StoryClock::new(root, scene.location, scene.clock, shot, &mut diagnostics);
        let grids = Grids::new(root.get("volumes"), &frames, &mut diagnostics);
        let maps = Maps::load(root, &mut diagnostics);
        let models = Models::load(root, &mut diagnostics);
        let textures = Textures::load(root, &mut diagnostics);
        if document.is_whole() {
            rules::check(root, &frames, &mut diagnostics);
            media_rules::check(root, &mut diagnostics);
            sky_rules::check(root, &frames, &mut diagnostics);
            story.check_years(root.get("clock"), &frames, &mut diagnostics);
        }

        // The sun's disc in a light probe is too bright for half floats.
        let usual = if scene.camera.projection == Projection::Latlong { Precision::Float } else { Precision::Half };
        let output = Output {
            pattern: overrides.out.as_ref().map(PathBuf::from).or(scene.render.out),
            precision: scene.render.precision.unwrap_or(usual),
            layers: scene.render.layers.iter().map(|layer| layer.0.into()).collect(),
        };
        let (drift, blown) = (Drift::of_weather(root, shot), Drift::of_air(root, shot));
        let layer_drifts =
            root.get("clouds").children().iter().map(|layer| Drift::of_layer(root, layer, shot)).collect();
        let aurora_clock = scene.aurora.map(|_| Elapsed::new(root.get("aurora.speed"), shot));
        let mut sequence = Self {
            document,
            frames,
            shot,
            story,
            drift,
            blown,
            layer_drifts,
            aurora_clock,
            grids,
            maps,
            textures,
            models,
            history: OnceLock::new(),
            viewers: OnceLock::new(),
            window,
            output,
            warnings: Vec::new(),
            now_assignments,
        };
        if sequence.document.is_whole() {
            sequence.check_set(&mut diagnostics);
            sequence.check_storm(&mut diagnostics);
        }
        sequence.warnings = diagnostics.finish()?;
        Ok(sequence)
    }

    /// What [`Overrides::now`] stood for, each as `dotted.key=YAML`. Set in its place, they give the same frames.
    pub fn now_assignments(&self) -> &[String] {
        &self.now_assignments
    }

    /// What is allowed but was probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The frames to render, in the order given. There is at least one.
    pub fn frames(&self) -> &[i32] {
        &self.frames
    }

    /// Frames per second, as a numerator and a denominator.
    pub fn fps(&self) -> (u32, u32) {
        self.shot.fps
    }

    pub fn output(&self) -> &Output {
        &self.output
    }

    /// The story's time at the location.
    pub fn local_time(&self, frame: i32) -> ZonedDateTime {
        self.story.local_time(frame)
    }

    fn scene(&self, frame: i32) -> Scene {
        self.document.root().read(Instant::of_frame(frame))
    }
}
