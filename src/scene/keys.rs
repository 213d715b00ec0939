//! Every key of a scene or a sequence, described once. The doc comments are the help that users read.
//!
//! The type gives the kind, and the end of the name gives the unit. `Option` is a key that may be left to `auto`.
//! A leading underscore marks a key that is read from its slot, before or outside the evaluation of a frame.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::key::{Key, KeyType, Kind, OrNone, Rate, Scale, TimeOfDay, Tracks, choice, section};
use super::slot::Slot;
use super::track::Instant;
use crate::camera::{Filter, Projection};
use crate::cloud::Genus;
use crate::color::Rgb;
use crate::film::LAYERS;
use crate::frame::{Denoiser, Quality};
use crate::volume::fog::FogKind;

/// Far enough for a camera above geostationary orbit.
const FAR_M: f64 = 5e7;
const MAX_SEED: f64 = u32::MAX as f64;
/// About three years.
const MAX_PHASE_S: f64 = 1e8;

section!(Scene {
    /// The version of the file format.
    _version: u32 = "1", range(1.0, 1.0), fixed();
    /// A file to start from, whose keys this one overrides.
    _scene: Option<PathBuf>;
    /// The frames to render, as in `1001-1100x2,1200`. Shot time starts at the lowest.
    frames: Arc<[i32]> = "1";
    /// Frames per second, as in `24`, `23.976` or `24000/1001`.
    fps: Rate = "24", range(0.001, 100_000.0);
    /// The local clock time, or hundredths of an hour: 1775 is `"17:45"`, and 2500 is 01:00 the next day.
    _time_of_day: TimeOfDay = "\"15:30\"", range(0.0, 9_600_000.0);
    /// Seconds of drift and evolution of the clouds, added to those of shot time.
    cloud_phase: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Like `cloud_phase`, but only carries the clouds along the wind.
    _cloud_drift_s: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Like `cloud_phase`, but only makes the clouds grow and dissolve.
    cloud_evolution_s: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// No moon is drawn yet.
    _moon: NotDrawn = "none";
    /// No stars are drawn yet.
    _stars: NotDrawn = "none";
    /// Keyframes for any key that takes a track, by its dotted path.
    _tracks: Tracks;
    /// The image and its files.
    render: Render;
    /// The view and the exposure.
    camera: Camera;
    /// The place and the day, which give the real sun.
    location: Location;
    /// Each key replaces one part of the real sun.
    sun: OrNone<Sun>;
    /// Clear air: Rayleigh scattering, aerosol and ozone.
    atmosphere: OrNone<Atmosphere>;
    /// Light from beyond the air.
    environment: Environment;
    /// A round, Lambertian planet.
    ground: OrNone<Ground>;
    /// The state of the weather.
    weather: Weather;
    /// Layers of cloud to the horizon. A list, even an empty one, replaces the clouds that the weather brings.
    clouds: Option<Vec<Cloud>>, at_most(16);
    /// Fog that lies on the ground.
    fog: Vec<Fog> = "[]", at_most(8);
    /// Boxes, spheres and voxel grids of a medium.
    volumes: Vec<Volume> = "[]", at_most(64);
});

section!(Render {
    /// Width and height in pixels.
    size: [u32; 2] = "[1920, 1080]", range(1.0, 32_768.0);
    /// `reference` is unbiased, `production` is the same picture sooner, and `draft` is for a look.
    quality: Quality = "production";
    /// Exactly this many samples for each pixel. Left out, the quality decides.
    samples: Option<u32>, range(1.0, 1_048_576.0);
    /// The relative noise of a pixel, before denoising, at which `production` stops adding samples.
    /// Left out, it grows with the size, from 0.014 up to 288×162 to 0.1 from 1920×1080.
    noise: Option<f32>, range(0.002, 0.5);
    /// `builtin` gives the same bits everywhere, and does nothing at `reference`. `oidn` is Open Image Denoise.
    denoiser: Denoiser = "builtin";
    /// Changes the noise, and never the clouds' shapes.
    seed: u32 = "0", range(0.0, MAX_SEED);
    /// The pixel filter: `film` is a tent two pixels wide, and `box` is one pixel wide.
    filter: Filter = "film";
    /// Of the EXR's channels. Left out, it is `float` for a lat-long and `half` otherwise.
    precision: Option<Precision>;
    /// Layers to write beside the beauty.
    layers: Vec<Layer> = "[]";
    /// Where frames go, with `####` for the frame number.
    out: Option<PathBuf>;
});

