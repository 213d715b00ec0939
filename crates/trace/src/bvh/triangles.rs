//! A mesh made ready for rays.

use glam::Vec3;
use welkin_core::bake::Bake;
use welkin_core::simd::{F, MAX_LANES, Simd, U};
use welkin_frame::geometry::Mesh;

use super::Bvh;

/// So many of a coherent mesh's triangles go into the BVH as one item.
const CLUMP: usize = 8;

pub struct MeshBvh {
    bvh: Bvh,
    /// Triangles for each of the BVH's items.
    clump: usize,
    /// The items' numbers, in the BVH's order.
    order: Vec<u32>,
    blocks: Vec<TriangleBlock>,
    /// Of a mesh that deforms: the same, as the shutter opens and as it closes.
    shutter_blocks: Option<[Vec<TriangleBlock>; 2]>,
}

/// By corner, then axis, then triangle.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct TriangleBlock([[[f32; MAX_LANES]; 3]; 3]);

impl Bake for MeshBvh {
    const NAME: &'static str = "mesh bvhs";
    fn bytes(&self) -> usize {
        let poses = if self.shutter_blocks.is_some() { 3 } else { 1 };
        self.bvh.bytes() + size_of_val(&self.order[..]) + poses * size_of_val(&self.blocks[..])
    }
}

impl MeshBvh {
    pub fn new(mesh: &Mesh) -> Self {
        let (geometry, clump) = (&mesh.geometry, if mesh.is_coherent { CLUMP } else { 1 });
        let members = |item: usize| item * clump..((item + 1) * clump).min(geometry.triangles.len());
        let bounds = (0..geometry.triangles.len().div_ceil(clump)).map(|item| geometry.bounds(members(item)));
        let (bvh, order) = Bvh::new(bounds, MAX_LANES / clump);
        let blocks_at = |time: f32| {
            // A place that is left empty has no area, and is never hit.
            let mut blocks = vec![TriangleBlock::default(); (order.len() * clump).div_ceil(MAX_LANES)];
            for (rank, &item) in order.iter().enumerate() {
                for (place, triangle) in (rank * clump..).zip(members(item as usize)) {
                    for (rows, corner) in
                        blocks[place / MAX_LANES].0.iter_mut().zip(geometry.corners_at(triangle, time))
                    {
                        (0..3).for_each(|axis| rows[axis][place % MAX_LANES] = corner[axis]);
                    }
                }
            }
            blocks
        };
        let (blocks, shutter_blocks) = (blocks_at(0.0), geometry.deforms().then(|| [-0.5, 0.5].map(blocks_at)));
        Self { bvh, clump, order, blocks, shutter_blocks }
    }

