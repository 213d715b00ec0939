//! Deep scanline files, after "OpenEXR File Layout". The `exr` crate writes their attributes, but not their pixels.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use exr::meta::attribute::{self, AttributeValue, BlockType, ChannelDescription, SampleType};
use exr::meta::magic_number;
use half::f16;
use rayon::prelude::*;
use welkin_frame::film::{DeepRow, DeepSample, Film};

use super::{Compression, Fault, Metadata, Storage, current_header, header};

/// Version 2, with the bit for deep data.
const VERSION: u32 = 2 | 1 << 11;
/// The length and the hash of all the chunks, which tell a whole file from a damaged one.
const CHECKSUM_ATTRIBUTE: &str = "welkin/checksum";
/// Higher levels take twice as long, and save a twentieth.
const DEFLATE_LEVEL: u8 = 1;

type Field = fn(&DeepSample) -> f32;

/// In the order of their names.
const CHANNELS: [(&str, Field); 6] = [
    ("A", |sample| sample.alpha),
    ("B", |sample| sample.rgb[2]),
    ("G", |sample| sample.rgb[1]),
    ("R", |sample| sample.rgb[0]),
    ("Z", |sample| sample.depths_m[0]),
    ("ZBack", |sample| sample.depths_m[1]),
];

pub fn encode(film: &Film, metadata: &Metadata) -> exr::error::Result<Vec<u8>> {
    // A sample behind thick cloud is brighter than its pixel.
    let fits = |row: &DeepRow| row.samples.iter().flat_map(|own| own.rgb).all(|value| value.abs() <= f16::MAX.to_f32());
    let half = metadata.storage(film.white_luminance).half && film.deep.par_iter().all(fits);
    let kind = |name: &str| if half && !name.starts_with('Z') { SampleType::F16 } else { SampleType::F32 };
    let channels = CHANNELS.map(|(name, _)| ChannelDescription::named(name, kind(name)));
    let mut header = header::build(film, channels.to_vec(), metadata, Storage { half, compression: Compression::Zip });
    let top = header.own_attributes.layer_position.y();
    let chunks: Vec<Vec<u8>> =
        film.deep.par_iter().enumerate().map(|(y, row)| chunk(top + y as i32, row, &channels)).collect();

    let mut hasher = blake3::Hasher::new();
    for chunk in &chunks {
        hasher.update(chunk);
    }
    let counts = film.deep.iter().flat_map(|row| row.ends.iter().zip([&0].into_iter().chain(&row.ends)));
    header.max_samples_per_pixel = counts.map(|(end, start)| (end - start) as usize).max();
    (header.deep_data_version, header.chunk_count) = (Some(1), chunks.len());
    header.compression = exr::prelude::Compression::ZIP1;
    header.own_attributes.layer_name = Some("deep".into());
    header.own_attributes.other.retain(|name, _| !name.bytes().starts_with(b"cryptomatte/"));
    let checksum = format!("{} {}", hasher.count(), hasher.finalize().to_hex());
    header.own_attributes.other.insert(CHECKSUM_ATTRIBUTE.into(), AttributeValue::Text(checksum.as_str().into()));

    // There is no `deepImageState`, although the samples are tidy: the official Python module refuses a file that has one.
    let mut attributes: Vec<_> = header.all_named_attributes().collect();
    attributes.sort_by_key(|attribute| attribute.0);
    let mut bytes = [magic_number::BYTES, VERSION.to_le_bytes()].concat();
    for (name, value) in attributes {
        let value = if name == b"type" { AttributeValue::BlockType(BlockType::DeepScanLine) } else { value };
        attribute::write(name, &value, &mut bytes)?;
    }
    bytes.push(0);
    let mut offset = bytes.len() + size_of::<u64>() * chunks.len();
    for chunk in &chunks {
        bytes.extend((offset as u64).to_le_bytes());
        offset += chunk.len();
    }
    bytes.reserve_exact(offset - bytes.len());
    chunks.into_iter().for_each(|chunk| bytes.extend(chunk));
    Ok(bytes)
}

fn chunk(y: i32, row: &DeepRow, channels: &[ChannelDescription]) -> Vec<u8> {
    let mut values = Vec::with_capacity(size_of_val(&row.samples[..]));
    for (channel, (_, value)) in channels.iter().zip(CHANNELS) {
        match channel.sample_type {
            SampleType::F16 => {
                values.extend(row.samples.iter().flat_map(|own| f16::from_f32(value(own)).to_le_bytes()))
            }
            _ => values.extend(row.samples.iter().flat_map(|own| value(own).to_le_bytes())),
        }
    }
    let (length, ends) = (values.len(), zipped(row.ends.iter().flat_map(|end| end.to_le_bytes()).collect()));
    let values = zipped(values);
    let sizes = [ends.len(), values.len(), length].map(|size| (size as u64).to_le_bytes());
    [&y.to_le_bytes(), sizes.as_flattened(), &ends, &values].concat()
}

/// The even bytes and then the odd, each less the one before, and deflated. What would grow stays as it is.
fn zipped(bytes: Vec<u8>) -> Vec<u8> {
    let mut last = 128;
    let reordered = bytes.iter().step_by(2).chain(bytes.iter().skip(1).step_by(2));
    let steps: Vec<u8> =
        reordered.map(|&byte| byte.wrapping_sub(std::mem::replace(&mut last, byte)).wrapping_add(128)).collect();
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&steps, DEFLATE_LEVEL);
    if packed.len() < bytes.len() { packed } else { bytes }
}

/// Whether the file has this metadata's digest, and all of its pixels.
pub fn check_current(path: &Path, metadata: &Metadata) -> Result<(), Fault> {
    let header = current_header(path, metadata)?;
    let is_whole = || {
        let AttributeValue::Text(text) = header.own_attributes.other.get(CHECKSUM_ATTRIBUTE.as_bytes())? else {
            return None;
        };
        let (text, mut file) = (text.to_string(), File::open(path).ok()?);
        let (length, hash) = text.split_once(' ')?;
        file.seek(SeekFrom::End(length.parse::<i64>().ok()?.checked_neg()?)).ok()?;
        (blake3::Hasher::new().update_reader(file).ok()?.finalize().to_hex().as_str() == hash).then_some(())
    };
    is_whole().ok_or(Fault::Broken)
}
