//! Colour spaces.

/// Scene-linear ACEScg.
pub type Rgb = [f32; 3];
