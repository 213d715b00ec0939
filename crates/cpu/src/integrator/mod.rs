//! The integrator: a wavefront volumetric path tracer. A pool of paths goes through each stage together, a vector at a time,
//! and fresh paths take the place of those that end. Each path keeps its own sums, so no result depends on its neighbours.
//!
//! `reference` uses ratio tracking and never stops a path short. `production` and `draft` share its stages, but march
//! through media, scale their phase functions by delta-M, and end paths in the sky's tables or a radiance cache.

mod air;
mod arrival;
mod bsdf_sampling;
mod distance;
mod emission;
mod equiangular;
mod features;
mod lining;
mod next_event;
mod scatter;
mod splitting;
mod surface;
mod termination;
mod truncation;

use std::cell::RefCell;

use glam::{Vec2, Vec3};
use welkin_core::color::Spectrum;
use welkin_core::sampling::{Dimension, Random, hash, lattice};
use welkin_core::simd::{F, M, MAX_LANES, Queue, Simd, U, V3, chunks};
use welkin_core::with_simd;
use welkin_optics::camera::Filter;
use welkin_optics::phase::delta_m::SECOND_TRUNCATION_DEPTH;
use welkin_trace::light::{EscapedRays, LightSamples, LocalSamples, Points};
use welkin_trace::medium::{RayBatch, Tracker};
use welkin_trace::shadow::Shadows;
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use crate::cache::{CacheRecord, Features};
use crate::coarse::SeenVertex;
pub use surface::SurfaceState;
pub use termination::{CacheTermination, FAR, NEAR, Recording};

/// Paths in flight. Camera rays split in two, so the queues hold twice this.
const POOL: usize = 2048;

// The pool's columns.
const POSITION: usize = 0;
const DIRECTION: usize = 3;
/// The grey part of the throughput, which roulette watches. The rest is the state's `throughput`.
const THROUGHPUT: usize = 6;
const TIME: usize = 7;
const PIXEL_KEY: usize = 8;
/// The sample's number, bits reversed.
const INDEX: usize = 9;
const STATE: usize = 10;
/// Vertices before the current one.
const DEPTH: usize = 11;
/// Of the flight to the current vertex.
const DISTANCE: usize = 12;
const KIND: usize = 13;
/// The radiance cache that it comes to next.
const STOP: usize = 14;
const COLUMNS: usize = 15;

// The columns of the limits.
/// How far the flight must still be followed.
const LIMIT: usize = 0;
/// Of the vertex that the flight left.
const LAST_KIND: usize = 1;
/// The distance to a stop in thin cloud, or else 0.
const THIN_STOP: usize = 2;

/// One camera ray to trace.
#[derive(Clone, Copy, Default)]
pub struct CameraSample {
    pub centre: Vec2,
    pub pixel_key: u32,
    pub index: u32,
    /// The distance to a particle that it ends on if it gets so far, and that vertex's kind.
    pub particle: Option<(f32, u32)>,
}

/// How to trace.
#[derive(Clone, Copy)]
pub struct Integrator<'a> {
    pub world: &'a World,
    /// `None` is unbiased: paths end only by leaving, or by roulette.
    pub termination: Option<CacheTermination<'a>>,
    pub filter: Filter,
    /// Pixels that the filter is stretched over.
    pub spread: Vec2,
    /// When the light shines, if not evenly.
    pub shutter_curve: Option<&'a ShutterCurve>,
}

impl Integrator<'_> {
    pub fn is_unbiased(&self) -> bool {
        self.termination.is_none()
    }

    fn is_recording(&self) -> bool {
        self.termination.is_some_and(|termination| termination.recording.is_some())
    }
}

/// A path's coloured state, which few of its bounces touch. Each sample has two: the camera ray goes on to whatever
/// it hits, and a branch always scatters in the air on the way there.
#[derive(Clone, Copy, Default)]
pub struct PathState {
    /// In cd/m²: from the first vertex, and from all later ones.
    pub radiance: [Spectrum; 2],
    /// The throughput of the onward path, then that of the sun's beam at a vertex in the air or at the first one.
    throughput: [Spectrum; 2],
    /// What the clear sky's light would add at a vertex in the air.
    skylight: Spectrum,
    /// The kind of the first vertex, and its distance.
    pub first_kind: u32,
    pub first_m: f32,
    /// The media's transmittance along the whole camera ray, which is far less noisy than whether it got through.
    pub transmittance: f32,
    /// That of the veils alone, as far as its stop in any other medium, and whether the first vertex is in one.
    pub unveiled: f32,
    pub is_in_veil: bool,
    /// Whether the ground is behind them.
    pub is_grounded: bool,
    /// Whether the world's `sky_light` is still to be applied, when the path next meets the air or space.
    owes_sky_light: bool,
    lining: lining::Lining,
    /// The light's transmittance at the stop.
    stop_transmittance: f32,
}

