//! One cloud as a union of puffs. Its plumes grow on the side that faces the wind, and die on the other. Thermals rise up each
//! plume, roll outward at its top, and evaporate there. Shelves and scraps lie around it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::math::{lerp, sin_cos_turns, smoothstep};
use welkin_core::sampling::{Random, key};
use welkin_core::simd::Scalar;
use welkin_optics::span::Span;

use super::convection::Convection;

/// A puff that has shrunk to this radius is so far gone that no billow or shred can stand on it.
pub const VANISHED_RADIUS: f32 = -super::surface::REACH;

/// Thermals that are this small are all edge, and evaporate.
const FEEBLE: Span = Span(40.0, 240.0);

/// The ages over which a plume grows.
const GROWING: Span = Span(-0.2, 0.48);

/// All within `radius` of a level disc, with y measured from the layer's base. Most discs are points.
#[derive(Clone, Copy, Serialize)]
pub struct Puff {
    pub centre: Vec3,
    pub disc: f32,
    pub radius: f32,
    /// 1 where it rises and is crisp, and 0 where it evaporates.
    pub vigour: f32,
}

#[derive(Clone, Copy)]
pub struct Cumulus {
    /// Keys its random numbers.
    pub id: u32,
    pub centre: Vec2,
    /// Both when it is grown.
    pub radius: f32,
    pub height: f32,
    /// Both from 0 to 1.
    pub age: f32,
    pub development: f32,
    pub plumes: u32,
    /// A hero's grid is fine enough for turrets on its thermals.
    pub is_hero: bool,
}

impl Puff {
    /// Shrunk away as `presence` falls from 1 to 0.
    pub fn faded(self, presence: f32) -> Self {
        Self {
            disc: self.disc * presence,
            radius: lerp(VANISHED_RADIUS, self.radius, presence * (2.0 - presence)),
            ..self
        }
    }
}

impl Cumulus {
    /// At the origin, and fully developed.
    pub fn hero(id: u32, radius: f32, height: f32, age: f32) -> Self {
        const PLUMES: u32 = 22;
        Self { id, centre: Vec2::ZERO, radius, height, age, development: 1.0, plumes: PLUMES, is_hero: true }
    }

    /// At its present age and development, and how present it is.
    fn grown(&self) -> (Self, f32) {
        /// Ages over which it condenses and dissipates.
        const CONDENSING: Span = Span(0.0, 0.14);
        const DISSIPATING: Span = Span(1.0, 0.82);
        /// Factors on its height and its radius, from undeveloped to fully developed.
        const STUNTING: Span = Span(0.35, 1.0);
        const NARROWING: Span = Span(0.6, 1.0);
        /// The ages over which it widens by as much.
        const WIDENING: Span = Span(0.0, 0.45);

        let radius = self.radius * NARROWING.lerp(self.development.min(WIDENING.smoothstep(self.age)));
        let presence = CONDENSING.smoothstep(self.age) * DISSIPATING.smoothstep(self.age) * self.development.sqrt();
        (Self { radius, height: self.height * STUNTING.lerp(self.development), ..*self }, presence)
    }

    /// Roughly, of the part that reaches a height.
    pub fn radius_at(&self, height: f32) -> f32 {
        let (grown, presence) = self.grown();
        let share = height / (grown.height * GROWING.smoothstep(self.age)).max(1e-3);
        grown.radius * (1.0 - share).max(0.0).sqrt() * presence * (2.0 - presence)
    }

    /// `shelter` is how well the cloud could fare at a place, from 0 to 1.
    pub fn puffs(&self, convection: &Convection, shelter: &dyn Fn(Vec2) -> f32, puffs: &mut Vec<Puff>) {
        /// A factor on the width of its tallest plumes.
        const STOUTNESS: Span = Span(1.0, 1.6);
        /// A storm that reaches this share of the layer's thickness has one.
        const ANVIL_HEIGHT: f32 = 0.8;
        /// From the layer's axis to its own.
        const SKEW_RADIANS: Span = Span(-0.5, 0.5);

        let random = &mut Random::keyed([self.id, 1]);
        let (along, root) =
            (convection.axis.rotate(Vec2::from_angle(SKEW_RADIANS.sample(random))), convection.stretch.sqrt());
        let (cloud, presence) = self.grown();
        let mut body = Body {
            cloud,
            convection,
            axes: [along * root, along.perp() / root].map(|axis| axis * cloud.radius),
            presence,
            stoutness: STOUTNESS.sample(random),
            shelter,
            puffs,
        };
        (0..self.plumes).for_each(|number| body.plume(number));
        body.scraps(random);
        if convection.has_anvils && (self.is_hero || self.height > ANVIL_HEIGHT * convection.thickness) {
            body.anvil(random);
        }
    }
}

