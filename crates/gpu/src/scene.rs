//! A world's air, lights and optics, as the shaders read them.

use std::any::Any;

use glam::{UVec2, Vec2, Vec3, Vec4};
use welkin_core::color::Spectrum;
use welkin_core::math::smoothstep;
use welkin_core::recorder::heap::Heap;
use welkin_frame::Frame;
use welkin_lights::infinite::EnvironmentLight;
use welkin_lights::lamps::{Lamps, LocalLight};
use welkin_lights::lightning::Lightning;
use welkin_optics::camera::View;
use welkin_optics::lamp::LampShape;
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::kind;
use welkin_trace::world::World;

use crate::layout::{Lists, RecordField, records};

/// The share of a cloud's optical depth that the second delta-M truncation leaves.
const TRUNCATED_DEPTH_SHARE: f32 = 0.16;
/// The coverage from which a layer begins to count as a deck: under less, light comes in by the gaps.
const LEAST_DECK_COVERAGE: f32 = 0.65;
/// Keeps a ratio of fluences finite in the dark.
const LEAST_FLUENCE_LUX: f32 = 1e-20;

records! {
    /// A `u32` is a place in the heap of quads unless it says otherwise, and a `UVec2` is a list's place and length.
    SceneRecord as Scene {
        eye: Vec3,
        pixel_radians: f32,
        ground_m: f32,
        ceiling_m: f32,
        /// Each is 0 or 1.
        is_clear: u32,
        emits: u32,
        ground_albedo: Spectrum,
        environment: Spectrum,
        sky_light: Spectrum,
        /// The base, the top and the twice-truncated optical depth of the layers that close the sky.
        deck: Vec3,
        rayleigh: Spectrum,
        aerosol_scattering: Spectrum,
        aerosol_extinction: Spectrum,
        ozone: Spectrum,
        aerosol_g: f32,
        densest_air_per_m: f32,
        sunlight: u32,
        skylight: u32,
        discs: UVec2,
        untabulated_spectra: u32,
        lamps: UVec2,
        lightning: u32,
        dome: u32,
        aurora: u32,
        ambient_moments: u32,
        ambient_irradiance: Spectrum,
        ambient_fluence_lux: f32,
        media: u32,
    }

    DiscRecord as Disc {
        direction: Vec3,
        sin_radius: f32,
        lux: f32,
        tint: Spectrum,
    }

    LocalLightRecord as LocalLight {
        position: Vec3,
        axis: Vec3,
        side: Vec3,
        other_side: Vec3,
        area_m2: f32,
        intensity_cd: f32,
        ramp: Vec2,
        is_area: bool,
        tint: Spectrum,
    }

    /// What a medium or a particle is made of.
    MediumPropertiesRecord as MediumProperties {
        tint: Spectrum,
        /// Each is the place of a spectrum for every delta-M truncation.
        albedos: u32,
        emissions: u32,
        colours: u32,
        traced_emission: f32,
        extinction_ratio: f32,
        owner: u32,
        is_airy: bool,
        is_haze: bool,
    }
}

