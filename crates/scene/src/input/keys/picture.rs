//! The keys of the image, the camera and the look.

use std::path::PathBuf;

use glam::DVec3;
use welkin_core::color::{Rgb, Space};
use welkin_formats::exr::Compression;
use welkin_frame::film::Layer;
use welkin_frame::{Denoiser, Quality};
use welkin_optics::camera::{Below, Filter, Projection};

use super::{FAR_M, MAX_SEED};
use crate::input::key::Kind;
use crate::input::key_type::{ClockTime, choice, section};
use crate::input::{Instant, KeySlot, KeyType};

section!(Render {
    /// Width and height in pixels.
    size: [u32; 2] = "[1920, 1080]", range(1.0, 32_768.0);
    /// `reference` is unbiased, `production` is the same picture sooner, and `draft` is a quick look.
    quality: Quality = "production";
    /// Exactly this many samples for each pixel. Left out, the quality decides.
    samples: Option<u32>, range(1.0, 1_048_576.0);
    /// The relative noise of a pixel, before denoising, at which `production` stops adding samples.
    /// Left out, it grows with the size, from 0.018 up to 150×85 to 0.1 from 1920×1080.
    noise: Option<f32>, range(0.002, 0.5);
    /// `builtin` gives the same bits everywhere, and does nothing at `reference`. `oidn` is Open Image Denoise.
    denoiser: Denoiser = "builtin";
    /// Changes the noise, and never the clouds' shapes.
    seed: u32 = "0", range(0.0, MAX_SEED);
    /// The pixel filter: `film` is a tent two pixels wide, and `box` is one pixel wide.
    filter: Filter = "film";
    /// The bit depth of the EXR's channels. Left out, it is `half`, but `float` for a lat-long and wherever a light
    /// could be too bright for that.
    precision: Option<Precision>;
    /// The AOVs to write beside the beauty.
    layers: Vec<Layer> = "[]";
    /// Gives each of `events.lightning` a layer of its own, from `light_flash_0`.
    flash_layers: bool = "false";
    /// Extra pixels on each side, as a share of the width and of the height. The display window and the view stay.
    overscan: f64 = "0", range(0.0, 0.5), fixed();
    /// A pixel's width over its height: 2 for an anamorphic plate.
    _pixel_aspect: f64 = "1", range(0.25, 4.0), fixed();
    /// What is seen below the horizon. `sky` stretches the lowest sky downward, `mirror` reflects all of it, and
    /// `black` is empty.
    below_horizon: Below = "ground";
    /// Whether the camera sees the sun's disc. Its light is there in any case.
    sun_disc: bool = "true";
    /// Writes the sun's and the moon's direction, size and colour as JSON beside each frame.
    sidecar: bool = "false";
    /// The EXR's colour space. All are linear.
    color_space: Space = "acescg";
    /// The EXR's compression. `dwaa` is lossy for the beauty and the layers of light, and lossless for the others.
    compression: Compression = "zip";
    /// Writes a deep image beside each frame, as `NAME.deep.####.exr`.
    deep: bool = "false";
    /// Puts pictures, movies and the window through OpenColorIO. The EXR stays linear.
    view: Option<View>;
    /// Draws a lat-long from the camera's place. Whatever is placed by a pixel stays where the camera's own view has it.
    hdri: Option<Hdri>;
    /// Where frames go, with `####` for the frame number.
    out: Option<PathBuf>;
});

section!(View {
    /// A `.ocio` or `.ocioz` file, or a built-in name such as `ocio://default`. Left out, it is `$OCIO`.
    config: Option<PathBuf>;
    /// One of the config's displays.
    display: Option<String>;
    /// One of that display's views.
    view: Option<String>;
    /// The config's name for `render.color_space`. Left out, the usual names are tried.
    source: Option<String>;
});

section!(Hdri {
    /// Where the image's centre looks, clockwise from −Z.
    bearing_deg: f64 = "0", bearing(), fixed();
});

