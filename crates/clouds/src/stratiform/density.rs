//! The density of a sheet. Where the moisture has an excess, a lens-shaped element swells from the middle of the layer, in a
//! thin veil. Billows stand on its top, and wisps tear its edges and its base.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3};
use welkin_core::bake::Store;
use welkin_core::bake::plane::Plane;
use welkin_core::simd::{F, Level, Simd, V3};
use welkin_frame::cloud::{CloudLayer, Hero};
use welkin_trace::medium::shell::Shell;
use welkin_trace::medium::{Detail, MarchSample};

use super::pattern::{CELLS, SheetPattern};
use super::style::SheetStyle;
use crate::curves::wave;
use crate::footprint::weight;
use crate::level_direction;
use crate::model::{CloudModel, Envelope};
use crate::moisture::{ISLAND_REACH, LayerCloud, Moisture, MoistureField};
use crate::site::Site;
use crate::texture::{Billows, texels};

/// Each size of wisp over the next, and the next one's depth over its own.
const LACUNARITY: f32 = 4.2;
const GAIN: f32 = 0.8;
/// The finest fade out once a pixel is wider than this share of the largest.
const FINEST_SHARE: f32 = 0.035;
/// They are deeper by this for each deviation by which the weather is dry, within these factors.
const DRY_TEARING: f32 = 0.3;
const TEARING: [f32; 2] = [0.3, 1.5];
/// The billows on a base, over those on a top.
const BASE_BILLOWS: f32 = 0.3;
/// A wisp's size along the axis, up and across, in its widths.
const WISP_SHAPE: Vec3 = Vec3::new(1.0, 0.8, 1.0);
/// The widths by which the largest billows and wisps move in the life of an element.
const TURNOVER: f64 = 2.0;
/// The share of the thickness by which they may stand out of the layer.
const MARGIN: f32 = 0.15;
/// A marching ray takes at least so many steps across an element, and across the largest wisps.
const STEPS_PER_THICKNESS: f32 = 8.0;
const STEPS_PER_WISP: f32 = 6.0;
/// For empty-space skipping: the pattern's steepest likely slope, in standard deviations across a cell.
const PATTERN_SLOPE: f32 = 16.0;
/// The depth outside an element to which its veil reaches.
const VEIL_DEPTH: f32 = 0.22;
/// Noise moves the veil so many times as far, which tears it into filaments and scud.
const VEIL_TEARING: f32 = 2.2;
/// The depth rises no faster than this from the bound that rays skip to, or that bound would show as an edge.
const BOUND_SLOPE: f32 = 1.5;
/// The most that billows and wisps may add to that. Whatever would stand out farther is cut off.
const MOST_BULGE: f32 = 0.45;

#[derive(Clone)]
pub struct Stratiform {
    envelope: Envelope,
    pub moisture: MoistureField,
    pub style: SheetStyle,
    lifts: Arc<Plane>,
    billows: Arc<Billows>,
    base_m: f32,
    thickness_m: f32,
    wisp_m: f32,
    slope_m: f32,
    /// For each metre of height, in level coordinates.
    lean: Vec3,
    billows_from_level: Affine3A,
    wisps_from_level: [Affine3A; 3],
}

