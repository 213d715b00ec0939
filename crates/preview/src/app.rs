//! The window's state, and what events and the commands do to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use eframe::egui::{self, TextureHandle, TextureOptions, ViewportCommand};
use welkin_formats::pattern::Pattern;
use welkin_frame::film::{Layer, Window};
use welkin_gpu::BakedFrame;
use welkin_scene::input::Edit;
use welkin_scene::sequence::{Addition, FreeCamera, Subject};

use crate::browser::{Browser, GallerySky};
use crate::curves::CurveEditor;
use crate::edited_file::FileState;
use crate::messages::{DisplayImage, DisplayInput, LiveInput, LoaderCommand, RenderRequest, SheetRequest, UiEvent};
use crate::panel::{KeyPanel, next_item_path};
use crate::rendered_view::RenderedView;
use crate::shortcuts::{self, UiCommand};
use crate::shot::{Inspection, LoadedShot};
use crate::view::{Eye, TopView, ViewState};
use crate::viewport::{Selection, Tool, Tools};

const NOTICE_LIFE: Duration = Duration::from_secs(8);

/// To and from the threads, which outlive the window, so nothing that is sent is lost.
pub struct Channels<'a> {
    pub events: Receiver<UiEvent>,
    pub loader: Sender<LoaderCommand>,
    pub views: Sender<LiveInput>,
    pub sheets: Sender<SheetRequest>,
    pub regions: Sender<(RenderRequest, Window)>,
    pub display: Sender<DisplayInput>,
    pub latest: &'a AtomicU64,
}

pub struct ViewTexture {
    pub rendered: Arc<RenderedView>,
    pub texture: TextureHandle,
}

#[derive(Default)]
pub struct Plate {
    /// A file, or a pattern for one on each frame.
    pub pattern: String,
    asked: Option<PathBuf>,
    pub texture: Option<TextureHandle>,
    /// Of the frame in front of it.
    pub opacity: f32,
}

/// What becomes of unsaved changes when the window is told to close.
#[derive(PartialEq)]
enum Closing {
    No,
    Asking,
    Discarding,
}

pub struct App<'a> {
    pub channels: Channels<'a>,
    pub file: FileState,
    pub adapter: String,
    /// The last that had no error.
    pub shot: Arc<LoadedShot>,
    /// These two follow it, and the frame, a little later.
    pub inspection: Option<Arc<Inspection>>,
    pub baked: Option<Arc<BakedFrame>>,
    pub error: Option<String>,
    pub gpu_error: Option<String>,
    pub notices: Vec<(String, Instant)>,

    pub frame: i32,
    /// While it plays: when the present frame was due.
    pub playing: Option<Instant>,
    pub camera: Option<FreeCamera>,
    pub top_view: Option<TopView>,
    pub speed_m_s: f64,
    pub layer: Layer,
    pub exposure_ev: f32,
    pub plate: Plate,

    /// The last view that was asked for, and that request's id.
    pub asked: Option<ViewState>,
    pub request_id: u64,
    pub picture: Option<ViewTexture>,
    /// What the CPU is to render, how far it has got, and what it made.
    pub region: Option<(Window, f32)>,
    pub region_picture: Option<ViewTexture>,

    pub selection: Option<Selection>,
    pub tools: Tools,
    pub panel: KeyPanel,
    pub browser: Browser,
    pub curves: CurveEditor,
    /// How often the pointer has been pressed, and that number while it is down.
    presses: u64,
    gesture: Option<u64>,
    pub shows_shortcuts: bool,
    closing: Closing,
    title: String,
}

