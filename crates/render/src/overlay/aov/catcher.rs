//! Shadow catchers: how a plate's surface is changed by the clouds and the objects that were not there when it was shot. Its
//! light is found twice, with and without those, from the same samples.

use std::f32::consts::PI;

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::FAR_M;
use welkin_core::sampling::{Dimension, Random, key};
use welkin_core::simd::{M, Scalar, V3};
use welkin_frame::geometry::Showing;
use welkin_trace::bvh::top_level::{Hit, Ray, Sees};
use welkin_trace::light::{Highlight, LocalSamples, LocalVertex, Regularisation};
use welkin_trace::medium::{DepthQuery, DepthTracer};
use welkin_trace::shadow::Receiver;
use welkin_trace::surfaces::{SurfaceInteraction, Surfaces};
use welkin_trace::world::World;

use crate::overlay::backdrop::{VisibilityRay, VisibilityTester, toward};
use crate::overlay::lattice_point;

/// The plate has no shadows of these, and no light from them.
const ADDED: &[Showing] = &[Showing::Shown, Showing::Hidden];
/// What rays pass through: in the plate, and in the shot.
const IGNORED: [&[Showing]; 2] = [ADDED, &[]];
/// Toward the sky, for each ray toward a light.
const SKY_RAYS: u32 = 4;
/// Where a plate is nearly black, more would only bring out its grain.
const MOST_GAIN: f32 = 4.0;
/// A fainter lamp or flash plays Russian roulette, and a ray with less left of it has been stopped.
const LEAST_LUX: f32 = 1e-12;
const OPAQUE: f32 = 1e-4;

/// In the plate, and in the shot.
type Both = [Spectrum; 2];

/// A point whose direct light counts: on the catcher, or on something that bounces light to it.
struct LitPoint {
    position: Vec3,
    normal: Vec3,
    weights: Both,
}

#[derive(Default)]
pub struct ShadowCatcher {
    tester: VisibilityTester,
    tracer: DepthTracer,
    samples: LocalSamples,
}

/// It holds only working memory.
impl Clone for ShadowCatcher {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ShadowCatcher {
    /// The light on some points of a pixel, over that in the plate. The first world is the frame's, and any others have lightning.
    pub fn light_left(&mut self, worlds: &[&World], interactions: &[SurfaceInteraction], name: u32, rays: u32) -> Vec3 {
        let Some(set) = &worlds[0].set else { return Vec3::ONE };
        let own = |at: &SurfaceInteraction| LitPoint {
            position: at.exits[0],
            normal: at.geometric_normal,
            weights: [Spectrum::ONE / rays as f32; 2],
        };
        let mut points: Vec<LitPoint> = interactions.iter().cycle().take(rays as usize).map(own).collect();
        let mut lux = gather(worlds[0], set, &mut points, name);
        self.add_discs(worlds[0], set, &points, name, &mut lux);
        worlds.iter().for_each(|world| self.add_local_lights(world, set, &points, name, &mut lux));
        ((lux[1].rgb() + 1e-20) / (lux[0].rgb() + 1e-20)).max(Vec3::ZERO).min(Vec3::splat(MOST_GAIN))
    }

    /// The sun and the moon. Only the shot has clouds before them.
    fn add_discs(&mut self, world: &World, set: &Surfaces, points: &[LitPoint], name: u32, lux: &mut Both) {
        let mut rays = Vec::new();
        for disc in &world.lights.distant {
            for (index, point) in (name % 64 * 16..).zip(points) {
                let (origin, direction) = (set.traced(point.position).0, toward(disc, index));
                let ray = Ray::new(point.position, set.from_tracing * direction);
                let light = disc.tint * (disc.illuminance_lux * point.normal.dot(ray.direction).max(0.0));
                if light == Spectrum::ZERO || direction.y <= 0.0 && world.ground_albedo.is_some() {
                    continue;
                }
                if point.weights[0] != Spectrum::ZERO {
                    let air = world.sky.as_ref().map_or(Spectrum::ONE, |sky| sky.transmittance(origin, direction));
                    lux[0] += light * point.weights[0] * air * set.transmittance(&ray, ADDED);
                }
                rays.push(VisibilityRay {
                    origin,
                    direction,
                    time: 0.0,
                    limit_m: FAR_M,
                    light: light * point.weights[1],
                });
            }
        }
        self.tester.trace(world, &rays, name, false, Receiver::Other, &mut |_, light| lux[1] += light);
    }

