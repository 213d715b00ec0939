//! The CPU back end.

mod denoise;
mod estimate;
mod long_paths;
mod paths;
mod pixel;
mod plan;
mod specks;
mod tiles;
mod voxelise;

use std::cell::RefCell;
use std::time::Instant;

use glam::{DVec3, Vec2, Vec3};

pub use crate::bake::Stage;
use crate::bake::Store;

use crate::film::{Film, HAZE};
use crate::frame::Frame;
pub use crate::overlay::overhead::{Overhead, Subject};
pub use crate::simd::SimdChoice;
use crate::simd::{Level, Simd, Task};
pub use estimate::Estimate;
use long_paths::Caches;
use paths::{Method, Tracer};
use plan::Plan;
pub use tiles::Journal;

use crate::overlay::{Traced, backdrop, near};
pub use crate::world::progress::Cancelled;
use crate::world::progress::Progress;
pub use crate::world::set::Exposure;
use crate::world::sight::Sight;
use crate::world::{World, lights, meter, passes, set};
pub use voxelise::{Region, VoxeliseError};

/// Renders frames on the current `rayon` pool, and keeps the bakes that the next frame can use again.
pub struct Renderer {
    level: Level,
    store: Store,
}

impl Renderer {
    pub fn new(simd: SimdChoice) -> Self {
        Self { level: simd.into(), store: Store::default() }
    }

    /// `progress` is called from any thread with the share that is done, and cancels by returning false.
    pub fn render(&mut self, frame: &Frame, progress: &(dyn Fn(f32) -> bool + Sync)) -> Result<Film, Cancelled> {
        self.render_with(frame, None, progress)
    }

    pub fn render_with(
        &mut self,
        frame: &Frame,
        journal: Option<&dyn Journal>,
        progress: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<Film, Cancelled> {
        self.level.run(Render { frame, store: &mut self.store, journal, report: progress })
    }

    /// The sunlight and the moonlight that reach the camera through the air and the clouds, each on a plane that faces it.
    pub fn illuminances_lux(&mut self, frame: &Frame) -> [Vec3; 2] {
        self.level.run(Sunshine { frame, store: &mut self.store })
    }

    pub fn overhead(&mut self, frame: &Frame, map: Overhead) -> Vec<f32> {
        map.draw(frame, &self.level.run(Build { frame: &map.staged(frame), store: &mut self.store }))
    }

    /// How open a point in the world is to the weather, and what lies below it.
    pub fn exposure(&mut self, frame: &Frame, point_m: DVec3) -> Exposure {
        self.store.start_glimpse();
        let objects = set::objects::<crate::simd::Scalar>(&frame.set, &mut self.store);
        Exposure::at(frame, &objects, point_m)
    }

    /// The stages of the last frame. Bakes that were used again took no time.
    pub fn stats(&self) -> &[Stage] {
        &self.store.stages
    }
}

/// Over all the passes. A larger image is made in bands, each as a crop would be.
const BAND_PIXELS: usize = 3840 * 2176;

/// The light caches' rough share of a frame's time.
const CACHE_SHARE: f64 = 0.3;

/// Lends the thread's tracer, whose buffers are worth keeping between tiles.
fn with_tracer<R>(work: impl FnOnce(&mut Tracer) -> R) -> R {
    thread_local!(static TRACER: RefCell<Tracer> = RefCell::default());
    TRACER.with_borrow_mut(work)
}

struct Sunshine<'a> {
    frame: &'a Frame,
    store: &'a mut Store,
}

impl Task for Sunshine<'_> {
    type Output = [Vec3; 2];

    fn run<S: Simd>(self) -> [Vec3; 2] {
        let Some(world) = Sight::of_lights(self.frame).world::<S>(self.frame, self.store) else {
            return [Vec3::ZERO; 2];
        };
        let [sun, moon] = [lights::sunlight, lights::moonlight].map(|light| {
            light(self.frame, &world.world_from_tracing.inverse())
                .map_or(Vec3::ZERO, |disc| backdrop::illuminance_lux(&world, &disc))
        });
        [sun * world.sun_pattern(), moon]
    }
}

struct Build<'a> {
    frame: &'a Frame,
    store: &'a mut Store,
}

