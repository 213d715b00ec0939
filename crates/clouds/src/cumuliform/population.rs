//! Where a layer's clouds stand and how large they grow. Each cell of each size class holds one cloud after another, which
//! appears if the moisture there overcomes its inhibition. As the sky fills they widen, and at last spread into a deck.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::math::{lerp, sin_cos_turns};
use welkin_core::noise::value_noise;
use welkin_core::sampling::{Random, key};
use welkin_core::simd::Level;
use welkin_frame::cloud::CloudLayer;
use welkin_frame::cloud::direction::Direction;
use welkin_optics::span::Span;

use super::cloud::{Cumulus, Puff, VANISHED_RADIUS};
use super::convection::Convection;
use super::grid::{Grid, Layout, RANGE, Wanted};
use crate::coverage::CoverageCurve;

/// The width of the baked tile.
pub const PERIOD: f32 = 163_840.0;

/// Clouds of one size. Numbers fall with about the square of the size, as in real fields (Neggers et al., J. Atmos. Sci.
/// 60, 2003).
struct SizeClass {
    /// Along the edge of the tile, for cumulus and for storms.
    cells: [u32; 2],
    radius: f32,
    /// The share of the layer's thickness that the tallest reach, likewise.
    height: [f32; 2],
    plumes: u32,
    life_s: f32,
    /// They appear at a moisture that is lower by this much: in a shallow layer, and in a deep one, whose towers dry the air between
    /// them.
    head_start: Span,
}

const CLASSES: [SizeClass; 4] = [
    SizeClass {
        cells: [27, 15],
        radius: 2000.0,
        height: [1.0, 1.0],
        plumes: 12,
        life_s: 4800.0,
        head_start: Span(0.09, 0.12),
    },
    SizeClass {
        cells: [56, 40],
        radius: 1000.0,
        height: [0.85, 0.45],
        plumes: 7,
        life_s: 2700.0,
        head_start: Span(0.0, -0.03),
    },
    SizeClass {
        cells: [104, 80],
        radius: 480.0,
        height: [0.5, 0.2],
        plumes: 3,
        life_s: 1500.0,
        head_start: Span(-0.13, -0.2),
    },
    SizeClass {
        cells: [170, 130],
        radius: 230.0,
        height: [0.3, 0.1],
        plumes: 1,
        life_s: 900.0,
        head_start: Span(-0.08, -0.18),
    },
];

/// The thicknesses from a shallow layer to a deep one.
const DEEP: Span = Span(1200.0, 3500.0);

/// A cloud's radius over that of its class.
const SIZE: Span = Span(0.6, 1.3);
/// A factor on that, over these moistures.
const WIDENING: Span = Span(1.0, 1.5);
const WIDENING_OVER: Span = Span(0.3, 0.9);

/// The excess of moisture over its inhibition, through which a cloud develops fully.
const DEVELOPING: Span = Span(0.0, 0.14);

/// Along the tile's edge. Each holds one slab of the deck.
const DECK_CELLS: u32 = 96;
const DECK_OVER: Span = Span(0.6, 1.0);

/// All that decides a layer's puffs.
#[derive(Serialize)]
pub struct Population {
    convection: Convection,
    coverage: f32,
    curve: CoverageCurve,
    seed: u32,
    /// With the way from the tile to the stage.
    direction: Option<(Direction, Vec2)>,
}

impl Population {
    pub fn new(layer: &CloudLayer, convection: Convection, curve: CoverageCurve) -> Self {
        let drift = layer.motion.drift_m().xz() / f64::from(convection.unit_m);
        let drift = drift.map(|along| along.rem_euclid(PERIOD.into())).as_vec2();
        let direction = (!layer.direction.is_empty()).then(|| (layer.direction.clone(), drift));
        Self { convection, coverage: layer.coverage, curve, seed: layer.seed, direction }
    }

