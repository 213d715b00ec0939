//! Where rays have lost so much to the media, outside any path.

use glam::Vec3;

use super::{Detail, Gait, Medium, Rays, Tracker};
use crate::math::planet::FAR_M;
use crate::simd::{F, M, MAX_LANES, Simd, U, V3, chunks};

/// The most that the tracker takes at once.
const BATCH: usize = 2048;

#[derive(Clone, Copy, Default)]
pub struct Sounding {
    pub origin: Vec3,
    pub direction: Vec3,
    pub limit_m: f32,
    pub threshold: f32,
    pub key: u32,
}

/// For each: the distance at which a medium first takes it below its threshold, or else [`FAR_M`], and that medium's number.
pub type Crossings = fn(&[Medium], &[Sounding]) -> Vec<(f32, usize)>;

pub fn crossings<S: Simd>(media: &[Medium], soundings: &[Sounding]) -> Vec<(f32, usize)> {
    let (mut found, mut tracker) = (vec![(FAR_M, 0); soundings.len()], Tracker::default());
    for (batch, found) in soundings.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
        for (number, medium) in media.iter().enumerate() {
            S::enable(
                #[inline(always)]
                || {
                    for at in chunks::<S>(batch.len()) {
                        let lanes: [Sounding; MAX_LANES] =
                            std::array::from_fn(|lane| batch[(at + lane).min(batch.len() - 1)]);
                        let rays = Rays::<S> {
                            origin: V3::load(&lanes.map(|lane| lane.origin)),
                            direction: V3::load(&lanes.map(|lane| lane.direction)),
                            time: 0.0.into(),
                            limit_m: F::load(&lanes.map(|lane| lane.limit_m)),
                            threshold: F::load(&lanes.map(|lane| lane.threshold)),
                            fold: 0.into(),
                            detail: Detail::fine(),
                            key: U::load(&lanes.map(|lane| lane.key)),
                            id: U::lane_numbers() + at as u32,
                        };
                        tracker.start(medium, Gait::March, M::within(at, batch.len()), rays);
                    }
                    tracker.finish::<S>(medium, Gait::March, |ray, distance_m, _| {
                        if distance_m < found[ray].0 {
                            found[ray] = (distance_m, number);
                        }
                    });
                },
            );
        }
    }
    found
}
