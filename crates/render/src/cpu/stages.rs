//! The stages of one frame, in order: the world, its radiance caches, and then each band's paths, denoising and film.

use std::time::Instant;

use glam::Vec2;
use welkin_core::bake::{Stage, Store};
use welkin_core::progress::{Cancelled, Progress};
use welkin_core::simd::Level;
use welkin_cpu::{
    CacheTermination, Caches, Integrator, Journal, ParticleQuery, SamplingPlan, denoise, denoiser_reach,
    particle_radiances, sample_images, usual_noise,
};
use welkin_frame::film::Film;
use welkin_frame::{Frame, Settings};
use welkin_optics::camera::Filter;

use crate::overlay::Traced;
use crate::overlay::near::{self, Streak};
use crate::{build, meter, passes};

/// Over all the passes. A larger image is made in bands to bound its memory, each as a crop would be. No bit changes,
/// as the caches and the meter see the whole view and each pixel's random numbers and sums are its own.
pub const BAND_PIXELS: usize = 3840 * 2176;

/// There is at most one band for so many rows, as each traces a margin for the denoiser again.
const BAND_ROWS: u32 = 256;

/// The radiance caches' rough share of a frame's time.
const CACHE_SHARE: f64 = 0.45;

/// A light's share of the beauty is smoother than its light, so it may be this much noisier, with so few cache paths.
const SHARE_NOISE: f32 = 2.5;
const SHARE_CACHE_PATHS: f32 = 0.4;

pub fn render(
    level: Level,
    frame: &Frame,
    store: &mut Store,
    journal: Option<&dyn Journal>,
    report: &(dyn Fn(f32) -> bool + Sync),
) -> Result<Film, Cancelled> {
    let world = build::world(level, frame, store);
    let (settings, white) = (&frame.settings, meter::white_luminance(frame, &world));
    let passes = passes::passes(frame, &world, white, store);
    // The shares are sampled apart from the passes that add up to the beauty.
    let summed = passes.iter().filter(|pass| !pass.is_share).count();
    let metered = meter::metered(frame, &world);
    let plan = |pass: &passes::Pass| {
        if !pass.is_share {
            return SamplingPlan::new(settings, &world, metered, pass.cache_share);
        }
        let noise = settings.noise.unwrap_or(usual_noise(settings.size.map(u64::from).iter().product()));
        let rough = Settings { noise: Some(SHARE_NOISE * noise), ..settings.clone() };
        SamplingPlan::new(&rough, &world, metered, pass.cache_share * SHARE_CACHE_PATHS)
    };
    let plans: Vec<SamplingPlan> = passes.iter().map(plan).collect();
    let plan = &plans[0];

    let mut clock = Instant::now();
    let mut finished = |name, bytes| {
        let seconds = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
        store.stages.push(Stage { name, seconds, bytes });
    };

    // Enlarging blurs enough.
    let filter = if plan.pixel_span > 1 { Filter::Box } else { settings.filter };
    let spread = Vec2::splat(plan.pixel_span as f32);
    let mut integrators: Vec<Integrator> = (passes.iter())
        .map(|pass| Integrator {
            world: pass.world.as_ref().unwrap_or(&world),
            termination: None,
            filter,
            spread,
            shutter_curve: pass.shutter_curve.as_ref(),
        })
        .collect();
    let (mut caches, mut done) = (Vec::new(), 0.0);
    for (integrator, plan) in integrators.iter().zip(&plans) {
        let mut filled = Caches::default();
        if let Some(cache_plan) = plan.cache.filter(|_| !integrator.world.is_clear()) {
            let shares = [done, done + CACHE_SHARE / passes.len() as f64];
            (filled, done) =
                (Caches::fill(*integrator, settings.seed, &cache_plan, &Progress::new(report, shares))?, shares[1]);
            finished("radiance caches", filled.bytes());
        }
        caches.push(filled);
    }
    for ((integrator, plan), caches) in integrators.iter_mut().zip(&plans).zip(&caches) {
        integrator.termination = plan.cache.as_ref().map(|plan| CacheTermination { caches, plan, recording: None });
    }
    let margin = u32::from(plan.denoised) * denoiser_reach(world.set.is_some()) + u32::from(plan.pixel_span > 1);
    let bands = ((settings.window.pixels() * passes.len()).div_ceil(BAND_PIXELS) as u32)
        .min(settings.window.height.div_ceil(BAND_ROWS));
    let band = |number: u32| {
        let mut frame = frame.clone();
        frame.settings.window = settings.window.band(number, bands);
        let (frame, shares) =
            (&frame, [number, number + 1].map(|edge| done + (1.0 - done) * f64::from(edge) / f64::from(bands)));
        let middle = shares[0] + (shares[1] - shares[0]) * summed as f64 / passes.len() as f64;
        let progress = [[shares[0], middle], [middle, shares[1]]].map(|shares| Progress::new(report, shares));
        let mut images = sample_images(frame, &integrators[..summed], plan, margin, journal, &progress[0])?;
        if let Some(plan) = plans.get(summed) {
            images.extend(sample_images(frame, &integrators[summed..], plan, margin, None, &progress[1])?);
        }
        finished("camera paths", images.iter().map(|image| size_of_val(&image.pixels[..])).sum());

        if plan.denoised {
            images.iter_mut().for_each(|image| denoise(level, image, white, world.view.pixel_radians() * spread.x));
            finished("denoising", 0);
        }
        let mut streaks = Vec::new();
        if !world.near_precipitation.is_empty() {
            let progress = Progress::new(report, [shares[1]; 2]);
            streaks = near::draw(frame, &world, &passes, |pass, streaks| {
                particle_radiances(
                    &integrators[pass],
                    &streaks.iter().map(particle).collect::<Vec<_>>(),
                    plan.particle_samples,
                    settings.seed,
                    &progress,
                )
            })?;
            finished("near precipitation", streaks.iter().map(|pixels| size_of_val(&pixels[..])).sum());
        }
        let pictures = images.into_iter().map(|image| image.into_picture(settings)).collect();
        let film = Traced { passes: &passes, pictures, streaks, span: plan.pixel_span }.resolve(frame, &world, white);
        finished("backdrop and film", film.channels.iter().map(|channel| size_of_val(&channel.values[..])).sum());
        Ok(film)
    };
    Film::of_bands(settings.window, (0..bands).map(band))
}

fn particle(streak: &Streak) -> ParticleQuery {
    let &Streak { kind, name, opacity, ref middle, .. } = streak;
    ParticleQuery { centre: middle.at, distance_m: middle.distance_m, kind, name, opacity }
}
