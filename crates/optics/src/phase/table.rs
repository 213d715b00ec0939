//! Phase functions as tables, so that lanes in different media scatter with the same instructions.
//!
//! Tables run over w = sin(θ/2) − cos(θ/2), from −1 straight on to 1 straight back. It is nearly linear in θ, which
//! resolves both the forward peak and the glory, and takes only square roots to and from cos θ.

use std::f64::consts::{PI, TAU};

use welkin_core::simd::{F, Simd, U};

pub const BINS: usize = 2048;
const STRIDE: u32 = BINS as u32 + 2;

/// Henyey and Greenstein, "Diffuse radiation in the Galaxy", ApJ 93 (1941), in 1/sr.
pub fn henyey_greenstein(g: f64, cos_theta: f64) -> f64 {
    let base = (1.0 - g) * (1.0 - g) + 2.0 * g * (1.0 - cos_theta);
    (1.0 - g * g) / (4.0 * PI * base * base.sqrt())
}

pub fn rayleigh(cos_theta: f64) -> f64 {
    3.0 / (16.0 * PI) * (1.0 + cos_theta * cos_theta)
}

fn w_at(node: f64) -> f64 {
    2.0 * node / BINS as f64 - 1.0
}

fn cos_of(w: f64) -> f64 {
    -w * (2.0 - w * w).sqrt()
}

fn cos_at(node: usize) -> f64 {
    cos_of(w_at(node as f64))
}

/// How far along a table an angle lies, from 0 to 1.
#[inline(always)]
pub fn place<S: Simd>(cos_theta: F<S>) -> F<S> {
    let w = (0.5 - cos_theta * 0.5).sqrt() - (cos_theta * 0.5 + 0.5).sqrt();
    (w * 0.5 + 0.5).clamp(0.0, 1.0)
}

/// A phase function, in 1/sr, at each node.
#[derive(Clone)]
pub struct Phase(Vec<f64>);

impl Phase {
    /// Tabulates and normalises a function of the cosine of the angle from the direction of travel.
    pub fn new(of_cos: impl Fn(f64) -> f64) -> Self {
        Self((0..=BINS).map(|node| of_cos(cos_at(node))).collect()).normalised()
    }

    fn normalised(self) -> Self {
        let total: f64 = self.bin_shares().sum();
        Self(self.0.iter().map(|value| value / total).collect())
    }

    fn bin_shares(&self) -> impl Iterator<Item = f64> {
        (0..BINS).map(|bin| (self.0[bin] + self.0[bin + 1]) / 2.0 * TAU * (cos_at(bin) - cos_at(bin + 1)))
    }

    /// Node 0 is straight on.
    pub fn at_node(&self, node: usize) -> f64 {
        self.0[node]
    }

    /// The mean cosine.
    pub fn asymmetry(&self) -> f64 {
        self.bin_shares().enumerate().map(|(bin, share)| share * (cos_at(bin) + cos_at(bin + 1)) / 2.0).sum()
    }

    /// Cuts the forward peak off at `cap_per_sr`. Returns the rest, and the factor on the scattering coefficient
    /// that keeps σ(1 − g), so that light diffuses as before (after Wiscombe's delta-M, J. Atmos. Sci. 34, 1977).
    pub fn truncated(&self, cap_per_sr: f64) -> (Self, f32) {
        let cap = self.cap(cap_per_sr);
        let cut = |(node, &value): (usize, &f64)| if node < BINS / 2 { value.min(cap) } else { value };
        let rest = Self(self.0.iter().enumerate().map(cut).collect()).normalised();
        let kept = (1.0 - self.asymmetry()) / (1.0 - rest.asymmetry());
        (rest, kept as f32)
    }

    /// What this makes of a beam that the peak above `cap_per_sr` has already spread.
    pub fn after_peak(&self, cap_per_sr: f64) -> Self {
        const SAMPLES: usize = 256;
        let cap = self.cap(cap_per_sr);
        let peak = |(node, &value): (usize, &f64)| if node < BINS / 2 { (value - cap).max(0.0) } else { 0.0 };
        let peak = Self(self.0.iter().enumerate().map(peak).collect());
        if peak.0.iter().all(|&value| value == 0.0) {
            return self.clone();
        }
        let quantiles = peak.normalised().quantiles();
        // Deflections on a Fibonacci spiral: the cosine of each, and its part along the plane of scattering.
        let deflection = |draw: usize| {
            let w = quantiles[(2 * draw + 1) * BINS / (2 * SAMPLES)];
            (cos_of(w), (1.0 - w * w) * libm::cos(draw as f64 * 2.399_963))
        };
        let deflections: Vec<_> = (0..SAMPLES).map(deflection).collect();
        let at = |cos: f64| {
            let x = ((0.5 - cos / 2.0).max(0.0).sqrt() - (0.5 + cos / 2.0).max(0.0).sqrt() + 1.0) / 2.0;
            self.0[(x * BINS as f64 + 0.5) as usize]
        };
        Self::new(|cos| {
            let sin = (1.0 - cos * cos).max(0.0).sqrt();
            deflections.iter().map(|(along, across)| at(cos * along + sin * across)).sum()
        })
    }

