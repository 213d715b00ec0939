//! Divides the media's opacity and light among the layers of cloud. A few rays for each pixel find how much each medium stops and
//! where, and lay those over one another by distance. The parts then add up to what the back end traced.

use glam::Vec3;
use rayon::prelude::*;
use welkin_core::math::planet::FAR_M;
use welkin_core::sampling::{Random, key};
use welkin_frame::film::{Channel, Component, Layer, NOTHING_M};
use welkin_frame::{Frame, Quality};
use welkin_trace::medium::{DepthQuery, march_queries};
use welkin_trace::world::World;

use super::depth_m;
use super::first_hit::AovSampler;

/// A pixel whose first rays all miss, although it has cloud, gets up to so many rounds of more.
const ROUNDS: u32 = 4;
/// Less light than this has all been stopped.
const OPAQUE: f32 = 1e-3;

/// Of one layer in one pixel.
#[derive(Clone, Copy, Default)]
struct Part {
    /// What it stops of what reaches it, and that times its depth.
    stopped: f32,
    moment_m: f32,
}

pub struct CloudLayers {
    layers: Vec<Layer>,
    /// For each pixel: one for each layer, and one for all other media.
    parts: Vec<Part>,
}

impl CloudLayers {
    /// `cover` is as in a picture.
    pub fn new(frame: &Frame, world: &World, cover: &[Vec3]) -> Self {
        let (settings, width) = (&frame.settings, frame.settings.window.width as usize);
        let layers: Vec<Layer> =
            settings.layers.iter().copied().filter(|layer| matches!(layer, Layer::Cloud(_))).collect();
        if layers.is_empty() {
            return Self { layers, parts: Vec::new() };
        }
        let place = |name: Option<_>| layers.iter().position(|&layer| Some(layer) == name.map(Layer::Cloud));
        let of_source: Vec<usize> = frame.cloud_names().map(|name| place(name).unwrap_or(layers.len())).collect();
        let owners: Vec<usize> = world.sources.iter().map(|&source| of_source[source]).collect();
        let is_mixed = owners.iter().any(|&owner| owner != owners[0]);
        let rays = match settings.quality {
            _ if !is_mixed => 1,
            Quality::Draft => 2,
            Quality::Production => 4,
            Quality::Reference => 32,
        };
        let (sampler, stride) = (AovSampler::new(frame, world), layers.len() + 1);
        let mut parts = vec![Part::default(); cover.len() * stride];
        parts.par_chunks_mut(width * stride).enumerate().for_each(|(y, parts)| {
            for round in 0..ROUNDS {
                let is_open = |&x: &usize| {
                    cover[y * width + x].x > 0.0 && parts[x * stride..][..stride].iter().all(|part| part.stopped == 0.0)
                };
                let rays: Vec<_> = (0..width)
                    .filter(is_open)
                    .flat_map(|x| (round * rays..(round + 1) * rays).map(move |ray| (x, ray)))
                    .collect();
                let query = |&(x, ray): &(usize, u32)| {
                    let centre = settings.window.centre(y * width + x);
                    sampler.spread(centre, ray).query(OPAQUE, key([centre.x as u32, centre.y as u32, ray]))
                };
                let queries: Vec<DepthQuery> = rays.iter().map(query).collect();
                for ((&(x, _), query), met) in rays.iter().zip(&queries).zip(meetings(world, &queries, is_mixed)) {
                    let mut left = 1.0;
                    for (distance_m, opacity, medium) in met {
                        let part = &mut parts[x * stride + owners[medium]];
                        part.stopped += left * opacity;
                        part.moment_m += left * opacity * depth_m(world, query.direction, distance_m);
                        left *= 1.0 - opacity;
                    }
                }
            }
            // A wisp that every ray missed goes to the first medium.
            for parts in parts.chunks_mut(stride).filter(|parts| parts.iter().all(|part| part.stopped == 0.0)) {
                parts[owners.first().copied().unwrap_or(stride - 1)] = Part { stopped: 1.0, moment_m: NOTHING_M };
            }
        });
        Self { layers, parts }
    }

    pub fn layers(&self) -> impl Iterator<Item = (usize, Layer)> {
        self.layers.iter().copied().enumerate()
    }

    fn of_pixel(&self, pixel: usize) -> &[Part] {
        &self.parts[pixel * (self.layers.len() + 1)..][..self.layers.len() + 1]
    }

    /// Of all the media in a pixel.
    pub fn share(&self, number: usize, pixel: usize) -> f32 {
        self.of_pixel(pixel)[number].stopped / self.of_pixel(pixel).iter().map(|part| part.stopped).sum::<f32>()
    }

    pub fn depths(&self) -> impl Iterator<Item = Channel> {
        self.layers().map(|(number, layer)| {
            let depth_m = |parts: &[Part]| {
                if parts[number].stopped > 0.0 { parts[number].moment_m / parts[number].stopped } else { NOTHING_M }
            };
            Channel {
                name: layer.channel(Component::Z),
                values: self.parts.par_chunks(self.layers.len() + 1).map(depth_m).collect(),
            }
        })
    }
}

/// For each ray, from near to far: where a medium stops it, that medium's opacity, and its number. Where there are several layers
/// that place is drawn at random, so those that overlap get their fair shares.
fn meetings(world: &World, queries: &[DepthQuery], is_mixed: bool) -> Vec<Vec<(f32, f32, usize)>> {
    let mut met = vec![Vec::new(); queries.len()];
    for (number, medium) in world.media.iter().enumerate() {
        let (medium, mut opacities) = (std::slice::from_ref(medium), Vec::new());
        march_queries(world.level, medium, queries, |_, ray, _, left| {
            opacities.extend((left < 1.0).then_some((ray, 1.0 - left)))
        });
        let again = |&(ray, opacity): &(usize, f32)| {
            let quantile =
                if is_mixed { Random::keyed([queries[ray].key, number as u32]).between(0.02, 0.98) } else { 0.5 };
            DepthQuery { threshold: 1.0 - quantile * opacity, ..queries[ray] }
        };
        march_queries(world.level, medium, &opacities.iter().map(again).collect::<Vec<_>>(), |_, at, distance_m, _| {
            met[opacities[at].0].extend((distance_m < FAR_M).then_some((distance_m, opacities[at].1, number)));
        });
    }
    met.iter_mut().for_each(|met| met.sort_by(|a, b| a.0.total_cmp(&b.0)));
    met
}
