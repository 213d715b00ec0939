//! Lamps, glowing surfaces and glowing volumes that are too small for camera rays, which would hit them only by chance.
//!
//! They are drawn by light tracing: points on each are joined to the lens by a visibility ray, and splatted through the
//! pixel filter. The points are the same on every frame, so a still one is steady and a moving one keeps its energy.
//! As one grows in the image, the camera rays take it over.

mod sources;

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::Spectrum;
use welkin_core::math::smoothstep;
use welkin_frame::film::{LightGroup, Window};
use welkin_frame::geometry::{Role, Showing};
use welkin_frame::{Frame, Quality};
use welkin_trace::bvh::top_level::{Ray, Sees};
use welkin_trace::shadow::Receiver;
use welkin_trace::surfaces::{CLEAR_ALPHA, SurfaceInteraction, UNTURNED_RADIANS};
use welkin_trace::world::World;

use super::backdrop::{VisibilityRay, VisibilityTester};
use sources::{Emitter, EmitterQuery, Source, TriangleAreas};

/// The widths in pixels over which camera rays take over.
const HANDOVER_PIXELS: [f32; 2] = [16.0, 32.0];
/// For each pixel that an emitter covers, blur included, and for all of a frame's together: in `draft`, `production` and
/// `reference`.
const SAMPLES_PER_PIXEL: [f32; 3] = [8.0, 32.0, 128.0];
const MOST_SAMPLES: [f32; 3] = [3e5, 3e6, 2e7];
const BATCH: u32 = 1024;
/// Batches whose splats wait in memory.
const ROUND_BATCHES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum EmitterKind {
    Lamp,
    Surface,
    Volume,
}

impl EmitterKind {
    pub fn group(self) -> LightGroup {
        if self == Self::Lamp { LightGroup::Lamps } else { LightGroup::Emission }
    }
}

/// Leaves to the camera rays their share of each emitter.
pub fn share_out(world: &mut World, frame: &Frame) {
    let share = |emitter: Emitter| {
        let nearest_m = (emitter.centre.distance(world.view.position()) - emitter.radius_m).max(0.0);
        (
            emitter.source,
            smoothstep(HANDOVER_PIXELS[0], HANDOVER_PIXELS[1], emitter.width_m / world.view.pixel_m(nearest_m)),
        )
    };
    for (source, share) in sources::all(world, frame).map(share).collect::<Vec<_>>() {
        match (source, &mut world.set) {
            (Source::Lamp { part, .. } | Source::Surface { part }, Some(set)) => set.traced_emission[part] = share,
            (Source::Volume { medium, .. }, _) => {
                world.colours[medium].iter_mut().for_each(|own| own.traced_emission = share)
            }
            _ => {}
        }
    }
}

/// For each kind that has any to draw: the light in cd/m², for each pixel of the frame's window.
pub fn draw(world: &World, frame: &Frame) -> Vec<(EmitterKind, Vec<Vec3>)> {
    let quality = frame.settings.quality as usize;
    // The counts follow the whole view, so that a crop has the frame's pixels.
    let wanted = |emitter: Emitter| {
        let pixels = covered_pixels(world, &emitter).filter(|_| emitter.source.traced_share(world) < 1.0)?;
        Some((emitter, (SAMPLES_PER_PIXEL[quality] * pixels).max(emitter.source.least_samples())))
    };
    let emitters: Vec<(Emitter, f32)> = sources::all(world, frame).filter_map(wanted).collect();
    let thinning = (MOST_SAMPLES[quality] / emitters.iter().map(|(_, samples)| samples).sum::<f32>()).min(1.0);
    let areas = TriangleAreas::new(world, emitters.iter().map(|(emitter, _)| emitter.source));

    let of_kind = |kind: EmitterKind| {
        let own = emitters.iter().filter(|(emitter, _)| emitter.source.kind() == kind);
        let batches = own.flat_map(|(emitter, samples)| {
            // The points are even only at a power of two.
            let count = ((0.75 * samples * thinning) as u32).next_power_of_two().max(4);
            (0..count).step_by(BATCH as usize).map(move |first| (emitter, first, count))
        });
        let batches: Vec<_> = batches.collect();
        let mut pixels = vec![Vec3::ZERO; batches.first().map(|_| frame.settings.window.pixels())?];
        for round in batches.chunks(ROUND_BATCHES) {
            let trace =
                |tester: &mut _, &(emitter, first, count)| trace(world, frame, &areas, tester, emitter, first, count);
            let splats: Vec<_> = round.par_iter().map_init(VisibilityTester::default, trace).collect();
            splats.into_iter().flatten().for_each(|(at, light)| splat(world, frame, at, light, &mut pixels));
        }
        Some((kind, pixels))
    };
    [EmitterKind::Lamp, EmitterKind::Surface, EmitterKind::Volume].into_iter().filter_map(of_kind).collect()
}

/// Roughly, with its blur by the lens and the shutter. `None` if it is out of view.
fn covered_pixels(world: &World, emitter: &Emitter) -> Option<f32> {
    let view = &world.view;
    let seen = [-0.5, 0.0, 0.5].map(|time| view.locate(emitter.centre + emitter.travel * time, time));
    let own = seen.into_iter().flatten().next()?;
    let pixel_m = view.pixel_m((own.distance_m - emitter.radius_m).max(0.0));
    let moved = seen.iter().flatten().map(|seen| seen.at.distance(own.at)).fold(0.0, f32::max);
    let reach = 2.0 * emitter.radius_m / pixel_m + own.blur + moved + 2.0;
    let is_in_view = view.is_round() || ((own.at - view.centre()).abs() - reach).cmplt(view.centre()).all();
    let [across, along] =
        [emitter.width_m, 2.0 * emitter.radius_m].map(|side_m| side_m / pixel_m + 2.0 * own.blur + 1.0);
    is_in_view.then(|| (across * (along + moved)).min(4.0 * view.centre().element_product()))
}

