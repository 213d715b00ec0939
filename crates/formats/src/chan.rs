//! Camera tracks as `.chan` text. Each row is `frame tx ty tz rx ry rz`, and perhaps a vertical field of view, in degrees.
//! Some programs leave out the frame.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub frame: f64,
    pub position: DVec3,
    pub angles_deg: DVec3,
    pub fov_y_deg: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub struct ChanError {
    pub line: u32,
    pub problem: String,
    pub fix: &'static str,
}

const ROW: &str = "write each row as `frame tx ty tz rx ry rz`, with or without a vertical field of view";

/// A lens gives a field of view within these, in degrees.
const LIKELY_FOV_DEG: std::ops::Range<f64> = 1.0..179.0;

type Problem = (String, &'static str);

/// By rising frame. There is at least one row.
#[derive(Debug, PartialEq)]
pub struct Track {
    pub rows: Vec<Row>,
    /// If not, the rows count from 0.
    pub has_frames: bool,
}

fn numbers(line: &str) -> Result<Vec<f64>, Problem> {
    let number = |word: &str| match word.parse::<f64>() {
        Ok(number) if number.abs() < 1e12 => Ok(number),
        _ if word.contains(',') => {
            Err(("a number has a comma in it".into(), "write a point for decimals, and spaces between numbers"))
        }
        _ => Err((
            format!("`{}` is no number", word.chars().take(24).flat_map(char::escape_debug).collect::<String>()),
            ROW,
        )),
    };
    line.split_whitespace().map(number).collect()
}

/// `frame` is given if the numbers lack it.
fn row(frame: Option<f64>, numbers: &[f64]) -> Result<Row, Problem> {
    match [frame.as_slice(), numbers].concat()[..] {
        [_, _, _, _, _, _, _, fov] if !(0.01..=360.0).contains(&fov) => {
            Err((format!("the field of view is {fov}"), "give degrees in the last column, or leave the column out"))
        }
        [frame, x, y, z, rx, ry, rz, ref rest @ ..] if rest.len() < 2 => Ok(Row {
            frame,
            position: DVec3::new(x, y, z),
            angles_deg: DVec3::new(rx, ry, rz),
            fov_y_deg: rest.first().copied(),
        }),
        _ => Err((format!("the row has {} numbers", numbers.len()), ROW)),
    }
}

/// Seven numbers are a frame and a pose, or a pose and a field of view. `None` if they may be the second.
fn has_frames(lines: &[(u32, Vec<f64>)]) -> Option<bool> {
    if lines.iter().all(|(_, numbers)| numbers.len() == 6) {
        return Some(false);
    }
    let may_end_in_fov = lines.iter().all(|(_, numbers)| numbers.len() == 7 && LIKELY_FOV_DEG.contains(&numbers[6]));
    let firsts = || lines.iter().map(|(_, numbers)| numbers[0]);
    let counts_up =
        firsts().all(|first| first.fract() == 0.0) && firsts().zip(firsts().skip(1)).all(|(a, b)| b - a == 1.0);
    (counts_up || !may_end_in_fov).then_some(true)
}

/// A `#` starts a comment. `frame_column` says whether the rows start with a frame, if the user has.
pub fn parse(text: &str, frame_column: Option<bool>) -> Result<Track, ChanError> {
    let on = |line: u32| move |(problem, fix): Problem| ChanError { line, problem, fix };
    let mut lines = Vec::new();
    for (line, text) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        if let Some(text) = text.split('#').next().filter(|text| !text.trim().is_empty()) {
            lines.push((line, numbers(text).map_err(on(line))?));
        }
    }
    let first_line = lines.first().ok_or_else(|| on(1)(("there are no rows".into(), ROW)))?.0;
    let has_frames = frame_column.or_else(|| has_frames(&lines)).ok_or_else(|| ChanError {
        line: first_line,
        problem: "the first column does not count frames, so the rows may be `tx ty tz rx ry rz vfov`".into(),
        fix: "if they are, set camera.import.frame_column to false, and if not, to true",
    })?;
    let mut rows = Vec::new();
    for (count, (line, numbers)) in (0..).zip(&lines) {
        rows.push((*line, row((!has_frames).then_some(f64::from(count)), numbers).map_err(on(*line))?));
    }
    rows.sort_by(|a, b| a.1.frame.total_cmp(&b.1.frame));
    rows.dedup_by(|a, b| a.1 == b.1);
    for (&(_, before), &(line, now)) in rows.iter().zip(rows.iter().skip(1)) {
        if before.frame == now.frame {
            return Err(ChanError {
                line,
                problem: format!("frame {} is given twice", now.frame),
                fix: "keep one of them",
            });
        } else if before.fov_y_deg.is_some() != now.fov_y_deg.is_some() {
            return Err(ChanError {
                line,
                problem: "only some rows have a field of view".into(),
                fix: "give it in all, or in none",
            });
        }
    }
    Ok(Track { rows: rows.into_iter().map(|(_, row)| row).collect(), has_frames })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Track, ChanError> {
        super::parse(text, None)
    }

    #[test]
    fn rows_without_frames_are_read_if_that_is_clear() {
        let framed = |text| parse(text).unwrap().rows;
        assert_eq!(framed("0.5 2 0 0 90 9\n0.7 2 0 0 91 9"), framed("0 0.5 2 0 0 90 9\n1 0.7 2 0 0 91 9"));
        for text in
            ["0.5 2 0 0 9 0 40\n0.7 2 0 0 9 0 40", "0 2 0 0 9 0 40\n0 2 0 0 9 0 40", "10 2 0 0 9 0 40\n20 2 0 0 9 0 40"]
        {
            assert!(parse(text).unwrap_err().problem.contains("first column"), "{text}");
            assert_eq!(super::parse(text, Some(false)).unwrap().rows[1].fov_y_deg, Some(40.0));
        }
    }

    #[test]
    fn a_typed_file_reads_as_a_clean_one_and_a_bad_row_names_its_line() {
        let clean = parse("1 0 2 0 0 90 0\n2 1 2 0 0 91 0").unwrap();
        assert_eq!(parse("# camera\r\n2.000\t1\u{a0}2 0 0 9.1e1 0 \r\r 1 0 +2 0 0 90 0 # first\n\n").unwrap(), clean);
        for (text, line, problem) in [
            ("1 0 2 0 0 90 0\r\n2 0,5 2 0 0 90 0", 2, "a comma"),
            ("\n1 0 2 0", 2, "has 4 numbers"),
            ("1 0 2 0 0 nan 0", 1, "is no number"),
            ("1 0 2 0 0 0 0\n1 0 3 0 0 0 0", 2, "given twice"),
            ("1 0 2 0 0 0 0 30\n2 0 2 0 0 0 0", 2, "only some rows"),
            ("# nothing", 1, "no rows"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.line == line && error.problem.contains(problem), "{error:?}");
        }
    }
}
