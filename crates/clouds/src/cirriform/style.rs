//! The look of each species of cirrus and cirrostratus, and what a seed makes of it.

use serde::Serialize;
use welkin_core::sampling::Random;
use welkin_frame::cloud::{CloudLayer, Genus, Species};
use welkin_optics::span::Span;

use crate::moisture::MoistureStyle;

/// The weights of the parts of the plan.
#[derive(Clone, Copy, Serialize)]
pub struct Strands {
    pub fibres: f32,
    pub tufts: f32,
    pub ripples: f32,
    pub streets: f32,
    /// The shear of each of the eddies that draw them out.
    pub strain: f32,
}

/// Sizes are at a scale of 1, and depths are shares of the layer's thickness.
#[derive(Clone, Copy)]
pub struct CirrusStyle {
    pub moisture: MoistureStyle,
    pub strands: Strands,
    /// The excess that makes a full head.
    pub growth: f32,
    /// Its extinction over the genus's.
    pub water: f32,
    /// Of the layer in which the ice forms: half its depth, and the excess that one deviation of its tufts adds.
    pub head_depth: f32,
    pub tufting: f32,
    /// The streaks' density over the heads', and the share of a full head that has evaporated at the layer's base.
    pub streaks: f32,
    pub evaporation: f32,
    /// The width of the coarser fibres, and a factor on how much they all stand out.
    pub fibre_m: f32,
    pub contrast: f32,
    /// The weight of the tufts in the logarithm of a streak's density.
    pub clumping: f32,
    /// In thicknesses: how far a streak trails, swings aside halfway down, and meanders for each deviation of noise.
    pub trail: f32,
    pub swing: f32,
    pub meander: f32,
    /// From the axis to the trail, at the most.
    pub veer_deg: f64,
}

const FIBRATUS: CirrusStyle = CirrusStyle {
    moisture: MoistureStyle {
        axis_deg: 0.0,
        tile_m: [90_000.0, 50_000.0],
        patch_m: [36_000.0, 18_000.0],
        weights: [0.65, 0.75],
        margins: [1.0, 1.0],
        life_s: 5400.0,
    },
    strands: Strands { fibres: 1.0, tufts: 0.3, ripples: 0.8, streets: 1.0, strain: 0.3 },
    growth: 3.0,
    water: 0.5,
    head_depth: 0.06,
    tufting: 0.08,
    streaks: 0.08,
    evaporation: 0.35,
    fibre_m: 1500.0,
    contrast: 1.2,
    clumping: 0.5,
    trail: 12.0,
    swing: 1.0,
    meander: 0.3,
    veer_deg: 22.0,
};

const UNCINUS: CirrusStyle = CirrusStyle {
    strands: Strands { fibres: 0.25, tufts: 1.0, ..FIBRATUS.strands },
    tufting: 0.2,
    streaks: 0.25,
    evaporation: 0.22,
    veer_deg: 70.0,
    contrast: 1.0,
    ..FIBRATUS
};

const SPISSATUS: CirrusStyle =
    CirrusStyle { growth: 2.0, water: 1.6, head_depth: 0.12, streaks: 0.2, contrast: 0.7, ..FIBRATUS };

const FLOCCUS: CirrusStyle =
    CirrusStyle { tufting: 0.5, water: 0.25, head_depth: 0.07, streaks: 0.12, evaporation: 0.4, trail: 4.0, ..UNCINUS };

const CIRROSTRATUS: CirrusStyle = CirrusStyle {
    moisture: MoistureStyle {
        patch_m: [60_000.0, 24_000.0],
        weights: [0.8, 0.5],
        margins: [1.0, 1.5],
        ..FIBRATUS.moisture
    },
    water: 1.0,
    streaks: 1.0,
    contrast: 0.5,
    evaporation: 0.2,
    ..FIBRATUS
};

const NEBULOSUS: CirrusStyle = CirrusStyle { contrast: 0.1, head_depth: 0.01, ..CIRROSTRATUS };

/// What a seed may choose: a species, amounts, and factors on the species's numbers.
const SPECIES: [Species; 5] =
    [Species::Fibratus, Species::Uncinus, Species::Fibratus, Species::Spissatus, Species::Floccus];
const STRETCH: Span = Span(1.0, 1.6);
const AXIS_VEER_DEG: Span = Span(-90.0, 90.0);

const RIPPLES: Span = Span(-1.2, 0.6);
const STREETS: Span = Span(-0.4, 1.0);
const SHEAR: Span = Span(0.08, 0.7);
const SIZE_LOG2: Span = Span(-0.5, 1.6);
const WATER_LOG2: Span = Span(-1.3, 1.2);
const PATCHINESS: Span = Span(0.4, 1.8);
const CONTRAST: Span = Span(0.55, 1.3);
const CLUMPING: Span = Span(0.1, 1.2);
/// From combed to tangled.
const STRAIN: Span = Span(0.4, 1.7);
const MEANDER: Span = Span(0.2, 2.4);
/// The `virga` that gives a species's own streaks.
const USUAL_VIRGA: f32 = 0.5;

impl CirrusStyle {
    pub fn of(layer: &CloudLayer) -> Self {
        let (variety, random) = (layer.variety, &mut Random::keyed([layer.seed, 0]));
        let chosen = SPECIES[(random.between(0.0, 1.0) * SPECIES.len() as f32) as usize];
        let mut style = match (layer.genus, variety.species.unwrap_or(chosen)) {
            (Genus::Cirrostratus, Species::Nebulosus) => NEBULOSUS,
            (Genus::Cirrostratus, _) => CIRROSTRATUS,
            (_, Species::Uncinus) => UNCINUS,
            (_, Species::Spissatus) => SPISSATUS,
            (_, Species::Floccus) => FLOCCUS,
            _ => FIBRATUS,
        };
        let stretch = variety.stretch.unwrap_or(STRETCH.sample(random)).sqrt();
        let axis_deg = layer.motion.downwind_deg + f64::from(AXIS_VEER_DEG.sample(random));
        let (size, turbulence) = (libm::exp2f(SIZE_LOG2.sample(random)), random.between(0.0, 1.0));
        style.moisture.axis_deg = variety.axis_deg.unwrap_or(axis_deg);
        style.moisture.tile_m = [style.moisture.tile_m[0] * size * stretch, style.moisture.tile_m[1] * size / stretch];
        style.moisture.weights[0] *= PATCHINESS.sample(random);
        style.fibre_m *= size.sqrt();
        style.strands.strain *= STRAIN.lerp(turbulence);
        style.meander *= MEANDER.lerp(turbulence);
        style.clumping *= CLUMPING.sample(random);
        style.contrast *= CONTRAST.sample(random);
        if layer.genus == Genus::Cirrus {
            style.water *= libm::exp2f(WATER_LOG2.sample(random));
        }
        style.strands.ripples *= variety.ripples.unwrap_or(RIPPLES.sample(random).max(0.0));
        style.strands.streets *= variety.streets.unwrap_or(STREETS.sample(random).max(0.0));
        let shear = variety.shear.unwrap_or(SHEAR.sample(random));
        style.trail *= shear;
        style.streaks *= variety.virga.unwrap_or(USUAL_VIRGA) / USUAL_VIRGA;
        style.swing *= random.between(-1.0, 1.0) * (shear / SHEAR.0).min(1.0);
        style.veer_deg *= f64::from(random.between(-1.0, 1.0));
        style
    }
}
