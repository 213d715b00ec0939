//! The `HAS_` constants of a tracing shader.

use welkin_frame::geometry::Role;
use welkin_optics::material::weathering::{RAIN, SNOW};
use welkin_optics::material::{Alpha, Material};
use welkin_trace::world::World;

/// The switches that leave out the code which a world has no use for. A software driver runs both sides of every branch,
/// so it gets a shader that is `is_tight`. Others keep one shader as lights come and go.
pub fn switches(world: &World, is_tight: bool) -> String {
    let (lights, set) = (&world.lights, world.set.as_ref().map(|surfaces| &surfaces.set));
    let bvh = world.set.as_ref().map(|surfaces| &surfaces.bvh);
    let parts = bvh.map_or(&[][..], |bvh| &bvh.parts);
    let has_material = |test: fn(&Material) -> bool| parts.iter().any(|part| test(&part.material));
    let weathering = set.map(|set| &set.weathering);
    let switches = [
        ("SKY", world.sky.is_some()),
        ("GROUND", world.ground_albedo.is_some()),
        ("DISCS", !is_tight || !lights.distant.is_empty()),
        ("UNTABULATED", !lights.untabulated.is_empty()),
        ("LAMPS", !is_tight || lights.local().is_some()),
        ("AMBIENT", lights.ambient.is_some()),
        ("AURORA", !is_tight || crate::scene::environment(world).is_some_and(|light| light.aurora.is_some())),
        ("SET", set.is_some()),
        ("PARTS", !parts.is_empty()),
        ("OBJECTS", parts.iter().any(|part| matches!(part.role, Role::Object(..)))),
        ("HOLDOUTS", set.is_some_and(|set| set.has_holdouts())),
        ("MOTION", !is_tight || bvh.is_some_and(|bvh| bvh.placed.iter().any(|placed| placed.is_moving))),
        ("CLEAR_PARTS", has_material(|material| material.alpha != Alpha::Opaque || material.transmission > 0.0)),
        ("DECALS", has_material(|material| material.maps().next().is_some())),
        ("DEFORMATION", parts.iter().any(|part| part.mesh.geometry.deforms())),
        ("WATER", set.is_some_and(|set| set.water.is_some())),
        ("WET", weathering.is_some_and(|own| own.amounts[RAIN] > 0.0 || own.puddles > 0.0)),
        ("SNOW", weathering.is_some_and(|own| own.amounts[SNOW] > 0.0)),
    ];
    switches.map(|(name, is_on)| format!("const HAS_{name} = {is_on};\n")).concat()
}
