//! How cloud droplets scatter: Mie theory for an effective radius of 10 µm. `data/README.md` has the source.

use crate::sampling::phase::Phase;

const TABLE: &str = include_str!("../../data/droplet_phase.csv");

/// At 550 nm, with the diffraction peak, the fogbow and the glory.
pub fn phase() -> Phase {
    let row = |line: &str| {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().expect("the table holds numbers")).collect();
        (cells[0], libm::log(cells[2]))
    };
    let rows: Vec<(f64, f64)> = TABLE.lines().skip(1).map(row).collect();
    Phase::new(|cos| {
        let degrees = libm::acos(cos.clamp(-1.0, 1.0)).to_degrees();
        let next = rows.partition_point(|row| row.0 < degrees).clamp(1, rows.len() - 1);
        let ((from, low), (to, high)) = (rows[next - 1], rows[next]);
        libm::exp(low + (high - low) * (degrees - from) / (to - from))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_asymmetry_is_that_of_mie_theory() {
        assert!((super::phase().asymmetry() - 0.8636).abs() < 0.002);
    }
}