section!(Camera {
    /// A `latlong` image is the whole sphere. It is level, and its centre looks along the azimuth.
    projection: Projection = "perspective";
    /// Y is up, and the origin is at sea level.
    position_m: DVec3 = "[0, 2, 0]", range(-FAR_M, FAR_M);
    /// The point at the centre of the image.
    look_at_m: Option<DVec3>, range(-FAR_M, FAR_M), instead_of(&["azimuth_deg", "elevation_deg"]);
    /// Where the camera looks, clockwise from north.
    azimuth_deg: f64 = "0", bearing();
    /// How far up it looks.
    elevation_deg: f64 = "12", range(-90.0, 90.0);
    /// Turns the camera clockwise about its line of sight, as its operator sees it.
    roll_deg: f64 = "0", range(-36_000.0, 36_000.0);
    /// The horizontal field of view.
    fov_x_deg: f64 = "60", range(0.01, 179.0);
    /// Gives the field of view, with `sensor_width_mm`.
    focal_length_mm: Option<f64>, range(1.0, 10_000.0), instead_of(&["fov_x_deg"]);
    /// The width of the film back.
    sensor_width_mm: f64 = "36", range(1.0, 200.0);
    /// How long the shutter is open, centred on the frame: 360 is the whole frame, and 0 has no motion blur.
    shutter_deg: f64 = "180", range(0.0, 360.0);
    /// The exposure value at ISO 100: about 15 in sunshine. Left out, it is metered.
    ev100: Option<f32>, range(-20.0, 40.0);
    /// Stops by which the picture is made brighter, whether metered or not.
    exposure_compensation_ev: f32 = "0", range(-20.0, 20.0);
});

section!(Location {
    /// North is positive.
    latitude_deg: f64 = "45", range(-90.0, 90.0);
    /// East is positive.
    longitude_deg: f64 = "0", range(-180.0, 180.0);
    /// The local date, year first.
    date: Date = "2025-06-21";
    /// A name such as `Europe/Oslo`, which brings daylight saving, or an offset such as `"-05:00"`.
    time_zone: TimeZone = "UTC";
    /// Turns north clockwise from −Z, seen from above, and with it the sun, the wind and the camera's azimuth.
    north_yaw_deg: f64 = "0", bearing();
});

section!(Sun {
    /// Clockwise from north.
    azimuth_deg: Option<f64>, bearing();
    /// Above the horizon at the origin.
    elevation_deg: Option<f64>, range(-90.0, 90.0);
    /// Above the air. Left out, it is 133,100 at the Earth's mean distance, and follows the date.
    illuminance_lux: Option<f64>, range(0.0, 1e7);
    /// 0 is a parallel beam. Left out, it is about 0.53, and follows the date.
    angular_diameter_deg: Option<f64>, range(0.0, 20.0);
    /// Noise across the beam, which breaks it into rays and dapples the ground. The mean light stays the same.
    pattern: Option<SunPattern>;
});

