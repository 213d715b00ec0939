//! From keys to the parts of objects, and to lamps.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use welkin_core::color::{aces_cg_from_srgb, luminance};
use welkin_frame::geometry::model::deformation::posed_mesh;
use welkin_frame::geometry::model::{Model, Pose, Primitive, PunctualLight};
use welkin_frame::geometry::{Mesh, Part, Role, shapes};
use welkin_optics::lamp::{Lamp, LampShape};
use welkin_optics::material::decal::Decal;
use welkin_optics::material::{Alpha, Material};

use super::Sequence;
use super::grids::placement;
use super::models::Imported;
use crate::input::keys::{self, LampKind};
use crate::input::{Instant, key};

/// A box of glass that is thinner than this is a pane.
const PANE_M: f64 = 0.05;
/// A light in a file is a point. It gets the size of a bulb, which fits in most fixtures.
const PUNCTUAL_DIAMETER_M: f64 = 0.04;
const MAX_INTENSITY_CD: f32 = 1e12;

fn offsets_m(repeat: Option<&keys::Repeat>) -> impl Iterator<Item = DVec3> + use<> {
    let (count, step_m) = repeat.map_or((1, DVec3::ZERO), |repeat| (repeat.count, repeat.step_m));
    (0..count).map(move |copy| step_m * f64::from(copy))
}

fn shape(keys: &keys::Object) -> Model {
    let (mesh, centre_m, size_m) = match (keys.box_m, &keys.sphere, keys.plane_m) {
        (Some([a, b]), ..) => (&shapes::CUBE, (a + b) / 2.0, (a - b).abs().max(DVec3::splat(1e-4))),
        (_, Some(sphere), _) => (&shapes::SPHERE, sphere.centre_m, DVec3::splat(2.0 * sphere.radius_m)),
        (.., Some(size_m)) => (&shapes::SQUARE, DVec3::ZERO, DVec3::new(size_m.x, 1.0, size_m.y)),
        _ => return Model::default(),
    };
    let (usual, is_glass) = (Material::default(), keys.material.transmission.is_some_and(|share| share > 0.0));
    let material = Material {
        colour: if is_glass { [1.0; 3] } else { usual.colour },
        roughness: if is_glass { 0.0 } else { usual.roughness },
        is_thin: keys.plane_m.is_some() || keys.box_m.is_some() && (size_m * keys.scale.0).min_element() < PANE_M,
        ..usual
    };
    Model::of_mesh((*mesh).clone(), DAffine3::from_translation(centre_m) * DAffine3::from_scale(size_m), material)
}

/// An object's keys and model at three instants.
struct Staged<'a> {
    keys: [keys::Object; 3],
    poses: [Pose<'a>; 3],
    /// For each of its copies.
    world_from_models: Vec<[DAffine3; 3]>,
}

