//! Every key of a scene or a sequence, described once. The doc comments are the help that users read.
//!
//! The type gives the kind, and the end of the name gives the unit. `Option` is a key that may be left to `auto`.
//! A leading underscore marks a key that is read from its slot, before or outside the evaluation of a frame.
//! Code that looks a key up by name does so through `key!`, which checks the name as it compiles.

mod carried;
mod directing;
mod generator;
mod media;
mod picture;
mod scene;
mod set;
mod sky;
mod sound;
mod storm;
mod time;
mod weather;

pub(crate) use self::carried::*;
pub(crate) use self::directing::*;
pub(crate) use self::generator::*;
pub(crate) use self::media::*;
pub use self::picture::Precision;
pub(crate) use self::picture::*;
pub(crate) use self::scene::*;
pub(crate) use self::set::*;
pub(crate) use self::sky::*;
pub use self::sound::{Cue, Hours, Loop, Sound};
pub(crate) use self::storm::*;
pub(crate) use self::time::*;
pub(crate) use self::weather::*;

/// Far enough for a camera above geostationary orbit.
const FAR_M: f64 = 5e7;
const MAX_SEED: f64 = u32::MAX as f64;
/// About three years.
const MAX_PHASE_S: f64 = 1e8;
