//! Supercells and squall lines: their parts, and where they rain. The layouts follow Lemon and Doswell, Monthly Weather Review 107
//! (1979), and Houze et al., BAMS 70 (1989).

use glam::{Vec2, Vec3, Vec3Swizzles};
use welkin_core::math::{lerp, narrow, sin_cos_turns, smoothstep};
use welkin_core::sampling::{Random, key};
use welkin_frame::cloud::{CloudLayer, Hero, Storm, Tornado};
use welkin_optics::phase::Particles;
use welkin_optics::span::Span;

use crate::cumuliform::{Convection, Cumulus, Heap, Heaps, Puff};
use crate::forms::Placed;
use crate::forms::anvil::{Anvil, AnvilShape};
use crate::forms::mesocyclone::{Mesocyclone, WallCloud};
use crate::forms::shelf::{Line, Shelf};
use crate::forms::tornado::{Debris, Funnel, Vortex};
use crate::model::LayerMedia;
use crate::precipitation::{Core, Cores, SheddingCloud};
use crate::site::{Site, Stance};

/// Of a storm's height: that of its anvil. The rest is the overshooting top.
const ANVIL_TOP: f32 = 0.83;
/// A storm that gives no lean has this share of its layer's, as its updraught is stronger than a cumulus's.
const LEAN_SHARE: f32 = 0.6;

/// In a supercell's radius, from the updraught: the ends of the forward flank, where it rains.
const FORWARD_FLANK: [Vec2; 2] = [Vec2::new(0.75, -0.95), Vec2::new(1.9, -1.25)];
/// In a squall line's height: how far ahead of its towers the shelf's nose is.
const NOSE: f32 = 0.9;

pub fn stance(layer: &CloudLayer, hero: &Hero, storm: &Storm) -> Stance {
    let stance = Stance::new(layer, hero, LEAN_SHARE * Convection::of(layer).lean());
    Stance { handedness: if storm.is_southern { -1.0 } else { 1.0 }, ..stance }
}

/// What both kinds start from. Lengths are in metres, in the hero's own space.
struct Parts<'a> {
    hero: &'a Hero,
    stance: Stance,
    convection: Convection,
    /// At its present age.
    height_m: f32,
    /// The share of its size that the anvil has, and of their extinction that the smooth parts have.
    spread: f32,
    firmness: f32,
    /// Of its base, above the ground.
    clearance_m: f32,
    puffs: Vec<Puff>,
}

impl<'a> Parts<'a> {
    fn new(media: &LayerMedia, hero: &'a Hero, storm: &Storm) -> Self {
        let convection = Convection::of(media.layer);
        let thickness = hero.height_m / convection.unit_m;
        Self {
            hero,
            stance: stance(media.layer, hero, storm),
            convection: Convection { has_anvils: false, dryness: 0.0, stretch: 1.0, thickness, ..convection },
            height_m: hero.height_m * lerp(0.3, 1.0, smoothstep(0.0, 0.4, hero.age)),
            spread: smoothstep(0.2, 0.55, hero.age),
            firmness: hero.presence() * hero.presence() * hero.presence(),
            clearance_m: (media.layer.base_m - media.world.ground_m).max(100.0),
            puffs: Vec::new(),
        }
    }

    fn puff(&mut self, centre_m: Vec3, disc_m: f32, radius_m: f32, vigour: f32, presence: f32) {
        let (unit_m, presence) = (self.convection.unit_m, presence * self.hero.presence().sqrt());
        let puff = Puff {
            centre: centre_m / unit_m,
            disc: disc_m / unit_m,
            radius: radius_m / unit_m,
            vigour: vigour * presence,
        };
        self.puffs.extend((presence > 0.0).then(|| puff.faded(presence)));
    }

    fn tower(&mut self, number: u32, place_m: Vec2, radius_m: f32, height_m: f32) {
        const PLUMES: u32 = 9;
        let (unit_m, id) = (self.convection.unit_m, key([self.hero.seed, number]));
        let cloud = Cumulus::hero(id, radius_m / unit_m, height_m / unit_m, self.hero.age);
        Cumulus { centre: place_m / unit_m, plumes: PLUMES, ..cloud }.puffs(
            &self.convection.in_own_space(),
            &|_| 1.0,
            &mut self.puffs,
        );
    }

