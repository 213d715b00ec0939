//! Noise for shaping clouds.

use glam::{IVec3, Vec2, Vec3};
use rayon::prelude::*;

use crate::math::{lerp, smoothstep};
use crate::sampling::Random;
use crate::simd::{F, Simd, U, V3};

/// Smooth values between 0 and 1 that vary over one unit and repeat after `period`.
pub fn value_noise(p: Vec2, period: i32, seed: u32) -> f32 {
    let corner = p.floor();
    let at = |x: f32, y: f32| {
        let wrap = |v: f32| (v as i32).rem_euclid(period) as u32;
        Random::keyed([seed, wrap(corner.x + x), wrap(corner.y + y)]).between(0.0, 1.0)
    };
    let [u, v] = (p - corner).to_array().map(|t| smoothstep(0.0, 1.0, t));
    lerp(lerp(at(0.0, 0.0), at(1.0, 0.0), u), lerp(at(0.0, 1.0), at(1.0, 1.0), u), v)
}

/// A repeating cube of rounded lumps with sharp creases between them: two octaves of Worley's cellular noise
/// (SIGGRAPH 1996). It is 0 at a lump's heart and 1 in the deepest crease.
pub struct Billows {
    /// Each texel beside its neighbour in y, so that one 32-bit read brings a square of four.
    pairs: Vec<u16>,
}

const SIDE: i32 = 64;

impl Billows {
    /// Texels along the cube's edge.
    pub const PERIOD: f32 = SIDE as f32;
    /// Texels across one of the larger lumps.
    pub const LUMP: f32 = Self::PERIOD / 5.0;

    pub fn new() -> Self {
        let (large, small) = (Lumps::new(5), Lumps::new(11));
        let texel = |i: i32| {
            let p = IVec3::new(i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)).as_vec3() / Self::PERIOD;
            ((0.74 * large.at(p) + 0.34 * small.at(p)).min(1.0) * 255.0 + 0.5) as u8
        };
        let texels: Vec<u8> = (0..SIDE * SIDE * SIDE).into_par_iter().map(texel).collect();
        let at = |x: i32, y: i32, z: i32| u16::from(texels[((z % SIDE * SIDE + y % SIDE) * SIDE + x % SIDE) as usize]);
        let rows = (0..=SIDE).flat_map(|z| (0..SIDE).map(move |y| (y, z)));
        Self { pairs: rows.flat_map(|(y, z)| (0..=SIDE).map(move |x| at(x, y, z) | at(x, y + 1, z) << 8)).collect() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.pairs[..])
    }

    /// `p` is in texels.
    #[inline(always)]
    pub fn at<S: Simd>(&self, p: V3<S>) -> F<S> {
        const ROW: u32 = SIDE as u32 + 1;
        const MASK: u32 = SIDE as u32 - 1;
        let corner = V3 { x: p.x.floor(), y: p.y.floor(), z: p.z.floor() };
        let t = p - corner;
        let index =
            (((corner.z.int() & MASK) << SIDE.ilog2()) + (corner.y.int() & MASK)) * ROW + (corner.x.int() & MASK);
        let near = bilinear(U::gather(&self.pairs, index), t);
        let far = bilinear(U::gather(&self.pairs, index + ROW * SIDE as u32), t);
        near.lerp(far, t.z) * (1.0 / 255.0)
    }
}

#[inline(always)]
fn bilinear<S: Simd>(square: U<S>, t: V3<S>) -> F<S> {
    let left = (square & 255).float().lerp(((square >> 8) & 255).float(), t.y);
    left.lerp(((square >> 16) & 255).float().lerp((square >> 24).float(), t.y), t.x)
}

/// One lump of random size in each cell of a repeating grid.
struct Lumps {
    cells: i32,
    /// For each cell, the centres and the inverse squared radii of the lumps in and around it.
    near: Vec<[[f32; 27]; 4]>,
}

impl Lumps {
    fn new(cells: i32) -> Self {
        let unpack = |i: i32, side: i32| IVec3::new(i % side, i / side % side, i / (side * side));
        let lump = |cell: IVec3| {
            let [x, y, z] = cell.rem_euclid(IVec3::splat(cells)).as_uvec3().to_array();
            let mut random = Random::keyed([cells as u32, x, y, z]);
            let centre = cell.as_vec3() + Vec3::from([(); 3].map(|()| random.between(0.0, 1.0)));
            let radius = random.between(0.7, 1.05);
            centre.extend(1.0 / (radius * radius))
        };
        let around = |i| {
            let lumps: [_; 27] = std::array::from_fn(|n| lump(unpack(i, cells) + unpack(n as i32, 3) - 1));
            std::array::from_fn(|part| lumps.map(|lump| lump[part]))
        };
        Self { cells, near: (0..cells * cells * cells).map(around).collect() }
    }

    fn at(&self, p: Vec3) -> f32 {
        let p = p * self.cells as f32;
        let cell = p.as_ivec3();
        let [x, y, z, scale] = &self.near[((cell.z * self.cells + cell.y) * self.cells + cell.x) as usize];
        (0..27).map(|n| p.distance_squared(Vec3::new(x[n], y[n], z[n])) * scale[n]).fold(1.0, f32::min)
    }
}
