//! A checked sequence, which evaluates into a `Frame` for any frame number.

mod accumulation;
mod airborne;
mod almanac;
mod camera;
mod carry;
mod carry_directing;
mod clips;
mod clock;
mod cloud_report;
mod clouds;
mod directing_rules;
mod drift;
#[cfg(feature = "editing")]
mod editing;
mod elapsed;
mod evaluate;
mod grids;
mod heroes;
mod inputs;
mod lightning;
mod lightning_placement;
mod lights;
mod loaded;
pub mod logbook;
mod look;
mod maps;
mod media_rules;
mod model_files;
mod models;
mod neighbours;
mod objects;
mod openings;
mod overrides;
mod parts;
mod plate;
mod plate_rules;
mod precipitation;
mod regions;
mod report;
mod rules;
mod section_check;
mod set;
mod set_rules;
mod showers;
mod sky_rules;
mod solids;
mod steps;
mod storm_rules;
#[cfg(test)]
mod tests;
mod textures;
mod timeline;
mod trails;
mod variants;
mod viewers;
mod water;
mod weather_rules;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::ZonedDateTime;
use welkin_core::color::Space;
use welkin_formats::exr::Compression;
use welkin_formats::texture::TextureFile;
use welkin_frame::cloud::shower::ShowerModel;
use welkin_frame::cloud::solid::Solid;
use welkin_frame::film::{DeepPart, Layer, Window};
use welkin_frame::geometry::lattice::Viewer;
use welkin_optics::camera::Projection;

pub use crate::input::keys::Precision;
use crate::input::keys::{Carried, Scene};
pub use crate::input::{Diagnostic, InputErrors};
use crate::input::{Diagnostics, Document, Instant, key};
use clock::StoryClock;
#[cfg(feature = "editing")]
pub use editing::{Addition, AutoValues, Brush, FreeCamera, Handle, Place, SightLine, Subject};
use elapsed::Elapsed;
use grids::Grids;
pub use inputs::Inputs;
use loaded::Loaded;
use maps::Maps;
use models::Models;
pub use overrides::Overrides;
pub use report::Report;
use timeline::WeatherTimeline;
pub use variants::Variants;

/// How frames are written.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// A path with a token for the frame number.
    pub pattern: Option<PathBuf>,
    /// `None` is left to each frame.
    pub precision: Option<Precision>,
    pub space: Space,
    pub compression: Compression,
    pub has_sidecar: bool,
    pub view: Option<OcioView>,
    /// Beside the beauty.
    pub layers: Vec<Layer>,
}

/// The keys of `render.view`.
#[derive(Clone, Debug, PartialEq)]
pub struct OcioView {
    pub config: Option<PathBuf>,
    pub display: String,
    pub view: String,
    pub source: Option<String>,
}

/// A shot, read from its files and free of errors.
pub struct Sequence {
    document: Document,
    /// Before its tracks were tied to the sun.
    written: Document,
    frames: Arc<[i32]>,
    /// The lowest and the highest of the file's frames, with their handles. No pixel may depend on these.
    range: [i32; 2],
    shot: ShotClock,
    story: StoryClock,
    timeline: WeatherTimeline,
    carried: Option<Carried>,
    aurora_clock: Option<Elapsed>,
    grids: Grids,
    maps: Maps,
    textures: Loaded<TextureFile>,
    models: Models,
    solids: Loaded<Arc<Solid>>,
    /// Of the heroes that have a pixel, by their layer's number and their own.
    placements: HashMap<[usize; 2], heroes::Placement>,
    /// These are for the whole shot, and are worked out when a frame first needs them.
    drifts: Vec<OnceLock<drift::DriftTable>>,
    regional_history: OnceLock<accumulation::RegionalHistory>,
    shower_history: OnceLock<Option<showers::ShowerHistory>>,
    shower_model: Option<ShowerModel>,
    history: OnceLock<accumulation::AccumulationHistory>,
    viewers: OnceLock<Vec<Viewer>>,
    inputs: OnceLock<Inputs>,
    window: Window,
    overscan: [u32; 2],
    output: Output,
    warnings: Vec<Diagnostic>,
    now_assignments: Vec<String>,
}

impl std::fmt::Debug for Sequence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Sequence").field("document", &self.document).finish_non_exhaustive()
    }
}

/// Counts the seconds that the audience sees.
#[derive(Clone, Copy, Debug)]
struct ShotClock {
    /// The lowest of the file's frames, whichever are rendered.
    start: i32,
    fps: (u32, u32),
    /// Of the shots that this one carries on from.
    before_s: f64,
}

impl ShotClock {
    fn seconds(self, instant: Instant) -> f64 {
        self.duration_s(instant.in_frames() - f64::from(self.start))
    }

    /// With the earlier shots'.
    fn weather_s(self, instant: Instant) -> f64 {
        self.before_s + self.seconds(instant)
    }

    /// The time in frames at which [`Self::weather_s`] has a value.
    fn frames_at(self, weather_s: f64) -> f64 {
        f64::from(self.start) + (weather_s - self.before_s) / self.duration_s(1.0)
    }

