//! Renders a shot's frames to files, keeping those that are up to date if asked.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use welkin_formats::exr::{self, Fault, Metadata};
use welkin_formats::{jpeg, png};
use welkin_frame::film::Film;
use welkin_render::cpu::Journal;

use crate::checkpoint::Checkpoint;
use crate::shot::timed;
use crate::{
    Destination, Event, JobError, Observer, Replacer, ShotRenderer, check_cancelled, check_writable, sidecar, write,
    write_text,
};

#[derive(Clone, Copy)]
pub struct RenderOptions {
    pub resume: bool,
    /// Replaces any file but the shot's inputs.
    pub force: bool,
    pub png: bool,
    pub jpeg: bool,
    /// From this far into a frame, its tiles are kept.
    pub checkpoint_after: Duration,
}

pub fn render(
    shot: &mut ShotRenderer,
    destination: &Destination,
    options: RenderOptions,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    // Every kept frame is found first, so that the time left counts only real work.
    let mut to_render = Vec::new();
    let (frames, replacer) = (shot.sequence.frames().to_vec(), Replacer::new(&shot.sequence, destination, options)?);
    for &number in &frames {
        if !(options.resume && keep(shot, number, &replacer, observer)?) {
            to_render.push(number);
        }
    }
    if let Some(&first) = to_render.first() {
        shot.load_denoiser()?;
        check_writable(shot.sequence.inputs(), [destination.exr(first)])?;
    }
    observer.event(Event::Planned { to_render: to_render.len(), kept: frames.len() - to_render.len() });

    for number in to_render {
        observer.event(Event::Started { frame: number });
        let frame = shot.evaluate(number)?;
        let metadata = shot.metadata(&frame);
        checkpointed(&destination.exr(number), &metadata, options, observer, |journal| {
            let film = shot.film_with(&metadata, Some(journal), observer)?;
            deliver(shot, &film, &metadata, &replacer, observer)
        })?;
        observer.event(Event::Finished);
    }
    Ok(())
}

/// `work` makes the file at `path`. If it fails, its checkpoint stays.
pub(super) fn checkpointed(
    path: &Path,
    metadata: &Metadata,
    options: RenderOptions,
    observer: &dyn Observer,
    work: impl FnOnce(&dyn Journal) -> Result<(), JobError>,
) -> Result<(), JobError> {
    let checkpoint = Checkpoint::beside(path, metadata.digest(), options.resume, options.checkpoint_after);
    if checkpoint.tiles() > 0 {
        observer.event(Event::Resumed { tiles: checkpoint.tiles() });
    }
    work(&checkpoint)?;
    if let Some(error) = checkpoint.close() {
        observer.event(Event::Warning(&format!("frame {} had no checkpoints: {error}", metadata.frame.number)));
    }
    Ok(())
}

/// Writes a finished frame, and what goes beside it.
pub(super) fn deliver(
    shot: &mut ShotRenderer,
    film: &Film,
    metadata: &Metadata,
    replacer: &Replacer,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    let mut write = |path: PathBuf, encode: fn(&Film, &Metadata) -> ::exr::error::Result<Vec<u8>>| {
        timed(&mut shot.timings.write, || {
            let bytes = encode(film, metadata).map_err(|cause| JobError::writing(&path, cause))?;
            replacer.write(&path, metadata, &bytes, observer)
        })
        .map(|()| observer.event(Event::Wrote(&path)))
    };
    // The flat frame comes last, so whoever waits for it finds both.
    if metadata.frame.settings.is_deep() {
        write(replacer.destination.deep(metadata.frame.number), exr::deep::encode)?;
    }
    write(replacer.destination.exr(metadata.frame.number), exr::encode)?;
    write_companions(shot, film, metadata, replacer, observer)
}

/// Whether the frame on disk is whole and current. What goes beside it is made again if that is not.
pub(super) fn keep(
    shot: &mut ShotRenderer,
    number: i32,
    replacer: &Replacer,
    observer: &dyn Observer,
) -> Result<bool, JobError> {
    check_cancelled(observer)?;
    let path = replacer.destination.exr(number);
    if !path.is_file() {
        return Ok(false);
    }
    let frame = shot.evaluate(number)?;
    let metadata = shot.metadata(&frame);
    let Some(film) = replacer.current(&path, &metadata, exr::read_if_current, observer)? else { return Ok(false) };
    let deep = replacer.destination.deep(number);
    if frame.settings.is_deep() && replacer.current(&deep, &metadata, exr::deep::check_current, observer)?.is_none() {
        return Ok(false);
    }
    write_companions(shot, &film, &metadata, replacer, observer).map(|()| true)
}

/// The PNG, the JPEG and the sidecar, if they are asked for. A resumed run leaves one that is current as it is.
fn write_companions(
    shot: &mut ShotRenderer,
    film: &Film,
    metadata: &Metadata,
    Replacer { destination, options, view, .. }: &Replacer,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    let (number, digest, inputs) = (metadata.frame.number, metadata.digest(), &shot.sequence.inputs().clone());
    // These two carry no digest, so only their bytes can tell.
    let is_current = |path: &Path, bytes: &[u8]| options.resume && fs::read(path).is_ok_and(|old| old == bytes);
    if shot.sequence.output().has_sidecar {
        let (path, text) =
            (destination.exr(number).with_extension("json"), sidecar::text(shot, metadata, film.white_luminance));
        if !is_current(&path, text.as_bytes()) {
            write_text(inputs, &path, text)?;
            observer.event(Event::Wrote(&path));
        }
    }
    let Some(view) = view else { return Ok(()) };
    timed(&mut shot.timings.write, || {
        let (path, digest) = (destination.png(number), view.digest(digest));
        let wants_png = options.png && !(options.resume && png::is_current(&path, &digest));
        if !wants_png && !options.jpeg {
            return Ok(());
        }
        let picture = view.picture(film)?;
        if wants_png {
            write(inputs, &path, png::encode(&picture, Some(&digest), view.is_srgb()))?;
            observer.event(Event::Wrote(&path));
        }
        if options.jpeg {
            let (path, encoded) = (destination.jpeg(number), jpeg::encode(&picture));
            if !encoded.as_ref().is_ok_and(|bytes| is_current(&path, bytes)) {
                write(inputs, &path, encoded)?;
                observer.event(Event::Wrote(&path));
            }
        }
        Ok(())
    })
}

/// Of a frame's flat file, or else of its deep one.
pub(super) fn fault(destination: &Destination, metadata: &Metadata) -> Option<Fault> {
    let number = metadata.frame.number;
    let deep = || exr::deep::check_current(&destination.deep(number), metadata).err();
    exr::read_if_current(&destination.exr(number), metadata)
        .err()
        .or_else(|| metadata.frame.settings.is_deep().then(deep)?)
}

/// For each frame to render: `None` if it is done.
pub fn faults(shot: &mut ShotRenderer, destination: &Destination) -> Result<Vec<(i32, Option<Fault>)>, JobError> {
    let frames = shot.sequence.frames().to_vec();
    let of_frame = |number: i32| {
        let path = destination.exr(number);
        if !path.exists() {
            return Ok((number, Some(Fault::Missing)));
        }
        let frame = shot.evaluate(number)?;
        Ok((number, fault(destination, &shot.metadata(&frame))))
    };
    frames.into_iter().map(of_frame).collect()
}
