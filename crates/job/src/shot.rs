//! A sequence paired with a back end: frame numbers in, pixels as a file will hold them out.

use std::collections::BTreeSet;
use std::mem;
use std::time::{Duration, Instant};

use welkin_core::bake::Stage;
use welkin_core::color::Space;
use welkin_core::simd::SimdChoice;
use welkin_formats::exr::{self, Delivery, Metadata};
use welkin_frame::film::{Film, Layer, Window};
use welkin_frame::grade::Grade;
use welkin_frame::{Denoiser, Frame, Quality};
use welkin_render::cpu::{Journal, Renderer};
use welkin_scene::sequence::{Precision, Sequence};

use crate::denoise::denoise;
use crate::oidn::Oidn;
use crate::{Event, JobError, Observer, gpu};

const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src/shot.rs", "src/denoise.rs", "src/oidn.rs")
    ^ welkin_render::SOURCE_HASH
    ^ welkin_formats::SOURCE_HASH;

pub struct ShotRenderer {
    pub sequence: Sequence,
    pub(crate) renderer: Renderer,
    pub timings: Timings,
    /// Renders in place of the CPU.
    gpu: Option<gpu::GpuRenderer>,
    oidn: Option<Oidn>,
    gpu_notes: BTreeSet<String>,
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
    /// Paths, shadow rays and pixels that were dropped because they were not numbers.
    pub discarded_nans: u64,
}

impl Timings {
    pub(super) fn add(&mut self, stage: &Stage) {
        match self.stages.iter_mut().find(|sum| sum.name == stage.name) {
            Some(sum) => (sum.seconds, sum.bytes) = (sum.seconds + stage.seconds, sum.bytes.max(stage.bytes)),
            None => self.stages.push(stage.clone()),
        }
    }

    /// Times a part of rendering that is not the back end's.
    fn stage<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let mut spent = Duration::ZERO;
        let result = timed(&mut spent, work);
        self.render += spent;
        self.add(&Stage { name, seconds: spent.as_secs_f64(), bytes: 0 });
        result
    }
}

pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

impl ShotRenderer {
    pub fn new(sequence: Sequence, simd: SimdChoice) -> Self {
        Self {
            sequence: crate::with_showers(sequence),
            renderer: Renderer::new(simd),
            timings: Timings::default(),
            gpu: None,
            oidn: None,
            gpu_notes: BTreeSet::new(),
            warned_of_half_range: false,
        }
    }

    pub fn use_gpu(&mut self, simd: SimdChoice) -> Result<(), JobError> {
        if self.sequence.frame(self.sequence.frames()[0]).settings.quality == Quality::Reference {
            return Err(JobError::Usage(
                "the GPU has no `reference` quality; use --backend cpu or --quality production".into(),
            ));
        }
        self.gpu = Some(gpu::start(simd)?);
        Ok(())
    }

    /// The denoiser takes no track, so any frame speaks for all.
    pub(super) fn uses_oidn(&self) -> bool {
        self.sequence.frame(self.sequence.frames()[0]).settings.denoiser == Denoiser::Oidn
    }

    /// Must come before the first film, so that a missing library wastes no rendering.
    pub(super) fn load_denoiser(&mut self) -> Result<(), JobError> {
        if self.oidn.is_none() && self.uses_oidn() {
            self.oidn = Some(Oidn::load(rayon::current_num_threads())?);
        }
        Ok(())
    }

    pub(super) fn evaluate(&mut self, number: i32) -> Result<Frame, JobError> {
        Ok(timed(&mut self.timings.evaluate, || self.sequence.checked_frame(number))?)
    }