impl<'a> App<'a> {
    pub fn new(
        shot: Arc<LoadedShot>,
        file: FileState,
        plate: Option<PathBuf>,
        skies: Vec<GallerySky>,
        adapter: String,
        channels: Channels<'a>,
    ) -> Self {
        drop(channels.display.send(DisplayInput::Shot(shot.clone())));
        let pattern = plate.unwrap_or_default().to_string_lossy().into();
        Self {
            channels,
            browser: Browser::new(skies, file.is_new),
            file,
            adapter,
            frame: shot.sequence.frames()[0],
            shot,
            inspection: None,
            baked: None,
            error: None,
            gpu_error: None,
            notices: Vec::new(),
            playing: None,
            camera: None,
            top_view: None,
            speed_m_s: 20.0,
            layer: Layer::Beauty,
            exposure_ev: 0.0,
            plate: Plate { pattern, opacity: 0.6, ..Plate::default() },
            asked: None,
            request_id: 0,
            picture: None,
            region: None,
            region_picture: None,
            selection: None,
            tools: Tools::default(),
            panel: KeyPanel::default(),
            curves: CurveEditor::default(),
            presses: 0,
            gesture: None,
            shows_shortcuts: false,
            closing: Closing::No,
            title: String::new(),
        }
    }

    fn tell_loader(&self, command: LoaderCommand) {
        drop(self.channels.loader.send(command));
    }

