//! A document's keys as a front end shows and changes them. Like all else, this derives from the key table.

use std::path::{Path, PathBuf};

use super::edit::{Change, Edit};
use super::key::{Key, Kind, Presence};
use super::keys::ROOT;
use super::slot::{KeySlot, Value};
use super::track::Instant;
use super::track_reader::{BEZIER, LINEAR, SMOOTH, STEP};
use super::{Document, Ease, clock_text};

#[derive(Clone)]
pub struct Control<'a> {
    /// With dots, as in `clouds.0.coverage`.
    pub path: String,
    pub key: Key,
    /// The paths of the keys that say the same thing in another way.
    pub(super) rivals: Vec<String>,
    slot: &'a KeySlot,
}

impl Document {
    pub fn controls(&self) -> Control<'_> {
        Control { path: String::new(), key: ROOT, rivals: Vec::new(), slot: self.root() }
    }
}

impl<'a> Control<'a> {
    /// A section's keys, or a list's items.
    pub fn children(&self) -> Vec<Self> {
        let path = |name: &str| if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) };
        let (keys, slots) = (self.key.children(), self.slot.children().iter());
        let of_key = |(key, slot): (&Key, _)| {
            let rivals = keys.iter().filter(|other| other.excludes(key)).map(|other| path(other.name())).collect();
            Self { path: path(key.name()), key: *key, rivals, slot }
        };
        let key = super::key::item_key(&self.key, keys);
        let of_item =
            |(number, slot): (usize, _)| Self { path: path(&number.to_string()), key, rivals: Vec::new(), slot };
        match self.key.kind {
            Kind::List(_) => slots.enumerate().map(of_item).collect(),
            _ => keys.iter().zip(slots).filter(|(key, _)| !matches!(key.kind, Kind::Tracks)).map(of_key).collect(),
        }
    }

    /// Itself and all below it.
    pub fn all(self) -> Vec<Self> {
        let children = self.children();
        std::iter::once(self).chain(children.into_iter().flat_map(Self::all)).collect()
    }

    /// The path must name a key that is always there.
    pub fn get(&self, path: &str) -> Self {
        let child = |parent: Self, name: &str| parent.children().into_iter().find(|child| child.name() == name);
        path.split('.').try_fold(self.clone(), child).expect("the path names a key")
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn has_value(&self) -> bool {
        self.slot.has_value()
    }

    /// Whether a file gives it.
    pub fn is_given(&self) -> bool {
        self.slot.origin.is_some()
    }

    pub fn is_optional(&self) -> bool {
        self.key.presence != Presence::Always
    }

    pub fn keyed_frames(&self) -> Vec<i32> {
        self.slot.keyed_frames()
    }

    /// The file that gives it, and the one that it names.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let named = if let Value::Path(path) = &self.slot.value { Some(path.clone()) } else { None };
        self.slot.origin.as_ref().map(|origin| PathBuf::from(&*origin.source)).into_iter().chain(named)
    }

    /// Its components on a frame. A choice has its index, and a list of names has theirs.
    pub fn numbers(&self, frame: i32) -> Option<Vec<f64>> {
        let now = Instant::of_frame(frame);
        match &self.slot.value {
            Value::Numbers(numbers) => Some(numbers.clone()),
            Value::Track(track) => {
                Some((0..track.keyframes[0].value.len()).map(|part| track.sample(part, now)).collect())
            }
            Value::List(names) if matches!(self.key.kind, Kind::Names(_)) => {
                Some(names.iter().map(|name| name.number(0, now)).collect())
            }
            _ => None,
        }
    }

    /// Where it is `auto`, a value to start from.
    pub fn first_numbers(&self) -> Vec<f64> {
        let [zero, one] = [0.0, 1.0].map(|number: f64| number.clamp(self.key.min, self.key.max));
        match self.key.kind {
            Kind::Vector => vec![zero; 3],
            Kind::Place => vec![zero; 2],
            Kind::Scale | Kind::Colour => vec![one; 3],
            Kind::Corners => [[zero; 3], [one; 3]].concat(),
            Kind::Outline => vec![-3000.0, -3000.0, 3000.0, -3000.0, 3000.0, 3000.0, -3000.0, 3000.0],
            Kind::Size | Kind::Rate => vec![one; 2],
            _ => vec![zero],
        }
    }

    /// Of a key that holds no numbers. A path is shown from `folder`.
    pub fn text(&self, folder: &Path) -> String {
        match &self.slot.value {
            Value::Path(path) => path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into(),
            Value::Text(text) => text.clone(),
            Value::Date(date) => date.to_string(),
            Value::Zone(zone) => super::time::zone_text(zone),
            Value::Frames(frames) => super::frames_text(frames),
            _ => String::new(),
        }
    }

    fn yaml(&self, numbers: &[f64]) -> String {
        // Seven digits hide what dragging adds.
        let number = |number: &f64| format!("{number:.6e}").parse::<f64>().expect("it was a number").to_string();
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        match (self.key.kind, numbers) {
            (Kind::Choice(words), [index]) => words[*index as usize].into(),
            (Kind::Names(words), _) => list(numbers.iter().map(|&index| words[index as usize].into()).collect()),
            (Kind::Switch, [is_on]) => (*is_on != 0.0).to_string(),
            (Kind::TimeOfDay, [time @ ..4799.0]) => format!("\"{}\"", clock_text(*time)),
            (Kind::Rate, [frames, seconds]) => format!("{}/{}", frames.round(), seconds.round()),
            (Kind::Whole, [whole]) => whole.round().to_string(),
            (Kind::Corners | Kind::Polyline, _) => {
                list(numbers.chunks(3).map(|corner| list(corner.iter().map(number).collect())).collect())
            }
            (Kind::Outline, _) => {
                list(numbers.chunks(2).map(|corner| list(corner.iter().map(number).collect())).collect())
            }
            (_, [one]) => number(one),
            _ => list(numbers.iter().map(number).collect()),
        }
    }

    fn edit(&self, change: Change) -> Edit {
        Edit { path: self.path.clone(), rivals: self.rivals.clone(), change }
    }

    /// Gives it a plain value, in place of any track.
    pub fn set_yaml(&self, yaml: &str) -> Edit {
        self.edit(Change::Value(yaml.into()))
    }

    /// If it has a track, this makes a keyframe.
    pub fn set(&self, frame: i32, numbers: &[f64]) -> Edit {
        if matches!(self.slot.value, Value::Track(_)) {
            self.set_keyframe(frame, Some(numbers))
        } else {
            self.set_yaml(&self.yaml(numbers))
        }
    }

    /// `None` removes it, and the last one leaves its value behind.
    pub fn set_keyframe(&self, frame: i32, numbers: Option<&[f64]>) -> Edit {
        let old = if let Value::Track(track) = &self.slot.value { &track.keyframes[..] } else { &[] };
        if let ([last], None) = (old, numbers) {
            return self.set_yaml(&self.yaml(&last.value));
        }
        let is_short = old.iter().all(|keyframe| keyframe.ease == Ease::Linear);
        let keyframe = |keyframe: &super::Keyframe| {
            let (frame, value) = (keyframe.frame, self.yaml(&keyframe.value));
            let ease = match keyframe.ease {
                _ if is_short => return format!("{frame}: {value}"),
                Ease::Linear => LINEAR.into(),
                Ease::Step => STEP.into(),
                Ease::Smooth => SMOOTH.into(),
                Ease::Bezier(handles) => format!("{BEZIER}, handles: {handles:?}"),
            };
            format!("{{frame: {frame}, value: {value}, ease: {ease}}}")
        };
        let keyframes = old.iter().map(keyframe).collect::<Vec<_>>().join(", ");
        let inherited = if is_short { format!("{{{keyframes}}}") } else { format!("[{keyframes}]") };
        self.edit(Change::Keyframe { frame, value: numbers.map(|numbers| self.yaml(numbers)), inherited })
    }

    /// To a list.
    pub fn add_item(&self, yaml: &str) -> Edit {
        self.edit(Change::Append { item: yaml.into(), items: self.slot.children().len() })
    }

    /// Of a list's item.
    pub fn remove(&self) -> Edit {
        self.edit(Change::Remove)
    }
}
