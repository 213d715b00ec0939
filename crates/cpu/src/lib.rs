//! The CPU's path tracer: the integrator, its radiance caches, adaptive sampling and the denoiser. It knows a scene only
//! through `welkin_trace`, so no change to a cloud or a light compiles it again.
//!
//! An image is the same for any run, thread count and instruction set, and a crop has the whole image's pixels. Random
//! numbers are functions of the seed, frame, pixel, sample and vertex. Each path keeps its own sums, which are added in a
//! fixed order. The caches see the whole view.

mod cache;
mod coarse;
mod denoise;
mod integrator;
mod particles;
mod pixel;
mod plan;
mod tiles;

pub use cache::Caches;
pub use denoise::{denoise, denoiser_reach};
pub use integrator::{CacheTermination, Integrator};
pub use particles::{ParticleQuery, particle_radiances};
pub use plan::{FULL_HD_PIXELS, REFERENCE_SAMPLES, SamplingPlan, usual_noise};
pub use tiles::{Journal, sample_images};

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");
