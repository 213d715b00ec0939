//! Samples the image tile by tile. Small blocks on the whole frame's grid decide for themselves when they are clean,
//! so neither a crop nor the size of the tiles changes a pixel.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use glam::Vec2;
use rayon::prelude::*;
use welkin_core::color::luminance;
use welkin_core::progress::{Cancelled, Progress};
use welkin_core::sampling::key;
use welkin_core::simd::Simd;
use welkin_core::with_simd;
use welkin_frame::Frame;
use welkin_frame::film::Window;

use crate::integrator::{CameraSample, Integrator, PathTracer, with_tracer};
use crate::pixel::{Pixel, SampledImage};
use crate::plan::SamplingPlan;

/// Pixels along the edge of a block, which stops as one. A single pixel's estimate of its noise is too noisy.
const BLOCK: u32 = 4;
/// A block shows only land while sky and media cover no more of its pixels than this.
const LAND_BLOCK_OTHERS: f32 = 2.0;
/// Samples traced at once. More keep the pool full for longer, and fewer keep the path states in the cache.
const BATCH: usize = 8192;
const UNBIASED_BATCH: usize = 24_576;

/// The frame's window in pixels of the plan's size, grown by a margin and out to whole blocks.
fn covering(frame: &Frame, plan: &SamplingPlan, margin: u32) -> Window {
    let (Window { x, y, width, height }, size, span) = (frame.settings.window, frame.settings.size, plan.pixel_span);
    let start = |edge: u32| (edge / span).saturating_sub(margin) / BLOCK * BLOCK;
    let end = |edge: u32, limit: u32| (edge.div_ceil(span) + margin).next_multiple_of(BLOCK).min(limit.div_ceil(span));
    Window {
        x: start(x),
        y: start(y),
        width: end(x + width, size[0]) - start(x),
        height: end(y + height, size[1]) - start(y),
    }
}

/// Keeps finished tiles, so that a frame can carry on after it was stopped.
pub trait Journal: Sync {
    fn recall(&self, area: Window) -> Option<Vec<u8>>;
    /// It decides by how long the tile took whether that is worth it.
    fn keep(&self, area: Window, bytes: &[u8], took: Duration);
    /// That of the tiles that it holds, or else this one.
    fn tile_side(&self, wanted: u32) -> u32;
}

/// One image for each pass.
pub fn sample_images(
    frame: &Frame,
    integrators: &[Integrator],
    plan: &SamplingPlan,
    margin: u32,
    journal: Option<&dyn Journal>,
    progress: &Progress,
) -> Result<Vec<SampledImage>, Cancelled> {
    let window = covering(frame, plan, margin);
    let count = window.pixels();
    // Zeroed pages are first touched by the tiles, each of which locks one row at a time.
    let mut images: Vec<_> =
        integrators.iter().map(|_| SampledImage { window, pixels: bytemuck::zeroed_vec(count) }).collect();
    let rows: Vec<Vec<_>> = images
        .iter_mut()
        .map(|image| image.pixels.chunks_mut(window.width as usize).map(Mutex::new).collect())
        .collect();
    // Tiles should fill a batch, yet be many enough to keep every thread busy to the end.
    let tile_pixels = (UNBIASED_BATCH / plan.least_samples as usize).min(count / (16 * rayon::current_num_threads()));
    let side = (tile_pixels.isqrt() as u32).next_multiple_of(BLOCK).clamp(2 * BLOCK, 96);
    let side = journal.map_or(side, |journal| journal.tile_side(side));
    let (across, down) = (window.width.div_ceil(side), window.height.div_ceil(side));
    (0..across * down).into_par_iter().with_max_len(1).try_for_each(|tile| {
        let (left, top) = (tile % across * side, tile / across * side);
        let (width, height) = (side.min(window.width - left), side.min(window.height - top));
        let area = Window { x: window.x + left, y: window.y + top, width, height };
        let passes: Vec<Pixel> = match journal.and_then(|journal| journal.recall(area)) {
            Some(bytes) => bytemuck::pod_collect_to_vec(&bytes),
            None => {
                let (start, passes) =
                    (Instant::now(), ImageTile { frame, area, plan, progress }.sample(integrators)?.concat());
                journal.inspect(|journal| journal.keep(area, bytemuck::cast_slice(&passes), start.elapsed()));
                passes
            }
        };
        for (rows, pixels) in rows.iter().zip(passes.chunks(area.pixels())) {
            for (row, pixels) in rows[top as usize..].iter().zip(pixels.chunks(width as usize)) {
                row.lock().expect("copying does not panic")[left as usize..][..pixels.len()].copy_from_slice(pixels);
            }
        }
        progress.add(1.0 / f64::from(across * down))
    })?;
    Ok(images)
}

struct ImageTile<'a> {
    frame: &'a Frame,
    area: Window,
    plan: &'a SamplingPlan,
    progress: &'a Progress<'a>,
}

