//! AOVs: the layers that hold no light, and the holes that holdouts cut. They have rays of their own, so they are the
//! same from either back end, and asking for them changes no light.

mod catcher;
mod cloud_layers;
pub mod deep;
mod first_hit;
mod motion;
pub mod pick;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::{Spectrum, luminance};
use welkin_core::math::planet::{Chord, FAR_M};
use welkin_core::sampling::key;
use welkin_core::simd::Scalar;
use welkin_frame::film::Component::{self, A, B, G, R, U, V, X, Y, Z};
use welkin_frame::film::{Channel, ChannelName, Layer, NOTHING_M, RGB};
use welkin_frame::{Frame, Quality, matte};
use welkin_optics::atmosphere::{AirDensities, ChordPartition, TOP_M};
use welkin_trace::medium::threshold_distances;
use welkin_trace::world::World;

use crate::passes::Pass;
pub use cloud_layers::CloudLayers;
use first_hit::{AovSampler, FirstHit, PixelMeans};

/// The layers, each with the channels that are made here.
const CHANNELS: [(Layer, &[ChannelName]); 9] = [
    (Layer::Clouds, &[Layer::Clouds.channel(Z)]),
    (Layer::Haze, &named(Layer::Transmittance, RGB)),
    (Layer::Shadow, &named(Layer::Shadow, RGB)),
    (Layer::Depth, &[Layer::Depth.channel(Z)]),
    (Layer::Normal, &named(Layer::Normal, [X, Y, Z])),
    (Layer::Albedo, &named(Layer::Albedo, RGB)),
    (
        Layer::Motion,
        &[Layer::Backward.channel(U), Layer::Backward.channel(V), Layer::Forward.channel(U), Layer::Forward.channel(V)],
    ),
    (Layer::Wetness, &[Layer::Wetness.channel(A)]),
    (Layer::Snow, &[Layer::Snow.channel(A)]),
];

const fn named(layer: Layer, [a, b, c]: [Component; 3]) -> [ChannelName; 3] {
    [layer.channel(a), layer.channel(b), layer.channel(c)]
}

/// Thinner cloud has no depth.
const LEAST_OPACITY: f32 = 0.005;

#[derive(Default)]
pub struct Aovs {
    pub channels: Vec<Channel>,
    /// What holdouts take from each pixel's alpha. It is empty if there are none.
    pub holes: Vec<f32>,
}

/// The media along a pixel's central ray.
#[derive(Clone, Copy)]
struct MediaDepth {
    opacity: f32,
    /// The mean, weighted by what each part stops, and the medium at the middle of that.
    distance_m: f32,
    medium: usize,
}

impl Aovs {
    /// `cover` is as in a picture, and `streaked` is the near precipitation's opacity.
    pub fn new(
        frame: &Frame,
        world: &World,
        passes: &[Pass],
        cover: &[Vec3],
        streaked: &(dyn Fn(usize) -> f32 + Sync),
    ) -> Self {
        let (settings, window) = (&frame.settings, frame.settings.window);
        let wanted = CHANNELS.map(|(layer, _)| settings.wants(layer));
        let fixed = CHANNELS.iter().zip(wanted).filter(|row| row.1).flat_map(|(row, _)| row.1).copied();
        let ranks = (0..2 * matte::RANKS).map(|at| Layer::MatteRanks(at / 4).channel([R, G, B, A][at % 4]));
        let names: Vec<ChannelName> = fixed.chain(ranks.filter(|_| settings.wants(Layer::Cryptomatte))).collect();
        if names.is_empty() && !frame.set.has_holdouts() {
            return Self::default();
        }
        let flashes = passes.iter().filter(|pass| pass.shutter_curve.is_some()).filter_map(|pass| pass.world.as_ref());
        let (sampler, motion) =
            (AovSampler::new(frame, world).with_flashes(flashes), motion::MotionVectors::new(frame, world));
        let row = |sampler: &mut AovSampler, y: usize| {
            let pixels = y * window.width as usize..(y + 1) * window.width as usize;
            let hits: Vec<FirstHit> = pixels.clone().map(|i| sampler.central(window.centre(i))).collect();
            let mut values = Vec::with_capacity(hits.len() * (names.len() + 1));
            for ((i, first), media) in
                pixels.clone().zip(&hits).zip(media_depths(frame, world, pixels.start, &hits, &cover[pixels]))
            {
                let (means, clear): (PixelMeans, _) =
                    (sampler.means(window.centre(i)), (1.0 - cover[i].x).max(0.0) * (1.0 - streaked(i)));
                let depth = |distance_m: f32| depth_m(world, first.direction, distance_m);
                let transmittance = if settings.wants(Layer::Haze) {
                    air_transmittance(world, first).filter_rgb().max(Vec3::ZERO) * clear
                } else {
                    Vec3::ZERO
                };
                let moves = motion.as_ref().map_or([Vec2::ZERO; 2], |motion| motion.of(first, media));
                let layers: [&[f32]; CHANNELS.len()] = [
                    &[depth(media.distance_m)],
                    &transmittance.to_array(),
                    &(1.0 - means.shade).to_array(),
                    &[depth(first.distance_m)],
                    &means.normal.to_array(),
                    &means.albedo.to_array(),
                    bytemuck::cast_slice(&moves),
                    &means.weathered[..1],
                    &means.weathered[1..],
                ];
                values.extend(layers.into_iter().zip(wanted).filter(|layer| layer.1).flat_map(|layer| layer.0));
                values.extend(means.ranks.as_flattened().iter().filter(|_| settings.wants(Layer::Cryptomatte)));
                values.push((means.held - luminance(means.shade).max(0.0)) * clear);
            }
            values
        };
        let rows: Vec<Vec<f32>> =
            (0..window.height as usize).into_par_iter().map_init(|| sampler.clone(), row).collect();
        let column =
            |at: usize| rows.iter().flat_map(|row| row.iter().skip(at).step_by(names.len() + 1)).copied().collect();
        Self {
            holes: if frame.set.has_holdouts() { column(names.len()) } else { Vec::new() },
            channels: names.par_iter().enumerate().map(|(at, &name)| Channel { name, values: column(at) }).collect(),
        }
    }
}

