//! The Euclidean distance transform of Felzenszwalb and Huttenlocher, Theory of Computing 8 (2012).

use rayon::prelude::*;

/// The square of a distance that no lattice reaches.
const NONE: f32 = 1e12;

/// For each cell, the signed distance in cells to the border of those that are inside, where it is negative. The first of `size`
/// runs fastest.
pub fn signed_distances(is_inside: &[bool], size: &[usize]) -> Vec<f32> {
    let to = |side: bool| {
        let squares = is_inside.iter().map(|&own| if own == side { 0.0 } else { NONE }).collect();
        size.iter().fold(squares, |squares: Vec<f32>, &side| along_rows(&squares, side))
    };
    let (outside, inside) = (to(true), to(false));
    let signed = |(out, within): (&f32, &f32)| if *out > 0.0 { out.sqrt() - 0.5 } else { 0.5 - within.sqrt() };
    outside.par_iter().zip(&inside).map(signed).collect()
}

/// Transforms each row, and makes the next axis the fastest.
fn along_rows(squares: &[f32], side: usize) -> Vec<f32> {
    let done: Vec<f32> = squares.par_chunks(side).flat_map_iter(lower_envelope).collect();
    let rows = squares.len() / side;
    (0..squares.len()).into_par_iter().map(|at| done[at % rows * side + at / rows]).collect()
}

/// Of the parabolas that stand on a row's values.
fn lower_envelope(row: &[f32]) -> Vec<f32> {
    let lifted = |at: usize| f64::from(row[at]) + (at * at) as f64;
    // Each parabola, and the place from which it is the lowest.
    let mut hull: Vec<(usize, f64)> = Vec::new();
    for at in 0..row.len() {
        let crossing = |other: usize| (lifted(at) - lifted(other)) / (2 * (at - other)) as f64;
        while hull.pop_if(|&mut (other, from)| crossing(other) <= from).is_some() {}
        hull.push((at, hull.last().map_or(f64::MIN, |&(other, _)| crossing(other))));
    }
    let lowest = |at: usize| hull[hull.partition_point(|&(_, from)| from <= at as f64) - 1].0;
    (0..row.len()).map(|at| (at, lowest(at))).map(|(at, own)| row[own] + at.abs_diff(own).pow(2) as f32).collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::sampling::key;

    #[test]
    fn distances_are_those_of_a_search() {
        let place = |at: usize| Vec3::new((at % 9) as f32, (at / 9 % 7) as f32, (at / 63) as f32);
        let is_inside: Vec<bool> = (0..9 * 7 * 5).map(|at| key([at]).is_multiple_of(23) || at % 9 > 5).collect();
        for (at, found) in signed_distances(&is_inside, &[9, 7, 5]).into_iter().enumerate() {
            let others = (0..is_inside.len()).filter(|&other| is_inside[other] != is_inside[at]);
            let nearest = others.map(|other| place(at).distance(place(other))).fold(f32::MAX, f32::min) - 0.5;
            assert!((found - if is_inside[at] { -nearest } else { nearest }).abs() < 1e-5, "cell {at} has {found}");
        }
    }
}
