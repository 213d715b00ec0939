//! Noise for surfaces. A place is an f64 origin and an f32 offset, so millimetres survive far from the world's origin.

use glam::{DVec2, Vec2, Vec3};

use crate::sampling::hash;
use crate::simd::{F, M, Scalar, Simd, U, V2, V3, outlined};

/// A point of a plane in each lane.
#[derive(Clone, Copy)]
pub struct Place<S: Simd> {
    pub origin: DVec2,
    /// The lanes that count from the origin, unless all do. The others count from zero.
    pub has_origin: Option<M<S>>,
    pub offset: V2<S>,
}

/// The unit square that holds a point, and the place in it.
#[derive(Clone, Copy)]
pub struct Square<S: Simd> {
    pub cell: [U<S>; 2],
    pub within: V2<S>,
}

/// A value and its gradient.
#[derive(Clone, Copy)]
pub struct NoiseSample<S: Simd> {
    pub value: F<S>,
    pub slope: V2<S>,
}

/// Fractional Brownian motion: octaves of Perlin's noise from `width_m` down, each `gain` times as high as the last.
#[derive(Clone, Copy)]
pub struct Fbm {
    pub width_m: f32,
    pub octaves: u32,
    pub gain: f32,
}

/// The whole part, wrapped, and the fraction.
#[inline(always)]
fn split(x: f64) -> (u32, f32) {
    let whole = x as i64 - i64::from((x as i64 as f64) > x);
    (whole as u32, (x - whole as f64) as f32)
}

/// Hashes a cell to three numbers from 0 to 1.
#[inline(always)]
pub fn hashes<S: Simd>([x, y]: [U<S>; 2], seed: impl Into<U<S>>) -> V3<S> {
    let bits = hash(((x * 0x8da6_b343) ^ (y * 0xd816_3841) ^ (seed.into() * 0xcb1a_b31f)) + 0x5bd1_e995);
    V3::new((bits & 1023).float(), ((bits >> 10) & 1023).float(), ((bits >> 20) & 1023).float()) * (1.0 / 1024.0)
}

impl<S: Simd> Place<S> {
    #[inline(always)]
    pub fn new(origin: DVec2, offset: V2<S>) -> Self {
        Self { origin, has_origin: None, offset }
    }

    #[inline(always)]
    pub fn scaled(self, factors: Vec2) -> Self {
        Self { origin: self.origin * factors.as_dvec2(), offset: self.offset.times(factors), ..self }
    }

    /// In units of this length.
    #[inline(always)]
    pub fn over(self, length: f32) -> Self {
        self.scaled(Vec2::splat(1.0 / length))
    }

    /// Along a unit vector, and across it.
    #[inline(always)]
    pub fn along(self, axis: Vec2) -> Self {
        let back = Vec2::new(axis.x, -axis.y);
        Self { origin: self.origin.rotate(back.as_dvec2()), offset: self.offset.rotated(back), ..self }
    }

    #[inline(always)]
    pub fn moved(self, by: impl Into<V2<S>>) -> Self {
        Self { offset: self.offset + by.into(), ..self }
    }

    /// As coarsely as f32 holds it.
    #[inline(always)]
    pub fn rounded(self) -> V2<S> {
        self.offset + self.origin.as_vec2()
    }

    #[inline(always)]
    pub fn square(self) -> Square<S> {
        let mut start = Square::<S>::of(self.origin);
        if let Some(has_origin) = self.has_origin {
            start.cell = [start.cell[0].when(has_origin, 0), start.cell[1].when(has_origin, 0)];
            start.within = start.within.when(has_origin, Vec2::ZERO);
        }
        Square::carrying(start.cell, start.within + self.offset)
    }
}

impl Place<Scalar> {
    #[inline]
    pub fn at(p: DVec2) -> Self {
        Self::new(p, Vec2::ZERO.into())
    }
}

impl<S: Simd> Square<S> {
    #[inline(always)]
    pub fn of(p: DVec2) -> Self {
        let ((x, across), (y, down)) = (split(p.x), split(p.y));
        Self { cell: [x.into(), y.into()], within: V2::new(across, down) }
    }

    /// `from_corner` may lie outside the cell.
    #[inline(always)]
    pub fn carrying([x, y]: [U<S>; 2], from_corner: V2<S>) -> Self {
        let whole = V2::new(from_corner.x.floor(), from_corner.y.floor());
        Self { cell: [x + whole.x.int(), y + whole.y.int()], within: from_corner - whole }
    }

    /// Perlin's gradient noise, with features one unit wide and a standard deviation of about 0.35.
    #[inline(always)]
    pub fn perlin(self, seed: impl Into<U<S>>) -> NoiseSample<S> {
        let (f, seed) = (self.within, seed.into());
        let (a, b) = (self.ramp_from([0, 0], seed), self.ramp_from([1, 0], seed));
        let (c, d) = (self.ramp_from([0, 1], seed), self.ramp_from([1, 1], seed));
        let fade = f.times(f).times(f).times(f.times(f * 6.0 - V2::splat(15.0)) + V2::splat(10.0));
        let rate = f.times(f).times(f.times(f - V2::splat(2.0)) + V2::splat(1.0)) * 30.0;
        let (near, far) = (a.lerp(b, fade.x), c.lerp(d, fade.x));
        let (mixed, rise) = (near.lerp(far, fade.y), V2::new((b.z - a.z).lerp(d.z - c.z, fade.y), far.z - near.z));
        NoiseSample { value: mixed.z, slope: V2::new(mixed.x, mixed.y) + rate.times(rise) }
    }