impl Task for Build<'_> {
    type Output = World;

    fn run<S: Simd>(self) -> World {
        World::new::<S>(self.frame, self.store)
    }
}

struct Render<'a> {
    journal: Option<&'a dyn Journal>,
    frame: &'a Frame,
    store: &'a mut Store,
    report: &'a (dyn Fn(f32) -> bool + Sync),
}

impl Task for Render<'_> {
    type Output = Result<Film, Cancelled>;

    fn run<S: Simd>(self) -> Self::Output {
        let Self { frame, store, journal, report } = self;
        let world = World::new::<S>(frame, store);
        let (settings, white) = (&frame.settings, meter::white_luminance(frame, &world));
        let passes = passes::passes::<S>(frame, &world, white, store);
        let plans: Vec<Plan> = passes.iter().map(|pass| Plan::new(settings, &world.view, pass, passes.len())).collect();
        let plan = &plans[0];

        let mut clock = Instant::now();
        let mut finished = |name, bytes| {
            let seconds = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();
            store.stages.push(Stage { name, seconds, bytes });
        };

        // Enlarging blurs enough.
        let filter = if plan.pixel_span > 1 { crate::camera::Filter::Box } else { settings.filter };
        let spread = Vec2::splat(plan.pixel_span as f32);
        let mut methods: Vec<Method> = (passes.iter())
            .map(|pass| Method {
                world: pass.world.as_ref().unwrap_or(&world),
                ending: None,
                filter,
                spread,
                moments: pass.moments.as_ref(),
            })
            .collect();
        let (mut caches, mut done) = (Vec::new(), 0.0);
        for (method, plan) in methods.iter().zip(&plans) {
            let mut filled = Caches::default();
            if let Some(cache_plan) = plan.cache.filter(|_| !method.world.is_clear()) {
                let shares = [done, done + CACHE_SHARE / passes.len() as f64];
                (filled, done) =
                    (Caches::fill::<S>(*method, settings, &cache_plan, &Progress::new(report, shares))?, shares[1]);
                finished("light caches", filled.bytes());
            }
            caches.push(filled);
        }
        for ((method, plan), caches) in methods.iter_mut().zip(&plans).zip(&caches) {
            method.ending = plan.cache.map(|plan| caches.ending(&plan));
        }
        let margin = u32::from(plan.denoised) * denoise::reach(world.set.is_some()) + u32::from(plan.pixel_span > 1);
        let bands = ((settings.window.pixels() * passes.len()).div_ceil(BAND_PIXELS) as u32)
            .min(settings.window.height.div_ceil(256));
        let band = |number: u32| {
            let mut frame = frame.clone();
            frame.settings.window = settings.window.band(number, bands);
            let (frame, shares) =
                (&frame, [number, number + 1].map(|edge| done + (1.0 - done) * f64::from(edge) / f64::from(bands)));
            let mut images =
                tiles::sample_images::<S>(frame, &methods, plan, margin, journal, &Progress::new(report, shares))?;
            finished("camera paths", images.iter().map(|image| size_of_val(&image.pixels[..])).sum());

            if plan.denoised {
                images
                    .iter_mut()
                    .for_each(|image| denoise::denoise::<S>(image, white, world.view.pixel_radians() * spread.x));
                finished("denoising", 0);
            }
            let mut streaks = Vec::new();
            if !world.falls.is_empty() {
                let progress = Progress::new(report, [shares[1]; 2]);
                streaks = near::draw(frame, &world, &passes, |pass, streaks| {
                    specks::lights::<S>(&methods[pass], streaks, plan.speck_samples, settings.seed, &progress)
                })?;
                finished("near precipitation", streaks.iter().map(|pixels| size_of_val(&pixels[..])).sum());
            }
            let pictures = images.into_iter().map(|image| image.into_picture(settings.wants(HAZE))).collect();
            let film =
                Traced { passes: &passes, pictures, streaks, span: plan.pixel_span }.develop(frame, &world, white);
            finished("backdrop and film", film.channels.iter().map(|channel| size_of_val(&channel.values[..])).sum());
            Ok(film)
        };
        Film::of_bands(settings.window, (0..bands).map(band))
    }
}
