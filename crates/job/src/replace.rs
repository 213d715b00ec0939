//! Puts a frame in its place without losing what is there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use welkin_formats::exr::{self, Fault, Metadata, Occupant};
use welkin_formats::{atomic, png};
use welkin_frame::film::Layer;
use welkin_scene::sequence::Sequence;

use crate::files::{has_extension, refuse_input};
use crate::owner::Owner;
use crate::{Destination, Event, JobError, Observer, RenderOptions, View};

/// Beside the frames, for those that are set aside.
const KEPT_FOLDER: &str = "kept";
/// What may go beside a frame.
const COMPANIONS: [&str; 3] = ["png", "jpg", "json"];

/// Judges what is in the way of one shot's frames.
pub struct Replacer<'a> {
    pub(crate) destination: &'a Destination,
    owner: Owner,
    pub(crate) options: RenderOptions,
    /// The extensions of what goes beside each frame.
    companions: Vec<&'static str>,
    /// If a picture is among those.
    pub(crate) view: Option<View>,
}

fn refusal(path: &Path, reason: &str) -> JobError {
    JobError::Usage(format!("{} {reason}; give another --out, or add --force to replace it", path.display()))
}

/// For a map of the ground, which may replace only another.
pub fn check_map(path: &Path) -> Result<(), JobError> {
    let is_free = match exr::identify(path) {
        Occupant::Nothing | Occupant::Map => true,
        _ => has_extension(path, "png") && !png::is_frame(path),
    };
    if is_free { Ok(()) } else { Err(refusal(path, "is not one of Welkin's maps")) }
}

/// Where a file is set aside: `kept/NAME` for the first of that name, then `kept/2/NAME` and so on.
fn kept_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let (folder, name) = (path.with_file_name(KEPT_FOLDER), path.file_name().unwrap_or_default());
    [folder.join(name)].into_iter().chain((2..).map(move |number: u32| folder.join(number.to_string()).join(name)))
}

/// With its companions.
fn move_frame(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(atomic::folder_of(to))?;
    let present = COMPANIONS.into_iter().filter(|extension| from.with_extension(extension).is_file());
    for extension in present.filter(|extension| !png::is_foreign(&from.with_extension(extension))) {
        fs::rename(from.with_extension(extension), to.with_extension(extension))?;
    }
    fs::rename(from, to)
}

impl<'a> Replacer<'a> {
    /// Refuses before any work if one of the shot's frames, or what goes beside it, may not be written.
    pub fn new(sequence: &Sequence, destination: &'a Destination, options: RenderOptions) -> Result<Self, JobError> {
        let wanted = [options.png, options.jpeg, sequence.output().has_sidecar];
        let companions: Vec<_> = COMPANIONS.into_iter().zip(wanted).filter(|row| row.1).map(|row| row.0).collect();
        let is_deep = sequence.output().layers.iter().any(|layer| matches!(layer, Layer::Deep(_)));
        let deep = || sequence.frames().iter().filter(|_| is_deep).map(|&number| destination.deep(number));
        let frames = || sequence.frames().iter().map(|&number| destination.exr(number)).chain(deep());
        let beside = frames().flat_map(|path| companions.iter().map(move |extension| path.with_extension(extension)));
        frames().chain(beside).try_for_each(|path| refuse_input(sequence.inputs(), &path))?;
        let view = (options.png || options.jpeg).then(|| View::new(sequence.output())).transpose()?;
        let first = destination.exr(sequence.frames()[0]);
        let folder = atomic::folder_of(&first);
        let owner = fs::create_dir_all(folder).and_then(|()| Owner::new(destination.shot.as_deref(), folder));
        let owner = owner.map_err(|cause| JobError::writing(&first, cause))?;
        let replacer = Self { destination, owner, options, companions, view };
        frames().try_for_each(|path| replacer.occupant(&path).map(drop))?;
        Ok(replacer)
    }

