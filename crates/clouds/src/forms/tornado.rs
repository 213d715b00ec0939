//! A tornado's funnel, and the debris around its foot. In their own space the foot is at the origin.

use glam::{DAffine3, DVec3, Vec2, Vec3};
use welkin_core::math::{lerp, smoothstep};
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::cloud::Tornado;
use welkin_trace::medium::Detail;

use super::{Form, Octaves, Textures, skin, turned};
use crate::curves::{ramp, wave};

/// At the funnel's wall: around it, and up it.
const SWIRL_M_S: f64 = 55.0;
const RISE_M_S: f64 = 22.0;
/// The ages over which it comes down, ropes out and dissolves.
const DESCENDING: [f32; 2] = [0.0, 0.25];
const ROPING: [f32; 2] = [0.6, 0.9];
const DISSOLVING: [f32; 2] = [1.0, 0.9];
const ROPE_RADIUS_M: f32 = 22.0;
/// Its turning and its noise are those of a funnel of this radius, whatever its width. A track would otherwise spin it.
const USUAL_RADIUS_M: f32 = 130.0;

/// What its life makes of it.
#[derive(Clone, Copy)]
pub struct Vortex {
    /// Halfway up.
    radius_m: f32,
    /// The share of the way to the ground that has condensed, and how far it has become a rope.
    descent: f32,
    roping: f32,
    pub presence: f32,
    turns: f32,
    time_s: f64,
}

impl Vortex {
    pub fn new(tornado: &Tornado, time_s: f64) -> Self {
        let stage = |[from, to]: [f32; 2]| smoothstep(from, to, tornado.age);
        let mature_m = tornado.width_m / 2.0 * lerp(0.45, 1.0, smoothstep(0.1, 0.4, tornado.age));
        let turns_per_s = SWIRL_M_S / (std::f64::consts::TAU * f64::from(USUAL_RADIUS_M));
        Self {
            radius_m: lerp(mature_m, mature_m.min(ROPE_RADIUS_M), stage(ROPING)),
            descent: tornado.descent * stage(DESCENDING),
            roping: stage(ROPING),
            presence: stage(DISSOLVING) * (8.0 * tornado.descent * stage(DESCENDING)).min(1.0),
            turns: (turns_per_s * time_s).fract() as f32,
            time_s,
        }
    }

    /// Noise that rises, in a space whose level unit is the funnel's radius.
    fn noise(&self, seed: u32, first: u32, radii: f32, tall_m: f32, rise_m_s: f64) -> Octaves {
        let risen = DAffine3::from_translation(DVec3::NEG_Y * (rise_m_s * self.time_s));
        Octaves::new(seed, first, Vec3::new(radii, tall_m, radii), risen, DVec3::ZERO)
    }

    /// The share of its debris that it raises. The wind reaches the ground before the funnel does.
    pub fn stirring(&self) -> f32 {
        smoothstep(0.45, 0.95, self.descent) * self.presence
    }
}

pub struct Funnel {
    vortex: Vortex,
    /// Where it enters the wall cloud.
    top_m: Vec3,
    /// Of two waves along it: the phase and the swing of each.
    meanders: [(f32, Vec2); 2],
    detail: f32,
    bands: Octaves,
}

impl Funnel {
    /// It reaches this many times as high as its top, into the cloud.
    const OVERLAP: f32 = 1.45;

    pub fn new(seed: u32, vortex: Vortex, top_m: Vec3, detail: f32) -> Self {
        /// Each wave's swing over the height, in a cone and in a rope, and its period.
        const SWINGS: [[f32; 2]; 2] = [[0.1, 0.3], [0.012, 0.055]];
        const PERIODS_S: [f64; 2] = [140.0, 33.0];

        let random = &mut Random::keyed([seed, 7]);
        let stiffness = 1.0 + 4.0 * vortex.radius_m / top_m.y;
        let meanders = [0, 1].map(|size| {
            let phase = random.between(0.0, 1.0) - (vortex.time_s / PERIODS_S[size]).fract() as f32;
            let swing_m = lerp(SWINGS[size][0], SWINGS[size][1], vortex.roping) * top_m.y / stiffness;
            (phase, welkin_core::math::sin_cos_turns(random.between(0.0, 1.0)) * swing_m)
        });
        Self { vortex, top_m, meanders, detail, bands: vortex.noise(seed, 12, 3.0, 330.0, RISE_M_S) }
    }

    /// What its top adds to its radius.
    fn flare_m(&self) -> f32 {
        0.55 * self.vortex.radius_m + 0.06 * self.top_m.y
    }
}

