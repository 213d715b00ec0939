//! What a path tracer needs of a frame: the [`Medium`](medium::Medium) and [`Light`](light::Light) interfaces, the BVH
//! and its surfaces, and shadow rays. It knows no particular cloud or light.
//!
//! World positions are f64 on a round planet. Rays are f32, in *tracing space*, whose origin is at sea level below the
//! camera.

/// For a batch that wraps a `Queue` and keeps its columns private.
macro_rules! queue_methods {
    () => {
        pub fn len(&self) -> usize {
            self.0.len()
        }

        pub fn is_empty(&self) -> bool {
            self.0.is_empty()
        }

        pub fn clear(&mut self) {
            self.0.drain();
        }
    };
}

pub mod bvh;
pub mod clear_sky;
pub mod gobo;
pub mod kind;
pub mod light;
pub mod medium;
pub mod picture;
pub mod shadow;
pub mod shutter;
pub mod sky;
pub mod surfaces;
pub mod world;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");
