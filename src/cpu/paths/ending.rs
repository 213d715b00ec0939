//! Where paths stop short: in the sky's tables, or in the light cache.

use std::f32::consts::{FRAC_1_PI, LOG2_E};

use glam::Vec3;

use super::{DEPTH, KIND, Method, POSITION, Purpose, Tracer, WEIGHT};
use crate::bake::light_cache::{CellKey, LightCache, Record, Survey};
use crate::color::Spectrum;
use crate::cpu::world::{World, kind};
use crate::math::planet::{self, RADIUS_M};
use crate::simd::{F, M, Scalar, Simd, V3, chunks};

/// Paths that are not exact can stop at two points, each with a cache. Long paths fill the far one. Shorter paths,
/// which end there, fill the near one with far less noise. The image's own paths end in that.
pub const NEAR: usize = 0;
pub const FAR: usize = 1;

#[derive(Clone, Copy)]
pub struct Ending<'a> {
    pub stops: [Stop; 2],
    /// A path that finds its cell empty goes on to the next stop.
    pub caches: &'a [LightCache; 2],
    pub surveys: &'a [Survey; 2],
    /// The stop at which paths report what they find beyond it. They pass any earlier one by.
    pub recording: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Stop {
    /// The angle that a cell in a cloud spans from the camera.
    pub radians: f32,
    /// It is at this vertex, counting from 1, or at the next one in the air or on the ground if that is sooner.
    pub vertex: u32,
    /// The equal reports that a cell in a cloud should be worth. Noisier ones give way to wider ones.
    pub clean: f32,
}

/// Below this sine of the sun's elevation, air above the clouds is lit by other air, as the tables assume.
const LOW_SUN: f32 = 0.05;

/// Levels from the finest cells up to their district.
const DISTRICT_LEVELS: f32 = 3.0;

impl Tracer {
    pub(super) fn end<S: Simd>(&mut self, method: &Method) {
        let Some(ending) = &method.ending else { return };
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(self.pool.len()) {
                    let (identity, kinds) = (self.identity::<S>(at), self.pool.get::<S>(KIND, at).bits());
                    let vertex = identity.depth.int() + 1;
                    let due = kinds.float().lt(kind::MEDIUM as f32)
                        | vertex.eq(ending.stops[NEAR].vertex)
                        | vertex.eq(ending.stops[FAR].vertex);
                    let due = due & M::within(at, self.pool.len()) & self.pool.get(WEIGHT, at).gt(0.0);
                    if due.any() {
                        let mut random = identity.random(Purpose::Ending);
                        let jitter = [
                            random.unit().lanes(),
                            random.unit().lanes(),
                            random.unit().lanes(),
                            random.unit().lanes(),
                        ];
                        for lane in due.lanes() {
                            let offset = Vec3::new(jitter[0][lane], jitter[1][lane], jitter[2][lane]) - 0.5;
                            self.end_path(method.world, ending, at + lane, offset, jitter[3][lane]);
                        }
                    }
                }
            },
        );
    }

    /// A random offset and level, averaged over a pixel's samples, interpolate between cells and between levels.
    /// Long paths take the offset too, which keeps the mean of the light where it is steep.
    #[inline(always)]
    fn end_path(&mut self, world: &World, ending: &Ending, path: usize, offset: Vec3, level_choice: f32) {
        let (number, kind) = (self.slot_of(path), self.pool[KIND][path].to_bits());
        let (slot, weight) = (&mut self.slots[number], self.pool[WEIGHT][path]);
        let position =
            Vec3::new(self.pool[POSITION][path], self.pool[POSITION + 1][path], self.pool[POSITION + 2][path]);
        let altitude_m = planet::altitude::<Scalar>(position.into()).get();
        let sunward =
            world.sun.map_or(0.0, |sun| planet::from_centre::<Scalar>(V3::from(position)).dot(sun.direction).get());
        let mu_sun = sunward / (RADIUS_M + altitude_m);
        let in_air = matches!(kind, kind::RAYLEIGH | kind::AEROSOL);
        let expected = match kind {
            _ if in_air => slot.skylight,
            kind::GROUND => slot.tint[0] * ambient_on_ground(world, mu_sun),
            _ => slot.tint[0],
        } * weight;

        let twilight =
            in_air && altitude_m > world.ceiling_m && mu_sun < LOW_SUN && world.environment == Spectrum::ZERO;
        let mut ratio = (world.is_clear() || twilight).then_some(Spectrum::ONE);
        let (stop, vertex) = (usize::from(slot.stops_passed), self.pool[DEPTH][path] as u32 + 1);
        if ratio.is_none() && stop <= FAR && (kind < kind::MEDIUM || vertex == ending.stops[stop].vertex) {
            slot.stops_passed += 1;
            let cells = Cells::at(world, ending.stops[stop], kind, vertex == 1, slot.shade, position);
            if ending.recording.is_none_or(|recording| recording <= stop) {
                let district = cells.key(cells.level + DISTRICT_LEVELS, offset).district();
                let level = cells.affordable_level(ending.surveys[stop].worth(district));
                if ending.recording == Some(stop) {
                    let up = level - F::<Scalar>::from(level).floor().get();
                    let cells = [(cells.key(level, offset), 1.0 - up), (cells.key(level + 1.0, offset), up)];
                    self.records.push((number, Record { district, cells, found: Spectrum::ZERO, expected }));
                    slot.radiance[1] = Spectrum::ZERO;
                } else {
                    let cache = &ending.caches[stop];
                    ratio = (cache.ratio(cells.key(level + level_choice, offset)))
                        .or_else(|| cache.ratio(district))
                        .or_else(|| cache.ratio(cells.key(cells.level + DISTRICT_LEVELS, Vec3::ZERO).district()));
                }
            }
        }
        if let Some(ratio) = ratio {
            slot.radiance[1] += expected * ratio;
            self.pool[WEIGHT][path] = 0.0;
        }
    }
}

