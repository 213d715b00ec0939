//! Pixels and layers.

mod deep;
mod layer;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use serde::Serialize;

pub use deep::{DeepRow, DeepSample};
pub use layer::{ChannelName, CloudName, Component, DeepPart, Layer, LightGroup, RGB};

/// The depth of a pixel that shows nothing.
pub const NOTHING_M: f32 = 1e10;

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Window {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Window {
    pub fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Of a pixel, by its number within the window.
    pub fn centre(self, pixel: usize) -> Vec2 {
        let (x, y) = (pixel % self.width as usize, pixel / self.width as usize);
        Vec2::new((self.x as usize + x) as f32, (self.y as usize + y) as f32) + 0.5
    }

    /// One of so many bands from the top down. There must be a row for each.
    pub fn band(self, number: u32, count: u32) -> Self {
        let edge = |number: u32| (u64::from(self.height) * u64::from(number) / u64::from(count)) as u32;
        Self { y: self.y + edge(number), height: edge(number + 1) - edge(number), ..self }
    }
}

/// A rendered frame, in scene-linear ACEScg.
#[derive(Clone, Debug)]
pub struct Film {
    pub window: Window,
    /// The luminance of RGB (1, 1, 1), in cd/m².
    pub white_luminance: f32,
    pub channels: Vec<Channel>,
    /// From the top. It is empty unless the frame is deep, and finished.
    pub deep: Vec<DeepRow>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: ChannelName,
    /// Row by row from the top of the window.
    pub values: Vec<f32>,
}

impl Film {
    /// Joins bands with the same channels, from the top down, into a film of this window.
    pub fn of_bands<E>(window: Window, mut bands: impl Iterator<Item = Result<Self, E>>) -> Result<Self, E> {
        let mut film = Self { window, ..bands.next().expect("there is a band")? };
        film.channels
            .iter_mut()
            .for_each(|channel| channel.values.reserve_exact(window.pixels() - channel.values.len()));
        for band in bands {
            film.channels.iter_mut().zip(band?.channels).for_each(|(channel, more)| channel.values.extend(more.values));
        }
        Ok(film)
    }

    /// Takes each layer that has a colour into another space.
    pub fn convert(&mut self, matrix: glam::Mat3) {
        let coloured = self.channels.iter().filter(|channel| channel.name.component == Component::R);
        let layers: Vec<Layer> = coloured.map(|channel| channel.name.layer).collect();
        for layer in layers.into_iter().filter(|layer| !matches!(layer, Layer::MatteRanks(_))) {
            let places = layer.rgb().map(|name| self.channels.iter().position(|channel| channel.name == name));
            let places = places.map(|place| place.expect("a colour has three channels"));
            let [red, green, blue] = self.channels.get_disjoint_mut(places).expect("they differ");
            (&mut red.values, &mut green.values, &mut blue.values).into_par_iter().for_each(|(r, g, b)| {
                [*r, *g, *b] = (matrix * Vec3::new(*r, *g, *b)).to_array();
            });
        }
    }

    pub fn channel(&self, name: ChannelName) -> Option<&[f32]> {
        self.channels.iter().find(|channel| channel.name == name).map(|channel| &channel.values[..])
    }

    pub fn beauty(&self) -> Vec<Vec3> {
        let [red, green, blue] = Layer::Beauty.rgb().map(|name| self.channel(name).expect("a film has a beauty"));
        (red, green, blue).into_par_iter().map(|(&r, &g, &b)| Vec3::new(r, g, b)).collect()
    }

    /// Each pixel of the layers changes in the same proportion, so they still add up. What a pixel gains goes to
    /// `gainer` alone, if there is one.
    pub fn set_beauty(&mut self, beauty: &[Vec3], gainer: Option<LightGroup>) {
        let before = self.beauty();
        for channel in &mut self.channels {
            let ChannelName { layer, component } = channel.name;
            let Some(colour) = RGB.iter().position(|&own| own == component).filter(|_| layer.is_light()) else {
                continue;
            };
            (&mut channel.values, &before, beauty).into_par_iter().for_each(|(value, before, after)| {
                let (before, after) = (before[colour], after[colour]);
                *value = match gainer {
                    _ if layer == Layer::Beauty => after,
                    Some(gainer) if after > before => {
                        *value + if layer == Layer::Light(gainer) { after - before } else { 0.0 }
                    }
                    _ if before > 0.0 => after * (*value / before),
                    _ => *value,
                };
            });
        }
    }
}
