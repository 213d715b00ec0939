//! Colours from a colour picker.

/// Linear sRGB to ACEScg, with Bradford's adaptation from D65 to the ACES white.
const ACESCG_FROM_SRGB: [[f64; 3]; 3] =
    [[0.613_097, 0.339_523, 0.047_380], [0.070_194, 0.916_354, 0.013_452], [0.020_616, 0.109_570, 0.869_814]];

/// Reads sRGB's `rrggbb` or `rgb` as linear ACEScg.
pub fn from_hex(hex: &str) -> Option<[f64; 3]> {
    let digits: Vec<u32> = hex.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
    let bytes = match digits[..] {
        [r, g, b] => [r * 17, g * 17, b * 17],
        [r, rr, g, gg, b, bb] => [r * 16 + rr, g * 16 + gg, b * 16 + bb],
        _ => return None,
    };
    let [r, g, b] = bytes.map(|byte| linear(f64::from(byte) / 255.0));
    Some(ACESCG_FROM_SRGB.map(|row| (row[0] * r + row[1] * g + row[2] * b).min(1.0)))
}

/// The transfer function of IEC 61966-2-1.
fn linear(encoded: f64) -> f64 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }
}
