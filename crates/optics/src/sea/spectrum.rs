//! The directional spectrum, cut into wave trains.

use std::f32::consts::TAU;

use glam::Vec2;
use welkin_core::math::{lerp, sin_cos_turns, smoothstep};

use super::{GRAVITY_M_S2, Water};

/// The wind's trains keep these lengths whatever it does, so a rising wind only changes their heights.
const LONGEST_M: f32 = 4096.0;
const PER_OCTAVE: u32 = 3;
const OCTAVES: u32 = 17;

/// A lighter air raises ripples as long as this one's, and only lower.
const LEAST_WIND_M_S: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Train {
    pub length_m: f32,
    pub toward: Vec2,
    /// Of its height.
    pub variance_m2: f32,
    /// The size of its groups, in wavelengths.
    pub group: f32,
    pub seed: u32,
}

impl Train {
    pub fn slope_variance(&self) -> f32 {
        self.variance_m2 * (TAU / self.length_m) * (TAU / self.length_m)
    }

    /// In deep water.
    pub fn hertz(&self) -> f64 {
        f64::from((GRAVITY_M_S2 / (TAU * self.length_m)).sqrt())
    }
}

fn turned(direction: Vec2, turns: f32) -> Vec2 {
    let by = sin_cos_turns(turns);
    direction.rotate(Vec2::new(by.y, by.x))
}

impl Water {
    /// The wind sea's significant height before the gain, and the length at its spectrum's peak. It grows with the fetch (Hasselmann
    /// et al., JONSWAP, 1973) until it is fully grown (Pierson and Moskowitz, 1964).
    fn wind_sea_m(&self) -> [f32; 2] {
        let wind_m_s = self.wind_m_s.max(LEAST_WIND_M_S);
        let unit_m = wind_m_s * wind_m_s / GRAVITY_M_S2;
        let fetch = self.fetch_m.map_or(f32::MAX, |fetch_m| fetch_m / unit_m);
        let frequency = (22.0 / libm::cbrtf(fetch)).max(0.877);
        [(0.0016 * fetch.sqrt()).min(0.22) * unit_m, TAU * unit_m / (frequency * frequency)]
    }

    pub fn peak_length_m(&self) -> f32 {
        self.wind_sea_m()[1]
    }

    /// Four standard deviations of the surface, with the swell.
    pub fn significant_height_m(&self) -> f32 {
        4.0 * self.trains().iter().map(|train| train.variance_m2).sum::<f32>().sqrt()
    }

    /// The longest first.
    pub(super) fn trains(&self) -> Vec<Train> {
        /// A train with less of the variance of the height, and of that of the slope, is left out.
        const NEGLIGIBLE: f32 = 5e-4;

        let mut trains: Vec<Train> = self.wind_trains().into_iter().chain(self.swell_trains()).collect();
        trains.iter_mut().for_each(|train| train.variance_m2 *= self.gain * self.gain);
        let [heights, slopes] =
            [|train: &Train| train.variance_m2, Train::slope_variance].map(|part| trains.iter().map(part).sum::<f32>());
        trains.retain(|train| train.variance_m2 > NEGLIGIBLE * heights || train.slope_variance() > NEGLIGIBLE * slopes);
        trains.sort_by(|a, b| b.length_m.total_cmp(&a.length_m));
        trains
    }

    fn wind_trains(&self) -> Vec<Train> {
        /// To either side of the wind, in turns: for the longest trains, and for ripples.
        const SPREAD: [f32; 2] = [0.085, 0.2];
        const GROUP: f32 = 1.9;
        /// The share of the slopes' variance that trains carry. Capillary waves have the rest.
        const GRAVITY_SHARE: f32 = 0.8;
        const MOST_STEEPENING: f32 = 4.0;

        let [height_m, peak_m] = self.wind_sea_m();
        let variance_m2 = height_m * height_m / 16.0;
        // The share of Pierson and Moskowitz's spectrum that is longer than this.
        let longer = |length_m: f32| libm::expf(-1.25 * (length_m / peak_m) * (length_m / peak_m));
        let length_m = |place: f32| LONGEST_M * libm::exp2f(-place / PER_OCTAVE as f32);
        let train = |seed: u32| {
            let place = seed as f32;
            let side = 2.0 * (place * 0.381_966).fract() - 1.0;
            let spread = lerp(SPREAD[0], SPREAD[1], smoothstep(16.0, 40.0, place));
            Train {
                length_m: length_m(place),
                toward: turned(self.downwind, side * spread),
                variance_m2: variance_m2 * (longer(length_m(place + 0.5)) - longer(length_m(place - 0.5))),
                group: GROUP,
                seed,
            }
        };
        let mut trains: Vec<Train> = (0..OCTAVES * PER_OCTAVE).map(train).collect();

        // The spectrum's tail is too gentle for the slopes that are measured, so its short waves make up the difference.
        let shortness = |train: &Train| smoothstep(0.6 * peak_m, 0.15 * peak_m, train.length_m);
        let slopes = |trains: &[Train]| trains.iter().map(Train::slope_variance).sum::<f32>();
        let short: f32 = trains.iter().map(|train| train.slope_variance() * shortness(train)).sum();
        let more = ((GRAVITY_SHARE * self.roughness - slopes(&trains)) / short).clamp(0.0, MOST_STEEPENING);
        trains.iter_mut().for_each(|train| train.variance_m2 *= 1.0 + more * shortness(train));
        let heights: f32 = trains.iter().map(|train| train.variance_m2).sum();
        let scale = (variance_m2 / heights).min(self.roughness / slopes(&trains));
        trains.iter_mut().for_each(|train| train.variance_m2 *= scale);
        trains
    }

    fn swell_trains(&self) -> [Train; 2] {
        /// For each: a factor on the length, turns from the swell's direction, and a seed.
        const PARTS: [(f32, f32, u32); 2] = [(1.1, 0.015, 100), (0.88, -0.02, 101)];
        const GROUP: f32 = 4.0;

        let (swell, length_m) = (self.swell, GRAVITY_M_S2 * self.swell.period_s * self.swell.period_s / TAU);
        PARTS.map(|(factor, turns, seed)| Train {
            length_m: factor * length_m,
            toward: turned(swell.toward, turns),
            variance_m2: swell.height_m * swell.height_m / 32.0,
            group: GROUP,
            seed,
        })
    }
}
