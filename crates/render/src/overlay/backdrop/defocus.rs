//! The blur that the lens gives to what is infinitely far.

use glam::{IVec2, Vec3};
use rayon::prelude::*;
use welkin_frame::film::Window;

/// In pixels. A wider blur is held to this.
const WIDEST: f32 = 48.0;

pub struct Defocus {
    taps: Vec<(IVec2, f32)>,
    window: Window,
    /// The pixels whose light reaches the window.
    pub source: Window,
}

impl Defocus {
    /// `None` if it would not show.
    pub fn new(radius_pixels: f32, window: Window, size: [u32; 2]) -> Option<Self> {
        let radius = Some(radius_pixels.min(WIDEST)).filter(|&radius| radius > 0.5)?;
        let reach = radius as i32 + 1;
        let offsets = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let tap = |offset: IVec2| (offset, (radius + 0.5 - offset.as_vec2().length()).min(1.0));
        let taps = offsets.map(tap).filter(|tap| tap.1 > 0.0).collect();
        let (x, y) = (window.x.saturating_sub(reach as u32), window.y.saturating_sub(reach as u32));
        let end = |edge: u32, axis: usize| (edge + reach as u32).min(size[axis]);
        let source =
            Window { x, y, width: end(window.x + window.width, 0) - x, height: end(window.y + window.height, 1) - y };
        Some(Self { taps, window, source })
    }

    /// From the pixels of `source` to those of the window.
    pub fn apply(&self, sharp: &[Vec3]) -> Vec<Vec3> {
        let (window, source) = (self.window, self.source);
        if sharp.iter().all(|&light| light == Vec3::ZERO) {
            return vec![Vec3::ZERO; window.pixels()];
        }
        let pixel = |i: u32| {
            let centre = IVec2::new(
                (window.x - source.x + i % window.width) as i32,
                (window.y - source.y + i / window.width) as i32,
            );
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for &(offset, weight) in &self.taps {
                let at = (centre + offset).as_uvec2();
                if at.x < source.width && at.y < source.height {
                    (sum, total) = (sum + sharp[(at.y * source.width + at.x) as usize] * weight, total + weight);
                }
            }
            sum / total
        };
        (0..window.width * window.height).into_par_iter().map(pixel).collect()
    }
}
