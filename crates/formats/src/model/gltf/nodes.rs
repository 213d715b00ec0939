//! The hierarchy of a glTF file, and what its nodes carry.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, DVec4, Mat4, Vec3, Vec4};
use welkin_frame::geometry::model::deformation::Joint;
use welkin_frame::geometry::model::{Model, ModelCamera, Node, Primitive, PunctualLight};
use welkin_optics::lamp::LampShape;

use super::accessors::Elements;
use super::materials::Materials;
use super::{Gltf, item, schema};
use crate::error::ReadError;
use crate::model::{MAX_NODES, ModelReader, too_many_nodes};

/// Where one of the file's nodes is in the model.
#[derive(Clone, Copy)]
pub struct Placed {
    pub number: usize,
    parent: Option<usize>,
    is_in_scene: bool,
    is_visible: bool,
}

impl Gltf<'_> {
    pub fn model(&self, reader: &mut ModelReader) -> Result<Model, ReadError> {
        let (root, places) = (&self.root, self.places()?);
        let skins = root.skins.iter().map(|skin| self.joints(skin, &places)).collect::<Result<Vec<_>, _>>()?;
        let (mut meshes, mut materials) = (vec![None::<Vec<Primitive>>; root.meshes.len()], Materials::default());
        let (mut nodes, mut cameras) = (vec![Node::default(); places.len()], Vec::new());
        for (source, place) in root.nodes.iter().zip(&places) {
            let node = &mut nodes[place.number];
            *node = Node { name: source.name.clone().unwrap_or_default(), parent: place.parent, ..posed(source) };
            if let Some(index) = source.camera.filter(|_| place.is_in_scene) {
                node.camera = Some(camera(item(&root.cameras, index, "camera")?)?);
                cameras.push((index, place.number));
            }
            if let Some(index) = source.extensions.punctual.light.filter(|_| place.is_visible) {
                node.light = light(item(&root.extensions.punctual.lights, index, "light")?, reader);
            }
            let Some(index) = source.mesh.filter(|_| place.is_visible) else { continue };
            let mesh = item(&root.meshes, index, "mesh")?;
            if meshes[index].is_none() {
                let primitives = mesh.primitives.iter().map(|own| self.primitive(own, &mut materials, reader));
                meshes[index] = Some(primitives.filter_map(Result::transpose).collect::<Result<_, _>>()?);
            }
            node.primitives = meshes[index].clone().unwrap_or_default();
            node.weights = source.weights.as_ref().unwrap_or(&mesh.weights).clone();
            self.spend(node.primitives.len() + node.weights.len())?;
            if let Some(skin) = source.skin {
                node.joints = item(&skins, skin, "skin")?.clone();
                if node.primitives.iter().flat_map(|own| &own.deformer).any(|own| own.joints > node.joints.len()) {
                    return Err(ReadError::broken(format!("mesh {index} names a joint that its skin lacks")));
                }
            }
        }
        let clips = self.animate(&mut nodes, &places, reader)?;
        for (source, place) in root.nodes.iter().zip(&places) {
            if let Some(instancing) = &source.extensions.instancing {
                self.instantiate(instancing, place.number, &mut nodes)?;
            }
        }
        cameras.sort_by_key(|(index, _)| *index);
        Ok(Model { nodes, cameras: cameras.into_iter().map(|(_, node)| node).collect(), clips, fps: None })
    }

    /// Those outside the scene are kept, as a skin may have them for joints.
    fn places(&self) -> Result<Vec<Placed>, ReadError> {
        let (root, tangled) = (&self.root, || ReadError::broken("a node has two parents, or is its own"));
        let mut has_parent = vec![false; root.nodes.len()];
        for &child in root.nodes.iter().flat_map(|node| &node.children) {
            if *item(&has_parent, child, "node")? {
                return Err(tangled());
            }
            has_parent[child] = true;
        }
        let scene = match root.scene.filter(|_| !root.scenes.is_empty()) {
            Some(index) => Some(item(&root.scenes, index, "scene")?),
            None => root.scenes.iter().find(|scene| !scene.nodes.is_empty()),
        };
        let mut is_listed = vec![scene.is_none(); root.nodes.len()];
        for &node in scene.iter().flat_map(|scene| &scene.nodes) {
            item(&root.nodes, node, "node")?;
            is_listed[node] = true;
        }

        let mut places = vec![None; root.nodes.len()];
        let mut waiting: Vec<(usize, Option<Placed>)> =
            (0..root.nodes.len()).rev().filter(|&node| !has_parent[node]).map(|node| (node, None)).collect();
        let mut number = 0;
        while let Some((node, parent)) = waiting.pop() {
            let above = parent.filter(|parent| parent.is_in_scene);
            let is_in_scene = is_listed[node] || above.is_some();
            let is_hidden = root.nodes[node].extensions.visibility.visible == Some(false);
            let is_visible = is_in_scene && !is_hidden && above.is_none_or(|parent| parent.is_visible);
            places[node] = Some(Placed { number, parent: parent.map(|parent| parent.number), is_in_scene, is_visible });
            waiting.extend(root.nodes[node].children.iter().rev().map(|&child| (child, places[node])));
            number += 1;
        }
        places.into_iter().collect::<Option<_>>().ok_or_else(tangled)
    }

    fn joints(&self, skin: &schema::Skin, places: &[Placed]) -> Result<Arc<[Joint]>, ReadError> {
        let matrices =
            skin.inverse_bind_matrices.map_or(Ok(Elements::default()), |index| self.elements(index, &[16]))?;
        if skin.inverse_bind_matrices.is_some() && matrices.iter().len() < skin.joints.len() {
            return Err(ReadError::broken("a skin has more joints than matrices"));
        }
        let mut matrices =
            matrices.iter().map(|columns| DAffine3::from_mat4(Mat4::from_cols_slice(columns).as_dmat4()));
        let joint = |&node: &usize| {
            Ok(Joint { node: item(places, node, "node")?.number, joint_from_mesh: matrices.next().unwrap_or_default() })
        };
        skin.joints.iter().map(joint).collect()
    }

    /// Moves a node's mesh to a child for each instance.
    fn instantiate(
        &self,
        instancing: &schema::Instancing,
        parent: usize,
        nodes: &mut Vec<Node>,
    ) -> Result<(), ReadError> {
        let list = |name: &str, width: usize| {
            instancing.attributes.get(name).map_or(Ok(Elements::default()), |&index| self.elements(index, &[width]))
        };
        let lists = [list("TRANSLATION", 3)?, list("ROTATION", 4)?, list("SCALE", 3)?];
        let Some(count) = lists.iter().map(|list| list.iter().len()).max().filter(|&count| count > 0) else {
            return Ok(());
        };
        let Node { primitives, weights, channels, .. } = &mut nodes[parent];
        let model = Node {
            parent: Some(parent),
            primitives: std::mem::take(primitives),
            weights: weights.clone(),
            channels: channels.iter().filter(|channel| channel.property.is_weight()).cloned().collect(),
            ..Node::default()
        };
        if nodes.len()
            + count.saturating_mul(1 + model.primitives.len() / 2 + model.weights.len() + model.channels.len())
            > MAX_NODES
        {
            return Err(too_many_nodes());
        }
        let [mut translations, mut rotations, mut scales] = lists.each_ref().map(Elements::iter);
        let vector = |numbers: &[f32]| Vec3::from_slice(numbers).as_dvec3();
        nodes.extend((0..count).map(|_| Node {
            translation: translations.next().map_or(DVec3::ZERO, vector),
            rotation: rotations.next().map_or(DVec4::W, |numbers| Vec4::from_slice(numbers).as_dvec4()),
            scale: scales.next().map_or(DVec3::ONE, vector),
            ..model.clone()
        }));
        Ok(())
    }
}

