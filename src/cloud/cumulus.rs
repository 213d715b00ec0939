//! A field of cumulus as rising puffs. Each cloud is a raft of low puffs from which thermals climb, swell and
//! evaporate; it comes and goes over a life of its own. Billows smaller than a puff are added as rays meet them.

use glam::{Vec2, Vec3};

use crate::math::{lerp, smoothstep};
use crate::noise::value_noise;
use crate::sampling::Random;
use crate::sampling::key;

/// The field repeats after this distance.
pub const PERIOD_M: f32 = 204_800.0;

/// Extinction at the heart of a cloud: 0.6 g/m³ of droplets of 10 µm.
pub const EXTINCTION_PER_M: f32 = 0.09;

/// A puff that has shrunk to this radius is so far gone that no billow can stand on it.
const GONE_M: f32 = -310.0;

/// All that decides the puffs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Field {
    pub coverage: f32,
    pub thickness_m: f32,
    pub seed: u32,
    pub evolution_s: f64,
}

/// A ball, with y measured from the layer's base.
#[derive(Clone, Copy)]
pub struct Puff {
    pub centre_m: Vec3,
    pub radius_m: f32,
}

/// Clouds of one size, each in a cell of a grid.
pub struct SizeClass {
    pub cells: u32,
    /// Of the raft.
    reach_m: f32,
    puff_m: f32,
    raft_puffs: u32,
    thermals: u32,
    /// The share of the layer's thickness that the tallest reach.
    height: f32,
    life_s: f32,
    /// How early in a filling sky they appear.
    eagerness: f32,
}

/// Numbers fall with about the square of the size, as in real fields (Neggers et al., J. Atmos. Sci. 60, 2003).
pub const SIZE_CLASSES: [SizeClass; 3] = [
    SizeClass {
        cells: 46,
        reach_m: 1150.0,
        puff_m: 470.0,
        raft_puffs: 10,
        thermals: 12,
        height: 1.0,
        life_s: 5400.0,
        eagerness: 0.08,
    },
    SizeClass {
        cells: 108,
        reach_m: 480.0,
        puff_m: 310.0,
        raft_puffs: 4,
        thermals: 4,
        height: 0.58,
        life_s: 3000.0,
        eagerness: 0.0,
    },
    SizeClass {
        cells: 200,
        reach_m: 210.0,
        puff_m: 170.0,
        raft_puffs: 2,
        thermals: 1,
        height: 0.28,
        life_s: 1700.0,
        eagerness: 0.0,
    },
];

/// The vigour that gives each tenth of coverage, as measured from above. A test holds it.
const VIGOUR: [f32; 11] = [0.15, 0.54, 0.735, 0.88, 1.025, 1.25, 1.465, 1.57, 1.645, 1.72, 2.0];

const SHEET_VIGOUR: f32 = 1.0;

impl Field {
    fn vigour(&self) -> f32 {
        let tenths = (self.coverage * 10.0).clamp(0.0, 9.9999);
        // The first clouds need much vigour before they cover anything.
        let between = if tenths < 1.0 { libm::powf(tenths, 0.4) } else { tenths.fract() };
        lerp(VIGOUR[tenths as usize], VIGOUR[tenths as usize + 1], between)
    }

    /// How far through a cycle of this length the clock is.
    fn cycle(&self, period_s: f32, offset: f32) -> (f32, u32) {
        let turns = self.evolution_s / f64::from(period_s) + f64::from(offset);
        ((turns - turns.floor()) as f32, turns.floor() as i64 as u32)
    }

    /// Where the air favours clouds, from 0 to 1, so that they gather in clusters with clear lanes between.
    fn favour(&self, at_m: Vec2) -> f32 {
        let octave = |cells: i32| value_noise(at_m * (cells as f32 / PERIOD_M), cells, key([self.seed, cells as u32]));
        0.45 * octave(17) + 0.55 * octave(41)
    }

