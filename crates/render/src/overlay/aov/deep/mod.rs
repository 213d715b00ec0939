//! Deep images. One ray for each pixel finds where the air, the media and the surfaces lie. The finished film says how much each of
//! those stops and how much light it gives, so the samples have no noise of their own, and flatten to the beauty.

mod pixel;

use glam::Vec3;
use rayon::prelude::*;
use welkin_core::math::planet::{Chord, FAR_M};
use welkin_core::sampling::key;
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::film::{Component, DeepPart, DeepRow, Film, Layer};
use welkin_optics::atmosphere::{AirDensities, TOP_M};
use welkin_trace::medium::{DepthTracer, OPAQUE, Step};
use welkin_trace::world::World;

use super::depth_m;
use super::first_hit::{AovSampler, FirstHit};
use pixel::{Composer, FlatPixel, Profile, Stretch};

/// Where there is a set: the rays that look for its edges, and those that measure one.
const PROBE_RAYS: u32 = 4;
const EDGE_RAYS: u32 = 16;
/// Hits whose distances are within this factor are of one surface.
const SAME_SURFACE: f32 = 1.1;
/// A pixel whose ray misses, although it has at least this much cloud, gets so many tries in all.
const LEAST_COVER: f32 = 0.002;
const TRIES: u32 = 3;
/// Steps join while they are this thin, and are no farther apart than this share of their distance.
const JOINED_DEPTH: f32 = 0.2;
const JOINED_GAP: f32 = 0.01;
/// Where the air is cut, as shares of its length.
const AIR_KNOTS: [f32; 5] = [1.0 / 256.0, 1.0 / 64.0, 1.0 / 16.0, 0.25, 1.0];
/// The drops that are drawn singly lie mostly between these, and drips do too.
const NEAR_M: [f32; 2] = [0.3, 20.0];

/// The film is finished, and has the layers of [`DeepPart`].
pub fn rows(frame: &Frame, world: &World, film: &Film) -> Vec<DeepRow> {
    let (width, sampler) = (film.window.width as usize, AovSampler::new(frame, world));
    let channel = |name| film.channel(name).expect("a deep frame has these layers");
    let alpha = |layer: Layer| channel(layer.channel(Component::A));
    let (beauty, parts) =
        (Layer::Beauty.rgb().map(channel), DeepPart::LIT.map(|part| Layer::Deep(part).rgb().map(channel)));
    let [media, near, surfaces] =
        [DeepPart::Clouds, DeepPart::Near, DeepPart::Surfaces].map(|part| alpha(Layer::Deep(part)));
    let total = alpha(Layer::Beauty);
    let flat = |i: usize| FlatPixel {
        beauty: beauty.map(|values| values[i]).into(),
        parts: parts.map(|rgb| rgb.map(|values| values[i]).into()),
        alpha: total[i],
        media: media[i],
        near: near[i],
        surfaces: surfaces[i],
    };
    // Of a unit of each of the air's constituents.
    let extinctions = world.sky.as_ref().map(|sky| Vec3::AXES.map(|axis| sky.air.extinction(axis.into()).filter_rgb()));

    let row = |(tracer, profiles, composer): &mut (DepthTracer, Vec<Profile>, Composer), y: usize| {
        let centre = |x: usize| film.window.centre(y * width + x);
        profiles.resize_with(width, Profile::default);
        let mut queries = Vec::with_capacity(width);
        for (x, profile) in profiles.iter_mut().enumerate() {
            let first = find_surfaces(world, &sampler, centre(x), profile);
            profile.depth_per_m = depth_m(world, first.direction, 1.0);
            profile.near_m =
                NEAR_M.map(|distance_m| distance_m.min(profile.surfaces.first().map_or(FAR_M, |own| own.0)));
            profile.media.clear();
            profile.air.clear();
            extinctions.iter().for_each(|&extinctions| find_air(&first, extinctions, &mut profile.air));
            queries.push(first.query(OPAQUE, key(centre(x).as_uvec2().to_array())));
        }
        for attempt in 0..TRIES {
            let is_open = |&x: &usize| media[y * width + x] > LEAST_COVER && profiles[x].media.is_empty();
            let open: Vec<usize> = (0..width).filter(is_open).collect();
            let query = |&x: &usize| match attempt {
                0 => queries[x],
                _ => sampler.spread(centre(x), attempt).query(OPAQUE, key([queries[x].key, attempt])),
            };
            tracer.profile(world.level, &world.media, &open.iter().map(query).collect::<Vec<_>>(), |medium, step| {
                add_step(&mut profiles[open[step.ray]].media, medium, world.media[medium].is_veil, step);
            });
        }
        let mut row = DeepRow::default();
        for x in 0..width {
            let flat = flat(y * width + x);
            borrow_from_neighbours(profiles, x, &flat);
            composer.compose(&flat, &profiles[x], &mut row.samples);
            row.ends.push(row.samples.len() as u32);
        }
        row.samples.shrink_to_fit();
        row
    };
    (0..film.window.height as usize).into_par_iter().map_init(Default::default, row).collect()
}

