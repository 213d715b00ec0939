//! A row for every key, and the sections and lists that hold them.

use std::path::Path;

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{Button, Color32, RichText, Ui};
use welkin_scene::input::{Control, Edit, Kind};
use welkin_scene::sequence::AutoValues;

use super::next_item_path;
use crate::widgets::{KEYFRAME, diamond, text_field};

/// In points.
const LABEL_WIDTH: f32 = 100.0;

pub struct Rows<'a> {
    pub frame: i32,
    /// Of the file.
    pub folder: &'a Path,
    pub auto: Option<&'a AutoValues>,
    /// What the meter reads.
    pub ev100: Option<f64>,
    pub weather_types: Vec<String>,
    /// Its path.
    pub selected: Option<&'a str>,
    pub is_changed_only: bool,

    /// Each group is one step to undo.
    pub edits: Vec<Vec<Edit>>,
    /// The path that is to be selected, or none.
    pub selects: Option<Option<String>>,
}

/// An item goes by its name or its type too.
fn title(item: &Control, folder: &Path) -> String {
    let word = |name| {
        let key = item.find(name)?;
        let Kind::Choice(words) = key.key.kind else { return Some(key.text(folder)).filter(|text| !text.is_empty()) };
        Some(words[key.numbers(0)?[0] as usize].to_owned())
    };
    format!("{}  {}", item.name(), ["name", "type", "file", "kind"].into_iter().find_map(word).unwrap_or_default())
}

impl Rows<'_> {
    /// Its own, or else what it has come to.
    pub(super) fn numbers(&self, key: &Control) -> Option<Vec<f64>> {
        let metered = || self.ev100.filter(|_| key.path == "camera.ev100").map(|ev100| vec![ev100]);
        key.numbers(self.frame).or_else(|| self.auto?.get(&key.path).map(Vec::from)).or_else(metered)
    }

    pub(super) fn keyframe_button(&mut self, ui: &mut Ui, key: &Control) {
        let (keyed, numbers) = (key.keyed_frames(), self.numbers(key).filter(|_| key.key.is_trackable()));
        let is_keyed = keyed.contains(&self.frame);
        let button = ui.add_visible(numbers.is_some(), Button::new("").frame(false).min_size([14.0; 2].into()));
        let colour = if keyed.is_empty() { Color32::GRAY } else { KEYFRAME };
        ui.painter().extend(numbers.as_ref().map(|_| diamond(button.rect.center(), colour, is_keyed)));
        if button.on_hover_text("Add or remove a keyframe on this frame").clicked() {
            self.edits.push(vec![key.set_keyframe(self.frame, numbers.as_deref().filter(|_| !is_keyed))]);
        }
    }

    /// With the button for a keyframe, and the key's name and help.
    pub(super) fn row(&mut self, ui: &mut Ui, key: &Control, label: &str, value: impl FnOnce(&mut Self, &mut Ui)) {
        ui.push_id((&key.path, label), |ui| {
            ui.horizontal(|ui| {
                self.keyframe_button(ui, key);
                let name = if key.is_given() { RichText::new(label).strong() } else { label.into() };
                let width = ui.label(name).on_hover_text(format!("{}\n{}", key.path, key.key.help())).rect.width();
                ui.add_space((LABEL_WIDTH - width).max(0.0));
                value(self, ui);
            })
        });
    }

    pub(super) fn add_button(&mut self, ui: &mut Ui, list: &Control, text: &str) {
        if ui.add_enabled(list.can_add(), Button::new(text).small()).clicked() {
            self.edits.push(vec![list.add_usual_item(self.frame)]);
            self.selects = Some(Some(next_item_path(list)));
        }
    }

    pub(super) fn item_buttons(&mut self, ui: &mut Ui, list: &Control, item: &Control) {
        if let (true, Ok(number)) =
            (ui.add_enabled(list.can_add(), Button::new("Duplicate").small()).clicked(), item.name().parse())
        {
            self.edits.push(list.duplicate(number, self.folder));
            self.selects = Some(Some(next_item_path(list)));
        }
        if ui.small_button("Remove").clicked() {
            self.edits.push(vec![item.remove()]);
            self.selects = Some(None);
        }
    }

    pub(super) fn children(&mut self, ui: &mut Ui, parent: &Control) {
        for key in parent.children() {
            if matches!(parent.key.kind, Kind::List(_)) {
                self.group(ui, &key, &title(&key, self.folder), |rows, ui| rows.item_buttons(ui, parent, &key));
            } else if key.key.min != key.key.max && (key.is_changed() || !self.is_changed_only) {
                self.control(ui, &key, key.name());
            }
        }
    }

    fn group(&mut self, ui: &mut Ui, key: &Control, label: &str, buttons: impl FnOnce(&mut Self, &mut Ui)) {
        let is_short = key.children().len() <= 8 || matches!(key.key.kind, Kind::Section(_));
        let state = CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.scope_id().with(&key.path),
            self.is_changed_only && is_short,
        );
        let mut is_clicked = false;
        let mut header = state.show_header(ui, |ui| {
            let name = if key.is_changed() { RichText::new(label).strong() } else { label.into() };
            is_clicked = ui.add(Button::new(name).frame(false)).on_hover_text(key.key.help()).clicked();
            buttons(self, ui);
        });
        if is_clicked {
            header.toggle();
        }
        header.body_unindented(|ui| {
            ui.indent(&key.path, |ui| {
                self.children(ui, key);
                let path = key.can_start_from_file().then(|| text_field(ui, &key.path, "", "Add from a file"));
                self.edits.extend(path.flatten().map(|path| vec![key.start_from_file(&path)]));
            })
        });
    }

    pub(super) fn control(&mut self, ui: &mut Ui, key: &Control, label: &str) {
        match key.key.kind {
            Kind::List(_) => self.group(ui, key, label, |rows, ui| rows.add_button(ui, key, "Add")),
            Kind::Section(_) => self.group(ui, key, label, |rows, ui| {
                let mut is_on = key.has_value();
                if key.is_optional() && ui.checkbox(&mut is_on, "").changed() {
                    rows.edits.push(vec![key.set_yaml(if is_on { "{}" } else { "none" })]);
                }
            }),
            _ => self.row(ui, key, label, |rows, ui| rows.value(ui, key)),
        }
    }
}
