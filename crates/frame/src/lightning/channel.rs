//! A channel's shape. Each limb is kinked by midpoint displacement, so it is as tortuous at one scale as at any.

use glam::Vec3;
use welkin_core::math::sin_cos_turns;
use welkin_core::sampling::{Random, key};
use welkin_core::simd::Scalar;
use welkin_optics::span::Span;

use super::{Bolt, BoltKind};

/// A limb's length over the distance between its ends.
pub const WINDING: f64 = 1.35;
/// The mean kink, as a share of the piece that it bends. It gives about the 16° turns of Hill, J. Geophys. Res. 73, 1968.
const KINK: f32 = 0.105;
/// The longest segment, as a share of the distance between the bolt's ends.
const FINEST: f32 = 1.0 / 500.0;
/// The same for one that is never seen.
const FINEST_HIDDEN: f32 = 1.0 / 100.0;
/// Branches along a limb as long as the trunk, for each order.
const BRANCHES: [f32; 4] = [13.0, 18.0, 24.0, 24.0];

#[derive(Clone, Copy)]
pub struct ChannelSegment {
    pub ends_m: [Vec3; 2],
    /// Its share of the trunk's current.
    pub weight: f32,
    /// The leader's way from the start to here, and to where that left the trunk, as shares of the trunk.
    pub along: f32,
    pub joint: f32,
}

impl ChannelSegment {
    pub fn length_m(&self) -> f32 {
        self.ends_m[0].distance(self.ends_m[1])
    }

    pub fn is_trunk(&self) -> bool {
        self.along == self.joint
    }
}

#[derive(Clone, Copy)]
struct Limb {
    ends_m: [Vec3; 2],
    weight: f32,
    along: f32,
    /// `None` is the trunk.
    joint: Option<f32>,
    order: usize,
    id: u32,
}

/// Limb by limb, from the bolt's start.
pub fn segments(bolt: &Bolt) -> Vec<ChannelSegment> {
    // Roots spread through the cloud from the bolt's start. A span is the distance between the bolt's ends.
    const ROOTS: u32 = 3;
    const ROOT_REACH_SPANS: Span = Span(0.5, 1.1);
    const ROOT_RISE_SPANS: Span = Span(0.05, 0.3);
    const ROOT_CURRENT_SHARE: f32 = 0.8;

    let span_m = (bolt.to_m - bolt.from_m).as_vec3();
    let trunk =
        Limb { ends_m: [Vec3::ZERO, span_m], weight: 1.0, along: 0.0, joint: None, order: 0, id: key([bolt.seed]) };
    let (mut limbs, mut segments, mut random) = (vec![trunk], Vec::new(), Random::keyed([bolt.seed, 1]));
    for root in 0..if bolt.has_roots { ROOTS } else { 0 } {
        let way = sin_cos_turns(random.between(0.0, 1.0)) * ROOT_REACH_SPANS.sample(&mut random);
        let end_m = Vec3::new(way.x, ROOT_RISE_SPANS.sample(&mut random), way.y) * span_m.length();
        let id = key([bolt.seed, 2, root]);
        limbs.push(Limb {
            ends_m: [Vec3::ZERO, end_m],
            weight: ROOT_CURRENT_SHARE,
            joint: Some(0.0),
            order: 2,
            id,
            ..trunk
        });
    }
    while let Some(limb) = limbs.pop() {
        limb.grow(bolt, span_m.length().max(1e-3), &mut segments, &mut limbs);
    }
    segments
}

fn sideways(from: Vec3, random: &mut Random<Scalar>) -> Vec3 {
    let ((across, along), turn) =
        (from.normalize_or(Vec3::Y).any_orthonormal_pair(), sin_cos_turns(random.between(0.0, 1.0)));
    across * turn.x + along * turn.y
}

/// Adds the points after `from`.
fn displace_midpoints([from, to]: [Vec3; 2], finest_m: f32, random: &mut Random<Scalar>, points: &mut Vec<Vec3>) {
    /// In mean kinks. The rest is exponential, with its tail cut off.
    const LEAST_KINK: f32 = 0.25;
    const EXPONENTIAL_KINK: f32 = 0.75;
    const KINK_QUANTILE: Span = Span(0.03, 1.0);
    /// Along the piece.
    const KINK_PLACE: Span = Span(0.3, 0.7);

    let length_m = from.distance(to);
    if length_m <= finest_m {
        return points.push(to);
    }
    // Most kinks are slight, and a few are sharp.
    let kink_m = KINK * length_m * (LEAST_KINK - EXPONENTIAL_KINK * libm::logf(KINK_QUANTILE.sample(random)));
    let middle = from.lerp(to, KINK_PLACE.sample(random)) + sideways(to - from, random) * kink_m;
    displace_midpoints([from, middle], finest_m, random, points);
    displace_midpoints([middle, to], finest_m, random, points);
}