    fn add_towers(&mut self, media: &mut LayerMedia, width_m: f32, reach_m: f32) {
        let (unit_m, puffs) = (self.convection.unit_m, std::mem::take(&mut self.puffs));
        let heap = Heap {
            stance: self.stance,
            puffs,
            size: Vec2::new(width_m, self.hero.height_m) / unit_m,
            reach: reach_m / unit_m,
        };
        let body = Heaps { media, convection: self.convection }.body(&[heap]);
        crate::add_freezing(media, body);
    }

    fn add_anvil(&self, media: &mut LayerMedia, grown: AnvilShape) {
        let shape = AnvilShape {
            radii_m: grown.stem_m.lerp(grown.radii_m, self.spread),
            middle_m: grown.middle_m * self.spread,
            mamma: grown.mamma * self.spread,
            ..grown
        };
        let anvil =
            Anvil::new(self.hero.seed, shape, self.hero.height_m, media.layer.detail, self.convection.evolution_s);
        let presence = self.spread * smoothstep(1.0, 0.8, self.hero.age);
        let anvil = Placed::new(media, self.stance, anvil, presence * presence);
        media.add(anvil, Particles::Ice { pristine: 0.0 });
    }

    fn cores(&self, media: &LayerMedia, (rain, hail): (Vec<Core>, Vec<Core>)) -> SheddingCloud {
        let site = Site::new(media.layer, self.stance, [Vec3::ZERO; 2], &media.world.world_from_tracing);
        SheddingCloud::Cores(Cores {
            from_level: site.upright_from_level(),
            rain,
            hail,
            presence: self.hero.presence(),
        })
    }
}

pub fn add_supercell(media: &mut LayerMedia, hero: &Hero, storm: &Storm) -> SheddingCloud {
    /// In its radius, from the updraught: the way along the flanking line.
    const FLANKING_LINE: Vec2 = Vec2::new(-0.8, 0.3);
    /// Of its height: where the bell has merged into the tower.
    const BELL_TOP: f32 = 0.46;
    /// The wall cloud's radius in the storm's, and its drop: as a share of the way to the ground, and at the most.
    const WALL_RADIUS: f32 = 0.26;
    const WALL_DROP: [f32; 2] = [0.4, 620.0];

    let mut parts = Parts::new(media, hero, storm);
    let (radius, height, time_s, detail) =
        (hero.width_m / 2.0, parts.height_m, parts.convection.evolution_s, media.layer.detail);
    updraught(&mut parts, radius, BELL_TOP);
    for (number, share) in (0..).zip([0.52, 0.36, 0.26, 0.17]) {
        let place = FLANKING_LINE * (1.15 + 0.62 * number as f32 - 0.04 * (number * number) as f32);
        parts.tower(number, place * radius, (0.18 + 0.5 * share) * radius, share * height);
    }
    for (number, along) in (10..).zip([0.0, 0.5, 1.0]) {
        let place = FORWARD_FLANK[0].lerp(FORWARD_FLANK[1], along) * radius;
        for up in [0.1, 0.3, 0.5, 0.66] {
            let centre = Vec3::new(place.x - 0.3 * up * radius, up * height, place.y * (1.0 - 0.5 * up));
            parts.puff(centre, (0.5 - 0.15 * along) * radius, 0.13 * height, 0.3, 1.0);
        }
        parts.tower(number, place, 0.7 * radius, 0.6 * height);
    }
    parts.add_towers(media, 3.0 * radius, 4.2 * radius);

    let bell = Mesocyclone::new(hero.seed, radius, BELL_TOP * height, detail, time_s);
    let bell = Placed::new(media, parts.stance, bell, parts.firmness);
    media.add(bell, Particles::Droplets);
    let (upright, drop_m) =
        (Stance { lean: 0.0, ..parts.stance }, (WALL_DROP[0] * parts.clearance_m).min(WALL_DROP[1]));
    let wall = WallCloud::new(hero.seed, WALL_RADIUS * radius, drop_m, detail, time_s);
    let wall = Placed::new(media, upright, wall, parts.firmness);
    media.add(wall, Particles::Droplets);
    let (stem_m, radii_m) = (Vec2::splat(Mesocyclone::WAIST * radius), Vec2::new(3.6, 2.6) * radius);
    parts.add_anvil(
        media,
        AnvilShape { stem_m, radii_m, middle_m: 1.9 * radius, top_m: ANVIL_TOP * height, mamma: storm.mamma },
    );
    if let Some(tornado) = &storm.tornado {
        add_tornado(media, hero, Stance { stretch: 1.0, ..upright }, tornado, 0.75 * drop_m);
    }
    parts.cores(media, supercell_cores(hero))
}

