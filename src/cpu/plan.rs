//! What each quality spends.

use super::paths::CellSizes;
use crate::camera::View;
use crate::frame::{Quality, Settings};

pub struct Plan {
    /// Tiles double their samples from the least until they are clean or reach the most.
    pub least_samples: u32,
    pub most_samples: u32,
    /// The relative noise, before denoising, at which a tile is clean.
    pub noise: f32,
    /// `None` traces exact paths, and leaves the picture as it comes.
    pub cache: Option<CachePlan>,
}

#[derive(Clone, Copy)]
pub struct CachePlan {
    pub long_paths: u64,
    pub cells: CellSizes,
}

/// Long paths that start within the patch of image that one cell covers.
const PATHS_PER_CELL: f32 = 120.0;

impl Plan {
    pub fn new(settings: &Settings, view: &View) -> Self {
        let pixels = u64::from(settings.size[0]) * u64::from(settings.size[1]);
        let (least, most, noise, long_paths, vertices) = match settings.quality {
            Quality::Reference => (256, 256, 0.0, 0, 0),
            Quality::Production => (16, 256, noise_for(pixels), (2 * pixels).clamp(500_000, 4_000_000), 3),
            Quality::Draft => (4, 4, 0.0, (pixels / 8).clamp(50_000, 250_000), 2),
        };
        let long_paths = match settings.samples {
            Some(samples) => long_paths * u64::from(samples.clamp(least / 4, least)) / u64::from(least),
            None => long_paths,
        };
        let cell_pixels = (pixels as f32 * PATHS_PER_CELL / long_paths as f32).sqrt();
        let cells = CellSizes { radians: view.pixel_radians() * cell_pixels, vertices };
        Self {
            least_samples: settings.samples.unwrap_or(least),
            most_samples: settings.samples.unwrap_or(most),
            noise: settings.noise.unwrap_or(noise),
            cache: (settings.quality != Quality::Reference).then_some(CachePlan { long_paths, cells }),
        }
    }
}

/// The finer the pixels, the more of them a billow covers and the more the denoiser has to average.
fn noise_for(pixels: u64) -> f32 {
    (0.1 * (pixels as f32 / (1920.0 * 1080.0)).sqrt()).clamp(0.025, 0.1)
}
