//! Renders a shot's frames to files, keeping those that are up to date if asked.

use std::cell::LazyCell;
use std::fs;

use super::shot::timed;
use super::{Destination, Event, JobError, Observer, Shot, check_writable, write};
use crate::cpu::Cancelled;
use crate::film::Film;
use crate::formats::{exr, jpeg, picture, png};

#[derive(Clone, Copy)]
pub struct RenderOptions {
    pub resume: bool,
    pub png: bool,
    pub jpeg: bool,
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
        let frame = shot.evaluate(number)?;
        let metadata = shot.metadata(&frame);
        let film = shot.film(&metadata, observer)?;
        let path = destination.exr(number);
        timed(&mut shot.timings.write, || write(&path, exr::encode(&film, &metadata)))?;
        observer.event(Event::Wrote(&path));
        let digest = metadata.digest();
        timed(&mut shot.timings.write, || write_pictures(&film, &digest, number, destination, options, observer))?;
        observer.event(Event::Finished);
    }
    Ok(())
}

/// Whether the frame on disk is whole and current. A picture that is not is made again from the EXR's pixels.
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
    let frame = shot.evaluate(number)?;
    let digest = shot.metadata(&frame).digest();
    let Some(film) = exr::read_if_current(&exr_path, &digest) else {
        return Ok(false);
    };
    timed(&mut shot.timings.write, || write_pictures(&film, &digest, number, destination, options, observer))?;
    Ok(true)
}

/// The PNG and the JPEG, if they are asked for. A resumed run leaves one that is current as it is.
fn write_pictures(
    film: &Film,
    digest: &str,
    number: i32,
    destination: &Destination,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    let picture = LazyCell::new(|| picture::of_film(film));
    let path = destination.png(number);
    if options.png && !(options.resume && png::is_current(&path, digest)) {
        write(&path, png::encode(&picture, Some(digest)))?;
        observer.event(Event::Wrote(&path));
    }
    if options.jpeg {
        // A JPEG carries no digest, so only its bytes can tell.
        let (path, encoded) = (destination.jpeg(number), jpeg::encode(&picture));
        if !(options.resume && encoded.as_ref().is_ok_and(|new| fs::read(&path).is_ok_and(|old| old == *new))) {
            write(&path, encoded)?;
            observer.event(Event::Wrote(&path));
        }
    }
    Ok(())
}
