//! Cloud models: from a [`CloudLayer`]'s description to a medium that rays can cross.
//!
//! Shapes are baked: heaps to a signed distance field, and sheets and cirrus to a plan. Two baked textures add the detail, as
//! finely as a pixel there can show it.
//!
//! The models are procedural, not simulated. A constant that gives no source or measurement was chosen by eye.

mod cirriform;
mod coverage;
mod cumuliform;
mod flat;
mod footprint;
mod interval;
mod model;
mod moisture;
mod pattern;
mod precipitation;
mod sight;
mod stratiform;
mod synoptic;
#[cfg(test)]
mod tests;
mod texture;
mod virga;

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::bake::Store;
use welkin_core::math::{direction, level};
use welkin_frame::cloud::{CloudForm, CloudLayer};
use welkin_optics::phase::Particles;
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::medium::MediumProperties;
use welkin_trace::medium::shell::{Drifting, Shell, world_from_level};
use welkin_trace::world::World;

use cirriform::Cirriform;
use model::LayerMedia;
use moisture::LayerCloud;
pub use precipitation::PrecipitationSource;
use precipitation::SheddingCloud;
pub use sight::LinesOfSight;
use stratiform::Stratiform;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");

/// Adds a layer's media to the world, and returns what may fall from it. With `sight`, it is right only along those
/// lines.
pub fn add_layer(
    world: &mut World,
    layer: &CloudLayer,
    sight: Option<&LinesOfSight>,
    store: &mut Store,
) -> Option<PrecipitationSource> {
    let (simd, space, particles) = (world.level, world.world_from_tracing, layer.genus.traits().particles);
    let media = &mut LayerMedia::new(world, layer, store);
    let cloud = match layer.genus.traits().form {
        CloudForm::Cumuliform => {
            let bodies = cumuliform::bodies(simd, layer, sight, &space, media.store);
            for mut body in bodies.iter().cloned() {
                let frozen = body.split_frozen();
                media.add(body, particles);
                frozen.into_iter().for_each(|frozen| media.add(frozen, Particles::Ice { pristine: 0.0 }));
            }
            let cloud = SheddingCloud::Cumuliform(bodies);
            let convection = cumuliform::Convection::of(layer);
            virga::add(media, &cloud, convection.virga, convection.shear);
            cloud
        }
        CloudForm::Stratiform => {
            let sheet = Stratiform::calibrated(simd, layer, &space, media.store);
            media.add(sheet.clone(), particles);
            let (style, cloud) = (sheet.style, SheddingCloud::Stratiform(sheet.into()));
            virga::add(media, &cloud, style.virga, style.shear);
            cloud
        }
        CloudForm::Cirriform => {
            let cirrus = Cirriform::calibrated(simd, layer, &space, media.store);
            media.add(cirrus, particles);
            SheddingCloud::Even
        }
        CloudForm::Flat => {
            flat::add(world, layer, store);
            SheddingCloud::Even
        }
    };
    PrecipitationSource::new(layer, cloud)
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
