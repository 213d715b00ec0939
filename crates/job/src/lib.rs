//! Frames to disk: render, resume, verify, probe and contact sheets; and a shot's sound, its chart and its jobs for
//! schedulers. It must not know the terminal: it prints nothing, and a front end watches through an [`Observer`].

mod audio;
mod bands;
mod checkpoint;
mod denoise;
mod destination;
mod export;
pub mod farm;
mod files;
pub mod gpu;
mod maps;
mod movie;
mod oidn;
mod owner;
mod plot;
mod probe;
mod render;
mod rendered;
mod replace;
mod sheet;
mod shot;
mod sidecar;
mod verify;
mod view;
mod weather;

use std::path::{Path, PathBuf};

use welkin_core::progress::Cancelled;
use welkin_formats::lock::LockError;
use welkin_scene::input::InputErrors;

pub use self::bands::{Band, merge, render_band};
pub use self::destination::Destination;
pub use self::export::{Region, export_vdb};
pub use self::files::{has_extension, write_text};
pub use self::maps::export_maps;
pub use self::movie::Movie;
pub use self::probe::probe;
pub use self::render::{RenderOptions, faults, render};
pub use self::rendered::Rendered;
pub use self::replace::Replacer;
pub use self::sheet::ContactSheet;
pub use self::shot::{ShotRenderer, Timings};
pub use self::verify::{LockFile, Mismatch, update_lock, verify};
pub use self::view::{View, ViewLut};
pub use self::weather::{audio, export_state, plot};
use crate::files::{check_writable, write};
use crate::oidn::OidnError;

pub trait Observer: Sync {
    /// Called from any thread with the share of the current frame that is done. Returning false cancels the job.
    fn progress(&self, share: f32) -> bool;
    fn event(&self, event: Event);
}

/// For work that has no share to report, but may be cancelled.
fn check_cancelled(observer: &dyn Observer) -> Result<(), JobError> {
    if observer.progress(0.0) { Ok(()) } else { Err(Cancelled.into()) }
}

pub enum Event<'a> {
    /// Comes once, before the first frame: this many are to be rendered, and this many were kept from an earlier run.
    Planned {
        to_render: usize,
        kept: usize,
    },
    Started {
        frame: i32,
    },
    /// The frame carries on from a checkpoint.
    Resumed {
        tiles: usize,
    },
    Finished,
    Wrote(&'a Path),
    /// A finished frame has made way for a draft or a crop.
    SetAside {
        from: &'a Path,
        to: &'a Path,
    },
    Differs {
        frame: i32,
        mismatch: &'a Mismatch,
    },
    Warning(&'a str),
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// What was asked cannot be done; the message says what to ask instead.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Input(#[from] InputErrors),
    #[error("{} {problem}", .path.display())]
    Lock { path: PathBuf, problem: LockError },
    #[error("cannot write {}: {cause}", .path.display())]
    Write { path: PathBuf, cause: Cause },
    #[error(transparent)]
    Oidn(#[from] OidnError),
    /// Something that the job needs is not there yet.
    #[error("{0}")]
    Unfinished(String),
    #[error("{0}")]
    Gpu(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl JobError {
    pub fn writing(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Write { path: path.into(), cause: cause.into() }
    }
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A sequence cannot know the clouds' shapes, so the renderer tells it where their showers fall.
pub fn with_showers(sequence: welkin_scene::sequence::Sequence) -> welkin_scene::sequence::Sequence {
    sequence.following_showers(welkin_render::shower_cells)
}
