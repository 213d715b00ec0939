//! One frame on the GPU, which gets better for as long as it is given.

use std::rc::Rc;

use glam::{UVec2, Vec3, Vec4};
use welkin_core::bake::Stage;
use welkin_core::progress::Progress;
use welkin_core::sampling::key;
use welkin_frame::film::{Film, Layer, Window};
use welkin_frame::{Denoiser, Frame};
use welkin_optics::camera::Filter;
use welkin_render::overlay::Traced;
use welkin_render::overlay::near::{self, Streak};
use welkin_trace::picture::Picture;

use crate::accumulator::{Accumulator, ResolvePipelines, Resolved};
use crate::baker::BakedFrame;
use crate::device::Device;
use crate::dispatch::{DispatchRecord, SUM_QUADS};
use crate::effort::Effort;
use crate::fidelity::{FULL, Fidelity, HURRIED};
use crate::layout::{Quad, RecordField};
use crate::upload::UploadedFrame;
use crate::{GpuError, GpuRenderer};

/// Pixels around a crop that are traced with it, for the filter.
const MARGIN: u32 = 8;
/// The particles are lit as if they were an image of this width.
const PARTICLE_COLUMNS: u32 = 256;
/// The most primary samples for each particle, and about the most long paths for all of them.
const PARTICLE_SAMPLES: u32 = 8;
const PARTICLE_PATHS: u32 = 4_000;
/// The shares of a light pass's progress at which its primary samples end, and its planned paths.
const PRIMARY_DONE: f64 = 0.3;
const PLANNED_PATHS_DONE: f64 = 0.4;

/// A frame in progress.
pub struct ProgressiveRender<'a> {
    device: &'a Device,
    resolve_pipelines: &'a ResolvePipelines,
    uploaded: Rc<UploadedFrame>,
    /// One for each light pass.
    accumulators: Vec<Accumulator>,
    /// Of the pixels that are traced, and the film's pixels across one of them.
    window: Window,
    span: u32,
    fidelity: Fidelity,
    streaks: Option<Vec<Vec<Vec4>>>,
}

impl GpuRenderer {
    /// A hurried render takes longer steps and fewer mirrors, for a view that is about to change.
    pub fn begin(&mut self, frame: &Frame, is_hurried: bool) -> Result<ProgressiveRender<'_>, GpuError> {
        let (settings, most_bytes) = (&frame.settings, self.device.budget.buffer_bytes);
        let traced = |span: u32| {
            let Window { x, y, width, height } = settings.window;
            let start = |edge: u32| (edge / span).saturating_sub(MARGIN);
            let end = |edge: u32, axis: usize| (edge.div_ceil(span) + MARGIN).min(settings.size[axis].div_ceil(span));
            Window {
                x: start(x),
                y: start(y),
                width: end(x + width, 0) - start(x),
                height: end(y + height, 1) - start(y),
            }
        };
        let fits = |window: Window| {
            u64::from(window.width + 1) * u64::from(window.height + 1) * u64::from(16 * SUM_QUADS) <= most_bytes
        };
        let span = (1..).find(|&span| fits(traced(span))).expect("one pixel fits");
        // Enlarging blurs enough.
        let uploaded = self.upload(frame, if span > 1 { Filter::Box } else { settings.filter })?;
        let (window, fidelity) = (traced(span), if is_hurried { HURRIED } else { FULL });
        let dispatch = DispatchRecord {
            size: UVec2::new(window.width, window.height),
            corner: UVec2::new(window.x, window.y),
            span: span as f32,
            seed: key([settings.seed, window.x, window.y]),
            filter_scale: span as f32,
            ..DispatchRecord::default()
        };
        let (device, baked) = (&self.device, &uploaded.baked);
        let accumulators = baked
            .passes
            .iter()
            .map(|pass| Accumulator::new(device, fidelity.dispatch(baked, pass, dispatch), &[]))
            .collect();
        Ok(ProgressiveRender {
            device,
            resolve_pipelines: &self.resolve_pipelines,
            uploaded,
            accumulators,
            window,
            span,
            fidelity,
            streaks: None,
        })
    }
}

