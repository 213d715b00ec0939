//! The adapter, and the plumbing of compute passes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::{BindingResource, BindingType, Buffer, BufferBindingType, BufferUsages};

use crate::GpuError;
use crate::layout::Quad;

/// The most that is asked of a device's memory.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For the media's tables, and again for the meshes.
    pub heap_bytes: usize,
    /// For one of the image's buffers.
    pub buffer_bytes: u64,
}

/// After a fault it is of no more use.
pub struct Device {
    pub budget: Budget,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    pub is_software: bool,
    /// For an accumulator's buffers, and for a world.
    layouts: [wgpu::BindGroupLayout; 2],
    faults: Arc<Faults>,
}

/// The first of each.
#[derive(Default)]
struct Faults {
    /// Of the device, or of its memory.
    loss: OnceLock<GpuError>,
    /// It is often only a result of that.
    other: OnceLock<GpuError>,
}

impl Device {
    pub fn new(mut budget: Budget) -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() });
        let adapter = pollster::block_on(adapter).map_err(|_| GpuError::NoAdapter)?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wanted)).map_err(|error| GpuError::Failed(error.to_string()))?;
        let limits = device.limits();
        budget.buffer_bytes =
            budget.buffer_bytes.min(limits.max_storage_buffer_binding_size).min(limits.max_buffer_size);
        let faults = Arc::new(Faults::default());
        let [on_error, on_loss] = [(); 2].map(|()| Arc::clone(&faults));
        device.on_uncaptured_error(Arc::new(move |error| {
            match error {
                wgpu::Error::OutOfMemory { .. } => on_error.loss.get_or_init(|| GpuError::OutOfMemory),
                error => on_error.other.get_or_init(|| GpuError::Failed(error.to_string())),
            };
        }));
        device.set_device_lost_callback(move |_, cause| {
            on_loss.loss.get_or_init(|| {
                if cause.to_lowercase().contains("out of memory") { GpuError::OutOfMemory } else { GpuError::Lost }
            });
        });

        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let [constant, storage] = [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        // See `shaders::uniforms`.
        let uniform = if is_software { constant } else { buffer(BufferBindingType::Uniform) };
        let (sample_type, view_dimension) = (wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2);
        let heap = BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let layouts =
            [layout(&[[uniform].as_slice(), &[storage; 6]].concat()), layout(&[uniform, uniform, uniform, heap, heap])];
        Ok(Self { budget, device, queue, is_software, name: info.name, layouts, faults })
    }

    pub fn module(&self, wgsl: String) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        })
    }

    /// It binds the first so many of the two groups.
    pub fn pipeline(&self, module: &wgpu::ShaderModule, entry: &str, groups: usize) -> wgpu::ComputePipeline {
        let bind_group_layouts = &self.layouts.each_ref().map(Some)[..groups];
        let layout = self
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&layout),
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub fn group(&self, number: usize, resources: Vec<BindingResource>) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layouts[number],
            entries: &entries,
        })
    }

    pub fn filled(&self, quads: &[Quad]) -> Buffer {
        // Not mapped at its creation, which panics on a lost device.
        let buffer =
            self.buffer(quads.len() as u32, BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(quads));
        buffer
    }

    pub fn zeroed(&self, quads: u32) -> Buffer {
        self.buffer(quads, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    fn buffer(&self, quads: u32, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16 * u64::from(quads),
            usage,
            mapped_at_creation: false,
        })
    }

    /// With a thread for each of so many columns and rows. See `thread_place` in the shaders.
    pub fn dispatch(&self, pipeline: &wgpu::ComputePipeline, groups: &[&wgpu::BindGroup], threads: glam::UVec2) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        (0..).zip(groups).for_each(|(number, group)| pass.set_bind_group(number, *group, &[]));
        pass.dispatch_workgroups(threads.y.div_ceil(8), threads.x.div_ceil(8), 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub fn wait(&self) -> Result<(), GpuError> {
        // wgpu panics if the device is lost while it waits.
        let waited = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        match (self.faults.loss.get().or(self.faults.other.get()), waited) {
            (Some(fault), _) => Err(fault.clone()),
            (_, Ok(waited)) => waited.map(drop).map_err(|error| GpuError::Failed(error.to_string())),
            (_, Err(_)) => Err(GpuError::Lost),
        }
    }

    /// Waits for all the work so far.
    pub fn read<R>(
        &self,
        buffer: &Buffer,
        quads: std::ops::Range<u32>,
        take: impl FnOnce(&[[f32; 4]]) -> R,
    ) -> Result<R, GpuError> {
        let copy = self.buffer(quads.len() as u32, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 16 * u64::from(quads.start), &copy, 0, copy.size());
        self.queue.submit([encoder.finish()]);
        copy.map_async(wgpu::MapMode::Read, .., |_| {});
        self.wait()?;
        let bytes = copy.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?;
        Ok(take(bytemuck::cast_slice(&bytes)))
    }
}
