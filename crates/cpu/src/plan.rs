//! What each quality spends. One number, the effort, scales every part of `production`, so it is the same estimator at any size.

use welkin_frame::{Denoiser, Quality, Settings};
use welkin_trace::world::World;

pub struct SamplingPlan {
    /// Blocks of pixels double their samples from the least until they are clean or reach the most.
    pub least_samples: u32,
    pub most_samples: u32,
    /// The least for a block that shows a set.
    pub set_samples: u32,
    /// The most for a block that shows nothing but land or water in a shot with no objects or lamps. Their noise hides in their texture.
    pub most_land_samples: u32,
    /// The relative noise, before denoising, at which a block is clean.
    pub noise: f32,
    /// Darker light than this may be noisier, by the root of the ratio, as the eye allows.
    pub shadow_cd_m2: f32,
    /// `None` traces unbiased paths, and leaves the picture as it comes.
    pub cache: Option<CachePlan>,
    pub denoised: bool,
    /// The film's pixels across one that is traced.
    pub pixel_span: u32,
    /// For a faint particle.
    pub particle_samples: u32,
}

#[derive(Clone, Copy)]
pub struct CachePlan {
    /// Those that run their whole length, and the width of the finest cells that they fill in a cloud.
    pub paths: u64,
    pub cell_pixels: f32,
    /// The relative noise that those cells may have for the sake of detail.
    pub noise: f32,
    /// The same two for the coarse solution, and the width of its finest voxels.
    pub coarse_rays: u64,
    pub coarse_cell_pixels: f32,
    pub voxel_pixels: f32,
}

/// A larger image shows no more of the light deep in a cloud, so it gets no larger caches.
pub const FULL_HD_PIXELS: u64 = 1920 * 1080;

/// At an effort of 1: a pixel's least samples and its noise, and the caches' noise.
const SAMPLES: f32 = 2.0;
const NOISE: f32 = 0.1;
const CACHE_NOISE: f32 = 0.03;
/// For each pixel at that effort: recording paths, rays for the coarse solution, and its voxels.
const PATHS: f32 = 0.42;
const COARSE_RAYS: f32 = 0.3;
const VOXELS: f32 = 0.033;
/// Past this effort on a full-HD image, finer voxels would only fill the memory.
const MOST_VOXEL_EFFORT: f32 = 1.5;
/// In the patch of image that one of the finest cells covers.
const PATHS_PER_CELL: f32 = 150.0;
const COARSE_RAYS_PER_CELL: f32 = 10.0;

/// Every frame also has the effort of so many pixels, as a small one has more cloud in each. That is at most this much.
const FIXED_PIXELS: f32 = 400_000.0;
const MOST_USUAL_EFFORT: f32 = 32.0;

/// The least samples grow with the effort up to this. A set's edges and lamps take so many times more.
const MOST_LEAST_SAMPLES: u32 = 16;
const SET_SAMPLES: u32 = 2;
const LAND_SAMPLES: u32 = 4;
/// The most samples are enough for a pixel whose single samples are 40% noisy.
const WORST_SAMPLE_VARIANCE: f32 = 0.16;
const LEAST_MOST_SAMPLES: u32 = 64;

/// The share of the meter's white where the shadows begin.
const SHADOW: f32 = 0.12;

/// However small the image, the caches have the effort of so many pixels, times its own. That stops at [`FIXED_PIXELS`], or sooner
/// with a set number of samples, which promises no noise.
const LEAST_WORK: f32 = 30_000.0;
const COUNTED_FIXED_PIXELS: f32 = 240_000.0;

/// A draft's samples: in all, and the most for a pixel.
const DRAFT_SAMPLES: f32 = 600_000.0;
const MOST_DRAFT_SAMPLES: f32 = 4.0;
/// Its caches' effort for each pixel that is traced, and their fixed pixels.
const DRAFT_EFFORT: f32 = 0.15;
const DRAFT_FIXED_PIXELS: f32 = 150_000.0;
/// A larger draft is traced at a fraction of its size, and enlarged.
const DRAFT_PIXELS: u64 = 800 * 500;

pub const REFERENCE_SAMPLES: u32 = 256;

