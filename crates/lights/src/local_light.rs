//! One light of finite size: a lamp, or a part of a lightning channel.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::color::Spectrum;
use welkin_core::math::sin_cos_turns;
use welkin_core::simd::{F, Scalar, Simd, V3};
use welkin_optics::lamp::{Lamp, LampShape};
use welkin_trace::light::Highlight;

#[derive(Clone, Copy)]
pub struct LocalLight {
    pub tint: Spectrum,
    pub beam: LampShape,
    pub position: Vec3,
    pub axis: Vec3,
    /// An area lamp's sides.
    pub sides: [Vec3; 2],
    pub area_m2: f32,
    pub intensity_cd: f32,
    /// A line in the cosine from the axis that is positive wherever it shines.
    pub ramp: [f32; 2],
}

/// A direction toward a lamp.
pub(crate) struct LampSample {
    pub direction: Vec3,
    pub distance_m: f32,
    pub lux: f32,
    /// Of the direction, per steradian.
    pub pdf: f32,
}

impl LocalLight {
    pub(crate) fn new(lamp: &Lamp, tracing_from_world: &DAffine3) -> Self {
        let body = *tracing_from_world * lamp.world_from_body;
        Self {
            tint: lamp.tint(),
            beam: lamp.beam,
            position: body.translation.as_vec3(),
            axis: body.y_axis.normalize().as_vec3(),
            sides: [body.x_axis.as_vec3(), body.z_axis.as_vec3()],
            area_m2: lamp.area_m2(),
            intensity_cd: lamp.intensity_cd,
            ramp: match lamp.beam {
                LampShape::Point => [0.0, 1.0],
                LampShape::Spot([edge, full]) => [1.0 / (full - edge), -edge / (full - edge)],
                LampShape::Area => [1.0, 0.0],
            },
        }
    }

    pub(crate) fn ball(position: Vec3, radius_m: f32, intensity_cd: f32, tint: Spectrum) -> Self {
        let (axis, sides, area_m2) = (Vec3::Y, [Vec3::X, Vec3::Z], PI * radius_m * radius_m);
        Self { tint, beam: LampShape::Point, position, axis, sides, area_m2, intensity_cd, ramp: [0.0, 1.0] }
    }

    #[inline(always)]
    pub(crate) fn importance<S: Simd>(&self, position: V3<S>, highlight: &Highlight<S>) -> F<S> {
        let offset = V3::from(self.position) - position;
        let nearness = 1.0 / (offset.dot(offset) + self.area_m2 / PI);
        let toward = offset * nearness.sqrt();
        let lit = (toward.dot(self.axis) * -self.ramp[0] + self.ramp[1]).clamp(0.0, 1.0);
        nearness * lit * self.intensity_cd * highlight.gain(toward, nearness * (self.area_m2 / (4.0 * PI)))
    }

    /// The distance along a ray to where it is nearest, its distance from there, and at the ray's ends a stand-in for
    /// the angle that runs from −1 to 1.
    #[inline(always)]
    pub(crate) fn closest_approach<S: Simd>(
        &self,
        origin: V3<S>,
        direction: V3<S>,
        length_m: F<S>,
    ) -> (F<S>, F<S>, [F<S>; 2]) {
        let offset = V3::from(self.position) - origin;
        let along_m = offset.dot(direction);
        let aside = offset - direction * along_m;
        let (miss_m, beyond_m) = ((aside.dot(aside) + self.area_m2 / PI).sqrt(), length_m - along_m);
        (along_m, miss_m, [-along_m / (along_m.abs() + miss_m), beyond_m / (beyond_m.abs() + miss_m)])
    }

    /// A distance along a ray, and one over its pdf. Haze scatters forward, so the near end is favoured.
    pub(crate) fn sample_equiangular(&self, origin: Vec3, direction: Vec3, length_m: f32, u: f32) -> (f32, f32) {
        let [start_m, end_m] = self.lit_stretch_m(origin, direction, length_m);
        let (origin, length_m) = (origin + direction * start_m, end_m - start_m);
        let (along_m, miss_m, [from, to]) =
            self.closest_approach::<Scalar>(origin.into(), direction.into(), length_m.into());
        let angle = from.lerp(to, (u * u).into()).get();
        let stretch = 1.0 / (1.0 - angle.abs()).max(1e-6);
        let span_m = 2.0 * u * (to - from).get() * miss_m.get() * stretch * stretch;
        (start_m + (along_m.get() + miss_m.get() * angle * stretch).max(0.0).min(length_m), span_m)
    }

