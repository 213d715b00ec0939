//! One frame's pixels, kept with all that its files need.

use std::path::Path;

use welkin_formats::exr::{self, Delivery, Metadata};
use welkin_formats::png;
use welkin_frame::Frame;
use welkin_frame::film::Film;
use welkin_scene::sequence::{Inputs, Output};

use crate::{JobError, Observer, ShotRenderer, View, write};

pub struct Rendered {
    pub film: Film,
    frame: Frame,
    delivery: Delivery,
    inputs: Inputs,
    output: Output,
}

impl Rendered {
    pub fn new(shot: &mut ShotRenderer, frame: &Frame, observer: &dyn Observer) -> Result<Self, JobError> {
        shot.load_denoiser()?;
        let metadata = shot.metadata(frame);
        let film = shot.film(&metadata, observer)?;
        Ok(Self {
            film,
            frame: frame.clone(),
            delivery: metadata.delivery,
            inputs: shot.sequence.inputs().clone(),
            output: shot.sequence.output().clone(),
        })
    }

    fn metadata(&self) -> Metadata<'_> {
        Metadata { frame: &self.frame, delivery: self.delivery.clone() }
    }

    pub fn write_exr(&self, path: &Path) -> Result<(), JobError> {
        if !self.film.deep.is_empty() {
            write(&self.inputs, &path.with_extension("deep.exr"), exr::deep::encode(&self.film, &self.metadata()))?;
        }
        write(&self.inputs, path, exr::encode(&self.film, &self.metadata()))
    }

    pub fn write_png(&self, path: &Path) -> Result<(), JobError> {
        let view = View::new(&self.output)?;
        let digest = view.digest(self.metadata().digest());
        write(&self.inputs, path, png::encode(&view.picture(&self.film)?, Some(&digest), view.is_srgb()))
    }
}