impl Limb {
    fn grow(self, bolt: &Bolt, span_m: f32, segments: &mut Vec<ChannelSegment>, limbs: &mut Vec<Limb>) {
        /// Of a limb's current, at an end that does not reach the ground.
        const TRUNK_TIP_SHARE: f32 = 0.0005;
        const BRANCH_TIP_SHARE: f32 = 0.001;
        const TRUNK_TAPER: f32 = 0.7;
        /// A flash within the cloud has fewer and brighter branches, by this factor.
        const CLOUD_SPREAD: f32 = 1.2;
        /// Factors on a crawler's branches: on their number, their current, and their slope.
        const CRAWLER_BRANCHES: (f32, f32, f32) = (1.25, 3.0, 0.3);
        const BRANCH_SIZE: Span = Span(0.3, 1.0);
        /// Of its angle from its parent.
        const BRANCH_TANGENT: Span = Span(0.5, 1.3);
        const GROUNDWARD_PULL: f32 = 0.35;
        const LAYER_FLATTENING: f32 = 0.6;
        /// Of what is left of its parent, and what the square of its size adds.
        const LEAST_LENGTH_SHARE: f32 = 0.15;
        const LENGTH_SHARE_BY_SIZE: f32 = 0.75;
        /// The most of its parent's current that a branch takes.
        const TRUNK_BRANCH_CURRENT: f32 = 0.1;
        const SUB_BRANCH_CURRENT: f32 = 0.55;

        let ([from, to], mut random) = (self.ends_m, Random::keyed([self.id]));
        let mut points = vec![from];
        let finest = if bolt.kind == BoltKind::Hidden { FINEST_HIDDEN } else { FINEST };
        displace_midpoints(self.ends_m, finest * span_m, &mut random, &mut points);
        let length_m: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let reach = if self.joint.is_none() { 1.0 } else { length_m / (span_m * WINDING as f32) };
        let mut done = 0.0;
        for (index, pair) in points.windows(2).enumerate() {
            let step = pair[0].distance(pair[1]) / length_m.max(1e-9);
            done += step;
            let along = self.along + (done - 0.5 * step) * reach;
            let left = (1.0 - done).max(0.0);
            let weight = match self.joint {
                // A return stroke fades as it climbs (Jordan and Uman, J. Geophys. Res. 88, 1983). Its mean stays 1.
                None if bolt.kind == BoltKind::Ground => 1.0 + TRUNK_TAPER * (done - 0.5),
                None => TRUNK_TIP_SHARE + left * left,
                Some(_) => self.weight * (BRANCH_TIP_SHARE + left * left * left.sqrt()),
            };
            let joint = self.joint.unwrap_or(along);
            segments.push(ChannelSegment { ends_m: [pair[0], pair[1]], weight, along, joint });

            let mut random = Random::keyed([self.id, index as u32]);
            let (many, spread, flattening) = match bolt.kind {
                BoltKind::Ground => (1.0, 1.0, LAYER_FLATTENING),
                BoltKind::Crawler => CRAWLER_BRANCHES,
                _ => (1.0 / CLOUD_SPREAD, CLOUD_SPREAD, LAYER_FLATTENING),
            };
            let chance = BRANCHES.get(self.order).map_or(0.0, |count| count * bolt.branching * many * step * reach);
            if random.between(0.0, 1.0) < chance {
                let size = BRANCH_SIZE.sample(&mut random);
                let mut heading = (to - from).normalize_or(Vec3::NEG_Y)
                    + sideways(to - from, &mut random) * BRANCH_TANGENT.sample(&mut random);
                // Branches seek the ground, or keep to the layer of charge.
                heading.y = if bolt.kind == BoltKind::Ground && from.y >= to.y {
                    heading.y - GROUNDWARD_PULL
                } else {
                    heading.y * flattening
                };
                let end_m = pair[1]
                    + heading.normalize_or(Vec3::X)
                        * ((LEAST_LENGTH_SHARE + LENGTH_SHARE_BY_SIZE * size * size) * pair[1].distance(to));
                let share = if self.joint.is_none() {
                    TRUNK_BRANCH_CURRENT * size * size * spread
                } else {
                    SUB_BRANCH_CURRENT * size
                };
                let (order, id) = (self.order + 1, key([self.id, index as u32, 1]));
                limbs.push(Limb {
                    ends_m: [pair[1], end_m],
                    weight: weight * share,
                    along,
                    joint: Some(joint),
                    order,
                    id,
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::bolt;
    use super::*;

    #[test]
    fn the_trunk_joins_the_ends_and_turns_as_much_at_every_scale() {
        let mut turns_deg = [Vec::new(), Vec::new()];
        for seed in 0..20 {
            let all = segments(&bolt(seed, 1, [0.0, 1.0]));
            let trunk: Vec<_> = all.iter().filter(|segment| segment.is_trunk()).collect();
            assert_eq!((trunk[0].ends_m[0], trunk[trunk.len() - 1].ends_m[1]), (Vec3::ZERO, Vec3::Y * -2000.0));
            assert!(all.len() > trunk.len() && all.iter().all(|segment| segment.is_trunk() || segment.weight < 0.2));
            // As Hill did, in a photograph: over about 9 m and 70 m.
            for (turns_deg, stride) in turns_deg.iter_mut().zip([3, 25]) {
                let points: Vec<_> = trunk.iter().step_by(stride).map(|segment| segment.ends_m[0].truncate()).collect();
                turns_deg.extend(points.windows(3).map(|p| (p[1] - p[0]).angle_to(p[2] - p[1]).abs().to_degrees()));
            }
        }
        let means = turns_deg.map(|turns| turns.iter().sum::<f32>() / turns.len() as f32);
        assert!(means.iter().all(|mean| (13.0..23.0).contains(mean)), "{means:?}");
    }
}
