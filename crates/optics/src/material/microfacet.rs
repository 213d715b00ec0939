//! The GGX (Trowbridge-Reitz) microfacet distribution with Smith's masking and shadowing (Heitz, JCGT 3, 2014).
//!
//! Vectors are in a frame whose z is the normal. As in pbrt, `wo` points to the viewer, `wi` to the light, and `wm` is
//! a microfacet's normal.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{Vec2, Vec3};
use welkin_core::simd::{F, Scalar, Simd, U, V2, V3};

use super::GOLDEN_TURNS;

/// With its width, alpha.
#[derive(Clone, Copy)]
pub struct Ggx<S: Simd>(pub F<S>);

/// Of the table of directional albedos. Each row has one more entry, for its mean.
const SIDE: usize = 32;

/// A dielectric's unpolarised Fresnel reflectance. `eta` is the index beyond the surface over that before it.
#[inline(always)]
pub fn fresnel<S: Simd>(cos: F<S>, eta: F<S>) -> F<S> {
    let beyond = (1.0 - (1.0 - cos * cos) / (eta * eta)).sqrt();
    let (s, p) =
        ((cos - eta * beyond) / (cos + eta * beyond + 1e-12), (eta * cos - beyond) / (eta * cos + beyond + 1e-12));
    ((s * s + p * p) * 0.5).min(1.0)
}

/// How far reflectance has risen from F0 toward F90. It is Fresnel's curve for an index between water's and glass's,
/// which fits both to 7%, and better than Schlick's power does.
#[inline(always)]
pub fn fresnel_weight<S: Simd>(cos: F<S>) -> F<S> {
    const ETA: f32 = 1.4;
    const F0: f32 = 1.0 / 36.0;
    ((fresnel(cos, ETA.into()) - F0) * (1.0 / (1.0 - F0))).max(0.0)
}

/// `wo`, mirrored about a normal.
#[inline(always)]
pub fn reflect<S: Simd>(wo: V3<S>, wm: V3<S>) -> V3<S> {
    wm * (wo.dot(wm) * 2.0) - wo
}

impl<S: Simd> Ggx<S> {
    /// The normal distribution function, D.
    #[inline(always)]
    fn ndf(self, wm: V3<S>) -> F<S> {
        let spread = (wm.x * wm.x + wm.y * wm.y) / self.0 + wm.z * wm.z * self.0;
        1.0 / (spread * spread * PI)
    }

    /// 1 + Smith's Lambda, which is 1 / G1.
    #[inline(always)]
    fn one_plus_lambda(self, w: V3<S>) -> F<S> {
        let tan2 = (w.x * w.x + w.y * w.y) / (w.z * w.z).max(1e-12);
        (self.0 * self.0 * tan2 + 1.0).sqrt() * 0.5 + 0.5
    }

    /// Height-correlated G2 over G1 of `wo`: the share of the visible microfacets that `wi` reaches.
    #[inline(always)]
    pub fn g2_over_g1(self, wo: V3<S>, wi: V3<S>) -> F<S> {
        let masking = self.one_plus_lambda(wo);
        (masking / (masking + self.one_plus_lambda(wi) - 1.0)).when(wi.z.gt(0.0), 0.0)
    }

    /// Of the direction that [`Self::sample_visible_normal`] reflects `wo` into, in 1/sr.
    #[inline(always)]
    pub fn reflection_pdf(self, wo: V3<S>, wm: V3<S>) -> F<S> {
        self.ndf(wm) / (wo.z * 4.0 * self.one_plus_lambda(wo))
    }

    /// Visible-normal sampling (Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023).
    #[inline(always)]
    pub fn sample_visible_normal(self, wo: V3<S>, [u, turn]: [F<S>; 2]) -> V3<S> {
        let stretch = V3::new(self.0, self.0, 1.0);
        let wo = wo.times(stretch).normalize();
        let z = (1.0 - u) * (wo.z + 1.0) - wo.z;
        let around = V2::of_turns(turn) * (1.0 - z * z).sqrt();
        (V3::new(around.x, around.y, z) + wo).times(stretch).normalize_or(Vec3::Z)
    }

    /// The single-scattering albedo at a cosine, as factors on F0 and F90.
    #[inline(always)]
    pub fn albedo(self, cos: F<S>) -> V2<S> {
        let column = place(cos);
        self.column(column.int()).lerp(self.column(column.int() + 1), column - column.int().float())
    }

    /// Its mean over all directions.
    #[inline(always)]
    pub fn mean_albedo(self) -> V2<S> {
        self.column((SIDE as u32).into())
    }

    #[inline(always)]
    fn column(self, column: U<S>) -> V2<S> {
        const ROW: u32 = 2 * (SIDE as u32 + 1);

        let (row, table) = (place(self.0), ALBEDOS.as_flattened());
        let at = row.int() * ROW + column + column;
        let near = V2::new(F::gather(table, at), F::gather(table, at + 1));
        near.lerp(V2::new(F::gather(table, at + ROW), F::gather(table, at + (ROW + 1))), row - row.int().float())
    }
}

#[inline(always)]
fn place<S: Simd>(x: F<S>) -> F<S> {
    (x.sqrt() * (SIDE - 1) as f32).min(SIDE as f32 - 1.001)
}

/// By the roots of the width and of the cosine.
static ALBEDOS: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
    const SAMPLES: usize = 233;
    let squared = |index: usize| ((index * index) as f32 / ((SIDE - 1) * (SIDE - 1)) as f32).max(1e-4);
    let row = |row: usize| {
        let ggx = Ggx::<Scalar>(squared(row).into());
        let albedos: [Vec2; SIDE] = std::array::from_fn(|column| {
            let cos = squared(column);
            let wo = V3::new((1.0 - cos * cos).sqrt(), 0.0, cos);
            let sample = |i: usize| {
                let u = [(i as f32 + 0.5) / SAMPLES as f32, i as f32 * GOLDEN_TURNS];
                let wm = ggx.sample_visible_normal(wo, u.map(F::from));
                let rise = fresnel_weight(wo.dot(wm)).get();
                Vec2::new(1.0 - rise, rise) * ggx.g2_over_g1(wo, reflect(wo, wm)).get()
            };
            (0..SAMPLES).map(sample).sum::<Vec2>() / SAMPLES as f32
        });
        let band = |i: usize| {
            (albedos[i] + albedos[i - 1]) / 2.0 * (squared(i) * squared(i) - squared(i - 1) * squared(i - 1))
        };
        albedos.into_iter().chain([(1..SIDE).map(band).sum()])
    };
    (0..SIDE).flat_map(row).map(Vec2::into).collect()
});
