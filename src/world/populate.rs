//! Turns a frame's clouds, fog, volumes and precipitation into the world's media.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::media::{
    Bank, Body, BoxVolume, Canopy, Flat, GridVolume, Heaps, HeightFog, Lenses, Local, Medium, Shedder, Site, Threshold,
    Zoned,
};
use crate::bake::Store;
use crate::bake::cloud_field::CloudField;
use crate::bake::floor::Floor;
use crate::bake::optics::{FOLDS, Optics, Scatterer};
use crate::bake::plane::Plane;
use crate::bake::roofs::Roofs;
use crate::bake::voxels::Voxels;
use crate::cloud::heaps::Field;
use crate::cloud::patterns::{SIDE, Tile};
use crate::cloud::sheets::Sheet;
use crate::cloud::{CloudLayer, Form, Genus, Particles, level};
use crate::color::{Rgb, Spectrum};
use crate::frame::{Frame, Set};
use crate::math::planet::altitude_m;
use crate::math::smoothstep;
use crate::noise::Noise;
use crate::precipitation::{self, lattice::Reach};
use crate::simd::Simd;
use crate::volume::fog::{Fog, FogKind};
use crate::volume::{Shape, Volume};
use crate::world::sight::Sight;
use crate::world::{Fall, Look, World, kind};

/// Below this, which is Henyey-Greenstein's at a g of 0.9, branches cost more time than they save.
const SHARP_PEAK_PER_SR: f64 = 15.0;

/// Ice scatters less forward than droplets do, so this much of it spreads light as far.
const ICE_FOR_DROPLETS: f32 = 0.57;

/// Rain that no cloud sheds falls from this far above the ground.
const CLOUDLESS_M: f32 = 1500.0;

/// Specks of each form in a view: for each pixel, and at the least and the most.
const SPECKS_PER_PIXEL: f32 = 0.2;
const SPECKS: [f32; 2] = [4000.0, 500_000.0];

/// What a body is made of, and how it is seen.
#[derive(Clone, Copy)]
struct Stuff {
    scatterer: Scatterer,
    extinction_per_m: f32,
    albedo: Rgb,
    emission_cd_m2: Rgb,
    tint: Rgb,
    shadow_strength: f32,
    drift_m: DVec3,
    owner: u32,
}

pub fn noise(store: &mut Store) -> Arc<Noise> {
    store.get(&(), Noise::new)
}

impl World {
    fn white(&self, scatterer: Scatterer, extinction_per_m: f32) -> Stuff {
        let (albedo, tint, owner) = ([1.0; 3], [1.0; 3], self.media.len() as u32);
        let (emission_cd_m2, drift_m) = ([0.0; 3], DVec3::ZERO);
        Stuff { scatterer, extinction_per_m, albedo, emission_cd_m2, tint, shadow_strength: 1.0, drift_m, owner }
    }