/// As a Z channel holds it.
fn depth_m(world: &World, direction: Vec3, distance_m: f32) -> f32 {
    match distance_m {
        FAR_M.. => NOTHING_M,
        _ if world.view.is_round() => distance_m,
        _ => distance_m * world.view.facing(direction),
    }
}

/// For a run of pixels from the `first`. The distances at which even shares of the opacity are reached give their mean.
fn media_depths(frame: &Frame, world: &World, first: usize, hits: &[FirstHit], cover: &[Vec3]) -> Vec<MediaDepth> {
    let mut media_depths: Vec<MediaDepth> =
        cover.iter().map(|cover| MediaDepth { opacity: cover.x.min(1.0), distance_m: FAR_M, medium: 0 }).collect();
    let is_wanted = frame.settings.wants(Layer::Clouds) || frame.neighbours.is_some();
    let shares: &[f32] = if frame.settings.quality == Quality::Draft { &[0.5] } else { &[1.0 / 6.0, 5.0 / 6.0, 0.5] };
    // The central ray may cross far less cloud than the pixel has on average.
    for shares in [shares, &[0.02]] {
        let cloudy: Vec<usize> = (0..media_depths.len())
            .filter(|&at| is_wanted && media_depths[at].opacity > LEAST_OPACITY && media_depths[at].distance_m >= FAR_M)
            .collect();
        let queries = cloudy.iter().flat_map(|&at| {
            let (hit, opacity) = (hits[at], media_depths[at].opacity);
            let [x, y] = frame.settings.window.centre(first + at).as_uvec2().to_array();
            shares.iter().map(move |share| hit.query(1.0 - share * opacity, key([x, y, share.to_bits()])))
        });
        let found = threshold_distances(world.level, &world.media, &queries.collect::<Vec<_>>());
        for (&at, found) in cloudy.iter().zip(found.chunks(shares.len())) {
            let met = || found.iter().filter(|crossing| crossing.0 < FAR_M);
            if let Some(&(_, medium)) = met().next_back() {
                media_depths[at] = MediaDepth {
                    distance_m: met().map(|crossing| crossing.0).sum::<f32>() / met().count() as f32,
                    medium,
                    ..media_depths[at]
                };
            }
        }
    }
    media_depths
}

/// Of the clear air, up to the surface or to space.
fn air_transmittance(world: &World, first: &FirstHit) -> Spectrum {
    const PIECES: u32 = 8;
    let Some(sky) = &world.sky else { return Spectrum::ONE };
    if first.distance_m >= FAR_M {
        return sky.transmittance(first.origin, first.direction);
    }
    let skipped_m = Chord::<Scalar>::new(first.origin.into(), first.direction.into())
        .crossings(TOP_M)
        .0
        .get()
        .clamp(0.0, first.distance_m);
    let chord = Chord::<Scalar>::new((first.origin + first.direction * skipped_m).into(), first.direction.into());
    let pieces = ChordPartition::new(chord, 0.0.into(), (first.distance_m - skipped_m).into());
    let knot = |number: u32| pieces.knot(number as f32 / PIECES as f32);
    let columns =
        (0..PIECES).fold(AirDensities::none(), |sum, piece| sum.plus_stretch(chord, knot(piece), knot(piece + 1)));
    sky.air.extinction(columns.0.map(|column| column.get())).transmittance()
}
