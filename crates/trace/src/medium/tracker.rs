//! The working memory of free-flight sampling and transmittance estimation, and their results.

use welkin_core::simd::{F, Level, M, MAX_LANES, Queue, Simd, U};

use super::{MediumInstance, RayBatch};

/// A marching camera ray goes on past its collision until this little is left of it, to estimate the opacity.
pub const OPAQUE: f32 = 0.01;

/// How rays step through a medium that has no closed form.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracking {
    /// Multiplies by 1 − density at Poisson-spaced points, which has no bias (Novák et al., "Residual ratio tracking",
    /// SIGGRAPH Asia 2014). Against a random threshold, it samples distances as delta tracking does.
    Ratio,
    /// Ray marching, whose evenly spaced points have far less noise.
    March,
    /// The same, but no ray goes on past its collision to estimate the opacity.
    FlightMarch,
    /// Ray marching with steps that grow.
    ShadowMarch,
    /// With steps that start short and grow fast, and that lose the finer detail as they do.
    ProbeMarch,
}

const RAY: usize = 0;
const DISTANCE: usize = 1;
const TRANSMITTANCE: usize = 2;

#[derive(Default)]
pub struct Tracker {
    /// Rays that are under way in one medium.
    pub(super) active: Queue<16>,
    done: Queue<3>,
    /// If it is there, marching rays note each step that is not empty.
    pub(super) steps: Option<Vec<Step>>,
}

/// A stretch of a ray, and its optical depth.
#[derive(Clone, Copy)]
pub struct Step {
    pub ray: usize,
    pub from_m: f32,
    pub to_m: f32,
    pub depth: f32,
}

#[cold]
#[inline(never)]
fn note_steps(steps: &mut Vec<Step>, lanes: usize, [rays, froms_m, tos_m, depths]: &[[f32; MAX_LANES]; 4]) {
    let step =
        |at: usize| Step { ray: rays[at].to_bits() as usize, from_m: froms_m[at], to_m: tos_m[at], depth: depths[at] };
    steps.extend((0..lanes).map(step).filter(|step| step.depth > 0.0));
}

impl Tracker {
    /// Calls `each` for every ray that may meet the medium, in no fixed order, with its number, the distance
    /// at which it passed its threshold or else `FAR_M`, and its transmittance. That is over the whole span if it never
    /// passed the threshold, or if it marched with all the detail.
    #[inline(always)]
    pub fn track(
        &mut self,
        level: Level,
        instance: &MediumInstance,
        rays: &RayBatch,
        mode: Tracking,
        mut each: impl FnMut(usize, f32, f32),
    ) {
        instance.medium.track(level, instance, rays, mode, self);
        for i in 0..self.done.drain() {
            each(self.done[RAY][i].to_bits() as usize, self.done[DISTANCE][i], self.done[TRANSMITTANCE][i]);
        }
    }

    #[inline(always)]
    pub(super) fn note<S: Simd>(&mut self, mask: M<S>, ray: F<S>, from_m: F<S>, to_m: F<S>, depth: F<S>) {
        if let Some(steps) = &mut self.steps {
            note_steps(steps, S::LANES, &[ray.lanes(), from_m.lanes(), to_m.lanes(), depth.when(mask, 0.0).lanes()]);
        }
    }

    #[inline(always)]
    pub(super) fn finish<S: Simd>(&mut self, mask: M<S>, ray: U<S>, distance_m: F<S>, transmittance: F<S>) {
        self.done.push(mask, [ray.as_float(), distance_m, transmittance]);
    }
}
