//! Snow's depth, and the meshes of the snow that lies on objects. Each is a height field over one part, which rolls
//! down to nothing at every drop.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use welkin_core::bake::Bake;
use welkin_core::math::{planet, smoothstep};
use welkin_core::simd::Scalar;
use welkin_frame::geometry::lattice::Viewer;
use welkin_frame::geometry::{Geometry, Mesh, Part, Role};
use welkin_optics::material::snow;
use welkin_optics::material::weathering::{SNOW, Weathering, source, strays};
use welkin_trace::bvh::top_level::{Ray, Sees, TopLevelBvh};

const SHELTER_RAYS: u32 = 12;
const MOST_CELLS: usize = 400_000;
/// Over all parts. The nearest come first, and the snow on the rest has no depth.
const BUDGET: usize = 1_500_000;

/// Shelter rays start this far above the surface.
const SHELTER_LIFT_M: f32 = 0.02;
/// The amounts of cover over which snow goes from a dusting to its whole depth.
const DEEPENING: [f32; 2] = [0.6, 1.0];

/// A cell is so many pixels wide, but there are at most so many across the snow's depth.
const CELL_PIXELS: f64 = 1.5;
const CELLS_PER_DEPTH: f64 = 10.0;
/// A part has no blanket if its cells would be wider than so many depths, or if it is narrower than this.
const WIDEST_CELL_DEPTHS: f64 = 2.0;
const NARROWEST_PART_M: f64 = 0.005;

/// A change of height of more than so many cells, from one to the next, is a drop.
const DROP_CELLS: f32 = 2.5;
const SMOOTHING_PASSES: u32 = 3;
/// The width over which the snow rounds off toward a drop, in its depths.
const SHOULDER_DEPTHS: f32 = 1.2;
/// A narrow ledge holds no more than its width allows: a share of the depth, and the steepest slope up from its edge.
const LEDGE_SHARE: f32 = 0.3;
const LEDGE_SLOPE: f32 = 2.5;
/// The mesh is sunk by this much to hide its edge, and is left out where it rises no higher.
const SINK_M: f32 = 0.002;

pub struct Snowfall<'a> {
    pub weathering: &'a Weathering,
    pub objects: &'a TopLevelBvh,
}

/// For each part that has one: its number, the mesh, and that mesh's place on the frame's own time.
pub struct Blankets(Vec<(usize, Arc<Mesh>, DVec3)>);

impl Bake for Blankets {
    const NAME: &'static str = "snow on objects";
    fn bytes(&self) -> usize {
        self.0.iter().map(|blanket| blanket.1.bytes()).sum()
    }
}

impl Blankets {
    /// Each moves with the part that it lies on.
    pub fn parts(&self, objects: &[Part]) -> impl Iterator<Item = Part> {
        let material = Arc::default();
        self.0.iter().map(move |(under, mesh, origin_m)| {
            let poses = objects[*under].world_from_mesh;
            let moved = |pose: DAffine3| if pose == poses[1] { DAffine3::IDENTITY } else { pose * poses[1].inverse() };
            let world_from_mesh = poses.map(|pose| moved(pose) * DAffine3::from_translation(*origin_m));
            Part {
                mesh: mesh.clone(),
                material: Arc::clone(&material),
                world_from_mesh,
                role: Role::Snow,
                showing: objects[*under].showing,
            }
        })
    }
}

