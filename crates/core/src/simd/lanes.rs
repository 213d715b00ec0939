//! Floats, integers and masks with operators. A plain number on the right is used in every lane.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::{MAX_LANES, Scalar, Simd};

/// An `f32` in each lane.
#[derive(Clone, Copy)]
pub struct F<S: Simd>(pub S::Register);

/// A `u32` in each lane. Its arithmetic wraps.
#[derive(Clone, Copy)]
pub struct U<S: Simd>(pub S::Register);

/// A mask: a `bool` in each lane.
#[derive(Clone, Copy)]
pub struct M<S: Simd>(pub S::Mask);

macro_rules! operators {
    ($vector:ident, $number:ty: $($op:ident $method:ident $lanewise:ident),+) => {$(
        impl<S: Simd, T: Into<$vector<S>>> $op<T> for $vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(S::$lanewise(self.0, other.into().0))
            }
        })+

        impl<S: Simd> From<$number> for $vector<S> {
            #[inline(always)]
            fn from(value: $number) -> Self {
                Self(S::splat(bytemuck::cast(value)))
            }
        }

        impl<S: Simd> $vector<S> {
            #[inline(always)]
            pub fn load(from: &[$number]) -> Self {
                Self(S::load(bytemuck::cast_slice(from)))
            }

            #[inline(always)]
            pub fn store(self, to: &mut [$number]) {
                S::store(self.0, bytemuck::cast_slice_mut(to));
            }

            #[inline(always)]
            pub fn lanes(self) -> [$number; MAX_LANES] {
                let mut lanes = [0 as $number; MAX_LANES];
                self.store(&mut lanes);
                lanes
            }

            /// This where the mask is set, and `other` elsewhere.
            #[inline(always)]
            pub fn when(self, mask: M<S>, other: impl Into<Self>) -> Self {
                Self(S::select(mask.0, self.0, other.into().0))
            }
        }
    };
}
operators!(F, f32: Add add add, Sub sub sub, Mul mul mul, Div div div);
operators!(U, u32: Add add int_add, Mul mul int_mul, BitAnd bitand and, BitXor bitxor xor, Shl shl shift_left, Shr shr shift_right);

macro_rules! number_on_the_left {
    ($($op:ident $method:ident),+) => {$(
        impl<S: Simd> $op<F<S>> for f32 {
            type Output = F<S>;
            #[inline(always)]
            fn $method(self, other: F<S>) -> F<S> {
                F::from(self).$method(other)
            }
        }
    )+};
}
number_on_the_left!(Sub sub, Div div);

impl<S: Simd> Neg for F<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        (self.bits() ^ (1 << 31)).as_float()
    }
}

impl<S: Simd> F<S> {
    #[inline(always)]
    pub fn gather(table: &[f32], index: U<S>) -> Self {
        Self(S::gather(table, index.0))
    }

    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        Self(S::min(self.0, other.into().0))
    }

    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        Self(S::max(self.0, other.into().0))
    }

    /// NaN becomes `low`.
    #[inline(always)]
    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.bits() & (u32::MAX >> 1)).as_float()
    }

    /// Negative values give 0, since processors disagree on the bits of a NaN.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(S::sqrt(self.max(0.0).0))
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(S::floor(self.0))
    }

    #[inline(always)]
    pub fn fract(self) -> Self {
        self - self.floor()
    }

    #[inline(always)]
    pub fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }

    /// 1 or −1.
    #[inline(always)]
    pub fn signum(self) -> Self {
        Self::from(-1.0).when(self.lt(0.0), 1.0)
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: Self) -> Self {
        self + (other - self) * t
    }

    /// Rises from 0 where this is at `from` to 1 where it is at `to`, level at both ends.
    #[inline(always)]
    pub fn smoothstep(self, from: impl Into<Self>, to: impl Into<Self>) -> Self {
        let from = from.into();
        ((self - from) / (to.into() - from)).eased()
    }

    /// The same, from 0 to 1.
    #[inline(always)]
    pub fn eased(self) -> Self {
        let t = self.saturate();
        t * t * (3.0 - t * 2.0)
    }

    #[inline(always)]
    pub fn lt(self, other: impl Into<Self>) -> M<S> {
        M(S::less(self.0, other.into().0))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Into<Self>) -> M<S> {
        other.into().lt(self)
    }

    #[inline(always)]
    pub fn is_nan(self) -> M<S> {
        !(self.lt(1.0) | self.gt(0.0))
    }

    /// Truncates to a signed integer.
    #[inline(always)]
    pub fn int(self) -> U<S> {
        U(S::to_int(self.0))
    }

    #[inline(always)]
    pub fn bits(self) -> U<S> {
        U(self.0)
    }
}

impl F<Scalar> {
    #[inline(always)]
    pub fn get(self) -> f32 {
        f32::from_bits(self.0[0])
    }
}

impl<S: Simd> U<S> {
    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn lane_numbers() -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The 32 bits that start at each index: in a table of `u16`, two neighbours at once.
    #[inline(always)]
    pub fn gather<T: bytemuck::Pod>(table: &[T], index: Self) -> Self {
        Self(S::gather(table, index.0))
    }

    #[inline(always)]
    pub fn eq(self, other: impl Into<Self>) -> M<S> {
        M(S::equal(self.0, other.into().0))
    }

    /// The value, read as signed.
    #[inline(always)]
    pub fn float(self) -> F<S> {
        F(S::to_float(self.0))
    }

    /// The float that has these bits.
    #[inline(always)]
    pub fn as_float(self) -> F<S> {
        F(self.0)
    }
}

impl U<Scalar> {
    #[inline(always)]
    pub fn get(self) -> u32 {
        self.0[0]
    }
}

impl<S: Simd> From<bool> for M<S> {
    #[inline(always)]
    fn from(is_set: bool) -> Self {
        U::from(u32::from(is_set)).eq(1)
    }
}

impl<S: Simd> M<S> {
    /// 1 where it is set, and 0 elsewhere.
    #[inline(always)]
    pub fn share(self) -> F<S> {
        F::from(1.0).when(self, 0.0)
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        S::mask_bits(self.0).count_ones() as usize
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        S::mask_bits(self.0) != 0
    }

    /// The numbers of the lanes that are set.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = S::mask_bits(self.0);
        std::iter::from_fn(move || {
            let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % MAX_LANES);
            bits &= bits.wrapping_sub(1);
            lane
        })
    }
}

impl<S: Simd> BitAnd for M<S> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(S::mask_and(self.0, other.0))
    }
}

impl<S: Simd> BitOr for M<S> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(S::mask_or(self.0, other.0))
    }
}

impl<S: Simd> Not for M<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(S::mask_not(self.0))
    }
}
