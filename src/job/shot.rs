//! A sequence paired with a back end: frame numbers in, pixels as a file will hold them out.

use std::mem;
use std::time::{Duration, Instant};

use super::denoise::denoise;
use super::{Event, JobError, Observer};
use crate::cpu::{Renderer, SimdChoice, Stage};
use crate::film::Film;
use crate::formats::exr::{self, Metadata};
use crate::frame::{Denoiser, Frame};
use crate::oidn::Oidn;
use crate::sequence::{Precision, Sequence};

pub struct Shot {
    pub sequence: Sequence,
    pub renderer: Renderer,
    pub timings: Timings,
    oidn: Option<Oidn>,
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
    pub(super) fn add(&mut self, stage: &Stage) {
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
        Self {
            sequence,
            renderer: Renderer::new(simd),
            timings: Timings::default(),
            oidn: None,
            warned_of_half_range: false,
        }
    }

    /// The denoiser takes no track, so any frame speaks for all.
    pub(super) fn uses_oidn(&self) -> bool {
        self.sequence.frame(self.sequence.frames()[0]).settings.denoiser == Denoiser::Oidn
    }

    /// Must come before the first film, so that a missing library wastes no rendering.
    pub(super) fn load_denoiser(&mut self) -> Result<(), JobError> {
        if self.uses_oidn() {
            self.oidn = Some(Oidn::load(rayon::current_num_threads())?);
        }
        Ok(())
    }

    pub(super) fn evaluate(&mut self, number: i32) -> Result<Frame, JobError> {
        Ok(timed(&mut self.timings.evaluate, || self.sequence.checked_frame(number))?)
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
        if let Some(oidn) = &self.oidn {
            let mut spent = Duration::ZERO;
            timed(&mut spent, || denoise(oidn, metadata.frame, &mut film))?;
            self.timings.render += spent;
            self.timings.add(&Stage { name: "Open Image Denoise", seconds: spent.as_secs_f64(), bytes: 0 });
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
