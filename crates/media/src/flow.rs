//! Motion blur from a grid's velocities: a ray reads the density from where the smoke was at the frame's own time (Kim and Ko,
//! "Eulerian motion blur", 2007).
//!
//! A density is a function of place alone. So the shutter is cut into moments, and a ray is moved along x to the copy of the grid's
//! space that stands for its own.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Vec3};
use welkin_core::math::narrow;
use welkin_core::simd::{F, Simd, V3, outlined};
use welkin_frame::volume::PlacedGrid;
use welkin_frame::volume::grid::cube_points;
use welkin_frame::volume::velocity::Velocities;

use crate::voxels::Voxels;

/// It is odd, so that one is the frame's own time.
const MOMENTS: f32 = 31.0;
/// In voxels. Less motion does not show, and more is cut off.
const MOVES: [f32; 2] = [0.02, 256.0];

pub struct Flow {
    velocities: Arc<Velocities>,
    cell_from_voxel: Affine3A,
    /// From a velocity to the voxels that it goes while the shutter is open.
    voxels_from_velocity: Affine3A,
    /// The most that anything moves either way. The space has this much more on each side.
    pub margin: f32,
    /// From one copy to the next.
    pitch: f32,
}

impl Flow {
    /// `None` if nothing moves.
    pub fn new(placed: &PlacedGrid, voxels: &Voxels) -> Option<Self> {
        let (velocities, shutter_s) = placed.flow.clone()?;
        let own_from_voxel = placed.grid.own_from_index() * DAffine3::from_translation(voxels.origin.as_dvec3());
        let per_velocity = narrow(own_from_voxel.inverse()).matrix3 * shutter_s;
        let most = (0..3).map(|axis| per_velocity.row(axis).length()).fold(0.0, f32::max) * velocities.fastest / 2.0;
        let margin = most.min(MOVES[1]);
        (most > MOVES[0]).then(|| Self {
            cell_from_voxel: narrow(velocities.own_from_cell.inverse() * own_from_voxel),
            voxels_from_velocity: Affine3A { matrix3: per_velocity, ..Affine3A::IDENTITY },
            velocities,
            margin,
            pitch: voxels.extent.x + 2.0 * margin + 16.0,
        })
    }

    /// `time` runs from −½ to ½.
    #[inline(always)]
    pub fn marked<S: Simd>(&self, origin: V3<S>, time: F<S>) -> V3<S> {
        V3 { x: origin.x + (time * (MOMENTS - 1e-3) + 0.5).floor() * self.pitch, ..origin }
    }

    /// In the grid's voxels, for a point on such a ray.
    #[inline(always)]
    pub fn source<S: Simd>(&self, p: V3<S>) -> V3<S> {
        outlined::<S, _>(
            #[inline(always)]
            || self.source_inlined(p),
        )
    }

    #[inline(always)]
    fn source_inlined<S: Simd>(&self, p: V3<S>) -> V3<S> {
        let moment = ((p.x + 8.0) * (1.0 / self.pitch)).floor();
        let p = V3 { x: p.x - moment * self.pitch, ..p } - Vec3::splat(self.margin);
        let moved = self.velocity(p.transformed(&self.cell_from_voxel)).turned(&self.voxels_from_velocity)
            * (moment * (1.0 / MOMENTS));
        let most = self.margin;
        p - V3 { x: moved.x.clamp(-most, most), y: moved.y.clamp(-most, most), z: moved.z.clamp(-most, most) }
    }

    #[inline(always)]
    fn velocity<S: Simd>(&self, cell: V3<S>) -> V3<S> {
        let (cells, values) = (self.velocities.cells, bytemuck::cast_slice::<Vec3, f32>(&self.velocities.values));
        let last = cells.as_vec3() - 1.001;
        let (x, y, z) = (cell.x.clamp(0.0, last.x), cell.y.clamp(0.0, last.y), cell.z.clamp(0.0, last.z));
        let first = ((z.int() * cells.y as u32 + y.int()) * cells.x as u32 + x.int()) * 3;
        let (within, mut sum) = ([x - x.floor(), y - y.floor(), z - z.floor()], V3::from(Vec3::ZERO));
        for step in cube_points(2) {
            let mut weight = F::from(1.0);
            for (within, step) in within.into_iter().zip(step.to_array()) {
                weight = weight * if step == 0 { 1.0 - within } else { within };
            }
            let at = first + (3 * ((step.z * cells.y + step.y) * cells.x + step.x)) as u32;
            sum = sum
                + V3 { x: F::gather(values, at), y: F::gather(values, at + 1), z: F::gather(values, at + 2) } * weight;
        }
        sum
    }
}
