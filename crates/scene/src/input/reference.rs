//! The key table as pages of Markdown, one for each subject. Keys that several sections share are printed once.

use super::key::{Key, Kind, Presence, all_paths};
use super::keys::ROOT;
use super::quantity;

/// Each page's file name, its title and its sections, with the commonest first. A section takes those below it along,
/// unless they are named too. The empty name is the top level.
const SUBJECTS: [(&str, &str, &[&str]); 10] = [
    ("shot", "Frames, time and output", &["", "location", "render", "clock", "day"]),
    ("clouds", "Clouds", &["clouds", "contrails"]),
    ("weather", "Weather and lightning", &["weather", "events"]),
    ("camera", "Camera and look", &["camera", "look"]),
    ("sky", "Sun, air and night", &["sun", "atmosphere", "moon", "stars", "aurora", "towns", "environment"]),
    ("set", "Land, water and sets", &["terrain", "water", "ground", "objects", "lamps", "masks", "trails", "drips"]),
    ("volumes", "Fog, dust and volumes", &["fog", "dust", "volumes"]),
    ("generators", "Weather that runs by itself", &["weather.generator", "regions", "weather_types"]),
    ("sound", "Sound", &["sound"]),
    ("carried", "What Welkin saves", &["carried", "clouds[N].mask.carried"]),
];

/// A section with fewer keys in common with another has them in its own table, unless they are all that it has.
const LEAST_SHARED: usize = 3;

const INTRODUCTION: &str = "\
# Keys

Every key of a shot. Give only those that differ from their defaults. A key whose default is `auto` is worked out for you, and that
word brings it back to that. **Track** marks the keys that can be animated. `[N]` stands for an item of a list, counted from 0.
[Shot files](../sequences.md) explains values and tracks, and `welkin schema --reference` prints these pages.

| Page | Sections |
| --- | --- |
";

/// A section whose table has been printed.
struct Printed {
    link: String,
    rows: Vec<String>,
    /// Of every key below it, with its path from there.
    all_rows: Vec<(String, String)>,
}

/// The files of `docs/keys/`, each with its name. The first is their index.
pub fn reference_pages() -> Vec<(String, String)> {
    let (mut index, mut printed, mut pages) = (INTRODUCTION.to_owned(), Vec::new(), Vec::new());
    let keys = all_paths(ROOT.children(), "[N]");
    for (name, title, paths) in SUBJECTS {
        let (file, mut page) = (format!("{name}.md"), format!("# {title}\n"));
        index += &format!("| [{title}]({file}) | {} |\n", code(paths, ", ").replace("``", "The top level"));
        for &path in paths {
            page += &match keys.iter().find(|own| own.0 == path) {
                Some((_, key)) => section(path, key, &file, &mut printed),
                None => format!("\n## Top level\n{}", table(&leaves(&ROOT).map(row).collect::<Vec<_>>())),
            };
        }
        pages.push((file, page));
    }
    [vec![("README.md".into(), index)], pages].concat()
}

fn leaves(section: &Key) -> impl Iterator<Item = &'static Key> + use<> {
    section.children().iter().filter(|key| key.children().is_empty())
}

/// With the sections below it.
fn section(path: &str, key: &Key, file: &str, printed: &mut Vec<Printed>) -> String {
    let note = match (key.kind, key.presence) {
        (Kind::List(_), _) => format!(" A list of at most {}.", key.max),
        (_, Presence::Removable) => format!(" `{path}: none` removes it."),
        (_, Presence::Optional) => format!(" It is absent unless given, and `{path}: none` removes it."),
        _ => String::new(),
    };
    let mut text = format!("\n## `{path}`\n\n{}{note}", key.help());
    let all_rows: Vec<_> = all_paths(key.children(), "[N]").into_iter().map(|(path, key)| (path, row(key))).collect();
    if let Some(twin) = printed.iter().find(|other| other.all_rows == all_rows) {
        return format!("{text} It has the keys of {}.\n", twin.link);
    }

    let mut own: Vec<_> = leaves(key).collect();
    let shared = |other: &Printed| own.iter().filter(|key| other.rows.contains(&row(key))).count();
    let likest = printed.iter().rev().max_by_key(|other| shared(other));
    if let Some(other) = likest.filter(|other| shared(other) >= LEAST_SHARED.min(own.len()).max(1)) {
        let names: Vec<_> = own.extract_if(.., |key| other.rows.contains(&row(key))).map(Key::name).collect();
        text += &format!(" It takes {}, as {} does.", code(&names, ", "), other.link);
    }
    let rows: Vec<_> = own.into_iter().map(row).collect();
    text += &format!("\n{}", table(&rows));
    let anchor = path.to_lowercase().replace(['.', '[', ']'], "");
    printed.push(Printed { link: format!("[`{path}`]({file}#{anchor})"), rows, all_rows });

    let item = if matches!(key.kind, Kind::List(_)) { "[N]" } else { "" };
    for child in key.children().iter().filter(|child| !child.children().is_empty()) {
        let path = format!("{path}{item}.{}", child.name());
        if !SUBJECTS.iter().any(|subject| subject.2.contains(&path.as_str())) {
            text += &section(&path, child, file, printed);
        }
    }
    text
}

