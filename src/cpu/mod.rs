//! The CPU back end.

mod denoise;
mod estimate;
mod long_paths;
mod paths;
mod pixel;
mod plan;
mod render;
mod specks;
mod tiles;
mod voxelise;

use std::cell::RefCell;

use glam::{DVec3, Vec3};

pub use crate::bake::Stage;
use crate::bake::Store;
use crate::film::Film;
use crate::frame::Frame;
use crate::overlay::backdrop;
pub use crate::overlay::overhead::{Overhead, Subject};
pub use crate::simd::SimdChoice;
use crate::simd::{Level, Simd, Task};
pub use crate::world::progress::Cancelled;
pub use crate::world::set::Exposure;
use crate::world::sight::Sight;
use crate::world::{World, lights, set};
pub use estimate::Estimate;
use paths::Tracer;
use render::Render;
pub use tiles::Journal;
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
