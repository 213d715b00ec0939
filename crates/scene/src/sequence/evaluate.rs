//! From the keys of one frame to the world that a back end renders.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_frame::film::Layer;
use welkin_frame::volume::{Erosion, Shape, Volume, albedo_of_colour};
use welkin_frame::{Exposure, Frame, Ground, Settings};
use welkin_optics::atmosphere::Atmosphere;
use welkin_optics::material::land::USUAL_ALBEDO;

use super::{Sequence, camera, grids, lights, look};
use crate::input::{Instant, keys};

impl Sequence {
    /// Depends on the files and the number alone, and costs the same for any number.
    /// A grid whose file turns out to be damaged is left out.
    pub fn frame(&self, number: i32) -> Frame {
        let scene = self.scene(number);
        let shutter = camera::shutter(number, scene.camera.shutter_deg);
        let (render, evolution_s) = (&scene.render, self.evolution_s(&scene, shutter[1]));
        let volume = |(index, keys)| self.volume(index, keys, shutter, evolution_s);
        let (sky, metering, sky_light) = (self.sky(&scene, number), &scene.camera.metering, &scene.look.sky_light);
        let sunward = lights::toward(&scene, sky.sun);
        let painted = look::painted_sky(&scene.look.sky, self.story.time_of_day(number), sunward);
        let set = self.set(&scene, shutter);
        Frame {
            number,
            settings: Settings {
                size: [0, 1].map(|axis| render.size[axis] + 2 * self.overscan[axis]),
                overscan: self.overscan,
                has_sun_disc: render.sun_disc,
                window: self.window,
                quality: render.quality,
                samples: render.samples,
                noise: render.noise,
                denoiser: render.denoiser,
                seed: render.seed,
                filter: render.filter,
                layers: self.output.layers.clone(),
            },
            camera: self.rendered_camera(shutter),
            exposure: Exposure {
                ev100: scene.camera.ev100,
                compensation_ev: scene.camera.exposure_compensation_ev,
                // Tracks may cross on a frame that is not rendered, and so was not checked.
                metered_ev100: [metering.min_ev100, metering.max_ev100.max(metering.min_ev100)],
            },
            grade: look::grade(&scene.look, &scene.camera.lens, self.shot.weather_s(shutter[1])),
            sun: lights::sun(&scene, &sky, painted.as_ref().map_or([1.0; 3], |sky| sky.sun_tint), evolution_s),
            atmosphere: scene.atmosphere.0.as_ref().filter(|_| painted.is_none()).map(atmosphere),
            moon: self.moon(&scene, &sky),
            stars: self.stars(&scene, &sky, shutter),
            aurora: self.aurora(&scene, number),
            towns: scene.towns.iter().filter_map(lights::town).collect(),
            environment: self.environment(&scene, painted.map(|sky| sky.gradient)),
            sky_light: sky_light.tint.map(|channel| channel * sky_light.strength),
            ground: scene
                .ground
                .0
                .as_ref()
                .map(|keys| Ground { albedo: keys.albedo.unwrap_or(USUAL_ALBEDO.into()), altitude_m: keys.altitude_m }),
            precipitation: self.precipitation(&scene, shutter, &set.weathering),
            set,
            lightning: self.flashes(&scene, number).into_iter().map(|(_, bolt)| bolt).collect(),
            clouds: self.clouds(&scene, shutter),
            neighbours: self.output.layers.contains(&Layer::Motion).then(|| self.neighbours(&scene, number)),
            fog: self.fog(&scene, shutter),
            contrails: self.contrails(&scene, shutter),
            dust: self.dust(&scene, shutter),
            volumes: scene.volumes.iter().enumerate().flat_map(volume).collect(),
        }
    }

    /// One of `volumes`. A grid that glows makes several.
    pub(super) fn volume(
        &self,
        index: usize,
        keys: &keys::Volume,
        shutter: [Instant; 3],
        evolution_s: f64,
    ) -> Vec<Volume> {
        let (shapes, width_m) = match (keys.box_m, &keys.sphere) {
            _ if keys.extinction_per_m == 0.0 => (Vec::new(), 0.0),
            (Some([a, b]), _) => {
                // A track's curves may take the corners past each other.
                let shape = Shape::Box { min_m: a.min(b), max_m: a.max(b), turn: grids::turn(keys.rotation_deg) };
                (vec![(shape, Vec3::ZERO)], (a - b).abs().min_element())
            }
            (_, &Some(keys::Sphere { centre_m, radius_m })) => {
                (vec![(Shape::Sphere { centre_m, radius_m }, Vec3::ZERO)], 2.0 * radius_m)
            }
            _ => (
                self.placed_grids(index, shutter)
                    .into_iter()
                    .map(|(placed, glow)| (Shape::Grid(placed), glow))
                    .collect(),
                0.0,
            ),
        };
        let erosion = |noise: &keys::VolumeNoise| Erosion {
            amount: noise.amount,
            size_m: noise.size_m.unwrap_or(width_m as f32 / 4.0),
            seed: noise.seed,
            risen_m: noise.rise_m_s * evolution_s,
        };
        let &keys::Volume { extinction_per_m, g, softness_m, .. } = keys;
        let (albedo, erosion) = (
            keys.color.map_or(Spectrum::reflectance(keys.albedo), |colour| albedo_of_colour(colour, g)),
            keys.noise.as_ref().map(erosion),
        );
        // Kirchhoff's law.
        let emissivity =
            (1.0 - albedo.filter_rgb()).max(Vec3::ZERO) * keys.temperature.as_ref().map_or(0.0, |keys| keys.brightness);
        let volume = |(shape, glow): (Shape, Vec3)| {
            let emission_cd_m2 = (Vec3::from(keys.emission_cd_m2) + glow * emissivity).into();
            Volume { shape, extinction_per_m, albedo, g, emission_cd_m2, softness_m, erosion }
        };
        shapes.into_iter().map(volume).collect()
    }
}

fn atmosphere(keys: &keys::Atmosphere) -> Atmosphere {
    let &keys::Atmosphere {
        aerosol_optical_depth,
        angstrom_exponent,
        aerosol_albedo,
        aerosol_g,
        ozone_du,
        refraction,
        airglow,
    } = keys;
    Atmosphere { aerosol_optical_depth, angstrom_exponent, aerosol_albedo, aerosol_g, ozone_du, refraction, airglow }
}
