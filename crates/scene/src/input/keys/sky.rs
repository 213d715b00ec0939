//! The keys of the lights and of the air.

use std::path::PathBuf;

use glam::DVec2;
use welkin_core::color::Rgb;
use welkin_formats::raster::space::ImageSpace;

use super::{FAR_M, MAX_PHASE_S, MAX_SEED};
use crate::input::key_type::section;

section!(Sun {
    /// Clockwise from north.
    azimuth_deg: Option<f64>, bearing();
    /// Above the horizon at the origin.
    elevation_deg: Option<f64>, range(-90.0, 90.0);
    /// Puts it where the camera sees it on one frame.
    _pixel: Option<Pixel>, instead_of(&["azimuth_deg", "elevation_deg"]);
    /// Its light above the air. Left out, it is 133,100 at the Earth's mean distance, and follows the date.
    illuminance_lux: Option<f64>, range(0.0, 1e7);
    /// 0 is a parallel beam, with no disc. Left out, it is about 0.53, and follows the date.
    angular_diameter_deg: Option<f64>, range(0.0, 20.0);
    /// Multiplies its light and its disc.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Noise across the beam, which breaks it into rays and dapples the ground. The mean light stays the same.
    pattern: Option<SunPattern>;
});

section!(Pixel {
    /// The frame on which the pixel was read. Left out, it is the first.
    frame: Option<i32>, range(-1e8, 1e8), fixed();
    /// Pixels from the image's left edge. It may lie outside.
    x: f32 = "0", range(-1e6, 1e6), fixed();
    /// Pixels down from the image's top edge.
    y: f32 = "0", range(-1e6, 1e6), fixed();
    /// The size of the image that `x` and `y` were read from. Left out, it is the files' `render.size`, whatever the
    /// flags say.
    size: Option<[u32; 2]>, range(1.0, 32_768.0);
});

