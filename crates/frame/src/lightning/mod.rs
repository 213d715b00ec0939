//! Lightning: a branching channel, and the waves of light that run along it.
//!
//! Numbers without a source were chosen by eye.

mod channel;
mod waves;

use glam::{DVec3, Vec3};
use serde::Serialize;
use welkin_core::color::{Rgb, Spectrum, luminance};

use crate::film::Layer;
use waves::Waves;

/// A first return stroke (Guo and Krider, J. Geophys. Res. 87, 1982).
const STROKE_CD_S_PER_M: f32 = 2000.0;

/// Hot air, with its lines of nitrogen at the blue end and of hydrogen at the red.
const CHANNEL: Spectrum = Spectrum([1.55, 1.38, 1.15, 0.97, 0.9, 0.95, 1.06, 1.2]);

/// In air at 20 °C.
pub const SOUND_M_S: f64 = 343.0;

/// No flash lights anything longer before its first stroke, or after it.
pub const LEAD_S: f64 = waves::LONGEST_LEADER_S;
pub const LIFE_S: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BoltKind {
    Ground,
    Cloud,
    /// It spreads under the cloud so slowly that the eye can follow it (Mazur et al., J. Geophys. Res. 103, 1998).
    Crawler,
    /// Only its light is seen.
    Hidden,
}

/// A flash, as one frame has it.
#[derive(Clone, Debug, Serialize)]
pub struct Bolt {
    pub kind: BoltKind,
    pub from_m: DVec3,
    pub to_m: DVec3,
    /// Whether the channel also spreads through the cloud from its start.
    pub has_roots: bool,
    pub branching: f32,
    pub seed: u32,
    pub strokes: u32,
    pub energy: f32,
    /// A first stroke's mean intensity for each metre on its own frame, over the luminance of white. `None` is physical.
    pub readable_m: Option<f32>,
    /// Only its hue counts.
    pub colour: Option<Rgb>,
    /// When the shutter opens and closes, since the first return stroke.
    pub shutter_s: [f64; 2],
    /// If it has one to itself.
    pub layer: Option<Layer>,
}

/// A straight piece of a channel.
#[derive(Clone, Copy)]
pub struct Filament {
    /// From the bolt's start.
    pub ends_m: [Vec3; 2],
    /// The mean over the shutter.
    pub intensity_cd: f32,
}

/// A straight piece of a channel, as it is heard.
pub struct ThunderSource {
    pub ends_m: [DVec3; 2],
    /// Its share of the trunk's current.
    pub weight: f32,
}

impl Bolt {
    pub fn sources(&self) -> Vec<ThunderSource> {
        let source = |segment: channel::ChannelSegment| ThunderSource {
            ends_m: segment.ends_m.map(|end_m| self.from_m + end_m.as_dvec3()),
            weight: segment.weight,
        };
        channel::segments(self).into_iter().map(source).collect()
    }

    /// When each return stroke comes, since the first, and its energy in first strokes.
    pub fn stroke_times_s(&self) -> Vec<(f64, f32)> {
        self.waves().strokes()
    }

    /// With a luminance of 1, unless it is black.
    pub fn tint(&self) -> Spectrum {
        let light = self.colour.map_or(CHANNEL, |colour| Spectrum::light(colour.into()));
        light / (luminance(light.rgb()) + 1e-20)
    }

    fn waves(&self) -> Waves {
        Waves::new(self, self.from_m.distance(self.to_m) * channel::WINDING)
    }

    /// The light of the channel's middle from the shutter's opening until a share of it has passed, in first strokes.
    pub fn shone(&self, share: f64) -> f32 {
        let [open, close] = self.shutter_s;
        self.waves().mean_energy([open, open + (close - open) * share]) * self.energy
    }

