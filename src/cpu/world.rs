//! A frame made ready to trace: its bakes, and everything in tracing space.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::gobo::Shutters;
use super::media::Medium;
use crate::atmosphere::Air;
use crate::bake::Store;
use crate::bake::optics::{FOLDS, Optics};
use crate::bake::skylight::Skylight;
use crate::bake::sunlight::Sunlight;
use crate::bake::voxels::Voxels;
use crate::camera::View;
use crate::color::Spectrum;
use crate::frame::Frame;
use crate::light::Disc;
use crate::math::{PLANET_RADIUS_M, planet};
use crate::sampling::phase::{Phase, PhaseTables, henyey_greenstein, rayleigh};
use crate::simd::Simd;
use crate::volume::Volume;

/// What a path meets at a vertex. Media are numbered from `MEDIUM`.
pub mod kind {
    use crate::simd::{M, Simd, U};

    pub const NOTHING: u32 = 0;
    pub const GROUND: u32 = 1;
    pub const RAYLEIGH: u32 = 2;
    pub const AEROSOL: u32 = 3;
    pub const MEDIUM: u32 = 4;

    #[inline(always)]
    pub fn is_medium<S: Simd>(kinds: U<S>) -> M<S> {
        kinds.float().gt(MEDIUM as f32 - 0.5)
    }

    /// Each vertex's place among the media. It is past their end if the vertex is in none.
    #[inline(always)]
    pub fn medium<S: Simd>(kinds: U<S>) -> U<S> {
        kinds + MEDIUM.wrapping_neg()
    }
}

/// A medium's colours. Those in arrays are for each fold.
pub struct Look {
    /// For what the camera sees of it.
    pub tint: Spectrum,
    /// Each band's albedo over the highest.
    pub hues: [Spectrum; FOLDS],
    /// What a collision finds, in cd/m².
    pub emissions: [Spectrum; FOLDS],
}

pub struct Sky {
    pub air: Air,
    pub sunlight: Arc<Sunlight>,
    pub skylight: Arc<Skylight>,
}

pub struct World {
    pub view: View,
    pub sun: Option<Disc>,
    pub shutters: Option<Shutters>,
    pub sky: Option<Sky>,
    pub environment: Spectrum,
    /// Air with no ground lies on a black planet.
    pub ground_albedo: Option<Spectrum>,
    pub ground_m: f32,
    pub media: Vec<Medium>,
    /// No medium reaches above this altitude.
    pub ceiling_m: f32,
    /// Both are indexed by kind × `FOLDS` + fold.
    pub phases: PhaseTables,
    pub albedos: Vec<f32>,
    /// For each medium: its phase function for sunlight that the first fold let through although it scattered, and
    /// its true extinction over that fold's.
    pub spread_phases: PhaseTables,
    pub unfolding: Vec<f32>,
    /// For each medium. Most have no look: they are grey and dark.
    pub optics: Vec<Arc<Optics>>,
    pub looks: Vec<Option<Look>>,
    pub owners: Vec<u32>,
    /// Whether any medium scatters so sharply forward that exact paths should branch toward the sun.
    pub has_sharp_peak: bool,
    pub world_from_tracing: DAffine3,
}

impl World {
    pub fn new<S: Simd>(frame: &Frame, store: &mut Store) -> Self {
        store.start_frame();
        store.keep_only::<Voxels>(frame.volumes.iter().filter_map(Volume::grid).map(|placed| &placed.grid));
        let camera_m = frame.camera.poses[1].position_m;
        let world_from_tracing = planet::world_from_tracing(camera_m);
        let tracing_from_world = world_from_tracing.inverse();
        // In steps, so that a moving camera does not bake the sky again for every frame.
        let below_camera = ((altitude_m(camera_m) - 1.0) / 500.0).floor().clamp(-10.0, 0.0) * 500.0;
        let ground_m = frame.ground.as_ref().map_or(below_camera, |ground| ground.altitude_m) as f32;
        let albedo = frame.ground.as_ref().map_or([0.0; 3], |ground| ground.albedo);
        let sky = frame.atmosphere.as_ref().map(|atmosphere| {
            let air = Air::new(atmosphere);
            let sunlight = store.get(&(atmosphere, ground_m), || Sunlight::new::<S>(&air, ground_m));
            let solve = || Skylight::new::<S>(&air, &sunlight, ground_m, Spectrum::reflectance(albedo));
            Sky { skylight: store.get(&(atmosphere, ground_m, albedo), solve), air, sunlight }
        });
        let shutters = frame.sun.as_ref().and_then(|sun| {
            let gobo = sun.pattern.as_ref()?;
            Some(Shutters::new(gobo, sun.direction, super::populate::noise(store), &world_from_tracing))
        });
        let mut world = Self {
            shutters,
            view: View::new(&frame.camera, frame.settings.size, &tracing_from_world),
            sun: frame.sun.as_ref().map(|sun| Disc::new(sun, &tracing_from_world)),
            environment: Spectrum::light(Vec3::splat(frame.environment.uniform_cd_m2)),
            ground_albedo: (frame.ground.is_some() || sky.is_some()).then(|| Spectrum::reflectance(albedo)),
            sky,
            ground_m,
            media: Vec::new(),
            ceiling_m: ground_m,
            phases: PhaseTables::default(),
            spread_phases: PhaseTables::default(),
            unfolding: Vec::new(),
            optics: Vec::new(),
            looks: Vec::new(),
            owners: Vec::new(),
            has_sharp_peak: false,
            albedos: vec![1.0; kind::MEDIUM as usize * FOLDS],
            world_from_tracing,
        };
        let aerosol_g = frame.atmosphere.as_ref().map_or(0.0, |atmosphere| atmosphere.aerosol_g).into();
        let (gas, aerosol) = (Phase::new(rayleigh), Phase::new(|cos| henyey_greenstein(aerosol_g, cos)));
        for slot in 0..kind::MEDIUM * FOLDS as u32 {
            world.phases.push(if slot / FOLDS as u32 == kind::AEROSOL { &aerosol } else { &gas });
        }
        frame.clouds.iter().for_each(|layer| world.add_layer::<S>(layer, store));
        frame.fog.iter().for_each(|fog| world.add_fog(fog, store));
        frame.volumes.iter().for_each(|volume| world.add_volume(volume, store));
        world
    }

    /// Whether the sky's tables hold all the light that the air and the ground receive.
    pub fn is_clear(&self) -> bool {
        self.media.is_empty() && (self.sky.is_none() || self.environment == Spectrum::ZERO)
    }
}

pub fn altitude_m(world_m: DVec3) -> f64 {
    (world_m + DVec3::Y * PLANET_RADIUS_M).length() - PLANET_RADIUS_M
}
