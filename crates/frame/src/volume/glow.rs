//! The glow of hot smoke. A medium has one emission, so a grid is divided among a few, one for each band of temperature. Each voxel
//! is shared between the two bands around its own luminance, which keeps both that and its density.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use welkin_core::color::{black_body, luminance};

use super::grid::{BRICK, Blocks, Brick, Grid, TooLarge, cube_points};

/// Beside the cold one. Each is so many times dimmer than the one before.
pub const BANDS: usize = 4;
const DIMMING: f32 = 8.0;
/// Nothing that is cooler is seen to glow, and the hottest is held to the second.
const KELVINS: [f32; 2] = [600.0, 40_000.0];

/// A black body's colour, in cd/m².
fn glow_cd_m2(kelvin: f32) -> Vec3 {
    /// That of freezing platinum, which once defined the candela.
    const PLATINUM: (f32, f32) = (2042.0, 600_000.0);
    /// A spectrum is measured against the sun's.
    const SUN_KELVIN: f32 = 5772.0;

    let own = |kelvin: f32| (black_body(kelvin) / black_body(SUN_KELVIN)).rgb();
    match kelvin < KELVINS[0] {
        true => Vec3::ZERO,
        false => own(kelvin.min(KELVINS[1])).max(Vec3::ZERO) * (PLATINUM.1 / luminance(own(PLATINUM.0))),
    }
}

/// The parts of `density` that are not empty, each with its glow. `kelvin` takes a value of `temperature`, and rises with it.
pub fn bands(density: &Grid, temperature: &Grid, kelvin: impl Fn(f32) -> f32) -> Result<Vec<(Grid, Vec3)>, TooLarge> {
    let hottest = kelvin(temperature.peak()).clamp(KELVINS[0], KELVINS[1]);
    let dimmer = |hotter: &f32| {
        let wanted = luminance(glow_cd_m2(*hotter)) / DIMMING;
        let halved = |[low, high]: [f32; 2], _| match low.midpoint(high) {
            middle if luminance(glow_cd_m2(middle)) > wanted => [low, middle],
            middle => [middle, high],
        };
        Some((0..20).fold([0.0, *hotter], halved)[1])
    };
    let glows = std::iter::successors(Some(hottest), dimmer).take(BANDS).map(glow_cd_m2);
    let glows: Vec<Vec3> = glows.chain([Vec3::ZERO]).collect();

    let (heat, heat_from_index) =
        (Lookup::new(temperature), temperature.own_from_index().inverse() * density.own_from_index());
    let mut bands: Vec<Blocks> = glows.iter().map(|_| Blocks::default()).collect();
    let mut divide = |brick: &Brick| {
        let mut parts = [Brick { corner: brick.corner, values: [0.0; _] }; BANDS + 1];
        for (at, voxel) in cube_points(BRICK as i32).enumerate().filter(|&(at, _)| brick.values[at] > 0.0) {
            let place = heat_from_index.transform_point3((voxel + IVec3::from(brick.corner)).as_dvec3());
            let own = luminance(glow_cd_m2(kelvin(heat.interpolated(place))));
            let band = (1..=BANDS).find(|&band| luminance(glows[band]) <= own).unwrap_or(BANDS);
            let [brighter, dimmer] = [band - 1, band].map(|band| luminance(glows[band]));
            let share = ((own - dimmer) / (brighter - dimmer).max(1e-30)).clamp(0.0, 1.0);
            (parts[band - 1].values[at], parts[band].values[at]) =
                (brick.values[at] * share, brick.values[at] * (1.0 - share));
        }
        bands.iter_mut().zip(&parts).try_for_each(|(band, part)| band.add_brick(part))
    };
    density.bricks().iter().try_for_each(&mut divide)?;
    for tile in density.tiles() {
        let bricks = Some(tile.side / BRICK as i32).filter(|&bricks| bricks <= 128).ok_or(TooLarge::Count)?;
        let corners = cube_points(bricks).map(|step| (IVec3::from(tile.corner) + step * BRICK as i32).into());
        corners.map(|corner| Brick { corner, values: [tile.value; _] }).try_for_each(|brick| divide(&brick))?;
    }
    let grids = bands.into_iter().map(|band| band.finish(density.own_from_index())).collect::<Result<Vec<_>, _>>()?;
    Ok(grids.into_iter().zip(glows).filter(|(grid, _)| grid.bounds().is_some()).collect())
}

