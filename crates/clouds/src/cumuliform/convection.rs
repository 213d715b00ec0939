//! What all the clouds of a cumuliform layer share: the day that its seed, its species and its wind make.

use glam::{Vec2, Vec3Swizzles};
use serde::Serialize;
use welkin_core::math::direction;
use welkin_core::sampling::Random;
use welkin_frame::cloud::{CloudLayer, Genus, Species};
use welkin_optics::span::Span;

/// A storm's unit, over a cumulus's.
const STORM_UNIT: f32 = 2.6;

/// What a seed may choose.
const AXIS_VEER_DEG: Span = Span(-35.0, 35.0);
const RIPPLES: Span = Span(-1.5, 0.4);
const STREETS: Span = Span(-0.5, 0.6);
const STRETCH: Span = Span(1.0, 1.6);
const SHEAR: Span = Span(0.1, 0.55);
const SIZE: Span = Span(0.75, 1.45);
const CLUSTERING: Span = Span(0.4, 1.1);
const DRYNESS: Span = Span(0.0, 0.45);
const VIRGA: Span = Span(0.15, 0.8);
/// The thicknesses over which drops grow large enough to fall.
const RAINING_M: Span = Span(2500.0, 4000.0);
const INVERSION: Span = Span(0.2, 0.5);

/// How far a tower leans for each unit of height, at a `shear` of 1.
const MOST_LEAN: f32 = 0.7;

#[derive(Clone, Copy, Serialize)]
pub struct Convection {
    pub unit_m: f32,
    pub thickness: f32,
    pub is_storm: bool,
    pub has_anvils: bool,
    /// A factor on the clouds' widths.
    pub size: f32,
    /// The greatest height of a cloud, over its radius.
    pub aspect: f32,
    /// How tightly they gather.
    pub clustering: f32,
    /// From 0 to 1: the share of their vigour that dry air takes.
    pub dryness: f32,
    /// The share of the thickness at which a stable layer spreads shelves.
    pub inversion: f32,
    pub ripples: f32,
    pub streets: f32,
    pub stretch: f32,
    /// Unit vectors.
    pub axis: Vec2,
    pub downwind: Vec2,
    pub shear: f32,
    pub virga: f32,
    pub evolution_s: f64,
}

impl Convection {
    pub fn of(layer: &CloudLayer) -> Self {
        let (variety, random) = (layer.variety, &mut Random::keyed([layer.seed, 0]));
        let is_storm = layer.genus == Genus::Cumulonimbus;
        let unit_m = layer.scale * if is_storm { STORM_UNIT } else { 1.0 };
        let toward = |bearing_deg: f64| direction(bearing_deg, 0.0).xz().as_vec2();
        let (thickness, dryness) = (layer.thickness_m / unit_m, DRYNESS.sample(random));
        // Factors on its width and on its aspect, and its dryness. Without a species it goes from humilis to congestus.
        let (size, aspect, dryness) = match variety.species {
            Some(Species::Fractus) => (0.6, 0.7, 1.0),
            Some(Species::Humilis) => (1.0, 0.6, dryness),
            Some(Species::Mediocris) => (1.0, 1.2, dryness),
            Some(Species::Congestus) => (1.0, 2.2, 0.5 * dryness),
            _ => {
                let deep = Span(500.0, 4000.0).smoothstep(thickness).sqrt();
                (1.0, Span(1.0, 2.2).lerp(deep), dryness * (1.0 - 0.7 * deep))
            }
        };
        Self {
            unit_m,
            thickness,
            is_storm,
            has_anvils: is_storm && variety.species != Some(Species::Calvus),
            size: size * SIZE.sample(random),
            aspect,
            clustering: CLUSTERING.sample(random),
            dryness,
            inversion: INVERSION.sample(random),
            streets: variety.streets.unwrap_or(STREETS.sample(random).max(0.0)),
            stretch: variety.stretch.unwrap_or(STRETCH.sample(random)),
            axis: toward(
                variety.axis_deg.unwrap_or(layer.motion.downwind_deg + f64::from(AXIS_VEER_DEG.sample(random))),
            ),
            downwind: toward(layer.motion.downwind_deg),
            shear: variety.shear.unwrap_or(SHEAR.sample(random)),
            virga: variety.virga.unwrap_or(VIRGA.sample(random) * RAINING_M.smoothstep(layer.thickness_m)),
            ripples: variety.ripples.unwrap_or(RIPPLES.sample(random).max(0.0)),
            evolution_s: layer.motion.evolution_s,
        }
    }

    /// Upright, with the wind along x. A hero's stance then stretches, leans and turns it.
    pub fn in_own_space(self) -> Self {
        let axis = Vec2::new(self.axis.dot(self.downwind), self.downwind.perp_dot(self.axis));
        Self { downwind: Vec2::X, axis, shear: 0.0, ..self }
    }

    /// For each unit of height.
    pub fn lean(&self) -> f32 {
        MOST_LEAN * self.shear
    }

    /// How far through a cycle of this length the clock is, and which cycle it is.
    pub fn cycle(&self, period_s: f32, phase: f32) -> (f32, u32) {
        let turns = self.evolution_s / f64::from(period_s) + f64::from(phase);
        ((turns - turns.floor()) as f32, turns.floor() as i64 as u32)
    }

    /// No puff reaches farther from the middle of a cloud of this radius and height.
    pub fn reach(&self, radius: f32, height: f32) -> f32 {
        /// In the cloud's radii, with and without an anvil.
        const ANVIL_RADII: f32 = 7.0;
        const TOWER_RADII: f32 = 2.2;
        radius * (TOWER_RADII * self.stretch.sqrt()).max(if self.has_anvils { ANVIL_RADII } else { 0.0 })
            + (self.lean() + 0.2) * height
    }
}
