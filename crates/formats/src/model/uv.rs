//! Texture coordinates, and their transforms.

use glam::{Affine2, Vec2};

use crate::error::ReadError;

/// The place of a texture's set of coordinates among those that its material reads, to which a new one is added.
pub fn uv_set<T: PartialEq>(sets: &mut Vec<T>, set: T) -> Result<usize, ReadError> {
    let place = sets.iter().position(|own| *own == set).unwrap_or(sets.len());
    if place == 2 {
        return Err(ReadError::new("a material reads three sets of texture coordinates", "bake it down to two"));
    } else if place == sets.len() {
        sets.push(set);
    }
    Ok(place)
}

/// In OBJ, USD and FBX, v runs up the image. Ours runs down, as glTF's does.
pub fn flipped_uv(uv: Vec2) -> Vec2 {
    Some(Vec2::new(uv.x, 1.0 - uv.y)).filter(|uv| uv.is_finite()).unwrap_or_default()
}

/// A transform of such a file's, between coordinates that have been flipped.
pub fn flipped_transform(transform: Affine2) -> Result<Affine2, ReadError> {
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    checked_transform(flip * transform * flip)
}

pub(super) fn checked_transform(transform: Affine2) -> Result<Affine2, ReadError> {
    let is_in_range = transform.abs_diff_eq(Affine2::ZERO, 1e9);
    is_in_range.then_some(transform).ok_or_else(|| ReadError::broken("a texture's transform is out of range"))
}
