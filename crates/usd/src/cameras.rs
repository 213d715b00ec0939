//! A camera's lens and film back.

use openusd::usd::Prim;
use welkin_frame::geometry::model::animation::Property;
use welkin_frame::geometry::model::{FilmCamera, ModelCamera, Setting};

use crate::attributes::{Attributes, channel};
use crate::{Importer, Result};

/// In the order of [`Setting::ALL`], each with its default.
const ATTRIBUTES: [(&str, f64); Setting::ALL.len()] = [
    ("focalLength", 50.0),
    ("horizontalAperture", 20.955),
    ("verticalAperture", 15.2908),
    ("horizontalApertureOffset", 0.0),
    ("verticalApertureOffset", 0.0),
    ("focusDistance", 0.0),
    ("fStop", 0.0),
];

/// Lenses are measured in tenths of the stage's unit, but many programs write millimetres whatever that is. No real back is wider.
const WIDEST_BACK_MM: f64 = 200.0;

impl Importer<'_> {
    pub fn add_camera(&mut self, prim: &Prim, number: usize) -> Result<()> {
        let is_orthographic = prim.text("projection")?.as_deref() == Some("orthographic");
        let (width, tenth_mm) = (prim.number(ATTRIBUTES[1].0)?.unwrap_or(ATTRIBUTES[1].1), 100.0 * self.unit_m);
        let unit_mm = if is_orthographic || width * tenth_mm <= WIDEST_BACK_MM { tenth_mm } else { 1.0 };
        let mut camera = FilmCamera { is_orthographic, ..FilmCamera::default() };
        for (setting, (name, default)) in Setting::ALL.into_iter().zip(ATTRIBUTES) {
            let unit = match setting {
                Setting::FocusM => self.unit_m,
                Setting::FStop => 1.0,
                _ => unit_mm,
            };
            let samples = self.samples(&prim.attribute(name))?;
            camera.settings[setting as usize] = prim.number(name)?.unwrap_or(default) * unit;
            self.model.nodes[number]
                .channels
                .extend(channel(Property::Setting(setting), &samples, |own| own[0] * unit));
        }
        self.model.nodes[number].camera = Some(ModelCamera::Film(camera));
        self.model.cameras.push(number);
        Ok(())
    }
}
