//! Days and nights that last a chosen time on the screen.
//!
//! The cycle is an angle that turns evenly with shot time. It is a smooth function of the sun's hour angle, so every
//! day takes one turn and a far frame needs none of the days before it.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::earth::Epoch;
use super::{DAY_S, Place, Site, sun, warped};

/// Enough to narrow four days to under a microsecond.
const BISECTIONS: usize = 40;

/// In seconds of shot time.
#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub day_s: f64,
    pub night_s: f64,
}

impl Cycle {
    /// The moment that is reached `shot_s` after `unix_s`.
    pub fn advanced(self, site: &Site, unix_s: f64, shot_s: f64) -> f64 {
        if shot_s == 0.0 {
            return unix_s;
        }
        let days = shot_s / (self.day_s + self.night_s);
        let wanted = self.angle(site, unix_s) + TAU * days;
        // At each end the angle is within about half a turn of the mean sun's.
        let (mut moment, mut step) = (unix_s + (days - 2.0) * DAY_S, 2.0 * DAY_S);
        for _ in 0..BISECTIONS {
            if self.angle(site, moment + step) <= wanted {
                moment += step;
            }
            step /= 2.0;
        }
        moment
    }

    /// In radians from noon. At sunset it is π times the day's share of the cycle.
    fn angle(self, site: &Site, unix_s: f64) -> f64 {
        const POLAR_COS_SUNSET: [f64; 2] = [0.9, 1.0];
        const POLAR_LATITUDE_DEG: [f64; 2] = [80.0, 85.0];

        let at_sunset = libm::tan(FRAC_PI_2 * self.day_s / (self.day_s + self.night_s));
        match site {
            Site::Invented(paths) => warped(paths.hour_angle(unix_s), at_sunset),
            Site::Real(place) => {
                let (hour_angle, cos_sunset) = solar_day(*place, unix_s);
                // As the day or the night shrinks to nothing, and near a pole, the clock comes to run evenly.
                let warping = fade(cos_sunset.abs(), POLAR_COS_SUNSET[0], POLAR_COS_SUNSET[1])
                    * fade(place.latitude_deg.abs(), POLAR_LATITUDE_DEG[0], POLAR_LATITUDE_DEG[1]);
                if warping == 0.0 {
                    return hour_angle;
                }
                let factor = at_sunset * ((1.0 + cos_sunset) / (1.0 - cos_sunset)).sqrt();
                warped(hour_angle, libm::pow(factor, warping))
            }
        }
    }
}

/// The sun's hour angle, counted on through whole turns, and the cosine of that at which it sets (equation 15.1).
fn solar_day(place: Place, unix_s: f64) -> (f64, f64) {
    let epoch = Epoch::new(unix_s);
    let sun = epoch.meridian_from_ecliptic(place.longitude_deg) * sun::position_km(epoch.centuries);
    let mean = TAU * unix_s / DAY_S - PI + place.longitude_deg.to_radians();
    let hour_angle = mean + libm::remainder(libm::atan2(-sun.y, sun.x) - mean, TAU);
    (hour_angle, -libm::tan(place.latitude_deg.to_radians()) * sun.z / libm::hypot(sun.x, sun.y))
}

/// Falls from 1 at `from` to 0 at `to`, level at both ends.
fn fade(x: f64, from: f64, to: f64) -> f64 {
    let t = ((to - x) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
