//! A huge frame as bands that are traced apart, which bounds each task's memory. Caches and metering see the whole view, so a
//! band has the frame's own pixels. They are graded once they are joined, so the file is that of a whole render.

use std::path::PathBuf;

use welkin_core::color::Space;
use welkin_formats::exr::{self, Compression, Delivery, Metadata};
use welkin_frame::Frame;
use welkin_frame::film::Film;

use crate::render::{checkpointed, deliver, fault, keep};
use crate::shot::traced_frame;
use crate::{Destination, Event, JobError, Observer, RenderOptions, Replacer, ShotRenderer, check_writable, write};

/// One of `count`, from 1 at the top.
#[derive(Clone, Copy)]
pub struct Band {
    pub number: u32,
    pub count: u32,
}

impl Band {
    fn path(self, destination: &Destination, frame: i32) -> PathBuf {
        let whole = destination.exr(frame);
        let name = format!("{}.{}-of-{}.exr", whole.file_stem().unwrap_or_default().display(), self.number, self.count);
        whole.with_file_name("bands").join(name)
    }

    /// Of all that must be traced.
    fn frame(self, whole: &Frame) -> Result<Frame, JobError> {
        let mut frame = traced_frame(whole);
        let window = &mut frame.settings.window;
        if self.count > window.height {
            return Err(JobError::Usage(format!(
                "{} rows cannot be split into {} bands; ask for fewer",
                window.height, self.count
            )));
        }
        *window = window.band(self.number - 1, self.count);
        Ok(frame)
    }
}

fn raw<'a>(shot: &ShotRenderer, frame: &'a Frame) -> Metadata<'a> {
    let usual = shot.metadata(frame).delivery;
    Metadata {
        frame,
        delivery: Delivery {
            half: Some(false),
            space: Space::AcesCg,
            compression: Compression::Zip,
            is_raw: true,
            ..usual
        },
    }
}

/// A frame that will cost as much as any one band of this one.
pub fn sample_band(whole: &Frame, count: u32) -> Result<Frame, JobError> {
    Band { number: 1, count }.frame(whole)
}

pub fn render_band(
    shot: &mut ShotRenderer,
    destination: &Destination,
    band: Band,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    // The frames that the bands are for must be free too.
    Replacer::new(&shot.sequence, destination, options)?;
    let (frames, inputs) = (shot.sequence.frames().to_vec(), &shot.sequence.inputs().clone());
    observer.event(Event::Planned { to_render: frames.len(), kept: 0 });
    for number in frames {
        observer.event(Event::Started { frame: number });
        let (whole, path) = (shot.evaluate(number)?, band.path(destination, number));
        let frame = band.frame(&whole)?;
        let metadata = raw(shot, &frame);
        let is_done =
            || exr::read_if_current(&path, &metadata).is_ok() || fault(destination, &shot.metadata(&whole)).is_none();
        if !(options.resume && is_done()) {
            check_writable(inputs, [&path])?;
            checkpointed(&path, &metadata, options, observer, |journal| {
                write(inputs, &path, exr::encode(&shot.traced(&frame, Some(journal), observer)?, &metadata))
            })?;
            observer.event(Event::Wrote(&path));
        }
        observer.event(Event::Finished);
    }
    Ok(())
}

/// Removes each frame's bands once it is written.
pub fn merge(
    shot: &mut ShotRenderer,
    destination: &Destination,
    count: u32,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    let replacer = Replacer::new(&shot.sequence, destination, options)?;
    shot.load_denoiser()?;
    let bands = || (1..=count).map(|number| Band { number, count });
    for number in shot.sequence.frames().to_vec() {
        if !keep(shot, number, &replacer, observer)? {
            let whole = shot.evaluate(number)?;
            let read = |band: Band| {
                let path = band.path(destination, number);
                exr::read_if_current(&path, &raw(shot, &band.frame(&whole)?)).map_err(|fault| {
                    JobError::Unfinished(format!(
                        "{} is {}; render it with --band {}/{count}",
                        path.display(),
                        fault.name(),
                        band.number
                    ))
                })
            };
            let (film, metadata) =
                (Film::of_bands(traced_frame(&whole).settings.window, bands().map(read))?, shot.metadata(&whole));
            let film = shot.finished(film, &metadata, observer)?;
            deliver(shot, &film, &metadata, &replacer, observer)?;
        }
        for path in bands().map(|band| band.path(destination, number)) {
            // What cannot be removed does no harm, and the folder stays for as long as it holds anything.
            drop((std::fs::remove_file(&path), path.parent().map(std::fs::remove_dir)));
        }
    }
    Ok(())
}
