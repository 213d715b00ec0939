//! OpenEXR frames: one scanline part with ZIP compression, whose bytes depend on the pixels and the header alone.

mod header;
mod range;

use std::io::Cursor;
use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{AttributeValue, SampleType};
use exr::prelude::{ReadChannels, ReadLayers};
use half::f16;
use rayon::prelude::*;

pub use self::header::{ACES_CG, Metadata};
pub use self::range::{round_to_half, zero_non_finite};
use crate::film::{Channel, Film, Window};

/// For half floats, the film must have been through [`round_to_half`].
pub fn encode(film: &Film, metadata: &Metadata) -> exr::error::Result<Vec<u8>> {
    let mut channels: Vec<&Channel> = film.channels.iter().collect();
    channels.sort_by_key(|channel| &channel.name);
    let sample_type = if metadata.half { SampleType::F16 } else { SampleType::F32 };
    let header = header::build(film, &channels, sample_type, metadata);

    // The block interface lets the compression run on our own pool, which `--threads` governs.
    let mut bytes = Vec::new();
    exr::block::write(Cursor::new(&mut bytes), vec![header].into(), true, |file, writer| {
        let compress = |(order, index)| {
            let block = UncompressedBlock::from_lines(&file.headers[0].channels, index, |line| {
                let start = line.location.position.y() * film.window.width as usize;
                let row = &channels[line.location.channel].values[start..];
                let written = match sample_type {
                    SampleType::F16 => line.write_samples(|x| f16::from_f32(row[x])),
                    _ => line.write_samples(|x| row[x]),
                };
                written.expect("a line has room for its own samples");
            });
            (order, block.compress_to_chunk(&file.headers))
        };
        let blocks: Vec<_> = file.enumerate_ordered_header_block_indices().collect();
        let chunks: Vec<_> = blocks.into_par_iter().map(compress).collect();
        chunks.into_iter().try_for_each(|(order, chunk)| writer.write_chunk(order, chunk?))
    })?;
    sort_attributes(&mut bytes);
    Ok(bytes)
}

/// The film in `path`, if that file carries `digest` and every one of its pixels decodes.
pub fn read_if_current(path: &Path, digest: &str) -> Option<Film> {
    // The header first: another program's file may be of any size.
    let headers = exr::meta::MetaData::read_from_file(path, true).ok()?.headers;
    let found = headers.first()?.own_attributes.other.get(header::DIGEST_ATTRIBUTE.as_bytes())?;
    if *found != AttributeValue::Text(digest.into()) {
        return None;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().pedantic().non_parallel().from_file(path).ok()?.layer_data;
    let corner = layer.attributes.layer_position;
    let (width, height) = (layer.size.width() as u32, layer.size.height() as u32);
    let channels = layer.channel_data.list.into_iter().map(|channel| Channel {
        name: channel.name.to_string(),
        values: channel.sample_data.values_as_f32().collect(),
    });
    Some(Film {
        window: Window { x: corner.x() as u32, y: corner.y() as u32, width, height },
        white_luminance: layer.attributes.white_luminance?,
        channels: channels.collect(),
    })
}

/// The `exr` crate writes custom attributes in hash order. Sorting keeps the header's length, and so every offset.
fn sort_attributes(file: &mut [u8]) {
    const MAGIC_AND_VERSION_BYTES: usize = 8;
    let header = &mut file[MAGIC_AND_VERSION_BYTES..];
    let mut attributes = Vec::new();
    let mut rest = &*header;
    // An attribute is a name and a type, each ending in a zero, then a u32 size and the value. A zero ends the list.
    while rest[0] != 0 {
        let size_at: usize = rest.split_inclusive(|&byte| byte == 0).take(2).map(<[u8]>::len).sum();
        let size = u32::from_le_bytes(std::array::from_fn(|byte| rest[size_at + byte]));
        let (attribute, next) = rest.split_at(size_at + 4 + size as usize);
        attributes.push(attribute);
        rest = next;
    }
    attributes.sort();
    let sorted = attributes.concat();
    header[..sorted.len()].copy_from_slice(&sorted);
}
