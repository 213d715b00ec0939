//! The evaluated sky and weather of a frame, as `probe` prints them.

use glam::{DVec3, Vec3Swizzles};
use serde::Serialize;
use welkin_frame::lightning::{Bolt, BoltKind};
use welkin_frame::volume::fog::{Fog, FogKind};
use welkin_optics::material::weathering::{RAIN, SNOW};

use super::cloud_report::{CloudReport, ContrailReport, DustReport};
use super::drift::DriftSubject;
use super::{Sequence, camera};
use crate::generator::GeneratorState;
use crate::input::Instant;
use crate::input::keys::Scene;

/// Angles are geometric, as seen from the location, and azimuths run clockwise from its north.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub frame: i32,
    pub utc: String,
    /// The clock time as it was understood, with its date and its offset from UTC.
    pub local_time: String,
    /// The same on the key's scale, which runs on past 2400.
    pub time_of_day: f64,
    pub sun: SunReport,
    pub moon: MoonReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aurora: Option<AuroraReport>,
    /// Along the weather's wind, in world space.
    pub cloud_drift_m: [f64; 3],
    pub weather: WeatherReport,
    /// The layers that are drawn, whether given or brought by the weather.
    pub clouds: Vec<CloudReport>,
    pub fog: Vec<FogReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contrails: Vec<ContrailReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dust: Vec<DustReport>,
    /// The flashes that shine while the shutter is open.
    pub lightning: Vec<FlashReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<PointReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SunReport {
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    /// What reaches the camera. Only a back end can tell, so it is 0 until the caller fills it in.
    pub illuminance_lux: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MoonReport {
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    pub illuminated_fraction: f64,
    pub age_days: f64,
    /// Like the sun's, it is 0 until the caller fills it in.
    pub illuminance_lux: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AuroraReport {
    pub intensity: f32,
    pub activity: f32,
    pub bearing_deg: f64,
    /// Seconds of its own motion.
    pub clock_s: f64,
}

/// At the camera.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WeatherReport {
    pub intensity: f64,
    /// Of all the layers together, taken to overlap at random.
    pub cloud_coverage: f64,
    pub precipitation: &'static str,
    /// As water.
    pub precipitation_mm_h: f64,
    /// The part of that which is hail.
    pub hail_mm_h: f64,
    pub lightning_per_minute: f64,
    pub temperature_c: f64,
    pub dew_point_c: f64,
    pub fog: f64,
    pub dust: f64,
    pub dust_wall: f64,
    /// These four are for level ground in the open.
    pub wetness: f64,
    pub puddles: f64,
    pub snow_cover: f64,
    pub snow_depth_m: f64,
    pub icicles_m: f64,
    /// The significant height, if there is water.
    pub waves_m: Option<f64>,
    pub wind: WindReport,
    /// That of `weather`, before anything wins over it.
    #[serde(skip_serializing_if = "Option::is_none")]
    generator: Option<GeneratorState>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FogReport {
    r#type: FogKind,
    pub visibility_m: f32,
    pub depth_m: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FlashReport {
    /// Of its first return stroke.
    pub frame: i32,
    kind: BoltKind,
    pub from_m: [f64; 3],
    pub to_m: [f64; 3],
    pub strokes: u32,
    pub seed: u32,
    /// Its light on this frame, in first strokes.
    pub light: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WindReport {
    pub speed_m_s: f64,
    pub from_deg: f64,
    /// The speed at this moment.
    pub gust_m_s: f64,
}

/// The weather at a point, each from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PointReport {
    pub rain: f64,
    pub snow: f64,
    pub wind: f64,
    pub wetness: f64,
    pub snow_cover: f64,
    /// The name of the object that those two are for, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
}

/// Drops the digits that are only rounding, and the sign of zero.
pub(super) fn round_for_report(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

impl Sequence {
    pub fn report(&self, frame: i32) -> Report {
        let scene = self.scene(frame);
        let (sky, local, now) = (self.sky(&scene, frame), self.local_time(frame), Instant::of_frame(frame));
        let (state, eye_m) = (self.weather_at(now, None), self.camera_pose(now).position_m);
        let (wind, (mean_m_s, gust)) = (state.wind, self.wind_and_gust(&state, now));
        let layers = self.clouds(&scene, camera::shutter(frame, 0.0));
        let clear: f64 = layers.iter().map(|layer| 1.0 - f64::from(layer.coverage_at(eye_m.xz().as_vec2()))).product();
        let cloud = |layer| CloudReport::new(layer, scene.location.north_yaw_deg);
        let fog = |&Fog { kind, visibility_m, depth_m, .. }| FogReport { r#type: kind, visibility_m, depth_m };
        let fall = self.landed(&state, now);
        let surface = self.weathering(&scene, now);
        let [wetness, snow_cover] = surface.amounts_at(eye_m);
        let waves_m =
            |keys| round_for_report(self.water(keys, wind.speed_m_s as f32, [now; 3]).significant_height_m().into());
        let flash = |(frame, bolt): (i32, Bolt)| FlashReport {
            frame,
            kind: bolt.kind,
            from_m: bolt.from_m.to_array().map(round_for_report),
            to_m: bolt.to_m.to_array().map(round_for_report),
            strokes: bolt.strokes,
            seed: bolt.seed,
            light: round_for_report(bolt.shone(1.0).into()),
        };
        Report {
            frame,
            lightning: self.flashes(&scene, frame).into_iter().map(flash).collect(),
            clouds: layers.iter().map(cloud).collect(),
            fog: self.fog(&scene, camera::shutter(frame, 0.0)).iter().map(fog).collect(),
            contrails: self.contrails(&scene, [now; 3]).iter().map(ContrailReport::new).collect(),
            dust: self.dust(&scene, [now; 3]).iter().map(DustReport::new).collect(),
            utc: local.timestamp().to_string(),
            local_time: local.timestamp().display_with_offset(local.offset()).to_string(),
            time_of_day: round_for_report(self.story.time_of_day(frame)),
            sun: SunReport {
                azimuth_deg: round_for_report(sky.sun.azimuth_deg),
                elevation_deg: round_for_report(sky.sun.elevation_deg),
                illuminance_lux: 0.0,
            },
            moon: MoonReport {
                azimuth_deg: round_for_report(sky.moon.azimuth_deg),
                elevation_deg: round_for_report(sky.moon.elevation_deg),
                illuminated_fraction: round_for_report(sky.moon_illuminated_fraction()),
                age_days: round_for_report(sky.moon_age_days),
                illuminance_lux: 0.0,
            },
            aurora: self.aurora(&scene, frame).map(|aurora| AuroraReport {
                intensity: aurora.intensity,
                activity: aurora.activity,
                bearing_deg: round_for_report((aurora.bearing_deg - scene.location.north_yaw_deg).rem_euclid(360.0)),
                clock_s: round_for_report(aurora.clock_s),
            }),
            cloud_drift_m: self.drift(DriftSubject::Clouds).at_m(frame).to_array().map(round_for_report),
            weather: WeatherReport {
                intensity: round_for_report(state.intensity),
                cloud_coverage: round_for_report(1.0 - clear),
                precipitation: fall.name(),
                precipitation_mm_h: round_for_report((fall.rain_mm_h + fall.snow_mm_h).into()),
                hail_mm_h: round_for_report((fall.rain_mm_h * state.hail).into()),
                lightning_per_minute: round_for_report(state.lightning_per_minute),
                wetness: round_for_report(wetness.into()),
                puddles: round_for_report(
                    (surface.puddles
                        * if surface.map.is_some() { wetness / surface.amounts[RAIN].max(1e-3) } else { 1.0 })
                    .into(),
                ),
                snow_cover: round_for_report(snow_cover.into()),
                snow_depth_m: round_for_report(surface.snow_depth_at_m(eye_m).into()),
                icicles_m: round_for_report(self.icicles_m(&scene, now).into()),
                waves_m: scene.water.as_ref().map(waves_m),
                temperature_c: round_for_report(state.temperature_c),
                dew_point_c: round_for_report(state.temperature_c + state.excess_c),
                fog: round_for_report(state.fog),
                dust: round_for_report(state.dust),
                dust_wall: round_for_report(state.dust_wall),
                wind: WindReport {
                    speed_m_s: round_for_report(wind.speed_m_s),
                    from_deg: round_for_report(wind.from_deg.rem_euclid(360.0)),
                    gust_m_s: round_for_report((mean_m_s + gust.velocity_m_s).length()),
                },
                generator: self.generator_reading(now),
            },
            at: None,
        }
    }

    /// Up to `count` of them, evenly from one frame to another.
    pub fn sampled_reports(&self, [first, last]: [i32; 2], count: usize) -> Vec<Report> {
        let gaps = i64::from(last - first).clamp(1, count as i64 - 1);
        (0..=gaps).map(|step| self.report(first + (i64::from(last - first) * step / gaps) as i32)).collect()
    }

    /// The weather at a point that is so open to rain, snow and wind, and has these amounts on the object below it.
    pub fn report_at(
        &self,
        frame: i32,
        point_m: DVec3,
        open: [f32; 3],
        amounts: [f32; 2],
        object: Option<usize>,
    ) -> PointReport {
        let (Scene { objects, .. }, now) = (self.scene(frame), Instant::of_frame(frame));
        let state = self.weather_at(now, Some(point_m));
        let strengths = self.landed(&state, now).strengths();
        let [rain, snow] = [RAIN, SNOW].map(|kind| round_for_report((strengths[kind] * open[kind]).into()));
        let [wetness, snow_cover] = amounts.map(|amount| round_for_report(amount.into()));
        let wind = round_for_report(state.wind.strength() * f64::from(open[2]));
        PointReport {
            rain,
            snow,
            wind,
            wetness,
            snow_cover,
            object: object.and_then(|index| objects[index].name.clone()),
        }
    }
}
