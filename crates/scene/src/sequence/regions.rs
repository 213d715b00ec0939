//! The clouds of weather that differs from place to place.

use glam::Vec2;
use welkin_core::math::smoothstep;
use welkin_core::sampling::{Random, key};
use welkin_core::zone::Outline;
use welkin_frame::cloud::{CloudLayer, Genus, Hero, Motion};

use crate::weather::intensity::{STEADY_RAIN, STORM};
use crate::weather::{self, WeatherField, WeatherState};

/// The weather outside sets a layer's heights for as long as it has any of that cloud.
const OUTSIDE_WEIGHT: f32 = 20.0;
/// Between a region's towers, and the most that it has in a row.
const TOWER_SPACING_M: f32 = 7000.0;
const MOST_IN_ROW: f32 = 6.0;

/// Where a tower may stand in its cell, as shares of a side: near the middle, to keep neighbours apart.
const TOWER_PLACE: [f32; 2] = [0.35, 0.65];
/// A tower is as wide as its region allows, within these.
const MIN_TOWER_WIDTH_M: f32 = 3000.0;
const MAX_TOWER_WIDTH_M: f32 = 11_000.0;
/// As shares of the layer's thickness.
const TOWER_HEIGHT: [f32; 2] = [0.8, 1.0];
/// In a full storm. A hero is grown at 0.45, and fades from 0.7.
const TOWER_AGE: [f32; 2] = [0.48, 0.62];

/// The regions share one layer of each genus, so its clouds grow and fade as they drift across an outline.
pub fn clouds(weather_field: &WeatherField, motion: impl Fn(Genus) -> Motion) -> Vec<CloudLayer> {
    let skies: Vec<_> = weather_field.states().map(weather::clouds).collect();
    let layer = |number: usize| {
        let mut layer = CloudLayer { motion: motion(skies[0][number].genus), ..skies[0][number].clone() };
        let (coverage, zones) = weather_field.zones(|state| weather::clouds(state)[number].coverage);
        if coverage > 0.0 && !weather_field.regions.is_empty() {
            let weight = |place: usize| skies[place][number].coverage * if place == 0 { OUTSIDE_WEIGHT } else { 1.0 };
            let sum = |part: &dyn Fn(&CloudLayer) -> f32| {
                (0..skies.len()).map(|at| weight(at) * part(&skies[at][number])).sum::<f32>()
            };
            (layer.base_m, layer.thickness_m) =
                (sum(&|own| own.base_m) / sum(&|_| 1.0), sum(&|own| own.thickness_m) / sum(&|_| 1.0));
            layer.sheds = skies.iter().map(|sky| sky[number].sheds).fold(0.0, f32::max);
            (layer.coverage, layer.direction.zones) = (coverage, zones);
        }
        if layer.genus == Genus::Cumulonimbus {
            layer.heroes =
                (0..weather_field.regions.len()).flat_map(|region| towers(weather_field, region, &layer)).collect();
        }
        layer
    };
    (0..skies[0].len()).map(layer).collect()
}

/// A layer's own towers stand some 40 km apart, so a small region would often have none. These move with it.
fn towers(weather_field: &WeatherField, region: usize, layer: &CloudLayer) -> Vec<Hero> {
    let (outline, _): &(Outline, WeatherState) = &weather_field.regions[region];
    let [low, high] = outline.bounds_m(0.0);
    let counts = ((high - low) / TOWER_SPACING_M).round().clamp(Vec2::ONE, Vec2::splat(MOST_IN_ROW));
    let tower = |cell: u32| {
        let seed = key([region as u32, cell]);
        let mut random = Random::keyed([seed]);
        let mut draw = |[low, high]: [f32; 2]| random.between(low, high);
        let jitter = Vec2::new(draw(TOWER_PLACE), draw(TOWER_PLACE));
        let place_m = low
            + (high - low) * (Vec2::new((cell % counts.x as u32) as f32, (cell / counts.x as u32) as f32) + jitter)
                / counts;
        let storminess = |state: WeatherState| smoothstep(STEADY_RAIN as f32, STORM as f32, state.intensity as f32);
        let grown =
            (storminess(weather_field.at(place_m)) - storminess(weather_field.outside)) * outline.share(place_m);
        (grown > 0.0).then(|| {
            let width_m =
                (2.0 * outline.depth_m(place_m) + outline.transition_m).clamp(MIN_TOWER_WIDTH_M, MAX_TOWER_WIDTH_M);
            let hero = Hero::new(
                layer.motion.first_place_m(place_m.as_dvec2()),
                width_m,
                layer.thickness_m * draw(TOWER_HEIGHT),
            );
            Hero { age: grown * draw(TOWER_AGE), seed, ..hero }
        })
    };
    (0..counts.element_product() as u32).filter_map(tower).collect()
}
