//! An incident light meter. It reads the sky's tables and the clouds' cover, never pixels, so it is smooth in time,
//! does not pump as a cloud passes, and is the same for any crop, seed or quality.

mod surroundings;

use std::f32::consts::PI;

use glam::{Vec3, Vec3Swizzles};
use welkin_core::color::{Spectrum, luminance};
use welkin_core::math::{lerp, smoothstep};
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::cloud::CloudLayer;
use welkin_optics::light::Disc;
use welkin_trace::light::Points;
use welkin_trace::world::World;

use surroundings::Surroundings;

/// The luminance of RGB (1, 1, 1) at EV100 0, by the saturation speed of ISO 12232.
const WHITE_AT_EV_0: f32 = 1.2;

/// The reading, in lux, of a clear day; dimmer scenes are exposed to look somewhat dimmer.
const DAYLIGHT_LUX: f32 = 100_000.0;
const ADAPTATION: f32 = 0.87;
/// Puts a shallow sunlit cloud near RGB 0.7, where the view transform still shows its shading.
const HEADROOM: f32 = 0.6;
/// Deep cloud reflects more. This share is added for layers whose optical depth is well past this.
const DEEP_HEADROOM: f32 = 1.1;
const DEEP_OPTICAL_DEPTH: f32 = 60.0;
/// The coverage from which that counts in full.
const FEW_CLOUDS: f32 = 0.15;
/// A sky that is its own light is shown well below white.
const SKY_MARGIN: f32 = 2.5;
/// Keeps the exposure finite on the darkest night.
const STARLIGHT_LUX: f32 = 0.001;

/// The coverages over which a layer's gaps close, and it starts to count as an overcast.
const CLOSING: [f32; 2] = [0.65, 1.0];
/// An overcast's two-stream transmittance is 1 / (1 + this × its optical depth).
const TWO_STREAM: f32 = 0.12;
/// The power of that transmittance that the meter makes up for. It is under 1 so that heavy cloud looks heavy.
/// A camera that looks up has the cloud for its subject, and takes the second. The sines of its tilt over which it changes.
const OVERCAST_COMPENSATION: [f32; 2] = [0.42, 0.1];
const LOOKING_UP: [f32; 2] = [0.1, 0.35];

/// Sunlight is read no lower than this above the ground, and a town's light this far above the camera: about where low clouds are.
const CLOUD_HEIGHT_M: f32 = 1500.0;
/// A dome, not a flat cell, as the sides of clouds catch a low sun: the share of a beam that it reads from the horizon,
/// and what the zenith adds.
const DOME_RESPONSE: [f32; 2] = [0.45, 0.4];
/// Haze and cloud edges scatter forward: what a view straight at the sun adds, and how fast that falls with the cosine.
const GLARE: f32 = 1.7;
const GLARE_SHARPNESS: f32 = 4.0;
/// The factor on skylight, and what twilight adds. The sky is then the subject, and much brighter low down than its
/// light on the ground would suggest.
const SKYLIGHT_GAIN: f32 = 2.0;
const TWILIGHT_GAIN: f32 = 4.0;
/// Sines of a light's elevation: those over which twilight comes, and over which it rises on a world with no air.
const TWILIGHT: [f32; 2] = [0.06, -0.04];
const AIRLESS_RISE: [f32; 2] = [-0.03, 0.3];
/// The share of a town's light that counts as coming back from clear air, and what a full cover of cloud adds.
const TOWN_RETURN: [f32; 2] = [0.4, 2.5];

/// The luminance of RGB (1, 1, 1), in cd/m².
pub fn white_luminance(frame: &Frame, world: &World) -> f32 {
    let white_at = |ev100: f32| WHITE_AT_EV_0 * libm::exp2f(ev100);
    let [least, most] = frame.exposure.metered_ev100.map(white_at);
    let white = frame.exposure.ev100.map_or_else(|| metered(frame, world).max(least).min(most), white_at);
    white * libm::exp2f(-frame.exposure.compensation_ev)
}

/// The EV100 that gives a frame this white.
pub fn ev100(frame: &Frame, white_cd_m2: f32) -> f32 {
    libm::log2f(white_cd_m2 / WHITE_AT_EV_0) + frame.exposure.compensation_ev
}

