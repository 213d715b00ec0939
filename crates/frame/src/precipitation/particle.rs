//! One drop, flake or stone over a shutter, and what it throws up when it lands.

use glam::{DVec3, Vec3};
use welkin_core::math::sin_cos_turns;
use welkin_core::sampling::{Random, key};
use welkin_optics::span::Span;

use super::PrecipitationForm;

pub(super) const GRAVITY_M_S2: f32 = 9.81;
/// No droplet of a splash flies for longer, and no hailstone bounces or lies for longer.
pub(super) const SPLASH_S: [f32; 3] = [0.25, 0.0, 1.6];

// Speeds are shares of the speed of impact, sizes are shares of the drop's, and a lean is a tangent from the normal.

const BOUNCES: u32 = 4;
const BOUNCE_LEAN: Span = Span(0.0, 0.7);
const BOUNCE_SPEED: Span = Span(0.1, 0.26);
/// Of each bounce after the first.
const RESTITUTION: f32 = 0.4;
/// On more than 18° a hailstone bounces once, and is followed for this long.
const RESTING_COS: f32 = 0.95;
const GLANCING_S: f32 = 0.5;

const CROWN_PETALS: u32 = 4;
const CROWN_S: f32 = 0.035;
const CROWN_LEAN: f32 = 0.6;
const CROWN_SPEED: Span = Span(0.06, 0.1);
const PETAL_SIZE: f32 = 1.2;

/// Of the drop's diameter.
const DROPLETS_PER_M: f32 = 2500.0;
const MAX_DROPLETS: f32 = 12.0;
/// Round the crown, as a share of their spacing.
const DROPLET_JITTER: Span = Span(-0.3, 0.3);
const DROPLET_LEAN: Span = Span(0.4, 1.3);
const DROPLET_SPEED: Span = Span(0.1, 0.24);
const DROPLET_SIZE: Span = Span(0.2, 0.45);
const LEAST_DROPLET_S: f32 = 0.08;

/// What particles land on. Points count from its origin, along the world's axes.
pub trait Solids: Sync {
    fn origin_m(&self) -> DVec3;
    fn up(&self) -> Vec3;
    /// The distance to the first surface along a ray, and its normal.
    fn intersect(&self, origin: Vec3, direction: Vec3, limit_m: f32) -> Option<(f32, Vec3)>;
}

/// What they fall through.
pub trait ParticleScene: Solids {
    /// False only if nothing of this ball is in view.
    fn may_see(&self, centre: Vec3, radius_m: f32) -> bool;
    /// The factor on the number that fall here.
    fn share(&self, form: PrecipitationForm, at: Vec3) -> f32;
}

/// Times are in seconds from the frame's own.
#[derive(Clone, Copy)]
pub struct Particle {
    pub form: PrecipitationForm,
    /// An id that is the same on every frame.
    pub name: u32,
    pub diameter_m: f32,
    /// Multiplies its area, so that it can fade and never pops.
    pub presence: f32,
    pub at: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub life_s: [f32; 2],
}

/// Where and when a particle meets a surface.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub at: Vec3,
    pub normal: Vec3,
    pub time_s: f32,
}

impl Particle {
    pub fn position(&self, time_s: f32) -> Vec3 {
        self.at + (self.velocity + self.acceleration * (0.5 * time_s)) * time_s
    }

    /// From a point at a time, until it is back at that height.
    pub(super) fn thrown(self, from: Vec3, time_s: f32, velocity: Vec3, up: Vec3) -> Self {
        let acceleration = up * -GRAVITY_M_S2;
        let (at, flight_s) =
            (from - (velocity - acceleration * (0.5 * time_s)) * time_s, 2.0 * velocity.dot(up) / GRAVITY_M_S2);
        Self {
            at,
            velocity: velocity - acceleration * time_s,
            acceleration,
            life_s: [time_s, time_s + flight_s],
            ..self
        }
    }

    /// A drop's splash, or a hailstone's bounces.
    pub(super) fn splash_or_bounce(self, landing: Landing, up: Vec3, mut emit: impl FnMut(Self)) {
        let (mut random, speed_m_s) = (Random::keyed([self.name, 1]), self.velocity.length());
        let (across, along) = landing.normal.any_orthonormal_pair();
        let leaving = |turn: f32, lean: f32| {
            let way = sin_cos_turns(turn) * lean;
            (landing.normal + across * way.x + along * way.y).normalize()
        };
        let (mut from, mut time_s) = (landing.at + landing.normal * self.diameter_m, landing.time_s);
        let end_s = time_s + SPLASH_S[self.form as usize];
        if self.form == PrecipitationForm::Hail {
            let mut velocity = leaving(random.between(0.0, 1.0), BOUNCE_LEAN.sample(&mut random))
                * (speed_m_s * BOUNCE_SPEED.sample(&mut random));
            for _ in 0..BOUNCES {
                let hop = self.thrown(from, time_s, velocity, up);
                if landing.normal.dot(up) < RESTING_COS {
                    return emit(Self { life_s: [time_s, time_s + GLANCING_S], ..hop });
                }
                emit(hop);
                (from, time_s, velocity) = (hop.position(hop.life_s[1]), hop.life_s[1], velocity * RESTITUTION);
            }
            let presence = self.presence * (2.0 * end_s).clamp(0.0, 1.0);
            return emit(Self { at: from, velocity: Vec3::ZERO, life_s: [time_s, end_s], presence, ..self });
        }
        // A thin crown stands for a moment, and its rim breaks into droplets, more of them the larger the drop.
        let (count, first) = ((self.diameter_m * DROPLETS_PER_M).min(MAX_DROPLETS) as u32, random.between(0.0, 1.0));
        for petal in 0..CROWN_PETALS {
            let velocity = leaving(first + petal as f32 / CROWN_PETALS as f32, CROWN_LEAN)
                * (speed_m_s * CROWN_SPEED.sample(&mut random));
            let (name, diameter_m) = (key([self.name, 1, petal]), PETAL_SIZE * self.diameter_m);
            emit(Self {
                life_s: [time_s, time_s + CROWN_S],
                ..Self { name, diameter_m, ..self }.thrown(from, time_s, velocity, up)
            });
        }
        for droplet in 0..count {
            let turn = first + (droplet as f32 + DROPLET_JITTER.sample(&mut random)) / count as f32;
            let velocity =
                leaving(turn, DROPLET_LEAN.sample(&mut random)) * (speed_m_s * DROPLET_SPEED.sample(&mut random));
            let (name, diameter_m) = (key([self.name, droplet]), self.diameter_m * DROPLET_SIZE.sample(&mut random));
            let flown = Self { name, diameter_m, ..self }.thrown(from, time_s, velocity, up);
            emit(Self { life_s: [time_s, flown.life_s[1].max(time_s + LEAST_DROPLET_S).min(end_s)], ..flown });
        }
    }
}
