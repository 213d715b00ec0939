//! The named nodes of an object's file: what Cryptomatte calls each, and which of the object's `parts` speaks for it.

use std::collections::{BTreeSet, HashMap};

use welkin_frame::geometry::model::Model;
use wildmatch::WildMatchPattern;

use super::section_check::SectionCheck;
use crate::input::{Instant, excerpt, key, nearest};

/// A node's farther ancestors do not count.
const DEEPEST: usize = 1000;
const MOST_LISTED: usize = 8;

/// Only `*` is special.
type Wildcard = WildMatchPattern<'*', '\0'>;

#[derive(Clone, Copy, Debug, Default)]
pub struct NodePart {
    /// Its place among the set's `node_names`.
    pub name: Option<usize>,
    /// The last of the `parts` that names it or a node above it.
    pub entry: Option<usize>,
}

/// One for each of the model's nodes. Their names are added to `node_names`.
pub fn of_nodes(model: &Model, name: &str, node_names: &mut Vec<String>, object: &mut SectionCheck) -> Vec<NodePart> {
    let path = |node: usize| {
        let names = model.lineage(node).take(DEEPEST).map(|node| model.nodes[node].name.as_str());
        let mut names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        names.reverse();
        names
    };
    // Instances share a path, and so a name.
    let (mut paths, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |path| {
        *numbers.entry(path).or_insert_with_key(|path: &Vec<&str>| {
            paths.push(path.clone());
            paths.len() - 1
        })
    };
    let drawn = |node: usize| Some(node).filter(|&node| !model.nodes[node].primitives.is_empty());
    let of_nodes: Vec<Option<usize>> = (0..model.nodes.len())
        .map(|node| drawn(node).map(path).filter(|path| !path.is_empty()).map(&mut number))
        .collect();

    let (entries, first) = (entries(&paths, object), node_names.len());
    let mut uses = HashMap::<&str, usize>::new();
    paths.iter().for_each(|path| *uses.entry(path[path.len() - 1]).or_default() += 1);
    node_names.extend(paths.iter().map(|path| match path[path.len() - 1] {
        own if uses[own] == 1 => format!("{name}/{own}"),
        _ => format!("{name}/{}", path.join("/")),
    }));
    let part = |path: usize| NodePart { name: Some(first + path), entry: entries[path] };
    of_nodes.into_iter().map(|path| path.map(part).unwrap_or_default()).collect()
}

/// For each path.
fn entries(paths: &[Vec<&str>], object: &mut SectionCheck) -> Vec<Option<usize>> {
    let mut entries = vec![None; paths.len()];
    for (entry, slot) in object.slot.get(key!(Object, "parts")).children().iter().enumerate() {
        let mut part =
            SectionCheck { path: format!("{}.parts[{entry}]", object.path), slot, diagnostics: object.diagnostics };
        let Some(name) = slot.get(key!(ObjectPart, "name")).read::<Option<String>>(Instant::ANY) else {
            part.refuse_whole("it names no node", "give its name");
            continue;
        };
        let (wildcard, is_path) = (Wildcard::new(name.trim_start_matches('/')), name.contains('/'));
        let is_named = |path: &[&str]| {
            (0..path.len())
                .any(|last| wildcard.matches(path[last]) || is_path && wildcard.matches(&path[..=last].join("/")))
        };
        let named = entries.iter_mut().zip(paths).filter(|(_, path)| is_named(path));
        if named.map(|(own, _)| *own = Some(entry)).count() == 0 {
            let names: BTreeSet<&str> = paths.iter().flatten().copied().collect();
            let some: Vec<_> = names.iter().take(MOST_LISTED).map(|name| excerpt(name)).collect();
            let fix = match nearest(&name, names.iter().copied()) {
                Some(near) => format!("did you mean {}?", excerpt(near)),
                None if names.is_empty() => "export it with its names".into(),
                None => format!("use a name such as {}", some.join(", ")),
            };
            part.refuse(key!(ObjectPart, "name"), "the file draws nothing of that name", &fix);
        }
    }
    entries
}
