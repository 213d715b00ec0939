//! One deep pixel, from a flat one and from what lies along its ray.
//!
//! The ray is cut into cells wherever anything starts or ends. Each cell gets a weight, which is the share of the pixel that it
//! stops, and its part of each kind of light. Cells then merge for as long as the transmittance stays near the true one (Lokovic
//! and Veach, "Deep shadow maps", SIGGRAPH 2000).

use glam::Vec3;
use half::f16;
use welkin_core::color::luminance;
use welkin_core::math::planet::FAR_M;
use welkin_core::simd::{F, Scalar};
use welkin_frame::film::{DeepPart, DeepSample, NOTHING_M};

/// The most by which merging may change the transmittance at any depth.
const TOLERANCE: f32 = 0.03;
/// A sample that would show less than this, or that is reached by less, gives its light to the one before.
const LEAST_WEIGHT: f32 = 5e-4;
const LEAST_TRANSMITTANCE: f32 = 2e-3;
/// A volume's depths keep one part in 8,000. The other bits are noise, and would not compress.
const VOLUME_DEPTH_BITS: u32 = !0 << 10;

const CLOUDS: usize = DeepPart::Clouds as usize;
const VEILS: usize = DeepPart::Veils as usize;
const NEAR: usize = DeepPart::Near as usize;
const AIR: usize = DeepPart::Air as usize;
const SURFACES: usize = DeepPart::Surfaces as usize;

pub struct FlatPixel {
    pub beauty: Vec3,
    /// In the order of [`DeepPart::LIT`].
    pub parts: [Vec3; 4],
    pub alpha: f32,
    /// What the near drops stop. Of the rest: what the media stop, and what the surfaces do.
    pub near: f32,
    pub media: f32,
    pub surfaces: f32,
}

/// Of a ray in one medium, with its optical depth.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub medium: usize,
    pub is_veil: bool,
    pub from_m: f32,
    pub to_m: f32,
    pub depth: f32,
}

/// What lies along a pixel's ray, by distance.
#[derive(Default)]
pub struct Profile {
    pub media: Vec<Stretch>,
    /// In order, each with the optical depth of the air up to it.
    pub air: Vec<(f32, Vec3)>,
    /// In order, each with a number in proportion to its cover.
    pub surfaces: Vec<(f32, f32)>,
    pub near_m: [f32; 2],
    pub depth_per_m: f32,
}

/// One with no length is a surface, or space.
#[derive(Clone, Copy, Default)]
struct Cell {
    from_m: f32,
    to_m: f32,
    /// For each [`DeepPart`].
    weights: [f32; 5],
    /// As it shows in the beauty.
    light: Vec3,
}

impl Cell {
    fn weight(&self) -> f32 {
        self.weights.iter().sum()
    }

    fn has_media(&self) -> bool {
        self.weights[CLOUDS] + self.weights[VEILS] + self.weights[NEAR] > 0.0
    }

    fn absorb(&mut self, other: &Self) {
        self.weights = std::array::from_fn(|part| self.weights[part] + other.weights[part]);
        self.light += other.light;
    }
}

fn exp(x: f32) -> f32 {
    F::<Scalar>::from(x).exp().get()
}

/// Holds only working memory.
#[derive(Default)]
pub struct Composer {
    edges_m: Vec<f32>,
    cells: Vec<Cell>,
}

impl Composer {
    /// Appends the pixel's samples.
    pub fn compose(&mut self, flat: &FlatPixel, profile: &Profile, samples: &mut Vec<DeepSample>) {
        self.cut(flat, profile);
        self.weigh(flat, profile);
        self.light(flat, profile);
        self.fit_alpha(flat.alpha);
        self.merge();
        self.emit(profile.depth_per_m, samples);
    }

