//! Cumulus and cumulonimbus. A cloud is a bundle of plumes, and a plume is a train of rising thermals. Their puffs are baked
//! to a signed distance field that also holds how vigorous each place is. Rays then carve billows where it grows, and shreds
//! where it dies.
//!
//! | To change | See |
//! | --- | --- |
//! | What a seed and a species make of the day | `convection` |
//! | Sizes, clusters, streets, and how clouds merge | `population` |
//! | One cloud's body and life | `cloud`, `anvil` |
//! | Its surface: billows, shreds, its base, ice | `surface` |
//!
//! Lengths are in the layer's units unless their names say otherwise. Those are metres for cumulus at a scale of 1.

mod anvil;
mod cloud;
mod convection;
mod grid;
mod population;
mod surface;

use std::sync::Arc;

use glam::{DAffine3, DVec2, Vec2};
use rayon::prelude::*;
use welkin_core::bake::Store;
use welkin_core::sampling::key;
use welkin_core::simd::Level;
use welkin_frame::cloud::{CloudLayer, Hero};

use crate::coverage::{self, CoverageCurve};
use crate::sight::LinesOfSight;
use cloud::Cumulus;
pub use convection::Convection;
pub use grid::Swath;
use grid::{Grid, Layout, Wanted};
pub use population::PERIOD;
use population::Population;
pub use surface::Cumuliform;

/// Steps of moisture at which the coverage may be measured. Each takes a few milliseconds.
const CALIBRATION_NODES: u32 = 16;

/// Cells across a hero's smaller dimension, and the bounds of their width.
const HERO_CELLS: f32 = 48.0;
const HERO_CELL: [f32; 2] = [50.0, 160.0];

/// The heroes and the field, where the layer has them.
pub fn bodies(
    simd: Level,
    layer: &CloudLayer,
    sight: Option<&LinesOfSight>,
    world_from_tracing: &DAffine3,
    store: &mut Store,
) -> Vec<Cumuliform> {
    let (convection, mut grids) = (Convection::of(layer), Vec::new());
    // Heroes come first, as a ray that ends in one need not cross the whole field.
    if !layer.heroes.is_empty() {
        grids.push(heroes(simd, layer, convection, store));
    }
    if layer.coverage > 0.0 {
        let population = Population::new(layer, convection, calibrated(simd, layer, sight.is_some(), store));
        let grid = match sight {
            None => store.get(&population, || population.bake(simd, Wanted::All)),
            Some(sight) => {
                let top_m = (convection.thickness + grid::HEADROOM) * convection.unit_m;
                population.bake(simd, Wanted::Near(&sight.swaths(layer, convection.unit_m, top_m))).into()
            }
        };
        grids.push((grid, DVec2::ZERO));
    }
    let body = |(grid, corner_m)| Cumuliform::new(simd, layer, convection, grid, corner_m, world_from_tracing, store);
    grids.into_iter().map(body).collect()
}

/// On a finer grid of their own, which does not repeat, with the place of its corner among the drifting clouds.
fn heroes(simd: Level, layer: &CloudLayer, convection: Convection, store: &mut Store) -> (Arc<Grid>, DVec2) {
    let unit_m = convection.unit_m;
    let places_m = || layer.heroes.iter().map(|hero| hero.position_m);
    let reach = |hero: &Hero| convection.reach(hero.width_m / (2.0 * unit_m), hero.height_m / unit_m) + grid::RANGE;
    let margin_m = f64::from(layer.heroes.iter().map(reach).fold(0.0, f32::max) * unit_m);
    let finest_m = layer.heroes.iter().map(|hero| hero.width_m.min(hero.height_m)).fold(f32::MAX, f32::min);
    let volume: f32 = layer.heroes.iter().map(|hero| hero.width_m * hero.width_m * hero.height_m).sum::<f32>()
        / (unit_m * unit_m * unit_m);
    let extent_m = places_m().fold(DVec2::MIN, DVec2::max) - places_m().fold(DVec2::MAX, DVec2::min) + 2.0 * margin_m;
    let tallest = layer.heroes.iter().map(|hero| hero.height_m / unit_m).fold(0.0, f32::max);
    let cell = (finest_m / unit_m / HERO_CELLS).clamp(HERO_CELL[0], HERO_CELL[1]);
    let layout = Layout::bounded(cell, extent_m.max_element() as f32 / unit_m, tallest, volume);
    // The lattice stays put as keys move the heroes.
    let tile_m = f64::from(layout.tile() * unit_m);
    let corner_m = ((places_m().fold(DVec2::MAX, DVec2::min) - margin_m) / tile_m).floor() * tile_m;
    let cumulus = |hero: &Hero| Cumulus {
        id: key([hero.seed]),
        centre: (hero.position_m - corner_m).as_vec2() / unit_m,
        radius: hero.width_m / (2.0 * unit_m),
        height: hero.height_m / unit_m,
        age: hero.age,
        development: 1.0,
        plumes: cloud::HERO_PLUMES,
        is_hero: true,
    };
    let clouds: Vec<_> = layer.heroes.iter().map(cumulus).collect();
    let grid = store.get(&(&clouds, convection, layout), || {
        let puffs = |cloud: &Cumulus| {
            let mut puffs = Vec::new();
            cloud.puffs(&convection, &|_| 1.0, &mut puffs);
            puffs
        };
        Grid::new(simd, layout, &clouds.par_iter().map(puffs).collect::<Vec<_>>(), Wanted::All)
    });
    (grid, corner_m - layer.motion.first_drift_m)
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
