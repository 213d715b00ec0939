//! Fills the caches: first that of the coarse solution, and then the two in which paths stop.

use glam::Vec2;
use rayon::prelude::*;
use welkin_core::progress::{Cancelled, Progress};
use welkin_core::sampling::key;
use welkin_core::simd::{Interleaved, Simd};
use welkin_core::with_simd;

use super::moments::{self, CellMoments};
use super::patches::{Batch, Patches};
use super::regression::Prior;
use super::{CacheRecord, Caches, RadianceCache};
use crate::coarse::{self, TALLIES, VoxelPyramid};
use crate::integrator::{CacheTermination, FAR, Integrator, NEAR, PathTracer, Recording, with_tracer};
use crate::plan::CachePlan;

/// Batches whose sums wait in memory to be merged.
const ROUND_BATCHES: usize = 1024;

/// A cell has at least so many records, or more where there would be over so many cells.
const LEAST_RECORDS: u64 = 4;
const MOST_LEAST_RECORDS: u64 = 256;
const MOST_CELLS: u64 = 120_000;

/// Inside a storm or a thick fog the paths would take minutes. So a few go first, and where their mean number of vertices is
/// beyond this, the count shrinks in step. It stops at the least, unless even those would pass the most vertices.
const PILOT_PATHS: u64 = 256;
const LONGEST_MEAN: f64 = 36.0;
const LEAST_PATHS: u64 = 8192;
const MOST_VERTICES: f64 = 16e6;

/// The relative noise of one path on a sunny day. Where they are noisier, as under an overcast, their count grows with the variance.
const USUAL_DEVIATION: f32 = 1.4;
/// The most growth: where paths are long, and where they are short, as in twilight. Between, it is so many vertices over their mean.
const MOST_GROWTH: [f32; 2] = [1.0, 5.0];
const GROWN_VERTICES: f32 = 50.0;

/// Of the camera rays for the coarse solution, one in so many goes first to find where it needs voxels.
const VOXEL_PILOT_THINNING: u64 = 16;
const MOST_VOXEL_PILOT_PATHS: u64 = 200_000;
/// The coarse solution's rough share of the time.
const COARSE_SHARE: f64 = 0.6;

/// Its records are means of many walks, so its cells keep far more detail than those of true paths.
const COARSE_PRIOR: Prior = Prior { departure: 0.1, slope: 1.7 };
const SLOPE: f32 = 1.4;
/// A flash's light falls steeply from its bolt, and is gone before noise could flicker. So its cells depart so many times further.
const FLASH_DEPARTURE: f32 = 6.0;

impl Caches {
    pub fn fill(integrator: Integrator, seed: u32, plan: &CachePlan, progress: &Progress) -> Result<Self, Cancelled> {
        let (mut caches, world) = (Self::default(), integrator.world);
        let has_coarse = (0..world.media.len()).any(|medium| VoxelPyramid::suits(world, medium));
        if has_coarse {
            let recorder = caches.recorder(integrator, plan, Recording::Coarse, seed);
            (caches.coarse, caches.voxel_bytes) = recorder.coarse_cache(plan, progress)?;
        }
        let recorder = caches.recorder(integrator, plan, Recording::Paths, seed);
        caches.stops = recorder.path_caches(plan, 1.0 - f64::from(has_coarse) * COARSE_SHARE, progress)?;
        Ok(caches)
    }

    fn recorder<'a>(
        &'a self,
        integrator: Integrator<'a>,
        plan: &'a CachePlan,
        what: Recording,
        seed: u32,
    ) -> PathRecorder<'a> {
        let termination = Some(CacheTermination { caches: self, plan, recording: Some(what) });
        PathRecorder {
            integrator: Integrator { termination, spread: Vec2::ZERO, ..integrator },
            key: key([seed, what as u32]),
        }
    }
}

struct PathRecorder<'a> {
    integrator: Integrator<'a>,
    key: u32,
}

