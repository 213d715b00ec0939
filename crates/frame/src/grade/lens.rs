//! Drops and frost on the front of the lens. Both are far out of focus, and show a blur of the picture itself.

use glam::{DVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::math::{lerp, smoothstep};
use welkin_core::noise::smooth::{Fbm, Place, hash_cell, perlin};
use welkin_core::sampling::key;

/// Lengths here are in the image's widths, from its centre, with y down.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LensWeather {
    /// Both from 0 to 1.
    pub drops: f32,
    pub frost: f32,
    /// Multiplies the size of the drops and the crystals.
    pub size: f32,
    pub seed: u32,
    pub is_in_beauty: bool,
    /// Shot time.
    pub time_s: f64,
}

/// Drops of one size. Each cell holds one after another.
struct DropClass {
    cell: Vec2,
    radius: f32,
    life_s: f64,
    /// The share of the cells that have one at the most.
    share: f32,
    /// The share of its cell's height that it slides down before it is gone.
    slide: f32,
}

const CLASSES: [DropClass; 3] = [
    DropClass { cell: Vec2::new(0.034, 0.034), radius: 0.0075, life_s: 14.0, share: 0.45, slide: 0.0 },
    DropClass { cell: Vec2::new(0.085, 0.085), radius: 0.017, life_s: 9.0, share: 0.55, slide: 0.0 },
    DropClass { cell: Vec2::new(0.16, 0.42), radius: 0.03, life_s: 5.0, share: 0.7, slide: 0.75 },
];

/// The picture at half its size, a quarter, and so on.
struct Blurs(Vec<(usize, Vec<Vec3>)>);

impl Blurs {
    fn new(pixels: &[Vec3], width: usize) -> Self {
        let halved = |(width, pixels): (usize, &[Vec3])| {
            let (height, half) = (pixels.len() / width, width.div_ceil(2));
            let texel = |i: usize| {
                let tap = |at: usize, step: usize, end: usize| (2 * at + step).saturating_sub(1).min(end - 1);
                let taps = (0..16).map(|n| (n % 4, n / 4));
                let weight = |step: usize| [0.125, 0.375, 0.375, 0.125][step];
                taps.map(|(x, y)| {
                    pixels[tap(i / half, y, height) * width + tap(i % half, x, width)] * (weight(x) * weight(y))
                })
                .sum()
            };
            (half, (0..half * height.div_ceil(2)).into_par_iter().map(texel).collect::<Vec<Vec3>>())
        };
        Self(
            std::iter::successors(Some(halved((width, pixels))), |(width, pixels)| {
                (*width > 2).then(|| halved((*width, pixels)))
            })
            .collect(),
        )
    }

    /// Beyond the picture's edges it is mirrored.
    fn at(&self, place: Vec2, blur: f32) -> Vec3 {
        let (width, pixels) =
            self.0.iter().find(|level| level.0 as f32 * blur <= 1.0).unwrap_or(&self.0[self.0.len() - 1]);
        let size = Vec2::new(*width as f32, (pixels.len() / width) as f32);
        let folded = size - ((place * size.x + size / 2.0).rem_euclid(2.0 * size) - size).abs();
        let at = (folded - 0.5).clamp(Vec2::ZERO, size - 1.0);
        let texel = |step: Vec2| (at + step).min(size - 1.0).as_uvec2();
        let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(texel)
            .map(|at| pixels[at.y as usize * width + at.x as usize]);
        a.lerp(b, at.x.fract()).lerp(c.lerp(d, at.x.fract()), at.y.fract())
    }
}

impl LensWeather {
    /// For each pixel: its light, premultiplied, and its opacity.
    pub(super) fn layer(&self, pixels: &[Vec3], width: usize) -> Vec<Vec4> {
        let (blurs, size) = (Blurs::new(pixels, width), Vec2::new(width as f32, (pixels.len() / width) as f32));
        let pixel = |i: usize| {
            let place = (Vec2::new((i % width) as f32, (i / width) as f32) + 0.5 - size / 2.0) / size.x;
            let drops = (0..).zip(&CLASSES).filter_map(|(number, class)| self.drop(number, class, place, &blurs));
            drops
                .chain(self.frosting(place, size / size.x / 2.0, &blurs))
                .fold(Vec4::ZERO, |under, over| over + under * (1.0 - over.w))
        };
        (0..pixels.len()).into_par_iter().map(pixel).collect()
    }

