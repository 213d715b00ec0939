//! Images as a material's maps.

use std::path::Path;

use glam::{Vec3, Vec4};
use welkin_optics::material::decal::DecalImage;

use crate::error::ReadError;
use crate::raster::space::ImageSpace;
use crate::raster::{Raster, SizeLimit, saturated};

pub(crate) const LIMIT: SizeLimit = SizeLimit([16_384, 8192]);
/// The height of white over black in a bump map, as a share of the map's width: a centimetre, if it covers a metre.
const BUMP_HEIGHT: f32 = 0.01;

pub fn read(path: &Path, space: Option<ImageSpace>) -> Result<DecalImage, ReadError> {
    colour(&Raster::read(path, LIMIT)?, space, 1.0)
}

/// No channel is above `most`.
pub(crate) fn colour(raster: &Raster, space: Option<ImageSpace>, most: f32) -> Result<DecalImage, ReadError> {
    let space = raster.space(space)?;
    if space == ImageSpace::SRGB && !raster.is_float() {
        return Ok(data(raster.size, raster.values()));
    }
    let straight = |texel: Vec4| {
        let alpha = if raster.is_float() && texel.w > 0.0 { texel.w } else { 1.0 };
        (texel.truncate() / alpha).min(Vec3::splat(most)).extend(texel.w)
    };
    Ok(DecalImage::of_floats(raster.size, raster.colours(space)?.map(straight)))
}

/// Values from 0 to 1 that are not colours.
pub(crate) fn data(size: [usize; 2], values: impl Iterator<Item = Vec4>) -> DecalImage {
    DecalImage::of_bytes(size, values.map(|value| (saturated(value) * 255.0 + 0.5).to_array().map(|code| code as u8)))
}

/// Whether nearly all its pixels are, so that a JPEG's faint colours do not count.
pub(crate) fn is_grey(raster: &Raster) -> bool {
    const FAINT: f32 = 0.06;
    let coloured = raster.values().map(Vec4::truncate).filter(|rgb| rgb.max_element() - rgb.min_element() > FAINT);
    coloured.count() * 10 < raster.size[0] * raster.size[1]
}

/// A normal map with the slopes of a bump map, which repeats.
pub(crate) fn normals_of_heights([width, height]: [usize; 2], heights: &[f32]) -> DecalImage {
    let at = |x: usize, y: usize| heights[y % height * width + x % width] * BUMP_HEIGHT * width as f32;
    let normal = |x: usize, y: usize| {
        let (rightward, downward) = (at(x + 1, y) - at(x + width - 1, y), at(x, y + 1) - at(x, y + height - 1));
        (Vec3::new(-rightward, downward, 2.0).normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)
    };
    DecalImage::of_floats([width, height], (0..height).flat_map(|y| (0..width).map(move |x| normal(x, y))))
}
