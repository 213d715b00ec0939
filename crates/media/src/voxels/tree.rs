//! Bricks under a tree, for grids that are mostly empty or uniform.
//!
//! A table over the grid's box leads through nodes of 4×4×4 cells to bricks. An empty cell is divided for as long as it
//! touches a filled one, so a ray that stops at a large cell can always skip that cell's own width. A tile stays one
//! cell, and its faces share a few nodes and bricks however large it is.

use glam::{IVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use welkin_core::bake::pages::Pages;
use welkin_core::simd::{F, Simd, U, V3};
use welkin_frame::volume::grid::{BRICK, Grid, cube_points};

use super::{EMPTY_BLOCK, quantiser, square_gaps, trilinear};

/// Cells are 2 to the power of their shift voxels wide.
const BRICK_SHIFT: u32 = BRICK.ilog2();
const NODE_SHIFT: u32 = 2;
const FAN: i32 = 1 << NODE_SHIFT;
const NODE_CELLS: usize = 1 << (3 * NODE_SHIFT);

/// A stored brick repeats the first voxels of its upper neighbours, so that interpolation never leaves it.
const PADDED: usize = BRICK + 1;
const PADDED_VOXELS: usize = PADDED * PADDED * PADDED;

/// The table may have this many cells for each block of the grid. A finer table means fewer nodes on the way down.
const TABLE_ROOM: usize = 32;
const LEAST_TABLE_ROOM: usize = 1 << 16;

/// A cell's two lowest bits. The rest is the voxels that are empty around it, or the number of its brick or node.
mod tag {
    pub const EMPTY: u32 = 0;
    pub const BRICK: u32 = 1;
    pub const NODE: u32 = 2;
}

pub struct SparseTree {
    /// From the table's corner to the origin of the voxels' space.
    offset: UVec3,
    table: Vec<u32>,
    table_size: UVec3,
    table_shift: u32,
    nodes: Vec<u32>,
    bricks: Pages,
}

impl SparseTree {
    /// The box starts at the grid's index `origin`.
    pub fn new(grid: &Grid, origin: IVec3, size: IVec3) -> Self {
        let blocks = SortedBlocks::new(grid, origin, size);
        let mut squares: Vec<_> = blocks.table.iter().map(|&cell| i16::from(cell == ZERO) * EMPTY_BLOCK).collect();
        square_gaps(&mut squares, blocks.size.as_usizevec3().to_array());

        let low_sides = grid.bricks().par_iter().map(|brick| brick.above(0.0).fold(0, |all, p| all | low_sides(p)));
        let mut builder = SparseTreeBuilder {
            blocks: &blocks,
            low_sides: low_sides.collect(),
            nodes: Vec::new(),
            bricks: Vec::new(),
            shared_nodes: FxHashMap::default(),
            shared_bricks: FxHashMap::default(),
        };
        let cell = |(i, &square): (usize, &i16)| {
            if square > 0 {
                return empty((f32::from(square).sqrt() * (1 << blocks.shift) as f32) as u32);
            }
            let (i, size) = (i as i32, blocks.size);
            let place = IVec3::new(i % size.x, i / size.x % size.y, i / (size.x * size.y));
            builder.cell(blocks.shift, around(|step| blocks.cell(place + step)))
        };
        let table = squares.iter().enumerate().map(cell).collect();
        Self {
            offset: (origin - blocks.corner).as_uvec3(),
            table,
            table_size: blocks.size.as_uvec3(),
            table_shift: blocks.shift,
            bricks: padded_bricks(grid, &builder.bricks),
            nodes: builder.nodes,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.table[..]) + size_of_val(&self.nodes[..]) + size_of_val(&self.bricks[..])
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, y, z]: [U<S>; 3], t: V3<S>) -> (F<S>, F<S>) {
        let (x, y, z) = (x + self.offset.x, y + self.offset.y, z + self.offset.z);
        let (mut shift, size) = (self.table_shift, self.table_size);
        let mut cell = U::gather(&self.table, ((z >> shift) * size.y + (y >> shift)) * size.x + (x >> shift));
        let mut last = U::from((1 << shift) - 1);
        while shift > BRICK_SHIFT {
            let deeper = (cell & 3).eq(tag::NODE);
            if !deeper.any() {
                break;
            }
            shift -= NODE_SHIFT;
            let child = (((z >> shift) & 3) << 4) + (((y >> shift) & 3) << 2) + ((x >> shift) & 3);
            let index = ((cell >> 2) << (3 * NODE_SHIFT)) + child;
            cell = U::gather(&self.nodes, index.when(deeper, 0)).when(deeper, cell);
            last = U::from((1 << shift) - 1).when(deeper, last);
        }

        // The way to the cell's own wall is empty too.
        let inside = V3 { x: (x & last).float(), y: (y & last).float(), z: (z & last).float() } + t;
        let (least, most) = (inside.x.min(inside.y).min(inside.z), inside.x.max(inside.y).max(inside.z));
        let occupied = (cell & 3).eq(tag::BRICK);
        let clear = ((cell >> 2).float() + least.min(last.float() + 1.0 - most)).when(!occupied, 0.0);
        if !occupied.any() {
            return (0.0.into(), clear);
        }
        let (step, last) = (PADDED as u32, BRICK as u32 - 1);
        let index = (((cell >> 2) * step + (z & last)) * step + (y & last)) * step + (x & last);
        let first = U::gather(&self.bricks, index.when(occupied, 0));
        (trilinear(&self.bricks, [step, step * step], index, first, t, occupied), clear)
    }
}

