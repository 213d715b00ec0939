//! The shapes that heroes take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use welkin_formats::model::ModelReader;
use welkin_formats::{ReadError, vdb, vol};
use welkin_frame::cloud::solid::Solid;

use super::loaded::Loaded;
use crate::input::{Diagnostics, KeySlot, key};

/// Adds the files that the models name to `side_files`.
pub fn load(root: &KeySlot, side_files: &mut Vec<PathBuf>, diagnostics: &mut Diagnostics) -> Loaded<Arc<Solid>> {
    let mut solids = Loaded::default();
    for (layer, slot) in root.get(key!("clouds")).children().iter().enumerate() {
        for (hero, slot) in slot.get(key!(Cloud, "heroes")).children().iter().enumerate() {
            let file = (&*format!("clouds[{layer}].heroes[{hero}].mesh"), slot.get(key!(Hero, "mesh")));
            solids.load(file, None, diagnostics, |path, _| read(path, side_files).map(Arc::new));
        }
    }
    solids
}

fn read(path: &Path, side_files: &mut Vec<PathBuf>) -> Result<Solid, ReadError> {
    let solid = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("vdb") => Solid::of_grid(&vdb::read_shape(path).map_err(|error| ReadError::new(&error, error.fix()))?),
        Some("vol") => {
            Solid::of_grid(&vol::read(path).map_err(|error| ReadError::new(error, "name a whole .vol file"))?)
        }
        _ => {
            let mut reader = ModelReader::default();
            let model = super::model_files::read(path, &mut reader);
            side_files.append(&mut reader.opened);
            Solid::of_model(&model?)
        }
    };
    solid.ok_or_else(|| ReadError::new("it holds no shape", "export it with some triangles or voxels"))
}
