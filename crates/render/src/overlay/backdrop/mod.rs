//! What the camera sees beyond the air: discs, stars, aurora, airglow and the environment. Each is integrated over the
//! pixels by itself and added after denoising, so it has no noise and loses no detail. The discs have visibility rays
//! of their own, and the rest is multiplied by each pixel's share of open sky.

mod aurora;
pub mod bolts;
mod defocus;
mod disc;
mod pyramid;
mod stars;
mod visibility;

use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::Spectrum;
use welkin_core::sampling::Dimension;
use welkin_core::simd::Scalar;
use welkin_core::texture::Texture;
use welkin_frame::Frame;
use welkin_frame::film::LightGroup;
use welkin_optics::atmosphere::airglow;
use welkin_optics::environment::Gradient;
use welkin_optics::moon::{Face, Moon};
use welkin_trace::world::World;

use super::lattice_point;
use aurora::AuroraImage;
use defocus::Defocus;
pub use visibility::{MOST_RAYS, VisibilityRay, VisibilityTester, illuminance_lux, toward};

/// Broad light that is this much fainter than the sky is not drawn.
const NEGLIGIBLE: f32 = 1e-3;
/// In cd/m²: the brightest of the Milky Way, and of the airglow at the horizon.
const NIGHT_SKY_CD_M2: f32 = 1e-3;

/// An aurora's brightest over its usual luminance.
const AURORA_PEAK: f32 = 10.0;
/// Airglow and aurora lie above this altitude, and nearly all the air below.
const GLOW_FLOOR_M: f32 = 80e3;

/// On the moon's radius, when it is culled.
const MOON_MARGIN: f32 = 1.2;
/// In radians: more than refraction moves anything.
const MOST_LIFT: f32 = 0.06;

/// Those that a frame has.
pub fn lights(frame: &Frame) -> impl Iterator<Item = LightGroup> + use<> {
    let all = [
        (LightGroup::Sky, true),
        (LightGroup::Aurora, frame.aurora.is_some()),
        (LightGroup::SunDisc, frame.sun.is_some() && frame.settings.has_sun_disc),
        (LightGroup::MoonDisc, frame.moon.is_some()),
    ];
    all.into_iter().filter(|light| light.1).map(|light| light.0)
}

/// In cd/m², for each pixel of the frame's window. `open` is the share of each that sees past the clouds and the
/// ground.
pub fn draw(world: &World, frame: &Frame, lights: &[LightGroup], open: &[f32]) -> Vec<Vec3> {
    let tracing_from_world = world.world_from_tracing.inverse();
    let is_in_view = |moon: &&Moon| {
        let reach = MOON_MARGIN * moon.drawn_sin_radius() + MOST_LIFT + world.view.turn_radians();
        world.view.may_see(tracing_from_world.transform_vector3(moon.direction).as_vec3(), reach)
    };
    let moon = frame
        .moon
        .as_ref()
        .filter(is_in_view)
        .map(|moon| Face::new(moon, welkin_optics::stars::moon_map(), &tracing_from_world));
    let broad_sky = |frame: &Frame, open: &[f32]| {
        let mut pixels = vec![Vec3::ZERO; open.len()];
        if lights.contains(&LightGroup::Sky) {
            stars::add(world, frame, moon.as_ref(), &mut pixels);
        }
        let real_share = |i: usize| world.view.real_share(frame.settings.window.centre(i));
        pixels.par_iter_mut().zip(open).enumerate().for_each(|(i, (pixel, open))| *pixel *= *open * real_share(i));
        BroadSky::new(world, frame, moon.as_ref(), lights).add(open, &mut pixels);
        pixels
    };
    let blur = world.view.lens.map_or(0.0, |lens| lens.radius_m / lens.focus_m / world.view.pixel_radians());
    let Some(defocus) = Defocus::new(blur, frame.settings.window, frame.settings.size) else {
        let mut pixels = broad_sky(frame, open);
        disc::add(world, frame, moon.as_ref(), lights, &mut pixels);
        return pixels;
    };
    let mut wider = frame.clone();
    wider.settings.window = defocus.source;
    let mut discs = vec![Vec3::ZERO; defocus.source.pixels()];
    disc::add(world, &wider, moon.as_ref(), lights, &mut discs);
    let (sky, discs) = (defocus.apply(&broad_sky(&wider, &vec![1.0; discs.len()])), defocus.apply(&discs));
    (0..open.len()).map(|i| sky[i] * open[i] + discs[i]).collect()
}

/// A picture on the sky.
struct SkyTexture<'a> {
    texture: &'a Texture,
    map_from_tracing: Mat3,
    /// Turns texels into cd/m².
    scale: Vec3,
    /// The angle through which the sky turns while the shutter is open, about an axis in tracing space.
    sweep: Vec3,
}

/// The parts of the backdrop that are wider than a pixel.
struct BroadSky<'a> {
    world: &'a World,
    frame: &'a Frame,
    moon: Option<&'a Face<'a>>,
    maps: Vec<SkyTexture<'a>>,
    gradient: Option<&'a Gradient>,
    airglow: Option<Spectrum>,
    aurora: Option<AuroraImage>,
}

