//! Reads a track in its short form, `{frame: value}`, or its long one, `[{frame, value, ease, handles}]`.

use super::diagnostic::{Diagnostics, Mistake, Origin, excerpt, suggest};
use super::key::Key;
use super::key_path::key;
use super::slot::Value;
use super::track::{Ease, Keyframe, SunTiedTrack, SunTime, Track};
use super::yaml::{YamlContent, YamlNode};
use super::{frames, literal, time};

pub const LINEAR: &str = "linear";
pub const STEP: &str = "step";
pub const SMOOTH: &str = "smooth";
pub const BEZIER: &str = "bezier";
pub const EASES: [&str; 4] = [LINEAR, STEP, SMOOTH, BEZIER];

/// The keys of a keyframe in its long form.
const FIELDS: [&str; 4] = [FRAME, VALUE, EASE, HANDLES];
const FRAME: &str = "frame";
const VALUE: &str = "value";
const EASE: &str = "ease";
const HANDLES: &str = "handles";

/// CSS's `ease-in-out`.
pub const DEFAULT_HANDLES: [f64; 4] = [0.42, 0.0, 0.58, 1.0];

const MAX_SUN_TIMES: usize = 64;

/// With its line.
type WithLine<T> = (Option<u32>, T);

/// Reports each bad keyframe, and gives a track only if there is none.
pub fn read(key: &Key, node: &YamlNode, source: &Origin, label: &str, diagnostics: &mut Diagnostics) -> Option<Value> {
    let mut times = Vec::new();
    let track = keyframes(key, node, &mut times, source, label, diagnostics)?;
    let mistake = match label.split('.').nth(1) {
        _ if times.is_empty() => return Some(Value::Track(track)),
        Some(name) if key!(["time_of_day", "location", "day", "clock"]).iter().any(|key| key.as_str() == name) => {
            Mistake::new("this key decides when the sun rises, so it cannot be tied to that", "give frames")
        }
        _ if times.len() != track.keyframes.len() => {
            Mistake::new("the track has both frames and times of the sun", "use only one of the two")
        }
        _ => return Some(Value::SunTied(SunTiedTrack { times, track })),
    };
    diagnostics.error(&source.at(node.line), label, mistake);
    None
}

/// A time of the sun is added to `times`, and stands for a frame that no shot has.
fn frame_number(text: &str, times: &mut Vec<SunTime>) -> Result<i32, Mistake> {
    let text = text.to_lowercase();
    let time = |(word, is_sunrise)| Some((is_sunrise, text.strip_prefix(word)?));
    let Some((is_sunrise, offset)) = [("sunrise", true), ("sunset", false)].into_iter().find_map(time) else {
        return frames::number(&text);
    };
    let time = SunTime { is_sunrise, offset_s: time::sun_offset_s(offset)? };
    if times.contains(&time) || times.len() == MAX_SUN_TIMES {
        let fix = format!("give up to {MAX_SUN_TIMES} times, each once");
        return Err(Mistake::new(format!("{} is one too many", excerpt(&text)), fix));
    }
    times.push(time);
    Ok((1 << 30) + times.len() as i32)
}

fn keyframes(
    key: &Key,
    node: &YamlNode,
    times: &mut Vec<SunTime>,
    source: &Origin,
    label: &str,
    diagnostics: &mut Diagnostics,
) -> Option<Track> {
    let written: Vec<Result<WithLine<Keyframe>, WithLine<Mistake>>> = match &node.content {
        YamlContent::Map(entries) if !entries.is_empty() => {
            entries.iter().map(|(frame, value)| short_form(key, frame, value, times)).collect()
        }
        YamlContent::List(items) if !items.is_empty() => items.iter().map(|item| long_form(key, item, times)).collect(),
        _ => vec![Err((node.line, node.is_not("frames with their values, as in {1: 0, 100: 1}")))],
    };
    let mut is_valid = written.iter().all(Result::is_ok);
    let mut keyframes = Vec::new();
    for result in written {
        match result {
            Ok(keyframe) => keyframes.push(keyframe),
            Err((line, mistake)) => diagnostics.error(&source.at(line), label, mistake),
        }
    }
    keyframes.sort_by_key(|(_, keyframe)| keyframe.frame);
    for ((_, from), (line, to)) in keyframes.iter().zip(keyframes.iter().skip(1)) {
        if from.frame == to.frame {
            let mistake = Mistake::new(format!("frame {} is given twice", to.frame), "keep one of them");
            diagnostics.error(&source.at(*line), label, mistake);
            is_valid = false;
        } else if let Some(wrap_warning) = wrap_warning(key, from, to) {
            diagnostics.warn(&source.at(*line), label, wrap_warning);
        }
    }
    let keyframes = keyframes.into_iter().map(|(_, keyframe)| keyframe).collect();
    is_valid.then_some(Track { keyframes, limits: [key.min, key.max] })
}