fn posed(source: &schema::Node) -> Node {
    match source.matrix.map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns))) {
        Some(matrix) if matrix != DAffine3::IDENTITY => Node { matrix, ..Node::default() },
        _ => Node {
            translation: source.translation.into(),
            rotation: source.rotation.map_or(DVec4::W, DVec4::from),
            scale: source.scale.map_or(DVec3::ONE, DVec3::from),
            ..Node::default()
        },
    }
}

fn camera(source: &schema::Camera) -> Result<ModelCamera, ReadError> {
    match (source.r#type.as_str(), &source.perspective, &source.orthographic) {
        ("perspective", Some(lens), _) => Ok(ModelCamera::Perspective { radians: lens.yfov }),
        ("orthographic", _, Some(view)) => Ok(ModelCamera::Orthographic { height_m: 2.0 * view.ymag }),
        _ => Err(ReadError::broken("a camera is neither perspective nor orthographic")),
    }
}

/// Its `range` is a hint for rasterisers, and light here has no such end.
fn light(source: &schema::Light, reader: &mut ModelReader) -> Option<PunctualLight> {
    let beam = match source.r#type.as_str() {
        "point" => LampShape::Point,
        "spot" => {
            let outer = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.01, FRAC_PI_2);
            let [edge, full] = [outer, source.spot.inner_cone_angle.clamp(0.0, outer)].map(libm::cosf);
            LampShape::Spot([edge, full.max(edge + 1e-6)])
        }
        _ => {
            reader.warnings.insert(("a directional light is left out".into(), "aim the shot's own `sun`"));
            return None;
        }
    };
    let colour = source.color.map_or(Vec3::ONE, Vec3::from);
    Some(PunctualLight { beam, intensity_cd: source.intensity.unwrap_or(1.0), colour })
}
