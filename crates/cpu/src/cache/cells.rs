//! Which cell of a radiance cache a vertex belongs to.

use std::f32::consts::LOG2_E;

use glam::{IVec3, Vec3};
use welkin_core::math::planet;
use welkin_core::simd::{F, Scalar};
use welkin_trace::kind;
use welkin_trace::medium::MediumInstance;
use welkin_trace::world::World;

use crate::coarse::VoxelPyramid;

/// Cells in the air are this many times wider than tall. A cube would leak the light above a deck into the air below.
const AIR_FLATNESS: f32 = 16.0;
const SHOWER_FLATNESS: f32 = 3.0;

/// Diffuse light changes slowly in the open, and what a cloud sees of it is blurred anyway. Cells there are so many times wider.
const GROUND_WIDENING: f32 = 2.0;
const AIR_WIDENING: f32 = 3.0;
const UNDER_SKY_WIDENING: f32 = 5.0;
const UNSEEN_WIDENING: f32 = 8.0;
/// Where the camera sees a shower, and where it does not.
const SHOWER_WIDENINGS: [f32; 2] = [2.0, 8.0];
/// No cell starts wider than this share of its distance.
const WIDEST_RADIANS: f32 = 0.12;

/// The least width in the open, before widening and halving, unless a medium has finer shapes; and on a surface.
const LEAST_OPEN_M: f32 = 50.0;
const LEAST_SURFACE_M: f32 = 0.05;

/// Past the kinds of all the media. The first marks the rain and fog that the camera sees.
const TRANSLUCENT: u32 = 1 << 13;
const FIRST_LINING: u32 = 1 << 14;
const FIRST_SURFACE: u32 = 1 << 15;
const FIRST_UNDER_SKY: u32 = FIRST_SURFACE + 16;

/// Names a cell: what scatters there, its size, and its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellKey {
    kind: u16,
    /// It is 2^`level` wide.
    level: i16,
    place: [i32; 3],
}

impl CellKey {
    pub fn level(self) -> i32 {
        self.level.into()
    }

    /// The factor on how far it is expected to depart from the wider cells. Rain and fog are smooth in the small, but their wide
    /// cells meet at the camera and differ as the sky does. Held tight, the rain far from a bolt would be 30% too bright.
    pub fn looseness(self) -> f32 {
        /// From the level that is about 3° across in rain a kilometre away, to that of 20° and wider.
        const FROM_LEVEL: i32 = -2;
        const LOOSENESS: [f32; 4] = [1.0, 3.0, 12.0, 40.0];

        let step = if u32::from(self.kind) & TRANSLUCENT == 0 { 0 } else { self.level() - FROM_LEVEL };
        LOOSENESS[step.clamp(0, LOOSENESS.len() as i32 - 1) as usize]
    }

    /// The cell of twice the width that holds it.
    #[inline(always)]
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, place: self.place.map(|along| along >> 1), ..self }
    }

    /// The eight such cells around its middle, with their weights in trilinear interpolation.
    pub fn parents(self) -> impl Iterator<Item = (Self, f32)> {
        let (parent, outward) = (self.parent(), (IVec3::from(self.place) & 1) * 2 - 1);
        (0..8).map(move |corner| {
            let steps = IVec3::new(corner, corner >> 1, corner >> 2) & 1;
            let place = IVec3::from(parent.place).wrapping_add(steps * outward).into();
            (Self { place, ..parent }, (0.75 - 0.5 * steps.as_vec3()).element_product())
        })
    }
}

/// A vertex, in the space whose cubes are its cells.
pub struct Cells {
    kind: u32,
    /// Of a cell that suits it.
    width: f32,
    position: Vec3,
}

