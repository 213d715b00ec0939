//! One frame's pixels, kept with all that its files need.

use std::path::Path;

use super::{JobError, Observer, Shot, write};
use crate::film::Film;
use crate::formats::exr::{self, Delivery, Metadata};
use crate::formats::{picture, png};
use crate::frame::Frame;

pub struct Rendered {
    pub film: Film,
    frame: Frame,
    delivery: Delivery,
}

impl Rendered {
    pub fn new(shot: &mut Shot, frame: &Frame, observer: &dyn Observer) -> Result<Self, JobError> {
        shot.load_denoiser()?;
        let metadata = shot.metadata(frame);
        let film = shot.film(&metadata, observer)?;
        Ok(Self { film, frame: frame.clone(), delivery: metadata.delivery })
    }

    fn metadata(&self) -> Metadata<'_> {
        Metadata { frame: &self.frame, delivery: self.delivery.clone() }
    }

    pub fn write_exr(&self, path: &Path) -> Result<(), JobError> {
        write(path, exr::encode(&self.film, &self.metadata()))
    }

    pub fn write_png(&self, path: &Path) -> Result<(), JobError> {
        write(path, png::encode(&picture::of_film(&self.film, self.delivery.space), Some(&self.metadata().digest())))
    }
}
