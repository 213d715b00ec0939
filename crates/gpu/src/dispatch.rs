//! What a dispatch is told, and the strides of the buffers that it works on. Both Rust and the shaders read these.

use glam::{UVec2, UVec3, Vec2};

use crate::layout::records;

/// For each pixel, for each cell of the pyramid, and for each of its finest cells.
pub const SUM_QUADS: u32 = 8;
pub const CELL_QUADS: u32 = 9;
pub const PATH_QUADS: u32 = 6;

records! {
    /// What one dispatch does.
    DispatchRecord as Dispatch {
        /// Of the pixels that are traced, and the place of the first among all of them.
        size: UVec2,
        corner: UVec2,
        /// The film's pixels across one of them.
        span: f32,
        /// In the film's pixels: where their samples are centred, from their middles, and the scale of the pixel filter.
        shift: Vec2,
        filter_scale: f32,
        /// Of near precipitation. If there are any, each pixel stands for one of them.
        particles: u32,
        seed: u32,
        /// Keeps the sums near 1, by day and by night.
        per_white: f32,
        /// Multiplies the steps through the media.
        step_scale: f32,
        /// The least step: of a camera ray, over its distance, and of a shadow ray, over its way through the medium.
        step_growth: Vec2,
        /// Of the skylight's harmonics, and the mirrors in a row that the primary pass follows.
        terms: u32,
        mirrors: u32,
        /// The least relative variance that the filter expects of a primary sample.
        noise: f32,
        /// The primary samples so far, and the long paths that each cell is to have.
        samples: u32,
        paths: u32,
        /// Of this dispatch's threads, and the vertices that each path takes.
        first: UVec2,
        vertices: u32,
        /// Of the pyramid: its columns, its rows and its first cell.
        level: UVec3,
        /// The level that is read: the one below in summing, and the one above in estimating the ratios.
        other: UVec3,
        /// Of the à-trous filter.
        round: u32,
    }
}
