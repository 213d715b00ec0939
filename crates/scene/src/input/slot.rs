//! The checked values of a document, in a tree with the shape of the key table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::diagnostic::Origin;
use super::key::{Key, Kind, Presence};
use super::key_path::KeyPath;
use super::track::{Instant, SunTiedTrack, Track};

#[derive(Clone, Debug)]
pub enum Value {
    /// Left out, `auto` or `none`.
    Absent,
    /// The components of a number, vector, colour, box, size or rate, or the index of a choice.
    Numbers(Vec<f64>),
    Track(Track),
    SunTied(SunTiedTrack),
    Path(PathBuf),
    Text(String),
    Date(Date),
    Zone(TimeZone),
    Frames(Arc<[i32]>),
    /// One for each of the keys.
    Section(&'static [Key], Vec<KeySlot>),
    List(Vec<KeySlot>),
}

/// A key's value, and where it came from.
#[derive(Clone, Debug)]
pub struct KeySlot {
    pub(super) value: Value,
    /// `None` for a default.
    pub origin: Option<Origin>,
    /// Counts the files and flags in the order in which they are applied. Defaults are 0.
    pub(super) pass: u32,
    /// The value that was given for this key was refused, so what it holds is only a stand-in.
    pub(super) is_refused: bool,
}

/// A type that a key can have.
pub trait KeyType {
    const KIND: Kind;
    const PRESENCE: Presence = Presence::Always;

    /// The slot must be one made for a key of this type.
    fn read(slot: &KeySlot, instant: Instant) -> Self;
}

impl KeySlot {
    pub(super) fn new(value: Value) -> Self {
        Self { value, origin: None, pass: 0, is_refused: false }
    }

    pub fn read<T: KeyType>(&self, instant: Instant) -> T {
        T::read(self, instant)
    }

    pub fn has_value(&self) -> bool {
        !matches!(self.value, Value::Absent)
    }

    /// Whether a file or a flag gives its value.
    pub fn is_given(&self) -> bool {
        self.origin.is_some() && self.has_value()
    }

    /// Whether this slot and all below it hold what the user meant, so that rules between keys can trust them.
    pub fn is_valid(&self) -> bool {
        !self.is_refused && self.children().iter().all(Self::is_valid)
    }

    /// A section's keys, or a list's items.
    pub fn children(&self) -> &[KeySlot] {
        match &self.value {
            Value::Section(_, slots) | Value::List(slots) => slots,
            _ => &[],
        }
    }

    /// The path must start from this slot's section. Below an absent section, that is the section itself.
    pub fn get(&self, path: KeyPath) -> &KeySlot {
        path.names().fold(self, |slot, name| match &slot.value {
            Value::Section(keys, slots) => {
                &slots[keys.iter().position(|key| key.name() == name).expect("the path starts from this section")]
            }
            _ => slot,
        })
    }

    pub fn number(&self, component: usize, instant: Instant) -> f64 {
        match &self.value {
            Value::Numbers(numbers) => numbers[component],
            Value::Track(track) | Value::SunTied(SunTiedTrack { track, .. }) => track.sample(component, instant),
            _ => unreachable!("a slot holds its key's kind"),
        }
    }

    /// The frames of all the keyframes in and below this slot, in no order.
    pub fn keyed_frames(&self) -> Vec<i32> {
        match &self.value {
            Value::Track(track) => track.keyframes.iter().map(|keyframe| keyframe.frame).collect(),
            _ => self.children().iter().flat_map(Self::keyed_frames).collect(),
        }
    }

    /// Every slot in and below this one that names a file, with that file.
    pub fn paths(&self) -> Vec<(&Self, &Path)> {
        match &self.value {
            Value::Path(path) => vec![(self, path)],
            _ => self.children().iter().flat_map(Self::paths).collect(),
        }
    }

    /// Whether a track in or below this slot is tied to the sun.
    pub fn is_tied_to_sun(&self) -> bool {
        matches!(self.value, Value::SunTied(_)) || self.children().iter().any(Self::is_tied_to_sun)
    }

    /// Replaces each track in and below this slot that is tied to the sun.
    pub(super) fn tie_to_sun(&mut self, on_frames: &mut dyn FnMut(&SunTiedTrack) -> Track) {
        match &mut self.value {
            Value::SunTied(daily) => self.value = Value::Track(on_frames(daily)),
            Value::Section(_, slots) | Value::List(slots) => {
                slots.iter_mut().for_each(|slot| slot.tie_to_sun(on_frames))
            }
            _ => {}
        }
    }

    /// A copy in which a number, or that of each keyframe in turn, is put on another scale.
    pub fn converted(&self, mut convert: impl FnMut(f64) -> f64) -> Self {
        let mut slot = self.clone();
        match &mut slot.value {
            Value::Numbers(numbers) => numbers[0] = convert(numbers[0]),
            Value::Track(track) => {
                track.limits = [f64::NEG_INFINITY, f64::INFINITY];
                track.keyframes.iter_mut().for_each(|keyframe| keyframe.value[0] = convert(keyframe.value[0]));
            }
            _ => {}
        }
        slot
    }
}
