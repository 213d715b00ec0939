//! The resolve: from the traced pixels to the film's channels.

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use welkin_frame::film::Layer::{self, Backdrop, Beauty, Deep, Haze, Precipitation};
use welkin_frame::film::{Channel, Component, DeepPart, Film, LightGroup, Window};
use welkin_frame::{Denoiser, Frame};
use welkin_trace::picture::Picture;
use welkin_trace::world::World;

use super::emitters::{self, EmitterKind};
use super::{aov, backdrop};
use crate::passes::Pass;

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
    (0..window.pixels()).into_par_iter().map(pixel).collect()
}

impl Traced<'_> {
    pub fn resolve(self, frame: &Frame, world: &World, white: f32) -> Film {
        let (settings, window) = (&frame.settings, frame.settings.window);
        let cover = enlarged(&self.pictures[0].cover, self.pictures[0].window, window, self.span);
        let hidden = (settings.denoiser == Denoiser::Oidn).then_some(Backdrop);
        let lit =
            [Beauty].into_iter().chain(settings.layers.iter().copied().filter(|layer| layer.is_light())).chain(hidden);
        let mut channels: Vec<_> =
            lit.flat_map(Layer::rgb).map(|name| Channel { name, values: vec![0.0; cover.len()] }).collect();
        let mut add = |layers: &[Layer], light: &(dyn Fn(usize) -> Vec3 + Sync)| {
            for rgb in channels.chunks_mut(3).filter(|rgb| layers.contains(&rgb[0].name.layer)) {
                let [red, green, blue] = rgb else { unreachable!("layers have three colours") };
                (&mut red.values, &mut green.values, &mut blue.values).into_par_iter().enumerate().for_each(
                    |(i, (r, g, b))| {
                        let light = light(i) / white;
                        world.nans.add(usize::from(light.is_nan()));
                        // The deepest reds of a sunset lie just outside ACEScg.
                        let light = light.max(Vec3::ZERO);
                        (*r, *g, *b) = (*r + light.x, *g + light.y, *b + light.z);
                    },
                );
            }
        };
        let clouds = aov::CloudLayers::new(frame, world, &cover);
        let streak = |pass: usize, i: usize| self.streaks.get(pass).map_or(Vec4::ZERO, |streaks| streaks[i]);
        let veiled = |number: usize, flat: &[Vec3]| -> Vec<Vec3> {
            let sharp = enlarged(flat, self.pictures[number].window, window, self.span).into_par_iter().enumerate();
            sharp.map(|(i, light)| light * (1.0 - streak(number, i).w) + streak(number, i).truncate()).collect()
        };
        let shares: Vec<(LightGroup, Vec<Vec3>)> = (self.passes.iter().enumerate().filter(|(_, pass)| pass.is_share))
            .map(|(number, pass)| (pass.light, veiled(number, &self.pictures[number].light)))
            .collect();
        for (number, (pass, picture)) in
            self.passes.iter().zip(&self.pictures).enumerate().filter(|(_, (pass, _))| !pass.is_share)
        {
            let light = veiled(number, &picture.light);
            if number == 0 && !shares.is_empty() {
                add(&[Beauty], &|i| light[i]);
                // Where no light has any, they get equal parts.
                let part = |share: &[Vec3], i: usize| share[i].max(Vec3::splat(1e-20));
                for (group, share) in &shares {
                    let total = |i| shares.iter().map(|(_, share)| part(share, i)).sum::<Vec3>();
                    add(&[Layer::Light(*group)], &|i| light[i] * (part(share, i) / total(i)));
                }
            } else {
                add(&[Beauty, pass.own_layer().unwrap_or(Layer::Light(pass.light))], &|i| light[i]);
            }
            if settings.wants(Haze) {
                let front = veiled(number, &picture.front);
                add(&[Haze], &|i| front[i]);
            }
            if settings.wants(Layer::Clouds) {
                let media = enlarged(&picture.media, picture.window, window, self.span);
                for (own, layer) in clouds.layers() {
                    add(&[layer], &|i| media[i] * (clouds.share(own, i) * (1.0 - streak(number, i).w)));
                }
            }
            if settings.is_deep() {
                let [front, veils, air] = [&picture.front, &picture.veils, &picture.air]
                    .map(|part| enlarged(part, picture.window, window, self.span));
                let clear = |i| 1.0 - streak(number, i).w;
                add(&[Deep(DeepPart::Clouds)], &|i| (front[i] - veils[i] - air[i]) * clear(i));
                add(&[Deep(DeepPart::Veils)], &|i| veils[i] * clear(i));
                add(&[Deep(DeepPart::Air)], &|i| air[i] * clear(i));
            }
            if !self.streaks.is_empty() {
                add(&[Precipitation, Backdrop, Deep(DeepPart::Near)], &|i| streak(number, i).truncate());
            }
            if let Some(shutter_curve) = &pass.shutter_curve {
                let (bolts, layer) =
                    (backdrop::bolts::draw(world, frame, &pass.bolts, shutter_curve, white), pass.own_layer());
                add(
                    &[Beauty, layer.unwrap_or(Layer::Light(LightGroup::Bolt)), Haze, Backdrop, Deep(DeepPart::Veils)],
                    &|i| bolts[i] * (1.0 - streak(number, i).w),
                );
            }
        }
        let open: Vec<f32> = cover.iter().map(|cover| cover.z).collect();
        for light in backdrop::lights(frame) {
            let beyond = backdrop::draw(world, frame, &[light], &open);
            add(&[Beauty, Layer::Light(light), Backdrop], &|i| beyond[i] * (1.0 - streak(0, i).w));
        }
        for (kind, light) in emitters::draw(world, frame) {
            let layers = [Beauty, Layer::Light(kind.group()), Backdrop, Haze, Deep(DeepPart::Clouds)];
            add(if kind == EmitterKind::Volume { &layers } else { &layers[..3] }, &|i| {
                light[i] * (1.0 - streak(0, i).w)
            });
        }

        let aovs = aov::Aovs::new(frame, world, self.passes, &cover, &|i| streak(0, i).w);
        let backed = world.sky.is_some() || frame.environment.is_seen();
        let solid = |i: usize| {
            let solid = if backed {
                1.0
            } else {
                welkin_core::math::lerp((cover[i].x + cover[i].y).min(1.0), 1.0, streak(0, i).w)
            };
            (solid - aovs.holes.get(i).unwrap_or(&0.0)).max(0.0)
        };
        let alphas: [(Layer, &dyn Fn(usize) -> f32); 7] = [
            (Beauty, &solid),
            (Layer::Clouds, &|i| cover[i].x.min(1.0)),
            (Precipitation, &|i| streak(0, i).w),
            (Layer::Lens, &|_| 0.0),
            (Deep(DeepPart::Clouds), &|i| cover[i].x.min(1.0)),
            (Deep(DeepPart::Near), &|i| streak(0, i).w),
            (Deep(DeepPart::Surfaces), &|i| cover[i].y.min(1.0)),
        ];
        let is_wanted =
            |layer| layer == Beauty || settings.wants(layer) || matches!(layer, Deep(_)) && settings.is_deep();
        for (layer, alpha) in alphas.into_iter().filter(|&(layer, _)| is_wanted(layer)) {
            channels.push(Channel { name: layer.channel(Component::A), values: (0..cover.len()).map(alpha).collect() });
        }
        for (own, layer) in clouds.layers() {
            let values = (0..cover.len()).into_par_iter().map(|i| cover[i].x.min(1.0) * clouds.share(own, i)).collect();
            channels.push(Channel { name: layer.channel(Component::A), values });
        }
        if world.view.is_masked() {
            let shown: Vec<f32> =
                (0..cover.len()).into_par_iter().map(|i| world.view.shown(window.centre(i))).collect();
            channels
                .iter_mut()
                .for_each(|channel| channel.values.iter_mut().zip(&shown).for_each(|(value, shown)| *value *= shown));
        }
        channels.extend(aovs.channels.into_iter().chain(clouds.depths()));
        Film { window, white_luminance: white, channels, deep: Vec::new() }
    }
}
