//! The curtains: arcs, each a bundle of sheets, and the bands and rays that light them.

use glam::DVec2;
use welkin_core::math::smoothstep;
use welkin_optics::span::Span;

use super::lines::ElectronBeam;
use super::oval::{FieldLine, HALF_LENGTH_KM, Oval, Ripple};

/// Where each arc lies toward the pole, in km, and its brightness.
const ARCS: [(f64, f32); 7] =
    [(0.0, 1.0), (-105.0, 0.4), (140.0, 0.6), (320.0, 1.1), (540.0, 2.0), (700.0, 3.5), (880.0, 5.0)];
/// Those after so many are only a glow along the horizon, made of the sheets that are this wide.
const RAYED_ARCS: usize = 5;
const DIFFUSE_KM: f32 = 20.0;

/// An arc is a bundle of sheets.
#[derive(Clone, Copy)]
struct Sheet {
    offset_km: f64,
    width_km: f32,
    /// Its shares of the arc's brightness.
    green: f32,
    red: f32,
    /// How much of its light is in rays.
    rayed: f32,
    /// It is drawn where the arc was this long ago.
    lag_s: f64,
}

const fn sheet(offset_km: f64, width_km: f32, [green, red, rayed]: [f32; 3], lag_s: f64) -> Sheet {
    Sheet { offset_km, width_km, green, red, rayed, lag_s }
}

const SHEETS: [Sheet; 9] = [
    sheet(0.0, 0.8, [0.16, 0.0, 0.75], 0.0),
    sheet(-5.0, 1.5, [0.13, 0.0, 0.9], 0.0),
    sheet(7.0, 2.2, [0.14, 0.0, 0.8], 0.0),
    sheet(2.0, 5.5, [0.24, 0.005, 0.45], 0.7),
    sheet(10.0, 30.0, [0.17, 0.0, 0.0], 4.0),
    // Diffuse aurora fills in behind the arcs.
    sheet(70.0, 75.0, [0.2, 0.0, 0.0], 12.0),
    // The red outlives the folds that lit it.
    sheet(0.0, 14.0, [0.0, 0.011, 0.3], 25.0),
    sheet(0.0, 24.0, [0.0, 0.011, 0.0], 80.0),
    sheet(0.0, 40.0, [0.0, 0.01, 0.0], 180.0),
];

/// One sheet of one arc.
#[derive(Clone, Copy)]
pub struct Curtain<'a> {
    oval: &'a Oval<'a>,
    arc: usize,
    sheet: usize,
}

impl Oval<'_> {
    pub fn curtains(&self) -> impl Iterator<Item = Curtain<'_>> {
        let all =
            (0..ARCS.len()).flat_map(move |arc| (0..SHEETS.len()).map(move |sheet| Curtain { oval: self, arc, sheet }));
        all.filter(|curtain| curtain.arc < RAYED_ARCS || curtain.width_km() > DIFFUSE_KM)
    }
}

