//! The signed distance to a layer's puffs, on a grid that repeats. It does not depend on the camera, so nothing pops
//! as the camera moves, and the same distances let rays leap through the clear air.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::Bake;
use super::pages::Pages;
use crate::cloud::cumulus::{Field, PERIOD_M, Puff, SIZE_CLASSES};
use crate::simd::{F, MAX_LANES, Simd, U, V3, chunks};

const SIDE: usize = 1024;
pub const CELL_M: f32 = PERIOD_M / SIDE as f32;
const LEVEL_M: f32 = 128.0;

/// Distances are known up to here, inside and out.
const RANGE_M: f32 = 760.0;
const UNITS_PER_M: f32 = 32_767.0 / RANGE_M;

/// How far the grid reaches above the tallest puff, to hold the billows on it.
pub const HEADROOM_M: f32 = 300.0;

pub struct CloudField {
    levels: usize,
    /// Height runs fastest, then x, then z. The first column and row are repeated at the far edges.
    distances: Pages,
}

impl Bake for CloudField {
    const NAME: &'static str = "cloud field";
    fn bytes(&self) -> usize {
        size_of_val(&self.distances[..])
    }
}

impl CloudField {
    pub fn new<S: Simd>(field: &Field) -> Self {
        let levels = ((field.thickness_m + HEADROOM_M) / LEVEL_M) as usize + 2;
        let rows = puffs_by_row(field);
        let mut distances = Pages::zeroed((SIDE + 1) * (SIDE + 1) * levels);
        distances.par_chunks_mut((SIDE + 1) * levels).take(SIDE + 1).enumerate().for_each(|(z, out)| {
            S::enable(
                #[inline(always)]
                || bake_row::<S>(field, z % SIDE, &rows[z % SIDE], out),
            );
        });
        Self { levels, distances }
    }

    /// Metres outside the nearest puff, at x and z in cells and y in metres above the base.
    #[inline(always)]
    pub fn distance_m<S: Simd>(&self, p: V3<S>) -> F<S> {
        let y = (p.y * (1.0 / LEVEL_M)).clamp(0.0, self.levels as f32 - 1.001);
        let corner = V3 { x: p.x.floor(), y: y.floor(), z: p.z.floor() };
        let t = V3 { y, ..p } - corner;
        let (wrap, step_x) = (SIDE as u32 - 1, self.levels as u32);
        let step_z = step_x * (SIDE as u32 + 1);
        let index = (corner.z.int() & wrap) * step_z + (corner.x.int() & wrap) * step_x + corner.y.int();
        let near = self.column(index, t.y).lerp(self.column(index + step_x, t.y), t.x);
        let far = self.column(index + step_z, t.y).lerp(self.column(index + (step_z + step_x), t.y), t.x);
        near.lerp(far, t.z) * (1.0 / UNITS_PER_M) - RANGE_M
    }

    #[inline(always)]
    fn column<S: Simd>(&self, index: U<S>, t: F<S>) -> F<S> {
        let pair = U::gather(&self.distances, index);
        (pair & 0xffff).float().lerp((pair >> 16).float(), t)
    }
}

/// For each row of the grid, the puffs in range of it, with z measured from the row.
fn puffs_by_row(field: &Field) -> Vec<Vec<Puff>> {
    let strips: Vec<_> = SIZE_CLASSES.iter().flat_map(|class| (0..class.cells).map(move |z| (class, z))).collect();
    let strips: Vec<Vec<Puff>> = (strips.into_par_iter())
        .map(|(class, z)| {
            let mut puffs = Vec::new();
            (0..class.cells).for_each(|x| field.cloud(class, [x, z], |puff| puffs.push(puff)));
            puffs
        })
        .collect();
    let mut rows = vec![Vec::new(); SIDE];
    for puff in strips.iter().flatten() {
        for z in cells_within(puff.centre_m.z, puff.radius_m + RANGE_M) {
            let centre_m = puff.centre_m - Vec3::Z * (z as f32 * CELL_M);
            rows[z as usize % SIDE].push(Puff { centre_m, ..*puff });
        }
    }
    rows
}

#[inline(always)]
fn cells_within(centre_m: f32, reach_m: f32) -> std::ops::Range<isize> {
    ((centre_m - reach_m) / CELL_M).ceil() as isize..((centre_m + reach_m) / CELL_M).floor() as isize + 1
}

#[inline(always)]
fn bake_row<S: Simd>(field: &Field, z: usize, puffs: &[Puff], out: &mut [u16]) {
    let levels = out.len() / (SIDE + 1);
    let stride = levels.next_multiple_of(MAX_LANES);
    let heights: Vec<f32> = (0..stride).map(|level| level as f32 * LEVEL_M).collect();
    let mut row = vec![RANGE_M; SIDE * stride];
    if field.has_sheet() {
        for (x, column) in row.chunks_mut(stride).enumerate() {
            let top_m = field.sheet_m(Vec2::new(x as f32, z as f32) * CELL_M).min(field.thickness_m);
            column.iter_mut().zip(&heights).for_each(|(distance, height)| *distance = (height - top_m).min(RANGE_M));
        }
    }
    for &Puff { centre_m, radius_m } in puffs {
        let reach_m = radius_m + RANGE_M;
        for x in cells_within(centre_m.x, (reach_m * reach_m - centre_m.z * centre_m.z).max(0.0).sqrt()) {
            let level_squared = Vec2::new(centre_m.x - x as f32 * CELL_M, centre_m.z).length_squared();
            let column = &mut row[x as usize % SIDE * stride..][..stride];
            for at in chunks::<S>(levels) {
                let rise = F::<S>::load(&heights[at..]) - centre_m.y;
                ((rise * rise + level_squared).sqrt() - radius_m).min(F::load(&column[at..])).store(&mut column[at..]);
            }
        }
    }
    for (x, column) in out.chunks_mut(levels).enumerate() {
        for at in chunks::<S>(levels) {
            let units = ((F::<S>::load(&row[x % SIDE * stride + at..]) + RANGE_M) * UNITS_PER_M).max(0.0).int().lanes();
            column[at..].iter_mut().zip(&units[..S::LANES]).for_each(|(out, &units)| *out = units as u16);
        }
    }
}
