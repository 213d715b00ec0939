//! The cameras in models. Each looks down its node's −Z.

use super::animation::Property;

/// The first two give how much it sees from its image's bottom to its top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelCamera {
    Perspective { radians: f64 },
    Orthographic { height_m: f64 },
    Film(FilmCamera),
}

/// One with a lens and a film back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FilmCamera {
    /// If so, its back is as large as its view.
    pub is_orthographic: bool,
    /// Whether the back's height fits the image, and not its width.
    pub fits_height: bool,
    /// In the order of [`Setting::ALL`].
    pub settings: [f64; Setting::ALL.len()],
}

/// The last two are 0 if the file has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    FocalLengthMm,
    WidthMm,
    HeightMm,
    ShiftXMm,
    ShiftYMm,
    FocusM,
    FStop,
}

impl Setting {
    pub const ALL: [Self; 7] =
        [Self::FocalLengthMm, Self::WidthMm, Self::HeightMm, Self::ShiftXMm, Self::ShiftYMm, Self::FocusM, Self::FStop];
}

impl ModelCamera {
    /// With the values of whichever properties have keys.
    pub(super) fn animated(self, keyed: impl Fn(Property) -> Option<f64>) -> Self {
        let zoom = keyed(Property::Sight);
        match self {
            Self::Perspective { radians } => Self::Perspective { radians: zoom.unwrap_or(radians).clamp(1e-4, 3.1) },
            Self::Orthographic { height_m } => {
                Self::Orthographic { height_m: zoom.unwrap_or(height_m).abs().clamp(1e-3, 1e7) }
            }
            Self::Film(rest) => {
                let setting = |own| keyed(Property::Setting(own)).unwrap_or(rest.settings[own as usize]);
                Self::Film(FilmCamera { settings: Setting::ALL.map(setting), ..rest })
            }
        }
    }
}
