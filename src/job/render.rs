//! Renders a shot's frames to files, keeping those that are up to date if asked.

use super::shot::timed;
use super::{Destination, Event, JobError, Observer, Shot, check_writable, write};
use crate::cpu::Cancelled;
use crate::formats::{exr, png};

#[derive(Clone, Copy)]
pub struct RenderOptions {
    pub resume: bool,
    pub png: bool,
}

pub fn render(
    shot: &mut Shot,
    destination: &Destination,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    // Every kept frame is found first, so that the time left counts only real work.
    let mut to_render = Vec::new();
    let frames = shot.sequence.frames().to_vec();
    for &number in &frames {
        if !(options.resume && keep(shot, number, destination, options, observer)?) {
            to_render.push(number);
        }
    }
    if let Some(&first) = to_render.first() {
        shot.load_denoiser()?;
        check_writable(&destination.exr(first))?;
    }
    observer.event(Event::Planned { to_render: to_render.len(), kept: frames.len() - to_render.len() });

    for number in to_render {
        observer.event(Event::Started { frame: number });
        let frame = shot.evaluate(number);
        let metadata = shot.metadata(&frame);
        let film = shot.film(&metadata, observer)?;
        let path = destination.exr(number);
        timed(&mut shot.timings.write, || write(&path, exr::encode(&film, &metadata)))?;
        observer.event(Event::Wrote(&path));
        if options.png {
            let path = destination.png(number);
            timed(&mut shot.timings.write, || write(&path, png::encode_film(&film, &metadata.digest())))?;
            observer.event(Event::Wrote(&path));
        }
        observer.event(Event::Finished);
    }
    Ok(())
}

/// Whether the frame on disk is whole and current. If only its PNG is not, that is made again from the EXR's pixels.
fn keep(
    shot: &mut Shot,
    number: i32,
    destination: &Destination,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<bool, JobError> {
    if !observer.progress(0.0) {
        return Err(Cancelled.into());
    }
    let exr_path = destination.exr(number);
    if !exr_path.is_file() {
        return Ok(false);
    }
    let frame = shot.evaluate(number);
    let digest = shot.metadata(&frame).digest();
    let Some(film) = exr::read_if_current(&exr_path, &digest) else {
        return Ok(false);
    };
    let png_path = destination.png(number);
    if options.png && !png::is_current(&png_path, &digest) {
        timed(&mut shot.timings.write, || write(&png_path, png::encode_film(&film, &digest)))?;
        observer.event(Event::Wrote(&png_path));
    }
    Ok(true)
}
