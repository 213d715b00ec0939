//! Volumes that the user places: uniform boxes and voxel grids.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Volume {
    pub shape: Shape,
    /// Where the grid's value is 1.
    pub extinction_per_m: f32,
    pub albedo: f32,
    /// Henyey-Greenstein asymmetry.
    pub g: f32,
}

#[derive(Clone, Debug, Serialize)]
pub enum Shape {
    Box { min_m: DVec3, max_m: DVec3 },
    Grid(Arc<Grid>),
}

/// Densities at the whole-number points of an index space, trilinear between them and 0 outside.
#[derive(Debug, Serialize)]
pub struct Grid {
    size: [usize; 3],
    world_from_index: DAffine3,
    /// Stands for the values when a frame is hashed.
    digest: [u8; 32],
    #[serde(skip)]
    values: Vec<f32>,
}

impl Grid {
    /// `values` run with x fastest and z slowest, and are finite and not negative.
    pub fn new(size: [usize; 3], world_from_index: DAffine3, values: Vec<f32>) -> Self {
        let digest = blake3::hash(bytemuck::cast_slice(&values)).into();
        Self { size, world_from_index, digest, values }
    }

    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    pub fn world_from_index(&self) -> DAffine3 {
        self.world_from_index
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }
}
