//! Path termination: in the sky's tables, or in the radiance cache.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet;
use welkin_core::sampling::{Random, key};
use welkin_core::simd::{M, Simd, U, chunks};
use welkin_optics::phase::delta_m::SECOND_TRUNCATION_DEPTH;
use welkin_trace::bvh::top_level::Ray;
use welkin_trace::kind;
use welkin_trace::world::World;

use super::lining::{Lining, UNSTARTED, is_lining};
use super::{DEPTH, DIRECTION, Integrator, KIND, POSITION, PathTracer, STOP, Stream, THROUGHPUT};
use crate::cache::cells::Cells;
use crate::cache::{CacheRecord, Caches, Features};
use crate::coarse::{SeenVertex, VoxelPyramid};
use crate::plan::CachePlan;

/// A path that is biased has two stops, each with a cache. The near one is its first vertex that is not too sharp for that. The
/// far one is its next in the open, or a late one in a cloud. That serves particles and the paths that find their near cell empty.
pub const NEAR: usize = 0;
pub const FAR: usize = 1;

/// The vertices before a late one. It is past any silver lining, and the light there is isotropic enough to need no features.
const FAR_DEPTH: f32 = SECOND_TRUNCATION_DEPTH as f32;

/// No far cell is seen, so they are so many times wider than the near ones.
const FAR_WIDENING: f32 = 3.0;

/// Of air and rain, roughly, for a flash's light that has scattered before.
const AIRY_ASYMMETRY: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Recording {
    /// Paths end at their first vertex, and record it if the coarse solution starts there.
    Coarse,
    /// They run their whole length, and record what they find beyond each stop.
    Paths,
}

#[derive(Clone, Copy)]
pub struct CacheTermination<'a> {
    pub caches: &'a Caches,
    pub plan: &'a CachePlan,
    pub recording: Option<Recording>,
}

/// Random numbers that interpolate between levels and between cells. Recording paths take the offset too, which keeps the mean of
/// the light where it is steep.
#[derive(Clone, Copy)]
struct CellJitter {
    wider: f32,
    offset: Vec3,
}

impl PathTracer {
    /// The paths that have their near stop here, in a cloud, a fog or a volume.
    #[inline(always)]
    pub(super) fn stops_in_cloud<S: Simd>(&self, world: &World, at: usize) -> M<S> {
        let kinds = self.pool.get::<S>(KIND, at).bits();
        kind::is_medium(kinds) & !world.is_airy(kinds) & self.pool.get::<S>(STOP, at).lt(FAR as f32)
    }

    pub(super) fn terminate<S: Simd>(&mut self, integrator: &Integrator) {
        let Some(termination) = &integrator.termination else { return };
        S::enable(
            #[inline(always)]
            || {
                let (world, len) = (integrator.world, self.pool.len());
                self.find_twilight::<S>(world);
                self.features.resize(len, Default::default());
                for at in chunks::<S>(len) {
                    let live = M::<S>::within(at, len) & self.pool.get(THROUGHPUT, at).gt(0.0);
                    let paths = (U::lane_numbers() + at as u32).as_float();
                    self.stopping.push(live & self.stops_in_cloud(world, at), [paths]);
                }
                self.find_features::<S>(world);
                for at in chunks::<S>(len) {
                    let (sampler, kinds) = (self.sampler::<S>(at), self.pool.get::<S>(KIND, at).bits());
                    let due = !kind::is_medium(kinds) | world.is_airy(kinds) | self.stops_in_cloud(world, at);
                    let due =
                        due | self.pool.get::<S>(STOP, at).lt(FAR as f32 + 0.5) & sampler.depth.gt(FAR_DEPTH - 0.5);
                    let due = due & M::within(at, len) & self.pool.get(THROUGHPUT, at).gt(0.0);
                    if due.any() {
                        let mut random = sampler.random(Stream::CacheTermination);
                        let jitter = [
                            random.unit().lanes(),
                            random.unit().lanes(),
                            random.unit().lanes(),
                            random.unit().lanes(),
                        ];
                        for lane in due.lanes() {
                            let offset = Vec3::new(jitter[0][lane], jitter[1][lane], jitter[2][lane]) - 0.5;
                            let jitter = CellJitter { wider: jitter[3][lane], offset };
                            match termination.recording {
                                Some(Recording::Coarse) => self.record_seen(world, termination.plan, at + lane, jitter),
                                _ => self.terminate_path(world, termination, at + lane, jitter),
                            }
                        }
                    }
                }
            },
        );
    }

