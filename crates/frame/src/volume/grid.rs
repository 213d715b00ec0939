//! A sparse voxel grid: only the bricks that hold something, and cubes of one value.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, IVec3};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// Voxels along a brick's edge.
pub const BRICK: usize = 8;
pub const BRICK_VOXELS: usize = BRICK * BRICK * BRICK;

/// 4 GiB of values. A bake that holds this many is still within reach of a gather's 31-bit index.
pub const MAX_BRICKS: usize = 1 << 21;

/// Along each axis. At this distance f32 still resolves an eighth of a voxel.
pub const MAX_SPAN: i32 = 1 << 20;

/// What a large tile costs to bake: a brick for each of its faces, edges and corners, and one for its inside.
const BRICKS_PER_TILE: usize = 27;

/// Densities at the whole-number points of an index space, trilinear between them and 0 wherever none is given.
#[derive(Serialize)]
pub struct Grid {
    /// To the metres of the grid's own space, before any key moves it.
    own_from_index: DAffine3,
    /// Stands for the values when a frame is hashed.
    digest: [u8; 32],
    #[serde(skip)]
    blocks: Blocks,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Brick {
    /// A multiple of `BRICK`.
    pub corner: [i32; 3],
    /// With x fastest and z slowest.
    pub values: [f32; BRICK_VOXELS],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    /// A multiple of `side`.
    pub corner: [i32; 3],
    /// A power of two, from `BRICK` up.
    pub side: i32,
    pub value: f32,
}

/// A grid that is being filled. Blocks must not overlap, and their values must be finite and not negative.
#[derive(Default)]
pub struct Blocks {
    bricks: Vec<Brick>,
    tiles: Vec<Tile>,
    bounds: Option<[IVec3; 2]>,
    peak: f32,
    /// In bricks.
    cost: usize,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TooLarge {
    #[error("its voxels take more than the limit of {MAX_BRICKS} blocks of 8×8×8")]
    Count,
    #[error("its voxels are spread over more than the limit of {MAX_SPAN} along an axis")]
    Span,
}

impl Blocks {
    /// A brick of zeros is dropped, and one of a single value becomes a tile.
    pub fn add_brick(&mut self, brick: &Brick) -> Result<(), TooLarge> {
        // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
        let bits = brick.values.iter().map(|value| value.abs().to_bits());
        let (least, most) = bits.fold((u32::MAX, 0), |(least, most), bits| (least.min(bits), most.max(bits)));
        if least == most {
            return self.add_tile(Tile { corner: brick.corner, side: BRICK as i32, value: f32::from_bits(most) });
        }
        let whole = cube(brick.corner, BRICK as i32);
        let is_inside = self.bounds.is_some_and(|bounds| union(bounds, whole) == bounds);
        let tight = if is_inside { None } else { brick.above(0.0).map(|voxel| [voxel; 2]).reduce(union) };
        self.grow(tight.unwrap_or(whole), f32::from_bits(most), 1)?;
        self.bricks.push(*brick);
        Ok(())
    }

    pub fn add_tile(&mut self, tile: Tile) -> Result<(), TooLarge> {
        if tile.value > 0.0 {
            let cost = if tile.side == BRICK as i32 { 1 } else { BRICKS_PER_TILE };
            self.grow(cube(tile.corner, tile.side), tile.value, cost)?;
            self.tiles.push(tile);
        }
        Ok(())
    }

    /// Up to `BRICK` whole slices of a dense grid, from the slice at `z`, with x fastest.
    pub fn add_slices(&mut self, [nx, ny]: [usize; 2], z: usize, slices: &[f32]) -> Result<(), TooLarge> {
        for (y, x) in (0..ny).step_by(BRICK).flat_map(|y| (0..nx).step_by(BRICK).map(move |x| (y, x))) {
            let mut brick = Brick { corner: [x, y, z].map(|index| index as i32), values: [0.0; BRICK_VOXELS] };
            for (out, slice) in brick.values.chunks_mut(BRICK * BRICK).zip(slices.chunks(nx * ny)) {
                for (out, row) in out.as_chunks_mut::<BRICK>().0.iter_mut().zip(slice[y * nx..].chunks(nx)) {
                    match row[x..].first_chunk() {
                        Some(whole) => *out = *whole,
                        None => out[..nx - x].copy_from_slice(&row[x..]),
                    }
                }
            }
            self.add_brick(&brick)?;
        }
        Ok(())
    }

    fn grow(&mut self, by: [IVec3; 2], peak: f32, cost: usize) -> Result<(), TooLarge> {
        let [min, max] = self.bounds.map_or(by, |bounds| union(bounds, by));
        (self.bounds, self.peak, self.cost) = (Some([min, max]), self.peak.max(peak), self.cost + cost);
        if self.cost > MAX_BRICKS {
            Err(TooLarge::Count)
        } else if max.saturating_sub(min).max_element() >= MAX_SPAN {
            Err(TooLarge::Span)
        } else {
            Ok(())
        }
    }

