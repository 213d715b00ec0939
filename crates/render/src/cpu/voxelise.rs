//! A frame's clouds and volumes as one sparse grid of extinction per metre.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use glam::{DAffine3, DVec3, IVec3};
use rayon::prelude::*;
use welkin_core::bake::Stage;
use welkin_core::progress::{Cancelled, Progress};
use welkin_frame::Frame;
use welkin_frame::volume::Volume;
use welkin_frame::volume::grid::{
    BRICK, BRICK_VOXELS, Blocks, Brick, Grid, MAX_BRICKS, MAX_SPAN, TooLarge, cube_points,
};
use welkin_trace::medium::Rows;
use welkin_trace::world::World;

use super::Renderer;
use crate::build;

/// Layers reach to the horizon. Unless a box is given, this much of them is taken on each side of the camera.
const LAYER_REACH_M: f64 = 8000.0;

/// In the box, whether filled or not: the most that a voxel size of our own choice gives, and the most at all.
const USUAL_VOXELS: f64 = (1_u64 << 29) as f64;
const MAX_VOXELS: f64 = (1_u64 << 36) as f64;

/// Where no medium says what would suit.
const EMPTY_VOXEL_M: f32 = 16.0;

/// Leaves room to add to an index without overflow.
const MAX_INDEX: f64 = 1e9;

/// Rows of bricks that are sampled at once, before their bricks join the grid in order.
const BATCH: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum VoxeliseError {
    #[error(
        "voxels of {voxel_m} m make the box {}×{}×{}, and the limits are {MAX_SPAN} along an axis, {MAX_VOXELS} in all \
         and {MAX_INDEX} from the origin", .size.x, .size.y, .size.z
    )]
    Box { voxel_m: f64, size: DVec3 },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Renderer {
    fn media_alone(&mut self, frame: &Frame) -> World {
        // Without air there are no sky tables to bake.
        let mut frame = Frame { atmosphere: None, precipitation: Default::default(), ..frame.clone() };
        frame.clouds.iter_mut().for_each(|layer| layer.has_all_detail = true);
        build::world(self.level, &frame, &mut self.store)
    }

    /// As fine as the finest medium of these frames, and doubled until the largest of their boxes is of a moderate size.
    pub fn usual_voxel_m(&mut self, frames: impl Iterator<Item = Frame>, box_m: Option<[DVec3; 2]>) -> f64 {
        let (mut finest_m, mut size_m) = (None, DVec3::ZERO);
        for frame in frames {
            let world = self.media_alone(&frame);
            let [min_m, max_m] = box_m.unwrap_or_else(|| usual_box(&frame, &world));
            finest_m = world.media.iter().map(|medium| medium.feature_m / 4.0).chain(finest_m).reduce(f32::min);
            size_m = size_m.max(max_m - min_m);
        }
        let mut voxel_m = f64::from(finest_m.unwrap_or(EMPTY_VOXEL_M)).max(1e-3);
        while in_whole_bricks(size_m / voxel_m) > USUAL_VOXELS || size_m.max_element() / voxel_m >= MAX_SPAN.into() {
            voxel_m *= 2.0;
        }
        voxel_m
    }

    /// Point samples at the frame's own time. Voxel i is centred at (i + ½) × its size, so the grids of frames line up.
    pub fn voxelise(
        &mut self,
        frame: &Frame,
        box_m: Option<[DVec3; 2]>,
        voxel_m: f64,
        report: &(dyn Fn(f32) -> bool + Sync),
    ) -> Result<Grid, VoxeliseError> {
        let world = self.media_alone(frame);
        let voxels = VoxelBox::new(frame, &world, box_m, voxel_m)?;
        let (first, last) = (voxels.min >> BRICK.ilog2(), voxels.max >> BRICK.ilog2());
        let across = (last - first + 1).max(IVec3::ZERO).as_usizevec3();
        let rows = if voxels.min.cmple(voxels.max).all() { across.y * across.z } else { 0 };
        let (mut blocks, progress) = (Blocks::default(), Progress::new(report, [0.0, 1.0]));
        let (filled, start) = (AtomicUsize::new(0), Instant::now());
        for batch in (0..rows).step_by(BATCH) {
            let row = |row: usize| -> Result<_, VoxeliseError> {
                let corner = (first + IVec3::new(0, (row % across.y) as i32, (row / across.y) as i32)) * BRICK as i32;
                let bricks = voxels.bricks(&world, corner, across.x);
                // Counted here too, as one batch of long rows could outgrow the limit many times over.
                if filled.fetch_add(bricks.len(), Ordering::Relaxed) > MAX_BRICKS {
                    return Err(TooLarge::Count.into());
                }
                progress.add(1.0 / rows as f64)?;
                Ok(bricks)
            };
            let bricks: Vec<_> = (batch..rows.min(batch + BATCH)).into_par_iter().map(row).collect::<Result<_, _>>()?;
            bricks.iter().flatten().try_for_each(|brick| blocks.add_brick(brick))?;
        }
        let grid = blocks.finish(voxels.world_from_index)?;
        let (seconds, bytes) = (start.elapsed().as_secs_f64(), size_of_val(grid.bricks()));
        self.store.stages.push(Stage { name: "sampling", seconds, bytes });
        Ok(grid)
    }
}

