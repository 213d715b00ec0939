//! The weather of one place and moment. All that is drawn or heard reads this.

use glam::Vec3Swizzles;
use welkin_core::math::{direction, smoothstep};

use super::intensity::{OVERCAST, STAGE};
use super::{MeanWind, PrecipitationPhase, PrecipitationRate};

/// With no type or generator: the standard atmosphere at sea level, and a light westerly breeze.
const DEFAULT_TEMPERATURE_C: f64 = 15.0;
pub const DEFAULT_WIND: MeanWind = MeanWind { speed_m_s: 3.0, from_deg: 270.0, gustiness: 0.0 };

/// The intensity from which there is enough cloud for any rain, and the air under it is nearly saturated.
const RAINING_INTENSITY: f64 = 0.55;
/// How far the dew point lies below the temperature there, and how much farther under a clear sky.
const WET_DEPRESSION_C: f64 = 0.5;
const CLEAR_DEPRESSION_C: f64 = 8.0;
/// A keyed rate brings its full cloud from this on, so that a track from 0 does not close the sky at once.
const FULL_CLOUD_MM_H: f32 = 0.5;
/// The liquid share of precipitation whose form is keyed as sleet.
const SLEET_LIQUID: f32 = 0.5;

/// These two give `fog` its documented visibilities: 1 km at 0.5, and 50 m at 1.
const FOG_EXPONENT: f64 = 5.889;
const FOG_SCALE_M: f64 = 18_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeatherState {
    /// Of the sky. What falls may be more or less than this would bring.
    pub intensity: f64,
    pub high_cloud: f64,
    pub fog: f64,
    pub dust: f64,
    pub dust_wall: f64,
    pub temperature_c: f64,
    /// The dew point less the temperature.
    pub excess_c: f64,
    pub wind: MeanWind,
    /// Where it leaves the cloud.
    pub fall: PrecipitationRate,
    /// The share of the rain.
    pub hail: f32,
    pub lightning_per_minute: f64,
}

/// What a user says about a state.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeatherValues {
    pub intensity: Option<f64>,
    pub high_cloud: Option<f64>,
    pub fog: Option<f64>,
    pub dust: Option<f64>,
    pub dust_wall: Option<f64>,
    pub temperature_c: Option<f64>,
    pub wind_m_s: Option<f64>,
    pub from_deg: Option<f64>,
    pub gustiness: Option<f64>,
    pub rate_mm_h: Option<f32>,
    pub form: Option<PrecipitationPhase>,
    pub hail: Option<f32>,
    pub lightning_per_minute: Option<f64>,
}

impl Default for WeatherState {
    fn default() -> Self {
        Self {
            intensity: 0.0,
            high_cloud: 0.0,
            fog: 0.0,
            dust: 0.0,
            dust_wall: 0.0,
            temperature_c: DEFAULT_TEMPERATURE_C,
            excess_c: usual_excess_c(0.0, 0.0),
            wind: DEFAULT_WIND,
            fall: PrecipitationRate::default(),
            hail: 0.0,
            lightning_per_minute: 0.0,
        }
    }
}

/// Air is near saturation under rain cloud and in fog.
pub fn usual_excess_c(intensity: f64, fog: f64) -> f64 {
    -(WET_DEPRESSION_C + CLEAR_DEPRESSION_C * (1.0 - intensity / RAINING_INTENSITY).max(0.0))
        * (1.0 - 2.0 * fog).max(0.0)
}

