//! The density of cirrus. Each height reads the plan from where its ice set out, which draws the plan into fallstreaks (as in
//! Hogan and Kew's Cloudgen, QJRMS 131, 2005). Noise that changes slowly along a streak splits it into fibres.

use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3};
use welkin_core::bake::Store;
use welkin_core::simd::{F, Level, Simd, V3};
use welkin_frame::cloud::{CloudLayer, Genus, Hero, Species};
use welkin_trace::medium::{Detail, MarchSample};

use super::pattern;
use super::style::CirrusStyle;
use crate::model::{CloudModel, Envelope};
use crate::moisture::{LayerCloud, MoistureField};
use crate::site::Site;
use crate::texture::texels;
use crate::{level_direction, shell};

/// A marching ray takes so many steps across a layer of the usual thickness, and at least the second number across any.
const STEPS: [f32; 2] = [22.0, 5.0];
/// Rays that have scattered cannot show the fibres, and take steps that are this much longer.
const BLURRED_STRIDE: f32 = 2.5;

/// In shares of the thickness: from the top to the level at which the ice forms, and how far one deviation of the meanders
/// moves that.
const GENERATING_DEPTH: f32 = 0.2;
const UNDULATION: f32 = 0.04;
/// The share of a streak's trail that is straight. The rest is a parabola, which makes the hook.
const STRAIGHT: f32 = 0.15;
/// What each deviation of the meanders adds to a trail's length, and to the fibres' contrast, so that no two bundles are alike.
const GUSTING: f32 = 0.1;
const INTERMITTENCY: f32 = -0.42;
/// The sizes of the meanders and of the tufts, and how far each moves in a life, in its widths.
const MEANDER_M: Vec3 = Vec3::new(14_000.0, 9000.0, 14_000.0);
const TUFT_M: Vec3 = Vec3::new(900.0, 450.0, 650.0);
const TURNOVERS: [f64; 2] = [0.1, 3.0];
/// Two sizes of fibre: the style's width over theirs, their length in thicknesses, and their weight in the density's logarithm.
const FIBRES: [[f32; 3]; 2] = [[1.0, 1.5, 0.4], [8.0, 0.9, 0.8]];
/// What one deviation of each adds to the excess: the coarse in a streak, and the fine in a head.
const FIBRE_EXCESS: [f32; 2] = [0.35, 0.12];
/// In texels: how far the tufts push the finer fibres about, for each unit of clumping.
const CRINKLE: Vec3 = Vec3::new(3.0, 2.0, -4.0);
/// There is no ice where the excess is below this.
const LEAST_EXCESS: f32 = -0.5;
/// For empty-space skipping: the least likely distance over which the plan changes by a deviation, and the share that is sure.
const SLOPE_M: f32 = 160.0;
const SURE_SKIP: f32 = 0.1;
/// Streaks that trail far are thin, so the plan changes faster with height: by this much for each thickness of trail.
const TRAIL_STEEPENING: f32 = 0.3;

#[derive(Clone)]
pub struct Cirriform {
    envelope: Envelope,
    moisture: MoistureField,
    style: CirrusStyle,
    scale: f32,
    detail: f32,
    /// In level coordinates: where a streak has got to at the layer's base, and one thickness across the axis.
    trail: Vec3,
    aside: Vec3,
    meanders_from_level: Affine3A,
    fibres_from_level: [Affine3A; 2],
    tufts_from_level: Affine3A,
}

