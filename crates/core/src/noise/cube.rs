//! A repeating cube of bytes, laid out for gathers.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use crate::bake::pages::Pages;
use crate::simd::{F, Simd, U, V3};

/// `SIDE` is a power of two.
pub struct Cube<const SIDE: usize> {
    /// Each texel beside its neighbour in y, so that one 32-bit read brings a square of four.
    pairs: Pages,
}

/// The place of the `i`th cell in a cube, with x running fastest.
pub fn unpack(i: i32, side: i32) -> IVec3 {
    IVec3::new(i % side, i / side % side, i / (side * side))
}

impl<const SIDE: usize> Cube<SIDE> {
    /// Texels along the edge.
    pub const PERIOD: f32 = SIDE as f32;
    pub const BYTES: usize = 2 * (SIDE + 1) * SIDE * (SIDE + 1);

    /// A function of the unit cube, at each texel.
    pub fn sample(function: impl Fn(Vec3) -> f32 + Sync) -> Vec<f32> {
        let side = SIDE as i32;
        (0..side * side * side).into_par_iter().map(|i| function(unpack(i, side).as_vec3() / Self::PERIOD)).collect()
    }

    /// Values are kept from 0 to 1.
    pub fn new(samples: &[f32]) -> Self {
        Self::of_bytes(&samples.iter().map(|sample| (sample * 255.0 + 0.5) as u8).collect::<Vec<_>>())
    }

    /// With x running fastest, and then y.
    pub fn of_bytes(texels: &[u8]) -> Self {
        let mut pairs = Pages::zeroed(Self::BYTES / 2);
        pairs[..Self::BYTES / 2].par_chunks_mut(SIDE + 1).enumerate().for_each(|(number, out)| {
            let row = |y: usize| &texels[(number / SIDE % SIDE * SIDE + y % SIDE) * SIDE..][..SIDE];
            for (pair, (&low, &high)) in out.iter_mut().zip(row(number).iter().zip(row(number + 1))) {
                *pair = u16::from_le_bytes([low, high]);
            }
            out[SIDE] = out[0];
        });
        Self { pairs }
    }

    /// From 0 to 255. `p` is in texels.
    #[inline(always)]
    pub fn at<S: Simd>(&self, p: V3<S>) -> F<S> {
        let (row, mask, pairs) = (SIDE as u32 + 1, SIDE as u32 - 1, &self.pairs[..Self::BYTES / 2]);
        let corner = V3 { x: p.x.floor(), y: p.y.floor(), z: p.z.floor() };
        let t = p - corner;
        let index =
            (((corner.z.int() & mask) << SIDE.ilog2()) + (corner.y.int() & mask)) * row + (corner.x.int() & mask);
        let near = bilinear(U::gather(pairs, index), t);
        let far = bilinear(U::gather(pairs, index + row * SIDE as u32), t);
        near.lerp(far, t.z)
    }
}

/// Of four bytes: the pair in y at one x, and that at the next.
#[inline(always)]
pub fn bilinear<S: Simd>(square: U<S>, t: V3<S>) -> F<S> {
    let left = (square & 255).float().lerp(((square >> 8) & 255).float(), t.y);
    left.lerp(((square >> 16) & 255).float().lerp((square >> 24).float(), t.y), t.x)
}