    /// The last cell is space.
    fn cut(&mut self, flat: &FlatPixel, profile: &Profile) {
        self.edges_m.clear();
        self.edges_m.extend(profile.media.iter().flat_map(|own| [own.from_m, own.to_m]));
        self.edges_m.extend(profile.air.iter().map(|knot| knot.0).chain(profile.surfaces.iter().map(|own| own.0)));
        self.edges_m.extend(profile.near_m.iter().filter(|_| flat.near > 0.0));
        self.edges_m.sort_unstable_by(f32::total_cmp);
        self.edges_m.dedup();
        self.cells.clear();
        for (at, &from_m) in self.edges_m.iter().enumerate() {
            let mut cell = Cell { from_m, to_m: from_m, ..Cell::default() };
            cell.weights[SURFACES] = profile.surfaces.iter().filter(|own| own.0 == from_m).map(|own| own.1).sum();
            self.cells.extend(Some(cell).filter(|cell| cell.weights[SURFACES] > 0.0));
            self.cells.extend(self.edges_m.get(at + 1).map(|&to_m| Cell { from_m, to_m, ..Cell::default() }));
        }
        self.cells.push(Cell { from_m: FAR_M, to_m: FAR_M, ..Cell::default() });
    }

    fn total(&self, part: usize) -> f32 {
        self.cells.iter().map(|cell| cell.weights[part]).sum()
    }

    /// Makes the weights of these parts add up to `wanted`, if they have any.
    fn scale(&mut self, parts: &[usize], wanted: f32) {
        let total: f32 = parts.iter().map(|&part| self.total(part)).sum();
        for cell in self.cells.iter_mut().filter(|_| total > 0.0) {
            parts.iter().for_each(|&part| cell.weights[part] = cell.weights[part] / total * wanted);
        }
    }

    /// As if there were no air.
    fn weigh(&mut self, flat: &FlatPixel, profile: &Profile) {
        let near =
            Stretch { medium: 0, is_veil: false, from_m: profile.near_m[0], to_m: profile.near_m[1], depth: 1.0 };
        let media = profile.media.iter().map(|own| (if own.is_veil { VEILS } else { CLOUDS }, own));
        for (part, stretch) in media.chain([(NEAR, &near)]) {
            let first = self.cells.partition_point(|cell| cell.from_m < stretch.from_m);
            let per_m = stretch.depth / (stretch.to_m - stretch.from_m).max(1e-6);
            for cell in self.cells[first..].iter_mut().take_while(|cell| cell.to_m <= stretch.to_m) {
                cell.weights[part] += per_m * (cell.to_m - cell.from_m);
            }
        }
        let mut left = 1.0;
        for Cell { weights, .. } in
            self.cells.iter_mut().filter(|cell| cell.weights[CLOUDS] + cell.weights[VEILS] > 0.0)
        {
            let depth = weights[CLOUDS] + weights[VEILS];
            let stopped = left * (1.0 - exp(-depth)).max(depth.min(1e-6));
            [weights[CLOUDS], weights[VEILS]] = [weights[CLOUDS], weights[VEILS]].map(|own| stopped * (own / depth));
            left = (left - stopped).max(0.0);
        }
        self.scale(&[NEAR], flat.near);
        self.scale(&[CLOUDS, VEILS], flat.media * (1.0 - flat.near));
        self.scale(&[SURFACES], flat.surfaces * (1.0 - flat.near));
    }

