//! BSDF sampling. Leaving a surface of the set: by which lobe, and in which direction.

use std::f32::consts::FRAC_1_PI;

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::sampling::Dimension;
use welkin_core::simd::{M, Simd, chunks};
use welkin_optics::material::bsdf::Lobe;
use welkin_trace::bvh::top_level::Ray;
use welkin_trace::kind;
use welkin_trace::surfaces::{SurfaceInteraction, Surfaces};

use super::surface::SurfaceVertex;
use super::{DEPTH, DIRECTION, Integrator, KIND, PathTracer, Stream, THROUGHPUT};

/// The share of the diffuse bounces in a room that aim at its windows.
const PORTAL_SHARE: f32 = 0.6;

/// The camera sees clearly in a mirror that is narrower than this.
const SHARP_WIDTH: f32 = 0.025;

/// Path regularisation: the next mirror is at least this many times as rough as the last.
const ROUGHENING: f32 = 3.0;

impl PathTracer {
    /// Whether the camera sees a path's vertex, directly or by way of mirrors and glass alone.
    fn is_seen(&self, path: usize) -> bool {
        self.pool[DEPTH][path] == self.surface_states[self.state_of(path)].sharp_vertices
    }

    /// Whether a path on a surface may end in a radiance cache. What the camera sees, even in a mirror, is too sharp for one, unless
    /// nothing stands on the ground.
    pub(super) fn may_stop(&self, set: &Surfaces, path: usize) -> bool {
        matches!(self.surface_vertices[path].lobe, Some((Lobe::Diffuse, _)))
            && (!self.is_seen(path) || set.bvh.parts.is_empty())
    }

    /// Calls `each` for the paths that are on a surface, with three numbers from 0 to 1.
    #[inline(always)]
    fn on_surfaces<S: Simd>(
        &mut self,
        stream: Stream,
        dimensions: [Dimension; 3],
        each: &mut dyn FnMut(&mut Self, usize, [f32; 3]),
    ) {
        S::enable(
            #[inline(always)]
            || {
                for at in chunks::<S>(self.pool.len()) {
                    let is_landed = self.pool.get::<S>(KIND, at).bits().eq(kind::GROUND);
                    let due = M::within(at, self.pool.len()) & is_landed & self.pool.get(THROUGHPUT, at).gt(0.0);
                    if due.any() {
                        let sampler = self.sampler::<S>(at);
                        let mut random = sampler.random(stream);
                        let first = sampler.stratified(dimensions[0], random.unit()).lanes();
                        let second = sampler.stratified(dimensions[1], random.unit()).lanes();
                        let third = sampler.stratified(dimensions[2], random.unit()).lanes();
                        due.lanes().for_each(|lane| each(self, at + lane, [first[lane], second[lane], third[lane]]));
                    }
                }
            },
        );
    }

    /// Chooses how each path on a surface goes on. A diffuse one takes its albedo now, as it may stop here.
    pub(super) fn choose_lobes<S: Simd>(&mut self, integrator: &Integrator) {
        if integrator.world.set.is_some() {
            self.on_surfaces::<S>(Stream::Lobe, [Dimension::Lobe; 3], &mut |tracer, path, u| {
                tracer.choose_lobe(path, u[0])
            });
        }
    }

    #[inline(never)]
    fn choose_lobe(&mut self, path: usize, u: f32) {
        let is_seen = self.is_seen(path);
        let SurfaceVertex { interaction, lobe, .. } = &mut self.surface_vertices[path];
        *lobe = interaction.bsdf.sample_lobe(u, is_seen);
        match (*lobe, interaction.bsdf.base()) {
            (Some((Lobe::Diffuse, chance)), base) => self.weigh(path, base / chance, is_seen),
            (None, _) => self.pool[THROUGHPUT][path] = 0.0,
            _ => {}
        }
    }

    /// What the camera sees is spared from roulette.
    fn weigh(&mut self, path: usize, factor: Spectrum, is_seen: bool) {
        if is_seen && factor.sum() > 1e-6 {
            let state = self.state_of(path);
            self.states[state].throughput[0] = self.states[state].throughput[0] * factor;
        } else {
            self.attenuate(path, factor);
        }
    }

    /// Gives each path that leaves a surface its direction.
    pub(super) fn sample_bsdfs<S: Simd>(&mut self, integrator: &Integrator) {
        if let Some(set) = &integrator.world.set {
            let dimensions = [Dimension::Deflection, Dimension::Turn, Dimension::Window];
            self.on_surfaces::<S>(Stream::Bounce, dimensions, &mut |tracer, path, u| {
                tracer.sample_bsdf(integrator, set, path, u)
            });
        }
    }

    #[inline(never)]
    fn sample_bsdf(&mut self, integrator: &Integrator, set: &Surfaces, path: usize, [u, turn, choice]: [f32; 3]) {
        let SurfaceVertex {
            interaction: SurfaceInteraction { bsdf, exits, geometric_normal, .. },
            lobe: Some((lobe, chance)),
            ..
        } = self.surface_vertices[path]
        else {
            return;
        };
        let (state, depth) = (self.state_of(path), self.pool[DEPTH][path]);
        let is_seen = self.is_seen(path);
        let bounce = bsdf.sample(lobe, [u, turn], choice);
        let (mut direction, mut weight) = (bounce.direction, bounce.weight / chance);
        if lobe == Lobe::Diffuse {
            let is_in_room = set.portals.matter(exits[0]) && set.is_roofed(exits[0]);
            if is_in_room && choice < PORTAL_SHARE {
                direction = set.portals.sample(exits[0], choice / PORTAL_SHARE, [u, turn]);
            }
            let mut pdf = direction.dot(bsdf.normal()).max(1e-6) * FRAC_1_PI;
            if is_in_room {
                pdf += PORTAL_SHARE * (set.portals.pdf(exits[0], direction) - pdf);
            }
            weight = Spectrum::grey(bsdf.eval_diffuse(direction) / pdf);
        } else {
            let surface_state = &mut self.surface_states[state];
            // Shadow rays have already brought the lamps through glass, except to the camera.
            if lobe == Lobe::Specular || is_seen {
                surface_state.lamp_depth = depth + 1.0;
                surface_state.inverse_pdf = if lobe == Lobe::Specular { 1.0 / (bounce.pdf + 1e-20) } else { 0.0 };
            }
            surface_state.sharp_vertices += f32::from(is_seen && bsdf.highlight().0 < SHARP_WIDTH);
            surface_state.least_width = surface_state.least_width.max(ROUGHENING * bsdf.highlight().0);
        }
        let is_behind = direction.dot(geometric_normal) < 0.0;
        if is_behind && lobe == Lobe::Transmission {
            self.move_to(set, path, exits[1]);
        } else if is_behind {
            // A bump has sent it into the surface, off which it would bounce again.
            direction = direction.reflect(geometric_normal);
        }
        self.set_vector(DIRECTION, path, set.to_tracing.mul_vec3(direction).normalize_or(Vec3::Y));
        self.weigh(path, weight, is_seen || lobe == Lobe::Diffuse);
        if depth == 0.0 && (lobe == Lobe::Diffuse || bsdf.highlight().0 >= SHARP_WIDTH) {
            self.stop_under_sky(integrator, &Ray::new(exits[0], direction), path, lobe == Lobe::Specular, choice);
        }
    }
}
