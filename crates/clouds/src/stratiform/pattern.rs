//! The plan of a sheet: cells of three sizes, lace, ripples of two and streets, all torn by one turbulence. Each takes over
//! from the others in patches. x runs along the layer's axis.

use std::sync::Arc;

use welkin_core::bake::plane::Plane;
use welkin_core::bake::{Bake, Store};
use welkin_core::sampling::key;
use welkin_core::simd::{F, Level, Simd};

use super::style::Weave;
use crate::curves::{mix, rising};
use crate::pattern::{Cells, Pattern, RUN, Run, Stirred, WavePacket, Waves, vectors};
use crate::texture::stirring::{Spectrum, Stirring};

/// Of the middle size, along the edge.
pub const CELLS: f32 = 44.0;

/// In standard deviations: the moisture, and how far the sheet is lifted.
pub struct SheetPattern(pub [Arc<Plane>; 2]);

impl Bake for SheetPattern {
    const NAME: &'static str = "cloud pattern";
    fn bytes(&self) -> usize {
        self.0.iter().map(|plane| plane.bytes()).sum()
    }
}

impl SheetPattern {
    pub fn shared(simd: Level, weave: Weave, seed: u32, lives: f64, store: &mut Store) -> Arc<Self> {
        store.get(&(weave, seed, lives), || Self(Parts::new(weave, seed, lives).bake(simd).map(Arc::new)))
    }
}

/// Eddies that are larger than a cell, and those that are smaller. Their strains are factors on the weave's.
const BENDING: Spectrum = Spectrum { waves: 12, wavenumbers: [3.0, 20.0], strain: 0.55, slope: 0.2 };
const TEARING: Spectrum = Spectrum { waves: 30, wavenumbers: [18.0, 200.0], strain: 1.2, slope: 0.6 };
/// The weights of their scalars in the turbulence, and how often each turns over in the life of a cell.
const EDDY_WEIGHTS: [f32; 2] = [0.6, 0.8];
const TURNOVERS: [f64; 2] = [0.1, 0.6];

/// Each size of cell: its count over [`CELLS`], and its weight where the cells are coarse and where they are fine.
const CELL_SIZES: [(f32, [f32; 2]); 3] = [(0.42, [1.1, 0.5]), (1.0, [2.4, 0.9]), (2.2, [0.5, 2.2])];
/// In cells: the margin at which a crack is half filled.
const CRACK: f32 = 0.16;
/// A cell's fullness from the strongest to the weakest, how it falls with the square of the distance, and its mean.
const FULLNESS: [f32; 2] = [1.25, 0.75];
const ROUNDNESS: f32 = 0.7;
const MEAN_FULLNESS: f32 = 0.35;
/// The factor on the cells where they have turned to lace.
const LACE: f32 = -0.7;

/// Where the cells are fine, where there are ripples, and where lace: cycles along the edge, then each one's gain and bias.
const REGIME_CYCLES: f32 = 3.5;
const REGIMES: [[f32; 2]; 3] = [[0.7, 0.0], [0.7, 0.2], [0.6, 0.4]];

/// In cycles for each cell.
const RIPPLES: [Waves; 2] = [
    Waves { count: 8, wavevector: [0.6, 0.0], spread: [0.35, 0.28], speed: 0.3 },
    Waves { count: 8, wavevector: [1.7, 0.35], spread: [0.2, 0.2], speed: 0.6 },
];
const STREETS: Waves = Waves { count: 6, wavevector: [0.0, 0.3], spread: [0.4, 0.1], speed: 0.1 };
const SWELL: Waves = Waves { count: 8, wavevector: [0.45, 0.15], spread: [0.6, 0.6], speed: 0.3 };
/// The weights of the long and the short ripples where the cells are coarse and where fine, and a factor on both outside and
/// inside their patches.
const RIPPLE_WEIGHTS: [[f32; 2]; 2] = [[1.0, 0.5], [0.2, 0.9]];
const WAVINESS: [f32; 2] = [0.2, 1.5];
/// Against the swell, in the lift: the long and the short ripples, the streets, and the large eddies.
const LIFTS: [f32; 4] = [0.45, 0.1, 0.3, 0.6];