    pub fn bake(&self, simd: Level, wanted: Wanted) -> Grid {
        let classes = CLASSES.iter().map(|class| (Some(class), class.cells[usize::from(self.convection.is_storm)]));
        let mut strips = Vec::new();
        for (class, cells) in classes.chain([(None, DECK_CELLS)]) {
            let radius = class.map_or(2.0 * PERIOD / cells as f32, |class| self.radius(class, SIZE.1, 1.0));
            let margin = self.convection.reach(radius, self.convection.thickness) + RANGE + PERIOD / cells as f32;
            let rows = wanted.cells(cells as usize, PERIOD, margin);
            strips.extend((0..).zip(rows).map(|(z, row)| (class, cells, z, row)));
        }
        let strip = |(class, cells, z, row): (Option<&SizeClass>, u32, u32, Vec<bool>)| {
            let mut puffs = Vec::new();
            for (x, _) in (0..).zip(row).filter(|cell| cell.1) {
                match class {
                    Some(class) => {
                        self.cloud(class, cells, [x, z]).iter().for_each(|cloud| self.puffs(cloud, &mut puffs))
                    }
                    None => puffs.extend(self.deck([x, z])),
                }
            }
            puffs
        };
        let puffs: Vec<_> = strips.into_par_iter().map(strip).collect();
        Grid::new(simd, Layout::periodic(PERIOD, self.convection.thickness), &puffs, wanted)
    }

