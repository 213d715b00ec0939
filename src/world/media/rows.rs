//! A medium's extinction at evenly spaced points along parallel lines.

use glam::Vec3;

use super::{Body, BoxVolume, Density, Detail, Medium, Span};
use crate::simd::{F, M, Simd, V3};

/// A vector of lines in tracing space.
#[derive(Clone, Copy)]
pub struct Rows<S: Simd> {
    /// The first point of each.
    pub origin: V3<S>,
    pub live: M<S>,
    pub direction: Vec3,
    pub step_m: f32,
    pub points: u32,
}

impl Medium {
    /// Calls `each` with the lane, the point's number and the extinction per metre, wherever that is not 0.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, rows: Rows<S>, each: impl FnMut(usize, usize, f32)) {
        let extinction_per_m = self.extinction_per_m[0];
        match &self.body {
            Body::Heaps(heaps) => rows.walk(&**heaps, extinction_per_m, each),
            Body::Lenses(lenses) => rows.walk(&**lenses, extinction_per_m, each),
            Body::Bank(bank) => rows.walk(&**bank, extinction_per_m, each),
            Body::Local(local) => rows.walk(&**local, extinction_per_m, each),
            Body::Flat(flat) => rows.walk(flat, extinction_per_m, each),
            Body::HeightFog(fog) => rows.walk(fog, extinction_per_m, each),
            Body::Shower(shower) => rows.walk(&**shower, extinction_per_m, each),
            Body::Grid(grid) => rows.walk(grid, extinction_per_m, each),
            Body::Box(volume) => rows.walk(&Solid(volume), extinction_per_m, each),
        }
    }
}

impl<S: Simd> Rows<S> {
    #[inline(always)]
    fn walk(self, body: &impl Density, extinction_per_m: f32, mut each: impl FnMut(usize, usize, f32)) {
        let limit_m = F::from((self.points as f32 - 0.5) * self.step_m);
        let span = body.span(self.origin, self.direction.into(), 0.0.into(), limit_m);
        let mut point = -(-span.from / self.step_m).floor();
        loop {
            let t = point * self.step_m;
            let going = self.live & t.lt(span.to);
            if !going.any() {
                return;
            }
            let (density, clear_m) =
                body.at::<S, true>(span.origin + span.direction * t.when(going, 0.0), Detail::fine());
            let (points, values) = (point.int().lanes(), (density * extinction_per_m).lanes());
            for lane in (going & density.gt(0.0)).lanes() {
                each(lane, points[lane] as usize, values[lane]);
            }
            point = (point + (clear_m.max(0.0) / self.step_m).floor() + 1.0).when(going, point);
        }
    }
}

/// Rays cross a box in closed form, so it has no density of its own.
struct Solid<'a>(&'a BoxVolume);

impl Density for Solid<'_> {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, _: F<S>, limit: F<S>) -> Span<S> {
        self.0.span(origin, direction, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, _: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        (1.0.into(), 0.0.into())
    }
}