/// An empty cell with a gap of this many voxels to the nearest filled one, whose values reach one voxel beyond it.
fn empty(gap: u32) -> u32 {
    gap.saturating_sub(1) << 2 | tag::EMPTY
}

/// What a cell of the grid itself holds, before interpolation spreads it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CellContent {
    Uniform(u16),
    Brick(u32),
    Node(u32),
}

const ZERO: CellContent = CellContent::Uniform(0);

/// The grid's blocks, sorted into the tree's cells.
struct SortedBlocks {
    /// The grid's index at the table's corner.
    corner: IVec3,
    size: IVec3,
    shift: u32,
    table: Vec<CellContent>,
    nodes: Vec<[CellContent; NODE_CELLS]>,
}

impl SortedBlocks {
    fn new(grid: &Grid, origin: IVec3, voxels: IVec3) -> Self {
        let room = (TABLE_ROOM * (grid.bricks().len() + grid.tiles().len())).max(LEAST_TABLE_ROOM);
        let size_at = |shift: u32| ((origin + voxels - 1) >> shift) - (origin >> shift) + 1;
        let mut shift = BRICK_SHIFT;
        while size_at(shift).as_usizevec3().element_product() > room {
            shift += NODE_SHIFT;
        }
        let (size, share) = (size_at(shift), quantiser(grid));
        let table = vec![ZERO; size.element_product() as usize];
        let mut blocks = Self { corner: origin >> shift << shift, size, shift, table, nodes: Vec::new() };
        for (number, brick) in grid.bricks().iter().enumerate() {
            blocks.insert(brick.corner.into(), BRICK_SHIFT, CellContent::Brick(number as u32));
        }
        for tile in grid.tiles() {
            let shift = shift.min(BRICK_SHIFT + (tile.side.ilog2() - BRICK_SHIFT) / NODE_SHIFT * NODE_SHIFT);
            for step in cube_points(tile.side >> shift) {
                blocks.insert(
                    IVec3::from(tile.corner) + (step << shift),
                    shift,
                    CellContent::Uniform(share(tile.value)),
                );
            }
        }
        blocks
    }

    fn insert(&mut self, corner: IVec3, cell_shift: u32, content: CellContent) {
        let p = corner - self.corner;
        let (mut parent, mut index, mut shift) = (None, flat(p >> self.shift, self.size), self.shift);
        loop {
            let next = self.nodes.len() as u32;
            let cell = match parent {
                Some(node) => &mut self.nodes[node as usize][index],
                None => &mut self.table[index],
            };
            if shift == cell_shift {
                return *cell = content;
            }
            if let CellContent::Node(node) = *cell {
                parent = Some(node);
            } else {
                (*cell, parent) = (CellContent::Node(next), Some(next));
                self.nodes.push([ZERO; NODE_CELLS]);
            }
            shift -= NODE_SHIFT;
            index = flat((p >> shift) & (FAN - 1), IVec3::splat(FAN));
        }
    }

    fn cell(&self, place: IVec3) -> CellContent {
        let is_inside = place.min_element() >= 0 && place.cmplt(self.size).all();
        if is_inside { self.table[flat(place, self.size)] } else { ZERO }
    }

    /// A child of the middle cell, or of a neighbour if `place` lies outside it.
    fn child(&self, parents: &Neighbourhood, place: IVec3) -> CellContent {
        match neighbour(parents, place >> NODE_SHIFT) {
            CellContent::Node(node) => self.nodes[node as usize][flat(place & (FAN - 1), IVec3::splat(FAN))],
            uniform => uniform,
        }
    }
}

/// A cell and its 26 neighbours.
type Neighbourhood = [CellContent; 27];

/// A cell and the seven above it, which are all that interpolation in it reads.
type UpperCells = [CellContent; 8];

fn around(content: impl Fn(IVec3) -> CellContent) -> Neighbourhood {
    std::array::from_fn(|i| content(IVec3::new(i as i32 % 3, i as i32 / 3 % 3, i as i32 / 9) - 1))
}