    /// A corner's slope, and in z the height that it gives here.
    #[inline(always)]
    fn ramp_from(self, [dx, dy]: [u32; 2], seed: U<S>) -> V3<S> {
        let own = hashes([self.cell[0] + dx, self.cell[1] + dy], seed);
        let slope = V2::new(own.x * 4.0 - 2.0, own.y * 4.0 - 2.0);
        V3::new(slope.x, slope.y, slope.dot(self.within - Vec2::new(dx as f32, dy as f32)))
    }

    /// Value noise in space, from 0 to 1.
    #[inline(always)]
    pub fn value_noise(self, height: F<S>, seed: u32) -> F<S> {
        let (floor, [x, y]) = (height.floor(), self.cell);
        let (across, down, mut planes) = (self.within.x.eased(), self.within.y.eased(), [floor; 2]);
        for (above, plane) in (0..).zip(&mut planes) {
            let seed = ((floor.int() + U::from(above)) << 8) ^ seed;
            let near = hashes([x, y], seed).x.lerp(hashes([x + 1, y], seed).x, across);
            *plane = near.lerp(hashes([x, y + 1], seed).x.lerp(hashes([x + 1, y + 1], seed).x, across), down);
        }
        planes[0].lerp(planes[1], (height - floor).eased())
    }
}

impl Fbm {
    /// Octaves that are finer than the footprint fade out. The slope is for a first octave that is as high as it is wide.
    #[inline(always)]
    pub fn at<S: Simd>(self, place_m: Place<S>, footprint_m: F<S>, seed: u32) -> NoiseSample<S> {
        let (square, fineness) = (place_m.over(self.width_m).square(), footprint_m * (1.0 / self.width_m));
        outlined::<S, _>(
            #[inline(always)]
            || self.sum(square, fineness, seed),
        )
    }

    #[inline(always)]
    fn sum<S: Simd>(self, Square { cell, within }: Square<S>, fineness: F<S>, seed: u32) -> NoiseSample<S> {
        /// From one octave to the next. It is a complex number with whole parts, so cells follow it exactly.
        const STEP: Vec2 = Vec2::new(2.0, 1.0);
        const LACUNARITY: f32 = 2.236_068;
        /// Parts the octaves' lattices, on which the noise is 0.
        const SHIFT: Vec2 = Vec2::new(0.37, 0.61);

        let (zero, one) = (F::<S>::from(0.0), F::<S>::from(1.0));
        let [x, y] = [cell[0].as_float(), cell[1].as_float()];
        let [value, along, across, ..] = S::repeat(
            [zero, zero, zero, x, y, within.x, within.y, one, zero, one, fineness, zero],
            #[inline(always)]
            |[.., fineness, octave]| fineness.lt(2.0 / 3.0) & octave.lt(self.octaves as f32),
            #[inline(always)]
            |[value, along, across, x, y, u, v, back_x, back_y, height, fineness, octave]| {
                let ([x, y], within, back) = ([x.bits(), y.bits()], V2::new(u, v), V2::new(back_x, back_y));
                let noise = Square { cell: [x, y], within }.perlin(octave.int() + seed);
                let weight = (2.0 - fineness * 3.0).min(1.0) * height;
                let slope = V2::new(along, across) + noise.slope.rotated(back) * weight;
                let next = Square::carrying([x + x + y * u32::MAX, x + y + y], within.rotated(STEP) + SHIFT);
                let back = back.rotated(Vec2::new(STEP.x, -STEP.y));
                [
                    value + noise.value * weight,
                    slope.x,
                    slope.y,
                    next.cell[0].as_float(),
                    next.cell[1].as_float(),
                    next.within.x,
                    next.within.y,
                    back.x,
                    back.y,
                    height * self.gain,
                    fineness * LACUNARITY,
                    octave + 1.0,
                ]
            },
        );
        NoiseSample { value, slope: V2::new(along, across) }
    }

    /// At one point.
    pub fn value(self, p_m: DVec2, footprint_m: f32, seed: u32) -> f32 {
        self.at(Place::at(p_m), footprint_m.into(), seed).value.get()
    }
}

/// [`hashes`] of one cell.
#[inline]
pub fn hash_cell(cell: [u32; 2], seed: u32) -> Vec3 {
    hashes::<Scalar>(cell.map(U::from), seed).get()
}

/// [`Square::perlin`] at one point.
pub fn perlin(p: DVec2, seed: u32) -> NoiseSample<Scalar> {
    Square::of(p).perlin(seed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_is_that_of_the_value_even_far_away() {
        let noise = Fbm { width_m: 2.0, octaves: 3, gain: 0.5 };
        for i in 0..200 {
            let p = DVec2::new(-5e5 + 0.37 * f64::from(i), 1.3 * f64::from(i));
            let at = |dx: f64| noise.at(Place::at(p + DVec2::X * dx), 0.0.into(), 7);
            let measured = (at(1e-3).value - at(-1e-3).value).get() / 2e-3 * 2.0;
            let claimed = at(0.0).slope.x.get();
            assert!((measured - claimed).abs() < 0.01, "{measured} against {claimed}");
        }
    }
}