impl PathRecorder<'_> {
    /// With the size of its voxels in bytes.
    fn coarse_cache(&self, plan: &CachePlan, progress: &Progress) -> Result<(RadianceCache, usize), Cancelled> {
        let world = self.integrator.world;
        let pilot = self.patches((plan.coarse_rays / VOXEL_PILOT_THINNING).min(MOST_VOXEL_PILOT_PATHS));
        let seen = |&batch: &Batch| self.trace(&pilot, batch, |tracer| tracer.seen_vertices().1);
        let seen: Vec<_> = pilot.batches.par_iter().flat_map_iter(seen).collect();
        let pyramid = VoxelPyramid::new(world, &seen, plan.voxel_pixels, progress)?;
        let (patches, mut cells) = (self.patches(plan.coarse_rays), [Vec::new()]);
        self.record(&patches, plan.coarse_rays, &mut cells, (progress, COARSE_SHARE), |tracer| {
            let (mut records, vertices) = tracer.seen_vertices();
            let starts: Vec<_> = vertices.iter().map(|vertex| pyramid.start(world, vertex)).collect();
            let tallies = with_simd!(world.level, S => coarse::walk::<Interleaved<S>>(&pyramid.voxels, &starts));
            for (record, tallies) in records.iter_mut().zip(tallies) {
                record.found.0[..TALLIES].copy_from_slice(&tallies);
            }
            [records]
        })?;
        let [cells] = cells;
        Ok((RadianceCache::new(cells, COARSE_PRIOR), pyramid.bytes()))
    }

    fn path_caches(&self, plan: &CachePlan, share: f64, progress: &Progress) -> Result<[RadianceCache; 2], Cancelled> {
        let pilot = self.patches(PILOT_PATHS);
        let vertices = |&batch: &Batch| self.trace(&pilot, batch, |tracer| tracer.vertices);
        let mean = pilot.batches.par_iter().map(vertices).sum::<u64>() as f64 / PILOT_PATHS as f64;
        let least = plan.paths.min(LEAST_PATHS).min((MOST_VERTICES / mean) as u64);
        let paths = ((plan.paths as f64 * (LONGEST_MEAN / mean).min(1.0)) as u64).max(least);
        let (patches, mut cells) = (self.patches(paths), [Vec::new(), Vec::new()]);
        let records = |tracer: &mut PathTracer| [NEAR, FAR].map(|stop| tracer.records(stop));
        self.record(&patches, paths, &mut cells, (progress, share / 2.0), records)?;
        let noisiness = moments::deviation(&cells[NEAR]) / USUAL_DEVIATION;
        let most_growth = (GROWN_VERTICES / (mean as f32).max(1.0)).clamp(MOST_GROWTH[0], MOST_GROWTH[1]);
        let growth = (noisiness * noisiness).clamp(1.0, most_growth);
        self.record(&patches.more(growth), paths, &mut cells, (progress, share / 2.0), records)?;
        let departure = plan.noise * if self.integrator.shutter_curve.is_some() { FLASH_DEPARTURE } else { 1.0 };
        Ok(cells.map(|cells| RadianceCache::new(cells, Prior { departure, slope: SLOPE })))
    }

    /// Traces about so many paths, and adds their records to the cells of `N` caches. It is this share of the progress.
    fn record<const N: usize>(
        &self,
        patches: &Patches,
        paths: u64,
        caches: &mut [Vec<CellMoments>; N],
        (progress, share): (&Progress, f64),
        records: impl Fn(&mut PathTracer) -> [Vec<CacheRecord>; N] + Sync,
    ) -> Result<(), Cancelled> {
        let least_records = (paths / MOST_CELLS).clamp(LEAST_RECORDS, MOST_LEAST_RECORDS) as u32;
        let sums = |mut records: Vec<CacheRecord>| {
            with_simd!(self.integrator.world.level, S => S::enable(
                #[inline(always)]
                || moments::of_records(&mut records, least_records),
            ))
        };
        let trace = |&batch: &Batch| {
            progress.add(share / patches.batches.len() as f64)?;
            Ok(self.trace(patches, batch, &records).map(sums))
        };
        for round in patches.batches.chunks(ROUND_BATCHES) {
            let mut traced: Vec<_> = round.par_iter().with_max_len(1).map(trace).collect::<Result<_, _>>()?;
            for (cache, cells) in caches.iter_mut().enumerate() {
                traced.iter_mut().for_each(|batch| cells.append(&mut batch[cache]));
                moments::merge_alike(cells);
            }
        }
        Ok(())
    }

    fn patches(&self, paths: u64) -> Patches<'_> {
        Patches::new(&self.integrator.world.view, paths, self.key)
    }

    fn trace<R>(&self, patches: &Patches, batch: Batch, read: impl FnOnce(&mut PathTracer) -> R) -> R {
        with_tracer(|tracer| {
            tracer.trace(&self.integrator, &patches.samples(batch));
            read(tracer)
        })
    }
}
