//! The sums from which a cell is fitted.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use welkin_core::color::Spectrum;

use super::cells::CellKey;
use super::{CacheRecord, FEATURES, Features};

/// Records that are too few for their cell go to a wider one, up to so many times.
const MOST_WIDENINGS: usize = 5;

/// A record's weight is the mean of its expected light.
#[derive(Clone, Default)]
pub struct Moments {
    pub found: Spectrum,
    pub expected: Spectrum,
    /// Each feature times what was found.
    pub found_features: [Spectrum; FEATURES],
    /// Both are weighted.
    pub features: Features,
    pub feature_products: [Features; FEATURES],
    /// Of the means over the bands: found², found × expected, and expected². f32 could not hold these from noon to night.
    pub squares: [f64; 3],
}

pub type CellMoments = (CellKey, Box<Moments>);

impl Moments {
    #[inline(always)]
    pub fn add(&mut self, &CacheRecord { features, found, expected, .. }: &CacheRecord) {
        let (light, weight) = (f64::from(found.mean()), expected.mean());
        let wide = f64::from(weight);
        self.found += found;
        self.expected += expected;
        for (sum, term) in self.squares.iter_mut().zip([light * light, light * wide, wide * wide]) {
            *sum += term;
        }
        for (row, &feature) in features.iter().enumerate() {
            self.found_features[row] += found * feature;
            self.features[row] += weight * feature;
            for (sum, other) in self.feature_products[row].iter_mut().zip(features) {
                *sum += weight * feature * other;
            }
        }
    }

    /// The sum of the records' weights.
    pub fn weight(&self) -> f32 {
        self.expected.mean().max(f32::MIN_POSITIVE)
    }

    /// Of what was found to what was expected, over all bands.
    pub fn ratio(&self) -> f64 {
        f64::from(self.found.mean()) / f64::from(self.weight())
    }

    /// The sum of squares that that ratio leaves.
    pub fn residual2(&self) -> f64 {
        let (ratio, [found2, product, expected2]) = (self.ratio(), self.squares);
        (found2 - 2.0 * ratio * product + ratio * ratio * expected2).max(0.0)
    }

    fn merge(&mut self, other: &Self) {
        self.found += other.found;
        self.expected += other.expected;
        add_each(&mut self.found_features, &other.found_features);
        add_each(&mut self.features, &other.features);
        add_each(self.feature_products.as_flattened_mut(), other.feature_products.as_flattened());
        add_each(&mut self.squares, &other.squares);
    }
}

fn add_each<T: Copy + std::ops::AddAssign>(sums: &mut [T], terms: &[T]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
}

/// Of one batch of neighbouring paths.
#[inline(always)]
pub fn of_records(records: &mut [CacheRecord], least: u32) -> Vec<CellMoments> {
    let (mut counts, mut sparse) = (FxHashMap::<CellKey, u32>::default(), records.iter_mut().collect::<Vec<_>>());
    for _ in 0..MOST_WIDENINGS {
        sparse.iter().for_each(|record| *counts.entry(record.cell).or_default() += 1);
        sparse.retain(|record| counts[&record.cell] < least);
        sparse.iter_mut().for_each(|record| record.cell = record.cell.parent());
    }
    let mut cells = FxHashMap::<CellKey, Box<Moments>>::default();
    for record in records.iter() {
        cells.entry(record.cell).or_default().add(record);
    }
    cells.into_iter().collect()
}

/// Leaves one cell for each key, summed in the order given.
pub fn merge_alike(cells: &mut Vec<CellMoments>) {
    cells.par_sort_by_key(|cell| cell.0);
    cells.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|alike| {
        let (first, rest) = alike.split_first_mut().expect("a chunk is not empty");
        rest.iter().for_each(|cell| first.1.merge(&cell.1));
    });
    let is_first: Vec<bool> = (0..cells.len()).map(|at| at == 0 || cells[at - 1].0 != cells[at].0).collect();
    *cells = cells.par_drain(..).zip(is_first).filter_map(|(cell, is_first)| is_first.then_some(cell)).collect();
}

/// The level above.
pub fn parents(cells: &[CellMoments]) -> Vec<CellMoments> {
    let mut children: Vec<(CellKey, &Moments)> = cells.iter().map(|cell| (cell.0.parent(), &*cell.1)).collect();
    children.par_sort_by_key(|child| child.0);
    let sum = |siblings: &[(CellKey, &Moments)]| {
        let mut sum = Box::new(siblings[0].1.clone());
        siblings[1..].iter().for_each(|child| sum.merge(child.1));
        (siblings[0].0, sum)
    };
    children.par_chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}

/// The relative standard deviation of a record about its cell's mean, with the bright cells counting most.
pub fn deviation(cells: &[CellMoments]) -> f32 {
    let (scatter, signal) = cells.iter().fold((0.0, 1e-300), |(scatter, signal), (_, moments)| {
        // Products of different records give the mean's square without its noise.
        let (found, weight) = (f64::from(moments.found.mean()), f64::from(moments.weight()));
        let pairs = weight * weight - moments.squares[2];
        if pairs < 0.1 * moments.squares[2] {
            return (scatter, signal);
        }
        let square = (found * found - moments.squares[0]) / pairs * moments.squares[2];
        (scatter + moments.squares[0] - square, signal + square)
    });
    (scatter / signal).abs().sqrt() as f32
}
