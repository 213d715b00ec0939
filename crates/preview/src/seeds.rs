//! The thread on which the CPU draws a small draft of the view for each of some seeds.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};

use welkin_core::simd::SimdChoice;
use welkin_frame::Quality;
use welkin_render::cpu;

use crate::display::display_image;
use crate::live::in_own_pool;
use crate::messages::{EventSender, SheetRequest, UiEvent};
use crate::rendered_view::RenderedView;
use crate::shot::Source;

const WIDTH: f32 = 160.0;

pub fn run(requests: &Receiver<SheetRequest>, events: &EventSender) {
    let (mut renderer, mut next) = (cpu::Renderer::new(SimdChoice::Auto), None);
    while let Some(SheetRequest { id, view, subject, seeds }) = next.take().or_else(|| requests.recv().ok()) {
        for seed in seeds {
            match requests.try_recv() {
                Ok(newer) => {
                    next = Some(newer);
                    break;
                }
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {}
            }
            let (source, edits) = (&view.shot.source, view.shot.sequence.reseed(view.number, subject, seed).edits);
            let text = edits.iter().try_fold(source.text.clone(), |text, edit| edit.apply(&text));
            let Ok(sequence) = text.and_then(|text| Source { text, ..source.clone() }.sequence()) else { continue };
            let mut frame = view.framed(sequence.frame(view.number), WIDTH / view.size[0] as f32);
            (frame.settings.quality, frame.settings.samples) = (Quality::Draft, None);
            in_own_pool(|| {
                if let Ok(film) = renderer.render(&frame, &|_| true) {
                    let shown = display_image(&Arc::new(RenderedView::new(0, &frame, film)), 0.0, None);
                    events.send(UiEvent::Thumbnail(id, seed, shown.image));
                }
            });
        }
    }
}
