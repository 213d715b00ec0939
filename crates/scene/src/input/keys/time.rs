//! The keys that say where and when, and so move the sky.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::input::key_type::{ClockTime, section};

section!(Location {
    /// North is positive.
    latitude_deg: f64 = "45", range(-90.0, 90.0);
    /// East is positive.
    longitude_deg: f64 = "0", range(-180.0, 180.0);
    /// The local date, year first.
    date: Date = "2025-06-21";
    /// A name such as `Europe/Oslo`, which brings daylight saving, or an offset such as `"-05:00"`.
    time_zone: TimeZone = "UTC";
    /// Turns north clockwise from −Z, seen from above, and with it the sun, the wind and the camera's azimuth.
    north_yaw_deg: f64 = "0", bearing();
});

section!(Day {
    /// When the sun's centre rises through the horizon.
    dawn: ClockTime = "\"06:00\"", range(0.0, 4800.0);
    /// When it sets, which may be after midnight.
    dusk: ClockTime = "\"18:00\"", range(0.0, 4800.0);
    /// The sun's circle across the sky. The stars turn about its pole.
    sun_path: SunPath;
    /// The moon's circle across the sky. Left out, it runs 5° to one side of the sun's, and never eclipses it.
    moon_path: Option<MoonPath>;
});

section!(SunPath {
    /// From the zenith to the top of the path. With a rising in the east, positive leans it south.
    tilt_deg: f64 = "30", range(-89.0, 89.0);
    /// Where it rises, clockwise from north. It sets opposite.
    bearing_deg: f64 = "90", bearing();
});

section!(MoonPath {
    /// From the zenith to the top of the path. Left out, it is the sun's.
    tilt_deg: Option<f64>, range(-89.0, 89.0);
    /// Where it rises, clockwise from north. Left out, it is the sun's.
    bearing_deg: Option<f64>, bearing();
});

section!(Clock {
    /// Seconds of `time_of_day` in each second of the shot: 1 is real time, and 3600 an hour a second.
    _speed: f64 = "0", range(-1e7, 1e7);
    /// The seconds of the shot that pass from sunrise to sunset. It needs `night_length_s`.
    day_length_s: Option<f64>, range(0.1, 1e6), fixed(), instead_of(&["speed"]);
    /// The seconds of the shot that pass from sunset to sunrise. It needs `day_length_s`.
    night_length_s: Option<f64>, range(0.1, 1e6), fixed(), instead_of(&["speed"]);
});
