//! Scene and sequence files: the keys that they may hold, and reading them into a checked [`Document`].
//!
//! To add a key, add it to its section in [`keys`]. Everything else here derives from that table.

mod colour;
#[cfg(feature = "editing")]
mod control;
mod defaults;
mod diagnostic;
mod document;
#[cfg(feature = "editing")]
mod edit;
mod files;
mod frames;
mod json_schema;
mod key;
mod key_path;
mod key_type;
pub mod keys;
mod literal;
mod merge;
mod quantity;
mod reference;
mod slot;
mod snapshot;
mod spacing;
mod sweep;
mod time;
mod track;
mod track_reader;
mod unknown_key;
mod yaml;

pub use diagnostic::{Diagnostic, InputErrors, Mistake, suggest};
pub use files::read_text;
pub use frames::{parse as parse_frames, text as frames_text};
pub use json_schema::json_schema;
pub use reference::reference_pages;
pub use sweep::Sweep;
pub use time::{clock_text, sun_offset_s};
pub use track::{Ease, Keyframe, Track};
pub use yaml::to_text as yaml_text;
#[cfg(feature = "editing")]
pub use {control::Control, edit::Edit, key::Kind, track_reader::DEFAULT_HANDLES};

pub(crate) use diagnostic::{Diagnostics, Origin, excerpt, nearest};
pub(crate) use document::Document;
pub(crate) use key_path::{KeyPath, key};
pub(crate) use slot::{KeySlot, KeyType};
pub(crate) use time::SECONDS_PER_UNIT;
pub(crate) use track::{Instant, SunInterval, SunTime};
