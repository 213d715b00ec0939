//! Where the sun and the moon stand, after Meeus, "Astronomical Algorithms", 2nd edition (1998).
//!
//! Positions are apparent and topocentric, without refraction. UTC stands in for UT1, which is within 0.9 s of it.

mod earth;
mod moon;
mod sun;

use glam::DVec3;

use earth::Epoch;

const ASTRONOMICAL_UNIT_KM: f64 = 149_597_870.7;
const SUN_RADIUS_KM: f64 = 695_700.0;
/// Above the air, at one astronomical unit (Darula, Kittler and Gueymard 2005).
const SOLAR_ILLUMINANCE_LUX: f64 = 133_100.0;

/// On the ellipsoid. North and east are positive.
#[derive(Clone, Copy, Debug)]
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
}

#[derive(Clone, Copy, Debug)]
pub struct Sky {
    pub sun: Body,
    pub moon: Body,
    /// The share of the moon's disc that is lit.
    pub moon_illuminated_fraction: f64,
}

impl Sky {
    pub fn new(unix_s: f64, place: Place) -> Self {
        let epoch = Epoch::new(unix_s);
        let [sun_km, moon_km] =
            [sun::position_km, moon::position_km].map(|body| epoch.seen_from(place, body(epoch.centuries)));
        let cos_phase = (sun_km - moon_km).normalize().dot(-moon_km.normalize());
        Self { sun: Body::at(sun_km), moon: Body::at(moon_km), moon_illuminated_fraction: 0.5 * (1.0 + cos_phase) }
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

/// X is at longitude 0, and Z is the pole. Angles are in radians.
fn from_spherical(longitude: f64, latitude: f64, distance: f64) -> DVec3 {
    let ((y, x), (z, level)) = (libm::sincos(longitude), libm::sincos(latitude));
    distance * DVec3::new(x * level, y * level, z)
}

/// The coefficients start with the constant.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}
