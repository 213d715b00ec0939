//! The keys of terrain, water, objects, lamps, and the marks on them.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use welkin_core::color::Rgb;
use welkin_formats::raster::space::ImageSpace;
use welkin_frame::geometry::Showing;
use welkin_optics::material::pattern::SurfacePattern;
use welkin_optics::material::weathering::MaskShape;
use welkin_optics::terrain::Landform;

use super::{FAR_M, MAX_SEED, Sphere};
use crate::input::key_type::{Scale, choice, section};

section!(Terrain {
    /// `mountains` have crests and gullies, and `hills` are round.
    r#type: Landform = "mountains";
    /// From the ground's level to the highest peaks, or to white in the map. Left out, it is 1700, or 250 for hills, and a
    /// map in metres keeps its own heights.
    height_m: Option<f32>, range(1.0, 9000.0), fixed();
    /// Multiplies the distance from one range to the next.
    scale: f32 = "1", range(0.5, 10.0), fixed();
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED), fixed();
    /// The half width of a level valley at the origin, which is longer along z. `water` makes it a lake. At 0 there is none.
    valley_m: f32 = "500", range(0.0, 1e5), fixed();
    /// An image of heights, in place of the procedural ones. Beyond its edges the land sinks to the ground's level.
    height_map: Option<HeightMap>;
    /// Roughly the share of the land below the tree line that is wooded.
    forest: f32 = "0.6", range(0.0, 1.0), fixed();
    /// Roughly the share of the lower woods that is broadleaved, and in summer leaf. The rest are conifers.
    broadleaf: f32 = "0", range(0.0, 1.0), fixed();
    /// Roughly the share of the fields' boundaries that has hedges and trees. They stand in the valley too, from 100 m beyond the origin.
    hedges: f32 = "0", range(0.0, 1.0), fixed();
    /// The height above the ground's level at which the woods end. Grass gives way to scree and rock a little higher.
    tree_line_m: f32 = "450", range(0.0, 9000.0), fixed();
    /// The height above the ground's level from which snow lies all year.
    snow_line_m: f32 = "1050", range(0.0, 20_000.0);
});

section!(HeightMap {
    /// A grey image, whose black is the ground's level, or an elevation model of altitudes in metres. Its top is toward −Z.
    _file: Option<PathBuf>;
    /// The middle of the map, as x and z.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// The map's width, from which its length follows. Left out, it is a GeoTIFF's own, or else 40,000.
    width_m: Option<f64>, range(1.0, 1e7);
});

section!(Water {
    /// A `lake` is sheltered and has short waves. The `sea` has long ones, and whitecaps in a strong wind.
    r#type: WaterKind = "lake";
    /// The share of the light that comes back from the deep. Left out, it is green for a lake and blue for the sea.
    color: Option<Rgb>, range(0.0, 1.0);
    /// Multiplies the waves' heights and slopes: 0 is a mirror.
    waves: f32 = "1", range(0.0, 4.0);
    /// How far the wind has blown over the water. Less gives shorter, lower and steeper waves. Left out, it is 2000 for a lake, and the
    /// sea is fully grown.
    fetch_m: Option<f32>, range(10.0, 1e8);
    /// From 0 for round crests to 1 for sharp ones.
    choppiness: f32 = "0.7", range(0.0, 1.0);
    /// Long waves from a distant wind.
    swell: Swell;
});

section!(Swell {
    /// From trough to crest, as the mean of the highest third of the waves. Left out, it is 0.3 at sea, and a lake has
    /// none.
    height_m: Option<f32>, range(0.0, 20.0);
    /// The time from one crest to the next.
    period_s: f32 = "9", range(1.0, 25.0), fixed();
    /// Where it comes from, clockwise from north. Left out, it is 40° clockwise from the wind.
    from_deg: Option<f64>, bearing(), fixed();
});

