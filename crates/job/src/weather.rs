//! A shot's weather as files: its chart, its sound, and its state.

use std::io;
use std::path::Path;

use welkin_core::progress::Cancelled;
use welkin_formats::{atomic, png, wav};
use welkin_optics::material::weathering::RAIN;
use welkin_scene::sequence::Sequence;

use crate::audio::{self, Shelter};
use crate::plot::Chart;
use crate::{JobError, Observer, ShotRenderer, check_writable, has_extension, write, write_text};

/// A WAV file holds 4 GiB.
const LONGEST_SOUND_S: f64 = 4.0 * 3600.0;

pub fn plot(sequence: &Sequence, title: &str, in_fahrenheit: bool, path: &Path) -> Result<(), JobError> {
    if !has_extension(path, "png") && !has_extension(path, "svg") {
        return Err(JobError::Usage(format!("a chart cannot be called {}; end it in .png or .svg", path.display())));
    }
    let chart = Chart::new(sequence, title, in_fahrenheit);
    if has_extension(path, "svg") {
        write(sequence.inputs(), path, chart.svg().map(String::into_bytes))
    } else {
        write(sequence.inputs(), path, chart.picture().and_then(|picture| Ok(png::encode(&picture, None, true)?)))
    }
}

pub fn audio(
    ShotRenderer { sequence, renderer, .. }: &mut ShotRenderer,
    path: &Path,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    if !has_extension(path, "wav") {
        return Err(JobError::Usage(format!("the sound cannot be called {}; end it in .wav", path.display())));
    }
    if audio::length_s(sequence) > LONGEST_SOUND_S {
        return Err(JobError::Usage(
            "the frames last longer than the 4 hours that a WAV file holds; give fewer --frames".into(),
        ));
    }
    let first = sequence.span()[0];
    let files = sequence.surroundings(first.into()).mix.loops.into_iter().filter_map(|keys| keys.file);
    let read = |file: std::path::PathBuf| {
        wav::read(&file)
            .map_err(|error| JobError::Usage(format!("cannot read {}: {error}; {}", file.display(), wav::FIX)))
    };
    let (recordings, has_objects) = (files.map(read).collect::<Result<_, _>>()?, sequence.has_objects());
    check_writable(sequence.inputs(), [path])?;
    let shelter = |frame, ear_m| {
        let open = if has_objects { renderer.exposure(&sequence.frame(frame), ear_m).open } else { [1.0; 3] };
        Shelter { from_rain: 1.0 - open[RAIN], from_wind: 1.0 - open[2] }
    };
    let samples = audio::samples(sequence, recordings, shelter).enumerate();
    let samples = samples
        .take_while(|(at, _)| at % wav::RATE_HZ as usize != 0 || observer.progress(0.0))
        .map(|(_, sample)| sample);
    let written = atomic::write_with(path, |file| {
        wav::write(file, samples).map_err(io::Error::other)?;
        if observer.progress(1.0) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    });
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::Interrupted => Cancelled.into(),
        _ => JobError::writing(path, cause),
    })
}

pub fn export_state(sequence: &Sequence, path: &Path) -> Result<(), JobError> {
    let &[frame] = sequence.frames() else {
        return Err(JobError::Usage(format!(
            "a state is of one frame; give it, as in --frames {}",
            sequence.span()[1]
        )));
    };
    check_writable(sequence.inputs(), [path])?;
    write_text(sequence.inputs(), path, sequence.state_text(frame, atomic::folder_of(path)))
}
