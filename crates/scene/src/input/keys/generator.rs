//! The keys of the weather's generators.

use super::MAX_SEED;
use crate::input::key_type::{choice, section};

#[derive(Clone, Copy, PartialEq)]
pub enum GeneratorKind {
    Drift,
    Waves,
    Seasons,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Season {
    Spring,
    Summer,
    Autumn,
    Winter,
}

section!(Generator {
    /// `drift` lets the cloud come and go at random, `waves` follows the temperature and the dew point, and `seasons`
    /// draws types of weather from a table.
    r#type: GeneratorKind = "seasons";
    /// Chooses the weather.
    seed: u32 = "1", range(0.0, MAX_SEED), fixed();
    /// The settings of `drift`. A cloud target wanders between `clear_at` and `overcast_at`, and decides the cover and
    /// the rain.
    drift: DriftRules;
    /// The settings of `waves`.
    waves: WaveRules;
    /// The settings of `seasons`. It starts from the `type` beside the generator, if there is one.
    seasons: SeasonRules;
});

section!(DriftRules {
    /// At each step the cloud target moves, and precipitation may start or end.
    steps_per_day: u32 = "84", range(1.0, 1440.0), fixed();
    /// The cloud target on the first step. Left out, the seed chooses.
    first_target: Option<f32>, range(-100.0, 100.0), fixed();
    /// The target of a clear sky, at or below which it rises.
    clear_at: f32 = "0", range(-100.0, 100.0), fixed();
    /// The target of an overcast, at or above which it falls.
    overcast_at: f32 = "4.5", range(-100.0, 100.0), fixed();
    /// The least that the target rises in a step from a clear sky.
    min_rise: f32 = "0.4", range(0.0, 100.0), fixed();
    /// The most that the target rises in a step from a clear sky.
    max_rise: f32 = "0.65", range(0.0, 100.0), fixed();
    /// The least that the target falls in a step from an overcast.
    min_fall: f32 = "0.64", range(0.0, 100.0), fixed();
    /// The most that the target falls in a step from an overcast.
    max_fall: f32 = "0.925", range(0.0, 100.0), fixed();
    /// The most that the target moves either way in a step, between clear and overcast.
    wander: f32 = "0.65", range(0.0, 100.0), fixed();
    /// The target from which precipitation may start.
    start_at: f32 = "3", range(-100.0, 100.0), fixed();
    /// The chance at each step that precipitation starts, from `start_at` up.
    start_chance: f32 = "0.2", range(0.0, 1.0), fixed();
    /// The target at or below which precipitation may end.
    may_end_at: f32 = "2.5", range(-100.0, 100.0), fixed();
    /// The chance at each step that precipitation ends, from `may_end_at` down.
    end_chance: f32 = "0.2", range(0.0, 1.0), fixed();
    /// The target at or below which precipitation always ends.
    end_at: f32 = "2", range(-100.0, 100.0), fixed();
    /// The most steps that a spell of precipitation lasts.
    longest_steps: u32 = "42", range(1.0, 1e6), fixed();
    /// The rate of the heaviest spell, as water.
    rate_mm_h: f32 = "6", range(0.1, 80.0), fixed();
    /// The temperature at or below which a spell starts as snow.
    snow_f: f32 = "32", range(-130.0, 140.0), fixed();
    /// The first temperature, to which it tends to return.
    start_f: f32 = "40", range(-130.0, 140.0), fixed();
    /// The lowest temperature.
    min_f: f32 = "20", range(-130.0, 140.0), fixed();
    /// The highest temperature.
    max_f: f32 = "70", range(-130.0, 140.0), fixed();
    /// How many times a day the temperature changes.
    changes_per_day: u32 = "4", range(1.0, 1440.0), fixed();
});

section!(WaveRules {
    /// The air's mean temperature over the year.
    mean_c: f64 = "9", range(-60.0, 40.0), fixed();
    /// How much warmer midsummer is than the year's mean.
    yearly_swing_c: f64 = "8", range(0.0, 30.0), fixed();
    /// How much warmer the afternoon is than the day's mean.
    daily_swing_c: f64 = "3", range(0.0, 15.0), fixed();
    /// The standard deviation of warm and cold spells.
    spell_swing_c: f64 = "2.8", range(0.0, 10.0), fixed();
    /// How far the dew point lies below the temperature on average. Less is wetter.
    dry_swing_c: f64 = "1.05", range(-5.0, 20.0), fixed();
    /// The standard deviation of damp and dry spells.
    damp_swing_c: f64 = "1.05", range(0.0, 10.0), fixed();
    /// Multiplies the amount of fog.
    fog: f64 = "1", range(0.0, 2.0), fixed();
    /// Multiplies the speed at which spells come and go.
    pace: f64 = "1", range(0.01, 100.0), fixed();
});

section!(SeasonRules {
    /// Holds one season. Left out, it follows the date and the hemisphere.
    season: Option<Season>;
    /// The least that a type of weather lasts, in hours of `time_of_day`.
    min_hold_h: f64 = "3", range(0.05, 8760.0), fixed();
    /// The most that a type of weather lasts, in hours of `time_of_day`.
    max_hold_h: f64 = "12", range(0.05, 8760.0), fixed();
    /// The share of its time that a type takes to arrive.
    transition: f64 = "0.4", range(0.0, 1.0), fixed();
    /// How much warmer the afternoon is than the day's mean, under a clear sky.
    daily_swing_c: f64 = "5", range(0.0, 20.0), fixed();
    /// The lowest temperature.
    min_c: f64 = "-30", range(-90.0, 60.0), fixed();
    /// The highest temperature.
    max_c: f64 = "40", range(-90.0, 60.0), fixed();
    /// March to May, in the north.
    spring: Climate;
    /// June to August.
    summer: Climate;
    /// September to November.
    autumn: Climate;
    /// December to February.
    winter: Climate;
});

section!(Climate {
    /// The season's typical temperature. Left out, it is 10, 21, 11 and 0 from spring to winter.
    temperature_c: Option<f64>, range(-90.0, 60.0), fixed();
    /// The types that may come. Left out, they are those of a temperate place.
    weights: Option<Vec<Weight>>, at_most(256);
});

section!(Weight {
    /// A built-in type, or one of `weather_types`.
    r#type: String = "clear";
    /// Its chance, in proportion to the others'.
    weight: f32 = "1", range(0.0, 1e6), fixed();
});

choice!(GeneratorKind { "drift" => Drift, "waves" => Waves, "seasons" => Seasons });
choice!(Season { "spring" => Spring, "summer" => Summer, "autumn" => Autumn, "winter" => Winter });
