//! The window. It must not know physics. Its own thread has no renderer: it only draws and listens, so it never waits for a frame.
//!
//! The file (`loader`), the GPU with its bakes and its overlay (`live`), the CPU's regions (`region`), the sheet of seeds (`seeds`)
//! and the view transform (`display`) have threads, and talk through `messages`. The GPU's thread has a device of its own, apart
//! from the one that draws the window.

mod app;
mod browser;
mod curves;
mod display;
mod edited_file;
mod live;
mod loader;
mod measure;
mod messages;
mod panel;
mod region;
mod rendered_view;
mod seeds;
mod shortcuts;
mod shot;
mod timeline;
mod toolbar;
mod view;
mod viewport;
mod widgets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;

use eframe::egui;
use welkin_core::simd::SimdChoice;
use welkin_job::{JobError, gpu};
use welkin_scene::sequence::Overrides;

use app::{App, Channels};
pub use browser::GallerySky;
use edited_file::EditedFile;
use live::LiveView;
pub use measure::measure;
use messages::{EventSender, LiveInput, LoaderCommand};
use view::AdaptiveResolution;

/// Returns when the window is closed. With no file it opens a new sky.
pub fn open(
    path: Option<&Path>,
    overrides: Overrides,
    plate: Option<PathBuf>,
    skies: Vec<GallerySky>,
) -> Result<(), JobError> {
    let mut edited = EditedFile::new(path, overrides);
    let (shot, state) = (edited.load().map_err(JobError::Usage)?, edited.state());
    let ((event_sender, event_queue), (commands, command_queue), (display, inputs)) = (channel(), channel(), channel());
    let ((views, view_queue), (regions, region_queue), (started, start)) = (channel(), channel(), channel());
    let (sheets, sheet_queue) = channel();
    let (events, latest) =
        (&EventSender { sender: event_sender, context: egui::Context::default() }, &AtomicU64::new(0));
    std::thread::scope(|scope| {
        let ([for_views, for_regions], ends) = ([(); 2].map(|()| display.clone()), (views.clone(), view_queue));
        scope.spawn(move || match gpu::start(SimdChoice::Auto) {
            Ok(renderer) => {
                drop(started.send(Ok(renderer.adapter().to_owned())));
                let live = LiveView {
                    latest,
                    display: &|input| drop(for_views.send(input)),
                    events: &|event| events.send(event),
                };
                live.run(renderer, AdaptiveResolution::new(true), ends);
            }
            Err(error) => drop(started.send(Err(error))),
        });
        let adapter = start.recv().expect("the GPU's thread answers")?;
        scope.spawn(move || region::run(&region_queue, latest, &for_regions, events));
        scope.spawn(move || seeds::run(&sheet_queue, events));
        scope.spawn(move || display::run(&inputs, events));
        let (first, ends) = (shot.clone(), (commands.clone(), command_queue));
        let loader = scope.spawn(move || loader::run(edited, &first, ends, events));

        let channels = Channels {
            events: event_queue,
            loader: commands.clone(),
            views: views.clone(),
            regions,
            sheets,
            display,
            latest,
        };
        let app = App::new(shot, state, plate, skies, adapter, channels);
        let viewport = egui::ViewportBuilder::default().with_inner_size([1440.0, 810.0]).with_app_id("welkin");
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        // The toolkit panics if the device that draws the window is lost.
        let closed = catch_unwind(AssertUnwindSafe(|| {
            eframe::run_native_ext("Welkin", options, Some(events.context.clone()), Box::new(|_| Ok(Box::new(app))))
        }));
        latest.store(u64::MAX, Ordering::Relaxed);
        drop(views.send(LiveInput::Quit));
        drop(commands.send(LoaderCommand::Quit { keeps_changes: !matches!(closed, Ok(Ok(()))) }));
        let kept = loader.join().ok().flatten().map(|path| format!(". Your changes are in {}", path.display()));
        let problem = match closed {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(eframe::Error::WinitEventLoop(_))) => {
                "there is no display to open a window on; run this on a desktop, or set \
                DISPLAY (X11 needs libxkbcommon-x11-0, libxcursor1 and libxi6), or use `welkin render --backend gpu`"
                    .into()
            }
            Ok(Err(error)) => {
                format!("cannot open the window: {error}; check the graphics driver, or use `welkin render`")
            }
            Err(_) => "the window has failed, as when its graphics driver restarts; open it again".into(),
        };
        Err(JobError::Gpu(problem + &kept.unwrap_or_default()))
    })
}
