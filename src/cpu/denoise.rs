//! An edge-avoiding à-trous filter that smooths only as much as each pixel's own noise calls for (after Schied et
//! al., "Spatiotemporal variance-guided filtering", HPG 2017, without the temporal part).
//!
//! Direct light, indirect light and the air are filtered apart. The first is sharp and nearly clean, so billows
//! survive in it, while the noise of the others is spread wide. A cloud's light is divided by its opacity first and
//! multiplied back afterwards, which keeps wisps and outlines as they were sampled.

use glam::Vec3;
use rayon::prelude::*;

use super::tiles::{AIR, DIRECT, INDIRECT, Image, PARTS, Pixel};
use crate::simd::{F, MAX_LANES, Simd, chunks};

/// Passes for each part; pass n takes 3×3 taps that lie 2ⁿ pixels apart.
const PASSES: [(usize, usize); PARTS] = [(DIRECT, 2), (INDIRECT, 3), (AIR, 4)];

/// How far a pixel's result reaches, counting the pooling of the variance.
pub const REACH: u32 = 15 + 2;

/// Differences of about this many standard deviations count as edges.
const TOLERANCE: f32 = 4.5;

/// Zeros on both sides of each row, for taps and vectors to overhang.
const PAD: usize = 8 + MAX_LANES;

// A row's planes, after red, green and blue. A pass changes only the first four.
const VARIANCE: usize = 3;
/// How much a pixel's value counts. It is 0 in the padding.
const SUPPORT: usize = 4;
/// Two features, scaled so that a difference of 1 halves a tap's weight.
const COVER: usize = 5;
const DEPTH: usize = 6;
const PLANES: usize = 7;

struct Planes {
    width: usize,
    values: Vec<f32>,
}

#[derive(Clone, Copy)]
enum Pass {
    /// Pools the neighbours' estimates of the noise.
    Variance,
    Light {
        gap: usize,
    },
}

impl Planes {
    fn stride(&self) -> usize {
        self.width + 2 * PAD
    }

    #[inline(always)]
    fn at<S: Simd>(&self, x: usize, y: usize) -> [F<S>; PLANES] {
        let mut values = [F::from(0.0); PLANES];
        for (plane, value) in values.iter_mut().enumerate() {
            *value = F::load(&self.values[(y * PLANES + plane) * self.stride() + x..]);
        }
        values
    }

    fn pass<S: Simd>(&self, out: &mut Self, pass: Pass) {
        let height = self.values.len() / (PLANES * self.stride());
        out.values.par_chunks_mut(PLANES * self.stride()).enumerate().for_each(|(y, row)| {
            S::enable(
                #[inline(always)]
                || {
                    for x in chunks::<S>(self.width).map(|x| x + PAD) {
                        for (plane, value) in self.filtered::<S>(x, y, height, pass).into_iter().enumerate() {
                            value.store(&mut row[plane * self.stride() + x..]);
                        }
                    }
                },
            );
        });
    }

    #[inline(always)]
    fn filtered<S: Simd>(&self, x: usize, y: usize, height: usize, pass: Pass) -> [F<S>; PLANES] {
        const TAPS: [f32; 3] = [0.28, 0.44, 0.28];
        let mut centre = self.at::<S>(x, y);
        let gap = if let Pass::Light { gap } = pass { gap } else { 1 };
        let (mut sums, mut total) = ([F::<S>::from(0.0); 4], F::from(1e-12));
        for (dy, dx) in (0..3).flat_map(|dy| (0..3).map(move |dx| (dy, dx))) {
            let Some(row) = (y + dy * gap).checked_sub(gap).filter(|&row| row < height) else { continue };
            let tap = self.at::<S>(x + dx * gap - gap, row);
            let (cover, depth) = (tap[COVER] - centre[COVER], tap[DEPTH] - centre[DEPTH]);
            let mut weight = tap[SUPPORT] * (TAPS[dx] * TAPS[dy]) / (cover * cover + 1.0);
            if let Pass::Light { .. } = pass {
                let step = (tap[0] - centre[0]) * 0.27 + (tap[1] - centre[1]) * 0.67 + (tap[2] - centre[2]) * 0.06;
                let edge = step * step / ((tap[VARIANCE] + centre[VARIANCE]) * TOLERANCE * TOLERANCE + 1e-20);
                weight = weight * (-edge.min(20.0).when(centre[SUPPORT].gt(0.0), 0.0)).exp()
                    / ((depth * depth).min(12.0) + 1.0);
                for channel in 0..3 {
                    sums[channel] = sums[channel] + tap[channel] * weight;
                }
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight * weight;
            } else {
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight;
            }
            total = total + weight;
        }
        centre[VARIANCE] = sums[VARIANCE] / total;
        if let Pass::Light { .. } = pass {
            for channel in 0..3 {
                centre[channel] = sums[channel] / total;
            }
            centre[VARIANCE] = centre[VARIANCE] / total;
        }
        centre
    }
}

