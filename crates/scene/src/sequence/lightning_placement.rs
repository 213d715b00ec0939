//! Where a flash goes when its ends are left out. The proportions are chosen to frame it well.

use glam::{DVec2, DVec3, Vec3Swizzles};
use welkin_core::math::{direction, level, planet};
use welkin_core::sampling::Random;
use welkin_core::zone::Zones;
use welkin_frame::cloud::{CloudLayer, Hero};
use welkin_frame::lightning::BoltKind;
use welkin_frame::precipitation::PrecipitationForm;
use welkin_optics::camera::{Pose, Projection};

use super::{Sequence, camera};
use crate::input::keys::{Flash, Scene};

/// Of the cloud above the ground, where there is none.
pub const USUAL_BASE_M: f64 = 1500.0;
/// The optical depth of rain and fog that a bolt of our own placing may stand behind.
const MAX_OPTICAL_DEPTH: f64 = 1.6;

/// Fog of this depth or more dims a bolt in full, and shallower fog in proportion.
const DIMMING_FOG_DEPTH_M: f32 = 200.0;

// Each pair is a range to draw from.
/// A bolt starts so far inside the cloud, but no farther than this share of its thickness.
const ROOT_DEPTH_M: [f32; 2] = [500.0, 900.0];
const MAX_ROOT_SHARE: f64 = 0.2;
/// The least height of the base above the ground's level, and of a ground flash's top above what it strikes.
const MIN_BASE_HEIGHT_M: f64 = 300.0;
const MIN_GROUND_FLASH_M: f64 = 500.0;
/// How far a ground flash leans, for each metre of its height.
const LEAN: [f32; 2] = [0.05, 0.4];
/// A level flash runs across the view, and by this tangent along it.
const SPAN_SKEW: [f32; 2] = [-0.6, 0.6];
/// Its length over its distance, so that it fills a like part of any view, and the limits on that length.
const SPAN_PER_DISTANCE: [f32; 2] = [0.7, 1.2];
const MIN_SPAN_M: f64 = 800.0;
const MAX_SPAN_M: f64 = 6000.0;
/// From end to end, a hidden flash climbs by this share of the cloud's thickness, and one under the cloud sinks by
/// this share of the base's height.
const HIDDEN_RISE: f64 = 0.08;
const CLOUD_FLASH_DROP: f64 = 0.15;

/// From the middle of the image, with its edges at ±1: how far aside a flash stands, where it meets the cloud, and
/// the row that tells whether the ground is in view.
const IMAGE_X: [f32; 2] = [-0.5, 0.5];
const IMAGE_TOP_Y: [f32; 2] = [0.45, 0.75];
const IMAGE_BOTTOM_Y: f64 = -0.9;
/// The tangent of half the field of view that stands in for a view that is not a perspective: 70° in all.
const USUAL_TAN_HALF_FOV: f64 = 0.7;
/// The farthest that a flash goes to fit under the cloud, and the nearest that thick rain brings it.
const FARTHEST_M: f64 = 15_000.0;
const NEAREST_M: f64 = 250.0;
/// The farthest along the line of sight, as from orbit.
const MAX_SIGHT_M: f64 = 1e6;
/// Of a flash on any bearing from the camera.
const AROUND_DISTANCE_M: [f32; 2] = [1500.0, 6000.0];
/// A flash over a region is sized as if it were this far off.
const REGION_DISTANCE_M: f64 = 3000.0;
/// Up to this coverage, a layer's flashes come from its heroes.
const LONE_COVERAGE: f32 = 0.1;
/// In a hero's widths, or its heights if it is a long one: how far aside from its middle a flash stands, how far toward the camera,
/// so that the rain does not hide it, and the distance that sizes it.
const HERO_ASIDE: [f32; 2] = [-0.3, 0.3];
const HERO_NEARER: [f32; 2] = [0.3, 0.5];
const HERO_SPAN: f64 = 0.7;
/// Clockwise from −Z.
const ANY_BEARING_DEG: [f32; 2] = [0.0, 360.0];

/// What decides its place on the ground.
#[derive(Clone, Copy, PartialEq)]
pub enum FlashPlacement {
    InView,
    Around,
    Over(DVec2),
}

