use glam::Vec3;

use super::{Body, Density, Detail};
use crate::bake::Store;
use crate::sampling::Random;
use crate::sequence::Sequence;
use crate::simd::Scalar;
use crate::world::World;

const POINTS: usize = 100_000;

/// The mean density at random points, and where sure and likely leaps from them land.
fn landings(body: &impl Density, [bottom_m, top_m]: [f32; 2]) -> [f32; 3] {
    let (mut random, mut sums, reach_m) = (Random::keyed([1]), [0.0; 3], (40.0 * top_m).min(2e4));
    let exact = |p: Vec3| body.at::<Scalar, true>(p.into(), Detail::fine());
    for _ in 0..POINTS {
        let [x, z] = [(); 2].map(|()| random.between(-reach_m, reach_m));
        let p = Vec3::new(x, random.between(bottom_m, top_m), z);
        let direction = Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0))).normalize();
        let (density, sure) = exact(p);
        sums[0] += density.get();
        for (sum, leap) in sums[1..].iter_mut().zip([sure, body.at::<Scalar, false>(p.into(), Detail::fine()).1]) {
            *sum += if leap.get() > 0.0 { exact(p + direction * leap.get()).0.get() } else { 0.0 };
        }
    }
    sums.map(|sum| sum / POINTS as f32)
}

#[test]
fn sure_leaps_miss_nothing_that_shows_and_likely_ones_little() {
    let layers = ["cumulus", "stratus", "stratocumulus", "altocumulus", "cirrus", "cirrocumulus"];
    let layers = layers.map(|genus| format!("{{type: {genus}, coverage: 0.6}}")).join(", ");
    let text = format!("atmosphere: none\nclouds: [{layers}]\nfog: [{{type: valley}}, {{type: dry_ice}}]");
    let frame = Sequence::from_text("shot.yaml", &text, &Default::default()).unwrap().frame(1);
    let world = World::new::<Scalar>(&frame, &mut Store::default());
    let landings: Vec<[f32; 3]> = (world.media.iter())
        .map(|medium| match &medium.body {
            Body::Heaps(heaps) => landings(&**heaps, [heaps.shell.bottom_m, heaps.shell.top_m]),
            Body::Lenses(lenses) => landings(&**lenses, [lenses.shell.bottom_m, lenses.shell.top_m]),
            Body::Bank(bank) => landings(&**bank, [bank.shell.bottom_m, bank.shell.top_m]),
            _ => unreachable!("no other body leaps"),
        })
        .collect();
    let holds = |&[mean, sure, likely]: &[f32; 3]| mean > 0.0 && sure <= 1e-4 * mean && likely < 0.03 * mean;
    assert!(landings.iter().all(holds) && landings.iter().any(|landing| landing[2] > 0.0), "{landings:?}");
}
