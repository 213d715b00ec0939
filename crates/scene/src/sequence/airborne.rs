//! From the keys of one frame to its contrails and its dust, which drift with the clouds.

use glam::{DVec3, Vec3Swizzles};
use welkin_core::color::Rgb;
use welkin_core::math::direction;
use welkin_frame::cloud::{Contrail, Genus};
use welkin_frame::volume::dust::{Dust, DustKind};

use super::Sequence;
use super::drift::DriftSubject;
use crate::input::Instant;
use crate::input::keys::{self, Scene};

/// Of an airliner.
const CRUISE_M_S: f64 = 240.0;
const FASTEST_M_S: f64 = 10_000.0;

/// A wall's visibility and height, and then those of blowing dust.
const USUAL_M: [[f32; 2]; 2] = [[50.0, 1200.0], [1500.0, 60.0]];
const WALL_UPWIND_M: f64 = 6000.0;
const WALL_LENGTH_M: f32 = 40_000.0;
const TAWNY: Rgb = [0.33, 0.275, 0.19];
/// Of the dust that the weather brings: a wall's greatest height, and the heights and shares of what blows. Sand hops along the
/// ground, under the finer dust.
const WEATHER_WALL_M: f32 = 1500.0;
const WEATHER_BLOWING: [(f32, f32); 2] = [(90.0, 1.0), (0.9, 25.0)];
/// The least of a wall that is worth drawing, and one over the longest visibility that is.
const LEAST_WALL: f32 = 0.02;
const LEAST_PER_M: f32 = 1e-7;

fn length_m(path_m: &[DVec3]) -> f64 {
    path_m.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

pub fn speed_m_s(keys: &keys::Contrail) -> f64 {
    keys.speed_m_s.unwrap_or((length_m(&keys.path_m.0) / keys.age_s.max(1.0)).clamp(CRUISE_M_S, FASTEST_M_S))
}

impl Sequence {
    pub(super) fn contrails(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<Contrail> {
        let contrail = |keys: &keys::Contrail| {
            let (motion, path_m) = (self.motion(scene, DriftSubject::Clouds, Genus::Cirrus, shutter), &keys.path_m.0);
            let first = Instant::of_frame(self.shot.start);
            let age_s = keys.age_s + motion.evolution_s - self.evolution_s(&self.scene(first.frame), first);
            let point = |point: usize| (path_m[point], (age_s - length_m(&path_m[..=point]) / speed_m_s(keys)) as f32);
            let &keys::Contrail { life_s, width, density, seed, .. } = keys;
            Contrail { points: (0..path_m.len()).map(point).collect(), life_s, width, density, seed, motion }
        };
        scene.contrails.iter().map(contrail).collect()
    }

    pub(super) fn dust(&self, scene: &Scene, shutter: [Instant; 3]) -> Vec<Dust> {
        let motion = self.motion(scene, DriftSubject::Clouds, Genus::Stratus, shutter);
        let dust = |keys: &keys::Dust| {
            let [visibility_m, height_m] = USUAL_M[keys.r#type as usize];
            Dust {
                kind: keys.r#type,
                colour: keys.color.unwrap_or(TAWNY),
                visibility_m: keys.visibility_m.unwrap_or(visibility_m),
                height_m: keys.height_m.unwrap_or(height_m),
                position_m: keys.position_m.unwrap_or(direction(motion.downwind_deg, 0.0).xz() * -WALL_UPWIND_M),
                length_m: keys.length_m.unwrap_or(WALL_LENGTH_M),
                seed: keys.seed,
                motion,
            }
        };
        let (color, visibility_m, height_m, position_m, length_m) = Default::default();
        let usual =
            dust(&keys::Dust { r#type: DustKind::Wall, color, visibility_m, height_m, position_m, length_m, seed: 1 });
        let state = self.weather_at(shutter[1], None);
        let (wall, per_m) = (state.dust_wall as f32, state.dust_per_m());
        let wall = (wall > LEAST_WALL).then(|| Dust {
            height_m: WEATHER_WALL_M * wall.sqrt(),
            visibility_m: usual.visibility_m / ((wall - LEAST_WALL) * wall),
            ..usual.clone()
        });
        let blowing = WEATHER_BLOWING.iter().filter(|_| per_m > LEAST_PER_M).map(|&(height_m, share)| Dust {
            kind: DustKind::Blowing,
            height_m,
            visibility_m: 1.0 / (share * per_m),
            ..usual.clone()
        });
        scene.dust.iter().map(dust).chain(wall).chain(blowing).collect()
    }
}
