//! Checks one file or flag against the key table, and lays it over what is there.

use std::path::{Path, PathBuf};

use super::diagnostic::{Diagnostics, Mistake, Origin, excerpt};
use super::files::{self, INCLUDE, SourceFile};
use super::key::{Key, Kind, Presence, item_key};
use super::key_path::key;
use super::keys::ROOT;
use super::slot::{KeySlot, Value};
use super::unknown_key::unknown_key;
use super::yaml::{YamlContent, YamlNode};
use super::{literal, track_reader};

/// What has been laid into a document so far.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Of files, presets and flags.
    passes: u32,
    pub files: Vec<PathBuf>,
}

pub fn apply(
    slot: &mut KeySlot,
    history: &mut History,
    root: &YamlNode,
    source: &Origin,
    folder: &Path,
    diagnostics: &mut Diagnostics,
) {
    history.passes += 1;
    MergePass { number: history.passes, history, outer: Vec::new(), source, folder, is_tracking: false, diagnostics }
        .file(slot, root);
}

/// The application of one file or flag.
struct MergePass<'a> {
    number: u32,
    history: &'a mut History,
    /// The passes whose files include this one.
    outer: Vec<(u32, Origin)>,
    source: &'a Origin,
    folder: &'a Path,
    /// Values are tracks.
    is_tracking: bool,
    diagnostics: &'a mut Diagnostics,
}

