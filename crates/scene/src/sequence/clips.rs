//! Which of a model's clips play, and how their times lie on the shot's frames.
//!
//! Nothing here may depend on the shot's last frame or its handles.

use std::collections::BTreeSet;

use welkin_frame::geometry::model::Model;
use welkin_frame::geometry::model::animation::{Channel, Playback, Property};

use super::ShotClock;
use super::section_check::SectionCheck;
use crate::input::{Instant, KeyPath, excerpt, key};

/// A key that is this near to a frame is on it.
const ROUNDING_FRAMES: f64 = 0.01;
/// Between a whole rate and its NTSC twin. Blender multiplies by it where it should divide, so it writes 23.976 as 24.024.
const NTSC: f64 = 1.001;
const MOST_NAMES: usize = 12;

/// A clip that plays. Its time on a frame is `(frame - zero_frame) * frame_s`.
#[derive(Clone, Copy, Debug)]
struct ClipClock {
    /// The times of its first key and its last.
    span_s: [f64; 2],
    frame_s: f64,
    zero_frame: f64,
    /// Whether its keys land on their own frames.
    is_on_frames: bool,
}

impl ClipClock {
    fn frames(&self) -> [f64; 2] {
        self.span_s.map(|time_s| self.zero_frame + time_s / self.frame_s)
    }
}

/// For each of a model's clips.
#[derive(Debug)]
pub struct Clips(Vec<Option<ClipClock>>);

impl Clips {
    pub fn of_object(model: &Model, shot: ShotClock, object: &mut SectionCheck) -> Self {
        let carriers = model.carriers();
        let counts = |node: usize, channel: &Channel| carriers[node] && !channel.property.is_optical();
        let clips = Self::new(model, &spans_s(model, counts, object, key!(Object, ["file", "clip"])), shot, None);
        if !object.has(key!(Object, "animation_s")) && !object.slot.get(key!(Object, "loop")).read::<bool>(Instant::ANY)
        {
            let fix = "export it on the shot's frames, or give a track to animation_s";
            clips.warn_if_early(shot, object, key!(Object, "file"), fix);
            let is_over =
                |&[first, last]: &[f64; 2]| model.fps.is_some() && first < last && last < f64::from(shot.start);
            if let Some([first, last]) = clips.frames().filter(is_over) {
                let problem =
                    format!("its keys are on frames {first:.0} to {last:.0}, before the shot, so it stands still");
                object.warn(key!(Object, "file"), &problem, fix);
            }
        }
        clips
    }

    pub fn of_camera(model: &Model, shot: ShotClock, camera: &mut SectionCheck) -> Self {
        let read = |key| camera.slot.get(key).read::<i32>(Instant::ANY);
        let own = model.cameras.get(read(key!(Camera, "index")) as usize).copied();
        let offset_key = key!(Camera, "import.frame_offset");
        let offset = camera.slot.get(offset_key).is_given().then(|| f64::from(read(offset_key)));
        let lineage: BTreeSet<usize> = own.into_iter().flat_map(|node| model.lineage(node)).collect();
        let counts = |node: usize, channel: &Channel| match channel.property {
            property if property.is_optical() => Some(node) == own,
            property => property.is_transform() && lineage.contains(&node),
        };
        let clips = Self::new(model, &spans_s(model, counts, camera, key!(Camera, ["file", "clip"])), shot, offset);
        if offset.is_none() {
            clips.warn_if_early(
                shot,
                camera,
                key!(Camera, "file"),
                "export it on the shot's frames, or give camera.import.frame_offset",
            );
        }
        clips
    }

