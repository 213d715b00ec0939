//! Pixels and layers.

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

/// The layers that a film can hold beside the beauty. Those of the lights come first, in their order.
pub const LAYERS: &[&str] = &[
    "light_sun",
    "light_moon",
    "light_sky",
    "light_aurora",
    "light_lamps",
    "light_emission",
    "light_lightning",
    "light_sun_disc",
    "light_moon_disc",
    "light_bolt",
    "light_bloom",
    PRECIPITATION,
    "clouds",
];
pub const PRECIPITATION: &str = "precipitation";
pub const COLOURS: [&str; 3] = ["R", "G", "B"];

/// The parts that add up to the beauty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    Sun,
    Moon,
    /// The environment, the stars and the airglow.
    Sky,
    Aurora,
    /// And towns.
    Lamps,
    Emission,
    Lightning,
    // Only the camera sees the rest.
    SunDisc,
    MoonDisc,
    Bolt,
    Bloom,
}

impl Light {
    /// Those that light the scene for as long as the shutter is open.
    pub const STEADY: &[Self] = &[Self::Sun, Self::Moon, Self::Sky, Self::Aurora, Self::Lamps, Self::Emission];

    pub fn layer(self) -> &'static str {
        LAYERS[self as usize]
    }
}

/// The part of the beauty that has no noise: discs, stars and the rest of what lies beyond the air. No file holds it.
pub const BACKDROP: [&str; 3] = ["backdrop.R", "backdrop.G", "backdrop.B"];

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Window {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// A rendered frame, in scene-linear ACEScg.
#[derive(Clone, Debug)]
pub struct Film {
    pub window: Window,
    /// The luminance of RGB (1, 1, 1), in cd/m².
    pub white_luminance: f32,
    /// The beauty is `R`, `G`, `B` and `A`. Other layers' channels are called `layer.channel`.
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// Row by row from the top of the window.
    pub values: Vec<f32>,
}

impl Film {
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.channels.iter().find(|channel| channel.name == name).map(|channel| &channel.values[..])
    }

    pub fn beauty(&self) -> Vec<Vec3> {
        let [red, green, blue] = COLOURS.map(|name| self.channel(name).expect("a film has a beauty"));
        (red, green, blue).into_par_iter().map(|(&r, &g, &b)| Vec3::new(r, g, b)).collect()
    }

    /// Each pixel of the layers changes in the same proportion, so they still add up. What a pixel gains goes to
    /// `gainer` alone, if there is one.
    pub fn set_beauty(&mut self, beauty: &[Vec3], gainer: Option<Light>) {
        let before = self.beauty();
        for channel in &mut self.channels {
            let (layer, colour) = channel.name.split_once('.').unwrap_or(("", &channel.name));
            let Some(colour) = COLOURS.iter().position(|name| *name == colour) else { continue };
            (&mut channel.values, &before, beauty).into_par_iter().for_each(|(value, before, after)| {
                let (before, after) = (before[colour], after[colour]);
                *value = match gainer {
                    _ if layer.is_empty() => after,
                    Some(gainer) if after > before => {
                        *value + if layer == gainer.layer() { after - before } else { 0.0 }
                    }
                    _ if before > 0.0 => after * (*value / before),
                    _ => *value,
                };
            });
        }
    }
}
