//! The colour spaces that images come in.

use glam::{DMat3, DVec3};
use welkin_core::color::{ACES_CG_FROM_SRGB, CONES_FROM_XYZ, linear_from_srgb};

use crate::error::{ReadError, quoted};

/// The x and y of red, green, blue and white.
pub(crate) type Primaries = [[f32; 2]; 4];

const D65: [f32; 2] = [0.3127, 0.329];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
pub(crate) const REC_709: Primaries = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65];
pub(crate) const AP1: Primaries = [[0.713, 0.293], [0.165, 0.830], [0.128, 0.044], ACES_WHITE];
pub(crate) const AP0: Primaries = [[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], ACES_WHITE];
const REC_2020: Primaries = [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65];
const P3_D65: Primaries = [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65];
const ADOBE_RGB: Primaries = [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], D65];
const XYZ_D65: Primaries = [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], D65];

const NAME_IT: &str = "name its space with `color_space`, or convert it to one that is listed there";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageSpace {
    primaries: Primaries,
    pub(super) transfer: Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Transfer {
    Linear,
    Srgb,
    Gamma(f64),
}

impl Transfer {
    pub fn linear(self, encoded: f64) -> f64 {
        match self {
            Self::Linear => encoded,
            Self::Srgb => linear_from_srgb(encoded),
            Self::Gamma(power) => libm::pow(encoded.max(0.0), power),
        }
    }
}

impl ImageSpace {
    pub const SRGB: Self = Self { primaries: REC_709, transfer: Transfer::Srgb };
    pub const DISPLAY_P3: Self = Self { primaries: P3_D65, transfer: Transfer::Srgb };
    pub const REC_709: Self = Self::linear(REC_709);
    pub const REC_2020: Self = Self::linear(REC_2020);
    pub const P3_D65: Self = Self::linear(P3_D65);
    pub const ACES_CG: Self = Self::linear(AP1);
    pub const ACES_2065: Self = Self::linear(AP0);

    pub(super) const fn linear(primaries: Primaries) -> Self {
        Self { primaries, transfer: Transfer::Linear }
    }

    /// The Color Interop Forum's names are `[NAMESPACE:]TRANSFER_PRIMARIES_STATE`. `None` is a name that says nothing.
    pub(super) fn of_interop_id(id: &str) -> Option<Result<Self, ReadError>> {
        let bare = id.rsplit(':').next()?.trim().to_ascii_lowercase();
        let mut parts = bare.split('_');
        let transfer = match parts.next()? {
            "" | "unknown" | "data" | "bypass" => return None,
            "lin" => Some(Transfer::Linear),
            "srgb" | "srgbe" => Some(Transfer::Srgb),
            gamma => {
                let tenths = gamma.strip_prefix('g').and_then(|tenths| tenths.parse::<u8>().ok());
                tenths.map(|tenths| Transfer::Gamma(f64::from(tenths) / 10.0))
            }
        };
        let primaries = match parts.next() {
            Some("rec709" | "srgb") => Some(REC_709),
            Some("ap1") => Some(AP1),
            Some("ap0") => Some(AP0),
            Some("rec2020") => Some(REC_2020),
            Some("p3d65") => Some(P3_D65),
            Some("adobergb") => Some(ADOBE_RGB),
            Some("ciexyzd65" | "xyzd65") => Some(XYZ_D65),
            _ => None,
        };
        let unknown = || ReadError::new(format!("its colorInteropID, {}, is not supported", quoted(id)), NAME_IT);
        Some(primaries.zip(transfer).map(|(primaries, transfer)| Self { primaries, transfer }).ok_or_else(unknown))
    }

    /// For linear values. It takes white to white.
    pub(crate) fn aces_cg_from_own(self) -> Result<DMat3, ReadError> {
        // To cone responses that are 1 for the white of the space.
        let adapted_from = |own: Primaries| {
            let [red, green, blue, white] = own.map(|xy| {
                let [x, y] = xy.map(f64::from);
                CONES_FROM_XYZ * DVec3::new(x, y, 1.0 - x - y)
            });
            let primaries = DMat3::from_cols(red, green, blue);
            let is_space = primaries.determinant().abs() > 1e-6 && white.min_element() > 0.0;
            // The values of XYZ are not shares of a white.
            let shares = if own == XYZ_D65 { DVec3::splat(D65[1].into()) } else { primaries.inverse() * white };
            is_space.then(|| DMat3::from_diagonal(white.recip()) * primaries * DMat3::from_diagonal(shares))
        };
        let matrix = match self.primaries {
            AP1 => Some(DMat3::IDENTITY),
            REC_709 => Some(DMat3::from_cols_array_2d(&ACES_CG_FROM_SRGB).transpose()),
            own => adapted_from(AP1).zip(adapted_from(own)).map(|(ours, own)| ours.inverse() * own),
        };
        let problem = "its chromaticities are not those of a colour space";
        matrix.filter(DMat3::is_finite).ok_or_else(|| ReadError::new(problem, NAME_IT))
    }
}
