//! Solid things: meshes, and the models that hold them.
//!
//! All that is solid is a mesh: shapes, models, lamps' bodies, and the baked land, trees and snow. Only level ground
//! and water stay an exact sphere.

pub mod forest;
pub mod lattice;
mod mesh;
pub mod model;
pub mod shapes;

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::Serialize;
use welkin_optics::material::Material;

pub use mesh::{Geometry, MAX_COORDINATE, Mesh};

/// A mesh in its place.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
    /// As the shutter opens, at the frame's own time, and as it closes.
    pub world_from_mesh: [DAffine3; 3],
    pub role: Role,
    pub showing: Showing,
}

/// What the camera's own rays make of a thing. All other rays meet it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Showing {
    Shown,
    Hidden,
    /// It stands for something in a plate, and cuts a hole for it.
    Holdout,
    /// The same, with the shadows that fall on it.
    Catcher,
}

impl Showing {
    pub fn is_held(self) -> bool {
        matches!(self, Self::Holdout | Self::Catcher)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Role {
    /// With its place among the user's objects, and among the set's nodes if it is a named one. Only these give shelter.
    Object(usize, Option<usize>),
    /// Terrain, and the snow on the ground.
    Land,
    Trees,
    /// The snow on an object.
    Snow,
    /// The glowing body of one of the lamps.
    Lamp(usize),
}

impl Part {
    /// Around the mesh in one of its poses.
    pub fn bounds_m(&self, pose: usize) -> [DVec3; 2] {
        let [low, high] = self.mesh.bounds.map(|corner| corner.as_dvec3());
        let placed = self.world_from_mesh[pose];
        let (centre, reach) = (placed.transform_point3((low + high) / 2.0), placed.matrix3.abs() * (high - low) / 2.0);
        [centre - reach, centre + reach]
    }
}

/// The box around some boxes. It is inside out if there are none.
pub fn enclosing(boxes: impl IntoIterator<Item = [DVec3; 2]>) -> [DVec3; 2] {
    boxes.into_iter().fold([DVec3::MAX, DVec3::MIN], |[low, high], [a, b]| [low.min(a), high.max(b)])
}
