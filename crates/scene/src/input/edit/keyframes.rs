//! Changes one keyframe of a track, in its short form or its long one.

use yaml_edit::{Mapping, MappingEntry, Sequence, YamlNode};

use super::tree::{parse, text_of};

const ALIAS: &str = "this track is an alias; change it in your editor";

fn number(node: Option<YamlNode>) -> Option<i32> {
    text_of(node)?.parse().ok()
}

fn in_short(track: &Mapping, frame: i32) -> Option<MappingEntry> {
    track.entries().find(|entry| number(entry.key_node()) == Some(frame))
}

fn in_long(track: &Sequence, frame: i32) -> Option<(usize, Mapping)> {
    let item = |(index, item): (usize, YamlNode)| Some((index, item.as_mapping()?.clone()));
    track.values().enumerate().filter_map(item).find(|(_, item)| number(item.get("frame")) == Some(frame))
}

/// `None` removes it.
pub fn set(track: &YamlNode, frame: i32, value: Option<&str>) -> Result<(), String> {
    match track {
        YamlNode::Mapping(short) => match (in_short(short, frame), value) {
            (Some(entry), Some(value)) => entry.set_value(parse(value)?, short.is_flow_style()),
            (None, Some(value)) => short.set(frame, parse(value)?),
            (entry, None) => drop(entry.and_then(|entry| short.remove(entry.key_node()?))),
        },
        YamlNode::Sequence(long) => match (in_long(long, frame), value) {
            (Some((_, item)), Some(value)) => item.set("value", parse(value)?),
            (Some((index, _)), None) => drop(long.remove(index)),
            (None, Some(value)) => long.push(parse(&format!("{{frame: {frame}, value: {value}}}"))?),
            (None, None) => {}
        },
        _ => return Err(ALIAS.into()),
    }
    Ok(())
}

pub fn retime(track: &YamlNode, from: i32, to: i32) -> Result<(), String> {
    match track {
        YamlNode::Mapping(short) => {
            in_short(short, from).and_then(|entry| entry.key_node()).map(|key| short.rename_key(key, to));
        }
        YamlNode::Sequence(long) => in_long(long, from).into_iter().for_each(|(_, item)| item.set("frame", to)),
        _ => return Err(ALIAS.into()),
    }
    Ok(())
}

/// Of a track in the long form.
pub fn ease(track: &Sequence, frame: i32, word: &str, handles: Option<&str>) -> Result<(), String> {
    let Some((_, item)) = in_long(track, frame) else { return Ok(()) };
    item.set("ease", parse(word)?);
    match handles {
        Some(handles) => item.set("handles", parse(handles)?),
        None => drop(item.remove("handles")),
    }
    Ok(())
}