    /// Adds the air, which takes its weight from all that is behind it, and shares out the light.
    fn light(&mut self, flat: &FlatPixel, profile: &Profile) {
        let (mut open, mut before, mut knot, mut air_total) = (1.0_f32, Vec3::ONE, 0, Vec3::ZERO);
        for cell in self.cells.iter_mut().filter(|_| !profile.air.is_empty()) {
            while knot + 2 < profile.air.len() && profile.air[knot + 1].0 < cell.to_m {
                knot += 1;
            }
            let [(from_m, from), (to_m, to)] = [profile.air[knot], profile.air[knot + 1]];
            let after = (-from.lerp(to, ((cell.to_m - from_m) / (to_m - from_m).max(1e-6)).clamp(0.0, 1.0))).map(exp);
            let own = cell.weight();
            cell.light = (before - after).max(Vec3::ZERO) * open;
            cell.weights = cell.weights.map(|weight| weight * luminance(after));
            cell.weights[AIR] = luminance(cell.light);
            (open, before, air_total) = ((open - own).max(0.0), after, air_total + cell.light);
        }

        // Light with nowhere to go passes to the next part, and at last to the surfaces and space.
        let has_air = air_total.min_element() > 0.0;
        let (mut lights, totals) = (flat.parts, [CLOUDS, VEILS, NEAR].map(|part| self.total(part)));
        for (part, heir) in [(VEILS, CLOUDS), (CLOUDS, VEILS), (VEILS, AIR)] {
            if totals[part] == 0.0 {
                let light = std::mem::take(&mut lights[part]);
                lights[heir] += light;
            }
        }
        let per_air = if has_air { lights[AIR] / air_total } else { Vec3::ZERO };
        let mut rest = flat.beauty;
        for cell in &mut self.cells {
            let media = (0..totals.len()).filter(|&part| totals[part] > 0.0);
            cell.light = cell.light * per_air
                + media.map(|part| lights[part] * (cell.weights[part] / totals[part])).sum::<Vec3>();
            rest -= cell.light;
        }
        // The film's rounding may leave a little less than nothing.
        let (rest, surfaces) = (rest.max(flat.beauty.min(Vec3::ZERO)), self.total(SURFACES));
        let beyond = if surfaces > 0.0 { 0.0 } else { 1.0 };
        for cell in &mut self.cells {
            cell.light +=
                rest * if cell.from_m == FAR_M { beyond } else { cell.weights[SURFACES] / surfaces.max(1e-30) };
        }
    }

    /// Space makes up what is missing. Behind a holdout there is too much, and the surfaces give way first.
    fn fit_alpha(&mut self, alpha: f32) {
        let mut excess = self.cells.iter().map(Cell::weight).sum::<f32>() - alpha;
        for parts in [&[SURFACES][..], &[AIR], &[CLOUDS, VEILS, NEAR]] {
            if excess > 0.0 {
                let total: f32 = parts.iter().map(|&part| self.total(part)).sum();
                self.scale(parts, (total - excess).max(0.0));
                excess -= excess.min(total);
            }
        }
        self.cells.last_mut().expect("there is space").weights[SURFACES] = (-excess).max(0.0);
    }

    /// No surface is merged, and nothing across the edge of a gap between media.
    fn merge(&mut self) {
        let (mut kept, mut left, mut error) = (0, 1.0_f32, 0.0);
        for at in 1..self.cells.len() {
            let (next, own) = (self.cells[at], &mut self.cells[kept]);
            let (middle, length_m) = (left - own.weight(), next.to_m - own.from_m);
            let through = (middle - next.weight()) / left;
            let are_alike = own.from_m < own.to_m && next.from_m < next.to_m && own.has_media() == next.has_media();
            let can_join = are_alike && through > LEAST_TRANSMITTANCE;
            if can_join {
                let per_m = F::<Scalar>::from(through).ln().get() / length_m;
                error += (left * exp(per_m * (own.to_m - own.from_m)) - middle).abs();
            }
            if can_join && error <= TOLERANCE {
                own.absorb(&next);
                own.to_m = next.to_m;
            } else {
                (kept, left, error) = (kept + 1, middle, 0.0);
                self.cells[kept] = next;
            }
        }
        self.cells.truncate(kept + 1);
    }

