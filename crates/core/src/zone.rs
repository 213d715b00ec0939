//! Values that differ from one part of the ground to another.
//!
//! A weather region reaches the media as [`Zones`], which scale a coverage or a density.

use std::sync::Arc;

use glam::Vec2;
use serde::Serialize;

use crate::math::smoothstep;
use crate::simd::{F, Scalar, Simd, U, V2};

/// A closed shape on the ground, with a soft edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outline {
    pub position_m: Vec2,
    /// From the position. With none, it is a circle.
    corners_m: Vec<Vec2>,
    /// The lowest and the highest corner of its box, from the position.
    box_m: [Vec2; 2],
    pub transition_m: f32,
}

impl Outline {
    /// The radius counts only if there are no corners.
    pub fn new(position_m: Vec2, corners_m: Vec<Vec2>, radius_m: f32, transition_m: f32) -> Self {
        let end = |pick: fn(Vec2, Vec2) -> Vec2, side: f32| {
            corners_m.iter().copied().reduce(pick).unwrap_or(Vec2::splat(side * radius_m))
        };
        Self { position_m, box_m: [end(Vec2::min, -1.0), end(Vec2::max, 1.0)], corners_m, transition_m }
    }

    /// The lowest and the highest corner of a box around it, with a margin.
    pub fn bounds_m(&self, margin_m: f32) -> [Vec2; 2] {
        [self.position_m + self.box_m[0] - margin_m, self.position_m + self.box_m[1] + margin_m]
    }

