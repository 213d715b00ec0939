//! The primitives of a glTF file: plain, quantised or packed by Draco, with their morph targets and joints.

use draco_core::{DecoderBuffer, MeshDecoder};
use glam::{Vec2, Vec3, Vec4};
use welkin_core::color::aces_cg_from_srgb;
use welkin_frame::geometry::Geometry;
use welkin_frame::geometry::model::Primitive;
use welkin_frame::geometry::model::deformation::{Deformer, MorphTarget};

use super::accessors::{Elements, normalise};
use super::materials::Materials;
use super::{Gltf, item, schema};
use crate::error::{ReadError, quoted};
use crate::model::{ModelReader, checked};

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

struct Vertices<'a> {
    gltf: &'a Gltf<'a>,
    source: &'a schema::Primitive,
    draco: Option<(&'a schema::Draco, draco_core::Mesh)>,
}

impl Vertices<'_> {
    /// Empty if the primitive has no such attribute.
    fn attribute(&self, semantic: &str, widths: &[usize]) -> Result<Elements, ReadError> {
        let Some(&index) = self.source.attributes.get(semantic) else { return Ok(Elements::default()) };
        let packed = self.draco.as_ref().and_then(|(draco, mesh)| Some((*draco.attributes.get(semantic)?, mesh)));
        let Some((id, mesh)) = packed else { return self.gltf.elements(index, widths) };

        let attribute = mesh.attribute_by_unique_id(id).filter(|own| widths.contains(&own.num_components().into()));
        let attribute = attribute.ok_or_else(|| ReadError::broken(format!("its Draco data lacks {semantic}")))?;
        let (accessor, width) =
            (item(&self.gltf.root.accessors, index, "accessor")?, attribute.num_components().into());
        let mut numbers = attribute.read_f32s(mesh.num_points(), width);
        if accessor.normalized && attribute.data_type() != draco_core::DataType::Float32 {
            numbers.iter_mut().for_each(|number| normalise(accessor.component_type, number));
        }
        Ok(Elements { width, numbers })
    }

    /// `None` for points and lines.
    fn triangles(&self, vertices: usize) -> Result<Option<Vec<[u32; 3]>>, ReadError> {
        if let Some((_, mesh)) = &self.draco {
            return Ok(Some(mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()));
        }
        let indices =
            self.source.indices.map_or_else(|| Ok((0..vertices as u32).collect()), |at| self.gltf.indices(at))?;
        Ok(Some(match self.source.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => {
                indices.windows(3).enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
            }
            TRIANGLE_FAN => indices.windows(2).skip(1).map(|pair| [pair[0], pair[1], indices[0]]).collect(),
            _ => return Ok(None),
        }))
    }

    fn deformer(&self, vertices: usize, reader: &mut ModelReader) -> Result<Option<Deformer>, ReadError> {
        let fitting = |elements: Elements| {
            let fits = elements.numbers.is_empty() || elements.iter().len() == vertices;
            let is_sound = fits && elements.numbers.iter().all(|number| number.is_finite());
            is_sound
                .then_some(elements)
                .ok_or_else(|| ReadError::broken("a morph target or a skin does not fit its mesh"))
        };
        let mut targets = Vec::new();
        for target in &self.source.targets {
            let offsets = |semantic: &str| {
                let elements =
                    target.get(semantic).map_or(Ok(Elements::default()), |&at| self.gltf.elements(at, &[3]))?;
                Ok::<_, ReadError>(fitting(elements)?.iter().map(Vec3::from_slice).collect())
            };
            targets.push(MorphTarget { positions: offsets("POSITION")?, normals: offsets("NORMAL")? });
            for semantic in target.keys().filter(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
                reader.leave_out(format!("the morphing of {}", quoted(semantic)));
            }
        }
        let mut influences = Vec::new();
        for set in 0.. {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| fitting(self.attribute(&format!("{name}_{set}"), &[4])?));
            let (joints, weights) = (joints?, weights?);
            if joints.numbers.is_empty() || weights.numbers.is_empty() {
                break;
            }
            let pairs = |(joints, weights): (&[f32], &[f32])| [0, 1, 2, 3].map(|at| (joints[at] as u16, weights[at]));
            influences.push(joints.iter().zip(weights.iter()).map(pairs).collect());
        }
        Ok(Deformer::new(targets, influences))
    }
}

impl Gltf<'_> {
    /// `None` if it has no triangles.
    pub fn primitive(
        &self,
        source: &schema::Primitive,
        materials: &mut Materials,
        reader: &mut ModelReader,
    ) -> Result<Option<Primitive>, ReadError> {
        let is_surface = source.mode.is_none_or(|mode| mode >= TRIANGLES);
        let draco = source.extensions.draco.as_ref().filter(|_| is_surface);
        let draco = draco.map(|draco| Ok::<_, ReadError>((draco, self.unpack(draco)?))).transpose()?;
        let vertices = Vertices { gltf: self, source, draco };
        let positions: Vec<Vec3> = vertices.attribute("POSITION", &[3])?.iter().map(Vec3::from_slice).collect();
        if positions.is_empty() {
            return Ok(None);
        }
        let Some(triangles) = vertices.triangles(positions.len())? else {
            reader.leave_out("a mesh of points or lines");
            return Ok(None);
        };
        let (material, uv_sets) = materials.get(self, source.material, reader)?;
        let uvs = |set: u32| {
            let elements = vertices.attribute(&format!("TEXCOORD_{set}"), &[2])?;
            // Unwrapping leaves NaN on faces with no area.
            let finite = |uv: Vec2| if uv.is_finite() { uv } else { Vec2::ZERO };
            Ok::<_, ReadError>(elements.iter().map(Vec2::from_slice).map(finite).collect())
        };
        let colour = |rgba: &[f32]| {
            let share = |value: Vec4| value.clamp(Vec4::ZERO, Vec4::ONE);
            share(aces_cg_from_srgb(Vec3::from_slice(rgba)).extend(rgba.get(3).copied().unwrap_or(1.0)))
        };
        let deformer = vertices.deformer(positions.len(), reader)?.map(Into::into);
        let normals = vertices.attribute("NORMAL", &[3])?;
        let geometry = Geometry {
            normals: normals.iter().map(|normal| Vec3::from_slice(normal).normalize_or_zero()).collect(),
            uvs: [uvs(uv_sets.first().copied().unwrap_or(0))?, uv_sets.get(1).map_or(Ok(Vec::new()), |&set| uvs(set))?],
            colours: vertices.attribute("COLOR_0", &[3, 4])?.iter().map(colour).collect(),
            positions,
            triangles,
            ..Geometry::default()
        };
        Ok(checked(geometry)?.map(|mesh| Primitive { mesh, material, deformer }))
    }

    fn unpack(&self, draco: &schema::Draco) -> Result<draco_core::Mesh, ReadError> {
        let (mut mesh, mut buffer) = (draco_core::Mesh::new(), DecoderBuffer::new(self.view(draco.buffer_view)?));
        MeshDecoder::new()
            .decode(&mut buffer, &mut mesh)
            .map_err(|error| ReadError::broken(error).within("its Draco data"))?;
        self.spend(mesh.num_points().saturating_add(mesh.num_faces()))?;
        Ok(mesh)
    }
}
