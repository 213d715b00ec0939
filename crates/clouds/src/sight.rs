//! A few rays from the camera. A probe needs only the sun's and the moon's beams, and baking just the cloud along them
//! takes a small part of the time.

use glam::{DVec3, Vec3Swizzles};
use welkin_core::math::{PLANET_RADIUS_M, level, planet};
use welkin_frame::Frame;
use welkin_frame::cloud::{CloudForm, CloudLayer};

use crate::cirriform::CirrusStyle;
use crate::cumuliform::{Convection, PERIOD, Swath};
use crate::stratiform::SheetStyle;
use crate::synoptic::Synoptic;
use crate::virga;

/// The most that a shower lags behind its cloud, for each metre that it falls.
const MOST_LAG: f64 = 0.6;
/// Refraction moves a light by less than this.
const REFRACTION_RADIANS: f64 = 0.02;
/// Widens each line, against rounding.
const SLACK_RADIANS: f64 = 1e-3;
/// A layer's shower may fall from the base of one that is this much higher.
const HIGHER_BASE_M: f32 = 1500.0;
/// The optical depth of an overcast that lets no beam through.
const OPAQUE_DEPTH: f32 = 20.0;
/// A stratiform pattern is taken at the nearest of so many moments in the life of a cell.
const MOMENTS: f64 = 128.0;

pub struct LinesOfSight {
    eye_m: DVec3,
    is_raining: bool,
    /// Toward each light, with the sine of its radius.
    lines: Vec<(DVec3, f64)>,
}

impl LinesOfSight {
    /// Toward the sun and the moon, where a beam might come from them.
    pub fn of_lights(frame: &Frame) -> Self {
        let eye_m = frame.camera.poses[1].position_m;
        let sun = frame.sun.as_ref().map(|sun| (sun.direction, sun.angular_diameter_deg));
        let moon = frame.moon.as_ref().map(|moon| (moon.direction, moon.angular_diameter_deg));
        let is_opaque = |layer: &CloudLayer| {
            let is_whole = layer.coverage >= 1.0 && layer.is_undirected() && layer.shadow_strength == 1.0;
            is_whole && layer.optical_depth() > OPAQUE_DEPTH && f64::from(layer.base_m) > planet::altitude_m(eye_m)
        };
        let height_m = frame.ground.as_ref().map(|ground| (planet::altitude_m(eye_m) - ground.altitude_m).max(0.0));
        let horizon = height_m.map_or(-2.0, |height_m| -(2.0 * height_m / PLANET_RADIUS_M).sqrt() - REFRACTION_RADIANS);
        let mut lines: Vec<_> =
            [sun, moon].into_iter().flatten().map(|(way, deg)| (way, libm::sin(deg.to_radians() / 2.0))).collect();
        let is_covered = height_m.is_some() && frame.clouds.iter().any(is_opaque);
        lines.retain(|(way, radius)| !is_covered && way.dot(planet::up(eye_m).as_dvec3()) + radius > horizon);
        Self { eye_m, lines, is_raining: frame.precipitation.rates_mm_h != [0.0; 3] }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Rounds a stratiform layer's clock, so that a run of frames shares one bake of its pattern.
    pub fn round_evolution(layer: &mut CloudLayer) {
        let life_s = match layer.genus.traits().form {
            CloudForm::Cumuliform => return,
            CloudForm::Cirriform => CirrusStyle::of(layer).moisture.life_s,
            CloudForm::Stratiform | CloudForm::Flat => SheetStyle::of(layer).moisture.life_s,
        };
        let step_s = f64::from(life_s) / MOMENTS;
        layer.motion.evolution_s = (layer.motion.evolution_s / step_s).round() * step_s;
    }

    /// The ground that the lines pass over until they leave a layer.
    pub(crate) fn swaths(&self, layer: &CloudLayer, unit_m: f32, height_m: f32) -> Vec<Swath> {
        let (unit_m, motion) = (f64::from(unit_m), &layer.motion);
        let in_field = |world_m: DVec3| {
            (motion.stage_from_world().transform_point3(level(world_m.xz())) - motion.drift_m()).xz() / unit_m
        };
        let top_m = PLANET_RADIUS_M + f64::from(layer.base_m) + f64::from(height_m);
        let from_centre_m = self.eye_m + DVec3::Y * PLANET_RADIUS_M;
        let lag_m =
            f64::from(self.is_raining && layer.sheds > 0.0) * MOST_LAG * f64::from(layer.base_m + HIGHER_BASE_M);
        // Virga trails behind its cloud, and far away the weather systems bend the field.
        let lag_m = lag_m.max(if Convection::of(layer).virga > 0.0 { f64::from(virga::FARTHEST_M) } else { 0.0 });
        let swath = |&(way, radius): &(DVec3, f64)| {
            let along_m = from_centre_m.dot(way) - from_centre_m.length() * (radius + REFRACTION_RADIANS);
            let length_m =
                (along_m * along_m + top_m * top_m - from_centre_m.length_squared()).max(0.0).sqrt() - along_m;
            let length_m = length_m.max(0.0);
            let bend_m =
                Synoptic::most_bend_m(layer, PERIOD * unit_m as f32, [self.eye_m, self.eye_m + way * length_m]);
            let reach =
                (lag_m + bend_m + length_m * (radius + SLACK_RADIANS) + motion.shutter_drift_m.length()) / unit_m;
            Swath { ends: [self.eye_m, self.eye_m + way * length_m].map(in_field), reach }
        };
        self.lines.iter().map(swath).collect()
    }
}
