//! The species of the WMO's cloud atlas, and how a layer's elements are arranged.

use serde::Serialize;

use super::Genus;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Species {
    Humilis,
    Mediocris,
    Congestus,
    Fractus,
    Calvus,
    Capillatus,
    Stratiformis,
    Nebulosus,
    Floccus,
    Castellanus,
    Lenticularis,
    Fibratus,
    Uncinus,
    Spissatus,
}

/// The layer's seed chooses whatever is `None`. Amounts run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Variety {
    pub species: Option<Species>,
    /// Waves whose crests lie across the axis.
    pub ripples: Option<f32>,
    /// Rows along it.
    pub streets: Option<f32>,
    /// An element's length along it, over its width.
    pub stretch: Option<f32>,
    /// Clockwise from −Z.
    pub axis_deg: Option<f64>,
    /// How far towers lean and fallstreaks trail.
    pub shear: Option<f32>,
    pub virga: Option<f32>,
}

impl Genus {
    pub fn species(self) -> &'static [Species] {
        use Species::*;
        match self {
            Self::Cumulus => &[Humilis, Mediocris, Congestus, Fractus],
            Self::Cumulonimbus => &[Calvus, Capillatus],
            Self::Stratus => &[Nebulosus, Fractus],
            Self::Stratocumulus | Self::Altocumulus | Self::Cirrocumulus => {
                &[Stratiformis, Floccus, Castellanus, Lenticularis]
            }
            Self::Cirrus => &[Fibratus, Uncinus, Spissatus, Floccus],
            Self::Cirrostratus => &[Fibratus, Nebulosus],
            Self::Nimbostratus | Self::Altostratus | Self::Flat => &[],
        }
    }

    pub fn usual_thickness_m(self, species: Option<Species>) -> f32 {
        match (self, species) {
            (Self::Cumulus, Some(Species::Fractus)) => 400.0,
            (_, Some(Species::Humilis)) => 600.0,
            (_, Some(Species::Congestus)) => 4000.0,
            (_, Some(Species::Calvus)) => 8000.0,
            (_, Some(Species::Castellanus | Species::Lenticularis)) => 2.0 * self.traits().thickness_m,
            _ => self.traits().thickness_m,
        }
    }
}
