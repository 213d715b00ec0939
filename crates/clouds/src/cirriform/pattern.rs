//! The plan of the layer in which ice forms: fibres and tufts that large eddies have drawn out. x runs along the axis.

use std::sync::Arc;

use welkin_core::bake::Store;
use welkin_core::bake::plane::Plane;
use welkin_core::sampling::key;
use welkin_core::simd::{F, Level, Simd};

use super::style::Strands;
use crate::curves::{mix, rising};
use crate::pattern::{Cells, Pattern, RUN, Run, Stirred, WavePacket, Waves, vectors};
use crate::texture::stirring::{Spectrum, Stirring};

pub fn shared(simd: Level, strands: Strands, seed: u32, lives: f64, store: &mut Store) -> Arc<Plane> {
    store.get(&(strands, seed, lives), || {
        let [plane] = Parts::new(strands, seed, lives).bake(simd);
        plane
    })
}

/// Large eddies and small. Each has its spectrum, whose strain is a factor on the strands', its turnovers in a life, and its
/// mixing.
const EDDIES: [(Spectrum, f64, f32); 2] = [
    (Spectrum { waves: 14, wavenumbers: [2.0, 14.0], strain: 0.7, slope: 0.3 }, 0.1, 0.3),
    (Spectrum { waves: 28, wavenumbers: [12.0, 160.0], strain: 1.0, slope: 0.6 }, 0.6, 0.6),
];
/// The weights of their scalars: the large, the small where it is turbulent, and the small in the tufts.
const EDDY_WEIGHTS: [f32; 3] = [0.6, 0.5, 0.6];
/// The share of the small eddies' way that fibres go, where it is calm and where turbulent.
const TANGLING: [f32; 2] = [0.12, 0.72];

/// Each size of fibre: its cycles across the tile, how far they fan, and its weight.
const FIBRES: [[f32; 3]; 4] = [[16.0, 0.3, 0.65], [40.0, 0.16, 0.5], [95.0, 0.1, 0.36], [200.0, 0.07, 0.25]];
const FIBRE: Waves = Waves { count: 8, wavevector: [0.0, 1.0], spread: [0.45, 0.0], speed: 0.3 };
const RIPPLES: Waves = Waves { count: 8, wavevector: [90.0, 20.0], spread: [0.3, 0.2], speed: 0.3 };
const STREETS: Waves = Waves { count: 5, wavevector: [0.0, 6.0], spread: [0.5, 0.15], speed: 0.3 };

/// Along the tile's edge. Then, in cells: a tuft's radius, and the margin over which it gives way to its neighbour.
const TUFTS: f32 = 22.0;
const TUFT_RADIUS: f32 = 0.5;
const TUFT_MARGIN: f32 = 0.25;
/// At its middle.
const TUFT_HEIGHT: f32 = 4.0;

/// Where it is turbulent, and where there are ripples: cycles along the edge, then each one's gain and bias.
const REGIME_CYCLES: f32 = 5.0;
const REGIMES: [[f32; 2]; 2] = [[0.7, -0.3], [1.0, -0.5]];

struct Parts {
    strands: Strands,
    eddies: [Stirring; 2],
    tufts: Cells,
    fibres: [WavePacket; 4],
    regimes: [WavePacket; 2],
    ripples: WavePacket,
    streets: WavePacket,
}

impl Parts {
    fn new(strands: Strands, seed: u32, lives: f64) -> Self {
        let eddies = |size: usize| {
            let (spectrum, turnovers, mixing) = EDDIES[size];
            let spectrum = Spectrum { strain: spectrum.strain * strands.strain, ..spectrum };
            Stirring::in_plane(spectrum, key([seed, 1 + size as u32]), turnovers * lives, mixing)
        };
        let fibres = |size: usize| {
            let [cycles, fan, _] = FIBRES[size];
            WavePacket::new([seed, 4 + size as u32], Waves { spread: [FIBRE.spread[0], fan], ..FIBRE }, cycles, lives)
        };
        Self {
            strands,
            eddies: std::array::from_fn(eddies),
            tufts: Cells::new(TUFTS, key([seed, 3]), lives),
            fibres: std::array::from_fn(fibres),
            regimes: [8, 9].map(|number| WavePacket::isotropic([seed, number], REGIME_CYCLES, lives)),
            ripples: WavePacket::new([seed, 10], RIPPLES, 1.0, lives),
            streets: WavePacket::new([seed, 11], STREETS, 1.0, lives),
        }
    }

    #[inline(always)]
    fn regime<S: Simd>(&self, number: usize, place: [F<S>; 2]) -> F<S> {
        rising(self.regimes[number].at(place) * REGIMES[number][0] + REGIMES[number][1])
    }
}

impl Pattern<1> for Parts {
    #[inline(always)]
    fn fill<S: Simd>(&self, run: &Run, [moistures]: &mut [[f32; RUN]; 1]) {
        let stirred = Stirred::new::<S>(&self.eddies, run);
        for at in vectors::<S>() {
            let (strands, smooth, [clumps, eddies]) =
                (self.strands, stirred.place::<S>(at, 0.0.into()), stirred.scalars::<S>(at));
            let turbulent = self.regime(0, smooth);
            let combed = stirred.place(at, mix(TANGLING, turbulent));
            let mut fibres = F::from(0.0);
            for (packet, [.., weight]) in self.fibres.iter().zip(FIBRES) {
                fibres = fibres + packet.at(combed) * weight;
            }
            let tuft = self.tufts.at(stirred.place::<S>(at, 1.0.into()));
            let tuft =
                (1.0 - tuft.distance * (1.0 / TUFT_RADIUS)).max(0.0) * (tuft.margin * (1.0 / TUFT_MARGIN)).min(1.0);
            let moisture = clumps * EDDY_WEIGHTS[0]
                + eddies * turbulent * EDDY_WEIGHTS[1]
                + fibres * strands.fibres
                + (tuft * TUFT_HEIGHT + eddies * EDDY_WEIGHTS[2]) * strands.tufts
                + self.ripples.at(combed) * self.regime(1, smooth) * strands.ripples
                + self.streets.at(smooth) * strands.streets;
            moisture.store(&mut moistures[at..]);
        }
    }
}
