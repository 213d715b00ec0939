//! What a path meets at a vertex. Media are numbered from [`MEDIUM`].

use welkin_core::simd::{M, Simd, U};

pub const NOTHING: u32 = 0;
pub const GROUND: u32 = 1;
pub const RAYLEIGH: u32 = 2;
pub const AEROSOL: u32 = 3;
pub const MEDIUM: u32 = 4;

#[inline(always)]
pub fn is_air<S: Simd>(kinds: U<S>) -> M<S> {
    kinds.eq(RAYLEIGH) | kinds.eq(AEROSOL)
}

#[inline(always)]
pub fn is_medium<S: Simd>(kinds: U<S>) -> M<S> {
    kinds.float().gt(MEDIUM as f32 - 0.5)
}

/// Each vertex's place among the media. It is past their end if the vertex is in none.
#[inline(always)]
pub fn medium<S: Simd>(kinds: U<S>) -> U<S> {
    kinds + MEDIUM.wrapping_neg()
}
