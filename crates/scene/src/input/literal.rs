//! Reads the value of one key, by its kind.

use std::ops::RangeInclusive;
use std::path::Path;

use super::diagnostic::{Mistake, excerpt, suggest};
use super::key::{Key, Kind};
use super::slot::{KeySlot, Value};
use super::yaml::{YamlContent, YamlNode};
use super::{colour, frames, quantity, time};

/// Twice a 16K lat-long.
const MAX_PIXELS: f64 = (1 << 28) as f64;

/// Paths are taken from `folder`.
pub fn read(key: &Key, node: &YamlNode, folder: &Path) -> Result<Value, Mistake> {
    Ok(match key.kind {
        Kind::Choice(words) => choice(words, node.text(&words.join(" or "))?)?,
        Kind::Switch if says(node, &["true", "yes", "on"]) => Value::Numbers(vec![1.0]),
        Kind::Switch if says(node, &["false", "no", "off"]) => Value::Numbers(vec![0.0]),
        Kind::Switch => return Err(node.is_not("true or false")),
        Kind::Names(words) => Value::List(names(words, node)?.into_iter().map(KeySlot::new).collect()),
        // OpenColorIO's built-in configurations have such names.
        Kind::Path if key.name() == "config" && node.text("a path")?.starts_with("ocio://") => {
            Value::Path(node.text("a path")?.into())
        }
        Kind::Path => Value::Path(folder.join(path(node, folder)?)),
        Kind::Text => Value::Text(node.text("a name")?.into()),
        Kind::Date => Value::Date(time::date(node.text("a date such as 2024-03-05")?)?),
        Kind::Zone => Value::Zone(time::zone(node.text("a zone such as Europe/Oslo")?)?),
        Kind::Frames => Value::Frames(frames::parse(node.text(frames::EXAMPLE)?)?.into()),
        _ => Value::Numbers(numbers(key, node)?),
    })
}

/// The components of any numeric kind.
pub fn numbers(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    match key.kind {
        Kind::Vector => list(key, node, 3, "[x, y, z]"),
        Kind::Place => place(key, node),
        Kind::Scale if matches!(node.content, YamlContent::Text(_)) => Ok(vec![number(key, node)?; 3]),
        Kind::Scale => list(key, node, 3, "a number or [x, y, z]"),
        Kind::Colour => colour(key, node),
        Kind::Corners => corners(key, node),
        Kind::Polyline => polyline(key, node),
        Kind::Line => line(key, node),
        Kind::Outline => outline(key, node),
        Kind::Size => size(key, node),
        Kind::TimeOfDay => Ok(vec![time::time_of_day(key, node.text(time::CLOCK_EXAMPLE)?)?]),
        Kind::Rate => Ok(frames::rate(key, node.text("24, 23.976 or 24000/1001")?)?.map(f64::from).into()),
        _ => Ok(vec![number(key, node)?]),
    }
}

/// Whether the node is one of these words, in any case.
pub fn says(node: &YamlNode, words: &[&str]) -> bool {
    matches!(&node.content, YamlContent::Text(text) if words.iter().any(|word| word.eq_ignore_ascii_case(text)))
}

pub fn says_none(node: &YamlNode) -> bool {
    says(node, &["none", "no", "off", "false"])
}

/// As it was typed if `folder` has such a file, or a folder to hold it, and else with its slips mended.
pub fn path(node: &YamlNode, folder: &Path) -> Result<String, Mistake> {
    const WANTED: &str = "the path of a file";
    let (text, typed) = (node.text(WANTED)?, node.as_typed.as_deref());
    let parent = |name: &str| Some(folder.join(name).parent()?.to_path_buf());
    let is_there = |name: &&str| {
        folder.join(name).is_file() || parent(name).is_some_and(|own| own.is_dir() && Some(own) != parent(text))
    };
    if let Some(name) = [typed, Some(text)].into_iter().flatten().find(is_there) {
        return Ok(name.into());
    }
    // Between double quotes, the `\n` of a Windows path has become a line break.
    if text.contains(char::is_control) {
        return Err(Mistake::new("a backslash in the path was read as an escape", "write it with forward slashes"));
    }
    if text.is_empty() { Err(node.is_not(WANTED)) } else { Ok(text.replace('\\', "/")) }
}

pub fn word(words: &[&str], text: &str) -> Result<usize, Mistake> {
    let bare = |word: &str| word.replace([' ', '-', '_'], "").to_lowercase();
    let index = words.iter().position(|word| bare(word) == bare(text));
    index.ok_or_else(|| Mistake::new(format!("`{}` is not known", excerpt(text)), suggest(text, words)))
}

fn choice(words: &[&str], text: &str) -> Result<Value, Mistake> {
    let text = if words.contains(&"none") && says_none(&YamlNode::from_text(text)) { "none" } else { text };
    Ok(Value::Numbers(vec![word(words, text)? as f64]))
}