    /// Also returns it as a source of precipitation, if it is one.
    pub(super) fn add_layer<S: Simd>(
        &mut self,
        layer: &CloudLayer,
        sight: Option<&Sight>,
        store: &mut Store,
    ) -> Option<Shedder> {
        let (traits, space, motion) = (layer.genus.traits(), self.world_from_tracing, &layer.motion);
        let mut stuff = Stuff {
            tint: layer.tint,
            shadow_strength: layer.shadow_strength,
            drift_m: level(motion.offset_m + motion.first_drift_m + motion.later_drift_m),
            ..self.white(Scatterer::Cloud(traits.particles), layer.extinction_per_m())
        };
        let (top_m, feature_m, body) = match (traits.form, &layer.image) {
            (Form::Heaps(species), _) => {
                let field = Field::new(layer, species);
                let baked = match sight {
                    None => store.get(&field, || CloudField::new::<S>(&field, None)),
                    Some(sight) => CloudField::new::<S>(&field, Some(&sight.swaths(layer, &field))).into(),
                };
                let mut heaps = Heaps::new(layer, &field, baked, noise(store), &space);
                let (top_m, feature_m) = (heaps.shell.top_m, 60.0 * heaps.unit_m);
                if let Some((anvils, share)) = heaps.split_frozen() {
                    let scatterer = Scatterer::Cloud(Particles::Ice { pristine: 0.0 });
                    let extinction_per_m = stuff.extinction_per_m * share * ICE_FOR_DROPLETS;
                    self.add(
                        Body::Heaps(anvils.into()),
                        feature_m,
                        Stuff { scatterer, extinction_per_m, ..stuff },
                        store,
                    );
                }
                (top_m, feature_m, Body::Heaps(heaps.into()))
            }
            (Form::Sheet(sheet), _) => {
                let lenses = lenses(layer, sheet, store, &space);
                (lenses.shell.top_m, lenses.feature_m, Body::Lenses(lenses.into()))
            }
            (Form::Flat(sheet), None) => {
                let flat = Flat::of_noise(layer, lenses(layer, sheet, store, &space), &space);
                (flat.shell.top_m, layer.thickness_m / 2.0, Body::Flat(flat))
            }
            (Form::Flat(_), Some(image)) => {
                let flat;
                (flat, stuff.extinction_per_m) = Flat::of_image(layer, image, &space);
                (flat.shell.top_m, layer.thickness_m / 2.0, Body::Flat(flat))
            }
        };
        self.ceiling_m = self.ceiling_m.max(top_m);
        let shedder = (layer.sheds > 0.0).then(|| {
            let is_closing = layer.genus != Genus::Cumulonimbus && layer.direction.is_empty();
            let evenness = if is_closing { smoothstep(0.55, 0.95, layer.coverage) } else { 0.0 };
            let canopy = match &body {
                Body::Heaps(heaps) if evenness < 1.0 => Canopy::Heaps(heaps.clone()),
                Body::Lenses(lenses) if evenness < 1.0 => Canopy::Lenses(lenses.clone()),
                _ => Canopy::Even,
            };
            let sag_m = if matches!(traits.form, Form::Sheet(_)) { 0.1 * layer.thickness_m } else { 50.0 };
            Shedder { canopy, base_m: layer.base_m + sag_m, weight: layer.sheds, evenness }
        });
        self.add(body, feature_m, stuff, store);
        shedder
    }

    pub(super) fn add_fog<S: Simd>(&mut self, fog: &Fog, set: &Set, store: &mut Store) {
        let (top_m, feature_m, body) = if fog.kind == FogKind::Height {
            let body = HeightFog::new(fog, &self.world_from_tracing);
            (body.shell.top_m, fog.depth_m / 2.0, Body::HeightFog(body))
        } else {
            let is_draped = fog.kind == FogKind::DryIce && (set.terrain.is_some() || !set.parts.is_empty());
            let floor = is_draped.then(|| {
                let (objects, viewer_m) = (super::set::objects::<S>(set, store), set.viewers[0].position_m);
                let inputs = (fog.floor_m, fog.depth_m, fog.patch_m, viewer_m, &set.terrain, &set.parts);
                store.get(&inputs, || Floor::new(fog, viewer_m, set.terrain.as_ref(), &objects))
            });
            let mut bank = Bank::new(fog, floor, noise(store), &self.world_from_tracing);
            bank.zoned = fog.zones.as_ref().map(|zones| Zoned::new(zones, &self.world_from_tracing, store));
            (bank.shell.top_m, fog.depth_m * fog.scale.min(1.0) / 5.0, Body::Bank(bank.into()))
        };
        self.ceiling_m = self.ceiling_m.max(top_m);
        let droplets = self.white(Scatterer::Cloud(Particles::Droplets), fog.extinction_per_m());
        self.add(body, feature_m, Stuff { tint: fog.tint, drift_m: level(fog.drift_m), ..droplets }, store);
    }

