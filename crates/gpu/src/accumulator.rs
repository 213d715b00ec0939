//! The light that one light pass has gathered so far, and the dispatches that add to it and make it a picture.

use std::time::Instant;

use glam::{UVec2, UVec3, Vec3, Vec4};
use welkin_core::color::luminance;
use welkin_core::progress::Progress;

use crate::device::Device;
use crate::dispatch::{CELL_QUADS, DispatchRecord, PATH_QUADS, SUM_QUADS};
use crate::layout::{Quad, RecordField};
use crate::program::{BoundWorld, TracingPipeline};
use crate::{GpuError, shaders};

/// The planes that the shaders filter in. The light and the cover are read from the sixth and the seventh.
const PLANES: u32 = 8;

/// The most vertices that a path takes in one dispatch, as Mesa's software driver stops a shader after 65,535 turns of its loops.
/// A card that is slow even with few threads takes one for each so many of them.
const MOST_VERTICES: u32 = 32;
const THREADS_PER_VERTEX: u32 = 128;

/// For each pixel.
pub struct Resolved {
    /// These four are as in a picture. The last two are empty unless they were asked for.
    pub light: Vec<Vec3>,
    pub cover: Vec<Vec3>,
    pub front: Vec<Vec3>,
    pub media: Vec<Vec3>,
    /// To what it mostly shows.
    pub distances_m: Vec<f32>,
}

/// The pipelines that serve every scene.
pub struct ResolvePipelines {
    sum_estimates: wgpu::ComputePipeline,
    downsample: wgpu::ComputePipeline,
    estimate_ratios: wgpu::ComputePipeline,
    combine: wgpu::ComputePipeline,
    atrous: wgpu::ComputePipeline,
    compose: wgpu::ComputePipeline,
}

impl ResolvePipelines {
    pub fn new(device: &Device) -> Self {
        let module = device.module(shaders::resolve(device.is_software));
        let pipeline = |entry| device.pipeline(&module, entry, 1);
        Self {
            sum_estimates: pipeline("sum_estimates"),
            downsample: pipeline("downsample"),
            estimate_ratios: pipeline("estimate_ratios"),
            combine: pipeline("combine"),
            atrous: pipeline("atrous"),
            compose: pipeline("compose"),
        }
    }
}

pub struct Accumulator {
    pub dispatch: DispatchRecord,
    levels: Vec<UVec3>,
    /// In the order of their bindings: sums, cells, paths, whether any is running, particles and planes.
    pub buffers: [wgpu::Buffer; 6],
}

impl Accumulator {
    pub fn new(device: &Device, dispatch: DispatchRecord, particles: &[Quad]) -> Self {
        let halved = |size: UVec2| (size + 1) / 2;
        let above = |level: &UVec3| {
            (level.x * level.y > 1).then(|| halved(level.truncate()).extend(level.z + level.x * level.y))
        };
        let levels: Vec<UVec3> = std::iter::successors(Some(halved(dispatch.size).extend(0)), above).collect();
        let (pixels, finest, cells) =
            (dispatch.size.element_product(), levels[0].x * levels[0].y, levels[levels.len() - 1].z + 1);
        let buffers = [
            device.zeroed(pixels * SUM_QUADS),
            device.zeroed(cells * CELL_QUADS),
            device.zeroed(finest * PATH_QUADS),
            device.zeroed(1),
            if particles.is_empty() { device.zeroed(1) } else { device.filled(particles) },
            device.zeroed(pixels * PLANES),
        ];
        Self {
            dispatch: DispatchRecord { level: levels[0], particles: particles.len() as u32, ..dispatch },
            levels,
            buffers,
        }
    }

    pub fn group(&self, device: &Device, dispatch: DispatchRecord) -> wgpu::BindGroup {
        let dispatch = device.filled(&dispatch.quads());
        device.group(0, [&dispatch].into_iter().chain(&self.buffers).map(wgpu::Buffer::as_entire_binding).collect())
    }

    /// Runs a tracing pipeline once over a grid, tile by tile. That is `share` of the progress.
    fn sweep(
        &self,
        device: &Device,
        (TracingPipeline { pipeline, batch }, bound): (&TracingPipeline, &BoundWorld),
        size: UVec2,
        is_typical: bool,
        (progress, share): (&Progress, f64),
    ) -> Result<(), GpuError> {
        batch.sweep(size, is_typical, |first, tile| {
            let vertices = MOST_VERTICES.min(batch.threads() / THREADS_PER_VERTEX);
            let (start, group) =
                (Instant::now(), self.group(device, DispatchRecord { first, vertices, ..self.dispatch }));
            device.dispatch(pipeline, &[&group, &bound.group], tile);
            device.wait()?;
            let seconds = start.elapsed().as_secs_f32();
            progress.add(share * f64::from(tile.element_product()) / f64::from(size.element_product()))?;
            Ok(seconds)
        })
    }

