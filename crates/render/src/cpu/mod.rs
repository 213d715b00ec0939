//! The CPU back end.

mod estimate;
mod stages;
mod voxelise;

use glam::{DVec3, Vec3};
use welkin_core::bake::{Stage, Store};
use welkin_core::progress::Cancelled;
use welkin_core::simd::{Level, SimdChoice};
use welkin_frame::Frame;
use welkin_frame::film::{DeepRow, Film};
use welkin_trace::surfaces::objects;

use crate::build;
pub use crate::overlay::overhead::{Overhead, Subject};
use crate::overlay::{aov, backdrop};
pub use estimate::Estimate;
pub use voxelise::VoxeliseError;
pub use welkin_cpu::Journal;
pub use welkin_trace::surfaces::WeatherExposure;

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
        stages::render(self.level, frame, &mut self.store, journal, progress)
    }

    /// The sunlight and the moonlight that reach the camera through the air and the clouds, each on a plane that faces
    /// it.
    pub fn illuminances_lux(&mut self, frame: &Frame) -> [Vec3; 2] {
        let Some(world) = build::world_toward_lights(self.level, frame, &mut self.store) else {
            return [Vec3::ZERO; 2];
        };
        let [sun, moon] = [welkin_lights::sunlight, welkin_lights::moonlight].map(|light| {
            light(frame, &world.world_from_tracing.inverse())
                .map_or(Vec3::ZERO, |disc| backdrop::illuminance_lux(&world, &disc))
        });
        [sun * world.sun_pattern(), moon]
    }

    /// For a finished film of a deep frame, from either back end.
    pub fn deep(&mut self, frame: &Frame, film: &Film) -> Vec<DeepRow> {
        aov::deep::rows(frame, &build::world(self.level, frame, &mut self.store), film)
    }

    pub fn overhead(&mut self, frame: &Frame, map: Overhead) -> Vec<f32> {
        map.draw(frame, &build::world(self.level, &map.staged(frame), &mut self.store))
    }

    /// How open a point in the world is to the weather, and what lies below it.
    pub fn exposure(&mut self, frame: &Frame, point_m: DVec3) -> WeatherExposure {
        self.store.start_query();
        let objects = objects(self.level, &frame.set, &mut self.store);
        WeatherExposure::at(frame, &objects, point_m)
    }

    /// How many NaNs were discarded since the last call.
    pub fn take_nans(&self) -> u64 {
        self.store.nans.take()
    }

    /// The stages of the last frame. Bakes that were used again took no time.
    pub fn stats(&self) -> &[Stage] {
        &self.store.stages
    }
}
