//! The pixels that a back end hands back.

use glam::Vec3;
use welkin_frame::film::Window;

/// What a back end traced for one pass.
pub struct Picture {
    pub window: Window,
    /// In cd/m².
    pub light: Vec<Vec3>,
    /// The shares of each pixel that end on a medium, on the ground and in space.
    pub cover: Vec<Vec3>,
    /// The part of the light that is not from a surface. It is empty unless the haze is wanted, or the frame is deep.
    pub front: Vec<Vec3>,
    /// The part that is from media and the air before them. It is empty unless the clouds are wanted.
    pub media: Vec<Vec3>,
    /// The parts of the front that are from veils, and from the air. They are empty unless the frame is deep.
    pub veils: Vec<Vec3>,
    pub air: Vec<Vec3>,
}
