//! Dust that the wind has raised.

use glam::DVec2;
use serde::Serialize;
use welkin_core::color::Rgb;

use crate::cloud::Motion;

/// The asymmetry of mineral dust's phase function (Dubovik et al., J. Atmos. Sci. 59, 2002).
pub const DUST_G: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DustKind {
    /// The front of a haboob.
    Wall,
    /// Gusts that thin upward, everywhere.
    Blowing,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dust {
    pub kind: DustKind,
    /// Where it is thick.
    pub colour: Rgb,
    /// Where it is densest.
    pub visibility_m: f32,
    /// Of a wall's crest, or that over which blowing dust thins by a factor of e.
    pub height_m: f32,
    /// Of the middle of a wall's foot, on the shot's first frame.
    pub position_m: DVec2,
    pub length_m: f32,
    pub seed: u32,
    pub motion: Motion,
}
