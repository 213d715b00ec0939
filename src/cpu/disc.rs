//! The sun's disc as the camera sees it. Camera rays would hit it too seldom, so it is integrated over each pixel
//! by itself, and added after denoising.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::media::{Detail, Gait, Rays, Tracker};
use super::paths::{Receiver, Response, Shadows};
use super::world::World;
use crate::color::Spectrum;
use crate::frame::{Frame, Quality};
use crate::light::Disc;
use crate::math::planet::FAR_M;
use crate::sampling::{Dimension, Random, key, lattice};
use crate::simd::{F, M, Scalar, V3};

/// Rays that share a mean: at most the shadow queue's capacity.
const RAYS: u32 = 2048;

/// A line of sight to the disc, and what it adds if nothing is in the way.
struct Glimpse {
    origin: Vec3,
    direction: Vec3,
    time: f32,
    light: Spectrum,
}

#[derive(Default)]
struct Looker {
    shadows: Shadows,
    tracker: Tracker,
}

impl Looker {
    fn sum(&mut self, world: &World, glimpses: &[Glimpse], name: u32, exact: bool, receiver: Receiver) -> Vec3 {
        for (id, glimpse) in glimpses.iter().enumerate() {
            let mut random = Random::keyed([name, id as u32]);
            let rays = Rays::<Scalar> {
                origin: glimpse.origin.into(),
                direction: glimpse.direction.into(),
                time: glimpse.time.into(),
                limit_m: FAR_M.into(),
                threshold: random.unit(),
                fold: 0.into(),
                detail: Detail::fine(),
                key: random.bits(),
                id: (id as u32).into(),
            };
            // The disc outshines a cloud a hundred thousand times, so it shows through a great depth.
            self.shadows.push(world, M::within(0, 1), rays, 1e-7.into(), Response::new(1.0.into(), receiver));
        }
        let mut sum = Spectrum::ZERO;
        self.shadows.resolve::<Scalar>(
            world,
            &mut self.tracker,
            if exact { Gait::Exact } else { Gait::March },
            |id, _, through, _| sum += through * glimpses[id as usize].light,
        );
        sum.rgb()
    }
}

fn point(name: u32, index: u32, dimension: Dimension) -> F<Scalar> {
    lattice(name.into(), index.reverse_bits().into(), dimension)
}

fn toward_disc(sun: &Disc, index: u32) -> Vec3 {
    sun.sample(point(0, index, Dimension::Flight), point(0, index, Dimension::AirDistance)).get()
}

/// The sun's illuminance at the camera, facing it.
pub fn illuminance_lux(world: &World, sun: &Disc) -> f32 {
    let light = Spectrum::grey(sun.illuminance_lux / 256.0);
    let glimpse =
        |index| Glimpse { origin: world.view.position(), direction: toward_disc(sun, index), time: 0.0, light };
    crate::color::luminance(Looker::default().sum(
        world,
        &(0..256).map(glimpse).collect::<Vec<_>>(),
        0,
        false,
        Receiver::Other,
    ))
}

/// Adds the disc to the pixels of the frame's window, in cd/m².
pub fn add_disc(world: &World, frame: &Frame, pixels: &mut [Vec3]) {
    let Some(sun) = world.sun.filter(|sun| sun.sin_radius > 0.0) else { return };
    let (view, settings, window) = (&world.view, &frame.settings, frame.settings.window);
    let radius_pixels = sun.sin_radius / view.pixel_radians();
    let reach = sun.sin_radius + view.pixel_radians() * settings.filter.radius() * 1.5;

    // A small disc is sampled over itself, at the same points for every pixel, which keeps its energy exact.
    let over_disc = |centre: Vec2, index: u32| {
        let (direction, time) = (toward_disc(&sun, index), point(0, index, Dimension::Time).get() - 0.5);
        let (offset, pixels_per_sr) = view.project(direction, time, centre)?;
        let weight = settings.filter.weight(offset.x) * settings.filter.weight(offset.y) * pixels_per_sr;
        let origin = view.ray::<Scalar>(centre.x.into(), centre.y.into(), time.into()).0.get();
        (weight > 0.0).then(|| Glimpse { origin, direction, time, light: sun.density_and_tint(direction).1 * weight })
    };
    let over_pixel = |centre: Vec2, index: u32, name: u32| {
        let [x, y] =
            [Dimension::PixelX, Dimension::PixelY].map(|axis| settings.filter.sample(point(name, index, axis)));
        let time = point(name, index, Dimension::Time) - 0.5;
        let (origin, direction) = view.ray(x + centre.x, y + centre.y, time);
        let (density, tint) = sun.density_and_tint(direction.get());
        (density > 0.0).then(|| Glimpse {
            origin: origin.get(),
            direction: direction.get(),
            time: time.get(),
            light: tint * density,
        })
    };
    let is_near = |centre: Vec2| {
        let look = |time: f32| view.ray::<Scalar>(centre.x.into(), centre.y.into(), time.into()).1;
        let [open, now, close] = [-0.5, 0.0, 0.5].map(look).map(V3::get);
        now.distance(sun.direction) < 1.1 * (reach + now.distance(open).max(now.distance(close)))
    };

    let rows = pixels.par_chunks_mut(window.width as usize).enumerate();
    rows.for_each_init(Looker::default, |looker, (y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let (x, y) = (window.x + x as u32, window.y + y as u32);
            let centre = Vec2::new(x as f32, y as f32) + 0.5;
            if !is_near(centre) {
                continue;
            }
            let name = key([settings.seed, x, y]);
            let (count, glimpses): (u32, Vec<Glimpse>) = if radius_pixels < 2.0 {
                (RAYS, (0..RAYS).filter_map(|index| over_disc(centre, index)).collect())
            } else {
                let count = ((8192.0 / radius_pixels) as u32).next_power_of_two().clamp(32, RAYS);
                (count, (0..count).filter_map(|index| over_pixel(centre, index, name)).collect())
            };
            *pixel += looker.sum(world, &glimpses, name, settings.quality == Quality::Reference, Receiver::Eye)
                * (sun.illuminance_lux / count as f32);
        }
    });
}
