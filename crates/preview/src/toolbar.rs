//! The row above the picture: how it is seen.

use eframe::egui::{self, Button, DragValue, Ui};
use welkin_frame::film::Layer;

use crate::app::App;
use crate::shortcuts::UiCommand;
use crate::widgets::text_field;

impl App<'_> {
    pub fn button(&mut self, ui: &mut Ui, button: Button, is_enabled: bool, command: UiCommand) {
        if ui.add_enabled(is_enabled, button).clicked() {
            self.execute(command, ui.ctx());
        }
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            self.button(ui, Button::new("Save"), self.is_changed, UiCommand::Save);
            self.button(ui, Button::new("Undo"), self.is_changed, UiCommand::Undo);
            ui.separator();
            let is_free = self.camera.is_some();
            self.button(ui, Button::new("Free camera").selected(is_free), true, UiCommand::SwapCamera);
            self.button(ui, Button::new("Keep"), is_free, UiCommand::KeepCamera { is_keyed: false });
            self.button(ui, Button::new("Keyframe"), is_free, UiCommand::KeepCamera { is_keyed: true });
            let pace = self.speed_m_s / 50.0;
            ui.add(DragValue::new(&mut self.speed_m_s).range(0.1..=1e6).speed(pace).suffix(" m/s"))
                .on_hover_text("Flying speed");
            ui.separator();
            let mut stops = self.exposure_ev;
            ui.label("Exposure").on_hover_text("Changes only how the picture is shown");
            if ui.add(DragValue::new(&mut stops).speed(0.05).fixed_decimals(1).suffix(" EV")).changed() {
                self.set_exposure(stops);
            }
            egui::ComboBox::from_id_salt("layer").height(400.0).selected_text(self.layer.to_string()).show_ui(
                ui,
                |ui| {
                    let fixed = [Layer::Beauty].into_iter().chain(Layer::CHOICES.map(|choice| choice.0));
                    for layer in fixed.chain(self.shot.sequence.cloud_layers()) {
                        ui.selectable_value(&mut self.layer, layer, layer.to_string());
                    }
                },
            );
            ui.separator();
            ui.label("Plate");
            if let Some(pattern) = text_field(ui, "plate", &self.plate.pattern, "plate.####.jpg") {
                self.plate.pattern = pattern;
            }
            let opacity = egui::Slider::new(&mut self.plate.opacity, 0.0..=1.0).show_value(false);
            ui.add_enabled(self.plate.texture.is_some(), opacity).on_hover_text("The frame's opacity over the plate");
            ui.separator();
            self.button(ui, Button::new("Shortcuts").selected(self.shows_shortcuts), true, UiCommand::Shortcuts);
        });
    }
}
