//! From a hero's keys to its place and size: by a pixel, or on a summit.

use glam::{DVec2, Vec3Swizzles};
use welkin_core::math::{direction, planet};
use welkin_frame::cloud::{CloudForm, CloudLayer, Hero, HeroForm, Species, Storm, Tornado};
use welkin_optics::terrain::Terrain;

use super::Sequence;
use super::clouds::ground_m;
use super::plate::PixelRay;
use crate::input::keys::{self, HeroKind, Scene};
use crate::input::{Diagnostics, Instant, Mistake, key};

/// As the keys allow them.
const WIDTHS_M: [f32; 2] = [200.0, 100_000.0];
const HEIGHTS_M: [f32; 2] = [100.0, 16_000.0];
/// A pixel's ray is searched from the first distance to the second, in steps of this factor.
const DISTANCES_M: [f64; 2] = [20.0, 400_000.0];
const GROWTH: f64 = 1.01;
/// A summit is looked for within this distance, on a lattice with so many points to each side.
const SUMMIT_REACH_M: f64 = 2000.0;
const SUMMIT_STEPS: i32 = 10;

/// What a hero's pixel comes to.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// As in [`Hero`], or in the world if it is on a peak.
    pub position_m: DVec2,
    pub raise_m: f32,
    pub width_m: Option<f32>,
    pub height_m: Option<f32>,
}

impl Sequence {
    /// The layer has all but its heroes and its openings.
    pub(super) fn hero(&self, scene: &Scene, layer: &CloudLayer, keys: &keys::Hero, number: [usize; 2]) -> Hero {
        let placed = self.placements.get(&number);
        let given_m = [
            placed.and_then(|placed| placed.width_m).or(keys.width_m),
            placed.and_then(|placed| placed.height_m).or(keys.height_m),
        ];
        let [width_m, height_m] = self.hero_size_m(layer, keys, given_m);
        let mut position_m = placed.map_or(keys.position_m, |placed| placed.position_m);
        let mut raise_m = keys.raise_m + placed.map_or(0.0, |placed| placed.raise_m);
        let terrain = self.terrain(scene.terrain.as_ref(), ground_m(scene).into());
        if let Some(terrain) = terrain.as_ref().filter(|_| keys.form.is_on_peak()) {
            let summit_m = summit_m(terrain, position_m);
            position_m = layer.motion.first_place_m(summit_m);
            raise_m += ground_m(scene) + land_m(terrain, summit_m) - layer.base_m;
        }
        let funnel = &keys.funnel;
        let foot_m = layer.motion.world_place_m(position_m + funnel.foot_m);
        let tornado = (keys.tornado > 0.0).then(|| Tornado {
            descent: keys.tornado,
            width_m: funnel.width_m,
            age: funnel.age,
            foot_m: funnel.foot_m.as_vec2(),
            altitude_m: ground_m(scene) + terrain.as_ref().map_or(0.0, |terrain| land_m(terrain, foot_m)),
            debris: funnel.debris,
            debris_colour: funnel.debris_color,
        });
        let storm = Storm { is_southern: scene.location.latitude_deg < 0.0, mamma: keys.mamma, tornado };
        let solid = self.solids.get(keys.mesh.as_deref(), None);
        let form = match keys.form {
            HeroKind::Usual => solid.map_or(HeroForm::Usual, |solid| HeroForm::Shape(solid.clone(), keys.fidelity)),
            HeroKind::Supercell => HeroForm::Supercell(storm),
            HeroKind::SquallLine => HeroForm::SquallLine(storm),
            HeroKind::Cap => HeroForm::Cap,
            HeroKind::Banner => HeroForm::Banner,
            HeroKind::LeeWaves => HeroForm::LeeWaves,
        };
        Hero {
            form,
            position_m,
            is_centred: (keys.centred || placed.is_some()) && !keys.form.is_on_peak(),
            raise_m,
            width_m,
            height_m,
            stretch: keys.stretch,
            lean: keys.lean_deg.map(|deg| libm::tanf(deg.to_radians())),
            rotation_deg: keys.rotation_deg,
            age: keys.age,
            seed: keys.seed,
        }
    }