impl LayerCloud for Stratiform {
    fn new(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Self {
        let mut style = SheetStyle::of(layer);
        (style.billow, style.wisp) = (style.billow * layer.detail, style.wisp * layer.detail);
        let (space, lives) = (style.moisture.space(layer, world_from_tracing), style.moisture.lives(layer));
        let [moistures, lifts] = SheetPattern::shared(simd, style.weave, layer.seed, lives, store).0.clone();
        let bounds = [-MARGIN, 1.0 + MARGIN].map(|share| layer.base_m + share * layer.thickness_m);
        let (wisp_m, shape) = (style.wisp_m * layer.scale, Vec3::new(style.elongation, 1.0, style.elongation.recip()));
        let wisps = |octave: usize| {
            let finer = [1.0, LACUNARITY, LACUNARITY * LACUNARITY][octave];
            texels(
                &space,
                octave as u32,
                shape * WISP_SHAPE * (wisp_m / finer),
                DVec3::Y * (lives * TURNOVER * f64::from(finer.sqrt())),
            )
        };
        let shell = Shell::new(bounds, layer.motion.shutter_drift_m, world_from_tracing);
        let feature_m =
            (layer.thickness_m * (1.0 - style.undulation) / STEPS_PER_THICKNESS).min(wisp_m / STEPS_PER_WISP);
        Self {
            envelope: Envelope::new(shell, layer.extinction_per_m() * style.water, feature_m),
            moisture: MoistureField::new(simd, layer, style.moisture, moistures, world_from_tracing, store),
            style,
            lifts,
            billows: Billows::shared(store),
            base_m: layer.base_m,
            thickness_m: layer.thickness_m,
            wisp_m,
            slope_m: style.moisture.tile_m[0].min(style.moisture.tile_m[1]) * layer.scale / (CELLS * PATTERN_SLOPE),
            lean: level_direction(layer, layer.motion.downwind_deg) * style.lean,
            billows_from_level: texels(
                &space,
                3,
                shape * (style.billow_m * layer.scale),
                DVec3::Y * (lives * TURNOVER),
            ),
            wisps_from_level: std::array::from_fn(wisps),
        }
    }

    fn moisture(&mut self) -> &mut MoistureField {
        &mut self.moisture
    }
}

impl Stratiform {
    /// One patch of it. The layer is the hero's own.
    pub fn hero(
        simd: Level,
        layer: &CloudLayer,
        hero: &Hero,
        world_from_tracing: &DAffine3,
        store: &mut Store,
    ) -> Self {
        let (mut sheet, radius_m) = (Self::new(simd, layer, world_from_tracing, store), hero.width_m / 2.0);
        let reach = Vec3::splat(ISLAND_REACH * radius_m + sheet.lean.length() * hero.height_m);
        let site = Site::of_hero(layer, hero, [-reach.with_y(0.0), reach.with_y(hero.height_m)], world_from_tracing);
        sheet.moisture.set_island(&site, 0.0, Vec2::splat(radius_m), hero.presence());
        sheet.lean = hero.lean.map_or(sheet.lean, |lean| level_direction(layer, layer.motion.downwind_deg) * lean);
        sheet.envelope.site = Some(site);
        sheet
    }

    /// Above a point in level coordinates, at the height of its middle.
    #[inline(always)]
    pub fn fullness_above<S: Simd>(&self, level: V3<S>) -> F<S> {
        self.fullness(self.moisture.at(level, V3 { y: (self.base_m + self.thickness_m / 2.0).into(), ..level }))
    }

    /// From −1 to about 1, and positive where there is cloud.
    #[inline(always)]
    pub fn fullness<S: Simd>(&self, Moisture { excess, weather, pattern, .. }: Moisture<S>) -> F<S> {
        /// In moist weather thin cloud fills the cracks: its relief for each unit of excess, at the least and at the most.
        const FILLING: f32 = 0.08;
        const FILLED: [f32; 2] = [0.15, 0.6];

        let relief = pattern * self.style.relief[0] + weather * self.style.relief[1] + 1.0;
        let relief = relief.max((excess * FILLING).clamp(FILLED[0], FILLED[1]));
        excess / (excess.abs() + self.style.growth) * relief.when(excess.gt(0.0), 1.0)
    }

