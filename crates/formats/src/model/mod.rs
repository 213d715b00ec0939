//! Models from glTF 2.0 and Wavefront OBJ files, and what the readers of other formats share with these.

mod folder;
mod gltf;
mod obj;
pub mod pictures;
pub mod polygons;
pub mod uv;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use welkin_frame::geometry::model::Model;
use welkin_frame::geometry::{Geometry, MAX_COORDINATE, Mesh};

use crate::error::{ReadError, read_file};
use crate::raster::space::ImageSpace;

pub const MAX_EMISSION_CD_M2: f32 = 1e9;

const MAX_TRIANGLES: usize = 100_000_000;
/// With the instances. Each part that is drawn needs one.
pub const MAX_NODES: usize = 2_000_000;
/// Of all a USD or FBX file's keys and morph targets, which a small file can repeat again and again.
pub const MAX_ANIMATED_VALUES: usize = 100_000_000;

/// Reads one model, with the buffers, libraries and images that it names.
#[derive(Default)]
pub struct ModelReader {
    /// Of its pictures of colours, in place of their own.
    pub space: Option<ImageSpace>,
    /// Passes over the set in USD and FBX, so that a camera needs none of its textures.
    pub cameras_only: bool,
    /// The files that it names, as far as it got.
    pub opened: Vec<PathBuf>,
    /// What is left out, each with a fix.
    pub warnings: BTreeSet<(String, &'static str)>,
}

impl ModelReader {
    pub fn read(&mut self, path: &Path) -> Result<Model, ReadError> {
        self.decode(&read_file(path)?, path)
    }

    /// `path` gives the format, and the folder of the files that it names.
    pub fn decode(&mut self, bytes: &[u8], path: &Path) -> Result<Model, ReadError> {
        let folder = path.parent().unwrap_or(path);
        let model = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => gltf::decode(bytes, folder, self)?,
            Some("obj") => obj::decode(bytes, folder, self)?,
            _ => return Err(ReadError::new("its format is not known", "export it as USD, FBX, glTF or OBJ")),
        };
        self.not_empty(model)
    }

    /// Whoever asks for cameras alone says what is missing.
    pub fn not_empty(&self, model: Model) -> Result<Model, ReadError> {
        if !self.cameras_only && model.meshes() + model.cameras.len() + model.lights() == 0 {
            return Err(ReadError::broken("it has no triangles, cameras or lights"));
        }
        Ok(model)
    }

    pub fn leave_out(&mut self, what: impl std::fmt::Display) {
        self.warnings.insert((format!("{what} is left out"), "bake its effect into the file, if it shows"));
    }
}

pub fn too_many_nodes() -> ReadError {
    ReadError::new(format!("with its instances it is past the limit of {MAX_NODES} nodes"), "use fewer")
}

pub fn too_much_animation() -> ReadError {
    let problem = format!("its animation is past the limit of {MAX_ANIMATED_VALUES} keyed points");
    ReadError::new(problem, "export fewer frames, or lighter meshes")
}

/// `None` if it has no triangles.
fn checked(geometry: Geometry) -> Result<Option<Arc<Mesh>>, ReadError> {
    let Geometry { positions, normals, uvs: [first, second], colours, triangles, .. } = &geometry;
    let lengths = [normals.len(), first.len(), second.len(), colours.len()];
    if !geometry.numbers().iter().copied().flatten().all(|number| number.abs() <= MAX_COORDINATE) {
        Err(ReadError::broken(format!("a vertex has a value that is not a number within ±{MAX_COORDINATE:e}")))
    } else if lengths.iter().any(|&length| length != 0 && length != positions.len()) {
        Err(ReadError::broken("its vertices' lists differ in length"))
    } else if triangles.as_flattened().iter().any(|&vertex| vertex as usize >= positions.len()) {
        Err(ReadError::broken("a triangle names a vertex that is not there"))
    } else if triangles.len() > MAX_TRIANGLES {
        Err(ReadError::new(format!("a mesh is past the limit of {MAX_TRIANGLES} triangles"), "split it"))
    } else {
        Ok((!triangles.is_empty()).then(|| Mesh::new(geometry).into()))
    }
}

#[cfg(test)]
mod tests;
