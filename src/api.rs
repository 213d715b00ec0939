//! What other programs may call. It only wraps the job's types, so that those stay free to change.

use std::path::Path;

use welkin_core::simd::SimdChoice;
use welkin_frame::film::ChannelName;
use welkin_job::{Event, JobError, Observer, Rendered};
use welkin_scene::sequence::{Overrides, Sequence};

/// Why a shot could not be read, rendered or written. Its text names the file, the line and the fix.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(JobError);

/// A scene or a sequence, read and checked. It keeps what one frame can share with the next.
pub struct Shot(welkin_job::ShotRenderer);

/// The world of one frame of a [`Shot`].
pub struct Frame(welkin_frame::Frame);

/// A rendered frame, with the pixels that its file will hold.
pub struct Image(Rendered);

struct Unobserved;

impl Observer for Unobserved {
    fn progress(&self, _: f32) -> bool {
        true
    }

    fn event(&self, _: Event) {}
}

impl Shot {
    /// Reads a file. Each of `set` is `dotted.key=VALUE`, as for `--set`.
    pub fn load(path: impl AsRef<Path>, set: &[&str]) -> Result<Self, Error> {
        let overrides = Overrides { set: set.iter().map(|&text| text.into()).collect(), ..Overrides::default() };
        let sequence = Sequence::load(path.as_ref(), &overrides).map_err(|errors| Error(errors.into()))?;
        Ok(Self(welkin_job::ShotRenderer::new(sequence, SimdChoice::Auto)))
    }

    /// What the files allow, but probably did not mean.
    pub fn warnings(&self) -> Vec<String> {
        self.0.sequence.warnings().iter().map(ToString::to_string).collect()
    }

    /// The numbers of its frames, in the order given. There is at least one.
    pub fn frames(&self) -> &[i32] {
        self.0.sequence.frames()
    }

    /// Depends only on the files and the number, which must be within ±100,000,000.
    pub fn evaluate(&self, number: i32) -> Result<Frame, Error> {
        welkin_scene::input::parse_frames(&number.to_string())
            .map_err(|_| Error(JobError::Usage(format!("frame {number} is out of range"))))?;
        self.0.sequence.checked_frame(number).map(Frame).map_err(|errors| Error(errors.into()))
    }

    /// Renders one of its own frames on the CPU, with the threads of the current `rayon` pool.
    pub fn render(&mut self, frame: &Frame) -> Result<Image, Error> {
        Rendered::new(&mut self.0, &frame.0, &Unobserved).map(Image).map_err(Error)
    }
}

impl Frame {
    /// Its number in the shot.
    pub fn number(&self) -> i32 {
        self.0.number
    }

    /// The unit vector toward the sun in world space, without refraction, unless the shot has no sun.
    pub fn sun_direction(&self) -> Option<[f64; 3]> {
        self.0.sun.as_ref().map(|sun| sun.direction.into())
    }
}

impl Image {
    /// The width and the height in pixels, with any overscan.
    pub fn size(&self) -> [u32; 2] {
        [self.0.film.window.width, self.0.film.window.height]
    }

    /// The values of a channel such as `R` or `depth.Z`, row by row from the top.
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.0.film.channel(ChannelName::parse(name)?)
    }

    /// The luminance of RGB (1, 1, 1), in cd/m².
    pub fn white_luminance_cd_m2(&self) -> f32 {
        self.0.film.white_luminance
    }

    /// Writes the file that `welkin render` would, whole or not at all. With `render.deep`, `a.exr` gets `a.deep.exr` beside it.
    pub fn write_exr(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.0.write_exr(path.as_ref()).map_err(Error)
    }

    /// Writes the picture that `--png` would.
    pub fn write_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.0.write_png(path.as_ref()).map_err(Error)
    }
}
