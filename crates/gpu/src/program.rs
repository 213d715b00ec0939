//! The tracing shaders that have been compiled, and a light pass bound to one of them.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::batch::BatchSize;
use crate::device::Device;
use crate::shaders;

/// Shaders that are kept, as scenes change their shape.
const MOST_PROGRAMS: usize = 24;

/// The tracing shader for one shape of scene. A driver takes seconds over each pipeline, so each waits until it is wanted.
pub struct Program {
    /// The part of its text that differs between worlds.
    pub world_wgsl: String,
    module: wgpu::ShaderModule,
    primary_pass: OnceCell<TracingPipeline>,
    path_pass: OnceCell<TracingPipeline>,
}

pub struct TracingPipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub batch: BatchSize,
}

impl Program {
    fn pipeline(&self, device: &Device, entry: &str) -> TracingPipeline {
        TracingPipeline { pipeline: device.pipeline(&self.module, entry, 2), batch: BatchSize::new(device.is_software) }
    }

    pub fn primary_pass(&self, device: &Device) -> &TracingPipeline {
        self.primary_pass.get_or_init(|| self.pipeline(device, "primary_pass"))
    }

    pub fn path_pass(&self, device: &Device) -> &TracingPipeline {
        self.path_pass.get_or_init(|| self.pipeline(device, "path_pass"))
    }
}

/// The one that was used last comes last.
#[derive(Default)]
pub struct ProgramCache(Vec<Rc<Program>>);

impl ProgramCache {
    pub fn get(&mut self, device: &Device, world_wgsl: String) -> Rc<Program> {
        let program = match self.0.iter().position(|program| program.world_wgsl == world_wgsl) {
            Some(place) => self.0.remove(place),
            None => Rc::new(Program {
                module: device.module(shaders::trace(&world_wgsl, device.is_software)),
                world_wgsl,
                primary_pass: OnceCell::new(),
                path_pass: OnceCell::new(),
            }),
        };
        self.0.drain(..self.0.len().saturating_sub(MOST_PROGRAMS));
        self.0.push(Rc::clone(&program));
        program
    }
}

/// The world of one light pass, on the device.
pub struct BoundWorld {
    pub program: Rc<Program>,
    pub group: wgpu::BindGroup,
    /// Whether its light comes by no long ways that the sky's tables lack.
    pub is_tabulated: bool,
}
