//! The signed distance to some puffs, and their vigour, baked in square tiles. Each tile is only as tall as its clouds, and
//! empty ones take no memory. The distances also serve for empty-space skipping.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::bake::pages::Pages;
use welkin_core::bake::{Bake, between};
use welkin_core::noise::cube::bilinear;
use welkin_core::simd::{F, Level, Simd, U, V3, chunks};
use welkin_core::with_simd;

use super::cloud::Puff;

/// Cells along a tile's edge. It has one more column than that, so a read never leaves it.
const TILE: usize = 15;
const COLUMNS: usize = TILE + 1;
const PERIODIC_TILES: usize = 64;
const MOST_TILES: usize = 1024;

/// A tile's entry holds the place of its first voxel, in rows of [`COLUMNS`], above its number of levels.
const LEVEL_BITS: u32 = 7;
const MOST_LEVELS: f32 = 100.0;
const PERIODIC_LEVELS: f32 = 36.0;
/// Inside the puffs of a bounded grid. Those around them are several times as many.
const MOST_FILLED_VOXELS: f32 = 3e6;

/// Distances are known up to here, inside and out.
pub const RANGE: f32 = 700.0;
const STEPS_PER_UNIT: f32 = 32_767.0 / RANGE;
/// How far a layer reaches above its tallest puff, to hold the billows on it.
pub const HEADROOM: f32 = 420.0;

/// The vigour passes from one puff to the next over this distance either side of their crease.
const BLEND: f32 = 110.0;

#[derive(Clone, Copy, Serialize)]
pub struct Layout {
    /// Along the edge. It is a power of two.
    tiles: usize,
    cell: f32,
    level_gap: f32,
    /// Of the tallest puff.
    pub top: f32,
    pub repeats: bool,
}

impl Layout {
    pub fn periodic(period: f32, top: f32) -> Self {
        let cell = period / (PERIODIC_TILES * TILE) as f32;
        Self { tiles: PERIODIC_TILES, cell, level_gap: (0.7 * cell).max(top / PERIODIC_LEVELS), top, repeats: true }
    }

    /// With cells of this width, unless the extent or the puffs' volume calls for larger ones.
    pub fn bounded(cell: f32, extent: f32, top: f32, volume: f32) -> Self {
        let least = libm::cbrtf(volume / MOST_FILLED_VOXELS).max(extent / ((MOST_TILES - 2) * TILE) as f32);
        // In steps, so that keys seldom move the lattice.
        let cell = libm::exp2f((2.0 * libm::log2f(cell.max(least))).ceil() / 2.0);
        let tiles = ((extent / (cell * TILE as f32)) as usize + 2).next_power_of_two();
        Self { tiles, cell, level_gap: cell.max((top + HEADROOM + RANGE) / MOST_LEVELS), top, repeats: false }
    }

    /// Of a tile in which nothing is above this height.
    fn levels(&self, top: f32) -> usize {
        (top.min(self.top + HEADROOM) / self.level_gap) as usize + 2
    }

    pub fn tile(&self) -> f32 {
        self.cell * TILE as f32
    }

    pub fn width(&self) -> f32 {
        self.tile() * self.tiles as f32
    }
}

/// All within `reach` of a line.
pub struct Swath {
    pub ends: [DVec2; 2],
    pub reach: f64,
}

/// What to bake. The rest is left clear.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    Near(&'a [Swath]),
    /// One cell of each tile, for a measure of the whole.
    FirstCells,
}

impl Wanted<'_> {
    /// For each row of a square grid that repeats, which of its cells lie within `margin` of what is wanted.
    pub fn cells(self, side: usize, period: f32, margin: f32) -> Vec<Vec<bool>> {
        let Self::Near(swaths) = self else { return vec![vec![true; side]; side] };
        let (mut rows, cell) = (vec![vec![false; side]; side], f64::from(period) / side as f64);
        let span = |a: f64, b: f64, reach: f64| {
            ((a.min(b) - reach) / cell).floor() as i64..=((a.max(b) + reach) / cell).floor() as i64
        };
        for &Swath { ends: [from, to], reach } in swaths {
            let reach = reach + f64::from(margin);
            for z in span(from.y, to.y, reach).take(64 * side) {
                let [a, b] = [-reach, reach + cell].map(|aside| {
                    let share = (z as f64 * cell + aside - from.y) / (to.y - from.y + 1e-9);
                    from.x + (to.x - from.x) * share.clamp(0.0, 1.0)
                });
                let row = &mut rows[z.rem_euclid(side as i64) as usize];
                span(a, b, reach).take(side).for_each(|x| row[x.rem_euclid(side as i64) as usize] = true);
            }
        }
        rows
    }
}

