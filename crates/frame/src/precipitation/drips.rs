//! Water that drips from eaves, and from lines that the user gives.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::math::smoothstep;
use welkin_core::sampling::{Random, key};
use welkin_optics::span::Span;

use super::particle::{GRAVITY_M_S2, Landing, SPLASH_S};
use super::{Particle, ParticleScene, Precipitation, PrecipitationForm, Solids};
use crate::geometry::Part;

/// A spout lets at most one drop go in each tick.
const TICKS_PER_S: f64 = 30.0;
/// Drips are drawn this near to the camera, and followed this far down.
pub const REACH_M: f32 = 45.0;
const LONGEST_FALL_M: f32 = 15.0;
const EAVE_SPACING_M: f32 = 0.14;
/// An eave has this much clear air below it, and its wall is set back by more than this.
const CLEARANCE_M: f32 = 0.7;
const OVERHANG_M: f32 = 0.08;

#[derive(Clone, Debug, Serialize)]
pub struct DripLine {
    pub ends_m: [DVec3; 2],
    pub spacing_m: f32,
    /// From each spout.
    pub per_s: f32,
}

struct Spout {
    at: Vec3,
    name: u32,
    per_s: f32,
}

/// Points along a line that lie within reach, unevenly spaced, each with its name.
fn along([from, to]: [Vec3; 2], spacing_m: f32, name: u32) -> impl Iterator<Item = (Vec3, u32)> {
    let (way, length_m) = (to - from).normalize_and_length();
    let nearest_m = -from.dot(way);
    let [first, last] =
        [-REACH_M, REACH_M].map(|side_m| ((nearest_m + side_m).clamp(0.0, length_m) / spacing_m) as u32);
    (first..=last).filter_map(move |index| {
        let name = key([name, index]);
        let along_m = (index as f32 + Random::keyed([name]).between(0.0, 1.0)) * spacing_m;
        Some((from + way * along_m, name)).filter(|(at, _)| along_m < length_m && at.length() < REACH_M)
    })
}

/// Water runs to the low edges of faces that the rain reaches, and drips from those that overhang. Each point has a name.
pub fn eaves(name: u32, part: &Part, around: &impl Solids) -> Vec<(Vec3, u32)> {
    /// A face steeper than 78° is a wall.
    const ROOF_COS: f32 = 0.2;
    /// How far beyond the edge a drop hangs.
    const LIP_M: f32 = 0.01;
    /// The ray that looks for clear air starts above the lip, and goes this much beyond the clearance.
    const PROBE_ABOVE_M: f32 = 0.05;
    const PROBE_EXTRA_M: f32 = 0.1;
    /// Of the clearance, down to the rays that look for a wall.
    const WALL_PROBE_SHARES: [f32; 2] = [0.6, 1.0];
    /// The ray that looks for open sky starts just inside the edge, and above it.
    const SKY_PROBE_INSET_M: f32 = 0.02;
    const SKY_PROBE_ABOVE_M: f32 = 0.12;
    const SKY_PROBE_M: f32 = 100.0;

    let ([low, high], up) = (part.bounds_m(1), around.up());
    if around.origin_m().clamp(low, high).distance(around.origin_m()) > REACH_M.into() {
        return Vec::new();
    }
    let geometry = &part.mesh.geometry;
    let placed =
        |corner: Vec3| (part.world_from_mesh[1].transform_point3(corner.as_dvec3()) - around.origin_m()).as_vec3();
    let is_clear = |from: Vec3, way: Vec3, length_m: f32| around.intersect(from, way, length_m).is_none();
    let of_triangle = |triangle: usize| {
        let (corners, mut spouts) = (geometry.corners(triangle).map(placed), Vec::new());
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        let normal = normal * normal.dot(up).signum();
        for edge in 0..if normal.dot(up) > ROOF_COS { 3 } else { 0 } {
            let [from, to, other] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
            let out = (to - from).cross(up).normalize_or_zero();
            let out = out * -out.dot(other - from).signum();
            if normal.dot(out) < 0.5 * normal.reject_from(up).length() - 1e-3 {
                continue;
            }
            for (at, name) in along([from, to], EAVE_SPACING_M, key([name, triangle as u32, edge as u32])) {
                let lip = at + out * LIP_M;
                let is_eave = is_clear(lip + up * PROBE_ABOVE_M, -up, CLEARANCE_M + PROBE_EXTRA_M)
                    && WALL_PROBE_SHARES
                        .iter()
                        .all(|share| is_clear(lip - up * (share * CLEARANCE_M), -out, OVERHANG_M))
                    && is_clear(at - out * SKY_PROBE_INSET_M + up * SKY_PROBE_ABOVE_M, up, SKY_PROBE_M);
                spouts.extend(is_eave.then_some((lip, name)));
            }
        }
        spouts
    };
    (0..geometry.triangles.len()).into_par_iter().flat_map_iter(of_triangle).collect()
}

