//! Air temperature, dew point and fog as sums of sines.

use std::f64::consts::TAU;

use welkin_core::sampling::Random;

use super::{Generator, GeneratorState};
use crate::weather::intensity::OVERCAST;
use crate::weather::{PrecipitationRate, WARMEST_SLEET_C, WeatherState, eased};

/// Each sine's period in days, and its weight. No period is a multiple of another.
type SineSeries = [(f64, f64); 5];
const WARMTH: SineSeries = [(1.7, 0.4), (3.9, 0.7), (7.3, 1.0), (13.1, 0.9), (29.0, 0.6)];
const DAMP: SineSeries = [(0.43, 0.4), (1.27, 0.7), (2.9, 1.0), (5.3, 0.8), (11.7, 0.5)];
const MIST: SineSeries = [(0.31, 0.3), (0.83, 0.5), (2.3, 1.0), (4.1, 0.8), (9.7, 0.6)];

/// The share of the year from the start of spring to the warmest day: late July in the north.
const WARMEST_OF_YEAR: f64 = 0.39;
/// The share of the air's daily swing that the dew point does not follow.
const DEW_POINT_DAMPING: f64 = 0.1;
/// Saturated air is overcast. The sky clears by the first for each °C that the dew point lies below the temperature,
/// and the intensity grows by the second for each °C above.
const CLEARING_PER_C: f64 = 0.4;
const RAINING_PER_C: f64 = 0.2;

/// The fog curve's parts: the standard deviation of its spells, its daily swing, and how far its mean lies below 0.
const FOG_SPELLS: f64 = 0.22;
const FOG_DAILY_SWING: f64 = 0.55;
const FOG_THRESHOLD: f64 = 0.05;
/// After the night's lowest temperature, so that the curve is highest around sunrise.
const FOG_LAG_S: f64 = 3.0 * 3600.0;
/// Fog forms once the dew point is this near the temperature, and is complete this much nearer.
const FOG_DEPRESSION_C: f64 = 0.5;
const FOG_ONSET_C: f64 = 0.2;

/// Lightning starts at this excess, at which the intensity is 0.7, and grows over this much more.
const LIGHTNING_EXCESS_C: f64 = 1.5;
const LIGHTNING_SPAN_C: f64 = 2.0;
const FLASHES_PER_MINUTE_PER_C: f64 = 10.0;

impl Generator {
    /// With a standard deviation of 1.
    fn sines(&self, name: u32, spectrum: SineSeries, unix_s: f64) -> f64 {
        let (days, mut random) =
            (self.days_run(unix_s) * self.keys.waves.pace, Random::keyed([self.keys.seed, 20, name]));
        let sine = |(period, weight): (f64, f64)| {
            weight * libm::sin(TAU * (days / period + f64::from(random.between(0.0, 1.0))))
        };
        let power: f64 = spectrum.iter().map(|(_, weight)| weight * weight / 2.0).sum();
        spectrum.map(sine).iter().sum::<f64>() / power.sqrt()
    }

    pub(super) fn waves(&self, unix_s: f64) -> (WeatherState, GeneratorState) {
        let (rules, daytime) = (&self.keys.waves, self.daytime(unix_s));
        let temperature_c = rules.mean_c
            + rules.yearly_swing_c * libm::cos(TAU * (self.year(unix_s) - WARMEST_OF_YEAR))
            + rules.daily_swing_c * daytime
            + rules.spell_swing_c * self.sines(0, WARMTH, unix_s);
        // The dew point has the air's sines, less of its day, and spells of its own.
        let excess_c = rules.damp_swing_c * self.sines(1, DAMP, unix_s)
            - DEW_POINT_DAMPING * rules.daily_swing_c * daytime
            - rules.dry_swing_c;
        let intensity =
            (OVERCAST + excess_c * if excess_c < 0.0 { CLEARING_PER_C } else { RAINING_PER_C }).clamp(0.0, 1.0);
        let curve = FOG_SPELLS * self.sines(2, MIST, unix_s)
            - FOG_DAILY_SWING * self.daytime(unix_s - FOG_LAG_S)
            - FOG_THRESHOLD;
        let state = WeatherState {
            intensity,
            high_cloud: self.high_cloud(unix_s),
            dust: 0.0,
            dust_wall: 0.0,
            fog: (rules.fog * curve).clamp(0.0, 1.0) * eased((excess_c + FOG_DEPRESSION_C) / FOG_ONSET_C),
            temperature_c,
            excess_c,
            wind: self.wind(unix_s, intensity),
            fall: PrecipitationRate::of(PrecipitationRate::water_at(intensity), (temperature_c > 0.0).into()),
            hail: 0.0,
            lightning_per_minute: if temperature_c > WARMEST_SLEET_C {
                FLASHES_PER_MINUTE_PER_C * (excess_c - LIGHTNING_EXCESS_C).clamp(0.0, LIGHTNING_SPAN_C)
            } else {
                0.0
            },
        };
        (state, GeneratorState::Waves { excess_c })
    }
}
