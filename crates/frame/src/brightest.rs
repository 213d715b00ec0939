//! How bright a frame's pixels could be, from its lights alone. It chooses their precision, so it errs high.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use welkin_core::color::Rgb;
use welkin_core::math::{PLANET_RADIUS_M, planet};
use welkin_optics::camera::View;
use welkin_optics::stars::LUX_AT_MAGNITUDE_0;

use crate::Frame;
use crate::geometry::Part;

/// The brightest channel in the middle of a disc, over its mean luminance.
const DISC_PEAK: f32 = 1.6;
/// Beyond this angle from a distant light, no cloud scatters more than so much of it for each steradian.
const AUREOLE_RADIANS: f32 = 0.1;
const SCATTERED_PER_SR: f32 = 10.0;
/// Air lit by a light that has set dims at least this fast, in decades for each degree, once the highest clouds are in shade.
const DECADES_PER_DEG: f32 = 0.4;
const CLOUDS_LIT_DEG: f32 = 5.0;
/// Sirius, over a star of magnitude 0.
const BRIGHTEST_STAR: f32 = 4.0;
/// An aurora's brightest over its usual luminance.
const AURORA_PEAK: f32 = 20.0;
/// Light that a volume emits and does not absorb builds up, by at most about this much.
const TRAPPED_GLOW: f32 = 100.0;

fn peak(rgb: Rgb) -> f32 {
    Vec3::from(rgb).max_element()
}

impl Frame {
    /// Of any channel, before the grade.
    pub fn brightest_cd_m2(&self) -> f32 {
        if !self.lightning.is_empty() {
            return f32::INFINITY;
        }
        let view = View::new(&self.camera, self.settings.size, &DAffine3::IDENTITY);
        let sun = self.sun.as_ref().map(|sun| {
            let (lux, sin_radius) = (sun.illuminance_lux as f32, (sun.angular_diameter_deg / 2.0).to_radians() as f32);
            self.distant_cd_m2(&view, sun.direction, sin_radius, lux * peak(sun.tint))
        });
        let moon = self.moon.as_ref().map(|moon| {
            let lux = moon.illuminance_lux() * peak(moon.tint) * moon.disc_brightness.max(1.0);
            // A crescent fills only a part of the disc.
            self.distant_cd_m2(&view, moon.direction, (moon.angular_diameter_deg / 4.0).to_radians() as f32, lux).max(
                self.distant_cd_m2(
                    &view,
                    moon.direction,
                    moon.drawn_sin_radius(),
                    lux * (moon.size * moon.size) as f32,
                ),
            )
        });
        let stars = self.stars.as_ref().map(|stars| {
            let point_cd_m2 = BRIGHTEST_STAR * LUX_AT_MAGNITUDE_0 / (view.pixel_radians() * view.pixel_radians());
            let cd_m2 =
                stars.map.as_ref().map_or(point_cd_m2, |(texture, white_cd_m2)| texture.brightest * white_cd_m2);
            cd_m2 * stars.brightness * peak(stars.tint)
        });
        let aurora = self.aurora.as_ref().map(|aurora| AURORA_PEAK * aurora.usual_cd_m2());
        let environment = &self.environment;
        let map = environment.map.as_ref().map(|map| map.texture.brightest * map.white_cd_m2);
        let painted = environment.gradient.as_ref().map(|sky| peak(sky.zenith).max(peak(sky.horizon)) + peak(sky.glow));
        let lamps =
            self.set.lamps.iter().map(|lamp| lamp.tint().rgb().max_element() * lamp.intensity_cd / lamp.area_m2());
        let surfaces = self.set.parts.iter().map(|Part { material, .. }| {
            peak(material.emission_cd_m2) * material.emission_map.as_ref().map_or(1.0, |map| map.image.brightest)
        });
        let volumes = (self.volumes.iter()).map(|volume| {
            peak(volume.emission_cd_m2)
                / (1.0 - volume.albedo.0.into_iter().fold(0.0, f32::max)).max(1.0 / TRAPPED_GLOW)
        });
        let towns = self.towns.iter().map(|town| peak(town.glow_cd_m2));
        let sky: f32 = [sun, moon, stars, aurora, map, painted].into_iter().flatten().sum();
        let local = lamps.chain(surfaces).chain(volumes).chain(towns).fold(0.0, f32::max);
        (sky + environment.uniform_cd_m2) * peak(self.sky_light).max(1.0) + local
    }

    fn distant_cd_m2(&self, view: &View, direction: DVec3, sin_radius: f32, lux: f32) -> f32 {
        let eye_m = self.camera.poses[1].position_m;
        let ground_m = self.ground.as_ref().map_or(0.0, |ground| ground.altitude_m);
        let height_m = (planet::altitude_m(eye_m) - ground_m).max(0.0);
        let dip_deg = libm::acos(PLANET_RADIUS_M / (PLANET_RADIUS_M + height_m)).to_degrees() as f32;
        let has_planet = self.ground.is_some() || self.atmosphere.is_some();
        let elevation_deg = libm::asinf(planet::up(eye_m).dot(direction.as_vec3()).clamp(-1.0, 1.0)).to_degrees();
        let set_deg = if has_planet { -elevation_deg - 2.0 * dip_deg - CLOUDS_LIT_DEG } else { 0.0 };
        if set_deg > 0.0 {
            return SCATTERED_PER_SR * lux * libm::exp10f(-DECADES_PER_DEG * set_deg);
        }
        let is_in_view = view.may_see(direction.as_vec3(), sin_radius + AUREOLE_RADIANS + view.turn_radians());
        // Water, wet ground and objects may mirror it.
        let set = &self.set;
        if !is_in_view && set.parts.is_empty() && set.water.is_none() && set.weathering.is_dry() {
            return SCATTERED_PER_SR * lux;
        }
        // Toward the corners of a wide view, and the poles of a lat-long, a pixel takes in far less than at the centre.
        let pixels_per_sr = view.project(direction.as_vec3(), 0.0, view.centre()).filter(|_| is_in_view);
        let pixels_per_sr =
            pixels_per_sr.map_or(0.0, |found| found.1).max(view.pixel_radians().recip() / view.pixel_radians());
        lux * (DISC_PEAK * pixels_per_sr.min(1.0 / (PI * sin_radius * sin_radius)) + SCATTERED_PER_SR)
    }
}