impl Curtain<'_> {
    /// Its thickness, and the finest detail that it has.
    pub fn width_km(&self) -> f32 {
        SHEETS[self.sheet].width_km
    }

    fn ripple(&self, salt: u32, ripple: Ripple, s: f64, t: f64) -> f32 {
        self.oval.ripple(salt + 64 * (self.arc as u32 + 1), ripple, s, t) as f32
    }

    /// `s` is the distance along it before it was folded, in km.
    pub fn field_line(&self, s: f64) -> FieldLine {
        /// An arc's sheets part and close up, by this share of their offsets.
        const PARTING: Ripple = Ripple::standing(90.0, 40.0);
        const PARTING_SHARE: f32 = 0.95;
        /// Each arc also goes its own way.
        const WANDER: Ripple = Ripple::standing(500.0, 500.0);
        const WANDER_KM: f64 = 45.0;

        let sheet = SHEETS[self.sheet];
        let t = self.oval.aurora.clock_s - sheet.lag_s;
        let parting = 1.0 + PARTING_SHARE * self.ripple(30 + self.sheet as u32, PARTING, s, t);
        let y = ARCS[self.arc].0
            + sheet.offset_km * f64::from(parting)
            + WANDER_KM * f64::from(self.ripple(8, WANDER, s, t));
        self.oval.field_line(self.oval.folded(DVec2::new(s, y), t))
    }

    /// Rays finer than `step_km` are left out, as they would alias.
    pub fn beam(&self, s: f64, step_km: f32) -> ElectronBeam {
        // A span named `_BY_ACTIVITY` runs from a quiet display to a storm.
        const BANDS: Ripple = Ripple { size_km: 260.0, km_per_s: 0.8, life_s: 150.0 };
        const SURGES: Ripple = Ripple { size_km: 75.0, km_per_s: -2.5, life_s: 22.0 };
        /// From dark to brightest.
        const BAND_NOISE: Span = Span(-0.9, 1.3);
        const BAND_CONTRAST_BY_ACTIVITY: Span = Span(0.5, 1.35);
        const BAND_BIAS_BY_ACTIVITY: Span = Span(0.6, 0.1);
        /// From the middle, to where the display starts to fade.
        const FULL_LENGTH_KM: f32 = 2000.0;
        const GLOW_GAIN: f32 = 1.3;
        /// The far glow never goes out.
        const FAR_LEVEL: Span = Span(0.45, 0.9);

        /// Octaves of rays, each with its depth in the logarithm of the brightness.
        const RAYS: [(Ripple, f32); 4] = [
            (Ripple { size_km: 26.0, km_per_s: 1.2, life_s: 9.0 }, 0.75),
            (Ripple { size_km: 8.5, km_per_s: -2.0, life_s: 3.5 }, 0.7),
            (Ripple { size_km: 3.1, km_per_s: 2.6, life_s: 1.5 }, 0.6),
            (Ripple { size_km: 1.2, km_per_s: -3.0, life_s: 0.7 }, 0.5),
        ];
        const RAY_DETAIL_STEPS: Span = Span(1.0, 2.5);
        const RAYED_BY_ACTIVITY: Span = Span(0.3, 1.5);
        const RAYED_PATCHES: Ripple = Ripple::standing(130.0, 60.0);
        const RAYED_MEAN: f32 = 0.75;
        const RAYED_SWING: f32 = 0.45;
        /// Takes back what the exponential of a noise adds to the mean brightness.
        const RAY_MEAN_CORRECTION: f32 = 0.15;

        const RED_BY_ACTIVITY: Span = Span(0.7, 1.6);
        const TALL_PATCHES: Ripple = Ripple::standing(190.0, 90.0);
        const TALL_NOISE: Span = Span(-0.5, 0.9);
        const VIOLET_PER_GREEN: f32 = 0.6;
        const VIOLET_PER_RED: f32 = 6.0;
        /// Outside the tall patches, which add 1.
        const LEAST_VIOLET: f32 = 0.3;
        const VIOLET_BY_ACTIVITY: Span = Span(0.02, 0.12);

        /// The lower edge's altitude. It drops where the arc is bright, and under each ray.
        const FAINT_EDGE_KM: f32 = 108.0;
        const BRIGHT_DROP_KM: f32 = 13.0;
        const DROP_BY_ACTIVITY: Span = Span(0.6, 1.15);
        const RAY_DROP_KM: f32 = 1.3;
        const SCALLOPS: Ripple = Ripple::standing(40.0, 20.0);
        const SCALLOP_KM: f32 = 2.0;
        /// Outside the tall patches, and in them.
        const GREEN_SCALE_HEIGHT_KM: Span = Span(13.0, 24.0);
        const RAY_HEIGHT_GAIN: f32 = 0.22;

        let (aurora, sheet) = (self.oval.aurora, SHEETS[self.sheet]);
        let (t, activity) = (aurora.clock_s - sheet.lag_s, aurora.activity);
        // An active arc breaks into bands, and surges run along it.
        let band = self.ripple(9, BANDS, s, t) + 0.5 * self.ripple(10, SURGES, s, t);
        let level = BAND_NOISE
            .smoothstep(band * BAND_CONTRAST_BY_ACTIVITY.lerp(activity) + BAND_BIAS_BY_ACTIVITY.lerp(activity));
        let level = if self.arc < RAYED_ARCS { level } else { FAR_LEVEL.lerp(level) };
        let ends = smoothstep(HALF_LENGTH_KM as f32, FULL_LENGTH_KM, s.abs() as f32);
        let glow = aurora.peak_kr() * ARCS[self.arc].1 * ends * level * level * GLOW_GAIN;

        let mut rays = 0.0;
        for (octave, (ripple, depth)) in RAYS.into_iter().enumerate() {
            let lod_weight = RAY_DETAIL_STEPS.smoothstep(ripple.size_km as f32 / step_km);
            let salt = 12 + 4 * (self.sheet as u32 & 3) + octave as u32;
            rays += depth * lod_weight * self.ripple(salt, ripple, s, t);
        }
        let rayed = sheet.rayed
            * RAYED_BY_ACTIVITY.lerp(activity)
            * (RAYED_MEAN + RAYED_SWING * self.ripple(11, RAYED_PATCHES, s, t));
        let ray = libm::expf(rays * rayed - RAY_MEAN_CORRECTION * rayed * rayed);
        let tall = TALL_NOISE.smoothstep(self.ripple(28, TALL_PATCHES, s, t));
        ElectronBeam {
            green: glow * sheet.green * ray,
            red: glow * sheet.red * ray * RED_BY_ACTIVITY.lerp(activity),
            tall_violet: glow
                * (VIOLET_PER_GREEN * sheet.green + VIOLET_PER_RED * sheet.red)
                * ray
                * (LEAST_VIOLET + tall)
                * VIOLET_BY_ACTIVITY.lerp(activity),
            edge_km: FAINT_EDGE_KM
                - BRIGHT_DROP_KM * level * aurora.intensity * DROP_BY_ACTIVITY.lerp(activity)
                - RAY_DROP_KM * rays * rayed
                + SCALLOP_KM * self.ripple(29, SCALLOPS, s, t),
            fade_km: GREEN_SCALE_HEIGHT_KM.lerp(tall) * (1.0 + RAY_HEIGHT_GAIN * rays * rayed).max(0.5),
        }
    }
}