    /// They are one step to undo.
    pub fn edit(&self, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.tell_loader(LoaderCommand::Edit(edits, self.gesture));
        }
    }

    /// And selects what it makes.
    pub fn add(&mut self, Addition { edits, subject, fixes_clouds }: Addition) {
        if fixes_clouds {
            self.notice("The weather's clouds are now layers of your own, and no longer follow it".into());
        }
        self.edit(edits);
        self.select(subject);
    }

    /// A layer that is selected already keeps the point at which it was clicked.
    pub fn select(&mut self, subject: Subject) {
        self.selection.take_if(|selection| selection.subject != Some(subject));
        self.selection.get_or_insert_with(|| subject.into());
    }

    pub fn eye(&self) -> Eye {
        self.top_view.map(Eye::Top).or(self.camera.map(Eye::Free)).unwrap_or(Eye::Shot)
    }

    pub fn set_exposure(&mut self, stops: f32) {
        self.exposure_ev = stops.clamp(-20.0, 20.0);
        drop(self.channels.display.send(DisplayInput::Exposure(self.exposure_ev)));
    }

    pub fn free_camera(&mut self) -> &mut FreeCamera {
        self.camera.get_or_insert_with(|| self.shot.sequence.free_camera(self.frame))
    }

    pub fn go_to(&mut self, frame: i32) {
        let [first, last] = self.shot.sequence.range();
        self.frame = frame.clamp(first, last);
    }

    pub fn notice(&mut self, text: String) {
        self.notices.retain(|notice| notice.0 != text);
        self.notices.push((text, Instant::now()));
    }

    fn receive_events(&mut self, context: &egui::Context) {
        let picture = |DisplayImage { rendered, image }| {
            Some(ViewTexture { rendered, texture: context.load_texture("picture", image, TextureOptions::LINEAR) })
        };
        while let Ok(event) = self.channels.events.try_recv() {
            match event {
                UiEvent::Loaded(shot, file) => {
                    (self.error, self.file) = (shot.map(|shot| self.shot = shot).err(), file);
                    drop(self.channels.display.send(DisplayInput::Shot(self.shot.clone())));
                    self.go_to(self.frame);
                }
                UiEvent::Inspected(inspection) => self.inspection = Some(inspection),
                UiEvent::Baked(baked) => self.baked = Some(baked),
                UiEvent::GpuFailed(error) => {
                    self.gpu_error = Some(format!("{error}. Your changes are kept, and can be saved"))
                }
                UiEvent::Thumbnail(sheet, seed, image) => self.browser.receive(sheet, seed, image, context),
                UiEvent::Frame(shown) => (self.picture, self.gpu_error) = (picture(shown), None),
                UiEvent::Region(shown) => self.region_picture = picture(shown),
                UiEvent::RegionProgress(share) => self.region.iter_mut().for_each(|region| region.1 = share),
                UiEvent::Plate(plate) => {
                    let plate = plate.map_err(|error| self.notice(error)).ok();
                    self.plate.texture =
                        plate.map(|image| context.load_texture("plate", image, TextureOptions::LINEAR));
                }
                UiEvent::Notice(text) => self.notice(text),
            }
        }
        self.notices.retain(|notice| notice.1.elapsed() < NOTICE_LIFE);
        self.notices
            .first()
            .inspect(|notice| context.request_repaint_after(NOTICE_LIFE.saturating_sub(notice.1.elapsed())));
    }

    pub fn execute(&mut self, command: UiCommand, context: &egui::Context) {
        let marks = || self.shot.keyed_frames.iter().chain(&self.shot.flash_frames).copied();
        match command {
            UiCommand::Play => self.playing = self.playing.xor(Some(Instant::now())),
            UiCommand::Step(frames) => {
                self.playing = None;
                self.go_to(self.frame.saturating_add(frames));
            }
            UiCommand::EarlierMark => self.go_to(marks().filter(|&mark| mark < self.frame).max().unwrap_or(self.frame)),
            UiCommand::LaterMark => self.go_to(marks().filter(|&mark| mark > self.frame).min().unwrap_or(self.frame)),
            UiCommand::SwapCamera => self.camera = self.camera.xor(Some(self.shot.sequence.free_camera(self.frame))),
            UiCommand::KeepCamera { is_keyed } => {
                if let Some(camera) = self.camera.take() {
                    self.edit(self.shot.sequence.camera_edits(self.frame, &camera, is_keyed));
                }
            }
            UiCommand::Expose(stops) => self.set_exposure(self.exposure_ev + stops),
            UiCommand::Dismiss if self.shows_shortcuts => self.shows_shortcuts = false,
            UiCommand::Dismiss if self.region.is_some() => self.asked = None,
            UiCommand::Dismiss if self.tools.tool != Tool::Select => self.tools.tool = Tool::Select,
            UiCommand::Dismiss => self.selection = None,
            UiCommand::Use(tool) => self.tools.tool = tool,
            UiCommand::SwapTopView => self.top_view = self.top_view.xor(Some(self.first_top_view())),
            UiCommand::Duplicate | UiCommand::Remove => self.change_selected_item(matches!(command, UiCommand::Remove)),
            UiCommand::Redo => self.tell_loader(LoaderCommand::Redo),
            UiCommand::Undo => self.tell_loader(LoaderCommand::Undo),
            UiCommand::Save => self.tell_loader(LoaderCommand::Save),
            UiCommand::Shortcuts => self.shows_shortcuts ^= true,
            UiCommand::Quit => context.send_viewport_cmd(ViewportCommand::Close),
        }
    }

    /// Copies or removes it, if it is an item of a list.
    fn change_selected_item(&mut self, removes: bool) {
        let root = self.shot.sequence.controls();
        let Some(item) = self.selection.as_ref().and_then(|selection| root.find(&selection.path)) else { return };
        let Some((list, Ok(number))) =
            item.path.rsplit_once('.').map(|(list, number)| (root.get(list), number.parse()))
        else {
            return;
        };
        if !removes && !list.can_add() {
            return;
        }
        self.edit(if removes { vec![item.remove()] } else { list.duplicate(number, self.file.folder()) });
        self.selection = (!removes).then(|| Selection::of_path(next_item_path(&list)));
    }

    /// Keeps to the clock by skipping frames, but never a flash.
    fn play(&mut self, context: &egui::Context) {
        let Some(due) =
            self.playing.filter(|_| self.picture.as_ref().is_some_and(|shown| shown.rendered.answers(self.request_id)))
        else {
            return;
        };
        let ((frames, seconds), [first, last]) = (self.shot.sequence.fps(), self.shot.sequence.range());
        let period = Duration::from_secs_f64(f64::from(seconds) / f64::from(frames));
        let passed = due.elapsed().min(period.max(Duration::from_secs(1))).div_duration_f64(period) as i32;
        if passed > 0 {
            let flash = self.shot.flash_frames.iter().copied().find(|&flash| flash > self.frame).unwrap_or(last);
            self.frame =
                if self.frame == last { first } else { self.frame.saturating_add(passed).min(flash).min(last) };
            self.playing = Some((due + period * passed as u32).max(Instant::now() - period.min(due.elapsed())));
        }
        context.request_repaint_after(period.saturating_sub(due.elapsed()));
    }

    /// Has the present view drawn at this size, unless it is already.
    pub fn request_view(&mut self, size: [u32; 2], region: Option<Window>) {
        let view = ViewState { shot: self.shot.clone(), number: self.frame, eye: self.eye(), size, layer: self.layer };
        let plate = Some(&self.plate.pattern)
            .filter(|text| !text.is_empty())
            .map(|text| Pattern::parse(text.as_ref()).path(self.frame));
        if plate != self.plate.asked {
            plate.iter().for_each(|path| drop(self.channels.display.send(DisplayInput::Plate(path.clone()))));
            self.plate.texture.take_if(|_| plate.is_none());
            self.plate.asked = plate;
        }
        // A new region stops the one before it.
        if self.asked.as_ref() != Some(&view) || region.is_some() && self.region.is_some() {
            (self.request_id, self.region, self.asked) = (self.request_id + 1, None, Some(view.clone()));
            self.channels.latest.store(self.request_id, Ordering::Relaxed);
            drop(
                self.channels.views.send(LiveInput::Request(RenderRequest { id: self.request_id, view: view.clone() })),
            );
        }
        if let Some(window) = region {
            self.region = Some((window, 0.0));
            drop(self.channels.regions.send((RenderRequest { id: self.request_id, view }, window)));
        }
    }

    fn guard_changes(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested())
            && self.file.is_changed
            && self.closing != Closing::Discarding
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.closing = Closing::Asking;
        }
        if self.closing != Closing::Asking {
            return;
        }
        let asked = egui::Modal::new(egui::Id::unique("closing")).show(context, |ui| {
            ui.label("Some changes are not saved.");
            ui.horizontal(|ui| {
                ["Save and close", "Close without saving", "Cancel"].map(|text| ui.button(text).clicked())
            })
            .inner
        });
        match asked.inner {
            [true, ..] => self.tell_loader(LoaderCommand::Save),
            [_, true, _] => self.closing = Closing::Discarding,
            [.., cancels] if cancels || asked.should_close() => self.closing = Closing::No,
            _ => {}
        }
        if self.closing == Closing::Discarding || !self.file.is_changed {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn set_title(&mut self, context: &egui::Context) {
        let (name, mark) = (
            self.file.path.file_name().unwrap_or_default().to_string_lossy(),
            if self.file.is_changed { "*" } else { "" },
        );
        let state = match &self.picture {
            _ if self.error.is_some() => " (error)",
            Some(picture) if picture.rendered.answers(self.request_id) || self.playing.is_some() => "",
            _ => " (drawing)",
        };
        let title = format!("{name}{mark}, frame {}{state} - Welkin", self.frame);
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let context = &ui.ctx().clone();
        context.input(|input| {
            self.presses += u64::from(input.pointer.any_pressed());
            self.gesture = (input.pointer.any_down() || input.pointer.any_released()).then_some(self.presses);
        });
        self.receive_events(context);
        shortcuts::pressed(context).into_iter().for_each(|command| self.execute(command, context));
        self.play(context);
        egui::Panel::top("toolbar").show(ui, |ui| self.toolbar(ui));
        egui::Panel::bottom("timeline").show(ui, |ui| self.timeline(ui));
        if self.curves.is_open {
            egui::Panel::bottom("curves").resizable(true).default_size(190.0).show(ui, |ui| self.curve_editor(ui));
        }
        egui::Panel::right("keys").resizable(false).exact_size(372.0).show(ui, |ui| self.key_panel(ui));
        if self.browser.page.is_some() {
            egui::Panel::left("browser").resizable(false).exact_size(276.0).show(ui, |ui| self.browser(ui));
        }
        self.order_seeds();
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport(ui));
        egui::Window::new("Shortcuts")
            .open(&mut self.shows_shortcuts)
            .collapsible(false)
            .resizable(false)
            .show(context, shortcuts::list);
        self.guard_changes(context);
        self.set_title(context);
    }
}
