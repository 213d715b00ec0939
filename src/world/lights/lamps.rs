//! Lamps. Each vertex weighs them all, by their light there and by how nearly they lie in its highlight, and sends one
//! shadow ray. Weighing a lamp costs far less than that ray does.

use std::f32::consts::PI;

use glam::{DAffine3, Vec3};

use crate::color::Spectrum;
use crate::lamp::{Beam, Lamp};
use crate::math::sin_cos_turns;
use crate::simd::{F, Scalar, Simd, U, V3};

#[derive(Clone, Copy)]
pub struct Lantern {
    pub tint: Spectrum,
    pub beam: Beam,
    pub position: Vec3,
    pub axis: Vec3,
    /// An area lamp's sides.
    pub sides: [Vec3; 2],
    pub area_m2: f32,
    pub intensity_cd: f32,
    /// A line in the cosine from the axis that is positive wherever it shines.
    pub ramp: [f32; 2],
}

/// Where each vertex scatters most: it mirrors `view` about `normal`.
#[derive(Clone, Copy)]
pub struct Highlight<S: Simd> {
    pub view: V3<S>,
    pub normal: V3<S>,
    /// The square of its width in the half vector's angle, and its strength over all the rest.
    pub width2: F<S>,
    pub strength: F<S>,
}

impl<S: Simd> Highlight<S> {
    /// On a light's worth. `size2` is the square of half its angular radius.
    #[inline(always)]
    pub(super) fn gain(&self, toward: V3<S>, size2: F<S>) -> F<S> {
        let half = toward + self.view;
        let (along, width2) = (half.dot(self.normal), self.width2 + size2);
        let spread = (1.0 - along * along / (half.dot(half) + 1e-12)).max(0.0) + width2;
        self.strength * width2 / (spread * spread) + 1.0
    }
}

/// A way to a lamp.
pub struct Aim {
    pub direction: Vec3,
    pub distance_m: f32,
    pub lux: f32,
    /// Of the direction, per steradian.
    pub density: f32,
}

