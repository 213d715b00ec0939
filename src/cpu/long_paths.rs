//! Fills the light caches. The paths cover the whole view whatever the crop, and their seeds are the same on every
//! frame, so what noise the cache has does not flicker while the view holds still.

use glam::Vec2;
use rayon::prelude::*;

use super::paths::{Ending, Method, Sample};

use super::progress::Progress;
use super::world::World;
use super::{Cancelled, with_tracer};
use crate::bake::light_cache::{LightCache, Record};
use crate::camera::Filter;
use crate::frame::Settings;
use crate::sampling::key;
use crate::simd::Simd;

/// The image is cut into patches, each with one lattice of this many paths.
const PATCH_PATHS: u32 = 64;
const BATCH_PATCHES: u32 = 128;
/// Batches whose reports wait in memory while the last round's are added.
const ROUND_BATCHES: usize = 32;

/// Returns the cache of the stop that `ending` records.
pub fn fill_cache<S: Simd>(
    world: &World,
    settings: &Settings,
    ending: Ending,
    paths: u64,
    progress: &Progress,
) -> Result<LightCache, Cancelled> {
    let size = Vec2::new(settings.size[0] as f32, settings.size[1] as f32);
    let wanted = (paths / u64::from(PATCH_PATHS)) as f32;
    let columns = (wanted * size.x / size.y).sqrt().clamp(1.0, wanted).ceil() as u32;
    let rows = (wanted / columns as f32).ceil() as u32;
    let spread = size / Vec2::new(columns as f32, rows as f32);
    let method = Method { world, ending: Some(ending), filter: Filter::Box, spread };

    let batches: Vec<u32> = (0..columns * rows).step_by(BATCH_PATCHES as usize).collect();
    let trace = |&first: &u32| {
        let patch = |patch: u32| {
            let centre = (Vec2::new((patch % columns) as f32, (patch / columns) as f32) + 0.5) * spread;
            let pixel_key = key([settings.seed, ending.recording.unwrap_or(0) as u32, patch]);
            (0..PATCH_PATHS).map(move |index| Sample { centre, pixel_key, index })
        };
        let samples: Vec<Sample> = (first..(first + BATCH_PATCHES).min(columns * rows)).flat_map(patch).collect();
        let records = with_tracer(|tracer| {
            tracer.trace::<S>(&method, &samples);
            tracer.records().collect()
        });
        progress.add(1.0 / batches.len() as f64).map(|()| records)
    };
    let (mut cache, mut waiting) = (LightCache::default(), Vec::<Vec<Record>>::new());
    for round in batches.chunks(ROUND_BATCHES).chain([&[][..]]) {
        let add = || waiting.iter().flatten().for_each(|record| cache.add(record));
        waiting = rayon::join(add, || round.par_iter().with_max_len(1).map(trace).collect::<Result<_, _>>()).1?;
    }
    Ok(cache)
}
