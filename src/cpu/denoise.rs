//! An edge-avoiding à-trous filter that smooths only as much as each pixel's own noise calls for (after Schied et
//! al., "Spatiotemporal variance-guided filtering", HPG 2017, without the temporal part).
//!
//! Direct light, indirect light and the air are filtered apart. The first is sharp and nearly clean, so billows and
//! wisps survive in it, while the noise of the others is spread wide.

use glam::Vec3;
use rayon::prelude::*;

use super::tiles::{AIR, DIRECT, INDIRECT, Image, PARTS};
use crate::color::luminance;
use crate::simd::{F, MAX_LANES, Simd, chunks};

/// Passes for each part; pass n takes 3×3 taps that lie 2ⁿ pixels apart.
const PASSES: [(usize, usize); PARTS] = [(DIRECT, 2), (INDIRECT, 3), (AIR, 4)];

/// How far a pixel's result reaches, counting the smoothing of the variance.
pub const REACH: u32 = 15 + 2;

/// Differences of about this many standard deviations count as edges.
const TOLERANCE: f32 = 2.0;

/// Zeros on both sides of each row, for taps and vectors to overhang.
const PAD: usize = 8 + MAX_LANES;

// A row's planes.
const VARIANCE: usize = 3;
const OPACITY: usize = 4;
/// 1 inside the image and 0 in the padding.
const INSIDE: usize = 5;
const PLANES: usize = 6;

struct Planes {
    width: usize,
    values: Vec<f32>,
}

impl Planes {
    fn stride(&self) -> usize {
        self.width + 2 * PAD
    }

    fn height(&self) -> usize {
        self.values.len() / (PLANES * self.stride())
    }

    #[inline(always)]
    fn at<S: Simd>(&self, x: usize, y: usize) -> [F<S>; PLANES] {
        let mut values = [F::from(0.0); PLANES];
        for (plane, value) in values.iter_mut().enumerate() {
            *value = F::load(&self.values[(y * PLANES + plane) * self.stride() + x..]);
        }
        values
    }

    fn pass<S: Simd>(&self, out: &mut Self, kind: Pass) {
        out.values.par_chunks_mut(PLANES * self.stride()).enumerate().for_each(|(y, row)| {
            S::enable(
                #[inline(always)]
                || {
                    for x in chunks::<S>(self.width).map(|x| x + PAD) {
                        for (plane, value) in self.filtered::<S>(x, y, kind).into_iter().enumerate() {
                            value.store(&mut row[plane * self.stride() + x..]);
                        }
                    }
                },
            );
        });
    }

    #[inline(always)]
    fn filtered<S: Simd>(&self, x: usize, y: usize, kind: Pass) -> [F<S>; PLANES] {
        let mut centre = self.at::<S>(x, y);
        let gap = if let Pass::Light { gap } = kind { gap } else { 1 };
        let (mut sums, mut total) = ([F::<S>::from(0.0); 4], F::from(1e-20));
        for (dy, dx) in (0..3).flat_map(|dy| (0..3).map(move |dx| (dy, dx))) {
            let Some(row) = (y + dy * gap).checked_sub(gap).filter(|&row| row < self.height()) else { continue };
            let tap = self.at::<S>(x + dx * gap - gap, row);
            let mut weight = tap[INSIDE] * ([0.3, 0.4, 0.3][dx] * [0.3, 0.4, 0.3][dy]);
            if let Pass::Light { .. } = kind {
                let step = (tap[0] - centre[0]) * 0.27 + (tap[1] - centre[1]) * 0.67 + (tap[2] - centre[2]) * 0.06;
                let edge = step * step / ((tap[VARIANCE] + centre[VARIANCE]) * (TOLERANCE * TOLERANCE) + 1e-20);
                let outline = (tap[OPACITY] - centre[OPACITY]) * 3.0;
                weight = weight * (-(edge + outline * outline).min(20.0)).exp();
                for channel in 0..3 {
                    sums[channel] = sums[channel] + tap[channel] * weight;
                }
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight * weight;
            } else {
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight;
            }
            total = total + weight;
        }
        if let Pass::Light { .. } = kind {
            for channel in 0..3 {
                centre[channel] = sums[channel] / total;
            }
            centre[VARIANCE] = sums[VARIANCE] / total / total;
        } else {
            centre[VARIANCE] = sums[VARIANCE] / total;
        }
        centre
    }
}

#[derive(Clone, Copy)]
enum Pass {
    /// Pools the neighbours' estimates of the noise.
    Variance,
    Light {
        gap: usize,
    },
}

/// `white` is a luminance near the picture's own, which keeps squares within f32.
pub fn denoise<S: Simd>(image: &mut Image, white: f32) {
    let (width, height) = (image.window.width as usize, image.window.height as usize);
    let blank = || Planes { width, values: vec![0.0; (width + 2 * PAD) * PLANES * height] };
    let (mut planes, mut spare) = (blank(), blank());
    let (stride, row_len) = (planes.stride(), planes.stride() * PLANES);
    for (part, passes) in PASSES {
        if image.pixels.iter().all(|pixel| luminance(pixel.light[part]) == 0.0) {
            continue;
        }
        planes.values.par_chunks_mut(row_len).zip(image.pixels.par_chunks(width)).for_each(|(row, pixels)| {
            for (x, pixel) in pixels.iter().enumerate() {
                let (light, error) = (pixel.light[part] / white, pixel.error[part] / white);
                let values = [light.x, light.y, light.z, error * error, pixel.cloud - pixel.ground, 1.0];
                values.into_iter().enumerate().for_each(|(plane, value)| row[plane * stride + PAD + x] = value);
            }
        });
        for pass in [Pass::Variance; 2].into_iter().chain((0..passes).map(|pass| Pass::Light { gap: 1 << pass })) {
            planes.pass::<S>(&mut spare, pass);
            std::mem::swap(&mut planes, &mut spare);
        }
        image.pixels.par_chunks_mut(width).zip(planes.values.par_chunks(row_len)).for_each(|(pixels, row)| {
            for (x, pixel) in pixels.iter_mut().enumerate() {
                pixel.light[part] = Vec3::from([0, 1, 2].map(|plane| row[plane * stride + PAD + x])) * white;
            }
        });
    }
}
