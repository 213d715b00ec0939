//! The keys of the ground, clouds, contrails, fog, dust and volumes.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use welkin_core::color::Rgb;
use welkin_frame::cloud::{Genus, Species};
use welkin_frame::geometry::Showing;
use welkin_frame::volume::dust::DustKind;
use welkin_frame::volume::fog::FogKind;

use super::{Clearing, FAR_M, FrameMask, Gap, Hero, MAX_PHASE_S, MAX_SEED, Plan, PlanStroke, Toward};
use crate::input::key_type::{Polyline, Scale, choice, section};

section!(Ground {
    /// The share of the light that it reflects. Given, level ground is plain and matt, and with terrain it tints the grass. Left out,
    /// there are fields and woods, with a mean of about [0.054, 0.059, 0.042].
    albedo: Option<Rgb>, range(0.0, 1.0);
    /// The ground's level, above sea level.
    altitude_m: f64 = "0", range(-500.0, 9000.0);
    /// How the camera sees it, the terrain and the water: `holdout` and `shadow_catcher` are for a plate. It cannot be
    /// `hidden`.
    visibility: Showing = "shown";
});

section!(Cloud {
    /// Its layer in the EXR is `cloud_NAME`. Left out, it is its number in this list, from 0.
    name: Option<String>;
    /// The genus, or `flat` for a cheap layer with no depth.
    r#type: Genus = "cumulus";
    /// One of the genus's species. Left out, it follows a cumulus's thickness, and the seed chooses for other genera.
    species: Option<Species>;
    /// The share of the ground that has this cloud straight above it. Left out, it suits the genus.
    coverage: Option<f32>, range(0.0, 1.0);
    /// The altitude of the bases. Left out, they are at the genus's usual height above the ground.
    base_m: Option<f32>, range(0.0, 20_000.0);
    /// From the bases to the tallest tops. Cumulus is humilis at 600 and congestus at 4000. Left out, it suits the
    /// genus and the species.
    thickness_m: Option<f32>, range(20.0, 16_000.0);
    /// Multiplies the widths of the clouds and of their billows.
    scale: f32 = "1", range(0.2, 5.0);
    /// Multiplies how dense the cloud is: less is more translucent.
    density: f32 = "1", range(0.0, 10.0);
    /// Multiplies the depth of the small billows and wisps: 0 is smooth.
    detail: f32 = "1", range(0.0, 2.0);
    /// Chooses the shapes, and whichever of `ripples`, `streets`, `stretch`, `axis_deg`, `shear` and `virga` is left
    /// out.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// How strongly waves gather the cloud into crests across `axis_deg`.
    ripples: Option<f32>, range(0.0, 1.0);
    /// How strongly it lines up in rows along `axis_deg`.
    streets: Option<f32>, range(0.0, 1.0);
    /// How many times longer than wide its elements are, along `axis_deg`.
    stretch: Option<f32>, range(1.0, 4.0), fixed();
    /// The bearing of its streets, its stretch and its fibres, clockwise from north. Left out, it is near the wind's.
    axis_deg: Option<f64>, bearing(), fixed();
    /// How far towers lean and falling streaks trail downwind: 0 is upright.
    shear: Option<f32>, range(0.0, 1.0);
    /// How much falls from it in streaks that evaporate in the air.
    virga: Option<f32>, range(0.0, 1.0);
    /// The layer's own wind. A key that is left out follows `weather.wind`.
    _wind: LayerWind;
    /// Moves the layer, with all that is placed in it.
    offset_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// Turns the layer and all that is placed in it, clockwise from above, before the offset.
    rotation_deg: f64 = "0", bearing();
    /// Multiplies the colour that the camera sees.
    tint: Rgb = "1", range(0.0, 10.0);
    /// The strength of its shadow on the ground, the air and other layers. It always shadows itself in full.
    shadow_strength: f32 = "1", range(0.0, 1.0);
    /// Multiplies the precipitation under it. Left out, it is 1 for the layers likeliest to rain, and 0 for the rest.
    sheds: Option<f32>, range(0.0, 4.0);
    /// Single clouds that you place and shape. With a coverage of 0 they are the only ones.
    heroes: Vec<Hero> = "[]", at_most(256);
    /// Lines of sight from the camera that are kept clear.
    gaps: Vec<Gap> = "[]", at_most(16);
    /// Ends the layer toward the sun, which leaves a band of clear sky this high. A sun that is lower shines in under it.
    horizon_gap_deg: Option<f64>, range(0.0, 45.0);
    /// A picture that was painted over one frame: white is cloud, black is clear, and mid grey changes nothing.
    mask: Option<FrameMask>;
    /// Places where clouds evaporate as they drift in. Heroes do not.
    clearings: Vec<Clearing> = "[]", at_most(256);
    /// An image, seen from above, that multiplies the coverage: black is clear. Its edge pixels carry on to the
    /// horizon.
    coverage_map: Option<Plan>;
    /// More cloud toward one bearing, and less away from it.
    toward: Option<Toward>;
    /// Coverage that is painted from above, over `clearings`, `coverage_map` and `toward`. The preview's brushes write
    /// them.
    strokes: Vec<PlanStroke> = "[]", at_most(256);
    /// For `flat`: an image of the opacity, seen from above, which stands still and replaces the noise.
    image: Option<Plan>;
});