impl<'a> BroadSky<'a> {
    fn new(world: &'a World, frame: &'a Frame, moon: Option<&'a Face<'a>>, lights: &[LightGroup]) -> Self {
        let has_sky = lights.contains(&LightGroup::Sky);
        let shows = |cd_m2: f32| cd_m2 > NEGLIGIBLE * world.lights.darkest_cd_m2;
        let from_tracing = |world_from_own: glam::DQuat| {
            (glam::DMat3::from_quat(world_from_own.inverse()) * world.world_from_tracing.matrix3).as_mat3()
        };
        let environment =
            frame.environment.map.as_ref().filter(|map| map.is_visible && has_sky).map(|map| SkyTexture {
                texture: &map.texture,
                map_from_tracing: from_tracing(map.world_from_map),
                scale: Vec3::splat(map.white_cd_m2),
                sweep: Vec3::ZERO,
            });
        let stars = frame.stars.as_ref().filter(|_| has_sky).and_then(|stars| {
            let (texture, white) = match &stars.map {
                Some((texture, white)) => (&**texture, *white),
                None if shows(NIGHT_SKY_CD_M2 * stars.milky_way * stars.brightness) => {
                    (welkin_optics::stars::milky_way(), stars.milky_way)
                }
                None => return None,
            };
            Some(SkyTexture {
                texture,
                map_from_tracing: stars::MAP_FROM_STARS * from_tracing(stars.world_from_stars),
                scale: Vec3::from(stars.tint) * (white * stars.brightness),
                sweep: (world.world_from_tracing.matrix3.transpose() * stars.sweep).as_vec3(),
            })
        });
        let airglow =
            frame.atmosphere.as_ref().map(|air| air.airglow).filter(|&glow| has_sky && shows(NIGHT_SKY_CD_M2 * glow));
        let aurora = frame
            .aurora
            .as_ref()
            .filter(|aurora| lights.contains(&LightGroup::Aurora) && shows(AURORA_PEAK * aurora.usual_cd_m2()));
        Self {
            world,
            frame,
            moon,
            maps: environment.into_iter().chain(stars).collect(),
            gradient: frame.environment.gradient.as_ref().filter(|_| has_sky),
            airglow: airglow.map(|strength| airglow::ZENITH_CD_M2 * strength),
            aurora: aurora.map(|aurora| AuroraImage::new(aurora, world, frame.settings.size)),
        }
    }

    fn add(&self, open: &[f32], pixels: &mut [Vec3]) {
        if self.maps.is_empty() && self.airglow.is_none() && self.aurora.is_none() && self.gradient.is_none() {
            return;
        }
        let window = self.frame.settings.window;
        pixels.par_iter_mut().zip(open).enumerate().for_each(|(i, (pixel, &open))| {
            let centre = window.centre(i);
            // From under the glowing layers, nothing of them lies in front of the clouds.
            if open > 0.0 || self.world.view.position().y > GLOW_FLOOR_M {
                let [near, far] = self.pixel(centre);
                *pixel += near + far * open;
            }
        });
    }

    fn ray(&self, at: Vec2, time: f32) -> (Vec3, Vec3) {
        let (origin, direction) = self.world.view.ray::<Scalar>(at.x.into(), at.y.into(), time.into());
        (origin.get(), self.world.view.lifted(direction).get())
    }

    /// The light from in front of the air and the clouds, and that from behind them.
    fn pixel(&self, centre: Vec2) -> [Vec3; 2] {
        let (world, filter) = (self.world, self.frame.settings.filter);
        let (origin, direction) = self.ray(centre, 0.0);
        let (pixel_radians, blur) =
            (world.view.pixel_radians(), self.ray(centre, -0.5).1.distance(self.ray(centre, 0.5).1));
        let times = ((blur / pixel_radians) as u32).clamp(1, 32);
        let when = |index: u32, count: u32| (index as f32 + 0.5) / count as f32 - 0.5;

        let mut glows = [Spectrum::ZERO; 2];
        for index in 0..if self.airglow.is_some() || self.aurora.is_some() { times } else { 0 } {
            let seen = if times > 1 { self.ray(centre, when(index, times)).1 } else { direction };
            let aurora = self.aurora.as_ref().map_or([Spectrum::ZERO; 2], |display| display.toward(world, seen));
            let columns = self.airglow.map_or([0.0; 2], |_| airglow::columns(origin, seen));
            for side in 0..2 {
                glows[side] += (aurora[side] + self.airglow.unwrap_or_default() * columns[side]) / times as f32;
            }
        }

        let mut beyond = Vec3::ZERO;
        for map in &self.maps {
            let texels = map.texture.size()[0] as f32 / std::f32::consts::TAU;
            let across = pixel_radians * texels;
            let count = ((4.0 * across * across + (blur + map.sweep.length()) * texels) as u32).clamp(1, 64);
            for index in 0..count {
                let offset = Vec2::from(
                    [Dimension::PixelX, Dimension::PixelY]
                        .map(|axis| filter.sample(lattice_point(0, index, axis)).get()),
                );
                let time = when(index, count);
                let seen = if count > 1 { self.ray(centre + offset, time).1 } else { direction };
                let turned = glam::Quat::from_scaled_axis(map.sweep * -time) * seen;
                let is_hidden = self.moon.is_some_and(|moon| moon.hides(seen));
                beyond += map.texture.toward(map.map_from_tracing * turned)
                    * map.scale
                    * (f32::from(!is_hidden) / count as f32);
            }
        }
        if let Some(gradient) = self.gradient {
            beyond += gradient.toward(world.world_from_tracing.transform_vector3(direction.as_dvec3()));
        }
        let Some(sky) = &world.sky else { return [glows[0].rgb(), glows[1].rgb() + beyond] };
        [glows[0].rgb(), ((glows[1] + Spectrum::light(beyond)) * sky.transmittance(origin, direction)).rgb()]
    }
}
