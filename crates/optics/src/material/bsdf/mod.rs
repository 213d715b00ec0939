//! The BSDF: a specular microfacet lobe, over a diffuse base or glass that gets the light which it does not reflect
//! (Kelemen and Szirmay-Kalos, 2001). Rough metal gets its multiple scattering back by scaling (Turquin, 2019).

mod spectral;

use std::f32::consts::FRAC_1_PI;

use glam::Vec3;
use welkin_core::record;
use welkin_core::simd::{F, M, Simd, U, V2, V3};

use super::BsdfParams;
use super::microfacet::{Ggx, fresnel, fresnel_weight, reflect};
pub use spectral::{SpectralBsdf, SpectralSample};

/// The sharpest highlight's width, which is a fifth of the sun's.
const MIN_ALPHA: f32 = 0.001;

/// Between a shading normal and the viewer.
const MIN_COS_WO: f32 = 0.01;
/// F90 fades with an F0 under 2%, so that an index of 1 reflects nothing.
const F90_PER_F0: f32 = 50.0;
/// Multiplies a thin prism's deviation. Chosen by eye.
const WEDGE_GAIN: f32 = 1.5;

/// What lies behind a surface that lets light through.
#[derive(Clone, Copy, PartialEq)]
pub enum Behind {
    /// It is a sheet, and rays go through it without stopping.
    Passed,
    /// A sheet that frost or beads of water turn into a lens.
    Sheet,
    Glass,
    /// The view is from inside the glass.
    Air,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lobe {
    Diffuse,
    Specular,
    Transmission,
}

record! {
    /// In RGB.
    pub struct Bsdf {
        pub colour: V3<S>,
        /// The shares of the colour that the specular lobe leaves to the base, and to the transmission.
        pub base: F<S>,
        pub transmitted: F<S>,
        /// The specular lobe's albedo, and its Fresnel reflectance head on and at a graze.
        pub mirrored: V3<S>,
        f0: V3<S>,
        f90: V3<S>,
        /// The same two for the base's coat.
        coat: [F<S>; 2],
        /// Gives the base back what its coat takes from light on the way in.
        diffuse_gain: F<S>,
        /// The mean albedo of each lobe.
        pub lobe_albedos: V3<S>,
        /// The local frame.
        across: V3<S>,
        along: V3<S>,
        pub normal: V3<S>,
        /// Toward the viewer, in that frame.
        pub wo: V3<S>,
        pub alpha: F<S>,
        ior: F<S>,
        behind: U<S>,
        /// The normal of a sheet's other side.
        far_side: V3<S>,
    }
}

record! {
    pub struct BsdfSample {
        pub direction: V3<S>,
        /// The BSDF times the cosine, over the pdf, is the colour times the first plus the second.
        pub coloured: F<S>,
        pub mirrored: V3<S>,
        /// The specular lobe's pdf, in 1/sr. It is 0 for a diffuse sample.
        pub pdf: F<S>,
    }
}

impl<S: Simd> Bsdf<S> {
    /// `view` points away from the surface, and `behind` is a [`Behind`].
    #[inline(always)]
    pub fn new(params: &BsdfParams<S>, view: V3<S>, behind: U<S>, far_side: V3<S>) -> Self {
        let &BsdfParams { metallic, ior, transmission, .. } = params;
        // A bump may not face away from the ray that found it.
        let normal = (params.normal + view * (MIN_COS_WO - params.normal.dot(view)).max(0.0)).normalize_or(view);
        let [across, along] = normal.basis();
        let (wo, ggx) =
            (V3::new(view.dot(across), view.dot(along), view.dot(normal)), Ggx(params.alpha.clamp(MIN_ALPHA, 1.0)));
        let (colour, is_passed) = (params.colour.clamp(0.0, 1.0), behind.eq(Behind::Passed as u32));
        // A sheet has two faces.
        let head_on = fresnel(1.0.into(), ior);
        let second_face = transmission * head_on * (1.0 - head_on) / (head_on + 1.0);
        let head_on = head_on + second_face.when(is_passed | behind.eq(Behind::Sheet as u32), 0.0);
        // From inside, the transmission lobe does its own reflecting.
        let coat = V2::new(head_on, (head_on * F90_PER_F0).min(1.0)) * (!behind.eq(Behind::Air as u32)).share();
        let (albedo, dielectric) = (ggx.albedo(wo.z), 1.0 - metallic);
        let compensated = (colour * (1.0 / (albedo.x + albedo.y) - 1.0) + Vec3::ONE) * metallic;
        let f0 = colour.times(compensated) + V3::splat(coat.x * dielectric);
        let f90 = compensated + V3::splat(coat.y * dielectric);
        let (left, mirrored) = (dielectric * (1.0 - coat.dot(albedo)), f0 * albedo.x + f90 * albedo.y);
        let (base, transmitted) = (left * (1.0 - transmission), left * transmission);
        let stopped = transmitted.when(!is_passed, 0.0);
        Self {
            colour,
            base,
            transmitted,
            mirrored,
            f0,
            f90,
            coat: [coat.x, coat.y],
            diffuse_gain: FRAC_1_PI / (1.0 - coat.dot(ggx.mean_albedo())),
            lobe_albedos: V3::new(colour.mean() * base, mirrored.mean(), colour.mean() * stopped).clamp(0.0, 2.0),
            across,
            along,
            normal,
            wo,
            alpha: ggx.0,
            ior,
            behind,
            far_side,
        }
    }

