//! The view transform of a shot's pictures: Welkin's own, or one of OpenColorIO's.

mod lut;
mod ocio;

use image::RgbImage;
use welkin_core::color::Space;
use welkin_formats::picture;
use welkin_frame::film::Film;
use welkin_scene::sequence::Output;

use crate::JobError;
pub use lut::ViewLut;
use ocio::Ocio;

pub struct View {
    space: Space,
    ocio: Option<Ocio>,
}

impl View {
    /// Tries OpenColorIO at once, so that a wrong name wastes no rendering.
    pub fn new(output: &Output) -> Result<Self, JobError> {
        let ocio = output.view.as_ref().map(|keys| Ocio::new(keys, output.space)).transpose()?;
        Ok(Self { space: output.space, ocio })
    }

    /// Of a finished film's beauty.
    pub(crate) fn picture(&self, film: &Film) -> Result<RgbImage, JobError> {
        let Some(ocio) = &self.ocio else { return Ok(picture::of_film(film, self.space)) };
        let width = film.window.width as usize;
        let shown = ocio.convert(&film.beauty(), width)?;
        Ok(picture::dithered(film.window, |x, y| shown[y as usize * width + x as usize].into()))
    }

    /// Of a picture, from that of its frame.
    pub(crate) fn digest(&self, frame_digest: String) -> String {
        frame_digest + self.ocio.as_ref().map_or("", |ocio| &ocio.fingerprint)
    }

    /// Any other display is taken to be video's.
    pub(crate) fn is_srgb(&self) -> bool {
        self.ocio.as_ref().is_none_or(|ocio| ocio.keys.display.to_lowercase().contains("srgb"))
    }

    /// For a window, which cannot wait for another program at each picture. `None` is Welkin's own transform.
    pub fn baked(&self) -> Result<Option<ViewLut>, JobError> {
        let bake = |ocio: &Ocio| {
            ViewLut::bake(|scene, width| {
                ocio.convert(&scene.iter().map(|&colour| self.space.matrix() * colour).collect::<Vec<_>>(), width)
            })
        };
        self.ocio.as_ref().map(bake).transpose()
    }
}
