//! The kinds of day among which a seed chooses. Most are varieties in the WMO's cloud atlas.

use welkin_core::sampling::Random;
use welkin_core::simd::Scalar;
use welkin_frame::cloud::{Genus, Species};
use welkin_optics::span::Span;

/// `ripples`, `streets` and `lace` are amounts from 0 to 1. The rest are factors on a genus's style.
#[derive(Clone, Copy)]
pub struct Day {
    pub species: Option<Species>,
    pub size: f32,
    pub patchiness: f32,
    pub cells: f32,
    pub lace: f32,
    pub ripples: f32,
    pub streets: f32,
    pub turbulence: f32,
    pub folds: f32,
    pub raggedness: f32,
    pub water: f32,
    pub veil: f32,
    pub growth: f32,
}

const PLAIN: Day = Day {
    species: None,
    size: 1.0,
    patchiness: 1.0,
    cells: 1.0,
    lace: 0.0,
    ripples: 0.25,
    streets: 0.15,
    turbulence: 1.0,
    folds: 1.0,
    raggedness: 1.0,
    water: 1.0,
    veil: 1.0,
    growth: 1.0,
};

/// Of altocumulus and cirrocumulus.
const CLOUDLET_DAYS: [Day; 8] = [
    // Perlucidus: close cells, with cracks between.
    Day {
        size: 1.7,
        patchiness: 0.45,
        cells: 1.7,
        ripples: 0.1,
        turbulence: 0.5,
        raggedness: 1.15,
        water: 1.5,
        veil: 0.4,
        growth: 0.9,
        ..PLAIN
    },
    // A mackerel sky.
    Day {
        size: 0.5,
        patchiness: 1.2,
        cells: 0.8,
        ripples: 0.9,
        turbulence: 0.6,
        raggedness: 1.0,
        water: 0.5,
        veil: 0.8,
        ..PLAIN
    },
    // Opacus: large, deep cells that merge into grey sheets.
    Day {
        size: 2.2,
        patchiness: 3.2,
        cells: 1.3,
        folds: 5.0,
        raggedness: 1.1,
        water: 3.0,
        veil: 0.1,
        growth: 0.8,
        ..PLAIN
    },
    // Lacunosus: a net around holes.
    Day {
        size: 0.9,
        patchiness: 1.3,
        lace: 1.0,
        ripples: 0.0,
        raggedness: 1.2,
        water: 0.35,
        veil: 2.0,
        growth: 1.3,
        ..PLAIN
    },
    // Undulatus: broad, smooth rolls.
    Day {
        size: 4.2,
        patchiness: 0.8,
        cells: 0.45,
        ripples: 0.8,
        turbulence: 0.7,
        folds: 4.0,
        raggedness: 0.45,
        water: 1.5,
        veil: 0.3,
        growth: 0.9,
        ..PLAIN
    },
    // Translucidus: thin sheets that break into small cloudlets at their edges.
    Day {
        size: 0.6,
        patchiness: 2.6,
        lace: 0.3,
        ripples: 0.45,
        turbulence: 1.3,
        raggedness: 0.8,
        water: 0.4,
        veil: 2.0,
        growth: 1.3,
        ..PLAIN
    },
    // Radiatus: long bands.
    Day { size: 0.6, patchiness: 2.0, ripples: 0.4, streets: 0.7, raggedness: 0.8, water: 0.5, veil: 1.0, ..PLAIN },
    Day { species: Some(Species::Floccus), size: 3.0, turbulence: 0.9, water: 0.8, veil: 0.6, growth: 1.2, ..PLAIN },
];

/// Of stratocumulus, and the other decks.
const DECK_DAYS: [Day; 5] = [
    // Lumpy cells.
    Day { size: 0.8, patchiness: 0.8, cells: 1.5, folds: 0.5, ..PLAIN },
    // Undulatus: smooth waves with sharp crests.
    Day { size: 1.0, cells: 0.5, ripples: 0.5, turbulence: 0.7, folds: 2.0, raggedness: 0.55, growth: 0.8, ..PLAIN },
    // Torn and turbulent.
    Day { size: 1.4, turbulence: 1.5, folds: 0.5, raggedness: 1.4, ..PLAIN },
    // Rolls.
    Day { size: 0.9, patchiness: 0.8, cells: 0.6, streets: 0.8, folds: 0.8, raggedness: 0.7, ..PLAIN },
    // Long, soft sweeps.
    Day { size: 1.6, cells: 0.6, ripples: 0.7, folds: 1.4, raggedness: 0.6, water: 0.8, ..PLAIN },
];

/// No two days of a kind are the same: a factor on its size, and on each of its weights.
const SIZE: Span = Span(0.8, 1.25);
const WEIGHT: Span = Span(0.75, 1.25);

impl Day {
    pub fn of(genus: Genus, random: &mut Random<Scalar>) -> Self {
        let days: &[Self] = match genus {
            Genus::Altocumulus | Genus::Cirrocumulus => &CLOUDLET_DAYS,
            Genus::Flat => &[PLAIN],
            _ => &DECK_DAYS,
        };
        let mut day = days[(random.between(0.0, 1.0) * days.len() as f32) as usize];
        day.size *= SIZE.sample(random);
        for weight in [&mut day.patchiness, &mut day.cells, &mut day.ripples, &mut day.streets, &mut day.folds] {
            *weight *= WEIGHT.sample(random);
        }
        day
    }
}