    pub(super) fn add_volume(&mut self, volume: &Volume, store: &mut Store) {
        let space = self.world_from_tracing;
        let mut local = |[min_m, max_m]: [DVec3; 2], is_round: bool| {
            let cube = DAffine3::from_translation(min_m) * DAffine3::from_scale(max_m - min_m);
            if !is_round && volume.softness_m == 0.0 && volume.erosion.is_none() {
                let feature_m = (max_m - min_m).min_element() as f32 / 4.0;
                return (1.0, feature_m, cube, Body::Box(BoxVolume::new(min_m, max_m, &space)));
            }
            let local = Local::new(volume, [min_m, max_m], is_round, || noise(store), &space);
            (1.0, local.feature_m, cube, Body::Local(local.into()))
        };
        let (peak, feature_m, world_from_cube, body) = match &volume.shape {
            &Shape::Box { min_m, max_m } => local([min_m, max_m], false),
            &Shape::Sphere { centre_m, radius_m } => local([centre_m - radius_m, centre_m + radius_m], true),
            Shape::Grid(placed) => {
                let body = GridVolume::new(placed, store.get(&placed.grid, || Voxels::new(&placed.grid)), &space);
                (placed.grid.peak(), 4.0 * body.cell_m, placed.world_from_cube(), Body::Grid(body))
            }
        };
        for corner in (0..8).map(|i| DVec3::new((i & 1).into(), (i >> 1 & 1).into(), (i >> 2).into())) {
            self.ceiling_m = self.ceiling_m.max(altitude_m(world_from_cube.transform_point3(corner)) as f32);
        }
        let white = self.white(Scatterer::HenyeyGreenstein { g: volume.g }, volume.extinction_per_m * peak);
        let drift_m = volume.grid().map_or(DVec3::ZERO, |placed| placed.position_m);
        let emission_cd_m2 = if self.emits { volume.emission_cd_m2 } else { [0.0; 3] };
        let stuff = Stuff { albedo: volume.albedo, emission_cd_m2, drift_m, ..white };
        self.add(body, feature_m, stuff, store);
    }

    /// It comes last, as its specks have optics but are no medium.
    pub(super) fn add_precipitation<S: Simd>(&mut self, frame: &Frame, mut shedders: Vec<Shedder>, store: &mut Store) {
        use precipitation::Form;
        let (falling, set) = (&frame.precipitation, &frame.set);
        let falls = |form: Form| falling.extinction_per_m(form) > 0.0;
        let scatterer = |form: Form| match form {
            Form::Rain => Scatterer::Raindrops,
            Form::Snow => Scatterer::HenyeyGreenstein { g: 0.45 },
            Form::Hail => Scatterer::HenyeyGreenstein { g: 0.25 },
        };
        if shedders.is_empty() {
            shedders.push(Shedder {
                canopy: Canopy::Even,
                base_m: self.ground_m + CLOUDLESS_M,
                weight: 1.0,
                evenness: 1.0,
            });
        }
        let count = (SPECKS_PER_PIXEL * frame.settings.size[0] as f32 * frame.settings.size[1] as f32)
            .clamp(SPECKS[0], SPECKS[1]);
        let (mut near, first) = ([None; 3], self.media.len());
        if Form::ALL.into_iter().any(falls) || falling.raised().next().is_some() {
            let roofs = (!set.parts.is_empty()).then(|| {
                let (objects, viewer_m) = (super::set::objects::<S>(set, store), set.viewers[0].position_m);
                store.get(&(viewer_m, &set.parts), || Roofs::new(viewer_m, &objects))
            });
            let site = Site {
                falling,
                floor_m: self.ground_m,
                noise: noise(store),
                roofs,
                world_from_tracing: self.world_from_tracing,
            };
            let mut showers = Vec::new();
            for form in Form::ALL.into_iter().filter(|&form| falls(form)) {
                let reach =
                    self.view.steradians().map(|sr| Reach::new(falling, form, count, sr, self.view.pixel_radians()));
                let mut shower = site.falling(form, &shedders, reach.map(|reach| (self.view.position(), reach)));
                shower.zoned = falling.zones[form as usize]
                    .as_ref()
                    .map(|zones| Zoned::new(zones, &self.world_from_tracing, store));
                showers.push((shower, form, falling.extinction_per_m(form), reach));
            }
            showers.extend(
                falling.raised().map(|raised| (site.raised(&raised), raised.form, raised.extinction_per_m, None)),
            );
            for (shower, form, extinction_per_m, reach) in showers {
                let (number, feature_m) = (self.media.len(), shower.piece.0);
                self.ceiling_m = self.ceiling_m.max(shower.shell.top_m);
                let stuff = Stuff {
                    drift_m: level(falling.drift_m),
                    ..self.white(scatterer(form), extinction_per_m * shower.peak)
                };
                self.add(Body::Shower(shower.into()), feature_m, stuff, store);
                near[form as usize] =
                    near[form as usize].or(reach.filter(|_| self.media.len() > number).map(|reach| (number, reach)));
            }
        }
        self.showers = first..self.media.len();
        for form in Form::ALL {
            let lattice = near[form as usize];
            if lattice.is_some() || form == Form::Rain && falling.is_dripping() && self.view.steradians().is_some() {
                self.falls.push(Fall { form, kind: kind::MEDIUM + self.optics.len() as u32, lattice });
                self.add_optics(&self.white(scatterer(form), 1.0), store);
            }
        }
    }

