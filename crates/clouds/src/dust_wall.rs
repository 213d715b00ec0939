//! A haboob: a density current whose head is split into lobes and clefts (Simpson, Gravity Currents, 1997). Dust rises up its
//! face, and rolls back over its crest.

use glam::{Vec2, Vec3};
use welkin_core::bake::Store;
use welkin_core::math::{lerp, smoothstep};
use welkin_core::noise::value_noise;
use welkin_core::sampling::Random;
use welkin_frame::cloud::{CloudLayer, Genus, Hero, Motion};
use welkin_frame::volume::dust::Dust;
use welkin_frame::volume::extinction_per_m;
use welkin_optics::span::Span;
use welkin_trace::world::World;

use crate::cumuliform::{Convection, Heap, Heaps, Puff};
use crate::model::LayerMedia;
use crate::site::Stance;

/// In units: its height, and how far its base is buried so that it meets the ground with no gap.
const HEIGHT: f32 = 1900.0;
const BURIED: f32 = 200.0;
/// In its height: the spacing of its columns of billows, and how far back its body reaches.
const SPACING: f32 = 0.2;
const DEPTH: f32 = 5.0;
const MOST_COLUMNS: f32 = 400.0;
const BILLOWS: u32 = 7;
/// In which a billow climbs the face, and how much faster than a cumulus it boils.
const CLIMB_S: f32 = 600.0;
const PACE: f64 = 4.0;
/// The share of its half length by which its ends trail.
const BOW: f32 = 0.25;

pub fn add(world: &mut World, dust: &Dust, store: &mut Store) {
    let unit_m = dust.height_m.max(dust.length_m / (MOST_COLUMNS * SPACING * 4.0)) / HEIGHT;
    let motion = Motion { evolution_s: PACE * dust.motion.evolution_s, ..dust.motion };
    let layer = CloudLayer {
        base_m: world.ground_m - BURIED * unit_m,
        seed: dust.seed,
        motion,
        ..CloudLayer::of(Genus::Cumulus)
    };
    let convection = Convection { unit_m, shear: 0.0, ..Convection::of(&layer) };
    let (half, tallest) = (dust.length_m / (2.0 * unit_m), dust.height_m / unit_m);
    let columns = (2.0 * half / (SPACING * HEIGHT)).min(MOST_COLUMNS) as u32 + 1;
    let mut puffs = Vec::new();
    for column in 0..columns {
        let z = half * (2.0 * (column as f32 + 0.5) / columns as f32 - 1.0);
        let noise =
            |row: f32, size: f32| value_noise(Vec2::new((z + half) / (size * HEIGHT), row), 1024, dust.seed) - 0.5;
        let front = HEIGHT * (1.6 * noise(0.0, 3.5) + 0.7 * noise(2.0, 0.9)) - BOW * z * z / half;
        let height = tallest
            * (0.75 + 0.4 * noise(4.0, 2.5) + 0.3 * noise(6.0, 0.7))
            * smoothstep(1.05 * half, 0.7 * half, z.abs()).sqrt();
        for billow in 0..BILLOWS {
            let phase = Random::keyed([dust.seed, column]).between(0.0, 1.0) + billow as f32 / BILLOWS as f32;
            let (risen, generation) = convection.cycle(PACE as f32 * CLIMB_S / 2.0, phase);
            let random = &mut Random::keyed([dust.seed, column, billow, generation]);
            let (radius, up) =
                (height * Span(0.1, 0.26).sample(random) * lerp(0.6, 1.1, risen.sqrt()), risen * (2.0 - risen));
            let back = height
                * (0.4 * risen.sqrt() - 0.12 + 1.1 * risen * risen * risen + Span(0.0, 0.2).sample(random))
                + radius;
            let centre = Vec3::new(
                front - back,
                BURIED + up * (height - radius),
                z + HEIGHT * random.between(-SPACING, SPACING),
            );
            let presence = smoothstep(0.0, 0.06, risen) * smoothstep(1.0, 0.8, risen);
            puffs.push(
                Puff { centre, disc: 0.0, radius, vigour: lerp(0.85, 0.0, smoothstep(0.25, 0.8, risen)) }
                    .faded(presence),
            );
        }
        for (behind, disc, share) in
            [(0.75, 0.25, 0.42), (1.7, 0.5, 0.6), (3.5, DEPTH - 3.5, 0.45)].into_iter().filter(|_| column % 2 == 0)
        {
            let centre = Vec3::new(front - behind * height, BURIED + 0.12 * height, z);
            puffs.push(Puff { centre, disc: disc * height, radius: share * height, vigour: 0.1 });
        }
    }
    let stance = Stance::new(&layer, &Hero::new(dust.position_m, 0.0, 0.0), 0.0);
    let size = Vec2::new((2.0 * half * DEPTH * HEIGHT).sqrt(), tallest + BURIED);
    let heap = Heap { stance, puffs, size, reach: 1.2 * half + (DEPTH + 2.0) * HEIGHT };
    let media = &mut LayerMedia::new(world, &layer, store);
    let body = Heaps { media, convection }.body(&[heap]);
    media.add_dust(body.evenly_dense(extinction_per_m(dust.visibility_m)), dust.colour);
}
