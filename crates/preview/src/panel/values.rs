//! The widget for a key's value, made from its kind.

use eframe::egui::{self, Button, DragValue, Ui};
use glam::Vec3;
use welkin_core::color::{SRGB_FROM_ACES_CG, aces_cg_from_srgb};
use welkin_scene::input::{Control, Kind, clock_text};

use super::rows::Rows;
use crate::widgets::{rounded, text_field};

const AUTO: &str = "auto";

fn number(ui: &mut Ui, control: &Control, value: &mut f64, speed: f64) {
    let (key, mut own) = (&control.key, *value);
    let field = DragValue::new(&mut own)
        .range(key.min..=key.max)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .speed(speed);
    let clock = |text: &str| {
        let parts = text
            .split(':')
            .zip([100.0, 100.0 / 60.0, 100.0 / 3600.0])
            .map(|(part, unit)| Some(part.trim().parse::<f64>().ok()? * unit));
        if text.contains(':') { parts.sum() } else { text.trim().parse().ok() }
    };
    let field = match key.kind {
        Kind::TimeOfDay => field.custom_formatter(|time, _| clock_text(time)).custom_parser(clock),
        Kind::Whole | Kind::Size | Kind::Rate => field.fixed_decimals(0),
        _ => field.custom_formatter(|value, _| rounded(value, 4).to_string()),
    };
    if ui.add(field).changed() {
        *value = own;
    }
}

/// The picker has the hue. A colour that is brighter than white keeps its strength.
fn pick_colour(ui: &mut Ui, numbers: &mut [f64]) {
    let linear = (SRGB_FROM_ACES_CG * Vec3::from([0, 1, 2].map(|part| numbers[part] as f32))).max(Vec3::ZERO);
    let strength = linear.max_element().max(1.0);
    let mut shown = (linear / strength).to_array();
    if ui.color_edit_button_rgb(&mut shown).changed() {
        let picked = aces_cg_from_srgb(Vec3::from(shown) * strength).as_dvec3();
        numbers.copy_from_slice(&picked.to_array().map(|part| (part * 1e3).round() / 1e3));
    }
}

/// Returns the word that is chosen, if that is another.
fn choice<'a>(ui: &mut Ui, key: &Control, now: &str, words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut chosen = None;
    egui::ComboBox::from_id_salt(&key.path).width(112.0).height(360.0).selected_text(now).show_ui(ui, |ui| {
        for word in key.is_optional().then_some(AUTO).into_iter().chain(words) {
            chosen = chosen.or((ui.selectable_label(word == now, word).clicked() && word != now).then_some(word));
        }
    });
    chosen
}

impl Rows<'_> {
    pub(super) fn value(&mut self, ui: &mut Ui, key: &Control) {
        let quoted = |text: &str| match text {
            "" | AUTO => AUTO.into(),
            _ if text.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_') && key.name() == "type" => {
                text.into()
            }
            _ => serde_json::Value::from(text).to_string(),
        };
        let yaml = match key.key.kind {
            Kind::Text if key.name() == "type" => {
                let now = Some(key.text(self.folder)).filter(|text| !text.is_empty());
                choice(ui, key, now.as_deref().unwrap_or(AUTO), self.weather_types.iter().map(String::as_str))
                    .map(quoted)
            }
            Kind::Path | Kind::Text | Kind::Date | Kind::Zone | Kind::Frames => {
                text_field(ui, &key.path, &key.text(self.folder), AUTO).as_deref().map(quoted)
            }
            Kind::Choice(words) => choice(
                ui,
                key,
                key.numbers(self.frame).map_or(AUTO, |index| words[index[0] as usize]),
                words.iter().copied(),
            )
            .map(Into::into),
            _ => return self.numeric(ui, key),
        };
        self.edits.extend(yaml.map(|yaml| vec![key.set_yaml(&yaml)]));
    }

    /// A key that is left out shows what it has come to, and a drag starts from there.
    fn numeric(&mut self, ui: &mut Ui, key: &Control) {
        let Some(before) = self.numbers(key) else {
            if ui.add(Button::new(AUTO).small().selected(true)).on_hover_text("Give it a value").clicked() {
                self.edits.push(vec![key.set(self.frame, &key.first_numbers())]);
            }
            return;
        };
        let mut numbers = before.clone();
        ui.spacing_mut().item_spacing.x = 4.0;
        match key.key.kind {
            Kind::Switch => {
                let mut is_on = numbers[0] != 0.0;
                ui.checkbox(&mut is_on, "");
                numbers[0] = is_on.into();
            }
            Kind::Names(words) => drop(ui.menu_button(format!("{} chosen", numbers.len()), |ui| {
                let mut is_chosen = |&index: &u32| {
                    let mut is_on = before.contains(&index.into());
                    ui.checkbox(&mut is_on, words[index as usize]);
                    is_on
                };
                numbers = (0..words.len() as u32).filter(&mut is_chosen).map(f64::from).collect();
            })),
            Kind::Line => drop(ui.weak(format!("{} points", numbers.len() / 2))),
            kind => {
                if matches!(kind, Kind::Colour) {
                    pick_colour(ui, &mut numbers);
                    numbers.iter_mut().for_each(|part| *part = part.clamp(key.key.min, key.key.max));
                }
                let speed = key.drag_speed(&before);
                let per_row = if matches!(kind, Kind::Outline) { 2 } else { 3 };
                ui.vertical(|ui| {
                    for row in numbers.chunks_mut(per_row) {
                        ui.horizontal(|ui| row.iter_mut().for_each(|value| number(ui, key, value, speed)));
                    }
                });
            }
        }
        let is_auto = !key.has_value();
        let help = if is_auto { "Hold it at this value" } else { "Leave it to Welkin" };
        let is_toggled =
            key.is_optional() && ui.add(Button::new(AUTO).small().selected(is_auto)).on_hover_text(help).clicked();
        if numbers != before || is_toggled {
            self.edits.push(vec![if is_toggled && !is_auto {
                key.set_yaml(AUTO)
            } else {
                key.set(self.frame, &numbers)
            }]);
        }
    }
}
