//! A world that is ready for only a few rays from the camera, in a small part of the time.

use glam::{DVec3, Vec3Swizzles};

use super::World;
use crate::bake::Store;
use crate::bake::cloud_field::Swath;
use crate::cloud::heaps::Field;
use crate::cloud::{CloudLayer, Form, level};
use crate::film::Light;
use crate::frame::Frame;
use crate::math::{PLANET_RADIUS_M, planet};
use crate::simd::Simd;

/// The most that a shower lags behind its cloud, for each metre that it falls.
const LAG: f64 = 0.6;
/// Refraction moves a light by less than this.
const BENT: f64 = 0.02;
/// The optical depth of an overcast that lets no beam through.
const OPAQUE: f32 = 20.0;
/// A sheet's pattern is taken at the nearest of so many moments in the life of a cell.
const MOMENTS: f64 = 128.0;

pub struct Sight {
    eye_m: DVec3,
    is_raining: bool,
    /// Toward each light, with the sine of its radius.
    lines: Vec<(DVec3, f64)>,
}

impl Sight {
    /// Toward the sun and the moon, where a beam might come from them.
    pub fn of_lights(frame: &Frame) -> Self {
        let eye_m = frame.camera.poses[1].position_m;
        let sun = frame.sun.as_ref().map(|sun| (sun.direction, sun.angular_diameter_deg));
        let moon = frame.moon.as_ref().map(|moon| (moon.direction, moon.angular_diameter_deg));
        let is_opaque = |layer: &CloudLayer| {
            let is_whole = layer.coverage >= 1.0 && layer.direction.is_empty() && layer.shadow_strength == 1.0;
            is_whole && layer.optical_depth() > OPAQUE && f64::from(layer.base_m) > planet::altitude_m(eye_m)
        };
        let height_m = frame.ground.as_ref().map(|ground| (planet::altitude_m(eye_m) - ground.altitude_m).max(0.0));
        let horizon = height_m.map_or(-2.0, |height_m| -(2.0 * height_m / PLANET_RADIUS_M).sqrt() - BENT);
        let mut lines: Vec<_> =
            [sun, moon].into_iter().flatten().map(|(way, deg)| (way, libm::sin(deg.to_radians() / 2.0))).collect();
        let is_covered = height_m.is_some() && frame.clouds.iter().any(is_opaque);
        lines.retain(|(way, radius)| !is_covered && way.dot(planet::up(eye_m).as_dvec3()) + radius > horizon);
        Self { eye_m, lines, is_raining: frame.precipitation.rates_mm_h != [0.0; 3] }
    }

    /// `None` if there is nothing to see.
    pub fn world<S: Simd>(&self, frame: &Frame, store: &mut Store) -> Option<World> {
        self.lines.first()?;
        // Nothing that a beam does not cross may call for a bake.
        let mut frame = Frame { stars: None, aurora: None, towns: Vec::new(), ..frame.clone() };
        frame.set.weathering = Default::default();
        for layer in &mut frame.clouds {
            if let Form::Sheet(sheet) | Form::Flat(sheet) = layer.genus.traits().form {
                let step_s = f64::from(sheet.life_s) / MOMENTS;
                layer.motion.evolution_s = (layer.motion.evolution_s / step_s).round() * step_s;
            }
        }
        store.start_glimpse();
        Some(World::within::<S>(&frame, &[Light::Sun], Some(self), store))
    }

    /// The ground that the lines pass over until they leave a layer.
    pub(super) fn swaths(&self, layer: &CloudLayer, field: &Field) -> Vec<Swath> {
        let (unit_m, motion) = (f64::from(field.unit_m), &layer.motion);
        let in_field = |world_m: DVec3| {
            (motion.stage_from_world().transform_point3(level(world_m.xz())) - motion.drift_m()).xz() / unit_m
        };
        let top_m = PLANET_RADIUS_M + f64::from(layer.base_m) + f64::from(field.top + 400.0) * unit_m;
        let from_centre_m = self.eye_m + DVec3::Y * PLANET_RADIUS_M;
        // Its shower may fall from the base of a higher layer.
        let lag_m = f64::from(self.is_raining && layer.sheds > 0.0) * LAG * f64::from(layer.base_m + 1500.0);
        let swath = |&(way, radius): &(DVec3, f64)| {
            let along_m = from_centre_m.dot(way) - from_centre_m.length() * (radius + BENT);
            let length_m =
                (along_m * along_m + top_m * top_m - from_centre_m.length_squared()).max(0.0).sqrt() - along_m;
            let length_m = length_m.max(0.0);
            let reach = (lag_m + length_m * (radius + 1e-3) + motion.shutter_drift_m.length()) / unit_m;
            Swath { ends: [self.eye_m, self.eye_m + way * length_m].map(in_field), reach }
        };
        self.lines.iter().map(swath).collect()
    }
}