    fn new(model: &Model, spans_s: &[Option<[f64; 2]>], shot: ShotClock, offset: Option<f64>) -> Self {
        let (start, frame_s) = (f64::from(shot.start), shot.duration_s(1.0));
        let on_shot_time =
            |span_s| ClipClock { span_s, frame_s, zero_frame: start - offset.unwrap_or(0.0), is_on_frames: false };
        let on_frames = |span_s: [f64; 2]| match span_s[0] {
            0.0 => ClipClock { frame_s: keyed_frame_s(span_s, frame_s, &[NTSC * NTSC]), ..on_shot_time(span_s) },
            _ => ClipClock {
                span_s,
                frame_s: keyed_frame_s(span_s, frame_s, &[NTSC, NTSC * NTSC, NTSC.recip()]),
                zero_frame: -offset.unwrap_or(0.0),
                is_on_frames: true,
            },
        };
        let clocks =
            |clock: &dyn Fn([f64; 2]) -> ClipClock| Self(spans_s.iter().map(|span_s| span_s.map(clock)).collect());
        if let Some(fps) = model.fps {
            let zero_frame = -offset.unwrap_or(0.0);
            return clocks(&|span_s| ClipClock { span_s, frame_s: fps.recip(), zero_frame, is_on_frames: true });
        }
        let (by_shot, by_frames) = (clocks(&on_shot_time), clocks(&on_frames));
        let is_begun = |clock: &ClipClock| clock.frames()[0] <= start + 1.0 + ROUNDING_FRAMES;
        let is_unfinished = |clock: &ClipClock| clock.frames()[1] >= start - ROUNDING_FRAMES;
        // Any keys in the file tell that it is timed in frames: a door that shut before the camera's move stays shut.
        let mut in_file = model.nodes.iter().flat_map(|node| &node.channels).map(|channel| on_frames(channel.span_s()));
        let fits_frames = by_frames.playing().all(|clock| !clock.is_on_frames)
            || in_file.any(|clock| clock.is_on_frames && is_unfinished(&clock));
        let fits_shot = by_shot.playing().any(|clock| is_begun(clock) && is_unfinished(clock));
        if fits_frames && !(offset.is_some() && fits_shot) { by_frames } else { by_shot }
    }

    fn playing(&self) -> impl Iterator<Item = &ClipClock> {
        self.0.iter().flatten()
    }

