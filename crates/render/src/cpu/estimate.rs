//! What a frame will cost, from a small copy of it.

use welkin_core::progress::Cancelled;
use welkin_cpu::{FULL_HD_PIXELS, REFERENCE_SAMPLES, usual_noise};
use welkin_frame::film::Window;
use welkin_frame::{Frame, Quality};

use super::Renderer;
use super::stages::BAND_PIXELS;

const PILOT_PIXELS: f64 = 160.0 * 90.0;
const PILOT_SAMPLES: u32 = 8;
/// The program, the paths in flight and the radiance caches.
const FIXED_BYTES: f64 = 400e6;
/// For each pixel of a band, in the denoiser and the overlay.
const WORKING_BYTES: f64 = 200.0;
/// For each pixel of each of the film's channels: three f32s.
const CHANNEL_BYTES: f64 = 12.0;

/// The samples that a pixel is taken to need. In production it is as if single samples were 18% noisy.
const DRAFT_SAMPLES: f64 = 2.0;
const SAMPLE_VARIANCE: f32 = 0.03;
const LEAST_PRODUCTION_SAMPLES: f64 = 3.0;

#[derive(Clone, Copy, Default)]
pub struct Estimate {
    /// On one core of this machine.
    pub seconds: f64,
    pub bytes: f64,
}

impl Renderer {
    pub fn estimate(&mut self, frame: &Frame, progress: &(dyn Fn(f32) -> bool + Sync)) -> Result<Estimate, Cancelled> {
        let (settings, mut pilot) = (&frame.settings, frame.clone());
        let (whole, pixels) =
            (f64::from(settings.size[0]) * f64::from(settings.size[1]), settings.window.pixels() as f64);
        let [width, height] =
            settings.size.map(|side| (f64::from(side) * (PILOT_PIXELS / whole).sqrt().min(1.0)).ceil() as u32);
        (pilot.settings.size, pilot.settings.window) = ([width, height], Window { x: 0, y: 0, width, height });
        pilot.settings.samples = Some(PILOT_SAMPLES);
        let channels = self.render(&pilot, progress)?.channels.len() as f64;

        let noise = settings.noise.unwrap_or(usual_noise(whole as u64));
        let samples = settings.samples.map(f64::from).unwrap_or(match settings.quality {
            Quality::Draft => DRAFT_SAMPLES,
            Quality::Production => f64::from(SAMPLE_VARIANCE / (noise * noise)).max(LEAST_PRODUCTION_SAMPLES),
            Quality::Reference => REFERENCE_SAMPLES.into(),
        });
        let pilot_pixels = f64::from(width * height);
        let (growth, effort) = (pixels / pilot_pixels, samples / f64::from(PILOT_SAMPLES));
        let mut estimate = Estimate { seconds: 0.0, bytes: FIXED_BYTES + CHANNEL_BYTES * channels * pixels };
        for stage in self.stats() {
            let bytes = stage.bytes as f64;
            let (time, bytes) = match stage.name {
                "camera paths" => {
                    (growth * effort, (bytes / pilot_pixels + WORKING_BYTES) * pixels.min(BAND_PIXELS as f64))
                }
                // They cover the whole view, whatever the crop.
                "radiance caches" => (whole.min(FULL_HD_PIXELS as f64) / pilot_pixels * effort, 0.0),
                "denoising" | "near precipitation" | "backdrop and film" => (growth, 0.0),
                // A bake, which may grow with the image's detail, and lasts into the next frame.
                _ => (2.0, 4.0 * bytes),
            };
            estimate.seconds += stage.seconds * time * rayon::current_num_threads() as f64;
            estimate.bytes += bytes;
        }
        Ok(estimate)
    }
}
