//! What a pixel keeps of its samples.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;
use welkin_core::color::luminance;
use welkin_core::math::lerp;
use welkin_frame::Settings;
use welkin_frame::film::{Layer, Window};
use welkin_trace::kind;
use welkin_trace::picture::Picture;

use crate::integrator::{PathState, SurfaceState};

#[derive(Clone, Copy, PartialEq)]
pub enum LightPart {
    /// From a medium: scattered once or emitted, and scattered more often.
    Direct,
    Indirect,
    /// All that of a veil, such as rain.
    Veil,
    /// From the ground or the set: all of it on plain ground, and otherwise the direct light and what mirrors show.
    Ground,
    /// From the set: the rest of what it reflects, and what it emits.
    Bounced,
    Glow,
    /// The air in front of a medium or the ground.
    Haze,
    /// The air and the environment, along rays that met nothing.
    Sky,
}

impl LightPart {
    pub const COUNT: usize = 8;
    const ALL: [Self; Self::COUNT] =
        [Self::Direct, Self::Indirect, Self::Veil, Self::Ground, Self::Bounced, Self::Glow, Self::Haze, Self::Sky];

    /// The share of its error that would show after denoising, over that of the sharpest light.
    fn visibility(self) -> f32 {
        match self {
            Self::Veil | Self::Haze | Self::Sky | Self::Bounced => 0.4,
            Self::Ground => 0.7,
            Self::Direct | Self::Indirect | Self::Glow => 1.0,
        }
    }
}

/// Where only one half of the samples met a part, their difference is mostly the cover's. This share of it counts.
const LONE_VISIBILITY: f32 = 0.1;
/// What an error in the cover counts for, over the pixel's light. No filter smooths it, so it is more than the contrast.
const OUTLINE_CONTRAST: f32 = 1.5;

/// The shares of a pixel that end in a veil, on any other medium, on the ground and in space.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Coverage {
    pub veil: f32,
    pub cloud: f32,
    pub ground: f32,
    pub sky: f32,
}

impl Coverage {
    /// From which a part's light comes.
    pub fn share(&self, part: LightPart) -> f32 {
        match part {
            LightPart::Direct | LightPart::Indirect => self.cloud,
            LightPart::Ground | LightPart::Bounced | LightPart::Glow => self.ground,
            LightPart::Veil => self.veil,
            LightPart::Haze => self.media() + self.ground,
            LightPart::Sky => self.sky,
        }
    }

    pub fn media(&self) -> f32 {
        self.veil + self.cloud
    }

    #[inline(always)]
    fn add(&mut self, unveiled: f32, transmittance: f32, is_grounded: bool, weight: f32) {
        let unveiled = unveiled.max(transmittance);
        self.veil += (1.0 - unveiled) * weight;
        self.cloud += (unveiled - transmittance) * weight;
        *if is_grounded { &mut self.ground } else { &mut self.sky } += transmittance * weight;
    }

