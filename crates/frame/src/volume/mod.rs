//! Volumes that the user places: boxes, spheres, voxel grids, fog and dust.

pub mod dust;
pub mod fog;
pub mod glow;
pub mod grid;
pub mod velocity;

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use serde::Serialize;
use welkin_core::color::{Rgb, Spectrum};

use crate::geometry::enclosing;
pub use grid::Grid;
use velocity::Velocities;

#[derive(Clone, Debug, Serialize)]
pub struct Volume {
    pub shape: Shape,
    /// Where the grid's value is 1.
    pub extinction_per_m: f32,
    pub albedo: Spectrum,
    /// Henyey-Greenstein asymmetry.
    pub g: f32,
    /// The luminance that each unit of optical depth adds.
    pub emission_cd_m2: Rgb,
    /// The depth inside a box or a sphere at which the density reaches 1.
    pub softness_m: f32,
    pub erosion: Option<Erosion>,
}

/// Noise that eats into a box or a sphere.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Erosion {
    pub amount: f32,
    pub size_m: f32,
    pub seed: u32,
    pub risen_m: f64,
}

#[derive(Clone, Debug, Serialize)]
pub enum Shape {
    /// It is turned about its middle.
    Box {
        min_m: DVec3,
        max_m: DVec3,
        turn: DQuat,
    },
    Sphere {
        centre_m: DVec3,
        radius_m: f64,
    },
    Grid(PlacedGrid),
}

/// A grid where the keys put it.
#[derive(Clone, Debug, Serialize)]
pub struct PlacedGrid {
    pub grid: Arc<Grid>,
    pub world_from_index: DAffine3,
    /// Of the origin of the grid's own space.
    pub position_m: DVec3,
    /// How far it moves while the shutter is open.
    pub shutter_drift_m: DVec3,
    /// With the seconds of them that the shutter sees.
    pub flow: Option<(Arc<Velocities>, f32)>,
}

/// Koschmieder's law, for a contrast of 2%.
pub fn extinction_per_m(visibility_m: f32) -> f32 {
    /// −ln 0.02.
    const VISIBLE_OPTICAL_DEPTH: f32 = 3.912;

    VISIBLE_OPTICAL_DEPTH / visibility_m
}

/// The albedo with which a medium that is too thick to see through reflects this colour. It is van de Hulst's relation, as
/// inverted by Kulla and Conty, "Revisiting physically based shading at Imageworks" (2017).
pub fn albedo_of_colour(colour: Rgb, g: f32) -> Spectrum {
    Spectrum::reflectance(colour).map(|own| {
        let s = 4.09712 + 4.20863 * own - (9.59217 + 41.6808 * own + 17.7126 * own * own).sqrt();
        ((1.0 - s * s) / (1.0 - g * s * s)).clamp(0.0, 1.0)
    })
}

impl Volume {
    /// Takes the unit cube to the box that holds it.
    pub fn world_from_cube(&self) -> DAffine3 {
        let around = |centre_m, size_m, turn| {
            DAffine3::from_scale_rotation_translation(size_m, turn, centre_m)
                * DAffine3::from_translation(DVec3::splat(-0.5))
        };
        match &self.shape {
            &Shape::Box { min_m, max_m, turn } => around(min_m.midpoint(max_m), max_m - min_m, turn),
            &Shape::Sphere { centre_m, radius_m } => around(centre_m, DVec3::splat(2.0 * radius_m), DQuat::IDENTITY),
            Shape::Grid(placed) => placed.world_from_cube(),
        }
    }

    pub fn bounds_m(&self) -> [DVec3; 2] {
        enclosing(grid::cube_points(2).map(|corner| [self.world_from_cube().transform_point3(corner.as_dvec3()); 2]))
    }

    pub fn grid(&self) -> Option<&PlacedGrid> {
        if let Shape::Grid(placed) = &self.shape { Some(placed) } else { None }
    }
}

impl PlacedGrid {
    /// Takes the unit cube to the box beyond which the interpolated grid is 0.
    pub fn world_from_cube(&self) -> DAffine3 {
        let [min, max] = self.grid.bounds().unwrap_or_default().map(|index| index.as_dvec3());
        self.world_from_index * DAffine3::from_translation(min - 1.0) * DAffine3::from_scale(max - min + 2.0)
    }
}
