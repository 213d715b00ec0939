//! What each quality spends.

use welkin_frame::film::LightGroup;
use welkin_frame::{Denoiser, Quality, Settings};
use welkin_optics::camera::View;
use welkin_optics::phase::delta_m::SECOND_TRUNCATION_DEPTH;

use crate::integrator::TerminationPoint;

pub struct SamplingPlan {
    /// Blocks of pixels double their samples from the least until they are clean or reach the most.
    pub least_samples: u32,
    pub most_samples: u32,
    /// The relative noise, before denoising, at which a block is clean.
    pub noise: f32,
    /// `None` traces unbiased paths, and leaves the picture as it comes.
    pub cache: Option<CachePlan>,
    pub denoised: bool,
    /// The film's pixels across one that is traced.
    pub pixel_span: u32,
    /// For a faint particle.
    pub particle_samples: u32,
}

/// For the near and the far cache.
#[derive(Clone, Copy)]
pub struct CachePlan {
    pub paths: [u64; 2],
    pub stops: [TerminationPoint; 2],
}

/// Paths that start within the patch of image that one of the finest cells covers.
const PATHS_PER_CELL: f32 = 100.0;

/// A wider cell would blur the thin places of an overcast into the thick. A draft would rather blur than blotch.
const WIDEST_RADIANS: f32 = 0.04;
const DRAFT_WIDEST_RADIANS: f32 = 0.4;

/// Much sooner, and the caches' cells would blur a cloud's light into its shade.
const DRAFT_VERTEX: u32 = SECOND_TRUNCATION_DEPTH;
const NEAR_VERTEX: u32 = 7;
const FAR_VERTEX: u32 = 16;

/// A small image has cells as fine as its pixels, so its paths can stop sooner, with less noise.
const SMALL_PIXELS: u64 = 320 * 200;
const SMALL_VERTEX: u32 = 3;

/// A larger draft is traced at a fraction of its size, and enlarged.
const DRAFT_PIXELS: u64 = 960 * 600;

/// A larger image shows no more of the light deep in a cloud, so it gets no larger caches.
pub const FULL_HD_PIXELS: u64 = 1920 * 1080;

/// The least share of a full-HD image's width that a small one is planned as.
const LEAST_FINENESS: f32 = 0.15;
/// The noise at which sampling stops in the smallest image, and how much more a full-HD one may have.
const LEAST_NOISE: f32 = 0.014;
const NOISE_RANGE: f32 = 0.086;
/// The most samples are enough for a pixel whose single samples are 40% noisy.
const WORST_SAMPLE_VARIANCE: f32 = 0.16;

/// Paths for the near cache: in a full-HD `production` frame, and the range for a draft.
const PRODUCTION_PATHS: f32 = 4.5e6;
const DRAFT_PATHS: [u64; 2] = [60_000, 150_000];
/// A thumbnail needs no more than this for each pixel, down to a least count.
const DRAFT_PATHS_PER_PIXEL: u64 = 8;
const LEAST_DRAFT_PATHS: u64 = 20_000;
/// The effective samples for a cell of the near and the far cache, once the near one has so many paths.
const CELL_SAMPLES: [f32; 2] = [40.0, 50.0];
const AMPLE_PATHS: f32 = 3e6;
const LEAST_CELL_SAMPLES: f32 = 10.0;

fn fineness(pixels: u64) -> f32 {
    (pixels as f32 / FULL_HD_PIXELS as f32).sqrt().clamp(LEAST_FINENESS, 1.0)
}

/// The finer the pixels, the more of them a billow covers, and the more the denoiser has to average.
pub fn usual_noise(pixels: u64) -> f32 {
    LEAST_NOISE + NOISE_RANGE * (fineness(pixels) - LEAST_FINENESS) / (1.0 - LEAST_FINENESS) * fineness(pixels).sqrt()
}