    pub fn finish(self, own_from_index: DAffine3) -> Result<Grid, TooLarge> {
        if 8 * self.cost > MAX_BRICKS && self.cost_with_rims() > MAX_BRICKS {
            return Err(TooLarge::Count);
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(&(self.bricks.len() as u64).to_le_bytes());
        hasher.update(bytemuck::cast_slice(&self.bricks)).update(bytemuck::cast_slice(&self.tiles));
        Ok(Grid { own_from_index, digest: hasher.finalize().into(), blocks: self })
    }

    /// Interpolation carries a brick's values into the seven bricks below it, which a bake must hold too.
    fn cost_with_rims(&self) -> usize {
        let small_tiles = self.tiles.iter().filter(|tile| tile.side == BRICK as i32).map(|tile| tile.corner);
        let corners: Vec<_> = self.bricks.iter().map(|brick| brick.corner).chain(small_tiles).collect();
        let below = |&corner| cube_points(2).map(move |step| IVec3::from(corner) - step * BRICK as i32);
        self.cost - corners.len() + corners.iter().flat_map(below).collect::<FxHashSet<_>>().len()
    }
}

impl Brick {
    /// The voxels whose values are higher than this.
    pub fn above(&self, least: f32) -> impl Iterator<Item = IVec3> + Clone {
        let voxels = cube_points(BRICK as i32).zip(&self.values);
        voxels.filter(move |(_, value)| **value > least).map(|(voxel, _)| IVec3::from(self.corner) + voxel)
    }
}

impl Grid {
    /// With the mean of each 2×2×2 voxels.
    pub fn halved(&self) -> Self {
        let (mut blocks, mut bricks) = (Blocks::default(), std::collections::BTreeMap::new());
        let mut add = |corner: [i32; 3], value: &dyn Fn(usize) -> f32| {
            let half = IVec3::from(corner) >> 1_i32;
            let corner = (half & !(BRICK as i32 - 1)).to_array();
            let brick = bricks.entry(corner).or_insert(Brick { corner, values: [0.0; BRICK_VOXELS] });
            for (index, voxel) in cube_points(BRICK as i32).enumerate() {
                let at = (half - IVec3::from(corner) + (voxel >> 1_i32)).as_usizevec3();
                brick.values[(at.z * BRICK + at.y) * BRICK + at.x] += value(index) / 8.0;
            }
        };
        self.bricks().iter().for_each(|brick| add(brick.corner, &|index| brick.values[index]));
        let (small, large): (Vec<&Tile>, Vec<_>) = self.tiles().iter().partition(|tile| tile.side == BRICK as i32);
        small.iter().for_each(|tile| add(tile.corner, &|_| tile.value));
        let halve = |tile: &Tile| Tile { corner: tile.corner.map(|index| index >> 1), side: tile.side / 2, ..*tile };
        let whole = (large.into_iter().try_for_each(|tile| blocks.add_tile(halve(tile))))
            .and_then(|()| bricks.values().try_for_each(|brick| blocks.add_brick(brick)));
        whole
            .and_then(|()| blocks.finish(self.own_from_index * Self::WHOLE_FROM_HALVED))
            .expect("it is smaller than this")
    }

    /// Between their indices.
    pub const WHOLE_FROM_HALVED: DAffine3 =
        DAffine3 { matrix3: glam::DMat3::from_diagonal(glam::DVec3::splat(2.0)), translation: glam::DVec3::splat(0.5) };

    pub fn own_from_index(&self) -> DAffine3 {
        self.own_from_index
    }

    pub fn bricks(&self) -> &[Brick] {
        &self.blocks.bricks
    }

    pub fn tiles(&self) -> &[Tile] {
        &self.blocks.tiles
    }

    /// The lowest and the highest index of the voxels that are not 0, if there are any.
    pub fn bounds(&self) -> Option<[IVec3; 2]> {
        self.blocks.bounds
    }

    pub fn peak(&self) -> f32 {
        self.blocks.peak
    }

