//! The surface of a sea or a lake, as a height field.
//!
//! It is a sum of wave trains, three to an octave. Each is a carrier wave times a random complex envelope that moves at the
//! group velocity, so it has short crests, comes in groups, never tiles, and is a closed form of the time.

mod intersect;
mod spectrum;
mod waves;

use glam::Vec2;
use serde::Serialize;
use welkin_core::color::Rgb;

pub use intersect::WaveRay;
pub use waves::{Undulation, Waves, least_breaker};

const GRAVITY_M_S2: f32 = 9.81;

#[derive(Clone, Debug, Serialize)]
pub struct Water {
    /// Of the light that comes back from the deep.
    pub colour: Rgb,
    pub wind_m_s: f32,
    /// As x and z. It is that of the first frame, as a field of waves cannot swing round.
    pub downwind: Vec2,
    /// How far the wind has blown over it. `None` is far enough for a fully grown sea.
    pub fetch_m: Option<f32>,
    /// Multiplies all heights.
    pub gain: f32,
    /// The mean square of the slopes, before that gain.
    pub roughness: f32,
    /// From 0 for round crests to 1 for cusps.
    pub choppiness: f32,
    pub swell: Swell,
    /// The share of the surface that is white.
    pub foam: f32,
    /// Shot time, and how long the shutter is open.
    pub time_s: f64,
    pub shutter_s: f32,
}

/// Long waves from a distant wind.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Swell {
    /// The significant height.
    pub height_m: f32,
    pub period_s: f32,
    pub toward: Vec2,
}
