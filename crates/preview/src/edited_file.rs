//! The file and the changes to it that are not yet saved. The window shows the text that saving would write.

use std::fs;
use std::path::{Path, PathBuf};

use welkin_formats::atomic;
use welkin_scene::input::{Edit, read_text};
use welkin_scene::sequence::{Overrides, Sequence};

pub struct EditedFile {
    pub path: PathBuf,
    overrides: Overrides,
    /// The last that was read whole from the disk.
    text: String,
    /// Each group is one step to undo.
    edits: Vec<Vec<Edit>>,
    /// What has happened that the user must know.
    pub notices: Vec<String>,
}

impl EditedFile {
    pub fn new(path: &Path, overrides: Overrides) -> Self {
        Self { path: path.into(), overrides, text: String::new(), edits: Vec::new(), notices: Vec::new() }
    }

    pub fn is_changed(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn add(&mut self, edits: Vec<Edit>) {
        let is_same_drag =
            |last: &mut Vec<Edit>| matches!((&last[..], &edits[..]), ([last], [edit]) if edit.replaces(last));
        self.edits.pop_if(is_same_drag);
        self.edits.push(edits);
    }

    pub fn undo(&mut self) {
        self.edits.pop();
    }

    /// Where someone else has changed a key that has an edit, theirs stays.
    fn catch_up(&mut self, text: String) {
        self.edits.retain(|edits| {
            let clash =
                edits.iter().find(|edit| edit.ground(&text).is_some_and(|now| edit.ground(&self.text) != Some(now)));
            self.notices.extend(
                clash.map(|edit| format!("{} was changed in the file too, and the file's value stays", edit.path)),
            );
            clash.is_none()
        });
        self.text = text;
    }

    /// The text with the edits, less those that cannot be made.
    fn edited(&mut self) -> String {
        let mut text = self.text.clone();
        self.edits.retain(|edits| match edits.iter().try_fold(text.clone(), |text, edit| edit.apply(&text)) {
            Ok(edited) => {
                text = edited;
                true
            }
            Err(refusal) => {
                self.notices.push(refusal);
                false
            }
        });
        text
    }

    fn parse(&self, text: &str) -> Result<Sequence, String> {
        Sequence::from_text(&self.path.to_string_lossy(), text, &self.overrides)
            .map(welkin_job::with_showers)
            .map_err(|errors| errors.to_string())
    }

    /// Edits wait while the file itself is broken.
    pub fn load(&mut self) -> Result<Sequence, String> {
        let text = read_text(&self.path)
            .map_err(|error| format!("{}: cannot read the file: {error}; check the path", self.path.display()))?;
        if text != self.text {
            let sequence = self.parse(&text)?;
            self.catch_up(text);
            if self.edits.is_empty() {
                return Ok(sequence);
            }
        }
        let text = self.edited();
        self.parse(&text)
    }

    /// A text with an error in it is never written.
    pub fn save(&mut self) -> Result<(), String> {
        let shown = self.path.display().to_string();
        let failed = |error: std::io::Error| format!("{shown} was not saved: {error}");
        let path = self.path.canonicalize().map_err(failed)?;
        // Any other encoding would not come back as it was.
        let raw = fs::read_to_string(&path).map_err(failed)?;
        self.load().map_err(|_| format!("{shown} was not saved: mend the error first"))?;
        let (text, permissions) = (self.edited(), fs::metadata(&path).map_err(failed)?.permissions());
        if permissions.readonly() {
            return Err(format!("{shown} was not saved: it is read-only"));
        }
        if fs::read_to_string(&path).map_err(failed)? != raw {
            return Err(format!("{shown} was not saved, as it has just changed: save again"));
        }
        let mark = &raw[..raw.len() - raw.trim_start_matches('\u{feff}').len()];
        atomic::write(&path, [mark, &text].concat().as_bytes())
            .and_then(|()| fs::set_permissions(&path, permissions))
            .map_err(failed)?;
        (self.text, self.edits) = (text, Vec::new());
        Ok(())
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
        let mut edited = EditedFile::new(&path, Overrides::default());
        let sequence = edited.load().unwrap();
        edited.add(vec![sequence.controls().get("cloud_phase").set(1, &[2.0])]);
        edited.add(vec![sequence.controls().get("weather.intensity").set(1, &[0.2])]);

        fs::write(&path, "cloud_phase: [").unwrap();
        assert!(edited.save().unwrap_err().contains("mend the error") && edited.is_changed());
        assert_eq!(fs::read_to_string(&path).unwrap(), "cloud_phase: [");

        let theirs = "\u{feff}# New.\r\ncloud_phase: 1 # Mine.\r\nweather: {intensity: 0.9}\r\n";
        fs::write(&path, theirs).unwrap();
        edited.save().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), theirs.replace("phase: 1", "phase: 2"));
        assert!(matches!(&edited.notices[..], [notice] if notice.starts_with("weather.intensity was changed")));
    }
}