    fn lerp(self, other: Self, t: f32) -> Self {
        let (cloud, ground) = (lerp(self.cloud, other.cloud, t), lerp(self.ground, other.ground, t));
        Self { veil: lerp(self.veil, other.veil, t), cloud, ground, sky: lerp(self.sky, other.sky, t) }
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pixel {
    /// In cd/m².
    pub light: [Vec3; LightPart::COUNT],
    /// An estimate of the error in each part's luminance, from the difference between halves of the samples.
    pub error: [f32; LightPart::COUNT],
    /// The square of the error that would show in the picture, by which sampling goes on.
    pub visible_variance: f32,
    /// By where the camera rays stopped, and by their transmittance.
    pub sampled: Coverage,
    pub expected: Coverage,
    /// The mean distance to a medium and the mean of its square, times its sampled share.
    pub cloud_m: f32,
    pub cloud_m2: f32,
    /// The means for the set, times its sampled share.
    pub albedo: Vec3,
    pub normal: Vec3,
    pub set_m: f32,
}

pub struct SampledImage {
    pub window: Window,
    pub pixels: Vec<Pixel>,
}

impl SampledImage {
    pub fn into_picture(self, settings: &Settings) -> Picture {
        let cover = |Pixel { sampled, .. }: &Pixel| Vec3::new(sampled.media(), sampled.ground, sampled.sky);
        let (light, cover) = self.pixels.par_iter().map(|pixel| (pixel.total(), cover(pixel))).unzip();
        let front = |pixel: &Pixel| {
            [LightPart::Direct, LightPart::Indirect, LightPart::Veil, LightPart::Haze, LightPart::Sky]
                .map(|part| pixel.light[part as usize])
                .iter()
                .sum()
        };
        let media = |Pixel { light, sampled, .. }: &Pixel| {
            let haze = light[LightPart::Haze as usize] * (sampled.media() / sampled.share(LightPart::Haze).max(1e-9));
            light[LightPart::Direct as usize]
                + light[LightPart::Indirect as usize]
                + light[LightPart::Veil as usize]
                + haze
        };
        let wanted = |is_wanted, part: fn(&Pixel) -> Vec3| match is_wanted {
            true => self.pixels.par_iter().map(part).collect(),
            false => Vec::new(),
        };
        Picture {
            window: self.window,
            light,
            cover,
            front: wanted(settings.wants(Layer::Haze) || settings.is_deep(), front),
            media: wanted(settings.wants(Layer::Clouds), media),
            veils: wanted(settings.is_deep(), |pixel| pixel.light[LightPart::Veil as usize]),
            air: wanted(settings.is_deep(), |pixel| {
                pixel.light[LightPart::Haze as usize] + pixel.light[LightPart::Sky as usize]
            }),
        }
    }
}

impl Pixel {
    pub fn total(&self) -> Vec3 {
        self.light.iter().sum()
    }

    #[inline(always)]
    pub fn add(&mut self, ray: &PathState, air: &PathState, surface_state: Option<&SurfaceState>, weight: f32) {
        let ([direct, indirect], air) = (ray.radiance, air.radiance[0] + air.radiance[1]);
        let mut add =
            |part: LightPart, light: welkin_core::color::Spectrum| self.light[part as usize] += light.rgb() * weight;
        match (ray.first_kind, surface_state) {
            (kind::NOTHING, _) => add(LightPart::Sky, direct + air),
            (kind::GROUND, Some(surface_state)) => {
                add(LightPart::Ground, direct);
                add(if surface_state.sharp_vertices > 0.0 { LightPart::Ground } else { LightPart::Bounced }, indirect);
                add(LightPart::Haze, air);
                self.light[LightPart::Glow as usize] += surface_state.glow * weight;
                self.albedo += surface_state.albedo * weight;
                self.normal += surface_state.normal * weight;
                self.set_m += ray.first_m * weight;
            }
            (kind::GROUND, None) => {
                add(LightPart::Ground, direct + indirect);
                add(LightPart::Haze, air);
            }
            _ if ray.is_in_veil => {
                add(LightPart::Veil, direct + indirect);
                add(LightPart::Haze, air);
            }
            _ => {
                add(LightPart::Direct, direct);
                add(LightPart::Indirect, indirect);
                add(LightPart::Haze, air);
                self.cloud_m += ray.first_m * weight;
                self.cloud_m2 += ray.first_m * ray.first_m * weight;
            }
        }
        self.sampled.add(f32::from(!ray.is_in_veil), f32::from(ray.first_kind < kind::MEDIUM), ray.is_grounded, weight);
        self.expected.add(ray.unveiled, ray.transmittance, ray.is_grounded, weight);
    }

    /// The mean of two estimates, where `other` has this share of the samples. The denoiser puts the expected cover in place of
    /// the sampled one, so with it that one's noise is no error.
    pub fn merged(&self, other: &Self, share: f32, is_denoised: bool) -> Self {
        let error = |part: LightPart| {
            let [(first, few), (second, more)] =
                [self, other].map(|half| (luminance(half.light[part as usize]), half.sampled.share(part)));
            let is_comparable = is_denoised && few.min(more) > 0.0;
            let explained = if is_comparable { (first + second) * (more - few) / (few + more) } else { 0.0 };
            let visibility = part.visibility() * if is_comparable { 1.0 } else { LONE_VISIBILITY };
            ((second - first - explained) / 2.0, if is_denoised { visibility } else { 1.0 })
        };
        let errors = LightPart::ALL.map(error);
        let cover_error = (other.expected.cloud - self.expected.cloud)
            .abs()
            .max((other.expected.ground - self.expected.ground).abs())
            / 2.0;
        let outline = cover_error * OUTLINE_CONTRAST * luminance(self.total());
        let visible = errors.map(|(error, visibility)| error * visibility).into_iter().chain([outline]);
        Self {
            light: std::array::from_fn(|part| self.light[part].lerp(other.light[part], share)),
            error: errors.map(|error| error.0),
            visible_variance: visible.map(|error| error * error).sum(),
            sampled: self.sampled.lerp(other.sampled, share),
            expected: self.expected.lerp(other.expected, share),
            cloud_m: lerp(self.cloud_m, other.cloud_m, share),
            cloud_m2: lerp(self.cloud_m2, other.cloud_m2, share),
            albedo: self.albedo.lerp(other.albedo, share),
            normal: self.normal.lerp(other.normal, share),
            set_m: lerp(self.set_m, other.set_m, share),
        }
    }
}
