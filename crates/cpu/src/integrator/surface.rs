//! Ray intersection with the set. Rays meet it one at a time, each against a vector of boxes or triangles.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::{Chord, FAR_M};
use welkin_core::sampling::Dimension;
use welkin_core::simd::{M, Scalar, Simd, U, chunks};
use welkin_frame::geometry::{Role, Showing};
use welkin_optics::material::bsdf::Lobe;
use welkin_optics::material::snow;
use welkin_trace::bvh::top_level::{Hit, Sees};
use welkin_trace::kind;
use welkin_trace::surfaces::{SurfaceInteraction, Surfaces, UNTURNED_RADIANS, surface_kind};
use welkin_trace::world::World;

use super::{
    DEPTH, DIRECTION, DISTANCE, Integrator, KIND, LAST_KIND, LIMIT, POSITION, PathTracer, STATE, Stream, THROUGHPUT,
    TIME,
};

/// A floor that is laid on the ground wins over it by this much.
const CARPET_M: f32 = 1e-3;

/// A mirror that the camera does not see is at least this rough, which trades its caustics' sparkle for blur.
const CAUSTIC_WIDTH: f32 = 0.25;

/// A distant light's highlight is kept from the denoiser where its response passes this, or each spark on the sea
/// would be spread into a square. White paper's is 0.32.
const GLITTER: f32 = 0.1;

/// Of a leaf's normal, for the denoiser. Within a pixel it is mostly chance, and edges that followed it would shimmer.
const LEAF_NORMAL_SHARE: f32 = 0.25;

/// What a path state remembers of the set.
#[derive(Clone, Copy, Default)]
pub struct SurfaceState {
    /// Of the surface that the camera sees, for the denoiser.
    pub albedo: Vec3,
    pub normal: Vec3,
    /// What that surface emits, and its glints, which must not be taken for noise.
    pub glow: Vec3,
    /// Of the last surface that the path left: see [`Surfaces::traced`].
    pub(super) nudge: Vec3,
    /// The colour of the glass that the flight went through, and the distance to the first of it.
    hue: Option<(Spectrum, f32)>,
    /// How many vertices from the camera on were all mirrors or glass.
    pub sharp_vertices: f32,
    /// Of the next mirror. One that is seen blurred need not be sharp.
    pub(super) least_width: f32,
    /// The depth of the next flight that can see lamps, and one over the pdf with which it was drawn.
    pub(super) lamp_depth: f32,
    pub(super) inverse_pdf: f32,
}

/// A path's present vertex on the set.
#[derive(Clone, Copy, Default)]
pub struct SurfaceVertex {
    /// `None` is the planet.
    hit: Option<Hit>,
    pub interaction: SurfaceInteraction,
    /// The lobe that it goes on by, and its chance.
    pub(super) lobe: Option<(Lobe, f32)>,
    /// The light of a crystal, over all else that the shadow ray brings.
    pub glint: f32,
    /// The share of the shadow ray's light that is a bright highlight.
    pub glitter: f32,
}

impl PathTracer {
    /// Shortens the flights that meet the set. Those that leave a medium come after the media, which end most of them soon.
    #[inline(always)]
    pub(super) fn cross_set<S: Simd>(&mut self, world: &World, from_media: bool) {
        let Some(set) = &world.set else { return };
        if let Some(crests_m) = set.crests_m().filter(|_| !from_media) {
            self.cross_waves::<S>(set, crests_m);
        }
        for at in chunks::<S>(self.pool.len()) {
            let is_from_medium = kind::is_medium(self.limits.get::<S>(LAST_KIND, at).bits());
            let due = M::within(at, self.pool.len()) & if from_media { is_from_medium } else { !is_from_medium };
            let chord = Chord::<S>::new(self.pool.get3(POSITION, at), self.pool.get3(DIRECTION, at));
            let (enter, leave) = chord.crossings(set.top_m);
            let near = due & enter.lt(self.pool.get(DISTANCE, at)) & leave.gt(0.0);
            due.lanes().for_each(|lane| self.surface_vertices[at + lane].hit = None);
            if near.any() {
                let sampler = self.sampler::<S>(at);
                let mut random = sampler.random(Stream::Pane);
                let u = sampler.stratified(Dimension::Pane, random.unit()).lanes();
                near.lanes().for_each(|lane| self.cast(set, at + lane, u[lane]));
            }
        }
    }

