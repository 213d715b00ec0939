//! The library's numbers as ours, rounded so that they are the same on every machine.

use glam::{DAffine3, DVec3, DVec4};

/// A sum may cancel to nearly nothing, so these round to even steps and not to significant digits.
const STEPS_PER_UNIT: f64 = (1 << 22) as f64;
const STEPS_PER_COSINE: f64 = (1 << 30) as f64;
const STEPS_PER_S: f64 = (1 << 26) as f64;

/// Adding zero drops its sign.
fn stepped(value: f64, steps: f64) -> f64 {
    if value.is_finite() { (value * steps).round() / steps + 0.0 } else { 0.0 }
}

pub fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub fn length(value: f64) -> f64 {
    stepped(value, STEPS_PER_UNIT)
}

pub fn time_s(time_s: f64) -> f64 {
    stepped(time_s, STEPS_PER_S)
}

pub fn factor(value: f64) -> f64 {
    f64::from(value as f32)
}

pub fn place(place: ufbx::Vec3) -> DVec3 {
    vector(place).map(length)
}

pub fn scale(scale: ufbx::Vec3) -> DVec3 {
    vector(scale).map(factor)
}

pub fn rotation(turn: ufbx::Quat) -> DVec4 {
    DVec4::new(turn.x, turn.y, turn.z, turn.w).map(|part| stepped(part, STEPS_PER_COSINE))
}

pub fn matrix(m: ufbx::Matrix) -> DAffine3 {
    let [x, y, z] = [[m.m00, m.m10, m.m20], [m.m01, m.m11, m.m21], [m.m02, m.m12, m.m22]]
        .map(|column| DVec3::from(column).map(|part| stepped(part, STEPS_PER_COSINE)));
    DAffine3::from_cols(x, y, z, DVec3::new(m.m03, m.m13, m.m23).map(length))
}
