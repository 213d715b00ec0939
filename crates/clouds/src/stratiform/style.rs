//! The look of each stratiform genus and species, and what a seed makes of it. Depths into an element have no unit: they run
//! from 0 at its surface to about 1 in a full one.

use serde::Serialize;
use welkin_core::sampling::Random;
use welkin_frame::cloud::{CloudLayer, Genus, Species};
use welkin_optics::span::Span;

use super::day::Day;
use super::pattern::CELLS;
use crate::moisture::MoistureStyle;

/// The weights of a pattern's parts.
#[derive(Clone, Copy, Serialize)]
pub struct Weave {
    pub cells: f32,
    /// Cloud along the cells' edges instead of in their middles, in places.
    pub lace: f32,
    pub ripples: f32,
    pub streets: f32,
    pub turbulence: f32,
    /// Of the waves that lift the sheet, against its broad rise and fall.
    pub folds: f32,
    /// The shear of each of the eddies that tear the rest.
    pub strain: f32,
}

/// Sizes are at a scale of 1.
#[derive(Clone, Copy)]
pub struct SheetStyle {
    pub moisture: MoistureStyle,
    pub weave: Weave,
    /// The share of the thickness over which a whole element rides up and down.
    pub undulation: f32,
    /// The share of an element that is below its widest point. A small one makes a flat base.
    pub widest_at: f32,
    /// The excess at which an element is half grown.
    pub growth: f32,
    /// How much the pattern and the weather still show in the thickness once the gaps have closed.
    pub relief: [f32; 2],
    /// The widths of the billows and of the wisps, and the depth by which one unit of each moves the surface.
    pub billow_m: f32,
    pub billow: f32,
    pub wisp_m: f32,
    pub wisp: f32,
    /// The depth over which the density rises.
    pub softness: f32,
    /// The share of that rise that is straight. The rest starts level.
    pub rim: f32,
    /// The density of the thin cloud around the elements.
    pub veil: f32,
    /// Its extinction over the genus's.
    pub water: f32,
    /// A factor on its billows and wisps along the axis, which they lose across it.
    pub elongation: f32,
    /// Of the plates in a lenticular stack.
    pub plates: f32,
    /// How far it leans for each unit of height.
    pub lean: f32,
    pub virga: f32,
    pub shear: f32,
}

const STRATOCUMULUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        axis_deg: 0.0,
        tile_m: [CELLS * 800.0; 2],
        patch_m: [11_000.0; 2],
        weights: [0.8, 0.7],
        margins: [1.5, 0.8],
        life_s: 3000.0,
    },
    weave: Weave { cells: 0.7, lace: 0.0, ripples: 1.2, streets: 1.2, turbulence: 0.7, folds: 1.0, strain: 0.22 },
    undulation: 0.36,
    widest_at: 0.4,
    growth: 1.3,
    relief: [0.2, 0.16],
    billow_m: 330.0,
    billow: 0.35,
    wisp_m: 420.0,
    wisp: 0.085,
    softness: 0.36,
    rim: 0.4,
    veil: 0.03,
    water: 1.0,
    elongation: 1.0,
    plates: 0.0,
    lean: 0.0,
    virga: 0.0,
    shear: 0.0,
};

const ALTOCUMULUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        tile_m: [CELLS * 460.0; 2],
        patch_m: [8000.0; 2],
        weights: [0.6, 0.8],
        margins: [1.5, 5.0],
        life_s: 1200.0,
        ..STRATOCUMULUS.moisture
    },
    weave: Weave { cells: 1.0, lace: 0.0, ripples: 1.4, streets: 1.4, turbulence: 0.55, folds: 0.06, strain: 0.22 },
    undulation: 0.33,
    growth: 1.8,
    relief: [0.3, 0.08],
    billow_m: 150.0,
    billow: 0.35,
    wisp_m: 240.0,
    wisp: 0.135,
    softness: 0.75,
    rim: 0.2,
    veil: 0.03,
    ..STRATOCUMULUS
};

const CIRROCUMULUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        tile_m: [CELLS * 190.0; 2],
        patch_m: [7000.0; 2],
        weights: [0.85, 0.6],
        life_s: 900.0,
        ..ALTOCUMULUS.moisture
    },
    relief: [0.3, 0.05],
    billow_m: 70.0,
    billow: 0.2,
    wisp_m: 90.0,
    veil: 0.08,
    ..ALTOCUMULUS
};

const STRATUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        tile_m: [CELLS * 800.0; 2],
        patch_m: [7000.0; 2],
        weights: [0.85, 0.5],
        margins: [1.5, 2.5],
        ..STRATOCUMULUS.moisture
    },
    weave: Weave { cells: 0.15, lace: 0.0, ripples: 0.8, streets: 0.8, turbulence: 1.0, folds: 0.4, strain: 0.3 },
    undulation: 0.22,
    relief: [0.05, 0.06],
    billow_m: 260.0,
    billow: 0.2,
    wisp_m: 330.0,
    softness: 0.55,
    ..STRATOCUMULUS
};

const NIMBOSTRATUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle { tile_m: [CELLS * 2200.0; 2], patch_m: [15_000.0; 2], life_s: 6000.0, ..STRATUS.moisture },
    undulation: 0.1,
    widest_at: 0.2,
    billow_m: 900.0,
    wisp_m: 750.0,
    wisp: 0.09,
    ..STRATUS
};

const ALTOSTRATUS: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        tile_m: [CELLS * 3500.0, CELLS * 2000.0],
        patch_m: [36_000.0, 16_000.0],
        life_s: 9000.0,
        ..STRATUS.moisture
    },
    relief: [0.025, 0.04],
    billow_m: 1200.0,
    billow: 0.08,
    wisp_m: 1800.0,
    wisp: 0.04,
    softness: 0.7,
    ..STRATUS
};

const FLAT: SheetStyle = SheetStyle {
    moisture: MoistureStyle {
        tile_m: [CELLS * 650.0; 2],
        weights: [0.8, 0.6],
        margins: STRATOCUMULUS.moisture.margins,
        ..ALTOCUMULUS.moisture
    },
    weave: Weave { cells: 0.5, turbulence: 1.0, ..ALTOCUMULUS.weave },
    billow_m: 260.0,
    billow: 0.15,
    wisp_m: 500.0,
    softness: 1.4,
    relief: [0.08, 0.04],
    veil: 0.004,
    ..ALTOCUMULUS
};

/// What a seed may choose, beside the day.
const AXIS_VEER_DEG: Span = Span(-60.0, 60.0);
const STRETCH: Span = Span(1.0, 1.3);
const SHEAR: Span = Span(0.2, 0.7);

/// How far an element leans for each unit of height, at a `shear` of 1.
const MOST_LEAN: f32 = 0.8;