/// That of `production`, where none is given.
pub fn usual_noise(pixels: u64) -> f32 {
    let share = FIXED_PIXELS / pixels as f32 - FIXED_PIXELS / FULL_HD_PIXELS as f32;
    NOISE / (1.0 + share).clamp(1.0, MOST_USUAL_EFFORT).sqrt()
}

impl SamplingPlan {
    /// For a pass that has this share of the usual cache paths. The meter's white is its own, whatever exposure is asked for.
    pub fn new(settings: &Settings, world: &World, metered_cd_m2: f32, cache_share: f32) -> Self {
        let pixels = u64::from(settings.size[0]) * u64::from(settings.size[1]);
        let is_quick = settings.quality == Quality::Draft && settings.samples.is_none();
        let pixel_span = if is_quick { ((pixels - 1) / DRAFT_PIXELS).isqrt() as u32 + 1 } else { 1 };
        let noise = settings.noise.unwrap_or(usual_noise(pixels));
        let effort = settings.samples.map_or((NOISE / noise) * (NOISE / noise), |samples| samples as f32 / SAMPLES);
        let cached_pixels = (pixels / u64::from(pixel_span * pixel_span)).min(FULL_HD_PIXELS) as f32;
        let (least, most, work, particle_samples) = match settings.quality {
            Quality::Reference => {
                (REFERENCE_SAMPLES, REFERENCE_SAMPLES, None, settings.samples.unwrap_or(REFERENCE_SAMPLES).div_ceil(8))
            }
            Quality::Production => {
                let most = ((WORST_SAMPLE_VARIANCE / (noise * noise)) as u32).next_power_of_two();
                let least = 1 << ((SAMPLES * effort).round() as u32).clamp(SAMPLES as u32, MOST_LEAST_SAMPLES).ilog2();
                (least, most.max(LEAST_MOST_SAMPLES), Some(effort * cached_pixels), 4)
            }
            Quality::Draft => {
                let samples = (DRAFT_SAMPLES / cached_pixels).clamp(SAMPLES, MOST_DRAFT_SAMPLES) as u32;
                (samples, samples, Some(DRAFT_EFFORT * (cached_pixels + DRAFT_FIXED_PIXELS)), 1)
            }
        };
        let has_detail = world.set.as_ref().is_some_and(|set| !set.bvh.parts.is_empty() || set.set.water.is_some());
        let is_open_country =
            settings.noise.is_none() && world.set.as_ref().is_some_and(|set| set.set.is_open_country());
        let fixed_pixels = if settings.samples.is_some() { COUNTED_FIXED_PIXELS } else { FIXED_PIXELS };
        let least_work = if is_quick { LEAST_WORK } else { (LEAST_WORK * effort).clamp(LEAST_WORK, fixed_pixels) };
        Self {
            least_samples: settings.samples.unwrap_or(least),
            set_samples: if has_detail { (SET_SAMPLES * least).min(MOST_LEAST_SAMPLES) } else { 0 },
            most_land_samples: if is_open_country { LAND_SAMPLES * least } else { u32::MAX },
            most_samples: settings.samples.unwrap_or(most),
            noise,
            shadow_cd_m2: SHADOW * metered_cd_m2,
            pixel_span,
            particle_samples,
            denoised: settings.quality != Quality::Reference && settings.denoiser == Denoiser::Builtin,
            cache: work.map(|work| CachePlan::new(pixels as f32, work.max(least_work) * cache_share, cached_pixels)),
        }
    }
}

impl CachePlan {
    /// `work` is the effort times the pixels.
    fn new(pixels: f32, work: f32, cached_pixels: f32) -> Self {
        let (paths, coarse_rays) = (PATHS * work, COARSE_RAYS * work);
        let voxels = VOXELS * work.min(MOST_VOXEL_EFFORT * FULL_HD_PIXELS as f32);
        Self {
            paths: paths as u64,
            cell_pixels: (pixels * PATHS_PER_CELL / paths).sqrt(),
            // More paths go half to less noise, and half to finer detail.
            noise: CACHE_NOISE * (cached_pixels / work).min(1.0).sqrt().sqrt(),
            coarse_rays: coarse_rays as u64,
            coarse_cell_pixels: (pixels * COARSE_RAYS_PER_CELL / coarse_rays).sqrt(),
            voxel_pixels: (pixels / voxels).sqrt(),
        }
    }
}
