//! Heaps that have been placed, on a fine grid of their own that does not repeat.

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use welkin_core::math::{level, narrow, smoothstep};
use welkin_core::noise::value_noise;
use welkin_core::sampling::key;
use welkin_frame::cloud::openings::Mask;
use welkin_frame::cloud::solid::{self, Solid};
use welkin_frame::cloud::{CloudLayer, Hero};
use welkin_optics::span::Span;

use super::cloud::{Cumulus, Puff};
use super::convection::Convection;
use super::grid::{Grid, Layout, RANGE, Wanted};
use super::painted;
use super::surface::{Cumuliform, REACH};
use crate::model::LayerMedia;
use crate::site::Stance;

/// Cells across a heap's smaller dimension, and the bounds of their width.
const CELLS: f32 = 48.0;
const CELL: [f32; 2] = [50.0, 160.0];

/// Puffs in a stance's own space, in the layer's units.
pub struct Heap {
    pub stance: Stance,
    pub puffs: Vec<Puff>,
    /// Its width and its height when it is grown, and how far a puff may ever be from its origin. They keep the lattice still.
    pub size: Vec2,
    pub reach: f32,
}

impl Heap {
    pub fn of_hero(layer: &CloudLayer, hero: &Hero) -> Self {
        let convection = Convection::of(layer).in_own_space();
        let size = Vec2::new(hero.width_m, hero.height_m) / convection.unit_m;
        let (mut cloud, mut puffs) = (Cumulus::hero(key([hero.seed]), size.x / 2.0, size.y, hero.age), Vec::new());
        // Stretching draws its plumes apart, so it has more, which are as wide as before.
        let crowding = hero.stretch.max(1.0);
        (cloud.plumes, cloud.radius) = ((cloud.plumes as f32 * crowding) as u32, cloud.radius * crowding.sqrt());
        cloud.puffs(&convection, &|_| 1.0, &mut puffs);
        puffs.iter_mut().for_each(|puff| puff.centre *= Vec3::new(1.0 / crowding.sqrt(), 1.0, 1.0 / crowding.sqrt()));
        Self { stance: Stance::sheared(layer, hero), puffs, size, reach: convection.reach(cloud.radius, size.y) }
    }

    /// Those that fill a mask's white.
    pub fn painted(media: &mut LayerMedia, mask: &Mask) -> Vec<Self> {
        const PLUMES: u32 = 9;
        const AGE: f32 = 0.5;

        let (layer, convection) = (media.layer, Convection::of(media.layer));
        let own = Convection { dryness: 0.0, stretch: 1.0, has_anvils: false, ..convection.in_own_space() };
        let heap = |heap: painted::PaintedHeap| {
            let (size, mut puffs) = (Vec2::new(2.0 * heap.radius_m, heap.height_m) / own.unit_m, Vec::new());
            let cloud = Cumulus::hero(heap.id, size.x / 2.0, size.y, AGE);
            Cumulus { plumes: PLUMES, is_hero: false, ..cloud }.puffs(&own, &|_| 1.0, &mut puffs);
            let hero = Hero::new(heap.centre_m + layer.motion.first_drift_m, 0.0, 0.0);
            Self { stance: Stance::new(layer, &hero, 0.0), puffs, size, reach: own.reach(size.x / 2.0, size.y) }
        };
        painted::heaps(layer, mask, media.store).into_par_iter().map(heap).collect()
    }
}

/// Makes bodies of heaps and of shapes.
pub struct Heaps<'a, 'b> {
    pub media: &'a mut LayerMedia<'b>,
    pub convection: Convection,
}

