//! The key table as a JSON Schema, with which editors complete and check files.

use serde_json::{Map, Value, json};

use super::files::INCLUDE;
use super::key::{Key, Kind, Presence, all_paths};
use super::keys::ROOT;
use super::track_reader::EASES;
use super::yaml::{self, YamlContent, YamlNode};
use super::{Diagnostics, Origin, quantity};

/// A JSON Schema (draft 7) of scene and sequence files.
pub fn json_schema() -> Value {
    let mut schema = described(&ROOT);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Welkin");
    schema
}

fn described(key: &Key) -> Value {
    let mut schema = match key.presence {
        Presence::Always => shape(key),
        Presence::Optional if matches!(key.kind, Kind::Section(_)) => {
            json!({"anyOf": [shape(key), {"enum": ["none", "auto"]}]})
        }
        Presence::Optional => json!({"anyOf": [shape(key), {"const": "auto"}]}),
        Presence::Removable => json!({"anyOf": [shape(key), {"const": "none"}]}),
    };
    let unit = quantity::unit(key).map_or(String::new(), |unit| format!(" ({})", unit.symbol));
    schema["description"] = json!(format!("{}{unit}", key.help()));
    let default = key.default.and_then(|text| yaml::parse_value(text, &Origin::new(""), &mut Diagnostics::default()));
    if let Some(default) = default {
        schema["default"] = to_json(&default);
    }
    schema
}

fn to_json(node: &YamlNode) -> Value {
    match &node.content {
        YamlContent::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        YamlContent::List(items) => items.iter().map(to_json).collect(),
        YamlContent::Map(entries) => entries.iter().map(|(name, node)| (name.clone(), to_json(node))).collect(),
        YamlContent::Empty => Value::Null,
    }
}

fn array(items: Value, count: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": count, "maxItems": count})
}

fn shape(key: &Key) -> Value {
    // A string is a number with its unit.
    let number =
        |kind| json!({"type": [kind, "string"], "minimum": key.min, "maximum": key.max, "pattern": "^[-+.0-9]"});
    match key.kind {
        Kind::Number | Kind::Rate => number("number"),
        Kind::Whole => number("integer"),
        Kind::Vector => array(number("number"), 3),
        Kind::Place => array(number("number"), 2),
        Kind::Scale => json!({"anyOf": [number("number"), array(number("number"), 3)]}),
        Kind::Corners => array(array(number("number"), 3), 2),
        Kind::Polyline => json!({"type": "array", "items": array(number("number"), 3), "minItems": 2, "maxItems": 64}),
        Kind::Line => json!({"type": "array", "items": array(number("number"), 2), "minItems": 1, "maxItems": 64}),
        Kind::Outline => json!({"type": "array", "items": array(number("number"), 2), "minItems": 3, "maxItems": 256}),
        Kind::Colour => {
            let hex = json!({"type": "string", "pattern": "^#([0-9a-fA-F]{3}){1,2}$"});
            json!({"anyOf": [number("number"), array(number("number"), 3), hex]})
        }
        Kind::Size => json!({"anyOf": [array(number("integer"), 2), {"type": "string", "pattern": "^[0-9]+x[0-9]+$"}]}),
        Kind::TimeOfDay => json!({"type": ["number", "string"], "minimum": key.min, "maximum": key.max}),
        Kind::Switch => json!({"type": "boolean"}),
        Kind::Choice(words) => json!({"enum": words}),
        Kind::Names(words) => {
            let name = json!({"enum": ([words, &["all"]].concat())});
            json!({"anyOf": [name, {"type": "array", "items": name}]})
        }
        Kind::Path | Kind::Text | Kind::Date => json!({"type": "string"}),
        Kind::Zone | Kind::Frames => json!({"type": ["string", "number"]}),
        Kind::Section(keys) => section(keys),
        Kind::List(keys) => {
            let list = json!({"type": ["array", "null"], "items": section(keys), "maxItems": key.max as u64});
            let included = json!({"type": "object", "properties": {INCLUDE: presets()}, "additionalProperties": false});
            json!({"anyOf": [list, included, {"const": "none"}]})
        }
        Kind::Tracks => tracks(),
    }
}

fn presets() -> Value {
    let description = "Files to take these keys from: beside this one, or in the library folder.";
    json!({"description": description, "type": ["string", "array"], "items": {"type": "string"}})
}

fn section(keys: &[Key]) -> Value {
    let mut properties: Map<String, Value> = keys.iter().map(|key| (key.name().into(), described(key))).collect();
    properties.insert(INCLUDE.into(), presets());
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

fn tracks() -> Value {
    let (mut named, mut patterns) = (Map::new(), Map::new());
    for (path, key) in all_paths(ROOT.children(), "[]").into_iter().filter(|(_, key)| key.is_trackable()) {
        if path.contains("[]") {
            let pattern = path.replace('.', r"\.").replace("[]", r"(\.[0-9]+|\[[0-9]+\])");
            patterns.insert(format!("^{pattern}$"), track(key));
        } else {
            named.insert(path, track(key));
        }
    }
    json!({"type": ["object", "null"], "properties": named, "patternProperties": patterns, "additionalProperties": false})
}

fn track(key: &Key) -> Value {
    let short = json!({"type": "object", "patternProperties": {"^(-?[0-9]+$|sunrise|sunset)": shape(key)}, "additionalProperties": false});
    let keyframe = json!({
        "type": "object",
        "properties": {
            "frame": {"type": ["integer", "string"], "pattern": "^sun(rise|set)"},
            "value": shape(key),
            "ease": {"enum": EASES},
            "handles": array(json!({"type": "number"}), 4),
        },
        "required": ["frame", "value"],
        "additionalProperties": false,
    });
    json!({"description": key.help(), "anyOf": [short, {"type": "array", "items": keyframe, "minItems": 1}]})
}
