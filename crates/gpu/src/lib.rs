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
//! A moving view has one primary sample and no path pass.

mod accumulator;
mod device;
mod dispatch;
mod effort;
mod heap;
mod kernels;
mod layout;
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

use std::time::Instant;

use welkin_core::bake::Stage;
use welkin_core::progress::Cancelled;
use welkin_core::simd::SimdChoice;
use welkin_frame::Frame;
use welkin_frame::film::Film;

use accumulator::ResolvePipelines;
use device::Device;
pub use effort::Effort;
pub use progressive::ProgressiveRender;
use upload::Uploader;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no GPU was found; install your card's Vulkan driver, or the software one (`apt install mesa-vulkan-drivers \
         libvulkan1`), or render with --backend cpu"
    )]
    NoAdapter,
    #[error("the GPU failed: {0}; try a smaller --size, or render with --backend cpu")]
    Failed(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Keeps the shaders and the bakes that the next frame can use again.
pub struct GpuRenderer {
    device: Device,
    resolve_pipelines: ResolvePipelines,
    uploader: Uploader,
}

impl GpuRenderer {
    /// `memory_bytes` limits the media's tables, and apart from them the meshes.
    pub fn new(simd: SimdChoice, memory_bytes: Option<usize>) -> Result<Self, GpuError> {
        let device = Device::new()?;
        Ok(Self {
            resolve_pipelines: ResolvePipelines::new(&device),
            uploader: Uploader::new(simd.into(), memory_bytes),
            device,
        })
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
        let mut render = self.begin(frame, false)?;
        let (effort, mut clock, mut stages) = (Effort::of(&frame.settings), Instant::now(), Vec::new());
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
        self.uploader.store.stages.extend(stages);
        Ok(done)
    }

    /// How many NaNs were discarded from the pictures since the last call.
    pub fn take_nans(&self) -> u64 {
        self.uploader.store.nans.take()
    }

    /// The stages of the last frame.
    pub fn stats(&self) -> &[Stage] {
        &self.uploader.store.stages
    }
}
