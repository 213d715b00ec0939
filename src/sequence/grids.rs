//! The voxel grids that a sequence names, each read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::vol;
use crate::scene::{Diagnostics, Instant, Mistake, Slot};
use crate::volume::Grid;

#[derive(Debug)]
pub struct Grids(HashMap<PathBuf, Arc<Grid>>);

impl Grids {
    pub fn load(volumes: &Slot, diagnostics: &mut Diagnostics) -> Self {
        let mut grids = HashMap::new();
        for (index, volume) in volumes.children().iter().enumerate() {
            let file = volume.get("file");
            if let (Some(path), Some(origin)) = (file.read::<Option<PathBuf>>(Instant::of_frame(0)), &file.origin)
                && !grids.contains_key(&path)
                && let Some(grid) = diagnostics.check(origin, &format!("volumes[{index}].file"), read(&path))
            {
                grids.insert(path, Arc::new(grid));
            }
        }
        Self(grids)
    }

    pub fn get(&self, path: &Path) -> Option<Arc<Grid>> {
        self.0.get(path).cloned()
    }
}

fn read(path: &Path) -> Result<Grid, Mistake> {
    vol::read(path).map_err(|error| {
        let fix = "name a whole .vol file, relative to the file that holds this key";
        Mistake::new(format!("cannot read {}: {error}", path.display()), fix)
    })
}
