//! The keys of the ground, clouds, fog and volumes.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use welkin_core::color::Rgb;
use welkin_frame::cloud::{Genus, Species};
use welkin_frame::geometry::Showing;
use welkin_frame::volume::fog::FogKind;

use super::{FAR_M, MAX_SEED};
use crate::input::key_type::{Scale, choice, section};

section!(Ground {
    /// The share of the light that it reflects. With terrain, it is that of the grass.
    albedo: Rgb = "[0.054, 0.059, 0.042]", range(0.0, 1.0);
    /// Of the surface, above sea level.
    altitude_m: f64 = "0", range(-500.0, 9000.0);
    /// What the camera makes of it, and of the terrain and the water. It cannot be `hidden`.
    visibility: Showing = "shown";
});

section!(Cloud {
    /// The genus, or `flat` for a cheap layer with no depth.
    r#type: Genus = "cumulus";
    /// One of the genus's species. Left out, it follows a cumulus's thickness, and the seed chooses for other genera.
    species: Option<Species>;
    /// The share of the ground that has this cloud straight above it. Left out, this and the next two suit the genus.
    coverage: Option<f32>, range(0.0, 1.0);
    /// The altitude of the bases. Left out, they are at the genus's usual height above the ground.
    base_m: Option<f32>, range(0.0, 20_000.0);
    /// From the bases to the tallest tops. Cumulus is humilis at 600 and congestus at 4000.
    thickness_m: Option<f32>, range(20.0, 16_000.0);
    /// Multiplies the widths of the clouds and of their billows.
    scale: f32 = "1", range(0.2, 5.0);
    /// Multiplies the genus's extinction.
    density: f32 = "1", range(0.0, 10.0);
    /// Multiplies the depth of the small billows and wisps: 0 is smooth.
    detail: f32 = "1", range(0.0, 2.0);
    /// Chooses the day: the shapes, and each of the next six that is left out.
    seed: u32 = "1", range(0.0, MAX_SEED);
    /// How strongly waves gather the cloud into crests across `axis_deg`.
    ripples: Option<f32>, range(0.0, 1.0);
    /// How strongly it lines up in rows along `axis_deg`.
    streets: Option<f32>, range(0.0, 1.0);
    /// How many times longer than wide its elements are, along `axis_deg`.
    stretch: Option<f32>, range(1.0, 4.0), fixed();
    /// The bearing of its streets, its stretch and its fibres, clockwise from north. Left out, it is near the wind's.
    axis_deg: Option<f64>, bearing(), fixed();
    /// How far towers lean and fallstreaks trail: 0 is upright.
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
    /// Of its shadow on the ground, the air and other layers. It always shadows itself in full.
    shadow_strength: f32 = "1", range(0.0, 1.0);
    /// Multiplies the precipitation under it. Left out, it is 1 for the layers likeliest to rain, and 0 for the rest.
    sheds: Option<f32>, range(0.0, 4.0);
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
choice!(FogKind { "height" => Height, "valley" => Valley, "dry_ice" => DryIce });
