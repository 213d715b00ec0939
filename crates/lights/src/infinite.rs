//! The infinite light is the broad light from beyond the air: the environment, starlight, airglow and aurora. Only paths
//! that have scattered see this blurred form of it. The camera sees the backdrop.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use welkin_core::bake::Store;
use welkin_core::color::{Spectrum, luminance};
use welkin_core::simd::{Level, M, Scalar, Simd, U, V3, chunks};
use welkin_core::texture::Texture;
use welkin_core::with_simd;
use welkin_frame::film::LightGroup;
use welkin_optics::atmosphere::skylight::legendre_2;
use welkin_optics::atmosphere::{TOP_M, airglow};
use welkin_optics::stars;
use welkin_trace::light::{AmbientTable, EscapedRays, InfiniteLight};
use welkin_trace::sky::Sky;
use welkin_trace::world::World;

use crate::LightContext;
use crate::aurora::Shells;
use crate::sky_map::MapLight;

/// Of the octahedral map of directions.
const SIDE: usize = 48;
const ROWS: usize = AmbientTable::ROWS;
/// From higher up, the aurora above the camera says nothing of the light on the air in view.
const LOW_CAMERA_M: f32 = 60_000.0;

pub struct EnvironmentLight {
    pub dome: Vec<Spectrum>,
    pub aurora: Option<Shells>,
}

#[inline(always)]
pub fn texel_toward<S: Simd>(d: V3<S>) -> U<S> {
    let length = d.x.abs() + d.y.abs() + d.z.abs();
    let (x, z) = (d.x / length, d.z / length);
    let mut texel = U::from(0);
    for (own, other) in [(z, x), (x, z)] {
        let folded = 1.0 - other.abs();
        let place = own.when(d.y.gt(0.0), folded.when(own.gt(0.0), -folded));
        texel = texel * SIDE as u32 + ((place + 1.0) * (SIDE / 2) as f32).min(SIDE as f32 - 0.5).int();
    }
    texel
}

/// Of a point within a texel, and the texel's solid angle.
fn direction_of(texel: usize, within: [f32; 2]) -> (Vec3, f32) {
    let [x, z] =
        [0, 1].map(|axis| ([texel % SIDE, texel / SIDE][axis] as f32 + within[axis]) / (SIDE / 2) as f32 - 1.0);
    let y = 1.0 - x.abs() - z.abs();
    let point = if y > 0.0 {
        Vec3::new(x, y, z)
    } else {
        Vec3::new((1.0 - z.abs()).copysign(x), y, (1.0 - x.abs()).copysign(z))
    };
    (point.normalize(), 4.0 / (SIDE * SIDE) as f32 / (point.length() * point.length_squared()))
}

/// Points within a texel. None lies on the horizon, which runs through texels' centres.
const POINTS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

pub(crate) fn add(world: &mut World, context: &LightContext, store: &mut Store) {
    let has_sky = context.groups.contains(&LightGroup::Sky);
    world.uniform = Spectrum::light(Vec3::splat(context.frame.environment.uniform_cd_m2)) * f32::from(has_sky);
    if let Some((light, table)) = EnvironmentLight::new(world, context, store) {
        world.lights.set_infinite(Box::new(light), table);
    }
}

impl InfiniteLight for EnvironmentLight {
    fn le(&self, level: Level, rays: &EscapedRays, radiances: &mut Vec<Spectrum>) {
        with_simd!(level, S => self.le_batch::<S>(rays, radiances));
    }
}

impl EnvironmentLight {
    /// `None` if there is none bright enough to matter.
    fn new(world: &World, context: &LightContext, store: &mut Store) -> Option<(Self, AmbientTable)> {
        let (&LightContext { frame, groups, map, least_cd_m2, .. }, tracing_from_world) =
            (context, world.world_from_tracing.inverse());
        let (environment, world_from_tracing) = (&frame.environment, tracing_from_world.inverse());
        let starlight = frame.stars.as_ref().map_or(Spectrum::ZERO, |stars| {
            let own = |(map, white): &(Arc<Texture>, f32)| {
                Spectrum::light(store.get(map, || MapLight::new(map)).mean * *white)
            };
            let usual = || Spectrum::grey(stars::CATALOGUE_MEAN_CD_M2 + stars::MILKY_WAY_MEAN_CD_M2 * stars.milky_way);
            stars.map.as_ref().map_or_else(usual, own) * Spectrum::filter(stars.tint) * stars.brightness
        });
        let airglow = airglow::ZENITH_CD_M2 * frame.atmosphere.as_ref().map_or(0.0, |air| air.airglow);
        let aurora = frame.aurora.as_ref().filter(|aurora| aurora.usual_cd_m2() > least_cd_m2);
        let (aurora, has_dome) =
            (aurora.filter(|_| groups.contains(&LightGroup::Aurora)), groups.contains(&LightGroup::Sky));
        let is_faint = (starlight + airglow * 2.0).mean() + environment.uniform_cd_m2 <= least_cd_m2;
        if aurora.is_none() && (!has_dome || is_faint && map.is_none() && environment.gradient.is_none()) {
            return None;
        }

        let radiance = |direction: Vec3| {
            let in_world = world_from_tracing.transform_vector3(direction.as_dvec3());
            let mut rgb = Vec3::splat(environment.uniform_cd_m2);
            if let Some((map, light)) = environment.map.as_ref().zip(map) {
                rgb += light.diffuse.toward((map.world_from_map.inverse() * in_world).as_vec3()) * map.white_cd_m2;
            }
            rgb += environment.gradient.as_ref().map_or(Vec3::ZERO, |gradient| gradient.toward(in_world));
            (Spectrum::light(rgb) + starlight + airglow * airglow::columns(Vec3::ZERO, direction.abs())[1])
                * f32::from(has_dome)
        };
        let texel =
            |texel| POINTS.iter().fold(Spectrum::ZERO, |sum, &at| sum + radiance(direction_of(texel, at).0)) / 4.0;
        let dome: Vec<Spectrum> = (0..SIDE * SIDE).into_par_iter().map(texel).collect();
        let flux = dome.iter().enumerate().map(|(i, light)| luminance(light.rgb()) * direction_of(i, [0.5; 2]).1);
        let table = AmbientTable {
            steady_cd_m2: flux.sum::<f32>() / (4.0 * PI),
            is_complete: aurora.is_none() || context.altitude_m < LOW_CAMERA_M,
            ..AmbientTable::default()
        };
        let light = Self { dome, aurora: aurora.map(|aurora| Shells::new(aurora, tracing_from_world)) };
        let table = light.tabulate(world.sky.as_ref(), table);
        Some((light, table))
    }

