//! How far the wind has carried the air and the clouds.
//!
//! Drift is the integral of the wind over the clouds' clock, which is shot time plus `cloud_phase` and
//! `cloud_drift_s`. Multiplying the clock by the present wind would fling the clouds whenever the wind changed.

use glam::{DVec2, DVec3, Vec3Swizzles};
use welkin_core::math::level;

use super::Sequence;
use super::steps::steps;
use crate::input::keys::{CarriedDrift, LayerWind};
use crate::input::{Instant, KeyPath, KeySlot, key};
use crate::weather::MeanWind;

/// The steps between two keyframes. The midpoint rule is then within 1e-5 for a wind that turns half way round.
const STEPS: usize = 256;
/// Tracks with very many keyframes, which then lie close together, share this many steps.
const MAX_STEPS: usize = 1 << 16;
/// The steps of each length, for a wind that changes between keyframes.
const EVEN_STEPS: i64 = 1 << 14;
/// The keys that the clouds' clock adds to shot time.
const CLOUD_CLOCK: [KeyPath; 2] = key!(["cloud_phase", "cloud_drift_s"]);

#[derive(Clone, Copy, PartialEq)]
pub enum DriftSubject {
    /// Around the camera, and on shot time alone, as precipitation feels it.
    Air,
    Clouds,
    /// One of `clouds`, which may have a wind of its own.
    Layer(usize),
}

impl DriftSubject {
    fn number(self) -> usize {
        match self {
            Self::Air => 0,
            Self::Clouds => 1,
            Self::Layer(index) => 2 + index,
        }
    }
}

pub struct DriftTable {
    /// The time in frames and the drift so far, at fixed steps across the keyframes. Beyond them the wind is steady.
    steps: Vec<(f64, DVec3)>,
    /// What is added to the steps' drift so that the shot starts in the right place.
    offset_m: DVec3,
}

#[derive(Clone, Copy)]
pub struct Drift<'a> {
    sequence: &'a Sequence,
    subject: DriftSubject,
    own: Option<&'a KeySlot>,
}

impl Sequence {
    pub(super) fn drift(&self, subject: DriftSubject) -> Drift<'_> {
        let DriftSubject::Layer(index) = subject else { return Drift { sequence: self, subject, own: None } };
        let own = self.document.root().get(key!("clouds")).children()[index].get(key!(Cloud, "wind"));
        let has_own = own.children().iter().any(KeySlot::has_value);
        if has_own { Drift { sequence: self, subject, own: Some(own) } } else { self.drift(DriftSubject::Clouds) }
    }
}

