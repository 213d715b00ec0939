//! From the keys of one frame to the world that a back end renders.

use super::{Sequence, camera};
use crate::astronomy::{Place, Sky};
use crate::atmosphere::Atmosphere;

use crate::frame::{Exposure, Frame, Ground, Settings};
use crate::light::{Gobo, Sun};
use crate::math::direction;
use crate::scene::Instant;
use crate::scene::keys::{self, Scene};
use crate::volume::{Erosion, Shape, Volume};

impl Sequence {
    /// Depends on the files and the number alone, and costs the same for any number.
    /// A grid whose file turns out to be damaged is left out.
    pub fn frame(&self, number: i32) -> Frame {
        let scene = self.scene(number);
        let shutter = camera::shutter(number, scene.camera.shutter_deg);
        let (render, evolution_s) = (&scene.render, self.evolution_s(&scene, shutter[1]));
        let volume = |(index, keys)| self.volume(index, keys, shutter, evolution_s);
        Frame {
            number,
            settings: Settings {
                size: render.size,
                window: self.window,
                quality: render.quality,
                samples: render.samples,
                noise: render.noise,
                denoiser: render.denoiser,
                seed: render.seed,
                filter: render.filter,
            },
            camera: camera::camera(self.document.root(), scene.camera.projection, shutter),
            exposure: Exposure {
                ev100: scene.camera.ev100,
                compensation_ev: scene.camera.exposure_compensation_ev,
                metered_ev100: [-40.0, 40.0],
            },
            sun: scene
                .sun
                .0
                .as_ref()
                .map(|keys| sun(keys, &self.sky(&scene, number), scene.location.north_yaw_deg, evolution_s)),
            atmosphere: scene.atmosphere.0.as_ref().map(atmosphere),
            grade: Default::default(),
            moon: None,
            stars: None,
            aurora: None,
            towns: Vec::new(),
            sky_light: [1.0; 3],
            environment: crate::environment::Environment {
                uniform_cd_m2: scene.environment.luminance_cd_m2,
                map: None,
                gradient: None,
            },
            ground: scene.ground.0.as_ref().map(|keys| Ground { albedo: keys.albedo, altitude_m: keys.altitude_m }),
            clouds: self.clouds(&scene, shutter),
            fog: self.fog(&scene, shutter),
            volumes: scene.volumes.iter().enumerate().filter_map(volume).collect(),
        }
    }

    /// The real sky, with the sun moved to where the keys put it.
    pub(super) fn sky(&self, scene: &Scene, frame: i32) -> Sky {
        let place = Place { latitude_deg: scene.location.latitude_deg, longitude_deg: scene.location.longitude_deg };
        let mut sky = Sky::new(self.story.unix_s(frame), place);
        if let Some(keys) = &scene.sun.0 {
            sky.sun.azimuth_deg = keys.azimuth_deg.map_or(sky.sun.azimuth_deg, |azimuth| azimuth.rem_euclid(360.0));
            sky.sun.elevation_deg = keys.elevation_deg.unwrap_or(sky.sun.elevation_deg);
        }
        sky
    }

    fn volume(&self, index: usize, keys: &keys::Volume, shutter: [Instant; 3], evolution_s: f64) -> Option<Volume> {
        let (shape, width_m) = match (keys.box_m, &keys.sphere) {
            // A track's curves may take the corners past each other.
            (Some([a, b]), _) => (Shape::Box { min_m: a.min(b), max_m: a.max(b) }, (a - b).abs().min_element()),
            (_, &Some(keys::Sphere { centre_m, radius_m })) => (Shape::Sphere { centre_m, radius_m }, 2.0 * radius_m),
            _ => (Shape::Grid(self.placed_grid(index, shutter)?), 0.0),
        };
        let erosion = |noise: &keys::VolumeNoise| Erosion {
            amount: noise.amount,
            size_m: noise.size_m.unwrap_or(width_m as f32 / 4.0),
            seed: noise.seed,
            risen_m: noise.rise_m_s * evolution_s,
        };
        let &keys::Volume { extinction_per_m, albedo, g, emission_cd_m2, softness_m, .. } = keys;
        let erosion = keys.noise.as_ref().map(erosion);
        (extinction_per_m > 0.0).then_some(Volume {
            shape,
            extinction_per_m,
            albedo,
            g,
            emission_cd_m2,
            softness_m,
            erosion,
        })
    }
}

fn sun(keys: &keys::Sun, sky: &Sky, north_yaw_deg: f64, evolution_s: f64) -> Sun {
    let gobo = |&keys::SunPattern { strength, size_m, change_s, seed }: &_| Gobo {
        strength,
        size_m,
        seed,
        changes: evolution_s / change_s,
    };
    Sun {
        tint: [1.0; 3],
        pattern: keys.pattern.as_ref().map(gobo),
        direction: direction(sky.sun.azimuth_deg + north_yaw_deg, sky.sun.elevation_deg),
        illuminance_lux: keys.illuminance_lux.unwrap_or_else(|| sky.sun_illuminance_lux()),
        angular_diameter_deg: keys.angular_diameter_deg.unwrap_or_else(|| sky.sun_diameter_deg()),
    }
}

fn atmosphere(keys: &keys::Atmosphere) -> Atmosphere {
    let &keys::Atmosphere { aerosol_optical_depth, angstrom_exponent, aerosol_albedo, aerosol_g, ozone_du } = keys;
    Atmosphere {
        aerosol_optical_depth,
        angstrom_exponent,
        aerosol_albedo,
        aerosol_g,
        ozone_du,
        refraction: 1.0,
        airglow: 1.0,
    }
}
