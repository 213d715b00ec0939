//! Reads a track in its short form, `{frame: value}`, or its long one, `[{frame, value, ease, handles}]`.

use super::diagnostic::{Diagnostics, Mistake, Origin, excerpt, suggest};
use super::key::{Key, Kind};
use super::track::{Ease, Keyframe, Track};
use super::yaml::{Content, Node};
use super::{frames, literal};

pub const EASES: [&str; 4] = ["linear", "step", "smooth", "bezier"];
const FIELDS: [&str; 4] = ["frame", "value", "ease", "handles"];
/// CSS's `ease-in-out`.
const DEFAULT_HANDLES: [f64; 4] = [0.42, 0.0, 0.58, 1.0];

/// Reports each bad keyframe, and gives a track only if there is none.
pub fn read(key: &Key, node: &Node, source: &Origin, label: &str, diagnostics: &mut Diagnostics) -> Option<Track> {
    let written: Vec<(Option<u32>, Result<Keyframe, Mistake>)> = match &node.content {
        Content::Map(entries) if !entries.is_empty() => {
            entries.iter().map(|(frame, value)| (value.line, keyframe(key, frame, value, Ease::Linear))).collect()
        }
        Content::List(items) if !items.is_empty() => {
            items.iter().map(|item| (item.line, long_form(key, item))).collect()
        }
        _ => vec![(node.line, Err(node.is_not("frames with their values, as in {1: 0, 100: 1}")))],
    };
    let count = written.len();
    let keep = |(line, keyframe)| Some((line, diagnostics.check(&source.at(line), label, keyframe)?));
    let mut keyframes: Vec<(Option<u32>, Keyframe)> = written.into_iter().filter_map(keep).collect();
    let mut is_sound = keyframes.len() == count;
    keyframes.sort_by_key(|(_, keyframe)| keyframe.frame);
    for ((_, from), (line, to)) in keyframes.iter().zip(keyframes.iter().skip(1)) {
        if from.frame == to.frame {
            let mistake = Mistake::new(format!("frame {} is given twice", to.frame), "keep one of them");
            diagnostics.error(&source.at(*line), label, mistake);
            is_sound = false;
        } else if let Some(doubt) = doubt(key, from, to) {
            diagnostics.warn(&source.at(*line), label, doubt);
        }
    }
    let keyframes = keyframes.into_iter().map(|(_, keyframe)| keyframe).collect();
    is_sound.then_some(Track { keyframes, limits: [key.min, key.max] })
}

fn keyframe(key: &Key, frame: &str, value: &Node, ease: Ease) -> Result<Keyframe, Mistake> {
    Ok(Keyframe { frame: frames::number(frame)?, value: literal::numbers(key, value)?, ease })
}

fn long_form(key: &Key, item: &Node) -> Result<Keyframe, Mistake> {
    const WANTED: &str = "{frame: 1, value: 0, ease: smooth}";
    let Content::Map(entries) = &item.content else { return Err(item.is_not(WANTED)) };
    if let Some((name, _)) = entries.iter().find(|(name, _)| !FIELDS.contains(&name.as_str())) {
        return Err(Mistake::new(format!("a keyframe has no key `{}`", excerpt(name)), suggest(name, &FIELDS)));
    }
    let required = |name| {
        item.get(name).ok_or_else(|| Mistake::new(format!("the keyframe has no {name}"), format!("write {WANTED}")))
    };
    let ease = item.get("ease").map(|ease| literal::word(&EASES, ease.text(&EASES.join(" or "))?)).transpose()?;
    let ease = match (ease.map(|index| EASES[index]), item.get("handles")) {
        (Some("bezier") | None, Some(node)) => Ease::Bezier(handles(node)?),
        (_, Some(_)) => return Err(Mistake::new("only a bezier keyframe has handles", "write `ease: bezier`")),
        (Some("bezier"), None) => Ease::Bezier(DEFAULT_HANDLES),
        (Some("step"), None) => Ease::Step,
        (Some("smooth"), None) => Ease::Smooth,
        _ => Ease::Linear,
    };
    keyframe(key, required("frame")?.text("a frame number")?, required("value")?, ease)
}

fn handles(node: &Node) -> Result<[f64; 4], Mistake> {
    const WANTED: &str = "[x1, y1, x2, y2], with each x from 0 to 1 and each y from -2 to 3";
    let Content::List(items) = &node.content else { return Err(node.is_not(WANTED)) };
    let read = |(index, item): (usize, &Node)| {
        let range = if index % 2 == 0 { 0.0..=1.0 } else { -2.0..=3.0 };
        let number = item.text(WANTED)?.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| item.is_not(WANTED))
    };
    let numbers: Vec<f64> = items.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| node.is_not(WANTED))
}

/// Tracks run straight from number to number, which surprises people at north and at midnight.
fn doubt(key: &Key, from: &Keyframe, to: &Keyframe) -> Option<Mistake> {
    let (a, b) = (from.value[0], to.value[0]);
    if from.ease == Ease::Step {
        None
    } else if key.is_bearing && (a - b).abs() > 180.0 && (a - b).abs() < 360.0 {
        let short = b + 360f64.copysign(a - b);
        Some(Mistake::new(
            format!("from {a} to {b} turns the long way round"),
            format!("write {short} for the short way"),
        ))
    } else if matches!(key.kind, Kind::TimeOfDay) && b < a {
        let problem = format!("the clock runs backward up to frame {}", to.frame);
        Some(Mistake::new(problem, "to pass midnight, count on: \"25:30\" is 01:30 the next day"))
    } else {
        None
    }
}