impl Drift<'_> {
    pub fn has_own_wind(&self) -> bool {
        self.own.is_some()
    }

    fn wind(&self, instant: Instant) -> MeanWind {
        let sequence = self.sequence;
        let mut wind = if self.subject == DriftSubject::Air {
            sequence.weather_at(instant, None)
        } else {
            sequence.weather_field(instant).outside
        }
        .wind;
        if let Some(own) = self.own {
            let own: LayerWind = own.read(instant);
            wind.speed_m_s = own.speed_m_s.unwrap_or(wind.speed_m_s);
            wind.from_deg = own.from_deg.unwrap_or(wind.from_deg);
        }
        wind
    }

    pub fn velocity_m_s(&self, instant: Instant) -> DVec3 {
        self.wind(instant).velocity_m_s(self.sequence.north_yaw_deg(instant))
    }

    fn added(&self) -> impl Iterator<Item = &KeySlot> {
        CLOUD_CLOCK
            .iter()
            .filter(|_| self.subject != DriftSubject::Air)
            .map(|&path| self.sequence.document.root().get(path))
    }

    fn clock_s(&self, instant: Instant) -> f64 {
        self.sequence.shot.seconds(instant) + self.added().map(|slot| slot.read::<f64>(instant)).sum::<f64>()
    }

    /// One step of the midpoint rule, between two times in frames.
    fn carried_m(&self, from: f64, to: f64) -> DVec3 {
        let [from, middle, to] = [from, 0.5 * (from + to), to].map(Instant::between_frames);
        self.velocity_m_s(middle) * (self.clock_s(to) - self.clock_s(from))
    }

    /// The keys that it follows, with no keyframes for those that are tied to the sun.
    fn written_keys(&self) -> impl Iterator<Item = &KeySlot> {
        let root = self.sequence.written.root();
        let own = match self.subject {
            DriftSubject::Layer(index) => Some(root.get(key!("clouds")).children()[index].get(key!(Cloud, "wind"))),
            _ => None,
        };
        let added = CLOUD_CLOCK.into_iter().filter(|_| self.subject != DriftSubject::Air);
        key!(["weather.wind", "location.north_yaw_deg"]).into_iter().chain(added).map(|path| root.get(path)).chain(own)
    }

    /// Whether it changes in ways that no keyframe marks.
    fn is_restless(&self) -> bool {
        self.sequence.has_own_weather() || self.written_keys().any(KeySlot::is_tied_to_sun)
    }

    /// Steps end on these, so that none straddles a kink or a jump.
    fn knots(&self) -> Vec<i32> {
        let start = self.sequence.shot.start;
        let mut frames: Vec<i32> = self.written_keys().flat_map(KeySlot::keyed_frames).collect();
        frames.extend(steps(start, if self.is_restless() { self.sequence.last_frame() } else { start }, EVEN_STEPS));
        frames.sort_unstable();
        frames.dedup();
        frames
    }

    fn carried(&self) -> Option<&CarriedDrift> {
        self.sequence.carried.as_ref()?.drifts.get(self.subject.number())
    }

    fn table(&self) -> DriftTable {
        let frames = self.knots();
        let count = if self.is_restless() { 1 } else { (MAX_STEPS / frames.len()).clamp(1, STEPS) };
        let (mut time, mut sum_m) = (f64::from(frames[0]), DVec3::ZERO);
        let mut steps = vec![(time, sum_m)];
        for pair in frames.windows(2) {
            for step in 1..=count {
                let next = f64::from(pair[0]) + f64::from(pair[1] - pair[0]) * step as f64 / count as f64;
                sum_m += self.carried_m(time, next);
                time = next;
                steps.push((time, sum_m));
            }
        }
        // A phase that the shot starts with was brought by the wind of its first frame.
        let (start, table) = (Instant::of_frame(self.sequence.shot.start), DriftTable { steps, offset_m: DVec3::ZERO });
        let before_m = self.carried().map_or(DVec3::ZERO, |carried| level(carried.now_m));
        DriftTable {
            offset_m: before_m + self.velocity_m_s(start) * self.clock_s(start) - self.read(&table, start.frame),
            ..table
        }
    }

    fn read(&self, DriftTable { steps, offset_m }: &DriftTable, frame: i32) -> DVec3 {
        let time = f64::from(frame);
        let (from, sum_m) = steps[steps.partition_point(|step| step.0 <= time).saturating_sub(1)];
        *offset_m + sum_m + self.carried_m(from, time)
    }

    pub fn at_m(&self, frame: i32) -> DVec3 {
        self.read(self.sequence.drifts[self.subject.number()].get_or_init(|| self.table()), frame)
    }

    /// When the clouds were placed.
    pub fn first_m(&self) -> DVec2 {
        self.carried().map_or_else(|| self.at_m(self.sequence.shot.start).xz(), |carried| carried.first_m)
    }

    /// Where the wind blew to then, clockwise from −Z.
    pub fn first_downwind_deg(&self) -> f64 {
        let first = Instant::of_frame(self.sequence.shot.start);
        let own = || self.wind(first).from_deg + self.sequence.north_yaw_deg(first) + 180.0;
        self.carried().map_or_else(own, |carried| carried.downwind_deg)
    }

    /// While the shutter is open.
    pub fn across_m(&self, [open, middle, close]: [Instant; 3]) -> DVec3 {
        self.velocity_m_s(middle) * (self.clock_s(close) - self.clock_s(open))
    }
}
