//! A sequence as the window holds it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use welkin_frame::Frame;
use welkin_scene::sequence::{AutoValues, Handle, Overrides, Report, Sequence};

/// Across the timeline's band.
const WEATHER_SAMPLES: usize = 240;

/// What a sequence is read from.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub overrides: Overrides,
    pub text: String,
}

impl Source {
    pub fn sequence(&self) -> Result<Sequence, String> {
        let sequence = Sequence::from_text(&self.path.to_string_lossy(), &self.text, &self.overrides);
        sequence.map(welkin_job::with_showers).map_err(|errors| errors.to_string())
    }
}

/// A sequence, with what the timeline shows of it.
pub struct LoadedShot {
    pub source: Source,
    pub sequence: Sequence,
    pub keyed_frames: BTreeSet<i32>,
    pub flash_frames: Vec<i32>,
    /// Evenly through the shot.
    pub weather: Vec<Report>,
}

impl LoadedShot {
    pub fn new(source: Source) -> Result<Arc<Self>, String> {
        let sequence = source.sequence()?;
        let (keyed_frames, range) = (sequence.controls().keyed_frames().into_iter().collect(), sequence.range());
        let (weather, flash_frames) =
            (sequence.sampled_reports(range, WEATHER_SAMPLES), sequence.flash_frames(range.map(f64::from)));
        Ok(Arc::new(Self { source, sequence, keyed_frames, flash_frames, weather }))
    }
}

/// One frame of a shot, with what the controls show of it.
pub struct Inspection {
    pub shot: Arc<LoadedShot>,
    pub frame: Frame,
    pub handles: Vec<Handle>,
    pub auto: AutoValues,
}

impl Inspection {
    pub fn new(shot: &Arc<LoadedShot>, number: i32) -> Arc<Self> {
        let (sequence, frame) = (&shot.sequence, shot.sequence.frame(number));
        Arc::new(Self {
            shot: Arc::clone(shot),
            handles: sequence.handles(&frame),
            auto: sequence.auto_values(&frame),
            frame,
        })
    }
}