impl ProgressiveRender<'_> {
    pub(crate) fn bake_stages(&self) -> Vec<Stage> {
        self.uploaded.baked.stages.clone()
    }

    /// What was left out or made coarser, to fit the device.
    pub fn notes(&self) -> Vec<String> {
        let enlarged = (self.span > 1)
            .then(|| format!("the image does not fit on the GPU, and is traced at 1/{} of its size", self.span));
        self.uploaded.notes.iter().cloned().chain(enlarged).collect()
    }

    /// Until it has had this effort in all. After a cancellation it is of no more use.
    pub fn refine(&mut self, effort: Effort, report: &(dyn Fn(f32) -> bool + Sync)) -> Result<(), GpuError> {
        let share = 1.0 / self.accumulators.len() as f64;
        for (number, (accumulator, bound)) in (0..).zip(self.accumulators.iter_mut().zip(&self.uploaded.bound_worlds)) {
            let progress =
                |shares: [f64; 2]| Progress::new(report, shares.map(|own| (f64::from(number) + own) * share));
            accumulator.primary_pass(self.device, bound, effort.primary_samples, &progress([0.0, PRIMARY_DONE]))?;
            if bound.is_tabulated {
                continue;
            }
            accumulator.path_pass(self.device, bound, effort.paths, &progress([PRIMARY_DONE, PLANNED_PATHS_DONE]))?;
            if effort.effective_paths > 0.0 {
                let cells = accumulator.dispatch.level.truncate().element_product() as f32;
                let paths = effort
                    .adapted_paths(accumulator.effective_sample_size(self.device, self.resolve_pipelines)? / cells);
                accumulator.path_pass(self.device, bound, paths, &progress([PLANNED_PATHS_DONE, 1.0]))?;
            }
        }
        Ok(())
    }

    /// As it stands, which is after at least one primary sample.
    pub fn film(&mut self, report: &(dyn Fn(f32) -> bool + Sync)) -> Result<Film, GpuError> {
        let BakedFrame { frame, world, passes, white_cd_m2, .. } = &*self.uploaded.baked;
        if self.streaks.is_none() && !world.near_precipitation.is_empty() {
            let progress = Progress::new(report, [1.0; 2]);
            self.streaks =
                Some(near::draw(frame, world, passes, |pass, streaks| self.light_particles(pass, streaks, &progress))?);
        }
        let is_filtered = frame.settings.denoiser == Denoiser::Builtin;
        let picture = |accumulator: &Accumulator| {
            let rounds = if is_filtered { self.fidelity.filter_rounds(&accumulator.dispatch) } else { 0 };
            accumulator
                .resolve(
                    self.device,
                    self.resolve_pipelines,
                    rounds,
                    frame.settings.is_deep()
                        || [Layer::Haze, Layer::Clouds].iter().any(|&layer| frame.settings.wants(layer)),
                )
                .map(|Resolved { light, cover, front, media, .. }| {
                    // It does not tell veils from clouds, or the air before those from them.
                    let pairs = front.iter().zip(&media).filter(|_| frame.settings.is_deep());
                    let (veils, air) = pairs.map(|(front, media)| (Vec3::ZERO, front - media)).unzip();
                    Picture { front, media, veils, air, window: self.window, light, cover }
                })
        };
        let pictures = self.accumulators.iter().map(picture).collect::<Result<_, _>>()?;
        let streaks = self.streaks.clone().unwrap_or_default();
        Ok(Traced { passes, pictures, streaks, span: self.span }.resolve(frame, world, *white_cd_m2))
    }

    /// The colour of each particle of near precipitation: that of camera paths which are made to end on it.
    fn light_particles(&self, pass: usize, streaks: &[Streak], progress: &Progress) -> Result<Vec<Vec3>, GpuError> {
        let particle =
            |streak: &Streak| streak.middle.at.extend(streak.middle.distance_m).extend(streak.kind as f32).quads()[0];
        let particles: Vec<Quad> = streaks.iter().map(particle).collect();
        if particles.is_empty() {
            return Ok(Vec::new());
        }
        let size = UVec2::new(PARTICLE_COLUMNS, (particles.len() as u32).div_ceil(PARTICLE_COLUMNS));
        let (own, bound) = (self.accumulators[pass].dispatch, &self.uploaded.bound_worlds[pass]);
        let mut accumulator =
            Accumulator::new(self.device, DispatchRecord { size, samples: 0, paths: 0, ..own }, &particles);
        accumulator.primary_pass(self.device, bound, own.samples.min(PARTICLE_SAMPLES), progress)?;
        accumulator.path_pass(
            self.device,
            bound,
            own.paths.min(PARTICLE_PATHS.div_ceil(size.element_product())),
            progress,
        )?;
        let mut lights = accumulator.resolve(self.device, self.resolve_pipelines, 0, false)?.light;
        lights.truncate(particles.len());
        Ok(lights)
    }
}