impl Snowfall<'_> {
    /// On a surface whose slope has the cosine `level`, and that holds `share` of it.
    pub fn depth_m(&self, p_m: DVec3, level: f32, share: f32, footprint_m: f32) -> f32 {
        let (weathering, up) = (self.weathering, planet::up(p_m));
        let share = share * snow::grip::<Scalar>(level.into()).get() * weathering.caps_at(p_m)[SNOW];
        if share <= 0.0 {
            return 0.0;
        }
        let origin = (p_m - self.objects.origin_m).as_vec3() + up * SHELTER_LIFT_M;
        let is_open = |&stray: &_| {
            !self.objects.is_sheltered(&Ray::new(origin, source(weathering.slants[SNOW], SNOW, stray, up)))
        };
        let open = smoothstep(0.0, SHELTER_RAYS as f32, strays(SHELTER_RAYS).filter(is_open).count() as f32);
        let whole = smoothstep(DEEPENING[0], DEEPENING[1], weathering.amounts[SNOW]);
        weathering.snow_depth_m
            * whole
            * share
            * open
            * snow::drifts(p_m.xz(), footprint_m)
            * (1.0 - weathering.trails.pressed_at(p_m))
    }

    pub fn blankets(&self, viewers: &[Viewer]) -> Blankets {
        let depth_m = f64::from(self.weathering.snow_depth_m);
        let grid = |(number, part): (usize, &Part)| {
            let [low, high] = part.bounds_m(1);
            let pixel_m = viewers.iter().map(|viewer| {
                viewer.position_m.clamp(low.xz(), high.xz()).distance(viewer.position_m)
                    * f64::from(viewer.pixel_radians)
            });
            let (pixel_m, size_m) = (pixel_m.fold(f64::MAX, f64::min), (high - low).xz());
            let cell_m = (CELL_PIXELS * pixel_m)
                .max(depth_m / CELLS_PER_DEPTH)
                .max((size_m.element_product() / MOST_CELLS as f64).sqrt());
            let cells = (size_m / cell_m).ceil().to_array().map(|cells| (cells as usize).clamp(4, 2048) + 1);
            (cell_m < WIDEST_CELL_DEPTHS * depth_m && size_m.min_element() > NARROWEST_PART_M)
                .then_some((pixel_m, number, cells))
        };
        let mut grids: Vec<_> = self.objects.parts.iter().enumerate().filter_map(grid).collect();
        grids.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut spent = 0;
        grids.retain(|(.., cells)| {
            spent += cells[0] * cells[1];
            spent <= BUDGET
        });
        Blankets(grids.par_iter().filter_map(|&(_, number, cells)| self.blanket(number, cells)).collect())
    }

    fn blanket(&self, number: usize, cells: [usize; 2]) -> Option<(usize, Arc<Mesh>, DVec3)> {
        let mesh = Mesh::coherent(self.height_field(number, cells).geometry().smoothed())?;
        Some((number, mesh.into(), self.objects.parts[number].bounds_m(1)[0]))
    }

    /// Casts a grid of rays down onto one part. Points count from the low corner of its box.
    fn height_field(&self, number: usize, [columns, rows]: [usize; 2]) -> SnowHeightField {
        /// The outer rays stay this far inside a part that fills its box.
        const INSET_M: f32 = 0.001;
        /// They start this far above the box, and are this much longer than it is tall.
        const ABOVE_M: f32 = 0.01;
        const OVERSHOOT_M: f32 = 0.03;

        let (objects, [low, high]) = (self.objects, self.objects.parts[number].bounds_m(1));
        let size_m = (high - low).as_vec3();
        let step_m = (size_m.xz() - 2.0 * INSET_M) / Vec2::new(columns as f32 - 1.0, rows as f32 - 1.0);
        let cell_m = step_m.max_element();
        let sample = |i: usize| {
            let top = Vec3::new((i % columns) as f32 * step_m.x, size_m.y + ABOVE_M, (i / columns) as f32 * step_m.y)
                + INSET_M;
            let down = Ray::new((low - objects.origin_m).as_vec3() + top, Vec3::NEG_Y);
            let mut nearest = None;
            objects.cast(&Ray { limit_m: size_m.y + OVERSHOOT_M, ..down }, Sees::Objects, &mut |hit, limit| {
                if hit.part == number { nearest.insert(hit).distance_m } else { limit }
            });
            let hit = nearest?;
            let (point, level) = (top - Vec3::Y * hit.distance_m, objects.facet_normal(hit, 0.0).y);
            Some((point, self.depth_m(low + point.as_dvec3(), level.abs(), objects.caps(hit)[SNOW], cell_m)))
        };
        SnowHeightField { columns, rows, step_m, samples: (0..columns * rows).into_par_iter().map(sample).collect() }
    }
}

