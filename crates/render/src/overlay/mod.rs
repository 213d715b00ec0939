//! What is too small or too sharp to trace, and is drawn over either back end's picture: the backdrop, the bolts, small emitters, and
//! the precipitation near the camera. The AOVs and the overhead maps are here too, as both back ends share them.

pub(crate) mod aov;
pub(crate) mod backdrop;
mod canvas;
pub(crate) mod emitters;
pub mod near;
pub(crate) mod overhead;
mod resolve;
mod separate;

pub use aov::pick::{Picked, pick};
pub use resolve::Traced;
pub use separate::Overlay;
