//! What is too small or too sharp to trace, and is drawn over either back end's picture: the backdrop, the bolts, and the
//! precipitation near the camera.

pub mod backdrop;
mod canvas;
mod data;
mod develop;
pub mod near;
pub mod overhead;

pub use develop::{Picture, Traced};
