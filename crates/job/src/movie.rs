//! A shot's frames and its sound as a movie, through `ffmpeg`.

use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use welkin_formats::exr;
use welkin_scene::sequence::Sequence;

use crate::{
    Destination, Event, JobError, Observer, ShotRenderer, View, check_cancelled, check_writable, has_extension, weather,
};

const KINDS: [&str; 3] = ["mp4", "mov", "mkv"];

pub struct Movie {
    path: PathBuf,
    view: View,
}

impl Movie {
    /// Comes before any rendering, so that none is wasted.
    pub fn new(sequence: &Sequence, path: &Path) -> Result<Self, JobError> {
        if !KINDS.iter().any(|kind| has_extension(path, kind)) {
            return Err(JobError::Usage(format!(
                "a movie cannot be called {}; end it in .mp4, .mov or .mkv",
                path.display()
            )));
        }
        let encoders = Command::new("ffmpeg").arg("-encoders").output().map_err(|error| {
            JobError::Unfinished(format!("--movie needs ffmpeg, which cannot be run ({error}); install it, as with `apt install ffmpeg`, or use --png"))
        })?;
        if !String::from_utf8_lossy(&encoders.stdout).contains(" libx264 ") {
            return Err(JobError::Unfinished(
                "--movie needs an ffmpeg that has libx264; install one, or use --png".into(),
            ));
        }
        check_writable(sequence.inputs(), [path])?;
        Ok(Self { path: path.into(), view: View::new(sequence.output())? })
    }

    /// From the frames on disk. Each is held until the next, so the sound keeps in step if some are left out.
    pub fn write(
        &self,
        shot: &mut ShotRenderer,
        destination: &Destination,
        observer: &dyn Observer,
    ) -> Result<(), JobError> {
        let failed = |cause: io::Error| JobError::writing(&self.path, cause);
        let folder = std::path::absolute(&self.path).map_err(failed)?.with_file_name("");
        let scratch = tempfile::Builder::new().prefix(".welkin-").tempdir_in(folder).map_err(failed)?;
        weather::audio(shot, &scratch.path().join("sound.wav"), observer)?;
        let mut frames = shot.sequence.frames().to_vec();
        frames.sort_unstable();
        let (first, (numerator, denominator)) = (shot.evaluate(frames[0])?, shot.sequence.fps());
        let (window, [left, top], [width, height]) =
            (first.settings.window, first.settings.overscan, first.settings.display_size());
        // Along one axis: the length and the start of the window's part that is not overscan, or of all of it if none is.
        let inside = |start: u32, length: u32, display: Range<u32>| {
            let (from, to) = (start.max(display.start), (start + length).min(display.end));
            if from < to { (to - from, from - start) } else { (length, 0) }
        };
        let (across, down) =
            (inside(window.x, window.width, left..left + width), inside(window.y, window.height, top..top + height));
        let shown = format!("crop={}:{}:{}:{},", across.0, down.0, across.1, down.1);
        // Only plain words reach ffmpeg, which reads meaning into colons and percent signs.
        let name = format!("movie.{}", self.path.extension().unwrap_or_default().to_ascii_lowercase().display());
        let transfer = if self.view.is_srgb() { "iec61966-2-1" } else { "bt709" };
        // From 7.1, ffmpeg takes the colour tags from the frames, and ignores those given as flags.
        let words = format!(
            "-nostdin -loglevel error -f rawvideo -pix_fmt rgb24 -video_size {}x{} -framerate {numerator}/{denominator} -i pipe:0 -i sound.wav \
             -vf {shown}pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,setsar={},\
             setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc={transfer} \
             -c:v libx264 -crf 16 -c:a aac -b:a 256k {name}",
            window.width, window.height, first.camera.gate.pixel_aspect
        );
        let (mut command, mut log) = (Command::new("ffmpeg"), tempfile::tempfile_in(&scratch).map_err(failed)?);
        command.args(words.split(' ')).current_dir(&scratch).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut ffmpeg = command.stderr(log.try_clone().map_err(failed)?).spawn().map_err(failed)?;
        let mut pipe = ffmpeg.stdin.take().expect("it is piped");
        let fed = frames.iter().enumerate().try_for_each(|(at, &number)| {
            let (frame, path) = (shot.evaluate(number)?, destination.exr(number));
            let metadata = shot.metadata(&frame);
            let film = exr::read_if_current(&path, &metadata).map_err(|fault| {
                JobError::Unfinished(format!("{} is {}; render it again", path.display(), fault.name()))
            })?;
            let picture = self.view.picture(&film)?;
            (number..frames.get(at + 1).map_or(number + 1, |&next| next))
                .try_for_each(|_| pipe.write_all(&picture))
                .map_err(failed)?;
            check_cancelled(observer)
        });
        drop(pipe);
        if !ffmpeg.wait().map_err(failed)?.success()
            && !matches!(fed, Err(JobError::Cancelled(_) | JobError::Unfinished(_)))
        {
            let mut said = Vec::new();
            log.rewind().and_then(|()| log.read_to_end(&mut said)).map_err(failed)?;
            return Err(failed(io::Error::other(format!("ffmpeg failed: {}", String::from_utf8_lossy(&said).trim()))));
        }
        fed?;
        std::fs::rename(scratch.path().join(name), &self.path).map_err(failed)?;
        observer.event(Event::Wrote(&self.path));
        Ok(())
    }
}
