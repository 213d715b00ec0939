//! glTF 2.0, as text or as a `.glb`, after Khronos's specification and those of its extensions.

mod accessors;
mod animations;
mod materials;
mod meshes;
mod nodes;
mod schema;

use std::borrow::Cow;
use std::cell::Cell;
use std::path::Path;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use welkin_frame::geometry::model::Model;

use super::{ModelReader, folder};
use crate::error::{ReadError, quoted};

/// Those that are read, and from `KHR_materials_variants` on those that change nothing in the default scene.
const EXTENSIONS: [&str; 17] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_materials_variants",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Exporters differ on padding.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

struct Gltf<'a> {
    root: schema::Root,
    buffers: Vec<Cow<'a, [u8]>>,
    folder: &'a Path,
    /// How many more numbers may be decoded. A small file can name the same bytes, or none, again and again.
    numbers_left: Cell<usize>,
}

pub fn decode(bytes: &[u8], folder: &Path, reader: &mut ModelReader) -> Result<Model, ReadError> {
    const NUMBERS_PER_BYTE: usize = 64;
    const SPARE_NUMBERS: usize = 1 << 26;

    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, &[][..]) };
    let json = encoding_rs::UTF_8.decode(json).0;
    // Some writers pad the text with zeros.
    let json = json.trim_end_matches('\0');
    let root: schema::Root = serde_json::from_str(json).map_err(|error| match serde_json::from_str(json) {
        Ok(schema::Versioned { asset }) if asset.version.starts_with('1') => first_version(),
        _ => ReadError::broken(error),
    })?;

    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    // A further lobe of a material refines a picture that is right without it.
    let needed = root.extensions_required.iter().filter(is_unknown).find(|name| !name.starts_with("KHR_materials_"));
    if let Some(name) = needed {
        return Err(ReadError::new(
            format!("it needs {}, which is not supported", quoted(name)),
            "export it without that",
        ));
    }
    for name in root.extensions_used.iter().chain(&root.extensions_required).filter(is_unknown) {
        reader.leave_out(format!("the extension {}", quoted(name)));
    }

    let load = |buffer: &schema::Buffer| match &buffer.uri {
        Some(uri) => fetch(uri, folder, reader).map(Cow::Owned),
        None => Ok(Cow::Borrowed(binary)),
    };
    let buffers = root.buffers.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    let numbers_left = SPARE_NUMBERS + NUMBERS_PER_BYTE * buffers.iter().map(|buffer| buffer.len()).max().unwrap_or(0);
    Gltf { root, buffers, folder, numbers_left: numbers_left.into() }.model(reader)
}

fn first_version() -> ReadError {
    ReadError::new("it is glTF 1.0, which is not supported", "export it as glTF 2.0")
}

/// The text and the binary buffer of a `.glb`.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8]), ReadError> {
    const HEADER_BYTES: usize = 12;
    if bytes.get(4) == Some(&1) {
        return Err(first_version());
    }
    let (mut rest, mut json, mut binary) = (bytes.get(HEADER_BYTES..).unwrap_or_default(), None, None);
    while let [a, b, c, d, _, _, _, _, tail @ ..] = rest
        && binary.is_none()
    {
        let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
        let (chunk, tail) = tail.split_at_checked(length).ok_or_else(|| ReadError::broken("it is cut short"))?;
        match &rest[4..8] {
            b"JSON" => json = Some(chunk),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
        rest = tail;
    }
    Ok((json.ok_or_else(|| ReadError::broken("it is cut short"))?, binary.unwrap_or_default()))
}

/// The bytes of a data URI, or of a file. Not every exporter escapes a file's name.
fn fetch(uri: &str, folder: &Path, reader: &mut ModelReader) -> Result<Vec<u8>, ReadError> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        return BASE64.decode(encoded).map_err(|error| ReadError::broken(error).within("its embedded data"));
    }
    let decoded = percent_encoding::percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy();
    let name = if folder::find(folder, &decoded).is_none() && folder.join(uri).is_file() { uri } else { &decoded };
    Ok(reader.open(folder, name).map_err(|error| error.within(quoted(name)))?.0)
}

/// An item of one of the file's lists, which `what` names.
fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, ReadError> {
    list.get(index).ok_or_else(|| ReadError::broken(format!("it names {what} {index}, which is not there")))
}
