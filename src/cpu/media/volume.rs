//! Boxes and voxel grids.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{Density, Span, narrow};
use crate::bake::voxels::Voxels;
use crate::math::planet::FAR_M;
use crate::simd::{F, Simd, V3};
use crate::volume::Grid;

/// A box from the origin of its own space.
pub struct BoxVolume {
    local_from_tracing: Affine3A,
    extent: Vec3,
}

impl BoxVolume {
    pub fn new(min_m: DVec3, max_m: DVec3, world_from_tracing: &DAffine3) -> Self {
        let local_from_tracing = narrow(DAffine3::from_translation(-min_m) * *world_from_tracing);
        Self { local_from_tracing, extent: (max_m - min_m).as_vec3() }
    }

    #[inline(always)]
    pub(super) fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, limit: F<S>) -> Span<S> {
        let (o, d) = (origin.transformed(&self.local_from_tracing), direction.turned(&self.local_from_tracing));
        let (mut from, mut to) = (F::from(0.0), limit);
        for (o, d, extent) in [(o.x, d.x, self.extent.x), (o.y, d.y, self.extent.y), (o.z, d.z, self.extent.z)] {
            let per = 1.0 / d.when(d.abs().gt(1.0 / FAR_M), 1.0 / FAR_M);
            let (near, far) = (-o * per, (extent - o) * per);
            (from, to) = (from.max(near.min(far)), to.min(near.max(far)));
        }
        Span { origin: o, direction: d, from, to }
    }
}

pub struct GridVolume {
    bounds: BoxVolume,
    voxels: Arc<Voxels>,
    /// A cell's shortest edge.
    pub cell_m: f32,
}

impl GridVolume {
    pub fn new(grid: &Grid, voxels: Arc<Voxels>, world_from_tracing: &DAffine3) -> Self {
        let world_from_index = grid.world_from_index();
        let local = DAffine3::from_translation(DVec3::ONE) * world_from_index.inverse() * *world_from_tracing;
        let edges = [0, 1, 2].map(|axis| world_from_index.matrix3.col(axis).length() as f32);
        let bounds = BoxVolume { local_from_tracing: narrow(local), extent: voxels.extent() };
        Self { bounds, voxels, cell_m: Vec3::from(edges).min_element() }
    }
}

impl Density for GridVolume {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, _: F<S>, limit: F<S>) -> Span<S> {
        self.bounds.span(origin, direction, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>) -> (F<S>, F<S>) {
        let (density, clear_cells) = self.voxels.at(p);
        (density, clear_cells * self.cell_m)
    }
}
