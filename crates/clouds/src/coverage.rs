//! Calibrates `coverage`. Each model has one number, its moisture, from 0 for a clear sky to 1 for a closed one. The share
//! of the ground that it covers is measured on the model itself, at a few moistures, so no change of shape needs a new table.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use welkin_core::bake::{Bake, Store};
use welkin_core::math::{lerp, smoothstep};
use welkin_core::simd::{F, Level, MAX_LANES, Simd, V3, chunks};
use welkin_core::with_simd;
use welkin_frame::cloud::{CloudLayer, Motion};
use welkin_trace::medium::Detail;

use crate::model::CloudModel;

/// A column counts as cloudy once it stops a twentieth of the light. The step is eased, so that keys move clouds smoothly.
const CLOUDY_DEPTH: [f32; 2] = [0.041, 0.061];

/// This share of the coverage follows the moisture alone, so that the curve rises all the way from 0 to 1.
const SLOPE: f32 = 0.01;

/// It is measured as by a camera whose pixels are this wide.
const FOOTPRINT_M: f32 = 30.0;
/// Up a column: the least number of steps, and their greatest length.
const STEPS: f32 = 24.0;
const LONGEST_STEP_M: f32 = 30.0;
/// Columns that one thread takes at a time.
const BATCH: usize = 256;

/// The share of these places, in level coordinates, that has cloud above it. Their number is a multiple of [`MAX_LANES`].
pub fn cover(simd: Level, cloud: &impl CloudModel, places_m: &[Vec2]) -> f32 {
    let mut depths = vec![0.0; places_m.len()];
    depths.par_chunks_mut(BATCH).zip(places_m.par_chunks(BATCH)).for_each(|(depths, places_m)| {
        with_simd!(simd, S => S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(places_m.len()) {
                    optical_depths::<S>(cloud, places_m, at).store(&mut depths[at..]);
                }
            },
        ));
    });
    depths.iter().map(|&depth| smoothstep(CLOUDY_DEPTH[0], CLOUDY_DEPTH[1], depth)).sum::<f32>() / depths.len() as f32
}

/// As far as they count.
#[inline(always)]
fn optical_depths<S: Simd>(cloud: &impl CloudModel, places_m: &[Vec2], at: usize) -> F<S> {
    let (shell, mut starts) = (cloud.shell(), [Vec3::ZERO; MAX_LANES]);
    let step_m = ((shell.top_m - shell.bottom_m) / STEPS).min(LONGEST_STEP_M);
    for (start, (number, place_m)) in starts.iter_mut().zip(places_m.iter().enumerate().skip(at)) {
        *start = Vec3::new(place_m.x, shell.bottom_m + step_m * number as f32 / BATCH as f32, place_m.y);
    }
    let (mut p, mut depth) = (V3::<S>::load(&starts), F::<S>::from(0.0));
    loop {
        let going = p.y.lt(shell.top_m) & depth.lt(CLOUDY_DEPTH[1]);
        if !going.any() {
            return depth;
        }
        let sample = cloud.sample::<S, false>(p, FOOTPRINT_M.into(), Detail::fine());
        depth = depth + (sample.density * (step_m * cloud.envelope().majorant_per_m)).when(going, 0.0);
        p.y = p.y + ((sample.clear_m / step_m).floor() + 1.0) * step_m;
    }
}

/// A layer as it is measured: undirected, still, and of the usual density and detail, so that those keys do not move its clouds.
pub fn trial(layer: &CloudLayer) -> CloudLayer {
    let motion = Motion { downwind_deg: layer.motion.downwind_deg, ..Motion::default() };
    // A coverage of 0 has no weather systems, which leave the mean as it is.
    let thickness_m = layer.genus.usual_thickness_m(layer.variety.species);
    CloudLayer {
        variety: layer.variety,
        thickness_m,
        seed: layer.seed,
        motion,
        coverage: 0.0,
        ..CloudLayer::of(layer.genus)
    }
}

struct Cover(f32);

impl Bake for Cover {
    const NAME: &'static str = "cloud coverage";
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

/// The coverages at some moistures, rising.
#[derive(Clone, Serialize)]
pub struct CoverageCurve(Vec<[f32; 2]>);

impl CoverageCurve {
    /// Right for every coverage in the layer. It measures as few of `nodes` even steps of moisture as that takes. `inputs` must
    /// hold all that `measure` reads.
    pub fn new(
        layer: &CloudLayer,
        nodes: u32,
        inputs: &impl Serialize,
        store: &mut Store,
        measure: impl Fn(f32) -> f32,
    ) -> Self {
        let range = if layer.direction.is_empty() { [layer.coverage; 2] } else { [0.0, layer.most_coverage()] };
        let mut known = vec![(0, 0.0), (nodes, 1.0)];
        let is_wanted =
            |pair: &[(u32, f32)]| pair[1].0 - pair[0].0 > 1 && pair[0].1 <= range[1] && pair[1].1 > range[0];
        while let Some(gap) = known.windows(2).position(is_wanted).filter(|_| range[1] > 0.0) {
            let ((low, below), (high, above)) = (known[gap], known[gap + 1]);
            // Halfway between bisection and a straight line.
            let share = 0.25 + 0.5 * ((range[1] - below) / (above - below)).min(1.0);
            let node = (lerp(low as f32, high as f32, share).round() as u32).clamp(low + 1, high - 1);
            let moisture = node as f32 / nodes as f32;
            let cover = store.get(&(inputs, node), || Cover(measure(moisture))).0;
            known.insert(gap + 1, (node, lerp(cover, moisture, SLOPE).clamp(below, above)));
        }
        Self(known.iter().map(|&(node, coverage)| [coverage, node as f32 / nodes as f32]).collect())
    }

    /// One whose moisture is the coverage.
    pub fn identity() -> Self {
        Self(vec![[0.0; 2], [1.0; 2]])
    }

    pub fn moisture(&self, coverage: f32) -> f32 {
        let next = self.0.partition_point(|node| node[0] <= coverage).clamp(1, self.0.len() - 1);
        let (low, high) = (self.0[next - 1], self.0[next]);
        lerp(low[1], high[1], ((coverage - low[0]) / (high[0] - low[0]).max(1e-9)).clamp(0.0, 1.0))
    }
}
