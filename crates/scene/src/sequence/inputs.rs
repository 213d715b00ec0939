//! The files that a shot is made from, which nothing may write over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use file_id::{FileId, get_file_id};
use welkin_formats::pattern::Pattern;

use super::Sequence;
use crate::input::key;

/// They are known by their identity, so that no link or other spelling gets past.
#[derive(Clone)]
pub struct Inputs(Arc<HashSet<FileId>>);

impl Inputs {
    pub fn contains(&self, path: &Path) -> bool {
        get_file_id(path).is_ok_and(|id| self.0.contains(&id))
    }
}

impl Sequence {
    /// Every file that it reads, with those that its models name.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        let root = self.document.root();
        let named = root.paths().into_iter().filter(|(slot, _)| !std::ptr::eq(*slot, root.get(key!("render.out"))));
        // A sequence of grids is an input whole, whichever of its frames are wanted now.
        let grids = root.get(key!("volumes")).paths();
        let grids = grids.into_iter().flat_map(|(_, path)| Pattern::parse(path).existing());
        let paths = named.map(|(_, path)| PathBuf::from(path)).chain(grids);
        paths.chain(self.document.files().iter().chain(&self.models.side_files).cloned()).collect()
    }

    /// As they were on disk when this was first asked.
    pub fn inputs(&self) -> &Inputs {
        self.inputs.get_or_init(|| {
            Inputs(Arc::new(self.input_paths().iter().filter_map(|path| get_file_id(path).ok()).collect()))
        })
    }
}
