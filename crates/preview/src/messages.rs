//! What the window and its threads send one another.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use eframe::egui::{self, ColorImage};
use welkin_gpu::BakedFrame;
use welkin_render::overlay::Overlay;
use welkin_scene::input::Edit;
use welkin_scene::sequence::Subject;

use crate::edited_file::FileState;
use crate::rendered_view::RenderedView;
use crate::shot::{Inspection, LoadedShot};
use crate::view::ViewState;

/// To the thread that has the file.
pub enum LoaderCommand {
    /// With the number of the drag or the click that made them.
    Edit(Vec<Edit>, Option<u64>),
    Undo,
    Redo,
    Save,
    FilesChanged(Vec<PathBuf>),
    Quit {
        keeps_changes: bool,
    },
}

/// To a render worker: a view, and its place among those that have been asked for.
#[derive(Clone)]
pub struct RenderRequest {
    pub id: u64,
    pub view: ViewState,
}

/// To the GPU's thread. Bakes and overlays have the id of the request that they are for.
pub enum LiveInput {
    Request(RenderRequest),
    /// With whether it differs from the last in more than its camera.
    Baked(u64, Arc<BakedFrame>, bool),
    Overlay(u64, Box<Overlay>),
    Quit,
}

/// To the thread of the seeds. One with no seeds stops the sheet before it.
pub struct SheetRequest {
    pub id: u64,
    pub view: ViewState,
    pub subject: Option<Subject>,
    pub seeds: std::ops::Range<u32>,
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

/// What the threads tell the window.
pub enum UiEvent {
    Loaded(Result<Arc<LoadedShot>, String>, FileState),
    Inspected(Arc<Inspection>),
    Baked(Arc<BakedFrame>),
    /// It is cleared by the next picture.
    GpuFailed(String),
    /// With its sheet's id, and its seed.
    Thumbnail(u64, u32, ColorImage),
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