/// Of one batch: where each sample lands, and its light in cd/m² summed over the pixels.
fn trace(
    world: &World,
    frame: &Frame,
    areas: &TriangleAreas,
    tester: &mut VisibilityTester,
    emitter: &Emitter,
    first: u32,
    count: u32,
) -> Vec<(Vec2, Vec3)> {
    let weight = (1.0 - emitter.source.traced_share(world)) / count as f32;
    let sample = |index: u32| {
        // Owen-scrambled Sobol points, as a lattice would show as a weave in the blur. A seed has 2¹⁶ of them.
        let unit = |dimension| sobol_burley::sample(index & 0xffff, dimension, index >> 16);
        let (u, lens, time) = ([0, 1].map(unit), [2, 3].map(unit), unit(4) - 0.5);
        let eye = world.view.locate_through_lens(emitter.centre + emitter.travel * time, time, lens)?;
        let point = emitter.sample(world, frame, areas, EmitterQuery { direction: eye.1.direction, time, u, index })?;
        let (origin, seen) = world.view.locate_through_lens(point.position, time, lens)?;
        let light = point.intensity_cd(-seen.direction) * (seen.pixels_per_m2 * weight);
        let ray = VisibilityRay {
            origin,
            direction: seen.direction,
            time,
            limit_m: seen.distance_m * (1.0 - 1e-5) - point.gap_m,
            light,
        };
        (light.sum() > 0.0 && ray.limit_m > 0.0).then_some((seen.at, ray))
    };
    let (places, mut rays): (Vec<Vec2>, Vec<VisibilityRay>) =
        (first..count.min(first + BATCH)).filter_map(sample).unzip();
    let window = frame.settings.window;
    if !places.iter().any(|&at| world.view.wraps() || touches(window, at)) {
        return Vec::new();
    }
    rays.iter_mut()
        .filter(|ray| is_seen_otherwise(world, ray, emitter.source))
        .for_each(|ray| ray.light = Spectrum::ZERO);
    let (mut splats, is_exact) = (Vec::new(), frame.settings.quality == Quality::Reference);
    tester
        .trace(world, &rays, first, is_exact, Receiver::Eye, &mut |ray, light| splats.push((places[ray], light.rgb())));
    splats
}

fn touches(window: Window, at: Vec2) -> bool {
    let within = at - Vec2::new(window.x as f32, window.y as f32);
    within.min_element() > -1.0 && within.x < window.width as f32 + 1.0 && within.y < window.height as f32 + 1.0
}

/// A visibility ray goes through other lamps, and straight through all glass. A camera ray stops at the first. Behind glass
/// that frosts or turns it, it finds emitters for itself.
fn is_seen_otherwise(world: &World, ray: &VisibilityRay, source: Source) -> bool {
    let Some(set) = &world.set else { return false };
    let ray: Ray = set.ray(ray.origin, Vec3::ZERO, ray.direction, ray.time, ray.limit_m);
    let (mut is_met, mut refracting) = (false, Vec::new());
    set.bvh.cast(&ray, Sees::All, &mut |hit, limit_m| {
        let part = &set.bvh.parts[hit.part];
        is_met |= match part.role {
            Role::Lamp(_) => !matches!(source, Source::Lamp { part, .. } if part == hit.part),
            _ if part.showing == Showing::Hidden => false,
            _ if !set.is_clear(hit.part) || part.showing.is_held() => true,
            _ => {
                let SurfaceInteraction { bsdf, passed, .. } = set.interact(&ray, Some(hit), 0.0);
                let is_solid = passed == Spectrum::ZERO && !part.material.is_thin && bsdf.highlight().0 <= CLEAR_ALPHA;
                refracting.extend(is_solid.then_some((hit, bsdf.normal())));
                passed == Spectrum::ZERO && !is_solid
            }
        };
        if is_met { 0.0 } else { limit_m }
    });
    refracting.sort_by(|a, b| a.0.distance_m.total_cmp(&b.0.distance_m));
    // A ray through an edge meets both of its triangles.
    refracting.dedup_by_key(|(hit, _)| hit.distance_m);
    let refracted = refracting.iter().fold(ray.direction, |direction, &(hit, normal)| {
        let is_entering = set.bvh.facet_normal(hit, ray.time).dot(ray.direction) < 0.0;
        let ior = set.bvh.parts[hit.part].material.ior;
        direction.refract(normal, if is_entering { 1.0 / ior } else { ior })
    });
    is_met || refracted.distance(ray.direction) > UNTURNED_RADIANS
}

fn splat(world: &World, frame: &Frame, at: Vec2, light: Vec3, pixels: &mut [Vec3]) {
    let (view, settings, window) = (&world.view, &frame.settings, frame.settings.window);
    let corner = (at - 0.5).floor().as_ivec2();
    for pixel in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| corner.saturating_add(step)) {
        let (centre, x) =
            (pixel.as_vec2() + 0.5, if view.wraps() { pixel.x.rem_euclid(settings.size[0] as i32) } else { pixel.x });
        let (x, y) = ((x as u32).wrapping_sub(window.x), (pixel.y as u32).wrapping_sub(window.y));
        if x < window.width && y < window.height {
            let weight = view.filter_weight(settings.filter, centre, at - centre) * view.area_ratio(at.y, centre.y);
            pixels[y as usize * window.width as usize + x as usize] += light * (weight * view.real_share(centre));
        }
    }
}
