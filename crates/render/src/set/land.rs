//! The mesh of the terrain, and of the snow that lies on it or on level ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::bake::Bake;
use welkin_core::math::{planet, smoothstep};
use welkin_core::zone::{NodeGrid, Patchwork};
use welkin_frame::geometry::lattice::{Lattice, Viewer};
use welkin_frame::geometry::{Geometry, Mesh};
use welkin_optics::terrain::{Relief, Terrain};

use super::blanket::Snowfall;

/// Past the horizon from any peak.
pub(super) const TERRAIN_REACH_M: f32 = 262_144.0;
/// Of the mesh of snow on level ground. Beyond it a metre is under a tenth of a pixel at 4K.
const SNOW_REACH_M: f32 = 32_768.0;
/// The height above the water over which snow reaches its depth.
const SHORE_M: f32 = 0.5;
/// The shortest side of a triangle. Snow needs far shorter ones, for its drifts and trails.
pub(super) const FINEST_M: f32 = 1.0;
const FINEST_SNOW_M: f32 = 0.04;
/// The terrain's level of detail: its blur over the mesh's spacing.
pub(super) const BLUR_PER_SPACING: f32 = 0.7;
/// Where nothing lies on the level ground, the mesh dips this far under it.
const DIP_M: f32 = 0.002;
/// Under water it goes this deep, for the troughs of waves to lay bare.
const BARED_M: f32 = 4.0;

#[derive(Clone, Copy, Serialize)]
pub struct Landscape<'a> {
    pub terrain: Option<&'a Terrain>,
    pub viewers: &'a [Viewer],
    pub ground_m: f64,
    pub is_flooded: bool,
}

/// The colours of the land's vertices hold a spur, woods, the snow's depth and the height.
pub struct LandMesh(pub Option<Arc<Mesh>>);

impl Bake for LandMesh {
    const NAME: &'static str = "land";
    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |mesh| mesh.bytes())
    }
}

/// The depth of the water.
pub struct Bed(pub Patchwork<1>);

impl Bake for Bed {
    const NAME: &'static str = "depths";
    fn bytes(&self) -> usize {
        size_of_val(&*self.0.values)
    }
}

impl Landscape<'_> {
    pub fn bed(&self, terrain: &Terrain) -> Bed {
        const FOCUS_M: f32 = 900.0;
        const REACH_M: f32 = 30_000.0;
        const SIDE: usize = 512;

        let middle_m = self.viewers[self.viewers.len() / 2].position_m.as_vec2();
        let grid = NodeGrid::around(middle_m, FOCUS_M, REACH_M, SIDE);
        let depth_m = |node: usize| {
            let footprint_m = (0.01 * grid.node_m(node).distance(middle_m)).max(2.0);
            [-self.flooded_m(terrain.relief(grid.node_m(node).as_dvec2(), footprint_m).height_m)]
        };
        Bed(Patchwork { grid, values: (0..SIDE * SIDE).into_par_iter().map(depth_m).collect::<Vec<_>>().into() })
    }

    /// A built-in valley's floor is so level that surf would fill it. Under water it shelves, where a map's bed is as given.
    fn flooded_m(&self, height_m: f32) -> f32 {
        const SHELF_M: f32 = 0.15;

        let is_mapped = self.terrain.is_some_and(|terrain| terrain.map.is_some());
        if is_mapped || height_m > 0.0 { height_m } else { height_m * (1.0 - height_m.max(-2.0) / SHELF_M) }
    }

    /// Of the meshes, in the world.
    pub fn origin_m(&self) -> DVec3 {
        planet::at_altitude(self.viewers[0].position_m, self.ground_m)
    }

    fn place_m(&self, offset_m: Vec2) -> DVec2 {
        self.viewers[0].position_m + offset_m.as_dvec2()
    }

    pub(super) fn point_m(&self, offset_m: Vec2, height_m: f32) -> DVec3 {
        planet::at_altitude(self.place_m(offset_m), self.ground_m + f64::from(height_m))
    }

    pub fn land(&self, snowfall: Option<&Snowfall>) -> LandMesh {
        let reach_m = if self.terrain.is_some() { TERRAIN_REACH_M } else { SNOW_REACH_M };
        let lattice = Lattice::new(self.viewers, reach_m, if snowfall.is_some() { FINEST_SNOW_M } else { FINEST_M });
        let ((places, mut triangles), origin_m) = (lattice.triangulate(), self.origin_m());
        let vertex = |&offset_m: &Vec2| {
            let (p_m, footprint_m) = (self.place_m(offset_m), BLUR_PER_SPACING * lattice.spacing_m(offset_m));
            let relief = self.terrain.map_or(Relief::default(), |terrain| terrain.relief(p_m, footprint_m));
            let mut height_m = if self.is_flooded { self.flooded_m(relief.height_m) } else { relief.height_m.max(0.0) };
            let snow_m = snowfall.map_or(0.0, |snowfall| {
                let shore = if self.is_flooded { smoothstep(0.0, SHORE_M, height_m) } else { 1.0 };
                snowfall.depth_m(self.point_m(offset_m, height_m), relief.level(), shore, footprint_m)
            });
            height_m += snow_m - DIP_M;
            let woods = self.terrain.filter(|_| height_m > 0.0).map_or(0.0, |terrain| terrain.woods(p_m, relief));
            ((self.point_m(offset_m, height_m) - origin_m).as_vec3(), Vec4::new(relief.spur, woods, snow_m, height_m))
        };
        let (positions, colours): (Vec<Vec3>, Vec<Vec4>) = places.par_iter().map(vertex).unzip();
        let lowest_m = if self.is_flooded { -BARED_M } else { 0.0 };
        triangles.retain(|triangle| triangle.iter().any(|&vertex| colours[vertex as usize].w > lowest_m));
        LandMesh(
            Mesh::coherent(Geometry { positions, colours, triangles, ..Geometry::default() }.smoothed()).map(Arc::new),
        )
    }
}
