//! From the keys of one frame to its layers of cloud and its fog.

use glam::{DVec2, Vec3Swizzles};
use welkin_core::math::{direction, level, smoothstep};
use welkin_frame::cloud::direction::{Bank, Clearing, Direction};
use welkin_frame::cloud::{CloudLayer, Genus, Motion, StageImage, Stroke, Variety};
use welkin_frame::film::{CloudName, Layer};
use welkin_frame::volume::fog::{Fog, FogKind};

use super::drift::{Drift, DriftSubject};
use super::{Sequence, regions};
use crate::input::keys::{self, Scene};
use crate::input::{Instant, key};
use crate::weather::{Shear, WeatherState};

/// The highest cloud base. The wind changes no more above it.
const SHEAR_CEILING_M: f64 = 20_000.0;
/// A clearing's softness over its radius, where it is left out.
const CLEARING_SOFTNESS: f32 = 0.5;
/// Of the fog that the weather brings: as height fog, and as a bank where there are regions.
const HEIGHT_FOG_DEPTH_M: f32 = 70.0;
const FOG_BANK_DEPTH_M: f32 = 120.0;
/// One over a visibility of 10,000 km. Thinner fog is left out.
const MIN_FOG_PER_M: f32 = 1e-7;
/// Below this density, a layer's rain thins with it.
const THIN_DENSITY: f32 = 0.1;
/// The coverage by which the weather's own clouds have taken over rain that fell from a clear sky.
const FEW_CLOUDS: f32 = 0.1;

/// Heights that are left out count from here.
pub fn ground_m(scene: &Scene) -> f32 {
    scene.ground.0.as_ref().map_or(0.0, |ground| ground.altitude_m as f32)
}

pub fn name(keys: &keys::Cloud, number: usize) -> CloudName {
    keys.name.as_deref().and_then(CloudName::new).unwrap_or(CloudName::numbered(number))
}

/// Those that come with the clouds' AOV. They are the same on every frame.
pub fn aovs(scene: &Scene) -> Vec<Layer> {
    let own = |list: &Vec<keys::Cloud>| list.iter().enumerate().map(|(number, keys)| name(keys, number)).collect();
    let brought = || (0..crate::weather::clouds(&WeatherState::default()).len()).map(CloudName::numbered).collect();
    let layers: Vec<CloudName> = scene.clouds.as_ref().map_or_else(brought, own);
    let others = [(CloudName::CONTRAILS, scene.contrails.len()), (CloudName::DUST, scene.dust.len())];
    let others = others.into_iter().filter(|other| other.1 > 0).filter_map(|other| CloudName::new(other.0));
    layers.into_iter().chain(others).map(Layer::Cloud).collect()
}

impl Sequence {
    /// The clock by which clouds and fog change shape.
    pub(super) fn evolution_s(&self, scene: &Scene, now: Instant) -> f64 {
        let before_s = self.carried.as_ref().map_or(0.0, |carried| carried.evolution_s);
        self.shot.weather_s(now) + scene.cloud_phase + scene.cloud_evolution_s + before_s
    }

    pub(super) fn shear(&self, altitude_m: f64) -> Shear {
        let keys: keys::Wind = self.document.root().get(key!("weather.wind")).read(Instant::ANY);
        let km = altitude_m.clamp(0.0, SHEAR_CEILING_M) / 1000.0;
        Shear { gain: 1.0 + keys.shear_per_km * km, veer_deg: keys.veer_per_km * km }
    }

    /// A genus feels the shear of its usual height, since one that followed a moving base would fling its clouds.
    pub(super) fn shear_of(&self, drift: &Drift, genus: Genus) -> Shear {
        self.shear(if drift.has_own_wind() { 0.0 } else { genus.traits().base_m.into() })
    }