/// Where its rain falls, and its hail.
pub fn supercell_cores(hero: &Hero) -> (Vec<Core>, Vec<Core>) {
    let radius = hero.width_m / 2.0;
    let core = |ends: [Vec2; 2], size: f32| Core { ends_m: ends.map(|end| end * radius), radius_m: size * radius };
    // A hook of rain wraps around the back of the updraught, and hail falls along the edge that is nearest to it.
    let rain = vec![core(FORWARD_FLANK, 0.55), core([FORWARD_FLANK[0], Vec2::new(-0.3, -0.75)], 0.2)];
    (rain, vec![core([Vec2::new(0.3, -0.68), Vec2::new(0.85, -0.65)], 0.24)])
}

/// The tower above the bell: thermals that climb it in a helix, and the dome where they overshoot.
fn updraught(parts: &mut Parts, radius: f32, bell_top: f32) {
    const THERMALS: u32 = 170;
    const DOME_THERMALS: u32 = 26;
    /// In which one climbs the tower, and rolls off the dome.
    const CLIMB_S: f32 = 420.0;
    const ROLL_S: f32 = 260.0;

    let (height, waist, convection) = (parts.height_m, Mesocyclone::WAIST * radius, parts.convection);
    let turns = (Mesocyclone::radians(radius, convection.evolution_s) / std::f64::consts::TAU).fract() as f32;
    let girth = |up: f32| waist * lerp(0.82, 1.12, smoothstep(bell_top, ANVIL_TOP, up));
    for up in (0..7).map(|step| lerp(0.7 * bell_top, ANVIL_TOP - 0.12, step as f32 / 6.0)) {
        parts.puff(Vec3::Y * (up * height), (0.9 * girth(up) - 0.08 * height).max(0.0), 0.08 * height, 1.0, 1.0);
    }
    parts.puff(Vec3::Y * (ANVIL_TOP * height), 0.25 * waist, 0.12 * height, 1.0, parts.spread);
    for number in 0..THERMALS + DOME_THERMALS {
        let (is_dome, phase) = (number >= THERMALS, Random::keyed([parts.hero.seed, 20, number]).between(0.0, 1.0));
        let (risen, generation) = convection.cycle(if is_dome { ROLL_S } else { CLIMB_S }, phase);
        let random = &mut Random::keyed([parts.hero.seed, 21, number, generation]);
        let (way, chance) = (sin_cos_turns(random.between(0.0, 1.0) + turns), random.between(0.0, 1.0));
        let presence = smoothstep(0.0, 0.15, risen) * smoothstep(1.0, 0.85, risen);
        let (up, out, size) = match is_dome {
            true => {
                (lerp(0.95, ANVIL_TOP - 0.01, risen * risen), 0.75 * waist * risen, lerp(0.025, 0.05, chance) * height)
            }
            false => {
                let (up, size) = (
                    lerp(0.6 * bell_top, ANVIL_TOP - 0.1, risen),
                    lerp(0.12, 0.3, chance * chance) * waist.min(0.4 * height),
                );
                (up, girth(up) * lerp(0.85, 1.02, presence) - 0.45 * size, size)
            }
        };
        let spread = if is_dome { parts.spread } else { 1.0 };
        parts.puff(Vec3::new(way.x * out, up * height, way.y * out), 0.0, size, 1.0, presence * spread);
    }
}

/// `drop_m` is from the storm's base to where the funnel leaves the wall cloud.
fn add_tornado(media: &mut LayerMedia, hero: &Hero, stance: Stance, tornado: &Tornado, drop_m: f32) {
    let (layer, vortex) = (media.layer, Vortex::new(tornado, media.layer.motion.evolution_s));
    let to_top = narrow(stance.drifting_from_own().inverse()).transform_vector3(-tornado.foot_m.extend(0.0).xzy());
    let top_m = to_top.with_y((layer.base_m - drop_m - tornado.altitude_m).max(50.0));
    let stance = Stance { origin_m: stance.origin_m + tornado.foot_m.as_dvec2(), ..stance };
    let grounded = CloudLayer { base_m: tornado.altitude_m, ..layer.clone() };
    let media = &mut media.of_part(&grounded);
    let funnel = Placed::new(
        media,
        stance,
        Funnel::new(hero.seed, vortex, top_m, layer.detail),
        vortex.presence * hero.presence(),
    );
    media.add(funnel, Particles::Droplets);
    let debris = Placed::new(
        media,
        stance,
        Debris::new(hero.seed, vortex),
        vortex.stirring() * tornado.debris * hero.presence(),
    );
    media.add_dust(debris, tornado.debris_colour);
}

