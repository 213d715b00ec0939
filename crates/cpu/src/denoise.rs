//! An edge-avoiding à-trous filter that smooths only as much as each pixel's own noise calls for (after Schied et
//! al., "Spatiotemporal variance-guided filtering", HPG 2017, without the temporal part).
//!
//! The parts of a pixel's light are filtered apart, as they differ in how sharp and how noisy they are. Each is divided
//! by the share of the samples that it came from, and afterwards multiplied by the share that the camera rays' transmittance gives.
//! That is nearly free of noise, so wisps and outlines stay sharp and clean.

use glam::Vec3;
use rayon::prelude::*;
use welkin_core::simd::{F, Level, MAX_LANES, Scalar, Simd, chunks};
use welkin_core::with_simd;

use crate::pixel::{LightPart, Pixel, SampledImage};

/// Passes for each part, and further ones for fog and thin cloud, which have no billows to lose and would be left mottled. Pass n takes
/// 3×3 taps that lie 2ⁿ pixels apart. Glow is left as it is.
const PASSES: [(LightPart, usize, usize); LightPart::COUNT - 1] = [
    (LightPart::Direct, 2, 2),
    (LightPart::Indirect, 2, 1),
    (LightPart::Veil, 4, 0),
    (LightPart::Ground, 3, 0),
    (LightPart::Bounced, 6, 0),
    (LightPart::Haze, 4, 0),
    (LightPart::Sky, 4, 0),
];

/// A pixel keeps this share of its own variance when that is pooled, so that a lone outlier is not taken for detail.
const OWN_VARIANCE: f32 = 0.7;

/// The most that a pixel may outshine its brightest neighbour by, and still be believed.
const LONE: f32 = 1.15;

/// Bounced light comes from rare, bright rays, whose noise does not fall as fast as each pass expects.
const BOUNCED_CAUTION: f32 = 1.7;

/// Differences of about this many standard deviations count as edges.
const TOLERANCE: f32 = 4.5;

/// Steps of opacity from 0 to 1 that each halve a tap's weight.
const COVER_STEPS: f32 = 5.0;

/// The same for a unit of change in the set's normal, and for the logarithm of its distance.
const NORMAL_STEPS: f32 = 7.0;
const DISTANCE_STEPS: f32 = 12.0;

/// A medium is a veil until its firmness is one over this.
const VEIL: f32 = 1.15;

/// Keeps the noise of a black surface from being magnified.
const LEAST_ALBEDO: f32 = 0.01;
const USUAL_ALBEDO: f32 = 0.1;

/// A pure colour lies outside the bands' gamut, so a channel's albedo counts as at least this share of the highest.
const LEAST_CHANNEL_SHARE: f32 = 0.15;

/// A step in a medium's depth counts once it is this many pixels' widths, and more than sampling alone would make.
const DEPTH_STEP_PIXELS: f32 = 12.0;
const DEPTH_NOISE_M: f32 = 2.0;
/// The most by which a step in depth divides a tap's weight, less 1.
const MOST_DEPTH_PENALTY: f32 = 12.0;
/// The haze in front of a medium follows this share of its steps in depth.
const HAZE_DEPTH_SHARE: f32 = 0.1;

/// A medium is half firm where its samples' depths spread over this many pixels' widths. A pixel is taken to be wider by
/// a share of its distance, up to [`DEPTH_NOISE_M`].
const FIRM_SPREAD_PIXELS: f32 = 30.0;
const DEPTH_NOISE_SHARE: f32 = 0.002;

/// Multiplies the error of light that has little detail to lose, which smooths it more.
const SMOOTH_LIGHT_ERROR: f32 = 1.6;

/// The same for light from a radiance cache. Its samples differ by their depths, which are stratified, so their halves overstate
/// the error.
const CACHED_LIGHT_ERROR: f32 = 0.6;

/// Bounced light is clamped to this many times its brightest neighbour's.
const BOUNCED_CLAMP: f32 = 3.0;
/// The same for light in rain and haze. A sample that lands beside a bolt would else be spread into a square.
const VEIL_CLAMP: f32 = 12.0;

/// The support of a pixel that has only its neighbours' light, over theirs.
const BORROWED_SUPPORT: f32 = 0.1;

/// Zeros on both sides of each row, for taps and vectors to overhang.
const PAD: usize = 32 + MAX_LANES;

// A row's planes, after red, green and blue.
const VARIANCE: usize = 3;
/// How much a pixel's value counts. It is 0 in the padding.
const SUPPORT: usize = 4;
/// The expected share. Where it is 0 the part does not show.
const SHOWN: usize = 5;
/// Two features, scaled so that a difference of 1 halves a tap's weight.
const COVER: usize = 6;
const DEPTH: usize = 7;
/// From 1 at a crisp surface to 0 in fog or a veil, where depth is mostly chance.
const FIRMNESS: usize = 8;
/// The set's normal, scaled like the other features.
const NORMAL: usize = 9;
const PLANES: usize = 12;

