//! The heaps that fill a mask's white. From the horizon up, each pixel that none covers yet gets one, whose base is seen there
//! and which is as tall and as wide as the paint allows.

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use welkin_core::bake::Store;
use welkin_core::math::planet;
use welkin_core::sampling::{Random, key};
use welkin_core::simd::Scalar;
use welkin_frame::cloud::CloudLayer;
use welkin_frame::cloud::openings::Mask;
use welkin_optics::span::Span;

use crate::openings::{Paint, Painting};

/// Rays across the frame's width.
const COLUMNS: u32 = 96;
const FARTHEST_M: f64 = 45_000.0;
/// The bounds of a heap's height, over the layer's thickness, where the paint leaves room.
const TALLNESS: Span = Span(0.55, 1.0);
/// Its radius over its height, likewise, and the least of both.
const BREADTH: Span = Span(0.75, 1.1);
const LEAST_M: f32 = 200.0;
/// The share of its size that surely hides what is behind.
const SOLID: f32 = 0.62;
const STEPS: u32 = 12;

/// In the space that drifts with the layer.
pub struct PaintedHeap {
    pub id: u32,
    pub centre_m: DVec2,
    pub radius_m: f32,
    pub height_m: f32,
}

pub fn heaps(layer: &CloudLayer, mask: &Mask, store: &mut Store) -> Vec<PaintedHeap> {
    let (view, painting) = (Painting::view(mask), Painting::new(mask, DAffine3::IDENTITY, store));
    let (eye_m, drifting_from_world) = (mask.camera.poses[1].position_m, Painting::world_from_drifting(mask).inverse());
    let along = |way: DVec3, distance_m: f64| {
        let point_m = eye_m + way * distance_m;
        drifting_from_world.transform_point3(point_m.with_y(planet::altitude_m(point_m))).as_vec3()
    };
    let is_white = |p: Vec3| painting.depth_m(Paint::White, p) > 0.0;
    let step = mask.size[0] as f32 / COLUMNS as f32;
    let rows = (mask.size[1] as f32 / step).ceil().min(4.0 * COLUMNS as f32) as u32;
    let is_under = along(DVec3::Y, 0.0).y < 0.0;
    // Each ray, and where it comes to the bases. From above, that is to the middles.
    let meeting = |cell: u32| {
        let share = (Vec2::new((cell % COLUMNS) as f32, (cell / COLUMNS) as f32) + 0.5)
            / Vec2::new(COLUMNS as f32, rows as f32);
        let at = share * Vec2::from(mask.size.map(|side| side as f32));
        let way = view.ray::<Scalar>(at.x.into(), at.y.into(), 0.0.into()).1.get().as_dvec3();
        let level_m = if is_under { 0.0 } else { layer.thickness_m / 2.0 };
        let start_m = along(way, 0.0).y - level_m;
        let halved = |[near_m, far_m]: [f64; 2], _| match near_m.midpoint(far_m) {
            middle_m if (along(way, middle_m).y - level_m) * start_m < 0.0 => [near_m, middle_m],
            middle_m => [middle_m, far_m],
        };
        let distance_m = (0..16).fold([0.0, FARTHEST_M], halved)[1];
        let met = along(way, distance_m);
        let is_in_reach =
            if is_under { way.dot(planet::up(eye_m).as_dvec3()) > 0.0 } else { met.y < layer.thickness_m };
        (is_in_reach && is_white(met))
            .then(|| (cell, (met - along(way, 0.98 * distance_m)).normalize(), met, distance_m))
    };
    let mut rays: Vec<_> = (0..COLUMNS * rows).filter_map(meeting).collect();
    // By chance within each band of distance, or the heaps would stand in rows.
    rays.sort_by_key(|&(cell, .., distance_m)| (-(libm::log(distance_m + 1.0) * 8.0) as i32, key([layer.seed, cell])));

    let mut heaps: Vec<PaintedHeap> = Vec::new();
    for (cell, way, met, _) in rays {
        let hides = |heap: &PaintedHeap| {
            let size = Vec3::new(heap.radius_m, heap.height_m, heap.radius_m) * SOLID;
            let (start, way) =
                ((met - welkin_core::math::level(heap.centre_m).as_vec3()) / size, (way / size).normalize());
            let onward = -start.dot(way);
            (start + way * if is_under { onward.max(0.0) } else { onward }).length() < 1.0
        };
        if heaps.iter().any(hides) {
            continue;
        }
        let id = key([layer.seed, cell, 1]);
        let random = &mut Random::keyed([id]);
        let room = |from: Vec3, reach: Vec3| {
            let shares = (1..=STEPS).map(|step| step as f32 / STEPS as f32);
            reach.length() * shares.take_while(|&share| is_white(from + reach * share)).last().unwrap_or(0.0)
        };
        let tallest_m = layer.thickness_m * TALLNESS.sample(random);
        let height_m = (room(met, Vec3::Y * tallest_m) + met.y.max(0.0)).clamp(LEAST_M.min(tallest_m), tallest_m);
        let (waist, aside) = (met + Vec3::Y * (height_m / 3.0), way.cross(Vec3::Y).normalize_or(Vec3::X));
        let widest_m = height_m * BREADTH.sample(random);
        let radius_m = (room(waist, aside * widest_m) + room(waist, aside * -widest_m))
            .midpoint(widest_m)
            .min(widest_m)
            .max(LEAST_M);
        heaps.push(PaintedHeap { id, centre_m: met.xz().as_dvec2(), radius_m, height_m });
    }
    heaps
}
