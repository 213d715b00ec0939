//! How many particles there are of each size, and how fast they fall.

use std::f32::consts::PI;

use super::{Precipitation, PrecipitationForm};

/// Each class is this much wider than the last.
const RATIO: f32 = 1.189_207;
const CLASSES: u32 = 16;

/// A flake is this much wider than the drop that it melts into.
const FLUFF: f32 = 2.6;
/// Heavier snow than this has more flakes, not larger ones.
const LARGEST_FLAKES_MM_H: f32 = 6.0;

/// Where the first class of rain, snow and hail starts.
const SMALLEST_MM: [f32; 3] = [0.42, 1.0, 3.0];
/// About 1 / √`RATIO`: a class's lower bound over its middle.
const CLASS_WIDTH: f32 = 0.92;

/// Particles of about one size.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    pub form: PrecipitationForm,
    pub number: u32,
    pub diameter_m: f32,
    pub speed_m_s: f32,
    pub per_m3: f32,
}

impl Class {
    /// Leaves out diffraction, which turns light by less than a pixel.
    pub fn extinction_per_m(&self) -> f32 {
        self.per_m3 * PI / 4.0 * self.diameter_m * self.diameter_m
    }

    /// Maps `u` in 0..1 to one of its diameters.
    pub fn diameter_at(&self, u: f32) -> f32 {
        self.diameter_m * (1.0 + (RATIO - 1.0) * CLASS_WIDTH * (u - 0.5))
    }
}

/// The terminal velocity of a drop, a flake or a stone of this true diameter.
fn speed_m_s(form: PrecipitationForm, diameter_mm: f32) -> f32 {
    /// Small drops fall in proportion to their size, up to this one.
    const DRIZZLE_MM: f32 = 0.5;
    const DRIZZLE_M_S_PER_MM: f32 = 4.0;

    match form {
        // Atlas et al., Rev. Geophys. 11, 1973, which is too slow for drizzle.
        PrecipitationForm::Rain => {
            (9.65 - 10.3 * libm::expf(-0.6 * diameter_mm)).max(DRIZZLE_M_S_PER_MM * diameter_mm.min(DRIZZLE_MM))
        }
        // Locatelli and Hobbs, J. Geophys. Res. 79, 1974.
        PrecipitationForm::Snow => 0.8 * libm::powf(diameter_mm, 0.16),
        // A sphere of ice with a drag coefficient of 0.6.
        PrecipitationForm::Hail => 4.0 * diameter_mm.sqrt(),
    }
}

impl Precipitation {
    /// The size distribution: N₀ in 1/(m³ mm) and Λ in 1/mm of N₀ exp(−ΛD), for true diameters.
    fn size_distribution(&self, form: PrecipitationForm) -> (f32, f32) {
        let rate = self.rate_mm_h(form);
        if rate <= 0.0 {
            return (0.0, 1.0);
        }
        let (count, slope) = match form {
            // Marshall and Palmer, J. Meteorol. 5, 1948.
            PrecipitationForm::Rain => (8000.0, 4.1 * libm::powf(rate, -0.21)),
            // The sizes of Gunn and Marshall, J. Meteorol. 15, 1958, and half of Stallabrass's extinction.
            PrecipitationForm::Snow => {
                let slope = 2.55 * libm::powf(rate.min(LARGEST_FLAKES_MM_H), -0.48) / FLUFF;
                (1.9e-3 * libm::powf(rate, 0.78) * slope * slope * slope / (PI / 2.0 * 1e-6), slope)
            }
            // As many as carry the water.
            PrecipitationForm::Hail => (0.205 * rate, 0.4),
        };
        (count * self.density, slope)
    }

    /// Of all sizes together.
    pub fn extinction_per_m(&self, form: PrecipitationForm) -> f32 {
        let (count, slope) = self.size_distribution(form);
        count * (PI / 2.0 * 1e-6) / (slope * slope * slope)
    }

    /// Those large enough to be seen one by one.
    pub fn classes(&self, form: PrecipitationForm) -> impl Iterator<Item = Class> {
        let (count, slope) = self.size_distribution(form);
        let smallest_mm = SMALLEST_MM[form as usize];
        let class = move |number: u32| {
            let [low, middle, high] = [0.0, 0.5, 1.0].map(|part| smallest_mm * libm::powf(RATIO, number as f32 + part));
            let per_m3 = count / slope * (libm::expf(-slope * low) - libm::expf(-slope * high));
            Class { form, number, diameter_m: 1e-3 * middle, speed_m_s: speed_m_s(form, middle), per_m3 }
        };
        (0..CLASSES).map(class).filter(|class| class.per_m3 > 1e-5)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classes_carry_the_water_and_most_of_the_extinction() {
        let falling = Precipitation { rates_mm_h: [25.0, 4.0, 10.0], density: 1.0, ..Default::default() };
        let water_mm_h =
            |class: Class| class.extinction_per_m() * class.diameter_m * (2.0 / 3.0) * class.speed_m_s * 3.6e6;
        // Marshall and Palmer's fit holds about a seventh too much.
        let [rain, hail] = [PrecipitationForm::Rain, PrecipitationForm::Hail]
            .map(|form| falling.classes(form).map(water_mm_h).sum::<f32>());
        assert!((25.0..30.0).contains(&rain) && (0.9 * hail / 10.0 - 1.0).abs() < 0.1, "{rain}, {hail}");
        assert!((falling.extinction_per_m(PrecipitationForm::Rain) / 1.39e-3 - 1.0).abs() < 0.02);
        for form in PrecipitationForm::ALL {
            let share = falling.classes(form).map(|class| class.extinction_per_m()).sum::<f32>()
                / falling.extinction_per_m(form);
            assert!((0.85..1.0).contains(&share), "{form:?}: {share}");
        }
    }
}