    /// The ends of the part of a ray that is in a spot's cone. Few points of the whole ray would fall in a narrow beam.
    fn lit_stretch_m(&self, origin: Vec3, direction: Vec3, length_m: f32) -> [f32; 2] {
        let edge = match self.beam {
            // A cone that is wider than a half space is not convex.
            LampShape::Spot([edge, _]) if edge > 0.0 => edge,
            _ => return [0.0, length_m],
        };
        let (offset, way, axis) = ((origin - self.position).as_dvec3(), direction.as_dvec3(), self.axis.as_dvec3());
        let (cos, length_m) = (f64::from(edge), f64::from(length_m));
        // It meets the cone or its mirror image where a t² + 2 b t + c is 0.
        let form = |p: DVec3, q: DVec3| p.dot(axis) * q.dot(axis) - cos * cos * p.dot(q);
        let (a, b, c) = (form(way, way), form(offset, way), form(offset, offset));
        let q = -b - (b * b - a * c).max(0.0).sqrt().copysign(b);
        let [first, second] = [q / a, c / q].map(|t| if t > 0.0 { t.min(length_m) } else { 0.0 });
        let cuts = [0.0, first.min(second), first.max(second), length_m];
        let is_lit = |&[from, to]: &[f64; 2]| {
            let middle = offset + way * from.midpoint(to);
            from < to && middle.dot(axis) > cos * middle.length()
        };
        let lit = (0..3).map(|at| [cuts[at], cuts[at + 1]]).filter(is_lit);
        lit.reduce(|[from, _], [_, to]| [from, to]).unwrap_or_default().map(|t| t as f32)
    }

    pub(crate) fn sample(&self, position: Vec3, spot: [f32; 2]) -> LampSample {
        /// A shadow ray stops short, as a lamp may lie flush with a ceiling: at this share of the way, less a gap.
        const SHADOW_SHARE: f32 = 0.999;
        const SHADOW_GAP_M: f32 = 1e-3;
        let sample = self.exact_sample(position, spot);
        LampSample { distance_m: sample.distance_m * SHADOW_SHARE - SHADOW_GAP_M, ..sample }
    }

    fn exact_sample(&self, position: Vec3, [u, v]: [f32; 2]) -> LampSample {
        let (direction, distance_m) = (self.position - position).normalize_and_length();
        if let LampShape::Area = self.beam {
            let offset = self.position + self.sides[0] * (u - 0.5) + self.sides[1] * (v - 0.5) - position;
            let (direction, distance_m) = offset.normalize_and_length();
            let pdf = self.pdf(direction, distance_m);
            return LampSample { direction, distance_m, lux: self.luminance_cd_m2(direction) / pdf, pdf };
        }
        let radius2 = self.area_m2 / PI;
        let (across, along) = direction.any_orthonormal_pair();
        let spot = sin_cos_turns(v) * (u * radius2).sqrt();
        LampSample {
            direction: (direction * distance_m + across * spot.x + along * spot.y).normalize_or(Vec3::Y),
            distance_m: (distance_m - radius2.sqrt()).max(0.0),
            lux: self.luminance_cd_m2(direction) * self.area_m2 / (distance_m * distance_m).max(radius2),
            pdf: self.pdf(direction, distance_m),
        }
    }

    /// To a ray that goes in this direction.
    pub(crate) fn luminance_cd_m2(&self, direction: Vec3) -> f32 {
        let cos = -direction.dot(self.axis);
        self.intensity_cd / self.area_m2
            * if let LampShape::Area = self.beam { f32::from(cos > 0.0) } else { self.beam.falloff(cos) }
    }

    /// With which [`Self::sample`] draws a point that a ray found.
    pub(crate) fn pdf(&self, direction: Vec3, distance_m: f32) -> f32 {
        let cos = if let LampShape::Area = self.beam { direction.dot(self.axis).abs().max(1e-6) } else { 1.0 };
        (distance_m * distance_m + 1e-6) / (self.area_m2 * cos)
    }
}

#[cfg(test)]
mod tests {
    use welkin_core::sampling::Random;

    use super::*;

    #[test]
    fn points_on_a_ray_fall_in_a_spots_beam_and_miss_none_of_it() {
        const STEPS: u32 = 4000;
        const LENGTH_M: f32 = 40.0;

        let (mut random, mut crossings) = (Random::keyed([7]), 0);
        let mut point = || Vec3::from([(); 3].map(|()| random.between(-10.0, 10.0)));
        for edge in [0.997, 0.9, 0.2].repeat(100) {
            let lamp = LocalLight {
                beam: LampShape::Spot([edge, 0.999]),
                axis: point().normalize(),
                ..LocalLight::ball(point(), 0.1, 1.0, Spectrum::ONE)
            };
            let origin = point();
            let direction = (lamp.position + lamp.axis * 12.0 + point() * 0.2 - origin).normalize();
            let is_lit =
                |along_m: f32| (origin + direction * along_m - lamp.position).normalize().dot(lamp.axis) > edge;
            let shares = (0..STEPS).map(|step| (step as f32 + 0.5) / STEPS as f32);
            let lit_m =
                shares.clone().filter(|share| is_lit(share * LENGTH_M)).count() as f32 * LENGTH_M / STEPS as f32;
            let spans_m = shares.map(|u| lamp.sample_equiangular(origin, direction, LENGTH_M, u).1);
            let found_m = spans_m.sum::<f32>() / STEPS as f32;
            assert!((found_m - lit_m).abs() < 0.03 + 0.02 * lit_m, "{found_m} m against {lit_m} m");
            crossings += u32::from(lit_m > 0.5);
        }
        assert!(crossings > 150);
    }
}