section!(SunPattern {
    /// At 1 the gaps between rays are black.
    strength: f32 = "1", range(0.0, 1.0);
    /// The width of a ray.
    size_m: f64 = "100", range(0.01, 100_000.0);
    /// The seconds of the clouds' evolution in which it becomes another pattern.
    change_s: f64 = "60", range(0.01, 1e9), fixed();
    /// Chooses the pattern.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

section!(Moon {
    /// Clockwise from north.
    azimuth_deg: Option<f64>, bearing();
    /// Above the horizon at the origin.
    elevation_deg: Option<f64>, range(-90.0, 90.0);
    /// Puts it where the camera sees it on one frame.
    _pixel: Option<Pixel>, instead_of(&["azimuth_deg", "elevation_deg"]);
    /// Its phase: 0 is new, 7.38 the first quarter and 14.77 full. It repeats every 29.53.
    age_days: Option<f64>, range(-1e6, 1e6);
    /// Multiplies the width of the disc, and leaves its light on the scene alone.
    size: f64 = "1", range(0.1, 100.0);
    /// Turns its face and its lit side clockwise.
    roll_deg: f64 = "0", range(-36_000.0, 36_000.0);
    /// Multiplies the colour of its light and its disc.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Multiplies its light and its disc.
    brightness: f32 = "1", range(0.0, 1e6);
    /// Multiplies the disc alone. About 0.0001 shows the face of a full moon in a night exposure.
    disc_brightness: f32 = "1", range(0.0, 1000.0);
    /// Multiplies the Earth's light on its dark side.
    earthshine: f32 = "1", range(0.0, 10_000.0);
    /// A lat-long image of its surface, with north at the top and the near side in the middle.
    texture: Option<PathBuf>;
    /// The colour space of `texture`: `srgb` and `display_p3` are encoded, and the rest are linear. Left out, it is
    /// read from the file.
    color_space: Option<ImageSpace>;
});

section!(Stars {
    /// Multiplies the stars and the Milky Way, or the map.
    brightness: f32 = "1", range(0.0, 1e6);
    /// Multiplies their colour.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Multiplies the Milky Way alone.
    milky_way: f32 = "1", range(0.0, 1000.0);
    /// Multiplies their turning since the first frame. They turn only if the time of day moves.
    speed: f64 = "1", range(-1e5, 1e5), fixed();
    /// Draws trails as if the sky turned for this much longer while the shutter is open.
    trail_s: f64 = "0", range(0.0, 86_400.0);
    /// A lat-long map instead of the stars and the Milky Way. North is at the top, and right ascension is 0 in the
    /// middle and grows to the left.
    file: Option<PathBuf>;
    /// The colour space of `file`: `srgb` and `display_p3` are encoded, and the rest are linear. Left out, it is read
    /// from the file.
    color_space: Option<ImageSpace>;
    /// The brightness of a pixel of 1 in `file`. Left out, it is an EXR's `whiteLuminance`, or else 0.01.
    luminance_cd_m2: Option<f32>, range(0.0, 1e7);
});

section!(Aurora {
    /// 1 is the brightest class, which lights the ground as a full moon does. 0 is no aurora.
    intensity: f32 = "0.7", range(0.0, 1.0);
    /// 0 is quiet arcs, and 1 a storm of folds and rays.
    activity: f32 = "0.5", range(0.0, 1.0);
    /// Toward the magnetic pole, clockwise from north. The arcs run across it. Left out, it is toward the nearer pole.
    bearing_deg: Option<f64>, bearing();
    /// How far off the main arc is, over the ground along `bearing_deg`. 0 is overhead, and negative is behind.
    distance_m: f64 = "150000", range(-5e6, 5e6);
    /// The angle of the rays from the horizontal, which is the dip of the magnetic field: 90 is upright.
    dip_deg: f32 = "77", range(60.0, 90.0);
    /// Seconds of its motion in each second of the shot.
    _speed: f64 = "1", range(-10_000.0, 10_000.0);
    /// Seconds of its motion, added to those that `speed` brings.
    phase_s: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// Multiplies the green body of the curtains, from oxygen at 558 nm.
    green: f32 = "1", range(0.0, 100.0);
    /// Multiplies the red high above the curtains, from oxygen at 630 nm.
    red: f32 = "1", range(0.0, 100.0);
    /// Multiplies the violet, from nitrogen at 428 nm.
    violet: f32 = "1", range(0.0, 100.0);
    /// Multiplies the pink of the lower hem, from nitrogen.
    pink: f32 = "1", range(0.0, 100.0);
    /// Multiplies all of its light.
    tint: Rgb = "1", range(0.0, 10.0);
});

section!(Town {
    /// Its middle, as x and z.
    centre_m: DVec2 = "[0, -10000]", range(-FAR_M, FAR_M);
    /// Its light fades from the middle out to about here.
    radius_m: f32 = "3000", range(10.0, 1e5);
    /// The brightness of its middle from above, averaged over roofs and streets.
    luminance_cd_m2: f32 = "0.3", range(0.0, 10_000.0);
    /// The colour of its lamps, which leaves the luminance alone. The default is sodium mixed with white LEDs.
    tint: Rgb = "[1, 0.66, 0.3]", range(0.0, 10.0);
});

section!(Atmosphere {
    /// The amount of haze: 0.02 is pristine and 0.5 is hazy. It is the vertical optical depth from sea level, at 550
    /// nm.
    aerosol_optical_depth: f32 = "0.08", range(0.0, 5.0);
    /// How much more the haze scatters blue than red: 0 for dust, 2 for smoke.
    angstrom_exponent: f32 = "0.8", range(-1.0, 4.0);
    /// The share of the light that the haze scatters and does not absorb.
    aerosol_albedo: f32 = "0.9", range(0.0, 1.0);
    /// How strongly the haze scatters forward, which gathers its glow around the sun.
    aerosol_g: f32 = "0.7", range(-0.95, 0.95);
    /// The ozone column, which keeps twilight blue.
    ozone_du: f32 = "300", range(0.0, 1000.0);
    /// Multiplies the bending of light, which lifts and flattens a low sun.
    refraction: f32 = "1", range(0.0, 2.0);
    /// Multiplies the upper air's own faint light.
    airglow: f32 = "1", range(0.0, 1000.0);
});

section!(Environment {
    /// The brightness of a uniform white sky, which is black if left out. With `file` it is that of a pixel of 1, and
    /// left out it is an EXR's `whiteLuminance`, or else 10,000.
    luminance_cd_m2: Option<f32>, range(0.0, 1e7);
    /// A lat-long image, best an EXR or a Radiance HDR. Its centre looks north, and azimuth grows to the right.
    file: Option<PathBuf>;
    /// The colour space of `file`: `srgb` and `display_p3` are encoded, and the rest are linear. Left out, it is read
    /// from the file.
    color_space: Option<ImageSpace>;
    /// Turns the map clockwise, seen from above.
    rotation_deg: f64 = "0", bearing();
    /// If false, the map lights the scene and the camera does not see it.
    visible: bool = "true";
});
