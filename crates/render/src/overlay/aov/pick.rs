//! What a line of sight meets first.

use glam::DVec3;
use welkin_core::math::planet::FAR_M;
use welkin_frame::Frame;
use welkin_frame::film::CloudName;
use welkin_frame::geometry::Role;
use welkin_trace::medium::threshold_distances;
use welkin_trace::world::World;

use super::first_hit::FirstHit;

/// A cloud is met where it lets only so much through.
const TRANSMITTANCE: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picked {
    Cloud(CloudName),
    /// With its place among the user's objects.
    Object(usize),
    /// Or the terrain, or the water.
    Ground,
}

/// With where that is. Both the ray and the place are in world space. Fog and rain are seen through.
pub fn pick(frame: &Frame, world: &World, origin_m: DVec3, direction: DVec3) -> Option<(Picked, DVec3)> {
    let space = world.world_from_tracing.inverse();
    let (origin, way) = (space.transform_point3(origin_m).as_vec3(), space.transform_vector3(direction).as_vec3());
    let first = FirstHit::along(world, origin, way, 0.0, true);
    let query = first.query(TRANSMITTANCE, 0);
    let clouds = world.media.iter().zip(&world.sources).filter_map(|(medium, &source)| {
        let name = frame.clouds.get(source)?.name;
        Some((Picked::Cloud(name), threshold_distances(world.level, std::slice::from_ref(medium), &[query])[0].0))
    });
    let surface = match world.set.as_ref().zip(first.hit).map(|(set, hit)| set.bvh.parts[hit.part].role) {
        Some(Role::Object(number, _)) => Picked::Object(number),
        _ => Picked::Ground,
    };
    let (picked, distance_m) = clouds.chain([(surface, first.distance_m)]).min_by(|a, b| a.1.total_cmp(&b.1))?;
    (distance_m < FAR_M).then(|| (picked, origin_m + direction * f64::from(distance_m)))
}
