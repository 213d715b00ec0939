//! The light of the particles near the camera is that of camera paths which are made to end on them.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use welkin_core::color::luminance;
use welkin_core::progress::{Cancelled, Progress};
use welkin_core::sampling::key;

use crate::integrator::{CameraSample, Integrator, with_tracer};

/// Particles that are lit at once.
const BATCH: usize = 512;
/// A particle that is more opaque than this gets more samples, up to so many times.
const FAINT: f32 = 0.02;
const MOST_EFFORT: f32 = 16.0;
/// No denoiser sees a streak, so one path's scattered light counts for at most this many times the next brightest's.
const LONE: f32 = 8.0;

/// A drop, a flake or a stone, as the camera sees it.
pub struct ParticleQuery {
    /// In pixels.
    pub centre: Vec2,
    pub distance_m: f32,
    /// Of a vertex on it.
    pub kind: u32,
    /// The same on every frame.
    pub name: u32,
    pub opacity: f32,
}

/// In cd/m².
pub fn particle_radiances(
    integrator: &Integrator,
    particles: &[ParticleQuery],
    samples: u32,
    seed: u32,
    progress: &Progress,
) -> Result<Vec<Vec3>, Cancelled> {
    let integrator = Integrator { spread: Vec2::ZERO, ..*integrator };
    let light = |particles: &[ParticleQuery]| progress.add(0.0).map(|()| light(&integrator, particles, samples, seed));
    Ok(particles.par_chunks(BATCH).map(light).collect::<Result<Vec<_>, _>>()?.concat())
}

/// A particle's paths are the same on every frame, so its noise does not twinkle.
fn light(integrator: &Integrator, particles: &[ParticleQuery], samples: u32, seed: u32) -> Vec<Vec3> {
    let count = |particle: &ParticleQuery| {
        (samples * (particle.opacity / FAINT).clamp(1.0, MOST_EFFORT) as u32).next_power_of_two()
    };
    let of_particle = |particle: &ParticleQuery| {
        let (centre, pixel_key, start) =
            (particle.centre, key([seed, particle.name]), Some((particle.distance_m, particle.kind)));
        (0..count(particle)).map(move |index| CameraSample { centre, pixel_key, index, particle: start })
    };
    let (mut found, mut all) = (Vec::new(), particles.iter().flat_map(of_particle).peekable());
    while all.peek().is_some() {
        let samples: Vec<CameraSample> = all.by_ref().take(8192).collect();
        with_tracer(|tracer| {
            tracer.trace(integrator, &samples);
            found.extend(
                tracer
                    .states
                    .chunks(2)
                    .map(|states| [0, 1].map(|later| (states[0].radiance[later] + states[1].radiance[later]).rgb())),
            );
        });
    }
    let mut rest = &mut found[..];
    let mean = |particle: &ParticleQuery| {
        let own = rest.split_off_mut(..count(particle) as usize).expect("each has its samples");
        own.sort_by(|a, b| luminance(b[1]).total_cmp(&luminance(a[1])));
        if let ([[_, brightest], [_, next], _, ..], false) = (&mut *own, integrator.is_unbiased()) {
            *brightest *= (LONE * luminance(*next) / (luminance(*brightest) + 1e-30)).clamp(0.0, 1.0);
        }
        own.as_flattened().iter().sum::<Vec3>() / own.len() as f32
    };
    particles.iter().map(mean).collect()
}
