//! What the keys that are left out have come to on one frame. Giving one that value changes nothing.

use std::collections::HashMap;

use glam::DVec3;
use welkin_frame::Frame;
use welkin_frame::geometry::Role;
use welkin_optics::camera::Projection;

use super::super::{Sequence, airborne, objects, plate};
use crate::input::Instant;
use crate::input::keys::Scene;

/// How far ahead of the camera `look_at_m` starts, and the distance that stands for a focus at infinity.
const LOOK_M: f64 = 1000.0;
const FAR_FOCUS_M: f64 = 1e5;

/// By their dotted paths. A key that only turns something on has none.
#[derive(Default)]
pub struct AutoValues(HashMap<String, Vec<f64>>);

impl AutoValues {
    pub fn get(&self, path: &str) -> Option<&[f64]> {
        self.0.get(path).map(Vec::as_slice)
    }

    pub fn several<T: Into<f64>>(&mut self, section: &str, name: &str, numbers: impl IntoIterator<Item = T>) {
        self.0.insert(format!("{section}.{name}"), numbers.into_iter().map(Into::into).collect());
    }

    fn numbers<T: Into<f64>, const N: usize>(&mut self, section: &str, values: [(&str, T); N]) {
        values.into_iter().for_each(|(name, value)| self.several(section, name, [value]));
    }
}

impl Sequence {
    /// `frame` is one of its own.
    pub fn auto_values(&self, frame: &Frame) -> AutoValues {
        let (scene, mut values) = (self.scene(frame.number), AutoValues::default());
        self.view_values(&scene, frame, &mut values);
        self.weather_values(&scene, frame, &mut values);
        self.media_values(&scene, frame, &mut values);
        self.set_values(&scene, frame, &mut values);
        values
    }

    fn view_values(&self, scene: &Scene, frame: &Frame, values: &mut AutoValues) {
        let (sky, camera) = (self.sky(scene, frame.number), self.still_camera(frame.number));
        for (name, body) in [("sun", sky.sun), ("moon", sky.moon)] {
            values.numbers(name, [("azimuth_deg", body.azimuth_deg), ("elevation_deg", body.elevation_deg)]);
        }
        values.numbers(
            "sun",
            [("illuminance_lux", sky.sun_illuminance_lux()), ("angular_diameter_deg", sky.sun_diameter_deg())],
        );
        values.numbers("moon", [("age_days", sky.moon_age_days)]);
        if let Some(aurora) = &frame.aurora {
            values.numbers("aurora", [("bearing_deg", aurora.bearing_deg - scene.location.north_yaw_deg)]);
        }
        let (environment, keys, pose) = (&frame.environment, &scene.camera, camera.poses[1]);
        values
            .numbers("environment", [("luminance_cd_m2", environment.map.as_ref().map_or(0.0, |map| map.white_cd_m2))]);

        let aspect = camera.gate.pixel_aspect * f64::from(scene.render.size[0]) / f64::from(scene.render.size[1]);
        let back_mm = keys.sensor_height_mm.map_or(keys.sensor_width_mm, |height_mm| height_mm * aspect);
        let focus_m = camera.lens.map_or(FAR_FOCUS_M, |lens| f64::from(lens.focus_m).min(FAR_FOCUS_M));
        values.numbers(
            "camera",
            [("fov_x_deg", pose.fov_x_deg), ("sensor_height_mm", back_mm / aspect), ("focus_m", focus_m)],
        );
        if camera.projection == Projection::Perspective {
            values
                .numbers("camera", [("focal_length_mm", back_mm / 2.0 / libm::tan(pose.fov_x_deg.to_radians() / 2.0))]);
        }
        values.several(
            "camera",
            "look_at_m",
            (pose.position_m + pose.world_from_camera * DVec3::NEG_Z * LOOK_M).to_array(),
        );
    }

    fn weather_values(&self, scene: &Scene, frame: &Frame, values: &mut AutoValues) {
        let (state, lying) = (self.weather_at(Instant::of_frame(frame.number), None), &frame.set.weathering);
        let own = [
            ("intensity", state.intensity),
            ("high_cloud", state.high_cloud),
            ("fog", state.fog),
            ("dust", state.dust),
            ("dust_wall", state.dust_wall),
            ("temperature_c", state.temperature_c),
            ("lightning_per_minute", state.lightning_per_minute),
            ("wind.speed_m_s", state.wind.speed_m_s),
            ("wind.from_deg", state.wind.from_deg),
            ("wind.gustiness", state.wind.gustiness),
            ("precipitation.rate_mm_h", state.fall.water_mm_h().into()),
            ("precipitation.hail", state.hail.into()),
        ];
        values.numbers("weather", own);
        let ([wetness, cover], icicles_m) = (lying.amounts, frame.set.icicles_m);
        values.numbers("weather", [("wetness", wetness), ("snow_cover", cover), ("puddles", lying.puddles)]);
        values.numbers("weather", [("snow_depth_m", lying.snow_depth_m), ("icicles_m", icicles_m)]);
        for number in 0..scene.clouds.as_ref().map_or(0, Vec::len) {
            values.numbers(
                &format!("clouds.{number}.wind"),
                [("speed_m_s", state.wind.speed_m_s), ("from_deg", state.wind.from_deg)],
            );
        }
        for (number, bolt) in self.nearby_bolts(frame.number) {
            let path = format!("events.lightning.{number}");
            values.several(&path, "to_m", bolt.to_m.to_array());
            values.several(&path, "from_m", bolt.from_m.to_array());
            values.numbers(&path, [("strokes", bolt.strokes)]);
        }
    }