    /// Calls `hit` with a triangle, its distance in lengths of `direction`, and the weights of its corners. That returns the
    /// new limit, as this does. No ray slips between two triangles (Woop et al., "Watertight ray/triangle intersection", 2013).
    #[inline(always)]
    pub fn cast<S: Simd>(
        &self,
        origin: Vec3,
        direction: Vec3,
        time: f32,
        limit: f32,
        mut hit: impl FnMut(usize, f32, Vec3, f32) -> f32,
    ) -> f32 {
        let z = direction.abs().max_position();
        let (x, y, shear) = ((z + 1) % 3, (z + 2) % 3, direction / direction[z]);
        let ends = self.shutter_blocks.as_ref().map(|ends| &ends[usize::from(time > 0.0)]);
        self.bvh.traverse::<S>(
            origin,
            direction,
            limit,
            #[inline(always)]
            |items, mut limit| {
                let (first, end) = (items.start * self.clump, items.end * self.clump);
                for at in (first / S::LANES * S::LANES..end).step_by(S::LANES) {
                    let mut corners = [[F::<S>::from(0.0); 3]; 3];
                    for (number, corner) in corners.iter_mut().enumerate() {
                        for (value, axis) in corner.iter_mut().zip([x, y, z]) {
                            *value = F::load(&self.blocks[at / MAX_LANES].0[number][axis][at % MAX_LANES..]);
                            if let Some(ends) = ends {
                                let end = F::load(&ends[at / MAX_LANES].0[number][axis][at % MAX_LANES..]);
                                *value = *value + (end - *value) * (2.0 * time.abs());
                            }
                        }
                        let depth = corner[2] - origin[z];
                        let across = corner[0] - origin[x] - depth * shear[x];
                        *corner = [across, corner[1] - origin[y] - depth * shear[y], depth];
                    }
                    let [a, b, c] = corners;
                    let (u, v, w) = (c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0], b[0] * a[1] - b[1] * a[0]);
                    let (sum, lanes) = (u + v + w, U::<S>::lane_numbers().float());
                    let inside = !(u.min(v).min(w).lt(0.0) & u.max(v).max(w).gt(0.0))
                        & sum.abs().gt(0.0)
                        & lanes.lt((end - at) as f32)
                        & !lanes.lt(first.saturating_sub(at) as f32);
                    if !inside.any() {
                        continue;
                    }
                    let t = (u * a[2] + v * b[2] + w * c[2]) / (sum * direction[z]);
                    let (distances, u, v, w, sum) = (t.lanes(), u.lanes(), v.lanes(), w.lanes(), sum.lanes());
                    for lane in (inside & t.gt(0.0)).lanes() {
                        if distances[lane] < limit {
                            let item = self.order[(at + lane) / self.clump] as usize;
                            let weights = Vec3::new(u[lane], v[lane], w[lane]) / sum[lane];
                            limit = hit(item * self.clump + (at + lane) % self.clump, distances[lane], weights, limit);
                        }
                    }
                }
                limit
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use welkin_core::sampling::Random;
    use welkin_core::simd::Scalar;
    use welkin_frame::geometry::{Geometry, shapes};

    fn nearest(triangles: &MeshBvh, origin: Vec3, direction: Vec3) -> f32 {
        triangles.cast::<Scalar>(origin, direction, 0.0, 1e9, |_, distance, _, _| distance)
    }

    #[test]
    fn the_tree_finds_what_testing_each_triangle_does() {
        let mut random = Random::keyed([1]);
        let mut point = |reach: f32| Vec3::from([(); 3].map(|()| random.between(-reach, reach)));
        let soup: Vec<[Vec3; 3]> = (0..301)
            .map(|_| (point(5.0), [point(1.0), point(1.0), point(1.0)]))
            .map(|(at, corners)| corners.map(|corner| at + corner))
            .collect();
        let geometry = |soup: &[[Vec3; 3]]| Geometry {
            positions: soup.concat(),
            triangles: (0..soup.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
            ..Geometry::default()
        };
        let singles: Vec<_> = soup.chunks(1).map(|one| MeshBvh::new(&Mesh::new(geometry(one)))).collect();
        for mesh in [Mesh::new(geometry(&soup)), Mesh::coherent(geometry(&soup)).unwrap()] {
            let (all, mut hits) = (MeshBvh::new(&mesh), 0);
            for _ in 0..300 {
                let (origin, direction) = (point(5.0), point(1.0));
                let expected = singles.iter().map(|one| nearest(one, origin, direction)).fold(1e9, f32::min);
                assert_eq!(nearest(&all, origin, direction), expected);
                hits += u32::from(expected < 1e9);
            }
            assert!((30..270).contains(&hits), "{hits} hits");
        }
    }

    #[test]
    fn no_ray_leaves_a_closed_mesh_through_a_corner_or_an_edge() {
        for mesh in [&shapes::CUBE, &shapes::SPHERE] {
            let (triangles, origin) = (MeshBvh::new(mesh), Vec3::new(0.013, -0.07, 0.11));
            for [a, b, _] in (0..mesh.geometry.triangles.len()).map(|triangle| mesh.geometry.corners(triangle)) {
                for target in [a, a.lerp(b, 0.37)] {
                    assert!((nearest(&triangles, origin, target - origin) - 1.0).abs() < 1e-4, "through {target}");
                }
            }
        }
    }
}
