//! Thumbnails that a click applies: the gallery's skies, and a sheet of seeds.

use std::collections::BTreeMap;

use eframe::egui::{
    self, Align2, Color32, ColorImage, FontId, Rect, Sense, Stroke, TextureHandle, TextureOptions, Ui, vec2,
};
use welkin_frame::film::Layer;
use welkin_scene::input::Edit;
use welkin_scene::sequence::Subject;

use crate::app::App;
use crate::messages::SheetRequest;
use crate::view::ViewState;
use crate::viewport::label;
use crate::widgets::{SELECTED, WHOLE_TEXTURE, color_image, shadowed_text};

/// The keys of the top level that make a sky, and those of the place that it is seen from.
const SKY: [&str; 19] = [
    "clouds",
    "weather",
    "location",
    "day",
    "time_of_day",
    "cloud_phase",
    "sun",
    "moon",
    "stars",
    "aurora",
    "towns",
    "atmosphere",
    "contrails",
    "dust",
    "fog",
    "events",
    "regions",
    "look",
    "environment",
];
const VIEW: [&str; 4] = ["camera", "ground", "terrain", "water"];
const SHEET_SEEDS: u32 = 12;
/// In points.
const THUMBNAIL: egui::Vec2 = vec2(124.0, 70.0);

pub struct GallerySky {
    pub name: String,
    /// Of its file.
    pub text: &'static str,
    pub jpeg: &'static [u8],
}

impl GallerySky {
    /// Whether it is only a sky and a view, and needs no other file.
    fn stands_alone(&self) -> bool {
        let mut names = self
            .text
            .lines()
            .filter(|line| line.starts_with(char::is_alphabetic))
            .filter_map(|line| line.split([':', '.']).next());
        names.all(|name| name == "version" || SKY.contains(&name) || VIEW.contains(&name))
            && !["file:", "mesh:"].iter().any(|key| self.text.contains(key))
    }

    fn edit(&self, with_view: bool) -> Edit {
        Edit::adopt(&[&SKY[..], if with_view { &VIEW } else { &[] }].concat(), self.text)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Skies,
    Seeds,
}

pub struct Browser {
    pub page: Option<Page>,
    /// Each picture is made when it first shows.
    skies: Vec<(GallerySky, Option<TextureHandle>)>,
    takes_view: bool,
    /// The id of the last sheet that was ordered, and what it is of while it is wanted.
    sheet_id: u64,
    ordered: Option<(Option<Subject>, u32)>,
    first_seed: u32,
    seeds: BTreeMap<u32, TextureHandle>,
}

fn thumbnail(
    ui: &mut Ui,
    caption: &str,
    is_chosen: bool,
    texture: impl FnOnce(&Ui) -> Option<TextureHandle>,
) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(THUMBNAIL, Sense::CLICK);
    if ui.is_rect_visible(rect) {
        let painter = ui.painter();
        painter.rect_filled(rect, 0.0, ui.visuals().extreme_bg_color);
        if let Some(texture) = texture(ui) {
            let fitted = texture.resolution_vec2() * (rect.size() / texture.resolution_vec2()).min_elem();
            painter.image(texture.id(), Rect::from_center_size(rect.center(), fitted), WHOLE_TEXTURE, Color32::WHITE);
        }
        shadowed_text(
            painter,
            rect.left_bottom() + vec2(6.0, -3.0),
            Align2::LEFT_BOTTOM,
            caption,
            FontId::proportional(11.0),
            Color32::WHITE,
        );
        if is_chosen || response.hovered() {
            let colour = if is_chosen { SELECTED } else { Color32::WHITE };
            painter.rect_stroke(rect, 0.0, Stroke::new(2.0, colour), egui::StrokeKind::Inside);
        }
    }
    response
}

impl Browser {
    /// A new file starts at the skies, and takes their views too.
    pub fn new(skies: Vec<GallerySky>, is_new: bool) -> Self {
        let skies = skies.into_iter().filter(GallerySky::stands_alone).map(|sky| (sky, None)).collect();
        Self {
            page: is_new.then_some(Page::Skies),
            skies,
            takes_view: is_new,
            sheet_id: 0,
            ordered: None,
            first_seed: 1,
            seeds: BTreeMap::new(),
        }
    }

    pub fn receive(&mut self, sheet_id: u64, seed: u32, image: ColorImage, context: &egui::Context) {
        if sheet_id == self.sheet_id {
            self.seeds.insert(seed, context.load_texture("seed", image, TextureOptions::LINEAR));
        }
    }