    /// Negative outside.
    pub fn depth_m(&self, place_m: Vec2) -> f32 {
        let p = place_m - self.position_m;
        let Some(&(mut from)) = self.corners_m.last() else { return self.box_m[1].x - p.length() };
        let (mut squared_m2, mut is_inside) = (f32::MAX, false);
        for &to in &self.corners_m {
            let (edge, offset) = (to - from, p - from);
            let along = (offset.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
            squared_m2 = squared_m2.min(offset.distance_squared(edge * along));
            is_inside ^= (from.y > p.y) != (to.y > p.y) && (edge.perp_dot(offset) > 0.0) == (edge.y > 0.0);
            from = to;
        }
        squared_m2.sqrt() * if is_inside { 1.0 } else { -1.0 }
    }

    /// 1 well inside, a half on the outline, and 0 well outside.
    pub fn share(&self, place_m: Vec2) -> f32 {
        let (half_m, [low, high]) = (self.transition_m / 2.0, self.bounds_m(self.transition_m / 2.0));
        if place_m.clamp(low, high) == place_m { smoothstep(-half_m, half_m, self.depth_m(place_m)) } else { 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Zones {
    pub outside: f32,
    /// Each lies over those before it.
    pub inside: Vec<(Outline, f32)>,
}

impl Zones {
    pub fn at(&self, place_m: Vec2) -> f32 {
        self.inside.iter().fold(self.outside, |under, (outline, own)| under + (own - under) * outline.share(place_m))
    }
}

/// Where the nodes of a square grid lie on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct NodeGrid {
    pub box_m: [Vec2; 2],
    pub side: usize,
    /// From 0, for even spacing, to nearly 1: how far the nodes crowd toward the box's middle.
    pub crowding: f32,
}

impl NodeGrid {
    /// Half of the nodes along each axis lie within about `focus_m` of the middle.
    pub fn around(middle_m: Vec2, focus_m: f32, reach_m: f32, side: usize) -> Self {
        Self { box_m: [middle_m - reach_m, middle_m + reach_m], side, crowding: 1.0 - focus_m / reach_m }
    }

    /// Rows run along x.
    pub fn node_m(&self, node: usize) -> Vec2 {
        let even = Vec2::new((node % self.side) as f32, (node / self.side) as f32) * 2.0 / (self.side - 1) as f32 - 1.0;
        let [low, high] = self.box_m;
        low.midpoint(high) + (high - low) / 2.0 * even * (1.0 - self.crowding) / (1.0 - self.crowding * even.abs())
    }

    pub fn nodes_m(self) -> impl Iterator<Item = Vec2> {
        (0..self.side * self.side).map(move |node| self.node_m(node))
    }

    /// The reverse, along one axis: in nodes from the first, and within the grid.
    #[inline(always)]
    pub fn place<S: Simd>(&self, axis: usize, at_m: F<S>) -> F<S> {
        let (low, high, last) = (self.box_m[0][axis], self.box_m[1][axis], (self.side - 1) as f32);
        let out = (at_m - 0.5 * (low + high)) * (2.0 / (high - low));
        ((out / (out.abs() * self.crowding + (1.0 - self.crowding)) + 1.0) * (0.5 * last)).clamp(0.0, last - 0.001)
    }
}

/// `N` values at each node of a grid. Those on its rim hold beyond it.
#[derive(Clone, PartialEq)]
pub struct Patchwork<const N: usize> {
    pub grid: NodeGrid,
    pub values: Arc<[[f32; N]]>,
}

impl<const N: usize> Patchwork<N> {
    #[inline(always)]
    pub fn read<S: Simd>(&self, place_m: V2<S>) -> [F<S>; N] {
        let (x, y, side) = (self.grid.place(0, place_m.x), self.grid.place(1, place_m.y), self.grid.side as u32);
        let (table, mut values) = (self.values.as_flattened(), [x; N]);
        for (part, value) in (0..).zip(&mut values) {
            let near = (y.int() * side + x.int()) * N as u32 + U::from(part);
            let far = near + side * N as u32;
            let near = F::gather(table, near).lerp(F::gather(table, near + N as u32), x.fract());
            *value = near.lerp(F::gather(table, far).lerp(F::gather(table, far + N as u32), x.fract()), y.fract());
        }
        values
    }

    pub fn at(&self, place_m: Vec2) -> [f32; N] {
        self.read::<Scalar>(place_m.into()).map(F::get)
    }

    fn digest(&self) -> [u8; 32] {
        blake3::hash(bytemuck::cast_slice(self.values.as_flattened())).into()
    }
}

impl<const N: usize> Serialize for Patchwork<N> {
    fn serialize<T: serde::Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        (self.grid, self.digest()).serialize(serializer)
    }
}

impl<const N: usize> std::fmt::Debug for Patchwork<N> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (self.grid, self.digest()).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patchwork_has_each_value_at_its_node_however_they_crowd() {
        for focus_m in [1000.0, 30.0] {
            let grid = NodeGrid::around(Vec2::new(500.0, -70.0), focus_m, 1000.0, 21);
            let map = Patchwork { grid, values: grid.nodes_m().map(|node_m| node_m.to_array()).collect() };
            let inner = grid.nodes_m().filter(|node_m| node_m.cmplt(grid.box_m[1] - 1.0).all());
            assert!({ inner }.all(|node_m| Vec2::from(map.at(node_m)).distance(node_m) < 0.01));
            assert!(Vec2::from(map.at(Vec2::splat(-1e6))).distance(grid.box_m[0]) < 0.01);
        }
    }

    #[test]
    fn a_concave_outline_is_the_same_either_way_round() {
        let mut corners = [[0.0, 0.0], [10.0, 0.0], [10.0, 4.0], [4.0, 4.0], [4.0, 10.0], [0.0, 10.0]].map(Vec2::from);
        for _ in 0..2 {
            let outline = Outline::new(Vec2::X * 100.0, corners.into(), 0.0, 2.0);
            let depths = [[102.0, 8.0], [107.0, 7.0], [101.0, 4.0], [97.0, 4.0]].map(|at| outline.depth_m(at.into()));
            assert_eq!(depths, [2.0, -3.0, 1.0, -3.0]);
            assert_eq!([102.0, 100.0, 98.9].map(|x| outline.share(Vec2::new(x, 8.0))), [1.0, 0.5, 0.0]);
            corners.reverse();
        }
    }
}
