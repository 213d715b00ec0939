//! The discs of the sun and the moon. Camera rays would hit them too seldom.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::FAR_M;
use welkin_core::sampling::{Dimension, key};
use welkin_core::simd::{Scalar, V3};
use welkin_frame::film::LightGroup;
use welkin_frame::{Frame, Quality};
use welkin_optics::light::Disc;
use welkin_optics::moon::Face;
use welkin_trace::shadow::Receiver;
use welkin_trace::world::World;

use super::visibility::{MOST_RAYS, VisibilityRay, VisibilityTester, toward};
use crate::overlay::lattice_point;

/// The corona shows once the moon leaves less than this share of the sun.
const TOTALITY: f32 = 1e-3;
/// A parallel beam has no disc, so a sun of a smaller radius than this fades. Neptune's is half as large again.
const VANISHING_RADIANS: f32 = 1e-4;
/// In pixels. A smaller disc is sampled over itself, and a larger one over each pixel.
const SMALL_RADIUS: f32 = 2.0;
/// For each pixel of a larger disc: the rays times its radius in pixels, and the fewest rays.
const RAYS_BY_RADIUS: f32 = 8192.0;
const LEAST_RAYS: u32 = 32;
/// A pixel sees this many of its filter's radii along the diagonal, rounded up. Culling adds a margin to all that.
const FILTER_DIAGONAL: f32 = 1.5;
const CULLING_MARGIN: f32 = 1.1;

/// Something round, where it would be without refraction.
struct SkyDisc<'a> {
    direction: Vec3,
    sin_radius: f32,
    /// In cd/m².
    radiance: &'a (dyn Fn(Vec3) -> Spectrum + Sync),
    /// One of [`MOST_RAYS`] directions, and the radiance there over their pdf.
    sample: &'a dyn Fn(u32) -> (Vec3, Spectrum),
}

/// Adds the discs to the pixels of the frame's window, in cd/m².
pub fn add(world: &World, frame: &Frame, moon: Option<&Face>, lights: &[LightGroup], pixels: &mut [Vec3]) {
    let sun = frame.sun.as_ref().map(|sun| Disc::new(sun, &world.world_from_tracing.inverse()));
    if let Some(sun) = sun.filter(|sun| sun.sin_radius > 0.0 && lights.contains(&LightGroup::SunDisc)) {
        let lux = sun.illuminance_lux * world.sun_pattern() * (sun.sin_radius / VANISHING_RADIANS).min(1.0);
        let past_moon = |direction| f32::from(!moon.is_some_and(|moon| moon.hides(direction))) * lux;
        let radiance = |direction| {
            let (pdf, tint) = sun.pdf_and_tint(direction);
            tint * (pdf * past_moon(direction))
        };
        let sample = |index| {
            let direction = toward(&sun, index);
            (direction, sun.pdf_and_tint(direction).1 * past_moon(direction))
        };
        SkyDisc { direction: sun.direction, sin_radius: sun.sin_radius, radiance: &radiance, sample: &sample }
            .add(world, frame, pixels);
        if let Some(moon) = moon.filter(|moon| sun.share_past(moon.direction, moon.sin_radius) < TOTALITY) {
            let radiance = |direction| sun.corona(direction) * f32::from(!moon.hides(direction));
            SkyDisc::add_evenly(sun.direction, Disc::CORONA_RADII * sun.sin_radius, &radiance, world, frame, pixels);
        }
    }
    if let Some(moon) = moon.filter(|_| lights.contains(&LightGroup::MoonDisc)) {
        SkyDisc::add_evenly(
            moon.direction,
            moon.sin_radius,
            &|direction| moon.radiance(direction),
            world,
            frame,
            pixels,
        );
    }
}

