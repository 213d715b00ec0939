//! Small lights within the scene. They choose among themselves, as they may be many.

use std::any::Any;

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Level, M, Queue, Simd, U, V3};

use super::LightSample;

pub trait LocalLights: Any + Send + Sync {
    /// Of one lux from each.
    fn spectra(&self) -> Vec<Spectrum>;

    /// Chooses and samples one for each vertex. Where all together give less than `roulette_lux`, it plays Russian roulette.
    fn sample_li(&self, level: Level, samples: &mut LocalSamples, roulette_lux: f32);

    /// Appends, for each ray, one light and a point on the ray that is drawn by its angle from there.
    fn sample_equiangular(&self, level: Level, rays: &EquiangularRays, samples: &mut Vec<EquiangularSample>);

    /// For a ray that has hit one: its luminance in cd/m², and the pdf of that direction in [`Self::sample_li`]. `None` if
    /// no ray can.
    fn hit(&self, light: usize, direction: Vec3, distance_m: f32) -> Option<(f32, f32)>;

    /// If they are the world's only light: roughly how their diffuse light varies, on any scale. The radiance caches hold a factor on
    /// this, or bright cells would leak into dark ones. `forward` is the ray's direction, times the asymmetry of that light's scattering.
    fn falloff(&self, _position: Vec3, _forward: Vec3) -> f32 {
        1.0
    }
}

/// Where each vertex scatters most: it mirrors `view` about `normal`.
#[derive(Clone, Copy)]
pub struct Highlight<S: Simd> {
    pub view: V3<S>,
    pub normal: V3<S>,
    /// The square of its width in the half vector's angle, and its strength over all the rest.
    pub width2: F<S>,
    pub strength: F<S>,
}

impl<S: Simd> Highlight<S> {
    /// On a light's importance. `size2` is the square of half its angular radius.
    #[inline(always)]
    pub fn gain(&self, toward: V3<S>, size2: F<S>) -> F<S> {
        let half = toward + self.view;
        let (along, width2) = (half.dot(self.normal), self.width2 + size2);
        let spread = (1.0 - along * along / (half.dot(half) + 1e-12)).max(0.0) + width2;
        self.strength * width2 / (spread * spread) + 1.0
    }
}

/// How far a light may be blurred for a vertex, which trades a little bias for its fireflies.
#[derive(Clone, Copy)]
pub enum Regularisation {
    None,
    /// In a cloud, as the camera sees it.
    FirstInCloud,
    LaterInCloud,
    /// In the air or in rain.
    InAir,
}

/// A vector of vertices that want a light.
pub struct LocalVertex<S: Simd> {
    pub live: M<S>,
    pub position: V3<S>,
    pub highlight: Highlight<S>,
    /// Chooses the light, from 0 to 1.
    pub u: F<S>,
    pub random: Random<S>,
    /// A [`Regularisation`].
    pub regularisation: U<S>,
    /// A light is taken to be no nearer than this.
    pub least_distance_m: F<S>,
}

/// For each vertex: what it asks, and then the answer.
#[derive(Default)]
pub struct LocalSamples {
    vertices: Queue<16>,
    samples: Queue<7>,
}

impl LocalSamples {
    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    pub fn resize(&mut self, len: usize) {
        self.vertices.resize(len);
    }

    #[inline(always)]
    pub fn set_vertex<S: Simd>(&mut self, at: usize, vertex: LocalVertex<S>) {
        let LocalVertex { live, position: p, highlight, u, random, regularisation, least_distance_m } = vertex;
        let (Highlight { view: v, normal: n, width2, strength }, live) = (highlight, live.share());
        let (random, blur) = (random.0.as_float(), regularisation.as_float());
        let words =
            [p.x, p.y, p.z, v.x, v.y, v.z, n.x, n.y, n.z, width2, strength, live, u, random, blur, least_distance_m];
        for (column, word) in words.into_iter().enumerate() {
            self.vertices.set(column, at, word);
        }
    }

    #[inline(always)]
    pub fn vertex<S: Simd>(&self, at: usize) -> LocalVertex<S> {
        let queue = &self.vertices;
        let [.., width2, strength, live, u, random, blur, least_distance_m] = queue.records::<S>(at);
        LocalVertex {
            live: live.gt(0.0),
            position: queue.get3(0, at),
            highlight: Highlight { view: queue.get3(3, at), normal: queue.get3(6, at), width2, strength },
            u,
            random: Random(random.bits()),
            regularisation: blur.bits(),
            least_distance_m,
        }
    }

    /// `pdf` is that of the direction, per steradian, for multiple importance sampling.
    #[inline(always)]
    pub fn set_sample<S: Simd>(&mut self, at: usize, light: U<S>, sample: LightSample<S>, pdf: F<S>) {
        let LightSample { direction: d, distance_m, lux, .. } = sample;
        for (column, word) in [d.x, d.y, d.z, distance_m, lux, light.as_float(), pdf].into_iter().enumerate() {
            self.samples.set(column, at, word);
        }
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, at: usize) -> (U<S>, LightSample<S>, F<S>) {
        let [x, y, z, distance_m, lux, light, pdf] = self.samples.records::<S>(at);
        (light.bits(), LightSample { direction: V3 { x, y, z }, sin_radius: 0.0.into(), distance_m, lux }, pdf)
    }
}

/// Segments of camera rays.
#[derive(Default)]
pub struct EquiangularRays(Queue<11>);

impl EquiangularRays {
    queue_methods!();

    /// `u` chooses the light, the distance along the ray, and the point on the light.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, live: M<S>, [o, d]: [V3<S>; 2], length_m: F<S>, u: [F<S>; 4]) {
        self.0.push(live, [o.x, o.y, o.z, d.x, d.y, d.z, length_m, u[0], u[1], u[2], u[3]]);
    }

    /// As they were pushed.
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> ([V3<S>; 2], F<S>, [F<S>; 4]) {
        let [.., length_m, light, distance, u, v] = self.0.records::<S>(at);
        ([self.0.get3(0, at), self.0.get3(3, at)], length_m, [light, distance, u, v])
    }
}

#[derive(Clone, Copy)]
pub struct EquiangularSample {
    pub light: usize,
    /// The point, and its distance along the ray.
    pub position: Vec3,
    pub along_m: f32,
    /// From there to the light.
    pub direction: Vec3,
    pub distance_m: f32,
    /// The illuminance there, over the pdf of the light and of the point.
    pub lux_m: f32,
}
