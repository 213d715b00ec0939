//! Participating media. Overlapping ones are tracked one at a time: the nearest of their collisions is the collision,
//! and their transmittances multiply.
//!
//! To add a medium, implement [`Density`] once for every vector width, wrap it in the way that rays should cross it
//! ([`Stepped`], [`Piecewise`] or [`Analytic`]), and hand that to [`World::add_medium`](crate::world::World::add_medium).
//! The tracer then calls it through [`Medium`], once for a whole batch of rays, and the GPU gets it as WGSL.

mod analytic;
mod bounds;
mod depth;
mod detail;
mod field;
mod piecewise;
mod properties;
mod rays;
pub mod shell;
mod stepped;
mod tracker;

use glam::Vec3;
use welkin_core::recorder::Recorder;
use welkin_core::simd::{F, Level, Simd, U, V3};
use welkin_optics::phase::delta_m::TRUNCATIONS;

pub use analytic::{Analytic, ClosedForm, Crossing, Homogeneous};
pub use bounds::OrientedBox;
pub use depth::{DepthQuery, DepthTracer, march_queries, threshold_distances};
pub use detail::Detail;
pub use field::{DensityField, Rows, skip_errors};
pub use piecewise::{Piecewise, Segmented};
pub use properties::{MediumColour, MediumProperties};
pub use rays::{RayBatch, Rays};
pub use stepped::Stepped;
pub use tracker::{OPAQUE, Step, Tracker, Tracking};

/// The shape of a medium, as a kernel for any instruction set.
pub trait Density: Send + Sync + 'static {
    /// The part of each ray, up to `limit` metres, that may meet it.
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S>;

    /// At a point of a span: the extinction over the majorant, from 0 to 1, and the metres of empty space that a ray may
    /// skip. Those are surely empty if `EXACT`, or else very likely.
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, detail: Detail<S>) -> (F<S>, F<S>);

    /// What a marching ray finds there.
    #[inline(always)]
    fn march<S: Simd>(&self, p: V3<S>, detail: Detail<S>) -> MarchSample<S> {
        let (density, clear_m) = self.at::<S, false>(p, detail);
        MarchSample { density, clear_m, stride: 1.0.into() }
    }

    /// The density at one point of tracing space, for equiangular sampling.
    fn at_point(&self, p: Vec3) -> f32 {
        field::density_at_point(self, p)
    }
}

#[derive(Clone, Copy)]
pub struct MarchSample<S: Simd> {
    /// As from [`Density::at`].
    pub density: F<S>,
    pub clear_m: F<S>,
    /// Multiplies the next step, where the medium is thinner and smoother than at its densest. It is at least 1.
    pub stride: F<S>,
}

impl<S: Simd> MarchSample<S> {
    #[inline(always)]
    pub fn clear_for(clear_m: F<S>) -> Self {
        Self { density: 0.0.into(), clear_m, stride: 1.0.into() }
    }
}

/// A stretch of a ray, in a medium's own space. Distances stay in metres.
pub struct RaySpan<S: Simd> {
    pub origin: V3<S>,
    pub direction: V3<S>,
    pub from: F<S>,
    pub to: F<S>,
}

/// A medium as the back ends see it. Its kernels are compiled in its own crate.
pub trait Medium: Send + Sync {
    /// Free-flight sampling and transmittance for a batch: see [`Tracker::track`].
    fn track(&self, level: Level, instance: &MediumInstance, rays: &RayBatch, mode: Tracking, tracker: &mut Tracker);

    fn field(&self) -> &dyn DensityField;

    fn integration(&self) -> Integration;

    /// For the GPU: the length of a marching ray's step.
    fn record_step(&self, instance: &MediumInstance, mode: Tracking, ray: &RecordedMarch) -> F<Recorder> {
        stepped::record_step(instance, mode, ray)
    }

    /// For the GPU: see [`ClosedForm::column`]. Both are 0 unless it has a closed form.
    fn record_column(&self, _: [V3<Recorder>; 2], _time_limit_wanted: [F<Recorder>; 3]) -> (F<Recorder>, F<Recorder>) {
        (0.0.into(), 0.0.into())
    }
}

/// Which of the wrappers a medium is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Integration {
    Stepped,
    Piecewise,
    Analytic,
}

/// A marching ray at the distance `t`, which came into the medium at `start`.
pub struct RecordedMarch {
    pub t: F<Recorder>,
    pub start: F<Recorder>,
    pub stride: F<Recorder>,
    pub truncation: U<Recorder>,
    pub detail: Detail<Recorder>,
}

/// A medium in its world.
pub struct MediumInstance {
    pub medium: Box<dyn Medium>,
    /// The extinction where the density is 1, for each delta-M truncation.
    pub majorants_per_m: [f32; TRUNCATIONS],
    /// Adding this to a point in tracing space gives one that stays put as the medium drifts and the camera moves.
    pub anchor_m: Vec3,
    /// The rest are as in [`MediumProperties`].
    pub feature_m: f32,
    pub top_m: f32,
    pub owner: u32,
    pub shadow_strength: f32,
    pub is_haze: bool,
    pub is_veil: bool,
}

impl MediumInstance {
    #[inline(always)]
    pub fn majorant<S: Simd>(&self, truncation: U<S>) -> F<S> {
        let [whole, once, twice] = self.majorants_per_m;
        F::from(whole).when(truncation.eq(0), F::from(once).when(truncation.eq(1), twice))
    }
}
