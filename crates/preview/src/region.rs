//! The thread on which the CPU renders a region of the view.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender};

use welkin_core::simd::SimdChoice;
use welkin_frame::film::Window;
use welkin_render::cpu;

use crate::live::in_own_pool;
use crate::messages::{DisplayInput, EventSender, RenderRequest, UiEvent};
use crate::rendered_view::RenderedView;

/// Work stops unless its request is the `latest`.
pub fn run(
    requests: &Receiver<(RenderRequest, Window)>,
    latest: &AtomicU64,
    display: &Sender<DisplayInput>,
    events: &EventSender,
) {
    let (mut renderer, is_wanted) = (cpu::Renderer::new(SimdChoice::Auto), |id| latest.load(Ordering::Relaxed) == id);
    for (RenderRequest { id, view }, region) in requests.iter().filter(|(request, _)| is_wanted(request.id)) {
        let mut frame = view.frame(1.0);
        frame.settings.window = region;
        let report = |share| {
            events.send(UiEvent::RegionProgress(share));
            is_wanted(id)
        };
        in_own_pool(|| {
            if let Ok(film) = renderer.render(&frame, &report) {
                let rendered = RenderedView { samples: 1, ..RenderedView::new(id, &frame, film) };
                drop(display.send(DisplayInput::Region(rendered)));
            }
        });
    }
}
