//! Numbers: vectors of lanes, sampling, colour, noise and textures, and the store of bakes. Nothing here knows of skies.

pub mod bake;
pub mod color;
pub mod distance;
pub mod map;
pub mod math;
pub mod nan;
pub mod noise;
pub mod progress;
pub mod recorder;
pub mod sampling;
pub mod simd;
pub mod texture;
pub mod zone;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");
