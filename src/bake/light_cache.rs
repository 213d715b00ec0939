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

pub const LEVELS: usize = 5;

/// One long path's report.
#[derive(Clone, Copy)]
pub struct Record {
    /// From the finest level up. Short paths choose the finest that is clean enough.
    pub cells: [CellKey; LEVELS],
    /// What the path gathered after the stopping point.
    pub found: Spectrum,
    /// What a rough model expected it to gather. Cells hold the ratio, so the model's detail survives the blur.
    pub expected: Spectrum,
}

/// A cell with fewer reports would speckle.
const ENOUGH: u32 = 6;

#[derive(Clone, Copy, Default)]
struct Tally {
    /// In `sums`.
    place: u32,
    reports: u32,
    /// Of the mean of `found`, and of its square, which f32 could not hold from noon to night.
    sum: f64,
    squares: f64,
}

#[derive(Default)]
pub struct LightCache {
    tallies: FxHashMap<CellKey, Tally>,
    /// Of `found` and `expected`.
    sums: Vec<[Spectrum; 2]>,
}

impl LightCache {
    pub fn add(&mut self, record: &Record) {
        let grey = f64::from(record.found.mean());
        for key in record.cells {
            let tally = self.tallies.entry(key).or_insert_with(|| {
                self.sums.push([Spectrum::ZERO; 2]);
                Tally { place: self.sums.len() as u32 - 1, ..Tally::default() }
            });
            let [found, expected] = &mut self.sums[tally.place as usize];
            *found += record.found;
            *expected += record.expected;
            *tally = Tally {
                reports: tally.reports + 1,
                sum: tally.sum + grey,
                squares: tally.squares + grey * grey,
                ..*tally
            };
        }
    }

    /// The factor on the rough model, if enough long paths stopped here.
    #[inline(always)]
    pub fn ratio(&self, key: CellKey) -> Option<Spectrum> {
        let tally = self.tallies.get(&key).filter(|tally| tally.reports >= ENOUGH)?;
        let [found, expected] = self.sums[tally.place as usize];
        Some(found / (expected + 1e-30))
    }

    /// How many equal reports a cell's uneven ones are worth (Kish's effective sample size).
    #[inline(always)]
    pub fn worth(&self, key: CellKey) -> f32 {
        self.tallies.get(&key).map_or(0.0, |tally| (tally.sum * tally.sum / (tally.squares + 1e-300)) as f32)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.sums[..]) + self.tallies.capacity() * size_of::<(CellKey, Tally)>()
    }
}
