//! Billows on billows. Adding the squared distance from the nearest of some points to a flat surface's signed distance turns
//! it into a union of true spheres, with sharp creases between them (Worley, SIGGRAPH 1996).

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use welkin_core::bake::{Bake, Store};
use welkin_core::noise::cube::unpack;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Simd, V3};
use welkin_optics::span::Span;

use super::{Cube, LUMPS, SIDE};

/// Points along the edge, and each octave's height over its spacing. The counts share no factor, so the grids do not line up.
const OCTAVES: [(usize, f32); 2] = [(LUMPS, 1.0), (12, 1.25)];

/// In cells. A lump falls off faster if its radius is smaller.
const RADIUS: Span = Span(0.78, 1.15);
/// Of the squared distance in radii. Hardly any place is farther than this from a point.
const DEEPEST: f32 = 0.9;
/// The sum of the octaves that a byte's 255 stands for.
const RANGE: f32 = 1.3;

pub struct Billows(Cube);

impl Bake for Billows {
    const NAME: &'static str = "cloud billows";
    fn bytes(&self) -> usize {
        Cube::BYTES
    }
}

impl Billows {
    /// How far they reach below 0.
    pub const BULGE: f32 = 0.52;

    pub fn shared(store: &mut Store) -> Arc<Self> {
        store.get(&(), || {
            let (octaves, mut texels) = (OCTAVES.map(|(cells, _)| lumps(cells)), vec![0; SIDE * SIDE * SIDE]);
            texels.par_chunks_mut(SIDE * SIDE).enumerate().for_each(|(z, out)| {
                let [large, small] = octaves.each_ref().map(|lumps| nearest(lumps, z));
                let weights = OCTAVES.map(|(cells, height)| height * LUMPS as f32 / cells as f32 * (255.0 / RANGE));
                for (texel, (large, small)) in out.iter_mut().zip(large.iter().zip(small)) {
                    *texel = (large * weights[0] + small * weights[1] + 0.5) as u8;
                }
            });
            Self(Cube::of_bytes(&texels))
        })
    }

    /// In widths of the larger lumps: negative on one and positive in a crease, with a mean near 0.
    #[inline(always)]
    pub fn at<S: Simd>(&self, texels: V3<S>) -> F<S> {
        self.0.at(texels) * (RANGE / 255.0) - Self::BULGE
    }
}

/// One in each cell, as its centre and its radius in texels.
fn lumps(cells: usize) -> Vec<(Vec3, f32)> {
    let cell = (SIDE as f32) / cells as f32;
    let lump = |number: usize| {
        let random = &mut Random::keyed([cells as u32, number as u32]);
        let jitter = Vec3::from([(); 3].map(|()| random.between(0.0, 1.0)));
        ((unpack(number as i32, cells as i32).as_vec3() + jitter) * cell, RADIUS.sample(random) * cell)
    };
    (0..cells * cells * cells).map(lump).collect()
}

/// A slice of the least squared distance, in radii.
fn nearest(lumps: &[(Vec3, f32)], z: usize) -> Vec<f32> {
    // Each row holds three periods, so that a lump's span needs no wrapping.
    let mut rows = vec![[DEEPEST; 3 * SIDE]; SIDE];
    for &(centre, radius) in lumps {
        let (per_square, apart) = (1.0 / (radius * radius), (centre.z - z as f32).abs());
        let dz = apart.min(Cube::PERIOD - apart);
        let span = |middle: f32, used: f32| {
            let reach = (DEEPEST * radius * radius - used).max(0.0).sqrt();
            (middle + Cube::PERIOD - reach) as i32 + 1..(middle + Cube::PERIOD + reach) as i32 + 1
        };
        for y in span(centre.y, dz * dz) {
            let dy = y as f32 - Cube::PERIOD - centre.y;
            let (used, row) = (dy * dy + dz * dz, &mut rows[y as usize % SIDE]);
            let xs = span(centre.x, used);
            for (x, least) in xs.clone().zip(&mut row[xs.start as usize..xs.end as usize]) {
                let dx = x as f32 - (Cube::PERIOD + centre.x);
                *least = least.min((dx * dx + used) * per_square);
            }
        }
    }
    rows.iter().flat_map(|row| (0..SIDE).map(|x| row[x].min(row[x + SIDE]).min(row[x + 2 * SIDE]))).collect()
}
