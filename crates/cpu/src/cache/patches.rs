//! Where recording paths start. Their directions are fixed to the world and their seeds are the same on every frame, so what noise
//! the caches have stays on the clouds as the camera turns. They cover the whole view, whatever the crop.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use glam::{UVec2, Vec2, Vec3};
use welkin_core::sampling::{Dimension, key, lattice};
use welkin_core::simd::Scalar;
use welkin_optics::camera::View;

use crate::integrator::CameraSample;

/// A patch has one lattice, of at most so many paths at first.
const PATCH_PATHS: f32 = 512.0;
/// Along the edge of a square of patches that are traced at once.
const BATCH_PATCHES: u32 = 4;

/// A square on a face of an equi-angular cube map. An orthographic view has no use for directions, and takes its image as one face.
#[derive(Clone, Copy)]
pub struct Batch {
    face: usize,
    place: UVec2,
}

pub struct Patches<'a> {
    view: &'a View,
    /// Of batches, along the edge of a face.
    side: u32,
    /// The numbers of each patch's paths in its lattice.
    numbers: Range<u32>,
    key: u32,
    /// Those that may be in view, with neighbours near each other.
    pub batches: Vec<Batch>,
}

impl<'a> Patches<'a> {
    pub fn new(view: &'a View, paths: u64, key: u32) -> Self {
        let faces_in_view = view.steradians().map_or(1.0, |steradians| steradians * 6.0 / (4.0 * PI));
        let face_paths = paths as f32 / faces_in_view / (BATCH_PATCHES * BATCH_PATCHES) as f32;
        let side = ((face_paths / PATCH_PATHS).sqrt().ceil().min(1e6) as u32).next_power_of_two();
        let patch_paths = (face_paths / (side as f32 * side as f32)).ceil().min(PATCH_PATHS) as u32;
        let faces = if view.steradians().is_some() { 6 } else { 1 };
        let mut batches: Vec<Batch> = (0..faces).map(|face| Batch { face, place: UVec2::ZERO }).collect();
        for level in 1..=side.ilog2() {
            let quarters = |batch: &Batch| {
                [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                    .map(|step| Batch { place: 2 * batch.place + step, ..*batch })
            };
            let is_wanted = |batch: &Batch| may_see(view, batch.face, batch.place, 1 << level);
            batches = batches.iter().flat_map(quarters).filter(is_wanted).collect();
        }
        Self { view, side, numbers: 0..patch_paths, key, batches }
    }

    /// The paths that would make them so many times as many.
    pub fn more(self, factor: f32) -> Self {
        Self { numbers: self.numbers.end..(self.numbers.end as f32 * factor) as u32, ..self }
    }

    /// Those of its paths that are in view.
    pub fn samples(&self, Batch { face, place }: Batch) -> Vec<CameraSample> {
        let (size, is_parallel) = (2.0 * self.view.centre(), self.view.steradians().is_none());
        let sample = |patch: UVec2, pixel_key: u32, index: u32| {
            let within = [Dimension::PixelX, Dimension::PixelY]
                .map(|dimension| lattice::<Scalar>(pixel_key.into(), index.reverse_bits().into(), dimension).get());
            let on_face = (patch.as_vec2() + Vec2::from(within)) / (self.side * BATCH_PATCHES) as f32;
            let centre = match is_parallel {
                true => on_face * size,
                false => self.view.centre() + self.view.project(direction(face, on_face), 0.0, self.view.centre())?.0,
            };
            let is_in_view = centre.cmpge(Vec2::ZERO).all() && centre.cmple(size).all();
            is_in_view.then_some(CameraSample { centre, pixel_key, index, particle: None })
        };
        let mut samples = Vec::new();
        for number in 0..BATCH_PATCHES * BATCH_PATCHES {
            let patch = place * BATCH_PATCHES + UVec2::new(number % BATCH_PATCHES, number / BATCH_PATCHES);
            if may_see(self.view, face, patch, self.side * BATCH_PATCHES) {
                let pixel_key = key([self.key, face as u32, patch.x, patch.y]);
                samples.extend(self.numbers.clone().filter_map(|index| sample(patch, pixel_key, index)));
            }
        }
        samples
    }
}

/// Of a square on a face that has `side` of them along its edge.
fn may_see(view: &View, face: usize, place: UVec2, side: u32) -> bool {
    let width = 1.0 / side as f32;
    view.steradians().is_none() || view.may_see(direction(face, (place.as_vec2() + 0.5) * width), FRAC_PI_2 * width)
}

/// From a place in the unit square.
fn direction(face: usize, on_face: Vec2) -> Vec3 {
    let (axis, across) = (face / 2, on_face.map(|share| libm::tanf((share - 0.5) * FRAC_PI_2)));
    let outward = Vec3::AXES[axis] * [1.0, -1.0][face % 2];
    (outward + Vec3::AXES[(axis + 1) % 3] * across.x + Vec3::AXES[(axis + 2) % 3] * across.y).normalize()
}