fn table(rows: &[String]) -> String {
    match rows {
        [] => String::new(),
        _ => {
            format!("\n| Key | Value | Default | Track | Meaning |\n| --- | --- | --- | --- | --- |\n{}", rows.concat())
        }
    }
}

fn row(key: &Key) -> String {
    let default = key.default.or((key.presence == Presence::Optional).then_some("auto"));
    let default = default.map_or(String::new(), |text| format!("`{text}`"));
    let track = if key.is_trackable() { "yes" } else { "" };
    let rivals =
        if key.rivals.is_empty() { String::new() } else { format!(" Instead of {}.", code(key.rivals, " and ")) };
    format!("| `{}` | {} | {default} | {track} | {}{rivals} |\n", key.name(), value(key), key.help())
}

fn code(words: &[&str], separator: &str) -> String {
    words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(separator)
}

fn value(key: &Key) -> String {
    let unit = match quantity::unit(key).map(|unit| unit.symbol) {
        Some("°") => "°".into(),
        symbol => symbol.map_or(String::new(), |symbol| format!(" {symbol}")),
    };
    let range = format!("{} to {}{unit}", key.min, key.max);
    match key.kind {
        _ if key.min == key.max => key.min.to_string(),
        Kind::Number | Kind::Rate => range,
        Kind::Whole => format!("whole, {range}"),
        Kind::Vector => format!("`[x, y, z]`, {range}"),
        Kind::Place => format!("`[x, z]`, {range}"),
        Kind::Scale => format!("a number or `[x, y, z]`, {range}"),
        Kind::Colour => format!("colour, {range}"),
        Kind::Corners => format!("two of `[x, y, z]`, {range}"),
        Kind::Polyline => format!("2 to 64 of `[x, y, z]`, {range}"),
        Kind::Line => format!("1 to 64 of `[x, y]`, {range}"),
        Kind::Outline => format!("3 to 256 of `[x, z]`, {range}"),
        Kind::Size => format!("`[width, height]`, {range}"),
        Kind::TimeOfDay => format!("clock time, or {range}"),
        Kind::Switch => "`true`, `false`".into(),
        Kind::Choice(words) => code(words, ", "),
        Kind::Names(words) => format!("`all`, or a list from {}", code(words, ", ")),
        Kind::Path => "path".into(),
        Kind::Text => "name".into(),
        Kind::Date => "date".into(),
        Kind::Zone => "time zone".into(),
        Kind::Frames => "frame ranges".into(),
        Kind::Section(_) | Kind::List(_) | Kind::Tracks => "keys".into(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn the_reference_pages_are_current() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/keys");
        let pages = reference_pages();
        for (name, page) in &pages {
            if std::env::var_os("UPDATE_DOCS").is_some() {
                fs::write(folder.join(name), page).unwrap();
            }
            let stored = fs::read_to_string(folder.join(name)).unwrap().replace("\r\n", "\n");
            assert!(stored == *page, "docs/keys/{name} is stale: run this test with UPDATE_DOCS=1");
        }
        assert_eq!(fs::read_dir(folder).unwrap().count(), pages.len());
    }

    #[test]
    fn every_key_is_in_the_reference_and_no_table_is_there_twice() {
        let text: String = reference_pages().into_iter().map(|page| page.1).collect();
        for (path, key) in all_paths(ROOT.children(), "[N]") {
            let is_there = match key.children() {
                [] => text.contains(&row(key)),
                _ => text.contains(&format!("{}`\n\n{}", key.name(), key.help())),
            };
            assert!(is_there, "{path} needs a place in SUBJECTS");
        }
        let tables: Vec<_> = text.split("\n\n").filter(|part| part.starts_with("| Key")).collect();
        assert!(tables.iter().enumerate().all(|(at, table)| !tables[..at].contains(table)));
    }
}
