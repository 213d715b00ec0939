//! Light adds up, so a frame is traced in passes: one for the steady lights, or one for each if their layers are wanted,
//! and one for lightning. Each has its own caches, so a flash never disturbs the rest of the picture.

use std::collections::BTreeSet;

use super::moments::Moments;
use crate::bake::Store;
use crate::film::Light;
use crate::frame::Frame;
use crate::lightning::Bolt;
use crate::simd::Simd;
use crate::world::World;

/// Of the usual cache paths, for lightning.
const PART_SHARE: f32 = 0.5;

pub struct Pass {
    /// The layer that it goes to. The sun's stands for all the steady lights when they are together.
    pub light: Light,
    /// Those that shine in it. They share a layer.
    pub bolts: Vec<Bolt>,
    /// `None` is the frame's own.
    pub world: Option<World>,
    pub moments: Option<Moments>,
    pub cache_share: f32,
}

impl Pass {
    /// Of all its light, if it is that of a flash with a layer to itself.
    pub fn own_layer(&self) -> Option<&str> {
        self.bolts.first()?.layer.as_deref()
    }
}

/// A steady one comes first.
pub fn passes<S: Simd>(frame: &Frame, whole: &World, white_cd_m2: f32, store: &mut Store) -> Vec<Pass> {
    let part =
        |light, world| Pass { light, bolts: Vec::new(), world: Some(world), moments: None, cache_share: PART_SHARE };
    let mut passes = Vec::new();
    for &light in Light::STEADY.iter().filter(|_| Light::STEADY.iter().any(|light| frame.settings.wants(light.layer())))
    {
        let world = World::lit_by::<S>(frame, &[light], store);
        if !world.lights.are_out(world.view.position().y - world.ground_m) || light == Light::Emission && glows(frame) {
            passes.push(part(light, world));
        }
    }
    // Together they have as many cache paths as one pass for all would.
    let share = 1.0 / passes.len() as f32;
    passes.iter_mut().for_each(|pass| pass.cache_share = share);
    if passes.len() <= 1 {
        let light = passes.first().map_or(Light::Sun, |pass| pass.light);
        passes = vec![Pass { light, bolts: Vec::new(), world: None, moments: None, cache_share: 1.0 }];
    }
    for layer in frame.lightning.iter().map(|bolt| &bolt.layer).collect::<BTreeSet<_>>() {
        let bolts: Vec<Bolt> = frame.lightning.iter().filter(|bolt| bolt.layer == *layer).cloned().collect();
        let mut world = World::lit_by::<S>(frame, &[], store);
        world.lights.add_lightning(&bolts, white_cd_m2, &whole.world_from_tracing.inverse());
        passes.push(Pass { moments: Some(Moments::new(&bolts)), bolts, ..part(Light::Lightning, world) });
    }
    passes
}

fn glows(frame: &Frame) -> bool {
    let surfaces = frame.set.parts.iter().map(|part| part.material.emission_cd_m2);
    surfaces.chain(frame.volumes.iter().map(|volume| volume.emission_cd_m2)).any(|emission| emission != [0.0; 3])
}
