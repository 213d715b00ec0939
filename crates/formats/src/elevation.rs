//! Height maps: painted ones, which hold shares of a height, and elevation models, which hold metres.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;
use welkin_core::map::Map;

use crate::error::ReadError;
use crate::map::{LIMIT, of_shares};
use crate::raster::{Raster, Survey};

/// No land lies outside these, so a value that does marks a gap, as −9999 and −32768 do by custom.
const LAND_M: std::ops::RangeInclusive<f32> = -9998.0..=30_000.0;
/// Unsigned integers that pass Everest were stretched to fill their type, as for a game engine.
const HIGHEST_SURVEYED_M: f32 = 9000.0;
/// Of Gauss-Seidel's method, at each level of the pyramid that fills gaps.
const RELAXATIONS: usize = 12;

#[derive(Clone, Debug)]
pub struct Elevation {
    /// With north at the top.
    pub shares: Arc<Map>,
    /// The altitudes of the shares 0 and 1, if it is in metres.
    pub range_m: Option<[f32; 2]>,
    /// From west to east and from north to south, if the file says.
    pub size_m: Option<DVec2>,
}

pub fn read(path: &Path) -> Result<Elevation, ReadError> {
    of_raster(&Raster::read(path, LIMIT)?)
}

pub fn of_raster(raster: &Raster) -> Result<Elevation, ReadError> {
    let plain = Survey { scale_m: 1.0, ..Survey::default() };
    let &Survey { scale_m, offset_m, no_data, size_m, is_rotated, largest_code } =
        raster.survey.as_ref().unwrap_or(&plain);
    if is_rotated {
        return Err(ReadError::new("its grid is turned away from north", "make it north-up, as `gdalwarp` does"));
    }
    let value = |pixel: glam::Vec4| {
        let grey = raster.grey(pixel);
        let stored = largest_code.map_or(grey, |largest| (grey * largest).round());
        if Some(stored) == no_data { f32::NAN } else { stored * scale_m + offset_m }
    };
    let mut values: Vec<f32> = raster.values().map(value).collect();
    let stretched_to = largest_code.filter(|_| is_stretched(&values)).map(|largest| largest * scale_m + offset_m);
    for value in &mut values {
        *value = Some(*value / stretched_to.unwrap_or(1.0)).filter(|value| LAND_M.contains(value)).unwrap_or(f32::NAN);
    }
    let [low, high] = values.iter().fold([f32::MAX, f32::MIN], |[low, high], &value| [low.min(value), high.max(value)]);
    if low > high {
        return Err(ReadError::new("it has only gaps, and no heights", "check its values, which are in metres"));
    }
    fill_gaps(&mut values, raster.size);

    // Some grids run northward or westward.
    let [is_westward, is_northward] = size_m.unwrap_or(DVec2::ONE).to_array().map(|extent_m| extent_m < 0.0);
    if is_northward {
        values.reverse();
    }
    if is_westward != is_northward {
        values.chunks_mut(raster.size[0]).for_each(<[f32]>::reverse);
    }
    let is_metres = raster.survey.is_some() && stretched_to.is_none() || low < 0.0 || high > 1.0;
    let range_m = is_metres.then_some([low, high]);
    let [low, high] = range_m.unwrap_or([0.0, 1.0]);
    let shares = values.into_iter().map(|value| (value - low) / (high - low).max(f32::MIN_POSITIVE));
    Ok(Elevation { shares: of_shares(raster.size, shares).into(), range_m, size_m: size_m.map(DVec2::abs) })
}

/// One value above all land may be a mark for gaps, but not two.
fn is_stretched(values: &[f32]) -> bool {
    let mut above = values.iter().filter(|&&value| value > HIGHEST_SURVEYED_M);
    above.next().is_some_and(|first| above.any(|value| value != first))
}

/// Replaces each NaN so that the surface is smooth: Laplace's equation, solved from coarse to fine. Some value is a number.
fn fill_gaps(values: &mut [f32], [width, height]: [usize; 2]) {
    let gaps: Vec<u32> = (0..).zip(&*values).filter(|(_, value)| value.is_nan()).map(|(at, _)| at).collect();
    if gaps.is_empty() {
        return;
    }
    let half = [width.div_ceil(2), height.div_ceil(2)];
    let mean = |at: usize| {
        let (left, top) = (2 * (at % half[0]), 2 * (at / half[0]));
        let block = (top..height.min(top + 2)).flat_map(|y| &values[y * width..][left..width.min(left + 2)]);
        let (sum, count) =
            block.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        sum / count
    };
    let mut coarse: Vec<f32> = (0..half[0] * half[1]).map(mean).collect();
    fill_gaps(&mut coarse, half);
    let places = || gaps.iter().map(|&at| (at as usize % width, at as usize / width));
    places().for_each(|(x, y)| values[y * width + x] = coarse[y / 2 * half[0] + x / 2]);
    for (x, y) in (0..RELAXATIONS).flat_map(|_| places()) {
        let around = [(x.max(1) - 1, y), ((x + 1).min(width - 1), y), (x, y.max(1) - 1), (x, (y + 1).min(height - 1))];
        values[y * width + x] = around.iter().map(|(x, y)| values[y * width + x]).sum::<f32>() / 4.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_in_a_slope_is_filled_with_the_slope() {
        let slope = |at: usize| (at % 101) as f32 + 2.0 * (at / 101) as f32;
        let is_gap = |at: usize| (20..70).contains(&(at % 101)) && (9..50).contains(&(at / 101));
        let mut values: Vec<f32> = (0..101 * 67).map(|at| if is_gap(at) { f32::NAN } else { slope(at) }).collect();
        fill_gaps(&mut values, [101, 67]);
        // The slope rises by 130 across the gap.
        assert!(values.iter().enumerate().all(|(at, value)| (value - slope(at)).abs() < 3.0));
    }
}
