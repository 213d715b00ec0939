//! The meshes of the terrain, of the snow that lies on it or on level ground, and of its trees.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use serde::Serialize;

use super::Bake;
use super::blanket::Snowfall;
use crate::geometry::forest::Conifer;
use crate::geometry::lattice::{Lattice, Viewer};
use crate::geometry::terrain::{Relief, Terrain};
use crate::geometry::{Geometry, Mesh};
use crate::math::{planet, smoothstep};
use crate::noise::smooth::dice;

/// Past the horizon from any peak.
const TERRAIN_REACH_M: f32 = 262_144.0;
const SNOW_REACH_M: f32 = 1024.0;

const TREE_SPACING_M: f32 = 7.5;
const TREE_M: f32 = 19.0;
/// Further off, woods are only a colour.
const TREE_REACH_M: f32 = 5000.0;
const MOST_TREE_TRIANGLES: usize = 3_000_000;

#[derive(Clone, Copy, Serialize)]
pub struct Plot<'a> {
    pub terrain: Option<&'a Terrain>,
    pub viewers: &'a [Viewer],
    pub ground_m: f64,
    pub is_flooded: bool,
}

/// The colours of the land's vertices hold a spur, woods, the snow's depth and the height.
pub struct Land(pub Option<Arc<Mesh>>);

impl Bake for Land {
    const NAME: &'static str = "land";
    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |mesh| mesh.bytes())
    }
}

impl Plot<'_> {
    /// Of the meshes, in the world.
    pub fn origin_m(&self) -> DVec3 {
        planet::at_altitude(self.viewers[0].position_m, self.ground_m)
    }

    fn place_m(&self, offset_m: Vec2) -> DVec2 {
        self.viewers[0].position_m + offset_m.as_dvec2()
    }

    fn point_m(&self, offset_m: Vec2, height_m: f32) -> DVec3 {
        planet::at_altitude(self.place_m(offset_m), self.ground_m + f64::from(height_m))
    }

    pub fn land(&self, snowfall: Option<&Snowfall>) -> Land {
        let reach_m = if self.terrain.is_some() { TERRAIN_REACH_M } else { SNOW_REACH_M };
        let lattice = Lattice::new(self.viewers, reach_m, if snowfall.is_some() { 0.04 } else { 1.0 });
        let ((places, mut triangles), origin_m) = (lattice.triangulate(), self.origin_m());
        let vertex = |&offset_m: &Vec2| {
            let (p_m, blur_m) = (self.place_m(offset_m), 0.7 * lattice.spacing_m(offset_m));
            let relief = self.terrain.map_or(Relief::default(), |terrain| terrain.relief(p_m, blur_m));
            let mut height_m = if self.is_flooded { relief.height_m } else { relief.height_m.max(0.0) };
            let snow_m = snowfall.map_or(0.0, |snowfall| {
                let shore = if self.is_flooded { smoothstep(0.0, 0.5, height_m) } else { 1.0 };
                let near = smoothstep(SNOW_REACH_M, 0.3 * SNOW_REACH_M, offset_m.length());
                snowfall.depth_m(self.point_m(offset_m, height_m), relief.level(), shore * near, blur_m)
            });
            // Where nothing lies on the level ground, the mesh dips under it.
            height_m += snow_m - 0.002;
            let woods = self.terrain.filter(|_| height_m > 0.0).map_or(0.0, |terrain| terrain.woods(p_m, relief));
            ((self.point_m(offset_m, height_m) - origin_m).as_vec3(), Vec4::new(relief.spur, woods, snow_m, height_m))
        };
        let (positions, colours): (Vec<Vec3>, Vec<Vec4>) = places.par_iter().map(vertex).unzip();
        triangles.retain(|triangle| triangle.iter().any(|&vertex| colours[vertex as usize].w > 0.0));
        Land(Mesh::coherent(Geometry { positions, colours, triangles, ..Geometry::default() }.smoothed()).map(Arc::new))
    }

    pub fn trees(&self, terrain: &Terrain) -> Land {
        const STAND: i32 = 16;
        let (lattice, origin_m) = (Lattice::new(self.viewers, TERRAIN_REACH_M, 1.0), self.origin_m());
        let stand_m = f64::from(TREE_SPACING_M) * f64::from(STAND);
        let around = (f64::from(TREE_REACH_M) / stand_m) as i32 + 1;
        let stands_of = |viewer: &Viewer| {
            let middle = (viewer.position_m / stand_m).floor().as_ivec2();
            (-around..=around).flat_map(move |z| (-around..=around).map(move |x| [middle.x + x, middle.y + z]))
        };
        let mut stands: Vec<[i32; 2]> = self.viewers.iter().flat_map(stands_of).collect();
        stands.sort_unstable();
        stands.dedup();
        let tree = |x: i32, z: i32| {
            let luck = dice([x as u32, z as u32], terrain.seed);
            let p_m = (DVec2::new(x.into(), z.into()) + luck.xy().as_dvec2()) * f64::from(TREE_SPACING_M);
            let offset_m = (p_m - self.viewers[0].position_m).as_vec2();
            let (distance_m, viewer) = lattice.remoteness_m(offset_m);
            // None stands in the camera's way.
            let size = smoothstep(TREE_REACH_M, 0.7 * TREE_REACH_M, distance_m);
            let relief =
                (size > 0.1 && distance_m > 15.0).then(|| terrain.relief(p_m, 0.7 * lattice.spacing_m(offset_m)))?;
            let woods = if relief.height_m > 0.0 { terrain.woods(p_m, relief) } else { 0.0 };
            let vigour = dice([x as u32, z as u32], !terrain.seed).x;
            let height_m = TREE_M * size * (0.45 + 0.8 * vigour) * (0.6 + 0.4 * woods);
            (luck.z < 0.85 * woods).then(|| Conifer {
                foot: (self.point_m(offset_m, relief.height_m) - origin_m).as_vec3(),
                height_m,
                pixels: height_m / (distance_m * viewer.pixel_radians),
                seed: (x as u32) << 16 ^ z as u32,
            })
        };
        let stand = |&[x, z]: &[i32; 2]| {
            (0..STAND * STAND).filter_map(move |i| tree(x * STAND + i % STAND, z * STAND + i / STAND))
        };
        let trees: Vec<Conifer> = stands.par_iter().flat_map_iter(stand).collect();
        let thinning = (trees.iter().map(Conifer::triangles).sum::<usize>() / MOST_TREE_TRIANGLES + 1) as u32;
        let mut geometry = Geometry::default();
        for tree in trees.iter().filter(|tree| crate::sampling::key([tree.seed]).is_multiple_of(thinning)) {
            tree.add_to(&mut geometry);
        }
        Land(Mesh::coherent(geometry).map(Arc::new))
    }
}
