//! Lat-long pictures of the sky, the stars or the moon.

use std::path::Path;
use std::sync::Arc;

use welkin_core::texture::Texture;

use crate::error::ReadError;
use crate::raster::space::ImageSpace;
use crate::raster::{Raster, SizeLimit};

/// Such a lat-long takes 1.5 GiB.
const LIMIT: SizeLimit = SizeLimit([16_384, 8192]);
/// The share by which a width over a height may miss that of a layout.
const ASPECT_TOLERANCE: f32 = 0.02;

#[derive(Clone, Debug)]
pub struct TextureFile {
    pub texture: Arc<Texture>,
    /// The luminance of (1, 1, 1), if the file gives it.
    pub white_cd_m2: Option<f32>,
    /// If the file says.
    is_latlong: Option<bool>,
}

/// A picture of any shape. Its alpha is dropped.
pub fn read(path: &Path, space: Option<ImageSpace>) -> Result<TextureFile, ReadError> {
    let raster = Raster::read(path, LIMIT)?;
    let mut texels = Vec::with_capacity(raster.size[0] * raster.size[1]);
    texels.extend(raster.colours(raster.space(space)?)?.map(|colour| colour.truncate().to_array()));
    let Raster { size, white_cd_m2, is_latlong, .. } = raster;
    Ok(TextureFile { texture: Arc::new(Texture::new(size, texels)), white_cd_m2, is_latlong })
}

/// The same, but another layout of the sphere is refused.
pub fn read_latlong(path: &Path, space: Option<ImageSpace>) -> Result<TextureFile, ReadError> {
    let file = read(path, space)?;
    let [width, height] = file.texture.size();
    let layout = match file.is_latlong {
        Some(is_latlong) => (!is_latlong).then_some("a cube map"),
        None => other_layout(&file.texture),
    };
    let Some(layout) = layout else { return Ok(file) };
    let fix = "convert it to a whole equirectangular panorama or, if it is one, resize it to 2:1";
    Err(ReadError::new(format!("at {width}x{height} it looks like {layout}, and not a lat-long"), fix))
}

fn other_layout(texture: &Texture) -> Option<&'static str> {
    let [width, height] = texture.size();
    let aspect = width as f32 / height as f32;
    let is_near = |other: f32| (aspect / other - 1.0).abs() < ASPECT_TOLERANCE;
    let is_either_way = |other: f32| is_near(other) || is_near(other.recip());
    let is_even = |y: usize| (1..width).all(|x| texture.texel(x, y) == texture.texel(0, y));
    let is_black = |x: usize, y: usize| texture.texel(x, y).max_element() == 0.0;
    // A lat-long's top row is all one direction, so it cannot be black at its ends alone.
    let is_round = [0, height / 4, height / 2, height - 1].iter().all(|&y| is_black(0, y) && is_black(width - 1, y))
        && [height / 8, height / 2, height * 7 / 8].iter().all(|&y| !is_black(width / 2, y));
    if is_near(2.0) || (0..height).all(is_even) {
        None
    } else if is_either_way(4.0 / 3.0) {
        Some("a cube cross")
    } else if is_either_way(6.0) || is_either_way(1.5) {
        Some("the six faces of a cube")
    } else if is_near(1.0) || is_round {
        Some("a dome, a fisheye or a mirror ball")
    } else {
        (aspect > 2.5).then_some("one hemisphere, or a band round the horizon")
    }
}
