//! The Earth's clock, tilt, spin and shape: from the ecliptic to an observer's horizon.

use glam::{DQuat, DVec3};

use super::{DAY_S, Place, from_spherical, local_from_meridian, polynomial};

const J2000_UNIX_S: f64 = 946_728_000.0;
const CENTURY_DAYS: f64 = 36_525.0;
/// WGS 84.
const EQUATORIAL_RADIUS_KM: f64 = 6378.137;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_38;

/// Terrestrial time less universal time, in seconds, by year. Ten seconds move the moon by 0.0015°.
/// It is held at that of 2020 from then on, as no one can foretell it.
const DELTA_T_S: [(f64, f64); 12] = [
    (1600.0, 120.0),
    (1700.0, 9.0),
    (1800.0, 14.0),
    (1860.0, 8.0),
    (1900.0, -3.0),
    (1920.0, 21.0),
    (1940.0, 24.0),
    (1960.0, 33.0),
    (1980.0, 51.0),
    (2000.0, 64.0),
    (2020.0, 69.0),
    (2400.0, 69.0),
];

fn delta_t_s(year: f64) -> f64 {
    let next = DELTA_T_S.partition_point(|&(start, _)| start < year).clamp(1, DELTA_T_S.len() - 1);
    let ((from_year, from), (to_year, to)) = (DELTA_T_S[next - 1], DELTA_T_S[next]);
    from + (to - from) * (year - from_year) / (to_year - from_year)
}

/// The Earth's attitude at one moment. Angles are in radians.
pub struct Epoch {
    /// Julian centuries of terrestrial time since J2000.
    pub centuries: f64,
    nutation_in_longitude: f64,
    mean_obliquity: f64,
    obliquity: f64,
    /// Apparent, at Greenwich. It counts on through whole turns.
    pub sidereal_angle: f64,
}

impl Epoch {
    pub fn new(unix_s: f64) -> Self {
        let days = (unix_s - J2000_UNIX_S) / DAY_S;
        let t = (days + delta_t_s(2000.0 + 100.0 * days / CENTURY_DAYS) / DAY_S) / CENTURY_DAYS;
        // Chapter 22: the three largest terms of nutation, good to an arcsecond.
        let node = libm::sincos((125.044_52 - 1_934.136_261 * t).to_radians());
        let sun = libm::sincos(2.0 * (280.4665 + 36_000.769_8 * t).to_radians());
        let moon = libm::sincos(2.0 * (218.3165 + 481_267.881_3 * t).to_radians());
        let radians = |arcseconds: f64| (arcseconds / 3600.0).to_radians();
        let nutation_in_longitude = radians(-17.20 * node.0 - 1.32 * sun.0 - 0.23 * moon.0);
        let obliquity = radians(84_381.448 - 46.815 * t + 9.20 * node.1 + 0.57 * sun.1 + 0.10 * moon.1);
        let mean_obliquity = radians(84_381.448 - 46.815 * t);
        // Equation 12.4.
        let mean_sidereal_deg = polynomial(days, &[280.460_618_37, 360.985_647_366_29]) + 0.000_387_933 * t * t;
        let sidereal_angle = mean_sidereal_deg.to_radians() + nutation_in_longitude * libm::cos(obliquity);
        Self { centuries: t, nutation_in_longitude, mean_obliquity, obliquity, sidereal_angle }
    }

    /// From the mean ecliptic and equinox of the date, to the space of [`local_from_meridian`] at this longitude.
    pub fn meridian_from_ecliptic(&self, longitude_deg: f64) -> DQuat {
        DQuat::from_rotation_z(-self.sidereal_angle - longitude_deg.to_radians())
            * DQuat::from_rotation_x(self.obliquity)
            * DQuat::from_rotation_z(self.nutation_in_longitude)
    }

    pub fn local_from_ecliptic(&self, place: Place) -> DQuat {
        local_from_meridian(place.latitude_deg) * self.meridian_from_ecliptic(place.longitude_deg)
    }

    /// From the equator and equinox of J2000, by the precession of equation 21.3.
    pub fn ecliptic_from_j2000(&self) -> DQuat {
        let angle = |[a, b, c]: [f64; 3]| (polynomial(self.centuries, &[0.0, a, b, c]) / 3600.0).to_radians();
        DQuat::from_rotation_x(-self.mean_obliquity)
            * DQuat::from_rotation_z(angle([2306.2181, 1.094_68, 0.018_203]))
            * DQuat::from_rotation_y(-angle([2004.3109, -0.426_65, -0.041_833]))
            * DQuat::from_rotation_z(angle([2306.2181, 0.301_88, 0.017_998]))
    }

    /// `position_km` is from the Earth's centre, in the mean ecliptic and equinox of the date.
    /// The result runs east, north and up from the place.
    pub fn seen_from(&self, place: Place, position_km: DVec3) -> DVec3 {
        let (x, y) = turned(position_km.x, position_km.y, self.nutation_in_longitude);
        let (y, z) = turned(y, position_km.z, self.obliquity);
        // Now x points to the observer's meridian, and y east.
        let (x, y) = turned(x, y, -self.sidereal_angle - place.longitude_deg.to_radians());
        let up = from_spherical(0.0, place.latitude_deg.to_radians(), 1.0);
        let normal_radius_km = EQUATORIAL_RADIUS_KM / (1.0 - ECCENTRICITY_SQUARED * up.z * up.z).sqrt();
        let offset =
            DVec3::new(x, y, z) - normal_radius_km * DVec3::new(up.x, 0.0, up.z * (1.0 - ECCENTRICITY_SQUARED));
        DVec3::new(offset.y, offset.z * up.x - offset.x * up.z, offset.dot(up))
    }
}

fn turned(x: f64, y: f64, angle: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos(angle);
    (x * cos - y * sin, x * sin + y * cos)
}
