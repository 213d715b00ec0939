//! The story's clock, which moves the sun.
//!
//! Each keyframe of `time_of_day` is a reading of the local clock. They become moments first and are interpolated
//! afterwards, so the sun glides through a change of daylight saving while the clock jumps.

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::scene::keys::Location;
use crate::scene::{Diagnostics, Instant, Mistake, SECONDS_PER_UNIT, Slot, clock_text};

#[derive(Debug)]
pub struct StoryClock {
    unix_s: Slot,
    midnight: DateTime,
    zone: TimeZone,
}

impl StoryClock {
    pub fn new(time_of_day: &Slot, location: Location, diagnostics: &mut Diagnostics) -> Self {
        let (midnight, zone) = (DateTime::from(location.date), location.time_zone);
        let unix_s = time_of_day.converted(|reading| {
            let local = midnight + SignedDuration::from_millis((reading * SECONDS_PER_UNIT * 1000.0).round() as i64);
            let moments = zone.to_ambiguous_timestamp(local);
            if let (Some(origin), Some(doubt)) = (&time_of_day.origin, doubt(reading, local, moments.offset())) {
                diagnostics.warn(origin, "time_of_day", doubt);
            }
            moments.compatible().expect("the keys' ranges lie within jiff's").as_millisecond() as f64 / 1000.0
        });
        Self { unix_s, midnight, zone }
    }

    pub fn unix_s(&self, frame: i32) -> f64 {
        self.unix_s.read(Instant::of_frame(frame))
    }

    /// To the millisecond.
    pub fn local_time(&self, frame: i32) -> ZonedDateTime {
        let moment = Timestamp::from_millisecond((self.unix_s(frame) * 1000.0).round() as i64);
        moment.expect("the keys' ranges lie within jiff's").to_zoned_datetime(self.zone.clone())
    }

    /// What the local clock reads, on the scale of the key.
    pub fn time_of_day(&self, frame: i32) -> f64 {
        self.local_time(frame).datetime().duration_since(self.midnight).as_secs_f64() / SECONDS_PER_UNIT
    }
}

fn doubt(reading: f64, local: DateTime, offset: AmbiguousOffset) -> Option<Mistake> {
    let (date, clock) = (local.date(), local.strftime("%H:%M"));
    let fix = "give time_zone as an offset to choose otherwise";
    match offset {
        AmbiguousOffset::Gap { before, .. } => {
            Some(Mistake::new(format!("the clocks skip {clock} on {date}, so it is read at UTC{before}"), fix))
        }
        AmbiguousOffset::Fold { .. } => {
            Some(Mistake::new(format!("the clocks show {clock} twice on {date}, and the first is used"), fix))
        }
        _ if reading > 0.0 && reading <= 24.0 => Some(Mistake::new(
            format!("{reading} is on a scale of 0 to 2400, so it means {}", clock_text(reading)),
            "for a later hour, write a clock time such as \"17:45\"",
        )),
        _ => None,
    }
}
