//! The models, images and tracks that a sequence's objects and camera name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use welkin_formats::chan::{self, ChanError};
use welkin_formats::decal;
use welkin_formats::model::ModelReader;
use welkin_formats::raster::space::ImageSpace;
use welkin_frame::geometry::model::Model;
use welkin_optics::material::decal::DecalImage;

use super::clips::Clips;
use super::loaded::Loaded;
use super::parts::{self, NodePart};
use super::section_check::SectionCheck;
use super::{ShotClock, model_files};
use crate::input::{Diagnostics, Instant, KeySlot, Mistake, Origin, key, read_text};

/// A file's model, and those of its clips that play.
#[derive(Debug)]
pub struct Imported {
    pub model: Arc<Model>,
    pub clips: Clips,
    /// For each node of an object's.
    pub parts: Vec<NodePart>,
}

#[derive(Debug, Default)]
pub struct Models {
    /// For each of the objects.
    pub objects: Vec<Option<Imported>>,
    pub camera: Option<Imported>,
    /// As a set has them.
    pub node_names: Arc<[String]>,
    /// The camera's, if its file is a `.chan`.
    pub chan: Vec<chan::Row>,
    pub images: Loaded<Arc<DecalImage>>,
    /// The buffers, libraries and images that the models name.
    pub side_files: Vec<PathBuf>,
    files: Loaded<Arc<Model>>,
}

impl Models {
    pub fn load(root: &KeySlot, shot: ShotClock, diagnostics: &mut Diagnostics) -> Self {
        let (mut loaded, mut node_names) = (Self::default(), Vec::new());
        for (index, slot) in root.get(key!("objects")).children().iter().enumerate() {
            let (path, texture) = (format!("objects[{index}]"), slot.get(key!(Object, "material.texture")));
            let space: Option<ImageSpace> = slot.get(key!(Object, "material.color_space")).read(Instant::ANY);
            let file = (&*format!("{path}.material.texture"), texture);
            loaded.images.load(file, space, diagnostics, |path, _| decal::read(path, space).map(Arc::new));

            let file = (&*format!("{path}.file"), slot.get(key!(Object, "file")));
            let reader = ModelReader { space: space.filter(|_| !texture.has_value()), ..ModelReader::default() };
            let model = loaded.model(file, reader, diagnostics);
            let mut object = SectionCheck { path, slot, diagnostics };
            let name = object_name(index, slot.get(key!(Object, "name")).read(Instant::ANY));
            loaded.objects.push(model.map(|model| Imported {
                clips: Clips::of_object(&model, shot, &mut object),
                parts: parts::of_nodes(&model, &name, &mut node_names, &mut object),
                model,
            }));
        }
        loaded.node_names = node_names.into();

        let slot = root.get(key!("camera"));
        let file = (key!("camera.file").as_str(), slot.get(key!(Camera, "file")));
        match file.1.read::<Option<PathBuf>>(Instant::ANY) {
            Some(path) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("chan")) => {
                loaded.chan = track(&path, slot, shot, diagnostics).unwrap_or_default();
            }
            _ => {
                // It comes last, so no object is given this part of a file.
                let model =
                    loaded.model(file, ModelReader { cameras_only: true, ..ModelReader::default() }, diagnostics);
                let mut camera = SectionCheck { path: key!("camera").to_string(), slot, diagnostics };
                loaded.camera = model.map(|model| Imported {
                    clips: Clips::of_camera(&model, shot, &mut camera),
                    model,
                    parts: Vec::new(),
                });
            }
        }
        loaded
    }

    fn model(
        &mut self,
        file: (&str, &KeySlot),
        mut reader: ModelReader,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Model>> {
        let space = reader.space;
        let read = |path: &Path, diagnostics: &mut Diagnostics| {
            let model = model_files::read(path, &mut reader);
            self.side_files.append(&mut reader.opened);
            for (origin, (problem, fix)) in file.1.origin.iter().cycle().zip(reader.warnings) {
                diagnostics.warn(origin, file.0, Mistake::new(format!("{}: {problem}", path.display()), fix));
            }
            model.map(Arc::new)
        };
        self.files.load(file, space, diagnostics, read).cloned()
    }
}

pub fn object_name(index: usize, given: Option<String>) -> String {
    given.unwrap_or(format!("object_{index}"))
}

fn track(path: &Path, camera: &KeySlot, shot: ShotClock, diagnostics: &mut Diagnostics) -> Option<Vec<chan::Row>> {
    let unreadable = |error| Mistake::new(format!("cannot read {}: {error}", path.display()), "check the path");
    let origin = camera.get(key!(Camera, "file")).origin.as_ref()?;
    let text = diagnostics.check(origin, key!("camera.file").as_str(), read_text(path).map_err(unreadable))?;
    match chan::parse(&text, camera.get(key!(Camera, "import.frame_column")).read(Instant::ANY)) {
        Ok(chan::Track { rows, has_frames }) => {
            let first = if has_frames { 0.0 } else { f64::from(shot.start) };
            Some(rows.into_iter().map(|row| chan::Row { frame: first + row.frame, ..row }).collect())
        }
        Err(ChanError { line, problem, fix }) => {
            diagnostics.error(&Origin::new(&path.to_string_lossy()).at(Some(line)), "", Mistake::new(problem, fix));
            None
        }
    }
}