    /// The density at a depth into an element, which billows and wisps change. `up` is from −1 at its base to 1 at its top.
    #[inline(always)]
    pub fn eroded<S: Simd>(
        &self,
        level: V3<S>,
        smooth: F<S>,
        up: F<S>,
        weather: F<S>,
        footprint_m: F<S>,
        detail: Detail<S>,
    ) -> F<S> {
        let (style, mut noise, reach) = (&self.style, F::from(0.0), VEIL_DEPTH + MOST_BULGE);
        let near = smooth.gt(-reach);
        let mut skin = near & smooth.lt(style.softness + MOST_BULGE) & detail.is_medium();
        if skin.any() {
            let billow = self.billows.at(level.transformed(&self.billows_from_level));
            noise = noise
                - (billow
                    * (up * (0.5 - 0.5 * BASE_BILLOWS) + (0.5 + 0.5 * BASE_BILLOWS)).clamp(BASE_BILLOWS, 1.0)
                    * style.billow)
                    .when(skin, 0.0);
            let mut gain = (weather * -DRY_TEARING + 1.0).clamp(TEARING[0], TEARING[1]) * style.wisp;
            let fades = [1.0.into(), 1.0.into(), weight(footprint_m, FINEST_SHARE * self.wisp_m)];
            for (texels_from_level, fade) in self.wisps_from_level.iter().zip(fades) {
                skin = skin & fade.gt(0.0);
                if !skin.any() {
                    break;
                }
                noise = noise
                    + (self.moisture.wisps.at(level.transformed(texels_from_level)) * gain * fade).when(skin, 0.0);
                (gain, skin) = (gain * GAIN, skin & detail.is_fine());
            }
        }
        // Noise adds less the farther out it is, and nothing at the bound that rays skip to.
        let most = (smooth + reach) * BOUND_SLOPE - VEIL_DEPTH;
        let inside = (((smooth + noise).min(most) + smooth.min(0.0)) * (1.0 / style.softness)).clamp(0.0, 1.0);
        let veiled = ((smooth + noise * VEIL_TEARING).min(most) * (1.0 / VEIL_DEPTH) + 1.0).clamp(0.0, 1.0);
        let inside = inside * (inside * (1.0 - style.rim) + style.rim);
        (inside * (1.0 - style.veil) + veiled * veiled * style.veil).when(near, 0.0)
    }
}

impl CloudModel for Stratiform {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, footprint_m: F<S>, detail: Detail<S>) -> MarchSample<S> {
        /// The lift, in standard deviations, that takes an element half of its way.
        const HALF_LIFT_AT: f32 = 1.8;
        /// The share of an element's profile that is a parabola. The rest is a wedge, whose rim is thin.
        const BLUNTNESS: f32 = 0.35;
        /// Of a lenticular stack, in each half of its height.
        const PLATES: f32 = 1.9;
        /// The least likely distance, in half heights, over which the depth changes by 1.
        const SHALLOWNESS: f32 = 0.3;
        /// Rays skip this share of the way up or down to the cloud, and this share of a likely skip is sure. A test holds it.
        const VERTICAL_SKIP: f32 = 0.6;
        const SURE_SKIP: f32 = 0.1;
        /// Where it is thin, a step may have this optical depth and be this share of the smallest feature long.
        const STEP_DEPTH: f32 = 0.6;
        const STEP_FEATURES: f32 = 0.4;

        let SheetStyle { undulation, widest_at, growth, .. } = self.style;
        let above_m = level.y - self.base_m;
        let moisture = self.moisture.at(level - V3::from(self.lean) * above_m, level);
        let reach = VEIL_DEPTH + MOST_BULGE;
        let beside_m = self.moisture.clear_m(moisture, -growth * reach / (1.0 - reach), self.slope_m);
        let (height, lift) = (above_m * (1.0 / self.thickness_m), self.lifts.at(moisture.texel[0], moisture.texel[1]));
        // From the element's widest point, in shares of the thickness.
        let rise = height - widest_at * (1.0 - undulation) - (lift / (lift.abs() + HALF_LIFT_AT) + 0.5) * undulation;
        let half = F::from(1.0 - widest_at).when(rise.gt(0.0), widest_at) * (1.0 - undulation);
        let up = rise / half;
        let mut smooth = self.fullness(moisture) - up.abs() * (up.abs() * BLUNTNESS + (1.0 - BLUNTNESS));
        if self.style.plates > 0.0 {
            smooth = smooth - (wave(up * PLATES + moisture.weather) + 1.0) * self.style.plates;
        }
        let density = self.eroded(level, smooth, up, moisture.weather, footprint_m, detail);
        let edge = ((MARGIN + 0.5) - (height - 0.5).abs()) * (1.0 / MARGIN);

        let longest = STEP_FEATURES * self.envelope.feature_m * self.envelope.majorant_per_m;
        let stride = (STEP_DEPTH / (density + 1e-3)).min(longest).max(1.0).when(detail.is_fine(), 1.0);
        let apart_m = ((-reach - smooth) * SHALLOWNESS).min(up.abs() - 1.0) * half * (self.thickness_m * VERTICAL_SKIP);
        let clear_m = beside_m.max(apart_m) * if EXACT { SURE_SKIP } else { 1.0 };
        MarchSample { density: density * edge.clamp(0.0, 1.0), clear_m, stride }
    }
}
