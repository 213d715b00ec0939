//! The file, and the history of the changes to it. The window shows the text that saving would write.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use welkin_formats::atomic;
use welkin_scene::input::{Edit, read_text};
use welkin_scene::sequence::Overrides;

use crate::shot::{LoadedShot, Source};

/// What a window with no file starts from, and the stem of its name.
pub const NEW_SKY: &str = "\
version: 1
frames: 1-120
time_of_day: \"16:30\"
camera: {azimuth_deg: 220, elevation_deg: 18, fov_x_deg: 70}
clouds:
  - {type: cumulus, coverage: 0.25}
";
const NEW_STEM: &str = "sky";

/// One step to undo, with the text that it leaves.
struct Step {
    edits: Vec<Edit>,
    gesture: Option<u64>,
    text: String,
}

#[derive(Clone, Default)]
pub struct FileState {
    pub path: PathBuf,
    /// Whether it has never been saved.
    pub is_new: bool,
    pub is_changed: bool,
    pub can_undo: bool,
    pub can_redo: bool,
}

impl FileState {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or("".as_ref())
    }
}

pub struct EditedFile {
    pub path: PathBuf,
    overrides: Overrides,
    is_new: bool,
    /// The last that was read whole from the disk or written there, and the one before the first step.
    stored: String,
    first: String,
    steps: Vec<Step>,
    /// How many of them are done, and how many the stored text has.
    done: usize,
    saved: usize,
    /// A copy of the changed text, which outlives a crash.
    pub recovery: Option<PathBuf>,
    /// What has happened that the user must know.
    pub notices: Vec<String>,
}

/// `STEM.yaml`, or else `STEM_2.yaml` and so on.
fn free_name(stem: &Path) -> PathBuf {
    let name = |number: u32| {
        let mut name = stem.as_os_str().to_owned();
        name.push(if number > 1 { format!("_{number}.yaml") } else { ".yaml".into() });
        PathBuf::from(name)
    };
    (1..).map(name).find(|path| path.symlink_metadata().is_err()).expect("some name is free")
}

impl EditedFile {
    pub fn new(path: Option<&Path>, overrides: Overrides) -> Self {
        let (is_new, text) = (path.is_none(), if path.is_none() { NEW_SKY } else { "" });
        let path = path.map_or_else(|| free_name(NEW_STEM.as_ref()), Into::into);
        let left = Some(path.with_extension("unsaved.yaml")).filter(|left| left.exists());
        let notices = left
            .iter()
            .map(|left| format!("{} has changes from a window that did not close", left.display()))
            .collect();
        Self {
            path,
            overrides,
            is_new,
            stored: text.into(),
            first: text.into(),
            steps: Vec::new(),
            done: 0,
            saved: 0,
            recovery: None,
            notices,
        }
    }

    fn text(&self) -> &str {
        self.text_after(self.done)
    }

    fn text_after(&self, steps: usize) -> &str {
        self.steps[..steps].last().map_or(&self.first, |step| &step.text)
    }

    pub fn state(&self) -> FileState {
        let (is_changed, can_undo, can_redo) =
            (self.text() != self.stored, self.done > 0, self.done < self.steps.len());
        FileState { path: self.path.clone(), is_new: self.is_new, is_changed, can_undo, can_redo }
    }

    /// Those of one gesture, such as a drag, each take the place of the last.
    pub fn add(&mut self, edits: Vec<Edit>, gesture: Option<u64>) {
        let key = |edits: &[Edit]| edits.first().map(|edit| edit.path.clone());
        let is_same = |last: &Step| gesture.is_some() && last.gesture == gesture && key(&last.edits) == key(&edits);
        let kept = self.done - usize::from(self.steps[..self.done].last().is_some_and(is_same));
        match edits.iter().try_fold(self.text_after(kept).to_owned(), |text, edit| edit.apply(&text)) {
            Ok(text) if text == self.text() => {}
            Ok(text) => {
                self.steps.truncate(kept);
                self.steps.push(Step { edits, gesture, text });
                (self.done, self.saved) = (kept + 1, self.saved.min(kept));
            }
            Err(refusal) => self.notices.push(refusal),
        }
    }

    pub fn undo(&mut self) {
        self.done = self.done.saturating_sub(1);
    }

    pub fn redo(&mut self) {
        self.done = (self.done + 1).min(self.steps.len());
    }

    /// The history starts again from another text, with the steps that are not saved. Where someone else has changed a key that one
    /// of those changes, theirs stays.
    fn catch_up(&mut self, text: String) {
        if self.done < self.saved || self.text_after(self.saved) != self.stored {
            self.notices.push("the file has changed, so what was undone since it was saved is back".into());
        }
        let unsaved: Vec<Step> = self.steps.drain(..).take(self.done).skip(self.saved).collect();
        let before = std::mem::replace(&mut self.stored, text.clone());
        (self.first, self.done, self.saved) = (text, 0, 0);
        for Step { edits, .. } in unsaved {
            match edits
                .iter()
                .find(|edit| edit.ground(&self.stored).is_some_and(|now| edit.ground(&before) != Some(now)))
            {
                Some(edit) => {
                    self.notices.push(format!("{} was changed in the file too, and the file's value stays", edit.path))
                }
                None => self.add(edits, None),
            }
        }
    }

    fn source(&self, text: &str) -> Source {
        Source { path: self.path.clone(), overrides: self.overrides.clone(), text: text.into() }
    }

