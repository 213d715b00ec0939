//! A world's set, as the shaders read it.

use std::sync::Arc;

use glam::{Affine3A, Mat3, UVec2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use welkin_core::bake::{Bake, Store};
use welkin_core::recorder::heap::Heap;
use welkin_frame::geometry::{self, Mesh, Role};
use welkin_optics::material::{Alpha, decal};
use welkin_trace::bvh::{Bvh, Threaded, top_level};
use welkin_trace::surfaces::{Surfaces, surface_kind};

use crate::layout::{Lists, Quad, RecordField, records};

/// The most triangles in a leaf. So many of a coherent mesh's go into its BVH as one.
const LEAF_TRIANGLES: usize = 4;
/// Kept free in each heap for the tables that come after the set.
const SPARE_BYTES: usize = 4 << 20;

records! {
    /// Places and lists are as in [`super::scene::SceneRecord`].
    SurfacesRecord as Surfaces {
        from_tracing: Mat3,
        origin_m: Vec3,
        bvh: UVec2,
        parts: u32,
        ground_albedo: Vec3,
        is_ground_holdout: u32,
    }

    PartRecord as Part {
        /// To the mesh: as the shutter opens, at the frame's own time, and as it closes.
        opening: Affine3A,
        now: Affine3A,
        closing: Affine3A,
        from_mesh: Mat3,
        bvh: UVec2,
        triangles: u32,
        vertices: u32,
        /// Lists beside the vertices, or 0.
        second_uvs: u32,
        shutter_positions: u32,
        role: u32,
        kind: u32,
        is_hidden: bool,
        is_holdout: bool,
        lamp: u32,
        traced_emission: f32,
        colour: Vec4,
        cutoff: f32,
        is_blended: bool,
        metallic: f32,
        roughness: f32,
        ior: f32,
        transmission: f32,
        is_thin: bool,
        emission_cd_m2: Vec3,
        porosity: f32,
        caps: Vec2,
        is_capped_by_vertices: bool,
        pattern: u32,
        pattern_scale: f32,
        colour_map: u32,
        opacity_map: u32,
        roughness_map: u32,
        metal_map: u32,
        emission_map: u32,
        normal_map: u32,
        normal_scale: f32,
    }

    DecalRecord as Decal {
        /// In the heap of words.
        texels: u32,
        size: UVec2,
        wrap: UVec2,
        along_u: Vec2,
        along_v: Vec2,
        offset: Vec2,
        is_pixelated: bool,
        is_half: bool,
        uv_set: u32,
    }
}

/// As the shaders number them.
pub fn role_number(role: Role) -> u32 {
    match role {
        Role::Object(..) => 0,
        Role::Land => 1,
        Role::Trees => 2,
        Role::Snow => 3,
        Role::Lamp(_) => 4,
    }
}

/// A mesh's BVH, its triangles and its vertices, one after another.
pub struct PackedMesh {
    quads: Vec<Quad>,
    nodes: u32,
    triangles: u32,
    /// Where these lists start among the quads, if it has them.
    second_uvs: Option<u32>,
    shutter_positions: Option<u32>,
}

impl Bake for PackedMesh {
    const NAME: &'static str = "meshes for the GPU";
    fn bytes(&self) -> usize {
        size_of_val(&self.quads[..])
    }
}

/// A leaf holds its first member above four bits of their number. Each of its items has `clump` members.
fn node_quads(nodes: &[Threaded], clump: usize) -> Vec<Quad> {
    let quad = |corner: Vec3, word: usize| bytemuck::cast(corner.extend(f32::from_bits(word as u32)));
    let leaf = |node: &Threaded| (node.items.start * clump) << 4 | (node.items.len() * clump);
    nodes.iter().flat_map(|node| [quad(node.bounds[0], node.next), quad(node.bounds[1], leaf(node))]).collect()
}

impl PackedMesh {
    fn new(mesh: &Mesh) -> Self {
        let (geometry, clump) = (&mesh.geometry, if mesh.is_coherent { LEAF_TRIANGLES } else { 1 });
        let members =
            |item: usize| (item * clump..(item + 1) * clump).map(|triangle| triangle.min(geometry.triangles.len() - 1));
        let bounds = |item| geometry.bounds(members(item));
        let (nodes, order) =
            Bvh::threaded((0..geometry.triangles.len().div_ceil(clump)).map(bounds), LEAF_TRIANGLES / clump);
        let mut quads = node_quads(&nodes, clump);
        let triangles =
            order.iter().flat_map(|&item| members(item as usize)).map(|triangle| geometry.triangles[triangle]);
        quads.extend(triangles.map(|[a, b, c]| [a, b, c, 0]));
        for (vertex, position) in geometry.positions.iter().enumerate() {
            let uv = geometry.uvs[0].get(vertex).copied().unwrap_or_default();
            position.extend(uv.x).write(&mut quads);
            geometry.normals.get(vertex).unwrap_or(&Vec3::ZERO).extend(uv.y).write(&mut quads);
            geometry.colours.get(vertex).unwrap_or(&Vec4::ONE).write(&mut quads);
        }
        let second_uvs = (!geometry.uvs[1].is_empty()).then_some(quads.len() as u32);
        geometry.uvs[1].iter().for_each(|uv| uv.write(&mut quads));
        let shutter_positions = geometry.deforms().then_some(quads.len() as u32);
        let [open, close] = &geometry.shutter_positions;
        open.iter().zip(close).flat_map(<[&Vec3; 2]>::from).for_each(|position| position.write(&mut quads));
        Self {
            quads,
            nodes: nodes.len() as u32,
            triangles: (order.len() * clump) as u32,
            second_uvs,
            shutter_positions,
        }
    }
}

/// Packs a set into the heaps, less whatever does not fit.
pub struct SetPacker<'a> {
    pub words: &'a mut Heap<1>,
    pub quads: &'a mut Heap<4>,
    pub store: &'a mut Store,
    /// Each with its place, unless it did not fit. They must live as long as the heap knows their addresses.
    pub meshes: FxHashMap<*const Mesh, Option<(Arc<PackedMesh>, u32)>>,
    pub images: FxHashMap<*const decal::DecalImage, Option<u32>>,
}

