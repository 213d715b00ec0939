//! The look of open water: its waves, its colour and its foam.

use glam::{Vec2, Vec3};
use welkin_core::noise::smooth::Fbm;
use welkin_core::simd::{F, Simd, V2, V3};
use welkin_core::zone::Patchwork;

use super::ripples::Ripples;
use super::{BsdfParams, ShadingPoint};
use crate::sea::{Undulation, Water, Waves, least_breaker};
use crate::span::Span;

pub const IOR: f32 = 1.333;

const FOAM_ALBEDO: f32 = 0.88;
const FOAM_ALPHA: f32 = 0.6;

#[derive(Clone)]
pub struct WaterSurface {
    pub water: Water,
    pub waves: Waves,
    /// Of the bed, where there is land.
    pub depths_m: Option<Patchwork<1>>,
}

impl WaterSurface {
    /// The surface below any point, and the factor that gusts put on its ripples.
    #[inline(always)]
    pub fn undulation<S: Simd>(&self, point: &ShadingPoint<S>, time: F<S>) -> (Undulation<S>, F<S>) {
        const GUSTS: Fbm = Fbm { width_m: 230.0, octaves: 4, gain: 0.6 };
        /// Along the wind and across it.
        const GUST_STRETCH: Vec2 = Vec2::new(0.55, 1.0);
        const GUST_NOISE: Span = Span(-0.5, 0.6);
        /// Gusts ruffle some patches and leave others glassy: how far that goes in light airs, and in a fresh breeze.
        const PATCHINESS: Span = Span(0.7, 0.22);
        const BREEZE_M_S: Span = Span(2.0, 9.0);
        /// A footprint is long at a graze, but waves stand up into it. It is longer by one over the root of the view's cosine.
        const LEAST_VIEW_COS: f32 = 0.004;

        let gusts =
            GUSTS.at(point.plan_m().along(self.water.downwind).scaled(GUST_STRETCH), point.footprint_m, 41).value;
        let ruffle =
            (GUST_NOISE.ramp(gusts) * 2.0 - 1.0) * PATCHINESS.lerp(BREEZE_M_S.smoothstep(self.water.wind_m_s)) + 1.0;
        let stretch = point.view.xz() * (1.0 / point.view.dot(point.up).abs().max(LEAST_VIEW_COS).sqrt());
        (self.waves.undulation(point.position_m.xz(), time, point.footprint_m, stretch, ruffle), ruffle)
    }

    #[inline(always)]
    pub fn bsdf_params<S: Simd>(
        &self,
        point: &ShadingPoint<S>,
        (sea, ruffle): (Undulation<S>, F<S>),
        ripples: Ripples<S>,
    ) -> BsdfParams<S> {
        /// The colour of the bed through shallow water, and the depths over which it gives way to the deep's.
        const SHALLOWS: Vec3 = Vec3::new(0.07, 0.065, 0.035);
        const SHALLOWS_DEPTH_M: Span = Span(0.0, 2.5);
        /// Light crosses a tall crest, and comes out green. Bubbles under foam scatter more of it.
        const CREST_GLOW: Vec3 = Vec3::new(0.005, 0.018, 0.016);
        const CREST_DEVIATIONS: Span = Span(0.0, 3.2);
        const GLOWING_DEVIATION_M: f32 = 0.5;
        const BUBBLES: Vec3 = Vec3::new(0.05, 0.095, 0.1);
        /// How far the normal leans toward a grazing view, over GGX's alpha.
        const GRAZING_LEAN: f32 = 0.15;
        /// GGX has longer tails than the sea's Gaussian slopes, so its core is made narrower.
        const GGX_SHARE: f32 = 0.55;

        let unresolved = (1.0 - sea.resolved).max(0.0) * (GGX_SHARE * self.waves.roughness) * ruffle * ruffle;
        let (alpha, cos) = ((unresolved + ripples.unresolved_variance).sqrt(), point.view.dot(point.up));
        // At a graze only the near sides of waves show, and they mirror higher sky.
        let lean = point.view * (alpha * GRAZING_LEAN * cos.smoothstep(alpha * 3.0 + 1e-6, 0.0));
        let normal = (point.up - (sea.slope + ripples.slope).level() + lean).normalize();
        let deviation_m = self.waves.deviation_m;
        let glow = CREST_DEVIATIONS.ramp(sea.height_m * (1.0 / deviation_m.max(1e-6)))
            * (deviation_m / GLOWING_DEVIATION_M).min(1.0);
        let (mut colour, mut froth) =
            (V3::from(CREST_GLOW) * glow + Vec3::from(self.water.colour), self.whitecaps(point, &sea));
        if let Some(depths_m) = &self.depths_m {
            let depth_m = depths_m.read(point.plan_m().rounded())[0] + sea.height_m;
            colour = V3::from(SHALLOWS).lerp(colour, SHALLOWS_DEPTH_M.ramp(depth_m));
            froth = froth.max(self.surf(depth_m, &sea));
        }
        let (foam, lumps) = self.foam(point, &sea, froth);
        let normal = (normal - lumps.level() * foam).normalize();
        let colour = (colour + V3::from(BUBBLES) * (froth * (1.5 - froth))).lerp(V3::splat(FOAM_ALBEDO), foam);
        let ior = F::from(IOR).lerp(1.0.into(), foam);
        BsdfParams { alpha: alpha.lerp(FOAM_ALPHA.into(), foam * foam), ior, ..BsdfParams::lambertian(colour, normal) }
    }

