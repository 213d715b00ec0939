//! A particle's way across the image while its light shines.

use std::f32::consts::PI;

use glam::{Vec2, Vec4};
use smallvec::SmallVec;
use welkin_core::math::{lerp, sin_cos_turns, smoothstep};
use welkin_core::sampling::Random;
use welkin_core::simd::Scalar;
use welkin_frame::precipitation::{Particle, PrecipitationForm};
use welkin_optics::camera::ProjectedPoint;
use welkin_trace::shutter::ShutterCurve;

use super::surroundings::NearScene;
use crate::overlay::canvas::SweptDisc;

/// A streak is straight, and hidden or not, over about this many pixels.
const PIECE_PIXELS: f32 = 32.0;
const MOST_PIECES: f32 = 12.0;
/// Nearer than this a lens hood keeps particles off, and by twice as far it does not.
const HOOD_M: f32 = 0.15;
/// Shares of a flash's light that end its pieces. Most of it comes at once, between the leader and the afterglow.
const FLASH_KNOTS: [f32; 5] = [0.0, 0.1, 0.78, 0.9, 1.0];
/// A flake or a stone that is wider than a few pixels is a clump of about this many.
const CRYSTALS: u32 = 7;

pub struct Streak {
    /// Keys its random numbers.
    pub(crate) name: u32,
    /// Of a vertex on it.
    pub kind: u32,
    pub middle: ProjectedPoint,
    /// Roughly, of the pixels that it crosses.
    pub(crate) opacity: f32,
    /// Their sums are the pixels that they hide.
    pub(super) strokes: SmallVec<[SweptDisc; 1]>,
}

impl Streak {
    /// `None` if nothing of it shows in the frame's window.
    pub(super) fn new(particle: &Particle, scene: &NearScene, shutter: Option<&ShutterCurve>) -> Option<Self> {
        let (view, falling) = (&scene.world.view, &scene.frame.precipitation);
        let position = |time: f32| particle.position(time * falling.shutter_s);
        let seen = |time: f32| view.locate(scene.traced(position(time)), time);
        // Each piece's times, and its share of the light.
        let pieces: SmallVec<[([f32; 2], f32); 4]> = match shutter {
            Some(shutter) => {
                let time = |share: f32| shutter.at::<Scalar>(share.into()).get();
                FLASH_KNOTS.windows(2).map(|knots| ([time(knots[0]), time(knots[1])], knots[1] - knots[0])).collect()
            }
            None => {
                let length = seen(-0.5).zip(seen(0.5)).map_or(f32::MAX, |(open, close)| open.at.distance(close.at));
                let count = (length / PIECE_PIXELS).ceil().clamp(1.0, MOST_PIECES);
                (0..count as u32)
                    .map(|piece| ([piece, piece + 1].map(|knot| knot as f32 / count - 0.5), 1.0 / count))
                    .collect()
            }
        };
        let life = particle.life_s.map(|time_s| (time_s / falling.shutter_s.max(1e-9)).clamp(-1.0, 1.0));
        let (mut strokes, mut middle, mut opacity) = (SmallVec::new(), None, 0.0_f32);
        for ([start, end], share) in pieces {
            let Some([early, late]) =
                visible_times([start.max(life[0]), end.min(life[1])], |time| scene.shows(position(time)))
            else {
                continue;
            };
            let [Some(from), Some(to), Some(half)] = [early, late, 0.5 * (early + late)].map(seen) else { continue };
            if from.at.distance(to.at) > view.centre().max_element() * if view.wraps() { 1.0 } else { 4.0 } {
                continue;
            }
            let share = share * if end > start { (late - early) / (end - start) } else { 1.0 };
            let radius = 0.5 * particle.diameter_m * falling.size * half.pixels_per_m2.sqrt();
            let hidden =
                PI * radius * radius * share * particle.presence * smoothstep(HOOD_M, 2.0 * HOOD_M, half.distance_m);
            let stroke = SweptDisc {
                ends: [from.at, to.at],
                radius: radius.max(half.blur),
                sum: Vec4::splat(hidden),
                ripple: None,
            };
            let times_s = [early, late].map(|time| falling.time_s + f64::from(time * falling.shutter_s));
            shape(particle, stroke, (radius, half.blur), times_s, &mut |stroke| strokes.push(stroke));
            if hidden > 0.0 && (middle.is_none() || early <= 0.0) {
                middle = Some(half);
            }
            opacity = opacity.max(hidden / stroke.area());
        }
        strokes.retain(|stroke: &mut SweptDisc| stroke.touches(scene.frame.settings.window));
        let kind = scene.world.near_precipitation.iter().find(|fall| fall.form == particle.form)?.kind;
        Some(Self { name: particle.name, kind, middle: middle.filter(|_| !strokes.is_empty())?, opacity, strokes })
    }
}

