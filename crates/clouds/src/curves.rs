//! Cheap curves, in lanes, that shape the models.

use welkin_core::simd::{F, Simd};

/// Two parabolas in place of a sine, of an angle in turns.
#[inline(always)]
pub fn wave<S: Simd>(turns: F<S>) -> F<S> {
    let off = turns - (turns + 0.5).floor();
    off * (8.0 - off.abs() * 16.0)
}

/// The mean square of [`wave`].
pub const WAVE_POWER: f32 = 8.0 / 15.0;

/// From the first number to the second.
#[inline(always)]
pub fn mix<S: Simd>([from, to]: [f32; 2], share: F<S>) -> F<S> {
    share * (to - from) + from
}

/// Rises from 0 to 1 as `x` goes from −1 to 1, level at both ends.
#[inline(always)]
pub fn rising<S: Simd>(x: F<S>) -> F<S> {
    let x = x.clamp(-1.0, 1.0);
    x * (0.75 - x * x * 0.25) + 0.5
}

/// The greater, with the corner rounded where they are within `blend` of each other.
#[inline(always)]
pub fn smooth_max<S: Simd>(a: F<S>, b: F<S>, blend: impl Into<F<S>>) -> F<S> {
    let blend = blend.into();
    let overlap = (blend - (a - b).abs()).max(0.0);
    a.max(b) + overlap * overlap / (blend * 4.0)
}

/// As [`welkin_core::math::smoothstep`].
#[inline(always)]
pub fn ramp<S: Simd>(from: f32, to: f32, x: F<S>) -> F<S> {
    rising((x - from) * (2.0 / (to - from)) - 1.0)
}
