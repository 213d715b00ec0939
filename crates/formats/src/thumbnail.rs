//! A frame averaged down to a few hundred cells: enough to say how much two frames differ, and where.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{DVec3, Vec3};
use half::f16;
use serde::{Deserialize, Serialize};
use welkin_frame::film::{Film, Window};

use crate::{picture, png, view};

const LONG_SIDE_CELLS: usize = 24;
const BYTES_PER_CELL: usize = 6;
/// Below this scene value the picture is black, and a ratio says nothing.
const BLACK: f32 = 1e-3;
/// sRGB code values for a cell that grew brighter or darker: orange and blue, which most colour-blind eyes tell apart.
const BRIGHTER: [f32; 3] = [1.0, 0.5, 0.1];
const DARKER: [f32; 3] = [0.2, 0.55, 1.0];

/// Scene-linear, at half precision. In a file each row is one line of base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct Thumbnail {
    width: usize,
    cells: Vec<Vec3>,
}

/// For each cell, the signed change of the channel that moved most, as a share of the cell's brighter value.
pub struct Difference(Vec<f32>);

impl Thumbnail {
    pub fn of(film: &Film) -> Self {
        let (columns, rows) = (film.window.width as usize, film.window.height as usize);
        let cells_along = |pixels: usize| (pixels * LONG_SIDE_CELLS).div_ceil(columns.max(rows)).min(pixels);
        let (width, height) = (cells_along(columns), cells_along(rows));
        let beauty = super::beauty(film);
        let mut sums = vec![(DVec3::ZERO, 0.0); width * height];
        for at in 0..columns * rows {
            let (sum, count) = &mut sums[at / columns * height / rows * width + at % columns * width / columns];
            *sum += DVec3::from(beauty.map(|channel| f64::from(channel[at])));
            *count += 1.0;
        }
        let as_stored = |value: f32| f16::from_f32(value).clamp(f16::MIN, f16::MAX).to_f32();
        Self { width, cells: sums.into_iter().map(|(sum, count)| (sum / count).as_vec3().map(as_stored)).collect() }
    }

    /// `None` if the two have different shapes.
    pub fn difference(&self, after: &Self) -> Option<Difference> {
        let change = |(&before, &after): (&Vec3, &Vec3)| {
            let step = after - before;
            step[step.abs().max_position()] / before.max(after).max_element().max(BLACK)
        };
        let same_shape = self.width == after.width && self.cells.len() == after.cells.len();
        same_shape.then(|| Difference(self.cells.iter().zip(&after.cells).map(change).collect()))
    }
}

impl Difference {
    pub fn rms(&self) -> f32 {
        (self.0.iter().map(|change| change * change).sum::<f32>() / self.0.len() as f32).sqrt()
    }

    pub fn worst(&self) -> f32 {
        self.0.iter().map(|change| change.abs()).fold(0.0, f32::max)
    }

    /// A PNG of the two thumbnails that gave this difference, and beside them the difference itself: orange where the
    /// frame grew brighter and blue where it grew darker, with the worst cell at full strength.
    pub fn picture(&self, before: &Thumbnail, after: &Thumbnail) -> Result<Vec<u8>, ::png::EncodingError> {
        const CELL_PIXELS: usize = 16;
        let worst = self.worst().max(f32::MIN_POSITIVE);
        let tinted = |change: &f32| {
            let tint = if *change > 0.0 { BRIGHTER } else { DARKER };
            tint.map(|channel| channel * change.abs() / worst)
        };
        let shown = |cells: &[Vec3]| cells.iter().map(|&cell| view::srgb_from_scene(cell.into())).collect::<Vec<_>>();
        let panels = [shown(&before.cells), shown(&after.cells), self.0.iter().map(tinted).collect()];
        let columns = before.width;
        let [width, height] =
            [panels.len() * columns, self.0.len() / columns].map(|cells| (cells * CELL_PIXELS) as u32);
        let picture = picture::dithered(Window { x: 0, y: 0, width, height }, |x, y| {
            let (column, row) = (x as usize / CELL_PIXELS, y as usize / CELL_PIXELS);
            panels[column / columns][row * columns + column % columns]
        });
        png::encode(&picture, None, true)
    }
}

impl From<Thumbnail> for Vec<String> {
    fn from(thumbnail: Thumbnail) -> Self {
        let line = |row: &[Vec3]| {
            let values = row.iter().flat_map(Vec3::to_array);
            STANDARD.encode(values.flat_map(|value| f16::from_f32(value).to_le_bytes()).collect::<Vec<_>>())
        };
        thumbnail.cells.chunks(thumbnail.width).map(line).collect()
    }
}

impl TryFrom<Vec<String>> for Thumbnail {
    type Error = &'static str;

    fn try_from(lines: Vec<String>) -> Result<Self, Self::Error> {
        const DAMAGED: &str = "the thumbnail is damaged";
        let rows = lines.iter().map(|line| STANDARD.decode(line)).collect::<Result<Vec<_>, _>>().or(Err(DAMAGED))?;
        let width = rows.first().map_or(0, |row| row.len() / BYTES_PER_CELL);
        if width == 0 || rows.iter().any(|row| row.len() != width * BYTES_PER_CELL) {
            return Err(DAMAGED);
        }
        let values: Vec<f32> =
            rows.concat().as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair).into()).collect();
        Ok(Self { width, cells: values.chunks(3).map(Vec3::from_slice).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use welkin_frame::film::Channel;

    fn grey(width: u32, height: u32, value: impl Fn(u32) -> f32) -> Thumbnail {
        let values: Vec<f32> = (0..width * height).map(|at| value(at % width)).collect();
        let channels =
            welkin_frame::film::Layer::Beauty.rgb().map(|name| Channel { name, values: values.clone() }).into();
        Thumbnail::of(&Film {
            window: Window { x: 0, y: 0, width, height },
            white_luminance: 1.0,
            channels,
            deep: Vec::new(),
        })
    }

    #[test]
    fn a_quarter_of_the_frame_dimmed_by_half_is_measured_as_that() {
        let (before, after) = (grey(96, 54, |_| 0.5), grey(96, 54, |x| if x < 24 { 0.25 } else { 0.5 }));
        let difference = before.difference(&after).unwrap();
        assert_eq!((difference.rms(), difference.worst()), (0.25, 0.5));
        assert!(before.difference(&grey(54, 96, |_| 0.5)).is_none());
    }

    #[test]
    fn any_shape_and_brightness_survives_the_file() {
        for (width, height) in [(1, 1), (1000, 1), (1, 1000), (25, 23)] {
            let thumbnail = grey(width, height, |x| 0.1 + 1e3 * x as f32);
            assert!(thumbnail.cells.iter().all(|cell| cell.is_finite()));
            assert_eq!(Thumbnail::try_from(Vec::from(thumbnail.clone())), Ok(thumbnail));
        }
    }

    #[test]
    fn damaged_rows_are_refused() {
        for lines in [&[][..], &[""], &["not base64"], &["AAAA"], &["AAAAAAAA", "AAAAAAAAAAAAAAAA"]] {
            assert!(Thumbnail::try_from(lines.iter().map(|&line| line.into()).collect::<Vec<String>>()).is_err());
        }
    }
}