impl SamplingPlan {
    /// For one of so many passes, which has this share of the usual cache paths.
    pub fn new(settings: &Settings, view: &View, light: LightGroup, cache_share: f32, passes: usize) -> Self {
        let pixels = u64::from(settings.size[0]) * u64::from(settings.size[1]);
        let is_quick = settings.quality == Quality::Draft && settings.samples.is_none();
        let pixel_span = if is_quick { ((pixels - 1) / DRAFT_PIXELS).isqrt() as u32 + 1 } else { 1 };
        let (fineness, usual_noise) = (fineness(pixels), usual_noise(pixels));
        let noise = settings.noise.unwrap_or(usual_noise);
        // More would make cells finer than the pixels.
        let most_paths = (140 * pixels).max(400_000);
        let ((least, most), near_paths, near_vertex) = match settings.quality {
            Quality::Reference => ((256, 256), 0, 0),
            Quality::Production => {
                let most = ((WORST_SAMPLE_VARIANCE / (noise * noise)) as u32).next_power_of_two().max(64);
                let effort = (usual_noise / noise) * (usual_noise / noise);
                (
                    (if passes > 1 { 8 } else { 16 }, most),
                    most_paths.min((PRODUCTION_PATHS * effort) as u64),
                    if pixels <= SMALL_PIXELS { SMALL_VERTEX } else { NEAR_VERTEX },
                )
            }
            Quality::Draft => (
                (4, 4),
                (pixels / 2)
                    .clamp(DRAFT_PATHS[0], DRAFT_PATHS[1])
                    .min(LEAST_DRAFT_PATHS.max(DRAFT_PATHS_PER_PIXEL * pixels)),
                DRAFT_VERTEX,
            ),
        };
        let near_paths = match settings.samples {
            Some(samples) if settings.quality == Quality::Production => {
                most_paths.min((pixels.min(FULL_HD_PIXELS) / 8).max(4_000) * u64::from(samples.max(4)))
            }
            Some(samples) => near_paths.min(4_000.max(pixels / 8) * u64::from(samples.max(4))),
            None => near_paths,
        };
        let near_paths = (near_paths as f64 * f64::from(cache_share)) as u64;
        // Few paths come near a channel, so its light needs the caches' averaging sooner, and more of it.
        let (near_vertex, caution) =
            if light == LightGroup::Lightning { (SMALL_VERTEX, 3.0) } else { (near_vertex, 1.0) };
        let is_draft = settings.quality == Quality::Draft;
        let paths = [near_paths, (near_paths / 4).max(near_paths.min(500_000) / if is_draft { 2 } else { 1 })];
        // Few paths go into fine cells, whose noise is the lesser evil. Many also go into cleaner ones, the more so
        // in a small image, which cannot show the finest.
        let stop = |paths: u64, vertex, least_samples: f32| {
            let radians = view.pixel_radians() * (pixels as f32 * PATHS_PER_CELL / paths as f32).sqrt();
            let widest = if is_draft { DRAFT_WIDEST_RADIANS } else { WIDEST_RADIANS };
            TerminationPoint {
                radians,
                vertex,
                least_samples: (least_samples * (near_paths as f32 / AMPLE_PATHS).min(1.0)
                    / (fineness * fineness.sqrt()))
                .max(LEAST_CELL_SAMPLES)
                    * caution,
                widening: libm::log2f(widest / radians).clamp(1.0, 4.0),
            }
        };
        let stops = [stop(paths[0], near_vertex, CELL_SAMPLES[0]), stop(paths[1], FAR_VERTEX, CELL_SAMPLES[1])];
        Self {
            least_samples: settings.samples.unwrap_or(least),
            most_samples: settings.samples.unwrap_or(most),
            noise,
            pixel_span,
            particle_samples: match settings.quality {
                Quality::Draft => 1,
                Quality::Production => 4,
                Quality::Reference => settings.samples.unwrap_or(least).div_ceil(8),
            },
            denoised: settings.quality != Quality::Reference && settings.denoiser == Denoiser::Builtin,
            cache: (settings.quality != Quality::Reference).then_some(CachePlan { paths, stops }),
        }
    }
}