    /// A broad function has no peak to cut.
    fn cap(&self, cap_per_sr: f64) -> f64 {
        cap_per_sr.max(3.0 * self.0[BINS / 2])
    }

    /// The inverse CDF: the w below which each of `BINS + 1` evenly spaced shares of the light falls.
    fn quantiles(&self) -> Vec<f64> {
        let (mut quantiles, mut below) = (Vec::new(), 0.0);
        for (bin, share) in self.bin_shares().enumerate() {
            while quantiles.len() < BINS && (quantiles.len() as f64 / BINS as f64) < below + share {
                quantiles.push(w_at(bin as f64 + (quantiles.len() as f64 / BINS as f64 - below) / share));
            }
            below += share;
        }
        quantiles.resize(BINS + 1, 1.0);
        quantiles
    }
}

/// Phase functions, numbered in the order that they were added.
#[derive(Default)]
pub struct PhaseTables {
    values: Vec<f32>,
    quantiles: Vec<f32>,
}

impl PhaseTables {
    pub fn push(&mut self, phase: &Phase) {
        for (table, nodes) in [(&mut self.values, &phase.0), (&mut self.quantiles, &phase.quantiles())] {
            table.extend(nodes.iter().chain(nodes.last()).map(|&value| value as f32));
        }
    }

    #[inline(always)]
    fn read<S: Simd>(table: &[f32], phase: U<S>, u: F<S>) -> F<S> {
        let x = u * BINS as f32;
        let node = phase * STRIDE + x.int();
        F::gather(table, node).lerp(F::gather(table, node + 1), x - x.floor())
    }

    /// In 1/sr.
    #[inline(always)]
    pub fn eval<S: Simd>(&self, phase: U<S>, cos_theta: F<S>) -> F<S> {
        Self::read(&self.values, phase, place(cos_theta))
    }

    /// Maps `u` in 0..1 to the sine and cosine of a deflection whose pdf is [`Self::eval`].
    #[inline(always)]
    pub fn sample<S: Simd>(&self, phase: U<S>, u: F<S>) -> (F<S>, F<S>) {
        let w = Self::read(&self.quantiles, phase, u);
        (1.0 - w * w, -w * (2.0 - w * w).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use welkin_core::sampling::Random;
    use welkin_core::simd::Scalar;

    #[test]
    fn samples_match_the_closed_form_and_reject_a_near_miss() {
        const SAMPLES: usize = 400_000;
        let mut tables = PhaseTables::default();
        tables.push(&Phase::new(|cos| henyey_greenstein(0.85, cos)));
        // Forty bins that hold equal shares if the samples follow `g`.
        let chi_square = |g: f64| {
            let (mut random, mut counts) = (Random::keyed([7]), [0.0; 40]);
            for _ in 0..SAMPLES {
                let cos = f64::from(tables.sample::<Scalar>(0.into(), random.unit()).1.get());
                let below = (1.0 - g * g) / (2.0 * g) * (1.0 / (1.0 + g * g - 2.0 * g * cos).sqrt() - 1.0 / (1.0 + g));
                counts[((below * 40.0) as usize).min(39)] += 1.0;
            }
            let expected = SAMPLES as f64 / 40.0;
            counts.iter().map(|count| (count - expected) * (count - expected) / expected).sum::<f64>()
        };
        let limit = 72.1; // p = 0.001 at 39 degrees of freedom
        assert!(chi_square(0.85) < limit && chi_square(0.84) > 2.0 * limit);
        for cos in [-1.0, 0.0, 0.9, 1.0] {
            let tabulated = f64::from(tables.eval::<Scalar>(0.into(), cos.into()).get());
            assert!((tabulated / henyey_greenstein(0.85, cos.into()) - 1.0).abs() < 1e-3);
        }
    }
}