/// The part of an interval in which a particle shows. Where it passes behind something, the time is found by bisection.
fn visible_times([early, late]: [f32; 2], shows: impl Fn(f32) -> bool) -> Option<[f32; 2]> {
    const BISECTIONS: u32 = 5;
    if early > late {
        return None;
    }
    match [early, late].map(&shows) {
        [false, false] => None,
        [true, true] => Some([early, late]),
        [is_early, _] => {
            let [mut shown, mut hidden] = if is_early { [early, late] } else { [late, early] };
            for _ in 0..BISECTIONS {
                let between = 0.5 * (shown + hidden);
                *if shows(between) { &mut shown } else { &mut hidden } = between;
            }
            Some(if is_early { [early, shown] } else { [shown, late] })
        }
    }
}

/// A large drop oscillates at Rayleigh's frequency, which beads its streak (Garg and Nayar, SIGGRAPH 2006).
mod rain {
    /// The frequency in Hz, times the diameter in metres to the power of 3/2.
    pub const RAYLEIGH: f32 = 0.011;
    /// The diameters over which the beads appear, and the range of their contrast.
    pub const BEADING_M: [f32; 2] = [0.8e-3, 3e-3];
    pub const CONTRAST: [f32; 2] = [0.3, 0.9];
    /// Of the mean light of a streak.
    pub const DIMMEST: f32 = 0.55;
}

/// A stone is knobbly, and its top sees more of the sky than its foot. Lengths are in its radii.
mod hail {
    /// Of a knob's angle, in the gaps between knobs.
    pub const JITTER: f32 = 0.7;
    /// The ranges of a knob's distance from the middle and of its radius.
    pub const OFFSET: [f32; 2] = [0.15, 0.55];
    pub const RADIUS: [f32; 2] = [0.5, 0.7];
    /// The share of its light that a knob gains for each radius of height.
    pub const SHADING: f32 = 1.3;
}

/// A flake tumbles, and its crystals circle one axis. Lengths are in its radii.
mod snow {
    pub const TUMBLE_HZ: [f32; 2] = [0.7, 2.5];
    /// The share by which its area swings, twice in each tumble.
    pub const FLICKER: f32 = 0.3;
    /// The radii in pixels over which it breaks into crystals, and the radius of each once it has.
    pub const RESOLVED_PIXELS: [f32; 2] = [0.8, 2.0];
    pub const CRYSTAL_RADIUS: f32 = 0.5;
    /// Factors on each crystal's size and share, and on a flake's length: from a pellet to a chain.
    pub const CRYSTAL_SIZE: [f32; 2] = [0.4, 1.6];
    pub const LENGTH: [f32; 2] = [0.7, 1.9];
    /// The ranges of a crystal's place along the axis and of its distance from it.
    pub const ALONG: [f32; 2] = [-0.9, 0.9];
    pub const OUT: [f32; 2] = [0.2, 0.8];
    /// The axis turns so many times over the range of rates, so that the two seem unrelated.
    pub const AXIS_TURNS: f32 = 7.0;
}

