//! Cloud models: from a [`CloudLayer`]'s description to a medium that rays can cross.
//!
//! Shapes are baked: heaps to a signed distance field, and sheets and cirrus to a plan. Two baked textures add the detail, as
//! finely as a pixel there can show it.
//!
//! | To change | See |
//! | --- | --- |
//! | A genus | `cumuliform`, `stratiform`, `cirriform`, `flat` |
//! | Which model a hero gets, and how it stands | `heroes`, `site` |
//! | Supercells, squall lines and dust | `storms`, `dust_wall`, and their smooth parts in `forms` |
//! | Gaps and masks | `openings` |
//!
//! The models are procedural, not simulated. A constant that gives no source or measurement was chosen by eye.

mod cirriform;
mod coverage;
mod cumuliform;
mod curves;
mod dust_wall;
mod flat;
mod footprint;
mod forms;
mod heroes;
mod model;
mod moisture;
mod openings;
mod pattern;
mod precipitation;
mod showers;
mod sight;
mod site;
mod storms;
mod stratiform;
mod synoptic;
#[cfg(test)]
mod tests;
mod texture;
mod virga;

use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use welkin_core::bake::Store;
use welkin_core::math::{direction, level, planet};
use welkin_frame::cloud::{CloudForm, CloudLayer, Contrail, Genus, Hero};
use welkin_optics::phase::Particles;
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::medium::MediumProperties;
use welkin_trace::medium::shell::{Drifting, Shell, world_from_level};
use welkin_trace::world::World;

use cirriform::Cirriform;
use cumuliform::{Convection, Cumuliform, Heap, Heaps};
pub use dust_wall::add as add_dust_wall;
use forms::Placed;
use forms::contrail::Trail;
use model::LayerMedia;
use moisture::LayerCloud;
pub use precipitation::PrecipitationSource;
use precipitation::SheddingCloud;
pub use showers::shower_cells;
pub use sight::LinesOfSight;
use site::Stance;
use stratiform::Stratiform;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");

/// Adds a layer's media to the world, and returns what may fall from it. With `sight`, it is right only along those
/// lines.
pub fn add_layer(
    world: &mut World,
    layer: &CloudLayer,
    sight: Option<&LinesOfSight>,
    store: &mut Store,
) -> Vec<PrecipitationSource> {
    let (simd, space, particles) = (world.level, world.world_from_tracing, layer.genus.traits().particles);
    let media = &mut LayerMedia::new(world, layer, store);
    // Heroes come first, as a ray that ends in one need not cross the whole field.
    let mut sources = heroes::add_others(media);
    let cloud = match layer.genus.traits().form {
        CloudForm::Cumuliform => add_heaps(media, sight),
        _ if layer.most_coverage() == 0.0 && layer.openings.mask.is_none() => None,
        CloudForm::Stratiform => {
            let sheet = Stratiform::calibrated(simd, layer, &space, media.store);
            media.add(sheet.clone(), particles);
            let (style, cloud) = (sheet.style, SheddingCloud::Stratiform(sheet.into()));
            virga::add(media, &cloud, style.virga, style.shear);
            Some(cloud)
        }
        CloudForm::Cirriform => {
            let cirrus = Cirriform::calibrated(simd, layer, &space, media.store);
            media.add(cirrus, particles);
            Some(SheddingCloud::Even)
        }
        CloudForm::Flat => {
            flat::add(world, layer, store);
            Some(SheddingCloud::Even)
        }
    };
    sources.extend(cloud.and_then(|cloud| PrecipitationSource::new(layer, cloud)));
    sources
}

/// Those that stand on the layer's base: its heroes, its mask's and its field.
fn add_heaps(media: &mut LayerMedia, sight: Option<&LinesOfSight>) -> Option<SheddingCloud> {
    let (layer, convection) = (media.layer, Convection::of(media.layer));
    let mut bodies = Vec::from_iter(heroes::plain_heaps(media));
    let painted = layer.openings.mask.as_ref().map(|mask| Heap::painted(media, mask)).filter(|heaps| !heaps.is_empty());
    bodies.extend(painted.map(|heaps| Heaps { media, convection }.body(&heaps)));
    if layer.most_coverage() > 0.0 {
        bodies.push(cumuliform::field(media.world.level, layer, sight, &media.world.world_from_tracing, media.store));
    }
    bodies.iter().for_each(|body| add_freezing(media, body.clone()));
    let cloud = (!bodies.is_empty()).then_some(SheddingCloud::Cumuliform(bodies))?;
    virga::add(media, &cloud, convection.virga, convection.shear);
    Some(cloud)
}

/// Droplets, and ice above them if it reaches so high.
fn add_freezing(media: &mut LayerMedia, mut body: Cumuliform) {
    let frozen = body.split_frozen();
    media.add(body, Particles::Droplets);
    frozen.into_iter().for_each(|frozen| media.add(frozen, Particles::Ice { pristine: 0.0 }));
}

pub fn add_contrail(world: &mut World, contrail: &Contrail, store: &mut Store) {
    let &Contrail { life_s, width, density, seed, motion, .. } = contrail;
    let (start_m, ages_s) = (contrail.points[0].0, contrail.points.iter().map(|point| point.1));
    if ages_s.clone().all(|age_s| age_s <= 0.0) || ages_s.clone().all(|age_s| age_s >= life_s) {
        return;
    }
    let layer = CloudLayer { base_m: 0.0, seed, motion, ..CloudLayer::of(Genus::Cirrus) };
    let own =
        |&(point_m, age_s): &(DVec3, f32)| ((point_m - start_m).with_y(planet::altitude_m(point_m)).as_vec3(), age_s);
    let trail =
        Trail::new(&contrail.points.iter().map(own).collect::<Vec<_>>(), life_s, width, seed, motion.evolution_s);
    let stance = Stance { bearing_deg: 90.0, ..Stance::new(&layer, &Hero::new(start_m.xz(), 0.0, 0.0), 0.0) };
    let media = &mut LayerMedia::new(world, &layer, store);
    let trail = Placed::new(media, stance, trail, density);
    media.add(trail, Particles::Ice { pristine: 0.0 });
}

fn properties(layer: &CloudLayer, feature_m: f32, top_m: f32) -> MediumProperties {
    let (scatterer, motion) = (Scatterer::Cloud(layer.genus.traits().particles), &layer.motion);
    MediumProperties {
        tint: layer.tint,
        shadow_strength: layer.shadow_strength,
        drift_m: level(motion.offset_m + motion.first_drift_m + motion.later_drift_m),
        ..MediumProperties::white(scatterer, layer.extinction_per_m(), feature_m, top_m)
    }
}

/// From its base to its top.
fn shell(layer: &CloudLayer, world_from_tracing: &DAffine3) -> Shell {
    Shell::new([layer.base_m, layer.base_m + layer.thickness_m], layer.motion.shutter_drift_m, world_from_tracing)
}

/// The space that drifts with a layer.
fn drifting(layer: &CloudLayer, world_from_tracing: &DAffine3) -> Drifting {
    let origin = layer.motion.drift_m() + DVec3::Y * f64::from(layer.base_m);
    let stage_from_level = layer.motion.stage_from_world() * world_from_level(world_from_tracing);
    Drifting { from_level: DAffine3::from_translation(-origin) * stage_from_level, seed: layer.seed }
}

/// A bearing on a layer's stage, as a unit vector in level coordinates.
fn level_direction(layer: &CloudLayer, bearing_deg: f64) -> Vec3 {
    direction(bearing_deg + layer.motion.rotation_deg, 0.0).as_vec3()
}
