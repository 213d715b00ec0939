//! A storm's anvil. The updraught spreads under the tropopause, mostly downwind, and its ice outlasts the tower.

use glam::{Vec2, Vec3};

use welkin_core::sampling::Random;
use welkin_core::simd::Scalar;
use welkin_optics::span::Span;

use super::cloud::{Body, Puff};

/// Streams of outflow, and the discs along each.
const STREAMS: u32 = 9;
const DISCS: u32 = 9;
/// The cloud's ages over which it appears and spreads.
const APPEARING: Span = Span(0.25, 0.42);
const SPREADING: Span = Span(0.25, 0.7);
/// In the cloud's radii: how far a stream would go in still air, and how far the wind takes it.
const OUTFLOW: Span = Span(0.7, 1.5);
const CARRIED: Span = Span(0.7, 2.6);
/// The share of the latter for a stream that sets out against the wind.
const UPWIND: f32 = 0.2;
/// A disc's radius in the cloud's radii, from the tower to the rim.
const WIDTH: Span = Span(0.3, 0.75);
/// In the cloud's heights, likewise: the top of the ice, and half its depth.
const TOP: Span = Span(0.88, 0.96);
const HALF_DEPTH: Span = Span(0.21, 0.012);
/// A factor on that top as it spreads.
const RISING: Span = Span(0.8, 1.0);
const DROOP: Span = Span(0.0, 0.06);
const VIGOUR: Span = Span(0.35, 0.0);

impl Body<'_> {
    pub fn anvil(&mut self, random: &mut Random<Scalar>) {
        let (cloud, downwind) = (self.cloud, self.convection.downwind);
        let (presence, spread) = (APPEARING.smoothstep(cloud.age), SPREADING.smoothstep(cloud.age));
        for stream in 0..STREAMS {
            let turns = (stream as f32 + random.between(0.0, 1.0)) / STREAMS as f32;
            let outward: Vec2 = welkin_core::math::sin_cos_turns(turns);
            let (outflow, droop) = (outward * OUTFLOW.sample(random), DROOP.sample(random));
            let carried = downwind * CARRIED.sample(random) * Span(UPWIND, 1.0).lerp(0.5 + 0.5 * outward.dot(downwind));
            for along in (0..DISCS).map(|disc| disc as f32 / (DISCS - 1) as f32) {
                let at = (outflow + carried * along) * (along * spread * cloud.radius);
                let radius = cloud.height * HALF_DEPTH.lerp(along * (2.0 - along));
                let y = cloud.height * (TOP.lerp(along.sqrt()) - droop * along) * RISING.lerp(spread.sqrt()) - radius;
                let disc = cloud.radius * WIDTH.lerp(along) * spread;
                self.place(
                    Puff { centre: Vec3::new(at.x, y, at.y), disc, radius, vigour: VIGOUR.lerp(along) },
                    presence,
                );
            }
        }
    }
}