impl Heaps<'_, '_> {
    /// A grid around some circles, which are in metres, and the place of its corner.
    fn layout(&self, circles: impl Iterator<Item = (DVec2, f32)>, cell: f32, top: f32, volume: f32) -> (Layout, DVec2) {
        let unit_m = self.convection.unit_m;
        let boxes = circles
            .map(|(centre_m, reach)| [-1.0, 1.0].map(|side| centre_m + f64::from(side * (reach + RANGE) * unit_m)));
        let [low_m, high_m] = boxes.fold([DVec2::MAX, DVec2::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let layout = Layout::bounded(cell, (high_m - low_m).max_element() as f32 / unit_m, top, volume);
        // The lattice stays put as keys move the heroes.
        let tile_m = f64::from(layout.tile() * unit_m);
        (layout, (low_m / tile_m).floor() * tile_m)
    }

    /// Both are in the layer's units.
    fn grid_from_own(&self, stance: &Stance, corner_m: DVec2) -> DAffine3 {
        let own = stance.drifting_from_own();
        DAffine3 { translation: (own.translation - level(corner_m)) / f64::from(self.convection.unit_m), ..own }
    }

    /// There is at least one.
    pub fn body(&mut self, heaps: &[Heap]) -> Cumuliform {
        let finest = heaps.iter().map(|heap| heap.size.min_element()).fold(f32::MAX, f32::min);
        let volume = heaps.iter().map(|heap| heap.size.x * heap.size.x * heap.size.y * heap.stance.stretch).sum();
        let tallest = heaps.iter().map(|heap| heap.size.y).fold(0.0, f32::max);
        let circle = |Heap { stance, size, reach, .. }: &Heap| {
            (stance.origin_m, reach * stance.stretch.max(1.0) + stance.lean.abs() * size.y)
        };
        let (layout, corner_m) =
            self.layout(heaps.iter().map(circle), (finest / CELLS).clamp(CELL[0], CELL[1]), tallest, volume);
        let placed = |heap: &Heap| -> Vec<Puff> {
            let grid_from_own = narrow(self.grid_from_own(&heap.stance, corner_m));
            heap.puffs
                .iter()
                .map(|puff| Puff { centre: grid_from_own.transform_point3(puff.centre), ..*puff })
                .collect()
        };
        let (puffs, simd): (Vec<_>, _) = (heaps.iter().map(placed).collect(), self.media.world.level);
        let grid = self.media.store.get(&(&puffs, layout), || Grid::new(simd, layout, &puffs, Wanted::All));
        let space = self.media.world.world_from_tracing;
        Cumuliform::new(simd, self.media.layer, self.convection, grid, corner_m, &space, self.media.store)
    }

    /// Its billows are sized to the shape.
    pub fn shaped(&mut self, hero: &Hero, solid: &Solid, fidelity: f32) -> Cumuliform {
        /// Its longest side in units, from loose to faithful.
        const LENGTH: Span = Span(2000.0, 15_000.0);
        /// It swells and dries in so many places along that side, and moves by this share of its shortest side at its loosest.
        const SWELLS: f32 = 3.0;
        const SWELL: f32 = 0.4;
        /// The vigour of an underside and of a top, and a factor on both as it ages.
        const VIGOUR: Span = Span(0.4, 1.0);
        const AGEING: Span = Span(0.95, 0.6);

        let (length, longest_m) = (LENGTH.0 * libm::powf(LENGTH.1 / LENGTH.0, fidelity), hero.height_m / solid.size.y);
        let (layer, simd) = (self.media.layer, self.media.world.level);
        self.convection = Convection { unit_m: longest_m / length, is_storm: false, ..self.convection };
        // Its x is the world's until it is turned.
        let stance = Stance { bearing_deg: 90.0 + hero.rotation_deg, ..Stance::new(layer, hero, 0.0) };
        let size = solid.size * length;
        let reach = (size.xz() / 2.0 * Vec2::new(stance.stretch, 1.0)).length() + stance.lean.abs() * size.y;
        let circle = std::iter::once((stance.origin_m, reach));
        let (layout, corner_m) =
            self.layout(circle, length / solid::CELLS, size.y, size.element_product() * stance.stretch);
        let grid_from_own = self.grid_from_own(&stance, corner_m);
        let grid = self.media.store.get(&(solid, layout, grid_from_own, length, hero.age, hero.seed), || {
            let own_from_grid =
                narrow(DAffine3::from_scale(DVec3::splat(1.0 / f64::from(length))) * grid_from_own.inverse());
            let scale = length * stance.stretch.min(1.0) / (1.0 + stance.lean.abs() / 2.0);
            let wasting = (1.0 - hero.presence()) * (REACH + scale * solid.size.min_element() / 2.0);
            let distances = solid.distances();
            let looseness = SWELL * (1.0 - fidelity) * solid.size.min_element();
            let field = |p: Vec3| {
                let (own, step) = (own_from_grid.transform_point3(p), Vec3::Y * (3.0 / solid::CELLS));
                let upward = (distances.at(own + step) - distances.at(own - step)) / (2.0 * step.y);
                let vigour = VIGOUR.lerp(smoothstep(-0.9, 0.3, upward)) * AGEING.smoothstep(hero.age);
                let drift = own.xy() + own.z * Vec2::new(0.6, -0.8) + 2.0;
                let [swell, dryness] = [0, 1].map(|part| value_noise(drift * SWELLS, 64, key([hero.seed, part])) - 0.5);
                [
                    (distances.at(own) + swell * looseness) * scale + wasting,
                    vigour * (1.0 - dryness * (1.5 - fidelity)).min(1.0),
                ]
            };
            let middle = grid_from_own.translation.xz().as_vec2();
            Grid::of_field(simd, layout, [middle - reach, middle + reach], field)
        });
        let space = self.media.world.world_from_tracing;
        Cumuliform::new(simd, layer, self.convection, grid, corner_m, &space, self.media.store)
    }
}
