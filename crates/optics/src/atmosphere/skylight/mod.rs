//! The light of a clear sky at each altitude and height of the sun, through all orders of scattering.
//!
//! The radiance that arrives at a point is kept as spherical harmonics, which are symmetric about the sun's
//! vertical plane. Degree 2 is exact for Rayleigh scattering; the higher ones serve the aerosol's forward lobe.
//! Orders are added one at a time, as in Bruneton and Neyret, "Precomputed atmospheric scattering" (EGSR 2008).
//!
//! In clear air the tracer reads multiple scattering from this table. Under clouds its caches hold a factor on it.

mod solver;

use std::array::from_fn;
use std::f32::consts::PI;

use welkin_core::bake::Bake;
use welkin_core::color::Spectrum;
use welkin_core::math::lerp;
use welkin_core::simd::{F, Level, Scalar, Simd, U};
use welkin_core::with_simd;

use super::sunlight::TransmittanceTable;
use crate::atmosphere::{Air, TOP_M};
use crate::span::Span;
use solver::Solver;

const ALTITUDES: usize = 16;
pub const SUNS: usize = 44;
const ORDERS: usize = 4;

/// In twilight, rays overrate the sunlit air that they graze. This gives the shaded air its share of the samples back.
const SHADE_BOOST: f32 = 5.0;

/// The boost comes in from sunset to a sun 4.6° below the horizon.
const SHADE_MU_SUN: Span = Span(0.0, -0.08);
/// Keeps the geometric series of the remaining orders finite.
const MAX_ORDER_RATIO: f32 = 0.85;
/// The second Legendre moment of Rayleigh's phase function.
pub const RAYLEIGH_DEGREE_2: f32 = 0.1;
/// As a share of the mean radiance. A truncated series rings, and could go negative.
const AEROSOL_FLOOR: f32 = 0.05;

/// Columns are even in s / (|s| + `COLUMN_KNEE`), where s is the sun's sine plus this.
const TWILIGHT_MU: f32 = 0.05;
const COLUMN_KNEE: f32 = 0.45;
/// That ratio runs from minus this, over this range.
const FIRST_COLUMN_OFFSET: f32 = 0.45;
const COLUMN_RANGE: f32 = 1.15;
const LAST_COLUMN: f32 = (SUNS - 1) as f32;

pub const TERMS: usize = 15;
const DEGREE: [usize; TERMS] = [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4];

#[inline(always)]
pub fn legendre_2(mu: f32) -> f32 {
    1.5 * mu * mu - 0.5
}

/// Real spherical harmonics of a direction that has `z` upward and `x` toward the sun's azimuth.
#[inline(always)]
pub fn harmonics<S: Simd>(x: F<S>, z: F<S>) -> [F<S>; TERMS] {
    let (xx, zz) = (x * x, z * z);
    let yy = (1.0 - xx - zz).max(0.0);
    let (second, third) = (xx - yy, x * (xx - yy * 3.0));
    [
        0.282_095.into(),
        z * 0.488_603,
        x * 0.488_603,
        (zz * 3.0 - 1.0) * 0.315_392,
        x * 1.092_548 * z,
        second * 0.546_274,
        z * 0.373_176 * (zz * 5.0 - 3.0),
        x * 0.457_046 * (zz * 5.0 - 1.0),
        z * 1.445_306 * second,
        third * 0.590_044,
        (zz * 35.0 * zz - zz * 30.0 + 3.0) * 0.105_786,
        x * 0.669_047 * z * (zz * 7.0 - 3.0),
        second * 0.473_087 * (zz * 7.0 - 1.0),
        z * 1.770_131 * third,
        (second * second - xx * 4.0 * yy) * 0.625_836,
    ]
}

/// The diffuse light at one point, per lux of sun.
#[derive(Clone, Copy, Default)]
struct SkyNode {
    terms: [Spectrum; TERMS],
    /// On level ground.
    irradiance: Spectrum,
}

/// One or more orders. Twilight fades threefold each degree, so nodes are divided by their brightness, and it is
/// the logarithm of that which is interpolated.
struct SkyTable {
    nodes: Vec<SkyNode>,
    log_brightness: Vec<f32>,
}

/// Columns are about a degree apart through twilight, down to −24°, and wider by day.
#[inline(always)]
pub fn sun_column<S: Simd>(mu: F<S>) -> F<S> {
    let ratio = (mu + TWILIGHT_MU) / ((mu + TWILIGHT_MU).abs() + COLUMN_KNEE);
    (ratio * (LAST_COLUMN / COLUMN_RANGE) + FIRST_COLUMN_OFFSET * LAST_COLUMN / COLUMN_RANGE)
        .clamp(0.0, SUNS as f32 - 1.001)
}

