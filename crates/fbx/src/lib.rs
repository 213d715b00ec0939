//! Sets and cameras from Autodesk's FBX, through the `ufbx` library.
//!
//! That is C, whose sines and fused multiplications differ in their last bit between machines. So all that it computes is
//! rounded, far more coarsely than that and far more finely than any picture shows.

mod animation;
mod cameras;
mod materials;
mod meshes;
mod numbers;

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DMat3, DVec3};
use ufbx::{CoordinateAxis, ElementType};
use welkin_formats::model::pictures::Pictures;
use welkin_formats::model::{MAX_NODES, ModelReader, too_many_nodes};
use welkin_formats::{ReadError, quoted};
use welkin_frame::geometry::model::{Model, Node, Primitive};

use animation::Takes;

/// For each byte of a file, and for any file: what the library may allocate. A small file can claim huge arrays.
const MEMORY_PER_BYTE: usize = 200;
const SPARE_MEMORY: usize = 256 << 20;
const DEEPEST: u32 = 500;

type Result<T> = std::result::Result<T, ReadError>;

struct Importer<'a> {
    scene: &'a ufbx::Scene,
    folder: &'a Path,
    reader: &'a mut ModelReader,
    takes: Takes,
    /// By the mesh's number and those of its materials.
    meshes: HashMap<(u32, Vec<u32>), Vec<Primitive>>,
    pictures: Pictures,
}

/// `folder` has the images that it names.
pub fn decode(bytes: &[u8], folder: &Path, reader: &mut ModelReader) -> Result<Model> {
    let memory_limit = SPARE_MEMORY.saturating_add(bytes.len().saturating_mul(MEMORY_PER_BYTE));
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: allocator(memory_limit),
        result_allocator: allocator(memory_limit),
        node_depth_limit: DEEPEST,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(broken)?;
    if 2 * scene.nodes.len() > MAX_NODES {
        return Err(too_many_nodes());
    }
    let (takes, meshes, pictures) = (Takes::bake(&scene, memory_limit)?, HashMap::new(), Pictures::default());
    let model = Importer { scene: &scene, folder, reader, takes, meshes, pictures }.model()?;
    reader.not_empty(model)
}

fn allocator(memory_limit: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

fn broken(error: ufbx::Error) -> ReadError {
    ReadError::broken(format!("it is not a whole FBX file ({})", error.description.to_lowercase()))
}

impl Importer<'_> {
    /// The file's nodes keep their numbers, and what they carry comes after them.
    fn model(mut self) -> Result<Model> {
        let scene = self.scene;
        let mut model = Model {
            nodes: scene.nodes.iter().map(|node| self.node(node)).collect(),
            clips: scene.anim_stacks.iter().map(|stack| stack.element.name.to_string()).collect(),
            fps: Some(frame_rate(scene)),
            ..Model::default()
        };
        let mut is_hidden = vec![false; scene.nodes.len()];
        for (number, source) in scene.nodes.iter().enumerate() {
            let visibility = self.takes.visibility(source);
            let is_in_hidden = model.nodes[number].parent.is_some_and(|parent| is_hidden[parent]);
            is_hidden[number] = is_in_hidden || is_coarser_level(source) || !source.visible && visibility.is_empty();
            let within = |error: ReadError| error.within(quoted(&source.element.name));
            if let Some(camera) = &source.camera {
                model.cameras.push(model.nodes.len());
                model.nodes.push(Node { parent: Some(number), ..self.camera(camera) });
            } else if let Some(mesh) = source.mesh.as_ref().filter(|_| !is_hidden[number] && !self.reader.cameras_only)
            {
                let mut node = self.mesh(source, mesh).map_err(within)?;
                node.channels.extend(visibility);
                model.nodes.push(Node { parent: Some(number), ..node });
            }
        }
        if self.reader.cameras_only {
            return Ok(model);
        }
        if !scene.lights.is_empty() {
            self.reader
                .warnings
                .insert(("its lights have no units, and are left out".into(), "add `lamps` to the shot"));
        }
        if scene.nurbs_surfaces.len() + scene.nurbs_trim_surfaces.len() > 0 {
            self.reader.leave_out("a NURBS surface");
        }
        if !scene.cache_deformers.is_empty() {
            self.reader.leave_out("a point cache");
        }
        Ok(model)
    }

    fn node(&self, source: &ufbx::Node) -> Node {
        let Some(parent) = &source.parent else {
            let settings = &self.scene.settings;
            let axes = [settings.axes.right, settings.axes.up, settings.axes.front];
            let [right, up, front] = [0, 1, 2].map(|at| direction(axes[at]).unwrap_or(DVec3::AXES[at]));
            let matrix = DMat3::from_cols(right, up, front).transpose() * numbers::factor(settings.unit_meters);
            return Node { matrix: DAffine3::from_mat3(matrix), ..Node::default() };
        };
        Node {
            name: source.element.name.to_string(),
            parent: Some(parent.element.typed_id as usize),
            translation: numbers::place(source.local_transform.translation),
            rotation: numbers::rotation(source.local_transform.rotation),
            scale: numbers::scale(source.local_transform.scale),
            channels: self.takes.transform(source),
            ..Node::default()
        }
    }
}

fn frame_rate(scene: &ufbx::Scene) -> f64 {
    const NTSC: f64 = 1.001;

    let fps = Some(scene.settings.frames_per_second).filter(|fps| (0.001..=1000.0).contains(fps)).unwrap_or(24.0);
    // The library rounds 24000/1001 and its like, which would move frame 1001 by a thousandth.
    Some(fps.round() / NTSC).filter(|exact| (exact - fps).abs() < 1e-3).unwrap_or(fps)
}

/// Of a group of levels of detail, only the first is drawn.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ElementType::LodGroup);
    group.and_then(|group| group.children.first()).is_some_and(|first| first.element.typed_id != node.element.typed_id)
}

fn direction(axis: CoordinateAxis) -> Option<DVec3> {
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].get(axis as usize).copied()
}