impl MergePass<'_> {
    fn file(&mut self, slot: &mut KeySlot, root: &YamlNode) {
        let YamlContent::Map(entries) = &root.content else {
            return self.refuse(root, "", root.is_not("keys with their values, as in `time_of_day: \"17:45\"`"));
        };
        let (mut tracks, mut plain) = (Vec::new(), Vec::new());
        for (path, node) in entries {
            match path.strip_prefix("tracks.") {
                Some(path) => tracks.push((path, node)),
                None if path != "tracks" => plain.push((path.as_str(), node)),
                None => match &node.content {
                    YamlContent::Map(more) => tracks.extend(more.iter().map(|(path, node)| (path.as_str(), node))),
                    YamlContent::Empty => {}
                    _ => {
                        self.refuse(node, path, node.is_not("a track for each key, as in `cloud_phase: {1: 0, 9: 60}`"))
                    }
                },
            }
        }
        plain.sort_by_key(|(path, _)| *path != INCLUDE);
        // Tracks go last: they win over the file's own values, and may drive the items of its lists.
        for (entries, is_tracking, label) in [(plain, false, ""), (tracks, true, "tracks")] {
            self.is_tracking = is_tracking;
            for (path, node) in entries {
                self.entry(&ROOT, slot, label, path, node);
            }
        }
    }

    /// Lays the presets that `node` names into `slot`. The file's own keys win over them.
    fn include(&mut self, key: &Key, slot: &mut KeySlot, label: &str, node: &YamlNode) {
        let names = if let YamlContent::List(names) = &node.content { &names[..] } else { std::slice::from_ref(node) };
        let (origin, outer) =
            (self.source.at(node.line), [&self.outer[..], &[(self.number, self.source.clone())]].concat());
        for name in names {
            let open = outer.iter().map(|(_, origin)| origin);
            let path = files::preset(name, self.folder, open, self.history.passes);
            let path = self.diagnostics.check(&origin, &joined(label, INCLUDE), path);
            self.history.passes += 1;
            let Some(mut chain) = path.and_then(|path| files::chain(&path, self.diagnostics)) else {
                slot.is_refused = true;
                continue;
            };
            // A whole scene gives its part of that name, and any other file is the part itself.
            let part =
                |source: &SourceFile| label.split('.').try_fold(&source.root, |node, name| node.get(name)).cloned();
            let is_part = !label.is_empty() && chain.iter().all(|source| part(source).is_none());
            if is_part
                && key!(["version", "scene", "camera"]).iter().any(|name| chain[0].root.get(name.as_str()).is_some())
            {
                let problem = format!("{} is a whole scene, with no {label}", chain[0].origin.source);
                self.refuse(
                    name,
                    label,
                    Mistake::new(problem, "name a file that has one, or that holds only its keys"),
                );
                continue;
            }
            for source in chain.drain(..).rev() {
                self.history.files.push(source.path.clone());
                self.history.passes += 1;
                let mut pass = MergePass {
                    number: self.history.passes,
                    history: self.history,
                    outer: outer.clone(),
                    source: &source.origin,
                    folder: &source.folder,
                    is_tracking: self.is_tracking,
                    diagnostics: self.diagnostics,
                };
                match part(&source) {
                    _ if label.is_empty() => pass.file(slot, &source.root),
                    Some(part) => pass.assign(key, slot, label, &part),
                    None if is_part => pass.assign(key, slot, label, &source.root),
                    None => {}
                }
            }
        }
    }

    fn refuse(&mut self, node: &YamlNode, label: &str, mistake: Mistake) {
        self.diagnostics.error(&self.source.at(node.line), label, mistake);
    }

    fn stamp(&self, slot: &mut KeySlot, node: &YamlNode) {
        (slot.origin, slot.pass) = (Some(self.source.at(node.line)), self.number);
    }

    /// Brings an absent section into being, with every key at its default.
    fn open(&self, keys: &'static [Key], slot: &mut KeySlot, node: &YamlNode) {
        *slot = KeySlot::section(keys);
        self.stamp(slot, node);
    }

    /// Gives `node` to the key at a dotted path below `slot`, which messages call `label`.
    fn entry(&mut self, key: &Key, slot: &mut KeySlot, label: &str, path: &str, node: &YamlNode) {
        let path = path.replace('[', ".").replace(']', "");
        self.descend(key, slot, label, &path.split('.').collect::<Vec<_>>(), node);
    }

    fn descend(&mut self, key: &Key, slot: &mut KeySlot, label: &str, path: &[&str], node: &YamlNode) {
        let [name, rest @ ..] = path else { return self.assign(key, slot, label, node) };
        if path == [INCLUDE] && matches!(key.kind, Kind::Section(_) | Kind::List(_)) {
            return self.include(key, slot, label, node);
        }
        if let (Kind::Section(keys), Value::Absent) = (key.kind, &slot.value) {
            if slot.pass == self.number {
                let mistake = Mistake::new(format!("{} is none in this file", key.name()), "remove one of the two");
                return self.refuse(node, &joined(label, name), mistake);
            }
            self.open(keys, slot, node);
        }
        let mistake = match (key.kind, &mut slot.value) {
            (_, Value::Section(keys, slots)) => match keys.iter().position(|key| key.name() == *name) {
                Some(index) => {
                    let label = joined(label, name);
                    self.descend(&keys[index], &mut slots[index], &label, rest, node);
                    return self.settle_rivals(keys, slots, index, &label, node);
                }
                None if self.diagnostics.is_full() => Mistake::new("there is no such key", "remove it"),
                None => {
                    slot.is_refused = true;
                    unknown_key(keys, label, path)
                }
            },
            (Kind::List(keys), value) => {
                let items = if let Value::List(items) = value { &mut items[..] } else { &mut [] };
                let (count, list) = (items.len(), label.trim_start_matches("tracks."));
                match name.parse::<usize>().ok().and_then(|index| items.get_mut(index)) {
                    Some(item) => {
                        return self.descend(&item_key(key, keys), item, &format!("{label}[{name}]"), rest, node);
                    }
                    None if count == 0 => Mistake::new("the list has no items", format!("give {list} first")),
                    None => Mistake::new(
                        format!("the list has no item `{}`", excerpt(name)),
                        format!("give a number from 0 to {}, as in {list}.0.{}", count - 1, keys[0].name()),
                    ),
                }
            }
            _ => Mistake::new(format!("{} has no parts", key.name()), "give its whole value"),
        };
        self.refuse(node, &joined(label, &path.join(".")), mistake);
    }

    /// Of two keys that say the same thing, the one from the later pass stays.
    fn settle_rivals(&mut self, keys: &[Key], slots: &mut [KeySlot], index: usize, label: &str, node: &YamlNode) {
        if !slots[index].has_value() || slots[index].pass != self.number {
            return;
        }
        for (rival, slot) in keys.iter().zip(slots).filter(|(rival, _)| rival.excludes(&keys[index])) {
            if slot.pass == self.number && slot.has_value() {
                let problem = format!("{} is given too, and says the same thing", rival.name());
                self.refuse(node, label, Mistake::new(problem, "keep one of them"));
            } else {
                *slot = KeySlot::default_of(rival);
            }
        }
    }

    fn assign(&mut self, key: &Key, slot: &mut KeySlot, label: &str, node: &YamlNode) {
        let is_group = matches!(key.kind, Kind::Section(_) | Kind::List(_));
        let value = match (key.kind, &node.content) {
            // Everything under it is commented out.
            (_, YamlContent::Empty) if is_group => return,
            (Kind::Section(keys), YamlContent::Map(entries)) => {
                if !slot.has_value() && slot.pass != self.number {
                    self.open(keys, slot, node);
                }
                slot.origin = Some(self.source.at(node.line));
                let (presets, own): (Vec<_>, Vec<_>) = entries.iter().partition(|(path, _)| path == INCLUDE);
                return presets
                    .into_iter()
                    .chain(own)
                    .for_each(|(path, node)| self.entry(key, slot, label, path, node));
            }
            (Kind::List(_), YamlContent::Map(entries)) if matches!(&entries[..], [(path, _)] if path == INCLUDE) => {
                return self.include(key, slot, label, &entries[0].1);
            }
            _ if self.outer.iter().any(|&(number, _)| number == slot.pass) => return,
            _ if self.is_tracking => self.track(key, slot, label, node),
            _ => {
                let value = self.value(key, slot, label, node);
                self.diagnostics.check(&self.source.at(node.line), label, value)
            }
        };
        slot.is_refused = value.is_none();
        if let Some(value) = value {
            slot.value = value;
            self.stamp(slot, node);
        }
    }

    fn track(&mut self, key: &Key, slot: &KeySlot, label: &str, node: &YamlNode) -> Option<Value> {
        let mistake = if !key.is_trackable() {
            Mistake::new("this key takes no track", "track a number, a vector or a colour that may change in a shot")
        } else if slot.pass == self.number && matches!(slot.value, Value::Track(_) | Value::SunTied(_)) {
            Mistake::new("given twice", "keep one of them")
        } else {
            return track_reader::read(key, node, self.source, label, self.diagnostics);
        };
        self.refuse(node, label, mistake);
        None
    }

    fn value(&mut self, key: &Key, slot: &KeySlot, label: &str, node: &YamlNode) -> Result<Value, Mistake> {
        let is_removable = matches!(key.kind, Kind::Section(_)) && key.presence != Presence::Always;
        match (key.kind, &node.content) {
            _ if slot.pass == self.number => Err(Mistake::new("given twice", "keep one of them")),
            _ if key.presence == Presence::Optional && literal::says(node, &["auto"]) => Ok(Value::Absent),
            _ if is_removable && literal::says_none(node) => Ok(Value::Absent),
            (Kind::Section(keys), _)
                if key.presence == Presence::Removable && literal::says(node, &["yes", "on", "true"]) =>
            {
                Ok(if slot.has_value() { slot.value.clone() } else { KeySlot::section(keys).value })
            }
            (Kind::Section(keys), _) => {
                let or_none = if is_removable { ", or none" } else { "" };
                Err(node.is_not(&format!("its keys, as in {{{}: …}}{or_none}", keys[0].name())))
            }
            (Kind::List(_), _) if literal::says_none(node) => Ok(Value::List(Vec::new())),
            (Kind::List(_), YamlContent::List(items)) if items.len() as f64 > key.max => {
                Err(Mistake::new(format!("there are {} items", items.len()), format!("use at most {}", key.max)))
            }
            (Kind::List(keys), YamlContent::List(items)) => {
                let read = |(index, item): (usize, &YamlNode)| {
                    let mut slot = KeySlot::section(keys);
                    let label = format!("{label}[{index}]");
                    match item.content {
                        YamlContent::Empty => {
                            self.refuse(item, &label, item.is_not("the item's keys, or remove its dash"))
                        }
                        _ => self.assign(&item_key(key, keys), &mut slot, &label, item),
                    }
                    slot
                };
                Ok(Value::List(items.iter().enumerate().map(read).collect()))
            }
            (Kind::List(keys), _) => {
                Err(node.is_not(&format!("a list, with a dash before each item: `- {{{}: …}}`", keys[0].name())))
            }
            (_, YamlContent::Map(_)) if key.is_trackable() => Err(Mistake::new(
                "this key takes a single value",
                "keyframes go under `tracks:`, by the key's dotted path",
            )),
            _ => literal::read(key, node, self.folder),
        }
    }
}

pub(super) fn joined(label: &str, name: &str) -> String {
    if label.is_empty() { name.into() } else { format!("{label}.{name}") }
}
