//! Readers and writers of images, models, grids, camera tracks, sound and locks. USD and FBX have crates of their own.
//! It must not know keys, tracks or back ends.

pub mod atomic;
pub mod chan;
pub mod decal;
pub mod elevation;
mod error;
pub mod exr;
pub mod jpeg;
pub mod lock;
pub mod map;
pub mod model;
pub mod pattern;
pub mod picture;
pub mod png;
pub mod raster;
pub mod sheet;
pub mod texture;
pub mod thumbnail;
pub mod vdb;
pub mod view;
pub mod vol;
pub mod wav;

use welkin_frame::film::{Film, Layer};

pub use error::{MAX_FILE_BYTES, ReadError, quoted, read_file};

fn beauty(film: &Film) -> [&[f32]; 3] {
    Layer::Beauty.rgb().map(|name| film.channel(name).expect("every film holds the beauty"))
}

/// Of the code that turns a film into a frame's files.
pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src/exr", "src/picture.rs", "src/view.rs");