section!(Object {
    /// What `probe --at` and Cryptomatte call it.
    name: Option<String>;
    /// A model in USD, FBX, glTF or OBJ.
    _file: Option<PathBuf>;
    /// A box, by its lowest and its highest corner.
    box_m: Option<[DVec3; 2]>, range(-FAR_M, FAR_M), instead_of(&["file"]);
    /// A sphere.
    sphere: Option<Sphere>, instead_of(&["file", "box_m"]);
    /// A level rectangle of this size along x and z, centred on the origin.
    plane_m: Option<DVec2>, range(0.001, 1e6), instead_of(&["file", "box_m", "sphere"]);
    /// First, stretches it about the origin.
    scale: Scale = "1", range(1e-6, 100_000.0);
    /// Then turns it about X, Y and Z, in that order and by the right-hand rule.
    rotation_deg: DVec3 = "[0, 0, 0]", range(-36_000.0, 36_000.0);
    /// Last, moves its origin to here.
    position_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M);
    /// Which of the file's animation clips play, where several drive one node. Put commas between their names.
    _clip: Option<String>;
    /// The time in the file's animations. Left out, keys land on their own frames, or start with the shot if they start at 0.
    animation_s: Option<f64>, range(-1e8, 1e8);
    /// Starts the file's animations again when the longest has ended.
    r#loop: bool = "false";
    /// Whether the file's point and spot lights shine, as lamps.
    lamps: bool = "true";
    /// A row of copies, which share its memory.
    repeat: Option<Repeat>;
    /// Each key that is given replaces that of every material in the file.
    material: Material;
    /// How the camera sees it: `holdout` and `shadow_catcher` are for a plate. Shadows, mirrors and the rain meet it in
    /// any case.
    visibility: Showing = "shown";
    /// A visibility for single nodes of the file. Where several name a node, the last wins.
    parts: Vec<ObjectPart> = "[]", at_most(1000);
    /// Whether it marks the snow and the puddles that it moves through.
    trail: bool = "true";
});

section!(ObjectPart {
    /// The name of a node or a prim, or its path as in `/Set/Tower`. It takes in all below it, and `*` stands for any
    /// letters.
    _name: Option<String>;
    /// How the camera sees it, in place of the object's `visibility`.
    visibility: Showing = "shown";
});

section!(Repeat {
    /// The number of copies, counting the original.
    count: u32 = "2", range(1.0, 10_000.0), fixed();
    /// The offset from each copy to the next.
    step_m: DVec3 = "[0, 0, -10]", range(-FAR_M, FAR_M);
});

section!(Material {
    /// The base colour, which multiplies the texture. Left out, a shape is 0.4, or white if it has a texture or is
    /// glass.
    color: Option<Rgb>, range(0.0, 1.0);
    /// An image. A shape has it once on each face, and a hole wherever its alpha is below a half.
    texture: Option<PathBuf>;
    /// The colour space of `texture`, or else of the model's own colour textures. Left out, it is read from each file.
    color_space: Option<ImageSpace>;
    /// 1 is metal. Left out, a shape is 0.
    metallic: Option<f32>, range(0.0, 1.0);
    /// 0 is a mirror. Left out, a shape is 0.7, or 0 if it is glass.
    roughness: Option<f32>, range(0.0, 1.0);
    /// The index of refraction, which is usually 1.5. At 1 there is no gloss.
    ior: Option<f32>, range(1.0, 3.0);
    /// 1 is glass.
    transmission: Option<f32>, range(0.0, 1.0);
    /// Whether glass is a pane, which does not bend light. Left out, planes are, and boxes under 5 cm thick.
    thin: Option<bool>;
    /// It glows, but lights its surroundings with more noise than a lamp does.
    emission_cd_m2: Option<Rgb>, range(0.0, 1e9);
    /// A built-in texture, at its true size.
    pattern: SurfacePattern = "plain";
    /// Multiplies the pattern's size.
    pattern_scale: f32 = "1", range(0.01, 100.0);
    /// How much it darkens when wet, and how long it stays matt: 0 is paint and 1 is soft brick.
    porosity: f32 = "0.5", range(0.0, 1.0);
    /// The most wetness that it takes: 0 stays dry.
    max_wetness: f32 = "1", range(0.0, 1.0);
    /// The most cover of snow that it takes: 0 stays bare.
    max_snow: f32 = "1", range(0.0, 1.0);
    /// Uses the vertex colours as masks, and not as colour: red multiplies `max_wetness`, and green `max_snow`.
    vertex_caps: bool = "false";
});