    /// The parts that shine, each limb in order. `white_cd_m2` is the luminance that the exposure makes white.
    pub fn filaments(&self, white_cd_m2: f32) -> Vec<Filament> {
        let (segments, waves) = (channel::segments(self), self.waves());
        let exposure_s = self.shutter_s[1] - self.shutter_s[0];
        let cd_per_m = self.energy
            * match self.readable_m {
                None => STROKE_CD_S_PER_M / exposure_s as f32,
                Some(readable_m) => readable_m * white_cd_m2 / Waves::share_of_stroke(exposure_s),
            };
        let filament = |segment: &channel::ChannelSegment| Filament {
            ends_m: segment.ends_m,
            intensity_cd: cd_per_m * segment.length_m() * waves.energy(segment, self.shutter_s),
        };
        segments.iter().map(filament).filter(|filament| filament.intensity_cd > 0.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn bolt(seed: u32, strokes: u32, shutter_s: [f64; 2]) -> Bolt {
        Bolt {
            kind: BoltKind::Ground,
            from_m: DVec3::Y * 2000.0,
            to_m: DVec3::ZERO,
            has_roots: false,
            branching: 1.0,
            seed,
            strokes,
            energy: 1.0,
            readable_m: None,
            colour: None,
            shutter_s,
            layer: None,
        }
    }

    fn lumen_seconds(bolt: &Bolt) -> f64 {
        let candelas: f32 = bolt.filaments(1.0).iter().map(|filament| filament.intensity_cd).sum();
        f64::from(candelas) * 4.0 * std::f64::consts::PI * (bolt.shutter_s[1] - bolt.shutter_s[0])
    }

    #[test]
    fn a_physical_stroke_has_the_measured_energy_however_the_shutter_cuts_it() {
        let whole = lumen_seconds(&bolt(1, 1, [-0.03, 0.05]));
        assert!((5e7..1.6e8).contains(&whole), "{whole:e}");
        let parts: f64 =
            [[-0.03, 2e-5], [2e-5, 3e-4], [3e-4, 0.05]].map(|s| lumen_seconds(&bolt(1, 1, s))).iter().sum();
        assert!((parts / whole - 1.0).abs() < 0.01, "{parts:e} against {whole:e}");
    }

    #[test]
    fn the_leader_comes_down_and_the_return_stroke_climbs() {
        let heights = |shutter_s| -> Vec<f32> {
            let filaments = bolt(2, 1, shutter_s).filaments(1.0);
            let brightest = filaments.iter().map(|filament| filament.intensity_cd).fold(0.0, f32::max);
            let lit = filaments.iter().filter(|filament| filament.intensity_cd > 0.02 * brightest);
            lit.map(|filament| 2000.0 + filament.ends_m[0].y).collect()
        };
        let lowest = |time_s: f64| heights([time_s, time_s + 1e-4]).into_iter().fold(f32::MAX, f32::min);
        // 6 ms at 200 km/s, along a winding way.
        let descent_m = lowest(-0.009) - lowest(-0.003);
        assert!((600.0..1300.0).contains(&descent_m), "{descent_m}");
        let highest = heights([0.0, 5e-6]).into_iter().fold(0.0, f32::max);
        assert!((300.0..800.0).contains(&highest), "{highest}");
    }

    #[test]
    fn a_crawler_spreads_from_its_start_over_several_frames() {
        let reach_m = |kind, frame: f64| {
            let flash = Bolt {
                kind,
                to_m: DVec3::new(8000.0, 2000.0, 0.0),
                ..bolt(3, 1, [frame / 24.0, (frame + 0.5) / 24.0])
            };
            flash.filaments(1.0).iter().map(|filament| filament.ends_m[1].x).fold(0.0, f32::max)
        };
        let [first, third, last] = [0.0, 2.0, 6.0].map(|frame| reach_m(BoltKind::Crawler, frame));
        assert!(0.0 < first && first < 0.5 * third && third < 0.6 * last && last > 7900.0, "{first}, {third}, {last}");
        assert!(reach_m(BoltKind::Cloud, 0.0) > 7900.0);
    }

    #[test]
    fn later_strokes_come_about_sixty_milliseconds_apart() {
        let mut logs = Vec::new();
        for seed in 0..30 {
            let peaks = |ms: i32| bolt(seed, 4, [f64::from(ms) * 1e-3 - 1e-3, f64::from(ms) * 1e-3]).shone(1.0) > 0.09;
            let times: Vec<i32> = (1..1500).filter(|&ms| peaks(ms) && !peaks(ms - 1)).collect();
            assert_eq!(times.len(), 4, "seed {seed}");
            logs.extend(times.windows(2).map(|pair| libm::log(f64::from(pair[1] - pair[0]))));
        }
        let mean_ms = libm::exp(logs.iter().sum::<f64>() / logs.len() as f64);
        assert!((50.0..72.0).contains(&mean_ms), "{mean_ms}");
    }
}
