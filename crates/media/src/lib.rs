//! The media that are not cloud layers: fog, precipitation, blowing dust, spindrift, and the user's boxes, spheres and voxel grids.
//!
//! | Medium | Model | Baked | Rays |
//! | --- | --- | --- | --- |
//! | Height fog | An exponential | | Cross it in closed form |
//! | Valley and dry-ice fog | Noise on the height above the floor | The distance to what it lies on | Step |
//! | Rain, snow, hail, spray, blowing snow | Veils under the layers that shed them | The heights of the roofs | Cross pieces that fit the ray |
//! | Spindrift | Plumes downwind of breaking crests | A map of the crests | The same |
//! | Boxes, spheres, grids | | A grid's voxels | Step, but cross a plain box in closed form |
//!
//! A constant that shapes a medium and gives no source or measurement was chosen by eye.

mod floor;
mod flow;
mod fog;
mod grid;
mod height_fog;
mod precipitation;
mod primitive;
mod roofs;
mod shower;
mod spray;
mod volume;
mod voxels;
mod zone_map;

pub use fog::add_fog;
pub use precipitation::{add_blowing_dust, add_precipitation, shower_share};
pub use volume::{add_volume, drop_unused_grids};

pub const SOURCE_HASH: u128 = welkin_source_hash::source_hash!("src");
