//! Random walks through the voxels, by regular tracking.

use glam::Vec3;
use welkin_core::sampling::{GENERATORS, hash, unit};
use welkin_core::simd::{F, M, Queue, Simd, U, V3, chunks};

use super::pyramid::SIDE;

/// What walks find: the key light at their first vertices and at the rest, and the shares that leave upward and downward.
pub const TALLIES: usize = 4;

/// From each vertex. It is a power of two.
const WALKS: usize = 16;

/// The first vertices. True light is not yet isotropic there, so the regression weighs them apart.
const EARLY_VERTICES: f32 = 2.0;
/// A walk that has so many is lost in the depths.
const MOST_VERTICES: f32 = 400.0;

/// A cell's detail is judged by the sum of the tallies, so the key light is made to count for most of it.
const WEIGHTS: [f32; TALLIES] = [0.25, 0.25, 0.01, 0.002];
/// From a tally, over the mean of all the bands that hold them, to a feature.
pub const FEATURE_SCALES: [f32; TALLIES] = [0.25, 0.25, 2.0, 7.5];

/// A walk starts this many voxels before its vertex, which may lie under the surface that the voxels have.
const SETBACK: f32 = 0.7;
/// About the angle, in radians, by which it turns at that vertex.
const DEFLECTION: f32 = 0.35;
/// In voxels. It takes a step past a face.
const NUDGE: f32 = 2e-3;

/// Walks in flight.
const POOL: usize = 2048;

// The pool's columns.
/// In voxels, from the corner of its brick.
const POSITION: usize = 0;
const DIRECTION: usize = 3;
/// To its next vertex.
const OPTICAL_DEPTH: usize = 6;
const BRICK: usize = 7;
const LEVELS_LEFT: usize = 8;
/// They choose its next direction.
const BITS: usize = 9;
const VERTICES: usize = 10;
const EARLY_LIGHT: usize = 11;
const LATE_LIGHT: usize = 12;
const NUMBER: usize = 13;
const COLUMNS: usize = 14;

/// The bricks, as walks read them.
#[derive(Default)]
pub struct Voxels {
    /// For each brick that they may start in: its parent's number, above its octant in that.
    pub parents: Vec<u32>,
    /// For each of those: the first voxel of each brick around it, with x running fastest. The empty ones are all 0.
    pub neighbours: Vec<u32>,
    /// Two truncated floats: the optical depth across a voxel, above the share of the key light on its lit face.
    pub values: Vec<u32>,
    /// The greatest of those shares.
    pub brightest: f32,
    /// How the way to the lit face grows with a place in a voxel. It is 0 on all axes but one.
    pub to_face: Vec3,
}

/// Where a vertex's walks start.
#[derive(Clone, Copy)]
pub struct WalkStart {
    pub brick: u32,
    /// In voxels.
    pub place: Vec3,
    pub levels_left: i32,
    pub direction: Vec3,
    pub key: u32,
}

/// The mean tallies of the walks from each start. They are 0 where there is none.
pub fn walk<S: Simd>(voxels: &Voxels, starts: &[Option<WalkStart>]) -> Vec<[f32; TALLIES]> {
    let (mut pool, mut found) = (Queue::<COLUMNS>::default(), vec![[0.0; TALLIES]; starts.len() * WALKS]);
    let mut waiting = starts.iter().enumerate().filter_map(|(number, start)| Some((number, (*start)?)));
    S::enable(
        #[inline(always)]
        || loop {
            for (number, start) in waiting.by_ref().take((POOL - pool.len()) / WALKS) {
                for at in chunks::<S>(WALKS) {
                    pool.push(M::<S>::within(at, WALKS), started(start, number, at));
                }
            }
            let len = pool.drain();
            if len == 0 {
                break;
            }
            for at in chunks::<S>(len) {
                let (mut walker, live) = (pool.records::<S>(at), M::within(at, len));
                let mut going = live;
                while going.count() * 4 > live.count() * 3 {
                    let ended = going & !step(voxels, &mut walker);
                    if ended.any() {
                        finish(&walker, ended, &mut found);
                    }
                    going = going & !ended;
                }
                pool.push(going, walker);
            }
        },
    );
    let scales = [1.0 / (voxels.brightest + 1e-20), 1.0].map(|scale| scale / WALKS as f32);
    let mean = |walks: &[[f32; TALLIES]]| {
        std::array::from_fn(|tally| {
            walks.iter().map(|walk| walk[tally]).sum::<f32>() * scales[tally / 2] * WEIGHTS[tally]
        })
    };
    found.chunks(WALKS).map(mean).collect()
}