impl PathState {
    /// The factor on light that comes from the sky, the first time that a path asks.
    #[inline(always)]
    fn sky_light(&mut self, world: &World) -> Spectrum {
        if std::mem::take(&mut self.owes_sky_light) { world.sky_light } else { Spectrum::ONE }
    }
}

/// One thread's working memory.
#[derive(Default)]
pub struct PathTracer {
    pool: Queue<COLUMNS>,
    /// Sunward branches for which the pool has had no room yet.
    waiting: Vec<[f32; COLUMNS]>,
    /// For each path state past those of the samples: the path state that it adds to, and its path's key.
    branches: Vec<[u32; 2]>,
    rays: RayBatch,
    tracker: Tracker,
    /// For each path in the pool.
    limits: Queue<3>,
    /// Both are empty without a set. One is for each path in the pool, and one for each path state.
    surface_vertices: Vec<surface::SurfaceVertex>,
    pub surface_states: Vec<SurfaceState>,
    shadows: Shadows,
    /// For each path in the pool that sends a deflected shadow ray: a factor on the air's transmittance.
    air_detours: Vec<Spectrum>,
    light_samples: LightSamples,
    local_samples: LocalSamples,
    /// Wherever a stage asks the lights for their fluence or their emission.
    points: Points,
    escaped: EscapedRays,
    equiangular: equiangular::Scratch,
    /// For each path in the pool: whether it is at a point in the air that the sky's tables light.
    in_twilight: Vec<bool>,
    /// The places in the pool of flights on which the air may matter, and the chance that each had of being here.
    in_air: Queue<2>,
    /// Those of sample `i` are at `2i` and `2i + 1`.
    pub states: Vec<PathState>,
    /// Of the last trace.
    pub vertices: u64,
    /// The places in the pool of the paths that may stop on a wave, or later of those that stop in a cloud, and the transmittances of
    /// their probes.
    stopping: Queue<1>,
    probes: Queue<{ features::PROBES }>,
    /// For each path in the pool that stops in a cloud.
    features: Vec<Features>,
    /// For each cache: a path state, and a record that holds what it had found before its stop.
    records: [Vec<(usize, CacheRecord)>; 2],
    /// Path states that trace a silver lining, with the light that the cache has beyond it.
    cached_tails: Vec<(usize, Spectrum)>,
    /// While the coarse solution is made: the vertices that it starts from, each with its path state and its record.
    seen: Vec<(usize, CacheRecord, SeenVertex)>,
}

/// Lends the thread's tracer, whose buffers are worth keeping between tiles.
pub fn with_tracer<R>(work: impl FnOnce(&mut PathTracer) -> R) -> R {
    thread_local!(static TRACER: RefCell<PathTracer> = RefCell::default());
    TRACER.with_borrow_mut(work)
}

/// Keeps the random streams of one vertex apart.
#[derive(Clone, Copy)]
enum Stream {
    Flight,
    AirTest,
    Air,
    Shadow,
    CacheTermination,
    Turn,
    Sunward,
    Light,
    Lamp,
    Pane,
    Lobe,
    Bounce,
    Haze,
    Probe,
    Grazing,
}

/// What identifies a vector of paths and their current vertices.
#[derive(Clone, Copy)]
struct Sampler<S: Simd> {
    pixel_key: U<S>,
    index: U<S>,
    depth: F<S>,
}

impl<S: Simd> Sampler<S> {
    #[inline(always)]
    fn of(pool: &Queue<COLUMNS>, at: usize) -> Self {
        Self {
            pixel_key: pool.get(PIXEL_KEY, at).bits(),
            index: pool.get(INDEX, at).bits(),
            depth: pool.get(DEPTH, at),
        }
    }

    #[inline(always)]
    fn random(self, stream: Stream) -> Random<S> {
        let vertex = (self.depth.int() << 4) + stream as u32;
        Random(hash(hash(self.pixel_key ^ (self.index >> 8)) + vertex * 0x2c1b_3c6d))
    }