/// The white by the meter alone.
pub fn metered(frame: &Frame, world: &World) -> f32 {
    let (lights, position) = (&world.lights, world.view.position());
    let place_m = frame.camera.poses[1].position_m.xz().as_vec2();
    let surroundings = Surroundings::new(frame, world);
    let ambient_cd_m2 = lights.ambient.as_ref().map_or(0.0, |ambient| SKY_MARGIN * ambient.steady_cd_m2)
        + frame
            .aurora
            .as_ref()
            .map_or(0.0, |aurora| aurora.usual_cd_m2() * aurora.share_above_horizon(frame.camera.poses[1].position_m));
    // A layer counts once its gaps close and the camera is below it.
    let depth = |layer: &CloudLayer| {
        let below = smoothstep(layer.base_m + layer.thickness_m, layer.base_m, position.y);
        let closed = smoothstep(CLOSING[0], CLOSING[1], layer.coverage_at(place_m));
        layer.optical_depth() * closed * closed * below
    };
    let transmittance = 1.0 / (1.0 + TWO_STREAM * frame.clouds.iter().map(depth).sum::<f32>());
    let distant = |light: &Disc| {
        let (mu, grey) =
            (light.direction.y, |share: Spectrum| luminance((share * light.tint).rgb()) * light.illuminance_lux);
        let Some(sky) = &world.sky else {
            let risen = smoothstep(AIRLESS_RISE[0], AIRLESS_RISE[1], mu);
            return grey(Spectrum::ONE) * if world.ground_albedo.is_some() { risen } else { 1.0 };
        };
        let glare = GLARE * libm::expf(GLARE_SHARPNESS * (world.view.facing(light.direction) - 1.0));
        let direct = grey(sky.sunlight.at(position.y.max(world.ground_m + CLOUD_HEIGHT_M), mu));
        let twilight = smoothstep(TWILIGHT[0], TWILIGHT[1], mu);
        let skylight = grey(sky.skylight.irradiance(mu)) * (SKYLIGHT_GAIN + TWILIGHT_GAIN * twilight);
        direct * (DOME_RESPONSE[0] + DOME_RESPONSE[1] * mu.max(0.0) + glare * transmittance * transmittance) + skylight
    };
    let distant_lux: f32 = lights.distant.iter().map(distant).sum();
    let mut above = Points::default();
    above.push_all::<Scalar>((position + Vec3::Y * CLOUD_HEIGHT_M).into(), 0.0.into(), 0.0.into());
    lights.add_untabulated_fluence(&mut above, 1.0);
    let cover = |layer: &CloudLayer| layer.coverage * layer.density.min(1.0);
    let reflected = TOWN_RETURN[0] + TOWN_RETURN[1] * frame.clouds.iter().map(cover).fold(0.0, f32::max);
    let towns_lux = reflected * above.value::<Scalar>(0).get();
    let whiteness = |layer: &CloudLayer| {
        let squared = layer.optical_depth() * layer.optical_depth();
        let presence = if layer.has_placed_clouds() { 1.0 } else { smoothstep(0.0, FEW_CLOUDS, layer.coverage) };
        presence * squared / (squared + DEEP_OPTICAL_DEPTH * DEEP_OPTICAL_DEPTH)
    };
    let deep = DEEP_HEADROOM * transmittance * frame.clouds.iter().map(whiteness).fold(0.0, f32::max);
    let tilt = smoothstep(LOOKING_UP[0], LOOKING_UP[1], world.view.facing(Vec3::Y));
    let compensation = lerp(OVERCAST_COMPENSATION[0], OVERCAST_COMPENSATION[1], tilt);
    let (lux, headroom) = match world.sky {
        Some(_) => {
            ((distant_lux + PI * ambient_cd_m2) * libm::powf(transmittance, compensation), HEADROOM * (1.0 + deep))
        }
        None => (distant_lux + PI * ambient_cd_m2, 1.0),
    };
    let lux = (lux + towns_lux) * surroundings.outdoors + surroundings.lamps_lux() + surroundings.glows_lux();
    DAYLIGHT_LUX / PI * libm::powf((lux + STARLIGHT_LUX) / DAYLIGHT_LUX, ADAPTATION) * headroom
}
