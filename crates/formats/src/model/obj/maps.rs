//! The texture maps of an MTL file: options, and then the name of an image.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use welkin_optics::material::decal::{Decal, DecalImage, Wrap};

use crate::decal::{self, LIMIT};
use crate::error::{ReadError, quoted};
use crate::model::{ModelReader, folder};
use crate::raster::{Raster, luma};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Albedo,
    Emission,
    Scalar,
    /// Its alpha if that varies, or else its grey.
    Opacity,
    /// Heights if it is grey, or else normals.
    Relief,
}

pub struct Map {
    pub decal: Decal,
    pub path: PathBuf,
    pub bump_scale: f32,
    /// Whether it is the image's alpha.
    pub is_alpha: bool,
}

impl Map {
    /// Whether much of it is partly clear, as a curtain is and a leaf is not.
    pub fn is_soft(&self) -> bool {
        let image = &self.decal.image;
        let count = image.size[0] * image.size[1];
        4 * (0..count).filter(|&at| (0.1..0.9).contains(&image.texel(at).z)).count() > count
    }
}

/// What is done to an image's values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reading {
    usage: Usage,
    channel: Option<char>,
    /// The bits of the value of black, and of the gain.
    levels: [u32; 2],
}

struct Options {
    reading: Reading,
    offset: Vec2,
    scale: Vec2,
    bump_scale: f32,
    is_clamped: bool,
}

/// Reads each image once for each use.
#[derive(Default)]
pub struct Maps(HashMap<(PathBuf, Reading), (Arc<DecalImage>, bool)>);

impl Maps {
    /// `None` if there are only options.
    pub fn get(
        &mut self,
        text: &str,
        usage: Usage,
        folders: [&Path; 2],
        reader: &mut ModelReader,
    ) -> Result<Option<Map>, ReadError> {
        let (options, name) = options(text, usage, reader);
        if name.is_empty() {
            return Ok(None);
        }
        let folder = folders.into_iter().find(|folder| folder::find(folder, name).is_some()).unwrap_or(folders[0]);
        let key = (folder::find(folder, name).unwrap_or_default(), options.reading);
        if !self.0.contains_key(&key) {
            let read = reader.open(folder, name).and_then(|(bytes, path)| Raster::decode(&bytes, &path, LIMIT));
            let image = read.and_then(|raster| image(&raster, options.reading, reader));
            self.0.insert(key.clone(), image.map_err(|error| error.within(quoted(name)))?);
        }
        let (image, is_alpha) = self.0[&key].clone();
        // The file's v runs up the image, and ours down.
        let Options { offset, scale, bump_scale, is_clamped, .. } = options;
        let from_uv = Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        let wrap = [if is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2];
        let decal = Decal { from_uv, wrap, ..Decal::new(image) };
        Ok(Some(Map { decal, path: key.0, bump_scale, is_alpha }))
    }
}

/// Also returns whether it is of the alpha.
fn image(raster: &Raster, reading: Reading, reader: &ModelReader) -> Result<(Arc<DecalImage>, bool), ReadError> {
    let [base, gain] = reading.levels.map(f32::from_bits);
    let has_alpha = || raster.values().any(|pixel| pixel.w < 1.0);
    let channel = reading.channel.or_else(|| (reading.usage == Usage::Opacity && has_alpha()).then_some('m'));
    let scalar =
        |pixel: Vec4| base + gain * channel.and_then(|name| "rgbm".find(name)).map_or(luma(pixel), |at| pixel[at]);
    let most = if reading.usage == Usage::Albedo { 1.0 } else { f32::MAX };
    let image = match reading.usage {
        Usage::Albedo | Usage::Emission if [base, gain] == [0.0, 1.0] => decal::colour(raster, reader.space, most)?,
        Usage::Albedo | Usage::Emission => {
            let levelled = |own: Vec4| (base + gain * own).min(Vec4::splat(most)).with_w(own.w);
            DecalImage::of_floats(raster.size, raster.colours(raster.space(reader.space)?)?.map(levelled))
        }
        Usage::Scalar | Usage::Opacity => decal::data(raster.size, raster.values().map(scalar).map(Vec4::splat)),
        Usage::Relief if channel.is_some() || decal::is_grey(raster) => {
            decal::normals_of_heights(raster.size, &raster.values().map(scalar).collect::<Vec<_>>())
        }
        Usage::Relief => decal::data(raster.size, raster.values()),
    };
    Ok((image.into(), channel == Some('m')))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_ascii_start()))
}

/// Also returns the name. Options may follow it too, as 3ds Max writes them.
fn options<'a>(mut text: &'a str, usage: Usage, reader: &mut ModelReader) -> (Options, &'a str) {
    const NUMERIC: [(&str, usize); 7] =
        [("-o", 3), ("-s", 3), ("-t", 3), ("-mm", 2), ("-bm", 1), ("-boost", 1), ("-texres", 1)];
    const WORDED: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"];

    let reading = Reading { usage, channel: None, levels: [0.0, 1.0].map(f32::to_bits) };
    let mut options = Options { reading, offset: Vec2::ZERO, scale: Vec2::ONE, bump_scale: 1.0, is_clamped: false };
    let mut name = "";
    while !text.is_empty() {
        let (option, mut rest) = first_word(text);
        if let Some(&(_, most)) = NUMERIC.iter().find(|(own, _)| *own == option) {
            let mut numbers = Vec::new();
            while let Some(number) =
                first_word(rest).0.parse().ok().filter(|own: &f32| numbers.len() < most && own.abs() < 1e9)
            {
                numbers.push(number);
                rest = first_word(rest).1;
            }
            let number = |at: usize, usual: f32| numbers.get(at).copied().unwrap_or(usual);
            match option {
                "-o" => options.offset = Vec2::new(number(0, 0.0), number(1, 0.0)),
                "-s" => options.scale = Vec2::new(number(0, 1.0), number(1, 1.0)),
                "-mm" => options.reading.levels = [number(0, 0.0), number(1, 1.0)].map(f32::to_bits),
                "-bm" => options.bump_scale = number(0, 1.0),
                "-t" if numbers.iter().any(|&own| own != 0.0) => reader.leave_out("a map's turbulence, `-t`,"),
                _ => {}
            }
        } else if WORDED.contains(&option) {
            let value;
            (value, rest) = first_word(rest);
            match option {
                "-clamp" => options.is_clamped = value == "on",
                "-imfchan" => options.reading.channel = value.chars().next(),
                _ => {}
            }
        } else {
            let is_option = |word: &str| NUMERIC.iter().any(|(own, _)| *own == word) || WORDED.contains(&word);
            while !rest.is_empty() && !is_option(first_word(rest).0) {
                rest = first_word(rest).1;
            }
            name = text[..text.len() - rest.len()].trim_ascii_end().trim_matches('"');
        }
        text = rest;
    }
    (options, name)
}