    pub(super) fn motion(&self, scene: &Scene, subject: DriftSubject, genus: Genus, shutter: [Instant; 3]) -> Motion {
        let drift = self.drift(subject);
        let shear = self.shear_of(&drift, genus);
        let first_drift_m = shear.applied(level(drift.first_m())).xz();
        Motion {
            first_drift_m,
            later_drift_m: shear.applied(drift.at_m(shutter[1].frame)).xz() - first_drift_m,
            shutter_drift_m: shear.applied(drift.across_m(shutter)).xz(),
            downwind_deg: drift.first_downwind_deg() + shear.veer_deg,
            evolution_s: self.evolution_s(scene, shutter[1]),
            ..Motion::default()
        }
    }

    pub(super) fn clouds(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<CloudLayer> {
        self.layers(scene, shutter).into_iter().filter(CloudLayer::shows).collect()
    }

    /// The share of the precipitation that falls everywhere, because there is no layer to shed it.
    pub(super) fn cloudless_share(&self, scene: &Scene, now: Instant) -> f32 {
        if let Some(list) = &scene.clouds {
            // A layer that is keyed away takes its rain with it.
            return f32::from(!list.iter().any(|keys| keys.sheds.is_some() || keys.r#type.raininess() > 0));
        }
        let shedding = self.layers(scene, [now; 3]).into_iter().filter(|layer| layer.sheds > 0.0);
        smoothstep(FEW_CLOUDS, 0.0, shedding.map(|layer| layer.coverage).sum())
    }

    /// With those that do not show on this frame.
    pub(super) fn layers(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<CloudLayer> {
        match &scene.clouds {
            Some(list) => {
                let layer = |(number, keys): (usize, &keys::Cloud)| {
                    let layer = self.undirected_layer(scene, number, shutter);
                    let hero = |(hero, keys)| self.hero(scene, &layer, keys, [number, hero]);
                    let heroes = keys.heroes.iter().enumerate().map(hero).collect();
                    CloudLayer { heroes, openings: self.openings(scene, &layer, number, shutter[1].frame), ..layer }
                };
                list.iter().enumerate().map(layer).collect()
            }
            None => {
                let motion = |genus| self.motion(scene, DriftSubject::Clouds, genus, shutter);
                let layers = regions::clouds(&self.weather_field(shutter[1]), motion).into_iter();
                let layer = |(number, layer): (usize, CloudLayer)| CloudLayer {
                    name: CloudName::numbered(number),
                    base_m: ground_m(scene) + layer.base_m,
                    ..layer
                };
                layers.enumerate().map(layer).collect()
            }
        }
    }

    /// One of `clouds`, without its heroes and its openings.
    pub(super) fn undirected_layer(&self, scene: &Scene, number: usize, shutter: [Instant; 3]) -> CloudLayer {
        let list = scene.clouds.as_ref().expect("it has this layer");
        let (keys, rainiest) = (&list[number], list.iter().map(|keys| keys.r#type.raininess()).fold(1, u32::max));
        let mut layer = self.layer(scene, keys, self.motion(scene, DriftSubject::Layer(number), keys.r#type, shutter));
        let slot = self.document.root().get(key!("clouds")).children()[number].get(key!(Cloud, "offset_m"));
        layer.motion.shutter_drift_m += slot.read::<DVec2>(shutter[2]) - slot.read::<DVec2>(shutter[0]);
        layer.sheds = keys.sheds.unwrap_or(f32::from(keys.r#type.raininess() == rainiest))
            * (keys.density / THIN_DENSITY).min(1.0);
        CloudLayer { name: name(keys, number), ..layer }
    }

    fn layer(&self, scene: &Scene, keys: &keys::Cloud, motion: Motion) -> CloudLayer {
        let usual = CloudLayer::of(keys.r#type);
        let thickness_m = keys.thickness_m.unwrap_or(keys.r#type.usual_thickness_m(keys.species));
        let plan = |keys: &keys::Plan| {
            Some(StageImage {
                map: self.maps.get(keys.file.as_ref()?)?,
                centre_m: keys.centre_m,
                width_m: keys.width_m,
            })
        };
        let clearing = |keys: &keys::Clearing| {
            let softness_m = keys.softness_m.unwrap_or(CLEARING_SOFTNESS * keys.radius_m);
            Clearing { centre_m: keys.centre_m, radius_m: keys.radius_m, softness_m }
        };
        let bank = |keys: &keys::Toward| {
            let toward = direction(keys.bearing_deg + scene.location.north_yaw_deg, 0.0).xz().as_vec2();
            Bank { toward, amount: keys.amount, distance_m: keys.distance_m }
        };
        let stroke = |keys: &keys::PlanStroke| Stroke::new(keys.points_m.0.clone(), keys.radius_m, keys.coverage);
        let image = keys.image.as_ref().and_then(plan);
        let motion = if image.is_some() { Motion::default() } else { motion };
        CloudLayer {
            genus: keys.r#type,
            variety: Variety {
                species: keys.species,
                ripples: keys.ripples,
                streets: keys.streets,
                stretch: keys.stretch,
                axis_deg: keys.axis_deg.map(|bearing_deg| bearing_deg + scene.location.north_yaw_deg),
                shear: keys.shear,
                virga: keys.virga,
            },
            coverage: image.as_ref().map_or(keys.coverage.unwrap_or(usual.coverage), |image| image.map.mean()),
            base_m: keys.base_m.unwrap_or(ground_m(scene) + usual.base_m),
            thickness_m,
            scale: keys.scale,
            density: keys.density,
            detail: keys.detail,
            seed: keys.seed,
            tint: keys.tint,
            shadow_strength: keys.shadow_strength,
            direction: Direction {
                clearings: keys.clearings.iter().map(clearing).collect(),
                map: keys.coverage_map.as_ref().and_then(plan),
                bank: keys.toward.as_ref().map(bank),
                zones: None,
                strokes: keys.strokes.iter().map(stroke).collect(),
            },
            image,
            motion: Motion { offset_m: keys.offset_m, rotation_deg: keys.rotation_deg, ..motion },
            ..usual
        }
    }

    pub(super) fn fog(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<Fog> {
        let fog = |keys: &keys::Fog| {
            let usual = keys.r#type.usual();
            let carried = |metres: glam::DVec3| -> DVec2 { metres.xz() * keys.wind_share.unwrap_or(usual.wind_share) };
            Fog {
                kind: keys.r#type,
                visibility_m: keys.visibility_m.unwrap_or(usual.visibility_m),
                floor_m: ground_m(scene),
                depth_m: keys.depth_m.unwrap_or(usual.depth_m),
                scale: keys.scale,
                seed: keys.seed,
                tint: keys.tint,
                patch_m: keys.patch.as_ref().map(|patch| (patch.centre_m, patch.radius_m)),
                zones: None,
                drift_m: carried(self.drift(DriftSubject::Clouds).at_m(shutter[1].frame)),
                shutter_drift_m: carried(self.drift(DriftSubject::Clouds).across_m(shutter)),
                evolution_s: self.evolution_s(scene, shutter[1]),
            }
        };
        let weather_field = self.weather_field(shutter[1]);
        let (per_m, zones) = weather_field.zones(WeatherState::fog_per_m);
        // Only a bank can differ from place to place.
        let r#type = if weather_field.regions.is_empty() { FogKind::Height } else { FogKind::Valley };
        let (visibility_m, depth_m) = (
            Some(1.0 / per_m),
            Some(if weather_field.regions.is_empty() { HEIGHT_FOG_DEPTH_M } else { FOG_BANK_DEPTH_M }),
        );
        let own = keys::Fog {
            r#type,
            visibility_m,
            depth_m,
            scale: 1.0,
            seed: 1,
            wind_share: None,
            tint: [1.0; 3],
            patch: None,
        };
        scene.fog.iter().map(&fog).chain((per_m > MIN_FOG_PER_M).then(|| Fog { zones, ..fog(&own) })).collect()
    }
}
