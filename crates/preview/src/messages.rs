//! What the window and its threads send one another.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use eframe::egui::{self, ColorImage};
use welkin_frame::film::Window;
use welkin_scene::input::Edit;

use crate::rendered_view::RenderedView;
use crate::shot::LoadedShot;
use crate::view::ViewState;

/// To the thread that has the file.
pub enum LoaderCommand {
    Edit(Vec<Edit>),
    Undo,
    Save,
    FilesChanged(Vec<PathBuf>),
    Quit,
}

/// To a render worker: a view, and its place among those that have been asked for.
pub struct RenderRequest {
    pub id: u64,
    pub view: ViewState,
    /// For the CPU.
    pub region: Option<Window>,
}

/// To the thread of the view transform.
pub enum DisplayInput {
    Frame(RenderedView),
    Region(RenderedView),
    Exposure(f32),
    /// For its view transform.
    Shot(Arc<LoadedShot>),
    Plate(PathBuf),
}

pub struct DisplayImage {
    pub rendered: Arc<RenderedView>,
    pub image: ColorImage,
}

pub struct Loaded {
    pub shot: Result<Arc<LoadedShot>, String>,
    pub is_changed: bool,
}

/// What the threads tell the window.
pub enum UiEvent {
    Loaded(Loaded),
    Frame(DisplayImage),
    Region(DisplayImage),
    RegionProgress(f32),
    Plate(Result<ColorImage, String>),
    Notice(String),
}

/// Wakes the window for each event.
pub struct EventSender {
    pub sender: Sender<UiEvent>,
    pub context: egui::Context,
}

impl EventSender {
    /// An event for a window that has closed is dropped.
    pub fn send(&self, event: UiEvent) {
        let wait = std::time::Duration::from_millis(if matches!(event, UiEvent::RegionProgress(_)) { 500 } else { 0 });
        if self.sender.send(event).is_ok() {
            self.context.request_repaint_after(wait);
        }
    }
}
