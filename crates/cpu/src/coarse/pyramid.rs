//! Bricks of voxels around what the camera sees, at each level from one that suits the pixels there to far coarser ones. A walk goes
//! up a level whenever it leaves the 27 bricks around its start, so it needs nothing else.

use std::array::from_fn;

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use welkin_core::noise::cube::unpack;
use welkin_core::progress::{Cancelled, Progress};
use welkin_core::simd::{F, Scalar};
use welkin_trace::medium::{Integration, Rows};
use welkin_trace::world::World;

use super::SeenVertex;
use super::lighting::light;
use super::walk::{Voxels, WalkStart};

/// Voxels along a brick's edge, and in all of it.
pub const SIDE: usize = 16;
pub const VOXELS: usize = SIDE * SIDE * SIDE;

/// The levels that a walk may go up. It has then gone hundreds of its first voxels, and counts as having left the clouds.
pub const LEVELS: i32 = 4;

/// No voxel is finer than this share of a transport free path at the greatest density, as light diffuses over that.
const FINEST_FREE_PATHS: f32 = 0.4;

/// Of the bricks that walks may start in. Where a view would take more, all its voxels are widened, which bounds their memory.
const MOST_STARTS: usize = 4000;
const WIDENING: f32 = 1.2;

/// A cube of 2^`level` metres is a voxel. Bricks drift with the medium that was seen in them, or they would flicker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BrickKey {
    /// The first medium with that drift.
    anchor: u32,
    pub level: i32,
    pub place: [i32; 3],
}

impl BrickKey {
    fn parent(self) -> Self {
        Self { level: self.level + 1, place: self.place.map(|along| along >> 1), ..self }
    }

    pub fn voxel_middle_m(self, world: &World, voxel: usize) -> Vec3 {
        let in_voxels =
            IVec3::from(self.place).as_vec3() * SIDE as f32 + unpack(voxel as i32, SIDE as i32).as_vec3() + 0.5;
        in_voxels * voxel_m(self.level) - world.media[self.anchor as usize].anchor_m
    }

    fn around(self) -> [Self; 27] {
        from_fn(|at| {
            let step = IVec3::new(at as i32 % 3, at as i32 / 3 % 3, at as i32 / 9) - 1;
            Self { place: IVec3::from(self.place).wrapping_add(step).into(), ..self }
        })
    }
}

pub struct VoxelPyramid {
    voxel_pixels: f32,
    widening: f32,
    /// For each medium: its extinction for isotropic scattering, where the density is 1. It is 0 for those that are left out.
    majorants_per_m: Vec<f32>,
    /// The bricks in which walks may start, numbered.
    starts: FxHashMap<BrickKey, u32>,
    pub voxels: Voxels,
}

impl VoxelPyramid {
    /// Whether walks start in a medium. The light in fog and rain is smooth enough without.
    pub fn suits(world: &World, medium: usize) -> bool {
        world
            .media
            .get(medium)
            .is_some_and(|medium| medium.medium.integration() == Integration::Stepped && !medium.is_haze)
    }

    pub fn new(world: &World, seen: &[SeenVertex], voxel_pixels: f32, progress: &Progress) -> Result<Self, Cancelled> {
        let majorant = |medium: usize| {
            let isotropy = 1.0 - world.delta_m[medium].truncations[2].0.asymmetry() as f32;
            if world.showers.contains(&medium) { 0.0 } else { world.media[medium].majorants_per_m[2] * isotropy }
        };
        let (starts, voxels) = Default::default();
        let majorants_per_m = (0..world.media.len()).map(majorant).collect();
        let mut pyramid = Self { voxel_pixels, widening: 1.0, majorants_per_m, starts, voxels };
        let mut starts = pyramid.starts_for(world, seen);
        while starts.len() > MOST_STARTS {
            pyramid.widening *= WIDENING;
            starts = pyramid.starts_for(world, seen);
        }
        let keys = distinct(starts.iter().flat_map(|key| key.around()).collect());
        let sample = |&key: &BrickKey| progress.add(0.0).map(|()| Some(key).zip(pyramid.optical_depths(world, key)));
        let filled: Vec<_> = keys.par_iter().filter_map(|key| sample(key).transpose()).collect::<Result<_, _>>()?;
        let numbers: FxHashMap<BrickKey, usize> = filled.iter().map(|brick| brick.0).zip(0..).collect();
        let first_voxel = |key: BrickKey| numbers.get(&key).map_or(0, |number| ((number + 1) * VOXELS) as u32);
        let neighbours = starts.par_iter().flat_map_iter(|key| key.around().map(first_voxel)).collect();
        let mut values = vec![0; (filled.len() + 1) * VOXELS];
        let bricks = values[VOXELS..].par_chunks_mut(VOXELS).zip(&filled);
        bricks.try_for_each_init(Default::default, |scratch, (values, &(key, _))| {
            let around = key.around().map(|key| numbers.get(&key).map(|&number| &*filled[number].1));
            light(world, key, &around, scratch, values);
            progress.add(0.0)
        })?;

        pyramid.starts = starts.iter().copied().zip(0..).collect();
        let parent = |key: &BrickKey| {
            let octant = (IVec3::from(key.place) & 1).dot(IVec3::new(1, 2, 4)) as u32;
            pyramid.starts.get(&key.parent()).map_or(0, |parent| (parent << 3) + octant)
        };
        let to_light = world.lights.key_direction().unwrap_or(Vec3::Y);
        let axis = to_light.abs().max_position();
        pyramid.voxels = Voxels {
            parents: starts.iter().map(parent).collect(),
            neighbours,
            brightest: f32::from_bits(values.par_iter().map(|value| value << 16).max().unwrap_or(0)),
            values,
            to_face: -Vec3::AXES[axis] / to_light[axis],
        };
        Ok(pyramid)
    }