fn sun_at_column(column: f32) -> f32 {
    let x = column * (COLUMN_RANGE / LAST_COLUMN) - FIRST_COLUMN_OFFSET;
    (COLUMN_KNEE * x / (1.0 - x.abs()) - TWILIGHT_MU).min(1.0)
}

#[inline(always)]
pub fn altitude_row<S: Simd>(height_m: F<S>) -> F<S> {
    ((height_m * (1.0 / TOP_M)).sqrt() * (ALTITUDES - 1) as f32).min(ALTITUDES as f32 - 1.001)
}

fn height_at_row(row: f32) -> f32 {
    let y = row / (ALTITUDES - 1) as f32;
    y * y * TOP_M
}

impl SkyTable {
    fn new(mut nodes: Vec<SkyNode>) -> Self {
        let normalise = |node: &mut SkyNode| {
            let brightness = node.terms[0].mean().max(1e-16);
            node.terms.iter_mut().chain([&mut node.irradiance]).for_each(|term| *term = *term / brightness);
            libm::logf(brightness)
        };
        Self { log_brightness: nodes.iter_mut().map(normalise).collect(), nodes }
    }

    /// The four nodes around a point, with their weights.
    #[inline(always)]
    fn around(&self, height_m: f32, mu_sun: f32) -> [(&SkyNode, f32); 4] {
        let (x, y) = (sun_column::<Scalar>(mu_sun.into()).get(), altitude_row::<Scalar>(height_m.into()).get());
        let (column, row) = (x as u32, y as u32);
        let (u, v, at) = (x - column as f32, y - row as f32, row as usize * SUNS + column as usize);
        let (log, nodes) = (&self.log_brightness[at..][..SUNS + 2], &self.nodes[at..][..SUNS + 2]);
        let log = lerp(lerp(log[0], log[1], u), lerp(log[SUNS], log[SUNS + 1], u), v);
        let scale = F::<Scalar>::from(log).exp().get();
        let (low, high) = (scale * (1.0 - v), scale * v);
        [
            (&nodes[0], low * (1.0 - u)),
            (&nodes[1], low * u),
            (&nodes[SUNS], high * (1.0 - u)),
            (&nodes[SUNS + 1], high * u),
        ]
    }

    /// The radiance that a unit of Rayleigh and of aerosol scattering sends back along a ray.
    #[inline(always)]
    fn scattered<const N: usize>(&self, g: f32, sight: SkyQuery) -> [Spectrum; 2] {
        let level = (1.0 - sight.mu_sun * sight.mu_sun).max(1e-6).sqrt();
        let limit = (1.0 - sight.mu * sight.mu).max(0.0).sqrt();
        let basis = harmonics::<Scalar>(
            ((sight.cos_to_sun - sight.mu * sight.mu_sun) / level).clamp(-limit, limit).into(),
            sight.mu.into(),
        );
        let mut degrees = [Spectrum::ZERO; 5];
        for (node, weight) in self.around(sight.height_m, sight.mu_sun) {
            for term in 0..N {
                degrees[DEGREE[term]] += node.terms[term] * (weight * basis[term].get());
            }
        }
        let aerosol = degrees[0] + (degrees[1] + (degrees[2] + (degrees[3] + degrees[4] * g) * g) * g) * g;
        let floor = |value: f32| if value > 0.0 { value } else { 0.0 };
        let least = degrees[0] * AEROSOL_FLOOR;
        [degrees[0] + degrees[2] * RAYLEIGH_DEGREE_2, (aerosol - least).map(floor) + least]
    }

    #[inline(always)]
    fn irradiance(&self, mu_sun: f32) -> Spectrum {
        let [(a, u), (b, v), ..] = self.around(0.0, mu_sun);
        a.irradiance * u + b.irradiance * v
    }
}

/// A point and a direction of view. Each `mu` is the sine of an elevation there.
#[derive(Clone, Copy)]
pub struct SkyQuery {
    /// Above the ground.
    pub height_m: f32,
    pub mu: f32,
    pub mu_sun: f32,
    pub cos_to_sun: f32,
}

pub struct Skylight {
    table: SkyTable,
    aerosol_g: f32,
    /// Direct and diffuse light together, at twice the table's resolution in altitude and sun.
    fluence: Vec<f32>,
}

