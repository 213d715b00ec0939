//! The surfaces that a pixel's rays meet first, with no regard to the media.

use glam::{Vec2, Vec3};
use welkin_core::math::planet::{self, FAR_M};
use welkin_core::sampling::{Dimension, key};
use welkin_core::simd::{F, Scalar};
use welkin_frame::film::Layer;
use welkin_frame::geometry::Showing;
use welkin_frame::{Frame, Quality, matte};
use welkin_trace::bvh::top_level::{Hit, Ray, Sees};
use welkin_trace::medium::DepthQuery;
use welkin_trace::surfaces::SurfaceInteraction;
use welkin_trace::world::World;

use super::catcher::ShadowCatcher;
use crate::overlay::lattice_point;

/// Of a pixel's rays, so many are shaded.
const SHADED: u32 = 4;

/// A floor that is laid on the ground wins over it, down to this depth. Flatter rays count as having this slope.
const FLOOR_TOLERANCE_M: f32 = 1e-3;
const LEAST_SINE: f32 = 0.01;

/// A ray in tracing space, and where it ends. With no hit, that is on the planet or else at [`FAR_M`].
#[derive(Clone, Copy)]
pub struct FirstHit {
    pub origin: Vec3,
    pub direction: Vec3,
    pub distance_m: f32,
    pub hit: Option<Hit>,
    pub time: f32,
}

impl FirstHit {
    pub fn along(world: &World, origin: Vec3, direction: Vec3, time: f32, is_for_depth: bool) -> Self {
        let ground_m =
            world.ground_distance::<Scalar>([origin.into(), direction.into()], time.into(), is_for_depth).get();
        let mut first = Self { origin, direction, distance_m: ground_m, hit: None, time };
        if let Some(set) = &world.set {
            let ray = set.ray(
                first.origin,
                Vec3::ZERO,
                first.direction,
                time,
                ground_m + FLOOR_TOLERANCE_M / first.direction.y.abs().max(LEAST_SINE),
            );
            set.bvh.cast(&ray, Sees::All, &mut |hit, limit_m| {
                if set.showing(Some(hit)) == Showing::Hidden {
                    return limit_m;
                }
                (first.hit, first.distance_m) = (Some(hit), hit.distance_m);
                hit.distance_m
            });
        }
        first
    }

    /// Through the media in front of it.
    pub fn query(&self, threshold: f32, key: u32) -> DepthQuery {
        let &Self { origin, direction, time, distance_m: limit_m, .. } = self;
        DepthQuery { origin, direction, time, limit_m, threshold, key }
    }
}

/// Means over a pixel, through the shutter and the lens.
#[derive(Default)]
pub struct PixelMeans {
    pub normal: Vec3,
    pub albedo: Vec3,
    pub weathered: [f32; 2],
    /// The share that is held out, and the share of its light that catchers lose, which is negative where they gain.
    pub held: f32,
    pub shade: Vec3,
    /// Ids with their coverage, the largest first.
    pub ranks: [[f32; 2]; matte::RANKS],
}

#[derive(Clone)]
pub struct AovSampler<'a> {
    frame: &'a Frame,
    world: &'a World,
    ids: Vec<f32>,
    /// For each pixel: all, and those that are shaded.
    rays: [u32; 2],
    /// Its own, and those that lightning lights.
    lit_worlds: Vec<&'a World>,
    catcher: ShadowCatcher,
}

impl<'a> AovSampler<'a> {
    pub fn new(frame: &'a Frame, world: &'a World) -> Self {
        let settings = &frame.settings;
        let most = match settings.quality {
            Quality::Draft => 2,
            Quality::Production => 16,
            Quality::Reference => 64,
        };
        let is_shaded =
            [Layer::Normal, Layer::Albedo, Layer::Wetness, Layer::Snow].into_iter().any(|layer| settings.wants(layer));
        let shaded = if is_shaded { SHADED.min(most / 2) } else { 0 };
        let rays = [if settings.wants(Layer::Cryptomatte) || frame.set.has_holdouts() { most } else { shaded }, shaded];
        let ids = frame.set.matte_names().map(|name| f32::from_bits(matte::id(name))).collect();
        Self { frame, world, ids, rays, lit_worlds: vec![world], catcher: ShadowCatcher::default() }
    }

    pub fn with_flashes(mut self, worlds: impl Iterator<Item = &'a World>) -> Self {
        self.lit_worlds.extend(worlds);
        self
    }

