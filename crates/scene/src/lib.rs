//! From YAML text to a [`Frame`](welkin_frame::Frame): the keys, their tracks, and the weather that they set going.

mod generator;
pub mod input;
pub mod sequence;
mod weather;
