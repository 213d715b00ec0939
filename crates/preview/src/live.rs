//! The GPU's thread, which follows the view. The bakes and the overlay have a thread each, and it uses the latest that they have made.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use welkin_gpu::{BakedFrame, Baker, Effort, GpuError, GpuRenderer, MovingView};
use welkin_render::overlay::Overlay;

use crate::messages::{DisplayInput, LiveInput, RenderRequest, UiEvent};
use crate::rendered_view::RenderedView;
use crate::shot::Inspection;
use crate::view::{AdaptiveResolution, Eye};

/// A view that stays for so long is at rest.
const REST: Duration = Duration::from_millis(200);
/// A moving view goes on for so many, to fill in its pixels.
const SETTLING_PICTURES: u32 = 4;
/// Each doubles the effort.
const ROUNDS: u32 = 10;
/// Shares of the full width at which a view at rest is drawn first, each if it is `LEAST_GROWTH` times the moving view's.
const FIRST_SCALES: [f32; 2] = [0.3, 0.55];
const LEAST_GROWTH: f32 = 1.2;

pub struct LiveView<'a> {
    /// The id of the last request. Work on any other stops.
    pub latest: &'a AtomicU64,
    pub display: &'a (dyn Fn(DisplayInput) + Sync),
    pub events: &'a (dyn Fn(UiEvent) + Sync),
}

/// The latest of each, with the id of the request that it was made for.
#[derive(Default)]
struct Parts {
    request: Option<RenderRequest>,
    baked: Option<(u64, Arc<BakedFrame>)>,
    overlay: Option<(u64, Box<Overlay>)>,
    moving: MovingView,
    /// Of the request whose camera the moving view has.
    traced_id: u64,
}

/// Skips any that has another behind it.
fn newest<T>(queue: &Receiver<T>) -> impl Iterator<Item = T> {
    queue.iter().map(|first| queue.try_iter().last().unwrap_or(first))
}

/// Runs work on threads of its own, which the moving view's own work never queues behind.
pub fn in_own_pool(work: impl FnOnce() + Send) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    pool.expect("threads can be started").install(work);
}

