//! An incident light meter. It reads the sky's tables and the clouds' cover, never pixels, so it is smooth in time,
//! does not pump as a cloud passes, and is the same for any crop, seed or quality.

use std::f32::consts::PI;

use super::world::World;
use crate::cloud::cumulus;
use crate::color::{Spectrum, luminance};
use crate::frame::Frame;

/// The luminance of RGB (1, 1, 1) at EV100 0, by the saturation speed of ISO 12232.
const WHITE_AT_EV_0: f32 = 1.2;

/// The reading, in lux, of a clear day; dimmer scenes are exposed to look somewhat dimmer.
const DAYLIGHT_LUX: f32 = 100_000.0;
const ADAPTATION: f32 = 0.87;
/// Puts a sunlit cloud just above RGB 1.
const HEADROOM: f32 = 0.56;
const STARLIGHT_LUX: f32 = 0.001;

/// The luminance of RGB (1, 1, 1), in cd/m².
pub fn white_luminance(frame: &Frame, world: &World) -> f32 {
    let white = frame.exposure.ev100.map_or_else(|| metered(frame, world), |ev100| WHITE_AT_EV_0 * libm::exp2f(ev100));
    white * libm::exp2f(-frame.exposure.compensation_ev)
}

fn metered(frame: &Frame, world: &World) -> f32 {
    let (mu, lux) = world.sun.map_or((0.0, 0.0), |sun| (sun.direction.y, sun.illuminance_lux));
    let altitude_m = world.view.position().y;
    let Some(sky) = &world.sky else {
        return (lux / PI + frame.environment_cd_m2).max(STARLIGHT_LUX);
    };
    let grey = |light: Spectrum| luminance(light.rgb()) * lux;
    // Haze and cloud edges scatter forward, so a view toward the sun is brighter.
    let facing = world.sun.map_or(0.0, |sun| world.view.facing(sun.direction));
    let glare = 1.7 * libm::expf(4.0 * (facing - 1.0));
    // A dome, not a flat cell: the sides of clouds catch a low sun, and so does the sky around it.
    let direct = grey(sky.sunlight.at(altitude_m.max(1500.0), mu)) * (0.45 + 0.4 * mu.max(0.0) + glare);
    let mut reading = direct + 2.0 * grey(sky.skylight.irradiance(mu)) + PI * frame.environment_cd_m2;
    for layer in &frame.clouds {
        // The two-stream transmittance of a sheet counts once the gaps close and the camera is below it. The
        // meter makes up for only part of it, so that heavy cloud looks heavy.
        let depth = cumulus::EXTINCTION_PER_M * layer.density * 0.25 * layer.thickness_m;
        let below = crate::math::smoothstep(layer.base_m + layer.thickness_m, layer.base_m, altitude_m);
        let closed = crate::math::smoothstep(0.55, 1.0, layer.coverage) * below;
        reading *= libm::powf(1.0 + 0.05 * depth, -0.5 * closed);
    }
    DAYLIGHT_LUX / PI * libm::powf((reading + STARLIGHT_LUX) / DAYLIGHT_LUX, ADAPTATION) * HEADROOM
}