/// The share of a pixel from which a part's light comes.
fn support(pixel: &Pixel, part: usize) -> f32 {
    if part == AIR { 1.0 } else { pixel.cloud + pixel.ground }
}

/// A few samples give opacity in coarse steps, which would dither outlines. Many need no softening.
fn softened_opacities(image: &Image, least_samples: u32) -> Vec<f32> {
    let (width, softness) = (image.window.width as usize, (4.0 / least_samples as f32).min(1.0));
    let soften = |i: usize| {
        let around = |at: usize, len: usize| [(at.saturating_sub(1), 0.25), (at, 0.5), ((at + 1).min(len - 1), 0.25)];
        let mut blurred = 0.0;
        for (y, row_weight) in around(i / width, image.window.height as usize) {
            for (x, weight) in around(i % width, width) {
                blurred += support(&image.pixels[y * width + x], DIRECT) * (weight * row_weight);
            }
        }
        crate::math::lerp(support(&image.pixels[i], DIRECT), blurred, softness * softness.sqrt())
    };
    (0..image.pixels.len()).into_par_iter().map(soften).collect()
}

/// `white` is a luminance near the picture's own, which keeps squares within f32.
pub fn denoise<S: Simd>(image: &mut Image, white: f32, pixel_radians: f32, least_samples: u32) {
    let (width, height) = (image.window.width as usize, image.window.height as usize);
    let blank = || Planes { width, values: vec![0.0; (width + 2 * PAD) * PLANES * height] };
    let (mut planes, mut spare) = (blank(), blank());
    let (stride, row_len) = (planes.stride(), planes.stride() * PLANES);
    // A step in depth counts once it is many pixels' widths, and more than sampling alone would make.
    let depth = |pixel: &Pixel| {
        let metres = pixel.cloud_m / (pixel.cloud + 1e-9);
        F::<crate::simd::Scalar>::from(metres * pixel_radians + 2.0).ln().get() / (12.0 * pixel_radians)
    };
    let opacities = softened_opacities(image, least_samples);
    for (part, passes) in PASSES {
        if image.pixels.iter().all(|pixel| pixel.light[part] == Vec3::ZERO) {
            continue;
        }
        planes.values.par_chunks_mut(row_len).zip(image.pixels.par_chunks(width)).for_each(|(row, pixels)| {
            for (x, pixel) in pixels.iter().enumerate() {
                let support = support(pixel, part);
                let scale = 1.0 / (white * support.max(1e-6));
                let (light, error) = (pixel.light[part] * scale, pixel.error[part] * scale);
                let (cover, depth) = match part {
                    AIR => (
                        (pixel.cloud + 2.0 * pixel.ground) * (least_samples as f32 / 2.0).min(12.0),
                        depth(pixel) * 0.1,
                    ),
                    _ => (pixel.ground / support.max(1e-6) * 20.0, depth(pixel)),
                };
                let values = [light.x, light.y, light.z, error * error, support, cover, depth];
                values.into_iter().enumerate().for_each(|(plane, value)| row[plane * stride + PAD + x] = value);
            }
        });
        for pass in [Pass::Variance; 2].into_iter().chain((0..passes).map(|pass| Pass::Light { gap: 1 << pass })) {
            planes.pass::<S>(&mut spare, pass);
            std::mem::swap(&mut planes, &mut spare);
        }
        image.pixels.par_chunks_mut(width).zip(planes.values.par_chunks(row_len)).enumerate().for_each(
            |(y, (pixels, row))| {
                for (x, pixel) in pixels.iter_mut().enumerate() {
                    let light = Vec3::from([0, 1, 2].map(|plane| row[plane * stride + PAD + x]));
                    pixel.light[part] = light * (white * if part == AIR { 1.0 } else { opacities[y * width + x] });
                }
            },
        );
    }
}
