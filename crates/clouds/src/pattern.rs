//! What the baked patterns of layer clouds are made of. Each is a function of the unit square, which repeats, and of a clock.

use glam::Vec2;
use rayon::prelude::*;
use welkin_core::bake::plane::{Plane, SIDE};
use welkin_core::noise::standardise;
use welkin_core::sampling::{Random, hash};
use welkin_core::simd::{F, Level, Simd, U, chunks};
use welkin_core::with_simd;

use crate::curves::{WAVE_POWER, wave};
use crate::texture::stirring::Stirring;

/// Texels that are made at once.
pub const RUN: usize = 256;

/// The x and y of a run of texels, and two planes for what `Stirring` gathers.
pub type Run = [[f32; RUN]; 4];

pub trait Pattern<const N: usize>: Sync {
    /// It must be `#[inline(always)]`.
    fn fill<S: Simd>(&self, run: &Run, out: &mut [[f32; RUN]; N]);

    /// Each in standard deviations.
    fn bake(&self, simd: Level) -> [Plane; N] {
        let mut runs = vec![[[0.0; RUN]; N]; SIDE * SIDE / RUN];
        runs.par_iter_mut().enumerate().for_each(|(number, out)| {
            let xs = std::array::from_fn(|x| ((number * RUN + x) % SIDE) as f32 / SIDE as f32);
            let run = [xs, [(number * RUN / SIDE) as f32 / SIDE as f32; RUN], [0.0; RUN], [0.0; RUN]];
            with_simd!(simd, S => S::enable(
                #[inline(always)]
                || self.fill::<S>(&run, out),
            ));
        });
        std::array::from_fn(|plane| {
            let mut texels: Vec<f32> = runs.iter().flat_map(|run| run[plane]).collect();
            standardise(&mut texels);
            Plane::new(|x, z| texels[z * SIDE + x])
        })
    }
}

/// A run after large eddies have bent it, and after small ones have then torn it.
pub struct Stirred([Run; 2]);

impl Stirred {
    #[inline(always)]
    pub fn new<S: Simd>([large, small]: &[Stirring; 2], run: &Run) -> Self {
        let mut bent = *run;
        large.stir::<S, 2, RUN>(&mut bent);
        let mut torn = [bent[0], bent[1], run[2], run[3]];
        small.stir::<S, 2, RUN>(&mut torn);
        Self([bent, torn])
    }

    /// With this share of the small eddies' way.
    #[inline(always)]
    pub fn place<S: Simd>(&self, at: usize, share: F<S>) -> [F<S>; 2] {
        let [bent, torn] = &self.0;
        [
            F::load(&bent[0][at..]).lerp(F::load(&torn[0][at..]), share),
            F::load(&bent[1][at..]).lerp(F::load(&torn[1][at..]), share),
        ]
    }

    /// What the large and the small eddies gathered.
    #[inline(always)]
    pub fn scalars<S: Simd>(&self, at: usize) -> [F<S>; 2] {
        [F::load(&self.0[0][3][at..]), F::load(&self.0[1][3][at..])]
    }
}

/// Describes a [`WavePacket`].
#[derive(Clone, Copy)]
pub struct Waves {
    pub count: usize,
    pub wavevector: [f32; 2],
    /// In shares of the wavenumber, along the wavevector and across it.
    pub spread: [f32; 2],
    /// The most wavelengths by which one moves in a life.
    pub speed: f64,
}

/// A few waves of nearly one wavevector. Their crests fork and fade as real ones do.
pub struct WavePacket(Vec<(Vec2, f32)>);

impl WavePacket {
    /// A wavevector of 1 has so many `cycles` along the edge.
    pub fn new(seed: [u32; 2], waves: Waves, cycles: f32, lives: f64) -> Self {
        let random = &mut Random::keyed(seed);
        let one = |_| {
            let stray = Vec2::from(waves.spread.map(|spread| spread * random.between(-1.0, 1.0)));
            let phase =
                (lives * waves.speed * f64::from(random.between(-1.0, 1.0))).fract() as f32 + random.between(0.0, 1.0);
            ((Vec2::from(waves.wavevector) * cycles).rotate(Vec2::X + stray).round(), phase)
        };
        Self((0..waves.count).map(one).collect())
    }

