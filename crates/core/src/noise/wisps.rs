//! Smooth noise drawn out into strands and curls, as eddies draw out smoke: octaves of Perlin's gradient noise,
//! carried along a flow without divergence (after Bridson et al., "Curl-noise for procedural fluid flow", 2007).

use glam::{IVec3, Vec3};

use super::cube::unpack;
use super::{Cube, standardise};
use crate::sampling::Random;

/// Standard deviations kept either side of the mean.
pub const LIMIT: f32 = 3.2;

/// Cells along the cube's edge, and weights.
const OCTAVES: [(i32, f32); 3] = [(5, 1.0), (11, 0.62), (21, 0.34)];

/// Of the flow's potential, along the cube's edge.
const FLOW_CELLS: i32 = 7;

const FLOW_STEPS: usize = 4;
/// In the cube's edges.
const FLOW_STEP: f32 = 0.016;

pub fn cube() -> Cube {
    let octaves = OCTAVES.map(|(cells, weight)| (VectorGrid::random(cells), weight));
    let flow = VectorGrid::random(FLOW_CELLS).refined().curl();
    let mut samples = Cube::sample(|mut p| {
        for _ in 0..FLOW_STEPS {
            p += flow.blend(p, |velocity, _| velocity) * FLOW_STEP;
        }
        octaves.iter().map(|(lattice, weight)| lattice.blend(p, Vec3::dot) * weight).sum()
    });
    standardise(&mut samples);
    samples.iter_mut().for_each(|sample| *sample = 0.5 + *sample / (2.0 * LIMIT));
    Cube::new(&samples)
}

/// Vectors on a grid that repeats over the unit cube.
struct VectorGrid {
    cells: i32,
    vectors: Vec<Vec3>,
}

impl VectorGrid {
    fn new(cells: i32, vector: impl Fn(IVec3) -> Vec3) -> Self {
        Self { cells, vectors: (0..cells * cells * cells).map(|i| vector(unpack(i, cells))).collect() }
    }

    fn random(cells: i32) -> Self {
        Self::new(cells, |cell| {
            let mut random = Random::keyed([cells as u32, cell.x as u32, cell.y as u32, cell.z as u32]);
            Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0)))
        })
    }

    fn refined(&self) -> Self {
        let cells = 3 * self.cells;
        Self::new(cells, |cell| self.blend(cell.as_vec3() / cells as f32, |vector, _| vector))
    }

    fn curl(&self) -> Self {
        Self::new(self.cells, |cell| {
            let at = |cell: IVec3| {
                let IVec3 { x, y, z } = cell.rem_euclid(IVec3::splat(self.cells));
                self.vectors[((z * self.cells + y) * self.cells + x) as usize]
            };
            IVec3::AXES.iter().map(|&axis| axis.as_vec3().cross(at(cell + axis) - at(cell - axis))).sum()
        })
    }

    /// Interpolates smoothly what `term` makes of each corner's vector and of the offset from that corner.
    fn blend<T>(&self, p: Vec3, term: impl Fn(Vec3, Vec3) -> T) -> T
    where
        T: std::iter::Sum + std::ops::Mul<f32, Output = T>,
    {
        // Adding whole periods lets truncation stand for a slow floor.
        let p = (p + 2.0) * self.cells as f32;
        let (cell, t) = (p.as_ivec3() % self.cells, p - p.as_ivec3().as_vec3());
        let (places, eased) = ([cell, (cell + 1) % self.cells], t * t * (3.0 - 2.0 * t));
        let weights = [1.0 - eased, eased];
        let corner = |i: usize| {
            let [x, y, z] = [i & 1, i >> 1 & 1, i >> 2];
            let vector = self.vectors[((places[z].z * self.cells + places[y].y) * self.cells + places[x].x) as usize];
            term(vector, t - Vec3::new(x as f32, y as f32, z as f32)) * (weights[x].x * weights[y].y * weights[z].z)
        };
        (0..8).map(corner).sum()
    }
}
