//! Morph targets and linear blend skinning, as in glTF 2.0.
//!
//! A skinned mesh rides on its anchor joint, and is deformed in that joint's space. So f32 keeps its precision far from
//! the origin, and whatever follows only rigid motion still follows the figure.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Mat3A, Vec3, Vec3A};
use welkin_core::math::narrow;

use super::animation::Property;
use super::{Pose, Primitive};
use crate::geometry::{Geometry, MAX_COORDINATE, Mesh};

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: usize,
    /// The inverse bind matrix.
    pub joint_from_mesh: DAffine3,
}

/// What a weight of 1 adds to each vertex. Either list may be empty.
#[derive(Debug)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

#[derive(Debug)]
pub struct Deformer {
    targets: Vec<MorphTarget>,
    /// Sets of four joints and their weights, each for all the vertices.
    influences: Vec<Vec<[(u16, f32); 4]>>,
    /// The joint with the most weight.
    anchor: Option<usize>,
    /// A skin needs at least so many.
    pub joints: usize,
}

impl Deformer {
    /// `None` if it would do nothing.
    pub fn new(targets: Vec<MorphTarget>, influences: Vec<Vec<[(u16, f32); 4]>>) -> Option<Self> {
        let mut totals = Vec::new();
        for &(joint, weight) in influences.iter().flat_map(|set| set.as_flattened()).filter(|pair| pair.1 > 0.0) {
            totals.resize(totals.len().max(usize::from(joint) + 1), 0.0);
            totals[usize::from(joint)] += f64::from(weight);
        }
        let anchor = (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        (anchor.is_some() || !targets.is_empty()).then_some(Self { targets, influences, anchor, joints: totals.len() })
    }

    fn blended(&self, vertex: usize, joints: &[Affine3A]) -> Option<Affine3A> {
        let (mut matrix3, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
        for (joint, weight) in self.influences.iter().flat_map(|set| set[vertex]).filter(|pair| pair.1 > 0.0) {
            let joint = joints.get(usize::from(joint))?;
            matrix3 += joint.matrix3 * weight;
            translation += joint.translation * weight;
            total += weight;
        }
        (total > 0.0).then(|| Affine3A { matrix3: matrix3 / total, translation: translation / total })
    }
}

impl Pose<'_> {
    /// The transform of a skinned mesh's own node does not count.
    pub fn model_from_mesh(&self, node: usize, primitive: &Primitive) -> DAffine3 {
        let anchor =
            primitive.deformer.as_ref().and_then(|deformer| self.model.nodes[node].joints.get(deformer.anchor?));
        // Animators hide a limb by scaling its joint to nothing.
        let is_invertible = |matrix: &DAffine3| matrix.inverse().abs_diff_eq(DAffine3::ZERO, MAX_COORDINATE.into());
        anchor.map_or(self.model_from_nodes[node], |joint| {
            Some(self.model_from_joint(joint)).filter(is_invertible).unwrap_or_default()
        })
    }

    fn model_from_joint(&self, joint: &Joint) -> DAffine3 {
        self.model_from_nodes[joint.node] * joint.joint_from_mesh
    }

    /// The positions and the normals, in the space of [`Self::model_from_mesh`].
    fn deformed(&self, number: usize, primitive: &Primitive, deformer: &Deformer) -> [Vec<Vec3>; 2] {
        let (node, rest) = (&self.model.nodes[number], &primitive.mesh.geometry);
        let (mut positions, mut normals) = (rest.positions.clone(), rest.normals.clone());
        for (index, target) in deformer.targets.iter().enumerate() {
            let animated = node.animated(Property::Weight(index), &self.playback).map(|value| value.x);
            let weight = animated.or(node.weights.get(index).copied()).unwrap_or(0.0) as f32;
            if weight != 0.0 {
                for (values, offsets) in [(&mut positions, &target.positions), (&mut normals, &target.normals)] {
                    values.iter_mut().zip(offsets).for_each(|(value, offset)| *value += *offset * weight);
                }
            }
        }
        let mesh_from_model = self.model_from_mesh(number, primitive).inverse();
        let joints: Vec<Affine3A> =
            node.joints.iter().map(|joint| narrow(mesh_from_model * self.model_from_joint(joint))).collect();
        for (vertex, position) in positions.iter_mut().enumerate() {
            let matrix = deformer.blended(vertex, &joints).unwrap_or_default();
            let moved = matrix.transform_point3(*position);
            *position = if moved.abs_diff_eq(Vec3::ZERO, MAX_COORDINATE) { moved } else { rest.positions[vertex] };
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = (matrix.matrix3.inverse().transpose() * *normal).normalize_or_zero();
            }
        }
        [positions, normals]
    }
}

/// A primitive's mesh in the middle pose, with its vertices' motion to the other two.
pub fn posed_mesh([open, now, close]: &[Pose; 3], node: usize, primitive: &Primitive) -> Arc<Mesh> {
    let Some(deformer) = &primitive.deformer else { return primitive.mesh.clone() };
    let [positions, normals] = now.deformed(node, primitive, deformer);
    let ends = [open, close].map(|pose| {
        let [positions, _] = pose.deformed(node, primitive, deformer);
        positions
    });
    let Geometry { uvs, colours, triangles, .. } = &primitive.mesh.geometry;
    Arc::new(Mesh::new(Geometry {
        shutter_positions: if ends.iter().all(|end| *end == positions) { Default::default() } else { ends },
        positions,
        normals,
        uvs: uvs.clone(),
        colours: colours.clone(),
        triangles: triangles.clone(),
    }))
}
