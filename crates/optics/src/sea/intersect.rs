//! Rays against the waves.

use welkin_core::math::planet::{Chord, FAR_M, RADIUS_M};
use welkin_core::simd::{F, Simd, V3};

use super::Waves;

/// A step is as long as would bring the ray to a surface that rose toward it at this slope. Steeper faces are found by the change
/// of sign, and only the tips of crests are missed.
const USUAL_SLOPE: f32 = 0.14;
/// It is up to so many times longer if the last one closed the gap more slowly.
const BOLDEST: f32 = 2.0;
/// The shortest step, over the distance from the camera, unless that would sink the ray by half a standard deviation.
const LEAST_STEP: f32 = 0.012;
const MOST_STEPS: f32 = 48.0;
/// It has doubled after so many, and grows as their square, or a ray that skims a crest would use them all up there.
const DOUBLING_STEPS: f32 = 14.0;
/// The error that a height may have, over the last gap between the ray and the surface.
const ROUGHLY: f32 = 0.12;
/// A ray has arrived when it is this near to the surface: in pixels, and at the least in standard deviations.
const ARRIVED_PIXELS: f32 = 0.25;
const ARRIVED_DEVIATIONS: f32 = 0.002;
/// A ray that leaves the water more steeply than this meets no other wave.
const CLEAR_SINE: f32 = 0.15;

/// A ray, as the planet sees it and from the camera.
#[derive(Clone, Copy)]
pub struct WaveRay<S: Simd> {
    pub chord: Chord<S>,
    pub origin: V3<S>,
    pub direction: V3<S>,
    pub time: F<S>,
    pub limit_m: F<S>,
}

impl Waves {
    /// The distance to the water, or [`FAR_M`]. It is exact only up to the ray's limit. `level_m` is the mean level's altitude.
    #[inline(always)]
    pub fn distance_m<S: Simd>(&self, ray: WaveRay<S>, level_m: f32, is_for_depth: bool) -> F<S> {
        let (WaveRay { chord, origin, direction, time, limit_m }, [lowest_m, highest_m]) = (ray, self.range_m());
        let ((enter, leave), sine) = (chord.crossings(level_m + highest_m), chord.past_lowest * (1.0 / RADIUS_M));
        let (from, to, floor) = (enter.max(0.0), leave.min(limit_m), chord.to_surface(level_m + 1.5 * lowest_m));
        let is_among =
            from.lt(to) & sine.lt(CLEAR_SINE) & (origin + direction * from).length().lt(self.reach_m(is_for_depth));
        if !is_among.any() {
            return chord.to_surface(level_m);
        }
        let longest_m = 0.5 * self.deviation_m / sine.abs().max(1e-6);
        // The last points above the surface and below it bracket the hit. `lift_m` frees a ray that starts on the surface.
        let (zero, pixels) = (F::<S>::from(0.0), if is_for_depth { 0.0 } else { ARRIVED_PIXELS });
        let [t, steps, ..] = S::repeat(
            [from, zero, from, F::from(highest_m).when(from.gt(0.0), 0.0), FAR_M.into(), (-highest_m).into(), zero],
            #[inline(always)]
            |[t, steps, ..]| is_among & t.lt(to) & steps.lt(MOST_STEPS),
            #[inline(always)]
            |[t, steps, above, above_m, below, below_m, lift_m]| {
                let (p, error_m) = (origin + direction * t, above_m.min(-below_m) * ROUGHLY);
                let near_m =
                    (p.length() * (pixels * self.pixel_radians)).max(ARRIVED_DEVIATIONS * self.deviation_m + 1e-3);
                let gap_m = chord.altitude_at(t) - level_m - self.height_m(p, time, error_m.max(near_m));
                let lift_m = (near_m * 3.0 - gap_m).max(0.0).when(!t.gt(0.0), lift_m);
                let (gap_m, is_above) = (gap_m + lift_m, (gap_m + lift_m).gt(0.0));
                let safe = (USUAL_SLOPE - sine).max(0.5 * USUAL_SLOPE);
                let closing = ((above_m - gap_m) / (t - above).max(1e-6)).clamp(safe * (1.0 / BOLDEST), safe);
                let haste = steps * steps * (1.0 / (DOUBLING_STEPS * DOUBLING_STEPS)) + 1.0;
                let stride = (gap_m / closing).max((p.length() * haste * LEAST_STEP).min(longest_m));

                let (above, above_m) = (t.when(is_above, above), gap_m.when(is_above, above_m));
                let (below, below_m) = (below.when(is_above, t), below_m.when(is_above, gap_m));
                let between = above.lerp(below, (above_m / (above_m - below_m).max(1e-9)).clamp(0.05, 0.95));
                let next = between.when(below.lt(FAR_M), (t + stride).min(floor));
                let has_arrived = gap_m.abs().lt(near_m) & error_m.lt(near_m * 2.0) | (below - above).lt(near_m * 4.0);
                let steps = F::from(2.0 * MOST_STEPS).when(has_arrived, steps + 1.0);
                [t.when(has_arrived, next), steps, above, above_m, below, below_m, lift_m]
            },
        );
        // One that has run out of steps is far away, where the mean level will do.
        let missed = chord.to_surface(level_m).max(t);
        t.when(steps.gt(MOST_STEPS), missed).when(is_among, chord.to_surface(level_m))
    }
}
