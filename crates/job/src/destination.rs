//! Where a shot's frames go.

use std::path::{Path, PathBuf};

use welkin_formats::pattern::Pattern;
use welkin_scene::sequence::Sequence;

use crate::JobError;
use crate::files::{has_extension, is_folder};

/// Under the current folder.
pub const DEFAULT_FOLDER: &str = "out";

pub struct Destination {
    pattern: Pattern,
    /// The file of the shot, if it has one.
    pub(crate) shot: Option<PathBuf>,
    pub warning: Option<String>,
}

impl Destination {
    /// `stem` names the frames when the sequence gives no path, or only a folder.
    pub fn new(sequence: &Sequence, shot: Option<&Path>, stem: &str) -> Result<Self, JobError> {
        let shot = shot.map(PathBuf::from);
        let in_folder =
            |folder| Ok(Self { pattern: Pattern::numbered(folder, stem, "exr"), shot: shot.clone(), warning: None });
        let Some(path) = &sequence.output().pattern else {
            return in_folder(Path::new(DEFAULT_FOLDER));
        };
        let shown = path.display();
        if !has_extension(path, "exr") {
            if is_folder(path) {
                return in_folder(path);
            }
            return Err(JobError::Usage(format!(
                "the output `{shown}` does not end in .exr; name the frames, as in out/{stem}.####.exr, or end a \
                 folder with /. For pictures beside the frames, add --png or --jpeg"
            )));
        }

        let (pattern, count) = (Pattern::parse(path), sequence.frames().len());
        if pattern.digits().is_none() && count > 1 {
            return Err(JobError::Usage(format!(
                "all {count} frames would be written to `{shown}`; put #### in the file's name, as in {}",
                path.with_extension("####.exr").display()
            )));
        }
        let one_hash =
            pattern.digits() == Some(1) && path.file_name().is_some_and(|n| n.to_string_lossy().contains('#'));
        let warning = one_hash.then(|| format!("one # in `{shown}` is one digit, as in Nuke; for four, write ####"));
        Ok(Self { pattern, shot, warning })
    }

    pub fn exr(&self, frame: i32) -> PathBuf {
        self.pattern.path(frame)
    }

    pub fn deep(&self, frame: i32) -> PathBuf {
        self.pattern.tagged("deep").path(frame)
    }

    pub fn png(&self, frame: i32) -> PathBuf {
        self.exr(frame).with_extension("png")
    }

    pub fn jpeg(&self, frame: i32) -> PathBuf {
        self.exr(frame).with_extension("jpg")
    }
}
