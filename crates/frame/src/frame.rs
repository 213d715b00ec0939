//! The plain, immutable world over one shutter interval, and how to render it.
//!
//! A frame is a pure function of the files and its number. Nothing carries over from one that was rendered before,
//! except bakes whose inputs are the same.

use std::sync::Arc;

use glam::{DAffine3, DVec2, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use welkin_core::color::Rgb;
use welkin_optics::atmosphere::Atmosphere;
use welkin_optics::camera::{Camera, Filter};
use welkin_optics::environment::{Environment, Stars, Town};
use welkin_optics::lamp::Lamp;
use welkin_optics::light::Sun;
use welkin_optics::material::snow;
use welkin_optics::material::weathering::{SNOW, Weathering};
use welkin_optics::moon::Moon;
use welkin_optics::sea::Water;
use welkin_optics::terrain::Terrain;

use crate::aurora::Aurora;
use crate::cloud::{CloudLayer, Contrail};
use crate::film::{CloudName, DeepPart, Layer, Window};
use crate::geometry::lattice::Viewer;
use crate::geometry::{Mesh, Part, Role, Showing};
use crate::grade::Grade;
use crate::lightning::Bolt;
use crate::precipitation::Precipitation;
use crate::volume::Volume;
use crate::volume::dust::Dust;
use crate::volume::fog::Fog;

/// Everything that decides a frame's pixels, and nothing that does not.
#[derive(Clone, Debug, Serialize)]
pub struct Frame {
    pub number: i32,
    pub settings: Settings,
    pub camera: Camera,
    pub exposure: Exposure,
    pub grade: Grade,
    pub sun: Option<Sun>,
    pub atmosphere: Option<Atmosphere>,
    pub moon: Option<Moon>,
    pub stars: Option<Stars>,
    pub aurora: Option<Aurora>,
    pub towns: Vec<Town>,
    pub environment: Environment,
    /// Multiplies the light that clouds and ground get from the sky, but not the sky as the camera sees it.
    pub sky_light: Rgb,
    pub ground: Option<Ground>,
    pub set: Set,
    pub clouds: Vec<CloudLayer>,
    pub fog: Vec<Fog>,
    pub volumes: Vec<Volume>,
    pub contrails: Vec<Contrail>,
    pub dust: Vec<Dust>,
    pub precipitation: Precipitation,
    /// The flashes that shine while the shutter is open.
    pub lightning: Vec<Bolt>,
    /// The frame before and the one after, if the motion layer is wanted.
    pub neighbours: Option<[Neighbour; 2]>,
}

/// Where things are on another frame.
#[derive(Clone, Debug, Serialize)]
pub struct Neighbour {
    pub camera: Camera,
    /// For each of the set's parts: its place, and if it deforms, a mesh whose shutter closes on that frame.
    pub parts: Vec<(DAffine3, Option<Arc<Mesh>>)>,
    /// From this frame's place of each source of media, in the order of [`Frame::cloud_names`].
    pub moves: Vec<DAffine3>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// Of the display window with its overscan. Pixels count from this one's corner.
    pub size: [u32; 2],
    /// On each side.
    pub overscan: [u32; 2],
    /// The data window, inside the size.
    pub window: Window,
    pub quality: Quality,
    /// Exactly this many for each pixel. `None` leaves it to the quality.
    pub samples: Option<u32>,
    /// The relative noise of a pixel, before denoising, at which production stops. `None` leaves it to the quality.
    pub noise: Option<f32>,
    pub denoiser: Denoiser,
    /// Changes the noise and nothing else.
    pub seed: u32,
    pub filter: Filter,
    pub has_sun_disc: bool,
    /// Beside the beauty.
    pub layers: Vec<Layer>,
}

impl Settings {
    pub fn display_size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.size[axis] - 2 * self.overscan[axis])
    }

    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    pub fn is_deep(&self) -> bool {
        self.wants(Layer::Deep(DeepPart::Air))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Quality {
    Draft,
    Production,
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Denoiser {
    /// The back end's own filter, which leaves `Reference` alone.
    Builtin,
    /// Open Image Denoise, which the job applies to the finished film.
    Oidn,
    None,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Exposure {
    /// `None` is metered.
    pub ev100: Option<f32>,
    /// Stops by which the picture is made brighter, whether metered or not.
    pub compensation_ev: f32,
    /// The least and the most that the meter may choose.
    pub metered_ev100: [f32; 2],
}

/// A Lambertian sphere.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ground {
    pub albedo: Rgb,
    /// Of the surface, above sea level. World y = 0 is sea level at the origin.
    pub altitude_m: f64,
}

/// All that is solid, and what the weather has left on it.
#[derive(Clone, Debug, Serialize)]
pub struct Set {
    pub parts: Vec<Part>,
    /// For each object.
    pub names: Vec<String>,
    /// Of the nodes in their files, as `OBJECT/NODE`.
    pub node_names: Arc<[String]>,
    pub lamps: Vec<Lamp>,
    /// That of the terrain and the water too.
    pub ground: Showing,
    pub terrain: Option<Terrain>,
    /// Whether level ground has fields and woods on it. That of a terrain always has.
    pub is_farmed: bool,
    /// In place of the level ground.
    pub water: Option<Water>,
    pub weathering: Weathering,
    /// Like the weathering's slants, for what falls now.
    pub falling: [Vec2; 2],
    /// Of the longest on an edge that drips.
    pub icicles_m: f32,
    /// Where detail goes. They are the same for the whole sequence, and there is at least one.
    pub viewers: Vec<Viewer>,
}

impl Frame {
    /// For each source of media, the name of its layer if it has one. The sources are each layer of cloud, each fog, each volume,
    /// the contrails, the dust and the precipitation.
    pub fn cloud_names(&self) -> impl Iterator<Item = Option<CloudName>> {
        let unnamed = std::iter::repeat_n(None, self.fog.len() + self.volumes.len());
        let last = [CloudName::new(CloudName::CONTRAILS), CloudName::new(CloudName::DUST), None];
        self.clouds.iter().map(|layer| Some(layer.name)).chain(unnamed).chain(last)
    }

    /// The camera's x and z, rounded so that a map around it is not baked again for each frame.
    pub fn map_centre_m(&self, step_m: f64) -> DVec2 {
        (self.camera.poses[1].position_m.xz() / step_m).round() * step_m
    }
}

impl Set {
    /// Whether there is only plain, dry ground.
    pub fn is_bare(&self) -> bool {
        let is_level = self.terrain.is_none() && self.water.is_none() && !self.is_farmed;
        self.is_open_country() && is_level && self.weathering.is_dry() && !self.ground.is_held()
    }

    /// Whether it has only land and water.
    pub fn is_open_country(&self) -> bool {
        self.parts.is_empty() && self.lamps.is_empty()
    }

    pub fn has_holdouts(&self) -> bool {
        self.ground.is_held() || self.parts.iter().any(|part| part.showing.is_held())
    }

    /// What a matte calls each thing.
    pub fn matte_names(&self) -> impl Iterator<Item = &str> {
        let given = self.names.iter().chain(&*self.node_names).map(String::as_str);
        ["ground", "water", "trees", "snow", "lamps"].into_iter().chain(given)
    }

    /// A part's place among those names. `None` is the planet.
    pub fn matte_number(&self, role: Option<Role>) -> usize {
        match role {
            None if self.water.is_some() => 1,
            None | Some(Role::Land) => 0,
            Some(Role::Trees) => 2,
            Some(Role::Snow) => 3,
            Some(Role::Lamp(_)) => 4,
            Some(Role::Object(number, None)) => 5 + number,
            Some(Role::Object(_, Some(node))) => 5 + self.names.len() + node,
        }
    }

    /// Of the land as the sky sees it.
    pub fn mean_albedo(&self, ground: Rgb) -> Rgb {
        /// What water's surface reflects, over all directions.
        const WATER_FRESNEL_ALBEDO: f32 = 0.06;

        match (&self.water, &self.terrain) {
            (Some(water), None) => water.colour.map(|deep| (deep + WATER_FRESNEL_ALBEDO).min(1.0)),
            _ if self.weathering.amounts[SNOW] == 0.0 => ground,
            _ => {
                let cover = self.weathering.amounts_at(welkin_core::math::level(self.viewers[0].position_m))[SNOW];
                Vec3::from(ground).lerp(snow::ALBEDO, cover).into()
            }
        }
    }
}
