//! What a director asks of a layer along lines of sight.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use serde::Serialize;
use welkin_core::map::Map;
use welkin_optics::camera::Camera;

use super::Motion;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Openings {
    /// Where the gaps and the edge are counted from, in world space.
    pub eye_m: DVec3,
    pub gaps: Vec<Gap>,
    /// To the nearest point of the line beyond which the layer ends.
    pub edge_m: Option<DVec2>,
    pub mask: Option<Mask>,
}

/// A cone that is kept clear.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    pub direction: DVec3,
    pub radius_deg: f64,
}

/// A picture that was painted over one frame. White is cloud, black is clear, and mid grey leaves the layer as it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mask {
    pub map: Arc<Map>,
    /// These are all of that frame.
    pub camera: Camera,
    pub size: [u32; 2],
    pub motion: Motion,
    pub base_m: f32,
}

impl Openings {
    pub fn is_empty(&self) -> bool {
        self.gaps.is_empty() && self.edge_m.is_none() && self.mask.is_none()
    }
}