impl Precipitation {
    pub fn drips(&self, parts: &[Part], around: &impl ParticleScene) -> Vec<Particle> {
        let mut spouts = Vec::new();
        for (number, line) in self.drips.iter().enumerate() {
            let (ends, name) =
                (line.ends_m.map(|end_m| (end_m - around.origin_m()).as_vec3()), key([self.seed, number as u32]));
            let count = spouts.len();
            spouts.extend(along(ends, line.spacing_m, name).map(|(at, name)| Spout { at, name, per_s: line.per_s }));
            if spouts.len() == count && ends[0].distance(ends[1]) < line.spacing_m {
                spouts.push(Spout { at: ends[0].midpoint(ends[1]), name, per_s: line.per_s });
            }
        }
        if self.eaves_per_s > 0.0 {
            spouts.par_extend(parts.par_iter().enumerate().flat_map_iter(|(number, part)| {
                let spouts = eaves(key([self.seed, number as u32]), part, around).into_iter();
                spouts.map(|(at, name)| Spout { at, name, per_s: self.eaves_per_s })
            }));
        }
        spouts.par_iter().flat_map_iter(|spout| self.dripped(spout, around)).collect()
    }

    fn dripped(&self, spout: &Spout, around: &impl ParticleScene) -> Vec<Particle> {
        const FADE_FROM_REACH: f32 = 0.6;
        /// With the cube of a uniform number, these give a mean flow of 1.
        const LEAST_FLOW: f32 = 0.25;
        const FLOW_RANGE: f32 = 3.0;
        const DIAMETER_M: Span = Span(3e-3, 5e-3);
        const STRAY_M_S: Span = Span(-0.03, 0.03);

        let (up, half_s, mut particles) = (around.up(), 0.5 * self.shutter_s, Vec::new());
        let floor = around.intersect(spout.at - up * 0.005, -up, LONGEST_FALL_M);
        let height_m = floor.map_or(LONGEST_FALL_M, |floor| floor.0);
        if !around.may_see(spout.at - up * (0.5 * height_m), 0.5 * height_m + 0.5) {
            return particles;
        }
        let (fall_s, presence) =
            ((2.0 * height_m / GRAVITY_M_S2).sqrt(), smoothstep(REACH_M, FADE_FROM_REACH * REACH_M, spout.at.length()));
        // A few spouts carry most of the water.
        let u = Random::keyed([spout.name, 1]).between(0.0, 1.0);
        let chance = spout.per_s * (LEAST_FLOW + FLOW_RANGE * u * u * u) / TICKS_PER_S as f32;
        let tick = |since_s: f32| ((self.time_s - f64::from(since_s)) * TICKS_PER_S).floor() as i64;
        for tick in tick(fall_s + SPLASH_S[0] + half_s.min(1.0))..=tick(-half_s.min(1.0)) {
            let name = key([spout.name, tick as u32]);
            let mut random = Random::keyed([name]);
            if random.between(0.0, 1.0) >= chance {
                continue;
            }
            let start_s = ((tick as f64 + f64::from(random.between(0.0, 1.0))) / TICKS_PER_S - self.time_s) as f32;
            let (diameter_m, life_s) = (DIAMETER_M.sample(&mut random), [start_s, start_s + fall_s]);
            let still = Particle {
                form: PrecipitationForm::Rain,
                name,
                diameter_m,
                presence,
                at: spout.at,
                velocity: Vec3::ZERO,
                acceleration: Vec3::ZERO,
                life_s,
            };
            let stray = Vec3::new(STRAY_M_S.sample(&mut random), 0.0, STRAY_M_S.sample(&mut random));
            let drop = Particle { life_s, ..still.thrown(spout.at, start_s, stray, up) };
            particles.push(drop);
            if let Some((_, normal)) = floor {
                let landing = Landing { at: drop.position(life_s[1]), normal, time_s: life_s[1] };
                Particle { velocity: drop.acceleration * fall_s, ..drop }
                    .splash_or_bounce(landing, up, |droplet| particles.push(droplet));
            }
        }
        particles.retain(|particle| particle.life_s[0] <= half_s && particle.life_s[1] >= -half_s);
        particles
    }
}
