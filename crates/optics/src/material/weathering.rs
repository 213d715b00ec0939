//! What the weather has left in the open, and where the user keeps it off.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::noise::smooth::Place;
use welkin_core::simd::{F, Scalar, Simd, V2, V3};
use welkin_core::zone::Patchwork;

use super::GOLDEN_TURNS;
use super::trails::Trails;

/// Rain and snow, where a pair holds one value for each.
pub const RAIN: usize = 0;
pub const SNOW: usize = 1;

/// How far gusts and eddies turn each from its mean fall, as a tangent.
const SCATTER: [f32; 2] = [0.13, 0.4];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Weathering {
    /// The wetness and the snow's cover, from 0 to 1.
    pub amounts: [f32; 2],
    pub puddles: f32,
    pub snow_depth_m: f32,
    /// For each metre that they fell, the way back to where the rain and the snow came from.
    pub slants: [Vec2; 2],
    /// What falls now.
    pub rain_mm_h: f32,
    /// Shot time.
    pub time_s: f64,
    pub masks: Vec<Mask>,
    /// Where regions or showers make places differ: the wetness, the cover and the depth in each. Those above are then the highest.
    pub map: Option<Patchwork<3>>,
    pub trails: Trails,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum MaskShape {
    Ellipse,
    Rectangle,
    /// Full at its own −Z end and beyond, and nothing at the other.
    Gradient,
}

/// A shape that is projected down.
#[derive(Clone, Debug, Serialize)]
pub struct Mask {
    pub outline: MaskShape,
    pub centre_m: DVec2,
    pub size_m: Vec2,
    /// Its own x axis.
    pub axis: Vec2,
    pub softness_m: f32,
    pub ceiling_m: Option<f64>,
    /// The most wetness and snow within it.
    pub caps: [f32; 2],
}

impl Mask {
    #[inline(always)]
    fn share<S: Simd>(&self, origin_m: DVec3, position_m: V3<S>) -> F<S> {
        let offset = position_m.xz() + (origin_m.xz() - self.centre_m).as_vec2();
        let (own, reach) = (V2::new(offset.dot(self.axis), offset.dot(self.axis.perp())), self.size_m / 2.0);
        let (outside_m, softness_m) = match self.outline {
            MaskShape::Gradient => (own.y + reach.y, self.size_m.y),
            MaskShape::Rectangle => ((own.x.abs() - reach.x).max(own.y.abs() - reach.y), self.softness_m),
            MaskShape::Ellipse => ((own.times(1.0 / reach).length() - 1.0) * reach.min_element(), self.softness_m),
        };
        let share = (1.0 - outside_m * (1.0 / softness_m.max(1e-4))).eased();
        let ceiling_m = self.ceiling_m.map_or(f32::MAX, |ceiling_m| (ceiling_m - origin_m.y) as f32);
        share.when(!position_m.y.gt(ceiling_m), 0.0)
    }
}

impl Weathering {
    pub fn is_dry(&self) -> bool {
        self.amounts == [0.0; 2] && self.puddles == 0.0
    }

    /// In the open, with no masks.
    pub fn amounts_at(&self, p_m: DVec3) -> [f32; 2] {
        self.map.as_ref().map_or(self.amounts, |map| Vec3::from(map.at(p_m.xz().as_vec2())).xy().into())
    }

    pub fn snow_depth_at_m(&self, p_m: DVec3) -> f32 {
        self.map.as_ref().map_or(self.snow_depth_m, |map| map.at(p_m.xz().as_vec2())[2])
    }

    /// The map's and the masks' caps on wetness and snow.
    #[inline(always)]
    pub fn caps<S: Simd>(&self, origin_m: DVec3, position_m: V3<S>) -> [F<S>; 2] {
        let mut caps = [F::from(1.0); 2];
        if let Some(map) = &self.map {
            [caps[RAIN], caps[SNOW], _] = map.read(position_m.xz() + origin_m.xz().as_vec2());
        }
        for mask in &self.masks {
            let share = mask.share(origin_m, position_m);
            for (cap, own) in caps.iter_mut().zip(mask.caps) {
                *cap = cap.min(share * (own - 1.0) + 1.0);
            }
        }
        caps
    }

    pub fn caps_at(&self, p_m: DVec3) -> [f32; 2] {
        self.caps::<Scalar>(p_m, V3::splat(0.0)).map(F::get)
    }

    /// Toward where the rain and the snow on a place came from. Shelter is one ray that way. The direction is a noise
    /// of the place, not a random number, so it frays a shelter's edge and streaks a wall without adding variance.
    #[inline(always)]
    pub fn sources<S: Simd>(&self, place_m: Place<S>, up: V3<S>) -> [V3<S>; 2] {
        const FRAY_WIDTHS_M: [f32; 2] = [0.045, 0.4];
        /// Brings the sum of the two gradients to within about 1 of zero.
        const FRAY_GAIN: f32 = 0.35;

        let mut stray = V2::splat(0.0);
        for width_m in FRAY_WIDTHS_M {
            stray = stray + place_m.over(width_m).square().perlin(31).slope * FRAY_GAIN;
        }
        [strayed(self.slants[RAIN], RAIN, stray, up), strayed(self.slants[SNOW], SNOW, stray, up)]
    }
}

#[inline(always)]
fn strayed<S: Simd>(slant: Vec2, kind: usize, stray: V2<S>, up: V3<S>) -> V3<S> {
    (up + (stray * SCATTER[kind] + slant).level()).normalize()
}

/// `stray` lies within about 1 of zero.
pub fn source(slant: Vec2, kind: usize, stray: Vec2, up: Vec3) -> Vec3 {
    strayed::<Scalar>(slant, kind, stray.into(), up.into()).get()
}

/// Points that fill the unit disc evenly.
pub fn strays(count: u32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |i| {
        welkin_core::math::sin_cos_turns(i as f32 * GOLDEN_TURNS) * ((i as f32 + 0.5) / count as f32).sqrt()
    })
}
