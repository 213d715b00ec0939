//! The light under a clear sky, from the tables. Biased paths end in it, and the radiance caches hold a factor on it.

use std::f32::consts::FRAC_1_PI;

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::RADIUS_M;
use welkin_optics::atmosphere::skylight::SkyQuery;

use crate::sky::Sky;
use crate::world::World;

/// The least light that is expected anywhere, so that a cache can scale it up to that of a glowing volume.
const LEAST_CD_M2: f32 = 1e-12;

/// A guess at the radiance that the air returns for each lux of fluence from a light that the tables lack: that of a tenth
/// of the sky or so.
pub const UNTABULATED_RETURN_PER_SR: f32 = 0.01;

/// With no air, a guess at the share of a distant light that clouds and objects send on to the ground.
const AIRLESS_BOUNCE: f32 = 0.1;

impl World {
    /// The diffuse light that a unit of Rayleigh and of aerosol scattering would send back along a ray with no clouds.
    /// `untabulated_cd_m2` stands for the lights that the tables lack, in each.
    #[inline(always)]
    pub fn clear_sky_inscatter(
        &self,
        sky: &Sky,
        position: Vec3,
        altitude_m: f32,
        direction: Vec3,
        untabulated_cd_m2: [f32; 2],
    ) -> [Spectrum; 2] {
        let (up, height_m) = ((position + Vec3::Y * RADIUS_M) / (altitude_m + RADIUS_M), altitude_m - sky.ground_m);
        let mut sums = untabulated_cd_m2.map(|cd_m2| Spectrum::grey(cd_m2 + LEAST_CD_M2));
        for light in &self.lights.distant {
            let (mu_sun, cos_to_sun) = (up.dot(light.direction), direction.dot(light.direction));
            let [gas, aerosol] =
                sky.skylight.scattered(SkyQuery { height_m, mu: up.dot(direction), mu_sun, cos_to_sun });
            let lux = light.tint * light.illuminance_lux;
            sums = [sums[0] + gas * lux, sums[1] + aerosol * lux];
        }
        if let Some(ambient) = &self.lights.ambient {
            // Its elevation here, and its bearing as the camera would give it.
            let local = Vec3::new(direction.x, up.dot(direction), direction.z);
            let [gas, aerosol] = ambient.scattered(height_m, local, sky.air.aerosol_g);
            sums = [sums[0] + gas, sums[1] + aerosol];
        }
        sums
    }

    /// The radiance of white ground under a clear sky, with the discs of the lights hidden.
    #[inline(always)]
    pub fn clear_sky_on_ground(&self, position: Vec3) -> Spectrum {
        let up = (position + Vec3::Y * RADIUS_M) / (RADIUS_M + self.ground_m);
        let mut lux = self.lights.ambient.as_ref().map_or(Spectrum::ZERO, |ambient| ambient.irradiance);
        for light in &self.lights.distant {
            let sky = match &self.sky {
                Some(sky) => sky.skylight.irradiance(up.dot(light.direction)),
                None => Spectrum::grey(if self.is_clear() { 0.0 } else { AIRLESS_BOUNCE }),
            };
            lux += sky * light.tint * light.illuminance_lux;
        }
        lux * FRAC_1_PI + LEAST_CD_M2
    }
}