    /// Until each pixel has had so many.
    pub fn primary_pass(
        &mut self,
        device: &Device,
        bound: &BoundWorld,
        samples: u32,
        progress: &Progress,
    ) -> Result<(), GpuError> {
        let share = 1.0 / f64::from(samples.saturating_sub(self.dispatch.samples));
        while self.dispatch.samples < samples {
            self.sweep(
                device,
                (bound.program.primary_pass(device), bound),
                self.dispatch.size,
                true,
                (progress, share),
            )?;
            self.dispatch.samples += 1;
        }
        Ok(())
    }

    /// Until each cell has had so many, and all have ended: those that end early are the darker ones.
    pub fn path_pass(
        &mut self,
        device: &Device,
        bound: &BoundWorld,
        paths: u32,
        progress: &Progress,
    ) -> Result<(), GpuError> {
        let (more, running) = (paths.saturating_sub(self.dispatch.paths), &self.buffers[3]);
        // No one knows how long they are.
        let (mut left, mut is_running) = (1.0, more > 0);
        self.dispatch.paths += more;
        while is_running {
            let share = left / f64::from(more + 2);
            device.queue.write_buffer(running, 0, &[0; 4]);
            // Only in the first are all the cells at work.
            let pipeline = (bound.program.path_pass(device), bound);
            self.sweep(device, pipeline, self.levels[0].truncate(), left == 1.0, (progress, share))?;
            (left, is_running) = (left - share, device.read(running, 0..1, |flag| flag[0][0].to_bits() != 0)?);
        }
        Ok(())
    }

    fn run(&self, device: &Device, pipeline: &wgpu::ComputePipeline, dispatch: DispatchRecord, threads: UVec2) {
        device.dispatch(pipeline, &[&self.group(device, dispatch)], threads);
    }

    /// Sums the long paths up the pyramid.
    fn build_pyramid(&self, device: &Device, resolve_pipelines: &ResolvePipelines) {
        let ResolvePipelines { sum_estimates, downsample, .. } = resolve_pipelines;
        self.run(device, sum_estimates, self.dispatch, self.dispatch.level.truncate());
        for pair in self.levels.windows(2) {
            self.run(
                device,
                downsample,
                DispatchRecord { level: pair[1], other: pair[0], ..self.dispatch },
                pair[1].truncate(),
            );
        }
    }

    /// Of all the long paths: the number of equal ones that would have their noise.
    pub fn effective_sample_size(
        &self,
        device: &Device,
        resolve_pipelines: &ResolvePipelines,
    ) -> Result<f32, GpuError> {
        self.build_pyramid(device, resolve_pipelines);
        let top = self.levels[self.levels.len() - 1].z * CELL_QUADS;
        let sum = device.read(&self.buffers[1], top..top + CELL_QUADS, |quads| {
            quads.iter().step_by(3).copied().map(Vec4::from).sum::<Vec4>()
        })?;
        Ok(luminance(sum.truncate()) * luminance(sum.truncate()) / (sum.w + 1e-30))
    }

    /// After so many rounds of the filter.
    pub fn resolve(
        &self,
        device: &Device,
        resolve_pipelines: &ResolvePipelines,
        rounds: u32,
        with_parts: bool,
    ) -> Result<Resolved, GpuError> {
        let (ResolvePipelines { estimate_ratios, combine, atrous, compose, .. }, dispatch) =
            (resolve_pipelines, self.dispatch);
        let run = |pipeline, dispatch, threads| self.run(device, pipeline, dispatch, threads);
        if dispatch.paths > 0 {
            self.build_pyramid(device, resolve_pipelines);
            for (number, &level) in self.levels.iter().enumerate().rev() {
                run(
                    estimate_ratios,
                    DispatchRecord {
                        level,
                        other: self.levels.get(number + 1).copied().unwrap_or_default(),
                        ..dispatch
                    },
                    level.truncate(),
                );
            }
        }
        run(combine, dispatch, dispatch.size);
        (0..rounds).for_each(|round| run(atrous, DispatchRecord { round, ..dispatch }, dispatch.size));
        run(compose, DispatchRecord { round: rounds, ..dispatch }, dispatch.size);
        let pixels = dispatch.size.element_product();
        device.read(&self.buffers[5], (5 - 2 * u32::from(with_parts)) * pixels..7 * pixels, |quads| {
            let (parts, rest) = quads.split_at(quads.len() - 2 * pixels as usize);
            let (light, cover) = rest.split_at(pixels as usize);
            let (media, front) = parts.split_at(parts.len() / 2);
            let distances_m = light.iter().map(|quad| quad[3]).collect();
            let [light, cover, front, media] =
                [light, cover, front, media].map(|plane| plane.iter().map(|quad| Vec3::from_slice(quad)).collect());
            Resolved { light, cover, front, media, distances_m }
        })
    }
}