fn with_line<T>(node: &YamlNode, read: impl FnOnce(&YamlNode) -> Result<T, Mistake>) -> Result<T, WithLine<Mistake>> {
    read(node).map_err(|mistake| (node.line, mistake))
}

fn short_form(
    key: &Key,
    frame: &str,
    node: &YamlNode,
    times: &mut Vec<SunTime>,
) -> Result<WithLine<Keyframe>, WithLine<Mistake>> {
    let frame = with_line(node, |_| frame_number(frame, times))?;
    let value = with_line(node, |node| literal::numbers(key, node))?;
    Ok((node.line, Keyframe { frame, value, ease: Ease::Linear }))
}

fn long_form(key: &Key, item: &YamlNode, times: &mut Vec<SunTime>) -> Result<WithLine<Keyframe>, WithLine<Mistake>> {
    const WANTED: &str = "{frame: 1, value: 0, ease: smooth}";
    let YamlContent::Map(entries) = &item.content else { return Err((item.line, item.is_not(WANTED))) };
    if let Some((name, node)) = entries.iter().find(|(name, _)| !FIELDS.contains(&name.as_str())) {
        let problem = format!("a keyframe has no key `{}`", excerpt(name));
        return Err((node.line, Mistake::new(problem, suggest(name, &FIELDS))));
    }
    let (Some(frame), Some(value)) = (item.get(FRAME), item.get(VALUE)) else {
        return Err((item.line, Mistake::new("a keyframe needs a frame and a value", format!("write {WANTED}"))));
    };
    let frame = with_line(frame, |node| frame_number(node.text("a frame number")?, times))?;
    let value = with_line(value, |node| literal::numbers(key, node))?;
    Ok((item.line, Keyframe { frame, value, ease: ease(item)? }))
}

fn ease(item: &YamlNode) -> Result<Ease, WithLine<Mistake>> {
    let word = |node: &YamlNode| Ok(EASES[literal::word(&EASES, node.text(&EASES.join(" or "))?)?]);
    match (item.get(EASE).map(|node| with_line(node, word)).transpose()?, item.get(HANDLES)) {
        (Some(BEZIER) | None, Some(node)) => with_line(node, handles).map(Ease::Bezier),
        (_, Some(node)) => Err((node.line, Mistake::new("only a bezier keyframe has handles", "write `ease: bezier`"))),
        (Some(BEZIER), None) => Ok(Ease::Bezier(DEFAULT_HANDLES)),
        (Some(STEP), None) => Ok(Ease::Step),
        (Some(SMOOTH), None) => Ok(Ease::Smooth),
        _ => Ok(Ease::Linear),
    }
}

fn handles(node: &YamlNode) -> Result<[f64; 4], Mistake> {
    const WANTED: &str = "[x1, y1, x2, y2], with each x from 0 to 1 and each y from -2 to 3";
    let YamlContent::List(items) = &node.content else { return Err(node.is_not(WANTED)) };
    let read = |(index, item): (usize, &YamlNode)| {
        let range = if index % 2 == 0 { 0.0..=1.0 } else { -2.0..=3.0 };
        let number = item.text(WANTED)?.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| item.is_not(WANTED))
    };
    let numbers: Vec<f64> = items.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| node.is_not(WANTED))
}

/// Tracks run straight from number to number, which surprises people at north and at midnight.
fn wrap_warning(key: &Key, from: &Keyframe, to: &Keyframe) -> Option<Mistake> {
    let (a, b) = (from.value[0], to.value[0]);
    if from.ease == Ease::Step {
        None
    } else if key.is_bearing && (a - b).abs() > 180.0 && (a - b).abs() < 360.0 {
        let short = b + 360f64.copysign(a - b);
        Some(Mistake::new(
            format!("from {a} to {b} turns the long way round"),
            format!("write {short} for the short way"),
        ))
    } else if key.name() == key!("time_of_day").as_str() && b < a {
        let problem = format!("the clock runs backward up to frame {}", to.frame);
        Some(Mistake::new(problem, "to pass midnight, count on: \"25:30\" is 01:30 the next day"))
    } else {
        None
    }
}