impl SetPacker<'_> {
    pub fn pack(&mut self, surfaces: &Surfaces) -> SurfacesRecord {
        let (all, set) = (&surfaces.bvh, &surfaces.set);
        // The largest tables come first, so that they keep their places from frame to frame.
        all.parts.iter().for_each(|part| drop(self.mesh(&part.mesh)));
        let kept: Vec<usize> =
            (0..all.parts.len()).filter(|&part| self.mesh(&all.parts[part].mesh).is_some()).collect();
        let (nodes, order) =
            Bvh::threaded(kept.iter().map(|&part| top_level::TopLevelBvh::bounds(&all.parts[part], all.origin_m)), 1);
        let in_order = order.iter().map(|&rank| kept[rank as usize]);
        let parts: Vec<PartRecord> = in_order
            .filter_map(|part| {
                self.part(&all.parts[part], all.placed[part].mesh_from_bvh, surfaces.traced_emission[part])
            })
            .collect();
        SurfacesRecord {
            from_tracing: surfaces.from_tracing,
            origin_m: all.origin_m.as_vec3(),
            bvh: UVec2::new(self.quads.push(&node_quads(&nodes, 1)), nodes.len() as u32),
            parts: self.quads.list(parts).x,
            ground_albedo: surfaces.ground_albedo,
            is_ground_holdout: set.ground.is_held().into(),
        }
    }

    fn mesh(&mut self, mesh: &Arc<Mesh>) -> Option<(Arc<PackedMesh>, u32)> {
        let place = || {
            let packed = self.store.get(mesh, || PackedMesh::new(mesh));
            let quads = Some(&packed.quads).filter(|quads| self.quads.has_room(quads.len() + SPARE_BYTES / 16))?;
            let at = self.quads.keep(quads, quads.len(), |room| room.copy_from_slice(quads));
            Some((packed, at))
        };
        self.meshes.entry(Arc::as_ptr(mesh)).or_insert_with(place).clone()
    }

    fn decal(&mut self, decal: Option<&decal::Decal>) -> u32 {
        let Some(decal::Decal { image, wrap, uv_set, from_uv, is_pixelated }) = decal else { return 0 };
        let place = || {
            let texels = Some(&image.words).filter(|texels| self.words.has_room(texels.len() + SPARE_BYTES / 4))?;
            Some(self.words.keep(texels, texels.len(), |room| bytemuck::cast_slice_mut(room).copy_from_slice(texels)))
        };
        let Some(texels) = *self.images.entry(Arc::as_ptr(image)).or_insert_with(place) else { return 0 };
        let (size, wrap) = (image.size.map(|side| side as u32).into(), wrap.map(|wrap| wrap as u32).into());
        let (along_u, along_v, offset) = (from_uv.matrix2.x_axis, from_uv.matrix2.y_axis, from_uv.translation);
        let (is_pixelated, is_half, uv_set) = (*is_pixelated, image.is_half, *uv_set as u32);
        self.quads.list([DecalRecord { texels, size, wrap, along_u, along_v, offset, is_pixelated, is_half, uv_set }]).x
    }

    fn part(
        &mut self,
        part: &geometry::Part,
        [opening, now, closing]: [Affine3A; 3],
        traced_emission: f32,
    ) -> Option<PartRecord> {
        let ((packed, at), material) = (self.mesh(&part.mesh)?, &*part.material);
        let normal_map = material.normal_map.as_ref().filter(|(map, _)| !part.mesh.geometry.uvs[map.uv_set].is_empty());
        Some(PartRecord {
            opening,
            now,
            closing,
            from_mesh: now.matrix3.inverse().into(),
            bvh: UVec2::new(at, packed.nodes),
            triangles: at + 2 * packed.nodes,
            vertices: at + 2 * packed.nodes + packed.triangles,
            second_uvs: packed.second_uvs.map_or(0, |start| at + start),
            shutter_positions: packed.shutter_positions.map_or(0, |start| at + start),
            role: role_number(part.role),
            kind: surface_kind(part.role) as u32,
            is_hidden: part.showing == welkin_frame::geometry::Showing::Hidden,
            is_holdout: part.showing.is_held(),
            lamp: if let Role::Lamp(number) = part.role { number as u32 } else { 0 },
            traced_emission,
            colour: Vec3::from(material.colour).extend(material.opacity),
            cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            is_blended: material.alpha == Alpha::Blend,
            metallic: material.metallic,
            roughness: material.roughness,
            ior: material.ior,
            transmission: material.transmission,
            is_thin: material.is_thin,
            emission_cd_m2: material.emission_cd_m2.into(),
            porosity: material.porosity,
            caps: material.caps.into(),
            is_capped_by_vertices: material.is_capped_by_vertices,
            pattern: material.pattern as u32,
            pattern_scale: material.pattern_scale,
            colour_map: self.decal(material.colour_map.as_ref()),
            opacity_map: self.decal(material.opacity_map.as_ref()),
            roughness_map: self.decal(material.roughness_map.as_ref()),
            metal_map: self.decal(material.metal_map.as_ref()),
            emission_map: self.decal(material.emission_map.as_ref()),
            normal_map: self.decal(normal_map.map(|map| &map.0)),
            normal_scale: normal_map.map_or(0.0, |map| map.1),
        })
    }
}
