//! The keys that direct a layer of cloud.

use std::path::PathBuf;

use glam::DVec2;
use welkin_core::color::Rgb;

use super::{CarriedView, FAR_M, MAX_SEED, Pixel};
use crate::input::key_type::{Line, choice, section};

#[derive(Clone, Copy, PartialEq)]
pub enum HeroKind {
    Usual,
    Supercell,
    SquallLine,
    Cap,
    Banner,
    LeeWaves,
}

impl HeroKind {
    pub fn is_on_peak(self) -> bool {
        matches!(self, Self::Cap | Self::Banner | Self::LeeWaves)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Sun,
    Moon,
}

section!(Hero {
    /// `usual` follows the layer's genus and species. `supercell` and `squall_line` need a cumulonimbus layer. `cap`,
    /// `banner` and `lee_waves` stay at the nearest summit of the terrain.
    form: HeroKind = "usual";
    /// The middle of its base on the first frame, as x and z. It drifts from there with the layer.
    position_m: DVec2 = "[0, -8000]", range(-FAR_M, FAR_M);
    /// Whether `position_m` is under the cloud's middle instead of its base's, as it is with `pixel`. The two differ if
    /// it leans.
    centred: bool = "false";
    /// Places it by the pixel at which its middle, or its summit, is seen on one frame.
    pixel: Option<Pixel>, instead_of(&["position_m"]);
    /// Its distance from the camera, with `pixel`. It is raised or lowered to suit. Left out, it is as far off as puts
    /// its base on the layer's.
    distance_m: Option<f64>, range(100.0, 400_000.0), fixed();
    /// The width of its base when it is grown, or the length of a squall line. Left out, it suits the height.
    width_m: Option<f32>, range(200.0, 100_000.0);
    /// Its width in pixels, as seen at `pixel`.
    width_px: Option<f32>, range(1.0, 1e5), fixed(), instead_of(&["width_m"]);
    /// From its base to its top when it is grown. Left out, it is the layer's thickness, or suits `width_px`.
    height_m: Option<f32>, range(100.0, 16_000.0);
    /// Its height in pixels, as seen at `pixel`.
    height_px: Option<f32>, range(1.0, 1e5), fixed(), instead_of(&["height_m"]);
    /// Lifts its base above the layer's, or above its summit.
    raise_m: f32 = "0", range(-10_000.0, 20_000.0);
    /// Multiplies its length along the wind.
    stretch: f32 = "1", range(0.25, 4.0);
    /// How far it leans downwind from upright. Left out, it follows the layer's `shear`, and a mesh is upright.
    lean_deg: Option<f32>, range(-60.0, 60.0);
    /// Turns it, with its stretch and its lean, clockwise from above.
    rotation_deg: f64 = "0", bearing();
    /// It is born at 0, grown at 0.45, fading from 0.7 and gone at 1. Only a track changes it.
    age: f32 = "0.55", range(0.0, 1.0);
    /// Chooses its shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// A model, a level set or a fog grid whose shape it takes. It keeps its proportions, within its width and its height.
    mesh: Option<PathBuf>;
    /// How closely it holds the shape of `mesh`. At 0 its billows are a quarter of its length, and at 1 a thirtieth.
    fidelity: f32 = "0.4", range(0.0, 1.0);
    /// How far mammatus pouches hang from a storm's anvil.
    mamma: f32 = "0.7", range(0.0, 1.0);
    /// A supercell's funnel comes this share of the way to the ground.
    tornado: f32 = "0", range(0.0, 1.0);
    /// The shape, the age and the dust of the `tornado`.
    funnel: Funnel;
});

section!(Funnel {
    /// Its width halfway up, when it is mature: 40 is a rope, 300 a cone and 1500 a wedge.
    width_m: f32 = "260", range(10.0, 4000.0);
    /// It touches down at 0.25, ropes out from 0.65 and is gone at 1. Only a track changes it.
    age: f32 = "0.5", range(0.0, 1.0);
    /// Where it meets the ground, as x and z from the point under the wall cloud. A track gives it a path of its own.
    foot_m: DVec2 = "[0, 0]", range(-5000.0, 5000.0);
    /// Multiplies the dust around its foot.
    debris: f32 = "1", range(0.0, 4.0);
    /// The colour of that dust where it is thick.
    debris_color: Rgb = "[0.17, 0.135, 0.1]", range(0.0, 1.0);
});

section!(Gap {
    /// The gap follows the sun or the moon through the shot.
    toward: Body = "sun";
    /// Aims the gap where a pixel looks on one frame, and keeps that direction.
    pixel: Option<Pixel>, instead_of(&["toward"]);
    /// Aims the gap at a bearing, clockwise from north.
    azimuth_deg: Option<f64>, bearing(), instead_of(&["toward", "pixel"]);
    /// Its angle above the horizon, with `azimuth_deg`.
    elevation_deg: f64 = "20", range(-90.0, 90.0), instead_of(&["toward", "pixel"]);
    /// The angle from its middle within which the sky is clear. At 0 it has closed.
    radius_deg: f64 = "4", range(0.0, 60.0);
});

section!(FrameMask {
    /// A grey image, which is stretched over the frame.
    file: Option<PathBuf>;
    /// Brush strokes over `file`, or over mid grey. The preview's brushes write them.
    strokes: Vec<MaskStroke> = "[]", at_most(256);
    /// The frame that it was painted over. The clouds drift and change from there. Left out, it is the first.
    frame: Option<i32>, range(-1e8, 1e8), fixed();
    /// The view of that frame, if it was in an earlier shot. `welkin export state` writes it.
    carried: Option<CarriedView>, instead_of(&["frame"]);
});

section!(MaskStroke {
    /// The brush's path, from [0, 0] at the frame's top left to [1, 1] at its bottom right.
    points: Line = "[[0.5, 0.5]]", range(-1.0, 2.0);
    /// The brush's radius, as a share of the frame's width.
    radius: f32 = "0.05", range(0.001, 1.0), fixed();
    /// 1 is cloud, 0 is clear, and 0.5 rubs out what was painted.
    grey: f32 = "1", range(0.0, 1.0), fixed();
});

section!(PlanStroke {
    /// The brush's path over the ground, as x and z.
    points_m: Line = "[[0, -8000]]", range(-FAR_M, FAR_M);
    /// The brush's radius. Its edge is soft.
    radius_m: f32 = "2000", range(1.0, 1e6);
    /// The coverage that it paints.
    coverage: f32 = "0.8", range(0.0, 1.0);
});

section!(Clearing {
    /// Its middle, as x and z.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// The radius within which the coverage is 0.
    radius_m: f32 = "3000", range(1.0, 1e6);
    /// The distance beyond the radius over which the clouds come back. Left out, it is half the radius.
    softness_m: Option<f32>, range(1.0, 1e6);
});

section!(Plan {
    /// A grey image, as seen from above with its top toward −Z.
    file: Option<PathBuf>;
    /// The middle of the image, as x and z.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// The image's width over the ground. Its length follows from its shape.
    width_m: f64 = "40000", range(1.0, 1e7);
});

section!(Toward {
    /// The direction with more cloud, clockwise from north.
    bearing_deg: f64 = "0", bearing();
    /// At 1 the coverage doubles on one side and falls to 0 on the other.
    amount: f32 = "1", range(0.0, 1.0);
    /// How far from the origin the change is complete.
    distance_m: f32 = "10000", range(1.0, 1e6);
});

choice!(HeroKind {
    "usual" => Usual, "supercell" => Supercell, "squall_line" => SquallLine, "cap" => Cap, "banner" => Banner,
    "lee_waves" => LeeWaves,
});
choice!(Body { "sun" => Sun, "moon" => Moon });
