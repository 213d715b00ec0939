//! A frame made ready for either back end to trace.

use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;
use welkin_core::bake::Store;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::{self, Chord, FAR_M, altitude_m};
use welkin_core::nan::NanCount;
use welkin_core::simd::{F, Level, M, Scalar, Simd, U, V3};
use welkin_frame::Frame;
use welkin_frame::precipitation::PrecipitationForm;
use welkin_frame::precipitation::lattice::Reach;
use welkin_optics::atmosphere::Refraction;
use welkin_optics::camera::View;
use welkin_optics::phase::delta_m::{DeltaM, TRUNCATIONS};
use welkin_optics::phase::{Phase, PhaseTables, henyey_greenstein, rayleigh};

use crate::gobo::GoboTexture;
use crate::kind;
use crate::light::Lights;
use crate::medium::{Integration, Medium, MediumColour, MediumInstance, MediumProperties};
use crate::sky::Sky;
use crate::surfaces::Surfaces;

/// Below this, which is Henyey-Greenstein's peak at a g of 0.9, path splitting costs more time than it saves.
const SHARP_PEAK_PER_SR: f64 = 15.0;

/// A thinner medium is left out.
const LEAST_MAJORANT_PER_M: f32 = 1e-12;

/// A drift is taken modulo this, which keeps it precise in f32 and is a whole number of any cache's cells.
const ANCHOR_PERIOD_M: f64 = (1 << 17) as f64;

/// With no ground, the air's floor sinks below the camera in these steps, so that a moving camera does not bake the sky
/// again for every frame.
const FLOOR_STEP_M: f64 = 500.0;
const MOST_FLOOR_STEPS: f64 = 10.0;

/// The particles of one form of precipitation that are drawn singly.
pub struct NearPrecipitation {
    pub form: PrecipitationForm,
    /// Of a vertex on one.
    pub kind: u32,
    /// The medium that carries on where they end, and where that is. `None` if there are only drips.
    pub lattice: Option<(usize, Reach)>,
}

pub struct World {
    /// The instruction set that its kernels run on.
    pub level: Level,
    pub nans: NanCount,
    pub world_from_tracing: DAffine3,
    pub view: View,
    pub refraction: Refraction,
    pub sky: Option<Sky>,
    /// Air with no ground lies on a black planet.
    pub ground_albedo: Option<Spectrum>,
    pub ground_m: f32,
    /// With one, the ground is one of its surfaces.
    pub set: Option<Surfaces>,
    /// No medium or part of the set reaches above this altitude.
    pub ceiling_m: f32,

    pub lights: Lights,
    /// Across the first light's beam.
    pub gobo: Option<GoboTexture>,
    /// The part of the environment that camera rays find for themselves. The rest is in the backdrop.
    pub uniform: Spectrum,
    /// Multiplies the sky's light on clouds and ground.
    pub sky_light: Spectrum,
    /// Whether surfaces and volumes glow.
    pub emits: bool,

    pub media: Vec<MediumInstance>,
    /// For each: its place among the frame's clouds, fog, volumes and precipitation.
    pub sources: Vec<usize>,
    /// Which of them are precipitation.
    pub showers: Range<usize>,
    pub near_precipitation: Vec<NearPrecipitation>,

    /// Both are indexed by kind × `TRUNCATIONS` + truncation.
    pub phases: PhaseTables,
    pub albedos: Vec<f32>,
    /// These are for each medium, and then for each kind of near precipitation.
    pub delta_m: Vec<Arc<DeltaM>>,
    /// For light that the first truncation let through although it scattered.
    pub spread_phases: PhaseTables,
    /// The true extinction over the first truncation's.
    pub extinction_ratios: Vec<f32>,
    /// Its scattering coefficient after the first truncation, over that after the second.
    pub scattering_ratios: Vec<f32>,
    pub colours: Vec<Option<MediumColour>>,
    pub owners: Vec<u32>,
    /// The kind of the first medium that scatters so sharply forward that unbiased paths should split toward the sun.
    pub peaked: Option<u32>,
}

impl World {
    /// The frame's camera, air and ground, with no light, medium or set yet.
    pub fn empty(level: Level, frame: &Frame, store: &mut Store) -> Self {
        let camera_m = frame.camera.poses[1].position_m;
        let world_from_tracing = planet::world_from_tracing(camera_m);
        let floor_m =
            ((altitude_m(camera_m) - 1.0) / FLOOR_STEP_M).floor().clamp(-MOST_FLOOR_STEPS, 0.0) * FLOOR_STEP_M;
        let ground_m = frame.ground.as_ref().map_or(floor_m, |ground| ground.altitude_m) as f32;
        let albedo = frame.ground.as_ref().map_or([0.0; 3], |ground| frame.set.mean_albedo(ground.albedo));
        let atmosphere = frame.atmosphere.as_ref();
        let has_planet = frame.ground.is_some() || atmosphere.is_some();

        let aerosol_g = atmosphere.map_or(0.0, |atmosphere| atmosphere.aerosol_g).into();
        let (gas, aerosol) = (Phase::new(rayleigh), Phase::new(|cos| henyey_greenstein(aerosol_g, cos)));
        let mut phases = PhaseTables::default();
        for slot in 0..kind::MEDIUM * TRUNCATIONS as u32 {
            phases.push(if slot / TRUNCATIONS as u32 == kind::AEROSOL { &aerosol } else { &gas });
        }
        Self {
            level,
            nans: store.nans.clone(),
            world_from_tracing,
            view: View::new(&frame.camera, frame.settings.size, &world_from_tracing.inverse()),
            refraction: Refraction::new(
                atmosphere.map_or(0.0, |air| air.refraction),
                altitude_m(camera_m) as f32,
                ground_m,
            ),
            sky: atmosphere.map(|atmosphere| Sky::new(level, atmosphere, ground_m, albedo, store)),
            ground_albedo: has_planet.then(|| Spectrum::reflectance(albedo)),
            ground_m,
            set: None,
            ceiling_m: ground_m,
            lights: Lights::new(level, has_planet.then_some(ground_m)),
            gobo: None,
            uniform: Spectrum::ZERO,
            sky_light: Spectrum::filter(frame.sky_light),
            emits: false,
            media: Vec::new(),
            sources: Vec::new(),
            showers: 0..0,
            near_precipitation: Vec::new(),
            phases,
            albedos: vec![1.0; kind::MEDIUM as usize * TRUNCATIONS],
            delta_m: Vec::new(),
            spread_phases: PhaseTables::default(),
            extinction_ratios: Vec::new(),
            scattering_ratios: Vec::new(),
            colours: Vec::new(),
            owners: Vec::new(),
            peaked: None,
        }
    }

