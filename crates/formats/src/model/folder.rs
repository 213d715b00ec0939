//! Finds the files that a model names, which was often on another machine.

use std::path::{Path, PathBuf};

use super::ModelReader;
use crate::error::{ReadError, read_file};

/// Of a name's folders, from its last, that are tried beside the model.
const MOST_FOLDERS: usize = 8;

/// The name as it is, or else its longest tail that is in `folder`, in any case and with either slash.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let entry = |folder: PathBuf, part: &&str| {
        Some(folder.join(part)).filter(|path| path.exists()).or_else(|| {
            let (entries, wanted) = (folder.join(".").read_dir().ok()?, part.to_lowercase());
            let names = entries.flatten().map(|entry| entry.file_name());
            names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min().map(|name| folder.join(name))
        })
    };
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let tails = (parts.len().saturating_sub(MOST_FOLDERS + 1)..parts.len()).map(|first| &parts[first..]);
    let found = tails.filter_map(|tail| tail.iter().try_fold(folder.to_path_buf(), entry));
    [folder.join(name)].into_iter().chain(found).find(|path| path.is_file())
}

impl ModelReader {
    /// Also returns where it was.
    pub fn open(&mut self, folder: &Path, name: &str) -> Result<(Vec<u8>, PathBuf), ReadError> {
        let path = find(folder, name).unwrap_or_else(|| folder.join(name));
        self.opened.push(path.clone());
        Ok((read_file(&path)?, path))
    }
}
