//! A frame's sky and weather as numbers.

use super::{JobError, Shot};
use crate::sequence::Report;

/// The sequence knows all of the report but the sunlight, which has to be traced through the air and the clouds.
pub fn probe(shot: &mut Shot, number: i32, point_m: Option<[f64; 3]>) -> Result<Report, JobError> {
    let mut report = match point_m {
        Some(point_m) => shot.sequence.report_at(number, point_m),
        None => shot.sequence.report(number),
    };
    let frame = shot.evaluate(number)?;
    [report.sun.illuminance_lux, report.moon.illuminance_lux] = shot.renderer.illuminances_lux(&frame);
    Ok(report)
}
