//! Samples the image tile by tile. Small blocks on the whole frame's grid decide for themselves when they are clean,
//! so neither a crop nor the size of the tiles changes a pixel.

use glam::Vec2;
use rayon::prelude::*;

use super::paths::{Method, Sample};
use super::pixel::{Image, Pixel};
use super::plan::Plan;
use super::progress::Progress;
use super::{Cancelled, with_tracer};
use crate::color::luminance;
use crate::film::Window;
use crate::frame::Frame;
use crate::sampling::key;
use crate::simd::Simd;

/// Pixels along the edge of a block, which stops as one. A single pixel's estimate of its noise is too noisy.
const BLOCK: u32 = 4;
/// Samples traced at once. More keep the pool full for longer, and fewer keep the slots in the cache.
const BATCH: usize = 8192;
const EXACT_BATCH: usize = 24_576;

/// The frame's window in pixels of the plan's size, grown by a margin and out to whole blocks.
fn covering(frame: &Frame, plan: &Plan, margin: u32) -> Window {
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

pub fn sample_image<S: Simd>(
    frame: &Frame,
    method: &Method,
    plan: &Plan,
    margin: u32,
    progress: &Progress,
) -> Result<Image, Cancelled> {
    let window = covering(frame, plan, margin);
    let mut pixels = vec![Pixel::default(); window.width as usize * window.height as usize];
    // Tiles should fill a batch, yet be many enough to keep every thread busy to the end.
    let tile_pixels =
        (EXACT_BATCH / plan.least_samples as usize).min(pixels.len() / (16 * rayon::current_num_threads()));
    let side = (tile_pixels.isqrt() as u32).next_multiple_of(BLOCK).clamp(2 * BLOCK, 96);
    let tile_share = 1.0 / f64::from(window.width.div_ceil(side) * window.height.div_ceil(side));
    let band = |(band, rows): (usize, &mut [Pixel])| {
        let (top, height) = (window.y + band as u32 * side, (rows.len() / window.width as usize) as u32);
        let lefts: Vec<u32> = (0..window.width).step_by(side as usize).collect();
        let tile = |&left: &u32| {
            let area = Window { x: window.x + left, y: top, width: side.min(window.width - left), height };
            let tile = Tile { frame, method, area, progress }.sample::<S>(plan)?;
            progress.add(tile_share).map(|()| tile)
        };
        let tiles: Vec<Image> = lefts.par_iter().with_max_len(1).map(tile).collect::<Result<_, _>>()?;
        for tile in &tiles {
            for (row, pixels) in
                rows.chunks_mut(window.width as usize).zip(tile.pixels.chunks(tile.window.width as usize))
            {
                row[(tile.window.x - window.x) as usize..][..pixels.len()].copy_from_slice(pixels);
            }
        }
        Ok(())
    };
    let bands = pixels.par_chunks_mut((window.width * side) as usize).with_max_len(1).enumerate();
    bands.try_for_each(band)?;
    Ok(Image { window, pixels })
}

struct Tile<'a> {
    frame: &'a Frame,
    method: &'a Method<'a>,
    area: Window,
    progress: &'a Progress<'a>,
}

impl Tile<'_> {
    fn sample<S: Simd>(&self, plan: &Plan) -> Result<Image, Cancelled> {
        let Window { width, height, .. } = self.area;
        let block_of = |pixel: u32| (pixel / width / BLOCK * width.div_ceil(BLOCK) + pixel % width / BLOCK) as usize;
        let mut noisy: Vec<u32> = (0..width * height).collect();
        let mut taken = plan.least_samples;
        let (half, share) = (taken / 2, (taken - taken / 2) as f32 / taken as f32);
        let halves = self.means::<S>(&noisy, &[0..half, half..taken])?;
        let mut pixels: Vec<Pixel> =
            halves.chunks(2).map(|halves| halves[0].merged(&halves[1], share, plan.denoised)).collect();
        while taken < plan.most_samples {
            // Sums of squares of the error and of the luminance.
            let mut blocks = vec![Vec2::ZERO; (width.div_ceil(BLOCK) * height.div_ceil(BLOCK)) as usize];
            for &i in &noisy {
                let pixel = &pixels[i as usize];
                let (variance, light) = (pixel.error.iter().map(|error| error * error).sum(), luminance(pixel.total()));
                blocks[block_of(i)] += Vec2::new(variance, light * light);
            }
            noisy.retain(|&i| blocks[block_of(i)].x > blocks[block_of(i)].y * plan.noise * plan.noise);
            let more = taken..2 * taken;
            for (&i, more) in noisy.iter().zip(self.means::<S>(&noisy, std::slice::from_ref(&more))?) {
                pixels[i as usize] = pixels[i as usize].merged(&more, 0.5, plan.denoised);
            }

            taken *= 2;
        }
        Ok(Image { window: self.area, pixels })
    }

    /// For each pixel in turn, the mean of each range of its samples.
    fn means<S: Simd>(&self, pixels: &[u32], ranges: &[std::ops::Range<u32>]) -> Result<Vec<Pixel>, Cancelled> {
        let mut means = vec![Pixel::default(); pixels.len() * ranges.len()];
        let mut work = (pixels.iter().flat_map(|&pixel| ranges.iter().map(move |range| (pixel, range))).enumerate())
            .flat_map(|(mean, (pixel, range))| {
                let (x, y) = (self.area.x + pixel % self.area.width, self.area.y + pixel / self.area.width);
                let pixel_key = key([self.frame.settings.seed, self.frame.number as u32, x, y]);
                let (centre, weight) =
                    ((Vec2::new(x as f32, y as f32) + 0.5) * self.method.spread, 1.0 / range.len() as f32);
                range.clone().map(move |index| (Sample { centre, pixel_key, index }, (mean, weight)))
            })
            .peekable();
        let batch = if self.method.exact() { EXACT_BATCH } else { BATCH };
        while work.peek().is_some() {
            self.progress.add(0.0)?;
            let (samples, owners): (Vec<_>, Vec<_>) = work.by_ref().take(batch).unzip();
            with_tracer(|tracer| {
                tracer.trace::<S>(self.method, &samples);
                S::enable(
                    #[inline(always)]
                    || {
                        for (sample, (slots, &(mean, weight))) in tracer.slots.chunks(2).zip(&owners).enumerate() {
                            means[mean].add(&slots[0], &slots[1], tracer.guides.get(2 * sample), weight);
                        }
                    },
                );
            });
        }
        Ok(means)
    }
}
