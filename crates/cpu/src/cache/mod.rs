//! The radiance caches. Light that has scattered often is dear and smooth, so only a few paths follow it. They record what they
//! find beyond a vertex, and the image's own paths end there on a regression of those records.
//!
//! Recording paths start from the camera, and reach each cell just as the image's will. So a cell needs no directions and no
//! knowledge of the lights, and its only error is blur (Keller et al., "Path space filtering", 2014). The regression undoes most
//! of that blur. Its features are optical depths around the vertex, which have every billow, and the [coarse
//! solution](crate::coarse), which has the light that diffuses between them.
//!
//! | Module | Job |
//! | --- | --- |
//! | `cells` | Which cell a vertex is in |
//! | `patches` | Where the recording paths start |
//! | `fill` | Traces them |
//! | `moments` | Sums their records in each cell |
//! | `regression` | Fits a cell, leaning on the wider ones where its records are few |

pub mod cells;
mod fill;
mod moments;
mod patches;
mod regression;
#[cfg(test)]
mod tests;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use welkin_core::color::Spectrum;

use crate::coarse::{FEATURE_SCALES, TALLIES};
use cells::CellKey;
use moments::CellMoments;
use regression::{Fit, Prior};

/// Those from rays around the vertex, and then those from the coarse solution.
pub const LOCAL_FEATURES: usize = 16;
pub const FEATURES: usize = LOCAL_FEATURES + TALLIES;

/// What is known of a vertex in a cloud. Each is from 0 to about 1, and all are 0 for any other vertex.
pub type Features = [f32; FEATURES];

/// Cells are merged up to this level, where they are wider than the planet.
const TOP_LEVEL: i32 = 26;

/// A vertex whose own cell is empty looks through so many wider ones.
const WIDER_CELLS: usize = 10;

#[derive(Clone, Copy)]
pub struct CacheRecord {
    pub cell: CellKey,
    pub features: Features,
    /// What the path gathered after the vertex.
    pub found: Spectrum,
    /// Its throughput, times the light of a clear sky if it is in the open. Cells hold a factor on this.
    pub expected: Spectrum,
}

#[derive(Default)]
pub struct Caches {
    /// For a path's near stop and its far one.
    pub(crate) stops: [RadianceCache; 2],
    /// It holds the tallies of the coarse solution in place of bands.
    coarse: RadianceCache,
    /// The voxels are dropped once that is filled.
    voxel_bytes: usize,
}

impl Caches {
    /// Sets the features that come from the coarse solution, given the local ones.
    #[inline(always)]
    pub(crate) fn add_coarse_features(&self, cell: CellKey, features: &mut Features) {
        let tallies = self.coarse.ratio(cell, features).unwrap_or_default() / (self.coarse.mean + 1e-20);
        for (tally, scale) in FEATURE_SCALES.into_iter().enumerate() {
            features[LOCAL_FEATURES + tally] = tallies.0[tally] * scale;
        }
    }

    pub fn bytes(&self) -> usize {
        self.voxel_bytes + self.stops.iter().chain([&self.coarse]).map(RadianceCache::bytes).sum::<usize>()
    }
}

#[derive(Default)]
pub struct RadianceCache {
    places: FxHashMap<CellKey, u32>,
    fits: Vec<Fit>,
    /// Of the ratio, over all its records and bands.
    mean: f32,
}

impl RadianceCache {
    /// Sums the cells up into a pyramid, and fits that from the top down (after the pull-push of Gortler et al., "The lumigraph",
    /// SIGGRAPH 1996).
    fn new(mut cells: Vec<CellMoments>, prior: Prior) -> Self {
        let (mut levels, lowest) = (Vec::<Vec<CellMoments>>::new(), cells.iter().map(|cell| cell.0.level()).min());
        for level in lowest.unwrap_or(TOP_LEVEL)..=TOP_LEVEL {
            let mut merged = levels.last().map_or(Vec::new(), |below| moments::parents(below));
            merged.extend(cells.extract_if(.., |cell| cell.0.level() == level));
            moments::merge_alike(&mut merged);
            levels.push(merged);
        }
        let top = levels.last().into_iter().flatten().map(|cell| [cell.1.found.sum(), cell.1.expected.sum()]);
        let [found, expected] = top.fold([0.0, 1e-30], |sums, cell| [sums[0] + cell[0], sums[1] + cell[1]]);
        let mut cache = Self { mean: found / expected, ..Self::default() };
        cache.fits.reserve_exact(levels.iter().map(Vec::len).sum());
        for level in levels.into_iter().rev() {
            let keys: Vec<CellKey> = level.iter().map(|cell| cell.0).collect();
            let fit = |(key, moments): CellMoments| {
                let departure = prior.departure * key.looseness();
                Fit::new(&moments, cache.interpolated_parent(key), Prior { departure, ..prior })
            };
            let fits: Vec<Fit> = level.into_par_iter().map(fit).collect();
            cache.places.extend(keys.into_iter().zip(cache.fits.len() as u32..));
            cache.fits.par_extend(fits);
        }
        cache
    }

    #[inline(always)]
    fn fit(&self, key: CellKey) -> Option<&Fit> {
        self.places.get(&key).map(|&place| &self.fits[place as usize])
    }

    fn interpolated_parent(&self, key: CellKey) -> Option<Fit> {
        Fit::blend(key.parents().filter_map(|(parent, weight)| Some((self.fit(parent)?, weight))))
    }

    /// The factor on the expected light, if any path stopped near by.
    #[inline(always)]
    pub fn ratio(&self, mut key: CellKey, features: &Features) -> Option<Spectrum> {
        for _ in 0..=WIDER_CELLS {
            if let Some(fit) = self.fit(key) {
                return Some(fit.at(features));
            }
            key = key.parent();
        }
        None
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.fits[..]) + self.places.capacity() * size_of::<(CellKey, u32)>()
    }
}