    /// Of the voxels that are not 0.
    pub fn count(&self) -> u64 {
        let in_bricks = self.bricks().iter().flat_map(|brick| &brick.values).filter(|value| **value != 0.0).count();
        in_bricks as u64 + self.tiles().iter().map(|tile| (tile.side as u64).pow(3)).sum::<u64>()
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Grid({}, {})", blake3::Hash::from(self.digest), self.own_from_index)
    }
}

/// The points from 0 up to `side` along each axis, with x fastest.
pub fn cube_points(side: i32) -> impl Iterator<Item = IVec3> + Clone {
    (0..side * side * side).map(move |i| IVec3::new(i % side, i / side % side, i / (side * side)))
}

/// The length of a cell's shortest edge, or less if the cell is sheared: no step of one index is shorter.
pub fn cell_m(metres_from_index: &DAffine3) -> f64 {
    // Gershgorin's bound on the largest singular value of the inverse, which is exact when the edges are square.
    let inverse = metres_from_index.matrix3.inverse();
    1.0 / ((inverse * inverse.transpose()).abs() * DVec3::ONE).max_element().sqrt()
}

fn cube(corner: [i32; 3], side: i32) -> [IVec3; 2] {
    [corner.into(), IVec3::from(corner) + (side - 1)]
}

fn union([min, max]: [IVec3; 2], other: [IVec3; 2]) -> [IVec3; 2] {
    [min.min(other[0]), max.max(other[1])]
}

/// Slow and plain, for the tests of readers and bakes.
impl Grid {
    /// `values` run with x fastest and z slowest.
    pub fn dense([nx, ny, _]: [usize; 3], own_from_index: DAffine3, values: &[f32]) -> Self {
        let mut blocks = Blocks::default();
        for (slab, slices) in values.chunks(nx * ny * BRICK).enumerate() {
            blocks.add_slices([nx, ny], slab * BRICK, slices).unwrap();
        }
        blocks.finish(own_from_index).unwrap()
    }

    /// By search, as the judge of faster ways.
    pub fn voxel(&self, index: IVec3) -> f32 {
        let corner = |side: i32| (index & !(side - 1)).to_array();
        let inside = (index & (BRICK as i32 - 1)).as_usizevec3();
        let brick = self.bricks().iter().find(|brick| brick.corner == corner(BRICK as i32));
        let tile = || self.tiles().iter().find(|tile| tile.corner == corner(tile.side)).map_or(0.0, |tile| tile.value);
        brick.map_or_else(tile, |brick| brick.values[(inside.z * BRICK + inside.y) * BRICK + inside.x])
    }

    pub fn interpolated(&self, index: DVec3) -> f64 {
        let weight = |step: IVec3| (1.0 - (step.as_dvec3() - index.fract_gl()).abs()).element_product();
        cube_points(2).map(|step| weight(step) * f64::from(self.voxel(index.floor().as_ivec3() + step))).sum()
    }
}

#[cfg(test)]
mod tests {
    use glam::DMat3;

    use super::*;

    #[test]
    fn only_what_is_filled_is_kept() {
        let value = |p: IVec3| if p.max_element() < 8 { 2.0 } else { f32::from(p == IVec3::new(18, 9, 3)) };
        let grid = Grid::dense([19; 3], DAffine3::IDENTITY, &cube_points(19).map(value).collect::<Vec<_>>());
        assert_eq!((grid.bricks().len(), grid.tiles().len(), grid.count(), grid.peak()), (1, 1, 513, 2.0));
        assert_eq!(grid.bounds(), Some([IVec3::ZERO, IVec3::new(18, 9, 7)]));
        assert!(cube_points(19).all(|p| grid.voxel(p) == value(p)));
    }

    #[test]
    fn a_halved_grid_has_the_means_in_their_places() {
        let value = |p: IVec3| if p.max_element() < 8 { 2.0 } else { (p.x + 2 * p.y + 3 * p.z) as f32 };
        let grid = Grid::dense([20; 3], DAffine3::IDENTITY, &cube_points(20).map(value).collect::<Vec<_>>());
        let halved = grid.halved();
        for p in cube_points(11) {
            let place = halved.own_from_index().transform_point3(p.as_dvec3());
            assert!((f64::from(halved.voxel(p)) - grid.interpolated(place)).abs() < 1e-4, "at {p}");
        }
    }

    #[test]
    fn limits_count_the_span_and_the_rims_of_scattered_blocks() {
        let tiles = |side: i32, pitch: i32| {
            let mut blocks = Blocks::default();
            cube_points(side)
                .try_for_each(|p| blocks.add_tile(Tile { corner: (p * pitch).into(), side: 8, value: 1.0 }))?;
            blocks.finish(DAffine3::IDENTITY).map(drop)
        };
        assert_eq!([tiles(2, MAX_SPAN - 8), tiles(2, MAX_SPAN)], [Ok(()), Err(TooLarge::Span)]);
        assert_eq!([tiles(65, 8), tiles(65, 16)], [Ok(()), Err(TooLarge::Count)]);
    }

    #[test]
    fn a_sheared_cell_is_narrower_than_its_edges() {
        let square = DAffine3::from_rotation_y(0.4) * DAffine3::from_scale(DVec3::new(3.0, 2.0, 5.0));
        assert!((cell_m(&square) - 2.0).abs() < 1e-12);
        let sheared = DMat3::from_cols(DVec3::X, DVec3::new(1.0, 0.1, 0.0), DVec3::Z);
        assert!(cell_m(&DAffine3::from_mat3(sheared)) < 0.1 / 2f64.sqrt());
    }
}