impl Sequence {
    fn with_staged<T>(&self, index: usize, instants: [Instant; 3], then: impl FnOnce(&Staged) -> T) -> T {
        let keys: [keys::Object; 3] =
            instants.map(|at| self.document.root().get(key!("objects")).children()[index].read(at));
        let shapes = keys.each_ref().map(shape);
        let poses = match &self.models.objects[index] {
            Some(Imported { model, clips, .. }) => {
                let given_s = keys.each_ref().map(|keys| keys.animation_s);
                clips.playbacks(instants, given_s, keys[1].r#loop).map(|playback| model.pose(playback))
            }
            None => shapes.each_ref().map(|shape| shape.pose(Default::default())),
        };
        let placed = keys.each_ref().map(|keys| placement(keys.scale.0, keys.rotation_deg, keys.position_m));
        let offsets_m = keys.each_ref().map(|keys| offsets_m(keys.repeat.as_ref()).collect::<Vec<_>>());
        let copy = |copy: usize| [0, 1, 2].map(|at| DAffine3::from_translation(offsets_m[at][copy]) * placed[at]);
        then(&Staged { keys, poses, world_from_models: (0..offsets_m[1].len()).map(copy).collect() })
    }

    /// Each mesh of each copy of one object, at three instants. One that is scaled to nothing or out of the world is `None`.
    pub(super) fn parts(&self, index: usize, instants: [Instant; 3]) -> Vec<Option<Part>> {
        self.parts_with(index, instants, posed_mesh)
    }

    /// The same, but skins and morph targets keep their meshes at rest, which is far quicker.
    pub(super) fn rigid_parts(&self, index: usize, instants: [Instant; 3]) -> Vec<Option<Part>> {
        self.parts_with(index, instants, |_, _, primitive| primitive.mesh.clone())
    }

    fn parts_with(
        &self,
        index: usize,
        instants: [Instant; 3],
        mesh: fn(&[Pose; 3], usize, &Primitive) -> Arc<Mesh>,
    ) -> Vec<Option<Part>> {
        let is_valid =
            |pose: &DAffine3| pose.abs_diff_eq(DAffine3::ZERO, 1e9) && pose.inverse().abs_diff_eq(DAffine3::ZERO, 1e16);
        self.with_staged(index, instants, |Staged { keys, poses, world_from_models }| {
            let mut parts = Vec::new();
            for (number, node) in poses[1].model.nodes.iter().enumerate() {
                let part = self.models.objects[index].as_ref().map(|file| file.parts[number]).unwrap_or_default();
                let showing = part.entry.map_or(keys[1].visibility, |entry| keys[1].parts[entry].visibility);
                for primitive in &node.primitives {
                    let material = Arc::new(self.material_with_keys(&primitive.material, &keys[1].material));
                    let model_from_mesh = poses.each_ref().map(|pose| pose.model_from_mesh(number, primitive));
                    let mesh = mesh(poses, number, primitive);
                    parts.extend(world_from_models.iter().map(|world_from_model| {
                        let pose = |at: usize| Some(world_from_model[at] * model_from_mesh[at]).filter(is_valid);
                        let now = pose(1)?;
                        Some(Part {
                            mesh: mesh.clone(),
                            material: material.clone(),
                            world_from_mesh: [0, 1, 2].map(|at| pose(at).unwrap_or(now)),
                            role: Role::Object(index, part.name),
                            showing,
                        })
                    }));
                }
            }
            parts
        })
    }

    /// The lights in one object's file.
    pub(super) fn lamps_of_object(&self, index: usize, keys: &keys::Object, now: Instant) -> Vec<Lamp> {
        if !keys.lamps || self.models.objects[index].as_ref().is_none_or(|file| file.model.lights() == 0) {
            return Vec::new();
        }
        self.with_staged(index, [now; 3], |Staged { poses: [_, pose, _], world_from_models, .. }| {
            let nodes = pose.model.nodes.iter().zip(&pose.model_from_nodes);
            let lights = nodes.filter_map(|(node, place)| Some((node.light(&pose.playback)?, *place)));
            let copies =
                |(light, place)| world_from_models.iter().filter_map(move |copy| punctual_lamp(light, copy[1] * place));
            lights.flat_map(copies).collect()
        })
    }

    fn material_with_keys(&self, own: &Material, keys: &keys::Material) -> Material {
        let mut material = own.clone();
        if let Some(image) = self.models.images.get(keys.texture.as_deref(), keys.color_space) {
            (material.colour_map, material.colour, material.alpha) =
                (Some(Decal::new(image.clone())), [1.0; 3], Alpha::Mask(0.5));
        }
        Material {
            colour: keys.color.unwrap_or(material.colour),
            metallic: keys.metallic.unwrap_or(own.metallic),
            roughness: keys.roughness.unwrap_or(own.roughness),
            ior: keys.ior.unwrap_or(own.ior),
            transmission: keys.transmission.unwrap_or(own.transmission),
            is_thin: keys.thin.unwrap_or(own.is_thin),
            emission_cd_m2: keys.emission_cd_m2.unwrap_or(own.emission_cd_m2),
            pattern: keys.pattern,
            pattern_scale: keys.pattern_scale,
            porosity: keys.porosity,
            caps: [keys.max_wetness, keys.max_snow],
            is_capped_by_vertices: keys.vertex_caps,
            ..material
        }
    }
}

fn lamp_body(axis: DVec3, size_m: DVec3) -> DMat3 {
    let level = axis.cross(DVec3::Y).normalize_or(DVec3::X);
    DMat3::from_cols(level, axis, level.cross(axis)) * DMat3::from_diagonal(size_m)
}

/// `None` if it is off, or out of the world. Its node's scale changes neither its size nor its light.
fn punctual_lamp(light: PunctualLight, world_from_node: DAffine3) -> Option<Lamp> {
    let colour = aces_cg_from_srgb(light.colour.clamp(Vec3::ZERO, Vec3::splat(MAX_INTENSITY_CD)));
    let body = lamp_body((-world_from_node.z_axis).normalize_or(DVec3::NEG_Y), DVec3::splat(PUNCTUAL_DIAMETER_M));
    let intensity_cd = light.intensity_cd * luminance(colour);
    (intensity_cd > 0.0 && world_from_node.translation.abs_diff_eq(DVec3::ZERO, 1e8)).then(|| Lamp {
        beam: light.beam,
        world_from_body: DAffine3::from_mat3_translation(body, world_from_node.translation),
        intensity_cd: intensity_cd.min(MAX_INTENSITY_CD),
        temperature_k: None,
        colour: (colour / colour.max_element()).into(),
    })
}

/// With its copies, unless it is off.
pub fn lamps(keys: &keys::Lamp) -> Vec<Lamp> {
    let cos = |share: f32| libm::cosf(keys.cone_deg.to_radians() / 2.0 * share);
    let (beam, size_m) = match keys.r#type {
        LampKind::Point => (LampShape::Point, DVec3::splat(2.0 * keys.radius_m)),
        LampKind::Spot => (
            LampShape::Spot([cos(1.0), cos(1.0 - keys.softness).max(cos(1.0) + 1e-6)]),
            DVec3::splat(2.0 * keys.radius_m),
        ),
        LampKind::Area => (LampShape::Area, DVec3::new(keys.size_m.x, 1.0, keys.size_m.y)),
    };
    let axis = keys.look_at_m.map_or(DVec3::NEG_Y, |target| (target - keys.position_m).normalize_or(DVec3::NEG_Y));
    let body = lamp_body(axis, size_m);
    let lamp = |offset_m: DVec3| {
        let world_from_body = DAffine3::from_mat3_translation(body, keys.position_m + offset_m);
        let lamp =
            Lamp { beam, world_from_body, intensity_cd: 0.0, temperature_k: keys.temperature_k, colour: keys.color };
        let intensity_cd = keys.luminance_cd_m2.map(|luminance| luminance * lamp.area_m2()).or(keys.intensity_cd);
        Lamp { intensity_cd: intensity_cd.unwrap_or(keys.flux_lm / beam.steradians()), ..lamp }
    };
    offsets_m(keys.repeat.as_ref()).map(lamp).filter(|lamp| lamp.intensity_cd > 0.0).collect()
}
