use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::sampling::Random;

use super::cells::Cells;
use super::regression::Prior;
use super::{CacheRecord, Features, RadianceCache, moments};

/// Of a cache of 64 by 64 cells with ten records in each, whose noise is as large as their mean: the RMS of its relative error
/// at points that the light is asked for.
fn error(light: impl Fn(Vec3, f32) -> f32, has_feature: bool) -> f32 {
    let mut random = Random::keyed([1]);
    let mut draw = || {
        let position = Vec3::new(random.between(0.0, 64.0), 0.5, random.between(0.0, 64.0));
        let (mut features, shade) = (Features::default(), random.between(0.0, 1.0));
        features[0] = if has_feature { shade } else { 0.0 };
        let noise = -libm::logf(random.between(0.0, 1.0));
        (Cells::of_unit_width(position).key(0.5, Vec3::ZERO), features, light(position, shade), noise)
    };
    let record = |(cell, features, light, noise): (_, _, f32, f32)| CacheRecord {
        cell,
        features,
        found: Spectrum::grey(light * noise),
        expected: Spectrum::ONE,
    };
    let mut records: Vec<CacheRecord> = (0..40_960).map(|_| record(draw())).collect();
    let cache = RadianceCache::new(moments::of_records(&mut records, 4), Prior { departure: 0.025, slope: 1.4 });
    let miss = |(cell, features, light, _)| cache.ratio(cell, &features).unwrap().mean() / light - 1.0_f32;
    ((0..4000).map(|_| miss(draw())).map(|miss| miss * miss).sum::<f32>() / 4000.0).sqrt()
}

#[test]
fn even_light_has_a_tenth_of_the_noise_of_its_cells() {
    let error = error(|_, _| 3.0, false);
    assert!(error < 0.1 / 10.0_f32.sqrt(), "{error}");
}

#[test]
fn a_feature_brings_back_what_the_cells_blur() {
    let [with, without] = [true, false].map(|has_feature| error(|_, shade| 1.0 + shade, has_feature));
    assert!(with < 0.04 && without > 0.18, "{with} and {without}");
}

#[test]
fn a_bright_patch_stands_out_of_the_smoothing() {
    let light = |at: Vec3, _| 1.0 + 9.0 * libm::expf(-at.distance_squared(Vec3::new(21.0, 0.5, 37.0)) / 60.0);
    // The mean of the whole would be 40% off.
    let error = error(light, false);
    assert!(error < 0.1, "{error}");
}

#[test]
fn coloured_light_keeps_its_mean() {
    let (ramp, mut random) = (Spectrum(std::array::from_fn(|band| band as f32 + 1.0)), Random::keyed([2]));
    let mut record = || {
        let position = Vec3::new(random.between(0.0, 16.0), 0.5, random.between(0.0, 16.0));
        let found = ramp * ramp * -libm::logf(random.between(0.0, 1.0));
        let cell = Cells::of_unit_width(position).key(0.5, Vec3::ZERO);
        CacheRecord { cell, features: Features::default(), found, expected: ramp }
    };
    let mut records: Vec<CacheRecord> = (0..10_000).map(|_| record()).collect();
    let cache = RadianceCache::new(moments::of_records(&mut records, 4), Prior { departure: 0.025, slope: 1.4 });
    let cached = |record: &CacheRecord| (cache.ratio(record.cell, &record.features).unwrap() * ramp).mean();
    let ratio = records.iter().map(cached).sum::<f32>() / records.iter().map(|record| record.found.mean()).sum::<f32>();
    assert!((ratio - 1.0).abs() < 0.005, "{ratio}");
}

#[test]
fn a_stray_path_leaves_no_spot() {
    let mut random = Random::keyed([3]);
    let record = |x: f32, z: f32, light: f32| CacheRecord {
        cell: Cells::of_unit_width(Vec3::new(x, 0.5, z)).key(0.5, Vec3::ZERO),
        features: Features::default(),
        found: Spectrum::grey(light),
        expected: Spectrum::ONE,
    };
    let usual = |_| record(random.between(0.0, 32.0), random.between(0.0, 32.0), -libm::logf(random.between(0.0, 1.0)));
    let mut records: Vec<CacheRecord> = (0..10_240).map(usual).collect();
    // One among its cell's ten, and one alone beyond the rest.
    let strays = [record(9.5, 20.5, 150.0), record(40.5, 7.5, 150.0)];
    records.extend(strays);
    let cache = RadianceCache::new(moments::of_records(&mut records, 1), Prior { departure: 0.025, slope: 1.4 });
    let spots = strays.map(|stray| cache.ratio(stray.cell, &stray.features).unwrap().mean());
    assert!(spots.iter().all(|&spot| spot < 2.5), "{spots:?}");
}
