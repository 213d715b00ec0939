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

use welkin_core::sampling::{Dimension, lattice};
use welkin_core::simd::{F, Scalar};

pub use aov::pick::{Picked, pick};
pub use resolve::Traced;
pub use separate::Overlay;

/// A sample's coordinate. It is the same in every pixel that has the same name.
fn lattice_point(name: u32, index: u32, dimension: Dimension) -> F<Scalar> {
    lattice(name.into(), index.reverse_bits().into(), dimension)
}