    /// The puffs of the cloud in one cell.
    pub fn cloud(&self, class: &SizeClass, cell: [u32; 2], mut emit: impl FnMut(Puff)) {
        let home = [self.seed, class.cells, cell[0], cell[1]];
        let mut random = Random::keyed(home);
        let (age, generation) = self.cycle(class.life_s * random.between(0.8, 1.25), random.between(0.0, 1.0));
        let name = key([key(home), generation]);
        let mut random = Random::keyed([name]);
        let spot = Vec2::new(cell[0] as f32 + random.between(0.0, 1.0), cell[1] as f32 + random.between(0.0, 1.0));
        let centre = spot * (PERIOD_M / class.cells as f32);

        let vigour = self.vigour();
        let rank = 0.55 * random.between(0.0, 1.0) + 0.9 * (0.75 - self.favour(centre)).max(0.0) - class.eagerness;
        let alive = smoothstep(0.0, 0.25, age) * smoothstep(1.0, 0.65, age);
        let strength = smoothstep(0.0, 0.3, vigour - rank.max(VIGOUR[0])) * alive;
        if strength <= 0.0 {
            return;
        }
        let size = random.between(0.65, 1.25) * (1.0 + 0.9 * (vigour - 0.75).max(0.0));
        let height = self.thickness_m * class.height * random.between(0.55, 1.0) * lerp(0.4, 1.0, strength);
        let (along, across) = {
            let heading = Vec2::from_angle(random.between(0.0, std::f32::consts::TAU));
            let stretch = random.between(1.0, 1.5);
            (heading * (class.reach_m * size * stretch), heading.perp() * (class.reach_m * size / stretch))
        };
        // Faster wind aloft tilts every tower the same way.
        let lean = Vec2::new(0.18, 0.06);
        let mut place = |offset: Vec2, y: f32, radius: f32, presence: f32| {
            let radius_m = lerp(GONE_M, radius, presence * (2.0 - presence));
            let at = centre + along * offset.x + across * offset.y + lean * y;
            emit(Puff { centre_m: Vec3::new(at.x, y, at.y), radius_m });
        };

        for _ in 0..class.raft_puffs {
            let offset =
                Vec2::from_angle(random.between(0.0, std::f32::consts::TAU)) * random.between(0.05, 1.0).sqrt();
            let radius = class.puff_m * size * random.between(0.55, 1.05);
            // A wide puff in a thin layer sinks, so that only its cap stands above the base.
            let top = (radius * random.between(1.0, 1.35)).min(height * lerp(0.9, 0.5, offset.length()));
            place(offset, (top - radius).max(-0.4 * radius), radius.min(top / 0.6), strength);
        }
        for thermal in 0..class.thermals {
            let period_s = class.life_s * random.between(0.3, 0.45);
            let (rise, number) = self.cycle(period_s, random.between(0.0, 1.0));
            let mut random = Random::keyed([name, thermal, number]);
            let offset = Vec2::from_angle(random.between(0.0, std::f32::consts::TAU)) * random.between(0.0, 0.8);
            let ceiling = height * (1.0 - 0.75 * offset.length_squared());
            let radius = (class.puff_m * size * random.between(0.6, 1.0))
                .max(0.26 * ceiling)
                .min(3.0 * class.puff_m)
                .min(0.5 * ceiling);
            let presence = strength * smoothstep(0.0, 0.2, rise) * smoothstep(1.0, 0.72, rise);
            let y = lerp(0.3 * radius, ceiling - radius, rise * (2.0 - rise));
            place(offset, y, radius, presence);
            // Its wake joins it to the raft.
            let wakes = (class.height * self.thickness_m / 1200.0).min(4.0);
            for wake in 0..wakes.ceil() as u32 {
                let share = [0.5, 0.75, 0.25, 0.62][wake as usize];
                place(
                    offset * 1.1,
                    y * share,
                    radius * (1.25 - 0.4 * share),
                    presence * (wakes - wake as f32).min(1.0),
                );
            }
        }
    }

    /// The height of the sheet into which the clouds spread as the sky fills. Where it is negative there is none.
    pub fn sheet_m(&self, at_m: Vec2) -> f32 {
        let octave =
            |cells: i32| value_noise(at_m * (cells as f32 / PERIOD_M), cells, key([self.seed, 1, cells as u32]));
        let relief = 0.4 * self.favour(at_m) + 0.35 * octave(97) + 0.25 * octave(233);
        let depth = 0.15 * self.thickness_m + 200.0;
        lerp(GONE_M - 500.0, depth, (self.vigour() - SHEET_VIGOUR) / (VIGOUR[10] - SHEET_VIGOUR))
            + 900.0 * (relief - 0.4)
    }

    pub fn has_sheet(&self) -> bool {
        self.vigour() > SHEET_VIGOUR
    }
}
