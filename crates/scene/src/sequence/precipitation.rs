//! From the keys of one frame to what falls and drips.

use glam::{DVec3, Vec3Swizzles};
use welkin_frame::precipitation::drips::DripLine;
use welkin_frame::precipitation::{Precipitation, PrecipitationForm};
use welkin_optics::material::weathering::Weathering;

use super::Sequence;
use super::drift::DriftSubject;
use crate::input::keys::{self, Scene};
use crate::input::{Instant, key};
use crate::weather::{Gust, PrecipitationRate, WeatherState};

/// Drops a second from each point of a soaked edge: with no rain, more for each mm/h, and at most.
const SEEPING_PER_S: f32 = 0.1;
const DRIPS_PER_S_PER_MM_H: f32 = 0.3;
const MAX_DRIPS_PER_S: f32 = 10.0;

impl Sequence {
    /// What is left of a state's precipitation at the ground.
    pub(super) fn landed(&self, state: &WeatherState, now: Instant) -> PrecipitationRate {
        state.fall.landed(self.document.root().get(key!("weather.precipitation.virga")).read(now))
    }

    /// The mean wind of a state, and its gusts.
    pub(super) fn wind_and_gust(&self, state: &WeatherState, now: Instant) -> (DVec3, Gust) {
        let (seed, yaw_deg) =
            (self.document.root().get(key!("weather.precipitation.seed")).read(now), self.north_yaw_deg(now));
        (state.wind.velocity_m_s(yaw_deg), state.wind.gust(yaw_deg, seed, self.shot.weather_s(now)))
    }

    pub(super) fn precipitation(&self, scene: &Scene, shutter: [Instant; 3], surface: &Weathering) -> Precipitation {
        let (now, weather_field) = (shutter[1], self.weather_field(shutter[1]));
        let keys::Precipitation { density, size, brightness, virga, variation, eaves, seed, .. } =
            scene.weather.precipitation;
        let eye_m = self.camera_pose(now).position_m;
        let (weather, [wetness, snow]) = (weather_field.at(eye_m.xz().as_vec2()), surface.amounts_at(eye_m));
        let (mean_m_s, gust) = self.wind_and_gust(&weather, now);
        let extinction_per_m = |form, state: &WeatherState| {
            Precipitation { rates_mm_h: state.rates_mm_h(), density: 1.0, ..Precipitation::default() }
                .extinction_per_m(form)
        };
        // A soaked roof drips on after the rain, and so does one whose snow melts, unless it freezes.
        let soaked = wetness * wetness * f32::from(weather.temperature_c > 0.0);
        let runoff_per_s =
            soaked * (SEEPING_PER_S * soaked + DRIPS_PER_S_PER_MM_H * surface.rain_mm_h).min(MAX_DRIPS_PER_S);
        let line = |keys: &keys::Drip| DripLine {
            ends_m: [keys.from_m, keys.to_m.unwrap_or(keys.from_m)],
            spacing_m: keys.spacing_m,
            per_s: keys.per_second.unwrap_or(runoff_per_s),
        };
        Precipitation {
            rates_mm_h: PrecipitationForm::ALL
                .map(|form| weather_field.zones(|state| state.rates_mm_h()[form as usize]).0),
            zones: PrecipitationForm::ALL.map(|form| weather_field.zones(|state| extinction_per_m(form, state)).1),
            nearby_rain_mm_h: weather.rates_mm_h()[PrecipitationForm::Rain as usize],
            cloudless: self.cloudless_share(scene, now),
            density,
            size,
            brightness,
            virga,
            variation,
            seed,
            wind_m_s: mean_m_s + gust.velocity_m_s,
            steady_wind_m_s: mean_m_s.as_vec3(),
            blown_m: self.drift(DriftSubject::Air).at_m(now.frame) + gust.blown_m,
            drift_m: self.drift(DriftSubject::Clouds).at_m(now.frame).xz(),
            time_s: self.shot.weather_s(now),
            shutter_s: self.shot.shutter_s(shutter),
            loose_snow: snow * f32::from(weather.temperature_c <= 0.0 && scene.ground.0.is_some()),
            eaves_per_s: if scene.objects.is_empty() { 0.0 } else { runoff_per_s * eaves },
            drips: scene.drips.iter().map(line).filter(|line| line.per_s > 0.0).collect(),
        }
    }
}