impl Cells {
    /// A cell in a cloud is so many `pixels` wide.
    #[inline(always)]
    pub fn at(world: &World, pixels: f32, kind: u32, is_seen: bool, position: Vec3) -> Self {
        let away = position - world.view.position();
        let distance_m = away.length_squared().sqrt().max(1e-6);
        let width_m = |widening: f32| width_m(world, pixels * widening, distance_m);
        let (is_shower, number) = (world.is_shower(kind), kind.wrapping_sub(kind::MEDIUM) as usize);
        // Paths spread over a free path or two before they stop, so smaller cells would only be emptier.
        let least_m = |medium: &MediumInstance| (1.0 / medium.majorants_per_m[1]).min(medium.feature_m);
        let (width, position) = match world.media.get(number) {
            // A medium scatters mostly forward, so the cells that the camera sees must each lie in one direction from it.
            Some(medium) if is_seen && VoxelPyramid::suits(world, number) => (width_m(1.0), position + medium.anchor_m),
            // In fog and rain a pixel sums a long way along that, so they are four times as deep as they are wide.
            Some(_) if is_seen => {
                let scale = distance_m.sqrt().sqrt() / distance_m;
                (width_m(if is_shower { SHOWER_WIDENINGS[0] } else { 1.0 }) * scale, away * scale)
            }
            Some(medium) if is_shower => (
                width_m(SHOWER_WIDENINGS[1]).max(medium.feature_m / 2.0),
                position.with_y(position.y * SHOWER_FLATNESS),
            ),
            Some(medium) => (width_m(1.0).max(least_m(medium)), position + medium.anchor_m),
            None => {
                let (is_ground, altitude_m) = (kind == kind::GROUND, planet::altitude::<Scalar>(position.into()).get());
                let seen_widening = if is_ground { GROUND_WIDENING } else { AIR_WIDENING };
                let widening = if is_seen { seen_widening } else { UNSEEN_WIDENING };
                let least_m = world.media.iter().map(least_m).fold(LEAST_OPEN_M, f32::min) * widening / 2.0;
                let position = if is_ground { position } else { position.with_y(AIR_FLATNESS * altitude_m) };
                (width_m(widening).max(least_m), position)
            }
        };
        let kind = if kind == kind::AEROSOL { kind::RAYLEIGH } else { kind };
        let is_translucent = is_seen && number < world.media.len() && !VoxelPyramid::suits(world, number);
        Self { kind: 2 * kind + u32::from(is_seen) + TRANSLUCENT * u32::from(is_translucent), width, position }
    }

    /// Faces that look different ways keep apart, as do rooms and the ground outside them.
    pub fn on_surface(world: &World, pixels: f32, position: Vec3, normal: Vec3, is_roofed: bool) -> Self {
        let distance_m = position.distance_squared(world.view.position()).sqrt();
        let axis = normal.abs().max_position();
        let kind = FIRST_SURFACE + 4 * axis as u32 + 2 * u32::from(normal[axis] < 0.0) + u32::from(is_roofed);
        Self { kind, width: width_m(world, pixels * GROUND_WIDENING, distance_m).max(LEAST_SURFACE_M), position }
    }

    /// For the light that open country gets from the sky: in one band of elevations, and for its mirror or its base.
    pub fn under_sky(world: &World, pixels: f32, position: Vec3, band: u32, is_mirrored: bool) -> Self {
        let distance_m = position.distance_squared(world.view.position()).sqrt();
        let width = width_m(world, pixels * UNDER_SKY_WIDENING, distance_m).max(LEAST_SURFACE_M);
        Self { kind: FIRST_UNDER_SKY + 2 * band + u32::from(is_mirrored), width, position }
    }

    /// Those of a vertex in a silver lining hold only the light beyond it.
    #[inline(always)]
    pub fn of_lining(self) -> Self {
        Self { kind: self.kind + FIRST_LINING, ..self }
    }

    #[cfg(test)]
    pub fn of_unit_width(position: Vec3) -> Self {
        Self { kind: 0, width: 1.0, position }
    }

    /// Random numbers from 0 to 1 for `wider`, and from −½ to ½ for `offset`, interpolate between levels and between cells.
    #[inline(always)]
    pub fn key(&self, wider: f32, offset: Vec3) -> CellKey {
        let level = (F::<Scalar>::from(self.width).ln() * LOG2_E + wider).clamp(-20.0, 25.0).floor().get() as i32;
        let in_cells = self.position * f32::from_bits(((127 - level) as u32) << 23) + offset;
        let place = in_cells.to_array().map(|along| F::<Scalar>::from(along).floor().get() as i32);
        CellKey { kind: self.kind as u16, level: level as i16, place }
    }
}

#[inline(always)]
fn width_m(world: &World, pixels: f32, distance_m: f32) -> f32 {
    world.view.pixel_m(distance_m) * pixels.min(WIDEST_RADIANS / world.view.pixel_radians())
}
