//! The lights of a frame. Each vertex sends one shadow ray, to a source chosen by the light that it could give there.
//! What is too broad to aim at is [`Ambient`], and paths find it by leaving.

pub mod ambient;
pub mod aurora;
pub mod lamps;
pub mod sparks;
mod town;

use std::f32::consts::PI;

use glam::{DAffine3, Vec3};

use crate::atmosphere::Refraction;
use crate::bake::Store;
use crate::bake::sky_map::MapLight;
use crate::bake::sunlight::horizon;
use crate::color::{Spectrum, luminance};
use crate::film::Light;
use crate::frame::Frame;
use crate::light::Disc;
use crate::math::planet::{self, FAR_M, RADIUS_M};
use crate::sampling::Random;
use crate::simd::{F, Scalar, Simd, U, V3};
use crate::world::Sky;
pub use ambient::Ambient;
use lamps::Lantern;
use sparks::Sparks;
pub use town::Lamplight;

/// A light that is this much fainter than the darkest skylight in view is left out.
const NEGLIGIBLE: f32 = 1e-3;
/// A source with a smaller share of a vertex's light is never chosen there: the rare choice would be a firefly.
const LEAST_SHARE: f32 = 1e-4;
/// The light in a total eclipse, from the corona and from the air outside the shadow.
const TOTALITY: f32 = 5e-5;

pub struct Lights {
    /// The sun comes first, if there is one.
    pub distant: Vec<Disc>,
    pub towns: Vec<Lamplight>,
    /// They have a shadow ray of their own.
    pub lamps: Vec<Lantern>,
    /// With these, the lamps are the stretches of lightning.
    pub sparks: Option<Sparks>,
    pub ambient: Option<Ambient>,
    /// The source that is likely to light most of the view.
    pub key: Option<Vec3>,
    /// Roughly the least luminance of the clear sky in view.
    pub darkest_cd_m2: f32,
    /// `None` if nothing hides a light that has set.
    planet_m: Option<f32>,
}

/// The source that each vertex chose.
#[derive(Clone, Copy)]
pub struct Choice<S: Simd> {
    /// Counts the distant lights, and then the towns.
    pub source: U<S>,
    pub direction: V3<S>,
    pub sin_radius: F<S>,
    pub distance_m: F<S>,
    /// Over the chance of the choice.
    pub lux: F<S>,
}

/// Where the lights are to be seen from.
pub struct Stand<'a> {
    pub sky: Option<&'a Sky>,
    pub planet_m: Option<f32>,
    pub altitude_m: f32,
    pub refraction: Refraction,
    pub tracing_from_world: DAffine3,
    /// The rest are left out.
    pub shining: &'a [Light],
}

/// The sun, dimmed by the moon in front of it.
pub fn sunlight(frame: &Frame, tracing_from_world: &DAffine3) -> Option<Disc> {
    let mut sun = Disc::new(frame.sun.as_ref()?, tracing_from_world);
    if let Some(moon) = &frame.moon {
        let centre = tracing_from_world.transform_vector3(moon.direction).as_vec3();
        sun.illuminance_lux *= sun.share_past(centre, moon.drawn_sin_radius()).max(TOTALITY);
    }
    Some(sun)
}

pub fn moonlight(frame: &Frame, tracing_from_world: &DAffine3) -> Option<Disc> {
    frame.moon.as_ref().map(|moon| Disc {
        direction: tracing_from_world.transform_vector3(moon.direction).as_vec3(),
        sin_radius: libm::sin(moon.angular_diameter_deg.to_radians() / 2.0) as f32,
        illuminance_lux: moon.illuminance_lux(),
        tint: moon.spectrum(),
    })
}

impl Lights {
    pub fn new(frame: &Frame, stand: &Stand, store: &mut Store) -> Self {
        let refracted = |disc: Disc| Disc { direction: stand.refraction.shining(disc.direction), ..disc };
        let sun = sunlight(frame, &stand.tracing_from_world).map(refracted);
        let darkest_cd_m2 = stand.sky.zip(sun).map_or(0.0, |(sky, sun)| {
            let mu = sun.direction.y + 2.0 * horizon::<Scalar>((stand.altitude_m - sky.ground_m).max(0.0).into()).get();
            let thinning = libm::expf(-stand.altitude_m.max(0.0) / 6000.0);
            luminance((sky.skylight.irradiance(mu) * sun.tint).rgb()) * sun.illuminance_lux * thinning / PI
        });
        let darkest_cd_m2 = darkest_cd_m2 + 0.1 * frame.environment.uniform_cd_m2;
        let least_cd_m2 = NEGLIGIBLE * darkest_cd_m2;
        let shows = |disc: &Disc| disc.illuminance_lux * disc.tint.mean() > PI * least_cd_m2;

        let map = frame.environment.map.as_ref().map(|map| store.get(&map.texture, || MapLight::new(&map.texture)));
        let spot = frame.environment.map.as_ref().zip(map.as_deref()).and_then(|(map, light)| {
            let spot = light.spot.as_ref()?;
            let direction = stand.tracing_from_world.transform_vector3(map.world_from_map * spot.direction.as_dvec3());
            Some(Disc {
                direction: direction.as_vec3(),
                sin_radius: spot.sin_radius,
                illuminance_lux: luminance(spot.flux) * map.white_cd_m2,
                tint: Spectrum::light(spot.flux / luminance(spot.flux)),
            })
        });
        let shines = |light: Light| stand.shining.contains(&light);
        let moon = moonlight(frame, &stand.tracing_from_world).map(refracted).filter(shows);
        let discs = [(Light::Sun, sun), (Light::Moon, moon), (Light::Sky, spot.filter(shows))];
        let distant: Vec<Disc> = discs.into_iter().filter(|disc| shines(disc.0)).filter_map(|disc| disc.1).collect();
        let is_up = |disc: &Disc| stand.planet_m.is_none() || disc.direction.y > -0.07;
        let key =
            distant.iter().filter(|disc| is_up(disc)).max_by(|a, b| a.illuminance_lux.total_cmp(&b.illuminance_lux));
        let towns =
            frame.towns.iter().filter(|town| shines(Light::Lamps) && luminance(town.glow_cd_m2.into()) > least_cd_m2);
        let lamps = frame.set.lamps.iter().filter(|_| shines(Light::Lamps));
        Self {
            key: key.map(|disc| disc.direction),
            distant,
            towns: towns.map(|town| Lamplight::new(town, stand)).collect(),
            lamps: lamps.map(|lamp| Lantern::new(lamp, &stand.tracing_from_world)).collect(),
            sparks: None,
            ambient: Ambient::new(frame, stand, map.as_deref(), least_cd_m2, store),
            darkest_cd_m2,
            planet_m: stand.planet_m,
        }
    }

