//! Chooses the reader of a model by its file's name.

use std::path::Path;

use welkin_formats::model::ModelReader;
use welkin_formats::{ReadError, read_file};
use welkin_frame::geometry::model::Model;

pub fn read(path: &Path, reader: &mut ModelReader) -> Result<Model, ReadError> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("usd" | "usda" | "usdc" | "usdz") => welkin_usd::read(path, reader),
        Some("fbx") => welkin_fbx::decode(&read_file(path)?, path.parent().unwrap_or(path), reader),
        Some("abc") => Err(ReadError::new(
            "Alembic is not supported",
            "convert it with `usdcat IN.abc -o OUT.usdc`, or open it in Blender, Houdini or Maya and export USD",
        )),
        _ => reader.read(path),
    }
}