impl SheetStyle {
    pub fn of(layer: &CloudLayer) -> Self {
        let (variety, random) = (layer.variety, &mut Random::keyed([layer.seed, 0]));
        let mut style = match layer.genus {
            Genus::Stratus => STRATUS,
            Genus::Stratocumulus => STRATOCUMULUS,
            Genus::Nimbostratus => NIMBOSTRATUS,
            Genus::Altocumulus => ALTOCUMULUS,
            Genus::Altostratus => ALTOSTRATUS,
            Genus::Cirrocumulus => CIRROCUMULUS,
            _ => FLAT,
        };
        let day = Day::of(layer.genus, random);
        let stretch = variety.stretch.unwrap_or(STRETCH.sample(random)).sqrt();
        style.moisture.axis_deg =
            variety.axis_deg.unwrap_or(layer.motion.downwind_deg + f64::from(AXIS_VEER_DEG.sample(random)));
        style.moisture.tile_m =
            [style.moisture.tile_m[0] * day.size * stretch, style.moisture.tile_m[1] * day.size / stretch];
        // What the patches gain, the pattern partly loses.
        let [weather, pattern] = style.moisture.weights;
        let norm = ((weather * weather * day.patchiness * day.patchiness + pattern * pattern)
            / (weather * weather + pattern * pattern))
            .sqrt()
            .sqrt();
        style.moisture.weights = [weather * day.patchiness / norm, pattern / norm];
        style.moisture.patch_m = style.moisture.patch_m.map(|patch_m| patch_m * day.size.max(1.0).sqrt());
        style.weave.ripples *= variety.ripples.unwrap_or(day.ripples);
        style.weave.streets *= variety.streets.unwrap_or(day.streets);
        (style.weave.lace, style.elongation) = (day.lace, stretch);
        style.weave.cells *= day.cells;
        style.weave.turbulence *= day.turbulence;
        style.weave.strain *= day.raggedness.sqrt();
        style.weave.folds *= day.folds;
        (style.billow_m, style.wisp_m) = (style.billow_m * day.size.sqrt(), style.wisp_m * day.size.sqrt());
        (style.wisp, style.billow) = (style.wisp * day.raggedness, style.billow * day.raggedness.min(1.0));
        (style.water, style.veil, style.growth) = (day.water, style.veil * day.veil, style.growth * day.growth);
        style.shear = variety.shear.unwrap_or(SHEAR.sample(random));
        style.lean = MOST_LEAN * style.shear;
        style = style.as_species(variety.species.or(day.species));
        Self { virga: variety.virga.unwrap_or(style.virga), ..style }
    }

    fn as_species(self, species: Option<Species>) -> Self {
        let (Self { moisture, weave, .. }, times) = (self, |pair: [f32; 2], x: f32, z: f32| [pair[0] * x, pair[1] * z]);
        match species {
            // Rags.
            Some(Species::Fractus) => Self {
                moisture: MoistureStyle { tile_m: times(moisture.tile_m, 0.5, 0.5), weights: [0.4, 0.9], ..moisture },
                growth: 3.0,
                wisp: 0.22,
                softness: 0.9,
                ..self
            },
            // Separate tufts, with ragged bases.
            Some(Species::Floccus) => Self {
                moisture: MoistureStyle { tile_m: times(moisture.tile_m, 1.25, 1.25), weights: [0.4, 0.9], ..moisture },
                weave: Weave { cells: 1.4, lace: 0.0, ripples: 0.5 * weave.ripples, ..weave },
                undulation: 0.12,
                billow: 1.7 * self.billow,
                wisp: 1.3 * self.wisp,
                veil: 0.4 * self.veil,
                virga: 0.12,
                ..self
            },
            // Turrets on a common base.
            Some(Species::Castellanus) => Self {
                weave: Weave { cells: 1.4, lace: 0.0, streets: weave.streets + 0.5, ..weave },
                undulation: 0.05,
                widest_at: 0.12,
                growth: 3.0,
                relief: [0.45, 0.05],
                billow: 1.5 * self.billow,
                softness: 0.3 * self.softness,
                lean: 0.3 * self.lean,
                ..self
            },
            // Smooth lenses on the crests of long waves.
            Some(Species::Lenticularis) => Self {
                moisture: MoistureStyle {
                    tile_m: times(moisture.tile_m, 9.0, 9.0),
                    patch_m: times(moisture.patch_m, 12.0, 12.0),
                    weights: [0.3, 1.0],
                    ..moisture
                },
                weave: Weave {
                    cells: 0.0,
                    lace: 0.0,
                    ripples: weave.ripples + 1.0,
                    turbulence: 0.0,
                    strain: 0.02,
                    ..weave
                },
                undulation: 0.1,
                widest_at: 0.3,
                billow: 0.0,
                wisp: 0.06 * self.wisp,
                softness: 0.3,
                veil: 0.0,
                plates: 0.1,
                lean: 0.3 * self.lean,
                ..self
            },
            _ => self,
        }
    }
}
