//! How far rays get into the media, outside any path. Depth AOVs and deep images are made from it.

use glam::Vec3;
use welkin_core::math::planet::FAR_M;
use welkin_core::simd::{F, Level, M, Scalar};

use super::{Detail, Integration, MediumInstance, RayBatch, Rays, Step, Tracker, Tracking};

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
    each: impl FnMut(usize, usize, f32, f32),
) {
    DepthTracer::default().march(level, media, queries, each);
}

/// Working memory, for those who ask again and again.
#[derive(Default)]
pub struct DepthTracer {
    tracker: Tracker,
    rays: RayBatch,
}

impl DepthTracer {
    fn load(&mut self, queries: impl Iterator<Item = DepthQuery>) {
        self.rays.clear();
        for query in queries {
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
            self.rays.push(M::from(true), ray);
        }
    }

    /// As [`march_queries`].
    pub fn march(
        &mut self,
        level: Level,
        media: &[MediumInstance],
        queries: &[DepthQuery],
        mut each: impl FnMut(usize, usize, f32, f32),
    ) {
        for (batch, first) in queries.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.load(batch.iter().copied());
            for (number, medium) in media.iter().enumerate() {
                self.tracker.track(level, medium, &self.rays, Tracking::March, |ray, distance_m, transmittance| {
                    each(number, first + ray, distance_m, transmittance);
                });
            }
        }
    }

    /// Calls `each` with a medium's number, and each step through it that is not empty. One ray's come in order.
    pub fn profile(
        &mut self,
        level: Level,
        media: &[MediumInstance],
        queries: &[DepthQuery],
        mut each: impl FnMut(usize, Step),
    ) {
        let mut steps = Vec::new();
        for (batch, first) in queries.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.load(batch.iter().copied());
            for (number, medium) in media.iter().enumerate() {
                if medium.medium.integration() == Integration::Analytic {
                    self.invert(level, medium, batch, &mut steps);
                } else {
                    self.tracker.steps = Some(steps);
                    self.tracker.track(level, medium, &self.rays, Tracking::March, |_, _, _| {});
                    steps = self.tracker.steps.take().unwrap_or_default();
                }
                steps.drain(..).for_each(|step| each(number, Step { ray: first + step.ray, ..step }));
            }
        }
    }

    /// A closed form takes no steps, so it is asked where it reaches shares of its opacity. The batch is left loaded.
    fn invert(&mut self, level: Level, medium: &MediumInstance, batch: &[DepthQuery], steps: &mut Vec<Step>) {
        const SHARES: [f32; 5] = [0.002, 0.3, 0.6, 0.85, 0.99];

        // The opacity, and the last knot's distance and transmittance.
        let mut rays = vec![(0.0, FAR_M, 1.0); batch.len()];
        self.tracker.track(level, medium, &self.rays, Tracking::March, |ray, _, left| rays[ray].0 = 1.0 - left);
        for share in SHARES {
            self.load(
                batch.iter().zip(&rays).map(|(query, ray)| DepthQuery { threshold: 1.0 - share * ray.0, ..*query }),
            );
            self.tracker.track(level, medium, &self.rays, Tracking::March, |ray, to_m, _| {
                let (opacity, from_m, before) = rays[ray];
                let left = 1.0 - share * opacity;
                if from_m <= to_m && to_m < FAR_M {
                    steps.push(Step { ray, from_m, to_m, depth: F::<Scalar>::from(before / left).ln().get() });
                }
                rays[ray] = (opacity, to_m, left);
            });
        }
        self.load(batch.iter().copied());
    }
}
