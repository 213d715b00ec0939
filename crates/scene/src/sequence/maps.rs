//! The grey maps and the height map that a sequence names.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;
use welkin_core::map::Map;
use welkin_formats::elevation::{self, Elevation};
use welkin_formats::map;
use welkin_frame::cloud::Stroke;

use super::loaded::Loaded;
use crate::input::keys::{FrameMask, MaskStroke};
use crate::input::{Diagnostics, Instant, KeyPath, KeySlot, key};

/// Of a mask that has strokes and no larger image.
const PAINTED_SIDE: usize = 768;

#[derive(Debug)]
pub struct Maps {
    greys: Loaded<Arc<Map>>,
    /// With their strokes, by their layer's number.
    pub masks: HashMap<usize, Arc<Map>>,
    pub elevation: Option<Elevation>,
}

impl Maps {
    pub fn load(root: &KeySlot, diagnostics: &mut Diagnostics) -> Self {
        const TERRAIN: KeyPath = key!("terrain.height_map.file");
        let (mut greys, mut masks, now) = (Loaded::default(), HashMap::new(), Instant::ANY);
        for (index, layer) in root.get(key!("clouds")).children().iter().enumerate() {
            for key in key!(Cloud, ["coverage_map.file", "image.file", "mask.file"]) {
                let file = (&*format!("clouds[{index}].{key}"), layer.get(key));
                greys.load(file, None, diagnostics, |path, _| map::read(path).map(Arc::new));
            }
            if let Some(keys) = layer.get(key!(Cloud, "mask")).read::<Option<FrameMask>>(now) {
                let size = keys.carried.map_or_else(|| root.get(key!("render.size")).read(now), |view| view.size);
                let image = greys.get(keys.file.as_deref(), None);
                let map =
                    if keys.strokes.is_empty() { image.cloned() } else { Some(painted(image, keys.strokes, size)) };
                masks.extend(map.map(|map| (index, map)));
            }
        }
        let file = (TERRAIN.as_str(), root.get(TERRAIN));
        let elevation = Loaded::default().load(file, None, diagnostics, |path, _| elevation::read(path)).cloned();
        Self { greys, masks, elevation }
    }

    pub fn get(&self, path: &Path) -> Option<Arc<Map>> {
        self.greys.get(Some(path), None).cloned()
    }
}

/// `frame` is the size of the frame that it lies over.
fn painted(image: Option<&Arc<Map>>, strokes: Vec<MaskStroke>, frame: [u32; 2]) -> Arc<Map> {
    let [width, height] = image.map_or([0; 2], |image| image.size()).map(|side| side.max(PAINTED_SIDE));
    let in_widths = Vec2::new(1.0, frame[1] as f32 / frame[0] as f32);
    let stroke =
        |keys: MaskStroke| Stroke::new(keys.points.0.iter().map(|at| at * in_widths).collect(), keys.radius, keys.grey);
    let strokes: Vec<Stroke> = strokes.into_iter().map(stroke).collect();
    let value = |pixel: usize| {
        let at =
            (Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5) / Vec2::new(width as f32, height as f32);
        let grey =
            strokes.iter().fold(image.map_or(0.5, |image| image.at(at)), |under, own| own.over(under, at * in_widths));
        (grey * f32::from(u16::MAX)).round() as u16
    };
    Map::new([width, height], (0..width * height).map(value).collect()).into()
}