    /// A camera ray's branch has the opposite key, and must choose the light that the ray chose for it.
    #[inline(always)]
    fn light_random(self) -> Random<S> {
        Self { pixel_key: self.pixel_key ^ ((self.pixel_key >> 31) * u32::MAX), ..self }.random(Stream::Light)
    }

    #[inline(always)]
    fn is_first(self) -> M<S> {
        self.depth.lt(0.5)
    }

    /// Evenly spread over the pixel's samples at the first vertex, and `random` later.
    #[inline(always)]
    fn stratified(self, dimension: Dimension, random: F<S>) -> F<S> {
        if !self.is_first().any() {
            return random;
        }
        lattice(self.pixel_key, self.index, dimension).when(self.is_first(), random)
    }

    /// The delta-M truncation of the flight to this vertex, and of its phase function. The camera always sees the true cloud.
    #[inline(always)]
    fn truncation(self, is_unbiased: bool) -> U<S> {
        if is_unbiased {
            0.into()
        } else {
            U::from(0).when(self.is_first(), U::from(1).when(self.depth.lt(SECOND_TRUNCATION_DEPTH as f32), 2))
        }
    }
}

impl PathTracer {
    /// Fills [`Self::states`].
    pub fn trace(&mut self, integrator: &Integrator, samples: &[CameraSample]) {
        with_simd!(integrator.world.level, S => self.run_stages::<S>(integrator, samples));
        // A NaN throughput or shadow ray is counted where it is dropped.
        let is_nan = |state: &&PathState| (state.radiance[0] + state.radiance[1]).sum().is_nan();
        integrator.world.nans.add(self.states.iter().filter(is_nan).count());
    }

    fn run_stages<S: Simd>(&mut self, integrator: &Integrator, samples: &[CameraSample]) {
        self.states.clear();
        self.states.resize(
            2 * samples.len(),
            PathState { throughput: [Spectrum::ONE; 2], transmittance: 1.0, unveiled: 1.0, ..PathState::default() },
        );
        if integrator.world.sky_light != Spectrum::ONE {
            self.states.iter_mut().step_by(2).for_each(|state| state.owes_sky_light = true);
        }
        self.records.iter_mut().for_each(Vec::clear);
        self.seen.clear();
        self.vertices = 0;
        self.surface_states.clear();
        if integrator.world.set.is_some() {
            self.surface_states.resize(self.states.len(), SurfaceState::default());
            self.surface_vertices.resize(2 * POOL, Default::default());
        }
        let mut started = 0;
        while started < samples.len() || self.pool.len() + self.waiting.len() > 0 {
            let room = POOL.saturating_sub(self.pool.len());
            self.waiting.drain(self.waiting.len().saturating_sub(room)..).for_each(|path| self.pool.push_one(path));
            let fresh = POOL.saturating_sub(self.pool.len()).min(samples.len() - started);
            self.start::<S>(integrator, &samples[started..started + fresh], started);
            started += fresh;
            self.vertices += self.pool.len() as u64;
            self.sample_distances::<S>(integrator);
            if integrator.termination.is_none_or(|termination| termination.recording != Some(Recording::Coarse)) {
                self.cross_air::<S>(integrator);
            }
            self.sample_equiangular::<S>(integrator);
            self.arrive::<S>(integrator);
            self.end_linings::<S>(integrator);
            self.next_event_estimation::<S>(integrator);
            self.choose_lobes::<S>(integrator);
            self.terminate::<S>(integrator);
            self.sample_bsdfs::<S>(integrator);
            self.scatter::<S>(integrator);
        }
        self.merge_branches();
        self.add_cached_tails();
    }

    /// Those of the last trace for one cache, in an order that the pool's comings and goings do not change.
    pub fn records(&mut self, stop: usize) -> Vec<CacheRecord> {
        self.records[stop].sort_unstable_by_key(|record| record.0);
        let completed = |&(state, record): &(usize, CacheRecord)| CacheRecord {
            found: (self.states[state].radiance[1] - record.found).map(|band| band.max(0.0)),
            ..record
        };
        self.records[stop].iter().map(completed).collect()
    }

    /// Where the last trace's camera rays met a cloud, in the same kind of order.
    pub fn seen_vertices(&mut self) -> (Vec<CacheRecord>, Vec<SeenVertex>) {
        self.seen.sort_unstable_by_key(|seen| seen.0);
        self.seen.iter().map(|seen| (seen.1, seen.2)).unzip()
    }