struct SnowHeightField {
    columns: usize,
    rows: usize,
    step_m: Vec2,
    /// Row by row: the top of the part, if it is there, and the depth of the snow on it.
    samples: Vec<Option<(Vec3, f32)>>,
}

impl SnowHeightField {
    fn height_m(&self, i: usize) -> f32 {
        self.samples[i].map_or(f32::MIN, |(point, _)| point.y)
    }

    fn is_step(&self, a: usize, b: usize) -> bool {
        (self.height_m(a) - self.height_m(b)).abs() > DROP_CELLS * self.step_m.max_element()
    }

    /// Each with its distance, or `None` beyond the edge.
    #[inline]
    fn neighbours(&self, i: usize) -> [Option<(usize, f32)>; 8] {
        let around = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        around.map(|(dx, dz): (isize, isize)| {
            let (x, z) = ((i % self.columns).wrapping_add_signed(dx), (i / self.columns).wrapping_add_signed(dz));
            let way_m = (self.step_m * Vec2::new(dx as f32, dz as f32)).length();
            (x < self.columns && z < self.rows).then(|| (z * self.columns + x, way_m))
        })
    }

    /// To the nearest drop: a chamfer distance transform, in two sweeps.
    fn distances_to_drops_m(&self) -> Vec<f32> {
        let mut distances_m = vec![f32::MAX; self.samples.len()];
        for i in (0..self.samples.len()).chain((0..self.samples.len()).rev()) {
            let by_way_of = |next: Option<(usize, f32)>| match next {
                Some((next, way_m)) if !self.is_step(i, next) => distances_m[next] + way_m,
                Some((next, _)) if self.height_m(next) > self.height_m(i) => f32::MAX,
                _ => 0.0,
            };
            distances_m[i] = self.neighbours(i).map(by_way_of).into_iter().fold(distances_m[i], f32::min);
        }
        distances_m
    }

    /// Blurred, but not across a step.
    fn smoothed_depths_m(&self) -> Vec<f32> {
        let mut depths_m: Vec<f32> = self.samples.iter().map(|sample| sample.map_or(0.0, |found| found.1)).collect();
        for _ in 0..SMOOTHING_PASSES {
            let mean = |i: usize| {
                let near = self.neighbours(i).into_iter().flatten().filter(|&(next, _)| !self.is_step(i, next));
                let (sum, count) =
                    near.fold((depths_m[i], 1.0), |(sum, count), (next, _)| (sum + depths_m[next], count + 1.0));
                sum / count
            };
            depths_m = (0..depths_m.len()).into_par_iter().map(mean).collect();
        }
        depths_m
    }

    fn geometry(&self) -> Geometry {
        let (inland_m, depths_m, columns) = (self.distances_to_drops_m(), self.smoothed_depths_m(), self.columns);
        let rise_m = |i: usize| {
            let left = 1.0 - (inland_m[i] / (SHOULDER_DEPTHS * depths_m[i] + 1e-6)).min(1.0);
            let held_m = LEDGE_SHARE * depths_m[i] + LEDGE_SLOPE * inland_m[i];
            (depths_m[i] * (1.0 - left * left).sqrt()).min(held_m) - SINK_M
        };
        let mut geometry = Geometry::default();
        let lifted =
            |(i, found): (usize, &Option<(Vec3, f32)>)| found.map_or(Vec3::ZERO, |found| found.0 + Vec3::Y * rise_m(i));
        geometry.positions = self.samples.iter().enumerate().map(lifted).collect();
        for i in (0..columns * (self.rows - 1)).filter(|i| i % columns + 1 < columns) {
            for [a, b, c] in [[i, i + columns, i + 1], [i + 1, i + columns, i + columns + 1]] {
                let is_on_part = [a, b, c].iter().all(|&corner| self.samples[corner].is_some());
                let is_whole = is_on_part && !self.is_step(a, b) && !self.is_step(a, c);
                if is_whole && [a, b, c].iter().any(|&corner| rise_m(corner) > SINK_M) {
                    geometry.triangles.push([a, b, c].map(|corner| corner as u32));
                }
            }
        }
        geometry
    }
}
