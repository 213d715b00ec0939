//! Where the sun, the moon and the stars stand, after Meeus, "Astronomical Algorithms", 2nd edition (1998).
//!
//! Positions are apparent and topocentric, without refraction. UTC stands in for UT1, which is within 0.9 s of it.
//! In local space +X is east, +Y up and −Z north.

mod cycle;
mod earth;
mod moon;
mod paths;
mod placing;
mod sun;
mod sunrise;

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::{DQuat, DVec3};
use welkin_core::math::direction;

pub use cycle::Cycle;
use earth::Epoch;
pub use paths::{Path, Paths};
pub use placing::Placing;

pub const DAY_S: f64 = 86_400.0;
/// One turn of the stars.
pub const SIDEREAL_DAY_S: f64 = 86_164.090_5;
/// From one new moon to the next.
const MONTH_DAYS: f64 = 29.53;
const ASTRONOMICAL_UNIT_KM: f64 = 149_597_870.7;
const SUN_RADIUS_KM: f64 = 695_700.0;
const MOON_RADIUS_KM: f64 = 1737.4;
/// Above the air, at one astronomical unit (Darula, Kittler and Gueymard 2005).
const SOLAR_ILLUMINANCE_LUX: f64 = 133_100.0;

/// What the sky is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    Real(Place),
    Invented(Paths),
}

impl Site {
    pub fn sky(&self, unix_s: f64, placing: &Placing) -> Ephemeris {
        placing.apply(match self {
            Self::Real(place) => Ephemeris::real(unix_s, *place),
            Self::Invented(paths) => paths.sky(unix_s, placing.moon_age_days),
        })
    }

    /// How far the stars have turned westward, in radians. It counts on through whole turns.
    pub fn star_angle(&self, unix_s: f64) -> f64 {
        match self {
            Self::Real(_) => Epoch::new(unix_s).sidereal_angle,
            Self::Invented(paths) => paths.star_angle(unix_s),
        }
    }

    /// The azimuth and the elevation of the sky's north pole.
    fn pole_deg(&self) -> (f64, f64) {
        match self {
            Self::Real(place) => (0.0, place.latitude_deg),
            Self::Invented(paths) => (paths.sun.bearing_deg - 90.0, paths.sun.tilt_deg),
        }
    }

    /// The north pole of the sky, in local space.
    pub fn pole(&self) -> DVec3 {
        let (north_deg, latitude_deg) = self.pole_deg();
        direction(north_deg, latitude_deg)
    }

    /// Of the pole that is above the horizon, clockwise from north.
    pub fn raised_pole_azimuth_deg(&self) -> f64 {
        let (north_deg, latitude_deg) = self.pole_deg();
        if latitude_deg < 0.0 { north_deg + 180.0 } else { north_deg }
    }
}

/// On the ellipsoid. North and east are positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub latitude_deg: f64,
    pub longitude_deg: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// Clockwise from north, from 0 to 360.
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    pub distance_km: f64,
}

impl Body {
    /// `offset_km` runs east, north and up from the observer.
    fn at(offset_km: DVec3) -> Self {
        let [east, north, up] = offset_km.to_array();
        Self {
            azimuth_deg: libm::atan2(east, north).to_degrees().rem_euclid(360.0),
            elevation_deg: libm::atan2(up, libm::hypot(east, north)).to_degrees(),
            distance_km: offset_km.length(),
        }
    }

    /// In local space.
    fn direction(&self) -> DVec3 {
        direction(self.azimuth_deg, self.elevation_deg)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ephemeris {
    pub sun: Body,
    pub moon: Body,
    /// From 0 to 29.53, in proportion to how far the moon is ahead of the sun along the ecliptic.
    pub moon_age_days: f64,
    /// Unit vector from the moon toward the sun that lights it, in local space.
    pub moon_sunward: DVec3,
    /// In the moon's own space +Y is its north pole, and +Z the middle of its near side.
    pub local_from_moon: DQuat,
    /// In the stars' own space +Z is the pole of J2000, and +X its equinox.
    pub local_from_stars: DQuat,
}

impl Ephemeris {
    fn real(unix_s: f64, place: Place) -> Self {
        let epoch = Epoch::new(unix_s);
        let geocentric_km = [sun::position_km, moon::position_km].map(|body| body(epoch.centuries));
        let [sun, moon] = geocentric_km.map(|position_km| Body::at(epoch.seen_from(place, position_km)));
        let local_from_ecliptic = epoch.local_from_ecliptic(place);
        Self {
            sun,
            moon,
            moon_age_days: age_days(geocentric_km),
            moon_sunward: local_from_ecliptic * (geocentric_km[0] - geocentric_km[1]).normalize(),
            local_from_moon: local_from_ecliptic * moon::ecliptic_from_moon(epoch.centuries),
            local_from_stars: local_from_ecliptic * epoch.ecliptic_from_j2000(),
        }
    }

    /// The share of the moon's disc that is lit.
    pub fn moon_illuminated_fraction(&self) -> f64 {
        0.5 * (1.0 - self.moon_sunward.dot(self.moon.direction()))
    }

    pub fn moon_diameter_deg(&self) -> f64 {
        2.0 * libm::asin(MOON_RADIUS_KM / self.moon.distance_km).to_degrees()
    }

    /// Above the air.
    pub fn sun_illuminance_lux(&self) -> f64 {
        let nearness = ASTRONOMICAL_UNIT_KM / self.sun.distance_km;
        SOLAR_ILLUMINANCE_LUX * nearness * nearness
    }

    pub fn sun_diameter_deg(&self) -> f64 {
        2.0 * libm::asin(SUN_RADIUS_KM / self.sun.distance_km).to_degrees()
    }
}

/// The sun's position and the moon's are in the ecliptic's space.
fn age_days([sun, moon]: [DVec3; 2]) -> f64 {
    (libm::atan2(moon.y, moon.x) - libm::atan2(sun.y, sun.x)).rem_euclid(TAU) / TAU * MONTH_DAYS
}

/// From the space in which +X is the top of the sky's equator, +Y east and +Z the north pole.
fn local_from_meridian(latitude_deg: f64) -> DQuat {
    DQuat::from_rotation_x(latitude_deg.to_radians()) * DQuat::from_xyzw(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0)
}

/// The angle whose half has `factor` times the tangent of half of `angle`, counted on through whole turns.
/// This Möbius map of the circle hurries through one side and lingers on the other, with no kink anywhere.
fn warped(angle: f64, factor: f64) -> f64 {
    let (sin, cos) = libm::sincos(angle / 2.0);
    angle + 2.0 * libm::atan2((factor - 1.0) * sin * cos, cos * cos + factor * sin * sin)
}

/// X is at longitude 0, and Z is the pole. Angles are in radians.
fn from_spherical(longitude: f64, latitude: f64, distance: f64) -> DVec3 {
    let ((y, x), (z, level)) = (libm::sincos(longitude), libm::sincos(latitude));
    distance * DVec3::new(x * level, y * level, z)
}

/// The coefficients start with the constant.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}
