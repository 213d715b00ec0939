//! Fills a world with a frame's set, lights and media. This is where each kind of medium is registered.

use welkin_clouds::LinesOfSight;
use welkin_core::bake::Store;
use welkin_core::simd::Level;
use welkin_frame::Frame;
use welkin_frame::film::LightGroup;
use welkin_frame::volume::dust::DustKind;
use welkin_trace::surfaces::Surfaces;
use welkin_trace::world::World;

/// With all the steady lights. Bakes that the last frame did not use are dropped.
pub fn world(level: Level, frame: &Frame, store: &mut Store) -> World {
    store.start_frame();
    welkin_media::drop_unused_grids(&frame.volumes, store);
    world_lit_by(level, frame, LightGroup::STEADY, store)
}

/// With no other light. Lightning is added afterwards, as it needs the exposure.
pub(crate) fn world_lit_by(level: Level, frame: &Frame, groups: &[LightGroup], store: &mut Store) -> World {
    build(level, frame, groups, None, store)
}

/// One that is right only from the camera toward the sun and the moon, or `None` if neither could be seen.
pub(crate) fn world_toward_lights(level: Level, frame: &Frame, store: &mut Store) -> Option<World> {
    let sight = Some(LinesOfSight::of_lights(frame)).filter(|sight| !sight.is_empty())?;
    // Nothing that a beam does not cross may call for a bake.
    let mut frame = Frame { stars: None, aurora: None, towns: Vec::new(), ..frame.clone() };
    frame.set.weathering = Default::default();
    frame.clouds.iter_mut().for_each(LinesOfSight::round_evolution);
    store.start_query();
    Some(build(level, &frame, &[LightGroup::Sun], Some(&sight), store))
}

fn build(level: Level, frame: &Frame, groups: &[LightGroup], sight: Option<&LinesOfSight>, store: &mut Store) -> World {
    let mut world = World::empty(level, frame, store);
    if !frame.set.is_bare() {
        let geometry = crate::set::geometry(level, frame, store);
        world.ceiling_m = world.ceiling_m.max(geometry.top_m);
        world.set = Some(Surfaces::new(level, frame, &world.view, geometry, store));
    }
    world.emits = groups.contains(&LightGroup::Emission);
    welkin_lights::add_lights(&mut world, frame, groups, store);

    // The sources are in the order of `Frame::cloud_names`. Each may make many media.
    let (mut shedding, mut sources) = (Vec::new(), 0..);
    let mut register = |add: &mut dyn FnMut(&mut World)| {
        add(&mut world);
        world.sources.resize(world.media.len(), sources.next().expect("it has no end"));
    };
    frame
        .clouds
        .iter()
        .for_each(|layer| register(&mut |world| shedding.extend(welkin_clouds::add_layer(world, layer, sight, store))));
    frame.fog.iter().for_each(|fog| register(&mut |world| welkin_media::add_fog(world, fog, frame, store)));
    frame.volumes.iter().for_each(|volume| register(&mut |world| welkin_media::add_volume(world, volume, store)));
    register(&mut |world| frame.contrails.iter().for_each(|trail| welkin_clouds::add_contrail(world, trail, store)));
    register(&mut |world| {
        frame.dust.iter().for_each(|dust| match dust.kind {
            DustKind::Wall => welkin_clouds::add_dust_wall(world, dust, store),
            DustKind::Blowing => welkin_media::add_blowing_dust(world, frame, dust, store),
        });
    });
    register(&mut |world| welkin_media::add_precipitation(world, frame, std::mem::take(&mut shedding), store));
    if sight.is_none() {
        crate::overlay::emitters::share_out(&mut world, frame);
    }
    world
}
