//! What is done to a finished picture, by any back end.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grade {
    pub intensity: f32,
    /// 0 is grey.
    pub saturation: f32,
    /// The slope of log luminance about middle grey.
    pub contrast: f32,
    /// The colour temperature of the light that is made white. `None` changes nothing.
    pub white_balance_k: Option<f32>,
    pub bloom: Option<Bloom>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bloom {
    /// The share of the light above the threshold that is spread.
    pub strength: f32,
    /// How far it reaches, as a share of the image's width.
    pub size: f32,
    /// In the film's own units, in which 1 is white.
    pub threshold: f32,
}

impl Default for Grade {
    fn default() -> Self {
        Self { intensity: 1.0, saturation: 1.0, contrast: 1.0, white_balance_k: None, bloom: None }
    }
}