impl Lantern {
    pub fn new(lamp: &Lamp, tracing_from_world: &DAffine3) -> Self {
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
                Beam::Point => [0.0, 1.0],
                Beam::Spot([edge, full]) => [1.0 / (full - edge), -edge / (full - edge)],
                Beam::Area => [1.0, 0.0],
            },
        }
    }

    pub(super) fn ball(position: Vec3, radius_m: f32, intensity_cd: f32, tint: Spectrum) -> Self {
        let (axis, sides, area_m2) = (Vec3::Y, [Vec3::X, Vec3::Z], PI * radius_m * radius_m);
        Self { tint, beam: Beam::Point, position, axis, sides, area_m2, intensity_cd, ramp: [0.0, 1.0] }
    }

    #[inline(always)]
    fn worth<S: Simd>(&self, position: V3<S>, highlight: &Highlight<S>) -> F<S> {
        let offset = V3::from(self.position) - position;
        let nearness = 1.0 / (offset.dot(offset) + self.area_m2 / PI);
        let toward = offset * nearness.sqrt();
        let lit = (toward.dot(self.axis) * -self.ramp[0] + self.ramp[1]).clamp(0.0, 1.0);
        nearness * lit * self.intensity_cd * highlight.gain(toward, nearness * (self.area_m2 / (4.0 * PI)))
    }

    /// The distance along a ray to where it is nearest, its distance from there, and at the ray's ends a stand-in for
    /// the angle that runs from −1 to 1.
    #[inline(always)]
    fn pass<S: Simd>(&self, origin: V3<S>, direction: V3<S>, length_m: F<S>) -> (F<S>, F<S>, [F<S>; 2]) {
        let offset = V3::from(self.position) - origin;
        let along_m = offset.dot(direction);
        let aside = offset - direction * along_m;
        let (miss_m, beyond_m) = ((aside.dot(aside) + self.area_m2 / PI).sqrt(), length_m - along_m);
        (along_m, miss_m, [-along_m / (along_m.abs() + miss_m), beyond_m / (beyond_m.abs() + miss_m)])
    }

    /// A distance along a ray, and one over its density. Haze scatters forward, so the near end is favoured.
    pub fn point_along(&self, origin: Vec3, direction: Vec3, length_m: f32, u: f32) -> (f32, f32) {
        let (along_m, miss_m, [from, to]) = self.pass::<Scalar>(origin.into(), direction.into(), length_m.into());
        let angle = from.lerp(to, (u * u).into()).get();
        let stretch = 1.0 / (1.0 - angle.abs()).max(1e-6);
        let span_m = 2.0 * u * (to - from).get() * miss_m.get() * stretch * stretch;
        ((along_m.get() + miss_m.get() * angle * stretch).max(0.0).min(length_m), span_m)
    }

    pub fn aim(&self, position: Vec3, spot: [f32; 2]) -> Aim {
        // A lamp may lie flush with a ceiling.
        let aim = self.exact_aim(position, spot);
        Aim { distance_m: aim.distance_m * 0.999 - 1e-3, ..aim }
    }

    fn exact_aim(&self, position: Vec3, [u, v]: [f32; 2]) -> Aim {
        let (direction, distance_m) = (self.position - position).normalize_and_length();
        if let Beam::Area = self.beam {
            let offset = self.position + self.sides[0] * (u - 0.5) + self.sides[1] * (v - 0.5) - position;
            let (direction, distance_m) = offset.normalize_and_length();
            let density = self.density(direction, distance_m);
            return Aim { direction, distance_m, lux: self.luminance_cd_m2(direction) / density, density };
        }
        let radius2 = self.area_m2 / PI;
        let (across, along) = direction.any_orthonormal_pair();
        let spot = sin_cos_turns(v) * (u * radius2).sqrt();
        Aim {
            direction: (direction * distance_m + across * spot.x + along * spot.y).normalize_or(Vec3::Y),
            distance_m: (distance_m - radius2.sqrt()).max(0.0),
            lux: self.luminance_cd_m2(direction) * self.area_m2 / (distance_m * distance_m).max(radius2),
            density: self.density(direction, distance_m),
        }
    }

    /// To a ray that goes in this direction.
    pub fn luminance_cd_m2(&self, direction: Vec3) -> f32 {
        let cos = -direction.dot(self.axis);
        self.intensity_cd / self.area_m2
            * if let Beam::Area = self.beam { f32::from(cos > 0.0) } else { self.beam.falloff(cos) }
    }

    /// With which [`Self::aim`] draws a point that a ray found.
    pub fn density(&self, direction: Vec3, distance_m: f32) -> f32 {
        let cos = if let Beam::Area = self.beam { direction.dot(self.axis).abs().max(1e-6) } else { 1.0 };
        (distance_m * distance_m + 1e-6) / (self.area_m2 * cos)
    }

    /// Roughly its light on the things around a point.
    pub fn spill_lux(&self, position: Vec3) -> f32 {
        self.intensity_cd * self.beam.steradians() / (2.0 * PI * (self.position.distance_squared(position) + 100.0))
    }
}

/// Each vertex's lamp, one over its chance, and the worth of them all in lux. `u` is uniform in 0..1.
#[inline(always)]
pub fn choose<S: Simd>(lamps: &[Lantern], position: V3<S>, highlight: &Highlight<S>, u: F<S>) -> (U<S>, F<S>, F<S>) {
    draw(
        lamps,
        u,
        #[inline(always)]
        |lamp| lamp.worth(position, highlight),
    )
}

/// The same for the haze along each ray.
#[inline(always)]
pub fn choose_along<S: Simd>(
    lamps: &[Lantern],
    origin: V3<S>,
    direction: V3<S>,
    length_m: F<S>,
    u: F<S>,
) -> (U<S>, F<S>) {
    let (chosen, rarity, _) = draw(
        lamps,
        u,
        #[inline(always)]
        |lamp| {
            let (_, miss_m, [from, to]) = lamp.pass(origin, direction, length_m);
            (to - from).max(0.0) / miss_m * (lamp.intensity_cd * lamp.beam.steradians())
        },
    );
    (chosen, rarity)
}

#[inline(always)]
fn draw<S: Simd>(lamps: &[Lantern], u: F<S>, worth: impl Fn(&Lantern) -> F<S>) -> (U<S>, F<S>, F<S>) {
    let mut total = F::<S>::from(0.0);
    for lamp in lamps {
        total = total + worth(lamp);
    }
    let (target, mut sum, mut chosen, mut chosen_worth) = (u * total, F::from(0.0), U::from(0), F::from(1.0));
    for (number, lamp) in lamps.iter().enumerate() {
        let is_open = sum.lt(target);
        if !is_open.any() {
            break;
        }
        let worth = worth(lamp);
        (chosen, chosen_worth, sum) =
            (U::from(number as u32).when(is_open, chosen), worth.when(is_open, chosen_worth), sum + worth);
    }
    (chosen, total / (chosen_worth + 1e-30), total)
}
