//! The ground under a layer's clouds, without baking them. It follows what `precipitation` finds from their shapes.

use glam::{DVec2, Vec2, Vec3Swizzles};
use welkin_core::bake::Store;
use welkin_core::math::level;
use welkin_core::simd::SimdChoice;
use welkin_frame::cloud::shower::ShowerCell;
use welkin_frame::cloud::{CloudForm, CloudLayer, Hero, HeroForm};

use crate::cumuliform::{self, Convection, Cumulus, FOOTPRINT_SOFTNESS, PERIOD, RAINING_HEIGHT};
use crate::precipitation::Core;
use crate::site::Stance;
use crate::storms;

/// A field of small clouds is followed for no more of its tiles to either side.
const MOST_TILES: f64 = 2.0;

/// A [`ShowerModel`](welkin_frame::cloud::shower::ShowerModel).
pub fn shower_cells(layers: &[&CloudLayer], middle_m: Vec2, reach_m: f32) -> Vec<Vec<ShowerCell>> {
    let mut store = Store::default();
    let of_layer = |&layer: &&CloudLayer| {
        let (convection, stage_from_world) = (Convection::of(layer), layer.motion.stage_from_world());
        // Places are first in the space that drifts with the layer.
        let middle_m = (stage_from_world.transform_point3(level(middle_m.as_dvec2())) - layer.motion.drift_m()).xz();
        let mut discs: Vec<(DVec2, f32)> = layer.heroes.iter().flat_map(|hero| hero_discs(layer, hero)).collect();
        if layer.genus.traits().form == CloudForm::Cumuliform && layer.most_coverage() > 0.0 && layer.evenness() < 1.0 {
            let period_m = f64::from(PERIOD * convection.unit_m);
            let reach_m = f64::from(reach_m).min(MOST_TILES * period_m);
            for cloud in cumuliform::tall_clouds(SimdChoice::Auto.into(), layer, &mut store) {
                let radius_m = cloud.radius_at(RAINING_HEIGHT * convection.thickness) * convection.unit_m;
                let at_m = (cloud.centre * convection.unit_m).as_dvec2();
                let (first, last) =
                    (((middle_m - reach_m - at_m) / period_m).ceil(), (middle_m + reach_m - at_m) / period_m);
                let (first, last) = (first.as_i64vec2(), last.floor().as_i64vec2());
                let tiles =
                    (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| DVec2::new(x as f64, z as f64)));
                discs.extend(tiles.map(|tile| (at_m + tile * period_m, radius_m)));
            }
        }
        let world_from_stage = stage_from_world.inverse();
        let cell = |(at_m, radius_m): (DVec2, f32)| ShowerCell {
            centre_m: world_from_stage.transform_point3(level(at_m) + layer.motion.drift_m()).xz().as_vec2(),
            radius_m,
            softness_m: (FOOTPRINT_SOFTNESS * convection.unit_m).min(radius_m),
        };
        discs.into_iter().filter(|disc| disc.1 > 0.0).map(cell).collect()
    };
    layers.iter().map(of_layer).collect()
}

fn hero_discs(layer: &CloudLayer, hero: &Hero) -> Vec<(DVec2, f32)> {
    let (radius_m, stance) = (hero.width_m / 2.0, Stance::sheared(layer, hero));
    let whole = |radius_m: f32| {
        let half_m = Vec2::X * (radius_m * (1.0 - 1.0 / hero.stretch).max(0.0));
        vec![Core { ends_m: [-half_m, half_m], radius_m }]
    };
    let (cores, stance) = match (&hero.form, layer.genus.traits().form) {
        (HeroForm::Supercell(storm), _) => (storms::supercell_cores(hero).0, storms::stance(layer, hero, storm)),
        (HeroForm::SquallLine(storm), _) => (storms::squall_cores(hero).0, storms::stance(layer, hero, storm)),
        (HeroForm::Usual, CloudForm::Cumuliform) => (
            whole(Cumulus::hero(0, radius_m, hero.height_m, hero.age).radius_at(RAINING_HEIGHT * hero.height_m)),
            stance,
        ),
        (HeroForm::Usual, CloudForm::Stratiform) | (HeroForm::Shape(..), _) => {
            (whole(radius_m * hero.presence()), stance)
        }
        _ => return Vec::new(),
    };
    let presence =
        if matches!(hero.form, HeroForm::Supercell(_) | HeroForm::SquallLine(_)) { hero.presence() } else { 1.0 };
    let discs = |Core { ends_m: [from, to], radius_m }: Core| {
        let count = (from.distance(to) * hero.stretch / radius_m.max(1.0)).ceil().min(64.0);
        (0..=count as u32).map(move |step| {
            let own_m = level(from.lerp(to, step as f32 / count.max(1.0)).as_dvec2());
            (stance.drifting_from_own().transform_point3(own_m).xz(), radius_m * presence)
        })
    };
    cores.into_iter().flat_map(discs).collect()
}
