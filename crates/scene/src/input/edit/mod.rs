//! Changes a file's text, and leaves its comments, its order and its spelling as they are.

mod keyframes;
#[cfg(test)]
mod tests;
mod tree;

use std::str::FromStr;

use yaml_edit::{Mapping, YamlFile};

use tree::{find, list_at, parse, put, take_out};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub path: String,
    /// They are taken out of the file.
    pub(super) rivals: Vec<String>,
    pub(super) change: Change,
}

/// Each text is YAML on one line.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Value(String),
    /// `inherited` is the track to start from, if this file has none.
    Keyframe {
        frame: i32,
        change: KeyframeChange,
        inherited: String,
    },
    /// To a list that has so many items.
    Append {
        item: String,
        items: usize,
    },
    Remove,
    /// Takes out these keys of the top level, with their tracks, and writes some lines at the end.
    Replace {
        names: Vec<String>,
        lines: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyframeChange {
    /// `None` removes it.
    Value(Option<String>),
    Frame(i32),
    /// `long` is the whole track in the long form, which alone has eases.
    Ease {
        word: &'static str,
        handles: Option<String>,
        long: String,
    },
}

/// Starts a new line for an item that has made a line of a flow collection too long.
fn wrap_before(text: &mut String, item: &str) {
    const WIDTH: usize = 110;

    let Some(place) = text.rfind(item).filter(|&place| text[..place].trim_end_matches(' ').ends_with(['[', ',']))
    else {
        return;
    };
    let mut lines = text[..place].rsplit('\n');
    if lines.clone().next().is_some_and(|line| line.len() + item.len() > WIDTH) {
        let opening = lines.find(|line| !line.trim_start().starts_with('{')).unwrap_or_default();
        let indent = " ".repeat(opening.len() - opening.trim_start_matches([' ', '-']).len() + 2);
        text.replace_range(text[..place].trim_end_matches(' ').len()..place, &format!("\n{indent}"));
    }
}

impl Edit {
    pub(crate) fn value(path: String, yaml: String) -> Self {
        Self { path, rivals: Vec::new(), change: Change::Value(yaml) }
    }

    pub(crate) fn append(path: String, item: String, items: usize) -> Self {
        Self { path, rivals: Vec::new(), change: Change::Append { item, items } }
    }

    /// Gives these keys of the top level what another file has for them, and leaves out those that it lacks. Each of its keys must
    /// start a line. Its comments are not taken.
    pub fn adopt(names: &[&str], other: &str) -> Self {
        let (mut lines, mut is_wanted) = (String::new(), false);
        for line in other.lines().map(|line| line.split(" #").next().unwrap_or(line)) {
            if !line.starts_with(' ') {
                is_wanted = line.split([':', '.']).next().is_some_and(|name| names.contains(&name));
            }
            if is_wanted && !line.trim().is_empty() {
                lines += &format!("{line}\n");
            }
        }
        let change = Change::Replace { names: names.iter().map(|&name| name.into()).collect(), lines };
        Self { path: names[0].into(), rivals: Vec::new(), change }
    }

    fn track(&self) -> String {
        format!("tracks.{}", self.path)
    }

    /// What a text says of this key and its track, without its spaces. If that changes, someone else has edited them.
    pub fn ground(&self, text: &str) -> Option<[Option<String>; 2]> {
        let root = YamlFile::from_str(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
            .ok()?
            .document()?
            .as_mapping()?;
        let said = |path: &str| Some(find(&root, path)?.entry.value_node()?.to_string().split_whitespace().collect());
        // A list's items are known only by their order.
        let list = matches!(self.change, Change::Remove).then(|| self.path.rsplit_once('.')).flatten();
        Some([said(list.map_or(&self.path, |list| list.0)), said(&self.track())])
    }

    pub fn apply(&self, text: &str) -> Result<String, String> {
        let bare = text.trim_start_matches('\u{feff}');
        let read = |text: &str| {
            YamlFile::from_str(text).map_err(|error| format!("the file cannot be changed from here: {error}"))
        };
        let file = read(&bare.replace("\r\n", "\n"))?;
        let comments = |file: &YamlFile| file.comments().map(|comment| comment.text().to_owned()).collect::<Vec<_>>();
        let (mut lost, root) = (comments(&file), file.document().and_then(|document| document.as_mapping()));
        self.change(&root.ok_or("the file holds no keys")?)?;
        let mut edited = file.to_string();
        if !edited.ends_with('\n') && matches!(self.change, Change::Replace { .. }) {
            edited.push('\n');
        }
        if let Change::Replace { lines, .. } = &self.change {
            edited += lines;
        }
        if let Change::Append { item, .. } = &self.change {
            wrap_before(&mut edited, item);
        }
        for kept in comments(&read(&edited)?) {
            lost.iter().position(|comment| *comment == kept).map(|place| lost.remove(place));
        }
        // The comments of what was taken out go above the key that held it.
        let top = self.path.split('.').next().unwrap_or_default();
        let place = edited.find(&format!("\n{top}:")).map_or(0, |place| place + 1);
        edited.insert_str(place, &lost.iter().map(|comment| format!("{comment}\n")).collect::<String>());
        Ok(text[..text.len() - bare.len()].to_owned()
            + &if bare.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
    }

    fn change(&self, root: &Mapping) -> Result<(), String> {
        for rival in &self.rivals {
            take_out(root, rival);
            take_out(root, &format!("tracks.{rival}"));
        }
        let elsewhere = || format!("{} is in another file; change it there", self.path);
        match &self.change {
            Change::Value(yaml) => {
                tree::take_out_all(root, &self.track());
                put(root, &self.path, yaml)
            }
            Change::Keyframe { frame, change, inherited } => {
                if find(root, &self.track()).is_none() {
                    if root.get("tracks").is_none() {
                        root.set("tracks", Mapping::new_pending_block());
                    }
                    put(root, &self.track(), inherited)?;
                }
                let track = find(root, &self.track()).and_then(|place| place.entry.value_node());
                let track = track.ok_or_else(elsewhere)?;
                match (change, track.as_sequence()) {
                    (KeyframeChange::Value(value), _) => keyframes::set(&track, *frame, value.as_deref()),
                    (KeyframeChange::Frame(to), _) => keyframes::retime(&track, *frame, *to),
                    (KeyframeChange::Ease { word, handles, .. }, Some(long)) => {
                        keyframes::ease(long, *frame, word, handles.as_deref())
                    }
                    (KeyframeChange::Ease { long, .. }, None) => put(root, &self.track(), long),
                }
            }
            Change::Append { item, items: 0 } => put(root, &self.path, &format!("[{item}]")),
            Change::Append { item, .. } => {
                list_at(root, &self.path).ok_or_else(elsewhere)?.push(parse(item)?);
                Ok(())
            }
            Change::Replace { names, .. } => {
                for name in names {
                    tree::take_out_all(root, name);
                    tree::take_out_all(root, &format!("tracks.{name}"));
                }
                Ok(())
            }
            Change::Remove => {
                let (list, index) = self.path.rsplit_once('.').expect("an item is in a list");
                let (items, index) =
                    (list_at(root, list).ok_or_else(elsewhere)?, index.parse().expect("an item has a number"));
                tree::renumber(root, list, index);
                tree::renumber(root, &format!("tracks.{list}"), index);
                if items.len() == 1 {
                    put(root, list, "[]")
                } else {
                    items.remove(index).map(drop).ok_or_else(elsewhere)
                }
            }
        }
    }
}
