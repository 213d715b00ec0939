//! Layers of cloud that reach to the horizon.
//!
//! A layer's *stage* is the world as `offset_m` and `rotation_deg` move it, and holds what a director places. The
//! clouds drift across the stage.

mod contrail;
pub mod direction;
mod genus;
mod hero;
pub mod openings;
pub mod shower;
pub mod solid;
mod species;
mod stroke;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3Swizzles};
use serde::Serialize;
use welkin_core::color::Rgb;
use welkin_core::map::Map;
use welkin_core::math::{level, smoothstep};

use crate::film::CloudName;
pub use contrail::Contrail;
use direction::Direction;
pub use genus::{CloudForm, Genus};
pub use hero::{Hero, HeroForm, Storm, Tornado};
use openings::Openings;
pub use species::{Species, Variety};
pub use stroke::Stroke;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CloudLayer {
    pub name: CloudName,
    pub genus: Genus,
    pub variety: Variety,
    /// The share of the ground that has cloud straight above it. At 1 the clouds merge into an overcast.
    pub coverage: f32,
    /// Altitude of the bases.
    pub base_m: f32,
    /// From the base to the tallest tops.
    pub thickness_m: f32,
    /// Multiplies the size of the shapes.
    pub scale: f32,
    /// Multiplies the genus's extinction.
    pub density: f32,
    /// Multiplies the depth of the small billows and wisps.
    pub detail: f32,
    /// Whether it keeps even the detail that is too fine for the camera.
    pub has_all_detail: bool,
    pub seed: u32,
    /// Multiplies the colour that the camera sees.
    pub tint: Rgb,
    /// Of the shadow that it casts on all but itself.
    pub shadow_strength: f32,
    /// Multiplies the precipitation under its thick parts.
    pub sheds: f32,
    pub heroes: Vec<Hero>,
    pub direction: Direction,
    pub openings: Openings,
    /// The opacity of a flat layer, in place of its noise.
    pub image: Option<StageImage>,
    pub motion: Motion,
}

/// Where a layer has got to. Vectors are x and z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Motion {
    pub offset_m: DVec2,
    /// Clockwise from above.
    pub rotation_deg: f64,
    /// How far the wind had carried it by the shot's first frame, and how far it has since, in world space.
    pub first_drift_m: DVec2,
    pub later_drift_m: DVec2,
    /// How far it moves while the shutter is open.
    pub shutter_drift_m: DVec2,
    /// Where the wind blows to on the first frame, clockwise from −Z. Towers lean and streaks lie that way.
    pub downwind_deg: f64,
    /// The clock by which clouds grow and dissolve.
    pub evolution_s: f64,
}

/// An image laid on the stage, with its top toward −Z.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StageImage {
    pub map: Arc<Map>,
    pub centre_m: DVec2,
    pub width_m: f64,
}

impl StageImage {
    pub fn size_m(&self) -> DVec2 {
        let [width, height] = self.map.size();
        DVec2::new(1.0, height as f64 / width as f64) * self.width_m
    }
}

impl Motion {
    pub fn stage_from_world(&self) -> DAffine3 {
        DAffine3::from_rotation_y(self.rotation_deg.to_radians()) * DAffine3::from_translation(-level(self.offset_m))
    }

    /// The place on the stage at the shot's first frame, from which a cloud has now drifted to this one in the world.
    pub fn first_place_m(&self, world_m: DVec2) -> DVec2 {
        self.stage_from_world().transform_point3(level(world_m - self.later_drift_m)).xz()
    }

    /// The reverse.
    pub fn world_place_m(&self, first_m: DVec2) -> DVec2 {
        self.stage_from_world().inverse().transform_point3(level(first_m)).xz() + self.later_drift_m
    }

    /// Across the stage. The layer turns about the place that was at the origin when the shot began.
    pub fn drift_m(&self) -> DVec3 {
        level(self.first_drift_m) + self.stage_from_world().transform_vector3(level(self.later_drift_m))
    }
}

impl CloudLayer {
    /// With the genus's defaults, and standing still.
    pub fn of(genus: Genus) -> Self {
        let traits = genus.traits();
        Self {
            name: CloudName::default(),
            genus,
            variety: Variety::default(),
            coverage: traits.coverage,
            base_m: traits.base_m,
            thickness_m: traits.thickness_m,
            scale: 1.0,
            density: 1.0,
            detail: 1.0,
            has_all_detail: false,
            seed: 1,
            tint: [1.0; 3],
            shadow_strength: 1.0,
            sheds: 0.0,
            heroes: Vec::new(),
            direction: Direction::default(),
            openings: Openings::default(),
            image: None,
            motion: Motion::default(),
        }
    }

    pub fn shows(&self) -> bool {
        (self.coverage > 0.0 || self.has_placed_clouds()) && self.density > 0.0
    }

    /// Whether it has any that its coverage does not count.
    pub fn has_placed_clouds(&self) -> bool {
        !self.heroes.is_empty() || self.openings.mask.is_some() || self.direction.most_painted() > 0.0
    }

    /// Anywhere on its stage.
    pub fn most_coverage(&self) -> f32 {
        (self.coverage * (1.0 + self.direction.bank.map_or(0.0, |bank| bank.amount))).max(self.direction.most_painted())
    }

    /// Whether it is the same everywhere, but for chance.
    pub fn is_undirected(&self) -> bool {
        self.direction.is_empty() && self.openings.is_empty()
    }

    /// The share of its precipitation that falls through its gaps too, as it goes from showers to even rain.
    pub fn evenness(&self) -> f32 {
        const CLOSING_COVERAGES: [f32; 2] = [0.55, 0.95];

        smoothstep(CLOSING_COVERAGES[0], CLOSING_COVERAGES[1], self.coverage)
            * f32::from(self.genus != Genus::Cumulonimbus)
    }

    /// Takes a point of this layer's cloud to where it is in `then`: the same layer, after a drift.
    pub fn carried_to(&self, then: &Self, drift_m: DVec2) -> DAffine3 {
        let place = |layer: &Self| {
            DAffine3::from_translation(level(self.motion.later_drift_m) + DVec3::Y * f64::from(layer.base_m))
                * layer.motion.stage_from_world().inverse()
        };
        DAffine3::from_translation(level(drift_m)) * place(then) * place(self).inverse()
    }

    /// An estimate, which counts its mask and the weather's regions but no other direction.
    pub fn coverage_at(&self, place_m: Vec2) -> f32 {
        let painted = self.openings.mask.as_ref().map_or(1.0, |mask| (2.0 * mask.map.mean()).min(1.0));
        self.coverage * painted * self.direction.zones.as_ref().map_or(1.0, |zones| zones.at(place_m))
    }

    /// Where the cloud is densest.
    pub fn extinction_per_m(&self) -> f32 {
        self.genus.traits().extinction_per_m * self.density
    }

    /// Roughly, from top to bottom, once the gaps have closed.
    pub fn optical_depth(&self) -> f32 {
        /// A column's mean extinction over the peak's.
        const CUMULIFORM_FILL: f32 = 0.06;
        const STRATIFORM_FILL: f32 = 0.35;

        let filled = if self.genus.traits().form == CloudForm::Cumuliform { CUMULIFORM_FILL } else { STRATIFORM_FILL };
        self.extinction_per_m() * self.thickness_m * filled
    }
}