impl SkyDisc<'_> {
    fn add_evenly(
        direction: Vec3,
        sin_radius: f32,
        radiance: &(dyn Fn(Vec3) -> Spectrum + Sync),
        world: &World,
        frame: &Frame,
        pixels: &mut [Vec3],
    ) {
        let sample = |index| {
            let sin = lattice_point(0, index, Dimension::Flight).sqrt() * sin_radius;
            let turn = lattice_point(0, index, Dimension::AirDistance);
            let direction = V3::from(direction).deflected(sin, (1.0 - sin * sin).sqrt(), turn).get();
            (direction, radiance(direction) * (PI * sin_radius * sin_radius))
        };
        SkyDisc { direction, sin_radius, radiance, sample: &sample }.add(world, frame, pixels);
    }

    fn add(&self, world: &World, frame: &Frame, pixels: &mut [Vec3]) {
        let (view, settings, window) = (&world.view, &frame.settings, frame.settings.window);
        let (middle, radiance) = (world.refraction.apparent(self.direction).0, self.radiance);
        let radius_pixels = self.sin_radius / view.pixel_radians();
        let reach =
            libm::asinf(self.sin_radius.min(1.0)) + view.pixel_radians() * settings.filter.radius() * FILTER_DIAGONAL;
        if !view.may_see(middle, CULLING_MARGIN * reach + view.turn_radians()) {
            return;
        }

        // A small disc is sampled over itself, at the same points for every pixel, which keeps its energy exact.
        let refracted = |(direction, light): (Vec3, Spectrum)| {
            let (seen, flattening) = world.refraction.apparent(direction);
            (seen, light * flattening)
        };
        let samples: Vec<_> =
            (0..if radius_pixels < SMALL_RADIUS { MOST_RAYS } else { 0 }).map(self.sample).map(refracted).collect();
        let over_disc = |centre: Vec2, index: u32| {
            let ((direction, light), time) =
                (samples[index as usize], lattice_point(0, index, Dimension::Time).get() - 0.5);
            let (offset, pixels_per_sr) = view.project(direction, time, centre)?;
            let (origin, central) = view.ray::<Scalar>(centre.x.into(), centre.y.into(), time.into());
            // Whoever lights with a probe weighs each pixel by its own solid angle, wherever in it the disc lies.
            let pixels_per_sr = if view.wraps() { view.project(central.get(), time, centre)?.1 } else { pixels_per_sr };
            let (origin, weight) = (origin.get(), view.filter_weight(settings.filter, centre, offset) * pixels_per_sr);
            (weight > 0.0).then(|| VisibilityRay { origin, direction, time, limit_m: FAR_M, light: light * weight })
        };
        let over_pixel = |centre: Vec2, index: u32, name: u32| {
            let [x, y] = [Dimension::PixelX, Dimension::PixelY]
                .map(|axis| settings.filter.sample(lattice_point(name, index, axis)));
            let time = lattice_point(name, index, Dimension::Time) - 0.5;
            let (origin, direction) = view.ray(x + centre.x, y + centre.y, time);
            let light =
                radiance(world.refraction.geometric(direction.get())) * view.area_ratio(centre.y + y.get(), centre.y);
            (light != Spectrum::ZERO).then(|| VisibilityRay {
                origin: origin.get(),
                direction: direction.get(),
                time: time.get(),
                limit_m: FAR_M,
                light,
            })
        };
        let is_near = |centre: Vec2| {
            let look = |time: f32| view.ray::<Scalar>(centre.x.into(), centre.y.into(), time.into()).1;
            let [open, now, close] = [-0.5, 0.0, 0.5].map(look).map(V3::get);
            now.distance(middle) < CULLING_MARGIN * (reach + now.distance(open).max(now.distance(close)))
        };

        let rows = pixels.par_chunks_mut(window.width as usize).enumerate();
        rows.for_each_init(VisibilityTester::default, |tester, (y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                let (x, y) = (window.x + x as u32, window.y + y as u32);
                let centre = Vec2::new(x as f32, y as f32) + 0.5;
                if !is_near(centre) {
                    continue;
                }
                let name = key([settings.seed, x, y]);
                let (count, rays): (u32, Vec<VisibilityRay>) = if !samples.is_empty() {
                    (MOST_RAYS, (0..MOST_RAYS).filter_map(|index| over_disc(centre, index)).collect())
                } else {
                    let count =
                        ((RAYS_BY_RADIUS / radius_pixels) as u32).next_power_of_two().clamp(LEAST_RAYS, MOST_RAYS);
                    (count, (0..count).filter_map(|index| over_pixel(centre, index, name)).collect())
                };
                *pixel += tester.sum(world, &rays, name, settings.quality == Quality::Reference, Receiver::Eye)
                    * (1.0 / count as f32);
            }
        });
    }
}