/// A vector of a vertex's walks. Their first flights and first turns are a lattice.
#[inline(always)]
fn started<S: Simd>(start: WalkStart, vertex: usize, at: usize) -> [F<S>; COLUMNS] {
    let (index, shift) = (U::<S>::lane_numbers() + at as u32, hash(U::from(start.key)));
    let point = index << (u32::BITS - WALKS.ilog2());
    let bits = ((point * GENERATORS[1] + shift) & 0xffff_0000) + ((point * GENERATORS[2] + hash(shift)) >> 16);
    let (depth, zero) = (-unit(point + hash(shift + 1)).ln(), F::from(0.0));
    let p = V3::<S>::from(start.place - start.direction * SETBACK);
    let d = (on_sphere(hash(bits)) * DEFLECTION + start.direction).normalize();
    let (brick, number) = (U::from(start.brick).as_float(), (index + (vertex * WALKS) as u32).as_float());
    let levels = F::from(start.levels_left as f32);
    [p.x, p.y, p.z, d.x, d.y, d.z, depth, brick, levels, bits.as_float(), zero, zero, zero, number]
}

/// Uniform if both halves of the bits are.
#[inline(always)]
fn on_sphere<S: Simd>(bits: U<S>) -> V3<S> {
    let y = unit(bits) * 2.0 - 1.0;
    let ((sin, cos), radius) = ((unit(bits << 16) - 0.5).sin_cos_turns(), (1.0 - y * y).sqrt());
    V3 { x: sin * radius, y, z: cos * radius }
}

#[inline(always)]
fn finish<S: Simd>(walker: &[F<S>; COLUMNS], ended: M<S>, found: &mut [[f32; TALLIES]]) {
    let escaped = F::from(1.0).when(walker[VERTICES].lt(MOST_VERTICES), 0.0);
    let up = escaped.when(walker[DIRECTION + 1].gt(0.0), 0.0);
    let tallies = [walker[EARLY_LIGHT].lanes(), walker[LATE_LIGHT].lanes(), up.lanes(), (escaped - up).lanes()];
    let numbers = walker[NUMBER].bits().lanes();
    for lane in ended.lanes() {
        found[numbers[lane] as usize] = [tallies[0][lane], tallies[1][lane], tallies[2][lane], tallies[3][lane]];
    }
}