section!(Camera {
    /// A `latlong` image is the whole sphere: it is level, and its centre looks along the azimuth.
    projection: Projection = "perspective";
    /// A USD, FBX or glTF file, or a `.chan` track. It gives the pose, and whatever it has of the lens that no key gives.
    file: Option<PathBuf>;
    /// Which camera in `file`, counting from 0.
    index: u32 = "0", range(0.0, 1e6), fixed();
    /// Which animation clips in `file` play, where several drive the camera. Put commas between their names.
    _clip: Option<String>;
    /// How the space and the time of `file` become the shot's.
    import: Import;
    /// Where the camera is. Y is up, and the origin is at sea level.
    position_m: DVec3 = "[0, 2, 0]", range(-FAR_M, FAR_M);
    /// The point at the centre of the image.
    look_at_m: Option<DVec3>, range(-FAR_M, FAR_M), instead_of(&["azimuth_deg", "elevation_deg"]);
    /// Where the camera looks, clockwise from north.
    azimuth_deg: f64 = "0", bearing();
    /// How far up it looks.
    elevation_deg: f64 = "12", range(-90.0, 90.0);
    /// Turns the camera clockwise about its line of sight, as its operator sees it.
    roll_deg: f64 = "0", range(-36_000.0, 36_000.0);
    /// The horizontal field of view. Only a fisheye's may pass 179. Left out, it is the camera file's, or else 60.
    fov_x_deg: Option<f64>, range(0.01, 360.0);
    /// The width of an orthographic view.
    width_m: f64 = "100", range(0.001, 1e7);
    /// Gives the field of view, with `sensor_width_mm`.
    focal_length_mm: Option<f64>, range(1.0, 10_000.0), instead_of(&["fov_x_deg"]);
    /// The width of the film back.
    sensor_width_mm: f64 = "36", range(1.0, 200.0);
    /// Fits the film back to the image by its height.
    sensor_height_mm: Option<f64>, range(1.0, 200.0), instead_of(&["sensor_width_mm"]);
    /// Slides the film back, so that the view moves right with no change of perspective.
    shift_x_mm: f64 = "0", range(-200.0, 200.0), fixed();
    /// Slides the film back, so that the view moves up with no change of perspective.
    shift_y_mm: f64 = "0", range(-200.0, 200.0), fixed();
    /// Gives depth of field, and leaves the exposure alone. Left out, it is the camera file's, or else all is sharp.
    f_stop: Option<f64>, range(0.5, 128.0);
    /// The focus distance, with `f_stop`. Left out, it is the camera file's, or the distance to `look_at_m`, or else
    /// infinite.
    focus_m: Option<f64>, range(0.05, FAR_M);
    /// How long the shutter is open, centred on the frame: 360 is the whole frame, and 0 has no motion blur.
    shutter_deg: f64 = "180", range(0.0, 360.0);
    /// The exposure value at ISO 100: about 15 in sunshine. Left out, it is metered.
    ev100: Option<f32>, range(-20.0, 40.0);
    /// Stops by which the picture is made brighter, whether metered or not.
    exposure_compensation_ev: f32 = "0", range(-20.0, 20.0);
    /// Limits on the metered exposure, before compensation.
    metering: Metering;
    /// Drops and frost on the front of the lens. They are absent unless given, and have the layer `lens`.
    lens: Lens;
});

section!(Lens {
    /// Raindrops on the lens, from none to as many as driving rain leaves.
    drops: f32 = "0", range(0.0, 1.0);
    /// How far frost has crept in from the edges. At 1 it covers the picture.
    frost: f32 = "0", range(0.0, 1.0);
    /// Multiplies the size of the drops and the crystals.
    size: f32 = "1", range(0.1, 10.0), fixed();
    /// Chooses their places.
    seed: u32 = "1", range(0.0, MAX_SEED), fixed();
    /// If false, the beauty stays clean, and the drops and the frost are only in the layer `lens`.
    in_beauty: bool = "true";
});

section!(Import {
    /// A `.chan` file's order, from the axis that is applied first. `zxy` is Nuke's default, and `xyz` Maya's and
    /// Blender's.
    rotation_order: RotationOrder = "zxy";
    /// The size of the file's unit: 0.01 if it is in centimetres.
    unit_m: f64 = "1", range(1e-6, 1e6), fixed();
    /// The bearing of the file's −Z, clockwise from the world's.
    heading_deg: f64 = "0", bearing(), fixed();
    /// Where the file's origin is.
    origin_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M), fixed();
    /// Whether the rows of a `.chan` file start with a frame. If not, they start with the shot. Left out, the rows tell.
    _frame_column: Option<bool>;
    /// Added to the frame number to give the file's. If it is given, a glTF file's time counts from the shot's first frame.
    frame_offset: i32 = "0", range(-2e8, 2e8), fixed();
});

