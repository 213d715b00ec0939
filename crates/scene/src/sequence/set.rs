//! From the keys of one frame to its set.

use glam::{DVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use welkin_core::math::sin_cos_turns;
use welkin_core::zone::Patchwork;
use welkin_frame::Set;
use welkin_frame::geometry::Showing;
use welkin_optics::material::weathering::{Mask, RAIN, SNOW, Weathering};
use welkin_optics::terrain::{HeightMap, Landform, Terrain};

use super::{Sequence, models, objects};
use crate::input::Instant;
use crate::input::keys::{self, Scene};
use crate::weather::{self, SurfaceAccumulation};

/// The height of the peaks where it is left out, and the width of a range over that height.
const MOUNTAIN_HEIGHT_M: f32 = 1700.0;
const MOUNTAIN_ASPECT: f32 = 3.6;
const HILL_HEIGHT_M: f32 = 250.0;
const HILL_ASPECT: f32 = 7.0;
/// Where neither a key nor the file gives it.
const HEIGHT_MAP_WIDTH_M: f64 = 40_000.0;

impl Sequence {
    /// Without its trails.
    pub(super) fn weathering(&self, scene: &Scene, now: Instant) -> Weathering {
        let keys = &scene.weather;
        let of = |surface: &SurfaceAccumulation| {
            let snow_depth_m = keys
                .snow_depth_m
                .or(keys.snow_cover.map(weather::usual_snow_depth_m))
                .unwrap_or(surface.snow_depth_m());
            let puddles = keys.puddles.or(keys.wetness.map(weather::usual_puddles)).unwrap_or(surface.puddles);
            let cover = keys.snow_cover.unwrap_or(weather::snow_cover(snow_depth_m));
            Vec4::new(keys.wetness.unwrap_or(surface.wetness), cover, puddles, snow_depth_m)
        };
        let (ground, share) = match self.shower_accumulation(now) {
            Some((nodes, shares)) => {
                (Some((shares.grid, nodes)), shares.at(self.camera_pose(now).position_m.xz().as_vec2())[0])
            }
            None => (self.regional_accumulation(now), 1.0),
        };
        let nodes = ground.as_ref().map_or_else(|| vec![self.accumulation(now)], |(_, nodes)| nodes.clone());
        let most = nodes.iter().map(of).fold(Vec4::ZERO, Vec4::max);
        let slant = |kind: usize| {
            nodes
                .iter()
                .max_by(|a, b| of(a)[kind].total_cmp(&of(b)[kind]))
                .map_or(Vec2::ZERO, |surface| surface.slants[kind])
        };
        let differ = |(_, nodes): &(_, Vec<SurfaceAccumulation>)| nodes.iter().any(|surface| of(surface) != most);
        Weathering {
            amounts: most.xy().into(),
            puddles: most.z,
            snow_depth_m: most.w,
            slants: [RAIN, SNOW].map(slant),
            map: ground.filter(differ).map(|(grid, nodes)| Patchwork {
                grid,
                values: nodes.iter().map(|surface| of(surface).xyw().into()).collect(),
            }),
            rain_mm_h: self.landed(&self.weather_at(now, None), now).rain_mm_h * share,
            time_s: self.shot.weather_s(now),
            masks: scene.masks.iter().map(mask).collect(),
            trails: Default::default(),
        }
    }

    pub(super) fn set(&self, scene: &Scene, shutter: [Instant; 3]) -> Set {
        let (now, wind, is_grounded) = (shutter[1], self.weather_at(shutter[1], None).wind, scene.ground.0.is_some());
        let mut weathering = self.weathering(scene, now);
        if !weathering.is_dry() || scene.water.is_some() {
            weathering.trails = self.trails(scene, now);
        }
        let imported_lamps =
            scene.objects.iter().enumerate().flat_map(|(index, keys)| self.lamps_of_object(index, keys, now));
        Set {
            parts: (0..scene.objects.len()).flat_map(|index| self.parts(index, shutter)).flatten().collect(),
            names: (0..)
                .zip(&scene.objects)
                .map(|(index, keys)| models::object_name(index, keys.name.clone()))
                .collect(),
            node_names: self.models.node_names.clone(),
            ground: scene.ground.0.as_ref().map_or(Showing::Shown, |ground| ground.visibility),
            lamps: scene.lamps.iter().flat_map(objects::lamps).chain(imported_lamps).collect(),
            terrain: scene.ground.0.as_ref().and_then(|ground| self.terrain(scene.terrain.as_ref(), ground.altitude_m)),
            water: scene
                .water
                .as_ref()
                .filter(|_| is_grounded)
                .map(|water| self.water(water, wind.speed_m_s as f32, shutter)),
            is_farmed: scene.water.is_none() && scene.ground.0.as_ref().is_some_and(|ground| ground.albedo.is_none()),
            weathering,
            falling: weather::slants(wind.speed_m_s, wind.from_deg + scene.location.north_yaw_deg),
            icicles_m: if scene.objects.is_empty() { 0.0 } else { self.icicles_m(scene, now) },
            viewers: self.viewers.get_or_init(|| self.viewers(scene)).clone(),
        }
    }

    pub(super) fn terrain(&self, keys: Option<&keys::Terrain>, ground_m: f64) -> Option<Terrain> {
        let keys = keys?;
        let (usual_m, aspect) = if keys.r#type == Landform::Mountains {
            (MOUNTAIN_HEIGHT_M, MOUNTAIN_ASPECT)
        } else {
            (HILL_HEIGHT_M, HILL_ASPECT)
        };
        let elevation = self.maps.elevation.as_ref();
        let range_m =
            elevation.and_then(|own| own.range_m).map(|range_m| range_m.map(|altitude_m| altitude_m - ground_m as f32));
        let range_m = match (range_m, keys.height_m) {
            (Some([low_m, high_m]), Some(height_m)) if high_m > 0.0 => [low_m * height_m / high_m.max(1e-3), height_m],
            (Some(range_m), _) => range_m,
            (None, height_m) => [0.0, height_m.unwrap_or(usual_m)],
        };
        let height_m = range_m[1].max(1.0);
        let map = keys.height_map.as_ref().zip(elevation).map(|(plan, elevation)| {
            let shape = elevation.size_m.unwrap_or(DVec2::from(elevation.shares.size().map(|side| side as f64)));
            let width_m = plan.width_m.or(elevation.size_m.map(|size_m| size_m.x)).unwrap_or(HEIGHT_MAP_WIDTH_M);
            HeightMap {
                shares: elevation.shares.clone(),
                range_m,
                centre_m: plan.centre_m,
                size_m: shape / shape.x * width_m,
            }
        });
        Some(Terrain {
            form: keys.r#type,
            height_m,
            width_m: aspect * height_m * keys.scale,
            seed: keys.seed,
            valley_m: keys.valley_m,
            map,
            forest: keys.forest,
            broadleaf: keys.broadleaf,
            hedges: keys.hedges,
            tree_line_m: keys.tree_line_m,
            snow_line_m: keys.snow_line_m,
        })
    }
}

fn mask(keys: &keys::Mask) -> Mask {
    Mask {
        outline: keys.r#type,
        centre_m: keys.centre_m,
        size_m: keys.size_m.as_vec2(),
        axis: glam::Vec2Swizzles::yx(sin_cos_turns((keys.rotation_deg / 360.0) as f32)),
        softness_m: keys.softness_m,
        ceiling_m: keys.ceiling_m,
        caps: [keys.max_wetness, keys.max_snow],
    }
}
