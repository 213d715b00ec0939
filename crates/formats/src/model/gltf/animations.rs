//! The animations of a glTF file, as channels on the nodes that they drive.

use std::sync::Arc;

use glam::{DAffine3, DVec4};
use welkin_frame::geometry::model::Node;
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};

use super::nodes::Placed;
use super::{Gltf, item, schema};
use crate::error::{ReadError, quoted};
use crate::model::ModelReader;

/// The file's numbers for the nodes that a channel drives, and what it drives there.
struct Target {
    nodes: Vec<usize>,
    property: Property,
    /// Multiplies its values.
    gain: f64,
}

impl Gltf<'_> {
    /// Returns the names of the clips, which all differ.
    pub fn animate(
        &self,
        nodes: &mut [Node],
        places: &[Placed],
        reader: &mut ModelReader,
    ) -> Result<Vec<String>, ReadError> {
        let mut names = Vec::new();
        for (clip, animation) in self.root.animations.iter().enumerate() {
            let name = animation.name.trim();
            let is_unique = !name.is_empty() && !names.iter().any(|own| own == name);
            names.push(if is_unique {
                name.into()
            } else {
                format!("{name}_{clip}").trim_start_matches('_').to_string()
            });
            for channel in &animation.channels {
                let pointer = match (&channel.target.extensions.pointer, channel.target.node) {
                    (Some(given), _) => given.pointer.clone(),
                    (None, Some(node)) => format!("/nodes/{node}/{}", channel.target.path),
                    (None, None) => continue,
                };
                let Some(target) = self.target(&pointer)? else {
                    reader.leave_out(format!("the animation of {}", quoted(&pointer)));
                    continue;
                };
                let channels = self.channels(clip, item(&animation.samplers, channel.sampler, "sampler")?, &target)?;
                for &node in &target.nodes {
                    let node = &mut nodes[item(places, node, "node")?.number];
                    if target.property.is_transform() && node.matrix != DAffine3::IDENTITY {
                        let (scale, rotation, translation) =
                            std::mem::take(&mut node.matrix).to_scale_rotation_translation();
                        (node.translation, node.rotation, node.scale) = (translation, rotation.into(), scale);
                    }
                    node.channels.extend(channels.iter().cloned());
                }
            }
        }
        Ok(names)
    }

    /// Of a JSON pointer, as `KHR_animation_pointer` gives them. `None` if that cannot be animated.
    fn target(&self, pointer: &str) -> Result<Option<Target>, ReadError> {
        let parts: Vec<&str> = pointer.trim_start_matches("/extensions/KHR_lights_punctual").split('/').collect();
        let ["", list, index, path @ ..] = &parts[..] else { return Ok(None) };
        let Ok(index) = index.parse::<usize>() else { return Ok(None) };
        let (property, gain) = match (*list, path) {
            ("nodes", ["translation"]) => (Property::Translation, 1.0),
            ("nodes", ["rotation"]) => (Property::Rotation, 1.0),
            ("nodes", ["scale"]) => (Property::Scale, 1.0),
            ("nodes" | "meshes", ["weights"]) => (Property::Weight(0), 1.0),
            ("cameras", ["perspective", "yfov"]) => (Property::Sight, 1.0),
            ("cameras", ["orthographic", "ymag"]) => (Property::Sight, 2.0),
            ("lights", ["intensity"]) => (Property::Intensity, 1.0),
            ("lights", ["color"]) => (Property::Colour, 1.0),
            _ => return Ok(None),
        };
        if *list == "nodes" {
            return Ok(Some(Target { nodes: vec![index], property, gain }));
        }
        let carried = |node: &schema::Node| match *list {
            "meshes" => node.mesh,
            "cameras" => node.camera,
            _ => node.extensions.punctual.light,
        };
        self.spend(self.root.nodes.len())?;
        let nodes = (0..self.root.nodes.len()).filter(|&node| carried(&self.root.nodes[node]) == Some(index)).collect();
        Ok(Some(Target { nodes, property, gain }))
    }

    /// One, or for weights one for each morph target.
    fn channels(
        &self,
        clip: usize,
        sampler: &schema::AnimationSampler,
        target: &Target,
    ) -> Result<Vec<Channel>, ReadError> {
        let (easing, each) = match sampler.interpolation.as_deref() {
            Some("STEP") => (Easing::Step, 1),
            Some("CUBICSPLINE") => (Easing::Cubic, 3),
            _ => (Easing::Linear, 1),
        };
        let width = match target.property {
            Property::Translation | Property::Scale | Property::Colour => 3,
            Property::Rotation => 4,
            _ => 1,
        };
        let times_s: Arc<[f64]> = self.elements(sampler.input, &[1])?.numbers.into_iter().map(f64::from).collect();
        let numbers = self.elements(sampler.output, &[width])?.numbers;
        if times_s.is_empty() {
            return Ok(Vec::new());
        }
        let keys = each * times_s.len();
        let count = if target.property.is_weight() { numbers.len() / keys } else { 1 };
        let is_finite = times_s.iter().all(|time| time.is_finite()) && numbers.iter().all(|number| number.is_finite());
        if !(is_finite && times_s.is_sorted() && numbers.len() == keys * count * width) {
            return Err(ReadError::broken("an animation's times do not rise, or do not match its values"));
        }
        self.spend(count.saturating_mul(size_of::<Channel>() * target.nodes.len().max(1)))?;
        let channel = |index: usize| {
            let value =
                |key: &[f32]| DVec4::from([0, 1, 2, 3].map(|at| key.get(at).map_or(0.0, |&own| f64::from(own))));
            Channel {
                clip,
                property: if target.property.is_weight() { Property::Weight(index) } else { target.property },
                times_s: times_s.clone(),
                values: numbers.chunks(width).skip(index).step_by(count).map(|key| value(key) * target.gain).collect(),
                easing,
            }
        };
        Ok((0..count).map(channel).collect())
    }
}