section!(Metering {
    /// The lowest exposure value that the meter may choose. A higher value keeps the night darker.
    min_ev100: f32 = "-40", range(-40.0, 40.0);
    /// The highest exposure value that the meter may choose. A lower value lets the day burn out.
    max_ev100: f32 = "40", range(-40.0, 40.0);
});

section!(Look {
    /// Multiplies the finished picture.
    intensity: f32 = "1", range(0.0, 1000.0);
    /// 0 is grey.
    saturation: f32 = "1", range(0.0, 4.0);
    /// Contrast about middle grey, as the slope of log luminance: 1 changes nothing.
    contrast: f32 = "1", range(0.1, 4.0);
    /// The colour temperature of the light that is made white, so a low one turns the picture blue.
    white_balance_k: Option<f32>, range(2000.0, 25_000.0);
    /// A glow around what is bright, in the colour of its source.
    bloom: Option<Bloom>;
    /// Changes the light that clouds and ground get from the sky, but not the sky that the camera sees.
    sky_light: SkyLight;
    /// The sky's colours through the day, in any order, in place of the `atmosphere`.
    sky: Vec<SkyStop> = "[]", at_most(64);
});

section!(Bloom {
    /// The share of the light above the threshold that is spread.
    strength: f32 = "0.05", range(0.0, 1.0);
    /// How far it reaches, as a share of the image's width.
    size: f32 = "0.08", range(0.001, 1.0);
    /// The pixel value, after exposure, below which nothing is spread. 1 is white.
    threshold: f32 = "0", range(0.0, 10_000.0);
});

section!(SkyLight {
    /// Multiplies the light.
    strength: f32 = "1", range(0.0, 100.0);
    /// Multiplies its colour.
    tint: Rgb = "1", range(0.0, 10.0);
});

section!(SkyStop {
    /// When the sky has exactly these colours.
    time_of_day: ClockTime = "\"12:00\"", range(0.0, 2400.0), fixed();
    /// The sky's colour straight up.
    zenith: Rgb = "[0.2, 0.35, 0.8]", range(0.0, 100.0);
    /// The sky's colour all round the horizon.
    horizon: Rgb = "[0.8, 0.9, 1]", range(0.0, 100.0);
    /// A colour that is added around the sun.
    glow: Rgb = "0", range(0.0, 100.0);
    /// Multiplies `sun.tint`.
    sun_tint: Rgb = "1", range(0.0, 10.0);
    /// The brightness of a colour of 1: about 8000 by day, 100 at sunset and 0.002 under a full moon.
    luminance_cd_m2: f64 = "8000", range(1e-6, 1e7);
});

/// Of the channels of a written frame.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Precision {
    Half,
    Float,
}

#[derive(Clone, Copy)]
pub enum RotationOrder {
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
}

const LAYER_NAMES: [&str; Layer::CHOICES.len()] = {
    let (mut names, mut at) = ([""; Layer::CHOICES.len()], 0);
    while at < names.len() {
        names[at] = Layer::CHOICES[at].1;
        at += 1;
    }
    names
};

impl KeyType for Layer {
    const KIND: Kind = Kind::Choice(&LAYER_NAMES);

    fn read(slot: &KeySlot, instant: Instant) -> Self {
        Self::CHOICES[slot.number(0, instant) as usize].0
    }
}

choice!(Quality { "draft" => Draft, "production" => Production, "reference" => Reference });
choice!(Denoiser { "builtin" => Builtin, "oidn" => Oidn, "none" => None });
choice!(Filter { "film" => Film, "box" => Box });
choice!(Precision { "half" => Half, "float" => Float });
choice!(Projection { "perspective" => Perspective, "latlong" => Latlong, "orthographic" => Orthographic, "fisheye" => Fisheye });
choice!(Below { "ground" => Ground, "sky" => Sky, "mirror" => Mirror, "black" => Black });
choice!(Space { "acescg" => AcesCg, "aces2065-1" => Aces2065, "rec709" => Rec709 });
choice!(Compression { "zip" => Zip, "piz" => Piz, "dwaa" => Dwaa });
choice!(RotationOrder { "xyz" => Xyz, "xzy" => Xzy, "yxz" => Yxz, "yzx" => Yzx, "zxy" => Zxy, "zyx" => Zyx });
