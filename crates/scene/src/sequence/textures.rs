//! The lat-long pictures that a sequence names.

use welkin_formats::texture::{self, TextureFile};

use super::loaded::Loaded;
use super::section_check::SectionCheck;
use crate::input::{Diagnostics, Instant, KeySlot, key};

pub fn load(root: &KeySlot, diagnostics: &mut Diagnostics) -> Loaded<TextureFile> {
    let mut textures = Loaded::default();
    for [file, space_key] in [
        key!(["environment.file", "environment.color_space"]),
        key!(["stars.file", "stars.color_space"]),
        key!(["moon.texture", "moon.color_space"]),
    ] {
        let space = root.get(space_key).read(Instant::ANY);
        textures
            .load((file.as_str(), root.get(file)), space, diagnostics, |path, _| texture::read_latlong(path, space));
        if !root.get(file).has_value() {
            SectionCheck { path: String::new(), slot: root, diagnostics }.warn_unused(&[space_key], "without an image");
        }
    }
    textures
}
