//! How far each point is from the surfaces that heavy fog lies on. Distance counts for less downward, so the fog
//! spills over edges, and it does not count through a surface.

use glam::{DVec2, DVec3, IVec3, Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::bake::Bake;
use welkin_core::math::planet;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::geometry::enclosing;
use welkin_frame::volume::fog::Fog;
use welkin_optics::terrain::Terrain;
use welkin_trace::bvh::top_level::{Ray, Sees, TopLevelBvh};

/// Of the map of the terrain, which is squeezed so that half of it lies within `NEAR_M` of its centre.
const SIDE: usize = 768;
const NEAR_M: f32 = 400.0;
const MOST_CELLS: Vec3 = Vec3::new(224.0, 96.0, 224.0);

/// What a metre counts for: along x, up, along z, and down.
const COSTS: [f32; 4] = [1.2, 1.0, 1.2, 0.1];
/// In depths of the fog: how far from the objects distances are known, and how far around the camera.
const INFLUENCE: f32 = 4.0;
const RADIUS: f32 = 80.0;
/// The same around a patch, in its radii. Its fog thins out a little beyond one.
const PATCH_RADII: f32 = 1.3;
/// The most cells across the fog's depth.
const CELLS_PER_DEPTH: f32 = 5.0;
/// The terrain's level of detail: its blur for each metre from the centre, as the texels grow.
const BLUR_PER_M: f32 = 0.004;
/// The cosine of the steepest slope that fog lies on.
const STEEPEST_COS: f32 = 0.2;

pub struct FogFloor {
    /// Points count from here in x and z, and have their altitude for y.
    pub centre_m: DVec2,
    /// The altitude of the highest surface.
    pub top_m: f32,
    ground_m: f32,
    heights_m: Vec<f32>,
    grid: Option<ObjectDistances>,
}

struct ObjectDistances {
    corner_m: Vec3,
    cell_m: Vec3,
    size: IVec3,
    /// Column by column.
    distances_m: Vec<f32>,
}

impl Bake for FogFloor {
    const NAME: &'static str = "fog's floor";
    fn bytes(&self) -> usize {
        4 * (self.heights_m.len() + self.grid.as_ref().map_or(0, |grid| grid.distances_m.len()))
    }
}

impl FogFloor {
    /// Reads only the fog's floor, depth and patch.
    pub fn new(fog: &Fog, viewer_m: DVec2, terrain: Option<&Terrain>, objects: &TopLevelBvh) -> Self {
        let (centre_m, radius_m) =
            fog.patch_m.map_or((viewer_m, RADIUS * fog.depth_m), |(at, radius_m)| (at, PATCH_RADII * radius_m));
        let land = Self::of_land(centre_m, fog.floor_m, terrain);
        let grid = ObjectDistances::new(objects, planet::at_altitude(centre_m, 0.0), radius_m, fog.depth_m);
        let top_m = grid
            .as_ref()
            .map_or(land.top_m, |grid| land.top_m.max(grid.corner_m.y + grid.cell_m.y * grid.size.y as f32));
        Self { top_m, grid, ..land }
    }

    /// With no objects.
    pub fn of_land(centre_m: DVec2, ground_m: f32, terrain: Option<&Terrain>) -> Self {
        let height_m = |terrain: &Terrain, i: usize| {
            let share = Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) / ((SIDE - 1) as f32 / 2.0) - 1.0;
            let offset_m = share * NEAR_M / (1.0 - share.abs()).max(Vec2::splat(1e-3));
            terrain.relief(centre_m + offset_m.as_dvec2(), 1.0 + BLUR_PER_M * offset_m.length()).height_m.max(0.0)
        };
        let heights_m: Vec<f32> = terrain
            .map_or(Vec::new(), |terrain| (0..SIDE * SIDE).into_par_iter().map(|i| height_m(terrain, i)).collect());
        let top_m = ground_m + heights_m.iter().copied().fold(0.0, f32::max);
        Self { centre_m, top_m, ground_m, heights_m, grid: None }
    }

    #[inline(always)]
    pub fn distance_m<S: Simd>(&self, p: V3<S>) -> F<S> {
        let mut distance_m = p.y - self.ground_m;
        if !self.heights_m.is_empty() {
            let middle = (SIDE - 1) as f32 / 2.0 - 1e-3;
            let (x, z) = ((p.x / (p.x.abs() + NEAR_M) + 1.0) * middle, (p.z / (p.z.abs() + NEAR_M) + 1.0) * middle);
            distance_m = distance_m - bilinear(&self.heights_m, 0.0.into(), [x, z], SIDE);
        }
        let Some(grid) = &self.grid else { return distance_m };
        let (offset, most) = (p - grid.corner_m, grid.size.as_vec3() - 1.001);
        let free = V3 { x: offset.x / grid.cell_m.x, y: offset.y / grid.cell_m.y, z: offset.z / grid.cell_m.z };
        let (x, y, z) = (free.x.clamp(0.0, most.x), free.y.clamp(0.0, most.y), free.z.clamp(0.0, most.z));
        let outside = ((free.x - x).abs() * grid.cell_m.x)
            .max((free.y - y).abs() * grid.cell_m.y)
            .max((free.z - z).abs() * grid.cell_m.z);
        let (column, slice) = (grid.size.y as usize, (grid.size.x * grid.size.y) as f32);
        let near = bilinear(&grid.distances_m, z.floor() * slice, [y, x], column);
        let far = bilinear(&grid.distances_m, (z.floor() + 1.0) * slice, [y, x], column);
        distance_m.min(near.lerp(far, z - z.floor()) + outside)
    }
}

