//! A contact sheet: one frame for each value of a key, side by side in a PNG.

use std::path::{Path, PathBuf};

use welkin_core::simd::SimdChoice;
use welkin_formats::pattern::Pattern;
use welkin_formats::png;
use welkin_formats::sheet::SheetLayout;
use welkin_scene::sequence::{Sequence, Variants};

use crate::destination::DEFAULT_FOLDER;
use crate::files::{has_extension, is_folder};
use crate::shot::timed;
use crate::{Event, JobError, Observer, ShotRenderer, View, check_writable, write};

const PICTURE_WIDTH: u32 = 384;
/// Of all the pictures together: 64 of 1920×1080 fit.
const MAX_PIXELS: u64 = 1 << 27;

pub struct ContactSheet {
    pub variants: Variants,
    path: PathBuf,
}

impl ContactSheet {
    /// `stem` and the key name the sheet when `out` is missing, or only a folder.
    pub fn new(
        sequence: Sequence,
        range: &str,
        size: Option<[u32; 2]>,
        out: Option<&Path>,
        stem: &str,
    ) -> Result<Self, JobError> {
        let size @ [width, height] = size.unwrap_or_else(|| picture_size(&sequence));
        let variants = Variants::new(sequence, range, size)?;
        let count = variants.sweep.values.len();
        if count as u64 * u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(JobError::Usage(format!(
                "{count} pictures of {width}x{height} are more than a sheet's {MAX_PIXELS} pixels; give a smaller --size"
            )));
        }
        let path = path(out, &format!("{stem}.{}.png", variants.sweep.key))?;
        Ok(Self { variants, path })
    }

    /// One renderer makes all the pictures, so a bake that the key does not touch is made once.
    pub fn shot(&self, simd: SimdChoice) -> Result<ShotRenderer, JobError> {
        Ok(ShotRenderer::new(self.variants.get(&self.variants.sweep.values[0])?, simd))
    }

    pub fn render(&self, shot: &mut ShotRenderer, observer: &dyn Observer) -> Result<(), JobError> {
        let Variants { ref sweep, frame: number, size, .. } = self.variants;
        shot.load_denoiser()?;
        let inputs = &shot.sequence.inputs().clone();
        check_writable(inputs, [&self.path])?;
        let heading = format!("{}, frame {number}", sweep.key);
        let sheet = SheetLayout { heading, labels: &sweep.values, picture_size: size };
        let (mut page, mut is_srgb) = (sheet.blank(), true);

        observer.event(Event::Planned { to_render: sweep.values.len(), kept: 0 });
        for (index, value) in sweep.values.iter().enumerate() {
            observer.event(Event::Started { frame: number });
            shot.sequence = crate::with_showers(self.variants.get(value)?);
            let (frame, view) = (shot.evaluate(number)?, View::new(shot.sequence.output())?);
            let film = shot.film(&shot.metadata(&frame), observer)?;
            let picture = timed(&mut shot.timings.write, || view.picture(&film))?;
            sheet.paste(&mut page, index, &picture);
            is_srgb &= view.is_srgb();
            observer.event(Event::Finished);
        }
        timed(&mut shot.timings.write, || write(inputs, &self.path, png::encode(&page, None, is_srgb)))?;
        observer.event(Event::Wrote(&self.path));
        Ok(())
    }
}

/// In the shot's aspect. A shot more than twice as tall as it is wide gets narrower pictures.
fn picture_size(sequence: &Sequence) -> [u32; 2] {
    let [width, height] = sequence.frame(sequence.frames()[0]).settings.size.map(f64::from);
    let scale = f64::from(PICTURE_WIDTH) / width.max(height / 2.0);
    [width, height].map(|side| (side * scale).round().max(1.0) as u32)
}

fn path(out: Option<&Path>, default_name: &str) -> Result<PathBuf, JobError> {
    let path = match out {
        None => Path::new(DEFAULT_FOLDER).join(default_name),
        Some(folder) if is_folder(folder) => folder.join(default_name),
        Some(file) => file.into(),
    };
    let problem = if !has_extension(&path, "png") {
        "does not end in .png"
    } else if out == Some(&path) && Pattern::parse(&path).digits().is_some() {
        "has a place for a frame number"
    } else if png::is_frame(&path) {
        "is the picture of a frame"
    } else {
        return Ok(path);
    };
    Err(JobError::Usage(format!(
        "the output `{}` {problem}; give the contact sheet a name of its own, as in --out out/sheet.png",
        path.display()
    )))
}
