//! Plain arrays, which the compiler turns into SSE2 or NEON at four lanes.

use std::array::from_fn;

use super::{Kernel, Simd, last_word};

#[derive(Clone, Copy)]
pub struct Portable<const N: usize>;

macro_rules! lanewise {
    ($($name:ident($($arg:ident),+) => $lane:expr;)+) => {$(
        #[inline(always)]
        fn $name($($arg: [u32; N]),+) -> [u32; N] {
            let mut out = [0; N];
            for i in 0..N {
                $(let $arg = $arg[i];)+
                out[i] = $lane;
            }
            out
        }
    )+};
}

#[inline(always)]
fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

/// Baseline x86-64 has no rounding instruction, and a library call would dominate the kernels.
#[inline(always)]
fn floor(x: f32) -> f32 {
    const WHOLE: f32 = 8_388_608.0;
    let nearest = if x.abs() < WHOLE { (x.abs() + WHOLE - WHOLE).copysign(x) } else { x };
    if nearest > x { nearest - 1.0 } else { nearest }
}

impl<const N: usize> Simd for Portable<N> {
    const LANES: usize = N;
    type Register = [u32; N];
    type Mask = [u32; N];
    type Interleaved = Self;

    fn enable<R>(kernel: impl FnOnce() -> R) -> R {
        kernel.plain()
    }

    #[inline(always)]
    fn splat(bits: u32) -> [u32; N] {
        [bits; N]
    }

    #[inline(always)]
    fn load(from: &[u32]) -> [u32; N] {
        *from.first_chunk().expect("a whole vector")
    }

    #[inline(always)]
    fn store(a: [u32; N], to: &mut [u32]) {
        to[..N].copy_from_slice(&a);
    }

    #[inline(always)]
    fn gather<T: bytemuck::Pod>(table: &[T], index: [u32; N]) -> [u32; N] {
        let last = last_word(table);
        // SAFETY: a whole word starts at every index up to `last`, and `T` has no padding.
        from_fn(|i| unsafe { table.as_ptr().add(index[i].min(last) as usize).cast::<u32>().read_unaligned() })
    }

    #[inline(always)]
    fn store_compressed(a: [u32; N], mask: [u32; N], to: &mut [u32]) {
        let (mut out, mut next) = (a, 0);
        for i in 0..N {
            out[next % N] = a[i];
            next += (mask[i] & 1) as usize;
        }
        Self::store(out, to);
    }

    lanewise! {
        select(mask, a, b) => if mask != 0 { a } else { b };
        add(a, b) => (float(a) + float(b)).to_bits();
        sub(a, b) => (float(a) - float(b)).to_bits();
        mul(a, b) => (float(a) * float(b)).to_bits();
        div(a, b) => (float(a) / float(b)).to_bits();
        min(a, b) => (if float(a) < float(b) { float(a) } else { float(b) }).to_bits();
        max(a, b) => (if float(a) > float(b) { float(a) } else { float(b) }).to_bits();
        sqrt(a) => float(a).sqrt().to_bits();
        floor(a) => floor(float(a)).to_bits();
        to_int(a) => if float(a).abs() < 2_147_483_648.0 { float(a) as i32 as u32 } else { 1 << 31 };
        to_float(a) => (a as i32 as f32).to_bits();
        less(a, b) => u32::from(float(a) < float(b)).wrapping_neg();
        int_add(a, b) => a.wrapping_add(b);
        int_mul(a, b) => a.wrapping_mul(b);
        and(a, b) => a & b;
        xor(a, b) => a ^ b;
        shift_left(a, by) => a << by;
        shift_right(a, by) => a >> by;
        equal(a, b) => u32::from(a == b).wrapping_neg();
        mask_and(a, b) => a & b;
        mask_or(a, b) => a | b;
        mask_not(a) => !a;
    }

    #[inline(always)]
    fn mask_bits(a: [u32; N]) -> u32 {
        (0..N).fold(0, |bits, i| bits | (a[i] & 1) << i)
    }
}
