//! Cirrus and cirrostratus. Ice forms in a thin layer of tufts and strands, whose plan is baked for each frame, and falls from
//! it in streaks.
//!
//! `style` has the numbers of each species; `pattern` and `density` have those that they share.

mod density;
mod pattern;
mod style;

pub use density::Cirriform;
pub use style::CirrusStyle;
