//! Rain, snow and hail. Near the camera they are single particles, and farther away the same population is a medium.
//!
//! Numbers without a source were chosen by eye.

pub mod drips;
pub mod lattice;
mod particle;
pub mod sizes;

use glam::{DVec2, DVec3, Vec3};
use serde::Serialize;
use welkin_core::math::smoothstep;
use welkin_core::zone::Zones;

use drips::DripLine;
pub use particle::{Particle, ParticleScene, Solids};

/// Of the wind that weather stations give, which is for 10 m up, this much blows at head height.
const WIND_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum PrecipitationForm {
    Rain,
    Snow,
    Hail,
}

impl PrecipitationForm {
    pub const ALL: [Self; 3] = [Self::Rain, Self::Snow, Self::Hail];
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Precipitation {
    /// Of each form, as water, where it leaves the cloud and falls hardest.
    pub rates_mm_h: [f32; 3],
    /// The share of each one's extinction in each place, unless it is the same in all.
    pub zones: [Option<Zones>; 3],
    /// The share that falls everywhere, from no cloud.
    pub cloudless: f32,
    /// Around the camera.
    pub nearby_rain_mm_h: f32,
    /// Multiplies their numbers.
    pub density: f32,
    /// Both multiply the particles' alone.
    pub size: f32,
    pub brightness: f32,
    /// From 0, where all of it lands, to 1.
    pub virga: f32,
    /// Multiplies the strength of the veils and gusts.
    pub variation: f32,
    pub seed: u32,
    /// With its gusts, and without.
    pub wind_m_s: DVec3,
    pub steady_wind_m_s: Vec3,
    /// The wind's integral over shot time, and over the clouds' clock.
    pub blown_m: DVec3,
    pub drift_m: DVec2,
    /// Shot time, and how long the shutter is open.
    pub time_s: f64,
    pub shutter_s: f32,
    /// The share of the ground that has snow for the wind to lift.
    pub loose_snow: f32,
    /// Drops a second from each spout along an eave.
    pub eaves_per_s: f32,
    pub drips: Vec<DripLine>,
}

/// Where virga starts and ends, as shares of the way up to the cloud.
pub fn evaporation(virga: f32) -> [f32; 2] {
    const RISE_PER_VIRGA: f32 = 1.25;
    /// With no virga both ends lie this far below the ground, so all of it lands.
    const DEPTHS: [f32; 2] = [0.6, 0.1];

    [RISE_PER_VIRGA * virga - DEPTHS[0], RISE_PER_VIRGA * virga - DEPTHS[1]]
}

/// The share of what falls that lands.
pub fn landing_share(virga: f32) -> f32 {
    let [gone, whole] = evaporation(virga);
    smoothstep(gone, whole, 0.0)
}

/// A haze that hugs the ground.
pub struct Raised {
    pub form: PrecipitationForm,
    pub extinction_per_m: f32,
    /// Over which it thins to 37%.
    pub depth_m: f32,
}

impl Precipitation {
    pub fn rate_mm_h(&self, form: PrecipitationForm) -> f32 {
        self.rates_mm_h[form as usize]
    }

    pub fn is_dripping(&self) -> bool {
        self.eaves_per_s > 0.0 || !self.drips.is_empty()
    }

    /// The spray of a downpour, and blowing snow, which starts at 7 m/s (Li and Pomeroy, J. Appl. Meteorol. 36, 1997).
    /// `overhead` is the share of the nearby rain that the clouds above the camera shed.
    pub fn raised(&self, overhead: f32) -> impl Iterator<Item = Raised> {
        const SPRAY_FROM_MM_H: f32 = 12.0;
        /// So much more rain gives this extinction.
        const SPRAY_RANGE_MM_H: f32 = 68.0;
        const SPRAY_PER_M: f32 = 0.006;
        const CALM_SPRAY_DEPTH_M: f32 = 2.0;
        const SPRAY_DEPTH_M_PER_M_S: f32 = 0.2;
        const DRIFT_FROM_M_S: f32 = 7.0;
        /// So much more wind is a gale, which gives this extinction.
        const GALE_RANGE_M_S: f32 = 13.0;
        const GALE_PER_M: f32 = 0.06;
        const LEAST_DRIFT_DEPTH_M: f32 = 0.4;
        const GALE_DEPTH_M: f32 = 1.2;

        let wind_m_s = self.wind_m_s.length() as f32;
        let downpour = (self.nearby_rain_mm_h * overhead * landing_share(self.virga) - SPRAY_FROM_MM_H).max(0.0)
            / SPRAY_RANGE_MM_H;
        let gale = ((wind_m_s - DRIFT_FROM_M_S) / GALE_RANGE_M_S).clamp(0.0, 2.0);
        let spray = Raised {
            form: PrecipitationForm::Rain,
            extinction_per_m: SPRAY_PER_M * downpour * self.density,
            depth_m: CALM_SPRAY_DEPTH_M + SPRAY_DEPTH_M_PER_M_S * wind_m_s,
        };
        let extinction_per_m = GALE_PER_M * gale * gale * self.loose_snow * self.density;
        let drift = Raised {
            form: PrecipitationForm::Snow,
            extinction_per_m,
            depth_m: LEAST_DRIFT_DEPTH_M + GALE_DEPTH_M * gale,
        };
        [spray, drift].into_iter().filter(|raised| raised.extinction_per_m > 1e-6)
    }
}
