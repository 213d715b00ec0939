//! What each quality spends.

use super::paths::Stop;
use crate::camera::View;
use crate::frame::{Quality, Settings};

pub struct Plan {
    /// Blocks of pixels double their samples from the least until they are clean or reach the most.
    pub least_samples: u32,
    pub most_samples: u32,
    /// The relative noise, before denoising, at which a block is clean.
    pub noise: f32,
    /// `None` traces exact paths, and leaves the picture as it comes.
    pub cache: Option<CachePlan>,
}

/// For the near and the far cache.
#[derive(Clone, Copy)]
pub struct CachePlan {
    pub paths: [u64; 2],
    pub stops: [Stop; 2],
}

/// Paths that start within the patch of image that one of the finest cells covers.
const PATHS_PER_CELL: f32 = 200.0;

/// Much sooner, and the far cache's wide cells would blur a cloud's light into its shade.
const FAR_VERTEX: u32 = 11;

impl Plan {
    pub fn new(settings: &Settings, view: &View) -> Self {
        let pixels = u64::from(settings.size[0]) * u64::from(settings.size[1]);
        // The finer the pixels, the more of them a billow covers, and the more the denoiser has to average.
        let fineness = (pixels as f32 / (1920.0 * 1080.0)).sqrt().clamp(0.15, 1.0);
        let noise = settings.noise.unwrap_or(0.012 + 0.088 * (fineness - 0.15) / 0.85 * fineness.sqrt());
        let ((least, most), near_paths, near_vertex) = match settings.quality {
            Quality::Reference => ((256, 256), 0, 0),
            Quality::Production => {
                // Enough for a pixel whose single samples are 40% noisy.
                let most = ((0.16 / (noise * noise)) as u32).next_power_of_two().max(64);
                ((16, most), (150 * pixels).clamp(400_000, 5_500_000), 3)
            }
            Quality::Draft => ((4, 4), (pixels / 2).clamp(60_000, 500_000), 2),
        };
        let near_paths = settings
            .samples
            .map_or(near_paths, |samples| near_paths.min((pixels / 8).max(4_000) * u64::from(samples.max(4))));
        let paths = [near_paths, (near_paths / 4).max(near_paths.min(500_000) / 2)];
        // Few paths go into fine cells, whose noise is the lesser evil. Many also go into cleaner ones, the more so
        // in a small image, which cannot show the finest.
        let stop = |paths: u64, vertex, clean: f32| Stop {
            radians: view.pixel_radians() * (pixels as f32 * PATHS_PER_CELL / paths as f32).sqrt(),
            vertex,
            clean: (clean * paths as f32 / 1e6).clamp(15.0, 40.0 + 18.0 / fineness),
        };
        let stops = [stop(paths[0], near_vertex, 70.0), stop(paths[1], FAR_VERTEX, 150.0)];
        Self {
            least_samples: settings.samples.unwrap_or(least),
            most_samples: settings.samples.unwrap_or(most),
            noise,
            cache: (settings.quality != Quality::Reference).then_some(CachePlan { paths, stops }),
        }
    }
}
