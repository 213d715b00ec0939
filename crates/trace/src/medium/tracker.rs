//! The working memory of free-flight sampling and transmittance estimation, and their results.

use welkin_core::simd::{F, Level, M, Queue, Simd, U};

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
    pub(super) fn finish<S: Simd>(&mut self, mask: M<S>, ray: U<S>, distance_m: F<S>, transmittance: F<S>) {
        self.done.push(mask, [ray.as_float(), distance_m, transmittance]);
    }
}