    /// For how long a shutter is open.
    fn shutter_s(self, [open, _, close]: [Instant; 3]) -> f32 {
        self.duration_s(close.offset - open.offset) as f32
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
        plate::keep_plate_size(&mut document, &mut diagnostics);
        overrides.apply(&mut document, &mut diagnostics);
        let now_assignments = overrides.apply_now(&mut document, &mut diagnostics);
        let root = document.root();
        // Only keys that take no track are read from this.
        let scene: Scene = root.read(Instant::ANY);
        let start = scene.frames.iter().copied().min().unwrap_or(1);
        let shot = ShotClock {
            start,
            fps: (scene.fps.0, scene.fps.1),
            before_s: scene.carried.as_ref().map_or(0.0, |carried| carried.shot_s),
        };
        let clouds = if scene.render.layers.contains(&Layer::Clouds) { clouds::aovs(&scene) } else { Vec::new() };
        let (end, handles) = (scene.frames.iter().copied().max().unwrap_or(start), scene.handles as i32);
        let own = (start - handles..start).chain(scene.frames.iter().copied()).chain(end + 1..=end + handles);
        let own: Arc<[i32]> = own.collect();
        let frames = overrides.frames(&mut diagnostics).unwrap_or(own.clone());
        let is_probe = scene.camera.projection == Projection::Latlong || scene.render.hdri.is_some();
        let overscan = scene
            .render
            .size
            .map(|side| if is_probe { 0 } else { (f64::from(side) * scene.render.overscan).round() as u32 });
        let window = overrides.window(scene.render.size, overscan, &mut diagnostics);
        let story = StoryClock::new(root, scene.location, scene.clock, shot, &mut diagnostics);
        let written = document.clone();
        almanac::tie_tracks(&mut document, &story, [&own, &frames]);
        let root = document.root();
        let grids = Grids::new(root, &frames, &mut diagnostics);
        let maps = Maps::load(root, &mut diagnostics);
        let mut models = Models::load(root, shot, &mut diagnostics);
        let solids = solids::load(root, &mut models.side_files, &mut diagnostics);
        let textures = textures::load(root, &mut diagnostics);
        if document.is_whole() {
            rules::check(root, &frames, &mut diagnostics);
            media_rules::check(root, &mut diagnostics);
            sky_rules::check(root, &frames, &mut diagnostics);
            story.check_years(root.get(key!("clock")), &frames, &mut diagnostics);
        }

        let flashes = (0..root.get(key!("events.lightning")).children().len()).filter(|_| scene.render.flash_layers);
        let deep = DeepPart::LIT.map(Layer::Deep).into_iter().filter(|_| scene.render.deep);
        let output = Output {
            space: scene.render.color_space,
            compression: scene.render.compression,
            has_sidecar: scene.render.sidecar,
            view: scene.render.view.map(|keys| OcioView {
                config: keys.config,
                display: keys.display.unwrap_or_default(),
                view: keys.view.unwrap_or_default(),
                source: keys.source,
            }),
            pattern: overrides.out.as_ref().map(PathBuf::from).or(scene.render.out),
            // A light probe is graded and used as a light, which needs all of its range.
            precision: scene.render.precision.or(is_probe.then_some(Precision::Float)),
            layers: scene
                .render
                .layers
                .iter()
                .copied()
                .chain(flashes.map(Layer::Flash))
                .chain(clouds)
                .chain(deep)
                .collect(),
        };
        let timeline = WeatherTimeline::new(root, &story, shot, scene.carried.as_ref());
        let drifts = (0..2 + root.get(key!("clouds")).children().len()).map(|_| OnceLock::new()).collect();
        let aurora_clock = scene.aurora.map(|_| Elapsed::new(root.get(key!("aurora.speed")), shot));
        let mut sequence = Self {
            document,
            frames,
            range: [start - handles, end + handles],
            shot,
            story,
            written,
            timeline,
            carried: scene.carried,
            drifts,
            regional_history: OnceLock::new(),
            shower_history: OnceLock::new(),
            shower_model: None,
            aurora_clock,
            grids,
            maps,
            textures,
            models,
            solids,
            placements: HashMap::new(),
            history: OnceLock::new(),
            viewers: OnceLock::new(),
            inputs: OnceLock::new(),
            window,
            overscan,
            output,
            warnings: Vec::new(),
            now_assignments,
        };
        if sequence.document.is_whole() {
            sequence.check_plate(&mut diagnostics);
            sequence.place_lights(&mut diagnostics);
            sequence.place_heroes(&mut diagnostics);
            sequence.check_directing(&mut diagnostics);
            sequence.check_weather(&mut diagnostics);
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

    /// The lowest and the highest of the file's frames, with their handles.
    pub fn range(&self) -> [i32; 2] {
        self.range
    }

    /// How far tables through time must reach.
    fn last_frame(&self) -> i32 {
        self.frames.iter().copied().fold(self.range[1], i32::max)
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

    /// With no overscan.
    fn display_size(&self) -> [u32; 2] {
        self.document.root().get(key!("render.size")).read(Instant::ANY)
    }

    fn scene(&self, frame: i32) -> Scene {
        self.document.root().read(Instant::of_frame(frame))
    }
}
