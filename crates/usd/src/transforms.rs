//! A prim's stack of operations. Each that moves becomes a node, so that it is blended between samples as USD does it.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec4Swizzles};
use openusd::sdf::Value;
use openusd::usd::Prim;
use welkin_formats::{ReadError, quoted};
use welkin_frame::geometry::model::Node;
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};

use crate::attributes::{self, Sample, channel};
use crate::{Importer, Result};

/// Between two samples of an angle.
const MOST_QUARTER_TURNS: f64 = 4000.0;

impl Importer<'_> {
    /// Returns the last of its nodes.
    pub fn add_transform(&mut self, prim: &Prim, mut parent: usize) -> Result<usize> {
        let order = match attributes::value(&prim.attribute("xformOpOrder"))? {
            Some(Value::TokenVec(order)) => order,
            _ => Vec::new(),
        };
        let mut matrix = DAffine3::IDENTITY;
        for name in &order {
            if name.as_str() == "!resetXformStack!" {
                (parent, matrix) = (0, DAffine3::IDENTITY);
                continue;
            }
            let (name, is_inverse) = name.strip_prefix("!invert!").map_or((name.as_str(), false), |name| (name, true));
            let samples = self.samples(&prim.attribute(name))?;
            if samples.is_empty() {
                continue;
            }
            for node in operation(name, &samples, is_inverse)? {
                if node.channels.is_empty() {
                    let turn = DQuat::from_vec4(node.rotation.normalize_or(DVec4::W));
                    matrix *=
                        node.matrix * DAffine3::from_scale_rotation_translation(node.scale, turn, node.translation);
                    continue;
                }
                self.spend(node.channels.iter().map(|channel| channel.values.len()).sum())?;
                if matrix != DAffine3::IDENTITY {
                    let matrix = std::mem::take(&mut matrix);
                    parent = self.push(Node { parent: Some(parent), matrix, ..Node::default() })?;
                }
                parent = self.push(Node { parent: Some(parent), ..node })?;
            }
        }
        self.push(Node { parent: Some(parent), matrix, ..Node::default() })
    }
}

/// From the outermost node to the innermost. There is at least one sample.
fn operation(name: &str, samples: &[Sample], is_inverse: bool) -> Result<Vec<Node>> {
    let kind = name.split(':').nth(1).unwrap_or_default();
    let (verb, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    let axes: Vec<usize> = axes.chars().filter_map(|letter| "XYZ".find(letter)).collect();
    let vector = |numbers: &[DVec4], others: f64| match axes[..] {
        [axis] => DVec4::from([0, 1, 2, 3].map(|own| if own == axis { numbers[0].x } else { others })),
        _ => numbers[0],
    };
    let keyed = |property, value: &dyn Fn(&[DVec4]) -> DVec4| {
        (
            value(&samples[0].1),
            Node { channels: channel(property, samples, value).into_iter().collect(), ..Node::default() },
        )
    };
    let sign = if is_inverse { -1.0 } else { 1.0 };
    Ok(match verb {
        "translate" => {
            let (first, node) = keyed(Property::Translation, &|numbers| vector(numbers, 0.0) * sign);
            vec![Node { translation: first.xyz(), ..node }]
        }
        "scale" => {
            let scale = |numbers: &[DVec4]| vector(numbers, 1.0).with_w(1.0);
            let (first, node) = keyed(Property::Scale, &|own| if is_inverse { scale(own).recip() } else { scale(own) });
            vec![Node { scale: first.xyz(), ..node }]
        }
        "orient" => {
            let (rotation, node) = keyed(Property::Rotation, &|numbers| numbers[0] * DVec4::splat(sign).with_w(1.0));
            vec![Node { rotation, ..node }]
        }
        "rotate" if !axes.is_empty() => {
            let angle =
                |numbers: &[DVec4], axis: usize| numbers[0][if axes.len() == 1 { 0 } else { axis }].to_radians();
            let turn = |&axis: &usize| turning(DVec3::AXES[axis] * sign, samples, |numbers| angle(numbers, axis));
            // The first axis that is named is applied first.
            if is_inverse { axes.iter().map(turn).collect() } else { axes.iter().rev().map(turn).collect() }
        }
        "transform" if samples.iter().all(|sample| sample.1.len() == 4) => {
            let matrix = |columns: &[DVec4]| {
                let matrix = DMat4::from_cols(columns[0], columns[1], columns[2], columns[3]);
                if is_inverse { matrix.inverse() } else { matrix }
            };
            let column = |column| channel(Property::Column(column), samples, |numbers| matrix(numbers).col(column));
            let channels = (0..4).filter_map(column).collect();
            vec![Node { matrix: DAffine3::from_mat4(matrix(&samples[0].1)), channels, ..Node::default() }]
        }
        _ => return Err(ReadError::broken(format!("the transform {} is not known", quoted(name)))),
    })
}

/// Quaternions blend the short way, so there is a key for each quarter turn.
fn turning(axis: DVec3, samples: &[Sample], radians: impl Fn(&[DVec4]) -> f64) -> Node {
    let rotation = |radians: f64| DVec4::from(DQuat::from_axis_angle(axis, radians));
    let between = |pair: &[Sample]| {
        let ([from_s, to_s], [from, to]) = ([pair[0].0, pair[1].0], [radians(&pair[0].1), radians(&pair[1].1)]);
        let steps = ((to - from).abs() / FRAC_PI_2).ceil().clamp(1.0, MOST_QUARTER_TURNS) as u32;
        let shares = (0..=steps).map(move |step| f64::from(step) / f64::from(steps));
        shares.map(move |share| (from_s * (1.0 - share) + to_s * share, rotation(from * (1.0 - share) + to * share)))
    };
    let channel = Channel::new(0, Property::Rotation, Easing::Linear, samples.windows(2).flat_map(between));
    Node { rotation: rotation(radians(&samples[0].1)), channels: channel.into_iter().collect(), ..Node::default() }
}
