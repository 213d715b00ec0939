//! The images of a USD or FBX file's materials.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use welkin_optics::material::decal::DecalImage;

use super::ModelReader;
use crate::decal::{self, LIMIT};
use crate::error::{ReadError, quoted};
use crate::raster::Raster;
use crate::raster::space::ImageSpace;

/// What an image's values are taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// No channel is above `most`. One that is raw is linear, whatever its file says.
    Colour { most: f32, is_raw: bool },
    /// One channel, times the first and plus the second.
    Scalar(usize, [f32; 2]),
    /// Its alpha if that varies, or else its red: as it is, or taken from 1.
    Opacity { is_inverted: bool },
    /// Times the first and plus the second, they run from −1 to 1.
    Normals([Vec4; 2]),
    /// Heights if it is grey, or else normals.
    Relief,
}

/// Decodes each image once for each use.
#[derive(Default)]
pub struct Pictures(HashMap<String, Vec<(Usage, Arc<DecalImage>)>>);

impl Pictures {
    pub fn get(
        &mut self,
        name: &str,
        usage: Usage,
        reader: &mut ModelReader,
        read: impl FnOnce(&mut ModelReader) -> Result<Vec<u8>, ReadError>,
    ) -> Result<Arc<DecalImage>, ReadError> {
        let known = self.0.entry(name.into()).or_default();
        if let Some((_, image)) = known.iter().find(|(own, _)| *own == usage) {
            return Ok(image.clone());
        }
        // One in a package is `PACKAGE[PATH]`.
        let file_name = name.trim_end_matches(']').rsplit(['/', '[']).next().unwrap_or(name);
        let raster = read(reader).and_then(|bytes| Raster::decode(&bytes, Path::new(file_name), LIMIT));
        let image = raster.and_then(|raster| image(&raster, usage, reader.space));
        let image = Arc::new(image.map_err(|error| error.within(quoted(file_name)))?);
        known.push((usage, image.clone()));
        Ok(image)
    }
}

fn image(raster: &Raster, usage: Usage, space: Option<ImageSpace>) -> Result<DecalImage, ReadError> {
    let data = |value: &dyn Fn(Vec4) -> Vec4| decal::data(raster.size, raster.values().map(value));
    Ok(match usage {
        Usage::Colour { most, is_raw } => decal::colour(raster, space.or(is_raw.then_some(ImageSpace::REC_709)), most)?,
        Usage::Scalar(channel, [scale, bias]) => data(&|pixel| Vec4::splat(pixel[channel] * scale + bias)),
        Usage::Opacity { .. } if raster.values().any(|pixel| pixel.w < 1.0) => data(&|pixel| Vec4::splat(pixel.w)),
        Usage::Opacity { is_inverted } => data(&|pixel| Vec4::splat(if is_inverted { 1.0 - pixel.x } else { pixel.x })),
        Usage::Normals([scale, bias]) => data(&|pixel| (pixel * scale + bias) * 0.5 + 0.5),
        Usage::Relief if decal::is_grey(raster) => {
            decal::normals_of_heights(raster.size, &raster.values().map(|pixel| pixel.x).collect::<Vec<_>>())
        }
        Usage::Relief => data(&|pixel| pixel),
    })
}
