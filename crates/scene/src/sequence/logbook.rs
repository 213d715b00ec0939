//! What happens at the camera, and when: for other programs, and for the sound.

use glam::{DVec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::math::planet;
use welkin_frame::lightning::{BoltKind, SOUND_M_S};
use welkin_optics::camera::Pose;

use super::Sequence;
use super::almanac::Almanac;
use super::report::round_for_report;
use crate::input::keys::Sound;
use crate::input::{Instant, SunTime, key};
use crate::weather::{PrecipitationPhase, PrecipitationRate, WeatherState};

/// Thunder is seldom heard from farther than this takes.
pub const LONGEST_THUNDER_S: f64 = 90.0;

#[derive(Default, Serialize)]
pub struct ShotEvent {
    /// The nearest.
    pub frame: i32,
    /// Shot time.
    pub time_s: f64,
    pub local_time: String,
    pub event: &'static str,
    /// What falls, or the kind of flash.
    pub kind: Option<&'static str>,
    /// From the camera to the nearest part of the channel.
    pub distance_m: Option<f64>,
    /// Of that part.
    pub x_m: Option<f64>,
    pub y_m: Option<f64>,
    pub z_m: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct WindRow {
    frame: i32,
    time_s: f64,
    mean_m_s: f64,
    /// These have the gusts in them.
    speed_m_s: f64,
    from_deg: f64,
    x_m_s: f64,
    y_m_s: f64,
    z_m_s: f64,
}

/// What there is to hear at the camera.
pub struct Surroundings {
    pub ear: Pose,
    pub state: WeatherState,
    pub landed: PrecipitationRate,
    /// With its gusts.
    pub wind_m_s: DVec3,
    pub sun_elevation_deg: f64,
    pub mix: Sound,
}

impl Sequence {
    /// The lowest and the highest of the frames to render.
    pub fn span(&self) -> [i32; 2] {
        self.frames.iter().fold([i32::MAX, i32::MIN], |[low, high], &frame| [low.min(frame), high.max(frame)])
    }

    /// Of the file's, whichever are rendered.
    pub fn first_frame(&self) -> i32 {
        self.shot.start
    }

    pub fn has_objects(&self) -> bool {
        !self.document.root().get(key!("objects")).children().is_empty()
    }

    pub fn duration_s(&self, frames: f64) -> f64 {
        self.shot.duration_s(frames)
    }

    fn event_at(&self, time: f64, event: &'static str) -> ShotEvent {
        let now = Instant::between_frames(time);
        let local_time = self.story.local(self.story.unix_s(now).round()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string();
        ShotEvent {
            frame: time.round() as i32,
            time_s: round_for_report(self.shot.seconds(now)),
            local_time,
            event,
            ..ShotEvent::default()
        }
    }

    /// In order, from the first frame to render up to the last. The offsets are for sunrise and for sunset.
    pub fn happenings(&self, offsets_s: [f64; 2]) -> Vec<ShotEvent> {
        let ([first, last], mut almanac, mut all) = (self.span(), Almanac::default(), Vec::new());
        let times = [(true, offsets_s[0]), (false, offsets_s[1])]
            .map(|(is_sunrise, offset_s)| SunTime { is_sunrise, offset_s });
        let mut frames = self.frames.to_vec();
        frames.sort_unstable();
        let unix_s = |time: f64| self.story.unix_s(Instant::between_frames(time));
        for pair in frames.windows(2) {
            let ends_s = [pair[0], pair[1]].map(|frame| unix_s(frame.into()));
            let site = self.story.site(Instant::of_frame(pair[0]));
            for (moment_s, number) in
                almanac.moments(site, &times, [ends_s[0].min(ends_s[1]), ends_s[0].max(ends_s[1])])
            {
                let (mut time, mut step) = (f64::from(pair[0]), f64::from(pair[1] - pair[0]));
                for _ in 0..40 {
                    step /= 2.0;
                    time += if (unix_s(time + step) < moment_s) == (ends_s[0] < ends_s[1]) { step } else { 0.0 };
                }
                all.push(self.event_at(time, ["sunrise", "sunset"][number]));
            }
        }
        let mut falling = None;
        for now in frames.into_iter().map(Instant::of_frame) {
            let before = std::mem::replace(&mut falling, self.landed(&self.weather_at(now, None), now).form());
            for (event, kind) in [("precipitation_end", before), ("precipitation_start", falling)] {
                if before != falling && kind.is_some() {
                    all.push(ShotEvent {
                        kind: kind.map(PrecipitationPhase::name),
                        ..self.event_at(now.in_frames(), event)
                    });
                }
            }
        }
        let per_s = 1.0 / self.shot.duration_s(1.0);
        for (frame, bolt) in self.bolts([f64::from(first) - LONGEST_THUNDER_S * per_s, last.into()]) {
            let ear_m = self.camera_pose(Instant::of_frame(frame)).position_m;
            let ends_m = bolt.sources().into_iter().flat_map(|source| source.ends_m);
            let nearest_m = ends_m.min_by(|a, b| a.distance(ear_m).total_cmp(&b.distance(ear_m))).unwrap_or(bolt.to_m);
            let ([x_m, y_m, z_m], distance_m) =
                (nearest_m.to_array().map(|m| Some(round_for_report(m))), nearest_m.distance(ear_m));
            let kind = Some(match bolt.kind {
                BoltKind::Ground => "ground",
                BoltKind::Cloud => "cloud",
                BoltKind::Crawler => "crawler",
                BoltKind::Hidden => "hidden",
            });
            for (event, delay_s) in [("flash", 0.0), ("thunder", distance_m / SOUND_M_S)] {
                let time = f64::from(frame) + delay_s * per_s;
                if time >= f64::from(first) && delay_s <= LONGEST_THUNDER_S {
                    all.push(ShotEvent {
                        kind,
                        distance_m: Some(round_for_report(distance_m)),
                        x_m,
                        y_m,
                        z_m,
                        ..self.event_at(time, event)
                    });
                }
            }
        }
        all.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        all
    }

    /// In the open: at a point, or else at the camera.
    pub fn wind_row(&self, frame: i32, point_m: Option<DVec3>) -> WindRow {
        let now = Instant::of_frame(frame);
        let point_m = point_m.unwrap_or_else(|| self.camera_pose(now).position_m);
        let (mean_m_s, gust) = self.wind_and_gust(&self.weather_at(now, Some(point_m)), now);
        let shear = self.shear(planet::altitude_m(point_m));
        let wind_m_s = shear.applied(mean_m_s + gust.velocity_m_s);
        let [x_m_s, y_m_s, z_m_s] = wind_m_s.to_array().map(round_for_report);
        let from_deg = libm::atan2(-wind_m_s.x, wind_m_s.z).to_degrees() - self.north_yaw_deg(now);
        WindRow {
            frame,
            time_s: round_for_report(self.shot.seconds(now)),
            mean_m_s: round_for_report(mean_m_s.length() * shear.gain),
            speed_m_s: round_for_report(wind_m_s.xz().length()),
            from_deg: round_for_report(from_deg.rem_euclid(360.0)),
            x_m_s,
            y_m_s,
            z_m_s,
        }
    }

    /// At a time in frames.
    pub fn surroundings(&self, time: f64) -> Surroundings {
        let (now, root) = (Instant::between_frames(time), self.document.root());
        let state = self.weather_at(now, None);
        let (mean_m_s, gust) = self.wind_and_gust(&state, now);
        Surroundings {
            ear: self.camera_pose(now),
            state,
            landed: self.landed(&state, now),
            wind_m_s: mean_m_s + gust.velocity_m_s,
            sun_elevation_deg: self.sun_elevation_deg(now),
            mix: root.get(key!("sound")).read(now),
        }
    }
}
