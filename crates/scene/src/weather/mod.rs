//! The state of the weather, and what it brings and leaves.

mod accumulation;
mod field;
pub mod intensity;
mod precipitation;
mod sky;
mod state;
mod types;
mod wind;

pub use accumulation::{SurfaceAccumulation, SurfaceConditions, snow_cover, usual_puddles, usual_snow_depth_m};
pub use field::WeatherField;
pub use precipitation::{PrecipitationPhase, PrecipitationRate, WARMEST_SLEET_C, slants};
pub use sky::{clouds, intensity_of_cover};
pub use state::{DEFAULT_WIND, WeatherState, WeatherValues, eased, usual_excess_c};
pub use types::{BUILT_IN_TYPES_YAML, built_in_type};
pub use wind::{Gust, MeanWind, Shear};
