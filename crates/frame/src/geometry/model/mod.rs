//! Meshes, cameras and lights in a hierarchy of nodes that may move.

pub mod animation;
mod camera;
pub mod deformation;

use std::sync::Arc;

use glam::{DAffine3, DVec3, DVec4, Vec3, Vec4Swizzles};
use welkin_optics::lamp::LampShape;
use welkin_optics::material::Material;

use super::Mesh;
use animation::{Channel, Playback, Property, rotation};
pub use camera::{FilmCamera, ModelCamera, Setting};
use deformation::{Deformer, Joint};

#[derive(Debug, Default)]
pub struct Model {
    /// Each comes after its parent.
    pub nodes: Vec<Node>,
    /// The nodes that carry a camera, in the file's order.
    pub cameras: Vec<usize>,
    /// The names of its clips of animation.
    pub clips: Vec<String>,
    /// If the file counts frames: a key's time in seconds, times this, is its frame.
    pub fps: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    pub parent: Option<usize>,
    /// To the parent's space. It is applied after the three below. Channels may replace all four.
    pub matrix: DAffine3,
    pub translation: DVec3,
    /// A quaternion.
    pub rotation: DVec4,
    pub scale: DVec3,
    pub primitives: Vec<Primitive>,
    /// Of its primitives' morph targets.
    pub weights: Vec<f64>,
    /// Its skin, if it has one.
    pub joints: Arc<[Joint]>,
    pub camera: Option<ModelCamera>,
    pub light: Option<PunctualLight>,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Primitive {
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
    pub deformer: Option<Arc<Deformer>>,
}

/// A point, or a spot or a panel that shines down its node's −Z.
#[derive(Clone, Copy, Debug)]
pub struct PunctualLight {
    pub beam: LampShape,
    pub intensity_cd: f32,
    /// In linear Rec. 709. It multiplies the intensity.
    pub colour: Vec3,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: None,
            matrix: DAffine3::IDENTITY,
            translation: DVec3::ZERO,
            rotation: DVec4::W,
            scale: DVec3::ONE,
            primitives: Vec::new(),
            weights: Vec::new(),
            joints: Arc::default(),
            camera: None,
            light: None,
            channels: Vec::new(),
        }
    }
}

impl Node {
    fn animated(&self, property: Property, playback: &Playback) -> Option<DVec4> {
        self.channels.iter().filter(|channel| channel.property == property).find_map(|channel| channel.at(playback))
    }

    fn parent_from_node(&self, playback: &Playback) -> DAffine3 {
        let vector = |property, rest| self.animated(property, playback).map_or(rest, |value| value.xyz());
        let DAffine3 { matrix3, translation } = self.matrix;
        let columns = [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis, translation];
        let [x, y, z, w] = [0, 1, 2, 3].map(|column| vector(Property::Column(column), columns[column]));
        DAffine3::from_cols(x, y, z, w)
            * DAffine3::from_scale_rotation_translation(
                vector(Property::Scale, self.scale),
                rotation(self.animated(Property::Rotation, playback).unwrap_or(self.rotation)),
                vector(Property::Translation, self.translation),
            )
    }

    pub fn light(&self, playback: &Playback) -> Option<PunctualLight> {
        let rest = self.light?;
        let animated = |property| self.animated(property, playback).map(|value| value.xyz().as_vec3());
        Some(PunctualLight {
            intensity_cd: animated(Property::Intensity).map_or(rest.intensity_cd, |value| value.x),
            colour: animated(Property::Colour).unwrap_or(rest.colour),
            ..rest
        })
    }
}

impl Model {
    pub fn of_mesh(mesh: Arc<Mesh>, model_from_mesh: DAffine3, material: Material) -> Self {
        let primitives = vec![Primitive { mesh, material: material.into(), deformer: None }];
        Self { nodes: vec![Node { matrix: model_from_mesh, primitives, ..Node::default() }], ..Self::default() }
    }

    pub fn pose(&self, playback: Playback) -> Pose<'_> {
        let mut model_from_nodes: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let above = node.parent.map_or(DAffine3::IDENTITY, |parent| model_from_nodes[parent]);
            model_from_nodes.push(above * node.parent_from_node(&playback));
        }
        Pose { model: self, playback, model_from_nodes }
    }

    /// A node, and then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// A camera's place in the model, and its optics.
    pub fn camera(&self, index: usize, playback: &Playback) -> Option<(DAffine3, ModelCamera)> {
        let node = *self.cameras.get(index)?;
        let sight =
            self.nodes[node].camera?.animated(|property| Some(self.nodes[node].animated(property, playback)?.x));
        let raised = |below, node: usize| self.nodes[node].parent_from_node(playback) * below;
        Some((self.lineage(node).fold(DAffine3::IDENTITY, raised), sight))
    }

    pub fn meshes(&self) -> usize {
        self.nodes.iter().map(|node| node.primitives.len()).sum()
    }

    pub fn lights(&self) -> usize {
        self.nodes.iter().filter(|node| node.light.is_some()).count()
    }

    /// For each node, whether its motion moves a mesh or a light.
    pub fn carriers(&self) -> Vec<bool> {
        let mut carries = vec![false; self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate() {
            carries[number] |= node.light.is_some() || !node.primitives.is_empty();
            node.joints.iter().for_each(|joint| carries[joint.node] = true);
        }
        for (number, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                carries[parent] |= carries[number];
            }
        }
        carries
    }
}

/// A model at one instant.
pub struct Pose<'a> {
    pub model: &'a Model,
    pub playback: Playback,
    pub model_from_nodes: Vec<DAffine3>,
}
