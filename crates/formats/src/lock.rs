//! Lock files: what each frame of a shot looked like when it was approved.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use welkin_frame::film::{Film, Window};
use welkin_frame::{Denoiser, Settings};

use crate::thumbnail::Thumbnail;

const VERSION: u32 = 1;
const BANNER: &str = "# Written by `welkin verify --update`. Commit it, and do not edit it.\n";

#[derive(Debug, Serialize, Deserialize)]
pub struct Lock {
    version: u32,
    pub frames: BTreeMap<i32, LockedFrame>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(expecting = "a locked frame")]
pub struct LockedFrame {
    /// Of the pixels, their window and their white luminance. It alone decides a match; the rest explains a mismatch.
    pub digest: String,
    pub settings: String,
    pub white_luminance: f32,
    pub thumbnail: Thumbnail,
}

/// Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("does not exist; write it with `welkin verify --update`")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is damaged ({0}); restore it, or write it again with `welkin verify --update` and no --frames")]
    Damaged(#[from] serde_yaml::Error),
    #[error("has format version {0}, and this Welkin reads version {VERSION}; upgrade Welkin")]
    Newer(u32),
}

impl Lock {
    pub fn empty() -> Self {
        Self { version: VERSION, frames: BTreeMap::new() }
    }

    pub fn read(path: &Path) -> Result<Self, LockError> {
        // Read by itself first, as a newer format may have changed everything else.
        #[derive(Deserialize)]
        #[serde(expecting = "a lock file")]
        struct Versioned {
            version: u32,
        }

        let bytes = fs::read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => LockError::Missing,
            _ => LockError::Unreadable(error),
        })?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_yaml::from_slice(bytes)? {
            Versioned { version } if version > VERSION => Err(LockError::Newer(version)),
            Versioned { .. } => Ok(serde_yaml::from_slice(bytes)?),
        }
    }

    pub fn to_text(&self) -> String {
        BANNER.to_owned() + &serde_yaml::to_string(self).expect("a lock is plain data")
    }
}

impl LockedFrame {
    pub fn of(film: &Film, settings: &Settings) -> Self {
        let Window { x, y, width, height } = film.window;
        let mut hasher = blake3::Hasher::new();
        hasher.update([x, y, width, height, film.white_luminance.to_bits()].map(u32::to_le_bytes).as_flattened());
        for channel in &film.channels {
            hasher.update(channel.name.to_string().as_bytes());
            hasher.update(&channel.values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        }
        for row in &film.deep {
            hasher.update(bytemuck::cast_slice(&row.ends)).update(bytemuck::cast_slice(&row.samples));
        }
        Self {
            digest: hasher.finalize().to_hex().to_string(),
            settings: describe(film, settings),
            white_luminance: film.white_luminance,
            thumbnail: Thumbnail::of(film),
        }
    }
}

/// The settings that flags can change, since a forgotten flag is the likeliest cause of a mismatch.
fn describe(film: &Film, settings: &Settings) -> String {
    let Window { x, y, width, height } = settings.window;
    let names: Vec<String> = film.channels.iter().map(|channel| channel.name.to_string()).collect();
    let parts = [
        Some(format!("{}x{}", settings.size[0], settings.size[1])),
        ([width, height] != settings.size).then(|| format!("crop {x},{y},{width},{height}")),
        Some(format!("{:?}", settings.quality).to_lowercase()),
        settings.samples.map(|samples| format!("samples {samples}")),
        settings.noise.map(|noise| format!("noise {noise}")),
        (settings.denoiser == Denoiser::None).then(|| "no denoiser".into()),
        settings.is_deep().then(|| "deep".into()),
        Some(format!("seed {}", settings.seed)),
        Some(format!("channels {}", names.join(" "))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
