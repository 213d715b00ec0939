//! The panel of keys. What matters most is on top, and under it are the selection's keys, the changed ones or all of them.

mod essentials;
mod rows;
mod values;

use eframe::egui::{self, Ui};
use welkin_scene::input::{Control, Kind};

use crate::app::App;
use crate::viewport::label;
use rows::Rows;

const MOST_FOUND: usize = 60;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    Selection,
    #[default]
    Changed,
    All,
}

#[derive(Default)]
pub struct KeyPanel {
    tab: Tab,
    search: String,
    /// The path that was selected when it was last drawn.
    selected: Option<String>,
}

/// Of the item that will next be added to a list.
pub fn next_item_path(list: &Control) -> String {
    format!("{}.{}", list.path, list.children().len())
}

/// Those whose paths have all the words, and then those whose help has them.
fn found<'a>(root: &Control<'a>, search: &str) -> Vec<Control<'a>> {
    let has_words =
        |text: &str| search.to_lowercase().split_whitespace().all(|word| text.to_lowercase().contains(word));
    let mut keys = root.clone().all();
    keys.retain(|key| {
        (key.key.children().is_empty() || !key.has_value()) && has_words(&format!("{} {}", key.path, key.key.help()))
    });
    keys.sort_by_key(|key| !has_words(&key.path));
    keys.truncate(MOST_FOUND);
    keys
}

impl App<'_> {
    pub fn key_panel(&mut self, ui: &mut Ui) {
        let (shot, panel) = (self.shot.clone(), &mut self.panel);
        let (root, selected) =
            (shot.sequence.controls(), self.selection.as_ref().map(|selection| selection.path.clone()));
        if std::mem::replace(&mut panel.selected, selected.clone()) != selected {
            panel.tab = if selected.is_some() {
                Tab::Selection
            } else if panel.tab == Tab::Selection {
                Tab::Changed
            } else {
                panel.tab
            };
        }
        let mut rows = Rows {
            frame: self.frame,
            folder: self.file.folder(),
            auto: self.inspection.as_ref().map(|inspection| &inspection.auto),
            ev100: self.baked.as_ref().map(|baked| welkin_render::meter::ev100(&baked.frame, baked.white_cd_m2).into()),
            weather_types: shot.sequence.weather_types(),
            selected: selected.as_deref(),
            is_changed_only: false,
            edits: Vec::new(),
            selects: None,
        };
        rows.essentials(ui, &root);
        ui.separator();
        ui.horizontal(|ui| {
            for (tab, name) in [(Tab::Selection, "Selection"), (Tab::Changed, "Changed"), (Tab::All, "All")] {
                if ui.selectable_label(panel.tab == tab && panel.search.is_empty(), name).clicked() {
                    (panel.tab, panel.search) = (tab, String::new());
                }
            }
            ui.add(egui::TextEdit::singleline(&mut panel.search).hint_text("Search").desired_width(f32::INFINITY));
        });
        ui.add_space(4.0);
        let area = egui::ScrollArea::both().id_salt((panel.tab as u8, &selected)).auto_shrink(false);
        area.show(ui, |ui| match (panel.tab, selected.as_ref().and_then(|path| root.find(path))) {
            _ if !panel.search.trim().is_empty() => {
                found(&root, &panel.search).iter().for_each(|key| rows.control(ui, key, &key.path))
            }
            (Tab::Selection, Some(item)) => {
                ui.horizontal(|ui| {
                    let subject = self.selection.as_ref().and_then(|selection| selection.subject);
                    ui.strong(subject.map_or(item.path.clone(), label));
                    ui.weak(&item.path);
                    let list = item.path.rsplit_once('.').map(|(list, _)| root.get(list));
                    list.filter(|list| matches!(list.key.kind, Kind::List(_)))
                        .inspect(|list| rows.item_buttons(ui, list, &item));
                });
                item.children().iter().for_each(|key| rows.control(ui, key, key.name()));
            }
            (Tab::Selection, None) => drop(ui.weak("Click something in the picture.")),
            (tab, _) => {
                rows.is_changed_only = tab == Tab::Changed;
                ui.push_id(tab as u8, |ui| rows.children(ui, &root));
            }
        });
        let Rows { edits, selects, .. } = rows;
        edits.into_iter().for_each(|edits| self.edit(edits));
        if let Some(path) = selects {
            self.selection = path.map(crate::viewport::Selection::of_path);
        }
    }
}