    /// A ray that leaves open country and meets nothing of it ends in the near cache. The set's own shadows stay sharp, and the way
    /// through the clouds is saved. `u` is uniform in 0..1.
    pub(super) fn stop_under_sky(
        &mut self,
        integrator: &Integrator,
        ray: &Ray,
        path: usize,
        is_mirrored: bool,
        u: f32,
    ) {
        /// By the root of the sine. The sky's colour changes fastest near the horizon.
        const ELEVATION_BANDS: f32 = 4.0;

        let (world, throughput) = (integrator.world, self.pool[THROUGHPUT][path]);
        let (Some(CacheTermination { caches, plan, recording }), Some(set)) = (integrator.termination, &world.set)
        else {
            return;
        };
        let (position, sine) =
            (self.vector(POSITION, path), ray.direction.dot(planet::up(set.bvh.origin_m + ray.origin.as_dvec3())));
        let is_open = set.set.is_open_country() && world.lights.local().is_none() && !world.media.is_empty();
        if !is_open
            || sine <= 0.0
            || throughput == 0.0
            || self.pool[STOP][path] != NEAR as f32
            || set.transmittance(ray, &[]) != Spectrum::ONE
        {
            return;
        }
        let mut random = Random::keyed([u.to_bits(), sine.to_bits()]);
        let offset = Vec3::from([(); 3].map(|()| random.between(-0.5, 0.5)));
        let band = (sine.sqrt() * ELEVATION_BANDS + u) as u32;
        let (cells, number) =
            (Cells::under_sky(world, plan.cell_pixels, position, band, is_mirrored), self.state_of(path));
        let (state, features) = (&mut self.states[number], Features::default());
        let expected = state.throughput[0] * world.clear_sky_on_ground(position) * throughput;
        if recording.is_some() {
            self.records[NEAR].push((
                number,
                CacheRecord { cell: cells.key(0.0, offset), features, found: state.radiance[1], expected },
            ));
            self.pool[STOP][path] = FAR as f32;
        } else if let Some(ratio) = caches.stops[NEAR].ratio(cells.key(random.between(0.0, 1.0), offset), &features) {
            state.radiance[1] += expected * ratio;
            self.pool[THROUGHPUT][path] = 0.0;
        }
    }

    /// Marks the vertices whose air is above the clouds and lit mostly by other air, as the sky's tables assume. Long paths
    /// would be far too noisy there.
    #[inline(always)]
    fn find_twilight<S: Simd>(&mut self, world: &World) {
        self.in_twilight.clear();
        self.in_twilight.resize(self.pool.len(), false);
        let Some(sky) = world.sky.as_ref().filter(|_| !world.is_clear()) else { return };
        let mut paths = Vec::new();
        self.points.clear();
        for at in chunks::<S>(self.pool.len()) {
            let (kinds, position) = (self.pool.get::<S>(KIND, at).bits(), self.pool.get3(POSITION, at));
            let in_air = M::within(at, self.pool.len()) & kind::is_air(kinds);
            let altitude_m = planet::altitude(position);
            let is_high = in_air & altitude_m.gt(world.ceiling_m);
            if is_high.any() {
                let [twilight, rest] = world.lights.tabulated_fluence(sky, position, altitude_m);
                let may_be = is_high & twilight.gt(rest);
                self.points.push(may_be, position, rest, twilight);
                paths.extend(may_be.lanes().map(|lane| at + lane));
            }
        }
        world.lights.add_untabulated_fluence(&mut self.points, 1.0);
        for at in chunks::<S>(paths.len()) {
            for lane in (M::within(at, paths.len()) & self.points.own::<S>(at).gt(self.points.value(at))).lanes() {
                self.in_twilight[paths[at + lane]] = true;
            }
        }
    }

    /// The medium of a vertex that the coarse solution serves.
    #[inline(always)]
    fn coarse_medium(&self, world: &World, path: usize) -> Option<usize> {
        let medium = self.pool[KIND][path].to_bits().checked_sub(kind::MEDIUM)? as usize;
        (self.pool[DEPTH][path] == 0.0 && VoxelPyramid::suits(world, medium)).then_some(medium)
    }

