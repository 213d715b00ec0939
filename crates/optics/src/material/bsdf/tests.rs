use std::f32::consts::{PI, TAU};

use glam::Vec3;
use welkin_core::math::sin_cos_turns;
use welkin_core::sampling::Random;
use welkin_core::simd::Scalar;

use super::*;

fn params(metallic: f32, roughness: f32, transmission: f32) -> BsdfParams<Scalar> {
    BsdfParams {
        metallic: metallic.into(),
        alpha: (roughness * roughness).into(),
        ior: 1.5.into(),
        transmission: transmission.into(),
        ..BsdfParams::lambertian(Vec3::ONE, Vec3::Z)
    }
}

fn in_rgb(params: &BsdfParams<Scalar>, view: Vec3, behind: Behind) -> Bsdf<Scalar> {
    Bsdf::new(params, view.into(), (behind as u32).into(), Vec3::Z.into())
}

fn spectral(params: &BsdfParams<Scalar>, view: Vec3, behind: Behind) -> SpectralBsdf {
    in_rgb(params, view, behind).into()
}

fn view(cos: f32) -> Vec3 {
    Vec3::new((1.0 - cos * cos).sqrt(), 0.0, cos)
}

/// Paint, half metal, metal, and glass in each of its forms.
fn materials(roughness: f32) -> Vec<(BsdfParams<Scalar>, Behind)> {
    let opaque = [0.0, 0.5, 1.0].map(|metallic| (params(metallic, roughness, 0.0), Behind::Passed));
    let glass = [Behind::Passed, Behind::Sheet, Behind::Glass, Behind::Air];
    let lambert = (BsdfParams::lambertian(Vec3::ONE, Vec3::Z), Behind::Passed);
    opaque.into_iter().chain(glass.map(|behind| (params(0.0, roughness, 1.0), behind))).chain([lambert]).collect()
}

fn samples(bsdf: &SpectralBsdf, lobe: Lobe, count: u32) -> impl Iterator<Item = SpectralSample> {
    let mut random = Random::keyed([count]);
    (0..count).map(move |_| bsdf.sample(lobe, [(); 2].map(|()| random.between(0.0, 1.0)), random.between(0.0, 1.0)))
}

#[test]
fn every_white_material_returns_all_the_light() {
    for (params, behind) in [0.0, 0.2, 0.5, 1.0].into_iter().flat_map(materials) {
        for cos in [0.1, 0.5, 1.0] {
            let returned = |colour: f32| {
                let bsdf = spectral(&BsdfParams { colour: V3::splat(colour), ..params }, view(cos), behind);
                let lobe =
                    |lobe| samples(&bsdf, lobe, 20_000).map(|sample| f64::from(sample.weight.mean())).sum::<f64>();
                (lobe(Lobe::Diffuse) + lobe(Lobe::Specular) + lobe(Lobe::Transmission)) / 20_000.0
            };
            let name = format!(
                "metal, width and glass {:?} at {cos}",
                [params.metallic, params.alpha, params.transmission].map(F::get)
            );
            assert!((returned(1.0) - 1.0).abs() < 0.02, "{name} returns {}", returned(1.0));
            assert!(returned(0.9) < 0.98, "{name} absorbs nothing when grey");
        }
    }
}

