//! Cameras: where each point of the image looks.

use glam::{DQuat, DVec3};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Projection {
    Perspective,
    /// The whole sphere. Its centre looks along the pose's −Z, so the pose should be level.
    Latlong,
}

/// The camera at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pose {
    pub position_m: DVec3,
    /// The camera looks down its −Z, with +X to the right and +Y up.
    pub world_from_camera: DQuat,
    pub fov_x_deg: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Camera {
    pub projection: Projection,
    /// As the shutter opens, at the frame's own time, and as it closes.
    pub poses: [Pose; 3],
}

/// The weight of each point near a pixel's centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Filter {
    /// One pixel wide.
    Box,
    /// A quadratic B-spline, 2.25 pixels wide: close to a Gaussian, with no ringing.
    Film,
}