    /// Each direction of the dome is a small sun, for which the sky's tables know the answer.
    fn tabulate(&self, sky: Option<&Sky>, mut table: AmbientTable) -> AmbientTable {
        let sun = |i: usize| {
            let (direction, steradians) = direction_of(i / 2, POINTS[1 + i % 2]);
            // Air in the distance has the aurora that is below the horizon here.
            let mut found = Spectrum::ZERO;
            self.radiance::<Scalar>(M::within(0, 1), Vec3::ZERO.into(), direction.into(), |_, light| found = light);
            let is_known = table.is_complete && direction.y > 0.0;
            (direction, if is_known { found } else { self.dome[i / 2] } * (steradians / 2.0))
        };
        let suns: Vec<(Vec3, Spectrum)> = (0..2 * SIDE * SIDE).map(sun).collect();
        let on_ground = |mu: f32| match sky {
            Some(sky) => sky.sunlight.at(sky.ground_m, mu) * mu.max(0.0) + sky.skylight.irradiance(mu),
            None => mu.max(0.0).into(),
        };
        table.irradiance =
            suns.iter().fold(Spectrum::ZERO, |sum, &(direction, lux)| sum + lux * on_ground(direction.y));
        let Some(sky) = sky else { return table };
        let row = |row: usize| {
            let height_m = TOP_M * (row * row) as f32 / ((ROWS - 1) * (ROWS - 1)) as f32;
            suns.iter().fold([Spectrum::ZERO; 5], |[mean, x, y, z, zonal], &(d, lux)| {
                let beam = lux * sky.sunlight.at(height_m + sky.ground_m, d.y) / (4.0 * PI);
                let [diffuse, upward, second] = sky.skylight.moments(height_m, d.y).map(|moment| moment * lux);
                let zonal = zonal + beam * legendre_2(d.y) + second;
                [mean + beam + diffuse, x + beam * d.x, y + beam * d.y + upward, z + beam * d.z, zonal]
            })
        };
        AmbientTable { moments: (0..ROWS).into_par_iter().map(row).collect(), ..table }
    }

    fn le_batch<S: Simd>(&self, rays: &EscapedRays, radiances: &mut Vec<Spectrum>) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(rays.len()) {
                    let [origin, direction] = rays.get::<S>(at);
                    self.radiance(
                        M::within(at, rays.len()),
                        origin,
                        direction,
                        #[inline(always)]
                        |_, radiance| radiances.push(radiance),
                    );
                }
            },
        );
    }

    /// Calls `each` with a lane and the radiance that its ray finds in space.
    #[inline(always)]
    fn radiance<S: Simd>(&self, live: M<S>, origin: V3<S>, direction: V3<S>, mut each: impl FnMut(usize, Spectrum)) {
        let texels = texel_toward(direction).lanes();
        let Some(shells) = &self.aurora else {
            return live.lanes().for_each(|lane| each(lane, self.dome[texels[lane] as usize]));
        };
        let [a, b, c] = Shells::crossings(origin, direction);
        let crossings = [(a.0.lanes(), a.1.lanes()), (b.0.lanes(), b.1.lanes()), (c.0.lanes(), c.1.lanes())];
        for lane in live.lanes() {
            let glows = crossings.iter().map(|(texels, factors)| shells.column(texels[lane]) * factors[lane]);
            each(lane, glows.fold(self.dome[texels[lane] as usize], |sum, glow| sum + glow));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_domes_texels_are_found_again_and_fill_the_sphere() {
        let mut steradians = 0.0;
        for texel in 0..SIDE * SIDE {
            let (direction, area) = direction_of(texel, POINTS[texel % 4]);
            assert_eq!(texel_toward::<Scalar>(direction.into()).lanes()[0] as usize, texel);
            steradians += area;
        }
        assert!((steradians / (4.0 * PI) - 1.0).abs() < 0.01);
    }
}
