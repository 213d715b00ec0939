//! All the parts of a frame: the user's, the lamps' bodies, and the baked land, trees and snow.

mod blanket;
mod icicles;
mod land;
mod woods;

use glam::{DAffine3, DVec3};
use welkin_core::bake::Store;
use welkin_core::math::{PLANET_RADIUS_M, planet};
use welkin_core::simd::Level;
use welkin_frame::Frame;
use welkin_frame::geometry::{Part, Role, Showing, enclosing, shapes};
use welkin_optics::lamp::LampShape;
use welkin_optics::material::weathering::SNOW;
use welkin_trace::surfaces::{SetGeometry, objects};

use blanket::Snowfall;
use icicles::Icicles;
use land::Landscape;

/// Thinner snow is only a colour.
const LEAST_SNOW_M: f32 = 0.01;

/// The place around which icicles are made follows the camera in these steps.
const ICICLES_STEP_M: f64 = 4.0;

/// A bound on the land: the highest peak over the terrain's nominal height, the tallest tree, and room for snow.
const PEAK_HEIGHTS: f64 = 1.6;
const TALLEST_TREE_M: f64 = 30.0;
const SNOW_ROOM_M: f64 = 10.0;

pub fn geometry(level: Level, frame: &Frame, store: &mut Store) -> SetGeometry {
    let (set, ground_m) = (&frame.set, frame.ground.as_ref().map_or(0.0, |ground| ground.altitude_m));
    let mut parts = set.parts.clone();
    let mut add = |mesh, role, place| {
        let showing = if matches!(role, Role::Lamp(_)) { Showing::Shown } else { set.ground };
        parts.push(Part { mesh, material: Default::default(), world_from_mesh: [place; 3], role, showing });
    };

    let weathering = &set.weathering;
    let roofs = (weathering.snow_depth_m > LEAST_SNOW_M).then(|| objects(level, set, store));
    let snowfall = roofs.as_ref().map(|objects| Snowfall { weathering, objects });
    let snow = snowfall.as_ref().map(|_| {
        (
            weathering.snow_depth_m,
            weathering.amounts[SNOW],
            weathering.slants[SNOW],
            &weathering.masks,
            &weathering.map,
            &weathering.trails,
            &set.parts,
        )
    });
    let landscape =
        Landscape { terrain: set.terrain.as_ref(), viewers: &set.viewers, ground_m, is_flooded: set.water.is_some() };
    let place = DAffine3::from_translation(landscape.origin_m());
    if frame.ground.is_some() && (landscape.terrain.is_some() || snow.is_some() && !landscape.is_flooded) {
        let land = store.get(&(landscape, snow), || landscape.land(snowfall.as_ref()));
        land.0.iter().for_each(|mesh| add(mesh.clone(), Role::Land, place));
    }
    if let Some(terrain) = landscape.terrain.filter(|terrain| terrain.forest > 0.0 || terrain.hedges > 0.0) {
        store
            .get(&landscape, || landscape.trees(terrain))
            .0
            .iter()
            .for_each(|mesh| add(mesh.clone(), Role::Trees, place));
    }
    for (number, lamp) in set.lamps.iter().enumerate() {
        let body = if let LampShape::Area = lamp.beam { &shapes::SQUARE } else { &shapes::SPHERE };
        add((*body).clone(), Role::Lamp(number), lamp.world_from_body);
    }
    if let Some(snowfall) = &snowfall {
        parts.extend(store.get(&(&set.viewers, snow), || snowfall.blankets(&set.viewers)).parts(&set.parts));
    }

    if set.icicles_m > 0.0 && !set.parts.is_empty() {
        let origin_m = (frame.camera.poses[1].position_m / ICICLES_STEP_M).round() * ICICLES_STEP_M;
        let objects = objects(level, set, store);
        let grow = || Icicles::new(&objects, origin_m, ground_m, set.icicles_m);
        parts.extend_from_slice(&store.get(&(origin_m, ground_m, set.icicles_m, &set.parts), grow).0);
    }

    let top_m = |part: &Part| match (part.role, landscape.terrain) {
        (Role::Land | Role::Trees, terrain) => {
            ground_m
                + terrain.map_or(0.0, |terrain| PEAK_HEIGHTS * f64::from(terrain.height_m) + TALLEST_TREE_M)
                + SNOW_ROOM_M
        }
        _ => {
            let [low, high] = enclosing((0..3).map(|pose| part.bounds_m(pose)));
            let centre = DVec3::NEG_Y * PLANET_RADIUS_M;
            planet::altitude_m((low - centre).abs().max((high - centre).abs()) + centre) + 1.0
        }
    };
    let top_m = parts.iter().map(top_m).fold(-1e4, f64::max) as f32;
    let bed = landscape.terrain.filter(|_| landscape.is_flooded);
    let depths_m = bed.map(|terrain| store.get(&landscape, || landscape.bed(terrain)).0.clone());
    SetGeometry { parts, top_m, depths_m }
}