    /// Puts the waves in place of the level water, for camera rays. Light that one wave hides from another is mostly mirrored on.
    #[inline(always)]
    fn cross_waves<S: Simd>(&mut self, set: &Surfaces, crests_m: f32) {
        for at in chunks::<S>(self.pool.len()) {
            let due = M::within(at, self.pool.len()) & self.sampler(at).is_first();
            let (enter, leave) =
                Chord::<S>::new(self.pool.get3(POSITION, at), self.pool.get3(DIRECTION, at)).crossings(crests_m);
            let is_low = due & enter.lt(self.pool.get(DISTANCE, at)) & leave.gt(0.0);
            self.stopping.push(is_low, [(U::lane_numbers() + at as u32).as_float()]);
        }
        let count = self.stopping.drain();
        for at in chunks::<S>(count) {
            let paths = self.stopping.get::<S>(0, at).bits();
            let is_stopped = kind::is_medium(self.pick(KIND, paths).bits());
            let limit_m = self.pick(DISTANCE, paths).when(is_stopped, FAR_M).when(M::within(at, count), 0.0);
            let (origin, direction) = (self.pick3(POSITION, paths), self.pick3(DIRECTION, paths));
            let distances_m = set.ground_distance([origin, direction], self.pick(TIME, paths), limit_m, false);
            for lane in distances_m.lt(limit_m).lanes() {
                self.end_on_set(paths.lanes()[lane] as usize, distances_m.lanes()[lane]);
            }
        }
    }

    #[inline(always)]
    fn end_on_set(&mut self, path: usize, distance_m: f32) {
        let state = self.state_of(path);
        [self.pool[DISTANCE][path], self.limits[LIMIT][path]] = [distance_m; 2];
        self.pool[KIND][path] = f32::from_bits(kind::GROUND);
        self.states[state].is_grounded |= self.pool[DEPTH][path] == 0.0;
    }

    #[inline(never)]
    fn cast(&mut self, set: &Surfaces, path: usize, mut u: f32) {
        let (state, direction) = (self.state_of(path), self.vector(DIRECTION, path));
        let nudge = if self.limits[LAST_KIND][path].to_bits() == kind::GROUND {
            self.surface_states[state].nudge
        } else {
            Vec3::ZERO
        };
        let mut ray =
            set.ray(self.vector(POSITION, path), nudge, direction, self.pool[TIME][path], self.pool[DISTANCE][path]);
        if self.pool[KIND][path].to_bits() == kind::GROUND {
            ray.limit_m += CARPET_M / direction.y.abs().max(0.01);
        }
        let (surface_state, depth) = (&mut self.surface_states[state], self.pool[DEPTH][path]);
        let (sees, mut past_m) = (if surface_state.lamp_depth == depth { Sees::All } else { Sees::AllButLamps }, 0.0);
        surface_state.hue = None;
        while let Some(hit) = set.bvh.nearest(&ray, sees, past_m) {
            let passed = match if depth == 0.0 { set.showing(Some(hit)) } else { Showing::Shown } {
                Showing::Hidden => Spectrum::ONE,
                Showing::Shown if set.is_clear(hit.part) => set.interact(&ray, Some(hit), 0.0).passed,
                _ => Spectrum::ZERO,
            };
            let chance = passed.mean();
            if u >= chance {
                self.surface_vertices[path].hit = Some(hit);
                return self.end_on_set(path, hit.distance_m);
            }
            let (hue, _) = surface_state.hue.get_or_insert((Spectrum::ONE, hit.distance_m));
            (*hue, u, past_m) = (*hue * passed / chance, u / chance, hit.distance_m * (1.0 + 1e-5));
        }
    }