impl Bake for Skylight {
    const NAME: &'static str = "skylight table";
    fn bytes(&self) -> usize {
        size_of_val(&self.table.nodes[..]) + size_of_val(&self.fluence[..])
    }
}

impl Skylight {
    pub fn new(level: Level, air: &Air, sunlight: &TransmittanceTable, ground_m: f32, albedo: Spectrum) -> Self {
        let solver = Solver::new(air, sunlight, ground_m, albedo);
        let next_order = |last: Option<&SkyTable>| with_simd!(level, S => solver.next_order::<S>(last));
        let mut orders = vec![next_order(None)];
        while orders.len() < ORDERS {
            orders.push(next_order(orders.last().cloned().map(SkyTable::new).as_ref()));
        }
        let sum = |at: usize| {
            // The orders that are left shrink by the ratio of the last two.
            let ratio = (orders[ORDERS - 1][at].terms[0] / (orders[ORDERS - 2][at].terms[0] + 1e-30))
                .map(|r| r.min(MAX_ORDER_RATIO));
            let total = |part: &dyn Fn(&SkyNode) -> Spectrum| {
                let rest = part(&orders[ORDERS - 1][at]) * ratio / (Spectrum::ONE - ratio);
                orders.iter().fold(rest, |sum, order| sum + part(&order[at]))
            };
            SkyNode {
                terms: from_fn(|term| total(&|node| node.terms[term])),
                irradiance: total(&|node| node.irradiance),
            }
        };
        let table = SkyTable::new((0..ALTITUDES * SUNS).map(sum).collect());
        let fluence = |at: usize| {
            let (row, column) = ((at / (2 * SUNS)) as f32 / 2.0 + 0.25, (at % (2 * SUNS)) as f32 / 2.0 + 0.25);
            let (height_m, mu_sun) = (height_at_row(row), sun_at_column(column));
            let diffuse: f32 = table.around(height_m, mu_sun).iter().map(|(_, weight)| weight).sum();
            // The cell's brightest corner: a sunlit sliver that was taken for dark would be a firefly.
            let direct = sunlight.at(height_at_row(row + 0.25) + ground_m, sun_at_column(column + 0.25)).mean();
            direct + diffuse * (4.0 * PI).sqrt() * lerp(1.0, SHADE_BOOST, SHADE_MU_SUN.smoothstep(mu_sun))
        };
        Self { fluence: (0..4 * ALTITUDES * SUNS).map(fluence).collect(), table, aerosol_g: air.aerosol_g }
    }

    /// The skylight, per lux of sun, that a unit of Rayleigh and of aerosol scattering sends back along a ray.
    #[inline(always)]
    pub fn scattered(&self, sight: SkyQuery) -> [Spectrum; 2] {
        self.table.scattered::<TERMS>(self.aerosol_g, sight)
    }

    /// Per lux of sun: the skylight's mean radiance, and its mean products with the first two Legendre polynomials of the sine
    /// of its elevation.
    pub fn moments(&self, height_m: f32, mu_sun: f32) -> [Spectrum; 3] {
        let around = self.table.around(height_m, mu_sun);
        let term = |i: usize| around.iter().fold(Spectrum::ZERO, |sum, (node, weight)| sum + node.terms[i] * *weight);
        [term(0) / (4.0 * PI).sqrt(), term(1) / (12.0 * PI).sqrt(), term(3) / (20.0 * PI).sqrt()]
    }

    /// Row by row: the terms and the irradiance over the brightness, and the logarithm of that.
    pub fn nodes(&self) -> impl Iterator<Item = (&[Spectrum; TERMS], Spectrum, f32)> {
        self.table.nodes.iter().zip(&self.table.log_brightness).map(|(node, &log)| (&node.terms, node.irradiance, log))
    }

    /// The skylight on the ground, per lux of sun.
    #[inline(always)]
    pub fn irradiance(&self, mu_sun: f32) -> Spectrum {
        self.table.irradiance(mu_sun)
    }

    /// Roughly how much light passes a point. It steers samples toward lit air in twilight.
    #[inline(always)]
    pub fn fluence<S: Simd>(&self, height_m: F<S>, mu_sun: F<S>) -> F<S> {
        let index: U<S> = (altitude_row(height_m) * 2.0).int() * (2 * SUNS as u32) + (sun_column(mu_sun) * 2.0).int();
        F::gather(&self.fluence, index)
    }
}