    fn first_hit(&self, at: Vec2, time: f32, spot: Option<[F<Scalar>; 2]>) -> FirstHit {
        let (world, view) = (self.world, &self.world.view);
        let mut ray = view.ray::<Scalar>(at.x.into(), at.y.into(), time.into());
        if let Some((lens, spot)) = view.lens.zip(spot) {
            ray = view.thin_lens_ray(lens, ray, spot);
        }
        FirstHit::along(world, ray.0.get(), view.lifted(ray.1).get(), time, spot.is_none())
    }

    /// Through a pinhole, at the frame's own time.
    pub fn central(&self, centre: Vec2) -> FirstHit {
        self.first_hit(centre, 0.0, None)
    }

    /// One of a pixel's rays, which are spread over its filter, the shutter and the lens.
    pub fn spread(&self, centre: Vec2, index: u32) -> FirstHit {
        let settings = &self.frame.settings;
        let name = key([settings.seed, centre.x as u32, centre.y as u32]);
        let point = |dimension| lattice_point(name, index, dimension);
        let offset =
            Vec2::from([Dimension::PixelX, Dimension::PixelY].map(|axis| settings.filter.sample(point(axis)).get()));
        let spot = Some([Dimension::LensRadius, Dimension::LensTurn].map(point));
        self.first_hit(centre + offset, point(Dimension::Time).get() - 0.5, spot)
    }

    fn interaction(&self, first: &FirstHit) -> Option<SurfaceInteraction> {
        let set = self.world.set.as_ref()?;
        let Ray { origin, direction, .. } = set.ray(first.origin, Vec3::ZERO, first.direction, first.time, 0.0);
        Some(set.interact(
            &Ray { origin: origin + direction * first.distance_m, direction, time: first.time, limit_m: 0.0 },
            first.hit,
            0.0,
        ))
    }

    pub fn means(&mut self, centre: Vec2) -> PixelMeans {
        let (world, settings, [rays, shaded], mut means) =
            (self.world, &self.frame.settings, self.rays, PixelMeans::default());
        let (name, mut mattes) =
            (key([settings.seed, centre.x as u32, centre.y as u32]), smallvec::SmallVec::<[[f32; 2]; 8]>::new());
        let (mut caught, mut catchers) = (0.0, smallvec::SmallVec::<[SurfaceInteraction; SHADED as usize]>::new());
        for index in 0..rays {
            let first = self.spread(centre, index);
            if first.distance_m >= FAR_M {
                continue;
            }
            let (set, share) = (world.set.as_ref(), 1.0 / rays as f32);
            let role = set.zip(first.hit).map(|(set, hit)| set.bvh.parts[hit.part].role);
            let id = self.ids[self.frame.set.matte_number(role)];
            match mattes.iter_mut().find(|matte| matte[0] == id) {
                Some(matte) => matte[1] += share,
                None => mattes.push([id, share]),
            }
            let showing = set.map_or(Showing::Shown, |set| set.showing(first.hit));
            means.held += share * f32::from(showing.is_held());
            if showing == Showing::Catcher {
                caught += share;
                catchers.extend((catchers.len() < catchers.inline_size()).then(|| self.interaction(&first)).flatten());
            }
            if index < shaded {
                let level = || {
                    let point_m = world
                        .world_from_tracing
                        .transform_point3((first.origin + first.direction * first.distance_m).as_dvec3());
                    (planet::up(point_m), world.ground_albedo.unwrap_or_default(), [0.0; 2])
                };
                let (normal, albedo, weathered) = self
                    .interaction(&first)
                    .map_or_else(level, |at| (at.bsdf.normal(), at.bsdf.albedo(), at.weathered));
                means.normal += normal / shaded as f32;
                means.albedo += albedo.filter_rgb().max(Vec3::ZERO) / shaded as f32;
                means.weathered = [0, 1].map(|kind| means.weathered[kind] + weathered[kind] / shaded as f32);
            }
        }
        if caught > 0.0 {
            means.shade = (1.0 - self.catcher.light_left(&self.lit_worlds, &catchers, name, rays)) * caught;
        }
        mattes.sort_by(|a, b| b[1].total_cmp(&a[1]));
        means.ranks.iter_mut().zip(mattes).for_each(|(rank, matte)| *rank = matte);
        means
    }
}