    /// Returns the edit of the one that is clicked.
    fn skies(&mut self, ui: &mut Ui) -> Option<Edit> {
        ui.checkbox(&mut self.takes_view, "With its camera and its land");
        let mut edit = None;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for (sky, texture) in &mut self.skies {
                    let decoded = |ui: &Ui| {
                        if texture.is_none() {
                            let image = color_image(image::load_from_memory(sky.jpeg).ok()?.thumbnail(256, 144));
                            *texture = Some(ui.ctx().load_texture("sky", image, TextureOptions::LINEAR));
                        }
                        texture.clone()
                    };
                    let about: Vec<&str> = sky.text.lines().map_while(|line| line.strip_prefix("# ")).collect();
                    if thumbnail(ui, &sky.name.replace('_', " "), false, decoded)
                        .on_hover_text(about.join(" "))
                        .clicked()
                    {
                        edit = Some(sky.edit(self.takes_view));
                    }
                }
            })
        });
        edit
    }
}

impl App<'_> {
    /// The hero or the layer whose seeds are shown. `None` is the first layer.
    fn seeded(&self) -> Option<Subject> {
        let subject = self
            .selection
            .as_ref()?
            .subject
            .filter(|subject| self.shot.sequence.controls().find(&subject.path()).is_some())?;
        if matches!(subject, Subject::Hero(_)) {
            Some(subject)
        } else {
            subject.layer().filter(|&layer| layer > 0).map(Subject::Layer)
        }
    }

    /// Starts a sheet when another is wanted, and stops it when none is.
    pub fn order_seeds(&mut self) {
        let wanted = (self.browser.page == Some(Page::Seeds)).then(|| (self.seeded(), self.browser.first_seed));
        let (Some(view), browser) = (&self.asked, &mut self.browser) else { return };
        if std::mem::replace(&mut browser.ordered, wanted) != wanted {
            (browser.sheet_id, browser.seeds) = (browser.sheet_id + 1, BTreeMap::new());
            let (subject, seeds) =
                wanted.map_or((None, 0..0), |(subject, first)| (subject, first..first + SHEET_SEEDS));
            let view = ViewState { layer: Layer::Beauty, ..view.clone() };
            drop(self.channels.sheets.send(SheetRequest { id: browser.sheet_id, view, subject, seeds }));
        }
    }

    pub fn browser(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
        if self.browser.page == Some(Page::Skies) {
            if let Some(edit) = self.browser.skies(ui) {
                self.edit(vec![edit]);
                (self.selection, self.camera) = (None, self.camera.filter(|_| !self.browser.takes_view));
            }
            return;
        }
        let (subject, browser) = (self.seeded(), &mut self.browser);
        let named = subject.unwrap_or(Subject::Layer(0));
        ui.horizontal(|ui| {
            ui.strong(label(named));
            browser.first_seed -= SHEET_SEEDS
                * u32::from(ui.add_enabled(browser.first_seed > SHEET_SEEDS, egui::Button::new("Back")).clicked());
            browser.first_seed += SHEET_SEEDS * u32::from(ui.button("More").clicked());
            browser.ordered.take_if(|_| ui.button("Refresh").clicked());
        });
        let own = self
            .shot
            .sequence
            .controls()
            .find(&format!("{}.seed", named.path()))
            .and_then(|key| key.numbers(self.frame));
        let is_clicked = |ui: &mut Ui, seed: u32| {
            thumbnail(ui, &seed.to_string(), own == Some(vec![seed.into()]), |_| browser.seeds.get(&seed).cloned())
                .clicked()
        };
        let seeds = browser.first_seed..browser.first_seed + SHEET_SEEDS;
        let clicked: Vec<u32> = ui.horizontal_wrapped(|ui| seeds.filter(|&seed| is_clicked(ui, seed)).collect()).inner;
        clicked.into_iter().for_each(|seed| self.add(self.shot.sequence.reseed(self.frame, subject, seed)));
    }
}

#[test]
fn each_sky_that_is_offered_becomes_its_example_whatever_came_before() {
    use welkin_scene::sequence::Sequence;

    let frame = |text: &str| {
        let sequence = Sequence::from_text("sky.yaml", text, &Default::default())
            .unwrap_or_else(|errors| panic!("{errors}\n{text}"));
        let welkin_frame::Frame { clouds, sun, camera, precipitation, .. } = sequence.frame(1);
        serde_json::json!([clouds, sun, camera, precipitation])
    };
    let (mut text, mut offered) = (crate::edited_file::NEW_SKY.to_owned(), 0);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes")).unwrap() {
        let Ok(own) = std::fs::read_to_string(file.unwrap().path()) else { continue };
        let sky = GallerySky { name: String::new(), text: own.leak(), jpeg: &[] };
        if sky.stands_alone() {
            text = sky.edit(true).apply(&text).unwrap();
            assert!(
                frame(&text) == frame(&format!("{}frames: 1-120\n", sky.text)) && text.len() < sky.text.len() + 30,
                "{text}"
            );
            offered += 1;
        }
    }
    assert!(offered > 30, "{offered}");
}
