//! What is done to a finished picture, by any back end.

mod bloom;
mod lens;
#[cfg(test)]
mod tests;
mod white_balance;

use glam::{Mat3, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::color::luminance;
use welkin_optics::camera::Projection;

use crate::film::{Component, Film, Layer, LightGroup};
pub use lens::LensWeather;

const MIDDLE_GREY: f32 = 0.18;
/// Graded values stop here, so that sums and squares of them are still finite.
const BRIGHTEST: f32 = 1e15;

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
    pub lens: Option<LensWeather>,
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
        Self { intensity: 1.0, saturation: 1.0, contrast: 1.0, white_balance_k: None, bloom: None, lens: None }
    }
}

impl Grade {
    /// Whether a pixel depends on others, so that a crop must be cut from the whole graded image.
    pub fn spreads_light(&self) -> bool {
        self.lens.is_some() || self.bloom.as_ref().is_some_and(|bloom| bloom.strength > 0.0)
    }

    /// Roughly what becomes of a bright value.
    pub fn brightest(&self, value: f32) -> f32 {
        MIDDLE_GREY * libm::powf(value * self.intensity / MIDDLE_GREY, self.contrast)
    }

    /// Changes the beauty, which must be finite, and its layers. If [`Self::spreads_light`], the film must hold the
    /// whole image.
    pub fn apply(&self, film: &mut Film, projection: Projection) {
        if *self == Self::default() {
            return;
        }
        let mut pixels = film.beauty();
        pixels.par_iter_mut().for_each(|pixel| *pixel = pixel.clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST)));
        if let Some(bloom) = self.bloom.as_ref().filter(|bloom| bloom.strength > 0.0) {
            bloom.apply(&mut pixels, film.window.width as usize, projection == Projection::Latlong);
            film.set_beauty(&pixels, Some(LightGroup::Bloom));
        }
        let balance = self.white_balance_k.map(white_balance::matrix);
        pixels.par_iter_mut().for_each(|pixel| *pixel = self.colour(*pixel, balance.as_ref()));
        film.set_beauty(&pixels, None);
        let Some(lens) = &self.lens else { return };
        let layer = lens.layer(&pixels, film.window.width as usize);
        if lens.is_in_beauty {
            pixels
                .par_iter_mut()
                .zip(&layer)
                .for_each(|(pixel, over)| *pixel = *pixel * (1.0 - over.w) + over.truncate());
            film.set_beauty(&pixels, None);
        }
        for (part, component) in [Component::R, Component::G, Component::B, Component::A].into_iter().enumerate() {
            if let Some(channel) =
                film.channels.iter_mut().find(|channel| channel.name == Layer::Lens.channel(component))
            {
                channel.values = layer.par_iter().map(|over| over[part]).collect();
            }
        }
    }

    /// Colour and luminance are graded apart, so that neither disturbs the other.
    fn colour(&self, rgb: Vec3, balance: Option<&Mat3>) -> Vec3 {
        let before = luminance(rgb);
        if before < f32::MIN_POSITIVE {
            return Vec3::ZERO;
        }
        let mut tint = rgb / before;
        if let Some(balance) = balance {
            tint = (*balance * tint).max(Vec3::ZERO);
            tint /= luminance(tint);
        }
        if self.saturation != 1.0 {
            // Stopping at the edge of the gamut keeps the hue, which clipping a channel would not.
            let most = 1.0 / (1.0 - tint.min_element()).max(f32::EPSILON);
            tint = Vec3::ONE.lerp(tint, self.saturation.min(most)).max(Vec3::ZERO);
        }
        let mut after = before * self.intensity;
        if self.contrast != 1.0 {
            after = MIDDLE_GREY * libm::powf(after / MIDDLE_GREY, self.contrast);
        }
        tint * after.min(BRIGHTEST)
    }
}