/// A cloud at its present age, which emits its puffs.
pub struct Body<'a> {
    pub cloud: Cumulus,
    pub convection: &'a Convection,
    /// Of its plan.
    axes: [Vec2; 2],
    /// From 0 to 1. Puffs shrink away as it falls.
    presence: f32,
    /// The width of its tallest plumes, over the usual.
    stoutness: f32,
    shelter: &'a dyn Fn(Vec2) -> f32,
    puffs: &'a mut Vec<Puff>,
}

impl Body<'_> {
    /// From the unit disc to an offset from the cloud's middle.
    fn in_plan(&self, offset: Vec2) -> Vec2 {
        self.axes[0] * offset.x + self.axes[1] * offset.y
    }

    /// The puff's centre is counted from the middle of the cloud's base, as if there were no wind.
    pub fn place(&mut self, puff: Puff, presence: f32) {
        /// The presences over which a puff turns from shreds to its full vigour.
        const FIRMING: Span = Span(0.45, 0.95);

        let at =
            self.cloud.centre + puff.centre.xz() + self.convection.downwind * (self.convection.lean() * puff.centre.y);
        let presence = self.presence * presence * (self.shelter)(at);
        if presence > 0.0 {
            self.puffs.push(Puff {
                centre: Vec3::new(at.x, puff.centre.y, at.y),
                vigour: puff.vigour
                    * FIRMING.smoothstep(presence)
                    * FEEBLE.smoothstep(puff.radius)
                    * (1.0 - self.convection.dryness),
                ..puff.faded(presence)
            });
        }
    }

    fn plume(&mut self, number: u32) {
        /// Its distance from the cloud's middle, in the cloud's radii. The first makes the summit.
        const FARTHEST: f32 = 0.85;
        const FIRST: f32 = 0.45;
        /// Its ceiling: a factor by chance, and what it loses at the cloud's rim. Uneven towers stand apart, where even ones
        /// would merge into a cone.
        const BUOYANCY: Span = Span(0.4, 1.5);
        const RIM_DROP: f32 = 0.8;
        /// Its radius over the cloud's: the least, the part that falls with the root of their number, and a factor by chance.
        const LEAST: f32 = 0.12;
        const SHARED: f32 = 0.62;
        const SIZE: Span = Span(0.7, 1.15);
        /// A factor on that for the lowest.
        const LOW_WIDTH: f32 = 0.8;
        /// Its age, less the cloud's: by chance, and for each radius downwind.
        const AGE_SPREAD: Span = Span(-0.14, 0.14);
        const AGE_DOWNWIND: f32 = 0.24;
        /// The ages over which it loses its vigour, and evaporates.
        const AGEING: Span = Span(0.85, 0.55);
        const EVAPORATING: Span = Span(1.2, 0.7);

        let (cloud, id) = (self.cloud, key([self.cloud.id, 2, number]));
        let random = &mut Random::keyed([id]);
        let offset = in_disc(random) * if number == 0 { FIRST } else { FARTHEST };
        let buoyancy =
            if number == 0 { 1.0 } else { (BUOYANCY.sample(random) * (1.0 - RIM_DROP * offset.length())).min(1.0) };
        let width = cloud.radius * (LEAST + SHARED / (cloud.plumes as f32).sqrt()) * SIZE.sample(random);
        let foot = self.in_plan(offset);
        let lag = AGE_SPREAD.sample(random) + AGE_DOWNWIND * foot.dot(self.convection.downwind) / cloud.radius;
        let age = cloud.age + if number == 0 { 0.0 } else { lag };
        let top = cloud.height * buoyancy * GROWING.smoothstep(age);
        let width = width * lerp(LOW_WIDTH, self.stoutness, buoyancy * buoyancy);
        let plume =
            Plume { id, foot, top, width, vigour: AGEING.smoothstep(age), presence: EVAPORATING.smoothstep(age) };
        self.skirt(plume, random);
        self.thermals(plume, random);
    }

    /// The flat, ragged cloud at a plume's foot.
    fn skirt(&mut self, plume: Plume, random: &mut Random<Scalar>) {
        /// Over the plume's radius: its own, its distance from the plume, and its greatest half height.
        const WIDTH: Span = Span(0.8, 1.5);
        const ASIDE: f32 = 0.5;
        const DEEPEST: f32 = 0.45;
        const VIGOUR: f32 = 0.55;

        let radius = DEEPEST * plume.width.min(plume.top);
        let (at, width) = (plume.foot + in_disc(random) * (ASIDE * plume.width), plume.width * WIDTH.sample(random));
        let puff = Puff {
            centre: Vec3::new(at.x, 0.5 * radius, at.y),
            disc: width - radius,
            radius,
            vigour: VIGOUR * plume.vigour,
        };
        self.place(puff, plume.presence);
    }

    fn thermals(&mut self, plume: Plume, random: &mut Random<Scalar>) {
        /// Between one thermal and the next. At the spacing of a tower's, they rise at about 3 m/s.
        const PERIOD_S: Span = Span(120.0, 170.0);
        const STORM_PERIOD: f32 = 1.5;
        /// In their radii: from one to the next, and how far each strays from the plume's axis.
        const SPACING: f32 = 0.8;
        const STRAY: f32 = 0.75;
        const SIZE: Span = Span(0.55, 1.1);
        /// The greatest radius over the plume's height.
        const WIDEST: f32 = 0.6;
        /// One that this holds down spreads to this share of the plume's radius.
        const FLATTENED: f32 = 0.8;
        /// Spacings that a thermal would have gone past the top: over which it loses its vigour, and evaporates.
        const SPENT: Span = Span(2.2, 0.9);
        const GONE: Span = Span(2.6, 1.3);
        /// In its radii for each such spacing: how far it rolls outward, is blown downwind, and sinks.
        const ROLL: f32 = 0.3;
        const BLOWN: f32 = 0.15;
        const SINK: f32 = 0.12;
        /// The vigour of a plume's foot, over that of its top.
        const FOOT_VIGOUR: f32 = 0.7;

        let period_s = PERIOD_S.sample(random) * if self.convection.is_storm { STORM_PERIOD } else { 1.0 };
        let (phase, newest) = self.convection.cycle(period_s, random.between(0.0, 1.0));
        let usual = plume.width.min(WIDEST * plume.top);
        let (spacing, ceiling) = (SPACING * plume.width, plume.top - usual);
        for older in 0_u32.. {
            let risen = older as f32 + phase;
            let past = (risen - 1.0 - ceiling / spacing).max(0.0);
            if past >= GONE.0 {
                break;
            }
            let id = key([plume.id, newest.wrapping_sub(older)]);
            let random = &mut Random::keyed([id]);
            let (stray, radius) = (in_disc(random), usual * SIZE.sample(random));
            // It slows smoothly to a stop.
            let short = (ceiling / spacing + 1.5 - risen).max(0.0);
            let y = ceiling - spacing * if short < 1.0 { 0.5 * short * short } else { short - 0.5 };
            let aside = stray * (STRAY + ROLL * past) + self.convection.downwind * (BLOWN * past * past);
            let at = plume.foot + aside * plume.width;
            let y = y + (usual - radius) * 0.5 - SINK * usual * past * past;
            let vigour =
                plume.vigour * SPENT.smoothstep(past) * lerp(FOOT_VIGOUR, 1.0, (y / ceiling.max(1.0)).clamp(0.0, 1.0));
            let puff = Puff {
                centre: Vec3::new(at.x, y, at.y),
                disc: (FLATTENED * plume.width - usual).max(0.0),
                radius,
                vigour,
            };
            let presence = plume.presence * GONE.smoothstep(past) * smoothstep(0.0, 1.0, risen);
            if self.cloud.is_hero {
                self.turrets(id, puff, risen, presence);
            } else {
                self.place(puff, presence);
            }
        }
    }

    /// A thermal with turrets on it. They roll outward from its top as it rises, as in a vortex ring.
    fn turrets(&mut self, id: u32, thermal: Puff, risen: f32, presence: f32) {
        const COUNT: u32 = 9;
        /// The shares of its way over which a turret emerges and sinks back, and how deep it lies before that, in the thermal's radii.
        const EMERGING: Span = Span(0.0, 0.2);
        const SINKING: Span = Span(1.0, 0.75);
        const BURIED: f32 = 0.2;
        /// The least that its size counts for.
        const LEAST_SHARE: f32 = 0.3;
        /// The share of its radius that the thermal keeps.
        const CORE: f32 = 0.85;
        /// How far down from the top they go, and the share of that way that they roll as the thermal rises by one spacing.
        const CAP_RADIANS: f32 = 2.3;
        const ROLL: f32 = 0.16;
        /// In the thermal's radii: a turret's own, and the distance to its far side.
        const RADIUS: Span = Span(0.28, 0.58);
        const PROTRUSION: Span = Span(1.0, 1.28);

        self.place(Puff { radius: CORE * thermal.radius, ..thermal }, presence);
        let random = &mut Random::keyed([id, 1]);
        for _ in 0..COUNT {
            let (azimuth, rolled) = (any_heading(random), (random.between(0.0, 1.0) + ROLL * risen).fract());
            let (polar, radius) = (Vec2::from_angle(CAP_RADIANS * rolled), RADIUS.sample(random));
            let emerged = EMERGING.smoothstep(rolled) * SINKING.smoothstep(rolled);
            let distance = lerp(CORE - BURIED, PROTRUSION.sample(random), emerged) - radius;
            let toward = Vec3::new(azimuth.x * polar.y, polar.x, azimuth.y * polar.y);
            let centre = thermal.centre + toward * (distance * thermal.radius) + (toward * thermal.disc).with_y(0.0);
            let radius = radius * thermal.radius;
            // It shares its thermal's core, so its own size does not weaken it.
            let vigour = thermal.vigour / FEEBLE.smoothstep(radius).max(LEAST_SHARE);
            self.place(Puff { centre, disc: 0.0, radius, vigour }, presence);
        }
    }

    /// What earlier thermals left: shreds beside the cloud, and shelves where a stable layer spread them.
    fn scraps(&mut self, random: &mut Random<Scalar>) {
        /// In the cloud's radii: their distance from its middle, and how far they blow in a life.
        const DISTANCE: Span = Span(0.7, 1.35);
        const BLOWN: f32 = 0.3;
        const LIFE_S: Span = Span(700.0, 1100.0);
        /// A scrap's half width over the cloud's radius, and its half height.
        const WIDTH: Span = Span(0.03, 0.3);
        const RADIUS: Span = Span(-30.0, 45.0);
        /// The share that are shelves, and how much wider those are.
        const SHELVES: f32 = 0.3;
        const SHELF_WIDENING: f32 = 1.7;
        /// A scrap's least height, and the greatest share of the cloud's that is added. A high one lies nearer the middle.
        const LOWEST: f32 = 80.0;
        const HIGHEST: f32 = 0.6;
        const TAPER: f32 = 0.6;
        /// Over its ages.
        const FORMING: Span = Span(0.0, 0.25);
        const FADING: Span = Span(1.0, 0.7);

        for number in 0..self.cloud.plumes {
            let (age, generation) = self.convection.cycle(LIFE_S.sample(random), random.between(0.0, 1.0));
            let random = &mut Random::keyed([self.cloud.id, 3, number, generation]);
            let (chance, is_shelf) = (random.between(0.0, 1.0), random.between(0.0, 1.0) < SHELVES);
            let share = if is_shelf { self.convection.inversion } else { HIGHEST * chance * chance };
            let at = self.in_plan(any_heading(random) * DISTANCE.sample(random) * (1.0 - TAPER * share))
                + self.convection.downwind * (BLOWN * age * self.cloud.radius);
            let disc = self.cloud.radius * WIDTH.sample(random) * if is_shelf { SHELF_WIDENING } else { 1.0 };
            let centre = Vec3::new(at.x, LOWEST + share * self.cloud.height, at.y);
            let presence = FORMING.smoothstep(age) * FADING.smoothstep(age);
            self.place(Puff { centre, disc, radius: RADIUS.sample(random), vigour: 0.0 }, presence);
        }
    }
}

#[derive(Clone, Copy)]
struct Plume {
    id: u32,
    /// From the cloud's middle.
    foot: Vec2,
    top: f32,
    /// Half of it.
    width: f32,
    vigour: f32,
    presence: f32,
}

fn any_heading(random: &mut Random<Scalar>) -> Vec2 {
    sin_cos_turns(random.between(0.0, 1.0))
}

fn in_disc(random: &mut Random<Scalar>) -> Vec2 {
    any_heading(random) * random.between(0.0, 1.0).sqrt()
}
