//! From the wind to the surface of a lake or of the sea.

use glam::Vec3Swizzles;
use welkin_core::color::Rgb;
use welkin_core::math::{direction, smoothstep};
use welkin_optics::sea::{Swell, Water};

use super::Sequence;
use super::drift::DriftSubject;
use crate::input::Instant;
use crate::input::keys::{self, WaterKind};

/// The share of the light that comes back from the deep: green from a lake, and blue from the sea.
const LAKE_COLOUR: Rgb = [0.004, 0.011, 0.011];
const SEA_COLOUR: Rgb = [0.0035, 0.009, 0.019];

/// The mean square slope in a calm, and what each m/s adds (Cox and Munk 1954). It is held to a limit in a gale.
const CALM_SLOPE: f32 = 0.003;
const SLOPE_S_PER_M: f32 = 0.00512;
const MAX_SLOPE: f32 = 0.16;
/// A lake is sheltered, so it is nearly a mirror in a calm, and as rough as the sea only in a breeze.
const LAKE_CALM_SLOPE: f32 = 2e-5;
const LAKE_RUFFLING_M_S: [f32; 2] = [0.3, 11.0];
const LAKE_FETCH_M: f32 = 2000.0;

/// The share of the sea under whitecaps is a power of the wind in m/s (Monahan 1980), once waves break. It levels off in a hurricane.
const FOAM_COEFFICIENT: f32 = 3.84e-6;
const FOAM_EXPONENT: f32 = 3.41;
const FOAM_ONSET_M_S: f32 = 4.0;
const MAX_FOAM: f32 = 0.3;
/// A lake's short waves leave less.
const LAKE_FOAM_SHARE: f32 = 0.3;

/// The sea's swell where none is given: its height, and the angle from the wind's direction to its own.
const USUAL_SWELL_M: f32 = 0.3;
const SWELL_VEER_DEG: f64 = 40.0;

impl Sequence {
    pub(super) fn water(&self, keys: &keys::Water, wind_m_s: f32, shutter: [Instant; 3]) -> Water {
        let (is_sea, downwind_deg) =
            (keys.r#type == WaterKind::Sea, self.drift(DriftSubject::Clouds).first_downwind_deg());
        let open = (CALM_SLOPE + SLOPE_S_PER_M * wind_m_s).min(MAX_SLOPE);
        let ruffled = smoothstep(LAKE_RUFFLING_M_S[0], LAKE_RUFFLING_M_S[1], wind_m_s);
        let foam = FOAM_COEFFICIENT * libm::powf(wind_m_s, FOAM_EXPONENT) * f32::from(wind_m_s > FOAM_ONSET_M_S);
        let north_deg = self.north_yaw_deg(Instant::of_frame(self.shot.start));
        let swell_deg =
            keys.swell.from_deg.map_or(downwind_deg + SWELL_VEER_DEG, |from_deg| from_deg + north_deg + 180.0);
        let toward = |bearing_deg: f64| direction(bearing_deg, 0.0).xz().as_vec2();
        Water {
            colour: keys.color.unwrap_or(if is_sea { SEA_COLOUR } else { LAKE_COLOUR }),
            wind_m_s,
            downwind: toward(downwind_deg),
            fetch_m: keys.fetch_m.or((!is_sea).then_some(LAKE_FETCH_M)),
            gain: keys.waves,
            roughness: if is_sea { open } else { LAKE_CALM_SLOPE + open * ruffled * ruffled.sqrt() },
            choppiness: keys.choppiness,
            swell: Swell {
                height_m: keys.swell.height_m.unwrap_or(USUAL_SWELL_M * f32::from(is_sea)),
                period_s: keys.swell.period_s,
                toward: toward(swell_deg),
            },
            foam: foam / (1.0 + foam / MAX_FOAM) * keys.waves.min(1.0) * if is_sea { 1.0 } else { LAKE_FOAM_SHARE },
            time_s: self.shot.weather_s(shutter[1]),
            shutter_s: self.shot.shutter_s(shutter),
        }
    }
}
