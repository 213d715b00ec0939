//! Files that keys name, each read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use welkin_formats::ReadError;
use welkin_formats::raster::space::ImageSpace;

use crate::input::{Diagnostics, Instant, KeySlot, Mistake};

/// For each path, what it gave in each colour space. A failure is kept too, so that each key that names it can report it.
#[derive(Debug)]
pub struct Loaded<T>(HashMap<PathBuf, Vec<Reading<T>>>);

type Reading<T> = (Option<ImageSpace>, Result<T, ReadError>);

impl<T> Default for Loaded<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Loaded<T> {
    /// Reads the file that a slot names, if it names one. `label` is that slot's key.
    pub fn load(
        &mut self,
        (label, file): (&str, &KeySlot),
        space: Option<ImageSpace>,
        diagnostics: &mut Diagnostics,
        read: impl FnOnce(&Path, &mut Diagnostics) -> Result<T, ReadError>,
    ) -> Option<&T> {
        let (path, origin) = (file.read::<Option<PathBuf>>(Instant::ANY)?, file.origin.as_ref()?);
        let readings = self.0.entry(path.clone()).or_default();
        let place = readings.iter().position(|(own, _)| *own == space).unwrap_or_else(|| {
            readings.push((space, read(&path, diagnostics)));
            readings.len() - 1
        });
        let mistake = |error: &ReadError| Mistake::new(format!("cannot read {}: {error}", path.display()), &error.fix);
        diagnostics.check(origin, label, readings[place].1.as_ref().map_err(mistake))
    }

    pub fn get(&self, path: Option<&Path>, space: Option<ImageSpace>) -> Option<&T> {
        self.0.get(path?)?.iter().find(|(own, _)| *own == space)?.1.as_ref().ok()
    }
}
