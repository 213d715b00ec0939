//! Where the trees of woods and hedges stand, and their mesh.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use welkin_core::math::smoothstep;
use welkin_core::noise::smooth::{Fbm, Place, hash_cell, perlin};
use welkin_frame::geometry::forest::{Habit, Tree};
use welkin_frame::geometry::lattice::{Lattice, Viewer};
use welkin_frame::geometry::{Geometry, Mesh};
use welkin_optics::terrain::fields::Parcel;
use welkin_optics::terrain::{Relief, Terrain};

use super::land::{BLUR_PER_SPACING, FINEST_M, LandMesh, Landscape, TERRAIN_REACH_M};

/// Of the grid whose cells each may hold a tree of a wood and one of a hedge.
const SPACING_M: f64 = 7.5;
/// Trees along the edge of a stand, which is one task's work.
const STAND: i32 = 16;
/// The nominal heights, and the factor on each: the least, and the most that chance adds.
const TREE_M: f32 = 19.0;
const TREE_SIZE: [f32; 2] = [0.45, 0.8];
const BUSH_M: f32 = 3.6;
const BUSH_SIZE: [f32; 2] = [0.6, 1.0];
/// Further off, woods are only a colour.
const REACH_M: f32 = 5000.0;
/// Trees shrink away from this share of that distance, and are left out once they are down to this share of their size.
const SHRINKING_FROM: f32 = 0.7;
const LEAST_SIZE: f32 = 0.1;
/// None stands nearer, in the camera's way.
const CLEARING_M: f32 = 15.0;
const MOST_TRIANGLES: usize = 4_000_000;
/// While there are more, the level of detail falls by this factor, at most so many times.
const DETAIL_STEP: f32 = 0.85;
const DETAIL_STEPS: u32 = 12;
/// Ranks stay under 1, so that a share of 1 takes them all.
const HIGHEST_RANK: f32 = 0.999;
/// Hedges leave this much room around the origin for a set.
const YARD_M: f64 = 100.0;
/// Places this near a boundary move onto it, so a hedge is denser than a wood.
const HEDGED_M: f32 = 7.0;

struct Planter<'a> {
    landscape: &'a Landscape<'a>,
    terrain: &'a Terrain,
    lattice: Lattice<'a>,
    origin_m: DVec3,
}

fn tree_height_m(u: f32) -> f32 {
    TREE_M * (TREE_SIZE[0] + TREE_SIZE[1] * u)
}

