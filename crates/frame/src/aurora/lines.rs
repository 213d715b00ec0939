//! What glows at each height above one point of a curtain: green, red, violet and pink, in that order.

use glam::Vec4;
use welkin_core::color::Spectrum;
use welkin_core::math::smoothstep;
use welkin_core::simd::{F, Scalar};
use welkin_optics::span::Span;

pub const BOTTOM_KM: f32 = 88.0;
pub const TOP_KM: f32 = 400.0;

/// Each line is shared between the bands on either side of it. A kilorayleigh is 1.93e-4 cd/m² of oxygen's 557.7 nm,
/// 4.54e-5 of its 630 nm and 5.2e-6 of N₂'s 670 nm. N₂⁺ at 427.8 nm is scaled by its power, as it has almost no luminance.
pub const CD_M2_PER_KR: [Spectrum; 4] = [
    Spectrum([0.0, 0.0, 0.0, 0.0, 5.3e-4, 1.95e-4, 0.0, 0.0]),
    Spectrum([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 6.5e-5, 4.9e-4]),
    Spectrum([9.0e-4, 1.0e-4, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    Spectrum([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 7.3e-5]),
];

/// The electrons that come down one line of the field.
#[derive(Clone, Copy)]
pub struct ElectronBeam {
    /// In kilorayleighs, of the curtain seen face on, at the brightest height of each.
    pub green: f32,
    pub red: f32,
    /// Nitrogen ions that the sun lights far above the green.
    pub tall_violet: f32,
    /// Harder electrons reach lower, and below 100 km they light the pink hem.
    pub edge_km: f32,
    /// Over which the green fades upward.
    pub fade_km: f32,
}

fn exp(x: f32) -> f32 {
    F::<Scalar>::from(x).exp().get()
}

impl ElectronBeam {
    pub fn at(&self, altitude_km: f32) -> Vec4 {
        // Each layer comes in over its onset, and above that decays exponentially, from 1 at its reference height.
        // The red's heights are altitudes. The others' count from the curtain's lower edge.
        const GREEN_ONSET_KM: Span = Span(-5.0, 11.0);
        const GREEN_REFERENCE_KM: f32 = 8.0;
        const RED_ONSET_KM: Span = Span(135.0, 225.0);
        const RED_REFERENCE_KM: f32 = 215.0;
        const RED_SCALE_HEIGHT_KM: f32 = 70.0;
        const TALL_ONSET_KM: Span = Span(15.0, 80.0);
        const TALL_REFERENCE_KM: f32 = 70.0;
        const TALL_SCALE_HEIGHT_KM: f32 = 75.0;
        const HEM_ONSET_KM: Span = Span(-8.0, -2.0);
        const HEM_END_KM: Span = Span(3.0, -2.0);
        /// There is a hem only where the edge comes this low.
        const HEM_EDGE_ALTITUDE_KM: Span = Span(101.0, 93.0);
        const CEILING_FADE_KM: f32 = 120.0;
        // What each layer gives to other lines than its own, in kilorayleighs for each of its own.
        const RED_PER_TALL: f32 = 0.05;
        const VIOLET_PER_GREEN: f32 = 0.2;
        const VIOLET_PER_HEM: f32 = 0.08;
        const PINK_PER_GREEN: f32 = 0.5;
        const PINK_PER_HEM: f32 = 1.2;

        let above = altitude_km - self.edge_km;
        let ceiling = smoothstep(TOP_KM, TOP_KM - CEILING_FADE_KM, altitude_km);
        let prompt =
            self.green * GREEN_ONSET_KM.smoothstep(above) * exp((GREEN_REFERENCE_KM - above) / self.fade_km) * ceiling;
        // Collisions quench the red, which takes 110 s to shine, below about 180 km.
        let red = self.red
            * RED_ONSET_KM.smoothstep(altitude_km)
            * exp((RED_REFERENCE_KM - altitude_km) / RED_SCALE_HEIGHT_KM)
            * ceiling;
        let tall = self.tall_violet
            * TALL_ONSET_KM.smoothstep(above)
            * exp((TALL_REFERENCE_KM - above) / TALL_SCALE_HEIGHT_KM)
            * ceiling;
        let hem = self.green
            * HEM_EDGE_ALTITUDE_KM.smoothstep(self.edge_km)
            * HEM_ONSET_KM.smoothstep(above)
            * HEM_END_KM.smoothstep(above);
        Vec4::new(
            prompt,
            red + RED_PER_TALL * tall,
            VIOLET_PER_GREEN * prompt + tall + VIOLET_PER_HEM * hem,
            PINK_PER_GREEN * prompt + PINK_PER_HEM * hem,
        )
    }
}
