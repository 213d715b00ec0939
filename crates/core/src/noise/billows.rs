//! Rounded lumps with sharp creases between them: two octaves of Worley's cellular noise (SIGGRAPH 1996).

use glam::{IVec3, Vec3};

use super::Cube;
use super::cube::unpack;
use crate::sampling::Random;

/// Of the larger lumps, along the cube's edge.
pub const LUMPS: i32 = 5;

/// It shares no factor with the larger count, so the two grids line up only once in the cube.
const SMALL_LUMPS: i32 = 11;
/// These and the radii were chosen by eye.
const LARGE_WEIGHT: f32 = 0.74;
const SMALL_WEIGHT: f32 = 0.34;
const RADIUS_CELLS: [f32; 2] = [0.7, 1.05];

/// 0 at a lump's heart and 1 in the deepest crease.
pub fn cube() -> Cube {
    let (large, small) = (Worley::new(LUMPS), Worley::new(SMALL_LUMPS));
    Cube::new(&Cube::sample(|p| LARGE_WEIGHT * large.at(p) + SMALL_WEIGHT * small.at(p)))
}

/// One lump of random size in each cell of a repeating grid.
struct Worley {
    cells: i32,
    /// For each cell, the centres and the inverse squared radii of the lumps in and around it.
    near: Vec<[[f32; 27]; 4]>,
}

impl Worley {
    fn new(cells: i32) -> Self {
        let lump = |cell: IVec3| {
            let [x, y, z] = cell.rem_euclid(IVec3::splat(cells)).as_uvec3().to_array();
            let mut random = Random::keyed([cells as u32, x, y, z]);
            let centre = cell.as_vec3() + Vec3::from([(); 3].map(|()| random.between(0.0, 1.0)));
            let radius = random.between(RADIUS_CELLS[0], RADIUS_CELLS[1]);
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