    /// What is there, and whether it is recorded as this shot's, unless that may not be replaced.
    fn occupant(&self, path: &Path) -> Result<(Occupant, bool), JobError> {
        if self.options.force {
            return Ok((Occupant::Nothing, true));
        }
        let (occupant, recorded) = (exr::identify(path), Owner::read(path));
        let is_own = recorded.as_ref().is_some_and(|recorded| self.owner.is(recorded, atomic::folder_of(path)));
        match (&occupant, recorded) {
            (Occupant::Frame { .. }, Some(other)) if !is_own && !exr::is_cut_short(path) => {
                let shot = if other.shot.is_empty() {
                    "the demo".into()
                } else {
                    format!("{}, as seen from there", other.shot)
                };
                return Err(refusal(path, &format!("is a frame of another shot ({shot})")));
            }
            (Occupant::Map, _) => return Err(refusal(path, "is a map")),
            (Occupant::Foreign, _) => return Err(refusal(path, "was not written by Welkin")),
            (Occupant::Unreadable, _) if !is_own => return Err(refusal(path, "was not written by Welkin")),
            _ => {}
        }
        // Only a PNG says for itself whose it is. The others are known by their frame.
        let has_frame = is_own || matches!(occupant, Occupant::Frame { .. });
        for companion in self.companions.iter().map(|extension| path.with_extension(extension)) {
            let is_stray =
                !has_frame && !png::is_frame(&companion) && companion.metadata().is_ok_and(|file| file.len() > 0);
            if is_stray || png::is_foreign(&companion) {
                return Err(refusal(&companion, "was not written by Welkin"));
            }
        }
        Ok((occupant, is_own))
    }

    pub(crate) fn write(
        &self,
        path: &Path,
        metadata: &Metadata,
        bytes: &[u8],
        observer: &dyn Observer,
    ) -> Result<(), JobError> {
        let staged =
            atomic::stage(path, |file| file.write_all(bytes)).map_err(|cause| JobError::writing(path, cause))?;
        self.put(path, metadata, observer, || Ok(staged.persist(path).map(drop)?))
    }

    /// What `read` makes of the file, if it is current. If one that was set aside is, that is brought back.
    pub(crate) fn current<T>(
        &self,
        path: &Path,
        metadata: &Metadata,
        read: fn(&Path, &Metadata) -> Result<T, Fault>,
        observer: &dyn Observer,
    ) -> Result<Option<T>, JobError> {
        let kept = kept_paths(path).take_while(|kept| atomic::folder_of(kept).is_dir());
        let mut candidates = [path.into()].into_iter().chain(kept);
        let Some((found, from)) = candidates.find_map(|own| Some((read(&own, metadata).ok()?, own))) else {
            return Ok(None);
        };
        if from != path {
            self.put(path, metadata, observer, || move_frame(&from, path))?;
        }
        self.adopt(path);
        Ok(Some(found))
    }

    /// A frame that is kept by `--resume` becomes this shot's, if it was nobody's.
    fn adopt(&self, path: &Path) {
        if Owner::read(path).is_none() {
            let _the_folder_may_be_read_only = self.owner.write(path);
        }
    }

    fn put(
        &self,
        path: &Path,
        metadata: &Metadata,
        observer: &dyn Observer,
        rename: impl FnOnce() -> io::Result<()>,
    ) -> Result<(), JobError> {
        let failed = |cause| JobError::writing(path, cause);
        // Another shot may be writing here too. Where folders cannot be locked, that leaves a few milliseconds of doubt.
        let _lock = File::open(atomic::folder_of(path)).and_then(|folder| folder.lock().map(|()| folder));
        if let (Occupant::Frame { finish, digest, names_quality }, is_own) = self.occupant(path)? {
            // A frame that was copied here without its owner may be anyone's.
            let is_precious = metadata.finish().is_trial_of(finish) || names_quality && !is_own;
            if is_precious && digest != metadata.digest() && !exr::is_cut_short(path) {
                let kept = kept_paths(path).find(|kept| !kept.exists()).expect("they have no end");
                move_frame(path, &kept).map_err(failed)?;
                observer.event(Event::SetAside { from: path, to: &kept });
            }
        }
        if Owner::read(path).as_ref() != Some(&self.owner) {
            self.owner.write(path).map_err(failed)?;
        }
        rename().map_err(failed)
    }
}