    /// Colours the paths whose vertex lies beyond tinted glass. A camera ray's branch went the same way.
    #[inline(never)]
    pub(super) fn filter_by_panes(&mut self) {
        for path in 0..self.pool.len() {
            let state = self.state_of(path);
            let ray = if self.pool[DEPTH][path] == 0.0 { state & !1 } else { state };
            if let Some((hue, _)) =
                self.surface_states[ray].hue.filter(|&(_, pane_m)| pane_m < self.pool[DISTANCE][path])
            {
                let state = &mut self.states[state];
                (state.throughput, state.skylight) =
                    (state.throughput.map(|throughput| throughput * hue), state.skylight * hue);
            }
        }
        (0..self.pool.len()).for_each(|path| self.surface_states[self.pool[STATE][path].to_bits() as usize].hue = None);
    }

    /// Finds how the surfaces at the paths' vertices scatter, and adds what they emit.
    #[inline(never)]
    pub(super) fn shade_surfaces(&mut self, integrator: &Integrator, set: &Surfaces) {
        let mut landed: Vec<usize> =
            (0..self.pool.len()).filter(|&path| self.pool[KIND][path].to_bits() == kind::GROUND).collect();
        landed.retain(|&path| !self.ends_on_surface(integrator, set, path));
        // A vector pays for every kind of surface in it.
        landed.sort_by_key(|&path| {
            self.surface_vertices[path].hit.map(|hit| surface_kind(set.bvh.parts[hit.part].role) as u32)
        });
        let bare = |&path: &usize| {
            let (state, depth, hit) =
                (&self.surface_states[self.state_of(path)], self.pool[DEPTH][path], self.surface_vertices[path].hit);
            let ray = set.ray(
                self.vector(POSITION, path),
                Vec3::ZERO,
                self.vector(DIRECTION, path),
                self.pool[TIME][path],
                0.0,
            );
            let least_width = match depth {
                0.0 => set.pixel_roughness(&ray, hit),
                _ if integrator.is_unbiased() => 0.0,
                _ if depth == state.sharp_vertices => state.least_width,
                _ => CAUSTIC_WIDTH,
            };
            set.bare(&ray, hit, least_width)
        };
        set.shade(&landed.iter().map(bare).collect::<Vec<_>>(), &mut |number, interaction| {
            let (path, state) = (landed[number], self.state_of(landed[number]));
            if interaction.passed != Spectrum::ZERO {
                let throughput = &mut self.states[state].throughput[0];
                *throughput = *throughput * (interaction.opacity / (1.0 - interaction.passed.mean()).max(1e-6));
            }
            if integrator.world.emits && interaction.emission != Spectrum::ZERO {
                self.add_emission(integrator, set, path, interaction.emission);
            }
            if self.pool[DEPTH][path] == 0.0 {
                let seen = &mut self.surface_states[state];
                (seen.albedo, seen.normal) = (interaction.bsdf.albedo().rgb(), interaction.bsdf.normal());
                if self.surface_vertices[path].hit.is_some_and(|hit| set.bvh.parts[hit.part].role == Role::Trees) {
                    seen.normal = Vec3::Y.lerp(seen.normal, LEAF_NORMAL_SHARE);
                }
            }
            self.surface_vertices[path].interaction = interaction;
            self.move_to(set, path, interaction.exits[0]);
        });
    }

