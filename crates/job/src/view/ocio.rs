//! OpenColorIO, through its own `ocioconvert`.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use exr::prelude::{Encoding, Image, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage};
use glam::Vec3;
use welkin_core::color::Space;
use welkin_formats::raster::{Raster, SizeLimit};
use welkin_scene::sequence::OcioView;

use crate::JobError;

const TOOL: &str = "ocioconvert";

pub struct Ocio {
    pub keys: OcioView,
    config: OsString,
    source: String,
    /// Of what it makes of some colours, which changes with the configuration.
    pub fingerprint: String,
}

/// In the ACES configurations since 1.2, in Blender's, and in the Color Interop Forum's list.
fn usual_names(space: Space) -> &'static [&'static str] {
    match space {
        Space::AcesCg => &["ACEScg", "lin_ap1_scene"],
        Space::Aces2065 => &["ACES2065-1", "lin_ap0", "lin_ap0_scene"],
        Space::Rec709 => &["lin_rec709", "lin_srgb", "lin_rec709_scene"],
    }
}

impl Ocio {
    pub fn new(keys: &OcioView, space: Space) -> Result<Self, JobError> {
        const LEVELS: [f32; 6] = [0.0, 0.01, 0.1, 0.5, 2.0, 16.0];

        let config = match &keys.config {
            Some(path) if path.starts_with("ocio:") => Some(path.into()),
            Some(path) => std::path::absolute(path).ok().map(Into::into),
            None => std::env::var_os("OCIO").filter(|name| !name.is_empty()),
        };
        let config = config.ok_or_else(|| {
            JobError::Usage("render.view has no config, and $OCIO is not set; give one, such as ocio://default".into())
        })?;
        let colours: Vec<Vec3> =
            (0..216).map(|at| [at, at / 6, at / 36].map(|level| LEVELS[level % 6]).into()).collect();
        let (mut ocio, mut first_error) =
            (Self { keys: keys.clone(), config, source: String::new(), fingerprint: String::new() }, None);
        for source in keys.source.as_deref().map_or(usual_names(space).into(), |name| vec![name]) {
            ocio.source = source.into();
            match ocio.convert(&colours, colours.len()) {
                Ok(shown) => {
                    let hash = blake3::hash(bytemuck::cast_slice(&shown));
                    return Ok(Self { fingerprint: format!("+{}", hash.to_hex()), ..ocio });
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.expect("a name was tried"))
    }

    /// From the source space to code values between 0 and 1.
    pub fn convert(&self, pixels: &[Vec3], width: usize) -> Result<Vec<Vec3>, JobError> {
        let (names, size) = ([&self.source, &self.keys.display, &self.keys.view], [width, pixels.len() / width]);
        if let Some(name) = names.iter().find(|name| name.starts_with('-')) {
            return Err(JobError::Usage(format!(
                "render.view: {TOOL} would take `{name}` for a flag; use another name"
            )));
        }
        let folder = tempfile::tempdir().map_err(|cause| JobError::writing(&std::env::temp_dir(), cause))?;
        let [scene, shown] = ["scene.exr", "shown.exr"].map(|name| folder.path().join(name));
        let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from(pixels[y * width + x]));
        let layer = Layer::new((size[0], size[1]), LayerAttributes::default(), Encoding::UNCOMPRESSED, channels);
        Image::from_layer(layer)
            .write()
            .non_parallel()
            .to_file(&scene)
            .map_err(|cause| JobError::writing(&scene, cause))?;

        let mut command = Command::new(TOOL);
        command.arg("--view").arg(&scene).arg(names[0]).arg(&shown).args(&names[1..]);
        let output = command.env("OCIO", &self.config).stdin(Stdio::null()).output().map_err(|error| {
            JobError::Unfinished(format!(
                "render.view needs OpenColorIO's {TOOL}, which cannot be run ({error}); install it, as with \
                 `pip install opencolorio`, or remove render.view"
            ))
        })?;
        if !output.status.success() || !shown.exists() {
            let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
            return Err(JobError::Usage(format!(
                "render.view: {TOOL} failed ({}); check its config, display, view and source, which `ociocheck` lists",
                said.split_whitespace().collect::<Vec<_>>().join(" ")
            )));
        }
        let raster = Raster::read(&shown, SizeLimit(size)).ok().filter(|raster| raster.size == size);
        let raster =
            raster.ok_or_else(|| JobError::Unfinished(format!("{TOOL} wrote no whole image; check its version")))?;
        Ok(raster.values().map(|pixel| pixel.truncate().max(Vec3::ZERO).min(Vec3::ONE)).collect())
    }
}
