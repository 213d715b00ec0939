//! The GPU back end: a `Frame` in, a `Film` out. It traces the same worlds as the CPU, and lays the same overlay on them.
//! It must not know the CPU's tracer, files or the window, and it knows media, and lights that are not distant, local or
//! infinite, only by the kernels that they record.
//!
//! | Pass | Does |
//! | --- | --- |
//! | Primary | For each pixel: one vertex in the media, one on the ground and one in the air. Their direct light is exact, and the rest is a two-stream estimate |
//! | Path | For each 2×2 pixels: whole paths with delta-M truncation, a few vertices in each dispatch |
//! | Resolve | Scales the estimate by the paths' light over its own, pooled in a pyramid as widely as their noise needs, and filters |
//!
//! A moving view has one primary sample for each 2×2 pixels and no path pass, and is upsampled over time.

mod accumulator;
mod baker;
mod batch;
mod device;
mod dispatch;
mod effort;
mod fidelity;
mod heap;
mod kernels;
mod layout;
mod moving;
mod program;
mod progressive;
mod scene;
mod shaders;
mod shading;
mod surfaces;
#[cfg(test)]
mod tests;
mod upload;
mod wgsl_writer;

use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use welkin_core::bake::Stage;
use welkin_core::progress::Cancelled;
use welkin_core::simd::SimdChoice;
use welkin_frame::Frame;
use welkin_frame::film::Film;
use welkin_optics::camera::Filter;

use accumulator::ResolvePipelines;
pub use baker::{BakedFrame, Baker};
use device::{Budget, Device};
pub use effort::Effort;
pub use moving::MovingView;
pub use progressive::ProgressiveRender;
use upload::{Framing, UploadedFrame, Uploader};

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");

/// Each heap's size, unless the device or the user allows less.
const HEAP_BYTES: usize = 1 << 30;
const BUFFER_BYTES: u64 = 1 << 31;
/// How often a frame is tried again on a new device, and what the budget is divided by if memory ran out.
const RETRIES: u32 = 3;
const BUDGET_CUT: u32 = 4;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no GPU was found; install your card's Vulkan driver, or the software one (`apt install mesa-vulkan-drivers \
         libvulkan1`), or render with --backend cpu"
    )]
    NoAdapter,
    #[error("the GPU failed: {0}; try a smaller --size, or render with --backend cpu")]
    Failed(String),
    #[error("the GPU was lost, as when its driver restarts; try again, or render with --backend cpu")]
    Lost,
    #[error("the GPU is out of memory; close other programs, try a smaller --size, or render with --backend cpu")]
    OutOfMemory,
    #[error("even the bare sky does not fit on the GPU; raise WELKIN_GPU_MIB, or render with --backend cpu")]
    NoRoom,
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Keeps the shaders and the bakes that the next frame can use again.
pub struct GpuRenderer {
    device: Device,
    resolve_pipelines: ResolvePipelines,
    uploader: Uploader,
    baker: Baker,
    stages: Vec<Stage>,
}

impl GpuRenderer {
    /// `memory_bytes` limits the media's tables, and apart from them the meshes.
    pub fn new(simd: SimdChoice, memory_bytes: Option<usize>) -> Result<Self, GpuError> {
        let device =
            Device::new(Budget { heap_bytes: memory_bytes.unwrap_or(HEAP_BYTES), buffer_bytes: BUFFER_BYTES })?;
        let (resolve_pipelines, baker) =
            (ResolvePipelines::new(&device), Baker::new(simd.into(), upload::room_bytes(&device, 4)));
        Ok(Self { resolve_pipelines, uploader: Uploader::default(), baker, stages: Vec::new(), device })
    }

    /// Does the work again on a new device if that fails, and asks for less memory if that ran out.
    pub fn recovering<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T, GpuError>) -> Result<T, GpuError> {
        for _ in 0..RETRIES {
            let mut budget = self.device.budget;
            match work(self) {
                Err(GpuError::OutOfMemory) => {
                    budget.heap_bytes /= BUDGET_CUT as usize;
                    budget.buffer_bytes /= u64::from(BUDGET_CUT);
                }
                Err(GpuError::Lost | GpuError::Failed(_)) => {}
                done => return done,
            }
            self.uploader = Uploader::default();
            self.device = Device::new(budget).map_err(|_| GpuError::Lost)?;
            self.resolve_pipelines = ResolvePipelines::new(&self.device);
            self.baker.room_bytes.store(upload::room_bytes(&self.device, 4), Ordering::Relaxed);
        }
        work(self)
    }

    pub fn baker(&self) -> &Baker {
        &self.baker
    }

    fn upload(&mut self, frame: &Frame, filter: Filter) -> Result<Rc<UploadedFrame>, GpuError> {
        let framing = Framing { camera: &frame.camera, size: frame.settings.size, filter };
        self.uploader.upload(&self.device, &self.baker, self.baker.bake(frame.clone()), &framing)
    }

    pub fn adapter(&self) -> &str {
        &self.device.name
    }

    pub fn is_software(&self) -> bool {
        self.device.is_software
    }

    /// `progress` is as for the CPU. Also returns what was left out or made coarser.
    pub fn render(
        &mut self,
        frame: &Frame,
        progress: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<(Film, Vec<String>), GpuError> {
        self.recovering(|renderer| renderer.render_once(frame, progress))
    }

    fn render_once(
        &mut self,
        frame: &Frame,
        progress: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<(Film, Vec<String>), GpuError> {
        let mut render = self.begin(frame, false)?;
        let (effort, mut clock, mut stages) = (Effort::of(&frame.settings), Instant::now(), render.bake_stages());
        let mut finished = |name| {
            let seconds = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
            stages.push(Stage { name, seconds, bytes: 0 });
        };
        render.refine(Effort::new(1, 0), &|_| progress(0.0))?;
        finished("shader and first sample");
        render.refine(Effort::new(effort.primary_samples, 0), &|share| progress(share))?;
        finished("primary pass");
        render.refine(effort, progress)?;
        finished("path pass");
        let done = (render.film(progress)?, render.notes());
        finished("resolve and overlay");
        self.stages = stages;
        Ok(done)
    }

    /// How many NaNs were discarded from the pictures since the last call.
    pub fn take_nans(&self) -> u64 {
        self.baker.store.lock().expect("baking does not panic").nans.take()
    }

    /// The stages of the last frame.
    pub fn stats(&self) -> &[Stage] {
        &self.stages
    }
}
