//! The keys of the sound.

use std::path::PathBuf;

use super::MAX_SEED;
use crate::input::key_type::{choice, section};

#[derive(Clone, Copy)]
pub enum Hours {
    Always,
    Day,
    Night,
}

#[derive(Clone, Copy)]
pub enum Cue {
    Any,
    Dry,
    Rain,
    Snow,
    Wind,
    Fog,
    Storm,
}

section!(Sound {
    /// The level of the whole mix, before the limiter.
    gain_db: f32 = "0", range(-96.0, 24.0);
    /// Multiplies the wind's amplitude.
    wind: f32 = "1", range(0.0, 10.0);
    /// Multiplies the amplitude of the rain and the hail.
    rain: f32 = "1", range(0.0, 10.0);
    /// Multiplies the thunder's amplitude.
    thunder: f32 = "1", range(0.0, 10.0);
    /// Chooses the noise.
    seed: u32 = "1", range(0.0, MAX_SEED), fixed();
    /// Your own recordings, which repeat.
    loops: Vec<Loop> = "[]", at_most(32);
});

section!(Loop {
    /// A WAV file, mono or stereo, at any rate.
    file: Option<PathBuf>;
    /// Its level.
    gain_db: f32 = "0", range(-96.0, 24.0);
    /// Plays it only by day or by night. It fades over twilight.
    when: Hours = "always";
    /// Plays it only in this weather at the camera, with which it fades. `storm` is lightning.
    weather: Cue = "any";
    /// Whether shelter muffles it.
    outdoors: bool = "true";
});

choice!(Hours { "always" => Always, "day" => Day, "night" => Night });
choice!(Cue {
    "any" => Any, "dry" => Dry, "rain" => Rain, "snow" => Snow, "wind" => Wind, "fog" => Fog, "storm" => Storm,
});
