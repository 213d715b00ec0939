//! Triangles, and what their vertices carry.

use std::fmt;

use glam::{Vec2, Vec3, Vec4};
use serde::Serialize;

/// Far inside the range in which f32 can square a length.
pub const MAX_COORDINATE: f32 = 1e9;

/// A list for vertices is empty, or as long as `positions`. Triangles run anticlockwise, seen from outside.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    /// Of a mesh that deforms: as the shutter opens, and as it closes.
    pub shutter_positions: [Vec<Vec3>; 2],
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colours: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
}

impl Geometry {
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// `time` runs from −½ to ½ while the shutter is open.
    #[inline]
    pub fn corners_at(&self, triangle: usize, time: f32) -> [Vec3; 3] {
        let ends = &self.shutter_positions[usize::from(time > 0.0)];
        self.triangles[triangle].map(|vertex| {
            let now = self.positions[vertex as usize];
            ends.get(vertex as usize).map_or(now, |end| now + (*end - now) * (2.0 * time.abs()))
        })
    }

    pub fn deforms(&self) -> bool {
        !self.shutter_positions[0].is_empty()
    }

    /// Around some triangles, for as long as the shutter is open.
    pub fn bounds(&self, triangles: impl Iterator<Item = usize>) -> [Vec3; 2] {
        let times: &[f32] = if self.deforms() { &[-0.5, 0.0, 0.5] } else { &[0.0] };
        let corners =
            triangles.flat_map(|triangle| times.iter().flat_map(move |&time| self.corners_at(triangle, time)));
        corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], corner| [low.min(corner), high.max(corner)])
    }

    /// Each list of the vertices, as plain numbers.
    pub fn numbers(&self) -> [&[f32]; 7] {
        use bytemuck::cast_slice as flat;
        let Self { positions, shutter_positions: [open, close], normals, uvs: [first, second], colours, .. } = self;
        [flat(positions), flat(open), flat(close), flat(normals), flat(first), flat(second), flat(colours)]
    }

    /// Gives each vertex the mean normal of its triangles, by area.
    pub fn smoothed(mut self) -> Self {
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        for (index, triangle) in self.triangles.iter().enumerate() {
            let [a, b, c] = self.corners(index);
            triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
        }
        self.normals = normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        self
    }
}

#[derive(Serialize)]
pub struct Mesh {
    /// Stands for the geometry when a mesh is hashed.
    digest: [u8; 32],
    #[serde(skip)]
    pub geometry: Geometry,
    pub bounds: [Vec3; 2],
    /// Whether triangles that are listed together lie together, so that a BVH need not sort them one by one.
    pub is_coherent: bool,
}

impl Mesh {
    /// There is a triangle, every index names a vertex, and every number is finite.
    pub fn new(geometry: Geometry) -> Self {
        let mut hasher = blake3::Hasher::new();
        let lists = geometry.numbers().map(bytemuck::cast_slice::<_, u8>);
        for list in lists.into_iter().chain([bytemuck::cast_slice(&geometry.triangles)]) {
            hasher.update(&(list.len() as u64).to_le_bytes()).update(list);
        }
        let positions = geometry.positions.iter().chain(geometry.shutter_positions.iter().flatten());
        let bounds = positions.fold([Vec3::MAX, Vec3::MIN], |[low, high], &p| [low.min(p), high.max(p)]);
        Self { digest: hasher.finalize().into(), geometry, bounds, is_coherent: false }
    }

    /// `None` if there are no triangles.
    pub fn coherent(geometry: Geometry) -> Option<Self> {
        (!geometry.triangles.is_empty()).then(|| Self { is_coherent: true, ..Self::new(geometry) })
    }

    pub fn bytes(&self) -> usize {
        self.geometry.numbers().map(size_of_val).iter().sum::<usize>() + size_of_val(&self.geometry.triangles[..])
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Mesh({} triangles, {})", self.geometry.triangles.len(), blake3::Hash::from(self.digest))
    }
}
