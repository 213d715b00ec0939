//! The water and the snow that precipitation leaves in the open. The rates are chosen to look right: a shower soaks
//! a street in minutes, which dries in an hour or two of sun.

use glam::{Vec2, Vec3};
use welkin_core::math::{lerp, smoothstep};

use super::PrecipitationRate;

/// The water that a surface holds, and that its hollows hold, in mm.
const FILM_MM: f32 = 0.5;
const HOLLOWS_MM: f32 = 5.0;
/// Fresh snow is a tenth as dense as water, and settles so that it nears this depth.
const FRESH_M_PER_MM: f32 = 0.01;
const DEEPEST_M: f32 = 1.2;
/// At which snow hides the ground.
const COVERING_M: f32 = 0.03;

/// Of a full cover that is keyed with no depth.
const USUAL_SNOW_DEPTH_M: f32 = 0.12;
/// Where only the wetness is keyed, puddles start to fill at this wetness, and are this full on soaked ground.
const PUDDLING_WETNESS: f32 = 0.5;
const USUAL_PUDDLES: f32 = 0.7;

/// Snow melts by these for each °C above freezing: in still air, for each m/s of wind, and for each mm/h of rain.
/// The last is water's heat capacity over its heat of fusion.
const MELT_MM_H_PER_C: f32 = 0.25;
const MELT_PER_WIND: f32 = 0.02;
const MELT_PER_RAIN: f32 = 0.013;
/// In full sunshine, once the air is 1 °C above freezing.
const SUN_MELT_MM_H: f32 = 1.5;

/// Evaporation in the shade at the reference temperature: in still air, and more for each m/s of wind.
const EVAPORATION_MM_H: f32 = 0.06;
const EVAPORATION_PER_WIND: f32 = 0.015;
const EVAPORATION_REFERENCE_C: f32 = 15.0;
/// It doubles with this much warming, a little more slowly than the saturation vapour pressure, up to the hottest.
const EVAPORATION_DOUBLING_C: f32 = 14.0;
const EVAPORATION_HOTTEST_C: f32 = 45.0;
/// What full sunshine adds.
const SUN_EVAPORATION_MM_H: f32 = 0.35;
/// Puddles also soak away.
const DRAINAGE_MM_H: f32 = 0.7;

/// Snow may run out within a long step, and the ground then has time to dry, so such a step is divided.
const SNOW_STEPS_PER_H: f32 = 4.0;
const MAX_SNOW_STEPS: f32 = 64.0;

pub fn snow_cover(depth_m: f32) -> f32 {
    (depth_m / COVERING_M).min(1.0)
}

/// For a cover that is keyed with no depth.
pub fn usual_snow_depth_m(cover: f32) -> f32 {
    USUAL_SNOW_DEPTH_M * cover
}

/// For a wetness that is keyed with no puddles.
pub fn usual_puddles(wetness: f32) -> f32 {
    USUAL_PUDDLES * smoothstep(PUDDLING_WETNESS, 1.0, wetness)
}

#[derive(Clone, Copy)]
pub struct SurfaceConditions {
    pub fall: PrecipitationRate,
    pub slants: [Vec2; 2],
    /// 1 under a clear sky with the sun overhead.
    pub sunshine: f32,
    pub wind_m_s: f32,
    pub temperature_c: f32,
}

