//! Scene and sequence files: the keys that they may hold, and reading them into a checked [`Document`].
//!
//! To add a key, add it to its section in [`keys`]. Everything else here derives from that table.

mod colour;
#[cfg(feature = "preview")]
mod control;
mod diagnostic;
mod document;
#[cfg(feature = "preview")]
mod edit;
mod files;
mod frames;
mod json_schema;
mod key;
pub(crate) mod keys;
mod literal;
mod pass;
mod quantity;
mod reference;
mod slot;
mod snapshot;
mod sweep;
mod time;
mod track;
mod track_reader;
mod yaml;

pub use diagnostic::{Diagnostic, InputErrors};
pub(crate) use diagnostic::{Diagnostics, Mistake, Origin, excerpt, suggest};
pub(crate) use document::Document;
pub(crate) use files::read_text;
pub(crate) use frames::{parse as parse_frames, text as frames_text};
pub use json_schema::json_schema;
pub use reference::reference_page;
pub(crate) use slot::Slot;
pub(crate) use sweep::Sweep;
pub(crate) use time::{SECONDS_PER_UNIT, clock_text, sun_offset_s};
pub(crate) use track::{Between, Ease, Instant, Keyframe, SunTime, Track};
pub(crate) use yaml::to_text as yaml_text;
#[cfg(feature = "preview")]
pub(crate) use {control::Control, edit::Edit, key::Kind};
