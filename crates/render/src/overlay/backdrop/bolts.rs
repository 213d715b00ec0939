//! Lightning's channels as the camera sees them. They are far thinner than a pixel, so no camera ray would hit one.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::Spectrum;
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::lightning::{Bolt, BoltKind};
use welkin_optics::camera::ProjectedPoint;
use welkin_trace::shadow::Receiver;
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use super::pyramid::{Pyramid, Splat};
use super::visibility::{VisibilityRay, VisibilityTester};
use crate::overlay::canvas::{self, SweptDisc};

/// Of the hot core.
const RADIUS_M: f32 = 0.03;
/// Each piece of this many pixels has its own visibility ray.
const PIECE_PIXELS: f32 = 2.0;
/// For one filament.
const MOST_PIECES: f32 = 256.0;
/// A moving camera sees a bolt at so many times while it shines.
const BLUR_TIMES: u32 = 8;
const BATCH: usize = 512;
/// Drops and the lens diffract a little of the light: each halo's width as a share of the image's, and its share.
const HALOS: [(f32, f32); 3] = [(0.0006, 0.1), (0.002, 0.02), (0.007, 0.012)];

/// In cd/m², for each pixel of the frame's window.
pub fn draw(world: &World, frame: &Frame, bolts: &[Bolt], shutter: &ShutterCurve, white_cd_m2: f32) -> Vec<Vec3> {
    let (view, window, size) = (&world.view, frame.settings.window, frame.settings.size);
    let (tracing_from_world, diagonal) = (world.world_from_tracing.inverse(), 2.0 * view.centre().length());
    let mut pieces: Vec<([ProjectedPoint; 2], VisibilityRay)> = Vec::new();
    for bolt in bolts.iter().filter(|bolt| bolt.kind != BoltKind::Hidden) {
        let (filaments, tint) = (bolt.filaments(white_cd_m2), bolt.tint());
        let placed = |point: Vec3| tracing_from_world.transform_point3(bolt.from_m + point.as_dvec3()).as_vec3();
        let times = if view.turn_radians() + view.travel_m() > 0.0 { BLUR_TIMES } else { 1 };
        for time in (0..times).map(|step| shutter.at::<Scalar>(((step as f32 + 0.5) / times as f32).into()).get()) {
            for filament in &filaments {
                let ends = filament.ends_m.map(placed);
                let seen = |share: f32| {
                    view.locate(ends[0].lerp(ends[1], share), time)
                        .filter(|seen| seen.at.distance(view.centre()) < diagonal)
                };
                let Some(middle) = seen(0.5).or(seen(0.0)).or(seen(1.0)) else { continue };
                let count = (ends[0].distance(ends[1]) * middle.pixels_per_m2.sqrt() / PIECE_PIXELS)
                    .clamp(1.0, MOST_PIECES) as u32;
                for piece in 0..count {
                    let [Some(from), Some(to)] = [piece, piece + 1].map(|knot| seen(knot as f32 / count as f32)) else {
                        continue;
                    };
                    let origin = ends[0].lerp(ends[1], piece as f32 / count as f32) - from.direction * from.distance_m;
                    let light = tint * (filament.intensity_cd * from.pixels_per_m2 / (count * times) as f32);
                    pieces.push((
                        [from, to],
                        VisibilityRay { origin, direction: from.direction, time, limit_m: from.distance_m, light },
                    ));
                }
            }
        }
    }
    let (sightings, rays): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
    let mut lights = vec![Spectrum::ZERO; rays.len()];
    lights.par_chunks_mut(BATCH).zip(rays.par_chunks(BATCH)).for_each_init(
        VisibilityTester::default,
        |tester, (lights, rays)| {
            tester.trace(world, rays, 0, false, Receiver::Eye, &mut |id, light| lights[id] = light);
        },
    );

    // A lat-long's left edge joins its right.
    let shifts = &[0.0, -1.0, 1.0].map(|turns| Vec2::X * (turns * size[0] as f32))[..if view.wraps() { 3 } else { 1 }];
    let (mut halos, mut strokes) = (Pyramid::new(size.map(|side| side as usize)), Vec::new());
    for ([from, to], light) in sightings.into_iter().zip(lights).filter(|(_, light)| light.sum() > 0.0) {
        let (mut left, sum) = (1.0, light.rgb().extend(0.0));
        let radius = RADIUS_M * from.pixels_per_m2.sqrt() + from.blur;
        // A halo that is finer than the pixels stays in the core.
        for (width, share) in HALOS.map(|(width, share)| (width * size[0] as f32, share)) {
            let share = share * (width * width).min(1.0);
            let splat = Splat::new(from.at, width + radius, sum * share);
            shifts.iter().for_each(|&shift| halos.add(&splat, shift));
            left -= share;
        }
        let to = shifts.iter().map(|shift| to.at + shift).find(|to| from.at.distance(*to) < view.centre().x);
        let ends = [from.at, to.unwrap_or(from.at)];
        let stroke = |shift| SweptDisc { ends: ends.map(|end| end + shift), radius, sum: sum * left, ripple: None };
        strokes.extend(shifts.iter().map(stroke));
    }
    let (halos, cores) = (halos.flattened(), canvas::draw(&strokes, window));
    cores.into_par_iter().enumerate().map(|(i, core)| (core + halos.at(window.centre(i))).truncate()).collect()
}