/// What its form does to the plain stroke, between two shot times.
fn shape(
    particle: &Particle,
    stroke: SweptDisc,
    (radius, blur): (f32, f32),
    times_s: [f64; 2],
    emit: &mut dyn FnMut(SweptDisc),
) {
    let mut random = Random::keyed([particle.name, 3]);
    let mut phases = |hertz: f32| {
        let start = (f64::from(hertz) * times_s[0]).fract() as f32 + random.between(0.0, 1.0);
        [start, start + hertz * (times_s[1] - times_s[0]) as f32]
    };
    let luck = Random::keyed([particle.name, 4]).between(0.0, 1.0);
    let sample = |random: &mut Random<Scalar>, [low, high]: [f32; 2]| random.between(low, high);
    match particle.form {
        PrecipitationForm::Rain => {
            let hertz = rain::RAYLEIGH / (particle.diameter_m * particle.diameter_m.sqrt());
            let beading = smoothstep(rain::BEADING_M[0], rain::BEADING_M[1], particle.diameter_m);
            let contrast = beading * lerp(rain::CONTRAST[0], rain::CONTRAST[1], luck);
            // A drop's shape and tilt decide how much of the light it sends this way.
            let flash = Random::keyed([particle.name, 7]).between(0.0, 1.0);
            let gain = rain::DIMMEST + 4.0 * (1.0 - rain::DIMMEST) * flash * flash * flash;
            emit(SweptDisc {
                ripple: Some((contrast, phases(hertz))),
                sum: stroke.sum * Vec4::new(gain, gain, gain, 1.0),
                ..stroke
            });
        }
        PrecipitationForm::Hail if radius > 1.0 + 0.5 * blur => {
            for knob in 0..CRYSTALS {
                let random = &mut Random::keyed([particle.name, 6, knob]);
                let place = sin_cos_turns(luck + (knob as f32 + random.between(0.0, hail::JITTER)) / CRYSTALS as f32)
                    * sample(random, hail::OFFSET);
                let shade = 1.0 - hail::SHADING * place.y;
                emit(SweptDisc {
                    ends: stroke.ends.map(|end| end + place * radius),
                    radius: (radius * sample(random, hail::RADIUS)).max(blur),
                    sum: stroke.sum * Vec4::new(shade, shade, shade, 1.0) / CRYSTALS as f32,
                    ripple: None,
                });
            }
        }
        PrecipitationForm::Hail => emit(stroke),
        PrecipitationForm::Snow => {
            let hertz = lerp(snow::TUMBLE_HZ[0], snow::TUMBLE_HZ[1], luck);
            let sum = stroke.sum * (1.0 + snow::FLICKER * sin_cos_turns(phases(2.0 * hertz)[0]).x);
            let spread = smoothstep(snow::RESOLVED_PIXELS[0], snow::RESOLVED_PIXELS[1], radius - 0.5 * blur);
            if spread == 0.0 {
                return emit(SweptDisc { sum, ..stroke });
            }
            let (axis, habit) =
                (sin_cos_turns(snow::AXIS_TURNS * luck), Random::keyed([particle.name, 7]).between(0.0, 1.0));
            let (length, count) = (lerp(snow::LENGTH[0], snow::LENGTH[1], habit * habit), 3 + particle.name % CRYSTALS);
            for crystal in 0..count {
                let (turns, random) = (phases(hertz), &mut Random::keyed([particle.name, 5, crystal]));
                let (along, out) = (sample(random, snow::ALONG) * length, sample(random, snow::OUT) / length);
                let size = sample(random, snow::CRYSTAL_SIZE);
                let offset = |turn: f32| axis.rotate(Vec2::new(along, out * sin_cos_turns(turn).x)) * (radius * spread);
                let ends = [0, 1].map(|end| stroke.ends[end] + offset(turns[end]));
                emit(SweptDisc {
                    ends,
                    radius: (radius * lerp(1.0, snow::CRYSTAL_RADIUS * size, spread)).max(blur),
                    sum: sum * (size / count as f32),
                    ripple: None,
                });
            }
        }
    }
}
