//! The thread that turns films and plates into pixels for the screen.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use eframe::egui::{Color32, ColorImage};
use glam::Vec3;
use welkin_formats::{picture, texture, view};
use welkin_frame::film::Window;
use welkin_job::{View, ViewLut};

use crate::messages::{DisplayImage, DisplayInput, EventSender, UiEvent};
use crate::rendered_view::RenderedView;
use crate::widgets::color_image;

/// A larger plate is made smaller.
const WIDEST_PLATE: u32 = 2048;

fn shown(scene: Vec3, lut: Option<&ViewLut>) -> [f32; 3] {
    lut.map_or_else(|| view::srgb_from_scene(scene.into()), |lut| lut.at(scene).into())
}

pub fn display_image(rendered: &Arc<RenderedView>, exposure_ev: f32, lut: Option<&ViewLut>) -> DisplayImage {
    let (window, pixels, gain) = (rendered.film.window, rendered.pixels(), libm::exp2f(exposure_ev));
    let lut = lut.or((rendered.samples == 0).then(ViewLut::builtin));
    let picture = picture::dithered(window, |x, y| {
        shown(rendered.visible(pixels((y * window.width + x) as usize).truncate()) * gain, lut)
    });
    let colour = |(at, &image::Rgb([r, g, b])): (usize, _)| {
        Color32::from_rgba_premultiplied(r, g, b, (255.0 * pixels(at).w).round() as u8)
    };
    let image = ColorImage::new(
        [window.width as usize, window.height as usize],
        picture.pixels().enumerate().map(colour).collect(),
    );
    DisplayImage { rendered: Arc::clone(rendered), image }
}

/// One in floats goes through the view transform, and any other is shown as it is.
fn plate(path: &Path, lut: Option<&ViewLut>) -> Result<ColorImage, Box<dyn std::error::Error>> {
    let picture =
        if matches!(image::ImageFormat::from_path(path), Ok(image::ImageFormat::OpenExr | image::ImageFormat::Hdr)) {
            let texture = texture::read(path, None)?.texture;
            let [width, height] = texture.size().map(|side| side as u32);
            let window = Window { x: 0, y: 0, width, height };
            picture::dithered(window, |x, y| shown(texture.texel(x as usize, y as usize), lut)).into()
        } else {
            image::ImageReader::open(path)?.with_guessed_format()?.decode()?
        };
    let is_large = picture.width().max(picture.height()) > WIDEST_PLATE;
    Ok(color_image(if is_large { picture.thumbnail(WIDEST_PLATE, WIDEST_PLATE) } else { picture }))
}

pub fn run(inputs: &Receiver<DisplayInput>, events: &EventSender) {
    let (mut latest, mut exposure_ev): ([Option<Arc<RenderedView>>; 2], _) = Default::default();
    let (mut baked_for, mut lut, mut last_plate) = (None, None, None);
    while let Ok(input) = inputs.recv() {
        let (mut are_due, mut path) = ([false; 2], None);
        for input in [input].into_iter().chain(inputs.try_iter()) {
            match input {
                DisplayInput::Frame(rendered) => (latest[0], are_due[0]) = (Some(rendered.into()), true),
                DisplayInput::Region(rendered) => (latest[1], are_due[1]) = (Some(rendered.into()), true),
                DisplayInput::Exposure(stops) => (exposure_ev, are_due) = (stops, [true; 2]),
                DisplayInput::Plate(wanted) => path = Some(last_plate.insert(wanted).clone()),
                DisplayInput::Shot(shot) => {
                    let output = shot.sequence.output();
                    let wanted = output.view.clone().map(|keys| {
                        let changed = keys.config.as_ref().and_then(|config| config.metadata().ok()?.modified().ok());
                        (keys, output.space, changed)
                    });
                    if std::mem::replace(&mut baked_for, wanted) != baked_for {
                        let baked = View::new(output).and_then(|view| view.baked());
                        lut =
                            baked.map_err(|error| events.send(UiEvent::Notice(error.to_string()))).unwrap_or_default();
                        (are_due, path) = ([true; 2], last_plate.clone());
                    }
                }
            }
        }
        for ((rendered, is_due), event) in latest.iter().zip(are_due).zip([UiEvent::Frame, UiEvent::Region]) {
            rendered
                .iter()
                .filter(|_| is_due)
                .for_each(|rendered| events.send(event(display_image(rendered, exposure_ev, lut.as_ref()))));
        }
        if let Some(path) = path {
            events.send(UiEvent::Plate(
                plate(&path, lut.as_ref())
                    .map_err(|error| format!("cannot read the plate {}: {error}", path.display())),
            ));
        }
    }
}
