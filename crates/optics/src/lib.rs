//! How light is made, scattered and seen: the air, phase functions, materials, the sky's bodies and cameras. Each module
//! is one model, and knows nothing of frames or back ends.

pub mod astronomy;
pub mod atmosphere;
pub mod camera;
pub mod environment;
pub mod lamp;
pub mod light;
pub mod material;
pub mod moon;
pub mod phase;
pub mod sea;
pub mod span;
pub mod stars;
pub mod terrain;

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src", "data");
