//! A frame made ready to trace: its bakes, and everything in tracing space.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::media::{Body, BoxVolume, FOLDS, GridVolume, Layer, Medium};
use crate::atmosphere::Air;
use crate::bake::Store;
use crate::bake::cloud_field::CloudField;
use crate::bake::skylight::Skylight;
use crate::bake::sunlight::Sunlight;
use crate::bake::voxels::Voxels;
use crate::camera::View;
use crate::cloud::{CloudLayer, Genus, cumulus, droplets};
use crate::color::Spectrum;
use crate::frame::Frame;
use crate::light::Disc;
use crate::math::{PLANET_RADIUS_M, planet};
use crate::noise::Billows;
use crate::sampling::phase::{Phase, PhaseTables, henyey_greenstein, rayleigh};
use crate::simd::Simd;
use crate::volume::{Shape, Volume};

/// What a path meets at a vertex. Media are numbered from `MEDIUM`.
pub mod kind {
    pub const NOTHING: u32 = 0;
    pub const GROUND: u32 = 1;
    pub const RAYLEIGH: u32 = 2;
    pub const AEROSOL: u32 = 3;
    pub const MEDIUM: u32 = 4;
}

/// The phase function's ceiling after the first and the second fold, in 1/sr.
const FOLD_CAPS: [f64; FOLDS - 1] = [0.9, 0.08];

/// Below this, which is Henyey-Greenstein's at a g of 0.9, branches cost more time than they save.
const SHARP_PEAK_PER_SR: f64 = 15.0;

pub struct Sky {
    pub air: Air,
    pub sunlight: Arc<Sunlight>,
    pub skylight: Arc<Skylight>,
}

pub struct World {
    pub view: View,
    pub sun: Option<Disc>,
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
    /// Whether any medium scatters so sharply forward that exact paths should branch toward the sun.
    pub has_sharp_peak: bool,
    world_from_tracing: DAffine3,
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
        let mut world = Self {
            view: View::new(&frame.camera, frame.settings.size, &tracing_from_world),
            sun: frame.sun.as_ref().map(|sun| Disc::new(sun, &tracing_from_world)),
            environment: Spectrum::light(Vec3::splat(frame.environment_cd_m2)),
            ground_albedo: (frame.ground.is_some() || sky.is_some()).then(|| Spectrum::reflectance(albedo)),
            sky,
            ground_m,
            media: Vec::new(),
            ceiling_m: ground_m,
            phases: PhaseTables::default(),
            spread_phases: PhaseTables::default(),
            unfolding: Vec::new(),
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
        frame.volumes.iter().for_each(|volume| world.add_volume(volume, store));
        world
    }

    fn add_layer<S: Simd>(&mut self, layer: &CloudLayer, store: &mut Store) {
        let &CloudLayer { genus: Genus::Cumulus, coverage, thickness_m, seed, evolution_s, .. } = layer;
        let field = cumulus::Field { coverage, thickness_m, seed, evolution_s };
        let baked = store.get(&field, || CloudField::new::<S>(&field));
        let body = Layer::new(layer, baked, store.get(&(), Billows::new), &self.world_from_tracing);
        self.ceiling_m = self.ceiling_m.max(body.top_m);
        let extinction_per_m = cumulus::EXTINCTION_PER_M * layer.density;
        self.add(Body::Layer(Box::new(body)), layer.drift_m, 60.0, extinction_per_m, 1.0, &droplets::phase());
    }

    fn add_volume(&mut self, volume: &Volume, store: &mut Store) {
        let (body, peak, feature_m, world_from_cube) = match &volume.shape {
            &Shape::Box { min_m, max_m } => {
                let body = Body::Box(BoxVolume::new(min_m, max_m, &self.world_from_tracing));
                let feature_m = (max_m - min_m).min_element() as f32 / 4.0;
                (body, 1.0, feature_m, DAffine3::from_translation(min_m) * DAffine3::from_scale(max_m - min_m))
            }
            Shape::Grid(placed) => {
                let voxels = store.get(&placed.grid, || Voxels::new(&placed.grid));
                let body = GridVolume::new(placed, voxels, &self.world_from_tracing);
                let feature_m = 4.0 * body.cell_m;
                (Body::Grid(body), placed.grid.peak(), feature_m, placed.world_from_cube())
            }
        };
        for corner in (0..8).map(|i| DVec3::new((i & 1).into(), (i >> 1 & 1).into(), (i >> 2).into())) {
            self.ceiling_m = self.ceiling_m.max(altitude_m(world_from_cube.transform_point3(corner)) as f32);
        }
        let phase = Phase::new(|cos| henyey_greenstein(volume.g.into(), cos));
        let drift_m = volume.grid().map_or(DVec3::ZERO, |placed| placed.position_m);
        self.add(body, drift_m, feature_m, volume.extinction_per_m * peak, volume.albedo, &phase);
    }

    fn add(&mut self, body: Body, drift_m: DVec3, feature_m: f32, extinction_per_m: f32, albedo: f32, phase: &Phase) {
        if extinction_per_m < 1e-12 {
            return;
        }
        self.has_sharp_peak |= phase.peak_per_sr() > SHARP_PEAK_PER_SR;
        let folds = [(phase.clone(), 1.0), phase.truncated(FOLD_CAPS[0]), phase.truncated(FOLD_CAPS[1])];
        let extinction_per_m = folds.map(|(phase, kept)| {
            let extinction = albedo * kept + (1.0 - albedo);
            self.phases.push(&phase);
            self.albedos.push(albedo * kept / extinction);
            extinction * extinction_per_m
        });
        self.spread_phases.push(&phase.after_peak(FOLD_CAPS[0]));
        self.unfolding.push(extinction_per_m[0] / extinction_per_m[1]);
        let anchor_m = (self.world_from_tracing.translation - drift_m) % f64::from(1 << 17);
        self.media.push(Medium { body, extinction_per_m, feature_m, anchor_m: anchor_m.as_vec3() });
    }

    /// Whether the sky's tables hold all the light that the air and the ground receive.
    pub fn is_clear(&self) -> bool {
        self.media.is_empty() && (self.sky.is_none() || self.environment == Spectrum::ZERO)
    }
}

fn altitude_m(world_m: DVec3) -> f64 {
    (world_m + DVec3::Y * PLANET_RADIUS_M).length() - PLANET_RADIUS_M
}
