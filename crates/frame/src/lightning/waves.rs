//! A flash's timing, after Rakov and Uman, "Lightning: physics and effects", 2003. Each wave runs along the channel and
//! leaves a light that dies away, so any shutter's share has a closed form.

use welkin_core::sampling::Random;
use welkin_optics::span::Span;

use super::channel::ChannelSegment;
use super::{Bolt, BoltKind};

const STEPPED_M_S: f64 = 2e5;
const DART_M_S: f64 = 1e7;
const RETURN_M_S: f64 = 1.5e8;
/// A longer leader is hurried, so that at 24 frames a second no flash shows before its frame.
pub const LONGEST_LEADER_S: f64 = 0.02;
const STROKE_S: f64 = 1e-4;
/// The geometric mean between strokes.
const INTERVAL_S: f64 = 0.06;
/// Decay times after which a light is out, and the share of it that has shone by then.
const OUT: f64 = 6.0;
const WHOLE: f32 = 0.997_521_2;

#[derive(Clone, Copy)]
struct Wave {
    /// When it is at the trunk's far end.
    time_s: f64,
    /// To cross the trunk. A leader's is negative, as it runs toward that end.
    crossing_s: f64,
    decay_s: f64,
    /// In first strokes.
    energy: f32,
    /// The factor on that in the branches.
    in_branches: f32,
}

pub struct Waves(Vec<Wave>);

impl Wave {
    fn share(&self, along: f32, joint: f32, shutter_s: [f64; 2]) -> f32 {
        let way = if self.crossing_s < 0.0 { (1.0 - along).max(0.0) } else { 1.0 + along - 2.0 * joint };
        let arrival_s = self.time_s + self.crossing_s * f64::from(way);
        let [open, close] = shutter_s.map(|time_s| ((time_s - arrival_s) / self.decay_s).clamp(0.0, OUT));
        match (open, close) {
            // A long exposure holds thousands of whole waves.
            (0.0, OUT) => self.energy * WHOLE,
            _ if open < close => self.energy * (libm::exp(-open) - libm::exp(-close)) as f32,
            _ => 0.0,
        }
    }
}

impl Waves {
    pub fn new(bolt: &Bolt, trunk_m: f64) -> Self {
        // Energies are in first strokes.
        const LATER_STROKE_ENERGY: Span = Span(0.2, 0.55);
        /// Of a later stroke within the cloud.
        const LATER_BRANCH_SHARE: f32 = 0.6;
        const AFTERGLOW_S: f64 = 2.5e-3;
        /// Of its stroke's energy.
        const AFTERGLOW_SHARE: f32 = 0.2;
        const LEADER_TIP_S: f64 = 3e-4;
        const LEADER_TIP_ENERGY: f32 = 0.02;
        /// Only the stepped leader leaves one.
        const LEADER_TRAIL_S: f64 = 4e-3;
        const LEADER_TRAIL_ENERGY: f32 = 0.04;
        /// That the second or the third stroke has a continuing current.
        const CONTINUING_CHANCE: f32 = 0.4;
        const CONTINUING_S: f64 = 0.04;
        const CONTINUING_ENERGY: f32 = 0.6;
        /// The time that a crawler takes to reach its far end, and the decay time and the energy of its tips and of their trails.
        const CRAWL_S: f64 = 0.24;
        const CRAWL_LIGHTS: [(f64, f32); 2] = [(0.02, 0.5), (0.16, 2.0)];
        /// Two of these add up, so intervals are roughly log-normal.
        const LOG_INTERVAL: Span = Span(-0.6, 0.6);

        let (mut waves, mut random, mut time_s) = (Vec::new(), Random::keyed([bolt.seed, 3]), 0.0);
        let lingers_after = (random.between(0.0, 1.0) < CONTINUING_CHANCE).then(|| 1 + random.between(0.0, 2.0) as u32);
        if bolt.kind == BoltKind::Crawler {
            // Its leaders are what is seen, and its strokes only light their channels again.
            time_s = CRAWL_S;
            let crawl = |(decay_s, energy)| Wave { time_s, crossing_s: -CRAWL_S, decay_s, energy, in_branches: 1.0 };
            waves.extend(CRAWL_LIGHTS.map(crawl));
        }
        for stroke in 0..bolt.strokes {
            let energy = if stroke == 0 { 1.0 } else { LATER_STROKE_ENERGY.sample(&mut random) };
            // Only the first stroke to the ground lights the branches.
            let in_branches =
                if stroke == 0 { 1.0 } else { LATER_BRANCH_SHARE * f32::from(bolt.kind != BoltKind::Ground) };
            let climb = Wave { time_s, crossing_s: trunk_m / RETURN_M_S, decay_s: STROKE_S, energy, in_branches };
            let speed_m_s = if time_s == 0.0 { STEPPED_M_S } else { DART_M_S };
            let leader = Wave { crossing_s: -(trunk_m / speed_m_s).min(LONGEST_LEADER_S), ..climb };
            waves.extend([climb, Wave { decay_s: AFTERGLOW_S, energy: AFTERGLOW_SHARE * energy, ..climb }]);
            waves.push(Wave { decay_s: LEADER_TIP_S, energy: LEADER_TIP_ENERGY, ..leader });
            if time_s == 0.0 {
                waves.push(Wave { decay_s: LEADER_TRAIL_S, energy: LEADER_TRAIL_ENERGY, ..leader });
            }
            if lingers_after == Some(stroke) {
                waves.push(Wave { decay_s: CONTINUING_S, energy: CONTINUING_ENERGY, ..climb });
            }
            let spread = LOG_INTERVAL.sample(&mut random) + LOG_INTERVAL.sample(&mut random);
            time_s += INTERVAL_S * libm::exp(spread.into());
        }
        Self(waves)
    }

    pub fn strokes(&self) -> Vec<(f64, f32)> {
        self.0.iter().filter(|wave| wave.decay_s == STROKE_S).map(|wave| (wave.time_s, wave.energy)).collect()
    }

    /// The most of a stroke's light that a shutter can hold.
    pub fn share_of_stroke(exposure_s: f64) -> f32 {
        -libm::expm1(-exposure_s / STROKE_S) as f32
    }

    /// What a segment gives while the shutter is open, over what a first stroke gives in the trunk.
    pub fn energy(&self, segment: &ChannelSegment, shutter_s: [f64; 2]) -> f32 {
        let of_wave = |wave: &Wave| {
            // Until one of a leader's branches lands, there is no trunk to outshine the rest.
            let weight = if wave.crossing_s < 0.0 { segment.weight.sqrt() } else { segment.weight };
            let gain = if segment.is_trunk() { 1.0 } else { wave.in_branches };
            weight * gain * wave.share(segment.along, segment.joint, shutter_s)
        };
        self.0.iter().map(of_wave).sum()
    }

    /// The same, along the trunk.
    pub fn mean_energy(&self, shutter_s: [f64; 2]) -> f32 {
        let at = |along: f32| self.0.iter().map(|wave| wave.share(along, along, shutter_s)).sum::<f32>();
        (0..=8).map(|eighths| at(eighths as f32 / 8.0)).sum::<f32>() / 9.0
    }
}
