//! Conifers, as tiers of ragged cones. The larger one looks, the more tiers it gets.

use glam::{Vec3, Vec4};

use super::Geometry;
use crate::math::sin_cos_turns;
use crate::sampling::Random;

pub struct Conifer {
    pub foot: Vec3,
    pub height_m: f32,
    /// Its height in the image.
    pub pixels: f32,
    pub seed: u32,
}

impl Conifer {
    fn tiers_and_spokes(&self) -> (u32, u32) {
        match self.pixels {
            ..7.0 => (1, 4),
            ..18.0 => (2, 6),
            ..50.0 => (5, 8),
            ..200.0 => (12, 16),
            _ => (30, 32),
        }
    }

    pub fn triangles(&self) -> usize {
        let (tiers, spokes) = self.tiers_and_spokes();
        (tiers * spokes) as usize
    }

    pub fn add_to(&self, geometry: &mut Geometry) {
        let (mut random, (tiers, spokes)) = (Random::keyed([self.seed, 1]), self.tiers_and_spokes());
        let (girth, shade, warmth) = (random.between(0.15, 0.23), random.between(0.6, 1.4), random.between(0.85, 1.3));
        let colour = Vec4::new(0.031 * warmth, 0.041, 0.023, 1.0) * shade;
        let axis = Vec3::new(random.between(-0.04, 0.04), 1.0, random.between(-0.04, 0.04)) * self.height_m;
        for tier in 0..tiers {
            let (top, skirt) = ((tier as f32 - 0.9).max(0.0) / tiers as f32, (tier + 1) as f32 / tiers as f32);
            let (tip, twist) = (geometry.positions.len() as u32, random.between(0.0, 1.0));
            geometry.positions.push(self.foot + axis * (1.0 - top));
            geometry.normals.push(Vec3::Y);
            for spoke in 0..spokes {
                let out = sin_cos_turns(twist + spoke as f32 / spokes as f32);
                let is_notch = spokes > 6 && spoke % 2 == 1;
                let reach = if is_notch { random.between(0.3, 0.65) } else { random.between(0.75, 1.25) };
                let (out, drop) = (Vec3::new(out.x, 0.0, out.y), top + (skirt - top) * reach.min(1.0));
                geometry
                    .positions
                    .push(self.foot + axis * (1.0 - drop) + out * (reach * skirt * girth * self.height_m));
                geometry.normals.push((out + Vec3::Y * 0.6).normalize());
                geometry.triangles.push([tip, tip + 1 + spoke, tip + 1 + (spoke + 1) % spokes]);
            }
            geometry.colours.resize(geometry.positions.len(), colour.with_w(1.0));
        }
    }
}
