//! A shape for a cloud to take: the inside of a mesh or of a grid's voxels.
//!
//! Whatever the outside cannot reach counts as inside, so overlapping parts and faces that are wound the wrong way do no harm.

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::distance::signed_distances;

use crate::geometry::model::Model;
use crate::volume::grid::{Grid, cube_points};

/// Cells along the shape's longest side, and around it on each.
pub const CELLS: f32 = 112.0;
const PADDING: i32 = 8;
/// Of a grid's peak. Thinner voxels are outside.
const LEAST_SHARE: f32 = 0.08;

/// Its longest side is 1, and the origin is under its middle.
#[derive(Serialize)]
pub struct Solid {
    pub size: Vec3,
    /// Stands for the cells when a solid is hashed or compared.
    digest: [u8; 32],
    #[serde(skip)]
    cells: IVec3,
    #[serde(skip)]
    is_inside: Vec<bool>,
}

/// To a solid's surface.
pub struct SignedDistances<'a> {
    solid: &'a Solid,
    in_cells: Vec<f32>,
}

/// The cells that a surface passes through.
struct Lattice {
    low: DVec3,
    per_cell: f64,
    size: Vec3,
    cells: IVec3,
    is_marked: Vec<bool>,
}

fn index(cells: IVec3, cell: IVec3) -> usize {
    ((cell.z * cells.y + cell.y) * cells.x + cell.x) as usize
}

impl Lattice {
    /// `None` if the points have no extent.
    fn around(points: impl Iterator<Item = DVec3>) -> Option<Self> {
        let [low, high] = points.fold([DVec3::MAX, DVec3::MIN], |[low, high], p| [low.min(p), high.max(p)]);
        let longest = Some((high - low).max_element()).filter(|longest| longest.is_normal() && *longest > 0.0)?;
        let size = ((high - low) / longest).as_vec3().max(Vec3::splat(1.0 / CELLS));
        let cells = (size * CELLS).ceil().as_ivec3() + 2 * PADDING + 1;
        let is_marked = vec![false; cells.element_product() as usize];
        Some(Self { low, per_cell: longest / f64::from(CELLS), size, cells, is_marked })
    }

    fn mark(&mut self, point: DVec3) {
        let cell = ((point - self.low) / self.per_cell).round().as_ivec3() + PADDING;
        self.is_marked[index(self.cells, cell.clamp(IVec3::ONE, self.cells - 2))] = true;
    }

    /// Along a line of this length, so that no cell is skipped.
    fn steps(&self, length: f64) -> i32 {
        (2.0 * length / self.per_cell) as i32 + 1
    }

    fn filled(self) -> Solid {
        let Self { size, cells, is_marked, .. } = self;
        let (mut is_inside, mut front) = (vec![true; is_marked.len()], vec![IVec3::ZERO]);
        while let Some(cell) = front.pop() {
            for next in IVec3::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]) {
                let is_open = next.min_element() >= 0 && next.cmplt(cells).all() && !is_marked[index(cells, next)];
                if is_open && std::mem::take(&mut is_inside[index(cells, next)]) {
                    front.push(next);
                }
            }
        }
        Solid { size, digest: blake3::hash(bytemuck::cast_slice(&is_inside)).into(), cells, is_inside }
    }
}

impl Solid {
    /// At rest. `None` if it has no triangle with any size.
    pub fn of_model(model: &Model) -> Option<Self> {
        let pose = &model.pose(Default::default());
        let primitives = model.nodes.iter().enumerate().flat_map(|(number, node)| {
            node.primitives.iter().map(move |primitive| (pose.model_from_mesh(number, primitive), primitive))
        });
        let triangles = primitives.flat_map(|(place, primitive)| {
            let geometry = &primitive.mesh.geometry;
            let corners = (0..geometry.triangles.len()).map(|triangle| geometry.corners(triangle));
            corners.map(move |corners| corners.map(|corner| place.transform_point3(corner.as_dvec3())))
        });
        let mut lattice = Lattice::around(triangles.clone().flatten())?;
        for [a, b, c] in triangles {
            let rows = lattice.steps(a.distance(b).max(a.distance(c)));
            for share in (0..=rows).map(|row| f64::from(row) / f64::from(rows)) {
                let (from, to) = (a.lerp(b, share), a.lerp(c, share));
                let steps = lattice.steps(from.distance(to));
                (0..=steps).for_each(|step| lattice.mark(from.lerp(to, f64::from(step) / f64::from(steps))));
            }
        }
        Some(lattice.filled())
    }

