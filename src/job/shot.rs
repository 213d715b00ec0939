//! A sequence paired with a back end: frame numbers in, pixels as a file will hold them out.

use std::mem;
use std::time::{Duration, Instant};

use super::{Event, JobError, Observer};
use crate::cpu::{Renderer, SimdChoice, Stage};
use crate::film::Film;
use crate::formats::exr::{self, Metadata};
use crate::frame::Frame;
use crate::sequence::{Precision, Sequence};

pub struct Shot {
    pub sequence: Sequence,
    pub renderer: Renderer,
    pub timings: Timings,
    warned_of_half_range: bool,
}

/// Wall-clock time, summed over the frames so far.
#[derive(Default)]
pub struct Timings {
    pub evaluate: Duration,
    pub render: Duration,
    pub write: Duration,
    /// The parts of `render`, each with the most memory that it took in any frame.
    pub stages: Vec<Stage>,
}

impl Timings {
    fn add(&mut self, stage: &Stage) {
        match self.stages.iter_mut().find(|sum| sum.name == stage.name) {
            Some(sum) => (sum.seconds, sum.bytes) = (sum.seconds + stage.seconds, sum.bytes.max(stage.bytes)),
            None => self.stages.push(stage.clone()),
        }
    }
}

pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

impl Shot {
    pub fn new(sequence: Sequence, simd: SimdChoice) -> Self {
        Self { sequence, renderer: Renderer::new(simd), timings: Timings::default(), warned_of_half_range: false }
    }

    pub(super) fn evaluate(&mut self, number: i32) -> Frame {
        timed(&mut self.timings.evaluate, || self.sequence.frame(number))
    }

    pub(super) fn metadata<'a>(&self, frame: &'a Frame) -> Metadata<'a> {
        let output = self.sequence.output();
        Metadata {
            frame,
            fps: self.sequence.fps(),
            local_time: self.sequence.local_time(frame.number),
            half: output.precision == Precision::Half,
            layers: output.layers.iter().cloned().collect(),
        }
    }

    /// Only the layers that were asked for, rounded to the file's precision. A PNG or a digest made from these is the
    /// same as one made from the file.
    pub(super) fn film(&mut self, metadata: &Metadata, observer: &dyn Observer) -> Result<Film, JobError> {
        let number = metadata.frame.number;
        let progress = |share| observer.progress(share);
        let mut film = timed(&mut self.timings.render, || self.renderer.render(metadata.frame, &progress))?;
        self.renderer.stats().iter().for_each(|stage| self.timings.add(stage));
        film.channels
            .retain(|channel| channel.name.split_once('.').is_none_or(|(layer, _)| metadata.layers.contains(layer)));

        let broken = exr::zero_non_finite(&mut film);
        if broken > 0 {
            observer.event(Event::Warning(&format!(
                "frame {number}: {broken} values were not finite and are now 0; this is a bug in Welkin"
            )));
        }
        let lost = if metadata.half { timed(&mut self.timings.write, || exr::round_to_half(&mut film)) } else { 0.0 };
        if lost > 0.0 && !mem::replace(&mut self.warned_of_half_range, true) {
            observer.event(Event::Warning(&format!(
                "frame {number}: pixels too bright for half floats were dimmed to 65504, which lost {:.2}% of the \
                 frame's energy; `render.precision: float` keeps it all. Later frames are not reported",
                100.0 * lost
            )));
        }
        Ok(film)
    }
}
