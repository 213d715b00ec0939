//! The light of the specks near the camera is that of camera paths which are made to end on them.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::paths::{Method, Sample};
use super::{Cancelled, with_tracer};
use crate::color::luminance;
use crate::overlay::near::Streak;
use crate::sampling::key;
use crate::simd::Simd;
use crate::world::progress::Progress;

/// Streaks that are lit at once.
const BATCH: usize = 512;
/// A streak that is more opaque than this gets more samples, up to so many times.
const FAINT: f32 = 0.02;
const MOST_EFFORT: f32 = 16.0;
/// No denoiser sees a streak, so one path's scattered light counts for at most this many times the next brightest's.
const LONE: f32 = 8.0;

/// In cd/m².
pub fn lights<S: Simd>(
    method: &Method,
    streaks: &[Streak],
    samples: u32,
    seed: u32,
    progress: &Progress,
) -> Result<Vec<Vec3>, Cancelled> {
    let method = Method { spread: Vec2::ZERO, ..*method };
    let light = |streaks: &[Streak]| progress.add(0.0).map(|()| light::<S>(&method, streaks, samples, seed));
    Ok(streaks.par_chunks(BATCH).map(light).collect::<Result<Vec<_>, _>>()?.concat())
}

/// A speck's paths are the same on every frame, so its noise does not twinkle.
fn light<S: Simd>(method: &Method, streaks: &[Streak], samples: u32, seed: u32) -> Vec<Vec3> {
    let count =
        |streak: &Streak| (samples * (streak.opacity / FAINT).clamp(1.0, MOST_EFFORT) as u32).next_power_of_two();
    let of_streak = |streak: &Streak| {
        let (centre, pixel_key, speck) =
            (streak.middle.at, key([seed, streak.name]), Some((streak.middle.distance_m, streak.kind)));
        (0..count(streak)).map(move |index| Sample { centre, pixel_key, index, speck })
    };
    let (mut found, mut all) = (Vec::new(), streaks.iter().flat_map(of_streak).peekable());
    while all.peek().is_some() {
        let samples: Vec<Sample> = all.by_ref().take(8192).collect();
        with_tracer(|tracer| {
            tracer.trace::<S>(method, &samples);
            found.extend(
                tracer
                    .slots
                    .chunks(2)
                    .map(|slots| [0, 1].map(|later| (slots[0].radiance[later] + slots[1].radiance[later]).rgb())),
            );
        });
    }
    let mut rest = &mut found[..];
    let mean = |streak: &Streak| {
        let own = rest.split_off_mut(..count(streak) as usize).expect("each has its samples");
        own.sort_by(|a, b| luminance(b[1]).total_cmp(&luminance(a[1])));
        if let ([[_, brightest], [_, next], _, ..], false) = (&mut *own, method.exact()) {
            *brightest *= (LONE * luminance(*next) / (luminance(*brightest) + 1e-30)).clamp(0.0, 1.0);
        }
        own.as_flattened().iter().sum::<Vec3>() / own.len() as f32
    };
    streaks.iter().map(mean).collect()
}
