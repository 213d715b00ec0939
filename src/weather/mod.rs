//! What the weather's intensity and wind bring.

mod leavings;

use glam::DVec3;

use crate::cloud::{CloudLayer, Genus, Motion};
use crate::math::{direction, lerp};
pub use leavings::{Conditions, Fall, Leavings, slants, snow_cover, usual_puddles, usual_snow_depth_m};

/// A layer's coverage, base and thickness at an intensity. Between its rows they change evenly.
type Row = (f32, [f32; 3]);

/// Fair cumulus spreads into an overcast, and shrinks to scud as rain cloud closes over it. Storms then grow in that.
const LAYERS: [(Genus, &[Row]); 3] = [
    (
        Genus::Cumulus,
        &[
            (0.0, [0.0, 1200.0, 1500.0]),
            (0.2, [0.35, 1200.0, 1500.0]),
            (0.4, [1.0, 1100.0, 1500.0]),
            (0.48, [1.0, 950.0, 1200.0]),
            (0.6, [0.15, 500.0, 600.0]),
            (1.0, [0.25, 400.0, 700.0]),
        ],
    ),
    (
        Genus::Nimbostratus,
        &[
            (0.4, [0.0, 1500.0, 1500.0]),
            (0.48, [1.0, 1300.0, 1800.0]),
            (0.6, [1.0, 900.0, 3000.0]),
            (1.0, [1.0, 1300.0, 3000.0]),
        ],
    ),
    (Genus::Cumulonimbus, &[(0.6, [0.0, 900.0, 5000.0]), (0.8, [0.4, 800.0, 7500.0]), (1.0, [0.8, 700.0, 11_000.0])]),
];

/// Force 12 on Beaufort's scale.
const HURRICANE_M_S: f64 = 32.7;

/// `intensity` runs from 0 to 1. Some layers may have no coverage.
pub fn clouds(intensity: f64, motion: Motion) -> Vec<CloudLayer> {
    let layer = |(genus, rows): (Genus, &[Row])| {
        let next = rows.partition_point(|row| row.0 <= intensity as f32).clamp(1, rows.len() - 1);
        let ((from, low), (to, high)) = (rows[next - 1], rows[next]);
        let share = ((intensity as f32 - from) / (to - from)).max(0.0);
        let [coverage, base_m, thickness_m] = [0, 1, 2].map(|part| lerp(low[part], high[part], share));
        // As storms grow, their shafts take over from the steady rain.
        let storminess = ((intensity as f32 - 0.6) / 0.4).max(0.0);
        let sheds = match genus {
            Genus::Nimbostratus => 1.0 - 0.4 * storminess,
            Genus::Cumulonimbus => 1.0,
            _ => 0.0,
        };
        CloudLayer { coverage, base_m, thickness_m, sheds, motion, ..CloudLayer::of(genus) }
    };
    LAYERS.map(layer).into()
}

/// The air's velocity. `from_deg` is where it comes from, clockwise from −Z.
pub fn wind_m_s(speed_m_s: f64, from_deg: f64) -> DVec3 {
    -speed_m_s * direction(from_deg, 0.0)
}

/// From 0 in a calm to 1 in a hurricane.
pub fn wind_strength(speed_m_s: f64) -> f64 {
    (speed_m_s / HURRICANE_M_S).min(1.0)
}