    /// Lamps, or lightning. The media dim them in the plate too, as a flash is mostly inside its cloud.
    fn add_local_lights(&mut self, world: &World, set: &Surfaces, points: &[LitPoint], name: u32, lux: &mut Both) {
        let Some(lights) = world.lights.local() else { return };
        self.samples.resize(points.len());
        for (index, point) in (0_u32..).zip(points) {
            let normal = V3::<Scalar>::from(point.normal);
            let vertex = LocalVertex {
                live: M::within(0, 1),
                position: set.traced(point.position).0.into(),
                highlight: Highlight { view: normal, normal, width2: 1.0.into(), strength: 0.0.into() },
                u: lattice_point(name, index, Dimension::Pane),
                random: Random::keyed([name, index]),
                regularisation: (Regularisation::None as u32).into(),
                least_distance_m: 0.0.into(),
            };
            self.samples.set_vertex(index as usize, vertex);
        }
        lights.sample_li(world.level, &mut self.samples, LEAST_LUX);

        let (mut queries, mut arrivals) = (Vec::new(), Vec::<Both>::new());
        for (index, point) in points.iter().enumerate() {
            let (light, sample, _) = self.samples.sample::<Scalar>(index);
            let (origin, direction, limit_m) =
                (set.traced(point.position).0, sample.direction.get(), sample.distance_m.get());
            let ray = Ray { limit_m, ..Ray::new(point.position, set.from_tracing * direction) };
            let own_lux = sample.lux.get() * point.normal.dot(ray.direction);
            if own_lux > 0.0 {
                let light = world.lights.local_spectra[light.get() as usize] * own_lux;
                arrivals.push([0, 1].map(|side| light * point.weights[side] * set.transmittance(&ray, IGNORED[side])));
                let key = key([name, index as u32]);
                queries.push(DepthQuery { origin, direction, time: 0.0, limit_m, threshold: OPAQUE, key });
            }
        }
        self.tracer.march(world.level, &world.media, &queries, |_, ray, _, left| {
            arrivals[ray] = arrivals[ray].map(|light| light * left);
        });
        arrivals.iter().for_each(|light| *lux = [0, 1].map(|side| lux[side] + light[side]));
    }
}

/// Sends rays around the catcher's points. Returns the light of a clear sky and of what glows, and adds the points that they meet.
fn gather(world: &World, set: &Surfaces, points: &mut Vec<LitPoint>, name: u32) -> Both {
    let mut sky_lux = world.lights.ambient.as_ref().map_or(Spectrum::ZERO, |ambient| ambient.irradiance);
    for (sky, disc) in world.sky.iter().flat_map(|sky| world.lights.distant.iter().map(move |disc| (sky, disc))) {
        sky_lux += sky.skylight.irradiance(disc.direction.y) * disc.tint * disc.illuminance_lux;
    }
    let (own, mut lux) = (points.len(), [Spectrum::ZERO; 2]);
    let share = 1.0 / (SKY_RAYS as usize * own) as f32;
    for index in 0..SKY_RAYS * own as u32 {
        let LitPoint { position, normal, .. } = points[index as usize % own];
        let [u, turn] = [Dimension::Flight, Dimension::AirDistance].map(|axis| lattice_point(name, index, axis));
        let ray = Ray::new(position, V3::from(normal).deflected(u.sqrt(), (1.0 - u).sqrt(), turn).get());
        let Some(nearest) = first_hit(set, &ray, &[]) else {
            lux = lux.map(|lux| lux + sky_lux * share);
            continue;
        };
        let is_added = ADDED.contains(&set.showing(Some(nearest)));
        let in_plate = if is_added { first_hit(set, &ray, ADDED).map(|hit| (hit, [share, 0.0])) } else { None };
        lux = [0, 1].map(|side| lux[side] + sky_lux * share * set.transmittance(&ray, IGNORED[side]));
        for (hit, shares) in in_plate.into_iter().chain([(nearest, [if is_added { 0.0 } else { share }, share])]) {
            let at = set.interact(&ray, Some(hit), 0.0);
            let weights = shares.map(|share| at.bsdf.albedo() * (share * at.opacity));
            // As if it stood in the open.
            let skylight = sky_lux * (0.5 + 0.5 * at.geometric_normal.dot(set.from_tracing * Vec3::Y));
            lux = [0, 1].map(|side| lux[side] + skylight * weights[side] + at.emission * (PI * shares[side]));
            points.push(LitPoint { position: at.exits[0], normal: at.geometric_normal, weights });
        }
    }
    lux
}

fn first_hit(set: &Surfaces, ray: &Ray, ignored: &[Showing]) -> Option<Hit> {
    let mut nearest = None;
    set.bvh.cast(ray, Sees::AllButLamps, &mut |hit, limit_m| {
        if ignored.contains(&set.showing(Some(hit))) { limit_m } else { nearest.insert(hit).distance_m }
    });
    nearest
}