section!(Lamp {
    /// A `point` shines all round, a `spot` into a cone, and an `area` is a rectangle that glows on one side.
    r#type: LampKind = "point";
    /// Where its middle is.
    position_m: DVec3 = "[0, 3, 0]", range(-FAR_M, FAR_M);
    /// What a spot or an area faces. Left out, it faces down.
    look_at_m: Option<DVec3>, range(-FAR_M, FAR_M);
    /// All its light: 800 is a household bulb, and 10000 a street lamp.
    flux_lm: f32 = "1000", range(0.0, 1e12);
    /// Its intensity along its axis.
    intensity_cd: Option<f32>, range(0.0, 1e12), instead_of(&["flux_lm"]);
    /// The brightness of its surface, seen along its axis.
    luminance_cd_m2: Option<f32>, range(0.0, 1e12), instead_of(&["flux_lm", "intensity_cd"]);
    /// The colour of a black body: 2000 is like sodium, 2800 tungsten and 5772 the sun.
    temperature_k: Option<f32>, range(1000.0, 40_000.0);
    /// Its hue, or a filter on its temperature's. It does not change the brightness.
    color: Rgb = "1", range(0.0, 1.0);
    /// The radius of the bulb in a point or a spot. A larger one casts softer shadows.
    radius_m: f64 = "0.05", range(0.001, 1000.0);
    /// An area's width, which is level, and its height.
    size_m: DVec2 = "[1, 1]", range(0.001, 10_000.0);
    /// The whole angle of a spot's cone.
    cone_deg: f32 = "90", range(1.0, 360.0);
    /// The share of `cone_deg` over which a spot fades out.
    softness: f32 = "0.4", range(0.0, 1.0);
    /// A row of copies, which all face the same way.
    repeat: Option<Repeat>;
});

section!(Mask {
    /// Its shape. A `gradient` is full from its −Z end on, and fades to nothing at the other.
    r#type: MaskShape = "rectangle";
    /// Its middle, as x and z. It is projected straight down.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// Its size along its own x and z.
    size_m: DVec2 = "[10, 10]", range(0.001, 1e7);
    /// Turns it clockwise from above.
    rotation_deg: f64 = "0", bearing();
    /// The distance outside its outline over which the wetness and the snow come back.
    softness_m: f32 = "0.5", range(0.0, 1e6);
    /// The y above which it does nothing.
    ceiling_m: Option<f64>, range(-FAR_M, FAR_M);
    /// The most wetness within it. At 1 it leaves the wetness alone.
    max_wetness: f32 = "0", range(0.0, 1.0);
    /// The most cover of snow within it. At 1 it leaves the snow alone.
    max_snow: f32 = "0", range(0.0, 1.0);
});

section!(Trail {
    /// The path, from its start.
    points: Vec<Waypoint> = "[]", at_most(1024);
    /// The width of the furrow, or of each footprint.
    width_m: f32 = "0.3", range(0.02, 100.0);
    /// Makes it footprints, this far apart.
    stride_m: Option<f64>, range(0.2, 10.0), fixed();
    /// The share of the snow that it presses away.
    depth: f32 = "0.7", range(0.0, 1.0);
});

section!(Waypoint {
    /// A point of the path, as x and z.
    at_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M), fixed();
    /// When it is reached. Left out, it is reached with the point before it, and the first is there before the shot.
    frame: Option<i32>, range(-1e8, 1e8), fixed();
});

#[derive(Clone, Copy, PartialEq)]
pub enum WaterKind {
    Lake,
    Sea,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LampKind {
    Point,
    Spot,
    Area,
}

choice!(ImageSpace {
    "srgb" => SRGB, "display_p3" => DISPLAY_P3, "rec709" => REC_709, "rec2020" => REC_2020, "p3_d65" => P3_D65,
    "acescg" => ACES_CG, "aces2065" => ACES_2065,
});
choice!(Landform { "mountains" => Mountains, "hills" => Hills });
choice!(WaterKind { "lake" => Lake, "sea" => Sea });
choice!(LampKind { "point" => Point, "spot" => Spot, "area" => Area });
choice!(MaskShape { "rectangle" => Rectangle, "ellipse" => Ellipse, "gradient" => Gradient });
choice!(SurfacePattern { "plain" => Plain, "mottled" => Mottled, "bricks" => Bricks, "planks" => Planks, "paving" => Paving });
choice!(Showing { "shown" => Shown, "hidden" => Hidden, "holdout" => Holdout, "shadow_catcher" => Catcher });
