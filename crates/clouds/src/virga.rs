//! Streaks that fall from the thick parts of a layer, trail behind it, and evaporate in the air.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use welkin_core::simd::{F, Simd, V3};
use welkin_optics::phase::Particles;
use welkin_trace::medium::shell::Shell;
use welkin_trace::medium::{Detail, MarchSample};

use crate::model::{CloudModel, Envelope, LayerMedia};
use crate::precipitation::SheddingCloud;
use crate::texture::{Wisps, texels};
use crate::{drifting, level_direction};

/// Of the longest streaks: at the most, and as a share of the way to the ground.
const LONGEST_M: f32 = 1500.0;
const LONGEST_SHARE: f32 = 0.95;
/// How far they trail for each unit of their length, at a `shear` of 1.
const MOST_TRAIL: f32 = 1.6;
pub const FARTHEST_M: f32 = LONGEST_M * MOST_TRAIL;
/// Of the densest, at a `virga` of 1.
const EXTINCTION_PER_M: f32 = 0.008;
/// They start this share of the layer's thickness above its base, or so many metres if that is less.
const START: [f32; 2] = [0.4, 150.0];
/// The widths of two sizes of streak, and the weight of each in the logarithm of the density.
const STREAKS: [(f32, f32); 2] = [(1100.0, 0.5), (220.0, 0.45)];
/// In their lengths a second.
const FALL_PER_S: f64 = 7e-4;
/// Under the cloud's footprint: the least that sheds at all, and what more it takes to reach the full length.
const SHEDDING: f32 = 0.85;
const EVAPORATION: f32 = 0.7;
/// How far the larger streaks move that footprint, and how fast it is likely to change at the most.
const FRAYING: f32 = 0.12;
const FOOTPRINT_SLOPE_M: f32 = 120.0;
const STEPS: f32 = 12.0;

struct Virga {
    envelope: Envelope,
    cloud: SheddingCloud,
    wisps: Arc<Wisps>,
    /// In level coordinates: where a streak has got to at its end.
    trail: Vec3,
    streaks_from_level: [Affine3A; 2],
}

/// `amount` and `shear` are from 0 to 1.
pub fn add(media: &mut LayerMedia, cloud: &SheddingCloud, amount: f32, shear: f32) {
    let (layer, world) = (media.layer, &*media.world);
    let top_m = layer.base_m + (START[0] * layer.thickness_m).min(START[1]);
    let length_m = LONGEST_M.min(LONGEST_SHARE * (top_m - world.ground_m)) * (0.7 + 0.3 * amount);
    if amount == 0.0 || length_m <= 0.0 {
        return;
    }
    let (space, fallen) = (drifting(layer, &world.world_from_tracing), layer.motion.evolution_s * FALL_PER_S);
    let streaks = |octave: usize| {
        let width_m = STREAKS[octave].0 * layer.scale;
        texels(&space, 12 + octave as u32, Vec3::new(width_m, 2.0 * LONGEST_M, width_m), DVec3::NEG_Y * (0.5 * fallen))
    };
    let shell = Shell::new([top_m - length_m, top_m], layer.motion.shutter_drift_m, &world.world_from_tracing);
    let feature_m = (shell.top_m - shell.bottom_m) / STEPS;
    let majorant_per_m = EXTINCTION_PER_M * amount * layer.density.min(1.0);
    let virga = Virga {
        envelope: Envelope { is_veil: true, ..Envelope::new(shell, majorant_per_m, feature_m) },
        cloud: cloud.clone(),
        wisps: Wisps::shared(world.level, media.store),
        trail: level_direction(layer, layer.motion.downwind_deg) * -(MOST_TRAIL * shear * length_m),
        streaks_from_level: std::array::from_fn(streaks),
    };
    media.add(virga, Particles::Ice { pristine: 0.0 });
}

impl CloudModel for Virga {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, _: F<S>, detail: Detail<S>) -> MarchSample<S> {
        let fall = (self.shell().top_m - level.y) * (1.0 / (self.shell().top_m - self.shell().bottom_m));
        // In an even shear a streak is a parabola (Marshall, J. Meteorology 10, 1953).
        let source = level - V3::from(self.trail) * (fall * fall);
        let smooth = self.cloud.footprint(source).min(SHEDDING + EVAPORATION) - SHEDDING - fall * EVAPORATION;
        let gap = -smooth - FRAYING * Wisps::LIMIT;
        let (near, clear_m) = (gap.lt(0.0), gap.max(0.0) * if EXACT { 0.0 } else { FOOTPRINT_SLOPE_M });
        if !near.any() {
            return MarchSample::clear_for(clear_m);
        }
        let coarse = self.wisps.at(source.transformed(&self.streaks_from_level[0]));
        let fine = self.wisps.at(source.transformed(&self.streaks_from_level[1])).when(detail.is_medium(), 0.0);
        let ends = (fall * 12.0).min((1.0 - fall) * 3.0).clamp(0.0, 1.0);
        let water = (smooth + coarse * FRAYING).max(0.0) * ends * (coarse * STREAKS[0].1 + fine * STREAKS[1].1).exp();
        MarchSample { density: (water / (water + 1.0)).when(near, 0.0), clear_m, stride: 1.0.into() }
    }
}
