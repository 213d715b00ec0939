//! A coarse solution of the light in clouds, whose walks cost a few hundredths of what paths do. Random walks cross a voxel copy of the
//! clouds, scatter isotropically by the similarity relation, and read the key light from the voxels.
//!
//! It is never shown. It has the right pattern of light and shade but not quite the right values, so it is a feature on which
//! the near radiance cache regresses the true paths.

mod lighting;
mod pyramid;
mod walk;

use glam::Vec3;

pub use pyramid::VoxelPyramid;
pub use walk::{FEATURE_SCALES, TALLIES, walk};

/// Where a camera ray met a cloud.
#[derive(Clone, Copy)]
pub struct SeenVertex {
    pub position: Vec3,
    pub direction: Vec3,
    pub medium: usize,
    pub key: u32,
}
