//! Vectors of paths. One generic kernel runs at 1, 4, 8 or 16 lanes and gives the same bits at each, because every
//! operation here is exactly rounded: there is no fused multiply-add and no approximate reciprocal.
//!
//! The tracer lives on gathers, mask registers and lane compaction, which the portable SIMD crates lack.
//!
//! A kernel and all that it calls must be `#[inline(always)]` inside [`Simd::enable`], or it is compiled without the wide
//! instructions and runs many times slower. It must not call `glam`'s `length`, `distance` or `normalize`: their square
//! root is `libm`'s, an SSE instruction that stalls among AVX ones. `length_squared().sqrt()` has the same bits.
#![allow(unsafe_code)]

mod dispatch;
#[cfg(target_arch = "x86_64")]
mod interleaved;
mod lanes;
mod math;
mod pair;
mod portable;
mod queue;
mod record;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use dispatch::{HAS_EVERY_WIDTH, Level, SimdChoice, isa, outlined};
pub use lanes::{F, M, U};
pub use pair::V2;
pub use queue::{Queue, chunks};
pub use record::{Field, Record, pack, unpack};
pub use vector::V3;

/// One lane, for `--simd scalar` and for calling a kernel on a single value.
pub type Scalar = portable::Portable<1>;

/// For a loop in which each instruction waits on the last: two vectors of `S` at once where that is quicker, or else `S`.
pub type Interleaved<S> = <S as Simd>::Interleaved;

/// The most lanes of any instruction set.
pub const MAX_LANES: usize = 16;

/// An instruction set. Kernels use it through [`F`], [`U`] and [`M`], inside [`Simd::enable`].
/// Only [`with_simd`](crate::with_simd) may name the types that need more than the baseline.
pub trait Simd: Copy + Send + Sync + 'static {
    const LANES: usize;
    /// Lanes of 32 bits, read as floats or as integers.
    type Register: Copy;
    type Mask: Copy;
    /// See [`Interleaved`]. It has at most [`MAX_LANES`].
    type Interleaved: Simd;

    /// Compiles `kernel` for this instruction set. It and all that it calls must be `#[inline(always)]`.
    fn enable<R>(kernel: impl FnOnce() -> R) -> R;

    fn splat(bits: u32) -> Self::Register;
    fn load(from: &[u32]) -> Self::Register;
    fn store(a: Self::Register, to: &mut [u32]);
    /// The word that starts at each index. Indices past the end read the last word.
    fn gather<T: bytemuck::Pod>(table: &[T], index: Self::Register) -> Self::Register;
    /// Stores the lanes of the mask, in order. The rest of a vector's room is overwritten.
    fn store_compressed(a: Self::Register, mask: Self::Mask, to: &mut [u32]);
    fn select(mask: Self::Mask, a: Self::Register, b: Self::Register) -> Self::Register;

    fn add(a: Self::Register, b: Self::Register) -> Self::Register;
    fn sub(a: Self::Register, b: Self::Register) -> Self::Register;
    fn mul(a: Self::Register, b: Self::Register) -> Self::Register;
    fn div(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `b` if either is NaN, as is `max`.
    fn min(a: Self::Register, b: Self::Register) -> Self::Register;
    fn max(a: Self::Register, b: Self::Register) -> Self::Register;
    fn sqrt(a: Self::Register) -> Self::Register;
    fn floor(a: Self::Register) -> Self::Register;
    /// Truncates. Values outside `i32` give `i32::MIN`.
    fn to_int(a: Self::Register) -> Self::Register;
    fn to_float(a: Self::Register) -> Self::Register;
    fn less(a: Self::Register, b: Self::Register) -> Self::Mask;

    fn int_add(a: Self::Register, b: Self::Register) -> Self::Register;
    fn int_mul(a: Self::Register, b: Self::Register) -> Self::Register;
    fn and(a: Self::Register, b: Self::Register) -> Self::Register;
    fn xor(a: Self::Register, b: Self::Register) -> Self::Register;
    fn shift_left(a: Self::Register, by: Self::Register) -> Self::Register;
    fn shift_right(a: Self::Register, by: Self::Register) -> Self::Register;
    fn equal(a: Self::Register, b: Self::Register) -> Self::Mask;

    fn mask_and(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn mask_or(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn mask_not(a: Self::Mask) -> Self::Mask;
    fn mask_bits(a: Self::Mask) -> u32;

    /// A `while` loop for each lane. Unlike one of Rust's, it is still a loop in a recorded kernel.
    #[inline(always)]
    fn repeat<const N: usize>(
        mut state: [F<Self>; N],
        goes_on: impl Fn([F<Self>; N]) -> M<Self>,
        step: impl Fn([F<Self>; N]) -> [F<Self>; N],
    ) -> [F<Self>; N] {
        loop {
            let live = goes_on(state);
            if !live.any() {
                return state;
            }
            let next = step(state);
            advance(&mut state, live, next);
        }
    }

    /// The same, over the rows of a table. A lane stops at the first row that it does not want.
    #[inline(always)]
    fn fold_rows<const K: usize, const N: usize>(
        rows: &[[f32; K]],
        mut state: [F<Self>; N],
        wants: impl Fn([F<Self>; K]) -> M<Self>,
        step: impl Fn([F<Self>; N], [F<Self>; K]) -> [F<Self>; N],
    ) -> [F<Self>; N] {
        let mut live = M::from(true);
        for numbers in rows {
            let mut row = [F::from(0.0); K];
            for column in 0..K {
                row[column] = numbers[column].into();
            }
            live = live & wants(row);
            if !live.any() {
                break;
            }
            let next = step(state, row);
            advance(&mut state, live, next);
        }
        state
    }
}

#[inline(always)]
fn advance<S: Simd, const N: usize>(state: &mut [F<S>; N], live: M<S>, next: [F<S>; N]) {
    for part in 0..N {
        state[part] = next[part].when(live, state[part]);
    }
}

/// The compiler files a method under the module of its `Self`, and optimises modules in parallel. As plain functions, all
/// the kernels would fall to one core.
trait Kernel<R>: FnOnce() -> R + Sized {
    #[inline(never)]
    fn plain(self) -> R {
        self()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,popcnt")]
    unsafe fn with_avx2(self) -> R {
        self()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw,popcnt")]
    unsafe fn with_avx512(self) -> R {
        self()
    }
}

impl<R, K: FnOnce() -> R> Kernel<R> for K {}

/// The last index at which a whole word of `table` starts.
#[inline(always)]
fn last_word<T>(table: &[T]) -> u32 {
    let spare_bytes = size_of_val(table).checked_sub(4).expect("a table holds at least one word");
    (spare_bytes / size_of::<T>()).min(i32::MAX as usize) as u32
}
