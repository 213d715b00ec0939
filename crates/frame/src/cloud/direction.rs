//! Where a director wants more cloud, and where none. It sets the coverage that clouds feel as they drift across the
//! stage, so they grow and evaporate there, and no edge cuts them.

use glam::{DVec2, Vec2};
use serde::Serialize;
use welkin_core::math::smoothstep;
use welkin_core::zone::Zones;

use super::{StageImage, Stroke};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Direction {
    pub clearings: Vec<Clearing>,
    /// Multiplies the coverage. Its edge pixels carry on outward.
    pub map: Option<StageImage>,
    pub bank: Option<Bank>,
    /// The weather's regions. They multiply the coverage.
    pub zones: Option<Zones>,
    /// Each paints a coverage over what the rest leave.
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Clearing {
    pub centre_m: DVec2,
    pub radius_m: f32,
    /// Beyond the radius, over which the clouds come back.
    pub softness_m: f32,
}

/// More cloud toward one bearing, and less away from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bank {
    /// A unit vector.
    pub toward: Vec2,
    /// At 1 the far side is clear.
    pub amount: f32,
    /// From the origin, to where the change is complete.
    pub distance_m: f32,
}

impl Direction {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What becomes of the layer's coverage at a place on the stage.
    pub fn coverage(&self, mut coverage: f32, at_m: Vec2) -> f32 {
        if let Some(Bank { toward, amount, distance_m }) = self.bank {
            let side = 2.0 * smoothstep(-distance_m, distance_m, at_m.dot(toward)) - 1.0;
            coverage += amount * side * if side > 0.0 { coverage.min(1.0 - coverage) } else { coverage };
        }
        if let Some(plan) = &self.map {
            coverage *= plan.map.at(((at_m.as_dvec2() - plan.centre_m) / plan.size_m() + 0.5).as_vec2());
        }
        coverage *= self.zones.as_ref().map_or(1.0, |zones| zones.at(at_m));
        for clearing in &self.clearings {
            let outside_m = at_m.distance(clearing.centre_m.as_vec2()) - clearing.radius_m;
            coverage *= smoothstep(0.0, clearing.softness_m, outside_m);
        }
        self.strokes.iter().fold(coverage, |under, stroke| stroke.over(under, at_m))
    }

    pub(super) fn most_painted(&self) -> f32 {
        self.strokes.iter().map(|stroke| stroke.value).fold(0.0, f32::max)
    }
}
