//! The top-level BVH, over instances of meshes. Its space has the world's axes, and an origin that keeps what matters precise in f32.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use welkin_core::bake::Store;
use welkin_core::math::narrow;
use welkin_core::simd::{Level, Scalar, Simd};
use welkin_core::with_simd;
use welkin_frame::geometry::{Part, Role, enclosing};
use welkin_optics::material::Alpha;

use super::Bvh;
use super::triangles::MeshBvh;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    /// From −½ to ½ while the shutter is open.
    pub time: f32,
    pub limit_m: f32,
}

impl Ray {
    /// At the frame's own time, and without end.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, time: 0.0, limit_m: welkin_core::math::planet::FAR_M }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hit {
    pub part: usize,
    pub triangle: usize,
    pub distance_m: f32,
    /// Of the triangle's corners.
    pub weights: Vec3,
}

/// Which parts a ray can meet.
#[derive(Clone, Copy, PartialEq)]
pub enum Sees {
    All,
    AllButLamps,
    Objects,
}

/// Returns the ray's new limit, given the present one.
type OnHit<'a> = &'a mut dyn FnMut(Hit, f32) -> f32;

pub struct TopLevelBvh {
    pub origin_m: DVec3,
    pub parts: Vec<Part>,
    pub placed: Vec<Placed>,
    bvh: Bvh,
    order: Vec<u32>,
    /// The one kernel for the instruction set, so that its callers are compiled only once.
    kernel: fn(&Self, &Ray, Sees, OnHit),
}

pub struct Placed {
    triangles: Arc<MeshBvh>,
    pub mesh_from_bvh: [Affine3A; 3],
    pub is_moving: bool,
}

impl TopLevelBvh {
    pub fn new(level: Level, parts: Vec<Part>, origin_m: DVec3, store: &mut Store) -> Self {
        let mut bvhs = FxHashMap::default();
        let place = |part: &Part| Placed {
            triangles: Arc::clone(
                bvhs.entry(Arc::as_ptr(&part.mesh))
                    .or_insert_with(|| store.get(&part.mesh, || MeshBvh::new(&part.mesh))),
            ),
            mesh_from_bvh: part
                .world_from_mesh
                .map(|pose| narrow(pose.inverse() * DAffine3::from_translation(origin_m))),
            is_moving: part.world_from_mesh != [part.world_from_mesh[1]; 3],
        };
        let (bvh, order) = Bvh::new(parts.iter().map(|part| Self::bounds(part, origin_m)), 1);
        Self {
            origin_m,
            placed: parts.iter().map(place).collect(),
            parts,
            bvh,
            order,
            kernel: with_simd!(level, S => Self::kernel::<S>),
        }
    }

    /// Around a part for as long as the shutter is open.
    pub fn bounds(part: &Part, origin_m: DVec3) -> [Vec3; 2] {
        let [low, high] = enclosing((0..3).map(|pose| part.bounds_m(pose))).map(|corner| corner - origin_m);
        // A turning part swings out between its poses.
        let turn = (part.world_from_mesh[2].matrix3 - part.world_from_mesh[0].matrix3).abs();
        let swing = turn * (part.mesh.bounds[0].abs().max(part.mesh.bounds[1].abs())).as_dvec3() * 0.15;
        let margin = low.abs().max(high.abs()) * 1e-6 + swing + 1e-5;
        [(low - margin).as_vec3(), (high + margin).as_vec3()]
    }

    fn kernel<S: Simd>(&self, ray: &Ray, sees: Sees, on_hit: OnHit) {
        S::enable(
            #[inline(always)]
            || {
                self.bvh.traverse::<S>(
                    ray.origin,
                    ray.direction,
                    ray.limit_m,
                    #[inline(always)]
                    |run, limit| {
                        let part = self.order[run.start] as usize;
                        match (self.parts[part].role, sees) {
                            (Role::Object(..), _) | (_, Sees::All) => {}
                            (Role::Lamp(_), _) | (_, Sees::Objects) => return limit,
                            _ => {}
                        }
                        let space = self.mesh_from_bvh(part, ray.time);
                        let (origin, direction) =
                            (space.transform_point3(ray.origin), space.transform_vector3(ray.direction));
                        self.placed[part].triangles.cast::<S>(
                            origin,
                            direction,
                            ray.time,
                            limit,
                            |triangle, distance_m, weights, limit| {
                                let hit = Hit { part, triangle, distance_m, weights };
                                if self.is_hole(hit) { limit } else { on_hit(hit, limit) }
                            },
                        )
                    },
                );
            },
        );
    }

