//! The row above the picture: the file, the tools, and how the picture is seen.

use eframe::egui::{self, Button, DragValue, Ui};
use welkin_frame::film::Layer;

use crate::app::App;
use crate::browser::Page;
use crate::shortcuts::UiCommand;
use crate::viewport::Tool;
use crate::widgets::text_field;

impl App<'_> {
    pub fn button(&mut self, ui: &mut Ui, button: Button, is_enabled: bool, command: UiCommand) {
        if ui.add_enabled(is_enabled, button).clicked() {
            self.execute(command, ui.ctx());
        }
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 4.0);
        ui.add_space(2.0);
        ui.horizontal_wrapped(|ui| {
            self.button(ui, Button::new("Save"), self.file.is_changed || self.file.is_new, UiCommand::Save);
            self.button(ui, Button::new("Undo"), self.file.can_undo, UiCommand::Undo);
            self.button(ui, Button::new("Redo"), self.file.can_redo, UiCommand::Redo);
            ui.separator();
            for (page, name) in [(Page::Skies, "Skies"), (Page::Seeds, "Seeds")] {
                if ui.add(Button::new(name).selected(self.browser.page == Some(page))).clicked() {
                    self.browser.page = Some(page).filter(|&page| self.browser.page != Some(page));
                }
            }
            self.curves.is_open ^= ui.add(Button::new("Curves").selected(self.curves.is_open)).clicked();
            ui.separator();
            for (tool, name, _) in Tool::ALL {
                self.button(ui, Button::new(name).selected(self.tools.tool == tool), true, UiCommand::Use(tool));
            }
            ui.separator();
            let is_free = self.camera.is_some();
            self.button(ui, Button::new("Top view").selected(self.top_view.is_some()), true, UiCommand::SwapTopView);
            self.button(ui, Button::new("Free camera").selected(is_free), true, UiCommand::SwapCamera);
            self.button(ui, Button::new("Keep"), is_free, UiCommand::KeepCamera { is_keyed: false });
            self.button(ui, Button::new("Keyframe"), is_free, UiCommand::KeepCamera { is_keyed: true });
            ui.separator();
            egui::ComboBox::from_id_salt("layer").height(400.0).selected_text(self.layer.to_string()).show_ui(
                ui,
                |ui| {
                    let fixed = [Layer::Beauty].into_iter().chain(Layer::CHOICES.map(|choice| choice.0));
                    for layer in fixed.chain(self.shot.sequence.cloud_layers()) {
                        ui.selectable_value(&mut self.layer, layer, layer.to_string());
                    }
                },
            );
            let menu =
                egui::Popup::menu(&ui.button("Display")).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            menu.show(|ui| egui::Grid::new("display").show(ui, |ui| self.display_settings(ui)));
            self.button(ui, Button::new("Shortcuts").selected(self.shows_shortcuts), true, UiCommand::Shortcuts);
        });
        ui.add_space(2.0);
    }

    /// None of them is saved.
    fn display_settings(&mut self, ui: &mut Ui) {
        let mut stops = self.exposure_ev;
        ui.label("Exposure").on_hover_text("Changes only how the picture is shown");
        if ui.add(DragValue::new(&mut stops).speed(0.05).fixed_decimals(1).suffix(" EV")).changed() {
            self.set_exposure(stops);
        }
        ui.end_row();
        ui.label("Plate");
        if let Some(pattern) = text_field(ui, "plate", &self.plate.pattern, "plate.####.jpg") {
            self.plate.pattern = pattern;
        }
        ui.end_row();
        ui.label("Opacity over it");
        ui.add_enabled(
            self.plate.texture.is_some(),
            egui::Slider::new(&mut self.plate.opacity, 0.0..=1.0).show_value(false),
        );
        ui.end_row();
        ui.label("Flying speed");
        let pace = self.speed_m_s / 50.0;
        ui.add(DragValue::new(&mut self.speed_m_s).range(0.1..=1e6).speed(pace).suffix(" m/s"));
    }
}
