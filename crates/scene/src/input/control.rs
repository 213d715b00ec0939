//! A document's keys as a front end shows and changes them. Like all else, this derives from the key table.

use std::path::Path;

use super::edit::{Change, Edit, KeyframeChange};
use super::key::{Key, Kind, Presence};
use super::keys::ROOT;
use super::slot::{KeySlot, Value};
use super::track::Instant;
use super::track_reader::{BEZIER, LINEAR, SMOOTH, STEP};
use super::{Document, Ease, Keyframe, Track, clock_text};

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

    pub fn find(&self, path: &str) -> Option<Self> {
        let child = |parent: Self, name: &str| parent.children().into_iter().find(|child| child.name() == name);
        path.split('.').try_fold(self.clone(), child)
    }

    /// The path must name a key that is there.
    pub fn get(&self, path: &str) -> Self {
        self.find(path).expect("the path names a key")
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

    /// Whether a file gives it or anything below it.
    pub fn is_changed(&self) -> bool {
        fn is_changed(slot: &KeySlot) -> bool {
            slot.origin.is_some() || slot.children().iter().any(is_changed)
        }
        is_changed(self.slot)
    }

    pub fn track(&self) -> Option<&'a Track> {
        if let Value::Track(track) = &self.slot.value { Some(track) } else { None }
    }

    pub fn is_optional(&self) -> bool {
        self.key.presence != Presence::Always
    }

    pub fn keyed_frames(&self) -> Vec<i32> {
        self.slot.keyed_frames()
    }

    /// Its components on a frame. A choice has its index, and a list of names has theirs.
    pub fn numbers(&self, frame: i32) -> Option<Vec<f64>> {
        let now = Instant::of_frame(frame);
        match &self.slot.value {
            Value::Numbers(numbers) => Some(numbers.clone()),
            Value::Track(track) => Some(track.components(now)),
            Value::List(names) if matches!(self.key.kind, Kind::Names(_)) => {
                Some(names.iter().map(|name| name.number(0, now)).collect())
            }
            _ => None,
        }
    }

    /// A value to start from, for a key that turns something on.
    pub fn first_numbers(&self) -> Vec<f64> {
        let Key { min, max, .. } = self.key;
        let [zero, one] = [0.0, 1.0].map(|number: f64| number.clamp(min, max));
        match self.key.kind {
            Kind::Vector => vec![zero; 3],
            Kind::Place => vec![zero; 2],
            Kind::Scale | Kind::Colour => vec![one; 3],
            Kind::Corners => [[zero; 3], [one; 3]].concat(),
            Kind::Outline => vec![-3000.0, -3000.0, 3000.0, -3000.0, 3000.0, 3000.0, -3000.0, 3000.0],
            Kind::Size | Kind::Rate => vec![one; 2],
            Kind::Number | Kind::Whole if min > 0.0 => vec![(min * max).sqrt()],
            Kind::Number if min == 0.0 && max <= 100.0 => vec![(max / 2.0).min(4.0)],
            _ => vec![zero],
        }
    }

    /// How far a drag of one point changes it, from these numbers. All its components go at one speed.
    pub fn drag_speed(&self, numbers: &[f64]) -> f64 {
        /// The parts of a file whose lengths are those of the sky, and not of a set.
        const SKY: [&str; 8] = ["clouds", "contrails", "dust", "regions", "events", "towns", "aurora", "terrain"];

        let (name, range) = (self.name(), self.key.max - self.key.min);
        let size = numbers.iter().map(|number| number * number).sum::<f64>().sqrt();
        match self.key.kind {
            // A minute.
            Kind::TimeOfDay => 100.0 / 60.0,
            Kind::Size => 2.0,
            Kind::Whole | Kind::Rate => 0.1,
            _ if name.ends_with("elevation_deg") || name == "radius_deg" => 0.1,
            _ if name.ends_with("_deg") => (range / 400.0).min(0.25),
            // Coordinates pass through 0, and must not slow down there.
            _ if name.ends_with("_m") && self.key.min < 0.0 => {
                (size / 400.0).max(if SKY.iter().any(|part| self.path.starts_with(part)) { 10.0 } else { 0.02 })
            }
            _ if name.contains("phase") || name.ends_with("_s") && range > 1e6 => (size / 400.0).max(1.0),
            _ if range <= 1.0 => range / 250.0,
            _ => (size / 150.0).max(range.min(100.0) / 2000.0).min(range / 300.0),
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
            (Kind::Outline | Kind::Line, _) => {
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

    fn ease_yaml(ease: Ease) -> (&'static str, Option<String>) {
        match ease {
            Ease::Linear => (LINEAR, None),
            Ease::Step => (STEP, None),
            Ease::Smooth => (SMOOTH, None),
            Ease::Bezier(handles) => (BEZIER, Some(format!("{:?}", handles.map(|part| (part * 1e3).round() / 1e3)))),
        }
    }

    fn keyframes(&self) -> &[Keyframe] {
        self.track().map_or(&[], |track| &track.keyframes)
    }

    fn track_yaml(&self, keyframes: &[Keyframe]) -> String {
        let is_short = keyframes.iter().all(|keyframe| keyframe.ease == Ease::Linear);
        let keyframe =
            |keyframe: &Keyframe| match (keyframe.frame, self.yaml(&keyframe.value), Self::ease_yaml(keyframe.ease)) {
                (frame, value, _) if is_short => format!("{frame}: {value}"),
                (frame, value, (LINEAR, _)) => format!("{{frame: {frame}, value: {value}}}"),
                (frame, value, (word, None)) => format!("{{frame: {frame}, value: {value}, ease: {word}}}"),
                (frame, value, (word, Some(handles))) => {
                    format!("{{frame: {frame}, value: {value}, ease: {word}, handles: {handles}}}")
                }
            };
        let keyframes = keyframes.iter().map(keyframe).collect::<Vec<_>>().join(", ");
        if is_short { format!("{{{keyframes}}}") } else { format!("[{keyframes}]") }
    }

    fn change_keyframe(&self, frame: i32, change: KeyframeChange) -> Edit {
        self.edit(Change::Keyframe { frame, change, inherited: self.track_yaml(self.keyframes()) })
    }

    /// `None` removes it, and the last one leaves its value behind.
    pub fn set_keyframe(&self, frame: i32, numbers: Option<&[f64]>) -> Edit {
        match (self.keyframes(), numbers) {
            ([last], None) => self.set_yaml(&self.yaml(&last.value)),
            _ => self.change_keyframe(frame, KeyframeChange::Value(numbers.map(|numbers| self.yaml(numbers)))),
        }
    }

    pub fn move_keyframe(&self, from: i32, to: i32) -> Edit {
        self.change_keyframe(from, KeyframeChange::Frame(to))
    }

    pub fn ease_keyframe(&self, frame: i32, ease: Ease) -> Edit {
        let ((word, handles), mut keyframes) = (Self::ease_yaml(ease), self.keyframes().to_vec());
        keyframes.iter_mut().filter(|keyframe| keyframe.frame == frame).for_each(|keyframe| keyframe.ease = ease);
        self.change_keyframe(frame, KeyframeChange::Ease { word, handles, long: self.track_yaml(&keyframes) })
    }

    /// Whether it is a list that has room.
    pub fn can_add(&self) -> bool {
        matches!(self.key.kind, Kind::List(_)) && (self.slot.children().len() as f64) < self.key.max
    }

    /// To a list.
    pub fn add_item(&self, yaml: &str) -> Edit {
        Edit::append(self.path.clone(), yaml.into(), self.slot.children().len())
    }

    /// Whether it is a list whose items can name a file, or a section that is absent and can.
    pub fn can_start_from_file(&self) -> bool {
        self.key.children().iter().any(|key| key.name() == "file") && (self.can_add() || !self.has_value())
    }

    /// Adds such an item, or brings in such a section.
    pub fn start_from_file(&self, path: &str) -> Edit {
        let yaml = format!("{{file: {}}}", serde_json::Value::from(path));
        if self.can_add() { self.add_item(&yaml) } else { self.set_yaml(&yaml) }
    }

    /// One that has just enough keys to be valid and to be seen.
    pub fn add_usual_item(&self, frame: i32) -> Edit {
        let count = self.slot.children().len();
        self.add_item(&match self.name() {
            "clouds" => "{type: cumulus}".into(),
            "objects" => "{box_m: [[-1, 0, -1], [1, 2, 1]], position_m: [0, 0, -12]}".into(),
            "volumes" => "{sphere: {centre_m: [0, 12, -50], radius_m: 8}, softness_m: 4, noise: {}}".into(),
            "lamps" => "{position_m: [0, 3, -8]}".into(),
            "lightning" => format!("{{frame: {frame}}}"),
            "weather" => format!("{{frame: {frame}, type: rain}}"),
            "regions" => "{type: rain}".into(),
            "weather_types" => format!("{{name: own_{count}}}"),
            "trails" => "{points: [{at_m: [0, -3]}, {at_m: [0, -20]}]}".into(),
            "parts" => "{name: \"*\"}".into(),
            _ => "{}".into(),
        })
    }

    /// What the files give of it, on one line. Paths are as seen from `folder`.
    fn given_yaml(&self, folder: &Path) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match (&self.slot.value, self.key.kind) {
            (Value::Absent, Kind::Section(_)) => "none".into(),
            (Value::Absent, _) => "auto".into(),
            (_, Kind::Section(_)) => {
                let given = self.children().into_iter().filter(Self::is_changed);
                format!(
                    "{{{}}}",
                    joined(given.map(|key| format!("{}: {}", key.name(), key.given_yaml(folder))).collect())
                )
            }
            (_, Kind::List(_)) => {
                format!("[{}]", joined(self.children().iter().map(|item| item.given_yaml(folder)).collect()))
            }
            _ => self
                .numbers(0)
                .map_or_else(|| serde_json::Value::from(self.text(folder)).to_string(), |own| self.yaml(&own)),
        }
    }

    /// Adds a copy of one of a list's items, with its tracks. A name is not copied.
    pub fn duplicate(&self, number: usize, folder: &Path) -> Vec<Edit> {
        let (items, copy) = (self.children(), format!("{}.{}", self.path, self.slot.children().len()));
        let item = &items[number];
        let keys = item
            .children()
            .into_iter()
            .filter(|key| key.is_changed() && (key.name() != "name" || self.name() == "parts"));
        let keys: Vec<_> = keys.map(|key| format!("{}: {}", key.name(), key.given_yaml(folder))).collect();
        let tracks = item.clone().all().into_iter().filter_map(|key| {
            let first = key.keyframes().first()?;
            Some(Edit {
                path: key.path.replacen(&item.path, &copy, 1),
                rivals: Vec::new(),
                ..key.set_keyframe(first.frame, Some(&first.value))
            })
        });
        std::iter::once(self.add_item(&format!("{{{}}}", keys.join(", ")))).chain(tracks).collect()
    }

    /// Of a list's item.
    pub fn remove(&self) -> Edit {
        self.edit(Change::Remove)
    }
}
