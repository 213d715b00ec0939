//! Spindrift: the spray that a gale tears from breaking crests, and the haze of it that lies over the sea.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::bake::Store;
use welkin_core::math::{level, smoothstep};
use welkin_core::noise::Noise;
use welkin_core::simd::{F, Simd, V3};
use welkin_core::zone::{NodeGrid, Patchwork};
use welkin_optics::material::water::WaterSurface;
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::medium::shell::{Drifting, Shell, world_from_level};
use welkin_trace::medium::{Density, Detail, MediumProperties, Piecewise, RaySpan, Segmented};
use welkin_trace::world::World;

use crate::shower::density_in_shell;

/// Spindrift starts in a gale, Beaufort 8, and fills the air in a hurricane.
const WIND_M_S: [f32; 2] = [15.0, 34.0];
/// In a fresh plume at the strongest wind, and the share of that in the haze.
const EXTINCTION_PER_M: f32 = 0.4;
const HAZE_SHARE: f32 = 0.01;
const ASYMMETRY: f32 = 0.6;
/// In the length of the waves that break: the scale height of a plume, and how far downwind it reaches.
const PLUME_DEPTH: f32 = 0.055;
const PLUME_LENGTH: f32 = 0.55;
/// The haze's scale height in a plume's, and the top of both in that.
const HAZE_DEPTHS: f32 = 2.5;
const TOP_DEPTHS: f32 = 3.0;
/// The share of the wind's speed at which its wisps travel.
const PACE: f64 = 0.7;

/// Of the map of plumes. Beyond it there is only haze.
const FOCUS_M: f32 = 160.0;
const REACH_M: f32 = 2500.0;
const SIDE: usize = 320;

struct Spray {
    shell: Shell,
    /// Around the camera: the water's altitude, and the strength of the plume on it.
    plumes: Patchwork<2>,
    camera_m: Vec2,
    depth_m: f32,
    noise: Arc<Noise>,
    texels_from_level: Affine3A,
}

pub fn add_spray(world: &mut World, store: &mut Store) {
    let Some((shader, sea)) = world.set.as_ref().and_then(|set| Some((&set.shader, set.shader.water.as_ref()?))) else {
        return;
    };
    let strength = smoothstep(WIND_M_S[0], WIND_M_S[1], sea.water.wind_m_s).sqrt() * sea.water.gain.min(1.0);
    if strength * sea.water.foam == 0.0 {
        return;
    }
    let (depth_m, [lowest_m, highest_m]) = (PLUME_DEPTH * sea.waves.breaker_m, sea.waves.range_m());
    let altitudes_m =
        [lowest_m, highest_m + TOP_DEPTHS * HAZE_DEPTHS * depth_m].map(|height_m| world.ground_m + height_m);
    let (downwind, from_level) = (level(sea.water.downwind.as_dvec2()), world_from_level(&world.world_from_tracing));
    let blown_m = downwind * (PACE * f64::from(WIND_M_S[0] + WIND_M_S[1]) / 2.0 * sea.water.time_s);
    let space = Drifting { from_level: DAffine3::from_translation(-blown_m) * from_level, seed: 1 };
    let bearing_deg = libm::atan2(downwind.x, -downwind.z).to_degrees();
    let camera_m = (shader.origin_m - from_level.translation).as_vec3();
    let spray = Spray {
        shell: Shell::new(altitudes_m, DVec2::ZERO, &world.world_from_tracing),
        plumes: plumes(sea, world.ground_m),
        camera_m: Vec2::new(camera_m.x, camera_m.z),
        depth_m,
        noise: Noise::shared(store),
        texels_from_level: space.along(bearing_deg).texels(0, Vec3::new(6.0, 1.3, 1.8) * depth_m, DVec3::ZERO),
    };
    let scatterer = Scatterer::HenyeyGreenstein { g: ASYMMETRY };
    let white = MediumProperties::white(scatterer, strength * EXTINCTION_PER_M, HAZE_DEPTHS * depth_m, altitudes_m[1]);
    world.add_medium(Box::new(Piecewise(spray)), MediumProperties { is_haze: true, is_veil: true, ..white }, store);
}

fn plumes(sea: &WaterSurface, level_m: f32) -> Patchwork<2> {
    const TAPS: u32 = 7;

    let grid = NodeGrid::around(Vec2::ZERO, FOCUS_M, REACH_M, SIDE);
    let map = |value: &(dyn Fn(Vec2) -> [f32; 2] + Sync)| Patchwork {
        grid,
        values: (0..SIDE * SIDE).into_par_iter().map(|node| value(grid.node_m(node))).collect::<Vec<_>>().into(),
    };
    let crests =
        map(&|at_m| sea.waves.crest(at_m, at_m.length_squared() / (0.5 * FOCUS_M * SIDE as f32), sea.water.foam));
    map(&|at_m| {
        let torn = |tap: u32| {
            let gone = tap as f32 / TAPS as f32;
            let excess = crests.at(at_m - sea.water.downwind * (gone * PLUME_LENGTH * sea.waves.breaker_m))[1];
            smoothstep(-0.1, 0.6, excess) * (1.0 - gone) * (1.0 - gone)
        };
        [level_m + crests.at(at_m)[0], (0..TAPS).map(torn).fold(0.0, f32::max)]
    })
}

impl Density for Spray {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S> {
        self.shell.span(origin, direction, time, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        let level = self.shell.level(p);
        let [water_m, plume] = self.plumes.read(level.xz() - self.camera_m);
        let depths = (level.y - water_m).max(0.0) * (1.0 / self.depth_m);
        let mut density = (depths * (-1.0 / HAZE_DEPTHS)).exp()
            * HAZE_SHARE
            * ((self.shell.top_m - level.y) * (0.5 / self.depth_m)).saturate();
        let is_torn = plume.gt(0.0) & depths.lt(6.0);
        if is_torn.any() {
            let wisps = (self.noise.wisp(level.transformed(&self.texels_from_level)) * 0.45 + 0.4).saturate();
            density =
                density + (plume * wisps * (-depths / (wisps + 0.5)).exp() * (1.0 - HAZE_SHARE)).when(is_torn, 0.0);
        }
        (density, 0.0.into())
    }

    fn at_point(&self, p: Vec3) -> f32 {
        density_in_shell(self, &self.shell, p)
    }
}

impl Segmented for Spray {
    #[inline(always)]
    fn piece_m<S: Simd>(&self, t: F<S>, start: F<S>, detail: Detail<S>) -> F<S> {
        /// The share of its distance that a piece grows to.
        const GROWTH: f32 = 0.1;

        (t * GROWTH).max(2.0 * self.depth_m).when(detail.is_fine(), (t - start).max(8.0 * self.depth_m)).max(t * 1e-5)
    }
}
