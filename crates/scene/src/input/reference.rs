//! The key table as a page of Markdown.

use super::key::{Key, Kind, Presence, all_paths};
use super::keys::ROOT;
use super::quantity;

const INTRODUCTION: &str = "\
# Keys

Every key of a scene or a sequence. [sequences.md](sequences.md) explains files, values and tracks.
A key whose default is `auto` also takes that word, which undoes a value from the scene.

This page is made from `crates/scene/src/input/keys/` by `UPDATE_DOCS=1 cargo test --release --workspace reference_page`.
";

/// The text of `docs/keys.md`.
pub fn reference_page() -> String {
    let mut page = format!("{INTRODUCTION}\n## Top level\n{}", table(&ROOT));
    for (path, key) in all_paths(ROOT.children(), "[N]").into_iter().filter(|(_, key)| !key.children().is_empty()) {
        let note = match (key.kind, key.presence) {
            (Kind::List(_), _) => format!(" At most {} items, each with these keys.", key.max),
            (_, Presence::Removable) => format!(" `{path}: none` removes it."),
            (_, Presence::Optional) => format!(" It is absent unless given, and `{path}: none` removes it."),
            _ => String::new(),
        };
        page += &format!("\n## `{path}`\n\n{}{note}\n{}", key.help(), table(key));
    }
    page
}

fn table(section: &Key) -> String {
    let rows: String = section.children().iter().filter(|key| key.children().is_empty()).map(row).collect();
    format!("\n| Key | Value | Default | Track | Meaning |\n| --- | --- | --- | --- | --- |\n{rows}")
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
