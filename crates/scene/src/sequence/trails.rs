//! The trails that given paths and moving objects have left by a frame.

use glam::{DVec2, Vec3Swizzles};
use welkin_optics::material::trails::{TrailSegment, Trails};

use super::Sequence;
use super::steps::steps;
use crate::input::keys::{self, Scene};
use crate::input::{Instant, key};

/// The steps of each length at which a moving object's place is taken.
const EVEN_STEPS: i64 = 256;
/// Of each object's parts, the first so many that move leave trails.
const MOST_PARTS: usize = 32;
const MOST_STROKES: usize = 20_000;
/// New snow of this depth has half filled a trail.
const REFILL_M: f32 = 0.08;
/// A point with no frame was reached this many frames before the shot, so its ripples have died.
const LONG_AGO: f64 = 1e9;

/// By this age a stroke's ripples have died, and it ages no more.
const MAX_AGE_S: f64 = 10.0;
/// Of a furrow between two points, which bounds the work for a long, narrow one.
const MAX_FURROW_STROKES: f64 = 256.0;
/// In widths of a footprint: from the path to the middle of each foot, and from its heel's centre to its toe's.
const FOOT_OFFSET: f64 = 0.7;
const FOOT_LENGTH: f64 = 1.3;
/// The share of the snow that a moving object presses away, and the narrowest mark that it leaves.
const OBJECT_DEPTH: f32 = 0.85;
const MIN_OBJECT_RADIUS_M: f32 = 0.01;

impl Sequence {
    pub(super) fn trails(&self, scene: &Scene, now: Instant) -> Trails {
        let given = scene.trails.iter().map(|keys| self.path_strokes(keys, now));
        let moved = (scene.objects.iter().enumerate())
            .filter(|(_, keys)| keys.trail)
            .flat_map(|(index, _)| self.object_strokes(index, now));
        Trails::new(&given.chain(moved).flatten().collect::<Vec<_>>())
    }

    /// One that was made at `time`, in frames.
    fn stroke(&self, ends_m: [DVec2; 2], radius_m: f32, depth: f32, time: f64, now: Instant) -> TrailSegment {
        let fallen_m =
            |time: f64| self.accumulation(Instant::between_frames(time.max(self.shot.start.into()).floor())).fallen_m;
        let refill = 1.0 + (fallen_m(now.in_frames()) - fallen_m(time)) / REFILL_M;
        let age_s = self.shot.duration_s(now.in_frames() - time).min(MAX_AGE_S) as f32;
        TrailSegment { ends_m, radius_m, sole_m: None, depth: depth / refill, age_s }
    }

    fn path_strokes(&self, keys: &keys::Trail, now: Instant) -> Vec<TrailSegment> {
        let mut reached = -LONG_AGO;
        let timed = |point: &keys::Waypoint| {
            reached = point.frame.map_or(reached, f64::from).max(reached);
            (point.at_m, reached)
        };
        let (points, mut strokes, mut carried_m) = (keys.points.iter().map(timed).collect::<Vec<_>>(), Vec::new(), 0.0);
        for pair in points.windows(2) {
            let ((from_m, left), (to_m, arrived)) = (pair[0], pair[1]);
            let left = if left == -LONG_AGO { arrived.min(self.shot.start.into()) } else { left };
            let (way, length_m) = (to_m - from_m).normalize_and_length();
            let step_m = keys.stride_m.unwrap_or(f64::from(keys.width_m).max(length_m / MAX_FURROW_STROKES));
            while carried_m < length_m && strokes.len() < MOST_STROKES {
                let (at_m, time) = (from_m + way * carried_m, left + (arrived - left) * carried_m / length_m);
                if time > now.in_frames() {
                    return strokes;
                }
                let width_m = f64::from(keys.width_m);
                let ends_m = if keys.stride_m.is_some() {
                    let foot_m =
                        at_m + way.perp() * width_m * if strokes.len() % 2 == 0 { FOOT_OFFSET } else { -FOOT_OFFSET };
                    [foot_m, foot_m + way * FOOT_LENGTH * width_m]
                } else {
                    let gone_m = length_m * ((now.in_frames() - left) / (arrived - left).max(1e-9)).min(1.0);
                    [at_m, from_m + way * (carried_m + step_m).min(gone_m)]
                };
                strokes.push(self.stroke(ends_m, keys.width_m / 2.0, keys.depth, time, now));
                carried_m += step_m;
            }
            carried_m = if keys.stride_m.is_some() { carried_m - length_m } else { 0.0 };
        }
        strokes
    }

    /// The path of the bottom of each part, which is as wide as the part is across it.
    fn object_strokes(&self, index: usize, now: Instant) -> Vec<Vec<TrailSegment>> {
        let is_animated = self.models.objects[index].as_ref().is_some_and(|file| file.clips.frames().is_some());
        if !is_animated && self.document.root().get(key!("objects")).children()[index].keyed_frames().is_empty() {
            return Vec::new();
        }
        let start = f64::from(self.shot.start);
        let steps = steps(self.shot.start, now.in_frames().ceil() as i32, EVEN_STEPS).skip(1);
        let (mut trails, mut from) = (std::collections::BTreeMap::<usize, Vec<TrailSegment>>::new(), start);
        for to in steps.map(|frame| f64::from(frame).min(now.in_frames())) {
            let parts = self.rigid_parts(index, [from, to, to].map(Instant::between_frames));
            for (number, part) in parts.iter().enumerate().filter_map(|(number, part)| Some((number, part.as_ref()?))) {
                let [before, [low, high]] = [0, 1].map(|pose| part.bounds_m(pose));
                let ends_m = [(before[0] + before[1]).xz() / 2.0, (low + high).xz() / 2.0];
                let Some(way) = (ends_m[1] - ends_m[0]).try_normalize() else { continue };
                if trails.len() < MOST_PARTS || trails.contains_key(&number) {
                    let radius_m = ((high - low).xz() * way.perp()).length() as f32 / 2.0;
                    let stroke = self.stroke(ends_m, radius_m.max(MIN_OBJECT_RADIUS_M), OBJECT_DEPTH, to, now);
                    trails.entry(number).or_default().push(TrailSegment { sole_m: Some(low.y), ..stroke });
                }
            }
            from = to;
        }
        trails.into_values().collect()
    }
}