/// Pearson's statistic for directions above the surface, in standard deviations above its mean.
fn chi_square(directions: impl Iterator<Item = Vec3>, pdf: impl Fn(Vec3) -> f32) -> f32 {
    const BINS: usize = 16;
    const FINE: usize = 24;
    let (mut counts, mut total) = ([0.0_f32; BINS * BINS], 0.0);
    for direction in directions {
        total += 1.0;
        let turn = libm::atan2f(direction.y, direction.x) / TAU + 0.5;
        let [row, column] = [direction.z, turn].map(|share| ((share * BINS as f32) as usize).min(BINS - 1));
        counts[row * BINS + column] += f32::from(direction.z > 0.0);
    }
    let expected = |bin: usize| {
        let at = |i: usize| {
            let [z, turn] = [(bin / BINS, i / FINE), (bin % BINS, i % FINE)]
                .map(|(coarse, fine)| (coarse as f32 + (fine as f32 + 0.5) / FINE as f32) / BINS as f32);
            let around = sin_cos_turns(turn - 0.5) * (1.0 - z * z).sqrt();
            pdf(Vec3::new(around.y, around.x, z))
        };
        (0..FINE * FINE).map(at).sum::<f32>() * total * TAU / (BINS * BINS * FINE * FINE) as f32
    };
    let bins = (0..BINS * BINS).map(|bin| (counts[bin], expected(bin))).filter(|bin| bin.1 > 5.0);
    let (sum, freedom) =
        bins.fold((0.0, 0.0), |(sum, freedom), (n, mean)| (sum + (n - mean) * (n - mean) / mean, freedom + 1.0));
    assert!(freedom > 20.0);
    (sum - freedom) / (2.0_f32 * freedom).sqrt()
}

#[test]
fn reflections_are_sampled_with_the_pdf_that_is_claimed() {
    for (params, behind) in [0.45, 0.9].into_iter().flat_map(materials) {
        for cos in [0.3, 0.8] {
            let bsdf = spectral(&params, view(cos), behind);
            let drawn = |lobe| samples(&bsdf, lobe, 60_000).map(|sample| sample.direction);
            let misfit = |alpha| {
                let claimed = in_rgb(&BsdfParams { alpha, ..params }, view(cos), behind);
                chi_square(drawn(Lobe::Specular), |light| claimed.eval_specular(light.into(), 0.0.into()).1.get())
            };
            assert!(misfit(params.alpha) < 4.0 && misfit(params.alpha * 0.85) > 8.0);
            assert!(chi_square(drawn(Lobe::Diffuse), |light| light.z / PI) < 4.0);
            for sample in samples(&bsdf, Lobe::Specular, 50) {
                let (value, pdf) = bsdf.eval_specular(sample.direction);
                assert!((value.mean() - sample.weight.mean() * pdf).abs() <= 1e-3 * value.mean());
            }
        }
    }
}

#[test]
fn rough_glass_refracts_with_walters_pdf() {
    let (glass, view) = (params(0.0, 0.8, 1.0), view(0.6));
    let (bsdf, ggx) = (spectral(&glass, view, Behind::Glass), Ggx(glass.alpha));
    let misfit = |ior: f32| {
        let pdf = |reversed: Vec3| {
            let wm = (reversed * ior - view).normalize();
            let (before, after) = (view.dot(wm), reversed.dot(wm));
            let visible = ggx.reflection_pdf(view.into(), wm.into()).get() * 4.0 * before;
            let is_possible = before > 0.0 && after > 0.0 && wm.z > 0.0;
            if is_possible {
                visible * ior * ior * after / ((before - ior * after) * (before - ior * after))
            } else {
                0.0
            }
        };
        chi_square(samples(&bsdf, Lobe::Transmission, 60_000).map(|sample| -sample.direction), pdf)
    };
    assert!(misfit(1.5) < 4.0 && misfit(1.45) > 8.0, "{} and {}", misfit(1.5), misfit(1.45));
}

#[test]
fn smooth_glass_follows_snell_and_fresnel() {
    let entering = spectral(&params(0.0, 0.0, 1.0), view(0.6), Behind::Glass);
    assert!((entering.sample(Lobe::Transmission, [0.1, 0.5], 0.5).direction.x + 0.8 / 1.5).abs() < 1e-3);
    assert!(
        (entering.sample(Lobe::Specular, [0.1, 0.5], 0.5).weight.mean()
            / fresnel::<Scalar>(0.6.into(), 1.5.into()).get()
            - 1.0)
            .abs()
            < 0.07
    );
    let leaving = spectral(&params(0.0, 0.0, 1.0), view(0.6), Behind::Air);
    assert!(leaving.sample(Lobe::Transmission, [0.1, 0.5], 0.999).direction.z > 0.0, "it is past the critical angle");
}
