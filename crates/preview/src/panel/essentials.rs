//! The top of the panel: the hour, the weather, the clouds and the camera.

use std::ops::RangeInclusive;

use eframe::egui::{self, RichText, Slider, Ui};
use welkin_scene::input::Control;

use super::rows::Rows;

/// More layers than this scroll.
const LAYERS_HEIGHT: f32 = 88.0;

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).strong().size(14.0));
}

impl Rows<'_> {
    fn slider(&mut self, ui: &mut Ui, key: &Control, range: RangeInclusive<f64>, width: f32) {
        let Some(mut value) = self.numbers(key).map(|numbers| numbers[0]) else { return };
        ui.spacing_mut().slider_width = width;
        // Only the hour has a range wide enough to snap, and its step is then five minutes.
        let step = (range.end() - range.start()) / 288.0;
        let slider = Slider::new(&mut value, range)
            .clamping(egui::SliderClamping::Never)
            .smart_aim(step < 5.0)
            .show_value(false);
        if ui.add(slider).changed() {
            let value = if step < 5.0 { value } else { (value / step).round() * step };
            self.edits.push(vec![key.set(self.frame, &[value.clamp(key.key.min, key.key.max)])]);
        }
    }

    fn slider_row(&mut self, ui: &mut Ui, key: &Control, label: &str, range: RangeInclusive<f64>) {
        self.row(ui, key, label, |rows, ui| {
            rows.slider(ui, key, range, 112.0);
            rows.value(ui, key);
        });
    }

    pub(super) fn essentials(&mut self, ui: &mut Ui, root: &Control) {
        heading(ui, "Hour");
        self.slider_row(ui, &root.get("time_of_day"), "Time", 0.0..=2400.0);
        let placed = ["sun.pixel", "sun.azimuth_deg", "sun.elevation_deg"]
            .map(|path| root.find(path).filter(Control::has_value));
        if placed.iter().any(Option::is_some) {
            ui.horizontal(|ui| {
                ui.add_space(22.0);
                ui.weak("The sun is placed by hand.");
                if ui.small_button("Follow the hour").clicked() {
                    self.edits.push(placed.iter().flatten().map(|key| key.set_yaml("auto")).collect());
                }
            });
        }

        heading(ui, "Weather");
        let kind = root.get("weather.type");
        self.row(ui, &kind, "Type", |rows, ui| rows.value(ui, &kind));
        self.slider_row(ui, &root.get("weather.intensity"), "Intensity", 0.0..=1.0);
        self.slider_row(ui, &root.get("weather.wind.speed_m_s"), "Wind, m/s", 0.0..=35.0);

        heading(ui, "Clouds");
        let layers = root.get("clouds");
        egui::ScrollArea::vertical().id_salt("layers").max_height(LAYERS_HEIGHT).min_scrolled_height(0.0).show(
            ui,
            |ui| {
                for layer in layers.children() {
                    ui.horizontal(|ui| {
                        let (is_selected, coverage) = (self.selected == Some(&layer.path), layer.get("coverage"));
                        self.keyframe_button(ui, &coverage);
                        if ui.selectable_label(is_selected, format!("Layer {}", layer.name())).clicked() {
                            self.selects = Some(Some(layer.path.clone()));
                        }
                        ui.push_id("essential", |ui| self.value(ui, &layer.get("type")));
                        self.slider(ui, &coverage, 0.0..=1.0, 96.0);
                        ui.weak(
                            self.numbers(&coverage).map_or(String::new(), |share| format!("{:.0}%", 100.0 * share[0])),
                        );
                    });
                }
            },
        );
        ui.horizontal(|ui| {
            ui.add_space(22.0);
            self.add_button(ui, &layers, "Add a layer");
            if !layers.has_value() {
                ui.weak("The weather brings them.");
            } else if ui.small_button("Leave to the weather").clicked() {
                self.edits.push(vec![layers.set_yaml("auto")]);
            }
        });
        self.slider_row(ui, &root.get("cloud_phase"), "Drift, s", 0.0..=1200.0);

        heading(ui, "Camera");
        self.slider_row(ui, &root.get("camera.fov_x_deg"), "Field of view", 10.0..=120.0);
        self.slider_row(ui, &root.get("camera.exposure_compensation_ev"), "Exposure, stops", -4.0..=4.0);
        ui.add_space(4.0);
    }
}