    /// Alphas are rounded to halves here, so that the light behind them allows for it.
    fn emit(&self, depth_per_m: f32, samples: &mut Vec<DeepSample>) {
        let (first, mut wanted, mut left, mut last_left) = (samples.len(), 1.0_f32, 1.0_f32, 1.0);
        let total_light: f32 = self.cells.iter().map(|cell| cell.light.abs().element_sum()).sum();
        let depth_m = |distance_m: f32| if distance_m < FAR_M { distance_m * depth_per_m } else { NOTHING_M };
        for cell in &self.cells {
            wanted = (wanted - cell.weight()).max(0.0);
            let is_faint = cell.weight() < LEAST_WEIGHT && cell.light.abs().element_sum() <= LEAST_WEIGHT * total_light;
            match samples[first..].last_mut() {
                Some(last) if is_faint || left < LEAST_TRANSMITTANCE => {
                    last.rgb = (Vec3::from(last.rgb) + cell.light / last_left).into();
                }
                None if is_faint => {}
                _ => {
                    let least_m = samples[first..].last().map_or(0.0, |last| last.depths_m[1]);
                    let kept = if cell.from_m < cell.to_m { VOLUME_DEPTH_BITS } else { u32::MAX };
                    let rounded = |depth_m: f32| f32::from_bits(depth_m.to_bits() & kept).max(least_m);
                    let depths_m = [cell.from_m, cell.to_m].map(depth_m).map(rounded);
                    samples.push(sample(cell.light / left, wanted / left, depths_m));
                    (last_left, left) = (left, left * (1.0 - samples[samples.len() - 1].alpha));
                }
            }
        }
        // An opaque pixel ends exactly so.
        if let Some(last) = samples[first..].last_mut().filter(|_| wanted < LEAST_WEIGHT && left > 0.0) {
            match last.depths_m {
                [near_m, far_m] if near_m == far_m => last.alpha = 1.0,
                [_, far_m] => samples.push(sample(Vec3::ZERO, 0.0, [far_m; 2])),
            }
        }
    }
}

/// A volume with an alpha of 1 would be a wall at its front.
fn sample(light: Vec3, transmittance: f32, depths_m: [f32; 2]) -> DeepSample {
    let least = if depths_m[0] < depths_m[1] { LEAST_TRANSMITTANCE / 2.0 } else { 0.0 };
    DeepSample { rgb: light.into(), alpha: f16::from_f32(1.0 - transmittance.clamp(least, 1.0)).to_f32(), depths_m }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn composed(flat: &FlatPixel, media: &[(bool, f32, f32, f32)], surfaces: &[(f32, f32)]) -> Vec<DeepSample> {
        let stretch = |&(is_veil, from_m, to_m, depth)| Stretch { medium: 0, is_veil, from_m, to_m, depth };
        let (media, surfaces) = (media.iter().map(stretch).collect(), surfaces.into());
        let mut samples = Vec::new();
        Composer::default().compose(
            flat,
            &Profile { media, surfaces, depth_per_m: 1.0, ..Profile::default() },
            &mut samples,
        );
        samples
    }

    #[test]
    fn an_even_slab_is_one_sample_and_a_gap_parts_it_from_the_next() {
        let (media, parts) = (1.0 - exp(-2.0), [Vec3::X, Vec3::Y, Vec3::ZERO, Vec3::ZERO]);
        let flat = FlatPixel { beauty: Vec3::ONE, parts, alpha: 1.0, near: 0.0, media, surfaces: 1.0 - media };
        let stretches = [(true, 10.0, 15.0, 0.25), (true, 15.0, 20.0, 0.25), (false, 50.0, 60.0, 1.5)];
        let [veil, cloud, wall] = composed(&flat, &stretches, &[(80.0, 1.0)])[..] else { panic!("three are expected") };
        assert_eq!([veil, cloud, wall].map(|own| own.depths_m), [[10.0, 20.0], [50.0, 60.0], [80.0; 2]]);
        for (sample, alpha, rgb) in [
            (veil, 1.0 - exp(-0.5), Vec3::Y),
            (cloud, 1.0 - exp(-1.5), Vec3::X * exp(0.5)),
            (wall, 1.0, Vec3::Z * exp(2.0)),
        ] {
            assert!((sample.alpha - alpha).abs() < 1e-3 && rgb.abs_diff_eq(sample.rgb.into(), 0.02), "{sample:?}");
        }
    }

    #[test]
    fn a_holdout_leaves_only_what_is_in_front_of_it() {
        let parts = [Vec3::ONE, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO];
        let flat = FlatPixel { beauty: Vec3::ONE, parts, alpha: 0.5, near: 0.0, media: 0.5, surfaces: 0.5 };
        let samples = composed(&flat, &[(false, 10.0, 20.0, 3.0)], &[(80.0, 1.0)]);
        assert!(matches!(samples[..], [DeepSample { alpha: 0.5, depths_m: [10.0, 20.0], .. }]), "{samples:?}");
    }
}
