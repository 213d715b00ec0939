//! Welkin, a path-tracing renderer for skies and weather. `docs/architecture.md` maps the modules.

mod astronomy;
mod atmosphere;
mod camera;
mod cloud;
mod color;
mod cpu;
mod film;
mod formats;
mod frame;
mod light;
mod math;
pub mod scene;
pub mod sequence;
mod volume;
mod weather;
