//! A file's takes, with their layers, pivots and curves baked into keys.

use glam::DVec4;
use welkin_formats::model::{MAX_ANIMATED_VALUES, too_much_animation};
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};

use crate::{Result, allocator, broken, frame_rate, numbers};

/// On a curve. A shutter of 180° then opens and closes on keys.
const KEYS_PER_FRAME: f64 = 4.0;
/// Between two of a curve's own keys.
const MOST_KEYS: usize = 4096;

pub struct Takes(Vec<ufbx::BakedAnimRoot>);

impl Takes {
    pub fn bake(scene: &ufbx::Scene, memory_limit: usize) -> Result<Self> {
        let (mut takes, mut keys) = (Vec::new(), 0);
        for stack in &scene.anim_stacks {
            let options = ufbx::BakeOpts {
                temp_allocator: allocator(memory_limit),
                result_allocator: allocator(memory_limit),
                resample_rate: KEYS_PER_FRAME * frame_rate(scene),
                // Keys on every frame are as the artist saw them.
                minimum_sample_rate: 0.9 * frame_rate(scene),
                max_keyframe_segments: MOST_KEYS,
                ..Default::default()
            };
            let take = ufbx::bake_anim(scene, &stack.anim, options).map_err(broken)?;
            let count =
                |node: &ufbx::BakedNode| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len();
            keys += take.nodes.iter().map(count).sum::<usize>();
            if keys > MAX_ANIMATED_VALUES {
                return Err(too_much_animation());
            }
            takes.push(take);
        }
        Ok(Self(takes))
    }

    pub fn transform(&self, node: &ufbx::Node) -> Vec<Channel> {
        let mut channels = Vec::new();
        for (clip, take) in self.0.iter().enumerate() {
            let Ok(at) = take.nodes.binary_search_by_key(&node.element.typed_id, |baked| baked.typed_id) else {
                continue;
            };
            let (baked, rest) = (&take.nodes[at], node.local_transform);
            let places = baked.translation_keys.iter().map(|key| (key.time, numbers::place(key.value).extend(0.0)));
            let turns = baked.rotation_keys.iter().map(|key| (key.time, numbers::rotation(key.value)));
            let scales = baked.scale_keys.iter().map(|key| (key.time, numbers::scale(key.value).extend(0.0)));
            let own = [
                channel(clip, Property::Translation, places, numbers::place(rest.translation).extend(0.0)),
                channel(clip, Property::Rotation, turns, numbers::rotation(rest.rotation)),
                channel(clip, Property::Scale, scales, numbers::scale(rest.scale).extend(0.0)),
            ];
            channels.extend(own.into_iter().flatten());
        }
        channels
    }

    /// Of one of an element's numbers, which `value` turns into the property's.
    pub fn number(
        &self,
        element: &ufbx::Element,
        name: &str,
        property: Property,
        value: impl Fn(f64) -> f64,
    ) -> Vec<Channel> {
        let value = |number: f64| DVec4::splat(value(numbers::length(number)));
        let rest = ufbx::find_prop(&element.props, name).map_or(DVec4::NAN, |own| value(own.value_vec4.x));
        let of_take = |(clip, take): (usize, &ufbx::BakedAnimRoot)| {
            let at = take.elements.binary_search_by_key(&element.element_id, |baked| baked.element_id).ok()?;
            let keys = &take.elements[at].props.iter().find(|own| own.name == name)?.keys;
            channel(clip, property, keys.iter().map(|key| (key.time, value(key.value.x))), rest)
        };
        self.0.iter().enumerate().filter_map(of_take).collect()
    }

    /// As a scale of 1 or 0.
    pub fn visibility(&self, node: &ufbx::Node) -> Vec<Channel> {
        let channels = self.number(&node.element, "Visibility", Property::Scale, |own| f64::from(own > 0.5));
        channels.into_iter().map(|channel| Channel { easing: Easing::Step, ..channel }).collect()
    }
}

/// `None` if it only repeats the value at rest. Exporters key everything in every take.
fn channel(clip: usize, property: Property, keys: impl Iterator<Item = (f64, DVec4)>, rest: DVec4) -> Option<Channel> {
    let keys = keys.map(|(time_s, value)| (numbers::time_s(time_s), value));
    Channel::new(clip, property, Easing::Linear, keys)
        .filter(|channel| channel.values.iter().any(|&value| value != rest))
}