/// Returns the ray that goes farthest.
fn find_surfaces(world: &World, sampler: &AovSampler, centre: glam::Vec2, profile: &mut Profile) -> FirstHit {
    let central = sampler.central(centre);
    let is_same = |a: f32, b: f32| a.max(b) <= SAME_SURFACE * a.min(b);
    let has_parts = world.set.as_ref().is_some_and(|set| !set.bvh.parts.is_empty());
    let ray = |index| sampler.spread(centre, index);
    profile.surfaces.clear();
    if !has_parts || (0..PROBE_RAYS).all(|index| is_same(ray(index).distance_m, central.distance_m)) {
        profile.surfaces.extend((central.distance_m < FAR_M).then_some((central.distance_m, 1.0)));
        return central;
    }
    let mut hits: Vec<FirstHit> = (0..EDGE_RAYS).map(ray).collect();
    hits.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    let surfaces = hits.chunk_by(|a, b| is_same(a.distance_m, b.distance_m));
    profile
        .surfaces
        .extend(surfaces.map(|own| (own[own.len() / 2].distance_m, own.len() as f32)).filter(|own| own.0 < FAR_M));
    hits[hits.len() - 1]
}

fn find_air(ray: &FirstHit, extinctions: [Vec3; 3], knots: &mut Vec<(f32, Vec3)>) {
    let chord = |from_m: f32| Chord::<Scalar>::new((ray.origin + ray.direction * from_m).into(), ray.direction.into());
    let (enter, leave) = chord(0.0).crossings(TOP_M);
    let (start_m, end_m) = (enter.get().max(0.0), leave.get().min(ray.distance_m));
    if start_m >= end_m {
        return;
    }
    let (chord, mut columns, mut from_m) = (chord(start_m), AirDensities::none(), 0.0);
    knots.push((start_m, Vec3::ZERO));
    for share in AIR_KNOTS {
        // From space, the thick air is at the far end.
        let to_m = (end_m - start_m) * if start_m > 0.0 { share.sqrt().sqrt().sqrt() } else { share };
        (columns, from_m) = (columns.plus_stretch(chord, from_m.into(), to_m.into()), to_m);
        knots.push((start_m + to_m, columns.0.iter().zip(extinctions).map(|(column, own)| own * column.get()).sum()));
    }
}

fn add_step(stretches: &mut Vec<Stretch>, medium: usize, is_veil: bool, Step { from_m, to_m, depth, .. }: Step) {
    match stretches.last_mut().filter(|last| last.medium == medium && from_m - last.to_m <= JOINED_GAP * from_m) {
        Some(last) if last.depth + depth <= JOINED_DEPTH => (last.to_m, last.depth) = (to_m, last.depth + depth),
        last => {
            let from_m = last.map_or(from_m, |last| last.to_m);
            stretches.push(Stretch { medium, is_veil, from_m, to_m: to_m.max(from_m), depth });
        }
    }
}

/// A wisp or an edge that every ray missed lies where that of the nearest pixel in the row does.
fn borrow_from_neighbours(profiles: &mut [Profile], x: usize, flat: &FlatPixel) {
    const REACH: usize = 8;

    let nearest = |profiles: &[Profile], has: fn(&Profile) -> bool| {
        let around = (1..=REACH).flat_map(|step| [x + step, x.wrapping_sub(step)]);
        around.into_iter().find(|&other| profiles.get(other).is_some_and(has))
    };
    if flat.media > LEAST_COVER
        && profiles[x].media.is_empty()
        && let Some(other) = nearest(profiles, |own| !own.media.is_empty())
    {
        profiles[x].media = profiles[other].media.clone();
    }
    if flat.surfaces > 0.0
        && profiles[x].surfaces.is_empty()
        && let Some(other) = nearest(profiles, |own| !own.surfaces.is_empty())
    {
        profiles[x].surfaces = profiles[other].surfaces.clone();
    }
}
