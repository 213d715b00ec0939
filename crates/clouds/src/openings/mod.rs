//! Gaps and masks: places that are defined along lines of sight. Each gives a signed distance, which a model folds into its own
//! shape before its noise is added, so the edges are those of its genus.

mod painting;

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3, Vec3Swizzles};
use welkin_core::bake::Store;
use welkin_core::math::planet::{self, RADIUS_M};
use welkin_core::math::{level, narrow};
use welkin_core::simd::{F, Level, Simd, V3, outlined};
use welkin_frame::cloud::CloudLayer;
use welkin_trace::medium::shell::world_from_level;

use crate::drifting;
use crate::texture::{Wisps, texels};
pub use painting::{Paint, Painting};

/// The width of a gap's edge, over its radius, and the bounds of that.
const GAP_EDGE: f32 = 1.6;
const EDGES_M: [f32; 2] = [60.0, 9000.0];
/// The same for a layer's end, over its distance.
const END_EDGE: f32 = 0.2;
/// The sizes of the bays in a narrow edge and in a wide one, and the widths of edge between which the second takes over.
const BAYS_M: [f32; 2] = [3000.0, 16_000.0];
const BAYS_OVER_M: [f32; 2] = [900.0, 4000.0];
/// In widths of the edge, for each deviation of that noise.
const BAY_DEPTH: f32 = 0.3;

/// The border of a place.
#[derive(Clone, Copy)]
pub struct Edge<S: Simd> {
    /// How far inside a point is.
    pub depth_m: F<S>,
    /// Outside it, over which its effect fades.
    pub width_m: F<S>,
}

impl<S: Simd> Edge<S> {
    /// 1 inside, and 0 beyond its width.
    #[inline(always)]
    pub fn share(self) -> F<S> {
        (self.depth_m / self.width_m + 1.0).clamp(0.0, 1.0)
    }

    /// How far a ray may go before that is likely to have changed much.
    #[inline(always)]
    pub fn steady_m(self) -> F<S> {
        self.depth_m.max(-self.depth_m - self.width_m).max(0.0) * 0.5 + self.width_m * 0.08
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let is_own = (self.depth_m + self.width_m).gt(other.depth_m + other.width_m);
        Self { depth_m: self.depth_m.max(other.depth_m), width_m: self.width_m.when(is_own, other.width_m) }
    }
}

/// Where lines of sight start.
#[derive(Clone, Copy)]
struct Eye {
    /// To the offset from it in x, altitude and z.
    from_level: Affine3A,
    place_m: Vec2,
}

impl Eye {
    fn new(eye_m: DVec3, world_from_level: DAffine3) -> Self {
        let level_m = eye_m.with_y(planet::altitude_m(eye_m));
        Self {
            from_level: narrow(DAffine3::from_translation(-level_m) * world_from_level),
            place_m: eye_m.xz().as_vec2(),
        }
    }

    /// The straight way to a point, along the world's axes.
    #[inline(always)]
    fn offset<S: Simd>(&self, level: V3<S>) -> V3<S> {
        let V3 { x, y, z } = level.transformed(&self.from_level);
        V3 { x, y: y - (x * (x + 2.0 * self.place_m.x) + z * (z + 2.0 * self.place_m.y)) * (0.5 / RADIUS_M), z }
    }
}

#[derive(Clone)]
pub struct Openings {
    eye: Eye,
    /// Each one's axis, and the sine and the cosine of its radius.
    cones: Vec<(Vec3, Vec2)>,
    /// The way to the layer's end, and its distance.
    end: Option<(Vec3, f32)>,
    pub painting: Option<Painting>,
    margin_m: f32,
    wisps: Arc<Wisps>,
    bays_from_level: [Affine3A; 2],
}

impl Openings {
    /// `None` if the layer has none.
    pub fn new(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Option<Self> {
        let (own, space) = (Some(&layer.openings).filter(|own| !own.is_empty())?, drifting(layer, world_from_tracing));
        let cone = |radius_deg: f64| welkin_core::math::sin_cos_turns(radius_deg as f32 / 360.0);
        Some(Self {
            eye: Eye::new(own.eye_m, world_from_level(world_from_tracing)),
            cones: own.gaps.iter().map(|gap| (gap.direction.as_vec3(), cone(gap.radius_deg))).collect(),
            end: own.edge_m.map(|edge_m| level(edge_m).as_vec3().normalize_and_length()),
            painting: own.mask.as_ref().map(|mask| Painting::new(mask, space.from_level, store)),
            margin_m: 0.0,
            wisps: Wisps::shared(simd, store),
            bays_from_level: [0, 1]
                .map(|size| texels(&space, 30 + size as u32, Vec3::splat(BAYS_M[size]), DVec3::ZERO)),
        })
    }

    /// With gaps and black paint that are so much wider, for a model whose noise stands out into them.
    pub fn widened(self, margin_m: f32) -> Self {
        Self { margin_m, ..self }
    }

    /// Of the places that are kept clear.
    #[inline(always)]
    pub fn clear<S: Simd>(&self, level: V3<S>) -> Edge<S> {
        outlined::<S, _>(
            #[inline(always)]
            || self.clear_inlined(level),
        )
    }

    #[inline(always)]
    fn clear_inlined<S: Simd>(&self, level: V3<S>) -> Edge<S> {
        let (offset, mut edge) = (self.eye.offset(level), Edge::<S> { depth_m: (-1e7).into(), width_m: 1.0.into() });
        for &(axis, Vec2 { x: sin, y: cos }) in &self.cones {
            let (along, aside) = (offset.dot(axis), offset.cross(axis.into()));
            let width_m = (along * (sin * GAP_EDGE)).clamp(EDGES_M[0], EDGES_M[1]);
            edge = edge.union(Edge { depth_m: along * sin + self.margin_m - aside.dot(aside).sqrt() * cos, width_m });
        }
        if let Some((toward, distance_m)) = self.end {
            edge =
                edge.union(Edge { depth_m: offset.dot(toward) - distance_m, width_m: (END_EDGE * distance_m).into() });
        }
        let is_near = (edge.depth_m + edge.width_m * (1.0 + 2.0 * BAY_DEPTH * Wisps::LIMIT)).gt(0.0);
        if is_near.any() {
            let narrow = self.wisps.at(level.transformed(&self.bays_from_level[0]));
            let wide = self.wisps.at(level.transformed(&self.bays_from_level[1]));
            let share = ((edge.width_m - BAYS_OVER_M[0]) * (1.0 / (BAYS_OVER_M[1] - BAYS_OVER_M[0]))).clamp(0.0, 0.8);
            edge.depth_m = edge.depth_m
                + ((narrow.lerp(wide, share) + 0.3).max(-0.2) * edge.width_m * BAY_DEPTH).when(is_near, 0.0);
        }
        let Some(painting) = &self.painting else { return edge };
        let mut black = painting.edge(Paint::Black, level);
        if self.margin_m > 0.0 {
            // The margin is taken from the grey, and never from the white.
            let grey_m = -painting.edge(Paint::White, level).depth_m - black.depth_m;
            black.depth_m = black.depth_m + grey_m.clamp(0.0, self.margin_m);
        }
        edge.union(black)
    }
}
