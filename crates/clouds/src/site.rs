//! The place of a cloud that does not wrap the planet.

use glam::{Affine3A, DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use welkin_core::math::{direction, level, narrow};
use welkin_core::simd::{Simd, V3};
use welkin_frame::cloud::{CloudLayer, Hero};
use welkin_trace::medium::RaySpan;
use welkin_trace::medium::shell::Shell;

use crate::cumuliform::Convection;
use crate::drifting;

/// How a hero stands. In its *own* space x runs downwind, y up from its base and z to the right of the wind, before it is
/// stretched, leaned and turned.
#[derive(Clone, Copy)]
pub struct Stance {
    /// Of its own origin, in the space that drifts with its layer.
    pub origin_m: DVec2,
    /// Of its own x, clockwise from −Z.
    pub bearing_deg: f64,
    pub stretch: f32,
    pub lean: f32,
    /// −1 mirrors its z.
    pub handedness: f32,
}

impl Stance {
    /// `usual_lean` is for one that gives none.
    pub fn new(layer: &CloudLayer, hero: &Hero, usual_lean: f32) -> Self {
        /// A heap is widest low down, so its middle is at this share of its height.
        const MIDDLE: f32 = 0.45;

        let (bearing_deg, lean) = (layer.motion.downwind_deg + hero.rotation_deg, hero.lean.unwrap_or(usual_lean));
        let overhang_m = f64::from(if hero.is_centred { lean * MIDDLE * hero.height_m } else { 0.0 });
        let origin_m = hero.position_m - layer.motion.first_drift_m - direction(bearing_deg, 0.0).xz() * overhang_m;
        Self { origin_m, bearing_deg, stretch: hero.stretch, lean, handedness: 1.0 }
    }

    /// With the layer's lean.
    pub fn sheared(layer: &CloudLayer, hero: &Hero) -> Self {
        Self::new(layer, hero, Convection::of(layer).lean())
    }

    /// Stretches and leans.
    fn plan_from_own(&self) -> DMat3 {
        let [stretch, lean, handedness] = [self.stretch, self.lean, self.handedness].map(f64::from);
        DMat3::from_cols(DVec3::X * stretch, DVec3::new(lean, 1.0, 0.0), DVec3::Z * handedness)
    }

    fn drifting_from_plan(&self) -> DAffine3 {
        DAffine3::from_translation(level(self.origin_m))
            * DAffine3::from_rotation_y((90.0 - self.bearing_deg).to_radians())
    }

    pub fn drifting_from_own(&self) -> DAffine3 {
        self.drifting_from_plan() * DAffine3::from_mat3(self.plan_from_own())
    }
}

#[derive(Clone)]
pub struct Site {
    pub shell: Shell,
    pub own_from_level: Affine3A,
    /// Only turns and moves.
    plan_from_level: Affine3A,
    bounds: [Vec2; 2],
    stance: Stance,
}

impl Site {
    /// Around a box in its own space.
    pub fn new(layer: &CloudLayer, stance: Stance, [low, high]: [Vec3; 2], world_from_tracing: &DAffine3) -> Self {
        let from_level = drifting(layer, world_from_tracing).from_level;
        let leaned = [low.y, high.y].map(|y| stance.lean * y);
        let aside = [low.z, high.z].map(|z| stance.handedness * z);
        Self {
            shell: Shell::new(
                [low.y, high.y].map(|y| layer.base_m + y),
                layer.motion.shutter_drift_m,
                world_from_tracing,
            ),
            own_from_level: narrow(stance.drifting_from_own().inverse() * from_level),
            plan_from_level: narrow(stance.drifting_from_plan().inverse() * from_level),
            bounds: [
                Vec2::new(low.x * stance.stretch + leaned[0].min(leaned[1]), aside[0].min(aside[1])),
                Vec2::new(high.x * stance.stretch + leaned[0].max(leaned[1]), aside[0].max(aside[1])),
            ],
            stance,
        }
    }

    /// For a hero of a layer cloud. Its own layer has already been turned with it.
    pub fn of_hero(layer: &CloudLayer, hero: &Hero, bounds: [Vec3; 2], world_from_tracing: &DAffine3) -> Self {
        Self::new(
            layer,
            Stance::new(layer, &Hero { rotation_deg: 0.0, ..hero.clone() }, 0.0),
            bounds,
            world_from_tracing,
        )
    }

    /// To its own space, but for its lean.
    pub fn upright_from_level(&self) -> Affine3A {
        Affine3A::from_scale(Vec3::new(1.0 / self.stance.stretch, 1.0, self.stance.handedness)) * self.plan_from_level
    }

    /// A metre of its own space is no shorter than this.
    pub fn least_scale(&self) -> f32 {
        self.stance.stretch.min(1.0) / (1.0 + self.stance.lean.abs())
    }

    #[inline(always)]
    pub fn clip<S: Simd>(&self, span: RaySpan<S>) -> RaySpan<S> {
        clip(&self.shell, span, &self.plan_from_level, self.bounds)
    }
}

/// Narrows a ray to some bounds in x and z. Level coordinates are straight in those.
#[inline(always)]
pub fn clip<S: Simd>(shell: &Shell, mut span: RaySpan<S>, from_level: &Affine3A, [low, high]: [Vec2; 2]) -> RaySpan<S> {
    let (start, rate): (V3<S>, _) =
        (shell.level(span.origin).transformed(from_level), shell.level(span.direction).turned(from_level));
    for (axis, start, rate) in [(0, start.x, rate.x), (1, start.z, rate.z)] {
        let per = 1.0 / rate.when(rate.abs().gt(1e-15), 1e-15);
        let (near, far) = ((low[axis] - start) * per, (high[axis] - start) * per);
        (span.from, span.to) = (span.from.max(near.min(far)), span.to.min(near.max(far)));
    }
    span
}