    /// Its width and its height, from those that are given.
    fn hero_size_m(&self, layer: &CloudLayer, keys: &keys::Hero, [width_m, height_m]: [Option<f32>; 2]) -> [f32; 2] {
        if let Some(solid) = self.solids.get(keys.mesh.as_deref(), None) {
            let fits =
                [width_m.map(|width_m| width_m / solid.width()), height_m.map(|height_m| height_m / solid.size.y)];
            let longest_m = fits.into_iter().flatten().reduce(f32::min).unwrap_or(layer.thickness_m);
            let longest_m = longest_m.min(WIDTHS_M[1]).min(HEIGHTS_M[1] / solid.size.y);
            return [solid.width() * longest_m, solid.size.y * longest_m];
        }
        // The usual height, and the width over it.
        let (usual_m, aspect) = match (keys.form, layer.genus.traits().form) {
            (HeroKind::Supercell, _) => (layer.thickness_m, 1.1),
            (HeroKind::SquallLine, _) => (layer.thickness_m, 4.0),
            (HeroKind::Cap, _) => (380.0, 6.0),
            (HeroKind::Banner, _) => (700.0, 3.5),
            (HeroKind::LeeWaves, _) => (700.0, 5.5),
            (_, CloudForm::Cumuliform) => (layer.thickness_m, 1.3),
            _ if layer.variety.species == Some(Species::Lenticularis) => (1300.0, 3.0),
            _ => (layer.thickness_m, 6000.0 / layer.thickness_m),
        };
        let is_sheet =
            keys.form == HeroKind::Usual && aspect > 3.0 && layer.genus.traits().form == CloudForm::Stratiform;
        let follows_width = keys.width_px.is_some() && keys.form != HeroKind::SquallLine && !is_sheet;
        let height_m =
            height_m.or(width_m.filter(|_| follows_width).map(|width_m| width_m / aspect)).unwrap_or(usual_m);
        [width_m.unwrap_or((aspect * height_m).min(WIDTHS_M[1])), height_m]
    }

    /// Finds where the pixels put their heroes, and reports those that cannot be met.
    pub(super) fn place_heroes(&mut self, diagnostics: &mut Diagnostics) {
        let layers = self.document.root().get(key!("clouds")).children().iter().enumerate();
        let heroes = layers.flat_map(|(layer, slot)| {
            slot.get(key!(Cloud, "heroes")).children().iter().enumerate().map(move |(hero, slot)| ([layer, hero], slot))
        });
        let mut placements = std::collections::HashMap::new();
        for ([layer, hero], slot) in heroes {
            let slot = slot.get(key!(Hero, "pixel"));
            let (Some(pixel), Some(origin)) = (slot.read::<Option<keys::Pixel>>(Instant::ANY), &slot.origin) else {
                continue;
            };
            let origin = slot.get(key!(Pixel, "y")).origin.as_ref().unwrap_or(origin);
            let (path, found) =
                (format!("clouds[{layer}].heroes[{hero}].pixel"), self.placement(&pixel, [layer, hero]));
            placements.extend(diagnostics.check(origin, &path, found).map(|placement| ([layer, hero], placement)));
        }
        self.placements = placements;
    }

    fn placement(&self, pixel: &keys::Pixel, [number, hero]: [usize; 2]) -> Result<Placement, Mistake> {
        let ray = self.pixel_ray(pixel);
        let scene = self.scene(ray.frame);
        let layer = self.undirected_layer(&scene, number, [Instant::of_frame(ray.frame); 3]);
        let keys = &scene.clouds.as_ref().expect("it has this layer")[number].heroes[hero];
        let altitude_m = |distance_m: f64| planet::altitude_m(ray.at_m(distance_m)) as f32;
        let seen_m =
            |distance_m: f64| [keys.width_px, keys.height_px].map(|px| px.map(|px| px * ray.pixel_m(distance_m)));
        let size_m = |distance_m: f64| {
            let [width_m, height_m] = seen_m(distance_m);
            self.hero_size_m(&layer, keys, [width_m.or(keys.width_m), height_m.or(keys.height_m)])
        };
        let over_m = |distance_m| altitude_m(distance_m) - size_m(distance_m)[1] / 2.0 - layer.base_m - keys.raise_m;
        let grounded_m =
            scene.ground.0.as_ref().and_then(|_| first_crossing_m(|far_m| altitude_m(far_m) + 1.0 - ground_m(&scene)));
        let distance_m = if keys.form.is_on_peak() {
            self.peak_distance_m(&scene, &ray)?
        } else {
            let found_m = keys.distance_m.or_else(|| first_crossing_m(over_m));
            found_m.filter(|&found_m| grounded_m.is_none_or(|grounded_m| found_m < grounded_m)).ok_or_else(|| {
                let at = format!("on frame {} the pixel ({}, {})", ray.frame, pixel.x, pixel.y);
                match grounded_m {
                    Some(_) => Mistake::new(
                        format!("{at} is below the horizon, where no cloud can be"),
                        "choose a pixel in the sky",
                    ),
                    None => Mistake::new(
                        format!(
                            "{at} never looks at the middle of a cloud of this size, whose base is at {:.0} m",
                            layer.base_m + keys.raise_m
                        ),
                        "move the pixel, make the cloud smaller, or give distance_m",
                    ),
                }
            })?
        };
        let [width_m, height_m] = seen_m(distance_m);
        for (name, found_m, [least_m, most_m]) in [("wide", width_m, WIDTHS_M), ("high", height_m, HEIGHTS_M)] {
            if let Some(found_m) = found_m.filter(|found_m| !(least_m..=most_m).contains(found_m)) {
                let problem = format!(
                    "at {distance_m:.0} m it would be {found_m:.0} m {name}, and the limits are {least_m} and {most_m}"
                );
                return Err(Mistake::new(problem, "change its size in pixels, or its distance"));
            }
        }
        let place_m = ray.at_m(distance_m).xz();
        Ok(Placement {
            position_m: if keys.form.is_on_peak() { place_m } else { layer.motion.first_place_m(place_m) },
            raise_m: if keys.distance_m.is_some() && !keys.form.is_on_peak() {
                over_m(distance_m) + keys.raise_m
            } else {
                0.0
            },
            width_m,
            height_m,
        })
    }

