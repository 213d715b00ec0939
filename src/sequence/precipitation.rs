//! From the keys of one frame to what falls and drips.

use glam::Vec3Swizzles;

use super::Sequence;
use crate::material::weathering::{RAIN, SNOW, Weathering};
use crate::precipitation::Precipitation;
use crate::precipitation::drips::DripLine;
use crate::scene::Instant;
use crate::scene::keys::{self, Scene};
use crate::weather::{self, Fall};

impl keys::Weather {
    /// At the ground.
    pub(super) fn fall(&self) -> Fall {
        Fall::new(self.intensity, self.temperature_c).landed(self.precipitation.virga)
    }
}

impl Sequence {
    pub(super) fn precipitation(&self, scene: &Scene, shutter: [Instant; 3], left: &Weathering) -> Precipitation {
        let (weather, now) = (&scene.weather, shutter[1]);
        let keys::Precipitation { density, size, brightness, hail, virga, variation, eaves, seed } =
            weather.precipitation;
        let Fall { rain_mm_h, snow_mm_h } = Fall::new(weather.intensity, weather.temperature_c);
        // A soaked roof drips on after the rain, and so does one whose snow melts, unless it freezes.
        let soaked = left.amounts[RAIN] * left.amounts[RAIN] * f32::from(weather.temperature_c > 0.0);
        let runoff_per_s = soaked * (0.1 * soaked + 0.3 * left.rain_mm_h).min(10.0);
        let line = |keys: &keys::Drip| DripLine {
            ends_m: [keys.from_m, keys.to_m.unwrap_or(keys.from_m)],
            spacing_m: keys.spacing_m,
            per_s: keys.per_second.unwrap_or(runoff_per_s),
        };
        Precipitation {
            rates_mm_h: [rain_mm_h * (1.0 - hail), snow_mm_h, rain_mm_h * hail],
            density,
            size,
            brightness,
            virga,
            variation,
            seed,
            wind_m_s: weather::wind_m_s(weather.wind.speed_m_s, weather.wind.from_deg + scene.location.north_yaw_deg),
            blown_m: self.blown.at_m(now.frame),
            drift_m: self.drift.at_m(now.frame).xz(),
            time_s: self.shot.seconds(now),
            shutter_s: self.shot.duration_s(shutter[2].offset - shutter[0].offset) as f32,
            loose_snow: left.amounts[SNOW] * f32::from(weather.temperature_c <= 0.0 && scene.ground.0.is_some()),
            eaves_per_s: if scene.objects.is_empty() { 0.0 } else { runoff_per_s * eaves },
            drips: scene.drips.iter().map(line).filter(|line| line.per_s > 0.0).collect(),
        }
    }
}
