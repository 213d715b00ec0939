//! An incident light meter. It reads the sky's tables and the clouds' cover, never pixels, so it is smooth in time,
//! does not pump as a cloud passes, and is the same for any crop, seed or quality.

use std::f32::consts::PI;

use super::world::World;

use crate::cloud::CloudLayer;
use crate::color::{Spectrum, luminance};
use crate::frame::Frame;
use crate::math::smoothstep;

/// The luminance of RGB (1, 1, 1) at EV100 0, by the saturation speed of ISO 12232.
const WHITE_AT_EV_0: f32 = 1.2;

/// The reading, in lux, of a clear day; dimmer scenes are exposed to look somewhat dimmer.
const DAYLIGHT_LUX: f32 = 100_000.0;
const ADAPTATION: f32 = 0.87;
/// Puts a sunlit cloud near RGB 1.
const HEADROOM: f32 = 0.66;
const STARLIGHT_LUX: f32 = 0.001;

/// The luminance of RGB (1, 1, 1), in cd/m².
pub fn white_luminance(frame: &Frame, world: &World) -> f32 {
    let white = frame.exposure.ev100.map_or_else(|| metered(frame, world), |ev100| WHITE_AT_EV_0 * libm::exp2f(ev100));
    white * libm::exp2f(-frame.exposure.compensation_ev)
}

fn metered(frame: &Frame, world: &World) -> f32 {
    let (mu, lux) = world.sun.map_or((0.0, 0.0), |sun| (sun.direction.y, sun.illuminance_lux));
    let altitude_m = world.view.position().y;
    let glows = frame.volumes.iter().map(|volume| luminance(volume.emission_cd_m2.into()));
    let ambient_cd_m2 = frame.environment.uniform_cd_m2 + glows.fold(0.0, f32::max);
    let Some(sky) = &world.sky else {
        return (lux / PI + ambient_cd_m2).max(STARLIGHT_LUX);
    };
    let grey = |light: Spectrum| luminance(light.rgb()) * lux;
    // Haze and cloud edges scatter forward, so a view toward the sun is brighter.
    let facing = world.sun.map_or(0.0, |sun| world.view.facing(sun.direction));
    let glare = 1.7 * libm::expf(4.0 * (facing - 1.0));
    // The two-stream transmittance of a sheet counts once the gaps close and the camera is below it.
    let depth = |layer: &CloudLayer| {
        let below = smoothstep(layer.base_m + layer.thickness_m, layer.base_m, altitude_m);
        let closed = smoothstep(0.65, 1.0, layer.coverage);
        layer.optical_depth() * closed * closed * below
    };
    let through = 1.0 / (1.0 + 0.12 * frame.clouds.iter().map(depth).sum::<f32>());
    // A dome, not a flat cell: the sides of clouds catch a low sun, and so does the sky around it.
    let direct =
        grey(sky.sunlight.at(altitude_m.max(1500.0), mu)) * (0.45 + 0.4 * mu.max(0.0) + glare * through * through);
    // The meter makes up for only part of the cloud, so that heavy cloud looks heavy.
    let reading = (direct + 2.0 * grey(sky.skylight.irradiance(mu)) + PI * ambient_cd_m2) * libm::powf(through, 0.42);
    DAYLIGHT_LUX / PI * libm::powf((reading + STARLIGHT_LUX) / DAYLIGHT_LUX, ADAPTATION) * HEADROOM
}