    /// Whether nothing here can reach what a camera at this height sees. Twilight ends 18° down.
    pub fn are_out(&self, height_m: f32) -> bool {
        let lowest = -0.33 + 2.0 * horizon::<Scalar>(height_m.max(0.0).into()).get();
        let has_set = |disc: &Disc| self.planet_m.is_some() && disc.direction.y < lowest;
        self.distant.iter().all(has_set) && self.towns.is_empty() && self.lamps.is_empty() && self.ambient.is_none()
    }

    pub fn sources(&self) -> usize {
        self.distant.len() + self.towns.len()
    }

    #[inline(always)]
    pub fn tint(&self, source: usize) -> Spectrum {
        self.distant.get(source).map_or_else(|| self.towns[source - self.distant.len()].tint, |disc| disc.tint)
    }

    /// The same stream gives the same choice.
    #[inline(always)]
    pub fn choose<S: Simd>(&self, position: V3<S>, mut random: Random<S>) -> Choice<S> {
        let nothing = Choice::distant(0, Vec3::Y, 0.0, 0.0);
        if let ([], [] | [_]) = (&self.towns[..], &self.distant[..]) {
            return self.distant.first().map_or(nothing, |disc| Choice::of(0, disc));
        }
        let (up, altitude_m) = (planet::from_centre(position).normalize(), planet::altitude(position));
        let set_below = self.planet_m.map_or(F::from(-2.0), |ground_m| horizon((altitude_m - ground_m).max(0.0)));
        let (mut chosen, mut chosen_worth, mut total) = (nothing, F::from(1.0), F::<S>::from(0.0));
        let spot = [random.unit(), random.unit()];
        for source in 0..self.sources() {
            let (choice, worth) = if let Some(disc) = self.distant.get(source) {
                let is_up = (up.dot(disc.direction) + disc.sin_radius).gt(set_below);
                (Choice::of(source, disc), F::from(disc.illuminance_lux).when(is_up, 0.0))
            } else {
                let choice = self.towns[source - self.distant.len()].choice(source, position, spot);
                (choice, choice.lux)
            };
            let worth = worth.when(worth.gt(total * LEAST_SHARE), 0.0);
            total = total + worth;
            let takes = (random.unit() * total).lt(worth);
            (chosen, chosen_worth) = (choice.when(takes, chosen), worth.when(takes, chosen_worth));
        }
        Choice { lux: chosen.lux * (total / chosen_worth), ..chosen }
    }

    /// Roughly how much light passes a point in the air, in lux: from distant lights that are low or have set there,
    /// and from everything else.
    #[inline(always)]
    pub fn glow<S: Simd>(&self, sky: &Sky, position: V3<S>, altitude_m: F<S>) -> [F<S>; 2] {
        let up = planet::from_centre(position) * (1.0 / (altitude_m + RADIUS_M));
        let mut sums = [F::from(0.0), F::from(self.ambient.as_ref().map_or(1e-20, Ambient::fluence_lux))];
        for disc in &self.distant {
            let mu = up.dot(disc.direction);
            let glow = sky.skylight.glow(altitude_m - sky.ground_m, mu) * disc.illuminance_lux;
            sums = [sums[0] + glow.when(mu.lt(LOW), 0.0), sums[1] + glow.when(!mu.lt(LOW), 0.0)];
        }
        for town in &self.towns {
            sums[1] = sums[1] + town.glow_lux(position);
        }
        sums
    }
}

/// The sine of an elevation below which a light's air is lit by other air more than by clouds.
pub const LOW: f32 = 0.05;

impl<S: Simd> Choice<S> {
    #[inline(always)]
    fn distant(source: usize, direction: Vec3, sin_radius: f32, lux: f32) -> Self {
        let (source, distance_m) = ((source as u32).into(), FAR_M.into());
        Self { source, direction: direction.into(), sin_radius: sin_radius.into(), distance_m, lux: lux.into() }
    }

    #[inline(always)]
    fn of(source: usize, disc: &Disc) -> Self {
        Self::distant(source, disc.direction, disc.sin_radius, disc.illuminance_lux)
    }

    #[inline(always)]
    fn when(self, mask: crate::simd::M<S>, other: Self) -> Self {
        Self {
            source: self.source.when(mask, other.source),
            direction: self.direction.when(mask, other.direction),
            sin_radius: self.sin_radius.when(mask, other.sin_radius),
            distance_m: self.distance_m.when(mask, other.distance_m),
            lux: self.lux.when(mask, other.lux),
        }
    }
}
