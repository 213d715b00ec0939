//! What the tracer asks of lights, and their answers, stored column by column.

use glam::Vec3;
use welkin_core::math::planet::FAR_M;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, M, Queue, Simd, U, V3, chunks};
use welkin_optics::light::Disc;

/// A light with a smaller share of a vertex's light is never chosen there: the rare choice would be a firefly.
const LEAST_SHARE: f32 = 1e-4;

/// The light that comes to each vertex from one direction, if nothing is in the way.
#[derive(Clone, Copy)]
pub struct LightSample<S: Simd> {
    pub direction: V3<S>,
    /// Of a disc around the direction, within which the tracer draws the ray.
    pub sin_radius: F<S>,
    pub distance_m: F<S>,
    /// The luminance over the pdf.
    pub lux: F<S>,
}

impl<S: Simd> LightSample<S> {
    #[inline(always)]
    pub fn of_disc(disc: &Disc) -> Self {
        let (sin_radius, lux) = (disc.sin_radius.into(), disc.illuminance_lux.into());
        Self { direction: disc.direction.into(), sin_radius, distance_m: FAR_M.into(), lux }
    }

    #[inline(always)]
    fn dark() -> Self {
        Self { direction: Vec3::Y.into(), sin_radius: 0.0.into(), distance_m: FAR_M.into(), lux: 0.0.into() }
    }
}

const POSITION: usize = 0;
const U_LIGHT: usize = 3;
const RANDOM: usize = 5;
/// The importance of all the lights so far, and of the chosen one.
const TOTAL: usize = 6;
const IMPORTANCE: usize = 7;
const LIGHT: usize = 8;
const DIRECTION: usize = 9;
const SIN_RADIUS: usize = 12;
const DISTANCE: usize = 13;
const LUX: usize = 14;

/// One light for each vertex, by weighted reservoir sampling.
#[derive(Default)]
pub struct LightSamples {
    /// Empty where there is no choice to make.
    reservoirs: Queue<15>,
    only: Option<Disc>,
}

impl LightSamples {
    /// Each vertex's light, by its number, and the sample of it. The chance of the choice is in the sample's pdf.
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> (U<S>, LightSample<S>) {
        let queue = &self.reservoirs;
        if queue.is_empty() {
            return (
                0.into(),
                if let Some(disc) = &self.only { LightSample::of_disc(disc) } else { LightSample::dark() },
            );
        }
        let sample = LightSample {
            direction: queue.get3(DIRECTION, at),
            sin_radius: queue.get(SIN_RADIUS, at),
            distance_m: queue.get(DISTANCE, at),
            lux: queue.get::<S>(LUX, at) * (queue.get::<S>(TOTAL, at) / queue.get(IMPORTANCE, at)),
        };
        (queue.get(LIGHT, at).bits(), sample)
    }

    pub(super) fn fill(&mut self, only: Option<&Disc>) {
        self.reservoirs.resize(0);
        self.only = only.copied();
    }

    pub(super) fn start(&mut self, len: usize) {
        self.reservoirs.resize(len);
    }

    #[inline(always)]
    pub(super) fn set_vertex<S: Simd>(&mut self, at: usize, position: V3<S>, mut random: Random<S>) {
        let queue = &mut self.reservoirs;
        queue.set3(POSITION, at, position);
        queue.set(U_LIGHT, at, random.unit());
        queue.set(U_LIGHT + 1, at, random.unit());
        queue.set(RANDOM, at, random.0.as_float());
        queue.set::<S>(TOTAL, at, 0.0.into());
        for (column, word) in (IMPORTANCE..).zip(words::<S>(1.0.into(), 0, LightSample::dark())) {
            queue.set(column, at, word);
        }
    }

    pub(super) fn offer<S: Simd>(
        &mut self,
        number: u32,
        sample_li: impl Fn(V3<S>, [F<S>; 2]) -> (LightSample<S>, F<S>),
    ) {
        let queue = &mut self.reservoirs;
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(queue.len()) {
                    let u = [queue.get(U_LIGHT, at), queue.get(U_LIGHT + 1, at)];
                    let (sample, importance) = sample_li(queue.get3(POSITION, at), u);
                    let importance = importance.when(importance.gt(queue.get::<S>(TOTAL, at) * LEAST_SHARE), 0.0);
                    let (total, mut random) = (queue.get(TOTAL, at) + importance, Random(queue.get(RANDOM, at).bits()));
                    let takes = (random.unit() * total).lt(importance);
                    queue.set(TOTAL, at, total);
                    queue.set(RANDOM, at, random.0.as_float());
                    for (column, word) in (IMPORTANCE..).zip(words(importance, number, sample)) {
                        queue.set(column, at, word.when(takes, queue.get(column, at)));
                    }
                }
            },
        );
    }
}

/// The columns from `IMPORTANCE` on.
#[inline(always)]
fn words<S: Simd>(importance: F<S>, light: u32, sample: LightSample<S>) -> [F<S>; 8] {
    let LightSample { direction: d, sin_radius, distance_m, lux } = sample;
    [importance, U::from(light).as_float(), d.x, d.y, d.z, sin_radius, distance_m, lux]
}

/// Points in tracing space, each with a value that lights add to, and a word that is the caller's own.
#[derive(Default)]
pub struct Points(Queue<5>);

impl Points {
    const VALUE: usize = 3;
    const OWN: usize = 4;

    queue_methods!();

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, live: M<S>, p: V3<S>, value: F<S>, own: F<S>) {
        self.0.push(live, [p.x, p.y, p.z, value, own]);
    }

    /// Appends a whole vector.
    #[inline(always)]
    pub fn push_all<S: Simd>(&mut self, p: V3<S>, value: F<S>, own: F<S>) {
        let at = self.len();
        self.0.set3(POSITION, at, p);
        self.0.set(Self::VALUE, at, value);
        self.0.set(Self::OWN, at, own);
        self.0.resize(at + S::LANES);
    }

    #[inline(always)]
    pub fn position<S: Simd>(&self, at: usize) -> V3<S> {
        self.0.get3(POSITION, at)
    }

    #[inline(always)]
    pub fn value<S: Simd>(&self, at: usize) -> F<S> {
        self.0.get(Self::VALUE, at)
    }

    #[inline(always)]
    pub fn own<S: Simd>(&self, at: usize) -> F<S> {
        self.0.get(Self::OWN, at)
    }

    #[inline(always)]
    pub(super) fn set_value<S: Simd>(&mut self, at: usize, value: F<S>) {
        self.0.set(Self::VALUE, at, value);
    }
}
