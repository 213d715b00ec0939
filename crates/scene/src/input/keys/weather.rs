//! The keys of the weather, and of the types, changes and regions that share its values.

use glam::DVec2;

use super::{FAR_M, Generator, MAX_PHASE_S, MAX_SEED};
use crate::input::key_type::{Polygon, choice, section};
use crate::weather::{PrecipitationPhase, WeatherValues};

/// Declares a section that has the weather's values, between keys of its own.
macro_rules! weather_section {
    ($section:ident, $precipitation:ty, $wind:ty, {$($before:tt)*}, {$($after:tt)*}) => {
        section!($section {
            $($before)*
            /// A preset of the whole weather: `clear`, `partly_cloudy`, `cloudy`, `overcast`, `fog`, `light_rain`,
            /// `rain`, `thunderstorm`, `hail`, `light_snow`, `snow`, `blizzard`, `blowing_dust`, `dust_storm`, or one
            /// of `weather_types`.
            r#type: Option<String>;
            /// 0 is clear, 0.2 fair cumulus, 0.4 overcast, 0.6 nimbostratus and 1 cumulonimbus. With no type or generator it is 0.
            intensity: Option<f64>, range(0.0, 1.0);
            /// The coverage of cirrus above the other clouds. It has no effect if `clouds` is given.
            high_cloud: Option<f64>, range(0.0, 1.0);
            /// 0 is none, 0.5 a visibility of 1 km and 1 of 50 m.
            fog: Option<f64>, range(0.0, 1.0);
            /// Blowing dust: 0 is none, 0.5 a visibility of 1 km and 1 of 50 m.
            dust: Option<f64>, range(0.0, 1.0);
            /// A wall of dust, which starts 6 km upwind of the origin. At 1 it is 1500 m high.
            dust_wall: Option<f64>, range(0.0, 1.0);
            /// The air's temperature at the ground, also as `41 °F`. Snow falls at 0 or below, and sleet up to 2. With
            /// no type or generator it is 15.
            temperature_c: Option<f64>, range(-90.0, 60.0);
            /// What carries the clouds, slants the rain and raises waves.
            wind: $wind;
            /// Rain, sleet, snow and hail.
            precipitation: $precipitation;
            /// Flashes that come by themselves, for each minute of shot time.
            lightning_per_minute: Option<f64>, range(0.0, 240.0);
            $($after)*
        });

        impl $section {
            pub fn values(&self) -> (Option<&str>, WeatherValues) {
                let values = WeatherValues {
                    intensity: self.intensity,
                    high_cloud: self.high_cloud,
                    fog: self.fog,
                    dust: self.dust,
                    dust_wall: self.dust_wall,
                    temperature_c: self.temperature_c,
                    wind_m_s: self.wind.speed_m_s,
                    from_deg: self.wind.from_deg,
                    gustiness: self.wind.gustiness,
                    rate_mm_h: self.precipitation.rate_mm_h,
                    form: self.precipitation.form,
                    hail: self.precipitation.hail,
                    lightning_per_minute: self.lightning_per_minute,
                };
                (self.r#type.as_deref(), values)
            }
        }
    };
}

macro_rules! wind_section {
    ($section:ident {$($after:tt)*}) => {
        section!($section {
            /// The mean speed. With no type or generator it is 3, a light breeze.
            speed_m_s: Option<f64>, range(0.0, 150.0);
            /// Where it blows from, clockwise from north. With no generator it is 270.
            from_deg: Option<f64>, bearing();
            /// The share by which gusts near the ground exceed the mean, on shot time.
            gustiness: Option<f64>, range(0.0, 1.0);
            $($after)*
        });
    };
}

macro_rules! precipitation_section {
    ($section:ident {$($after:tt)*}) => {
        section!($section {
            /// How hard it falls, with snow counted as water. Left out, it follows `intensity`. Given without that, it
            /// brings clouds to suit.
            rate_mm_h: Option<f32>, range(0.0, 80.0);
            /// Left out, the temperature or the generator decides.
            form: Option<PrecipitationPhase>;
            /// The share of the rain that falls as hail.
            hail: Option<f32>, range(0.0, 1.0);
            $($after)*
        });
    };
}

weather_section!(Weather, Precipitation, Wind, {}, {
    /// Chooses the flashes of `lightning_per_minute`.
    lightning_seed: u32 = "1", range(0.0, MAX_SEED), fixed();
    /// Weather that changes by itself as `time_of_day` runs on. A key or a track that is given wins over it.
    _generator: Option<Generator>;
    /// How wet surfaces in the open are. Given, it replaces what the weather would leave, as `puddles`, `snow_cover`
    /// and `snow_depth_m` do.
    wetness: Option<f32>, range(0.0, 1.0);
    /// How full the hollows are. Left out, it follows `wetness` if that is given.
    puddles: Option<f32>, range(0.0, 1.0);
    /// The share of the open, level ground that snow hides.
    snow_cover: Option<f32>, range(0.0, 1.0);
    /// The depth of the snow in the open. Left out, it is 0.12 times `snow_cover` if that is given.
    snow_depth_m: Option<f32>, range(0.0, 5.0);
    /// The length of the longest icicles on the objects' overhanging edges. Left out, they grow where water drips in a frost.
    icicles_m: Option<f32>, range(0.0, 3.0);
    /// The wetness and the snow on the first frame. Left out, each is what three hours of that frame's weather would
    /// leave.
    _start: WeatherStart;
});

weather_section!(WeatherType, PlainPrecipitation, PlainWind, {
    /// The name by which `type` and the seasons call it. It starts from its own `type`, or else from clear weather with
    /// a light breeze.
    _name: Option<String>;
}, {});

weather_section!(Change, PlainPrecipitation, PlainWind, {
    /// The frame on which the change starts.
    frame: Option<i32>, range(-1e8, 1e8), fixed();
    /// The shot time at which the change starts.
    at_s: Option<f64>, range(-MAX_PHASE_S, MAX_PHASE_S), fixed(), instead_of(&["frame"]);
    /// The seconds of the shot that it takes to arrive, and again to leave.
    duration_s: f64 = "5", range(0.0, MAX_PHASE_S), fixed();
    /// The seconds of the shot that it lasts once it has arrived, before the earlier weather comes back. Left out, it
    /// stays.
    hold_s: Option<f64>, range(0.0, MAX_PHASE_S), fixed();
}, {});

weather_section!(Region, PlainPrecipitation, PlainWind, {
    /// Its corners, in order, counted from `position_m`. Left out, it is a circle.
    outline_m: Option<Polygon>, range(-1e6, 1e6);
    /// The radius of a round region.
    radius_m: f32 = "5000", range(1.0, 1e6), instead_of(&["outline_m"]);
    /// Moves it over the ground.
    position_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// The width over which it blends with what is outside, half on each side of the outline.
    transition_m: f32 = "2000", range(1.0, 1e6);
    /// Where regions overlap, the highest wins, and then the last.
    priority: i32 = "0", range(-1000.0, 1000.0), fixed();
}, {
    /// Its own weather that runs by itself.
    _generator: Option<Generator>;
});

section!(WeatherStart {
    /// The wetness on the first frame. It dries or builds up from there.
    wetness: Option<f32>, range(0.0, 1.0), fixed();
    /// The depth of the snow on the first frame. It melts or builds up from there.
    snow_depth_m: Option<f32>, range(0.0, 1.15), fixed();
});

wind_section!(PlainWind {});

wind_section!(Wind {
    /// The share by which it is faster for each km of altitude.
    shear_per_km: f64 = "0", range(0.0, 2.0), fixed();
    /// The degrees by which it turns clockwise for each km of altitude.
    veer_per_km: f64 = "0", range(-90.0, 90.0), fixed();
});

precipitation_section!(PlainPrecipitation {});

precipitation_section!(Precipitation {
    /// Multiplies the number of drops, flakes and stones, near and far. What they leave on the ground stays the same.
    density: f32 = "1", range(0.0, 10.0);
    /// Multiplies the width of the drops, flakes and stones that are near enough to be seen one by one.
    size: f32 = "1", range(0.0, 10.0);
    /// Multiplies the light of the drops, flakes and stones that are near enough to be seen one by one.
    brightness: f32 = "1", range(0.0, 100.0);
    /// How much evaporates on the way down. From 0.5 none of it lands.
    virga: f32 = "0", range(0.0, 1.0);
    /// Multiplies how much it gathers into veils and curtains: 0 is even.
    variation: f32 = "1", range(0.0, 2.0);
    /// Multiplies the drips from the objects' overhanging edges.
    eaves: f32 = "1", range(0.0, 10.0);
    /// Chooses the drops, the veils and the gusts.
    seed: u32 = "1", range(0.0, MAX_SEED), fixed();
});

choice!(PrecipitationPhase { "rain" => Rain, "sleet" => Sleet, "snow" => Snow });