fn names(words: &[&str], node: &YamlNode) -> Result<Vec<Value>, Mistake> {
    const WANTED: &str = "all, or a list of names";
    let given: Vec<&str> = match &node.content {
        _ if says_none(node) => Vec::new(),
        YamlContent::List(items) => items.iter().map(|item| item.text(WANTED)).collect::<Result<_, _>>()?,
        _ => node.text(WANTED)?.split(',').map(str::trim).collect(),
    };
    let known = [words, &["all"]].concat();
    let given: Vec<usize> = given.iter().map(|name| word(&known, name)).collect::<Result<_, _>>()?;
    let chosen = (0..words.len()).filter(|index| given.contains(index) || given.contains(&words.len()));
    Ok(chosen.map(|index| Value::Numbers(vec![index as f64])).collect())
}

fn number(key: &Key, node: &YamlNode) -> Result<f64, Mistake> {
    match &node.content {
        YamlContent::Text(text) => quantity::read(key, text),
        _ => Err(node.is_not(&quantity::wanted(key))),
    }
}

fn list(key: &Key, node: &YamlNode, count: usize, wanted: &str) -> Result<Vec<f64>, Mistake> {
    match &node.content {
        YamlContent::List(items) if items.len() == count => items.iter().map(|item| number(key, item)).collect(),
        _ => Err(node.is_not(wanted)),
    }
}

fn place(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    if let Ok(&[x, _, z]) = list(key, node, 3, "").as_deref() {
        let fix = format!("write [x, z], as in [{x}, {z}]");
        return Err(Mistake::new("a place on the ground has two numbers, and no height", fix));
    }
    list(key, node, 2, "[x, z], a place on the ground")
}

fn colour(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "a number, [r, g, b], or \"#ff8800\" in quotes, since a bare # starts a comment";
    match &node.content {
        YamlContent::Text(text) => match text.strip_prefix('#') {
            Some(hex) => colour::from_hex(hex).map(Vec::from).ok_or_else(|| node.is_not(WANTED)),
            None if text.starts_with(char::is_alphabetic) => Err(node.is_not(WANTED)),
            None => Ok(vec![number(key, node)?; 3]),
        },
        _ => list(key, node, 3, WANTED),
    }
}

fn corners(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "two corners, as in [[-5, 0, -5], [5, 10, 5]]";
    let YamlContent::List(items) = &node.content else { return Err(node.is_not(WANTED)) };
    let [low, high] = &items[..] else { return Err(node.is_not(WANTED)) };
    let (low, high) = (list(key, low, 3, WANTED)?, list(key, high, 3, WANTED)?);
    match (0..3).find(|&axis| low[axis] >= high[axis]) {
        Some(axis) => Err(Mistake::new(
            format!("{} runs from {} to {}, which leaves no room", ["x", "y", "z"][axis], low[axis], high[axis]),
            "give the lowest corner first and the highest second",
        )),
        None => Ok([low, high].concat()),
    }
}

fn points(
    node: &YamlNode,
    counts: RangeInclusive<usize>,
    wanted: &str,
    read: impl Fn(&YamlNode) -> Result<Vec<f64>, Mistake>,
) -> Result<Vec<Vec<f64>>, Mistake> {
    match &node.content {
        YamlContent::List(points) if counts.contains(&points.len()) => points.iter().map(read).collect(),
        _ => Err(node.is_not(wanted)),
    }
}

fn polyline(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "from 2 to 64 points, as in [[0, 9000, 0], [20000, 9000, -5000]]";
    let points = points(node, 2..=64, WANTED, |point| list(key, point, 3, WANTED))?;
    if points.iter().all(|point| *point == points[0]) {
        return Err(Mistake::new("the points are all in one place", "move the last one"));
    }
    Ok(points.concat())
}

fn line(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "from 1 to 64 points, as in [[0, 0], [1, 0.5]]";
    Ok(points(node, 1..=64, WANTED, |point| list(key, point, 2, WANTED))?.concat())
}

fn outline(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "from 3 to 256 corners, as in [[0, 0], [4000, 0], [0, 3000]]";
    let corners = points(node, 3..=256, WANTED, |corner| place(key, corner))?;
    let from_first = |corner: &Vec<f64>| glam::DVec2::from_slice(corner) - glam::DVec2::from_slice(&corners[0]);
    if corners.windows(2).all(|pair| from_first(&pair[0]).perp_dot(from_first(&pair[1])) == 0.0) {
        return Err(Mistake::new("the corners lie on one line", "move one aside, so that they enclose some ground"));
    }
    Ok(corners.concat())
}

fn size(key: &Key, node: &YamlNode) -> Result<Vec<f64>, Mistake> {
    const WANTED: &str = "[width, height] or 1920x1080";
    let size = match &node.content {
        YamlContent::Text(text) => {
            let (width, height) = text.split_once(['x', 'X', '×']).ok_or_else(|| node.is_not(WANTED))?;
            vec![quantity::read(key, width.trim())?, quantity::read(key, height.trim())?]
        }
        _ => list(key, node, 2, WANTED)?,
    };
    if size[0] * size[1] > MAX_PIXELS {
        let problem = format!("{}x{} is more than {MAX_PIXELS} pixels", size[0], size[1]);
        return Err(Mistake::new(problem, "make the image smaller"));
    }
    Ok(size)
}
