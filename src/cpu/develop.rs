//! From the traced pixels to the film's channels.

use glam::Vec3;
use rayon::prelude::*;

use super::pixel::Image;
use super::world::World;
use crate::film::{BACKDROP, Channel, Film};
use crate::frame::{Denoiser, Frame};

/// `span` is the film's pixels across one of the image's.
pub fn develop(frame: &Frame, world: &World, image: &Image, span: u32, white: f32) -> Film {
    let (window, traced) = (frame.settings.window, image.window);
    let flat: Vec<(Vec3, Vec3)> = (image
        .pixels
        .par_iter()
        .map(|pixel| (pixel.total(), Vec3::new(pixel.sampled.cloud, pixel.sampled.ground, pixel.sampled.sky))))
    .collect();
    // The traced pixels on either side of one of the film's, and the weight of the second.
    let around = |pixel: u32, start: u32, len: u32| {
        let halves = (2 * pixel + 1).saturating_sub(span);
        let first = halves / (2 * span) - start;
        (first as usize, (first + 1).min(len - 1) as usize, (halves % (2 * span)) as f32 / (2 * span) as f32)
    };
    let mix = |a: (Vec3, Vec3), b: (Vec3, Vec3), t: f32| if t > 0.0 { (a.0.lerp(b.0, t), a.1.lerp(b.1, t)) } else { a };
    let pixel = |i: usize| {
        let (left, right, across) = around(window.x + (i % window.width as usize) as u32, traced.x, traced.width);
        let (top, bottom, down) = around(window.y + (i / window.width as usize) as u32, traced.y, traced.height);
        let row =
            |y: usize| mix(flat[y * traced.width as usize + left], flat[y * traced.width as usize + right], across);
        mix(row(top), row(bottom), down)
    };
    let (mut light, cover): (Vec<Vec3>, Vec<Vec3>) =
        (0..window.width as usize * window.height as usize).into_par_iter().map(pixel).unzip();
    let open: Vec<f32> = cover.iter().map(|cover| cover.z).collect();
    let backdrop = super::backdrop::draw(world, frame, &open);
    light.iter_mut().zip(&backdrop).for_each(|(light, backdrop)| *light += *backdrop);
    let backed = world.sky.is_some() || frame.environment.is_seen();
    // The deepest reds of a sunset lie just outside ACEScg.
    let colour = |channel: usize| light.iter().map(|light| (light[channel] / white).max(0.0)).collect();
    let alpha = cover.iter().map(|cover| if backed { 1.0 } else { (cover.x + cover.y).min(1.0) }).collect();
    let clouds = cover.iter().map(|cover| cover.x.min(1.0)).collect();
    let channels = [("R", colour(0)), ("G", colour(1)), ("B", colour(2)), ("A", alpha), ("clouds.A", clouds)];
    let mut channels: Vec<_> = channels.map(|(name, values)| Channel { name: name.into(), values }).into();
    if frame.settings.denoiser == Denoiser::Oidn {
        let values = |channel: usize| backdrop.iter().map(|light| (light[channel] / white).max(0.0)).collect();
        channels.extend((0..3).map(|channel| Channel { name: BACKDROP[channel].into(), values: values(channel) }));
    }
    Film { window, white_luminance: white, channels }
}
