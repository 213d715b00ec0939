//! The constants that the shaders take from the Rust side.

use glam::Vec3;
use welkin_core::color::{self, Spectrum};
use welkin_core::math::planet;
use welkin_core::recorder::heap;
use welkin_core::sampling::{Dimension, GENERATORS};
use welkin_frame::geometry::Role;
use welkin_lights::lightning;
use welkin_optics::atmosphere::{skylight, sunlight};
use welkin_optics::material::bsdf::Lobe;
use welkin_optics::material::decal::Wrap;
use welkin_optics::material::shader::SurfaceKind;
use welkin_optics::material::snow;
use welkin_optics::phase::delta_m;
use welkin_trace::{kind, light, medium, surfaces};

use crate::dispatch;
use crate::surfaces::role_number;

/// A march gives up after so many steps, before the driver does: Mesa's software one stops a shader after 65,535
/// turns of its loops.
const MOST_STEPS: u32 = 3000;

pub fn wgsl() -> String {
    let wholes = [
        ("HEAP_WIDTH", heap::WIDTH),
        ("SUM_QUADS", dispatch::SUM_QUADS),
        ("CELL_QUADS", dispatch::CELL_QUADS),
        ("PATH_QUADS", dispatch::PATH_QUADS),
        ("MOST_STEPS", MOST_STEPS),
        ("NOTHING", kind::NOTHING),
        ("GROUND", kind::GROUND),
        ("RAYLEIGH", kind::RAYLEIGH),
        ("AEROSOL", kind::AEROSOL),
        ("MEDIUM", kind::MEDIUM),
        ("TRUNCATIONS", delta_m::TRUNCATIONS as u32),
        ("DEEP", delta_m::SECOND_TRUNCATION_DEPTH),
        ("SUNLIGHT_COLUMNS", sunlight::COLUMNS as u32),
        ("SKYLIGHT_TERMS", skylight::TERMS as u32),
        ("SKYLIGHT_SUNS", skylight::SUNS as u32),
        ("AMBIENT_ROWS", light::AmbientTable::ROWS as u32),
        ("LIGHTNING_RUN", lightning::RUN),
        ("OBJECT", role_number(Role::Object(0, None))),
        ("TREES", role_number(Role::Trees)),
        ("SNOW", role_number(Role::Snow)),
        ("LAMP", role_number(Role::Lamp(0))),
        ("LAND_SURFACE", SurfaceKind::Land as u32),
        ("WATER_SURFACE", SurfaceKind::Water as u32),
        ("DIFFUSE", Lobe::Diffuse as u32),
        ("TRANSMISSION", Lobe::Transmission as u32),
        ("WRAP_MIRROR", Wrap::Mirror as u32),
        ("WRAP_CLAMP", Wrap::Clamp as u32),
        ("FLIGHT", Dimension::Flight as u32),
        ("AIR_DISTANCE", Dimension::AirDistance as u32),
        ("PIXEL_X", Dimension::PixelX as u32),
        ("PIXEL_Y", Dimension::PixelY as u32),
        ("DEFLECTION", Dimension::Deflection as u32),
        ("TURN", Dimension::Turn as u32),
        ("TIME", Dimension::Time as u32),
        ("LOBE", Dimension::Lobe as u32),
        ("LAMP_CHOICE", Dimension::Lamp as u32),
        ("WINDOW", Dimension::Window as u32),
        ("PANE", Dimension::Pane as u32),
        ("LENS_RADIUS", Dimension::LensRadius as u32),
        ("LENS_TURN", Dimension::LensTurn as u32),
    ];
    let floats = [
        ("RADIUS_M", planet::RADIUS_M),
        ("FAR_M", planet::FAR_M),
        ("AIR_TOP_M", welkin_optics::atmosphere::TOP_M),
        ("OPAQUE_DEPTH", -libm::logf(medium::OPAQUE)),
        ("LOW", light::LOW),
        ("PIXEL_ROUGHNESS", surfaces::PIXEL_ROUGHNESS),
        ("MOST_PIXEL_ROUGHNESS", surfaces::MOST_PIXEL_ROUGHNESS),
    ];
    let band_rgb = |band: usize| Spectrum(std::array::from_fn(|own| f32::from(own == band))).rgb().to_array();
    let from_rgb = |first: usize| Vec3::AXES.map(|axis| Spectrum::signed_light(axis).0[first..][..4].to_vec()).concat();
    let arrays = [
        ("RGB_FROM_BLUES", "mat4x3f", (0..4).flat_map(band_rgb).collect()),
        ("RGB_FROM_REDS", "mat4x3f", (4..8).flat_map(band_rgb).collect()),
        ("BLUES_FROM_RGB", "mat3x4f", from_rgb(0)),
        ("REDS_FROM_RGB", "mat3x4f", from_rgb(4)),
        ("ACES_CG_FROM_SRGB", "mat3x3f", Vec3::AXES.map(|axis| color::aces_cg_from_srgb(axis).to_array()).concat()),
        ("SRGB_FROM_ACES_CG", "mat3x3f", color::SRGB_FROM_ACES_CG.to_cols_array().into()),
        ("LIGHTNING_CORES", "vec4f", lightning::CORES.into()),
    ];
    let colours = [
        ("SUNLIGHT_RGB", Spectrum::ONE.rgb()),
        ("LUMINANCE", Vec3::AXES.map(color::luminance).into()),
        ("SNOW_ALBEDO", snow::ALBEDO),
    ];
    let compound = |(name, kind, parts): (&str, &str, Vec<f32>)| {
        format!(
            "const {name} = {kind}({});\n",
            parts.iter().map(|part| format!("{part:e}")).collect::<Vec<_>>().join(", ")
        )
    };
    [
        wholes.map(|(name, value)| format!("const {name} = {value}u;\n")).concat(),
        floats.map(|(name, value)| format!("const {name} = {value:e}f;\n")).concat(),
        arrays.map(compound).concat(),
        colours.map(|(name, colour)| compound((name, "vec3f", colour.to_array().into()))).concat(),
        format!("const GENERATORS = array({});\n", GENERATORS.map(|generator| format!("{generator}u")).join(", ")),
    ]
    .concat()
}