section!(Contrail {
    /// The aircraft's path, from its start. It is there on the first frame, and drifts on with the clouds.
    path_m: Polyline = "[[-20000, 10000, -15000], [20000, 10000, -15000]]", range(-1e6, 1e6);
    /// The age of the trail's start, on the first frame. It grows older with the clouds' evolution.
    age_s: f64 = "300", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// The aircraft's speed, at which it draws the trail. Left out, it has just reached the end, or flew at 240 if that
    /// is faster.
    speed_m_s: Option<f64>, range(1.0, 10_000.0), fixed();
    /// The age by which it has evaporated: 30 in dry air, and hours in moist.
    life_s: f32 = "1500", range(1.0, 20_000.0);
    /// Multiplies its width.
    width: f32 = "1", range(0.05, 10.0);
    /// Multiplies how dense it is.
    density: f32 = "1", range(0.0, 10.0);
    /// Chooses how it breaks up.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

section!(Dust {
    /// A `wall` advances with the wind. `blowing` dust is everywhere, and comes in gusts.
    r#type: DustKind = "wall";
    /// Its colour where it is thick. Left out, it is a tawny brown.
    color: Option<Rgb>, range(0.0, 1.0);
    /// How far one can see where it is densest. Left out, it is 50 for a `wall` and 1500 for `blowing`.
    visibility_m: Option<f32>, range(10.0, 1e6);
    /// A wall's height, or the height at which `blowing` dust has thinned to 37%. Left out, it is 1200 or 60.
    height_m: Option<f32>, range(0.2, 4000.0);
    /// The middle of a wall's foot on the first frame. Left out, it is 6 km upwind of the origin.
    position_m: Option<DVec2>, range(-FAR_M, FAR_M);
    /// A wall's length across the wind. Left out, it is 40 km.
    length_m: Option<f32>, range(500.0, 100_000.0);
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

section!(Fog {
    /// `height` thins smoothly upward, `valley` fills to a billowing top, and `dry_ice` rolls over the floor.
    r#type: FogKind = "height";
    /// How far one can see where it is densest. Left out, it is 1500 for `height`, 100 for `valley` and 0.35 for
    /// `dry_ice`.
    visibility_m: Option<f32>, range(0.05, 1e6);
    /// From the ground to its top, or to where `height` fog has thinned to 37%. Left out, it is 80, 120 or 0.3.
    depth_m: Option<f32>, range(0.02, 2000.0);
    /// Multiplies the width of its billows.
    scale: f32 = "1", range(0.2, 5.0);
    /// Chooses the shapes.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// The share of `weather.wind` that carries it. Left out, it is 0.3 for `valley` and 0.05 for `dry_ice`.
    wind_share: Option<f64>, range(0.0, 1.0), fixed();
    /// Multiplies the colour that the camera sees.
    tint: Rgb = "1", range(0.0, 10.0);
    /// Keeps it to a round pool. Left out, it reaches to the horizon.
    patch: Option<Patch>;
});

section!(Patch {
    /// The pool's middle, as x and z.
    centre_m: DVec2 = "[0, 0]", range(-FAR_M, FAR_M);
    /// The radius at which the fog has thinned almost to nothing.
    radius_m: f32 = "5", range(0.1, 1e6);
});

section!(LayerWind {
    /// The wind's speed at the layer's height.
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
    /// Then turns it about X, Y and Z, in that order and by the right-hand rule. `[-90, 0, 0]` stands a Z-up file up. A box turns about its middle.
    rotation_deg: DVec3 = "[0, 0, 0]", range(-36_000.0, 36_000.0);
    /// Last, moves its origin to here.
    position_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M);
    /// A box, by its lowest and its highest corner.
    box_m: Option<[DVec3; 2]>, range(-FAR_M, FAR_M), instead_of(&["file"]);
    /// A sphere.
    sphere: Option<Sphere>, instead_of(&["file", "box_m"]);
    /// How dense it is, in a box or a sphere, or where a grid's value is 1. At 0.05, 20 m of it pass 37% of the light.
    extinction_per_m: f32 = "0.05", range(0.0, 100.0);
    /// The share of the light that is scattered and not absorbed.
    albedo: Rgb = "1", range(0.0, 1.0);
    /// Its colour where it is too thick to see through. The albedo is found to suit.
    color: Option<Rgb>, range(0.0, 1.0), instead_of(&["albedo"]);
    /// The anisotropy, as Henyey and Greenstein's g: positive scatters forward, and 0 evenly.
    g: f32 = "0.85", range(-0.95, 0.95);
    /// Makes it glow. An opaque volume with an albedo of 0 looks this bright.
    emission_cd_m2: Rgb = "0", range(0.0, 1e9);
    /// Makes a `.vdb` glow as a black body, by another of its grids. Only what absorbs can glow, so lower the albedo.
    temperature: Option<VolumeTemperature>;
    /// Motion blur from a `.vdb`'s own velocities.
    velocity: VolumeVelocity;
    /// The depth inside a box or a sphere over which the density rises.
    softness_m: f32 = "0", range(0.0, 1e6);
    /// Eats into a box or a sphere, and most into its soft edge.
    noise: Option<VolumeNoise>;
});

section!(VolumeTemperature {
    /// A float grid in the same file.
    grid: String = "temperature";
    /// The kelvins that each unit of it adds.
    kelvin_per_unit: f32 = "1", range(0.0, 100_000.0);
    /// The temperature where the grid is 0.
    cold_kelvin: f32 = "0", range(0.0, 40_000.0);
    /// Multiplies the glow.
    brightness: f32 = "1", range(0.0, 1e6);
});

section!(VolumeVelocity {
    /// A vector grid in the same file. Left out, it is `vel`, `velocity` or `v`, if there is one.
    grid: Option<String>;
    /// Multiplies the grid to give the file's units a second. 0 turns the blur off.
    scale: f32 = "1", range(-10_000.0, 10_000.0);
});

section!(Sphere {
    /// Its middle. Y is up, and the origin is at sea level.
    centre_m: DVec3 = "[0, 0, 0]", range(-FAR_M, FAR_M);
    /// Its radius. A volume's soft edge lies within it.
    radius_m: f64 = "10", range(0.01, 1e6);
});

section!(VolumeNoise {
    /// At 1 it eats holes right through.
    amount: f32 = "0.8", range(0.0, 1.0);
    /// The size of a billow. Left out, it is a quarter of the volume's least width.
    size_m: Option<f32>, range(0.01, 1e6);
    /// How fast the billows climb, for each second of the clouds' evolution.
    rise_m_s: f64 = "0.3", range(-100.0, 100.0), fixed();
    /// Chooses the billows.
    seed: u32 = "1", range(0.0, MAX_SEED);
});

choice!(Genus {
    "cumulus" => Cumulus, "cumulonimbus" => Cumulonimbus, "stratus" => Stratus, "stratocumulus" => Stratocumulus,
    "nimbostratus" => Nimbostratus, "altocumulus" => Altocumulus, "altostratus" => Altostratus, "cirrus" => Cirrus,
    "cirrostratus" => Cirrostratus, "cirrocumulus" => Cirrocumulus, "flat" => Flat,
});
choice!(Species {
    "humilis" => Humilis, "mediocris" => Mediocris, "congestus" => Congestus, "fractus" => Fractus, "calvus" => Calvus,
    "capillatus" => Capillatus, "stratiformis" => Stratiformis, "nebulosus" => Nebulosus, "floccus" => Floccus,
    "castellanus" => Castellanus, "lenticularis" => Lenticularis, "fibratus" => Fibratus, "uncinus" => Uncinus,
    "spissatus" => Spissatus,
});
choice!(DustKind { "wall" => Wall, "blowing" => Blowing });
choice!(FogKind { "height" => Height, "valley" => Valley, "dry_ice" => DryIce });
