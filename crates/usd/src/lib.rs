//! Sets and cameras from Universal Scene Description, after the specifications of UsdGeom, UsdLux and UsdPreviewSurface.
//!
//! The `openusd` crate composes the stage. Values are read only at their own samples, and are turned and blended by our own
//! mathematics, which has the same bits on every machine.

mod attributes;
mod cameras;
mod instancers;
mod lights;
mod materials;
mod meshes;
mod prims;
mod resolver;
mod shapes;
mod transforms;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use glam::{DAffine3, DMat3, DVec3};
use openusd::pcp;
use openusd::usd::Stage;
use openusd::usda::parser::Parser;
use welkin_formats::model::pictures::Pictures;
use welkin_formats::model::{MAX_ANIMATED_VALUES, ModelReader, too_much_animation};
use welkin_formats::{ReadError, quoted};
use welkin_frame::geometry::model::{Model, Node};

use resolver::RecordingResolver;

/// Where a stage does not say.
const USUAL_UNIT_M: f64 = 0.01;
const LONGEST_MESSAGE: usize = 300;

type Result<T> = std::result::Result<T, ReadError>;

struct Importer<'a> {
    stage: Stage,
    /// Of the root layer.
    folder: &'a Path,
    reader: &'a mut ModelReader,
    /// Its first node turns the stage's units and axes into ours.
    model: Model,
    unit_m: f64,
    time_codes_per_s: f64,
    /// By the paths of their prims, or of those in a prototype.
    meshes: HashMap<(String, Option<String>), Node>,
    materials: HashMap<String, materials::Bound>,
    pictures: Pictures,
    animated_values: usize,
}

pub fn read(path: &Path, reader: &mut ModelReader) -> Result<Model> {
    path.metadata().map_err(ReadError::missing)?;
    let resolver = RecordingResolver::default();
    // The library trusts some of a binary file's indices.
    let model = catch_unwind(AssertUnwindSafe(|| import(path, resolver.clone(), reader)));
    reader.opened.extend(resolver.opened());
    let model = model.unwrap_or_else(|_| Err(ReadError::broken("it is damaged")));
    let model = model.map_err(|error| resolver.opened().iter().find_map(|path| syntax_error(path)).unwrap_or(error))?;
    reader.not_empty(model)
}

/// The stage's own message gives no line.
fn syntax_error(path: &Path) -> Option<ReadError> {
    let bytes = RecordingResolver::default().layer(path).ok().filter(|bytes| bytes.starts_with(b"#usda"))?;
    let mut parser = Parser::new(std::str::from_utf8(&bytes).ok()?);
    let (error, name) = (parser.parse().err()?, path.file_name()?.to_string_lossy());
    let place = format!("line {} of {}", parser.last_error_highlight()?.line, quoted(&name));
    Some(ReadError::new(shortened(&error), "mend that line, or export it again").within(place))
}

fn import(path: &Path, resolver: RecordingResolver, reader: &mut ModelReader) -> Result<Model> {
    let path = std::path::absolute(path).map_err(ReadError::missing)?;
    let stage = Stage::builder().resolver(resolver).open(&path.to_string_lossy()).map_err(broken)?;
    let setting = |name: &str| stage.stage_metadata(name).map_err(broken);
    let positive = |name: &str| match setting(name)?.and_then(|value| attributes::vectors(&value).first().copied()) {
        Some(value) if !(1e-12..1e12).contains(&value.x) => {
            Err(ReadError::broken(format!("its {name} is {}", value.x)))
        }
        value => Ok(value.map(|value| value.x)),
    };
    let (unit_m, fps) = (positive("metersPerUnit")?.unwrap_or(USUAL_UNIT_M), positive("framesPerSecond")?);
    let time_codes_per_s = positive("timeCodesPerSecond")?.or(fps).unwrap_or(24.0);
    let upright = match setting("upAxis")?.and_then(attributes::text).as_deref() {
        Some("Z") => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        _ => DMat3::IDENTITY,
    };
    let root = Node { matrix: DAffine3::from_mat3(upright * unit_m), ..Node::default() };
    let model = Model {
        nodes: vec![root],
        clips: vec!["stage".into()],
        fps: fps.or(Some(time_codes_per_s)),
        ..Model::default()
    };
    let (meshes, materials, pictures) = Default::default();
    let mut importer = Importer {
        stage,
        folder: path.parent().unwrap_or(&path),
        reader,
        model,
        unit_m,
        time_codes_per_s,
        meshes,
        materials,
        pictures,
        animated_values: 0,
    };
    importer.add_prims()?;
    importer.report_composition()?;
    Ok(importer.model)
}

impl Importer<'_> {
    /// A layer that is missing would leave a hole in the set. USD itself only warns of the other faults.
    fn report_composition(&mut self) -> Result<()> {
        for error in self.stage.composition_errors() {
            match &error {
                pcp::Error::MalformedLayer { asset_path, .. } if asset_path.ends_with(".mtlx") => {
                    self.reader.leave_out("a MaterialX document");
                }
                pcp::Error::UnresolvedLayer { .. } | pcp::Error::UnresolvedSublayer { .. } => {
                    return Err(ReadError::new(shortened(&error), "put that file there, or flatten the stage"));
                }
                pcp::Error::MalformedLayer { .. } | pcp::Error::MalformedSublayer { .. } => return Err(broken(error)),
                _ => drop(self.reader.warnings.insert((shortened(&error), "check it with usdchecker"))),
            }
        }
        Ok(())
    }

    fn spend(&mut self, animated_values: usize) -> Result<()> {
        self.animated_values = self.animated_values.saturating_add(animated_values);
        if self.animated_values > MAX_ANIMATED_VALUES { Err(too_much_animation()) } else { Ok(()) }
    }
}

/// The library's message with its causes, on one line.
fn shortened(error: &impl std::fmt::Display) -> String {
    let text = format!("{error:#}");
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect()
}

fn broken(error: impl std::fmt::Display) -> ReadError {
    ReadError::broken(shortened(&error))
}
