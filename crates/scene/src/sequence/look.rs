//! The grade, and a painted sky at one time of day.

use std::array::from_fn;

use glam::DVec3;
use welkin_core::color::Rgb;
use welkin_frame::grade::{Bloom, Grade, LensWeather};
use welkin_optics::environment::Gradient;

use crate::input::keys::{self, Look, SkyStop};
use crate::input::{Ease, Instant, Keyframe, SECONDS_PER_UNIT, Track};

const DAY_S: i32 = 86_400;

pub fn grade(look: &Look, lens: &keys::Lens, time_s: f64) -> Grade {
    let &Look { intensity, saturation, contrast, white_balance_k, .. } = look;
    let bloom = |&keys::Bloom { strength, size, threshold }: &_| Bloom { strength, size, threshold };
    let bloom = look.bloom.as_ref().filter(|bloom| bloom.strength > 0.0).map(bloom);
    let &keys::Lens { drops, frost, size, seed, in_beauty: is_in_beauty } = lens;
    let lens = (drops + frost > 0.0).then_some(LensWeather { drops, frost, size, seed, is_in_beauty, time_s });
    Grade { intensity, saturation, contrast, white_balance_k, bloom, lens }
}

pub struct PaintedSky {
    pub gradient: Gradient,
    pub sun_tint: Rgb,
}

/// Whole seconds since midnight.
pub fn second_of_day(stop: &SkyStop) -> i32 {
    (stop.time_of_day.0 * SECONDS_PER_UNIT).round() as i32 % DAY_S
}

/// `None` if there are no stops. No two may share a second.
pub fn painted_sky(stops: &[SkyStop], time_of_day: f64, sunward: DVec3) -> Option<PaintedSky> {
    if stops.is_empty() {
        return None;
    }
    // A smooth track with a frame for each second. The days on either side give it its slopes across midnight.
    let keyframe = |stop: &SkyStop, day: i32| {
        let colours = [stop.zenith, stop.horizon, stop.glow, stop.sun_tint].into_iter().flatten().map(f64::from);
        let value = [libm::log(stop.luminance_cd_m2)].into_iter().chain(colours).collect();
        Keyframe { frame: second_of_day(stop) + day * DAY_S, value, ease: Ease::Smooth }
    };
    let mut keyframes: Vec<_> = (-1..=1).flat_map(|day| stops.iter().map(move |stop| keyframe(stop, day))).collect();
    keyframes.sort_by_key(|keyframe| keyframe.frame);
    let track = Track { keyframes, limits: [f64::NEG_INFINITY, f64::INFINITY] };

    let now = Instant::between_frames((time_of_day * SECONDS_PER_UNIT).rem_euclid(DAY_S.into()));
    let colour = |index: usize, scale: f64| from_fn(|c| (scale * track.sample(1 + 3 * index + c, now).max(0.0)) as f32);
    let [zenith, horizon, glow] = from_fn(|index| colour(index, libm::exp(track.sample(0, now))));
    Some(PaintedSky { gradient: Gradient { zenith, horizon, glow, sunward }, sun_tint: colour(3, 1.0) })
}
