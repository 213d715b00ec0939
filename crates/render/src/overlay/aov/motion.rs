//! Where what a pixel shows is on the frames before and after.

use glam::{DVec3, Vec2, Vec3};
use welkin_core::math::planet::FAR_M;
use welkin_frame::{Frame, Neighbour};
use welkin_optics::camera::View;
use welkin_trace::world::World;

use super::MediaDepth;
use super::first_hit::FirstHit;

/// A cloud gives a pixel its motion from this opacity: against the sky, and against a surface.
const OPACITIES: [f32; 2] = [0.02, 0.5];

pub struct MotionVectors<'a> {
    world: &'a World,
    neighbours: [(&'a Neighbour, View); 2],
}

impl<'a> MotionVectors<'a> {
    pub fn new(frame: &'a Frame, world: &'a World) -> Option<Self> {
        let view = |other: &'a Neighbour| {
            (other, View::new(&other.camera, frame.settings.size, &world.world_from_tracing.inverse()))
        };
        Some(Self { world, neighbours: frame.neighbours.as_ref()?.each_ref().map(view) })
    }

    /// Backward and forward, in pixels with y up.
    pub fn of(&self, first: &FirstHit, media: MediaDepth) -> [Vec2; 2] {
        let (world, space) = (self.world, self.world.world_from_tracing);
        let is_cloud = media.distance_m < FAR_M && media.opacity > OPACITIES[usize::from(first.distance_m < FAR_M)];
        let distance_m = if is_cloud { media.distance_m } else { first.distance_m };
        let point = first.origin + first.direction * distance_m;
        let place = |view: &View, moved_m: DVec3| match distance_m {
            FAR_M.. => view.project(first.direction, 0.0, Vec2::ZERO).map(|found| found.0),
            _ => view.locate(point + (space.matrix3.transpose() * moved_m).as_vec3(), 0.0).map(|found| found.at),
        };
        let now = place(&world.view, DVec3::ZERO);
        self.neighbours.each_ref().map(|(other, view)| {
            let point_m = space.transform_point3(point.as_dvec3());
            let of_part = || {
                let (hit, bvh) = (first.hit?, &world.set.as_ref()?.bvh);
                let ((then, deformed), now) = (other.parts.get(hit.part)?, bvh.parts[hit.part].world_from_mesh[1]);
                let deformation = deformed.as_ref().map_or(Vec3::ZERO, |mesh| {
                    let [now, then] = [0.0, 0.5].map(|time| mesh.geometry.corners_at(hit.triangle, time));
                    (0..3).map(|corner| (then[corner] - now[corner]) * hit.weights[corner]).sum()
                });
                let own = now.inverse().transform_point3(point_m) + deformation.as_dvec3();
                (*then != now || deformed.is_some()).then(|| then.transform_point3(own) - point_m)
            };
            let moved_m = if is_cloud {
                other.moves[world.sources[media.medium]].transform_point3(point_m) - point_m
            } else {
                of_part().unwrap_or_default()
            };
            let Some(step) = place(view, moved_m).zip(now).map(|(then, now)| then - now) else { return Vec2::ZERO };
            let width = 2.0 * view.centre().x;
            let step =
                Vec2::new(if view.wraps() { step.x - (step.x / width).round() * width } else { step.x }, 0.0 - step.y);
            // As a point nears the plane of the lens, its image runs off without limit.
            step.clamp_length_max(2.0 * view.centre().length())
        })
    }
}
