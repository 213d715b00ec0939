//! Clips of keyframes, which drive the nodes of a model.

use std::sync::Arc;

use glam::{DQuat, DVec4};

/// The time in each of a model's clips, in seconds. A clip with none does not play.
#[derive(Clone, Default)]
pub struct Playback(pub Vec<Option<f64>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    /// Of a node's matrix.
    Column(usize),
    /// Of one morph target.
    Weight(usize),
    /// A [`super::ModelCamera`]'s vertical field of view, or its height if it is orthographic.
    Sight,
    /// Of a film camera.
    Setting(super::Setting),
    /// These two are a light's.
    Intensity,
    Colour,
}

impl Property {
    pub fn is_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale | Self::Column(_))
    }

    pub fn is_optical(self) -> bool {
        matches!(self, Self::Sight | Self::Setting(_))
    }

    pub fn is_weight(self) -> bool {
        matches!(self, Self::Weight(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Easing {
    Step,
    Linear,
    /// Each time has three values: the tangent in, the value, and the tangent out.
    Cubic,
}

/// One clip's keyframes for one property. The ends hold before and after them.
#[derive(Clone, Debug)]
pub struct Channel {
    pub clip: usize,
    pub property: Property,
    /// They rise, and there is at least one.
    pub times_s: Arc<[f64]>,
    pub values: Arc<[DVec4]>,
    pub easing: Easing,
}

pub(super) fn rotation(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

impl Channel {
    /// From times and values. `None` if there are none. A key that does not come after the last one is dropped.
    pub fn new(
        clip: usize,
        property: Property,
        easing: Easing,
        keys: impl IntoIterator<Item = (f64, DVec4)>,
    ) -> Option<Self> {
        let mut keys: Vec<_> = keys.into_iter().filter(|key| key.0.is_finite() && key.1.is_finite()).collect();
        keys.dedup_by(|next, last| next.0 <= last.0);
        let (times_s, values): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
        (!values.is_empty()).then(|| Self { clip, property, times_s: times_s.into(), values: values.into(), easing })
    }

    /// The times of its first and its last key.
    pub fn span_s(&self) -> [f64; 2] {
        [self.times_s[0], self.times_s[self.times_s.len() - 1]]
    }

    pub(super) fn at(&self, playback: &Playback) -> Option<DVec4> {
        let time_s = (*playback.0.get(self.clip)?)?;
        let value = |key: usize| self.values[if self.easing == Easing::Cubic { 3 * key + 1 } else { key }];
        // Files round their times to f32, and a step must not come a frame late for that.
        let next = self.times_s.partition_point(|&time| time as f32 <= time_s as f32);
        if next == 0 || next == self.times_s.len() {
            return Some(value(next.saturating_sub(1)));
        }
        let span_s = self.times_s[next] - self.times_s[next - 1];
        let (from, to, t) = (value(next - 1), value(next), ((time_s - self.times_s[next - 1]) / span_s).max(0.0));
        Some(match self.easing {
            Easing::Step => from,
            Easing::Linear if self.property == Property::Rotation => rotation(from).slerp(rotation(to), t).into(),
            Easing::Linear => from.lerp(to, t),
            Easing::Cubic => {
                let tangents = self.values[3 * next - 1] * (1.0 - t) - self.values[3 * next] * t;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + tangents * (t * (1.0 - t) * span_s)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(easing: Easing, times_s: &[f64], values: &[f64], time_s: f64) -> f64 {
        let values = values.iter().copied().map(DVec4::splat).collect();
        let channel = Channel { clip: 0, property: Property::Scale, times_s: times_s.into(), values, easing };
        channel.at(&Playback(vec![Some(time_s)])).unwrap().x
    }

    #[test]
    fn a_cubic_channel_follows_the_cubic_whose_tangents_it_has() {
        // t³ from 1 to 3.
        for (time_s, expected) in [(0.0, 1.0), (1.5, 3.375), (2.0, 8.0), (9.0, 27.0)] {
            let found = at(Easing::Cubic, &[1.0, 3.0], &[3.0, 1.0, 3.0, 27.0, 27.0, 27.0], time_s);
            assert!((found - expected).abs() < 1e-12, "at {time_s} s");
        }
    }

    #[test]
    fn a_step_falls_on_its_own_frame_however_its_time_was_rounded() {
        let frames: Vec<f64> = (1001..1100).map(f64::from).collect();
        let times_s: Vec<f64> = frames.iter().map(|frame| f64::from((frame / 24.0) as f32)).collect();
        assert!(frames.iter().all(|&frame| at(Easing::Step, &times_s, &frames, frame / 24.0) == frame));
    }
}
