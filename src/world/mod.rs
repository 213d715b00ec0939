//! A frame made ready for either back end to trace: its bakes, and everything in tracing space.

mod gobo;
pub mod lights;
pub mod media;
pub mod meter;
pub mod moments;
pub mod passes;
mod populate;
pub mod progress;
pub mod set;
pub mod shadow;
pub mod sight;

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use self::gobo::Shutters;
use self::lights::{Lights, Stand};
use self::media::Medium;
use self::set::Surfaces;
use crate::atmosphere::{Air, Amounts, Refraction, TOP_M};
use crate::bake::Store;
use crate::bake::optics::{FOLDS, Optics};
use crate::bake::skylight::Skylight;
use crate::bake::sunlight::Sunlight;
use crate::bake::voxels::Voxels;
use crate::camera::View;
use crate::color::Spectrum;
use crate::film::Light;
use crate::frame::Frame;
use crate::math::planet::{self, Chord, FAR_M, RADIUS_M, altitude_m};
use crate::precipitation::Form;
use crate::precipitation::lattice::Reach;
use crate::sampling::phase::{Phase, PhaseTables, henyey_greenstein, rayleigh};
use crate::simd::{F, M, Scalar, Simd, U, V3};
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

/// The specks of one form of precipitation.
pub struct Fall {
    pub form: Form,
    /// Of a vertex on one.
    pub kind: u32,
    /// The medium that carries on where they end, and where that is. `None` if there are only drips.
    pub lattice: Option<(usize, Reach)>,
}

pub struct Sky {
    pub air: Air,
    pub sunlight: Arc<Sunlight>,
    pub skylight: Arc<Skylight>,
    pub ground_m: f32,
}

impl Sky {
    /// The place in the sunlight table of a ray to space. From above the air, it is where the ray enters.
    #[inline(always)]
    pub fn place<S: Simd>(&self, origin: V3<S>, direction: V3<S>) -> [F<S>; 2] {
        let enter = Chord::new(origin, direction).crossings(TOP_M).0;
        let origin = origin + direction * enter.max(0.0).when(enter.lt(FAR_M), 0.0);
        let altitude = planet::altitude(origin);
        let mu = planet::from_centre(origin).dot(direction) / (altitude + RADIUS_M);
        self.sunlight.place(altitude, mu.when(enter.lt(FAR_M), 1.0))
    }

    /// No band's extinction is higher anywhere.
    pub fn most_per_m(&self) -> f32 {
        let densest = Amounts::<Scalar>::at((self.ground_m - 10.0).into()).0.map(F::get);
        self.air.extinction([densest[0], densest[1], 1.0]).0.into_iter().fold(0.0, f32::max)
    }

    /// Along a ray to space. The planet is left to the caller.
    pub fn transmittance(&self, origin: Vec3, direction: Vec3) -> Spectrum {
        let [x, y] = self.place::<Scalar>(origin.into(), direction.into());
        self.sunlight.read(x.get(), y.get())
    }
}

pub struct World {
    pub view: View,
    pub lights: Lights,
    pub refraction: Refraction,
    /// Across the sun's beam.
    pub shutters: Option<Shutters>,
    pub sky: Option<Sky>,
    /// The part of the environment that camera rays find for themselves. The rest is in the backdrop.
    pub uniform: Spectrum,
    /// Multiplies the sky's light on clouds and ground.
    pub sky_light: Spectrum,
    /// Air with no ground lies on a black planet.
    pub ground_albedo: Option<Spectrum>,
    pub ground_m: f32,
    /// With one, the ground is one of its surfaces.
    pub set: Option<Surfaces>,
    pub media: Vec<Medium>,
    /// For each: its place among the frame's clouds, fog, volumes and precipitation.
    pub sources: Vec<usize>,
    /// The one kernel for the instruction set, so that its callers are compiled only once.
    pub crossings: media::Crossings,
    /// Which of them are precipitation.
    pub showers: Range<usize>,
    pub falls: Vec<Fall>,
    /// Whether surfaces and volumes glow.
    pub emits: bool,
    /// No medium or part of the set reaches above this altitude.
    pub ceiling_m: f32,
    /// Both are indexed by kind × `FOLDS` + fold.
    pub phases: PhaseTables,
    pub albedos: Vec<f32>,
    /// For each medium: its phase function for sunlight that the first fold let through although it scattered, and
    /// its true extinction over that fold's.
    pub spread_phases: PhaseTables,
    pub unfolding: Vec<f32>,
    /// For each medium, and then for each fall. Most have no look: they are grey and dark.
    pub optics: Vec<Arc<Optics>>,
    pub looks: Vec<Option<Look>>,
    pub owners: Vec<u32>,
    /// The kind of the first medium that scatters so sharply forward that exact paths should branch toward the sun.
    pub peaked: Option<u32>,
    pub world_from_tracing: DAffine3,
}

impl World {
    pub fn new<S: Simd>(frame: &Frame, store: &mut Store) -> Self {
        store.start_frame();
        store.keep_only::<Voxels>(frame.volumes.iter().filter_map(Volume::grid).map(|placed| &placed.grid));
        Self::lit_by::<S>(frame, Light::STEADY, store)
    }

    /// With no other light. Lightning is added afterwards, as it needs the exposure.
    pub fn lit_by<S: Simd>(frame: &Frame, shining: &[Light], store: &mut Store) -> Self {
        Self::within::<S>(frame, shining, None, store)
    }

