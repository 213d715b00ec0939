//! How far rays get into the media, outside any path. The depth AOV is made from it.

use glam::Vec3;
use welkin_core::math::planet::FAR_M;
use welkin_core::simd::{Level, M, Scalar};

use super::{Detail, MediumInstance, RayBatch, Rays, Tracker, Tracking};

/// Rays that are tracked at once.
const BATCH: usize = 2048;

#[derive(Clone, Copy, Default)]
pub struct DepthQuery {
    pub origin: Vec3,
    pub direction: Vec3,
    pub time: f32,
    pub limit_m: f32,
    pub threshold: f32,
    pub key: u32,
}

/// For each: the distance at which a medium first takes its transmittance below its threshold, or else [`FAR_M`], and
/// that medium's number.
pub fn threshold_distances(level: Level, media: &[MediumInstance], queries: &[DepthQuery]) -> Vec<(f32, usize)> {
    let mut found = vec![(FAR_M, 0); queries.len()];
    march_queries(level, media, queries, |number, query, distance_m, _| {
        if distance_m < found[query].0 {
            found[query] = (distance_m, number);
        }
    });
    found
}

/// Calls `each` with a medium's number and a query's, and with what [`Tracker::track`] finds for those that may meet.
pub fn march_queries(
    level: Level,
    media: &[MediumInstance],
    queries: &[DepthQuery],
    mut each: impl FnMut(usize, usize, f32, f32),
) {
    let (mut tracker, mut rays) = (Tracker::default(), RayBatch::default());
    for (batch, first) in queries.chunks(BATCH).zip((0..).step_by(BATCH)) {
        rays.clear();
        for query in batch {
            let ray = Rays::<Scalar> {
                origin: query.origin.into(),
                direction: query.direction.into(),
                time: query.time.into(),
                limit_m: query.limit_m.into(),
                threshold: query.threshold.into(),
                truncation: 0.into(),
                detail: Detail::fine(),
                key: query.key.into(),
            };
            rays.push(M::within(0, 1), ray);
        }
        for (number, medium) in media.iter().enumerate() {
            tracker.track(level, medium, &rays, Tracking::March, |ray, distance_m, transmittance| {
                each(number, first + ray, distance_m, transmittance);
            });
        }
    }
}
