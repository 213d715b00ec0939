//! From polygons to meshes of triangles.

use std::ops::Range;
use std::sync::Arc;

use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use welkin_frame::geometry::{Geometry, Mesh};

use super::checked;
use crate::error::ReadError;

/// Ear clipping may take the square of this many steps.
const MOST_CORNERS: usize = 100_000;
/// A face keeps its own normal where that is more than 40° from its point's.
const CREASE_COS: f32 = 0.766;

/// Twice a polygon's area, along its normal.
pub(super) fn area_vector(corners: usize, point: impl Fn(usize) -> DVec3) -> DVec3 {
    (1..corners).map(|at| (point(at - 1) - point(0)).cross(point(at) - point(0))).sum()
}

#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    places: Vec<u32>,
}

impl Triangulator {
    /// Gives places among the corners, of which there are at least three. The triangles turn the way that the polygon does.
    pub fn triangulate(&mut self, corners: usize, point: impl Fn(usize) -> DVec3) -> Result<&[[u32; 3]], ReadError> {
        if corners > MOST_CORNERS {
            let problem = format!("the face is past the limit of {MOST_CORNERS} corners");
            return Err(ReadError::new(problem, "export it as triangles"));
        }
        self.places.clear();
        let (normal, outline) = (area_vector(corners, &point), |at| point(at) - point(0));
        if corners == 3 || (1..corners).all(|at| outline(at - 1).cross(outline(at)).dot(normal) >= 0.0) {
            self.places.extend((2..corners as u32).flat_map(|last| [0, last - 1, last]));
            return Ok(self.places.as_chunks().0);
        }
        let axis = normal.abs().max_position();
        let flat = (0..corners).map(outline).map(|point| [point[(axis + 1) % 3], point[(axis + 2) % 3]]);
        self.earcut.earcut(flat, &[], &mut self.places);
        for triangle in self.places.as_chunks_mut::<3>().0 {
            if area_vector(3, |at| point(triangle[at] as usize))[axis] * normal[axis] < 0.0 {
                triangle.swap(1, 2);
            }
        }
        Ok(self.places.as_chunks().0)
    }
}

/// A list for corners is empty, or as long as `corners`.
#[derive(Default)]
pub struct Polygons {
    pub points: Vec<Vec3>,
    /// Each names a point.
    pub corners: Vec<usize>,
    /// Each is a run of corners.
    pub faces: Vec<Range<usize>>,
    /// Seen from outside.
    pub is_clockwise: bool,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colours: Vec<Vec4>,
}

/// Some of the faces as triangles, and the corner that each of its vertices stands for.
pub struct Triangulated {
    pub mesh: Arc<Mesh>,
    pub corners: Vec<usize>,
}

impl Polygons {
    /// Must hold before the rest are called.
    pub fn check(&self) -> Result<(), ReadError> {
        if self.faces.iter().any(|face| face.end > self.corners.len()) {
            Err(ReadError::broken("its faces have more corners than it lists"))
        } else if self.corners.iter().any(|&point| point >= self.points.len()) {
            Err(ReadError::broken("a face names a point that is not there"))
        } else if !self.points.iter().all(|point| point.is_finite()) {
            Err(ReadError::broken("a point is not a number"))
        } else {
            Ok(())
        }
    }

    fn point_of(&self, face: &Range<usize>) -> impl Fn(usize) -> DVec3 {
        let corners = &self.corners[face.clone()];
        move |at| self.points[corners[at]].as_dvec3()
    }

    /// For each corner, by area.
    pub fn smooth_normals(&self) -> Vec<Vec3> {
        let side = if self.is_clockwise { -1.0 } else { 1.0 };
        let area = |face: &Range<usize>| area_vector(face.len(), self.point_of(face)).as_vec3() * side;
        let (mut sums, mut normals) = (vec![Vec3::ZERO; self.points.len()], vec![Vec3::ZERO; self.corners.len()]);
        for face in &self.faces {
            let area = area(face);
            self.corners[face.clone()].iter().for_each(|&point| sums[point] += area);
        }
        for face in &self.faces {
            let own = area(face).normalize_or_zero();
            for corner in face.clone() {
                let shared = sums[self.corners[corner]].normalize_or_zero();
                normals[corner] = if shared.dot(own) > CREASE_COS { shared } else { own };
            }
        }
        normals
    }

    /// `None` if these faces have no triangles. Corners that are alike become one vertex.
    pub fn triangulate(&self, faces: impl Iterator<Item = usize>) -> Result<Option<Triangulated>, ReadError> {
        fn picked<T: Copy>(list: &[T], corners: &[usize]) -> Vec<T> {
            corners.iter().filter_map(|&corner| list.get(corner)).copied().collect()
        }
        let (mut corners, mut vertices) = (Vec::new(), FxHashMap::default());
        let (mut triangles, mut triangulator) = (Vec::new(), Triangulator::default());
        let mut vertex = |corner: usize| {
            let normal = self.normals.get(corner).map(|own| own.to_array().map(f32::to_bits));
            let uvs = self.uvs.each_ref().map(|uvs| uvs.get(corner).map(|own| own.to_array().map(f32::to_bits)));
            let colour = self.colours.get(corner).map(|own| own.to_array().map(f32::to_bits));
            *vertices.entry((self.corners[corner], normal, uvs, colour)).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            })
        };
        for face in faces.map(|face| &self.faces[face]).filter(|face| face.len() >= 3) {
            for &[a, b, c] in triangulator.triangulate(face.len(), self.point_of(face))? {
                let places = if self.is_clockwise { [a, c, b] } else { [a, b, c] };
                triangles.push(places.map(|at| vertex(face.start + at as usize)));
            }
        }
        let geometry = Geometry {
            positions: corners.iter().map(|&corner| self.points[self.corners[corner]]).collect(),
            normals: picked(&self.normals, &corners),
            uvs: self.uvs.each_ref().map(|uvs| picked(uvs, &corners)),
            colours: picked(&self.colours, &corners),
            triangles,
            ..Geometry::default()
        };
        Ok(checked(geometry)?.map(|mesh| Triangulated { mesh, corners }))
    }
}
