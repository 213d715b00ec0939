//! A user's grid, packed for gathers, with the distance that a ray may leap from each empty block.

use glam::Vec3;
use rayon::prelude::*;

use super::Bake;
use crate::simd::{F, Simd, U, V3};
use crate::volume::Grid;

/// Cells along a block's edge.
const BLOCK: usize = 2;

pub struct Voxels {
    /// With a rim of zeros, so index 1 here is the grid's index 0.
    size: [usize; 3],
    /// 65,535ths of `peak`.
    values: Vec<u16>,
    pub peak: f32,
    blocks: [usize; 3],
    /// For each block, the cells that are empty in every direction from all of it.
    clear: Vec<u16>,
}

impl Bake for Voxels {
    const NAME: &'static str = "voxels";
    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.clear[..])
    }
}

impl Voxels {
    pub fn new(grid: &Grid) -> Self {
        let [nx, ny, nz] = grid.size();
        let size = [nx + 2, ny + 2, nz + 2];
        // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
        let peak =
            f32::from_bits(grid.values().iter().map(|value| value.abs().to_bits()).max().unwrap_or(0)).max(1e-20);
        let mut values = vec![0; size.iter().product()];
        let slices = values.par_chunks_mut(size[0] * size[1]).skip(1).zip(grid.values().par_chunks(nx * ny));
        slices.for_each(|(out, slice)| {
            for (out, row) in out.chunks_mut(size[0]).skip(1).zip(slice.chunks(nx)) {
                out[1..].iter_mut().zip(row).for_each(|(out, value)| *out = (value * (65_535.0 / peak) + 0.5) as u16);
            }
        });
        let blocks = size.map(|side| side.div_ceil(BLOCK));
        Self { clear: clearances(&values, size, blocks), size, values, peak, blocks }
    }

    /// The far corner of the space that can hold anything.
    pub fn extent(&self) -> Vec3 {
        Vec3::from(self.size.map(|side| side as f32 - 1.0))
    }

    /// The value as a share of `peak`, and the cells around `p` that are surely empty.
    #[inline(always)]
    pub fn at<S: Simd>(&self, p: V3<S>) -> (F<S>, F<S>) {
        let last = self.extent() * (1.0 - f32::EPSILON);
        let p = V3 { x: p.x.clamp(0.0, last.x), y: p.y.clamp(0.0, last.y), z: p.z.clamp(0.0, last.z) };
        let (x, y, z) = (p.x.int(), p.y.int(), p.z.int());
        let t = p - V3 { x: x.float(), y: y.float(), z: z.float() };
        let shift = BLOCK.ilog2();
        let block = ((z >> shift) * self.blocks[1] as u32 + (y >> shift)) * self.blocks[0] as u32 + (x >> shift);
        let clear = (U::gather(&self.clear, block) & 0xffff).float();
        if !clear.lt(0.5).any() {
            return (0.0.into(), clear);
        }
        let (step_y, step_z) = (self.size[0] as u32, (self.size[0] * self.size[1]) as u32);
        // Lanes in empty blocks read the rim, which is already in the cache.
        let index = (z * step_z + y * step_y + x).when(clear.lt(0.5), 0);
        let near = self.row(index, t.x).lerp(self.row(index + step_y, t.x), t.y);
        let far = self.row(index + step_z, t.x).lerp(self.row(index + (step_z + step_y), t.x), t.y);
        ((near.lerp(far, t.z) * (1.0 / 65_535.0)).when(clear.lt(0.5), 0.0), clear)
    }

    #[inline(always)]
    fn row<S: Simd>(&self, index: U<S>, t: F<S>) -> F<S> {
        let pair = U::gather(&self.values, index);
        (pair & 0xffff).float().lerp((pair >> 16).float(), t)
    }
}

/// A Euclidean distance transform over blocks, one axis at a time, of the gaps between blocks.
fn clearances(values: &[u16], size: [usize; 3], blocks: [usize; 3]) -> Vec<u16> {
    const REACH: usize = 12;
    let mut squares = vec![(REACH * REACH) as i16; blocks.iter().product()];
    for (row, values) in values.chunks(size[0]).enumerate() {
        // A value shows in the cells on both sides of it.
        let sides = |i: usize| i.saturating_sub(1) / BLOCK..i / BLOCK + 1;
        for (z, y) in sides(row / size[1]).flat_map(|z| sides(row % size[1]).map(move |y| (z, y))) {
            let out = &mut squares[(z * blocks[1] + y) * blocks[0]..];
            for (out, cells) in out.iter_mut().zip(values.windows(BLOCK + 1).step_by(BLOCK)) {
                *out *= i16::from(cells.iter().all(|&value| value == 0));
            }
            out[(size[0] - 2) / BLOCK] *= i16::from(values[size[0] - 2] == 0);
        }
    }
    // Shifting the whole array lets one row's end see the next row's start, which only shortens some leaps.
    for stride in [1, blocks[0], blocks[0] * blocks[1]] {
        let before = squares.clone();
        for offset in (1..=REACH).take_while(|offset| offset * stride < before.len()) {
            let (gap, shift) = (((offset - 1) * (offset - 1)) as i16, offset * stride);
            squares.iter_mut().zip(&before[shift..]).for_each(|(out, &other)| *out = (*out).min(other + gap));
            squares[shift..].iter_mut().zip(&before).for_each(|(out, &other)| *out = (*out).min(other + gap));
        }
    }
    squares.iter().map(|&square| (f32::from(square).sqrt() * BLOCK as f32) as u16).chain([0]).collect()
}
