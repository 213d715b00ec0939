//! Deep pixels: a frame's light and opacity, laid out by depth.

use bytemuck::{Pod, Zeroable};

/// Premultiplied. Its opacity is spread evenly between its depths, as OpenEXR's "Interpreting Deep Pixels" has it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DeepSample {
    pub rgb: [f32; 3],
    pub alpha: f32,
    /// The near and the far, as `depth.Z` counts them.
    pub depths_m: [f32; 2],
}

/// Each pixel's samples are in order, and do not overlap.
#[derive(Clone, Debug, Default)]
pub struct DeepRow {
    /// For each pixel: how many samples it and those before it have.
    pub ends: Vec<u32>,
    pub samples: Vec<DeepSample>,
}