section!(SunPattern {
    /// At 1 the gaps between rays are black.
    strength: f32 = "1", range(0.0, 1.0);
    /// The width of a ray.
    size_m: f64 = "100", range(0.01, 100_000.0);
    /// Of the clouds' clock, in which it becomes another pattern.
    change_s: f64 = "60", range(0.01, 1e9), fixed();
    /// Chooses the pattern.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

section!(Atmosphere {
    /// Vertical, from sea level, at 550 nm: 0.02 is pristine and 0.5 is hazy.
    aerosol_optical_depth: f32 = "0.08", range(0.0, 5.0);
    /// How fast the aerosol's depth falls with wavelength: 0 for dust, 2 for smoke.
    angstrom_exponent: f32 = "0.8", range(-1.0, 4.0);
    /// The share of the light that the aerosol scatters and does not absorb.
    aerosol_albedo: f32 = "0.9", range(0.0, 1.0);
    /// How strongly the aerosol scatters forward.
    aerosol_g: f32 = "0.7", range(-0.95, 0.95);
    /// The ozone column, which keeps twilight blue.
    ozone_du: f32 = "300", range(0.0, 1000.0);
});

section!(Environment {
    /// A uniform white sky.
    luminance_cd_m2: f32 = "0", range(0.0, 1e7);
});

section!(Ground {
    /// The share of the light that it reflects.
    albedo: Rgb = "[0.052, 0.06, 0.038]", range(0.0, 1.0);
    /// Of the surface, above sea level.
    altitude_m: f64 = "0", range(-500.0, 9000.0);
});

section!(Weather {
    /// 0 is clear, 0.2 fair cumulus, 0.4 overcast, 0.6 nimbostratus and 1 cumulonimbus.
    intensity: f64 = "0", range(0.0, 1.0);
    /// Of the air at the ground. Only `probe` shows it so far.
    temperature_c: f64 = "15", range(-90.0, 60.0);
    /// What carries the clouds.
    wind: Wind;
});

section!(Wind {
    /// The default is a light breeze.
    speed_m_s: f64 = "3", range(0.0, 150.0);
    /// Where it blows from, clockwise from north.
    from_deg: f64 = "270", bearing();
});

section!(Cloud {
    /// The genus, or `flat` for a cheap layer with no depth.
    r#type: Genus = "cumulus";
    /// The share of the ground that has this cloud straight above it. Left out, this and the next two suit the genus.
    coverage: Option<f32>, range(0.0, 1.0);
    /// The altitude of the bases.
    base_m: Option<f32>, range(0.0, 20_000.0);
    /// From the bases to the tallest tops. Cumulus is humilis at 600 and congestus at 4000.
    thickness_m: Option<f32>, range(20.0, 16_000.0);
    /// Multiplies the widths of the clouds and of their billows.
    scale: f32 = "1", range(0.2, 5.0);
    /// Multiplies the genus's extinction.
    density: f32 = "1", range(0.0, 10.0);
    /// Multiplies the depth of the small billows and wisps: 0 is smooth.
    detail: f32 = "1", range(0.0, 2.0);
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// The layer's own wind. A key that is left out follows `weather.wind`.
    _wind: LayerWind;
    /// Moves the layer, with all that is placed in it.
    offset_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// Turns the layer and all that is placed in it, clockwise from above, before the offset.
    rotation_deg: f64 = "0", bearing();
    /// Multiplies the colour that the camera sees.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Of its shadow on the ground, the air and other layers. It always shadows itself in full.
    shadow_strength: f32 = "1", range(0.0, 1.0);
    /// Single clouds of cumulus or cumulonimbus. With a coverage of 0 they are the only ones.
    heroes: Vec<Hero> = "[]", at_most(256);
    /// Places where clouds evaporate as they drift in. Heroes do not.
    clearings: Vec<Clearing> = "[]", at_most(256);
    /// A painted plan that multiplies the coverage: black is clear. Its edge pixels carry on to the horizon.
    coverage_map: Option<Plan>;
    /// More cloud toward one bearing, and less away from it.
    toward: Option<Toward>;
    /// For `flat`: a plan of the opacity, which stands still and replaces the noise.
    image: Option<Plan>;
});

section!(Hero {
    /// Of the middle of its base on the first frame. It drifts from there with the layer.
    position_m: DVec2 = "[0, -8000]", range(-FAR_M, FAR_M);
    /// Of its base when it is grown. Left out, it is 1.3 times the height.
    width_m: Option<f32>, range(200.0, 40_000.0);
    /// From its base to its top when it is grown. Left out, it is the layer's thickness.
    height_m: Option<f32>, range(100.0, 16_000.0);
    /// It is born at 0, grown at 0.45, fading from 0.7 and gone at 1. Only a track changes it.
    age: f32 = "0.55", range(0.0, 1.0);
    /// Chooses its towers.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

section!(Clearing {
    /// On the ground below it.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// Within which the coverage is 0.
    radius_m: f32 = "3000", range(1.0, 1e6);
    /// Beyond the radius, over which the clouds come back. Left out, it is half the radius.
    softness_m: Option<f32>, range(1.0, 1e6);
});

section!(Plan {
    /// A grey image, as seen from above with its top toward −Z.
    file: Option<PathBuf>;
    /// On the ground below its middle.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// Its height follows from its shape.
    width_m: f64 = "40000", range(1.0, 1e7);
});

section!(Toward {
    /// Clockwise from north.
    bearing_deg: f64 = "0", bearing();
    /// At 1 the coverage doubles on one side and falls to 0 on the other.
    amount: f32 = "1", range(0.0, 1.0);
    /// From the origin, to where the change is complete.
    distance_m: f32 = "10000", range(1.0, 1e6);
});

section!(Fog {
    /// `height` thins smoothly upward, `valley` fills to a billowing top, and `dry_ice` rolls over the floor.
    r#type: FogKind = "height";
    /// Where it is densest. Left out, it is 1500 for `height`, 100 for `valley` and 0.35 for `dry_ice`.
    visibility_m: Option<f32>, range(0.05, 1e6);
    /// From the ground to its top, or to where `height` fog has thinned to 37%. Left out, it is 80, 120 or 0.3.
    depth_m: Option<f32>, range(0.02, 2000.0);
    /// Multiplies the width of its billows.
    scale: f32 = "1", range(0.2, 5.0);
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// Of `weather.wind`, that carries it. Left out, it is 0.3 for `valley` and 0.05 for `dry_ice`.
    wind_share: Option<f64>, range(0.0, 1.0), fixed();
    /// Multiplies the colour that the camera sees.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Keeps it to a round pool. Left out, it reaches to the horizon.
    patch: Option<Patch>;
});

section!(Patch {
    /// On the ground.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// At which it has thinned almost to nothing.
    radius_m: f32 = "5", range(0.1, 1e6);
});

section!(LayerWind {
    /// At the layer's height.
    speed_m_s: Option<f64>, range(0.0, 150.0);
    /// Where it blows from, clockwise from north.
    from_deg: Option<f64>, bearing();
});

section!(Volume {
    /// A `.vdb` or `.vol` grid, which starts where its file puts it. `####` in the name is the frame number.
    file: Option<PathBuf>;
    /// Which of a `.vdb` file's grids to draw. Left out, it is `density`, or else the only float grid.
    grid: Option<String>;
    /// Added to the frame number to give the number in `file`.
    frame_offset: i32 = "0", range(-2e8, 2e8);
    /// First, stretches the file's space about its origin.
    scale: Scale = "1", range(0.001, 100_000.0);
    /// Then turns it about X, Y and Z, in that order and by the right-hand rule. `[-90, 0, 0]` stands a Z-up file up.
    rotation_deg: DVec3 = "[0, 0, 0]", range(-36_000.0, 36_000.0);
    /// Last, moves its origin to here.
    position_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M);
    /// A box, by its lowest and its highest corner.
    box_m: Option<[DVec3; 2]>, range(-FAR_M, FAR_M), instead_of(&["file"]);
    /// A sphere.
    sphere: Option<Sphere>, instead_of(&["file", "box_m"]);
    /// In a box or a sphere, or where a grid's value is 1.
    extinction_per_m: f32 = "0.05", range(0.0, 100.0);
    /// The share of the light that is scattered and not absorbed.
    albedo: Rgb = "1", range(0.0, 1.0);
    /// The Henyey-Greenstein asymmetry: positive scatters forward.
    g: f32 = "0.85", range(-0.95, 0.95);
    /// The luminance that each unit of optical depth adds. An opaque volume with an albedo of 0 looks this bright.
    emission_cd_m2: Rgb = "0", range(0.0, 1e9);
    /// The depth inside a box or a sphere over which the density rises.
    softness_m: f32 = "0", range(0.0, 1e6);
    /// Eats into a box or a sphere, and most into its soft edge.
    noise: Option<VolumeNoise>;
});

section!(Sphere {
    /// Y is up, and the origin is at sea level.
    centre_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M);
    /// To where the density is 0.
    radius_m: f64 = "10", range(0.01, 1e6);
});

section!(VolumeNoise {
    /// At 1 it eats holes right through.
    amount: f32 = "0.8", range(0.0, 1.0);
    /// Of a billow. Left out, it is a quarter of the volume's least width.
    size_m: Option<f32>, range(0.01, 1e6);
    /// How fast the billows climb, on the clouds' clock.
    rise_m_s: f64 = "0.3", range(-100.0, 100.0), fixed();
    /// Chooses the billows.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

/// Of the channels of a written frame.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Precision {
    Half,
    Float,
}

#[derive(Clone, Copy)]
pub enum NotDrawn {
    None,
}

pub struct Layer(pub &'static str);

impl KeyType for Layer {
    const KIND: Kind = Kind::Choice(LAYERS);

    fn read(slot: &Slot, instant: Instant) -> Self {
        Self(LAYERS[slot.number(0, instant) as usize])
    }
}

choice!(Quality { "draft" => Draft, "production" => Production, "reference" => Reference });
choice!(Denoiser { "builtin" => Builtin, "oidn" => Oidn, "none" => None });
choice!(Filter { "film" => Film, "box" => Box });
choice!(Precision { "half" => Half, "float" => Float });
choice!(Projection { "perspective" => Perspective, "latlong" => Latlong });
choice!(Genus {
    "cumulus" => Cumulus, "cumulonimbus" => Cumulonimbus, "stratus" => Stratus, "stratocumulus" => Stratocumulus,
    "nimbostratus" => Nimbostratus, "altocumulus" => Altocumulus, "altostratus" => Altostratus, "cirrus" => Cirrus,
    "cirrostratus" => Cirrostratus, "cirrocumulus" => Cirrocumulus, "flat" => Flat,
});
choice!(FogKind { "height" => Height, "valley" => Valley, "dry_ice" => DryIce });
choice!(NotDrawn { "none" => None });

/// A whole file, as a key.
pub(super) const ROOT: Key = Key::new::<Scene>("", "A Welkin scene or sequence.");
