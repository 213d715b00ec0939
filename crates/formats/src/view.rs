//! The view transform: scene-linear ACEScg to sRGB code values, with the look of a good camera's JPEG.
//!
//! A curve on each channel gives film's rich mid-tones and pale highlights, but turns bright orange yellow and bright
//! blue cyan. Here only the largest and smallest channels take the curve, and the third is placed between them so that
//! the hue stays. Hue is measured on sRGB code values, where its lines are nearly straight to the eye: held in linear
//! light, orange would fade through salmon and blue through violet (the Abney effect).

use glam::Vec3;
use welkin_core::color::{Rgb, SRGB_FROM_ACES_CG};

/// The sun and a little sky on a clear afternoon. It is shown as white, as by a camera's daylight setting. A cooler white would
/// leave the bases of clouds olive, as they mix that sun with light from green land.
const DAYLIGHT: Vec3 = Vec3::new(1.08, 0.985, 0.915);

/// The scene value of a grey card, on which the curve pivots.
const SCENE_GREY: f32 = 0.18;
/// In linear light. It is code value 121 of 255.
const DISPLAY_GREY: f32 = 0.19;
/// The curve's slope in the shadows, on log-log axes.
const CONTRAST: f32 = 1.6;
/// How late and how sharply it bends toward white. 1 is the Naka-Rushton curve.
const SHOULDER: f32 = 1.2;
/// The scene value that reaches the display's white.
const SCENE_WHITE: f32 = 16.0;

/// Saturation is 1 − min / max, which is 1 on the edge of the sRGB gamut. Below this it is left alone.
const SATURATION_KNEE: f32 = 0.85;
/// Short of 1, so that every colour holds some of each primary and turns white once it is bright enough.
const SATURATION_LIMIT: f32 = 0.99;

/// Each code value is in 0..=1.
pub fn srgb_from_scene(scene: Rgb) -> [f32; 3] {
    // The bound is far past white, and keeps the matrix from overflowing.
    let linear = SRGB_FROM_ACES_CG * (Vec3::from(scene).clamp(Vec3::splat(-1e30), Vec3::splat(1e30)) / DAYLIGHT);
    let peak = linear.max_element();
    if peak < f32::MIN_POSITIVE {
        return [0.0; 3];
    }
    let ratios = into_gamut(linear / peak);
    let least = ratios.min_element();
    let (low, high) = (encode(tone(least * peak)), encode(tone(peak)));
    let floor = encode(least);
    let span = (1.0 - floor).max(f32::EPSILON);
    ratios.to_array().map(|ratio| low + (high - low) * ((encode(ratio) - floor) / span).clamp(0.0, 1.0))
}

/// Draws a colour whose largest channel is 1 straight toward white, smoothly, until no channel is negative.
fn into_gamut(ratios: Vec3) -> Vec3 {
    let saturation = 1.0 - ratios.min_element();
    if saturation <= SATURATION_KNEE {
        return ratios;
    }
    let room = SATURATION_LIMIT - SATURATION_KNEE;
    let compressed = SATURATION_KNEE + room * libm::tanhf((saturation - SATURATION_KNEE) / room);
    Vec3::ONE - (Vec3::ONE - ratios) * (compressed / saturation)
}

/// A power with a shoulder, which passes through grey and white.
fn tone(scene: f32) -> f32 {
    let power = |scene: f32| libm::powf(scene / SCENE_GREY, CONTRAST * SHOULDER);
    let (x, white, grey) = (power(scene.min(SCENE_WHITE)), power(SCENE_WHITE), libm::powf(DISPLAY_GREY, SHOULDER));
    let knee = white * (1.0 - grey) / (white * grey - 1.0);
    libm::powf(x / (x + knee) * ((white + knee) / white), 1.0 / SHOULDER)
}

/// The sRGB transfer function, IEC 61966-2-1.
fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { (1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUNSET: Vec3 = Vec3::new(1.0, 0.32, 0.07);
    const BLUE_SKY: Vec3 = Vec3::new(0.22, 0.45, 1.0);

    fn shown(linear_srgb: Vec3) -> Vec3 {
        srgb_from_scene((SRGB_FROM_ACES_CG.inverse() * linear_srgb * DAYLIGHT).into()).into()
    }

    fn decoded(code: Vec3) -> Vec3 {
        code.map(|c| if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) })
    }

    /// In Ottosson's Oklab, a model of perceived hue that the transform itself does not use.
    fn hue_deg(rgb: Vec3) -> f32 {
        let cones = [[0.41222, 0.53633, 0.05145], [0.2119, 0.6807, 0.1074], [0.0883, 0.28172, 0.62998]];
        let cones = Vec3::from(cones.map(|row| libm::cbrtf(rgb.dot(row.into()))));
        let (a, b) = (Vec3::new(1.978, -2.42859, 0.45059), Vec3::new(0.0259, 0.78277, -0.80867));
        libm::atan2f(cones.dot(b), cones.dot(a)).to_degrees()
    }

    #[test]
    fn daylight_is_grey_and_meets_its_marks() {
        for (scene, code) in [(0.0, 0.0), (0.02, 19.0), (0.18, 121.0), (0.7, 222.0), (2.0, 250.0), (16.0, 255.0)] {
            let shown = 255.0 * Vec3::from(srgb_from_scene((DAYLIGHT * scene).into()));
            assert!(shown.abs_diff_eq(Vec3::splat(code), 1.0), "{scene} is shown as {shown}");
        }
    }

    #[test]
    fn hues_hold_where_a_curve_on_each_channel_skews_them() {
        for colour in [SUNSET, BLUE_SKY] {
            let worst_deg = |view: &dyn Fn(Vec3) -> Vec3| {
                let skews = [0.1, 0.3, 1.0, 3.0, 10.0].map(|gain| hue_deg(view(gain * colour)) - hue_deg(colour));
                skews.into_iter().map(f32::abs).fold(0.0, f32::max)
            };
            let (ours, per_channel) = (worst_deg(&|c| decoded(shown(c))), worst_deg(&|c| c.map(tone)));
            assert!(ours < 6.0 && per_channel > 15.0, "{colour} turns by {ours}°, against {per_channel}°");
        }
    }

    #[test]
    fn a_blue_sky_keeps_its_saturation() {
        let sky = decoded(shown(0.4 * BLUE_SKY));
        assert!(sky.x / sky.z <= BLUE_SKY.x, "{sky}");
    }

    #[test]
    fn every_colour_brightens_steadily_to_white() {
        for colour in [Vec3::X, Vec3::Y, Vec3::Z, SUNSET, BLUE_SKY, Vec3::new(1.0, 0.5, -0.1)] {
            let mut before = Vec3::ZERO;
            for stop in -140..128 {
                let now = Vec3::from(srgb_from_scene((colour * libm::exp2f(stop as f32)).into()));
                assert!(now.cmpge(before - 1e-6).all() && now.max_element() <= 1.0, "{colour}: {before} then {now}");
                before = now;
            }
            assert!(before.abs_diff_eq(Vec3::ONE, 1e-6), "{colour} ends at {before}");
        }
    }
}
