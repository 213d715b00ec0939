//! What is to be drawn, and at what size a moving view can keep up.

use std::sync::Arc;
use std::time::Instant;

use welkin_frame::film::{Film, Layer, Window};
use welkin_frame::{Denoiser, Frame};
use welkin_gpu::{Effort, GpuError, GpuRenderer};
use welkin_scene::sequence::FreeCamera;

use crate::shot::LoadedShot;

/// Seconds for a moving picture: on a GPU, and on a software driver.
const BUDGETS_S: [f32; 2] = [1.0 / 60.0, 1.0 / 12.0];
/// No moving picture has fewer.
const LEAST_PIXELS: f32 = 96.0 * 54.0;
/// The first moving picture's pixels: few enough for a software driver, until the device's speed is known.
const FIRST_PIXELS: f32 = 4.0 * LEAST_PIXELS;
/// The most budgets that slow bakes may earn the tracing.
const MOST_BUDGETS: f32 = 4.0;
/// Bounds on one picture's spare time over its own, so that one odd picture does not throw the size.
const LEAST_SPARE: f32 = 0.25;
const MOST_SPARE: f32 = 2.0;

#[derive(Clone)]
pub struct ViewState {
    pub shot: Arc<LoadedShot>,
    pub number: i32,
    /// `None` is the shot's own.
    pub camera: Option<FreeCamera>,
    /// On the screen.
    pub size: [u32; 2],
    pub layer: Layer,
}

impl PartialEq for ViewState {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shot, &other.shot)
            && (self.number, self.camera, self.size, self.layer)
                == (other.number, other.camera, other.size, other.layer)
    }
}

impl ViewState {
    /// With this share of its width and height.
    pub fn frame(&self, scale: f32) -> Frame {
        let mut frame = self.shot.sequence.frame(self.number);
        let (settings, [width, height]) =
            (&mut frame.settings, self.size.map(|side| ((side as f32 * scale).round() as u32).max(1)));
        (settings.size, settings.window) = ([width, height], Window { x: 0, y: 0, width, height });
        (settings.layers, settings.denoiser) =
            ([self.layer].into_iter().filter(|&layer| layer != Layer::Beauty).collect(), Denoiser::Builtin);
        settings.layers.extend(matches!(self.layer, Layer::Cloud(_)).then_some(Layer::Clouds));
        frame.camera.gate.pixel_aspect = 1.0;
        if self.layer == Layer::Motion {
            frame.neighbours = Some(self.shot.sequence.neighbours_of(self.number));
            frame.neighbours.iter_mut().flatten().for_each(|other| other.camera.gate.pixel_aspect = 1.0);
        }
        self.camera.inspect(|camera| camera.shoot(&mut frame));
        frame
    }
}

pub fn graded(frame: &Frame, mut film: Film) -> Film {
    frame.grade.apply(&mut film, frame.camera.projection);
    film
}

/// Draws moving views, each as large as the time allows.
pub struct AdaptiveResolution {
    /// `None` holds the full size.
    pixels: Option<f32>,
}

impl AdaptiveResolution {
    pub fn new(adapts: bool) -> Self {
        Self { pixels: adapts.then_some(FIRST_PIXELS) }
    }

    pub fn scale(&self, view: &ViewState) -> f32 {
        self.pixels.map_or(1.0, |pixels| (pixels / (view.size[0] * view.size[1]) as f32).sqrt().min(1.0))
    }

    /// With what was left out of it.
    pub fn draw(&mut self, renderer: &mut GpuRenderer, view: &ViewState) -> Result<(Film, Vec<String>), GpuError> {
        let (start, budget_s, frame) =
            (Instant::now(), BUDGETS_S[usize::from(renderer.is_software())], view.frame(self.scale(view)));
        let mut render = renderer.begin(&frame, true)?;
        let staging_s = start.elapsed().as_secs_f32();
        render.refine(Effort::new(1, 0), &|_| true)?;
        let film = graded(&frame, render.film(&|_| true)?);
        // Fewer pixels make the bakes no quicker, so a picture may take as long as they do.
        let spare = (budget_s - staging_s).max(staging_s.min(MOST_BUDGETS * budget_s))
            / (start.elapsed().as_secs_f32() - staging_s);
        let drawn = (film.window.width * film.window.height) as f32;
        self.pixels = self.pixels.map(|_| (drawn * spare.clamp(LEAST_SPARE, MOST_SPARE).sqrt()).max(LEAST_PIXELS));
        Ok((film, render.notes()))
    }
}