/// One of a layer that has little else, with where it is now. A flash that should be in view prefers those that are.
fn lone_hero<'a>(
    layer: &'a CloudLayer,
    pose: &Pose,
    placement: FlashPlacement,
    between: &mut dyn FnMut([f32; 2]) -> f64,
) -> Option<(&'a Hero, DVec2)> {
    if layer.coverage > LONE_COVERAGE || matches!(placement, FlashPlacement::Over(_)) {
        return None;
    }
    let ahead = (pose.world_from_camera * DVec3::NEG_Z).xz();
    let rank = |hero: &'a Hero| {
        let middle_m = layer.motion.world_place_m(hero.position_m);
        let off_axis_deg = ahead.angle_to(middle_m - pose.position_m.xz()).to_degrees().abs();
        let is_wanted = placement == FlashPlacement::InView && off_axis_deg < pose.fov_x_deg / 2.0;
        (f64::from(is_wanted) + between([0.0, 1.0]), (hero, middle_m))
    };
    layer.heroes.iter().map(rank).max_by(|a, b| a.0.total_cmp(&b.0)).map(|ranked| ranked.1)
}

impl Sequence {
    /// Roughly, of the rain and the fog near the ground.
    pub(super) fn extinction_per_m(&self, scene: &Scene, frame: i32) -> f32 {
        let shutter = camera::shutter(frame, 0.0);
        let falling = self.precipitation(scene, shutter, &Default::default());
        let eye_m = self.camera_pose(shutter[1]).position_m.xz().as_vec2();
        let share = |zones: &Option<Zones>| zones.as_ref().map_or(1.0, |zones| zones.at(eye_m));
        let fog: f32 = self
            .fog(scene, shutter)
            .iter()
            .map(|fog| fog.extinction_per_m() * (fog.depth_m / DIMMING_FOG_DEPTH_M).min(1.0) * share(&fog.zones))
            .sum();
        fog + PrecipitationForm::ALL
            .map(|form| falling.extinction_per_m(form) * share(&falling.zones[form as usize]))
            .iter()
            .sum::<f32>()
    }

    /// Fills in those that are left out, from the camera and the clouds of the flash's own frame.
    pub(super) fn ends_m(&self, first: i32, keys: &Flash, placement: FlashPlacement) -> [DVec3; 2] {
        let (scene, shutter) = (self.scene(first), camera::shutter(first, 0.0));
        let mut random = Random::keyed([keys.seed.unwrap_or_default(), 6]);
        let mut between = |[low, high]: [f32; 2]| f64::from(random.between(low, high));
        let (layers, floor_m) =
            (self.clouds(&scene, shutter), scene.ground.0.as_ref().map_or(0.0, |ground| ground.altitude_m));
        let thickest = layers.iter().max_by(|a, b| a.thickness_m.total_cmp(&b.thickness_m));
        let (base_m, thickness_m) =
            thickest.map_or((floor_m + USUAL_BASE_M, 0.0), |layer| (layer.base_m.into(), f64::from(layer.thickness_m)));
        let terrain = self.terrain(scene.terrain.as_ref(), floor_m);
        let on_ground = |place_m: DVec2| {
            let land_m = terrain.as_ref().map_or(0.0, |terrain| terrain.relief(place_m, 1.0).height_m.max(0.0));
            planet::at_altitude(place_m, floor_m + f64::from(land_m))
        };
        let mut base_m = base_m.max(floor_m + MIN_BASE_HEIGHT_M);
        let pose = self.camera_pose(shutter[1]);
        let (spot_m, across, distance_m) =
            match thickest.and_then(|layer| lone_hero(layer, &pose, placement, &mut between)) {
                Some((hero, middle_m)) => {
                    base_m += f64::from(hero.raise_m.max(0.0));
                    let (way, distance_m) = (middle_m - pose.position_m.xz()).normalize_and_length();
                    let width_m = f64::from(hero.width_m.min(hero.height_m));
                    let offset_m = (way.perp() * between(HERO_ASIDE) - way * between(HERO_NEARER)) * width_m;
                    // A level flash is as long as suits the cloud, and not the view.
                    (middle_m + offset_m, way.perp(), distance_m.min(HERO_SPAN * width_m))
                }
                None => self.spot_m(&scene, first, base_m, placement, &mut between),
            };
        let inside_m = base_m + (MAX_ROOT_SHARE * thickness_m).min(between(ROOT_DEPTH_M));
        if keys.kind == BoltKind::Ground {
            let lean_m = direction(between(ANY_BEARING_DEG), 0.0).xz() * ((inside_m - floor_m) * between(LEAN));
            let to_m =
                keys.to_m.unwrap_or_else(|| on_ground(keys.from_m.map_or(spot_m, |from_m| from_m.xz() - lean_m)));
            let top_m = inside_m.max(planet::altitude_m(to_m) + MIN_GROUND_FLASH_M);
            return [keys.from_m.unwrap_or_else(|| planet::at_altitude(to_m.xz() + lean_m, top_m)), to_m];
        }
        let span_m = (across + across.perp() * between(SPAN_SKEW))
            * ((between(SPAN_PER_DISTANCE) * distance_m).clamp(MIN_SPAN_M, MAX_SPAN_M) * between([-1.0, 1.0]).signum());
        let altitudes_m = if keys.kind == BoltKind::Hidden {
            [inside_m, inside_m + HIDDEN_RISE * thickness_m]
        } else {
            [base_m, base_m - CLOUD_FLASH_DROP * (base_m - floor_m)]
        };
        match (keys.from_m, keys.to_m) {
            (Some(from_m), _) => [from_m, from_m + level(span_m)],
            (_, Some(to_m)) => [to_m - level(span_m), to_m],
            _ => [(-0.5, altitudes_m[0]), (0.5, altitudes_m[1])]
                .map(|(side, altitude_m)| planet::at_altitude(spot_m + span_m * side, altitude_m)),
        }
    }