    /// With a sight, its clouds are right only along those lines.
    #[inline(never)]
    fn within<S: Simd>(frame: &Frame, shining: &[Light], sight: Option<&sight::Sight>, store: &mut Store) -> Self {
        let camera_m = frame.camera.poses[1].position_m;
        let world_from_tracing = planet::world_from_tracing(camera_m);
        let tracing_from_world = world_from_tracing.inverse();
        // In steps, so that a moving camera does not bake the sky again for every frame.
        let below_camera = ((altitude_m(camera_m) - 1.0) / 500.0).floor().clamp(-10.0, 0.0) * 500.0;
        let ground_m = frame.ground.as_ref().map_or(below_camera, |ground| ground.altitude_m) as f32;
        let albedo = frame.ground.as_ref().map_or([0.0; 3], |ground| frame.set.mean_albedo(ground.albedo));
        let sky = frame.atmosphere.as_ref().map(|atmosphere| {
            let air = Air::new(atmosphere);
            let sunlight = store.get(&(atmosphere, ground_m), || Sunlight::new::<S>(&air, ground_m));
            let solve = || Skylight::new::<S>(&air, &sunlight, ground_m, Spectrum::reflectance(albedo));
            Sky { skylight: store.get(&(atmosphere, ground_m, albedo), solve), air, sunlight, ground_m }
        });
        let shutters = frame.sun.as_ref().filter(|_| shining.contains(&Light::Sun)).and_then(|sun| {
            let gobo = sun.pattern.as_ref()?;
            Some(Shutters::new(gobo, sun.direction, populate::noise(store), &world_from_tracing))
        });
        let planet_m = (frame.ground.is_some() || sky.is_some()).then_some(ground_m);
        let altitude_m = altitude_m(camera_m) as f32;
        let refraction =
            Refraction::new(frame.atmosphere.as_ref().map_or(0.0, |air| air.refraction), altitude_m, ground_m);
        let stand = Stand { sky: sky.as_ref(), planet_m, altitude_m, refraction, tracing_from_world, shining };
        let view = View::new(&frame.camera, frame.settings.size, &tracing_from_world);
        let set = Surfaces::new::<S>(frame, &world_from_tracing, &view, store);
        let mut world = Self {
            lights: Lights::new(frame, &stand, store),
            refraction,
            shutters,
            view,
            sky_light: Spectrum::filter(frame.sky_light),
            uniform: Spectrum::light(Vec3::splat(frame.environment.uniform_cd_m2))
                * f32::from(shining.contains(&Light::Sky)),
            ground_albedo: planet_m.map(|_| Spectrum::reflectance(albedo)),
            sky,
            ground_m,
            media: Vec::new(),
            sources: Vec::new(),
            crossings: media::crossings::<S>,
            showers: 0..0,
            falls: Vec::new(),
            emits: shining.contains(&Light::Emission),
            ceiling_m: set.as_ref().map_or(ground_m, |set| set.top_m.max(ground_m)),
            set,
            phases: PhaseTables::default(),
            spread_phases: PhaseTables::default(),
            unfolding: Vec::new(),
            optics: Vec::new(),
            looks: Vec::new(),
            owners: Vec::new(),
            peaked: None,
            albedos: vec![1.0; kind::MEDIUM as usize * FOLDS],
            world_from_tracing,
        };
        let aerosol_g = frame.atmosphere.as_ref().map_or(0.0, |atmosphere| atmosphere.aerosol_g).into();
        let (gas, aerosol) = (Phase::new(rayleigh), Phase::new(|cos| henyey_greenstein(aerosol_g, cos)));
        for slot in 0..kind::MEDIUM * FOLDS as u32 {
            world.phases.push(if slot / FOLDS as u32 == kind::AEROSOL { &aerosol } else { &gas });
        }
        let (mut shedders, mut source) = (Vec::new(), 0..);
        let mut added =
            |world: &mut Self| world.sources.resize(world.media.len(), source.next().expect("it has no end"));
        for layer in &frame.clouds {
            shedders.extend(world.add_layer::<S>(layer, sight, store));
            added(&mut world);
        }
        for fog in &frame.fog {
            world.add_fog::<S>(fog, &frame.set, store);
            added(&mut world);
        }
        for volume in &frame.volumes {
            world.add_volume(volume, store);
            added(&mut world);
        }
        world.add_precipitation::<S>(frame, shedders, store);
        added(&mut world);
        world
    }

    /// The vertices around which the scattered light is as smooth as in clear air.
    #[inline(always)]
    pub fn is_airy<S: Simd>(&self, kinds: U<S>) -> M<S> {
        let mut is_airy = kinds.eq(kind::RAYLEIGH) | kinds.eq(kind::AEROSOL);
        for number in self.showers.clone() {
            is_airy = is_airy | kinds.eq(kind::MEDIUM + number as u32);
        }
        is_airy
    }

    pub fn is_shower(&self, kind: u32) -> bool {
        self.showers.contains(&(kind.wrapping_sub(kind::MEDIUM) as usize))
    }

    /// The factor on the sun's beam at the camera.
    pub fn sun_pattern(&self) -> f32 {
        self.shutters.as_ref().map_or(1.0, |shutters| shutters.at::<Scalar>(self.view.position().into()).get())
    }

    /// Whether the sky's tables hold all the light that the air and the ground receive.
    pub fn is_clear(&self) -> bool {
        let is_tabulated = self.lights.ambient.as_ref().is_none_or(|ambient| ambient.is_tabulated);
        self.set.as_ref().is_none_or(|set| set.scenery.parts.is_empty())
            && self.media.is_empty()
            && self.lights.towns.is_empty()
            && self.lights.sparks.is_none()
            && is_tabulated
    }
}
