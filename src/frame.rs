//! The plain, immutable world over one shutter interval, and how to render it.

use serde::Serialize;

use crate::atmosphere::Atmosphere;
use crate::aurora::Aurora;
use crate::camera::{Camera, Filter};
use crate::cloud::CloudLayer;
use crate::color::Rgb;
use crate::environment::{Environment, Stars, Town};
use crate::film::Window;
use crate::grade::Grade;
use crate::light::Sun;
use crate::moon::Moon;
use crate::volume::Volume;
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
    pub clouds: Vec<CloudLayer>,
    pub fog: Vec<Fog>,
    pub volumes: Vec<Volume>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// The display window.
    pub size: [u32; 2],
    /// The data window, inside the display window.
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
