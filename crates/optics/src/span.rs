//! The two ends of a ramp or of a random range, so that one constant can name them.

use welkin_core::math;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Scalar, Simd};

/// From the first value to the second, which may be the lower.
#[derive(Clone, Copy)]
pub struct Span(pub f32, pub f32);

impl Span {
    /// 0 where `x` is at the first value, and 1 at the second.
    #[inline]
    pub fn smoothstep(self, x: f32) -> f32 {
        math::smoothstep(self.0, self.1, x)
    }

    #[inline]
    pub fn lerp(self, t: f32) -> f32 {
        math::lerp(self.0, self.1, t)
    }

    /// [`Self::smoothstep`] in lanes.
    #[inline(always)]
    pub fn ramp<S: Simd>(self, x: F<S>) -> F<S> {
        ((x - self.0) * (1.0 / (self.1 - self.0))).eased()
    }

    /// [`Self::lerp`] in lanes.
    #[inline(always)]
    pub fn mix<S: Simd>(self, t: F<S>) -> F<S> {
        t * (self.1 - self.0) + self.0
    }

    /// Uniformly.
    #[inline]
    pub fn sample(self, random: &mut Random<Scalar>) -> f32 {
        random.between(self.0, self.1)
    }
}