    fn add(&mut self, body: Body, feature_m: f32, stuff: Stuff, store: &mut Store) {
        if stuff.extinction_per_m < 1e-12 || feature_m <= 0.0 {
            return;
        }
        let thinning = self.add_optics(&stuff, store);
        self.media.push(Medium {
            body,
            extinction_per_m: thinning.map(|thinning| thinning * stuff.extinction_per_m),
            feature_m,
            anchor_m: ((self.world_from_tracing.translation - stuff.drift_m) % f64::from(1 << 17)).as_vec3(),
            owner: stuff.owner,
            shadow_strength: stuff.shadow_strength,
        });
    }

    /// Returns each fold's factor on the extinction.
    fn add_optics(&mut self, stuff: &Stuff, store: &mut Store) -> [f32; FOLDS] {
        let optics = store.get(&stuff.scatterer, || Optics::new(stuff.scatterer));
        let is_peaked = optics.folds[0].0.at_node(0) > SHARP_PEAK_PER_SR;
        self.peaked = self.peaked.or(is_peaked.then_some(kind::MEDIUM + self.optics.len() as u32));
        let is_grey = |rgb: Rgb| rgb == [rgb[0]; 3];
        let albedos = Spectrum::reflectance(stuff.albedo);
        let albedo = albedos.0.into_iter().fold(0.0, f32::max);
        let thinning = optics.folds.each_ref().map(|(phase, kept)| {
            let thinning = albedo * kept + (1.0 - albedo);
            self.phases.push(phase);
            self.albedos.push(albedo * kept / thinning);
            thinning
        });
        self.spread_phases.push(&optics.spread);
        self.unfolding.push(thinning[0] / thinning[1]);
        self.owners.push(stuff.owner);
        let is_plain = is_grey(stuff.albedo) && stuff.tint == [1.0; 3] && stuff.emission_cd_m2 == [0.0; 3];
        self.looks.push((!is_plain).then(|| Look {
            tint: Spectrum::filter(stuff.tint),
            // A folded vertex stands for several true ones.
            hues: thinning.map(|thinning| albedos.map(|band| libm::powf(band / albedo.max(1e-9), 1.0 / thinning))),
            emissions: thinning.map(|thinning| Spectrum::light(stuff.emission_cd_m2.into()) / thinning),
        }));
        self.optics.push(optics);
        thinning
    }
}

fn lenses(layer: &CloudLayer, sheet: &Sheet, store: &mut Store, world_from_tracing: &DAffine3) -> Lenses {
    let tile =
        Tile { pattern: sheet.pattern, seed: layer.seed, lives: layer.motion.evolution_s / f64::from(sheet.life_s) };
    let pattern = store.get(&tile, || {
        let texels = tile.texels();
        Plane::new(|x, z| texels[z * SIDE + x])
    });
    let threshold = if layer.direction.is_empty() {
        Threshold::Even(sheet.threshold(layer.coverage))
    } else {
        let bake = || Plane::of_stage(|at_m| sheet.threshold(layer.direction.coverage(layer.coverage, at_m)));
        Threshold::Directed(store.get(&(layer.genus, layer.coverage, &layer.direction), bake))
    };
    Lenses::new(layer, *sheet, threshold, pattern, noise(store), world_from_tracing)
}
