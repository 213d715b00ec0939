//! What a ray asks of a medium, whatever its body. With these, a back end can do its own marching.

use super::track::Steps;
use super::{Body, Density, Detail, Gait, Medium, Span};
use crate::math::planet;
use crate::simd::{F, Simd, U, V3};

impl Medium {
    /// Whether rays cross it by [`Self::column`], and do not march.
    pub fn is_closed_form(&self) -> bool {
        matches!(self.body, Body::Box(_) | Body::Flat(_) | Body::HeightFog(_))
    }

    /// Whether it is thin enough to count with the air around a lamp.
    pub fn is_haze(&self) -> bool {
        matches!(self.body, Body::HeightFog(_) | Body::Shower(_))
    }

    #[inline(always)]
    pub fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit_m: F<S>) -> Span<S> {
        match &self.body {
            Body::Heaps(heaps) => heaps.span(origin, direction, time, limit_m),
            Body::Lenses(lenses) => lenses.span(origin, direction, time, limit_m),
            Body::Bank(bank) => bank.span(origin, direction, time, limit_m),
            Body::Local(local) => local.span(origin, direction, time, limit_m),
            Body::Grid(grid) => grid.span(origin, direction, time, limit_m),
            Body::Shower(shower) => shower.span(origin, direction, time, limit_m),
            Body::Box(volume) => volume.span(origin, direction, limit_m),
            Body::Flat(flat) => flat.span(origin, direction, time, limit_m),
            Body::HeightFog(fog) => fog.span(origin, direction, time, limit_m),
        }
    }

    /// At a point of a span: the density from 0 to 1, and the metres around it that are very likely empty.
    pub fn density<S: Simd>(&self, p: V3<S>, detail: Detail<S>) -> (F<S>, F<S>) {
        match &self.body {
            Body::Heaps(heaps) => heaps.at::<S, false>(p, detail),
            Body::Lenses(lenses) => lenses.at::<S, false>(p, detail),
            Body::Bank(bank) => bank.at::<S, false>(p, detail),
            Body::Local(local) => local.at::<S, false>(p, detail),
            Body::Grid(grid) => grid.at::<S, false>(p, detail),
            Body::Shower(shower) => shower.at::<S, false>(p, detail),
            Body::Box(_) => (1.0.into(), 0.0.into()),
            Body::Flat(flat) => flat.at::<S, false>(p, detail),
            Body::HeightFog(fog) => fog.at::<S, false>(p, detail),
        }
    }

    /// The metres at density 1 that a ray is worth, and the distance at which it is worth `wanted_m`. Both are 0 unless
    /// it has a closed form.
    pub fn column<S: Simd>(
        &self,
        origin: V3<S>,
        direction: V3<S>,
        time: F<S>,
        limit_m: F<S>,
        wanted_m: F<S>,
    ) -> (F<S>, F<S>) {
        let (span, density) = match &self.body {
            Body::HeightFog(fog) => return fog.column(&fog.span(origin, direction, time, limit_m), wanted_m),
            Body::Box(volume) => (volume.span(origin, direction, limit_m), 1.0.into()),
            Body::Flat(flat) => flat.crossing(origin, direction, time, limit_m),
            _ => return (0.0.into(), 0.0.into()),
        };
        let distance_m = (span.from + wanted_m / density.max(1e-6)).min(planet::FAR_M);
        (((span.to - span.from) * density).when(span.from.lt(span.to), 0.0), distance_m)
    }

    /// The length of a marching ray's step at `t`, if it came in at `start`, and the length that its point stands for.
    pub fn step<S: Simd>(&self, gait: Gait, t: F<S>, start: F<S>, fold: U<S>, detail: Detail<S>) -> [F<S>; 2] {
        if let Body::Shower(shower) = &self.body {
            return [shower.piece_at(t, start, if gait == Gait::March { detail } else { Detail(2.0.into()) }); 2];
        }
        let steps = Steps::new(self, gait, 1.0 / self.extinction(fold), detail);
        let step = steps.at(t);
        [step, steps.weight(step)]
    }
}