/// The voxels whose centres lie in the box.
struct VoxelBox {
    min: IVec3,
    max: IVec3,
    world_from_index: DAffine3,
    tracing_from_index: DAffine3,
}

impl VoxelBox {
    fn new(frame: &Frame, world: &World, box_m: Option<[DVec3; 2]>, voxel_m: f64) -> Result<Self, VoxeliseError> {
        let [min_m, max_m] = box_m.unwrap_or_else(|| usual_box(frame, world));
        let (min, max) = ((min_m / voxel_m - 0.5).ceil(), (max_m / voxel_m - 0.5).floor());
        let size = max - min + 1.0;
        let is_near = min.abs().max(max.abs()).max_element() <= MAX_INDEX;
        if !(is_near && size.max_element() <= MAX_SPAN.into() && in_whole_bricks(size) <= MAX_VOXELS) {
            return Err(VoxeliseError::Box { voxel_m, size });
        }
        let world_from_index =
            DAffine3::from_scale(DVec3::splat(voxel_m)) * DAffine3::from_translation(DVec3::splat(0.5));
        let tracing_from_index = world.world_from_tracing.inverse() * world_from_index;
        Ok(Self { min: min.as_ivec3(), max: max.as_ivec3(), world_from_index, tracing_from_index })
    }

    /// Of the `count` bricks along x from `corner`, those that hold anything.
    fn bricks(&self, world: &World, corner: IVec3, count: usize) -> Vec<Brick> {
        let start =
            |line: usize| (corner + IVec3::new(0, (line % BRICK) as i32, (line / BRICK) as i32)).with_x(self.min.x);
        let lines: Vec<usize> =
            (0..BRICK * BRICK).filter(|&line| start(line).clamp(self.min, self.max) == start(line)).collect();
        let origins: Vec<_> = lines
            .iter()
            .map(|&line| self.tracing_from_index.transform_point3(start(line).as_dvec3()).as_vec3())
            .collect();
        let step = self.tracing_from_index.matrix3.x_axis;
        let (direction, step_m) = (step.normalize().as_vec3(), step.length() as f32);
        let (points, skipped) = ((self.max.x - self.min.x + 1) as u32, (self.min.x - corner.x) as usize);

        let mut row: Vec<Option<Box<[f32; BRICK_VOXELS]>>> = vec![None; count];
        let rows = Rows { origins: &origins, direction, step_m, points };
        for medium in &world.media {
            medium.medium.field().sample_rows(world.level, &rows, &mut |line, point, density| {
                let brick = row[(point + skipped) / BRICK].get_or_insert_with(|| Box::new([0.0; BRICK_VOXELS]));
                brick[lines[line] * BRICK + (point + skipped) % BRICK] += density * medium.majorants_per_m[0];
            });
        }
        let corners = (0..).map(|i| (corner + IVec3::X * (i * BRICK as i32)).to_array());
        row.into_iter().zip(corners).filter_map(|(values, corner)| Some(Brick { corner, values: *values? })).collect()
    }
}

/// The voxels in a box of this size. A thin one takes as long as if it were a brick thick.
fn in_whole_bricks(size: DVec3) -> f64 {
    size.max(DVec3::splat(BRICK as f64)).element_product()
}

/// Holds every volume, and the layers near the camera.
fn usual_box(frame: &Frame, world: &World) -> [DVec3; 2] {
    let cube = |min: DVec3, max: DVec3| DAffine3::from_translation(min) * DAffine3::from_scale(max - min);
    let near = |side: f64, altitude_m: f32| DVec3::new(side * LAYER_REACH_M, altitude_m.into(), side * LAYER_REACH_M);
    let layers = world.world_from_tracing * cube(near(-1.0, world.ground_m), near(1.0, world.ceiling_m));
    let layers = (frame.clouds.len() + frame.fog.len() + frame.contrails.len() + frame.dust.len() > 0)
        .then_some(layers)
        .into_iter();
    let corners =
        layers.flat_map(|cube| cube_points(2).map(move |corner| [cube.transform_point3(corner.as_dvec3()); 2]));
    let boxes = frame.volumes.iter().map(Volume::bounds_m).chain(corners);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}
