//! Where single clouds shed, roughly enough to follow them over hours.

use glam::Vec2;

use super::CloudLayer;

/// The rate under the middle of a tower, over the nominal one.
pub const CORE_RATE: f32 = 1.7;

/// A disc of the ground under a cloud, in world space.
#[derive(Clone, Copy, Debug)]
pub struct ShowerCell {
    pub centre_m: Vec2,
    pub radius_m: f32,
    /// The width of its edge.
    pub softness_m: f32,
}

/// For each layer, its cells within some distance of a place. Only the clouds' models know them.
pub type ShowerModel = fn(&[&CloudLayer], Vec2, f32) -> Vec<Vec<ShowerCell>>;
