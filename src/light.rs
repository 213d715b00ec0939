//! The lights.

use glam::DVec3;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sun {
    /// Unit vector toward the centre of the disc, in world space.
    pub direction: DVec3,
    /// Above the air, on a plane that faces it.
    pub illuminance_lux: f64,
    /// 0 is a parallel beam, whose disc is not drawn.
    pub angular_diameter_deg: f64,
}
