//! Finds and changes keys in a file's syntax tree, where a key's name may hold several steps of its path.

use std::str::FromStr;

use yaml_edit::{Mapping, MappingEntry, Sequence, YamlFile, YamlNode};

/// An entry, with the mapping that holds it.
pub struct FoundEntry {
    pub mapping: Mapping,
    pub entry: MappingEntry,
}

impl FoundEntry {
    /// Through its mapping, which also takes away its indentation.
    pub fn remove(self) {
        self.entry.key_node().map(|key| self.mapping.remove(key));
    }
}

pub fn steps(path: &str) -> Vec<String> {
    path.replace('[', ".").replace(']', "").split('.').map(Into::into).collect()
}

pub fn text_of(node: Option<YamlNode>) -> Option<String> {
    Some(node?.as_scalar()?.as_string())
}

pub fn parse(yaml: &str) -> Result<YamlNode, String> {
    let file = YamlFile::from_str(&format!("value: {yaml}")).ok();
    file.and_then(|file| file.document()?.get("value")).ok_or_else(|| format!("`{yaml}` is not valid YAML"))
}

/// Every entry on the way to a path, each with the steps that are left. Keys may be dotted, so there can be several ways.
fn ways<'a>(mapping: &Mapping, path: &'a [String]) -> Vec<(FoundEntry, &'a [String])> {
    let mut found = Vec::new();
    for entry in mapping.entries() {
        let Some(rest) = text_of(entry.key_node()).and_then(|key| path.strip_prefix(&steps(&key)[..])) else {
            continue;
        };
        if let Some((inner, rest)) = entry.value_node().and_then(|value| inside(&value, rest)) {
            found.extend(ways(&inner, rest));
        }
        found.push((FoundEntry { mapping: mapping.clone(), entry }, rest));
    }
    found
}

/// The section that a value is, or that the path's next step picks from it.
fn inside<'a>(value: &YamlNode, path: &'a [String]) -> Option<(Mapping, &'a [String])> {
    match value.as_sequence() {
        Some(list) => Some((list.get(path.first()?.parse().ok()?)?.as_mapping()?.clone(), &path[1..])),
        None => Some((value.as_mapping()?.clone(), path)),
    }
}

pub fn find(root: &Mapping, path: &str) -> Option<FoundEntry> {
    ways(root, &steps(path)).into_iter().find(|(_, rest)| rest.is_empty()).map(|way| way.0)
}

pub fn list_at(root: &Mapping, path: &str) -> Option<Sequence> {
    find(root, path)?.entry.value_node()?.as_sequence().cloned()
}

/// A new key goes in the deepest section that the file has for it, with the rest of its path as its name.
pub fn put(root: &Mapping, path: &str, yaml: &str) -> Result<(), String> {
    let path = steps(path);
    let Some((FoundEntry { mapping, entry }, rest)) = ways(root, &path).into_iter().min_by_key(|(_, rest)| rest.len())
    else {
        root.set(path.join("."), parse(yaml)?);
        return Ok(());
    };
    let (value, name) = (entry.value_node(), rest.join("."));
    let yaml = match (value.as_ref().and_then(|value| inside(value, rest)), &value) {
        _ if rest.is_empty() => yaml.into(),
        (Some((inner, rest)), _) => return parse(yaml).map(|value| inner.set(rest.join("."), value)),
        // The others who share it keep what they have.
        (_, Some(YamlNode::Alias(alias))) => format!("{{<<: {alias}, {name}: {yaml}}}"),
        (_, Some(YamlNode::Sequence(_))) => return parse(yaml).map(|value| root.set(path.join("."), value)),
        _ => format!("{{{name}: {yaml}}}"),
    };
    entry.set_value(parse(&yaml)?, mapping.is_flow_style());
    Ok(())
}

pub fn take_out(root: &Mapping, path: &str) {
    if let Some(place) = find(root, path) {
        place.remove();
    }
}

/// The entries whose own names lead to a path or below it: each with its name, and how many of its steps are the path's.
fn naming(mapping: &Mapping, path: &[String]) -> Vec<(FoundEntry, String, usize)> {
    let mut found = Vec::new();
    for entry in mapping.entries() {
        let Some(name) = text_of(entry.key_node()) else { continue };
        if steps(&name).starts_with(path) {
            found.push((FoundEntry { mapping: mapping.clone(), entry }, name, path.len()));
        } else if let Some((inner, rest)) =
            path.strip_prefix(&steps(&name)[..]).and_then(|rest| inside(&entry.value_node()?, rest))
        {
            found.extend(if rest.is_empty() { Vec::new() } else { naming(&inner, rest) });
        }
    }
    found
}

/// With every dotted key that leads below it.
pub fn take_out_all(root: &Mapping, path: &str) {
    naming(root, &steps(path)).into_iter().for_each(|(found, ..)| found.remove());
}

/// An item has left a list. The dotted keys that led into it go too, and those of later items move up.
pub fn renumber(root: &Mapping, list: &str, removed: usize) {
    let numbered = |(found, name, place): (FoundEntry, String, usize)| {
        Some((steps(&name).get(place)?.parse::<usize>().ok()?, found, name, place))
    };
    let mut keys: Vec<_> = naming(root, &steps(list)).into_iter().filter_map(numbered).collect();
    keys.sort_by_key(|key| key.0);
    for (number, found, name, place) in keys {
        if number == removed {
            found.remove();
        } else if number > removed {
            let mut renamed = steps(&name);
            renamed[place] = (number - 1).to_string();
            found.mapping.rename_key(name.as_str(), renamed.join(".").as_str());
        }
    }
}
