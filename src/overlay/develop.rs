//! From the traced pixels to the film's channels.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{backdrop, data};
use crate::film::{BACKDROP, COLOURS, Channel, Film, HAZE, Light, PRECIPITATION, Window, is_light};
use crate::frame::{Denoiser, Frame};
use crate::world::World;
use crate::world::passes::Pass;

/// What a back end traced for one pass.
pub struct Picture {
    pub window: Window,
    /// In cd/m².
    pub light: Vec<Vec3>,
    /// The shares of each pixel that end on a medium, on the ground and in space.
    pub cover: Vec<Vec3>,
    /// The part of the light that is not from a surface. It is empty unless the haze is wanted.
    pub front: Vec<Vec3>,
}

pub struct Traced<'a> {
    pub passes: &'a [Pass],
    /// One for each pass.
    pub pictures: Vec<Picture>,
    /// The same, or none: the near precipitation's light, premultiplied, and its opacity.
    pub streaks: Vec<Vec<Vec4>>,
    /// The film's pixels across one of a picture's.
    pub span: u32,
}

/// A value of each of the traced pixels, at those of the film.
fn enlarged(flat: &[Vec3], traced: Window, window: Window, span: u32) -> Vec<Vec3> {
    // The traced pixels on either side of one of the film's, and the weight of the second.
    let around = |pixel: u32, start: u32, len: u32| {
        let halves = (2 * pixel + 1).saturating_sub(span);
        let first = halves / (2 * span) - start;
        (first as usize, (first + 1).min(len - 1) as usize, (halves % (2 * span)) as f32 / (2 * span) as f32)
    };
    let mix = |a: Vec3, b: Vec3, t: f32| if t > 0.0 { a.lerp(b, t) } else { a };
    let pixel = |i: usize| {
        let (left, right, across) = around(window.x + (i % window.width as usize) as u32, traced.x, traced.width);
        let (top, bottom, down) = around(window.y + (i / window.width as usize) as u32, traced.y, traced.height);
        let row =
            |y: usize| mix(flat[y * traced.width as usize + left], flat[y * traced.width as usize + right], across);
        mix(row(top), row(bottom), down)
    };
    (0..window.width as usize * window.height as usize).into_par_iter().map(pixel).collect()
}

impl Traced<'_> {
    pub fn develop(self, frame: &Frame, world: &World, white: f32) -> Film {
        let (settings, window) = (&frame.settings, frame.settings.window);
        let cover = enlarged(&self.pictures[0].cover, self.pictures[0].window, window, self.span);
        let names = settings.layers.iter().filter(|layer| is_light(layer)).map(|layer| format!("{layer}."));
        let names = std::iter::once(String::new())
            .chain(names)
            .flat_map(|prefix| COLOURS.map(|colour| prefix.clone() + colour));
        let hidden = BACKDROP.iter().filter(|_| settings.denoiser == Denoiser::Oidn).map(|name| name.to_string());
        let mut channels: Vec<_> =
            names.chain(hidden).map(|name| Channel { name, values: vec![0.0; cover.len()] }).collect();
        let mut add = |layers: &[&str], light: &(dyn Fn(usize) -> Vec3 + Sync)| {
            for rgb in channels
                .chunks_mut(3)
                .filter(|rgb| layers.contains(&rgb[0].name.split_once('.').map_or("", |name| name.0)))
            {
                let [red, green, blue] = rgb else { unreachable!("layers have three colours") };
                (&mut red.values, &mut green.values, &mut blue.values).into_par_iter().enumerate().for_each(
                    |(i, (r, g, b))| {
                        // The deepest reds of a sunset lie just outside ACEScg.
                        let light = (light(i) / white).max(Vec3::ZERO);
                        (*r, *g, *b) = (*r + light.x, *g + light.y, *b + light.z);
                    },
                );
            }
        };
        let streak = |pass: usize, i: usize| self.streaks.get(pass).map_or(Vec4::ZERO, |streaks| streaks[i]);
        for (number, (pass, picture)) in self.passes.iter().zip(self.pictures).enumerate() {
            let light = enlarged(&picture.light, picture.window, window, self.span);
            let layer = pass.own_layer().unwrap_or(pass.light.layer());
            add(&["", layer], &|i| light[i] * (1.0 - streak(number, i).w));
            if settings.wants(HAZE) {
                let front = enlarged(&picture.front, picture.window, window, self.span);
                add(&[HAZE], &|i| front[i] * (1.0 - streak(number, i).w));
            }
            if !self.streaks.is_empty() {
                add(&["", layer, PRECIPITATION, HAZE, "backdrop"], &|i| streak(number, i).truncate());
            }
            if let Some(moments) = &pass.moments {
                let (bolts, layer) =
                    (backdrop::bolts::draw(world, frame, &pass.bolts, moments, white), pass.own_layer());
                add(&["", layer.unwrap_or(Light::Bolt.layer()), HAZE, "backdrop"], &|i| {
                    bolts[i] * (1.0 - streak(number, i).w)
                });
            }
        }
        let open: Vec<f32> = cover.iter().map(|cover| cover.z).collect();
        let mut parts = vec![Light::Sky, Light::Aurora, Light::SunDisc, Light::MoonDisc];
        parts.retain(|&light| light != Light::SunDisc || settings.has_sun_disc);
        let is_parted = parts.iter().any(|light| settings.wants(light.layer()));
        for lights in parts.chunks(if is_parted { 1 } else { parts.len() }) {
            let beyond = backdrop::draw(world, frame, lights, &open);
            add(&["", lights[0].layer(), "backdrop"], &|i| beyond[i] * (1.0 - streak(0, i).w));
        }

        let data = data::Data::new(frame, world, &cover, &|i| streak(0, i).w);
        let backed = world.sky.is_some() || frame.environment.is_seen();
        let solid = |i: usize| {
            let solid =
                if backed { 1.0 } else { crate::math::lerp((cover[i].x + cover[i].y).min(1.0), 1.0, streak(0, i).w) };
            (solid - data.holes.get(i).unwrap_or(&0.0)).max(0.0)
        };
        let alphas: [(&str, &dyn Fn(usize) -> f32); 3] =
            [("", &solid), ("clouds", &|i| cover[i].x.min(1.0)), (PRECIPITATION, &|i| streak(0, i).w)];
        for (layer, alpha) in alphas.into_iter().filter(|(layer, _)| layer.is_empty() || settings.wants(layer)) {
            let name = if layer.is_empty() { "A".into() } else { format!("{layer}.A") };
            channels.push(Channel { name, values: (0..cover.len()).map(alpha).collect() });
        }
        if world.view.is_masked() {
            let shown: Vec<f32> =
                (0..cover.len()).into_par_iter().map(|i| world.view.shown(window.centre(i))).collect();
            channels
                .iter_mut()
                .for_each(|channel| channel.values.iter_mut().zip(&shown).for_each(|(value, shown)| *value *= shown));
        }
        channels.extend(data.channels);
        Film { window, white_luminance: white, channels }
    }
}
