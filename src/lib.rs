//! Welkin, a path-tracing renderer for skies and weather. A [`Shot`] is read from YAML, evaluated to a [`Frame`], and
//! rendered to an [`Image`]:
//!
//! ```no_run
#![doc = include_str!("../examples/render.rs")]
//! ```

// Only the preview uses some of what the back ends share.
#![cfg_attr(any(fuzzing, not(feature = "preview")), allow(dead_code, unused_imports))]

mod api;
mod astronomy;
mod atmosphere;
mod audio;
mod aurora;
mod bake;
mod camera;
mod cli;
mod cloud;
mod color;
mod cpu;
mod environment;
mod farm;
mod film;
mod formats;
mod frame;
#[cfg(fuzzing)]
pub mod fuzzing;
mod geometry;
#[cfg(feature = "preview")]
mod gpu;
mod grade;
mod job;
mod lamp;
mod light;
mod lightning;
mod map;
mod material;
mod math;
mod matte;
mod moon;
mod noise;
mod oidn;
mod overlay;
mod plot;
mod precipitation;
#[cfg(feature = "preview")]
mod preview;
mod sampling;
mod scene;
mod sequence;
mod simd;
mod stars;
mod texture;
mod volume;
mod weather;
mod world;
mod zone;

// The fuzzer needs only the readers, and so does not wait for the kernels to compile.
#[cfg(not(fuzzing))]
pub use {
    api::{Error, Frame, Image, Shot},
    cli::run_command_line,
};