impl ImageTile<'_> {
    /// A block is judged by the sum of the passes, and only those that make much of its noise go on.
    fn sample(&self, integrators: &[Integrator]) -> Result<Vec<Vec<Pixel>>, Cancelled> {
        let (Window { width, height, .. }, plan) = (self.area, self.plan);
        let block_of = |pixel: u32| (pixel / width / BLOCK * width.div_ceil(BLOCK) + pixel % width / BLOCK) as usize;
        let block_sums = |value: &dyn Fn(usize) -> f32| {
            let mut sums = vec![0.0; (width.div_ceil(BLOCK) * height.div_ceil(BLOCK)) as usize];
            (0..width * height).for_each(|i| sums[block_of(i)] += value(i as usize));
            sums
        };
        let (mut taken, mut passes) = (plan.least_samples, Vec::<Vec<Pixel>>::new());
        let mut noisy = vec![(0..width * height).collect::<Vec<u32>>(); integrators.len()];
        let (half, share) = (taken / 2, (taken - taken / 2) as f32 / taken as f32);
        for (integrator, all) in integrators.iter().zip(&noisy) {
            let halves = self.means(integrator, all, &[0..half, half..taken])?;
            passes.push(halves.chunks(2).map(|halves| halves[0].merged(&halves[1], share, plan.denoised)).collect());
        }
        while taken < plan.most_samples && noisy.iter().any(|noisy| !noisy.is_empty()) {
            let variances: Vec<Vec<f32>> =
                passes.iter().map(|pixels| block_sums(&|i| pixels[i].visible_variance)).collect();
            let squares = block_sums(&|i| {
                let light: f32 = passes.iter().map(|pixels| luminance(pixels[i].total())).sum();
                light * light.max(plan.shadow_cd_m2)
            });
            let shown_set = block_sums(&|i| if taken < plan.set_samples { passes[0][i].set_m } else { 0.0 });
            let other_than_land = block_sums(&|i| 1.0 - passes[0][i].expected.ground);
            for (pass, noisy) in noisy.iter_mut().enumerate() {
                noisy.retain(|&i| {
                    let (block, allowed) = (block_of(i), squares[block_of(i)] * plan.noise * plan.noise);
                    if taken >= plan.most_land_samples && other_than_land[block] < LAND_BLOCK_OTHERS {
                        return false;
                    }
                    shown_set[block] > 0.0
                        || variances.iter().map(|variances| variances[block]).sum::<f32>() > allowed
                            && variances[pass][block] * (2 * integrators.len()) as f32 > allowed
                });
                let more = taken..2 * taken;
                for (&i, more) in
                    noisy.iter().zip(self.means(&integrators[pass], noisy, std::slice::from_ref(&more))?)
                {
                    passes[pass][i as usize] = passes[pass][i as usize].merged(&more, 0.5, plan.denoised);
                }
            }
            taken *= 2;
        }
        Ok(passes)
    }

    /// The key of a pixel's lattice, and what to add to its samples' numbers. The pixels of a block share one lattice in each round
    /// of doubling, so that their errors cancel under the denoiser (after Ahmed and Wonka, "Screen-space blue-noise diffusion of
    /// Monte Carlo sampling error via hierarchical ordering of pixels", SIGGRAPH Asia 2020).
    fn lattice(&self, x: u32, y: u32, samples: &std::ops::Range<u32>) -> (u32, u32) {
        if !self.plan.denoised {
            return (key([self.frame.settings.seed, self.frame.number as u32, x, y]), 0);
        }
        let (settings, round) =
            (&self.frame.settings, if samples.start < self.plan.least_samples { 0 } else { samples.start });
        let block_key = key([settings.seed, self.frame.number as u32, x / BLOCK, y / BLOCK, round]);
        let quadrant = |bit: u32, salt: u32| ((x >> bit & 1) * 2 + ((x ^ y) >> bit & 1)) ^ (key([block_key, salt]) & 3);
        let place = 4 * quadrant(1, 4) + quadrant(0, quadrant(1, 4));
        (block_key, (place * round.max(self.plan.least_samples).next_power_of_two()).wrapping_sub(round))
    }

    /// For each pixel in turn, the mean of each range of its samples.
    fn means(
        &self,
        integrator: &Integrator,
        pixels: &[u32],
        ranges: &[std::ops::Range<u32>],
    ) -> Result<Vec<Pixel>, Cancelled> {
        let mut means = vec![Pixel::default(); pixels.len() * ranges.len()];
        let mut work = (pixels.iter().flat_map(|&pixel| ranges.iter().map(move |range| (pixel, range))).enumerate())
            .flat_map(|(mean, (pixel, range))| {
                let (x, y) = (self.area.x + pixel % self.area.width, self.area.y + pixel / self.area.width);
                let (pixel_key, first) = self.lattice(x, y, range);
                let (centre, weight) =
                    ((Vec2::new(x as f32, y as f32) + 0.5) * integrator.spread, 1.0 / range.len() as f32);
                range.clone().map(move |index| {
                    (
                        CameraSample { centre, pixel_key, index: first.wrapping_add(index), particle: None },
                        (mean, weight),
                    )
                })
            })
            .peekable();
        let batch = if integrator.is_unbiased() { UNBIASED_BATCH } else { BATCH };
        while work.peek().is_some() {
            self.progress.add(0.0)?;
            let (samples, owners): (Vec<_>, Vec<_>) = work.by_ref().take(batch).unzip();
            with_tracer(|tracer| {
                tracer.trace(integrator, &samples);
                with_simd!(integrator.world.level, S => accumulate::<S>(tracer, &owners, &mut means));
            });
        }
        Ok(means)
    }
}

/// Adds each sample to the mean that owns it, with its weight there.
fn accumulate<S: Simd>(tracer: &PathTracer, owners: &[(usize, f32)], means: &mut [Pixel]) {
    S::enable(
        #[inline(always)]
        || {
            for (sample, (states, &(mean, weight))) in tracer.states.chunks(2).zip(owners).enumerate() {
                means[mean].add(&states[0], &states[1], tracer.surface_states.get(2 * sample), weight);
            }
        },
    );
}
