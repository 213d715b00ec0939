//! The precipitation near the camera. Each speck's streak is integrated over the shutter, the lens and the pixels, and
//! laid over the denoised picture. Its light is that of camera paths which are made to end on it.

mod around;
mod streaks;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::paths::{Method, Sample};
use super::progress::Progress;
use super::world::World;
use super::{Cancelled, canvas, with_tracer};
use crate::color::luminance;
use crate::frame::Frame;
use crate::sampling::key;
use crate::simd::Simd;
use around::Around;
use streaks::Streak;

/// Streaks that are lit at once.
const BATCH: usize = 512;
/// A streak that is more opaque than this gets more samples, up to so many times.
const FAINT: f32 = 0.02;
const MOST_EFFORT: f32 = 16.0;
/// No denoiser sees a streak, so one path's scattered light counts for at most this many times the next brightest's.
const LONE: f32 = 8.0;

/// For each pass and each pixel of the frame's window: the light in cd/m², premultiplied, and the opacity.
pub fn draw<S: Simd>(
    frame: &Frame,
    world: &World,
    methods: &[Method],
    samples: u32,
    progress: &Progress,
) -> Result<Vec<Vec<Vec4>>, Cancelled> {
    let around = Around::new(frame, world);
    let (specks, mut streaks, mut pictures) = (around.specks(), Vec::new(), Vec::new());
    for (pass, method) in methods.iter().enumerate() {
        // The steady passes come first, and share their streaks.
        if pass == 0 || method.moments.is_some() {
            streaks = specks.par_iter().filter_map(|speck| Streak::new(speck, &around, method.moments)).collect();
        }
        let method = Method { spread: Vec2::ZERO, ..*method };
        let light =
            |streaks: &[Streak]| progress.add(0.0).map(|()| light::<S>(&method, streaks, samples, frame.settings.seed));
        let lights: Vec<Vec<Vec3>> = streaks.par_chunks(BATCH).map(light).collect::<Result<_, _>>()?;
        pictures.push(paint(frame, &streaks, &lights.concat()));
    }
    Ok(pictures)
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

fn paint(frame: &Frame, streaks: &[Streak], lights: &[Vec3]) -> Vec<Vec4> {
    let strokes = streaks.iter().zip(lights).flat_map(|(streak, &light)| {
        let light = (light * frame.precipitation.brightness).extend(1.0);
        streak.strokes.iter().map(move |stroke| canvas::Stroke { sum: stroke.sum * light, ..*stroke })
    });
    let mut pixels = canvas::draw(&strokes.collect::<Vec<_>>(), frame.settings.window);
    pixels.par_iter_mut().for_each(|pixel| *pixel /= pixel.w.max(1.0));
    pixels
}
