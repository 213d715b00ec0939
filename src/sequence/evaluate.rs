//! From the keys of one frame to the world that a back end renders.

use super::drift::Drift;
use super::{Sequence, camera};
use crate::astronomy::{Place, Sky};
use crate::atmosphere::Atmosphere;
use crate::cloud::CloudLayer;
use crate::frame::{Exposure, Frame, Ground, Settings};
use crate::light::Sun;
use crate::math::direction;
use crate::scene::keys::{self, Scene};
use crate::scene::{Instant, Slot};
use crate::volume::{Shape, Volume};
use crate::weather;

impl Sequence {
    /// Depends on the files and the number alone, and costs the same for any number.
    /// A grid whose file turns out to be damaged is left out.
    pub fn frame(&self, number: i32) -> Frame {
        let scene = self.scene(number);
        let shutter = camera::shutter(number, scene.camera.shutter_deg);
        let render = &scene.render;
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
            exposure: Exposure { ev100: scene.camera.ev100, compensation_ev: scene.camera.exposure_compensation_ev },
            sun: scene.sun.0.as_ref().map(|keys| sun(keys, &self.sky(&scene, number), scene.location.north_yaw_deg)),
            atmosphere: scene.atmosphere.0.as_ref().map(atmosphere),
            environment_cd_m2: scene.environment.luminance_cd_m2,
            ground: scene.ground.0.as_ref().map(|keys| Ground { albedo: keys.albedo, altitude_m: keys.altitude_m }),
            clouds: self.clouds(&scene, shutter),
            volumes: scene.volumes.iter().enumerate().filter_map(|(i, keys)| self.volume(i, keys, shutter)).collect(),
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

    pub(super) fn clouds(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<CloudLayer> {
        let now = shutter[1];
        let evolution_s = self.shot.seconds(now) + scene.cloud_phase + scene.cloud_evolution_s;
        let layer = |keys: &keys::Cloud, drift: &Drift| CloudLayer {
            genus: keys.r#type,
            coverage: keys.coverage,
            base_m: keys.base_m,
            thickness_m: keys.thickness_m,
            density: keys.density,
            seed: keys.seed,
            drift_m: drift.at_m(now.frame),
            shutter_drift_m: drift.across_m(shutter),
            evolution_s,
        };
        let mut layers = match &scene.clouds {
            Some(list) => {
                let drifts = self.layer_drifts.iter().map(|own| own.as_ref().unwrap_or(&self.drift));
                list.iter().zip(drifts).map(|(keys, drift)| layer(keys, drift)).collect()
            }
            None => vec![layer(&weather_cloud(scene.weather.intensity), &self.drift)],
        };
        layers.retain(|layer| layer.coverage > 0.0 && layer.density > 0.0);
        layers
    }

    fn volume(&self, index: usize, keys: &keys::Volume, shutter: [Instant; 3]) -> Option<Volume> {
        let shape = match keys.box_m {
            // A track's curves may take the corners past each other.
            Some([a, b]) => Shape::Box { min_m: a.min(b), max_m: a.max(b) },
            None => Shape::Grid(self.placed_grid(index, shutter)?),
        };
        let volume = Volume { shape, extinction_per_m: keys.extinction_per_m, albedo: keys.albedo, g: keys.g };
        (keys.extinction_per_m > 0.0).then_some(volume)
    }
}

/// The layer that the weather brings, as if it had been written in the file.
fn weather_cloud(intensity: f64) -> keys::Cloud {
    let cover = weather::cover(intensity);
    keys::Cloud {
        coverage: cover.coverage as f32,
        base_m: cover.base_m as f32,
        thickness_m: cover.thickness_m as f32,
        density: cover.density as f32,
        ..Slot::defaults()
    }
}

fn sun(keys: &keys::Sun, sky: &Sky, north_yaw_deg: f64) -> Sun {
    Sun {
        direction: direction(sky.sun.azimuth_deg + north_yaw_deg, sky.sun.elevation_deg),
        illuminance_lux: keys.illuminance_lux.unwrap_or_else(|| sky.sun_illuminance_lux()),
        angular_diameter_deg: keys.angular_diameter_deg.unwrap_or_else(|| sky.sun_diameter_deg()),
    }
}

fn atmosphere(keys: &keys::Atmosphere) -> Atmosphere {
    let &keys::Atmosphere { aerosol_optical_depth, angstrom_exponent, aerosol_albedo, aerosol_g, ozone_du } = keys;
    Atmosphere { aerosol_optical_depth, angstrom_exponent, aerosol_albedo, aerosol_g, ozone_du }
}
