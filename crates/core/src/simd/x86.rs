//! AVX2 and AVX-512.
//!
//! Safety: `with_simd!` names these types only for a `Level` that `detected` allowed, so their instructions exist. Loads and stores slice
//! first, and gathers clamp their indices.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::interleaved::TwoVectors;
use super::{Kernel, Simd, last_word};

/// Each line forwards to an intrinsic, with the registers reinterpreted as whatever it takes and returns.
macro_rules! forward {
    ($($name:ident($($arg:ident),+) -> $out:ident = $intrinsic:expr;)+) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name($($arg: Self::Register),+) -> Self::$out {
            unsafe { transmute($intrinsic($(transmute($arg)),+)) }
        }
    )+};
}

#[derive(Clone, Copy)]
pub struct Avx2;

impl Avx2 {
    pub fn detected() -> bool {
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")
    }
}

/// For each mask, its lanes' numbers in order, a byte each.
static PACKED_LANES: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

impl Simd for Avx2 {
    const LANES: usize = 8;
    type Register = __m256i;
    type Mask = __m256i;
    type Interleaved = TwoVectors<Self>;

    fn enable<R>(kernel: impl FnOnce() -> R) -> R {
        unsafe { kernel.with_avx2() }
    }

    #[inline(always)]
    fn splat(bits: u32) -> __m256i {
        unsafe { _mm256_set1_epi32(bits as i32) }
    }

    #[inline(always)]
    fn load(from: &[u32]) -> __m256i {
        unsafe { _mm256_loadu_si256(from[..8].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(a: __m256i, to: &mut [u32]) {
        unsafe { _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), a) }
    }

    #[inline(always)]
    fn gather<T: bytemuck::Pod>(table: &[T], index: __m256i) -> __m256i {
        const { assert!(matches!(size_of::<T>(), 2 | 4)) };
        unsafe {
            let index: [u32; 8] = bytemuck::cast(_mm256_min_epu32(index, Self::splat(last_word(table))));
            // Eight loads beat the gather instruction, which Zen runs from microcode.
            let mut words = [0; 8];
            for lane in 0..8 {
                words[lane] = table.as_ptr().add(index[lane] as usize).cast::<u32>().read_unaligned();
            }
            bytemuck::cast(words)
        }
    }

    #[inline(always)]
    fn store_compressed(a: __m256i, mask: __m256i, to: &mut [u32]) {
        let lanes = PACKED_LANES[Self::mask_bits(mask) as usize & 255];
        Self::store(
            unsafe { _mm256_permutevar8x32_epi32(a, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(lanes as i64))) },
            to,
        );
    }

    #[inline(always)]
    fn select(mask: __m256i, a: __m256i, b: __m256i) -> __m256i {
        unsafe { _mm256_blendv_epi8(b, a, mask) }
    }

    forward! {
        add(a, b) -> Register = _mm256_add_ps;
        sub(a, b) -> Register = _mm256_sub_ps;
        mul(a, b) -> Register = _mm256_mul_ps;
        div(a, b) -> Register = _mm256_div_ps;
        min(a, b) -> Register = _mm256_min_ps;
        max(a, b) -> Register = _mm256_max_ps;
        sqrt(a) -> Register = _mm256_sqrt_ps;
        floor(a) -> Register = _mm256_floor_ps;
        to_int(a) -> Register = _mm256_cvttps_epi32;
        to_float(a) -> Register = _mm256_cvtepi32_ps;
        less(a, b) -> Mask = _mm256_cmp_ps::<_CMP_LT_OQ>;
        int_add(a, b) -> Register = _mm256_add_epi32;
        int_mul(a, b) -> Register = _mm256_mullo_epi32;
        and(a, b) -> Register = _mm256_and_si256;
        xor(a, b) -> Register = _mm256_xor_si256;
        shift_left(a, by) -> Register = _mm256_sllv_epi32;
        shift_right(a, by) -> Register = _mm256_srlv_epi32;
        equal(a, b) -> Mask = _mm256_cmpeq_epi32;
        mask_and(a, b) -> Mask = _mm256_and_si256;
        mask_or(a, b) -> Mask = _mm256_or_si256;
    }