    /// Edits wait while the file itself is broken.
    pub fn load(&mut self) -> Result<Arc<LoadedShot>, String> {
        let unread = |error| format!("{}: cannot read the file: {error}; check the path", self.path.display());
        let text = if self.is_new { self.stored.clone() } else { read_text(&self.path).map_err(unread)? };
        if text != self.stored {
            let shot = LoadedShot::new(self.source(&text))?;
            self.catch_up(text);
            if self.done == 0 {
                return Ok(shot);
            }
        }
        LoadedShot::new(self.source(self.text()))
    }

    /// A text with an error in it is never written.
    pub fn save(&mut self) -> Result<(), String> {
        if self.is_new {
            self.path = free_name(NEW_STEM.as_ref());
        }
        let shown = self.path.display().to_string();
        let failed = |error: std::io::Error| format!("{shown} was not saved: {error}");
        // Any other encoding would not come back as it was.
        let raw = (!self.is_new).then(|| fs::read_to_string(&self.path)).transpose().map_err(failed)?;
        self.load().map_err(|_| format!("{shown} was not saved: mend the error first"))?;
        if let Some(raw) = raw {
            let path = self.path.canonicalize().map_err(failed)?;
            let permissions = fs::metadata(&path).map_err(failed)?.permissions();
            if permissions.readonly() {
                return Err(format!("{shown} was not saved: it is read-only"));
            }
            if fs::read_to_string(&path).map_err(failed)? != raw {
                return Err(format!("{shown} was not saved, as it has just changed: save again"));
            }
            let mark = &raw[..raw.len() - raw.trim_start_matches('\u{feff}').len()];
            atomic::write(&path, [mark, self.text()].concat().as_bytes())
                .and_then(|()| fs::set_permissions(&path, permissions))
        } else {
            atomic::write(&self.path, self.text().as_bytes())
        }
        .map_err(failed)?;
        (self.stored, self.saved, self.is_new) = (self.text().into(), self.done, false);
        Ok(())
    }

    /// Writes the copy if there are changes and they are wanted, and else removes it. A folder that takes no file gets none.
    pub fn update_recovery(&mut self, is_wanted: bool) {
        if is_wanted && self.state().is_changed {
            let path = self.recovery.take().unwrap_or_else(|| free_name(&self.path.with_extension("unsaved")));
            self.recovery = (atomic::write(&path, self.text().as_bytes()).is_ok() || path.exists()).then_some(path);
        } else if let Some(path) = self.recovery.take() {
            drop(fs::remove_file(path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_keeps_what_an_editor_wrote_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shot.yaml");
        fs::write(&path, "\u{feff}cloud_phase: 1 # Mine.\r\nweather: {intensity: 0.1}\r\n").unwrap();
        let mut edited = EditedFile::new(Some(&path), Overrides::default());
        let sequence = &edited.load().unwrap().sequence;
        edited.add(vec![sequence.controls().get("cloud_phase").set(1, &[2.0])], None);
        edited.add(vec![sequence.controls().get("weather.intensity").set(1, &[0.2])], None);

        fs::write(&path, "cloud_phase: [").unwrap();
        assert!(edited.save().unwrap_err().contains("mend the error") && edited.state().is_changed);
        assert_eq!(fs::read_to_string(&path).unwrap(), "cloud_phase: [");

        let theirs = "\u{feff}# New.\r\ncloud_phase: 1 # Mine.\r\nweather: {intensity: 0.9}\r\n";
        fs::write(&path, theirs).unwrap();
        edited.save().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), theirs.replace("phase: 1", "phase: 2"));
        assert!(matches!(&edited.notices[..], [notice] if notice.starts_with("weather.intensity was changed")));
    }

    #[test]
    fn a_drag_is_one_step_and_the_history_outlives_a_save_and_a_crash() {
        let folder = tempfile::tempdir().unwrap();
        let [path, left] = ["shot.yaml", "shot.unsaved.yaml"].map(|name| folder.path().join(name));
        fs::write(&path, "cloud_phase: 1\n").unwrap();
        let mut edited = EditedFile::new(Some(&path), Overrides::default());
        let shot = edited.load().unwrap();
        for (value, gesture) in [(2.0, 7), (3.0, 7), (4.0, 8)] {
            edited.add(vec![shot.sequence.controls().get("cloud_phase").set(1, &[value])], Some(gesture));
        }
        edited.save().unwrap();
        let steps = [
            EditedFile::undo,
            EditedFile::undo,
            EditedFile::undo,
            EditedFile::redo,
            EditedFile::redo,
            EditedFile::undo,
        ];
        for (step, value) in steps.into_iter().zip([3, 1, 1, 3, 4, 3]) {
            step(&mut edited);
            edited.update_recovery(true);
            assert_eq!((edited.text(), edited.state().is_changed), (&*format!("cloud_phase: {value}\n"), value != 4));
            assert_eq!(left.exists(), value != 4);
        }

        let mut next = EditedFile::new(Some(&path), Overrides::default());
        assert!(next.load().is_ok() && next.notices[0].contains("shot.unsaved.yaml"));
        next.add(vec![shot.sequence.controls().get("cloud_phase").set(1, &[9.0])], None);
        [true, false].into_iter().for_each(|is_wanted| next.update_recovery(is_wanted));
        assert_eq!(fs::read_to_string(left).unwrap(), "cloud_phase: 3\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
