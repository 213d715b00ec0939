//! From an OBJ file's polygons to meshes of triangles.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;
use welkin_core::color::{aces_cg_from_srgb, linear_from_srgb};
use welkin_frame::geometry::Geometry;
use welkin_frame::geometry::model::{Model, Node, Primitive};
use welkin_optics::material::Material;

use super::library::Libraries;
use super::{ABSENT, Group, Obj};
use crate::error::ReadError;
use crate::model::polygons::{Triangulator, area_vector};
use crate::model::{ModelReader, checked};

/// A mesh's own origin is a multiple of this, so one that is modelled around the file's origin keeps its numbers.
const ORIGIN_STEP_M: f64 = 64.0;
/// Colours that pass this run to 255.
const LARGEST_SHARE: f32 = 2.0;

impl Obj {
    pub fn model(&self, libraries: &mut Libraries, reader: &mut ModelReader) -> Result<Model, ReadError> {
        let smooth_normals = self.smooth_normals();
        let is_bytes = self.colours.iter().flatten().any(|colour| colour.max_element() > LARGEST_SHARE);
        let mut model = Model::default();
        for group in &self.groups {
            // Surveyed models lie far from their origin, where f32 would lose their millimetres.
            let first = self.positions[self.corners_of(&group.faces[0])[0][0] as usize];
            let origin = (first / ORIGIN_STEP_M).round() * ORIGIN_STEP_M;
            let geometry = self.geometry(group, origin, &smooth_normals, if is_bytes { 255.0 } else { 1.0 })?;
            let named = group.material.as_ref().map(|name| libraries.material(name, reader)).transpose()?.flatten();
            let colour = if geometry.colours.is_empty() { Material::default().colour } else { [1.0; 3] };
            let material = named.unwrap_or_else(|| Arc::new(Material { colour, ..Material::default() }));
            let primitives =
                checked(geometry)?.map(|mesh| Primitive { mesh, material, deformer: None }).into_iter().collect();
            let (name, matrix) = (group.name.clone(), DAffine3::from_translation(origin));
            model.nodes.push(Node { name, matrix, primitives, ..Node::default() });
        }
        Ok(model)
    }

    fn point_of(&self, corners: &[[u32; 3]]) -> impl Fn(usize) -> DVec3 {
        move |at| self.positions[corners[at][0] as usize]
    }

    /// By position and smoothing group, for the corners that have no normal of their own.
    fn smooth_normals(&self) -> FxHashMap<[u32; 2], DVec3> {
        let mut normals = FxHashMap::default();
        for face in self.groups.iter().flat_map(|group| &group.faces).filter(|face| face.smoothing_group != 0) {
            let corners = self.corners_of(face);
            let area = area_vector(corners.len(), self.point_of(corners));
            for corner in corners.iter().filter(|corner| corner[2] == ABSENT) {
                *normals.entry([corner[0], face.smoothing_group]).or_default() += area;
            }
        }
        normals
    }

    fn geometry(
        &self,
        group: &Group,
        origin: DVec3,
        smooth_normals: &FxHashMap<[u32; 2], DVec3>,
        white: f32,
    ) -> Result<Geometry, ReadError> {
        // A vertex is a corner, and the smoothing group that gives it a normal.
        let (mut vertices, mut numbers) = (Vec::<[u32; 4]>::new(), FxHashMap::default());
        let (mut triangles, mut triangulator) = (Vec::new(), Triangulator::default());
        for face in &group.faces {
            let corners = self.corners_of(face);
            let places = triangulator.triangulate(corners.len(), self.point_of(corners));
            let places = places.map_err(|error| error.within(format!("line {}", face.line)))?;
            let mut number = |at: u32| {
                let [position, uv, normal] = corners[at as usize];
                let vertex = [position, uv, normal, if normal == ABSENT { face.smoothing_group } else { 0 }];
                *numbers.entry(vertex).or_insert_with(|| {
                    vertices.push(vertex);
                    vertices.len() as u32 - 1
                })
            };
            triangles.extend(places.iter().map(|triangle| triangle.map(&mut number)));
        }
        drop(numbers);

        /// Empty if no vertex has a value.
        fn list<T: Copy>(vertices: &[[u32; 4]], usual: T, value: impl Fn([u32; 4]) -> Option<T>) -> Vec<T> {
            let is_wanted = vertices.iter().any(|&vertex| value(vertex).is_some());
            vertices.iter().filter(|_| is_wanted).map(|&vertex| value(vertex).unwrap_or(usual)).collect()
        }
        let normal = |[position, _, normal, smoothing_group]: [u32; 4]| {
            let smooth = || Some(smooth_normals.get(&[position, smoothing_group])?.normalize_or_zero().as_vec3());
            self.normals.get(normal as usize).copied().or_else(smooth)
        };
        let colour = |[position, ..]: [u32; 4]| {
            let encoded = (*self.colours.get(position as usize)?)? / white;
            let linear =
                encoded.map(|code| if code > 0.0 { linear_from_srgb(code.min(1.0).into()) as f32 } else { 0.0 });
            Some(aces_cg_from_srgb(linear).extend(1.0))
        };
        Ok(Geometry {
            positions: vertices.iter().map(|vertex| (self.positions[vertex[0] as usize] - origin).as_vec3()).collect(),
            normals: list(&vertices, Vec3::ZERO, normal),
            uvs: [list(&vertices, glam::Vec2::Y, |[_, uv, ..]| self.uvs.get(uv as usize).copied()), Vec::new()],
            colours: list(&vertices, Vec3::from(Material::default().colour).extend(1.0), colour),
            triangles,
            ..Geometry::default()
        })
    }
}