    /// Ends a path that has met a holdout or a lamp.
    fn ends_on_surface(&mut self, integrator: &Integrator, set: &Surfaces, path: usize) -> bool {
        let (state, hit, lights) = (self.state_of(path), self.surface_vertices[path].hit, &integrator.world.lights);
        if self.pool[DEPTH][path] == 0.0 && set.showing(hit).is_held() {
            self.states[state].radiance[0] = Spectrum::ZERO;
        } else if let Some(Role::Lamp(lamp)) = hit.map(|hit| set.bvh.parts[hit.part].role) {
            let (direction, distance_m) = (self.vector(DIRECTION, path), self.pool[DISTANCE][path]);
            if let Some((luminance, pdf)) = lights.local().and_then(|local| local.hit(lamp, direction, distance_m)) {
                // Multiple importance sampling: Veach's power heuristic shares a lamp between this ray and the shadow ray.
                let rival = pdf * self.surface_states[state].inverse_pdf;
                self.add_emission(
                    integrator,
                    set,
                    path,
                    lights.local_spectra[lamp] * (luminance / (1.0 + rival * rival)),
                );
            }
        } else {
            return false;
        }
        self.pool[THROUGHPUT][path] = 0.0;
        true
    }

    fn add_emission(&mut self, integrator: &Integrator, set: &Surfaces, path: usize, light: Spectrum) {
        let (number, depth, hit) = (self.state_of(path), self.pool[DEPTH][path], self.surface_vertices[path].hit);
        let turn = (self.vector(POSITION, path) - integrator.world.view.position())
            .normalize()
            .distance(self.vector(DIRECTION, path));
        let (state, surface_state) = (&mut self.states[number], &mut self.surface_states[number]);
        let is_in_plain_view = depth == 0.0
            || (depth, 0.0) == (surface_state.sharp_vertices, surface_state.inverse_pdf) && turn < UNTURNED_RADIANS;
        let share = hit.filter(|_| is_in_plain_view).map_or(1.0, |hit| set.traced_emission[hit.part]);
        let light = state.throughput[0] * light * (self.pool[THROUGHPUT][path] * share);
        if depth == 0.0 { surface_state.glow += light.rgb() } else { state.radiance[1] += light }
    }

    pub(super) fn move_to(&mut self, set: &Surfaces, path: usize, point: Vec3) {
        let (state, (position, nudge)) = (self.state_of(path), set.traced(point));
        self.surface_states[state].nudge = nudge;
        self.set_vector(POSITION, path, position);
    }

    /// Sets the second throughput to the surface's response to light from a direction, and returns its mean. `pdf` is that
    /// of a direction to a lamp. `least_width` leaves out a sharper mirror.
    #[inline(never)]
    pub(super) fn eval_bsdf(
        &mut self,
        set: &Surfaces,
        path: usize,
        toward: Vec3,
        pdf: Option<f32>,
        least_width: f32,
    ) -> f32 {
        let (number, view) = (self.state_of(path), -set.from_tracing.mul_vec3(self.vector(DIRECTION, path)));
        let (SurfaceVertex { interaction, glint, glitter, .. }, toward) =
            (&mut self.surface_vertices[path], set.from_tracing.mul_vec3(toward));
        let (mirrored, bsdf_pdf) = interaction.bsdf.eval_specular(toward);
        let rival = pdf.map_or(0.0, |pdf| bsdf_pdf / pdf);
        let share = f32::from(interaction.bsdf.highlight().0 >= least_width) / (1.0 + rival * rival);
        let response = interaction.bsdf.base() * interaction.bsdf.eval_diffuse(toward) + mirrored * share;
        let is_seen = self.pool[DEPTH][path] == 0.0 && least_width == 0.0;
        let is_glitter = is_seen && pdf.is_none() && mirrored.mean() > GLITTER;
        *glitter = if is_glitter { (mirrored.mean() - GLITTER) / response.mean() } else { 0.0 };
        let crystal = interaction.crystal.filter(|_| is_seen);
        *glint = crystal.map_or(0.0, |normal| snow::glint::<Scalar>(normal.into(), view.into(), toward.into()).get());
        self.states[number].throughput[1] = self.states[number].throughput[0] * response;
        response.mean()
    }
}