impl LayerCloud for Cirriform {
    fn new(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Self {
        let (style, thickness_m) = (CirrusStyle::of(layer), layer.thickness_m);
        let (space, lives) = (style.moisture.space(layer, world_from_tracing), style.moisture.lives(layer));
        let pattern = pattern::shared(simd, style.strands, layer.seed, lives, store);
        let along = |veer_deg: f64| level_direction(layer, style.moisture.axis_deg + veer_deg) * thickness_m;
        let fibres = |octave: usize| {
            let width_m = style.fibre_m * layer.scale / FIBRES[octave][0];
            // The usual thickness, or a track on it would race through the noise.
            let length_m = layer.genus.traits().thickness_m * FIBRES[octave][1];
            texels(&space, octave as u32, Vec3::new(2.0 * width_m, length_m, width_m), DVec3::NEG_Y * lives)
        };
        let feature_m = (layer.genus.traits().thickness_m * layer.scale / STEPS[0]).min(thickness_m / STEPS[1]);
        Self {
            envelope: Envelope::new(
                shell(layer, world_from_tracing),
                layer.extinction_per_m() * style.water,
                feature_m,
            ),
            moisture: MoistureField::new(simd, layer, style.moisture, pattern, world_from_tracing, store),
            style,
            scale: layer.scale,
            detail: layer.detail,
            trail: along(style.veer_deg) * -style.trail,
            aside: along(90.0),
            meanders_from_level: texels(&space, 2, MEANDER_M * layer.scale, DVec3::Y * (TURNOVERS[0] * lives)),
            fibres_from_level: std::array::from_fn(fibres),
            tufts_from_level: texels(&space, 3, TUFT_M * layer.scale, DVec3::Y * (TURNOVERS[1] * lives)),
        }
    }

    fn moisture(&mut self) -> &mut MoistureField {
        &mut self.moisture
    }
}

impl Cirriform {
    /// One tuft with its fallstreak, or one patch of a veil. The layer is the hero's own.
    pub fn hero(
        simd: Level,
        layer: &CloudLayer,
        hero: &Hero,
        world_from_tracing: &DAffine3,
        store: &mut Store,
    ) -> Self {
        /// In its width: the radii of a hook's head and of any other, and the length of the streak from each.
        const HOOK: (Vec2, f32) = (Vec2::new(0.11, 0.15), 0.85);
        const PATCH: (Vec2, f32) = (Vec2::new(0.36, 0.2), 0.45);
        /// Factors that let one tuft stand alone: on its streaks, on their evaporation and on their meanders.
        const STREAKS: f32 = 1.2;
        const EVAPORATION: f32 = 0.6;
        const MEANDER: f32 = 0.25;
        /// It is always fibrous, under a ragged head.
        const CONTRAST: f32 = 1.5;
        const TUFTING: f32 = 0.55;

        let mut cirrus = Self::new(simd, layer, world_from_tracing, store);
        let is_hook = layer.genus == Genus::Cirrus && matches!(layer.variety.species, None | Some(Species::Uncinus));
        let (radii, trail) = if is_hook { HOOK } else { PATCH };
        let trail_m = hero.lean.map_or(trail * hero.width_m * hero.stretch, |lean| lean * hero.height_m);
        let reach = Vec3::new(hero.width_m + trail_m.abs() / hero.stretch, 0.0, 0.5 * hero.width_m + hero.height_m);
        let upright = Hero { lean: Some(0.0), ..hero.clone() };
        let site = Site::of_hero(layer, &upright, [-reach, reach.with_y(hero.height_m)], world_from_tracing);
        cirrus.moisture.set_island(&site, 0.35 * trail_m / hero.stretch, radii * hero.width_m, hero.presence());
        let CirrusStyle { streaks, evaporation, meander, swing, .. } = cirrus.style;
        cirrus.style = CirrusStyle {
            trail: trail_m.abs() / hero.height_m,
            streaks: STREAKS * streaks,
            contrast: CONTRAST,
            tufting: TUFTING,
            evaporation: EVAPORATION * evaporation,
            meander: MEANDER * meander,
            swing: MEANDER * swing,
            ..cirrus.style
        };
        cirrus.envelope.site = Some(site);
        Self { trail: level_direction(layer, layer.motion.downwind_deg) * -trail_m, ..cirrus }
    }
}

/// Rises as the square of `x` at first, so that edges are soft, and then in step with it.
#[inline(always)]
fn eased<S: Simd>(x: F<S>) -> F<S> {
    const KNEE: f32 = 0.35;
    let x = x.max(0.0);
    x * x / (x + KNEE)
}

impl CloudModel for Cirriform {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, _: F<S>, detail: Detail<S>) -> MarchSample<S> {
        /// In shares of the thickness: how far one deviation of the tufts lifts a head, and the lengths over which a streak fades
        /// in and out.
        const TUFT_LIFT: f32 = 0.012;
        const FADES: [f32; 2] = [0.05, 0.33];

        let (shell, style, wisps) = (self.shell(), &self.style, &self.moisture.wisps);
        let down = (shell.top_m - level.y) * (1.0 / (shell.top_m - shell.bottom_m));
        let meander = wisps.at(level.transformed(&self.meanders_from_level));
        let below = down - GENERATING_DEPTH - meander * UNDULATION;
        let fall = below.max(0.0) * (1.0 / (1.0 - GENERATING_DEPTH));
        let swing = fall * ((1.0 - fall) * (4.0 * style.swing) + meander * style.meander);
        let source = level
            - V3::from(self.trail) * (fall * (fall * (1.0 - STRAIGHT) + STRAIGHT) * (meander * GUSTING + 1.0))
            - V3::from(self.aside) * swing;
        let moisture = self.moisture.at(source, level);
        let skip_share = if EXACT { SURE_SKIP } else { 1.0 } / (1.0 + TRAIL_STEEPENING * style.trail);
        let clear_m = self.moisture.clear_m(moisture, LEAST_EXCESS, SLOPE_M * self.scale) * skip_share;
        let head_reach = style.head_depth + 3.0 * TUFT_LIFT * self.detail;
        let near = moisture.excess.gt(LEAST_EXCESS) & below.gt(-head_reach);
        let stride = F::from(1.0).when(detail.is_fine(), BLURRED_STRIDE);
        if !near.any() {
            return MarchSample { density: 0.0.into(), clear_m, stride };
        }
        let coarse = wisps.at(source.transformed(&self.fibres_from_level[0])) * self.detail;
        let (mut fine, mut tuft, is_seen) = (F::from(0.0), F::from(0.0), near & detail.is_medium());
        if is_seen.any() {
            tuft = (wisps.at(level.transformed(&self.tufts_from_level)) * self.detail).when(is_seen, 0.0);
            let texels = source.transformed(&self.fibres_from_level[1]) + V3::from(CRINKLE) * (tuft * style.clumping);
            fine = (wisps.at(texels) * self.detail).when(is_seen, 0.0);
        }
        let head = eased((moisture.excess + tuft * style.tufting + fine * FIBRE_EXCESS[1]) * (1.0 / style.growth))
            * (1.0 - (below + tuft * TUFT_LIFT).abs() * (1.0 / style.head_depth)).max(0.0);
        let streak =
            eased((moisture.excess + coarse * FIBRE_EXCESS[0]) * (1.0 / style.growth) - fall * style.evaporation)
                * ((coarse * FIBRES[0][2] + fine * FIBRES[1][2]) * (meander * INTERMITTENCY + 1.0) * style.contrast
                    + tuft * style.clumping)
                    .exp()
                * (below * (1.0 / FADES[0])).min((1.0 - down) * (1.0 / FADES[1])).clamp(0.0, 1.0);
        let ice = (head + streak * style.streaks) * (moisture.excess - LEAST_EXCESS).min(1.0);
        MarchSample { density: (ice / (ice + 1.0)).when(near, 0.0), clear_m, stride }
    }
}
