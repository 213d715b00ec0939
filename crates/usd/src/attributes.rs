//! Attributes' values, whichever of USD's types holds them.

use glam::DVec4;
use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim, TimeCode};
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};

use crate::{Importer, Result, broken};

/// Any number, vector or quaternion, or array of them, padded with zeros. A matrix gives its four columns.
pub fn vectors(value: &Value) -> Vec<DVec4> {
    macro_rules! of {
        ($($one:ident $many:ident |$item:ident| [$($part:expr),+];)+) => {
            match value {
                $(
                    Value::$one($item) => vec![padded(&[$($part.into()),+])],
                    Value::$many(items) => items.iter().map(|$item| padded(&[$($part.into()),+])).collect(),
                )+
                // Its rows multiply row vectors.
                Value::Matrix4d(matrix) => matrix.0.chunks(4).map(DVec4::from_slice).collect(),
                _ => Vec::new(),
            }
        };
    }
    fn padded(parts: &[f64]) -> DVec4 {
        std::array::from_fn(|at| parts.get(at).copied().unwrap_or(0.0)).into()
    }
    of! {
        Bool BoolVec |v| [*v];
        Int IntVec |v| [*v];
        Int64 Int64Vec |v| [*v as f64];
        Half HalfVec |v| [*v];
        Float FloatVec |v| [*v];
        Double DoubleVec |v| [*v];
        Vec2h Vec2hVec |v| [v.x, v.y];
        Vec2f Vec2fVec |v| [v.x, v.y];
        Vec2d Vec2dVec |v| [v.x, v.y];
        Vec3h Vec3hVec |v| [v.x, v.y, v.z];
        Vec3f Vec3fVec |v| [v.x, v.y, v.z];
        Vec3d Vec3dVec |v| [v.x, v.y, v.z];
        Vec4h Vec4hVec |v| [v.x, v.y, v.z, v.w];
        Vec4f Vec4fVec |v| [v.x, v.y, v.z, v.w];
        Vec4d Vec4dVec |v| [v.x, v.y, v.z, v.w];
        Quath QuathVec |v| [v.x, v.y, v.z, v.w];
        Quatf QuatfVec |v| [v.x, v.y, v.z, v.w];
        Quatd QuatdVec |v| [v.x, v.y, v.z, v.w];
    }
}

pub fn text(value: Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.as_str().into()),
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// The time codes of its samples. Fewer than two mean that it stands still.
pub fn times(attribute: &Attribute) -> Result<Vec<f64>> {
    attribute.time_sample_times().map_err(broken)
}

pub fn value_at(attribute: &Attribute, time_code: Option<f64>) -> Result<Option<Value>> {
    attribute.get_at(time_code.map(TimeCode::new)).map_err(broken)
}

/// Its first sample, or else its default.
pub fn value(attribute: &Attribute) -> Result<Option<Value>> {
    value_at(attribute, times(attribute)?.first().copied())
}

/// Each gives the first value of a prim's attribute.
pub trait Attributes {
    fn vectors(&self, name: &str) -> Result<Vec<DVec4>>;
    fn text(&self, name: &str) -> Result<Option<String>>;

    fn number(&self, name: &str) -> Result<Option<f64>> {
        Ok(self.vectors(name)?.first().map(|vector| vector.x).filter(|number| number.is_finite()))
    }

    /// A negative one is past the end of any list.
    fn indices(&self, name: &str) -> Result<Vec<usize>> {
        Ok(self.vectors(name)?.iter().map(|index| index.x as i64 as usize).collect())
    }
}

impl Attributes for Prim {
    fn vectors(&self, name: &str) -> Result<Vec<DVec4>> {
        Ok(value(&self.attribute(name))?.as_ref().map(vectors).unwrap_or_default())
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        Ok(value(&self.attribute(name))?.and_then(text))
    }
}

/// A value, and its time in seconds.
pub type Sample = (f64, Vec<DVec4>);

impl Importer<'_> {
    /// One if it stands still, and none if it has no numbers.
    pub fn samples(&mut self, attribute: &Attribute) -> Result<Vec<Sample>> {
        let times = times(attribute)?;
        let default = times.is_empty().then_some(None);
        let mut samples = Vec::new();
        for time_code in times.into_iter().map(Some).chain(default) {
            let numbers = value_at(attribute, time_code)?.as_ref().map(vectors).unwrap_or_default();
            self.spend(if samples.is_empty() { 0 } else { numbers.len() })?;
            samples
                .extend((!numbers.is_empty()).then_some((time_code.unwrap_or(0.0) / self.time_codes_per_s, numbers)));
        }
        if samples.iter().all(|sample| sample.1 == samples[0].1) {
            samples.truncate(1);
        }
        Ok(samples)
    }
}

/// `None` unless the samples change.
pub fn channel(property: Property, samples: &[Sample], value: impl Fn(&[DVec4]) -> DVec4) -> Option<Channel> {
    let keys = samples.iter().filter(|_| samples.len() > 1).map(|(time_s, numbers)| (*time_s, value(numbers)));
    Channel::new(0, property, Easing::Linear, keys)
}
