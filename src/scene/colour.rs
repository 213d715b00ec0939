//! Colours from a colour picker.

use crate::color::ACES_CG_FROM_SRGB;

/// Reads sRGB's `rrggbb` or `rgb` as linear ACEScg.
pub fn from_hex(hex: &str) -> Option<[f64; 3]> {
    let digits: Vec<u32> = hex.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
    let bytes = match digits[..] {
        [r, g, b] => [r * 17, g * 17, b * 17],
        [r, rr, g, gg, b, bb] => [r * 16 + rr, g * 16 + gg, b * 16 + bb],
        _ => return None,
    };
    let [r, g, b] = bytes.map(|byte| linear(f64::from(byte) / 255.0));
    Some(ACES_CG_FROM_SRGB.map(|row| (row[0] * r + row[1] * g + row[2] * b).min(1.0)))
}

/// The transfer function of IEC 61966-2-1.
fn linear(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }
}