impl Form for Funnel {
    fn bounds(&self) -> [Vec3; 2] {
        let swing_m: f32 = self.meanders.iter().map(|meander| meander.1.length()).sum();
        let reach = Vec3::new(1.0, 0.0, 1.0) * (2.6 * self.vortex.radius_m + 4.5 * self.flare_m() + 2.0 * swing_m);
        let top_m = self.top_m * Vec3::new(1.0, Self::OVERLAP, 1.0);
        [top_m.min(Vec3::NEG_Y * 100.0) - reach, top_m.max(Vec3::ZERO) + reach]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [(11.0 / self.vortex.radius_m).clamp(0.035, 0.18), (0.12 * self.vortex.radius_m).clamp(4.0, 25.0)]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        /// Waves along its height.
        const WAVES: [f32; 2] = [0.55, 1.6];
        /// In its radius: the most that noise adds.
        const BULGE: f32 = 0.5;
        /// Turns by which its bands are wound, over its height.
        const WINDING: f32 = 0.5;

        let Vortex { radius_m, descent, turns, .. } = self.vortex;
        let up = (p.y * (1.0 / self.top_m.y)).clamp(0.0, Self::OVERLAP);
        let (lower, mut aside) = (up.min(1.0), p);
        // It stands up from the ground, and bends over toward the cloud.
        aside = aside - V3::from(self.top_m.with_y(0.0)) * (lower * lower * (2.0 - lower) * 0.6 + lower * 0.4);
        for (&(phase, swing_m), waves) in self.meanders.iter().zip(WAVES) {
            aside = aside
                - V3::from(Vec3::new(swing_m.x, 0.0, swing_m.y))
                    * (wave(up * waves + phase) * lower * (1.3 - lower) * 2.4);
        }
        // A wide funnel is as blunt at its foot as a narrow one is pointed.
        let bluntness = lerp(0.4, 0.8, smoothstep(100.0, 600.0, radius_m));
        let tip = ((up - (1.0 - descent) * 1.25 + 0.12) * (1.0 / 0.35)).clamp(0.0, 1.0);
        let flare = up * up * up * up;
        let radius =
            ((up * (2.0 - 2.0 * bluntness) + bluntness) * radius_m + flare * self.flare_m()) * tip.sqrt().max(1e-3);
        let out = (aside.x * aside.x + aside.z * aside.z).sqrt();
        let gap = ((out - radius * (1.0 + BULGE)) * 0.5).max(p.y - Self::OVERLAP * self.top_m.y);
        let near = gap.lt(0.0) & tip.gt(0.0);
        if !near.any() {
            return (0.0.into(), gap);
        }
        let wound = turned(V3 { x: aside.x / radius, y: p.y, z: aside.z / radius }, up * -WINDING + turns);
        let bands =
            textures.wisp(&self.bands, wound) + textures.finer(&self.bands, wound, 0.62, near, detail) * self.detail;
        // It is smooth in the middle, and torn at both ends.
        let tearing = ramp(0.55, 1.1, up) * 0.1 + ramp(0.35, 0.0, up) * 0.08 + (1.0 - tip) * 0.25 + 0.075;
        let distance = out - radius * (bands * tearing + 1.0);
        let density = skin(distance, radius * (0.5 - tip * 0.34), gap) * (tip * 0.8 + 0.2);
        (density.when(near, 0.0), (distance * 0.25).when(near, gap))
    }
}

/// A skirt of dust, which flings sheets outward and up.
pub struct Debris {
    vortex: Vortex,
    radius_m: f32,
    height_m: f32,
    swirls: Octaves,
}

impl Debris {
    pub fn new(seed: u32, vortex: Vortex) -> Self {
        let (radius_m, height_m) = (1.15 * vortex.radius_m + 45.0, (vortex.radius_m + 130.0).min(420.0));
        Self { vortex, radius_m, height_m, swirls: vortex.noise(seed, 15, 1.3, 260.0, 0.5 * RISE_M_S) }
    }
}

impl Form for Debris {
    const IS_VEIL: bool = true;

    fn bounds(&self) -> [Vec3; 2] {
        let reach = Vec3::splat(3.3 * self.radius_m);
        [-reach.with_y(100.0), reach.with_y(2.0 * self.height_m)]
    }

    fn extinction_and_feature(&self) -> [f32; 2] {
        [6.0 / self.radius_m, 0.06 * self.radius_m.min(self.height_m)]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
        let up = (p.y * (1.0 / self.height_m)).max(0.0);
        let across = 1.0 / ((1.0 / (up * 5.0 + 1.0) * 0.75 + up.min(1.0) * 0.2 + 0.85) * self.radius_m);
        let out = (p.x * p.x + p.z * p.z).sqrt() * across;
        // 1 on its usual outline.
        let reach = (out * out + up * up).sqrt();
        let (gap, size_m) = (reach - 2.0, self.radius_m.min(self.height_m));
        let near = gap.lt(0.0);
        if !near.any() {
            return (0.0.into(), gap * (0.5 * size_m));
        }
        let wound = turned(V3 { x: p.x * across, y: p.y, z: p.z * across }, out * -0.2 + self.vortex.turns);
        let swirls = textures.wisp(&self.swirls, wound) + textures.finer(&self.swirls, wound, 0.7, near, detail);
        let inside = 1.0 - reach + (swirls * 0.22 - textures.billow(&self.swirls, wound) * 0.5) * reach.min(1.0);
        let (core, veil) = ((inside * 1.6).clamp(0.0, 1.0), (inside + 0.7).clamp(0.0, 1.0));
        let density = (core * core * 0.9 + veil * veil * veil * 0.1) * (gap * -2.0).min(1.0);
        (density.when(near, 0.0), gap * (0.5 * size_m))
    }
}