    #[inline(always)]
    fn mask_not(a: __m256i) -> __m256i {
        Self::xor(a, Self::splat(!0))
    }

    #[inline(always)]
    fn mask_bits(a: __m256i) -> u32 {
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(a)) as u32 }
    }
}

#[derive(Clone, Copy)]
pub struct Avx512;

impl Avx512 {
    pub fn detected() -> bool {
        Avx2::detected()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
    }
}

impl Simd for Avx512 {
    const LANES: usize = 16;
    type Register = __m512i;
    type Mask = __mmask16;
    type Interleaved = Self;

    fn enable<R>(kernel: impl FnOnce() -> R) -> R {
        unsafe { kernel.with_avx512() }
    }

    #[inline(always)]
    fn splat(bits: u32) -> __m512i {
        unsafe { _mm512_set1_epi32(bits as i32) }
    }

    #[inline(always)]
    fn load(from: &[u32]) -> __m512i {
        unsafe { _mm512_loadu_si512(from[..16].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(a: __m512i, to: &mut [u32]) {
        unsafe { _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), a) }
    }

    #[inline(always)]
    fn gather<T: bytemuck::Pod>(table: &[T], index: __m512i) -> __m512i {
        const { assert!(matches!(size_of::<T>(), 2 | 4)) };
        unsafe {
            let (base, index) = (table.as_ptr().cast(), _mm512_min_epu32(index, Self::splat(last_word(table))));
            if size_of::<T>() == 2 {
                _mm512_i32gather_epi32::<2>(index, base)
            } else {
                _mm512_i32gather_epi32::<4>(index, base)
            }
        }
    }

    #[inline(always)]
    fn store_compressed(a: __m512i, mask: __mmask16, to: &mut [u32]) {
        // Merging into `a` avoids the zeroing form's false dependency on AMD processors.
        Self::store(unsafe { _mm512_mask_compress_epi32(a, mask, a) }, to);
    }

    #[inline(always)]
    fn select(mask: __mmask16, a: __m512i, b: __m512i) -> __m512i {
        unsafe { _mm512_mask_blend_epi32(mask, b, a) }
    }

    forward! {
        add(a, b) -> Register = _mm512_add_ps;
        sub(a, b) -> Register = _mm512_sub_ps;
        mul(a, b) -> Register = _mm512_mul_ps;
        div(a, b) -> Register = _mm512_div_ps;
        min(a, b) -> Register = _mm512_min_ps;
        max(a, b) -> Register = _mm512_max_ps;
        sqrt(a) -> Register = _mm512_sqrt_ps;
        floor(a) -> Register = _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>;
        to_int(a) -> Register = _mm512_cvttps_epi32;
        to_float(a) -> Register = _mm512_cvtepi32_ps;
        less(a, b) -> Mask = _mm512_cmp_ps_mask::<_CMP_LT_OQ>;
        int_add(a, b) -> Register = _mm512_add_epi32;
        int_mul(a, b) -> Register = _mm512_mullo_epi32;
        and(a, b) -> Register = _mm512_and_si512;
        xor(a, b) -> Register = _mm512_xor_si512;
        shift_left(a, by) -> Register = _mm512_sllv_epi32;
        shift_right(a, by) -> Register = _mm512_srlv_epi32;
        equal(a, b) -> Mask = _mm512_cmpeq_epi32_mask;
    }

    #[inline(always)]
    fn mask_and(a: __mmask16, b: __mmask16) -> __mmask16 {
        a & b
    }

    #[inline(always)]
    fn mask_or(a: __mmask16, b: __mmask16) -> __mmask16 {
        a | b
    }

    #[inline(always)]
    fn mask_not(a: __mmask16) -> __mmask16 {
        !a
    }

    #[inline(always)]
    fn mask_bits(a: __mmask16) -> u32 {
        a.into()
    }
}