    /// `None` if it is empty.
    pub fn of_grid(grid: &Grid) -> Option<Self> {
        let (least, own_from_index) = (LEAST_SHARE * grid.peak(), grid.own_from_index());
        let voxels = grid.bricks().iter().flat_map(|brick| brick.above(least)).map(|voxel| (voxel, 1));
        let tiles = grid.tiles().iter().filter(|tile| tile.value > least).map(|tile| (tile.corner.into(), tile.side));
        let cubes = || voxels.clone().chain(tiles.clone());
        let points = |(corner, side): (IVec3, i32), steps: i32| {
            let index = move |step: IVec3| (step * side).as_dvec3() / f64::from(steps) + corner.as_dvec3() - 0.5;
            cube_points(steps + 1).map(move |step| own_from_index.transform_point3(index(step)))
        };
        let mut lattice = Lattice::around(cubes().flat_map(|cube| points(cube, 1)))?;
        let voxel = (0..3).map(|axis| own_from_index.matrix3.col(axis).length()).fold(0.0, f64::max);
        for cube in cubes() {
            points(cube, lattice.steps(voxel * f64::from(cube.1))).for_each(|point| lattice.mark(point));
        }
        Some(lattice.filled())
    }

    pub fn width(&self) -> f32 {
        self.size.xz().max_element()
    }

    pub fn distances(&self) -> SignedDistances<'_> {
        SignedDistances {
            solid: self,
            in_cells: signed_distances(&self.is_inside, &self.cells.to_array().map(|side| side as usize)),
        }
    }
}

impl SignedDistances<'_> {
    /// Negative inside.
    pub fn at(&self, p: Vec3) -> f32 {
        let &Solid { size, cells, .. } = self.solid;
        let at = (p + (size / 2.0).with_y(0.0)) * CELLS + PADDING as f32;
        let held = at.clamp(Vec3::ZERO, cells.as_vec3() - 1.001);
        let part = |step: IVec3| {
            let weight = (1.0 - (step.as_vec3() - held.fract()).abs()).element_product();
            weight * self.in_cells[index(cells, held.as_ivec3() + step)]
        };
        (cube_points(2).map(part).sum::<f32>() + at.distance(held)) / CELLS
    }
}

impl PartialEq for Solid {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.digest) == (other.size, other.digest)
    }
}

impl std::fmt::Debug for Solid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Solid({}, {})", self.size, blake3::Hash::from(self.digest))
    }
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;

    #[test]
    fn a_hollow_ball_of_voxels_is_a_solid_one() {
        let shell = |p: IVec3| f32::from((17.0..20.0).contains(&(p.as_vec3() - 24.0).length()));
        let values: Vec<f32> = cube_points(48).map(shell).collect();
        let ball = Solid::of_grid(&Grid::dense([48; 3], DAffine3::from_translation(DVec3::X * 90.0), &values)).unwrap();
        for offset in [Vec3::ZERO, Vec3::X * 0.3, Vec3::new(0.0, -0.5, 0.2), Vec3::Y * 2.0] {
            let found = ball.distances().at(Vec3::Y * 0.5 + offset);
            assert!((found - (offset.length() - 0.5)).abs() < 0.025, "{found} at {offset}");
        }
        assert!(Solid::of_grid(&Grid::dense([8; 3], DAffine3::IDENTITY, &[0.0; 512])).is_none());
    }
}
