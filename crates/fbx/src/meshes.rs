//! Meshes, with their skins and blend shapes.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use welkin_formats::ReadError;
use welkin_formats::model::polygons::{Polygons, Triangulated};
use welkin_formats::model::uv::flipped_uv;
use welkin_formats::model::{MAX_ANIMATED_VALUES, too_much_animation};
use welkin_frame::geometry::model::animation::Property;
use welkin_frame::geometry::model::deformation::{Deformer, Joint, MorphTarget};
use welkin_frame::geometry::model::{Node, Primitive};

use crate::{Importer, Result, numbers};

/// The library sorts a vertex's weights, and lesser ones than these hardly move it.
const INFLUENCE_SETS: usize = 2;

fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

impl Importer<'_> {
    pub fn mesh(&mut self, source: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Node> {
        let key = (mesh.element.typed_id, source.materials.iter().map(|own| own.element.typed_id).collect());
        if !self.meshes.contains_key(&key) {
            let primitives = self.primitives(source, mesh)?;
            self.meshes.insert(key.clone(), primitives);
        }
        if mesh.skin_deformers.iter().any(|skin| skin.skinning_method == ufbx::SkinningMethod::DualQuaternion) {
            self.reader
                .warnings
                .insert(("dual-quaternion skins are blended linearly".into(), "export it as baked USD"));
        }
        let joint = |cluster: &ufbx::SkinCluster| Joint {
            node: cluster.bone_node.as_ref().map_or(0, |bone| bone.element.typed_id as usize),
            joint_from_mesh: numbers::matrix(cluster.geometry_to_bone),
        };
        let weights = |(target, channel): (usize, &ufbx::BlendChannel)| {
            self.takes.number(&channel.element, "DeformPercent", Property::Weight(target), |percent| percent / 100.0)
        };
        Ok(Node {
            matrix: numbers::matrix(source.geometry_to_node),
            primitives: self.meshes[&key].clone(),
            joints: mesh.skin_deformers.first().iter().flat_map(|skin| &skin.clusters).map(joint).collect(),
            weights: blend_channels(mesh).map(|channel| numbers::length(channel.weight)).collect(),
            channels: blend_channels(mesh).enumerate().flat_map(weights).collect(),
            ..Node::default()
        })
    }

    fn primitives(&mut self, source: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Vec<Primitive>> {
        let vector = |own: ufbx::Vec3| numbers::vector(own).as_vec3();
        let corners = |exists: bool| 0..if exists { mesh.num_indices } else { 0 };
        let face = |face: &ufbx::Face| face.index_begin as usize..face.index_begin as usize + face.num_indices as usize;
        let mut polygons = Polygons {
            points: mesh.vertices.iter().copied().map(vector).collect(),
            corners: mesh.vertex_indices.iter().map(|&point| point as usize).collect(),
            faces: mesh.faces.iter().map(face).collect(),
            normals: corners(mesh.vertex_normal.exists)
                .map(|at| vector(mesh.vertex_normal[at]).normalize_or_zero())
                .collect(),
            ..Polygons::default()
        };
        polygons.check()?;
        if blend_channels(mesh).count().saturating_mul(mesh.num_indices) > MAX_ANIMATED_VALUES {
            return Err(too_much_animation());
        }

        let mut parts = vec![Vec::new(); source.materials.len().max(1)];
        for face in (0..polygons.faces.len()).filter(|&face| mesh.face_hole.get(face) != Some(&true)) {
            let part = mesh.face_material.get(face).map_or(0, |&part| part as usize).min(parts.len() - 1);
            parts[part].push(face);
        }
        let mut primitives = Vec::new();
        for (part, faces) in parts.into_iter().enumerate().filter(|(_, faces)| !faces.is_empty()) {
            let (material, uv_names) =
                source.materials.get(part).map(|own| self.material(own)).transpose()?.unwrap_or_default();
            // The first set is also there for a texture that the shot gives.
            for set in 0..uv_names.len().max(1) {
                let named =
                    mesh.uv_sets.iter().find(|own| uv_names.get(set).is_some_and(|name| own.name == name.as_str()));
                let uvs = named.map_or(&mesh.vertex_uv, |own| &own.vertex_uv);
                polygons.uvs[set] =
                    corners(uvs.exists).map(|at| flipped_uv(Vec2::new(uvs[at].x as f32, uvs[at].y as f32))).collect();
            }
            let Some(Triangulated { mesh: triangles, corners }) = polygons.triangulate(faces.into_iter())? else {
                continue;
            };
            let points: Vec<usize> = corners.into_iter().map(|corner| polygons.corners[corner]).collect();
            primitives.push(Primitive {
                mesh: triangles,
                material: material.into(),
                deformer: deformer(mesh, &points)?,
            });
        }
        Ok(primitives)
    }
}

/// For vertices at these of a mesh's points. Of a channel with shapes in between, only the last counts.
fn deformer(mesh: &ufbx::Mesh, points: &[usize]) -> Result<Option<Arc<Deformer>>> {
    let target = |channel: &ufbx::BlendChannel| {
        let mut offsets = vec![Vec3::ZERO; mesh.num_vertices];
        let moved =
            channel.target_shape.iter().flat_map(|shape| shape.offset_vertices.iter().zip(&shape.position_offsets));
        for (&point, &offset) in moved.filter(|(point, _)| (**point as usize) < mesh.num_vertices) {
            offsets[point as usize] = numbers::vector(offset).as_vec3();
        }
        MorphTarget { positions: points.iter().map(|&point| offsets[point]).collect(), normals: Vec::new() }
    };
    let mut influences = Vec::new();
    if let Some(skin) = mesh.skin_deformers.first() {
        if skin.clusters.len() > usize::from(u16::MAX) {
            return Err(ReadError::new(format!("a skin is past the limit of {} joints", u16::MAX), "use fewer"));
        }
        let influence = |point: usize, rank: usize| {
            let vertex = skin.vertices.get(point).filter(|vertex| rank < vertex.num_weights as usize)?;
            let own = skin.weights.get(vertex.weight_begin as usize + rank)?;
            Some((own.cluster_index as u16, own.weight as f32)).filter(|own| own.1.is_finite())
        };
        let four =
            |set: usize, point: usize| [0, 1, 2, 3].map(|rank| influence(point, 4 * set + rank).unwrap_or_default());
        let sets = 0..skin.max_weights_per_vertex.div_ceil(4).min(INFLUENCE_SETS);
        influences = sets.map(|set| points.iter().map(|&point| four(set, point)).collect()).collect();
    }
    Ok(Deformer::new(blend_channels(mesh).map(target).collect(), influences).map(Arc::new))
}
