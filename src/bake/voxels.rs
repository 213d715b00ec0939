//! A user's grid, packed for gathers, with the distance that a ray may leap from each empty block.

use glam::Vec3;
use rayon::prelude::*;

use super::Bake;
use super::pages::Pages;
use crate::simd::{F, Simd, U, V3};
use crate::volume::Grid;

/// Cells along a block's edge.
const BLOCK: usize = 2;

const FULL: u16 = 65_500;

pub struct Voxels {
    /// With a rim of zeros, so index 1 here is the grid's index 0.
    size: [usize; 3],
    /// Shares of `peak`, up to `FULL`. A larger value is a 0 with that many more cells empty around its own, so
    /// one read serves both needs.
    values: Pages,
    pub peak: f32,
}

impl Bake for Voxels {
    const NAME: &'static str = "voxels";
    fn bytes(&self) -> usize {
        size_of_val(&self.values[..])
    }
}

impl Voxels {
    pub fn new(grid: &Grid) -> Self {
        let [nx, ny, nz] = grid.size();
        let size = [nx + 2, ny + 2, nz + 2];
        // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
        let peak =
            f32::from_bits(grid.values().iter().map(|value| value.abs().to_bits()).max().unwrap_or(0)).max(1e-20);
        let mut values = Pages::zeroed(size.iter().product());
        let slices = values.par_chunks_mut(size[0] * size[1]).skip(1).zip(grid.values().par_chunks(nx * ny));
        slices.for_each(|(out, slice)| {
            for (out, row) in out.chunks_mut(size[0]).skip(1).zip(slice.chunks(nx)) {
                out[1..]
                    .iter_mut()
                    .zip(row)
                    .for_each(|(out, value)| *out = (value * (f32::from(FULL) / peak) + 0.5) as u16);
            }
        });
        let blocks = size.map(|side| side.div_ceil(BLOCK));
        let clear = clearances(&values, size, blocks);
        values.par_chunks_mut(size[0]).take(size[1] * size[2]).enumerate().for_each(|(row, values)| {
            let clear = &clear[(row / size[1] / BLOCK * blocks[1] + row % size[1] / BLOCK) * blocks[0]..];
            for (values, &clear) in values.chunks_mut(BLOCK).zip(clear).filter(|(_, clear)| **clear > 0) {
                values.fill(FULL + clear);
            }
        });
        Self { size, values, peak }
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
        let (step_y, step_z) = (self.size[0] as u32, (self.size[0] * self.size[1]) as u32);
        let index = z * step_z + y * step_y + x;
        let first = U::gather(&self.values, index);
        let clear = ((first & 0xffff).float() - f32::from(FULL)).max(0.0);
        let occupied = clear.lt(0.5);
        if !occupied.any() {
            return (0.0.into(), clear);
        }
        // Lanes in the clear read the start of the grid, which stays in the cache.
        let index = index.when(occupied, 0);
        let second = U::gather(&self.values, index + step_y);
        let third = U::gather(&self.values, index + step_z);
        let fourth = U::gather(&self.values, index + (step_z + step_y));
        let near = between(first, t.x).lerp(between(second, t.x), t.y);
        let far = between(third, t.x).lerp(between(fourth, t.x), t.y);
        let value = near.lerp(far, t.z) * (1.0 / f32::from(FULL));
        (value.when(occupied, 0.0), clear)
    }
}

#[inline(always)]
fn between<S: Simd>(pair: U<S>, t: F<S>) -> F<S> {
    let (low, high) = ((pair & 0xffff).float(), (pair >> 16).float());
    low.when(low.lt(f32::from(FULL) + 0.5), 0.0).lerp(high.when(high.lt(f32::from(FULL) + 0.5), 0.0), t)
}

/// A Euclidean distance transform over blocks, one axis at a time, of the gaps between blocks.
fn clearances(values: &[u16], size: [usize; 3], blocks: [usize; 3]) -> Vec<u16> {
    const REACH: usize = 12;
    let mut squares = vec![(REACH * REACH) as i16; blocks.iter().product()];
    for (row, values) in values.chunks(size[0]).take(size[1] * size[2]).enumerate() {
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
    squares.iter().map(|&square| (f32::from(square).sqrt() * BLOCK as f32) as u16).collect()
}
