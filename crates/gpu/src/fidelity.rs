//! How finely the primary pass traces, and how widely its noise is filtered.

use glam::Vec2;
use welkin_optics::atmosphere::skylight;
use welkin_render::passes::Pass;

use crate::baker::BakedFrame;
use crate::dispatch::DispatchRecord;

/// A primary sample's least relative variance: in steady light, for each of the first lamps, and in a flash. Their noise is
/// too rare for one pixel to gauge.
const STEADY_VARIANCE: f32 = 0.3;
const LAMP_VARIANCE: f32 = 0.5;
const FLASH_VARIANCE: f32 = 200.0;
/// More lamps than this add no variance, so that a long street is not blurred away.
const MOST_NOISY_LAMPS: usize = 24;

/// What is traded for speed.
#[derive(Clone, Copy)]
pub struct Fidelity {
    /// Multiplies the steps through the media.
    step_scale: f32,
    /// As in a dispatch.
    step_growth: Vec2,
    skylight_terms: u32,
    /// Specular bounces in a row that the primary pass follows.
    mirrors: u32,
    /// Of the à-trous filter. Each doubles its reach.
    filter_rounds: u32,
}

pub const FULL: Fidelity = Fidelity {
    step_scale: 1.0,
    step_growth: Vec2::ZERO,
    skylight_terms: skylight::TERMS as u32,
    mirrors: 3,
    filter_rounds: 3,
};
/// For a view that is about to change. It keeps only the sky's constant and linear harmonics.
pub const HURRIED: Fidelity =
    Fidelity { step_scale: 2.0, step_growth: Vec2::new(0.02, 0.5), skylight_terms: 3, mirrors: 1, filter_rounds: 2 };
/// A light pass whose least relative variance is above this is filtered in full even in a hurry.
const NOISY_VARIANCE: f32 = 1.0;

impl Fidelity {
    /// `grid` says which pixels are traced.
    pub fn dispatch(self, baked: &BakedFrame, pass: &Pass, grid: DispatchRecord) -> DispatchRecord {
        let lamps = pass.world.as_ref().unwrap_or(&baked.world).lights.local_spectra.len();
        let noise = match pass.shutter_curve {
            Some(_) => FLASH_VARIANCE,
            None => STEADY_VARIANCE + LAMP_VARIANCE * lamps.min(MOST_NOISY_LAMPS) as f32,
        };
        let Self { step_scale, step_growth, skylight_terms: terms, mirrors, .. } = self;
        DispatchRecord { per_white: 1.0 / baked.white_cd_m2, step_scale, step_growth, terms, mirrors, noise, ..grid }
    }

    pub fn filter_rounds(self, dispatch: &DispatchRecord) -> u32 {
        if dispatch.noise > NOISY_VARIANCE { FULL } else { self }.filter_rounds
    }
}