    /// A place on the ground whose column up to the cloud fills the view, the level way across the line of sight, and
    /// how far off it is.
    fn spot_m(
        &self,
        scene: &Scene,
        first: i32,
        base_m: f64,
        placement: FlashPlacement,
        between: &mut dyn FnMut([f32; 2]) -> f64,
    ) -> (DVec2, DVec2, f64) {
        let shutter = camera::shutter(first, 0.0);
        let camera = self.camera(shutter);
        let (pose, [width, height]) = (camera.poses[1], scene.render.size.map(f64::from));
        let tan = if camera.projection == Projection::Perspective {
            libm::tan(pose.fov_x_deg.to_radians() / 2.0)
        } else {
            USUAL_TAN_HALF_FOV
        };
        let aside = between(IMAGE_X) * tan;
        let [low, middle, high] = [IMAGE_BOTTOM_Y, 0.0, between(IMAGE_TOP_Y)]
            .map(|up| pose.world_from_camera * DVec3::new(aside, up * tan * height / width, -1.0));
        let (eye_m, floor_m) =
            (planet::altitude_m(pose.position_m), scene.ground.0.as_ref().map_or(0.0, |ground| ground.altitude_m));
        let reach_m = |way: DVec3, altitude_m: f64| {
            Some((altitude_m - eye_m) / way.y * way.xz().length()).filter(|&reach_m| reach_m > 0.0)
        };
        let mut distance_m = match reach_m(high, base_m) {
            Some(reach_m) if eye_m < base_m => reach_m.min(FARTHEST_M),
            _ => reach_m(middle, if eye_m < base_m { floor_m } else { base_m }).unwrap_or(FARTHEST_M).min(MAX_SIGHT_M),
        };
        if low.y < 0.0 && eye_m < base_m {
            distance_m =
                distance_m.min((MAX_OPTICAL_DEPTH / f64::from(self.extinction_per_m(scene, first))).max(NEAREST_M));
        }
        let mut way = middle.xz().normalize_or(DVec2::NEG_Y);
        match placement {
            FlashPlacement::InView => {}
            FlashPlacement::Around => {
                (way, distance_m) = (direction(between(ANY_BEARING_DEG), 0.0).xz(), between(AROUND_DISTANCE_M))
            }
            FlashPlacement::Over(spot_m) => {
                return (spot_m, direction(between(ANY_BEARING_DEG), 0.0).xz(), REGION_DISTANCE_M);
            }
        }
        (pose.position_m.xz() + way * distance_m, way.perp(), distance_m)
    }
}