    /// A drop is a small lens, which shows a wide view upside down.
    fn drop(&self, number: u32, class: &DropClass, place: Vec2, blurs: &Blurs) -> Option<Vec4> {
        /// The reach of that view, and the share of a drop's radius over which it is blurred.
        const VIEW: f32 = 0.13;
        const SOFT_EDGE: f32 = 0.4;
        const RIM_SHADE: f32 = 0.35;

        let (seed, in_cells) = (key([self.seed, number]), place / (class.cell * self.size));
        // Each column starts at a height of its own.
        let column = in_cells.x.floor() as i32 as u32;
        let in_cells = in_cells + Vec2::Y * hash_cell([column, 0], !seed).x;
        let cell = [column, in_cells.y.floor() as i32 as u32];
        let lives = self.time_s / class.life_s + f64::from(hash_cell(cell, seed).x);
        let (age, seed) = ((lives - lives.floor()) as f32, key([seed, lives.floor() as i64 as u32]));
        let (luck, shape) = (hash_cell(cell, seed), hash_cell(cell, !seed));
        let presence = smoothstep(0.0, 0.03, self.drops * class.share - luck.z)
            * smoothstep(0.0, 0.008, age)
            * smoothstep(1.0, 0.8, age);
        if presence == 0.0 {
            return None;
        }
        let (radius, slid) = (class.radius * lerp(0.45, 1.0, shape.x * shape.x), class.slide * age * age * age);
        let room = class.cell - 2.0 * Vec2::new(1.3, 1.7) * radius;
        let centre = room * Vec2::new(luck.x - 0.5, lerp(luck.y - 0.5, -0.5, class.slide) + slid);
        let offset = ((in_cells.fract_gl() - 0.5) * class.cell - centre)
            / (radius * Vec2::new(1.0, 1.0 + 0.15 * shape.y + 0.3 * slid));
        let out = offset.length() * (1.0 + 0.2 * perlin((0.6 * offset + 50.0 * shape.z).as_dvec2(), seed).value.get());
        let opacity = presence * smoothstep(1.0, 1.0 - SOFT_EDGE, out);
        let light = blurs.at(place - offset * (VIEW * (0.5 + 0.5 * out * out)), 0.012);
        Some((light * (1.0 - RIM_SHADE * smoothstep(0.4, 1.0, out))).extend(1.0) * opacity)
    }

    /// Ferns of ice creep in from the edges, which are at `corner`.
    fn frosting(&self, place: Vec2, corner: Vec2, blurs: &Blurs) -> Option<Vec4> {
        const FRONT: Fbm = Fbm { width_m: 0.2, octaves: 5, gain: 0.62 };
        const FERNS: Fbm = Fbm { width_m: 0.02, octaves: 3, gain: 0.8 };
        const FERN_CELL: f32 = 0.09;

        let inset = (1.0 - (place / corner).length() * 0.72).max(0.0);
        if self.frost == 0.0 || inset > 1.3 * self.frost + 0.3 {
            return None;
        }
        let own = (place / self.size).as_dvec2();
        let front = FRONT.at(Place::at(own), 0.0.into(), self.seed);
        // Each fern has a direction of its own, along which its needles lie.
        let fern = (own / f64::from(FERN_CELL) + 0.12 * front.slope.get().as_dvec2()).floor().as_ivec2().as_uvec2();
        let axis = DVec2::from_angle(f64::from(std::f32::consts::TAU * hash_cell(fern.into(), self.seed).x));
        let needles = FERNS.at(Place::at(own.rotate(axis) * DVec2::new(0.35, 1.6)), 0.0.into(), !self.seed);
        let depth = 1.3 * self.frost - 0.15 - inset + 0.2 * front.value.get() + 0.09 * needles.value.get();
        let (opacity, thickness) =
            (smoothstep(0.0, 0.16, depth) * (8.0 * self.frost).min(1.0), smoothstep(0.0, 0.6, depth));
        let seen = blurs
            .at(place + 0.004 * needles.slope.get(), 0.015)
            .lerp(blurs.at(place / 2.0, 0.25) * 1.3, 0.3 + 0.55 * thickness);
        Some((seen * (1.0 + 0.22 * needles.value.get()).max(0.0)).extend(1.0) * opacity)
    }
}