/// The radiance of white ground under a clear sky with the sun's disc hidden.
#[inline(always)]
fn ambient_on_ground(world: &World, mu_sun: f32) -> Spectrum {
    let lux = world.sun.map_or(0.0, |sun| sun.illuminance_lux);
    let sky = match &world.sky {
        Some(sky) => sky.skylight.irradiance(mu_sun),
        None => Spectrum::grey(if world.is_clear() { 0.0 } else { 0.1 }),
    };
    sky * (lux * FRAC_1_PI) + world.environment
}

const SHADES: u32 = 4;

/// Sorts paths by the sunlight at their first vertex, from 0 for none. Each sort has its own cells, so the edges of
/// shadows stay sharp in the cached light however wide the cells are.
#[inline(always)]
pub(super) fn shade(transmittance: f32) -> u8 {
    1 + u8::from(transmittance > 0.06) + u8::from(transmittance > 0.4)
}

/// The cells around a vertex.
struct Cells {
    kind: u32,
    /// The base-2 logarithm of the width that suits it, in metres.
    level: f32,
    clean: f32,
    position_m: Vec3,
}

impl Cells {
    #[inline(always)]
    fn at(world: &World, stop: Stop, kind: u32, first: bool, shade: u8, position: Vec3) -> Self {
        let distance_m = position.distance(world.view.position());
        // Paths spread over a free path or two before they stop, so smaller cells would only be emptier.
        let least_m = |medium: &crate::cpu::media::Medium| (1.0 / medium.extinction_per_m[1]).min(medium.feature_m);
        let (width_m, anchor_m) = if kind >= kind::MEDIUM {
            let medium = &world.media[(kind - kind::MEDIUM) as usize];
            ((distance_m * stop.radians).max(least_m(medium)), medium.anchor_m)
        } else {
            // Diffuse light changes slowly in the open, and what a cloud sees of it is blurred anyway.
            let widening = if !first {
                16.0
            } else if kind == kind::GROUND {
                6.0
            } else {
                10.0
            };
            let least_m = world.media.iter().map(least_m).fold(50.0, f32::min) * widening / 2.0;
            ((distance_m * (stop.radians.max(0.005) * widening).min(0.3)).max(least_m), Vec3::ZERO)
        };
        let level = F::<Scalar>::from(width_m).ln().get() * LOG2_E;
        let kind = if kind == kind::AEROSOL { kind::RAYLEIGH } else { kind };
        let variety = if kind >= kind::MEDIUM { shade.into() } else { u32::from(first) };
        // Blotches show sooner in the open.
        let clean = if kind >= kind::MEDIUM { stop.clean } else { stop.clean.max(400.0) };
        Self { kind: SHADES * kind + variety, clean, level: level.clamp(-20.0, 25.0), position_m: position + anchor_m }
    }

    /// Cells widen where the light is noisy, as under an overcast, where few paths reach the sun. Each level down
    /// from the district has about a quarter of the reports.
    #[inline(always)]
    fn affordable_level(&self, district_worth: f32) -> f32 {
        let down = F::<Scalar>::from((district_worth + 1.0) / self.clean).ln().get() * (0.5 * LOG2_E);
        let district = F::<Scalar>::from(self.level + DISTRICT_LEVELS).floor().get();
        (district - down).clamp(self.level, self.level + DISTRICT_LEVELS + 1.0)
    }

    #[inline(always)]
    fn key(&self, level: f32, offset: Vec3) -> CellKey {
        let level = (level + 32.0) as i32 - 32;
        let per_m = f32::from_bits(((127 - level) as u32) << 23);
        CellKey::new(self.kind, level, self.position_m * per_m + offset)
    }
}