    #[inline(always)]
    fn local(&self, world: V3<S>) -> V3<S> {
        V3::new(world.dot(self.across), world.dot(self.along), world.dot(self.normal))
    }

    /// The share of the colour that a ray keeps if it goes straight on.
    #[inline(always)]
    pub fn straight_share(&self) -> F<S> {
        self.transmitted.when(self.behind.eq(Behind::Passed as u32), 0.0)
    }

    /// Roughly the specular lobe's strength over the base's.
    #[inline(always)]
    pub fn highlight_strength(&self) -> F<S> {
        /// These keep the ratio finite at a graze, and over a black base.
        const MIN_COS: f32 = 0.1;
        const MIN_ALBEDO: f32 = 0.005;

        let cos = self.wo.z.max(MIN_COS);
        self.lobe_albedos.y / (cos * cos * 4.0 * self.lobe_albedos.x.max(MIN_ALBEDO))
    }

    /// The diffuse lobe, over the base's albedo.
    #[inline(always)]
    fn diffuse(&self, cos: F<S>) -> F<S> {
        let is_coated = self.coat[1].gt(0.0);
        if !is_coated.any() {
            return self.diffuse_gain;
        }
        self.diffuse_gain
            * (1.0 - Ggx(self.alpha).albedo(cos).dot(V2::new(self.coat[0], self.coat[1])).when(is_coated, 0.0))
    }

    /// The same, times the cosine.
    #[inline(always)]
    pub fn eval_diffuse(&self, wi: V3<S>) -> F<S> {
        let cos = wi.dot(self.normal).max(0.0);
        cos * self.diffuse(cos)
    }

    /// The specular lobe times the cosine, and its pdf. It is widened by the square of a light's size in radians.
    #[inline(always)]
    pub fn eval_specular(&self, wi: V3<S>, size2: F<S>) -> (V3<S>, F<S>) {
        let wi = self.local(wi);
        let wm = (wi + self.wo).normalize_or(Vec3::Z);
        let pdf =
            Ggx((self.alpha * self.alpha + size2 * 0.25).sqrt()).reflection_pdf(self.wo, wm).when(wi.z.gt(0.0), 0.0);
        (self.reflectance(wm, wi) * pdf, pdf)
    }

    #[inline(always)]
    fn reflectance(&self, wm: V3<S>, wi: V3<S>) -> V3<S> {
        self.f0.lerp(self.f90, fresnel_weight(self.wo.dot(wm))) * Ggx(self.alpha).g2_over_g1(self.wo, wi)
    }

    /// `lobe` is a [`Lobe`], and `choice` picks between reflection and refraction inside glass.
    #[inline(always)]
    pub fn sample(&self, lobe: U<S>, [u, turn]: [F<S>; 2], choice: F<S>) -> BsdfSample<S> {
        let (is_diffuse, is_refracted) = (lobe.eq(Lobe::Diffuse as u32), lobe.eq(Lobe::Transmission as u32));
        let (mut wi, mut coloured, mut mirrored, mut pdf) = (self.wo, F::from(0.0), V3::splat(0.0), F::from(0.0));
        if is_diffuse.any() {
            let (around, cos) = (V2::of_turns(turn) * u.sqrt(), (1.0 - u).sqrt());
            wi = V3::new(around.x, around.y, cos);
            coloured = (self.base * self.diffuse(cos) * (1.0 / FRAC_1_PI)).when(is_diffuse, 0.0);
        }
        if (!is_diffuse).any() {
            let wm = Ggx(self.alpha).sample_visible_normal(self.wo, [u, turn]);
            let reflected = reflect(self.wo, wm);
            wi = wi.when(is_diffuse, reflected);
            mirrored = self.reflectance(wm, reflected) * lobe.eq(Lobe::Specular as u32).share();
            pdf = Ggx(self.alpha).reflection_pdf(self.wo, wm).when(!is_diffuse, 0.0);
            if is_refracted.any() {
                wi = self.refracted(wm, reflected, choice).when(is_refracted, wi);
                coloured = self.transmitted.when(is_refracted, coloured);
            }
        }
        BsdfSample { direction: self.across * wi.x + self.along * wi.y + self.normal * wi.z, coloured, mirrored, pdf }
    }

    #[inline(always)]
    fn refracted(&self, wm: V3<S>, reflected: V3<S>, choice: F<S>) -> V3<S> {
        // A thin prism turns a ray by its wedge times the index less one.
        let far_side = self.local(self.far_side);
        let wedge = wm - far_side * wm.dot(far_side);
        let through_sheet = -(self.wo + wedge * ((self.ior - 1.0) * WEDGE_GAIN)).normalize();

        let (is_inside, cos): (M<S>, _) = (self.behind.eq(Behind::Air as u32), self.wo.dot(wm));
        let ratio = self.ior.when(is_inside, 1.0 / self.ior);
        let beyond = (1.0 - ratio * ratio * (1.0 - cos * cos)).sqrt();
        let is_returned = is_inside & !choice.gt(fresnel(cos, 1.0 / self.ior));
        let bent = reflected.when(is_returned, (wm * (ratio * cos - beyond) - self.wo * ratio).normalize());
        through_sheet.when(self.behind.eq(Behind::Sheet as u32), bent)
    }
}

#[cfg(test)]
mod tests;
