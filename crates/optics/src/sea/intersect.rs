//! Rays against the waves.

use welkin_core::math::planet::{Chord, FAR_M, RADIUS_M};
use welkin_core::simd::{F, Simd, V3};

use super::Waves;

/// A step is as long as would bring the ray to a surface that rose toward it at this slope. Steeper faces are found by the change
/// of sign, and only the tips of crests are missed.
const USUAL_SLOPE: f32 = 0.2;
/// The shortest step, over the distance from the camera.
const LEAST_STEP: f32 = 0.008;
const MOST_STEPS: f32 = 80.0;
/// A ray has arrived when it is this near to the surface: in pixels, and at the least in standard deviations.
const ARRIVED_PIXELS: f32 = 0.12;
const ARRIVED_DEVIATIONS: f32 = 0.002;
/// A ray that leaves the water more steeply than this meets no other wave.
const CLEAR_SINE: f32 = 0.3;

impl Waves {
    /// The distance to the water, or [`FAR_M`]. It is exact only up to `limit_m`. The ray is given twice: as the
    /// planet sees it, and from the camera. `level_m` is the mean level's altitude.
    #[inline(always)]
    pub fn distance_m<S: Simd>(
        &self,
        chord: Chord<S>,
        ray: [V3<S>; 2],
        time: F<S>,
        level_m: f32,
        limit_m: F<S>,
    ) -> F<S> {
        let ([origin, direction], [lowest_m, highest_m]) = (ray, self.range_m());
        let ((enter, leave), sine) = (chord.crossings(level_m + highest_m), chord.past_lowest * (1.0 / RADIUS_M));
        let (from, to) = (enter.max(0.0), leave.min(limit_m).min(chord.to_surface(level_m + 1.5 * lowest_m)));
        let is_among = from.lt(to) & sine.lt(CLEAR_SINE) & (origin + direction * from).length().lt(self.reach_m());
        if !is_among.any() {
            return chord.to_surface(level_m);
        }
        // The last points above the surface and below it bracket the hit. `lift_m` frees a ray that starts on the surface.
        let (zero, far) = (F::<S>::from(0.0), F::<S>::from(FAR_M));
        let [t, steps, ..] = S::repeat(
            [from, zero, from, zero, far, zero, zero],
            #[inline(always)]
            |[t, steps, ..]| is_among & t.lt(to) & steps.lt(MOST_STEPS),
            #[inline(always)]
            |[t, steps, above, above_m, below, below_m, lift_m]| {
                let p = origin + direction * t;
                let near_m = (p.length() * (ARRIVED_PIXELS * self.pixel_radians))
                    .max(ARRIVED_DEVIATIONS * self.deviation_m + 1e-3);
                let gap_m = chord.altitude_at(t) - level_m - self.height_m(p, time);
                let lift_m = (near_m * 2.0 - gap_m).max(0.0).when(!t.gt(0.0), lift_m);
                let (gap_m, is_above) = (gap_m + lift_m, (gap_m + lift_m).gt(0.0));
                let (above, above_m) = (t.when(is_above, above), gap_m.when(is_above, above_m));
                let (below, below_m) = (below.when(is_above, t), below_m.when(is_above, gap_m));
                let stride = (gap_m / (USUAL_SLOPE - sine).max(0.5 * USUAL_SLOPE)).max(p.length() * LEAST_STEP);
                let between = above.lerp(below, (above_m / (above_m - below_m).max(1e-9)).clamp(0.1, 0.9));
                let next = between.when(below.lt(FAR_M), t + stride.min((to - t).max(near_m)));
                let has_arrived = gap_m.abs().lt(near_m) | (below - above).lt(near_m);
                let steps = F::from(2.0 * MOST_STEPS).when(has_arrived, steps + 1.0);
                [t.when(has_arrived, next), steps, above, above_m, below, below_m, lift_m]
            },
        );
        // One that has run out of steps is far away, where the mean level will do.
        let missed = chord.to_surface(level_m).max(t);
        t.when(steps.gt(MOST_STEPS), missed).when(is_among, chord.to_surface(level_m))
    }
}