    pub(super) fn metadata<'a>(&self, frame: &'a Frame) -> Metadata<'a> {
        let output = self.sequence.output();
        let delivery = Delivery {
            fps: self.sequence.fps(),
            local_time: self.sequence.local_time(frame.number),
            half: output.precision.map(|precision| precision == Precision::Half),
            space: output.space,
            compression: output.compression,
            is_raw: false,
            is_from_gpu: self.gpu.is_some(),
            source_hash: SOURCE_HASH ^ if self.gpu.is_some() { gpu::SOURCE_HASH } else { 0 },
        };
        Metadata { frame, delivery }
    }

    /// Only the layers that were asked for, rounded to the file's precision. A PNG or a digest made from these is the
    /// same as one made from the file.
    pub(super) fn film(&mut self, metadata: &Metadata, observer: &dyn Observer) -> Result<Film, JobError> {
        self.film_with(metadata, None, observer)
    }

    pub(super) fn film_with(
        &mut self,
        metadata: &Metadata,
        journal: Option<&dyn Journal>,
        observer: &dyn Observer,
    ) -> Result<Film, JobError> {
        let film = self.traced(&traced_frame(metadata.frame), journal, observer)?;
        self.finished(film, metadata, observer)
    }

    /// As the back end gives it, but finite.
    pub(super) fn traced(
        &mut self,
        frame: &Frame,
        journal: Option<&dyn Journal>,
        observer: &dyn Observer,
    ) -> Result<Film, JobError> {
        let number = frame.number;
        reserve_film(frame)?;
        let progress = |share| observer.progress(share);
        let (mut film, notes) = timed(&mut self.timings.render, || match &mut self.gpu {
            Some(gpu) => Ok::<_, JobError>(gpu.render(frame, &progress)?),
            None => Ok((self.renderer.render_with(frame, journal, &progress)?, Vec::new())),
        })?;
        self.gpu
            .as_ref()
            .map_or(self.renderer.stats(), |gpu| gpu.stats())
            .iter()
            .for_each(|stage| self.timings.add(stage));
        for note in notes.into_iter().filter(|note| self.gpu_notes.insert(note.clone())) {
            observer.event(Event::Warning(&format!("frame {number}: {note}")));
        }

        let traced_nans = self.gpu.as_ref().map_or(self.renderer.take_nans(), |gpu| gpu.take_nans());
        let broken = traced_nans + exr::zero_non_finite(&mut film) as u64;
        self.timings.discarded_nans += broken;
        if broken > 0 {
            observer.event(Event::Warning(&format!(
                "frame {number}: {broken} values were not finite and were discarded; this is a bug in Welkin"
            )));
        }
        Ok(film)
    }

    /// The film is of the [`traced_frame`].
    pub(super) fn finished(
        &mut self,
        mut film: Film,
        metadata: &Metadata,
        observer: &dyn Observer,
    ) -> Result<Film, JobError> {
        let (frame, number) = (metadata.frame, metadata.frame.number);
        if let Some(oidn) = &self.oidn {
            self.timings.stage("Open Image Denoise", || denoise(oidn, &mut film))?;
        }
        film.channels.retain(|channel| channel.name.layer != Layer::Backdrop);
        if frame.grade != Grade::default() {
            self.timings.stage("grade", || frame.grade.apply(&mut film, frame.camera.projection));
        }
        cut(&mut film, metadata.frame.settings.window);
        if metadata.delivery.space != Space::AcesCg {
            film.convert(metadata.delivery.space.matrix());
        }
        let storage = metadata.storage(film.white_luminance);
        let lost = timed(&mut self.timings.write, || exr::fit_range(&mut film, storage));
        if frame.settings.is_deep() {
            film.deep = self.timings.stage("deep samples", || self.renderer.deep(frame, &film));
            film.channels.retain(|channel| !matches!(channel.name.layer, Layer::Deep(_)));
        }
        if lost > 0.0 && !mem::replace(&mut self.warned_of_half_range, true) {
            observer.event(Event::Warning(&format!(
                "frame {number}: pixels too bright for half floats were dimmed, which lost {:.2}% of the \
                 frame's energy; `render.precision: float` keeps it all. Later frames are not reported",
                100.0 * lost
            )));
        }
        Ok(film)
    }
}

/// With all the pixels that its own depend on, so that a crop has those of the whole frame.
pub(super) fn traced_frame(frame: &Frame) -> Frame {
    /// Open Image Denoise sees about 100 pixels each way, and halves the image on a grid no coarser than this.
    const OIDN_REACH: u32 = 128;
    const OIDN_GRID: u32 = 32;

    let (mut frame, size) = (frame.clone(), frame.settings.size);
    let reach = match frame.settings.denoiser {
        _ if frame.grade.spreads_light() => size[0].max(size[1]),
        Denoiser::Oidn => OIDN_REACH,
        _ => return frame,
    };
    let Window { x, y, width, height } = frame.settings.window;
    let [right, bottom] = [(x + width + reach).min(size[0]), (y + height + reach).min(size[1])];
    let [x, y] = [x, y].map(|edge| edge.saturating_sub(reach) / OIDN_GRID * OIDN_GRID);
    frame.settings.window = Window { x, y, width: right - x, height: bottom - y };
    frame
}

/// Finds out at once, and not after the tracing, that there is no room for the film and a copy of its beauty.
fn reserve_film(frame: &Frame) -> Result<(), JobError> {
    let values = frame.settings.window.pixels() * (7 + frame.settings.layers.len());
    std::hint::black_box(Vec::<f32>::new()).try_reserve_exact(values).map_err(|_| {
        JobError::Unfinished(format!("out of memory: frame {} needs more than {} MiB", frame.number, values >> 18))
    })
}

/// `window` lies inside the film's.
fn cut(film: &mut Film, window: Window) {
    let from = mem::replace(&mut film.window, window);
    if from == window {
        return;
    }
    let (left, top) = ((window.x - from.x) as usize, (window.y - from.y) as usize);
    for channel in &mut film.channels {
        let rows = channel.values.chunks_exact(from.width as usize).skip(top).take(window.height as usize);
        channel.values = rows.flat_map(|row| &row[left..][..window.width as usize]).copied().collect();
    }
}
