//! A point or direction in each lane.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{Affine3A, Vec3};

use super::{F, M, MAX_LANES, Scalar, Simd, V2};

#[derive(Clone, Copy)]
pub struct V3<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
    pub z: F<S>,
}

impl<S: Simd> From<Vec3> for V3<S> {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        Self { x: v.x.into(), y: v.y.into(), z: v.z.into() }
    }
}

impl<S: Simd, T: Into<V3<S>>> Add<T> for V3<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd, T: Into<V3<S>>> Sub<T> for V3<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: T) -> Self {
        let other = other.into();
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd, T: Into<F<S>>> Mul<T> for V3<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> Neg for V3<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> V3<S> {
    #[inline(always)]
    pub fn new(x: impl Into<F<S>>, y: impl Into<F<S>>, z: impl Into<F<S>>) -> Self {
        Self { x: x.into(), y: y.into(), z: z.into() }
    }

    #[inline(always)]
    pub fn splat(all: impl Into<F<S>>) -> Self {
        let all = all.into();
        Self { x: all, y: all, z: all }
    }

    #[inline(always)]
    pub fn xz(self) -> V2<S> {
        V2 { x: self.x, y: self.z }
    }

    /// Part by part, as colours multiply.
    #[inline(always)]
    pub fn times(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    #[inline(always)]
    pub fn clamp(self, low: f32, high: f32) -> Self {
        Self { x: self.x.clamp(low, high), y: self.y.clamp(low, high), z: self.z.clamp(low, high) }
    }

    #[inline(always)]
    pub fn mean(self) -> F<S> {
        (self.x + self.y + self.z) * (1.0 / 3.0)
    }

    #[inline(always)]
    pub fn lerp(self, other: impl Into<Self>, t: F<S>) -> Self {
        self + (other.into() - self) * t
    }

    #[inline(always)]
    pub fn length(self) -> F<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalize_or(self, other: impl Into<Self>) -> Self {
        let length = self.length();
        (self * (1.0 / length.max(1e-15))).when(length.gt(1e-15), other.into())
    }

    /// Two unit vectors across this one (Duff et al., "Building an orthonormal basis, revisited", JCGT 6, 2017).
    #[inline(always)]
    pub fn basis(self) -> [Self; 2] {
        let sign = self.z.signum();
        let a = -1.0 / (sign + self.z);
        let b = self.x * self.y * a;
        [
            Self { x: sign * self.x * self.x * a + 1.0, y: sign * b, z: -sign * self.x },
            Self { x: b, y: self.y * self.y * a + sign, z: -self.y },
        ]
    }

    #[inline(always)]
    pub fn dot(self, other: impl Into<Self>) -> F<S> {
        let other = other.into();
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x }
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.length())
    }

    #[inline(always)]
    pub fn when(self, mask: M<S>, other: Self) -> Self {
        Self { x: self.x.when(mask, other.x), y: self.y.when(mask, other.y), z: self.z.when(mask, other.z) }
    }

    #[inline(always)]
    pub fn lanes(self) -> [Vec3; MAX_LANES] {
        let (x, y, z, mut lanes) = (self.x.lanes(), self.y.lanes(), self.z.lanes(), [Vec3::ZERO; MAX_LANES]);
        (0..S::LANES).for_each(|lane| lanes[lane] = Vec3::new(x[lane], y[lane], z[lane]));
        lanes
    }

    #[inline(always)]
    pub fn load(lanes: &[Vec3; MAX_LANES]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| lanes.map(|lane| lane[axis]));
        Self { x: F::load(&x), y: F::load(&y), z: F::load(&z) }
    }

    /// As a direction: the transform's translation is left out.
    #[inline(always)]
    pub fn turned(self, by: &Affine3A) -> Self {
        let m = by.matrix3;
        Self::from(Vec3::from(m.x_axis)) * self.x
            + Self::from(Vec3::from(m.y_axis)) * self.y
            + Self::from(Vec3::from(m.z_axis)) * self.z
    }

    #[inline(always)]
    pub fn transformed(self, by: &Affine3A) -> Self {
        self.turned(by) + Vec3::from(by.translation)
    }

    /// The direction at an angle from this unit vector, and `turn` (0 to 1) of the way around it.
    #[inline(always)]
    pub fn deflected(self, sin: F<S>, cos: F<S>, turn: F<S>) -> Self {
        let [first, second] = self.basis();
        let (u, v) = (turn - 0.5).sin_cos_turns();
        let result = first * (u * sin) + second * (v * sin) + self * cos;
        // One Newton step holds the length at 1 through thousands of bounces.
        result * (1.5 - result.dot(result) * 0.5)
    }
}

impl V3<Scalar> {
    pub fn get(self) -> Vec3 {
        Vec3::new(self.x.get(), self.y.get(), self.z.get())
    }
}