    /// How frothy breaking waves have left the water, from 0 to 1.
    #[inline(always)]
    fn whitecaps<S: Simd>(&self, point: &ShadingPoint<S>, sea: &Undulation<S>) -> F<S> {
        /// In standard deviations above the least that breaks.
        const SPILLING: Span = Span(-0.15, 0.45);
        const TRAILING: Span = Span(-0.2, 0.9);
        const LINGERING: Span = Span(-0.5, 1.0);
        /// The froth just behind a crest, in old patches, and in streaks.
        const TRAIL: f32 = 0.85;
        const PATCH: f32 = 0.36;
        const STREAK: f32 = 0.42;
        /// From a near gale, foam is blown into streaks along the wind (Beaufort 7).
        const STREAKING_M_S: Span = Span(12.0, 26.0);
        const STREAKS: Fbm = Fbm { width_m: 16.0, octaves: 4, gain: 0.75 };
        const STREAK_STRETCH: Vec2 = Vec2::new(0.09, 1.0);

        if self.water.foam == 0.0 {
            return 0.0.into();
        }
        let ([now, then], least) = (sea.breakers, least_breaker(self.water.foam));
        // The share of a period since the crest passed.
        let from_crest = (1.0 - now.x / (now.length() + 1e-6)) * 0.25;
        let left = (1.0 - from_crest).when(now.y.lt(0.0), from_crest.max(1.0 - from_crest * 30.0));
        let mut froth = SPILLING.ramp(now.x + now.y * 0.2 - least);
        froth = froth.max(TRAILING.ramp(now.length() - least) * left * left * TRAIL);
        froth = froth.max(LINGERING.ramp(then.length() - least) * PATCH);
        let streaking = STREAKING_M_S.smoothstep(self.water.wind_m_s) * self.water.gain.min(1.0);
        if streaking > 0.0 {
            let place = point.plan_m().moved(sea.offset_m).along(self.water.downwind).scaled(STREAK_STRETCH);
            let streaks = Span(0.0, 0.75).ramp(STREAKS.at(place, point.footprint_m, 45).value);
            froth = froth.max(streaks * (STREAK * streaking));
        }
        F::from(self.water.foam).lerp(froth, point.shows(0.25 * self.waves.breaker_m))
    }

    /// The same, where waves are about as high as the water is deep.
    #[inline(always)]
    fn surf<S: Simd>(&self, depth_m: F<S>, sea: &Undulation<S>) -> F<S> {
        /// In standard deviations of the surface.
        const SURF_DEPTH: Span = Span(7.0, 0.0);
        /// Lower waves than these only lap.
        const BREAKING_DEVIATION_M: Span = Span(0.01, 0.12);

        let per_deviation = 1.0 / self.waves.deviation_m.max(1e-6);
        let shallowness =
            SURF_DEPTH.ramp(depth_m * per_deviation) * BREAKING_DEVIATION_M.smoothstep(self.waves.deviation_m);
        shallowness * (sea.height_m * (0.25 * per_deviation) + shallowness * 0.4 + 0.3).saturate()
    }

    /// The share of a footprint that is white, and the foam's slope. Thick foam is lumpy, and thin foam is a lace around holes.
    #[inline(always)]
    fn foam<S: Simd>(&self, point: &ShadingPoint<S>, sea: &Undulation<S>, froth: F<S>) -> (F<S>, V2<S>) {
        const LUMPS: Fbm = Fbm { width_m: 5.0, octaves: 7, gain: 0.8 };
        const HOLES: Fbm = Fbm { width_m: 1.7, octaves: 4, gain: 0.5 };
        const CURDS: Fbm = Fbm { width_m: 0.42, octaves: 4, gain: 0.7 };
        const CURD_BUMP: f32 = 0.12;
        const STRETCH: Vec2 = Vec2::new(0.65, 1.0);
        /// Half the width of an edge, in noise: from afar, and once this detail is resolved.
        const SOFTNESS: Span = Span(0.95, 0.45);
        const EDGE_DETAIL_M: f32 = 0.5;
        const LACE_DETAIL_M: f32 = 0.45;

        let is_frothy = froth.gt(0.0);
        if !is_frothy.any() {
            return (0.0.into(), V2::splat(0.0));
        }
        let place = point.plan_m().moved(sea.offset_m).along(self.water.downwind).scaled(STRETCH);
        let lace = 0.3 - HOLES.at(place, point.footprint_m, 46).value.abs().min(0.5) * 1.1;
        let curds = CURDS.at(place, point.footprint_m, 47);
        let veins = (0.25 - curds.value.abs().min(0.6)) * point.shows(CURDS.width_m * 0.4);
        let noise =
            LUMPS.at(place, point.footprint_m, 44).value * 0.9 + lace * 2.0 * point.shows(LACE_DETAIL_M) + veins * 1.5;
        let (excess, softness) = ((froth - 0.5) * 2.2 + noise, SOFTNESS.mix(point.shows(EDGE_DETAIL_M)));
        let foam = excess.smoothstep(-softness, softness) * (froth * 6.0).min(1.0);
        // Water shows through all but the thickest.
        let thickness = (froth * 0.55 + excess * 0.2 + veins * 0.5 + 0.5).saturate();
        let unresolved = froth * 0.5 * (1.0 - point.shows(LUMPS.width_m));
        ((foam * thickness).max(unresolved).when(is_frothy, 0.0), curds.slope * CURD_BUMP)
    }

    /// How wet the waves keep something that stands in them, at this height above their mean level.
    #[inline(always)]
    pub fn swash<S: Simd>(&self, height_m: F<S>, sea: &Undulation<S>) -> F<S> {
        let deviation_m = self.waves.deviation_m;
        let reach_m = sea.height_m.max(sea.breakers[1].length() * (0.4 * deviation_m) + 1.2 * deviation_m);
        (1.0 - (height_m - reach_m) * (1.0 / (0.8 * deviation_m + 0.02))).eased()
    }
}