    /// From the first key of any clip to the last, or `None` if none plays.
    pub fn frames(&self) -> Option<[f64; 2]> {
        self.playing().map(ClipClock::frames).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Keys that all lie before the shot play on its own time, and so start late.
    fn warn_if_early(&self, shot: ShotClock, section: &mut SectionCheck, file: KeyPath, fix: &str) {
        let Some([first, last]) = self.frames().filter(|_| self.playing().all(|clock| !clock.is_on_frames)) else {
            return;
        };
        let start = f64::from(shot.start);
        if first > start + ROUNDING_FRAMES && last > first {
            let (from, to) = (first - start, last - start);
            let problem = format!(
                "its keys are on frames {from:.0} to {to:.0}, before the shot, so they play from frame {first:.0}"
            );
            section.warn(file, &problem, fix);
        }
    }

    /// At three instants. `given_s` replaces their times. A loop keeps to the middle one's lap, so that its jump does not smear.
    pub fn playbacks(&self, instants: [Instant; 3], given_s: [Option<f64>; 3], loops: bool) -> [Playback; 3] {
        let time_s = |clock: &ClipClock, at: usize| {
            given_s[at].unwrap_or((instants[at].in_frames() - clock.zero_frame) * clock.frame_s)
        };
        let is_on_frames = |clock: &ClipClock| clock.is_on_frames && given_s[1].is_none();
        // A lap runs over all the clips that are timed alike.
        let lap_s = |clock: &ClipClock| {
            let alike = self.playing().filter(|other| is_on_frames(other) == is_on_frames(clock));
            let [from_s, to_s] = alike.fold(clock.span_s, |a, b| [a[0].min(b.span_s[0]), a[1].max(b.span_s[1])]);
            [if is_on_frames(clock) { from_s } else { 0.0 }, to_s]
        };
        let lapped_s = |clock: &ClipClock, at: usize| {
            let [from_s, to_s] = lap_s(clock);
            let laps = ((time_s(clock, 1) - from_s + ROUNDING_FRAMES * clock.frame_s) / (to_s - from_s)).floor();
            time_s(clock, at) - if loops && to_s > from_s { laps * (to_s - from_s) } else { 0.0 }
        };
        [0, 1, 2]
            .map(|at| Playback(self.0.iter().map(|clock| clock.as_ref().map(|clock| lapped_s(clock, at))).collect()))
    }
}

/// The length of a frame at the shot's own rate, or at that rate times one of `factors` if the keys fit it better.
fn keyed_frame_s(span_s: [f64; 2], frame_s: f64, factors: &[f64]) -> f64 {
    let miss = |frame_s: f64| {
        span_s.map(|time_s| time_s / frame_s).map(|frame| (frame - frame.round()).abs()).iter().sum::<f64>()
    };
    let others = factors.iter().map(|factor| frame_s / factor).filter(|&other| miss(other) < ROUNDING_FRAMES);
    // Where two fit within the rounding of f32, the earlier stays.
    let rounding = f64::from(f32::EPSILON) * span_s[1].abs() / frame_s;
    others.fold(frame_s, |best, other| if miss(other) + rounding < miss(best) { other } else { best })
}

/// For each clip that plays, the span of its channels that count. Clips that drive one thing are takes, and only a chosen
/// take plays.
fn spans_s(
    model: &Model,
    counts: impl Fn(usize, &Channel) -> bool,
    section: &mut SectionCheck,
    [file_key, clip_key]: [KeyPath; 2],
) -> Vec<Option<[f64; 2]>> {
    let (mut spans_s, mut contests) = (vec![None::<[f64; 2]>; model.clips.len()], BTreeSet::new());
    for (number, node) in model.nodes.iter().enumerate() {
        let mut takes: [BTreeSet<usize>; 5] = Default::default();
        for channel in node.channels.iter().filter(|channel| counts(number, channel)) {
            let ([from_s, to_s], span_s) = (channel.span_s(), &mut spans_s[channel.clip]);
            *span_s = Some(span_s.map_or([from_s, to_s], |[first_s, last_s]| [first_s.min(from_s), last_s.max(to_s)]));
            takes[match channel.property {
                Property::Translation | Property::Rotation | Property::Scale | Property::Column(_) => 0,
                Property::Weight(_) => 1,
                Property::Sight | Property::Setting(_) => 2,
                Property::Intensity => 3,
                Property::Colour => 4,
            }]
            .insert(channel.clip);
        }
        contests.extend(takes.into_iter().filter(|takes| takes.len() > 1));
    }

    let names = |clips: &mut dyn Iterator<Item = usize>| {
        let names: Vec<String> = clips.map(|clip| format!("`{}`", excerpt(&model.clips[clip]))).collect();
        let more = names.len().checked_sub(MOST_NAMES + 1).map(|more| format!(" and {} more", more + 1));
        names[..names.len().min(MOST_NAMES)].join(", ") + &more.unwrap_or_default()
    };
    let given = section.slot.get(clip_key).read::<Option<String>>(Instant::ANY);
    let find = |name: &str| model.clips.iter().position(|own| own == name.trim());
    let chosen = given.as_deref().map_or(Some(Vec::new()), |given| {
        find(given).map(|clip| vec![clip]).or_else(|| given.split(',').map(find).collect())
    });
    let Some(chosen) = chosen else {
        let fix = if model.clips.is_empty() {
            "remove it".into()
        } else {
            format!("choose from {}", names(&mut (0..model.clips.len())))
        };
        section.refuse(clip_key, "the file has no such clip", &fix);
        return spans_s;
    };
    if chosen.iter().any(|&clip| spans_s[clip].is_none()) {
        section.warn(clip_key, "no effect, as that clip drives other things", "remove it");
    }
    let is_chosen = |clip: &usize| chosen.contains(clip);
    for loser in contests.iter().filter(|takes| takes.iter().any(is_chosen)).flatten().filter(|clip| !is_chosen(clip)) {
        spans_s[*loser] = None;
    }
    let rivals =
        contests.iter().map(|takes| takes.iter().copied().filter(|&clip| spans_s[clip].is_some()).collect::<Vec<_>>());
    if let Some(rivals) = rivals.filter(|rivals| rivals.len() > 1).max_by_key(Vec::len) {
        let problem = format!("the clips {} drive the same node", names(&mut rivals.into_iter()));
        section.refuse(file_key, &problem, &format!("name one of them in {}.{clip_key}", section.path));
    }
    spans_s
}
