//! Welkin through its real binary, with a module for each subject: `cargo test --test suite clouds::`.
//!
//! All of these share one process, so a test sets variables and the working folder only on the commands that it starts.
//! It runs them by `Checked::checked`, or gives their log to `assert_no_fault`, so that a discarded NaN fails it.
//!
//! A test is ignored if it needs another program, which its reason names, or if it is dear and its name starts `long_`.

#[path = "../common/mod.rs"]
mod common;
mod scratch;

mod audio;
mod cameras;
mod cli;
mod clouds;
mod deep;
mod defaults;
mod denoisers;
mod directing;
#[cfg(unix)]
mod docs;
mod emitters;
#[cfg(unix)]
mod farm;
mod faults;
mod film;
#[cfg(feature = "preview")]
mod gpu;
mod handles;
mod imports;
mod kept_files;
mod landscape;
mod library;
mod lightning;
mod locks;
mod media;
mod metering;
mod night;
mod output;
mod physics;
mod precipitation;
mod precision;
mod random_scenes;
mod resume;
mod same_bits;
mod sea;
mod sets;
mod severe;
mod starting;
mod studio_files;
mod vdb;
mod weather_files;
mod weathering;
#[cfg(all(feature = "preview", target_os = "linux"))]
mod window;
