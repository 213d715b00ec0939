//! A point of a plane, or a complex number, in each lane.

use std::ops::{Add, Mul, Sub};

use glam::Vec2;

use super::{F, M, Scalar, Simd, V3};

#[derive(Clone, Copy)]
pub struct V2<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
}

impl<S: Simd> From<Vec2> for V2<S> {
    #[inline(always)]
    fn from(v: Vec2) -> Self {
        Self::new(v.x, v.y)
    }
}

impl<S: Simd, T: Into<V2<S>>> Add<T> for V2<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd, T: Into<V2<S>>> Sub<T> for V2<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: T) -> Self {
        let other = other.into();
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd, T: Into<F<S>>> Mul<T> for V2<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl<S: Simd> V2<S> {
    #[inline(always)]
    pub fn new(x: impl Into<F<S>>, y: impl Into<F<S>>) -> Self {
        Self { x: x.into(), y: y.into() }
    }

    #[inline(always)]
    pub fn splat(both: impl Into<F<S>>) -> Self {
        let both = both.into();
        Self { x: both, y: both }
    }

    /// The cosine and the sine of any angle in turns.
    #[inline(always)]
    pub fn of_turns(turns: F<S>) -> Self {
        let (y, x) = (turns - (turns + 0.5).floor()).sin_cos_turns();
        Self { x, y }
    }

    #[inline(always)]
    pub fn times(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { x: self.x * other.x, y: self.y * other.y }
    }

    #[inline(always)]
    pub fn dot(self, other: impl Into<Self>) -> F<S> {
        let other = other.into();
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn length(self) -> F<S> {
        self.dot(self).sqrt()
    }

    /// A quarter of a turn from x toward y.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// The complex product.
    #[inline(always)]
    pub fn rotated(self, by: impl Into<Self>) -> Self {
        let by = by.into();
        Self { x: self.x * by.x - self.y * by.y, y: self.x * by.y + self.y * by.x }
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: F<S>) -> Self {
        self + (other - self) * t
    }

    #[inline(always)]
    pub fn when(self, mask: M<S>, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { x: self.x.when(mask, other.x), y: self.y.when(mask, other.y) }
    }

    /// As x and z.
    #[inline(always)]
    pub fn level(self) -> V3<S> {
        V3::new(self.x, 0.0, self.y)
    }
}

impl V2<Scalar> {
    pub fn get(self) -> Vec2 {
        Vec2::new(self.x.get(), self.y.get())
    }
}
