//! Icicles, on the edges that would drip.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::bake::Bake;
use welkin_core::math::{lerp, planet, sin_cos_turns};
use welkin_core::noise::smooth::perlin;
use welkin_core::sampling::Random;
use welkin_frame::geometry::{Geometry, Mesh, Part};
use welkin_frame::precipitation::Solids;
use welkin_frame::precipitation::drips::eaves;
use welkin_optics::material::Material;
use welkin_trace::bvh::top_level::{Ray, Sees, TopLevelBvh};

/// Around an icicle, and along it.
const SIDES: u32 = 7;
const RINGS: u32 = 12;
const SHORTEST_M: f32 = 0.015;
/// Its radius at the root: the least, and what each metre of length adds.
const ROOT_M: [f32; 2] = [0.004, 0.035];

/// For each part that has any.
pub struct Icicles(pub Vec<Part>);

impl Bake for Icicles {
    const NAME: &'static str = "icicles";
    fn bytes(&self) -> usize {
        self.0.iter().map(|part| part.mesh.bytes()).sum()
    }
}

struct Objects<'a> {
    bvh: &'a TopLevelBvh,
    origin_m: DVec3,
}

impl Solids for Objects<'_> {
    fn origin_m(&self) -> DVec3 {
        self.origin_m
    }

    fn up(&self) -> Vec3 {
        planet::up(self.origin_m)
    }

    fn intersect(&self, origin: Vec3, direction: Vec3, limit_m: f32) -> Option<(f32, Vec3)> {
        let ray = Ray { limit_m, ..Ray::new(origin + (self.origin_m - self.bvh.origin_m).as_vec3(), direction) };
        self.bvh.nearest(&ray, Sees::Objects, 0.0).map(|hit| (hit.distance_m, self.bvh.facet_normal(hit, 0.0)))
    }
}

impl Icicles {
    /// Those near `origin_m`, on the parts that stand still and that water or snow may lie on.
    pub fn new(bvh: &TopLevelBvh, origin_m: DVec3, ground_m: f64, longest_m: f32) -> Self {
        let ice = Arc::new(Material {
            colour: [0.9, 0.95, 1.0],
            roughness: 0.16,
            ior: 1.31,
            transmission: 0.72,
            is_thin: false,
            caps: [0.0; 2],
            ..Material::default()
        });
        let objects = Objects { bvh, origin_m };
        let of_part = |(number, part): (u32, &Part)| {
            let (mut geometry, is_still) = (Geometry::default(), part.world_from_mesh[0] == part.world_from_mesh[2]);
            for (at, name) in (is_still && part.material.caps != [0.0; 2]).then(|| eaves(number, part, &objects))? {
                // They grow where most water runs off, and stop short of what is below.
                let (world_m, luck) = (origin_m + at.as_dvec3(), Random::keyed([name, 2]).between(0.0, 1.0));
                let flow = 0.6 + perlin(glam::Vec3Swizzles::xz(world_m) / 1.1, 5).value.get();
                let below_m = objects.intersect(at, -objects.up(), longest_m).map_or(f32::MAX, |hit| hit.0);
                let room_m = 0.8 * below_m.min((planet::altitude_m(world_m) - ground_m) as f32);
                let length_m = (longest_m * (flow * lerp(0.12, 1.1, luck * luck * luck)).min(1.0)).min(room_m);
                if length_m > SHORTEST_M {
                    add_icicle(&mut geometry, at, -objects.up() * length_m, name);
                }
            }
            let (mesh, place) = (Mesh::coherent(geometry.smoothed())?.into(), DAffine3::from_translation(origin_m));
            Some(Part { mesh, material: ice.clone(), world_from_mesh: [place; 3], ..*part })
        };
        Self((0..).zip(&bvh.parts).filter_map(of_part).collect())
    }
}

/// A rippled spike. It starts a little above its edge, so that it holds on.
fn add_icicle(geometry: &mut Geometry, root: Vec3, axis: Vec3, name: u32) {
    const RIPPLE: f32 = 0.16;
    /// Over its radius at the root.
    const CROOK: f32 = 0.14;

    let (first, radius_m, mut random) =
        (geometry.positions.len() as u32, ROOT_M[0] + ROOT_M[1] * axis.length(), Random::keyed([name, 3]));
    let mut middle = root - axis.normalize() * radius_m;
    for ring in 0..=RINGS {
        let left = 1.0 - ring as f32 / RINGS as f32;
        let width_m = radius_m * (0.55 * left + 0.25 * left.sqrt() + 0.7 * left * left * left * left * left * left);
        let width_m = width_m * random.between(1.0 - RIPPLE, 1.0 + RIPPLE) * f32::from(ring > 0);
        for side in 0..SIDES {
            let out = sin_cos_turns(side as f32 / SIDES as f32) * width_m;
            geometry.positions.push(middle + Vec3::new(out.x, 0.0, out.y));
            let [here, next] = [side, (side + 1) % SIDES].map(|side| first + ring * SIDES + side);
            if ring < RINGS {
                geometry.triangles.extend([[here, here + SIDES, next], [next, here + SIDES, next + SIDES]]);
            }
        }
        let crook = Vec3::new(random.between(-CROOK, CROOK), 0.0, random.between(-CROOK, CROOK)) * radius_m;
        middle += crook + if ring == 0 { axis.normalize() * radius_m } else { axis / (RINGS - 1) as f32 };
    }
}
