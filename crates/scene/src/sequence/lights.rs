//! From keys to the sun, the moon, the stars, the aurora, towns and the environment.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, Vec3};
use welkin_core::color::{Rgb, luminance};
use welkin_core::math::direction;
use welkin_frame::aurora::Aurora;
use welkin_optics::astronomy::{Body, Ephemeris, Placing, SIDEREAL_DAY_S};
use welkin_optics::environment::{Environment, Gradient, SkyMap, Stars, Town};
use welkin_optics::light::{Gobo, Sun};
use welkin_optics::moon::Moon;

use super::Sequence;
use crate::input::keys::{self, Scene};
use crate::input::{Instant, key};

/// The luminance of a texel of 1 where neither a key nor the file gives it: a white cloud by day, and a little more
/// than the sky under a full moon.
const ENVIRONMENT_WHITE_CD_M2: f32 = 10_000.0;
const STAR_MAP_WHITE_CD_M2: f32 = 0.01;

impl Sequence {
    /// With the sun and the moon moved to where the keys put them.
    pub(super) fn sky(&self, scene: &Scene, frame: i32) -> Ephemeris {
        let mut placing = Placing::default();
        if let Some(keys) = &scene.sun.0 {
            placing.sun_deg = [keys.azimuth_deg, keys.elevation_deg];
        }
        if let Some(keys) = &scene.moon.0 {
            placing.moon_deg = [keys.azimuth_deg, keys.elevation_deg];
            (placing.moon_age_days, placing.moon_roll_deg) = (keys.age_days, keys.roll_deg);
        }
        let instant = Instant::of_frame(frame);
        self.story.site(instant).sky(self.story.unix_s(instant), &placing)
    }

    /// With no sun it is as night.
    pub(super) fn sun_elevation_deg(&self, now: Instant) -> f64 {
        let sun = self.document.root().get(key!("sun"));
        let real =
            || if sun.has_value() { self.story.site(now).sun_elevation_deg(self.story.unix_s(now)) } else { -90.0 };
        sun.get(key!(Sun, "elevation_deg")).read::<Option<f64>>(now).unwrap_or_else(real)
    }

    pub(super) fn moon(&self, scene: &Scene, sky: &Ephemeris) -> Option<Moon> {
        let keys = scene.moon.0.as_ref()?;
        let &keys::Moon { size, brightness, disc_brightness, tint, earthshine, .. } = keys;
        Some(Moon {
            direction: toward(scene, sky.moon),
            angular_diameter_deg: sky.moon_diameter_deg(),
            size,
            sunward: turned(scene, 0.0) * sky.moon_sunward,
            world_from_moon: turned(scene, 0.0) * sky.local_from_moon,
            brightness,
            disc_brightness,
            tint,
            earthshine,
            texture: self.textures.get(keys.texture.as_deref(), keys.color_space).map(|file| file.texture.clone()),
        })
    }

    pub(super) fn stars(&self, scene: &Scene, sky: &Ephemeris, [open, middle, close]: [Instant; 3]) -> Option<Stars> {
        let keys = scene.stars.0.as_ref()?;
        let site = self.story.site(middle);
        let angle = |instant| site.star_angle(self.story.unix_s(instant));
        // The sky turns westward, which is against the right-hand rule about its north pole.
        let axis = -(turned(scene, 0.0) * site.pole());
        let gained = (keys.speed - 1.0) * (angle(middle) - angle(Instant::of_frame(self.shot.start)));
        let swept = keys.speed * (angle(close) - angle(open));
        let trail = TAU * keys.trail_s / SIDEREAL_DAY_S;
        let map = self.textures.get(keys.file.as_deref(), keys.color_space);
        Some(Stars {
            world_from_stars: DQuat::from_axis_angle(axis, gained) * turned(scene, 0.0) * sky.local_from_stars,
            sweep: axis * if swept < 0.0 { swept - trail } else { swept + trail },
            brightness: keys.brightness,
            tint: keys.tint,
            milky_way: keys.milky_way,
            map: map.map(|file| {
                (file.texture.clone(), keys.luminance_cd_m2.or(file.white_cd_m2).unwrap_or(STAR_MAP_WHITE_CD_M2))
            }),
        })
    }

    pub(super) fn aurora(&self, scene: &Scene, frame: i32) -> Option<Aurora> {
        let (keys, instant) = (scene.aurora.as_ref().filter(|keys| keys.intensity > 0.0)?, Instant::of_frame(frame));
        let &keys::Aurora { intensity, activity, distance_m, dip_deg, seed, green, red, violet, pink, tint, .. } = keys;
        let bearing_deg = keys.bearing_deg.unwrap_or_else(|| self.story.site(instant).raised_pole_azimuth_deg());
        Some(Aurora {
            intensity,
            activity,
            bearing_deg: bearing_deg + scene.location.north_yaw_deg,
            distance_m,
            dip_deg,
            clock_s: self.aurora_clock.as_ref()?.seconds(instant)
                + keys.phase_s
                + self.carried.as_ref().map_or(0.0, |carried| carried.aurora_s),
            seed,
            lines: [green, red, violet, pink],
            tint,
        })
    }

    pub(super) fn environment(&self, scene: &Scene, gradient: Option<Gradient>) -> Environment {
        let keys = &scene.environment;
        let map = self.textures.get(keys.file.as_deref(), keys.color_space).map(|file| SkyMap {
            texture: file.texture.clone(),
            white_cd_m2: keys.luminance_cd_m2.or(file.white_cd_m2).unwrap_or(ENVIRONMENT_WHITE_CD_M2),
            world_from_map: turned(scene, keys.rotation_deg),
            is_visible: keys.visible,
        });
        Environment { uniform_cd_m2: keys.luminance_cd_m2.filter(|_| map.is_none()).unwrap_or(0.0), map, gradient }
    }
}

/// In world space.
pub fn toward(scene: &Scene, body: Body) -> DVec3 {
    direction(body.azimuth_deg + scene.location.north_yaw_deg, body.elevation_deg)
}

/// Into world space, from one whose −Z lies at this azimuth.
fn turned(scene: &Scene, azimuth_deg: f64) -> DQuat {
    DQuat::from_rotation_y(-(azimuth_deg + scene.location.north_yaw_deg).to_radians())
}

pub fn sun(scene: &Scene, sky: &Ephemeris, painted_tint: Rgb, evolution_s: f64) -> Option<Sun> {
    let keys = scene.sun.0.as_ref()?;
    let gobo = |&keys::SunPattern { strength, size_m, change_s, seed }: &_| Gobo {
        strength,
        size_m,
        seed,
        changes: evolution_s / change_s,
    };
    Some(Sun {
        direction: toward(scene, sky.sun),
        illuminance_lux: keys.illuminance_lux.unwrap_or_else(|| sky.sun_illuminance_lux()),
        angular_diameter_deg: keys.angular_diameter_deg.unwrap_or_else(|| sky.sun_diameter_deg()),
        tint: (Vec3::from(keys.tint) * Vec3::from(painted_tint)).into(),
        pattern: keys.pattern.as_ref().map(gobo),
    })
}

/// `None` if it is dark.
pub fn town(&keys::Town { centre_m, radius_m, luminance_cd_m2, tint }: &keys::Town) -> Option<Town> {
    let glow_cd_m2 = Vec3::from(tint) / luminance(tint.into()) * luminance_cd_m2;
    (glow_cd_m2.is_finite() && luminance_cd_m2 > 0.0).then(|| Town {
        centre_m,
        radius_m,
        glow_cd_m2: glow_cd_m2.into(),
    })
}