    fn media_values(&self, scene: &Scene, frame: &Frame, values: &mut AutoValues) {
        let layers = self.still_layers(scene, frame.number);
        for (number, (keys, layer)) in scene.clouds.iter().flatten().zip(&layers).enumerate() {
            let path = format!("clouds.{number}");
            values.numbers(
                &path,
                [("coverage", layer.coverage), ("base_m", layer.base_m), ("thickness_m", layer.thickness_m)],
            );
            values.numbers(&path, [("sheds", layer.sheds)]);
            for (item, hero) in layer.heroes.iter().enumerate() {
                values.numbers(
                    &format!("{path}.heroes.{item}"),
                    [("width_m", hero.width_m), ("height_m", hero.height_m)],
                );
            }
            for (item, clearing) in layer.direction.clearings.iter().enumerate() {
                values.numbers(&format!("{path}.clearings.{item}"), [("softness_m", clearing.softness_m)]);
            }
            for (item, gap) in keys.gaps.iter().enumerate().filter(|(_, gap)| gap.azimuth_deg.is_none()) {
                let [azimuth_deg, _] =
                    plate::angles_deg(self.gap_direction(scene, gap, frame.number), scene.location.north_yaw_deg);
                values.numbers(&format!("{path}.gaps.{item}"), [("azimuth_deg", azimuth_deg)]);
            }
            values.numbers(&path, [("mask.frame", self.shot.start)]);
        }
        for (number, (keys, fog)) in scene.fog.iter().zip(&frame.fog).enumerate() {
            values.numbers(&format!("fog.{number}"), [("visibility_m", fog.visibility_m), ("depth_m", fog.depth_m)]);
            values.numbers(&format!("fog.{number}"), [("wind_share", keys.r#type.usual().wind_share)]);
        }
        for (number, dust) in frame.dust.iter().take(scene.dust.len()).enumerate() {
            let path = format!("dust.{number}");
            values.numbers(
                &path,
                [("visibility_m", dust.visibility_m), ("height_m", dust.height_m), ("length_m", dust.length_m)],
            );
            values.several(&path, "color", dust.colour);
            values.several(&path, "position_m", dust.position_m.to_array());
        }
        for (number, keys) in scene.contrails.iter().enumerate() {
            values.numbers(&format!("contrails.{number}"), [("speed_m_s", airborne::speed_m_s(keys))]);
        }
    }

    fn set_values(&self, scene: &Scene, frame: &Frame, values: &mut AutoValues) {
        frame.ground.iter().for_each(|ground| values.several("ground", "albedo", ground.albedo));
        frame.set.terrain.iter().for_each(|terrain| values.numbers("terrain", [("height_m", terrain.height_m)]));
        if let Some(water) = &frame.set.water {
            values.several("water", "color", water.colour);
            values.numbers("water", [("swell.height_m", water.swell.height_m)]);
            water.fetch_m.iter().for_each(|&fetch_m| values.numbers("water", [("fetch_m", fetch_m)]));
        }
        for part in frame.set.parts.iter().rev() {
            let (Role::Object(number, _), material) = (part.role, &part.material) else { continue };
            let path = format!("objects.{number}.material");
            values.numbers(
                &path,
                [("metallic", material.metallic), ("roughness", material.roughness), ("ior", material.ior)],
            );
            values.numbers(&path, [("transmission", material.transmission), ("thin", material.is_thin.into())]);
            values.several(&path, "color", material.colour);
            values.several(&path, "emission_cd_m2", material.emission_cd_m2);
        }
        for (number, keys) in scene.lamps.iter().enumerate() {
            let path = format!("lamps.{number}");
            values.several(&path, "look_at_m", (keys.position_m - DVec3::Y).to_array());
            for lamp in objects::lamps(keys).iter().take(1) {
                values.numbers(
                    &path,
                    [("intensity_cd", lamp.intensity_cd), ("luminance_cd_m2", lamp.intensity_cd / lamp.area_m2())],
                );
            }
        }
    }
}