    #[inline]
    pub fn mesh_from_bvh(&self, part: usize, time: f32) -> Affine3A {
        let Placed { mesh_from_bvh: [open, now, close], is_moving, .. } = &self.placed[part];
        if !is_moving {
            return *now;
        }
        let (end, share) = (if time < 0.0 { open } else { close }, 2.0 * time.abs());
        Affine3A {
            matrix3: now.matrix3 + (end.matrix3 - now.matrix3) * share,
            translation: now.translation.lerp(end.translation, share),
        }
    }

    /// Calls `on_hit` for what the ray meets, in no fixed order.
    pub fn cast(&self, ray: &Ray, sees: Sees, on_hit: OnHit) {
        (self.kernel)(self, ray, sees, on_hit);
    }

    /// Beyond `past_m`.
    pub fn nearest(&self, ray: &Ray, sees: Sees, past_m: f32) -> Option<Hit> {
        let mut nearest = None;
        self.cast(ray, sees, &mut |hit, limit| {
            if hit.distance_m > past_m { nearest.insert(hit).distance_m } else { limit }
        });
        nearest
    }

    pub fn is_sheltered(&self, ray: &Ray) -> bool {
        let mut is_met = false;
        self.cast(ray, Sees::Objects, &mut |_, _| {
            is_met = true;
            0.0
        });
        is_met
    }

    /// Whether a mesh is in its own way from a point on it, along a direction in its own space.
    pub fn hides_itself(&self, hit: Hit, direction: Vec3) -> bool {
        let mesh = &self.parts[hit.part].mesh;
        let (origin, mut is_hidden) = (self.blend(hit, &mesh.geometry.positions).unwrap_or_default(), false);
        let least = 1e-5 * mesh.bounds[0].abs().max(mesh.bounds[1].abs()).max_element();
        self.placed[hit.part].triangles.cast::<Scalar>(
            origin,
            direction.normalize(),
            0.0,
            f32::MAX,
            |triangle, distance, _, limit| {
                is_hidden |= triangle != hit.triangle && distance > least;
                if is_hidden { 0.0 } else { limit }
            },
        );
        is_hidden
    }

    /// The value at a hit of one of its mesh's lists.
    pub fn blend<T: Copy + Mul<f32, Output = T> + Add<Output = T>>(&self, hit: Hit, values: &[T]) -> Option<T> {
        let [a, b, c] = self.parts[hit.part].mesh.geometry.triangles[hit.triangle].map(|vertex| vertex as usize);
        Some(*values.get(a)? * hit.weights.x + values[b] * hit.weights.y + values[c] * hit.weights.z)
    }

    pub fn uvs(&self, hit: Hit) -> [Vec2; 2] {
        self.parts[hit.part].mesh.geometry.uvs.each_ref().map(|set| self.blend(hit, set).unwrap_or_default())
    }

    /// The base colour and the opacity, from the material, its maps and the vertices.
    pub fn colour(&self, hit: Hit) -> Vec4 {
        let Part { material, mesh, .. } = &self.parts[hit.part];
        let painted = self.blend(hit, &mesh.geometry.colours).filter(|_| !material.is_capped_by_vertices);
        let mapped = material.colour_map.as_ref().map_or(Vec4::ONE, |map| map.colour(self.uvs(hit)));
        let opacity = material.opacity * material.opacity_map.as_ref().map_or(1.0, |map| map.data(self.uvs(hit)).z);
        Vec3::from(material.colour).extend(opacity) * mapped * painted.unwrap_or(Vec4::ONE)
    }

    /// The caps on wetness and snow, from the material and the vertices.
    pub fn caps(&self, hit: Hit) -> [f32; 2] {
        let Part { material, mesh, .. } = &self.parts[hit.part];
        let painted = self.blend(hit, &mesh.geometry.colours).filter(|_| material.is_capped_by_vertices);
        let painted = painted.map_or(Vec3::ONE, |paint| welkin_core::color::SRGB_FROM_ACES_CG * paint.truncate());
        [0, 1].map(|kind| material.caps[kind] * painted[kind].clamp(0.0, 1.0))
    }

    /// Of the triangle's front.
    pub fn facet_normal(&self, hit: Hit, time: f32) -> Vec3 {
        let [a, b, c] = self.parts[hit.part].mesh.geometry.corners_at(hit.triangle, time);
        let own = (b - a).cross(c - a).normalize_or(Vec3::Y);
        (self.mesh_from_bvh(hit.part, time).matrix3.transpose() * own).normalize_or(Vec3::Y)
    }

    #[inline]
    fn is_hole(&self, hit: Hit) -> bool {
        matches!(self.parts[hit.part].material.alpha, Alpha::Mask(cutoff) if self.colour(hit).w < cutoff)
    }
}