pub fn add_squall_line(media: &mut LayerMedia, hero: &Hero, storm: &Storm) -> SheddingCloud {
    /// In its height: the spacing of its towers.
    const SPACING: f32 = 0.42;
    const SHELF_HEIGHT: f32 = 0.19;
    /// The shelf's drop: as a share of the way to the ground, and at the most.
    const SHELF_DROP: [f32; 2] = [0.62, 1000.0];
    const MOST_TOWERS: f32 = 24.0;

    let mut parts = Parts::new(media, hero, storm);
    // Its towers lean back over the cold air.
    parts.stance.lean = hero.lean.unwrap_or(-parts.stance.lean);
    let (size, height) = (hero.height_m, parts.height_m);
    let (line, on_line) = (line(hero), |share, ahead_m| on_line(hero, share, ahead_m));
    let towers = (hero.width_m / (SPACING * size)).ceil().clamp(2.0, MOST_TOWERS) as u32;
    for number in 0..towers {
        let (random, share) = (&mut Random::keyed([hero.seed, 22, number]), number as f32 / (towers - 1) as f32);
        parts.tower(number, on_line(share, 0.05 * size), 0.4 * size, height * Span(0.75, 1.0).sample(random));
        parts.tower(100 + number, on_line(share, 0.3 * size), 0.24 * size, height * Span(0.3, 0.55).sample(random));
        for (up, behind) in [(0.07, 0.0), (0.25, 0.1), (0.45, 0.12), (0.62, 0.1), (0.1, 0.55), (0.35, 0.5)] {
            let place = on_line(share, -behind * size);
            parts.puff(Vec3::new(place.x, up * height, place.y), 0.25 * size, 0.13 * height, 0.5, 1.0);
        }
    }
    parts.add_towers(media, (hero.width_m * size).sqrt(), line.half_length_m + 1.5 * size);

    let drop_m = (SHELF_DROP[0] * parts.clearance_m).min(SHELF_DROP[1]);
    let shelf =
        Shelf::new(hero.seed, line, drop_m, SHELF_HEIGHT * size, media.layer.detail, parts.convection.evolution_s);
    let shelf = Placed::new(media, Stance { lean: 0.0, ..parts.stance }, shelf, parts.firmness);
    media.add(shelf, Particles::Droplets);
    let (stem_m, radii_m) =
        (Vec2::new(0.5 * size, 0.6 * line.half_length_m), Vec2::new(2.2 * size, line.half_length_m + size));
    parts.add_anvil(
        media,
        AnvilShape { stem_m, radii_m, middle_m: -0.9 * size, top_m: ANVIL_TOP * height, mamma: storm.mamma },
    );
    parts.cores(media, squall_cores(hero))
}

fn line(hero: &Hero) -> Line {
    Line { nose_m: NOSE * hero.height_m, half_length_m: hero.width_m / 2.0 }
}

/// A share of the way along a squall line, and so far ahead of it.
fn on_line(hero: &Hero, share: f32, ahead_m: f32) -> Vec2 {
    let z_m = (2.0 * share - 1.0) * (hero.width_m / 2.0 - 0.3 * hero.height_m).max(0.0);
    Vec2::new(ahead_m - line(hero).trailing_m(z_m), z_m)
}

/// Where its rain falls, and its hail.
pub fn squall_cores(hero: &Hero) -> (Vec<Core>, Vec<Core>) {
    let size = hero.height_m;
    let band = |ahead: f32, depth: f32| {
        let core = |piece: u32| Core {
            ends_m: [piece, piece + 1].map(|end| on_line(hero, end as f32 / 4.0, ahead * size)),
            radius_m: depth * size,
        };
        (0..4).map(core).collect()
    };
    (band(-0.12, 0.42), band(0.15, 0.1))
}