impl LiveView<'_> {
    pub fn run(
        &self,
        mut renderer: GpuRenderer,
        mut resolution: AdaptiveResolution,
        (sender, inputs): (Sender<LiveInput>, Receiver<LiveInput>),
    ) {
        let (baker, sender) = (renderer.baker().clone(), &sender);
        std::thread::scope(|scope| {
            let ((bakes, bake_queue), (overlays, overlay_queue)) = (channel(), channel::<(u64, Arc<BakedFrame>)>());
            scope.spawn(move || in_own_pool(move || self.bake(&baker, &bake_queue, sender, &overlays)));
            scope.spawn(move || {
                in_own_pool(move || {
                    newest(&overlay_queue)
                        .for_each(|(id, baked)| drop(sender.send(LiveInput::Overlay(id, baked.overlay().into()))));
                });
            });
            let (mut parts, mut may_rest) = (Parts::default(), false);
            loop {
                let drawn = match inputs.recv_timeout(if may_rest { REST } else { Duration::MAX }) {
                    Ok(input) => {
                        let (mut needs_rays, mut has_overlay) = (false, false);
                        for input in [input].into_iter().chain(inputs.try_iter()) {
                            match input {
                                LiveInput::Quit => return,
                                LiveInput::Request(request) => {
                                    // The shot's own camera moves only with its clouds.
                                    needs_rays |=
                                        parts.request.as_ref().is_some_and(|last| last.view.eye != request.view.eye);
                                    drop(bakes.send((request.clone(), resolution.scale(&request.view))));
                                    parts.request = Some(request);
                                }
                                LiveInput::Baked(id, baked, is_new) => {
                                    needs_rays |= is_new || parts.traced_id < id || !MovingView::suits(&baked);
                                    parts.baked = Some((id, baked));
                                }
                                LiveInput::Overlay(id, overlay) => {
                                    (parts.overlay, has_overlay) = (Some((id, overlay)), true)
                                }
                            }
                        }
                        let draw = |renderer: &mut _| self.draw(renderer, &mut resolution, &mut parts, needs_rays);
                        if needs_rays || has_overlay { renderer.recovering(draw) } else { Ok(false) }
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        let request = &parts.request.clone().expect("a view is at rest");
                        let settle = |renderer: &mut _| {
                            for _ in
                                (0..SETTLING_PICTURES).take_while(|_| self.latest.load(Ordering::Relaxed) == request.id)
                            {
                                self.draw(renderer, &mut resolution, &mut parts, true)?;
                            }
                            self.refine(renderer, request, resolution.scale(&request.view))
                        };
                        renderer.recovering(settle).map(|()| false)
                    }
                    Err(RecvTimeoutError::Disconnected) => return,
                };
                may_rest = drawn.unwrap_or_else(|error| {
                    if !matches!(error, GpuError::Cancelled(_)) {
                        (self.events)(UiEvent::GpuFailed(error.to_string()));
                    }
                    false
                });
            }
        });
    }

    fn bake(
        &self,
        baker: &Baker,
        requests: &Receiver<(RenderRequest, f32)>,
        live: &Sender<LiveInput>,
        overlays: &Sender<(u64, Arc<BakedFrame>)>,
    ) {
        let mut last: Option<Arc<Inspection>> = None;
        for (RenderRequest { id, view }, scale) in newest(requests) {
            last.take_if(|last| !Arc::ptr_eq(&last.shot, &view.shot) || last.frame.number != view.number);
            let is_new = last.is_none();
            let inspection = last.get_or_insert_with(|| {
                let inspection = Inspection::new(&view.shot, view.number);
                (self.events)(UiEvent::Inspected(Arc::clone(&inspection)));
                inspection
            });
            let baked = baker.bake(view.framed(inspection.frame.clone(), scale));
            (self.events)(UiEvent::Baked(Arc::clone(&baked)));
            drop(live.send(LiveInput::Baked(id, Arc::clone(&baked), is_new)));
            if MovingView::suits(&baked) {
                drop(overlays.send((id, baked)));
            }
        }
    }

    /// Returns whether the picture is wholly that of the last request.
    fn draw(
        &self,
        renderer: &mut GpuRenderer,
        resolution: &mut AdaptiveResolution,
        parts: &mut Parts,
        needs_rays: bool,
    ) -> Result<bool, GpuError> {
        let Parts {
            request: Some(RenderRequest { id, view }),
            baked: Some((baked_id, baked)),
            overlay,
            moving,
            traced_id,
        } = parts
        else {
            return Ok(false);
        };
        let (start, scale, is_software) = (Instant::now(), resolution.scale(view), renderer.is_software());
        let (size, mut fixed_s) = (view.scaled_size(scale), 0.0);
        let rendered = if MovingView::suits(baked) {
            if needs_rays {
                let mut camera = if view.eye == Eye::Shot && baked_id == id {
                    baked.frame.camera.clone()
                } else {
                    view.shot.sequence.camera_of(view.number)
                };
                view.eye.aim(&mut camera, &baked.frame);
                (fixed_s, *traced_id) = (moving.trace(renderer, baked, &camera, size)?, *id);
            }
            let Some(film) = moving.film(baked, overlay.as_ref().map(|overlay| &*overlay.1)) else { return Ok(false) };
            let is_current = baked_id == id && overlay.as_ref().is_some_and(|overlay| overlay.0 == *id);
            RenderedView {
                is_current,
                notes: moving.notes.clone(),
                ..RenderedView::new(*traced_id, &baked.frame, film)
            }
        } else {
            let frame = view.frame(scale);
            let mut render = renderer.begin(&frame, true)?;
            fixed_s = start.elapsed().as_secs_f32();
            render.refine(Effort::new(1, 0), &|_| true)?;
            RenderedView { notes: render.notes(), ..RenderedView::new(*id, &frame, render.film(&|_| true)?) }
        };
        if fixed_s > 0.0 {
            resolution.adapt(size, start.elapsed().as_secs_f32(), fixed_s, is_software);
        }
        let is_current = rendered.answers(*id);
        (self.display)(DisplayInput::Frame(rendered));
        Ok(is_current)
    }

    /// A slow device grows to the full size first, and only then finds the true light, which needs another shader.
    fn refine(&self, renderer: &mut GpuRenderer, request: &RenderRequest, moving_scale: f32) -> Result<(), GpuError> {
        let smaller = FIRST_SCALES.into_iter().filter(|&scale| scale > LEAST_GROWTH * moving_scale);
        for (scale, rounds) in smaller.map(|scale| (scale, 1)).chain([(1.0, ROUNDS)]) {
            let (frame, wanted) = (request.view.frame(scale), |_| self.latest.load(Ordering::Relaxed) == request.id);
            let mut render = renderer.begin(&frame, false)?;
            for round in 0..rounds {
                render.refine(Effort::new(1 << round, (1 << round) / 2), &wanted)?;
                let rendered = RenderedView::new(request.id, &frame, render.film(&wanted)?);
                (self.display)(DisplayInput::Frame(RenderedView {
                    samples: 1 << round,
                    notes: render.notes(),
                    ..rendered
                }));
            }
        }
        Ok(())
    }
}
