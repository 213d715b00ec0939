//! OpenEXR frames: one scanline part, whose bytes depend on the pixels and the header alone.

pub mod deep;
mod header;
mod identify;
mod range;

use std::io::Cursor;
use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{AttributeValue, SampleType};
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers};
use half::f16;
use rayon::prelude::*;
use welkin_frame::film::{Channel, ChannelName, Film};

pub use self::header::{Compression, Delivery, Metadata, Storage};
pub use self::identify::{BOX_ATTRIBUTE, Occupant, identify, is_cut_short};
pub use self::range::{fit_range, zero_non_finite};

/// Compressed at once. All of a huge image's would double its memory.
const ROUND_BLOCKS: usize = 128;

/// Why a file cannot stand for a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Missing,
    /// It is of another shot, or of another version of this one.
    Stale,
    Broken,
}

impl Fault {
    pub fn name(self) -> &'static str {
        ["missing", "stale", "broken"][self as usize]
    }
}

/// The film must have been through [`fit_range`].
pub fn encode(film: &Film, metadata: &Metadata) -> exr::error::Result<Vec<u8>> {
    let storage = metadata.storage(film.white_luminance);
    let mut channels: Vec<_> =
        film.channels.iter().map(|channel| (metadata.describe(channel, storage), &channel.values)).collect();
    channels.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    let header = header::build(film, channels.iter().map(|channel| channel.0.clone()).collect(), metadata, storage);

    // The block interface lets the compression run on our own pool, which `--threads` governs.
    let mut bytes = Vec::new();
    exr::block::write(Cursor::new(&mut bytes), vec![header].into(), true, |file, writer| {
        let compress = |(order, index)| {
            let block = UncompressedBlock::from_lines(&file.headers[0].channels, index, |line| {
                let start = line.location.position.y() * film.window.width as usize;
                let (description, values) = &channels[line.location.channel];
                let row = &values[start..];
                let written = match description.sample_type {
                    SampleType::F16 => line.write_samples(|x| f16::from_f32(row[x])),
                    _ => line.write_samples(|x| row[x]),
                };
                written.expect("a line has room for its own samples");
            });
            (order, block.compress_to_chunk(&file.headers))
        };
        let blocks: Vec<_> = file.enumerate_ordered_header_block_indices().collect();
        for round in blocks.chunks(ROUND_BLOCKS) {
            let chunks: Vec<_> = round.par_iter().copied().map(compress).collect();
            chunks.into_iter().try_for_each(|(order, chunk)| writer.write_chunk(order, chunk?))?;
        }
        Ok(())
    })?;
    sort_attributes(&mut bytes);
    Ok(bytes)
}

/// The film in `path`, if that file has this metadata's digest and every one of its pixels decodes.
pub fn read_if_current(path: &Path, metadata: &Metadata) -> Result<Film, Fault> {
    current_header(path, metadata)?;
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader
        .first_valid_layer()
        .all_attributes()
        .pedantic()
        .non_parallel()
        .from_file(path)
        .map_err(|_| Fault::Broken)?
        .layer_data;
    let window = metadata.frame.settings.window;
    if (layer.size.width(), layer.size.height()) != (window.width as usize, window.height as usize) {
        return Err(Fault::Broken);
    }
    let channels = layer.channel_data.list.into_iter().map(|channel| {
        let name = ChannelName::parse(&channel.name.to_string())?;
        Some(Channel { name, values: channel.sample_data.values_as_f32().collect() })
    });
    Ok(Film {
        window,
        white_luminance: layer.attributes.white_luminance.ok_or(Fault::Broken)?,
        channels: channels.collect::<Option<_>>().ok_or(Fault::Broken)?,
        deep: Vec::new(),
    })
}

/// It is read before any pixel, as another program's file may be of any size.
fn current_header(path: &Path, metadata: &Metadata) -> Result<Header, Fault> {
    let unreadable = |_| if path.exists() { Fault::Broken } else { Fault::Missing };
    let headers = exr::meta::MetaData::read_from_file(path, true).map_err(unreadable)?.headers;
    let digest = AttributeValue::Text(metadata.digest().as_str().into());
    let is_current = |own: &Header| own.own_attributes.other.get(header::DIGEST_ATTRIBUTE.as_bytes()) == Some(&digest);
    headers.into_iter().next().filter(is_current).ok_or(Fault::Stale)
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