struct Parts {
    weave: Weave,
    eddies: [Stirring; 2],
    cells: [Cells; 3],
    regimes: [WavePacket; 3],
    ripples: [WavePacket; 2],
    streets: WavePacket,
    swell: WavePacket,
}

impl Parts {
    fn new(weave: Weave, seed: u32, lives: f64) -> Self {
        let eddies = |size: usize| {
            let spectrum = [BENDING, TEARING][size];
            let spectrum = Spectrum { strain: spectrum.strain * weave.strain, ..spectrum };
            Stirring::in_plane(spectrum, key([seed, 1 + size as u32]), TURNOVERS[size] * lives, 1.0)
        };
        let packet = |number, waves| WavePacket::new([seed, number], waves, CELLS, lives);
        Self {
            weave,
            eddies: std::array::from_fn(eddies),
            cells: CELL_SIZES.map(|(count, _)| Cells::new(count * CELLS, key([seed, count.to_bits()]), lives)),
            regimes: [3, 4, 5].map(|number| WavePacket::isotropic([seed, number], REGIME_CYCLES, lives)),
            ripples: [packet(6, RIPPLES[0]), packet(7, RIPPLES[1])],
            streets: packet(8, STREETS),
            swell: packet(9, SWELL),
        }
    }

    #[inline(always)]
    fn regime<S: Simd>(&self, number: usize, place: [F<S>; 2]) -> F<S> {
        rising(self.regimes[number].at(place) * REGIMES[number][0] + REGIMES[number][1])
    }
}

impl Pattern<2> for Parts {
    #[inline(always)]
    fn fill<S: Simd>(&self, run: &Run, [moistures, lifts]: &mut [[f32; RUN]; 2]) {
        let stirred = Stirred::new::<S>(&self.eddies, run);
        for at in vectors::<S>() {
            let (weave, [smooth, half, rough]) = (
                self.weave,
                [stirred.place::<S>(at, 0.0.into()), stirred.place(at, 0.5.into()), stirred.place(at, 1.0.into())],
            );
            let [clumps, eddies] = stirred.scalars::<S>(at);
            let (fine, wavy, lacy) =
                (self.regime(0, smooth), self.regime(1, smooth), self.regime(2, smooth) * weave.lace);

            let mut cells = F::from(0.0);
            for (size, (_, weights)) in self.cells.iter().zip(CELL_SIZES) {
                let cell = size.at(rough);
                let filled = cell.margin / (cell.margin + CRACK) * mix(FULLNESS, cell.chance);
                cells =
                    cells + (filled - cell.distance * cell.distance * ROUNDNESS - MEAN_FULLNESS) * mix(weights, fine);
            }
            let cells = cells * mix([1.0, LACE], lacy) * weave.cells;

            let (long, short) = (self.ripples[0].at(half), self.ripples[1].at(half));
            let ripples =
                long * mix(RIPPLE_WEIGHTS[0], fine) + short * mix(RIPPLE_WEIGHTS[1], fine) * weave.cells.min(1.0);
            let streets = self.streets.at(half) * weave.streets;
            let turbulence = (clumps * EDDY_WEIGHTS[0] + eddies * EDDY_WEIGHTS[1]) * weave.turbulence;
            (cells + ripples * mix(WAVINESS, wavy) * weave.ripples + streets + turbulence).store(&mut moistures[at..]);

            // Crests that point upward, as under a wavy deck.
            let crests = -(self.swell.at(smooth).abs() + self.ripples[0].at(smooth).abs() * wavy * LIFTS[0]);
            ((crests + short * fine * LIFTS[1] - streets * LIFTS[2]) * weave.folds + clumps * LIFTS[3])
                .store(&mut lifts[at..]);
        }
    }
}