impl SurfaceConditions {
    pub fn mixed(self, other: &Self, share: f32) -> Self {
        let mix = |part: fn(&Self) -> f32| lerp(part(&self), part(other), share);
        Self {
            fall: PrecipitationRate {
                rain_mm_h: mix(|own| own.fall.rain_mm_h),
                snow_mm_h: mix(|own| own.fall.snow_mm_h),
            },
            slants: [0, 1].map(|kind| self.slants[kind].lerp(other.slants[kind], share)),
            sunshine: mix(|own| own.sunshine),
            wind_m_s: mix(|own| own.wind_m_s),
            temperature_c: mix(|own| own.temperature_c),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SurfaceAccumulation {
    pub wetness: f32,
    pub puddles: f32,
    /// As water.
    pub snow_mm: f32,
    /// All the fresh snow so far, melted or not.
    pub fallen_m: f32,
    /// The length of the longest on an edge that drips.
    pub icicles_m: f32,
    /// Those of the rain and the snow that lie now.
    pub slants: [Vec2; 2],
}

impl SurfaceAccumulation {
    pub fn is_dry(&self) -> bool {
        self.wetness + self.puddles + self.snow_mm + self.icicles_m == 0.0
    }

    /// The wetness, the puddles and the snow's water.
    pub fn stores(&self) -> Vec3 {
        Vec3::new(self.wetness, self.puddles, self.snow_mm)
    }

    pub fn with_stores(self, stores: Vec3) -> Self {
        Self { wetness: stores.x.min(1.0), puddles: stores.y.min(1.0), snow_mm: stores.z, ..self }
    }

    pub fn snow_depth_m(&self) -> f32 {
        -DEEPEST_M * libm::expm1f(-self.snow_mm * FRESH_M_PER_MM / DEEPEST_M) + 0.0
    }

    pub fn set_snow_depth_m(&mut self, depth_m: f32) {
        self.snow_mm = -DEEPEST_M / FRESH_M_PER_MM * libm::log1pf(-(depth_m / DEEPEST_M).min(0.999));
    }

    /// Water comes from a wet roof, or from snow on it that the sun or the house's warmth melts.
    fn icicles_after(&self, hours: f32, now: &SurfaceConditions) -> f32 {
        const GROWTH_M_H: f32 = 0.12;
        const LONGEST_M: f32 = 1.2;
        /// The share of full sunshine that a roof's own warmth is worth.
        const ROOF_WARMTH: f32 = 0.12;
        /// No snow melts in a harder frost.
        const MELTING_C: [f32; 2] = [-14.0, -5.0];
        const THAW_M_H_PER_C: f32 = 0.03;

        if now.temperature_c > 0.0 {
            return (self.icicles_m - THAW_M_H_PER_C * now.temperature_c * hours).max(0.0);
        }
        let melting = smoothstep(MELTING_C[0], MELTING_C[1], now.temperature_c) * (ROOF_WARMTH + now.sunshine);
        let flow = (self.wetness + snow_cover(self.snow_depth_m()) * melting).min(1.0)
            * smoothstep(0.0, -2.0, now.temperature_c);
        self.icicles_m + (self.icicles_m - LONGEST_M) * libm::expm1f(-flow * GROWTH_M_H * hours / LONGEST_M)
    }

    pub fn after(mut self, hours: f32, now: &SurfaceConditions) -> Self {
        let PrecipitationRate { rain_mm_h, snow_mm_h } = now.fall;
        let warmth = now.temperature_c.max(0.0);
        let melt_mm_h = warmth * (MELT_MM_H_PER_C + MELT_PER_WIND * now.wind_m_s + MELT_PER_RAIN * rain_mm_h)
            + SUN_MELT_MM_H * now.sunshine * warmth.min(1.0);
        let evaporation_mm_h = libm::exp2f(
            (now.temperature_c.min(EVAPORATION_HOTTEST_C) - EVAPORATION_REFERENCE_C) / EVAPORATION_DOUBLING_C,
        ) * (EVAPORATION_MM_H + EVAPORATION_PER_WIND * now.wind_m_s);
        let drying_mm_h = (evaporation_mm_h + SUN_EVAPORATION_MM_H * now.sunshine) / (1.0 + rain_mm_h);
        let steps = if self.snow_mm > 0.0 { (hours * SNOW_STEPS_PER_H).ceil().clamp(1.0, MAX_SNOW_STEPS) } else { 1.0 };
        let hours = hours / steps;
        for _ in 0..steps as u32 {
            let [rained_mm, snowed_mm] = [rain_mm_h * hours, snow_mm_h * hours];
            for (kind, (new_mm, old_mm)) in
                [(rained_mm, FILM_MM * self.wetness), (snowed_mm, self.snow_mm)].into_iter().enumerate()
            {
                self.slants[kind] = self.slants[kind].lerp(now.slants[kind], new_mm / (new_mm + old_mm + 1e-9));
            }
            let melted_mm = (melt_mm_h * hours).min(self.snow_mm + snowed_mm);
            (self.snow_mm, self.fallen_m) =
                (self.snow_mm + snowed_mm - melted_mm, self.fallen_m + snowed_mm * FRESH_M_PER_MM);
            // Each store fills ever more slowly, and empties at a steady rate.
            let store = |level: f32, size_mm: f32, lost_mm: f32| {
                let (gain, loss) = ((rained_mm + melted_mm) / size_mm, lost_mm / size_mm);
                let share = if gain > 1e-6 { -libm::expm1f(-gain) / gain } else { 1.0 };
                (level + (gain * (1.0 - level) - loss) * share).clamp(0.0, 1.0)
            };
            self.wetness = store(self.wetness, FILM_MM, drying_mm_h * hours);
            self.puddles = store(self.puddles, HOLLOWS_MM, (drying_mm_h + DRAINAGE_MM_H) * hours);
            self.icicles_m = self.icicles_after(hours, now);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::super::slants;
    use super::*;

    fn conditions(intensity: f64, temperature_c: f32, sunshine: f32, wind_m_s: f32) -> SurfaceConditions {
        let fall = PrecipitationRate::of(
            PrecipitationRate::water_at(intensity),
            PrecipitationRate::liquid_at(temperature_c.into()),
        );
        SurfaceConditions { fall, slants: slants(wind_m_s.into(), 0.0), sunshine, wind_m_s, temperature_c }
    }

    #[test]
    fn one_long_step_leaves_what_many_short_ones_do() {
        for now in [conditions(0.45, 12.0, 0.1, 3.0), conditions(0.6, -4.0, 0.0, 3.0), conditions(0.0, 6.0, 0.6, 5.0)] {
            let start =
                SurfaceAccumulation { wetness: 0.5, puddles: 0.3, snow_mm: 2.0, ..SurfaceAccumulation::default() };
            let (long, short) =
                (start.after(1.0, &now), (0..3600).fold(start, |left, _| left.after(1.0 / 3600.0, &now)));
            let misses = [long.wetness - short.wetness, long.puddles - short.puddles, long.snow_mm - short.snow_mm];
            assert!(misses.iter().all(|miss| miss.abs() < 0.06), "{long:?} against {short:?}");
        }
    }

    #[test]
    fn sun_and_wind_dry_the_ground_and_snow_melts_into_wetness() {
        let soaked = SurfaceAccumulation { wetness: 1.0, ..SurfaceAccumulation::default() };
        let left = |sunshine, wind_m_s| soaked.after(0.5, &conditions(0.0, 15.0, sunshine, wind_m_s)).wetness;
        assert!(left(0.8, 0.0) < left(0.0, 0.0) - 0.2 && left(0.0, 15.0) < left(0.0, 0.0) - 0.2);
        let snowy = SurfaceAccumulation::default().after(1.0, &conditions(0.6, -3.0, 0.0, 0.0));
        assert!(snowy.wetness == 0.0 && (snowy.snow_depth_m() - 0.04).abs() < 0.002);
        let thawed = snowy.after(2.5, &conditions(0.0, 8.0, 0.0, 0.0));
        assert!(thawed.snow_mm == 0.0 && thawed.wetness > 0.8, "{thawed:?}");
    }
}
