//! Cumulus and cumulonimbus. A cloud is a bundle of plumes, and a plume is a train of rising thermals. Their puffs are baked
//! to a signed distance field that also holds how vigorous each place is. Rays then carve billows where it grows, and shreds
//! where it dies.
//!
//! | To change | See |
//! | --- | --- |
//! | What a seed and a species make of the day | `convection` |
//! | Sizes, clusters, streets, and how clouds merge | `population` |
//! | One cloud's body and life | `cloud`, `anvil` |
//! | Heroes, shapes, and the clouds of a mask | `heaps`, `painted` |
//! | Its surface: billows, shreds, its base, ice | `surface` |
//!
//! Lengths are in the layer's units unless their names say otherwise. Those are metres for cumulus at a scale of 1.

mod anvil;
mod cloud;
mod convection;
mod grid;
mod heaps;
mod painted;
mod population;
mod surface;

use glam::{DAffine3, DVec2, Vec2};
use welkin_core::bake::Store;
use welkin_core::simd::Level;
use welkin_frame::cloud::CloudLayer;

use crate::coverage::{self, CoverageCurve};
use crate::sight::LinesOfSight;
pub use cloud::{Cumulus, Puff};
pub use convection::Convection;
pub use grid::Swath;
use grid::{Grid, Layout, Wanted};
pub use heaps::{Heap, Heaps};
pub use population::PERIOD;
use population::Population;
pub use surface::{Cumuliform, FOOTPRINT_SOFTNESS, RAINING_HEIGHT};

/// Steps of moisture at which the coverage may be measured. Each takes a few milliseconds.
const CALIBRATION_NODES: u32 = 16;

/// The clouds that the layer's coverage gives.
pub fn field(
    simd: Level,
    layer: &CloudLayer,
    sight: Option<&LinesOfSight>,
    world_from_tracing: &DAffine3,
    store: &mut Store,
) -> Cumuliform {
    let convection = Convection::of(layer);
    let population = Population::new(layer, convection, calibrated(simd, layer, sight.is_some(), store));
    let grid = match sight {
        None => store.get(&population, || population.bake(simd, Wanted::All)),
        Some(sight) => {
            let top_m = (convection.thickness + grid::HEADROOM) * convection.unit_m;
            population.bake(simd, Wanted::Near(&sight.swaths(layer, convection.unit_m, top_m))).into()
        }
    };
    Cumuliform::new(simd, layer, convection, grid, DVec2::ZERO, world_from_tracing, store)
}

/// Those of that field which may be tall enough to rain.
pub fn tall_clouds(simd: Level, layer: &CloudLayer, store: &mut Store) -> Vec<Cumulus> {
    Population::new(layer, Convection::of(layer), calibrated(simd, layer, true, store))
        .tall_clouds(RAINING_HEIGHT)
        .collect()
}

fn calibrated(simd: Level, layer: &CloudLayer, is_rough: bool, store: &mut Store) -> CoverageCurve {
    /// Steps in each doubling, to which a query rounds the thickness so that a run of frames shares one measurement.
    const ROUGH_STEPS: f32 = 6.0;

    let mut thickness_m = layer.thickness_m / layer.scale;
    if is_rough {
        thickness_m = libm::exp2f((libm::log2f(thickness_m) * ROUGH_STEPS).round() / ROUGH_STEPS);
    }
    let trial = CloudLayer { thickness_m, ..coverage::trial(layer) };
    let convection = Convection::of(&trial);
    let empty = Grid::new(simd, Layout::periodic(PERIOD, convection.thickness), &[], Wanted::All).into();
    let cloud = Cumuliform::new(simd, &trial, convection, empty, DVec2::ZERO, &DAffine3::IDENTITY, store);
    CoverageCurve::new(layer, CALIBRATION_NODES, &trial, store, |moisture| {
        let trial = CloudLayer { coverage: moisture, ..trial.clone() };
        let grid = Population::new(&trial, convection, CoverageCurve::identity()).bake(simd, Wanted::FirstCells);
        let places_m: Vec<Vec2> = grid.first_cells().map(|at| at * convection.unit_m).collect();
        coverage::cover(simd, &cloud.with_grid(grid), &places_m)
    })
}