impl SceneRecord {
    pub fn new(frame: &Frame, world: &World, view: &View, quads: &mut Heap<4>) -> Self {
        let lights = &world.lights;
        let mut scene = Self {
            eye: view.position(),
            pixel_radians: view.pixel_radians(),
            ground_m: world.ground_m,
            ceiling_m: world.ceiling_m,
            is_clear: world.is_clear().into(),
            emits: world.emits.into(),
            ground_albedo: world.ground_albedo.unwrap_or_default(),
            environment: world.uniform,
            sky_light: world.sky_light,
            deck: deck(frame),
            ambient_fluence_lux: LEAST_FLUENCE_LUX,
            ..Self::default()
        };
        if let Some(sky) = &world.sky {
            let (air, table) = (&sky.air, &sky.sunlight.transmittance);
            (scene.rayleigh, scene.ozone, scene.aerosol_g) = (air.rayleigh, air.ozone, air.aerosol_g);
            (scene.aerosol_scattering, scene.aerosol_extinction) = (air.aerosol_scattering, air.aerosol_extinction);
            scene.densest_air_per_m = sky.majorant_per_m();
            scene.sunlight = quads.keep(table, 2 * table.len(), |quads| {
                quads
                    .chunks_mut(2)
                    .zip(table)
                    .for_each(|(quads, light)| quads.copy_from_slice(bytemuck::cast_slice(&light.0)));
            });
            let mut nodes = Vec::new();
            for (terms, irradiance, log_brightness) in sky.skylight.nodes() {
                terms.iter().chain([&irradiance]).for_each(|term| term.write(&mut nodes));
                log_brightness.write(&mut nodes);
            }
            scene.skylight = quads.push(&nodes);
        }
        if let Some((light, ambient)) = environment(world).zip(lights.ambient.as_ref()) {
            scene.dome = quads.list(light.dome.iter().copied()).x;
            scene.aurora = light.aurora.as_ref().map_or(0, |shells| quads.list(shells.columns.iter().copied()).x);
            scene.ambient_moments = quads.list(ambient.moments.iter().flatten().copied()).x;
            scene.ambient_irradiance = ambient.irradiance;
            scene.ambient_fluence_lux =
                world.sky.as_ref().map_or(LEAST_FLUENCE_LUX, |_| ambient.fluence_lux() + LEAST_FLUENCE_LUX);
        }
        let media: Vec<MediumPropertiesRecord> =
            (0..world.delta_m.len()).map(|number| MediumPropertiesRecord::new(world, number, quads)).collect();
        scene.media = quads.list(media).x;
        scene.discs = quads.list(lights.distant.iter().map(|disc| DiscRecord {
            direction: disc.direction,
            sin_radius: disc.sin_radius,
            lux: disc.illuminance_lux,
            tint: disc.tint,
        }));
        scene.untabulated_spectra = quads.list(lights.untabulated.iter().map(|light| light.spectrum())).x;
        let local = lights.local().map(|local| local as &dyn Any);
        let lightning = local.and_then(<dyn Any>::downcast_ref::<Lightning>);
        let lamps = local
            .and_then(<dyn Any>::downcast_ref::<Lamps>)
            .map(|lamps| &lamps.0)
            .or(lightning.map(|lightning| &lightning.balls));
        scene.lamps = quads.list(lamps.into_iter().flatten().map(LocalLightRecord::new));
        scene.lightning = lightning.map_or(0, |lightning| quads.list(lightning.points().map(Vec4::from)).x);
        scene
    }
}

/// The shaders have their own code for it, and read its maps.
pub fn environment(world: &World) -> Option<&EnvironmentLight> {
    (world.lights.infinite()? as &dyn Any).downcast_ref()
}

fn deck(frame: &Frame) -> Vec3 {
    let layers = frame.clouds.iter().map(|layer| {
        let depth =
            TRUNCATED_DEPTH_SHARE * layer.optical_depth() * smoothstep(LEAST_DECK_COVERAGE, 1.0, layer.coverage);
        Vec3::new(layer.base_m * depth, (layer.base_m + layer.thickness_m) * depth, depth)
    });
    let sum = layers.sum::<Vec3>() + Vec3::new(0.0, 1e-6, 1e-6);
    (sum / sum.z).with_z(sum.z)
}

impl LocalLightRecord {
    fn new(light: &LocalLight) -> Self {
        let &LocalLight { tint, beam, position, axis, sides: [side, other_side], area_m2, intensity_cd, ramp } = light;
        let is_area = matches!(beam, LampShape::Area);
        Self { position, axis, side, other_side, area_m2, intensity_cd, ramp: ramp.into(), is_area, tint }
    }
}

impl MediumPropertiesRecord {
    fn new(world: &World, number: usize, quads: &mut Heap<4>) -> Self {
        let (colour, medium) = (world.colours[number].as_ref(), world.media.get(number));
        let albedo = |truncation: usize| {
            colour.map_or(Spectrum::ONE, |colour| colour.hues[truncation])
                * world.albedos[(kind::MEDIUM as usize + number) * TRUNCATIONS + truncation]
        };

        let colours = &world.delta_m[number].colours;
        Self {
            tint: colour.map_or(Spectrum::ONE, |colour| colour.tint),
            albedos: quads.list((0..TRUNCATIONS).map(albedo)).x,
            emissions: quads.list(colour.map_or([Spectrum::ZERO; TRUNCATIONS], |colour| colour.emissions)).x,
            colours: if colours.is_empty() { 0 } else { quads.list(colours.iter().copied()).x },
            traced_emission: colour.map_or(1.0, |colour| colour.traced_emission),
            extinction_ratio: world.extinction_ratios[number],
            owner: world.owners[number],
            is_airy: medium.is_none() || world.showers.contains(&number),
            is_haze: medium.is_some_and(|medium| medium.is_haze),
        }
    }
}
