//! Broad light from beyond the air, which paths find by escaping.

use std::any::Any;
use std::f32::consts::PI;

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::simd::{F, Level, M, Queue, Scalar, Simd, U, V3};
use welkin_optics::atmosphere::TOP_M;
use welkin_optics::atmosphere::skylight::{RAYLEIGH_DEGREE_2, legendre_2};

pub trait InfiniteLight: Any + Send + Sync {
    /// Appends the radiance that each ray finds, in cd/m².
    fn le(&self, level: Level, rays: &EscapedRays, radiances: &mut Vec<Spectrum>);
}

/// Rays that have left for space, each with a number that is the caller's own.
#[derive(Default)]
pub struct EscapedRays(Queue<7>);

impl EscapedRays {
    queue_methods!();

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, live: M<S>, [o, d]: [V3<S>; 2], id: U<S>) {
        self.0.push(live, [o.x, o.y, o.z, d.x, d.y, d.z, id.as_float()]);
    }

    /// The origins and the directions.
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> [V3<S>; 2] {
        [self.0.get3(0, at), self.0.get3(3, at)]
    }

    #[inline(always)]
    pub fn id(&self, ray: usize) -> usize {
        self.0[6][ray].to_bits() as usize
    }
}

/// An infinite light, as a clear sky scatters it.
#[derive(Default)]
pub struct AmbientTable {
    /// At each altitude: the mean radiance, and its mean product with x, y, z and the second Legendre polynomial of y. It is
    /// empty without air.
    pub moments: Vec<[Spectrum; 5]>,
    /// On level ground, in lux.
    pub irradiance: Spectrum,
    /// The mean luminance above and below the horizon, without what comes and goes.
    pub steady_cd_m2: f32,
    /// Whether the moments and the irradiance hold all of the light, wherever the camera looks.
    pub is_complete: bool,
}

impl AmbientTable {
    /// Altitudes, closest together near the ground.
    pub const ROWS: usize = 10;
    /// A lobe of so few moments goes negative behind, so it is held to this share of its mean.
    const LEAST_OF_MEAN: f32 = 0.1;

    /// What a unit of Rayleigh and of aerosol scattering sends back along a ray, under a clear sky.
    #[inline(always)]
    pub fn scattered(&self, height_m: f32, direction: Vec3, aerosol_g: f32) -> [Spectrum; 2] {
        let place = F::<Scalar>::from(height_m / TOP_M).sqrt().get().min(0.9999) * (Self::ROWS - 1) as f32;
        let (low, high) = (&self.moments[place as usize], &self.moments[place as usize + 1]);
        let moment = |i: usize| low[i].lerp(high[i], place.fract());
        let along = moment(1) * direction.x + moment(2) * direction.y + moment(3) * direction.z;
        let (zonal, floor) = (moment(4) * (5.0 * legendre_2(direction.y)), moment(0) * Self::LEAST_OF_MEAN);
        let aerosol = moment(0) + (along * 3.0 + zonal * aerosol_g) * aerosol_g;
        [moment(0) + zonal * RAYLEIGH_DEGREE_2, (aerosol - floor).map(|value| value.max(0.0)) + floor]
    }

    /// The light that passes a point in the air.
    #[inline(always)]
    pub fn fluence_lux(&self) -> f32 {
        self.moments[Self::ROWS / 3][0].mean() * (4.0 * PI)
    }
}