/// Like [`smoothstep`] from 0 to 1.
pub fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl WeatherState {
    /// With these in place of its own, and with what follows from them.
    pub(crate) fn with(self, given: &WeatherValues) -> Self {
        let brought = given
            .rate_mm_h
            .map_or(0.0, |rate| PrecipitationRate::intensity(rate) * f64::from(smoothstep(0.0, FULL_CLOUD_MM_H, rate)));
        let intensity = given.intensity.unwrap_or(self.intensity.max(brought));
        let (temperature_c, fog) = (given.temperature_c.unwrap_or(self.temperature_c), given.fog.unwrap_or(self.fog));
        let water_mm_h = given.rate_mm_h.or(given.intensity.map(PrecipitationRate::water_at));
        let liquid = match given.form {
            Some(form) => Some([1.0, SLEET_LIQUID, 0.0][form as usize]),
            None => (water_mm_h.is_some() || given.temperature_c.is_some())
                .then(|| PrecipitationRate::liquid_at(temperature_c)),
        };
        let fall = liquid
            .map_or(self.fall, |liquid| PrecipitationRate::of(water_mm_h.unwrap_or(self.fall.water_mm_h()), liquid));
        // Lightning that nobody asked for here needs a storm's cloud, and none comes with snow.
        let storminess = given.intensity.map_or(1.0, |intensity| eased((intensity - OVERCAST) / STAGE));
        let own_flashes = self.lightning_per_minute * storminess * f64::from(liquid.unwrap_or(1.0));
        Self {
            intensity,
            high_cloud: given.high_cloud.unwrap_or(self.high_cloud),
            fog,
            dust: given.dust.unwrap_or(self.dust),
            dust_wall: given.dust_wall.unwrap_or(self.dust_wall),
            temperature_c,
            excess_c: if given.intensity.or(given.fog).is_some() || brought > 0.0 {
                usual_excess_c(intensity, fog)
            } else {
                self.excess_c
            },
            wind: MeanWind {
                speed_m_s: given.wind_m_s.unwrap_or(self.wind.speed_m_s),
                from_deg: given.from_deg.unwrap_or(self.wind.from_deg),
                gustiness: given.gustiness.unwrap_or(self.wind.gustiness),
            },
            fall,
            hail: given.hail.unwrap_or(self.hail),
            lightning_per_minute: given.lightning_per_minute.unwrap_or(own_flashes),
        }
    }

    /// From place to place.
    pub(crate) fn mixed(self, other: Self, share: f64) -> Self {
        self.blended(other, share, |_, _| 1.0)
    }

    /// Over time. Rain and lightning wait for their cloud, and stop as it clears.
    pub(crate) fn toward(self, other: Self, share: f64) -> Self {
        // They come in over the last quarter of the cloud's growth.
        self.blended(
            other,
            share,
            |own, now| if now >= own { 1.0 } else { eased(4.0 * now / own.min(RAINING_INTENSITY) - 3.0) },
        )
    }

    /// `support` is the share of a state's rain that is left, from its own intensity and the blend's.
    fn blended(self, other: Self, share: f64, support: fn(f64, f64) -> f64) -> Self {
        if share <= 0.0 || share >= 1.0 {
            return if share <= 0.0 { self } else { other };
        }
        let mix = |part: fn(&Self) -> f64| part(&self) + (part(&other) - part(&self)) * share;
        let intensity = mix(|state| state.intensity);
        let weights = [(1.0 - share) * support(self.intensity, intensity), share * support(other.intensity, intensity)];
        let shed = |part: fn(&Self) -> f64| weights[0] * part(&self) + weights[1] * part(&other);
        let [from, to] = [self, other].map(|state| direction(state.wind.from_deg, 0.0).xz());
        let (upwind, rain_mm_h) = (from.lerp(to, share), shed(|state| state.fall.rain_mm_h.into()));
        Self {
            intensity,
            high_cloud: mix(|state| state.high_cloud),
            fog: mix(|state| state.fog),
            dust: mix(|state| state.dust),
            dust_wall: mix(|state| state.dust_wall),
            temperature_c: mix(|state| state.temperature_c),
            excess_c: mix(|state| state.excess_c),
            wind: MeanWind {
                speed_m_s: mix(|state| state.wind.speed_m_s),
                from_deg: libm::atan2(upwind.x, -upwind.y).to_degrees().rem_euclid(360.0),
                gustiness: mix(|state| state.wind.gustiness),
            },
            fall: PrecipitationRate {
                rain_mm_h: rain_mm_h as f32,
                snow_mm_h: shed(|state| state.fall.snow_mm_h.into()) as f32,
            },
            hail: (shed(|state| (state.fall.rain_mm_h * state.hail).into()) / rain_mm_h.max(1e-30)).min(1.0) as f32,
            lightning_per_minute: shed(|state| state.lightning_per_minute),
        }
    }

    /// In the order of [`welkin_frame::precipitation::PrecipitationForm`].
    pub(crate) fn rates_mm_h(&self) -> [f32; 3] {
        [self.fall.rain_mm_h * (1.0 - self.hail), self.fall.snow_mm_h, self.fall.rain_mm_h * self.hail]
    }

    /// One over the visibility in its fog.
    pub(crate) fn fog_per_m(&self) -> f32 {
        per_visibility_m(self.fog)
    }

    /// The same for its blowing dust.
    pub(crate) fn dust_per_m(&self) -> f32 {
        per_visibility_m(self.dust)
    }
}

fn per_visibility_m(amount: f64) -> f32 {
    (libm::expm1(FOG_EXPONENT * amount) / FOG_SCALE_M) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn storm() -> WeatherState {
        WeatherState::default().with(&WeatherValues {
            intensity: Some(0.9),
            lightning_per_minute: Some(8.0),
            ..WeatherValues::default()
        })
    }

    #[test]
    fn a_change_brings_its_cloud_before_its_rain_and_never_jumps() {
        let at = |step: u32| WeatherState::default().toward(storm(), f64::from(step) / 1000.0);
        for (before, now) in (0..1000).map(|step| (at(step), at(step + 1))) {
            assert!(
                now.intensity > 0.4 || now.fall == PrecipitationRate::default() && now.lightning_per_minute == 0.0,
                "{now:?}"
            );
            assert!((0.0..0.5).contains(&(now.fall.rain_mm_h - before.fall.rain_mm_h)), "{now:?}");
        }
    }

    #[test]
    fn snow_has_no_lightning_unless_it_is_asked_for() {
        let cold = WeatherValues { temperature_c: Some(-3.0), ..WeatherValues::default() };
        assert_eq!((storm().with(&cold).fall.name(), storm().with(&cold).lightning_per_minute), ("snow", 0.0));
        assert_eq!(storm().with(&WeatherValues { lightning_per_minute: Some(2.0), ..cold }).lightning_per_minute, 2.0);
    }

    #[test]
    fn fog_has_the_visibilities_of_its_key() {
        for (fog, visibility_m) in [(0.5, 1000.0), (1.0, 50.0)] {
            assert!((WeatherState { fog, ..WeatherState::default() }.fog_per_m() * visibility_m - 1.0).abs() < 0.01);
        }
    }
}