    fn moisture(&self, at: Vec2) -> f32 {
        /// Each place is on the stage once, within half a period of its origin. The two sides blend at that seam.
        const SEAM: Span = Span(0.45 * PERIOD, 0.55 * PERIOD);

        let Some((direction, drift)) = &self.direction else { return self.curve.moisture(self.coverage) };
        let on_stage = (at + *drift + PERIOD / 2.0).rem_euclid(Vec2::splat(PERIOD)) - PERIOD / 2.0;
        let beyond = on_stage.abs().map(|distance| SEAM.smoothstep(distance));
        let mut coverage = 0.0;
        for flip in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
            let share = (flip * beyond + (1.0 - flip) * (1.0 - beyond)).element_product();
            if share > 0.0 {
                let at_m = on_stage * (1.0 - 2.0 * flip) * self.convection.unit_m;
                coverage += share * direction.coverage(self.coverage, at_m);
            }
        }
        self.curve.moisture(coverage)
    }

    /// From −½ to ½.
    fn noise(&self, at: Vec2, cells: i32) -> f32 {
        value_noise(at * (cells as f32 / PERIOD), cells, key([self.seed, cells as u32])) - 0.5
    }

    /// The moisture above which a cloud appears. Clouds gather in clusters, streets and bands, with clear lanes between.
    /// `chance` is uniform in 0..1.
    fn inhibition(&self, at: Vec2, chance: f32) -> f32 {
        const MEAN: f32 = 0.3;
        const CHANCE: f32 = 0.4;
        /// Cells along the tile's edge, and weights.
        const CLUSTERS: [(i32, f32); 3] = [(7, 0.2), (19, 0.34), (47, 0.3)];
        /// Of streets and of ripples: their spacing, and their weight.
        const STREET: [f32; 2] = [4200.0, 0.45];
        const RIPPLE: [f32; 2] = [3000.0, 0.4];
        /// Cells of the noise by which both wander, and how far in their spacings.
        const WANDER: (i32, f32) = (11, 1.2);

        let Convection { clustering, streets, ripples, axis, .. } = self.convection;
        let clusters: f32 = CLUSTERS.iter().map(|&(cells, weight)| weight * self.noise(at, cells)).sum();
        let wander = WANDER.1 * self.noise(at, WANDER.0);
        let rows = |across: Vec2, [spacing, weight]: [f32; 2]| {
            weight * sin_cos_turns((across * (PERIOD / spacing)).round().dot(at) / PERIOD + wander).x
        };
        let rows = streets * rows(axis.perp(), STREET) + ripples * rows(axis, RIPPLE);
        (MEAN + CHANCE * (chance - 0.5) - clustering * clusters - rows).max(0.0)
    }

    /// Shallow convection makes no wide clouds.
    fn radius(&self, class: &SizeClass, size: f32, moisture: f32) -> f32 {
        /// The radius that is halved, over the layer's thickness.
        const WIDE: f32 = 3.2;
        let radius = class.radius * size * self.convection.size;
        radius / (1.0 + radius / (WIDE * self.convection.thickness)) * WIDENING.lerp(WIDENING_OVER.smoothstep(moisture))
    }

    /// Those that may reach this share of the layer's thickness.
    pub fn tall_clouds(&self, share: f32) -> impl Iterator<Item = Cumulus> {
        let kind = usize::from(self.convection.is_storm);
        CLASSES.iter().filter(move |class| class.height[kind] > share).flat_map(move |class| {
            let cells = class.cells[kind];
            (0..cells * cells).filter_map(move |cell| Some(self.cloud(class, cells, [cell % cells, cell / cells])?.0))
        })
    }

    fn puffs(&self, &(cloud, inhibition): &(Cumulus, f32), puffs: &mut Vec<Puff>) {
        match self.direction {
            Some(_) => {
                cloud.puffs(&self.convection, &|at| DEVELOPING.smoothstep(self.moisture(at) - inhibition), puffs)
            }
            None => cloud.puffs(&self.convection, &|_| 1.0, puffs),
        }
    }

    /// With its inhibition.
    fn cloud(&self, class: &SizeClass, cells: u32, cell: [u32; 2]) -> Option<(Cumulus, f32)> {
        /// A cloud's life over that of its class.
        const LIFE: Span = Span(0.8, 1.25);
        /// The moisture by which the least inhibited have all appeared.
        const FIRST_CLOUDS: f32 = 0.1;
        /// Its height over the most that it might have. Storms all come near the tropopause.
        const TALLNESS: Span = Span(0.5, 1.0);
        const STORM_TALLNESS: Span = Span(0.85, 1.0);

        let (convection, cell_key) = (&self.convection, [self.seed, cells, cell[0], cell[1]]);
        let random = &mut Random::keyed(cell_key);
        let life_s = class.life_s * LIFE.sample(random) * if convection.is_storm { 2.0 } else { 1.0 };
        let (age, generation) = convection.cycle(life_s, random.between(0.0, 1.0));
        let id = key([key(cell_key), generation]);
        let random = &mut Random::keyed([id, 0]);
        let centre = Vec2::from(cell.map(|corner| corner as f32 + random.between(0.0, 1.0))) * (PERIOD / cells as f32);
        let moisture = self.moisture(centre);
        let head_start = class.head_start.lerp(DEEP.smoothstep(convection.thickness));
        // The few that need no moisture still appear one by one.
        let chance = random.between(0.0, 1.0);
        let inhibition = (self.inhibition(centre, chance) - head_start).max(FIRST_CLOUDS * chance);
        if moisture <= inhibition {
            return None;
        }
        let share = class.height[usize::from(convection.is_storm)];
        let radius = self.radius(class, SIZE.sample(random), moisture);
        let height = match convection.is_storm && share == 1.0 {
            true => convection.thickness * STORM_TALLNESS.sample(random),
            false => (convection.thickness * share).min(convection.aspect * radius) * TALLNESS.sample(random),
        };
        let cloud = Cumulus {
            id,
            centre,
            radius,
            height,
            age,
            development: DEVELOPING.smoothstep(moisture - inhibition),
            plumes: class.plumes,
            is_hero: false,
        };
        Some((cloud, inhibition))
    }

    /// A slab of the stratocumulus into which the clouds spread. They overlap once all are grown.
    fn deck(&self, cell: [u32; 2]) -> Option<Puff> {
        /// How far through the deck's growth a slab begins, and what more it takes to finish.
        const LAG: Span = Span(0.0, 0.6);
        const GROWTH: f32 = 0.4;
        /// In cells: its distance from the middle of its own, and its radius.
        const JITTER: Span = Span(-0.3, 0.3);
        const DISC: f32 = 1.15;
        /// Half its thickness: a part that billows cannot pierce, and a share of the layer's thickness.
        const LEAST: f32 = 210.0;
        const SHARE: Span = Span(0.02, 0.08);
        const VIGOUR: f32 = 0.55;

        let (random, width) = (&mut Random::keyed([self.seed, 0, cell[0], cell[1]]), PERIOD / DECK_CELLS as f32);
        let at = Vec2::from(cell.map(|corner| corner as f32 + 0.5 + JITTER.sample(random))) * width;
        let grown = (self.moisture(at) - DECK_OVER.0) / (DECK_OVER.1 - DECK_OVER.0);
        let grown = ((grown - LAG.sample(random)) / GROWTH).min(1.0);
        let half = LEAST + SHARE.sample(random) * self.convection.thickness;
        (grown > 0.0).then(|| Puff {
            centre: Vec3::new(at.x, 0.4 * half, at.y),
            disc: DISC * width * grown,
            radius: lerp(VANISHED_RADIUS, half, grown * (2.0 - grown)),
            vigour: VIGOUR * grown,
        })
    }
}
