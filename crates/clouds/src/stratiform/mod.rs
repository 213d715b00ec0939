//! Sheets and fields of cloudlets: stratus, stratocumulus, altocumulus and their kin. A pattern of cells, ripples and
//! turbulence is baked for each frame. Rays add the weather, and tear the edges with wisps.
//!
//! `style` has the numbers of each genus and species, and `day` what a seed makes of them. `pattern` and `density` have those
//! that they share.

mod day;
mod density;
mod pattern;
mod style;

pub use density::Stratiform;
pub use style::SheetStyle;