/// Finds a grid's voxels by hashing.
struct Lookup<'a> {
    bricks: FxHashMap<IVec3, &'a Brick>,
    tiles: FxHashMap<(IVec3, i32), f32>,
    sides: Vec<i32>,
}

impl<'a> Lookup<'a> {
    fn new(grid: &'a Grid) -> Self {
        let sides: std::collections::BTreeSet<i32> = grid.tiles().iter().map(|tile| tile.side).collect();
        Self {
            bricks: grid.bricks().iter().map(|brick| (brick.corner.into(), brick)).collect(),
            tiles: grid.tiles().iter().map(|tile| ((tile.corner.into(), tile.side), tile.value)).collect(),
            sides: sides.into_iter().collect(),
        }
    }

    fn voxel(&self, index: IVec3) -> f32 {
        let inside = (index & (BRICK as i32 - 1)).as_usizevec3();
        let in_brick = self
            .bricks
            .get(&(index & -(BRICK as i32)))
            .map(|brick| brick.values[(inside.z * BRICK + inside.y) * BRICK + inside.x]);
        in_brick
            .or_else(|| self.sides.iter().find_map(|&side| self.tiles.get(&(index & -side, side)).copied()))
            .unwrap_or(0.0)
    }

    fn interpolated(&self, index: glam::DVec3) -> f32 {
        let (corner, within) = (index.floor().as_ivec3(), index.fract_gl().as_vec3());
        let weights = cube_points(2).map(|step| (step, (1.0 - (step.as_vec3() - within).abs()).element_product()));
        weights
            .filter(|weight| weight.1 > 1e-6)
            .map(|(step, weight)| weight * self.voxel(corner.saturating_add(step)))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;

    #[test]
    fn the_bands_keep_each_voxels_density_and_luminance() {
        let grid = |value: fn(IVec3) -> f32| {
            Grid::dense([12; 3], DAffine3::IDENTITY, &cube_points(12).map(value).collect::<Vec<_>>())
        };
        let (density, heat) = (grid(|p| 1.0 + p.y as f32), grid(|p| 200.0 * p.x as f32));
        let bands = bands(&density, &heat, |value| value + 300.0).unwrap();
        for p in cube_points(12) {
            let sum = |part: &dyn Fn(Vec3) -> f32| {
                bands.iter().map(|(grid, glow)| grid.voxel(p) * part(*glow)).sum::<f32>() / density.voxel(p)
            };
            let wanted = luminance(glow_cd_m2(heat.voxel(p) + 300.0));
            assert!((sum(&|_| 1.0) - 1.0).abs() < 1e-5 && (sum(&luminance) - wanted).abs() <= 1e-4 * wanted, "at {p}");
        }
    }

    /// From Planck's law and the CIE's observer.
    #[test]
    fn a_black_body_has_its_luminance_and_grows_less_red() {
        for (kelvin, wanted_cd_m2) in [(1500.0, 7.75e3), (2856.0, 1.97e7), (5778.0, 1.87e9)] {
            assert!(
                (luminance(glow_cd_m2(kelvin)) / wanted_cd_m2 - 1.0).abs() < 0.12,
                "{kelvin} K: {}",
                luminance(glow_cd_m2(kelvin))
            );
        }
        let redness = |kelvin| glow_cd_m2(kelvin).x / glow_cd_m2(kelvin).y;
        assert!(redness(1200.0) > 2.0 * redness(3000.0) && redness(3000.0) > 1.2);
    }
}