#[inline(always)]
fn bilinear<S: Simd>(values: &[f32], start: F<S>, [u, v]: [F<S>; 2], row: usize) -> F<S> {
    let (index, across) = ((start + v.floor() * row as f32 + u.floor()).int(), u - u.floor());
    let near = F::gather(values, index).lerp(F::gather(values, index + 1), across);
    let far = F::gather(values, index + row as u32).lerp(F::gather(values, index + row as u32 + 1), across);
    near.lerp(far, v - v.floor())
}

impl ObjectDistances {
    fn new(objects: &TopLevelBvh, centre_m: DVec3, radius_m: f32, depth_m: f32) -> Option<Self> {
        let (influence_m, reach) = (INFLUENCE * depth_m, Vec3::new(radius_m, 1e5, radius_m).as_dvec3());
        let within = |[low, high]: [DVec3; 2]| [(low - centre_m).max(-reach), (high - centre_m).min(reach)];
        let boxes =
            objects.parts.iter().map(|part| within(part.bounds_m(1))).filter(|[low, high]| low.cmple(*high).all());
        let [low, high] = Some(enclosing(boxes)).filter(|[low, high]| low.x <= high.x)?;
        let (corner_m, size_m) = (low.as_vec3() - influence_m, (high - low).as_vec3() + 2.0 * influence_m);
        let cell_m = (size_m / MOST_CELLS).max(Vec3::splat(depth_m / CELLS_PER_DEPTH));
        let size = (size_m / cell_m).ceil().as_ivec3() + 1;
        let (width, height) = (size.x as usize, size.y as usize);

        // The cell below each surface is marked by a negative distance, and passes nothing on.
        let mut distances_m = vec![influence_m; size.element_product() as usize];
        distances_m.par_chunks_mut(height).enumerate().for_each(|(i, column)| {
            let foot = corner_m + Vec3::new((i % width) as f32, 0.0, (i / width) as f32) * cell_m;
            let ray = Ray { limit_m: size_m.y, ..Ray::new((centre_m - objects.origin_m).as_vec3() + foot, Vec3::Y) };
            objects.cast(&ray, Sees::Objects, &mut |hit, limit| {
                let is_sheet = objects.parts[hit.part].mesh.bounds[1].y == objects.parts[hit.part].mesh.bounds[0].y;
                let level = objects.facet_normal(hit, 0.0).y;
                let below = ((hit.distance_m / cell_m.y) as usize).min(height - 2);
                if level > STEEPEST_COS || is_sheet {
                    column[below] = -1e-6;
                    column[below + 1] =
                        column[below + 1].min((below + 1) as f32 * cell_m.y - hit.distance_m).max(-1e-6);
                }
                limit
            });
        });
        let strides = [(height, width, 0), (1, height, 1), (height * width, size.z as usize, 2)];
        for (stride, count, axis) in [strides, strides].concat() {
            let mut relax = |to: usize, from: usize, cost: f32| {
                if distances_m[from] >= 0.0 {
                    distances_m[to] = distances_m[to].min(distances_m[from] + cost * cell_m[axis]);
                }
            };
            let followers = (0..size.element_product() as usize).filter(|i| i / stride % count > 0);
            followers.clone().for_each(|i| relax(i, i - stride, COSTS[axis]));
            followers.rev().for_each(|i| relax(i - stride, i, COSTS[if axis == 1 { 3 } else { axis }]));
        }
        Some(Self { corner_m, cell_m, size, distances_m })
    }
}
