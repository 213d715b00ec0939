//! Light adds up, so a frame is traced in passes: one for the steady lights, and one for lightning. Each has its own caches
//! and is denoised by itself, so a flash never disturbs the rest of the picture. They are sampled together, so a pass gets
//! samples only where its noise matters to the sum.
//!
//! If the steady lights' layers are wanted, each is also traced alone. Those passes only say how to divide the steady
//! light, so the beauty is the same with them as without.

use std::collections::BTreeSet;

use welkin_core::bake::Store;
use welkin_frame::Frame;
use welkin_frame::film::{Layer, LightGroup};
use welkin_frame::lightning::Bolt;
use welkin_lights::lightning::Lightning;
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use crate::build::world_lit_by;

/// Of the usual cache paths, for lightning.
const LIGHTNING_CACHE_SHARE: f32 = 0.5;

pub struct Pass {
    /// The layer that it goes to. The sun's stands for all the steady lights when they are together.
    pub light: LightGroup,
    /// Those that shine in it. They share a layer.
    pub(crate) bolts: Vec<Bolt>,
    /// `None` is the frame's own.
    pub world: Option<World>,
    /// A flash's paths take their times from when it shines.
    pub shutter_curve: Option<ShutterCurve>,
    /// Of the usual number of cache paths.
    pub(crate) cache_share: f32,
    /// Whether it gives only a light's share of the first pass.
    pub is_share: bool,
}

impl Pass {
    /// Of all its light, if it is that of a flash with a layer to itself.
    pub(crate) fn own_layer(&self) -> Option<Layer> {
        self.bolts.first()?.layer
    }
}

/// The steady one comes first, and the shares last.
pub fn passes(frame: &Frame, whole: &World, white_cd_m2: f32, store: &mut Store) -> Vec<Pass> {
    let part = |light, world| Pass {
        light,
        bolts: Vec::new(),
        world: Some(world),
        shutter_curve: None,
        cache_share: LIGHTNING_CACHE_SHARE,
        is_share: false,
    };
    let mut shares = Vec::new();
    for &light in LightGroup::STEADY
        .iter()
        .filter(|_| LightGroup::STEADY.iter().any(|&light| frame.settings.wants(Layer::Light(light))))
    {
        let world = world_lit_by(whole.level, frame, &[light], store);
        if !world.lights.are_out(world.view.position().y - world.ground_m)
            || light == LightGroup::Emission && glows(frame)
        {
            shares.push(Pass { is_share: true, ..part(light, world) });
        }
    }
    let light = shares.first().filter(|_| shares.len() == 1).map_or(LightGroup::Sun, |pass| pass.light);
    let mut passes =
        vec![Pass { light, bolts: Vec::new(), world: None, shutter_curve: None, cache_share: 1.0, is_share: false }];
    for layer in frame.lightning.iter().map(|bolt| bolt.layer).collect::<BTreeSet<_>>() {
        let bolts: Vec<Bolt> = frame.lightning.iter().filter(|bolt| bolt.layer == layer).cloned().collect();
        let mut world = world_lit_by(whole.level, frame, &[], store);
        world.lights.set_local(Box::new(Lightning::new(&bolts, white_cd_m2, &whole.world_from_tracing.inverse())));
        passes.push(Pass {
            shutter_curve: Some(ShutterCurve::new(&bolts)),
            bolts,
            ..part(LightGroup::Lightning, world)
        });
    }
    if shares.len() > 1 {
        // Together they have as many cache paths as one pass for all does.
        let cache_share = 1.0 / shares.len() as f32;
        passes.extend(shares.into_iter().map(|pass| Pass { cache_share, ..pass }));
    }
    passes
}

fn glows(frame: &Frame) -> bool {
    let surfaces = frame.set.parts.iter().map(|part| part.material.emission_cd_m2);
    surfaces.chain(frame.volumes.iter().map(|volume| volume.emission_cd_m2)).any(|emission| emission != [0.0; 3])
}
