//! A stroke of a soft, round brush.

use glam::Vec2;
use serde::Serialize;
use welkin_core::math::{lerp, smoothstep};

/// In radii from its line: how far it covers fully, and where it has faded out.
const FADE: [f32; 2] = [0.7, 1.3];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stroke {
    points: Vec<Vec2>,
    radius: f32,
    /// What it paints.
    pub value: f32,
    bounds: [Vec2; 2],
}

impl Stroke {
    /// There is at least one point.
    pub fn new(points: Vec<Vec2>, radius: f32, value: f32) -> Self {
        let corner = |pick: fn(Vec2, Vec2) -> Vec2| points.iter().copied().fold(points[0], pick);
        let bounds = [corner(Vec2::min) - FADE[1] * radius, corner(Vec2::max) + FADE[1] * radius];
        Self { points, radius, value, bounds }
    }

    /// What it makes of the value that is under it at a place.
    pub fn over(&self, under: f32, at: Vec2) -> f32 {
        if at.cmplt(self.bounds[0]).any() || at.cmpgt(self.bounds[1]).any() {
            return under;
        }
        let to_segment = |ends: &[Vec2]| {
            let (offset, along) = (at - ends[0], ends[1] - ends[0]);
            offset.distance_squared(along * (offset.dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0))
        };
        let distance =
            self.points.windows(2).map(to_segment).fold(at.distance_squared(self.points[0]), f32::min).sqrt();
        lerp(under, self.value, smoothstep(FADE[1], FADE[0], distance / self.radius))
    }
}

#[test]
fn a_stroke_covers_its_line_and_its_ends_and_nothing_else() {
    let stroke = Stroke::new(vec![Vec2::ZERO, Vec2::new(10.0, 0.0), Vec2::new(10.0, 10.0)], 1.0, 1.0);
    for (x, y, value) in
        [(5.0, 0.5, 1.0), (-0.6, 0.0, 1.0), (10.0, 10.5, 1.0), (5.0, 1.0, 0.6), (5.0, 5.0, 0.2), (-2.0, 0.0, 0.2)]
    {
        assert!((stroke.over(0.2, Vec2::new(x, y)) - value).abs() < 1e-5, "at {x}, {y}");
    }
}