    /// Slow, and with no direction of its own.
    pub fn isotropic(seed: [u32; 2], cycles: f32, lives: f64) -> Self {
        const DIRECTIONS: u32 = 6;
        const EACH: Waves = Waves { count: 1, wavevector: [0.0; 2], spread: [0.5, 0.25], speed: 0.05 };
        let turned = |number: u32| {
            let wavevector = Vec2::from_angle(std::f32::consts::PI * number as f32 / DIRECTIONS as f32).into();
            Self::new([seed[0], seed[1] + 64 * number], Waves { wavevector, ..EACH }, cycles, lives).0[0]
        };
        Self((0..DIRECTIONS).map(turned).collect())
    }

    /// In standard deviations.
    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, y]: [F<S>; 2]) -> F<S> {
        let mut sum = F::from(0.0);
        for &(wavevector, phase) in &self.0 {
            sum = sum + wave(x * wavevector.x + y * wavevector.y + phase);
        }
        sum * (1.0 / (self.0.len() as f32 * WAVE_POWER).sqrt())
    }
}

/// Convective cells, whose middles wander: Worley noise.
pub struct Cells {
    count: f32,
    seed: u32,
    /// From 0 to 1, after which they are where they began.
    phase: f32,
}

/// In cells.
pub struct CellSample<S: Simd> {
    /// To the nearest middle, and how much farther the next is.
    pub distance: F<S>,
    pub margin: F<S>,
    /// From 0 to 1, and the same throughout a cell.
    pub chance: F<S>,
}

impl Cells {
    pub fn new(count: f32, seed: u32, lives: f64) -> Self {
        /// Before they repeat themselves.
        const LIVES: f64 = 7.0;
        Self { count: count.round(), seed, phase: (lives / LIVES).rem_euclid(1.0) as f32 }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, y]: [F<S>; 2]) -> CellSample<S> {
        /// From the middle of its square, in cells.
        const WANDER: f32 = 0.45;
        /// The most that is added to the square of a weak cell's distance, which makes it smaller.
        const WEAKNESS: f32 = 0.15;

        let (x, y) = (x * self.count, y * self.count);
        let (left, top) = (x.floor(), y.floor());
        let (mut nearest, mut second, mut chance) = (F::<S>::from(9.0), F::<S>::from(9.0), F::from(0.0));
        for dy in [-1.0, 0.0, 1.0] {
            for dx in [-1.0, 0.0, 1.0] {
                let (column, row) = (left + dx, top + dy);
                let bits = hash((self.wrapped(column) * 1024.0 + self.wrapped(row)).int() + self.seed);
                let (along, across) =
                    (column + self.swing(bits) * WANDER + 0.5 - x, row + self.swing(bits >> 11) * WANDER + 0.5 - y);
                let own = (bits >> 22).float() * (1.0 / 1024.0);
                let squared = along * along + across * across + own * WEAKNESS;
                chance = own.when(squared.lt(nearest), chance);
                (nearest, second) = (nearest.min(squared), second.min(nearest.max(squared)));
            }
        }
        CellSample { distance: nearest.sqrt(), margin: second.sqrt() - nearest.sqrt(), chance }
    }

    #[inline(always)]
    fn wrapped<S: Simd>(&self, cell: F<S>) -> F<S> {
        cell - ((cell + 0.5) * (1.0 / self.count)).floor() * self.count
    }

    /// From −1 to 1 and back, at a phase and a whole frequency that eleven bits choose.
    #[inline(always)]
    fn swing<S: Simd>(&self, bits: U<S>) -> F<S> {
        let turns = ((bits >> 2) & 511).float() * (1.0 / 512.0) + ((bits & 3).float() + 2.0) * self.phase;
        (turns - turns.floor() - 0.5).abs() * 4.0 - 1.0
    }
}

/// Where each vector starts in a run.
#[inline(always)]
pub fn vectors<S: Simd>() -> impl Iterator<Item = usize> {
    chunks::<S>(RUN)
}