    #[inline(always)]
    fn record_seen(&mut self, world: &World, plan: &CachePlan, path: usize, CellJitter { wider, offset }: CellJitter) {
        self.pool[THROUGHPUT][path] = 0.0;
        let Some(medium) = self.coarse_medium(world, path) else { return };
        let (position, direction) = (self.vector(POSITION, path), self.vector(DIRECTION, path));
        let cell =
            Cells::at(world, plan.coarse_cell_pixels, kind::MEDIUM + medium as u32, true, position).key(0.0, offset);
        let record =
            CacheRecord { cell, features: self.features[path], found: Spectrum::ZERO, expected: Spectrum::ONE };
        let key = key([wider.to_bits(), offset.x.to_bits()]);
        self.seen.push((self.state_of(path), record, SeenVertex { position, direction, medium, key }));
    }

    #[inline(always)]
    fn terminate_path(&mut self, world: &World, termination: &CacheTermination, path: usize, jitter: CellJitter) {
        let (&CacheTermination { caches, plan, recording }, CellJitter { wider, offset }) = (termination, jitter);
        let (number, kind) = (self.state_of(path), self.pool[KIND][path].to_bits());
        let (position, mut features, mut in_lining) = (self.vector(POSITION, path), Features::default(), false);
        let stop = self.pool[STOP][path] as usize;
        if kind >= kind::MEDIUM && !world.is_shower(kind) && stop == NEAR {
            features = self.features[path];
            if self.coarse_medium(world, path).is_some() {
                let cells = Cells::at(world, plan.coarse_cell_pixels, kind, true, position);
                caches.add_coarse_features(cells.key(wider, offset), &mut features);
                in_lining = is_lining(&features, (wider * 1024.0).fract());
            }
        }
        let set = world.set.as_ref().filter(|_| kind == kind::GROUND);
        if set.is_some_and(|set| !self.may_stop(set, path)) {
            return;
        }
        let in_air = matches!(kind, kind::RAYLEIGH | kind::AEROSOL);
        let falloff = world.lights.local().map_or(1.0, |lights| {
            let asymmetry = if in_air || world.is_shower(kind) { AIRY_ASYMMETRY } else { 0.0 };
            lights.falloff(position, self.vector(DIRECTION, path) * asymmetry)
        });
        let (state, throughput) = (&mut self.states[number], self.pool[THROUGHPUT][path]);
        let expected = match kind {
            _ if in_air => state.skylight,
            kind::GROUND if state.owes_sky_light => {
                state.throughput[0] * world.clear_sky_on_ground(position) * world.sky_light
            }
            kind::GROUND => state.throughput[0] * world.clear_sky_on_ground(position),
            _ => state.throughput[0],
        } * (throughput * falloff);

        let mut ratio = (world.is_clear() || in_air && self.in_twilight[path]).then_some(Spectrum::ONE);
        if ratio.is_none() && stop <= FAR {
            // A path that finds no far cell tries again.
            self.pool[STOP][path] = if recording.is_some() { stop + 1 } else { FAR } as f32;
            let pixels = plan.cell_pixels * [1.0, FAR_WIDENING][stop];
            let cells = match set.map(|set| (set, &self.surface_vertices[path].interaction)) {
                Some((set, surface)) => Cells::on_surface(
                    world,
                    pixels,
                    position,
                    surface.geometric_normal,
                    set.is_roofed(surface.exits[0]),
                ),
                None => Cells::at(world, pixels, kind, self.pool[DEPTH][path] == 0.0, position),
            };
            let cells = if in_lining { cells.of_lining() } else { cells };
            if recording.is_some() {
                let mut record =
                    CacheRecord { cell: cells.key(0.0, offset), features, found: state.radiance[1], expected };
                if in_lining {
                    (state.lining, record.found) = (Lining::Recorded(self.records[stop].len() as u32), UNSTARTED);
                }
                self.records[stop].push((number, record));
            } else {
                ratio = caches.stops[stop].ratio(cells.key(wider, offset), &features);
            }
        }
        match ratio {
            Some(ratio) if in_lining => {
                state.lining = Lining::Traced;
                self.cached_tails.push((number, expected * ratio));
            }
            Some(ratio) => {
                state.radiance[1] += expected * ratio;
                self.pool[THROUGHPUT][path] = 0.0;
            }
            None => {}
        }
    }
}
