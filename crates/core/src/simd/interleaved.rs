//! Two vectors as one. A step of a ray or a walk is one long chain of dependent instructions and reads, too long for the processor
//! to look past. With two chains side by side, one runs while the other waits.

use std::marker::PhantomData;

use super::Simd;

#[derive(Clone, Copy)]
pub struct TwoVectors<S>(PhantomData<S>);

macro_rules! halfwise {
    ($($name:ident($($arg:ident: $type:ident),+) -> $out:ident;)+) => {$(
        #[inline(always)]
        fn $name($($arg: Self::$type),+) -> Self::$out {
            [S::$name($($arg[0]),+), S::$name($($arg[1]),+)]
        }
    )+};
}

impl<S: Simd> Simd for TwoVectors<S> {
    const LANES: usize = 2 * S::LANES;
    type Register = [S::Register; 2];
    type Mask = [S::Mask; 2];
    type Interleaved = Self;

    fn enable<R>(kernel: impl FnOnce() -> R) -> R {
        S::enable(kernel)
    }

    #[inline(always)]
    fn splat(bits: u32) -> Self::Register {
        [S::splat(bits); 2]
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self::Register {
        [S::load(from), S::load(&from[S::LANES..])]
    }

    #[inline(always)]
    fn store(a: Self::Register, to: &mut [u32]) {
        S::store(a[0], to);
        S::store(a[1], &mut to[S::LANES..]);
    }

    #[inline(always)]
    fn gather<T: bytemuck::Pod>(table: &[T], index: Self::Register) -> Self::Register {
        [S::gather(table, index[0]), S::gather(table, index[1])]
    }

    #[inline(always)]
    fn store_compressed(a: Self::Register, mask: Self::Mask, to: &mut [u32]) {
        S::store_compressed(a[0], mask[0], to);
        S::store_compressed(a[1], mask[1], &mut to[S::mask_bits(mask[0]).count_ones() as usize..]);
    }

    halfwise! {
        select(mask: Mask, a: Register, b: Register) -> Register;
        add(a: Register, b: Register) -> Register;
        sub(a: Register, b: Register) -> Register;
        mul(a: Register, b: Register) -> Register;
        div(a: Register, b: Register) -> Register;
        min(a: Register, b: Register) -> Register;
        max(a: Register, b: Register) -> Register;
        sqrt(a: Register) -> Register;
        floor(a: Register) -> Register;
        to_int(a: Register) -> Register;
        to_float(a: Register) -> Register;
        less(a: Register, b: Register) -> Mask;
        int_add(a: Register, b: Register) -> Register;
        int_mul(a: Register, b: Register) -> Register;
        and(a: Register, b: Register) -> Register;
        xor(a: Register, b: Register) -> Register;
        shift_left(a: Register, by: Register) -> Register;
        shift_right(a: Register, by: Register) -> Register;
        equal(a: Register, b: Register) -> Mask;
        mask_and(a: Mask, b: Mask) -> Mask;
        mask_or(a: Mask, b: Mask) -> Mask;
        mask_not(a: Mask) -> Mask;
    }

    #[inline(always)]
    fn mask_bits(a: Self::Mask) -> u32 {
        S::mask_bits(a[0]) | S::mask_bits(a[1]) << S::LANES
    }
}

#[cfg(test)]
mod tests {
    use super::super::portable::Portable;
    use super::super::{Queue, U};
    use super::TwoVectors;

    #[test]
    fn a_queue_keeps_the_lanes_of_any_mask_in_order() {
        let (numbers, mut queue) = (U::<TwoVectors<Portable<4>>>::lane_numbers(), Queue::<1>::default());
        let mut expected = Vec::new();
        for bits in 0..256 {
            let wanted: [u32; 8] = std::array::from_fn(|lane| bits >> lane & 1);
            queue.push(U::load(&wanted).eq(1), [numbers.float()]);
            expected.extend((0..8).filter(|&lane| wanted[lane] == 1).map(|lane| lane as f32));
        }
        assert_eq!(queue[0][..queue.len()], expected);
    }
}
