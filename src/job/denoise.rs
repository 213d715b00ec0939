//! Passes a film's beauty through Open Image Denoise.

use glam::{DAffine3, Vec3};

use crate::camera::View;
use crate::film::Film;
use crate::frame::Frame;
use crate::oidn::{Oidn, OidnError};
use crate::simd::Scalar;

const COLOURS: [&str; 3] = ["R", "G", "B"];

/// The network takes a small sun for a firefly, and removes over 99% of its light. So the disc's pixels are dimmed to
/// this for it, and then put back. They are too bright for their noise to show.
const GLARE: f32 = 16.0;

pub fn denoise(oidn: &Oidn, frame: &Frame, film: &mut Film) -> Result<(), OidnError> {
    let [red, green, blue] = COLOURS.map(|name| film.channel(name).expect("a film has a beauty"));
    let mut pixels: Vec<[f32; 3]> = red.iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]).collect();

    let mut disc = Vec::new();
    for (index, pixel) in pixels.iter_mut().enumerate() {
        let peak = Vec3::from(*pixel).max_element();
        if peak > GLARE && may_see_sun(frame, index) {
            disc.push((index, *pixel));
            *pixel = pixel.map(|value| value * GLARE / peak);
        }
    }
    oidn.denoise(&mut pixels, film.window.width as usize)?;
    disc.into_iter().for_each(|(index, pixel)| pixels[index] = pixel);

    for channel in &mut film.channels {
        if let Some(colour) = COLOURS.iter().position(|name| *name == channel.name) {
            channel.values.iter_mut().zip(&pixels).for_each(|(value, pixel)| *value = pixel[colour]);
        }
    }
    Ok(())
}

/// Whether the disc comes within the filter's reach of a pixel of the window, at any time that the shutter is open.
fn may_see_sun(frame: &Frame, index: usize) -> bool {
    let Some(sun) = &frame.sun else { return false };
    let (settings, view) = (&frame.settings, View::new(&frame.camera, frame.settings.size, &DAffine3::IDENTITY));
    let (window, width) = (settings.window, settings.window.width as usize);
    let [x, y] = [window.x as usize + index % width, window.y as usize + index / width].map(|i| i as f32 + 0.5);
    let [open, now, close] =
        [-0.5_f32, 0.0, 0.5].map(|time| view.ray::<Scalar>(x.into(), y.into(), time.into()).1.get());
    let radius = sun.angular_diameter_deg.to_radians() as f32 / 2.0;
    let blur = 2.0 * settings.filter.radius() * view.pixel_radians() + now.distance(open).max(now.distance(close));
    now.distance(sun.direction.as_vec3()) < radius + blur
}
