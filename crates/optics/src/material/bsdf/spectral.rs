//! One BSDF as the CPU's paths use it, with its colours in bands.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::simd::{F, Record, Scalar};

use super::{Bsdf, Lobe};

#[derive(Clone, Copy)]
pub struct SpectralBsdf {
    rgb: Bsdf<Scalar>,
    colour: Spectrum,
}

pub struct SpectralSample {
    pub direction: Vec3,
    /// The BSDF times the cosine, over the pdf: the factor on the path's throughput.
    pub weight: Spectrum,
    /// As in [`super::BsdfSample`].
    pub pdf: f32,
}

impl Default for SpectralBsdf {
    fn default() -> Self {
        Self { rgb: Bsdf::zero(), colour: Spectrum::ZERO }
    }
}

impl From<Bsdf<Scalar>> for SpectralBsdf {
    fn from(rgb: Bsdf<Scalar>) -> Self {
        Self { rgb, colour: Spectrum::reflectance(rgb.colour.get().into()) }
    }
}

impl SpectralBsdf {
    pub fn normal(&self) -> Vec3 {
        self.rgb.normal.get()
    }

    /// The transmittance for a ray that goes straight on.
    pub fn straight_transmittance(&self) -> Spectrum {
        self.colour * self.rgb.straight_share().get()
    }

    /// Of all that stops here.
    pub fn albedo(&self) -> Spectrum {
        let Bsdf { base, transmitted, mirrored, .. } = self.rgb;
        self.colour * (base + transmitted - self.rgb.straight_share()).get()
            + Spectrum::reflectance(mirrored.get().into())
    }

    pub fn base(&self) -> Spectrum {
        self.colour * self.rgb.base.get()
    }

    /// The specular lobe's alpha, and roughly its strength over the base's.
    pub fn highlight(&self) -> (f32, f32) {
        (self.rgb.alpha.get(), self.rgb.highlight_strength().get())
    }

    /// Evaluates the diffuse lobe times the cosine, over [`Self::base`].
    pub fn eval_diffuse(&self, wi: Vec3) -> f32 {
        self.rgb.eval_diffuse(wi.into()).get()
    }

    /// Evaluates the specular lobe times the cosine, and its pdf.
    pub fn eval_specular(&self, wi: Vec3) -> (Spectrum, f32) {
        if self.rgb.lobe_albedos.y.get() == 0.0 {
            return (Spectrum::ZERO, 0.0);
        }
        let (value, pdf) = self.rgb.eval_specular(wi.into(), 0.0.into());
        (Spectrum::filter(value.get().into()), pdf.get())
    }

    /// Samples a lobe, and gives its probability. `None` if all is absorbed.
    pub fn sample_lobe(&self, u: f32, is_seen: bool) -> Option<(Lobe, f32)> {
        // A faint reflection may still show the camera something far brighter than the base does.
        let albedos = self.rgb.lobe_albedos.get();
        let weights = if is_seen { albedos.map(f32::sqrt) } else { albedos };
        let (total, place) = (weights.element_sum(), u * weights.element_sum());
        let lobe = usize::from(place >= weights.x) + usize::from(place >= weights.x + weights.y);
        (weights[lobe] > 0.0)
            .then(|| ([Lobe::Diffuse, Lobe::Specular, Lobe::Transmission][lobe], weights[lobe] / total))
    }

    pub fn sample(&self, lobe: Lobe, u: [f32; 2], choice: f32) -> SpectralSample {
        let sample = self.rgb.sample((lobe as u32).into(), u.map(F::from), choice.into());
        let weight = self.colour * sample.coloured.get() + Spectrum::filter(sample.mirrored.get().into());
        SpectralSample { direction: sample.direction.get(), weight, pdf: sample.pdf.get() }
    }
}
