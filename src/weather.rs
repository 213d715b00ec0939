//! What the weather's intensity and wind bring.

use glam::DVec3;

use crate::math::direction;

/// The cumulus layer of one intensity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cover {
    pub coverage: f64,
    pub base_m: f64,
    pub thickness_m: f64,
    pub density: f64,
}

/// At even steps of intensity from 0 to 1: clear, fair, overcast, rain cloud, towering, storm.
const COVERS: [Cover; 6] = [
    Cover { coverage: 0.0, base_m: 1200.0, thickness_m: 1500.0, density: 1.0 },
    Cover { coverage: 0.35, base_m: 1200.0, thickness_m: 1500.0, density: 1.0 },
    Cover { coverage: 1.0, base_m: 1100.0, thickness_m: 1600.0, density: 1.0 },
    Cover { coverage: 1.0, base_m: 900.0, thickness_m: 3000.0, density: 1.2 },
    Cover { coverage: 1.0, base_m: 750.0, thickness_m: 5500.0, density: 1.4 },
    Cover { coverage: 1.0, base_m: 600.0, thickness_m: 9000.0, density: 1.6 },
];

/// Force 12 on Beaufort's scale.
const HURRICANE_M_S: f64 = 32.7;

/// `intensity` runs from 0 to 1.
pub fn cover(intensity: f64) -> Cover {
    let position = intensity * (COVERS.len() - 1) as f64;
    let index = (position as usize).min(COVERS.len() - 2);
    let blend = |part: fn(&Cover) -> f64| {
        let (low, high) = (part(&COVERS[index]), part(&COVERS[index + 1]));
        low + (high - low) * (position - index as f64)
    };
    Cover {
        coverage: blend(|cover| cover.coverage),
        base_m: blend(|cover| cover.base_m),
        thickness_m: blend(|cover| cover.thickness_m),
        density: blend(|cover| cover.density),
    }
}

/// The air's velocity. `from_deg` is where it comes from, clockwise from −Z.
pub fn wind_m_s(speed_m_s: f64, from_deg: f64) -> DVec3 {
    -speed_m_s * direction(from_deg, 0.0)
}

/// From 0 in a calm to 1 in a hurricane.
pub fn wind_strength(speed_m_s: f64) -> f64 {
    (speed_m_s / HURRICANE_M_S).min(1.0)
}
