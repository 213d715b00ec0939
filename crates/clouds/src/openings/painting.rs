//! A mask as signed distances to its black and to its white. They are kept by direction, in a stereographic projection, so one
//! kernel serves every camera.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Mat3, Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::bake::plane::{Plane, SIDE};
use welkin_core::bake::{Bake, Store};
use welkin_core::distance::signed_distances;
use welkin_core::math::planet;
use welkin_core::simd::{F, Scalar, Simd, V3, outlined};
use welkin_frame::cloud::openings::Mask;
use welkin_optics::camera::View;

use super::{EDGES_M, Edge, Eye};

/// A grey below the first is black, and one above the second is white.
const GREYS: [f32; 2] = [0.4, 0.6];
/// The picture's border carries on past the frame, by this share of its size.
const BLEED: f32 = 0.12;
/// The projection's half width: over that of the frame's corners, and for a view that has no plane.
const MARGIN: f32 = 1.5;
const ROUND_EXTENT: f32 = 1.5;
/// In a unit of the planes, and across an edge.
const TEXELS_PER_UNIT: f32 = 64.0;
const EDGE_TEXELS: f32 = 22.0;
const MIDDLE: f32 = (SIDE / 2) as f32;

#[derive(Clone, Copy)]
pub enum Paint {
    Black,
    White,
}

struct Distances([Plane; 2]);

impl Bake for Distances {
    const NAME: &'static str = "cloud mask";
    fn bytes(&self) -> usize {
        self.0.iter().map(Plane::bytes).sum()
    }
}

#[derive(Clone)]
pub struct Painting {
    eye: Eye,
    /// Its z is the projection's pole.
    pole_from_world: Affine3A,
    texel: f32,
    distances: Arc<Distances>,
}

impl Painting {
    /// With the camera at the origin.
    pub fn view(mask: &Mask) -> View {
        View::new(&mask.camera, mask.size, &DAffine3::from_translation(-mask.camera.poses[1].position_m))
    }

    /// From the space that drifts with the layer, to the world's x, altitude and z on the mask's frame.
    pub fn world_from_drifting(mask: &Mask) -> DAffine3 {
        let origin_m = mask.motion.drift_m() + DVec3::Y * f64::from(mask.base_m);
        mask.motion.stage_from_world().inverse() * DAffine3::from_translation(origin_m)
    }

    pub fn new(mask: &Mask, drifting_from_level: DAffine3, store: &mut Store) -> Self {
        let (view, eye_m) = (Self::view(mask), mask.camera.poses[1].position_m);
        let size = Vec2::from(mask.size.map(|side| side as f32));
        let toward = |at: Vec2| view.ray::<Scalar>(at.x.into(), at.y.into(), 0.0.into()).1.get();
        let is_above = planet::altitude_m(eye_m) > f64::from(mask.base_m);
        let pole = match view.is_round() {
            true => planet::up(eye_m) * if is_above { -1.0 } else { 1.0 },
            false => toward(view.centre()),
        };
        let reach = |corner: Vec2| toward(corner * size).cross(pole).length() / (1.0 + toward(corner * size).dot(pole));
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(reach).into_iter().fold(0.0, f32::max);
        let texel = if view.is_round() { ROUND_EXTENT } else { MARGIN * corners } / MIDDLE;
        let (x, y) = pole.any_orthonormal_pair();
        let world_from_pole = Mat3::from_cols(x, y, pole);

        let distances = store.get(&(&mask.map, &mask.camera, mask.size, pole), || {
            let grey = |at: usize| {
                let place = (Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) - MIDDLE) * texel;
                let way = (2.0 * place).extend(1.0 - place.length_squared()).normalize();
                let share = view.project(world_from_pole * way, 0.0, Vec2::ZERO)?.0 / size;
                ((share - 0.5).abs().max_element() < 0.5 + BLEED).then(|| mask.map.at(share))
            };
            let greys: Vec<Option<f32>> = (0..SIDE * SIDE).into_par_iter().map(grey).collect();
            Distances([0.0..GREYS[0], GREYS[1]..2.0].map(|range| {
                let is_inside: Vec<bool> =
                    greys.iter().map(|grey| grey.is_some_and(|grey| range.contains(&grey))).collect();
                let distances = signed_distances(&is_inside, &[SIDE; 2]);
                Plane::new(|x, y| distances[y * SIDE + x].clamp(1.0 - MIDDLE, MIDDLE - 1.0) / -TEXELS_PER_UNIT)
            }))
        });
        let eye = Eye::new(eye_m, Self::world_from_drifting(mask) * drifting_from_level);
        Self { eye, pole_from_world: Affine3A::from_mat3(world_from_pole.transpose()), texel, distances }
    }

    #[inline(always)]
    pub fn edge<S: Simd>(&self, paint: Paint, level: V3<S>) -> Edge<S> {
        outlined::<S, _>(
            #[inline(always)]
            || self.edge_inlined(paint, level),
        )
    }

    #[inline(always)]
    fn edge_inlined<S: Simd>(&self, paint: Paint, level: V3<S>) -> Edge<S> {
        let way = self.eye.offset(level).turned(&self.pole_from_world);
        let texel_m = ((way.dot(way).sqrt() + way.z) * self.texel).max(1e-3);
        let (x, y, last) = (way.x / texel_m, way.y / texel_m, MIDDLE - 2.0);
        let beyond = (x.abs().max(y.abs()) - last).max(0.0);
        let own: F<S> =
            self.distances.0[paint as usize].at(x.clamp(-last, last) + MIDDLE, y.clamp(-last, last) + MIDDLE);
        Edge { depth_m: (own * TEXELS_PER_UNIT - beyond) * texel_m, width_m: (texel_m * EDGE_TEXELS).max(EDGES_M[0]) }
    }

    /// How far inside a point is, in metres.
    pub fn depth_m(&self, paint: Paint, level: Vec3) -> f32 {
        self.edge::<Scalar>(paint, level.into()).depth_m.get()
    }
}
