//! A camera's lens and film back.

use glam::{DAffine3, DVec3};
use ufbx::ApertureMode;
use welkin_frame::geometry::model::animation::Property;
use welkin_frame::geometry::model::{FilmCamera, ModelCamera, Node, Setting};

use crate::{Importer, numbers};

const INCH_MM: f64 = 25.4;

impl Importer<'_> {
    pub fn camera(&self, source: &ufbx::Camera) -> Node {
        let unit_m = numbers::factor(self.scene.settings.unit_meters);
        let is_blenders =
            matches!(self.scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
        let [width_mm, height_mm] =
            [source.film_size_inch.x, source.film_size_inch.y].map(|inches| numbers::length(inches * INCH_MM));
        let mut camera = FilmCamera {
            is_orthographic: source.projection_mode == ufbx::ProjectionMode::Orthographic,
            fits_height: source.gate_fit == ufbx::GateFit::Vertical || source.aperture_mode == ApertureMode::Vertical,
            settings: [0.0, width_mm, height_mm, 0.0, 0.0, 0.0, 0.0],
        };
        let mut channels = Vec::new();
        let mut read = |setting, name, value: &dyn Fn(f64) -> f64| {
            let own = ufbx::find_prop(&source.element.props, name).map(|own| value(numbers::length(own.value_vec4.x)));
            camera.settings[setting as usize] = own.filter(|own| own.is_finite()).unwrap_or(0.0);
            channels.extend(self.takes.number(&source.element, name, Property::Setting(setting), value));
        };
        let of_angle = |side_mm: f64| move |degrees: f64| 0.5 * side_mm / libm::tan(degrees.to_radians() / 2.0);
        match source.aperture_mode {
            ApertureMode::FocalLength => read(Setting::FocalLengthMm, "FocalLength", &|mm| mm),
            ApertureMode::Horizontal => read(Setting::FocalLengthMm, "FieldOfView", &of_angle(width_mm)),
            ApertureMode::Vertical => read(Setting::FocalLengthMm, "FieldOfView", &of_angle(height_mm)),
            ApertureMode::HorizontalAndVertical => read(Setting::FocalLengthMm, "FieldOfViewX", &of_angle(width_mm)),
        }
        // Blender writes it in thousandths of the unit.
        read(Setting::FocusM, "FocusDistance", &|units| units * unit_m * if is_blenders { 1e-3 } else { 1.0 });
        if source.projection_mode == ufbx::ProjectionMode::Orthographic {
            let size = [source.orthographic_size.x, source.orthographic_size.y];
            camera.settings[Setting::WidthMm as usize..][..2]
                .copy_from_slice(&size.map(|side| numbers::length(side) * unit_m * 1e3));
        } else {
            read(Setting::ShiftXMm, "FilmOffsetX", &|inches| inches * INCH_MM);
            read(Setting::ShiftYMm, "FilmOffsetY", &|inches| inches * INCH_MM);
        }
        // It looks along its node's +X.
        let matrix = DAffine3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X, DVec3::ZERO);
        Node { matrix, camera: Some(ModelCamera::Film(camera)), channels, ..Node::default() }
    }
}
