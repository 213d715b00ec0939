//! The trail of an aircraft.

use glam::DVec3;
use serde::Serialize;

use super::Motion;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contrail {
    /// Where each point was on the shot's first frame, and its age now. One that the aircraft has yet to reach has a negative age.
    pub points: Vec<(DVec3, f32)>,
    /// The age by which it has evaporated.
    pub life_s: f32,
    /// These multiply its width and its extinction.
    pub width: f32,
    pub density: f32,
    pub seed: u32,
    pub motion: Motion,
}
