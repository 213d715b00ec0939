//! Finds the layers and images that a stage names, and notes each for the shot's list of inputs.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use openusd::ar::{Asset, DefaultResolver, ResolvedPath, Resolver, split_package_relative_path_outer};
use welkin_formats::{MAX_FILE_BYTES, ReadError, read_file};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The library's parser calls itself for each, and would run out of stack.
const DEEPEST_BRACKETS: usize = 300;

#[derive(Clone, Default)]
pub struct RecordingResolver(Arc<Mutex<Vec<PathBuf>>>);

impl RecordingResolver {
    pub fn opened(&self) -> Vec<PathBuf> {
        self.0.lock().map(|paths| paths.clone()).unwrap_or_default()
    }

    /// Of a file, or of one in a package.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let package = split_package_relative_path_outer(&path.to_string_lossy()).map(|(outer, _)| PathBuf::from(outer));
        self.0.lock().iter_mut().for_each(|paths| paths.push(package.clone().unwrap_or(path.into())));
        if package.is_none() {
            return read_file(path);
        }
        let (asset, mut bytes) = (DefaultResolver::new().open_asset(&ResolvedPath::new(path)), Vec::new());
        asset.and_then(|asset| asset.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).map_err(ReadError::broken)?;
        Ok(bytes)
    }

    pub fn layer(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let mut bytes = self.bytes(path)?;
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let nest = |depth: usize, byte: &u8| match byte {
            b'(' | b'[' | b'{' => Some(depth + 1).filter(|&depth| depth <= DEEPEST_BRACKETS),
            b')' | b']' | b'}' => Some(depth.saturating_sub(1)),
            _ => Some(depth),
        };
        if bytes.starts_with(b"#usda") && bytes.iter().try_fold(0, nest).is_none() {
            return Err(ReadError::broken(format!("its brackets nest past the limit of {DEEPEST_BRACKETS}")));
        }
        Ok(bytes)
    }
}

impl Resolver for RecordingResolver {
    fn create_identifier(&self, asset_path: &str, anchor: Option<&ResolvedPath>) -> String {
        DefaultResolver::new().create_identifier(&asset_path.replace('\\', "/"), anchor)
    }

    fn resolve(&self, asset_path: &str) -> Option<ResolvedPath> {
        DefaultResolver::new().resolve(asset_path)
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        Ok(Box::new(Cursor::new(self.layer(path).map_err(io::Error::other)?)))
    }
}