    fn start<S: Simd>(&mut self, integrator: &Integrator, samples: &[CameraSample], first: usize) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(samples.len()) {
                    let mut columns = [[0; MAX_LANES]; 6];
                    for (lane, sample) in samples[at..].iter().take(S::LANES).enumerate() {
                        [columns[0][lane], columns[1][lane]] = sample.centre.to_array().map(f32::to_bits);
                        [columns[2][lane], columns[3][lane]] = [sample.pixel_key, sample.index.reverse_bits()];
                        (columns[4][lane], columns[5][lane]) =
                            sample.particle.map_or((0, 0), |(reach_m, kind)| (reach_m.to_bits(), kind));
                    }
                    let (key, index) = (U::<S>::load(&columns[2]), U::load(&columns[3]));
                    let across = integrator.filter.sample(lattice(key, index, Dimension::PixelX)) * integrator.spread.x;
                    let down = integrator.filter.sample(lattice(key, index, Dimension::PixelY)) * integrator.spread.y;
                    let (x, y) = (U::load(&columns[0]).as_float() + across, U::load(&columns[1]).as_float() + down);
                    let u = lattice(key, index, Dimension::Time);
                    let time = match integrator.shutter_curve {
                        Some(shutter_curve) => shutter_curve.at(u),
                        None => u - 0.5,
                    };
                    let (mut o, mut d) = integrator.world.view.ray(x, y, time);
                    if let Some(lens) = integrator.world.view.lens {
                        let spot =
                            [lattice(key, index, Dimension::LensRadius), lattice(key, index, Dimension::LensTurn)];
                        (o, d) = integrator.world.view.thin_lens_ray(lens, (o, d), spot);
                    }
                    d = integrator.world.view.lifted(d);
                    let state = ((U::lane_numbers() + (first + at) as u32) << 1).as_float();
                    let (key, index, zero, one) = (key.as_float(), index.as_float(), F::from(0.0), F::from(1.0));
                    let (reach_m, kind) = (U::load(&columns[4]).as_float(), U::load(&columns[5]).as_float());
                    // No recording path starts on a particle, so the near cache knows nothing of what lies beyond one.
                    let stop = F::from(NEAR as f32).when(kind.bits().eq(0), FAR as f32);
                    let path = [o.x, o.y, o.z, d.x, d.y, d.z, one, time, key, index, state, zero, reach_m, kind, stop];
                    self.pool.push(M::within(at, samples.len()), path);
                }
            },
        );
    }

    #[inline(always)]
    fn sampler<S: Simd>(&self, at: usize) -> Sampler<S> {
        Sampler::of(&self.pool, at)
    }

    #[inline(always)]
    fn pick<S: Simd>(&self, column: usize, paths: U<S>) -> F<S> {
        F::gather(&self.pool[column], paths)
    }

    #[inline(always)]
    fn pick3<S: Simd>(&self, column: usize, paths: U<S>) -> V3<S> {
        V3 { x: self.pick(column, paths), y: self.pick(column + 1, paths), z: self.pick(column + 2, paths) }
    }

    #[inline(always)]
    fn picked_sampler<S: Simd>(&self, paths: U<S>) -> Sampler<S> {
        let (pixel_key, index) = (self.pick(PIXEL_KEY, paths).bits(), self.pick(INDEX, paths).bits());
        Sampler { pixel_key, index, depth: self.pick(DEPTH, paths) }
    }

    #[inline(always)]
    fn vector(&self, column: usize, path: usize) -> Vec3 {
        Vec3::new(self.pool[column][path], self.pool[column + 1][path], self.pool[column + 2][path])
    }

    fn set_vector(&mut self, column: usize, path: usize, value: Vec3) {
        (0..3).for_each(|axis| self.pool[column + axis][path] = value[axis]);
    }

    /// Multiplies a path's throughput, keeping the spectral part's mean as it was so that roulette sees the loss.
    #[inline(always)]
    fn attenuate(&mut self, path: usize, factor: Spectrum) {
        let state = self.state_of(path);
        let spectral = &mut self.states[state].throughput[0];
        let grey = (*spectral * factor).sum() / (spectral.sum() + 1e-30);
        *spectral = *spectral * factor / (grey + 1e-30);
        self.pool[THROUGHPUT][path] *= grey;
    }

    #[inline(always)]
    fn state_of(&self, path: usize) -> usize {
        self.pool[STATE][path].to_bits() as usize
    }
}
