//! Boxes and voxel grids.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{Density, Detail, Span};
use crate::bake::voxels::Voxels;
use crate::math::narrow;
use crate::math::planet::FAR_M;
use crate::simd::{F, Simd, V3};
use crate::volume::{PlacedGrid, grid};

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
    shutter_drift_m: Vec3,
    /// A cell's shortest edge.
    pub cell_m: f32,
}

impl GridVolume {
    pub fn new(placed: &PlacedGrid, voxels: Arc<Voxels>, world_from_tracing: &DAffine3) -> Self {
        let world_from_local = placed.world_from_index * DAffine3::from_translation(voxels.origin.as_dvec3());
        let local_from_tracing = narrow(world_from_local.inverse() * *world_from_tracing);
        Self {
            bounds: BoxVolume { local_from_tracing, extent: voxels.extent },
            voxels,
            shutter_drift_m: world_from_tracing.inverse().transform_vector3(placed.shutter_drift_m).as_vec3(),
            cell_m: grid::cell_m(&placed.world_from_index) as f32,
        }
    }
}

impl Density for GridVolume {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> Span<S> {
        self.bounds.span(origin - V3::from(self.shutter_drift_m) * time, direction, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        let (density, clear_cells) = self.voxels.at(p);
        (density, clear_cells * self.cell_m)
    }
}