/// To the next face or the next vertex, whichever is nearer. Returns the walks that go on.
#[inline(always)]
fn step<S: Simd>(voxels: &Voxels, walker: &mut [F<S>; COLUMNS]) -> M<S> {
    const BRICK_WIDTH: f32 = SIDE as f32;

    let (mut neighbour, mut voxel, mut corners) = (F::<S>::from(0.0), F::<S>::from(0.0), [[F::from(0.0); 2]; 3]);
    for axis in [2, 1, 0] {
        let along = walker[POSITION + axis];
        let (brick, cell) = ((along * (1.0 / BRICK_WIDTH)).floor(), along.floor());
        corners[axis] = [brick * BRICK_WIDTH, cell];
        (neighbour, voxel) = (neighbour * 3.0 + brick + 1.0, voxel * BRICK_WIDTH + cell - corners[axis][0]);
    }
    let first = U::gather(&voxels.neighbours, walker[BRICK].bits() * 27 + neighbour.int());
    let (value, is_clear) = (U::gather(&voxels.values, first + voxel.int()), first.eq(0));
    let (extinction, light) = ((value & 0xffff_0000).as_float(), (value << 16).as_float());

    let (width, mut to_face) = (F::from(BRICK_WIDTH).when(is_clear, 1.0), F::from(2.0 * BRICK_WIDTH));
    for (axis, [brick, cell]) in corners.into_iter().enumerate() {
        let (inside, speed) = (walker[POSITION + axis] - brick.when(is_clear, cell), walker[DIRECTION + axis]);
        to_face = to_face.min((width - inside).when(speed.gt(0.0), inside) / (speed.abs() + 1e-9));
    }
    let to_face = to_face + NUDGE;
    let left = walker[OPTICAL_DEPTH] - extinction * to_face;
    let collides = left.lt(0.0);
    let distance = (walker[OPTICAL_DEPTH] / (extinction + 1e-20)).when(collides, to_face);
    let (mut farthest, mut to_lit_face) = (F::<S>::from(0.0), F::<S>::from((-voxels.to_face.element_sum()).max(0.0)));
    for axis in 0..3 {
        walker[POSITION + axis] = walker[POSITION + axis] + walker[DIRECTION + axis] * distance;
        let inside = walker[POSITION + axis] - corners[axis][1];
        to_lit_face = to_lit_face + (inside * voxels.to_face[axis]);
        farthest = farthest.max((walker[POSITION + axis] - 0.5 * BRICK_WIDTH).abs());
    }

    let (light, is_early) =
        ((light * (-extinction * to_lit_face.max(0.0)).exp()).when(collides, 0.0), walker[VERTICES].lt(EARLY_VERTICES));
    walker[EARLY_LIGHT] = walker[EARLY_LIGHT] + light.when(is_early, 0.0);
    walker[LATE_LIGHT] = walker[LATE_LIGHT] + light.when(!is_early, 0.0);
    walker[VERTICES] = walker[VERTICES] + F::from(1.0).when(collides, 0.0);
    let (bits, next) = (walker[BITS].bits(), hash(walker[BITS].bits() + 0x9e37_79b9));
    let V3 { x, y, z } = on_sphere(bits);
    for (axis, turned) in [x, y, z].into_iter().enumerate() {
        walker[DIRECTION + axis] = turned.when(collides, walker[DIRECTION + axis]);
    }
    walker[OPTICAL_DEPTH] = (-unit(next * 0x2c1b_3c6d).ln()).when(collides, left);
    walker[BITS] = next.when(collides, bits).as_float();

    let leaves = !farthest.lt(1.5 * BRICK_WIDTH);
    if leaves.any() {
        let parent = U::gather(&voxels.parents, walker[BRICK].bits());
        for axis in 0..3 {
            let above = (walker[POSITION + axis] + ((parent >> axis as u32) & 1).float() * BRICK_WIDTH) * 0.5;
            walker[POSITION + axis] = above.when(leaves, walker[POSITION + axis]);
        }
        walker[BRICK] = (parent >> 3).as_float().when(leaves, walker[BRICK]);
        walker[LEVELS_LEFT] = walker[LEVELS_LEFT] - F::from(1.0).when(leaves, 0.0);
    }
    walker[LEVELS_LEFT].gt(-0.5) & walker[VERTICES].lt(MOST_VERTICES)
}

#[cfg(test)]
mod tests {
    use welkin_core::simd::Scalar;

    use super::super::pyramid::VOXELS;
    use super::*;

    /// The shares that a level slab reflects and transmits, of walks that come down on it.
    fn slab(optical_depth: f32) -> [f32; 2] {
        let mut values = vec![0; 2 * VOXELS];
        for voxel in (0..VOXELS).filter(|voxel| voxel / SIDE % SIDE == SIDE / 2) {
            values[VOXELS + voxel] = optical_depth.to_bits() & 0xffff_0000;
        }
        let neighbours = (0..27).map(|at| if at / 3 % 3 == 1 { VOXELS as u32 } else { 0 }).collect();
        let voxels = Voxels { parents: vec![0], neighbours, values, ..Voxels::default() };
        let place = Vec3::new(8.0, 9.5, 8.0);
        let start = |key| Some(WalkStart { brick: 0, place, levels_left: 0, direction: Vec3::NEG_Y, key });
        let tallies = walk::<Scalar>(&voxels, &(0..2000).map(start).collect::<Vec<_>>());
        [2, 3].map(|tally| tallies.iter().map(|mean| mean[tally]).sum::<f32>() / (2000.0 * WEIGHTS[tally]))
    }

    /// Van de Hulst, "Multiple Light Scattering" (1980), has 0.691 for a beam straight down. These slant by about 16°.
    #[test]
    fn a_slab_reflects_its_share_and_loses_nothing() {
        let ([reflected, transmitted], near_miss) = (slab(4.0), slab(3.5)[0]);
        assert!((reflected + transmitted - 1.0).abs() < 1e-3);
        assert!((reflected - 0.7).abs() < 0.012 && (near_miss - 0.7).abs() > 0.012, "{reflected}, {near_miss}");
    }
}
