//! The overlay by itself. A moving view lays the latest one over its pictures, turned with the camera, and never waits for it.

use std::convert::Infallible;

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use welkin_frame::Frame;
use welkin_frame::film::LightGroup;
use welkin_trace::world::World;

use super::{backdrop, emitters, near};
use crate::passes::Pass;
use crate::temporal::{Raster, Viewpoint};

pub struct Overlay {
    viewpoint: Viewpoint,
    /// In cd/m²: what is seen through open sky, and what has had visibility rays of its own. Each is `None` if it is black.
    beyond: Option<Raster<Vec3>>,
    sharp: Option<Raster<Vec3>>,
    /// Lit by a white of 1, and premultiplied.
    streaks: Option<Raster<Vec4>>,
}

impl Overlay {
    /// The frame's window must be its whole image.
    pub fn new(frame: &Frame, world: &World, passes: &[Pass], white_cd_m2: f32) -> Self {
        let (size, open) = (frame.settings.size, vec![1.0; frame.settings.window.pixels()]);
        let (discs, broad): (Vec<_>, Vec<_>) =
            backdrop::lights(frame).partition(|light| matches!(light, LightGroup::SunDisc | LightGroup::MoonDisc));
        let mut sharp = backdrop::draw(world, frame, &discs, &open);
        let bolts = passes.iter().filter_map(|pass| {
            Some(backdrop::bolts::draw(world, frame, &pass.bolts, pass.shutter_curve.as_ref()?, white_cd_m2))
        });
        for more in bolts.chain(emitters::draw(world, frame).into_iter().map(|(_, light)| light)) {
            sharp.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        let streaks = (!world.near_precipitation.is_empty()).then(|| {
            let Ok(mut pictures) = near::draw(frame, world, &passes[..1], |_, streaks| {
                Ok::<_, Infallible>(vec![Vec3::ONE; streaks.len()])
            });
            Raster { size, values: pictures.remove(0) }
        });
        let lit =
            |values: Vec<Vec3>| values.iter().any(|&value| value != Vec3::ZERO).then_some(Raster { size, values });
        let beyond = lit(backdrop::draw(world, frame, &broad, &open));
        Self { viewpoint: Viewpoint::new(&frame.camera, size), beyond, sharp: lit(sharp), streaks }
    }

    /// Each pixel has its light in cd/m², and its share of open sky. Near precipitation takes the picture's mean colour.
    pub fn lay_over(&self, pixels: &mut [Vec4], viewpoint: &Viewpoint) {
        if self.beyond.is_some() || self.sharp.is_some() {
            pixels.par_iter_mut().enumerate().for_each(|(number, pixel)| {
                let Some(at) = self.viewpoint.reprojected(viewpoint, viewpoint.centre(number), None) else { return };
                let light = |raster: &Option<Raster<Vec3>>| raster.as_ref().map_or(Vec3::ZERO, |raster| raster.at(at));
                *pixel += (light(&self.beyond) * pixel.w + light(&self.sharp)).extend(0.0);
            });
        }
        let Some(streaks) = &self.streaks else { return };
        let sum: Vec4 = pixels.par_iter().sum();
        let (mean, scale) = (sum.with_w(0.0) / pixels.len() as f32, self.viewpoint.extent() / viewpoint.extent());
        pixels.par_iter_mut().enumerate().for_each(|(number, pixel)| {
            let streak = streaks.at(viewpoint.centre(number) * scale);
            *pixel = *pixel * (1.0 - streak.w) + streak * mean;
        });
    }
}