    fn starts_for(&self, world: &World, seen: &[SeenVertex]) -> Vec<BrickKey> {
        let finest = distinct(seen.par_iter().map(|vertex| self.finest(world, vertex).0).collect());
        let ancestors = |key| std::iter::successors(Some(key), |key: &BrickKey| Some(key.parent()));
        distinct(finest.into_iter().flat_map(|key| ancestors(key).take(LEVELS as usize + 1)).collect())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.voxels.values[..])
    }

    /// The brick that suits a vertex, and its place there in voxels.
    fn finest(&self, world: &World, vertex: &SeenVertex) -> (BrickKey, Vec3) {
        let medium = &world.media[vertex.medium];
        let least_m = (FINEST_FREE_PATHS / self.majorants_per_m[vertex.medium]).min(medium.feature_m);
        let pixel_m = world.view.pixel_m(vertex.position.distance(world.view.position()));
        // Between two levels it is chance, which leaves no seam.
        let rounding = (vertex.key >> 8) as f32 / (1 << 24) as f32;
        let level = F::<Scalar>::from((self.voxel_pixels * pixel_m).max(least_m) * self.widening).ln().get()
            * std::f32::consts::LOG2_E;
        let level = (level + rounding).floor().clamp(-20.0, 20.0) as i32;
        let anchor = world.media.iter().position(|other| other.anchor_m == medium.anchor_m).unwrap_or(0) as u32;
        let bricks = (vertex.position + medium.anchor_m) / (SIDE as f32 * voxel_m(level));
        (BrickKey { anchor, level, place: bricks.floor().as_ivec3().into() }, bricks.fract_gl() * SIDE as f32)
    }

    /// In the finest brick that there is.
    pub fn start(&self, world: &World, vertex: &SeenVertex) -> Option<WalkStart> {
        let (mut key, mut place) = self.finest(world, vertex);
        for levels_left in (1..=LEVELS).rev() {
            if let Some(&brick) = self.starts.get(&key) {
                return Some(WalkStart { brick, place, levels_left, direction: vertex.direction, key: vertex.key });
            }
            place = (place + (IVec3::from(key.place) & 1).as_vec3() * SIDE as f32) / 2.0;
            key = key.parent();
        }
        None
    }

    /// Voxels hold point samples. Means would smear a cloud's edge out into a thick veil.
    fn optical_depths(&self, world: &World, key: BrickKey) -> Option<Box<[f32; VOXELS]>> {
        let (origins, step_m): ([Vec3; SIDE * SIDE], _) =
            (from_fn(|voxel| key.voxel_middle_m(world, voxel)), voxel_m(key.level));
        let (rows, mut depths) = (Rows { origins: &origins, direction: Vec3::Z, step_m, points: SIDE as u32 }, None);
        for (medium, &majorant_per_m) in world.media.iter().zip(&self.majorants_per_m).filter(|medium| *medium.1 > 0.0)
        {
            medium.medium.field().sample_rows(world.level, &rows, &mut |row, point, density| {
                let depths = depths.get_or_insert_with(|| Box::new([0.0; VOXELS]));
                depths[point * SIDE * SIDE + row] += density * majorant_per_m * step_m;
            });
        }
        depths
    }
}

pub fn voxel_m(level: i32) -> f32 {
    f32::from_bits(((127 + level) as u32) << 23)
}

fn distinct(mut keys: Vec<BrickKey>) -> Vec<BrickKey> {
    keys.par_sort_unstable();
    keys.dedup();
    keys
}