    fn peak_distance_m(&self, scene: &Scene, ray: &PixelRay) -> Result<f64, Mistake> {
        /// A pixel that is so far over a summit still means it.
        const SLACK: f64 = 0.01;

        let terrain = self.terrain(scene.terrain.as_ref(), ground_m(scene).into());
        let over_m = |terrain: &Terrain, distance_m: f64| {
            let (point_m, land_m) = (ray.at_m(distance_m), land_m(terrain, ray.at_m(distance_m).xz()));
            let slack_m = if land_m > 0.0 { SLACK * distance_m } else { 0.0 };
            (planet::altitude_m(point_m) - slack_m) as f32 - ground_m(scene) - land_m
        };
        let found_m = terrain.and_then(|terrain| first_crossing_m(|distance_m| over_m(&terrain, distance_m)));
        found_m.ok_or_else(|| {
            let fix = "choose a pixel on the peak, or give position_m instead, which finds the highest summit near it";
            Mistake::new(format!("on frame {} it shows no terrain", ray.frame), fix)
        })
    }
}

/// The least distance at which a function changes its sign.
fn first_crossing_m(value: impl Fn(f64) -> f32) -> Option<f64> {
    let has_crossed = |distance_m: f64| (value(distance_m) > 0.0) != (value(DISTANCES_M[0]) > 0.0);
    let steps = std::iter::successors(Some(DISTANCES_M[0]), |distance_m| Some(distance_m * GROWTH));
    let far_m =
        steps.take_while(|&distance_m| distance_m < DISTANCES_M[1]).find(|&distance_m| has_crossed(distance_m))?;
    let halved = |[near_m, far_m]: [f64; 2], _| match near_m.midpoint(far_m) {
        middle_m if has_crossed(middle_m) => [near_m, middle_m],
        middle_m => [middle_m, far_m],
    };
    Some((0..12).fold([far_m / GROWTH, far_m], halved)[1])
}

fn land_m(terrain: &Terrain, place_m: DVec2) -> f32 {
    const FOOTPRINT_M: f32 = 20.0;
    terrain.relief(place_m, FOOTPRINT_M).height_m.max(0.0)
}

/// The highest place near another.
fn summit_m(terrain: &Terrain, near_m: DVec2) -> DVec2 {
    let highest = |around_m: DVec2, reach_m: f64| {
        let ring = |step: i32| {
            let count = (6 * step).max(1);
            let radius_m = reach_m * f64::from(step) / f64::from(SUMMIT_STEPS);
            (0..count)
                .map(move |at| around_m + direction(360.0 * f64::from(at) / f64::from(count), 0.0).xz() * radius_m)
        };
        let places = (0..=SUMMIT_STEPS).rev().flat_map(ring).map(|place_m| (place_m, land_m(terrain, place_m)));
        places.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are places").0
    };
    highest(highest(near_m, SUMMIT_REACH_M), 2.0 * SUMMIT_REACH_M / f64::from(SUMMIT_STEPS))
}