impl Planter<'_> {
    fn offset_m(&self, p_m: DVec2) -> Vec2 {
        (p_m - self.landscape.viewers[0].position_m).as_vec2()
    }

    /// `kind` says what grows on such land, and how high.
    fn plant(&self, p_m: DVec2, seed: u32, kind: impl Fn(Relief) -> Option<(Habit, f32)>) -> Option<Tree> {
        let offset_m = self.offset_m(p_m);
        let (distance_m, viewer) = self.lattice.remoteness_m(offset_m);
        let size = smoothstep(REACH_M, SHRINKING_FROM * REACH_M, distance_m);
        let relief = (size > LEAST_SIZE && distance_m > CLEARING_M)
            .then(|| self.terrain.relief(p_m, BLUR_PER_SPACING * self.lattice.spacing_m(offset_m)))?;
        let (habit, height_m) = kind(relief)?;
        let foot = (self.landscape.point_m(offset_m, relief.height_m.max(0.0)) - self.origin_m).as_vec3();
        let height_m = height_m * size;
        Some(Tree { habit, foot, height_m, pixels: height_m / (distance_m * viewer.pixel_radians), seed })
    }

    fn trees_of(&self, x: i32, z: i32) -> [Option<Tree>; 2] {
        let (terrain, seed) = (self.terrain, (x as u32) << 16 ^ z as u32);
        let [luck, own] = [terrain.seed, !terrain.seed].map(|salt| hash_cell([x as u32, z as u32], salt));
        let p_m = (DVec2::new(x.into(), z.into()) + luck.xy().as_dvec2()) * SPACING_M;
        // Trees have shrunk away some hundreds of metres short of this, and moving onto a hedge gains only tens.
        if self.lattice.remoteness_m(self.offset_m(p_m)).0 > REACH_M {
            return [None; 2];
        }
        let wood = || self.plant(p_m, seed, |relief| self.in_wood(p_m, relief, luck.z, own));
        let hedge = |p_m| self.plant(p_m, !seed, |relief| self.in_hedge(p_m, relief, own));
        [(terrain.forest > 0.0).then(wood).flatten(), self.hedge_near(p_m, own.z).and_then(hedge)]
    }

    /// The height over the tree line's.
    fn highness(&self, relief: Relief) -> f32 {
        relief.height_m / self.terrain.tree_line_m.max(1.0)
    }

    /// `luck` and `own` are uniform in 0..1.
    fn in_wood(&self, p_m: DVec2, relief: Relief, luck: f32, own: Vec3) -> Option<(Habit, f32)> {
        /// The share of the cells that hold a tree in the thick of a wood.
        const STOCKING: f32 = 0.85;
        /// A factor on the height at a wood's edge, and what its thick adds.
        const EDGE_SIZE: [f32; 2] = [0.6, 0.4];
        /// Each kind keeps company with its own. A tree's rank is the least, what chance adds, and a noise this wide.
        const RANK: [f32; 2] = [0.3, 0.4];
        const GROVE_M: f64 = 240.0;
        /// Broadleaves keep low: the highnesses from which there are none, and up to which they have their whole share.
        const BROADLEAF_LINE: [f32; 2] = [0.9, 0.5];

        // No wood stands on the level ground, which is most of some lands.
        let woods = (relief.height_m > 0.0).then(|| self.terrain.woods(p_m, relief))?;
        (luck < STOCKING * woods).then(|| {
            let rank = || (RANK[1] * own.y + RANK[0] + perlin(p_m / GROVE_M, 27).value.get()).clamp(0.0, HIGHEST_RANK);
            let share =
                self.terrain.broadleaf * smoothstep(BROADLEAF_LINE[0], BROADLEAF_LINE[1], self.highness(relief));
            let habit = if share > 0.0 && rank() < share { Habit::Broadleaf } else { Habit::Conifer };
            (habit, tree_height_m(own.x) * (EDGE_SIZE[0] + EDGE_SIZE[1] * woods))
        })
    }

    fn in_hedge(&self, p_m: DVec2, relief: Relief, own: Vec3) -> Option<(Habit, f32)> {
        /// Land is farmed from this height above water, up to this steepness and highness, and outside woods.
        const DRY_M: f32 = 1.0;
        const STEEPEST: f32 = 0.25;
        const HIGHEST: f32 = 0.5;
        /// Some lengths are trimmed, and others have grown into rows: the share of trees in the first, and what the
        /// second adds. A noise this wide says which, and makes a whole row at this value.
        const TREE_SHARE: [f32; 2] = [0.03, 0.5];
        const ROW_M: f64 = 110.0;
        const WHOLE_ROW: f32 = 0.6;
        /// A tree's height over that in a wood.
        const SIZE: f32 = 0.8;

        let is_dry = !self.landscape.is_flooded || relief.height_m > DRY_M;
        let is_gentle = relief.steepness < STEEPEST && self.highness(relief) < HIGHEST;
        (is_dry && is_gentle && self.terrain.woods(p_m, relief) < 0.5).then(|| {
            let row = smoothstep(0.0, WHOLE_ROW, perlin(p_m / ROW_M, 28).value.get());
            if own.y < TREE_SHARE[0] + TREE_SHARE[1] * row {
                (Habit::Broadleaf, SIZE * tree_height_m(own.x))
            } else {
                (Habit::Bush, BUSH_M * (BUSH_SIZE[0] + BUSH_SIZE[1] * own.x))
            }
        })
    }

    fn hedge_near(&self, p_m: DVec2, luck: f32) -> Option<DVec2> {
        /// A boundary is hedged where its rank is under the terrain's share of hedges: the least, and what chance adds.
        const RANK: [f32; 2] = [0.45, 0.1];
        /// A fractal noise adds to that, with this weight.
        const NOISE_WEIGHT: f32 = 0.7;
        const NOISE: Fbm = Fbm { width_m: 330.0, octaves: 3, gain: 0.6 };
        /// The share of the way to the boundary that a place moves. The rest gives a hedge its width.
        const SNAP: f64 = 0.85;

        let way_m = (self.terrain.hedges > 0.0).then(|| Parcel::at(Place::at(p_m)).to_boundary_m.get())?;
        let noise = || NOISE.value(p_m, 0.0, 29);
        let rank = || (RANK[0] + RANK[1] * luck + NOISE_WEIGHT * noise()).clamp(0.0, HIGHEST_RANK);
        let is_hedged = way_m.length() < HEDGED_M && p_m.length() > YARD_M && rank() < self.terrain.hedges;
        is_hedged.then(|| p_m + SNAP * way_m.as_dvec2())
    }
}

impl Landscape<'_> {
    pub fn trees(&self, terrain: &Terrain) -> LandMesh {
        let lattice = Lattice::new(self.viewers, TERRAIN_REACH_M, FINEST_M);
        let planter = Planter { landscape: self, terrain, lattice, origin_m: self.origin_m() };
        let stand_m = SPACING_M * f64::from(STAND);
        let around = (f64::from(REACH_M) / stand_m) as i32 + 1;
        let stands_of = |viewer: &Viewer| {
            let middle = (viewer.position_m / stand_m).floor().as_ivec2();
            (-around..=around).flat_map(move |z| (-around..=around).map(move |x| [middle.x + x, middle.y + z]))
        };
        let mut stands: Vec<[i32; 2]> = self.viewers.iter().flat_map(stands_of).collect();
        stands.sort_unstable();
        stands.dedup();
        let planter = &planter;
        let stand = |&[x, z]: &[i32; 2]| {
            (0..STAND * STAND)
                .flat_map(move |i| planter.trees_of(x * STAND + i % STAND, z * STAND + i / STAND))
                .flatten()
        };
        let mut trees: Vec<Tree> = stands.par_iter().flat_map_iter(stand).collect();
        // Too many triangles cost detail first, and trees only after that.
        let count_excess = |trees: &[Tree]| (trees.iter().map(Tree::triangles).sum::<usize>() / MOST_TRIANGLES) as u32;
        let mut excess = count_excess(&trees);
        for _ in 0..DETAIL_STEPS {
            if excess == 0 {
                break;
            }
            trees.iter_mut().for_each(|tree| tree.pixels *= DETAIL_STEP);
            excess = count_excess(&trees);
        }
        let (thinning, mut geometry) = (excess + 1, Geometry::default());
        for tree in trees.iter().filter(|tree| welkin_core::sampling::key([tree.seed]).is_multiple_of(thinning)) {
            tree.add_to(&mut geometry);
        }
        LandMesh(Mesh::coherent(geometry).map(Arc::new))
    }
}
