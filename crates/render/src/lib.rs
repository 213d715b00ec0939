//! From a [`Frame`](welkin_frame::Frame) to a film. It builds the world from the frame's clouds, media, lights and set,
//! runs the CPU's path tracer on it, and draws over either back end's picture what is too sharp to trace.
//!
//! A constant that shapes a picture and gives no source or measurement was chosen by eye.

pub mod build;
pub mod cpu;
pub mod meter;
pub mod overlay;
pub mod passes;
mod set;
pub mod temporal;

pub use welkin_clouds::shower_cells;

/// Of all the code between a frame and its film. The frame itself stands for the code that evaluates it.
pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src")
    ^ welkin_core::SOURCE_HASH
    ^ welkin_optics::SOURCE_HASH
    ^ welkin_frame::SOURCE_HASH
    ^ welkin_trace::SOURCE_HASH
    ^ welkin_clouds::SOURCE_HASH
    ^ welkin_media::SOURCE_HASH
    ^ welkin_lights::SOURCE_HASH
    ^ welkin_cpu::SOURCE_HASH;
