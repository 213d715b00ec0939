//! An image on a mesh.

use std::fmt;
use std::sync::{Arc, LazyLock};

use glam::{Affine2, Vec2, Vec4};
use half::f16;
use serde::Serialize;
use welkin_core::color::{aces_cg_from_srgb, linear_from_srgb};

/// Red, green, blue and alpha, row by row from the top.
#[derive(Serialize)]
pub struct DecalImage {
    pub size: [usize; 2],
    /// Stands for the texels when an image is hashed.
    digest: [u8; 32],
    /// If so a texel is two words of half floats, whose colours are ACEScg. If not it is four bytes, whose colours are sRGB.
    pub is_half: bool,
    /// Of any colour channel, and at least 1.
    pub brightest: f32,
    #[serde(skip)]
    pub words: Vec<u32>,
}

impl DecalImage {
    pub fn of_bytes(size: [usize; 2], texels: impl Iterator<Item = [u8; 4]>) -> Self {
        Self::new(size, texels.map(u32::from_le_bytes).collect(), false, 1.0)
    }

    pub fn of_floats(size: [usize; 2], texels: impl Iterator<Item = Vec4>) -> Self {
        let (mut words, mut brightest) = (Vec::with_capacity(2 * size[0] * size[1]), 1.0_f32);
        for texel in texels.map(|texel| texel.clamp(Vec4::ZERO, Vec4::splat(f16::MAX.into()))) {
            let [r, g, b, a] = texel.to_array().map(|value| u32::from(f16::from_f32(value).to_bits()));
            words.extend([r | g << 16, b | a << 16]);
            brightest = brightest.max(texel.max_element());
        }
        Self::new(size, words, true, brightest)
    }

    fn new(size: [usize; 2], words: Vec<u32>, is_half: bool, brightest: f32) -> Self {
        let texels = words.len() >> usize::from(is_half);
        assert!(texels > 0 && texels == size[0] * size[1], "an image has a value for each pixel");
        Self { size, digest: blake3::hash(bytemuck::cast_slice(&words)).into(), is_half, brightest, words }
    }

    /// As stored, with bytes from 0 to 1.
    pub fn texel(&self, at: usize) -> Vec4 {
        if self.is_half {
            let half = |channel: usize| (self.words[2 * at + channel / 2] >> (16 * (channel % 2))) as u16;
            Vec4::from([0, 1, 2, 3].map(|channel| f16::from_bits(half(channel)).to_f32()))
        } else {
            Vec4::from(self.words[at].to_le_bytes().map(f32::from)) / 255.0
        }
    }
}

impl fmt::Debug for DecalImage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({}x{}, {})", self.size[0], self.size[1], blake3::Hash::from(self.digest))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Debug, Serialize)]
pub struct Decal {
    pub image: Arc<DecalImage>,
    pub wrap: [Wrap; 2],
    /// Which of a mesh's two sets of coordinates it reads.
    pub uv_set: usize,
    /// To the image, whose top left is (0, 0) and bottom right (1, 1).
    pub from_uv: Affine2,
    pub is_pixelated: bool,
}

impl Decal {
    pub fn new(image: Arc<DecalImage>) -> Self {
        Self { image, wrap: [Wrap::Repeat; 2], uv_set: 0, from_uv: Affine2::IDENTITY, is_pixelated: false }
    }

    /// As stored.
    pub fn data(&self, uvs: [Vec2; 2]) -> Vec4 {
        self.blend(uvs, |at| self.image.texel(at))
    }

    /// In ACEScg, with its alpha.
    pub fn colour(&self, uvs: [Vec2; 2]) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|code| linear_from_srgb(code as f64 / 255.0) as f32));
        if self.image.is_half {
            return self.data(uvs);
        }
        let linear = &*LINEAR;
        let srgb = self.blend(uvs, |at| {
            let texel = self.image.words[at].to_le_bytes();
            Vec4::from(texel.map(|code| linear[usize::from(code)])).with_w(f32::from(texel[3]) / 255.0)
        });
        aces_cg_from_srgb(srgb.truncate()).extend(srgb.w)
    }

    fn blend(&self, uvs: [Vec2; 2], texel: impl Fn(usize) -> Vec4) -> Vec4 {
        let size = self.image.size;
        let place = self.from_uv.transform_point2(uvs[self.uv_set]) * Vec2::new(size[0] as f32, size[1] as f32) - 0.5;
        let place = place.clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let (corner, mut share) = (place.floor(), place - place.floor());
        if self.is_pixelated {
            share = share.round();
        }
        let wrapped = |axis: usize, step: i64| {
            let (texel, side) = (corner[axis] as i64 + step, size[axis] as i64);
            (match self.wrap[axis] {
                Wrap::Repeat => texel.rem_euclid(side),
                Wrap::Mirror => texel.rem_euclid(2 * side).min((-1 - texel).rem_euclid(2 * side)),
                Wrap::Clamp => texel.clamp(0, side - 1),
            }) as usize
        };
        let (left, right) = (wrapped(0, 0), wrapped(0, 1));
        let row = |y: usize| texel(y * size[0] + left).lerp(texel(y * size[0] + right), share.x);
        row(wrapped(1, 0)).lerp(row(wrapped(1, 1)), share.y)
    }
}