    /// Returns its number, unless it is too thin to matter.
    pub fn add_medium(
        &mut self,
        medium: Box<dyn Medium>,
        properties: MediumProperties,
        store: &mut Store,
    ) -> Option<usize> {
        let (MediumProperties { feature_m, top_m, shadow_strength, is_haze, is_veil, .. }, number) =
            (properties, self.media.len());
        self.ceiling_m = self.ceiling_m.max(properties.top_m);
        if properties.majorant_per_m < LEAST_MAJORANT_PER_M || feature_m <= 0.0 {
            return None;
        }
        let scales = self.add_scatterer(&properties, store);
        self.media.push(MediumInstance {
            medium,
            majorants_per_m: scales.map(|scale| scale * properties.majorant_per_m),
            anchor_m: ((self.world_from_tracing.translation - properties.drift_m) % ANCHOR_PERIOD_M).as_vec3(),
            feature_m,
            top_m,
            owner: self.owners[number],
            shadow_strength,
            is_haze,
            is_veil,
        });
        Some(number)
    }

    /// The media's numbers. Those with a closed form come first, as they cost little and may spare a ray its march through the rest.
    pub fn crossing_order(&self) -> impl Iterator<Item = usize> {
        let is_analytic = |number: &usize| self.media[*number].medium.integration() == Integration::Analytic;
        let numbers = 0..self.media.len();
        numbers.clone().filter(is_analytic).chain(numbers.filter(move |number| !is_analytic(number)))
    }

    /// Tabulates how the next kind of vertex scatters, and returns each truncation's factor on its extinction. A kind that is
    /// no medium must come after them all.
    pub fn add_scatterer(&mut self, properties: &MediumProperties, store: &mut Store) -> [f32; TRUNCATIONS] {
        let delta_m = store.get(&properties.scatterer, || DeltaM::new(properties.scatterer));
        let is_peaked = delta_m.truncations[0].0.at_node(0) > SHARP_PEAK_PER_SR;
        self.peaked = self.peaked.or(is_peaked.then_some(kind::MEDIUM + self.delta_m.len() as u32));
        let albedo = properties.albedo.0.into_iter().fold(0.0, f32::max);
        let scales = delta_m.truncations.each_ref().map(|(phase, kept)| {
            let scale = albedo * kept + (1.0 - albedo);
            self.phases.push(phase);
            self.albedos.push(albedo * kept / scale);
            scale
        });
        self.spread_phases.push(&delta_m.spread);
        self.extinction_ratios.push(scales[0] / scales[1]);
        self.scattering_ratios.push(delta_m.truncations[1].1 / delta_m.truncations[2].1);
        self.owners.push(properties.owner.unwrap_or(self.media.len() as u32));
        self.colours.push(MediumColour::new(properties, scales));
        self.delta_m.push(delta_m);
        scales
    }

    /// The vertices around which the scattered light is as smooth as in clear air.
    #[inline(always)]
    pub fn is_airy<S: Simd>(&self, kinds: U<S>) -> M<S> {
        let mut is_airy = kind::is_air(kinds);
        for number in self.showers.clone() {
            is_airy = is_airy | kinds.eq(kind::MEDIUM + number as u32);
        }
        is_airy
    }

    /// To the level ground or the waves.
    #[inline(always)]
    pub fn ground_distance<S: Simd>(&self, [origin, direction]: [V3<S>; 2], time: F<S>, is_for_depth: bool) -> F<S> {
        match &self.set {
            _ if self.ground_albedo.is_none() => FAR_M.into(),
            Some(set) if set.shader.water.is_some() => {
                set.ground_distance([origin, direction], time, FAR_M.into(), is_for_depth)
            }
            _ => Chord::new(origin, direction).to_surface(self.ground_m),
        }
    }

    pub fn is_shower(&self, kind: u32) -> bool {
        self.showers.contains(&(kind.wrapping_sub(kind::MEDIUM) as usize))
    }

    /// The factor on the sun's beam at the camera.
    pub fn sun_pattern(&self) -> f32 {
        self.gobo.as_ref().map_or(1.0, |gobo| gobo.at::<Scalar>(self.view.position().into()).get())
    }

    /// Whether the sky's tables hold all the light that the air and the ground receive.
    pub fn is_clear(&self) -> bool {
        self.set.as_ref().is_none_or(|set| set.bvh.parts.is_empty())
            && self.media.is_empty()
            && self.lights.are_tabulated()
    }
}
