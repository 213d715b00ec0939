//! A document's keys as they stand at one instant, as plain data that can be written and read again.

use std::path::Path;

use serde_json::{Map, Value as Plain, json};

use super::key::{Key, Kind, item_key};
use super::keys::ROOT;
use super::slot::{KeySlot, Value};
use super::track::Instant;
use super::{Document, time};

impl Document {
    /// The keys that were given, with paths as seen from `folder`.
    pub fn snapshot(&self, now: Instant, folder: &Path) -> Plain {
        plain(&ROOT, self.root(), now, folder).unwrap_or_else(|| json!({}))
    }
}

fn plain(key: &Key, slot: &KeySlot, now: Instant, folder: &Path) -> Option<Plain> {
    Some(match &slot.value {
        Value::Section(keys, slots) => {
            let entry = |(key, slot): (&Key, _)| Some((key.name().into(), plain(key, slot, now, folder)?));
            let entries: Map<String, Plain> = keys.iter().zip(slots).filter_map(entry).collect();
            (slot.origin.is_some() || !entries.is_empty()).then_some(entries)?.into()
        }
        _ if slot.origin.is_none() => return None,
        Value::Absent if matches!(key.kind, Kind::Section(_)) => "none".into(),
        Value::Absent => "auto".into(),
        Value::List(items) => match key.kind {
            Kind::Names(words) => items.iter().map(|item| words[item.number(0, now) as usize]).collect(),
            _ => {
                let key = item_key(key, key.children());
                items.iter().map(|item| plain(&key, item, now, folder).unwrap_or_else(|| json!({}))).collect()
            }
        },
        Value::Numbers(numbers) => numeric(key, numbers),
        Value::Track(track) => numeric(key, &track.components(now)),
        Value::Path(path) => {
            let [path, folder] = [path, folder].map(|path| path.canonicalize().or_else(|_| std::path::absolute(path)));
            let path = path.ok()?;
            pathdiff::diff_paths(&path, folder.ok()?).unwrap_or(path).to_string_lossy().into()
        }
        Value::Text(text) => text.as_str().into(),
        Value::Date(date) => date.to_string().into(),
        Value::Zone(zone) => time::zone_text(zone).into(),
        Value::SunTied(_) | Value::Frames(_) => return None,
    })
}

fn numeric(key: &Key, numbers: &[f64]) -> Plain {
    match (key.kind, numbers) {
        (Kind::Choice(words), [index]) => words[*index as usize].into(),
        (Kind::Switch, [is_on]) => (*is_on != 0.0).into(),
        (Kind::Whole, [whole]) => (whole.round() as i64).into(),
        (Kind::Corners | Kind::Polyline, _) => numbers.chunks(3).collect(),
        (Kind::Outline | Kind::Line, _) => numbers.chunks(2).collect(),
        (_, [one]) => (*one).into(),
        _ => numbers.into(),
    }
}
