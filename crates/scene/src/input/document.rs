//! The files and flags of a shot, each laid over the ones before it.

use std::path::{Path, PathBuf};

use super::diagnostic::{Diagnostics, Mistake, Origin};
use super::key_path::key;
use super::keys::ROOT;
use super::slot::KeySlot;
use super::track::{SunTiedTrack, Track};
use super::yaml::{self, YamlContent, YamlNode};
use super::{files, merge};

/// A value or a track for every key. A refused value leaves its default, so a document can always be evaluated.
#[derive(Clone, Debug)]
pub struct Document {
    root: KeySlot,
    history: merge::History,
    is_whole: bool,
}

impl Default for Document {
    fn default() -> Self {
        Self { root: KeySlot::default_of(&ROOT), history: Default::default(), is_whole: true }
    }
}

impl Document {
    pub fn root(&self) -> &KeySlot {
        &self.root
    }

    /// The shot's own, its scenes and its presets.
    pub fn files(&self) -> &[PathBuf] {
        &self.history.files
    }

    /// False if a file could not be read, which leaves nothing to check the rest against.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Each track that is tied to the sun is replaced by what this makes of it.
    pub fn tie_to_sun(&mut self, mut on_frames: impl FnMut(&SunTiedTrack) -> Track) {
        self.root.tie_to_sun(&mut on_frames);
    }

    pub fn apply_file(&mut self, path: &Path, diagnostics: &mut Diagnostics) {
        match files::read(path, diagnostics) {
            Some(text) => self.apply_text(path, &text, diagnostics),
            None => self.is_whole = false,
        }
    }

    /// Applies the text as if it were the file at `path`.
    pub fn apply_text(&mut self, path: &Path, text: &str, diagnostics: &mut Diagnostics) {
        let mut chain = Vec::new();
        if files::follow(path, text, &mut chain, diagnostics).is_none() {
            self.is_whole = false;
        }
        for source in chain.iter().rev() {
            self.history.files.push(source.path.clone());
            self.apply(&source.root, &source.origin, &source.folder, diagnostics);
        }
    }

    /// Applies `dotted.key=YAML`.
    pub fn apply_set(&mut self, assignment: &str, diagnostics: &mut Diagnostics) {
        let origin = Origin::new("--set");
        let Some((path, text)) = assignment.split_once('=') else {
            let mistake = Mistake::new("there is no value", "write KEY=VALUE, as in weather.intensity=0.3");
            return diagnostics.error(&origin, assignment, mistake);
        };
        if path.trim() == key!("scene").as_str() {
            let mistake = Mistake::new("the scene is read before any flag", "name it in the file");
            return diagnostics.error(&origin, path.trim(), mistake);
        }
        if let Some(node) = yaml::parse_value(text, &origin, diagnostics) {
            self.apply_one(path.trim(), node, &origin, diagnostics);
        }
    }

    /// Applies a flag that stands for one key.
    pub fn apply_flag(&mut self, flag: &str, path: &str, text: &str, diagnostics: &mut Diagnostics) {
        self.apply_one(path, YamlNode::from_text(text), &Origin::new(flag), diagnostics);
    }

    fn apply_one(&mut self, path: &str, node: YamlNode, origin: &Origin, diagnostics: &mut Diagnostics) {
        let root = YamlNode::new(YamlContent::Map(vec![(path.into(), node)]));
        self.apply(&root, origin, Path::new(""), diagnostics);
    }

    fn apply(&mut self, root: &YamlNode, source: &Origin, folder: &Path, diagnostics: &mut Diagnostics) {
        merge::apply(&mut self.root, &mut self.history, root, source, folder, diagnostics);
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::super::key::Key;
    use super::super::key_type::section;
    use super::super::slot::KeyType;
    use super::super::track::Instant;
    use super::*;

    section!(Top {
        /// A list.
        rows: Vec<Row> = "[]", at_most(2);
    });

    section!(Row {
        /// A list in a list's item.
        spots: Vec<Spot> = "[]", at_most(2);
        /// Absent unless given.
        extra: Option<Spot>;
    });

    section!(Spot {
        /// On the ground.
        position_m: DVec2 = "[0, 0]", range(-1e4, 1e4);
    });

    const SCENE: &str = "rows:\n  - spots:\n      - {}\n      - position_m: [1 km, 2]\n";

    /// The first row on frame 5, once a scene, a sequence and each `--set` are applied.
    fn row(sequence: &str, set: &[&str]) -> Result<Row, String> {
        let root = KeySlot::default_of(&Key::new("", "", Top::KIND, Top::PRESENCE));
        let (mut document, mut diagnostics) = (Document { root, ..Document::default() }, Diagnostics::default());
        document.apply_text(Path::new("scene.yaml"), SCENE, &mut diagnostics);
        document.apply_text(Path::new("shot.yaml"), sequence, &mut diagnostics);
        set.iter().for_each(|assignment| document.apply_set(assignment, &mut diagnostics));
        diagnostics.finish().map_err(|errors| errors.to_string())?;
        Ok(document.root().read::<Top>(Instant::of_frame(5)).rows.remove(0))
    }

    #[test]
    fn a_place_in_a_nested_list_takes_overrides_and_tracks() {
        let place = |sequence, set| row(sequence, set).unwrap().spots[1].position_m.to_array();
        assert_eq!(place("{}", &[]), [1000.0, 2.0]);
        assert_eq!(place("rows[0].spots[1].position_m: [3, 4]", &[]), [3.0, 4.0]);
        assert_eq!(place("{}", &["rows.0.spots.1.position_m=[5, 6]"]), [5.0, 6.0]);
        assert_eq!(place("tracks:\n  rows[0].spots[1].position_m: {0: [0, 0], 10: [2, -4]}", &[]), [1.0, -2.0]);
    }

    #[test]
    fn a_mistake_in_a_nested_list_names_its_whole_path() {
        for (sequence, message) in [
            ("rows.0.spots.1.position_m: [1, 2, 3]", "shot.yaml:1: rows[0].spots[1].position_m: a place on the"),
            ("rows.0.spots.1.position_m: [1, 2, 3]", "write [x, z], as in [1, 3]"),
            ("rows.0.spots.1.position_m: 7", "cannot read `7`; write [x, z]"),
            ("rows.0.spots.2.position_m: [1, 2]", "from 0 to 1, as in rows[0].spots.0.position_m"),
            ("rows.0.spots.0.positon_m: [1, 2]", "did you mean rows[0].spots[0].position_m?"),
            ("rows.0.spots: [{}, {}, {}]", "rows[0].spots: there are 3 items"),
        ] {
            let errors = row(sequence, &[]).err().unwrap();
            assert!(errors.contains(message), "{errors}");
        }
    }

    #[test]
    fn an_optional_section_is_absent_unless_given() {
        let extra = |sequence, set| row(sequence, set).unwrap().extra.map(|spot| spot.position_m.x);
        assert_eq!(extra("{}", &[]), None);
        assert_eq!(extra("rows.0.extra: {}", &[]), Some(0.0));
        assert_eq!(extra("rows: [{extra: {position_m: [1, 2]}}]", &[]), Some(1.0));
        assert_eq!(extra("{}", &["rows.0.extra.position_m=[1, 2]"]), Some(1.0));
        assert_eq!(extra("tracks: {rows.0.extra.position_m: {1: [3, 0]}}", &[]), Some(3.0));
        assert_eq!(extra("rows.0.extra: {}", &["rows.0.extra=none"]), None);
        assert_eq!(extra("rows.0.extra: {}", &["rows.0.extra=auto"]), None);
    }
}