pub struct Grid {
    pub layout: Layout,
    /// The least and the greatest x and z of any puff.
    pub bounds: [Vec2; 2],
    entries: Vec<u32>,
    /// In a tile, height runs fastest, then x, then z.
    distances: Pages,
    /// Each is a byte, beside that of its neighbour in x.
    vigours: Pages,
}

impl Bake for Grid {
    const NAME: &'static str = "cloud field";
    fn bytes(&self) -> usize {
        2 * size_of_val(&self.distances[..])
    }
}

/// A point's voxel, and its place in it.
#[derive(Clone, Copy)]
pub struct Voxel<S: Simd> {
    index: U<S>,
    step_x: U<S>,
    t: V3<S>,
}

impl Grid {
    pub fn new(simd: Level, layout: Layout, puffs: &[Vec<Puff>], wanted: Wanted) -> Self {
        let columns = if matches!(wanted, Wanted::FirstCells) { 2 } else { COLUMNS };
        let by_tile = puffs_by_tile(layout, puffs, columns, &wanted.cells(layout.tiles, layout.width(), 0.0));
        let levels = |puffs: &Vec<Puff>| {
            let top = puffs.iter().map(|puff| puff.centre.y + puff.radius + RANGE).fold(0.0, f32::max);
            if puffs.is_empty() { 0 } else { layout.levels(top) }
        };
        let around = |puff: &Puff| [-1.0, 1.0].map(|side| puff.centre.xz() + side * (puff.disc + puff.radius));
        let bounds = puffs
            .iter()
            .flatten()
            .map(around)
            .fold([Vec2::splat(layout.width()), Vec2::ZERO], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let levels: Vec<usize> = by_tile.iter().map(levels).collect();
        Self::of_tiles(simd, layout, bounds, columns, &levels, |tile, rows| {
            with_simd!(simd, S => S::enable(
                #[inline(always)]
                || add_puffs::<S>(layout, &by_tile[tile], levels[tile], rows),
            ));
        })
    }

    /// From a function that gives the distance and the vigour. Its shape lies within `bounds`.
    pub fn of_field(simd: Level, layout: Layout, bounds: [Vec2; 2], field: impl Fn(Vec3) -> [f32; 2] + Sync) -> Self {
        let corner =
            |tile: usize| Vec2::new((tile % layout.tiles) as f32, (tile / layout.tiles) as f32) * layout.tile();
        let is_near = |tile| {
            (corner(tile) + layout.tile()).cmpgt(bounds[0] - RANGE).all() && corner(tile).cmplt(bounds[1] + RANGE).all()
        };
        let levels = |tile| if is_near(tile) { layout.levels(f32::MAX) } else { 0 };
        let levels: Vec<usize> = (0..layout.tiles * layout.tiles).map(levels).collect();
        Self::of_tiles(simd, layout, bounds, COLUMNS, &levels, |tile, rows| {
            for (number, [distances, vigours]) in rows.iter_mut().enumerate() {
                for x in 0..COLUMNS {
                    let at = corner(tile) + Vec2::new(x as f32, (number / levels[tile]) as f32) * layout.cell;
                    [distances[x], vigours[x]] =
                        field(Vec3::new(at.x, (number % levels[tile]) as f32 * layout.level_gap, at.y));
                }
            }
        })
    }

    /// `fill` gets a tile's number, and its rows, which are clear.
    fn of_tiles(
        simd: Level,
        layout: Layout,
        bounds: [Vec2; 2],
        columns: usize,
        levels: &[usize],
        fill: impl Fn(usize, &mut [Row]) + Sync,
    ) -> Self {
        // The empty tiles all read the first two levels, which are clear.
        let mut voxels = 2 * COLUMNS * COLUMNS;
        let entry = |&levels: &usize| {
            let first_row = voxels / COLUMNS;
            voxels += levels * COLUMNS * columns;
            let entry = if levels == 0 { 2 } else { (first_row << LEVEL_BITS) + levels };
            u32::try_from(entry).expect("a layout has fewer than 2²⁹ voxels")
        };
        let entries = levels.iter().map(entry).collect();
        let (mut distances, mut vigours) = (Pages::zeroed(voxels + 1), Pages::zeroed(voxels + 1));
        let (mut left, mut jobs) = ((&mut distances[..], &mut vigours[..]), Vec::new());
        let mut take = |voxels: usize| (left.0.split_off_mut(..voxels), left.1.split_off_mut(..voxels));
        take(2 * COLUMNS * COLUMNS).0.expect("it was counted").fill(u16::MAX - 1);
        for (tile, &levels) in levels.iter().enumerate().filter(|tile| *tile.1 > 0) {
            let (distances, vigours) = take(levels * COLUMNS * columns);
            jobs.push((tile, levels, distances.zip(vigours).expect("they were counted")));
        }
        jobs.into_par_iter().for_each_init(Vec::new, |rows, (tile, levels, out)| {
            rows.clear();
            rows.resize(columns * levels, [[RANGE + BLEND; COLUMNS], [0.0; COLUMNS]]);
            fill(tile, rows);
            with_simd!(simd, S => S::enable(
                #[inline(always)]
                || pack::<S>(levels, rows, out),
            ));
        });
        Self { layout, bounds, entries, distances, vigours }
    }

    /// The middles of [`Wanted::FirstCells`], within half a period of the origin.
    pub fn first_cells(&self) -> impl Iterator<Item = Vec2> + use<> {
        let Layout { tiles, cell, .. } = self.layout;
        let along = move |tile: usize| ((tile as f32 - (tiles / 2) as f32) * TILE as f32 + 0.5) * cell;
        (0..tiles * tiles).map(move |tile| Vec2::new(along(tile % tiles), along(tile / tiles)))
    }

    /// At x and z in tiles, and y in units above the base.
    #[inline(always)]
    pub fn voxel<S: Simd>(&self, p: V3<S>) -> Voxel<S> {
        let (tile_x, tile_z, wrap) = (p.x.floor(), p.z.floor(), self.layout.tiles as u32 - 1);
        let entry = U::gather(&self.entries, (tile_z.int() & wrap) * (wrap + 1) + (tile_x.int() & wrap));
        let levels = entry & ((1 << LEVEL_BITS) - 1);
        let cells = V3 {
            x: ((p.x - tile_x) * TILE as f32).min(TILE as f32 - 1e-3),
            y: (p.y * (1.0 / self.layout.level_gap)).clamp(0.0, levels.float() - 1.001),
            z: ((p.z - tile_z) * TILE as f32).min(TILE as f32 - 1e-3),
        };
        let corner = V3 { x: cells.x.floor(), y: cells.y.floor(), z: cells.z.floor() };
        let column = (corner.z * COLUMNS as f32 + corner.x) * levels.float() + corner.y;
        Voxel { index: ((entry >> LEVEL_BITS) << COLUMNS.ilog2()) + column.int(), step_x: levels, t: cells - corner }
    }

    /// Units outside the nearest puff.
    #[inline(always)]
    pub fn distance<S: Simd>(&self, Voxel { index, step_x, t }: Voxel<S>) -> F<S> {
        let far = index + (step_x << COLUMNS.ilog2());
        let near = self.column(index, t.y).lerp(self.column(index + step_x, t.y), t.x);
        let far = self.column(far, t.y).lerp(self.column(far + step_x, t.y), t.x);
        near.lerp(far, t.z) * (1.0 / STEPS_PER_UNIT) - RANGE
    }

    #[inline(always)]
    fn column<S: Simd>(&self, index: U<S>, t: F<S>) -> F<S> {
        between(U::gather(&self.distances, index), t)
    }

    #[inline(always)]
    pub fn vigour<S: Simd>(&self, Voxel { index, step_x, t }: Voxel<S>) -> F<S> {
        let swapped = V3 { x: t.y, y: t.x, z: t.z };
        let near = bilinear(U::gather(&self.vigours, index), swapped);
        near.lerp(bilinear(U::gather(&self.vigours, index + (step_x << COLUMNS.ilog2())), swapped), t.z) * (1.0 / 255.0)
    }
}

/// For each tile, the puffs in range of its first `columns` columns, in their order and measured from its corner.
fn puffs_by_tile(layout: Layout, puffs: &[Vec<Puff>], columns: usize, wanted: &[Vec<bool>]) -> Vec<Vec<Puff>> {
    let (tile, tiles, used) = (layout.tile(), layout.tiles as i32, layout.cell * (columns - 1) as f32);
    let mut by_tile = vec![Vec::new(); layout.tiles * layout.tiles];
    for puff in puffs.iter().flatten() {
        let reach = puff.disc + puff.radius + RANGE;
        // Adding whole periods lets truncation stand for a slow floor.
        let span = |at: f32| {
            ((at - reach - used) / tile + tiles as f32) as i32 + 1 - tiles
                ..(((at + reach) / tile + tiles as f32) as i32 + 1 - tiles)
        };
        for z in span(puff.centre.z) {
            for x in span(puff.centre.x) {
                let (column, row) = ((x & (tiles - 1)) as usize, (z & (tiles - 1)) as usize);
                if wanted[row][column] && (layout.repeats || (column as i32, row as i32) == (x, z)) {
                    let centre = puff.centre - Vec3::new(x as f32, 0.0, z as f32) * tile;
                    by_tile[row * layout.tiles + column].push(Puff { centre, ..*puff });
                }
            }
        }
    }
    by_tile
}

/// The distances and the vigours along x. A tile has one for each level of each z.
type Row = [[f32; COLUMNS]; 2];

#[inline(always)]
fn add_puffs<S: Simd>(Layout { cell, level_gap, .. }: Layout, puffs: &[Puff], levels: usize, rows: &mut [Row]) {
    let depth = rows.len() / levels;
    let span = |middle: f32, reach: f32, gap: f32, count: usize| {
        ((middle - reach) / gap + 1.0) as usize..(((middle + reach) / gap + 1.0) as usize).min(count)
    };
    for &Puff { centre, disc, radius, vigour } in puffs {
        for z in span(centre.z, disc + radius + RANGE, cell, depth) {
            let dz = z as f32 * cell - centre.z;
            let (reach, beside) = (radius + RANGE, (dz.abs() - disc).max(0.0));
            let heights = span(centre.y, (reach * reach - beside * beside).max(0.0).sqrt(), level_gap, levels);
            for x in chunks::<S>(depth) {
                let dx = (U::<S>::lane_numbers() + x as u32).float() * cell - centre.x;
                let aside = ((dx * dx + dz * dz).sqrt() - disc).max(0.0);
                if !aside.lt(reach).any() {
                    continue;
                }
                for y in heights.clone() {
                    let (dy, [least, blended]) = (y as f32 * level_gap - centre.y, &mut rows[z * levels + y]);
                    let (own, other) = ((aside * aside + dy * dy).sqrt() - radius, F::<S>::load(&least[x..]));
                    let is_near = own.lt(RANGE) & aside.lt(reach);
                    let share = ((other - own) * (0.5 / BLEND) + 0.5).clamp(0.0, 1.0).when(is_near, 0.0);
                    F::load(&blended[x..]).lerp(vigour.into(), share).store(&mut blended[x..]);
                    own.min(other).when(is_near, other).store(&mut least[x..]);
                }
            }
        }
    }
}

#[inline(always)]
fn pack<S: Simd>(levels: usize, rows: &mut [Row], (distances, vigours): (&mut [u16], &mut [u16])) {
    let depth = rows.len() / levels;
    for (number, [least, blended]) in rows.iter_mut().enumerate() {
        for x in chunks::<S>(depth) {
            ((F::<S>::load(&least[x..]).clamp(-RANGE, RANGE) + RANGE) * STEPS_PER_UNIT)
                .int()
                .as_float()
                .store(&mut least[x..]);
            (F::<S>::load(&blended[x..]).clamp(0.0, 1.0) * 255.0 + 0.5).int().as_float().store(&mut blended[x..]);
        }
        let first = number / levels * COLUMNS * levels + number % levels;
        for x in 0..depth {
            distances[first + x * levels] = least[x].to_bits() as u16;
            vigours[first + x * levels] =
                (blended[x].to_bits() | blended[(x + 1).min(depth - 1)].to_bits() << 8) as u16;
        }
    }
}

#[cfg(test)]
mod tests {
    use welkin_core::simd::{Scalar, SimdChoice};

    use super::*;

    #[test]
    fn the_last_tile_of_the_largest_field_reads_its_own_puff() {
        let layout = Layout::periodic(super::super::PERIOD, 20_000.0);
        let middle = |tile: usize| Vec3::new((tile % 64) as f32 + 0.4, 0.0, (tile / 64) as f32 + 0.4);
        let puff = |tile: usize| Puff {
            centre: (middle(tile) * layout.tile()).with_y(layout.top),
            disc: 0.0,
            radius: if tile == 4095 { 400.0 } else { 100.0 },
            vigour: 1.0,
        };
        let grid = Grid::new(SimdChoice::Auto.into(), layout, &[(0..4096).map(puff).collect()], Wanted::All);
        assert!(grid.distances.len() > 1 << 25);
        let distance = grid.distance(grid.voxel::<Scalar>(middle(4095).with_y(layout.top).into())).get();
        assert!((distance + 400.0).abs() < 1.0, "{distance}");
    }
}
