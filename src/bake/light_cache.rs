//! What paths go on to find after the point at which short ones stop, averaged over cells of space.
//!
//! Long paths from the camera fill it, and they reach each cell just as the short ones will. So a cell needs no
//! directions and no knowledge of the lights, and its only error is blur (Keller et al., "Path space filtering", 2014).

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::color::Spectrum;

/// Names a cell: what scatters there, its size, and its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellKey(u64);

impl CellKey {
    /// Cells are 2^`level` metres wide. Places repeat after 2¹⁶ cells, far beyond where a level is used.
    #[inline(always)]
    pub fn new(kind: u32, level: i32, position_in_cells: Vec3) -> Self {
        let wrap = |x: f32| u64::from((x + 32_768.0 * 64.0) as i32 as u16);
        let Vec3 { x, y, z } = position_in_cells;
        Self(u64::from(kind) << 54 | (level as u64 & 63) << 48 | wrap(x) << 32 | wrap(y) << 16 | wrap(z))
    }
}

/// One long path's report.
#[derive(Clone, Copy)]
pub struct Record {
    /// At the two levels between which short paths choose, and at a much coarser one to fall back on.
    pub cells: [CellKey; 3],
    /// What the path gathered after the stopping point.
    pub found: Spectrum,
    /// What a rough model expected it to gather. Cells hold the ratio, so the model's detail survives the blur.
    pub expected: Spectrum,
}

/// A cell with fewer reports would speckle.
const ENOUGH: u32 = 6;

#[derive(Default)]
pub struct LightCache {
    /// Each cell's place in `cells`, and its number of reports.
    places: FxHashMap<CellKey, [u32; 2]>,
    /// Sums of `found` and `expected`.
    cells: Vec<[Spectrum; 2]>,
}

impl LightCache {
    pub fn add(&mut self, record: &Record) {
        for key in record.cells {
            let [place, reports] = self.places.entry(key).or_insert_with(|| {
                self.cells.push([Spectrum::ZERO; 2]);
                [self.cells.len() as u32 - 1, 0]
            });
            let [found, expected] = &mut self.cells[*place as usize];
            *found += record.found;
            *expected += record.expected;
            *reports += 1;
        }
    }

    /// The factor on the rough model, if enough long paths stopped here.
    #[inline(always)]
    pub fn ratio(&self, key: CellKey) -> Option<Spectrum> {
        let &[place, _] = self.places.get(&key).filter(|[_, reports]| *reports >= ENOUGH)?;
        let [found, expected] = self.cells[place as usize];
        Some(found / (expected + 1e-30))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + self.places.capacity() * size_of::<(CellKey, [u32; 2])>()
    }
}