struct Planes {
    width: usize,
    values: Vec<f32>,
}

#[derive(Clone, Copy)]
enum FilterPass {
    /// Pools the neighbours' estimates of the noise, and dims a pixel to no more than this many times its brightest neighbour.
    Variance { most: f32 },
    Light {
        gap: usize,
        /// Multiplies the variance that is left.
        caution: f32,
        only_veils: bool,
    },
}

#[inline(always)]
fn brightness<S: Simd>(planes: [F<S>; PLANES]) -> F<S> {
    // ACEScg's luminance, roughly.
    planes[0] * 0.27 + planes[1] * 0.67 + planes[2] * 0.06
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

    fn pass<S: Simd>(&self, out: &mut Self, pass: FilterPass) {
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
    fn filtered<S: Simd>(&self, x: usize, y: usize, height: usize, pass: FilterPass) -> [F<S>; PLANES] {
        const TAPS: [f32; 3] = [0.28, 0.44, 0.28];
        let mut centre = self.at::<S>(x, y);
        if !centre[SHOWN].gt(0.0).any() {
            return centre;
        }
        let gap = if let FilterPass::Light { gap, .. } = pass { gap } else { 1 };
        let (mut sums, mut total) = ([F::<S>::from(0.0); 4], F::from(1e-12));
        let (mut rival, mut pooled_firmness) = (F::<S>::from(0.0), F::from(0.0));
        for (dy, dx) in (0..3).flat_map(|dy| (0..3).map(move |dx| (dy, dx))) {
            let Some(row) = (y + dy * gap).checked_sub(gap).filter(|&row| row < height) else { continue };
            let tap = self.at::<S>(x + dx * gap - gap, row);
            let firmness = tap[FIRMNESS].max(centre[FIRMNESS]);
            let (cover, depth) = (tap[COVER] - centre[COVER], (tap[DEPTH] - centre[DEPTH]) * firmness);
            let mut bend = F::from(1.0);
            for plane in NORMAL..PLANES {
                bend = bend + (tap[plane] - centre[plane]) * (tap[plane] - centre[plane]);
            }
            // A pixel on a crease has a normal like no other, and must still find neighbours.
            let bend = if gap < 2 {
                bend.sqrt()
            } else if gap < 4 {
                bend
            } else {
                bend * bend
            };
            let mut weight = tap[SUPPORT] * (TAPS[dx] * TAPS[dy]) / ((cover * cover + 1.0) * bend);
            if let FilterPass::Light { only_veils, .. } = pass {
                if only_veils && (dx, dy) != (1, 1) {
                    let softness = (1.0 - firmness * VEIL).max(0.0);
                    weight = weight * softness;
                }
                let step = brightness(tap) - brightness(centre);
                // From afar, a bright and noisy edge would print a ghost of itself.
                let own = if gap > 8 { tap[VARIANCE].min(centre[VARIANCE]) } else { tap[VARIANCE] };
                let edge = step * step / ((own + centre[VARIANCE]) * (TOLERANCE * TOLERANCE) + 1e-20);
                weight = weight * (-edge.min(20.0).when(centre[SUPPORT].gt(0.0), 0.0)).exp()
                    / ((depth * depth).min(MOST_DEPTH_PENALTY) + 1.0);
                for channel in 0..3 {
                    sums[channel] = sums[channel] + tap[channel] * weight;
                }
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight * weight;
            } else {
                sums[VARIANCE] = sums[VARIANCE] + tap[VARIANCE] * weight;
                pooled_firmness = pooled_firmness + tap[FIRMNESS] * weight;
                if (dx, dy) != (1, 1) {
                    rival = rival.max(brightness(tap));
                }
            }
            total = total + weight;
        }
        let shown = centre[SHOWN].gt(0.0);
        let mut least = F::from(0.0);
        if let FilterPass::Variance { most } = pass {
            // A pixel that far outshines all around it is noise, even if its two halves happen to agree.
            let lone = (brightness(centre) - rival * LONE).max(0.0);
            least = (centre[VARIANCE] * OWN_VARIANCE).max(lone * lone);
            let kept = ((rival + 1e-9) * most / brightness(centre).max(1e-20)).min(1.0).when(rival.gt(0.0), 1.0);
            (0..3).for_each(|channel| centre[channel] = centre[channel] * kept);
            // A few samples in a veil may end together by chance.
            centre[FIRMNESS] = (pooled_firmness / total).min(centre[FIRMNESS]).when(shown, centre[FIRMNESS]);
        }
        centre[VARIANCE] = (sums[VARIANCE] / total).max(least).when(shown, 0.0);
        if let FilterPass::Light { caution, .. } = pass {
            for channel in 0..3 {
                centre[channel] = (sums[channel] / total).when(shown, 0.0);
            }
            centre[VARIANCE] = centre[VARIANCE] * caution / total;
            // A pixel that had no sample of its own passes on what it was given.
            let is_given = shown & !centre[SUPPORT].gt(0.0) & total.gt(1e-6);
            centre[SUPPORT] = (total * BORROWED_SUPPORT).when(is_given, centre[SUPPORT]);
        }
        centre
    }
}

/// The set's albedo in each pixel, or nothing if there is no set. Behind fog all of a pixel's rays may stop short of it. That
/// pixel is given its neighbours' light, so it needs their albedo too, or it would be a white speck.
fn albedos(image: &SampledImage) -> Vec<Option<Vec3>> {
    let (pixels, width, height) = (&image.pixels, image.window.width as usize, image.window.height as usize);
    if pixels.par_iter().all(|pixel| pixel.set_m == 0.0) {
        return Vec::new();
    }
    let within = |at: usize, reach: usize| {
        let around = |middle: usize, end: usize| middle.saturating_sub(reach)..end.min(middle + reach + 1);
        let near = around(at / width, height).flat_map(|y| &pixels[y * width..][around(at % width, width)]);
        let own = |pixel: &Pixel| if pixel.set_m > 0.0 { pixel.albedo } else { Vec3::splat(pixel.sampled.ground) };
        let (sum, share, set_m) = near.fold((Vec3::ZERO, 0.0, 0.0), |(sum, share, set_m), pixel| {
            (sum + own(pixel), share + pixel.sampled.ground, set_m + pixel.set_m)
        });
        (share > 0.0).then(|| (set_m > 0.0).then(|| sum / share))
    };
    // The last is as far as the ground's light is carried.
    let albedo = |at| [0, 1, 3, 7].into_iter().find_map(|reach| within(at, reach)).flatten();
    (0..pixels.len())
        .into_par_iter()
        .map(|at| if pixels[at].expected.ground + pixels[at].sampled.ground > 0.0 { albedo(at) } else { None })
        .collect()
}

/// How far a pixel's result reaches: 2ⁿ − 1 for the most passes that a part has, and 2 for the pooling of the variance.
pub fn denoiser_reach(has_set: bool) -> u32 {
    (if has_set { 63 } else { 15 }) + 2
}

/// `white` is a luminance near the picture's own, which keeps squares within f32.
pub fn denoise(level: Level, image: &mut SampledImage, white: f32, pixel_radians: f32) {
    let (width, height) = (image.window.width as usize, image.window.height as usize);
    let blank = || Planes { width, values: vec![0.0; (width + 2 * PAD) * PLANES * height] };
    let (mut planes, mut spare) = (blank(), blank());
    let (stride, row_len) = (planes.stride(), planes.stride() * PLANES);
    let depth = |pixel: &Pixel| {
        let metres = pixel.cloud_m / (pixel.sampled.cloud + 1e-9);
        F::<Scalar>::from(metres * pixel_radians + DEPTH_NOISE_M).ln().get() / (DEPTH_STEP_PIXELS * pixel_radians)
    };

    let firmness = |pixel: &Pixel| {
        let [metres, squares] = [pixel.cloud_m, pixel.cloud_m2].map(|sum| sum / (pixel.sampled.cloud + 1e-9));
        let spread = (squares - metres * metres).max(0.0).sqrt()
            / (FIRM_SPREAD_PIXELS * (metres * pixel_radians + (DEPTH_NOISE_SHARE * metres).clamp(1e-6, DEPTH_NOISE_M)));
        pixel.expected.cloud * pixel.expected.cloud * pixel.expected.cloud / (1.0 + spread * spread)
    };
    // The set's textures are taken out of its light, and put back unblurred.
    let albedos = albedos(image);
    let texture = |at: usize, part: LightPart| match (part, albedos.get(at).copied().flatten()) {
        (LightPart::Ground | LightPart::Bounced, Some(albedo)) => {
            albedo.max(Vec3::splat(LEAST_CHANNEL_SHARE * albedo.max_element())) + LEAST_ALBEDO
        }
        // Only the set has such light, and here none was seen near by.
        (LightPart::Bounced, None) => Vec3::splat(USUAL_ALBEDO),
        _ => Vec3::ONE,
    };
    let mut is_unlit = Vec::new();
    for (part, passes, for_veils) in PASSES {
        if part != LightPart::Direct && image.pixels.par_iter().all(|pixel| pixel.light[part as usize] == Vec3::ZERO) {
            continue;
        }
        planes.values.par_chunks_mut(row_len).zip(image.pixels.par_chunks(width)).enumerate().for_each(
            |(y, (row, pixels))| {
                for (x, pixel) in pixels.iter().enumerate() {
                    let (sampled, shown) = (pixel.sampled.share(part), pixel.expected.share(part));
                    let (support, scale) =
                        if sampled.min(shown) > 0.0 { (sampled, 1.0 / (white * sampled)) } else { (0.0, 0.0) };
                    let light = pixel.light[part as usize] * scale / texture(y * width + x, part);
                    let error = pixel.error[part as usize] * scale
                        / welkin_core::color::luminance(texture(y * width + x, part));
                    let (per_set, mut normal) = (1.0 / (pixel.sampled.ground + 1e-9), Vec3::ZERO);
                    let log_distance = F::<Scalar>::from(pixel.set_m * per_set + 0.01).ln().get();
                    let (cover, depth) = match part {
                        LightPart::Direct | LightPart::Indirect => (pixel.expected.cloud * COVER_STEPS, depth(pixel)),
                        LightPart::Haze => {
                            normal.x = log_distance * pixel.expected.ground * DISTANCE_STEPS / 2.0
                                * f32::from(pixel.set_m > 0.0);
                            (
                                (pixel.expected.media() + 2.0 * pixel.expected.ground) * COVER_STEPS,
                                depth(pixel) * HAZE_DEPTH_SHARE,
                            )
                        }
                        LightPart::Ground | LightPart::Bounced => {
                            normal = pixel.normal * (per_set * NORMAL_STEPS);
                            (log_distance * DISTANCE_STEPS, 0.0)
                        }
                        LightPart::Veil => (pixel.expected.veil * COVER_STEPS, 0.0),
                        LightPart::Glow | LightPart::Sky => (0.0, 0.0),
                    };
                    let error = match part {
                        LightPart::Veil | LightPart::Haze | LightPart::Sky | LightPart::Bounced => {
                            SMOOTH_LIGHT_ERROR * error
                        }
                        LightPart::Indirect => CACHED_LIGHT_ERROR * error,
                        _ => error,
                    };
                    let values =
                        [light.x, light.y, light.z, error * error, support, shown, cover, depth, firmness(pixel)];
                    values
                        .into_iter()
                        .chain(normal.to_array())
                        .enumerate()
                        .for_each(|(plane, value)| row[plane * stride + PAD + x] = value);
                }
            },
        );
        let (most, caution) = match part {
            // Among leaves and crags no neighbour is like enough to average a stray ray away.
            LightPart::Bounced => (BOUNCED_CLAMP, BOUNCED_CAUTION),
            LightPart::Veil | LightPart::Haze | LightPart::Sky => (VEIL_CLAMP, 1.0),
            _ => (1e9, 1.0),
        };
        for pass in [FilterPass::Variance { most }; 2].into_iter().chain(
            (0..passes + for_veils).map(|pass| FilterPass::Light {
                gap: 1 << pass,
                caution,
                only_veils: pass >= passes,
            }),
        ) {
            with_simd!(level, S => planes.pass::<S>(&mut spare, pass));
            std::mem::swap(&mut planes, &mut spare);
        }
        if part == LightPart::Direct {
            let supports =
                planes.values.par_chunks(row_len).flat_map_iter(|row| &row[SUPPORT * stride + PAD..][..width]);
            is_unlit = supports.map(|&support| support == 0.0).collect();
        }
        image.pixels.par_chunks_mut(width).zip(planes.values.par_chunks(row_len)).enumerate().for_each(
            |(y, (pixels, row))| {
                for (x, pixel) in pixels.iter_mut().enumerate() {
                    let light = Vec3::from([0, 1, 2].map(|plane| row[plane * stride + PAD + x]));
                    pixel.light[part as usize] =
                        light * texture(y * width + x, part) * (white * pixel.expected.share(part));
                }
            },
        );
    }
    image.pixels.par_iter_mut().zip(is_unlit).for_each(|(pixel, is_unlit)| {
        // A wisp that no sample met is taken to be as bright as what it hides, or it would be a dark speck.
        if is_unlit && pixel.expected.cloud < 0.5 {
            for part in [LightPart::Sky, LightPart::Veil] {
                pixel.light[part as usize] /= 1.0 - pixel.expected.cloud;
            }
        }
        pixel.light[LightPart::Glow as usize] *= pixel.expected.ground / (pixel.sampled.ground + 1e-9);
        pixel.sampled = pixel.expected;
    });
}