/// From a child to each of those around it, among a node's children and their rim.
const NEIGHBOURS: [isize; 27] = {
    let (mut steps, mut i, side) = ([0; 27], 0, FAN as isize + 2);
    while i < 27 {
        steps[i as usize] = ((i / 9 - 1) * side + i / 3 % 3 - 1) * side + i % 3 - 1;
        i += 1;
    }
    steps
};

fn neighbour(around: &Neighbourhood, step: IVec3) -> CellContent {
    around[flat(step + 1, IVec3::splat(3))]
}

fn flat(place: IVec3, size: IVec3) -> usize {
    ((place.z * size.y + place.y) * size.x + place.x) as usize
}

/// A bit for each place in [`UpperCells`] from which a brick's voxel is read: from below, only those on its low sides
/// are.
fn low_sides(voxel: IVec3) -> u8 {
    let low = (voxel & (BRICK as i32 - 1)).cmpeq(IVec3::ZERO).bitmask();
    (0..8).filter(|place| place & !low == 0).map(|place| 1 << place).sum()
}

struct SparseTreeBuilder<'a> {
    blocks: &'a SortedBlocks,
    /// For each of the grid's bricks.
    low_sides: Vec<u8>,
    nodes: Vec<u32>,
    bricks: Vec<UpperCells>,
    /// Cells among nothing but tiles, which repeat along the tiles' faces.
    shared_nodes: FxHashMap<(u32, Neighbourhood), u32>,
    shared_bricks: FxHashMap<UpperCells, u32>,
}

impl SparseTreeBuilder<'_> {
    fn cell(&mut self, shift: u32, contents: Neighbourhood) -> u32 {
        if contents == [ZERO; 27] {
            return empty(1 << shift);
        }
        let above: UpperCells =
            std::array::from_fn(|i| neighbour(&contents, IVec3::new(1, 2, 4).map(|bit| (i as i32 & bit).min(1))));
        let is_inside_tiles = above[0] != ZERO && are_uniform(&above[..1]) && above == [above[0]; 8];
        if shift == BRICK_SHIFT || is_inside_tiles {
            return self.brick(above);
        }
        let key = are_uniform(&contents).then_some((shift, contents));
        if let Some(&cell) = key.and_then(|key| self.shared_nodes.get(&key)) {
            return cell;
        }
        // The children with a rim of their neighbours, looked up once for all of them.
        let near: Vec<CellContent> =
            cube_points(FAN + 2).map(|place| self.blocks.child(&contents, place - 1)).collect();
        let child = |place: IVec3| {
            let middle = flat(place + 1, IVec3::splat(FAN + 2));
            self.cell(shift - NODE_SHIFT, NEIGHBOURS.map(|step| near[middle.wrapping_add_signed(step)]))
        };
        let children: Vec<u32> = cube_points(FAN).map(child).collect();
        let cell = ((self.nodes.len() / NODE_CELLS) as u32) << 2 | tag::NODE;
        self.nodes.extend(children);
        self.shared_nodes.extend(key.map(|key| (key, cell)));
        cell
    }

    fn brick(&mut self, above: UpperCells) -> u32 {
        let shows = |place: usize| match above[place] {
            CellContent::Brick(number) => self.low_sides[number as usize] >> place & 1 == 1,
            uniform => uniform != ZERO,
        };
        if !(0..8).any(shows) {
            return empty(0);
        }
        let mut add = || {
            self.bricks.push(above);
            (self.bricks.len() as u32 - 1) << 2 | tag::BRICK
        };
        if are_uniform(&above) { *self.shared_bricks.entry(above).or_insert_with(add) } else { add() }
    }
}

fn are_uniform(contents: &[CellContent]) -> bool {
    contents.iter().all(|content| matches!(content, CellContent::Uniform(_)))
}

fn padded_bricks(grid: &Grid, bricks: &[UpperCells]) -> Pages {
    let (mut values, share) = (Pages::zeroed(bricks.len().max(1) * PADDED_VOXELS), quantiser(grid));
    values.par_chunks_mut(PADDED_VOXELS).zip(bricks).for_each(|(values, above)| {
        for (row, out) in values.chunks_mut(PADDED).enumerate() {
            let (y, z) = (row % PADDED, row / PADDED);
            let (first, start) = (z / BRICK * 4 + y / BRICK * 2, (z % BRICK * BRICK + y % BRICK) * BRICK);
            for (out, content) in out.chunks_mut(BRICK).zip(&above[first..]) {
                match *content {
                    CellContent::Uniform(value) => out.fill(value),
                    CellContent::Brick(number) => {
                        let row = &grid.bricks()[number as usize].values[start..];
                        out.iter_mut().zip(row).for_each(|(out, &value)| *out = share(value));
                    }
                    CellContent::Node(_) => unreachable!("a cell as small as a brick is not divided"),
                }
            }
        }
    });
    values
}
