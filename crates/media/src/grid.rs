//! A voxel grid as a medium.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Vec3};
use welkin_core::math::narrow;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::volume::{PlacedGrid, grid};
use welkin_trace::medium::{Density, Detail, MarchSample, OrientedBox, RaySpan};

use crate::flow::Flow;
use crate::voxels::Voxels;

/// A camera ray steps by one cell. Rays that have scattered take steps that are this much longer.
const BLURRED_STRIDE: f32 = 1.5;

pub struct GridVolume {
    bounds: OrientedBox,
    voxels: Arc<Voxels>,
    shutter_drift_m: Vec3,
    flow: Option<Flow>,
    /// A cell's shortest edge.
    pub cell_m: f32,
}

impl GridVolume {
    pub fn new(placed: &PlacedGrid, voxels: Arc<Voxels>, world_from_tracing: &DAffine3) -> Self {
        let world_from_local = placed.world_from_index * DAffine3::from_translation(voxels.origin.as_dvec3());
        let local_from_tracing = narrow(world_from_local.inverse() * *world_from_tracing);
        let flow = Flow::new(placed, &voxels);
        let margin = flow.as_ref().map_or(0.0, |flow| flow.margin);
        Self {
            bounds: OrientedBox {
                local_from_tracing: Affine3A::from_translation(Vec3::splat(margin)) * local_from_tracing,
                extent: voxels.extent + 2.0 * margin,
            },
            flow,
            voxels,
            shutter_drift_m: world_from_tracing.inverse().transform_vector3(placed.shutter_drift_m).as_vec3(),
            cell_m: grid::cell_m(&placed.world_from_index) as f32,
        }
    }
}

impl Density for GridVolume {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S> {
        let span = self.bounds.span(origin - V3::from(self.shutter_drift_m) * time, direction, limit);
        match &self.flow {
            Some(flow) => RaySpan { origin: flow.marked(span.origin, time), ..span },
            None => span,
        }
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        let Some(flow) = &self.flow else {
            let (density, clear_cells) = self.voxels.at(p);
            return (density, clear_cells * self.cell_m);
        };
        let (density, clear_cells) = self.voxels.at(flow.source(p));
        let clear_cells = (clear_cells - 2.0 * flow.margin).max(0.0);
        (density, clear_cells * self.cell_m)
    }

    #[inline(always)]
    fn march<S: Simd>(&self, p: V3<S>, detail: Detail<S>) -> MarchSample<S> {
        let (density, clear_m) = self.at::<S, false>(p, detail);
        MarchSample { density, clear_m, stride: F::from(1.0).when(detail.is_fine(), BLURRED_STRIDE) }
    }
}
