//! The grey maps and the height map that a sequence names.

use std::path::Path;
use std::sync::Arc;

use welkin_core::map::Map;
use welkin_formats::elevation::{self, Elevation};
use welkin_formats::map;

use super::loaded::Loaded;
use crate::input::{Diagnostics, KeyPath, KeySlot, key};

#[derive(Debug)]
pub struct Maps {
    greys: Loaded<Arc<Map>>,
    pub elevation: Option<Elevation>,
}

impl Maps {
    pub fn load(root: &KeySlot, diagnostics: &mut Diagnostics) -> Self {
        const TERRAIN: KeyPath = key!("terrain.height_map.file");
        let mut greys = Loaded::default();
        for (index, layer) in root.get(key!("clouds")).children().iter().enumerate() {
            for key in key!(Cloud, ["coverage_map.file", "image.file", "mask.file"]) {
                let file = (&*format!("clouds[{index}].{key}"), layer.get(key));
                greys.load(file, None, diagnostics, |path, _| map::read(path).map(Arc::new));
            }
        }
        let file = (TERRAIN.as_str(), root.get(TERRAIN));
        let elevation = Loaded::default().load(file, None, diagnostics, |path, _| elevation::read(path)).cloned();
        Self { greys, elevation }
    }

    pub fn get(&self, path: &Path) -> Option<Arc<Map>> {
        self.greys.get(Some(path), None).cloned()
    }
}
