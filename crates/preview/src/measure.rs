//! Times the pictures of a moving view, with no window.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::time::Instant;

use serde_json::{Value, json};
use welkin_core::simd::SimdChoice;
use welkin_frame::film::Layer;
use welkin_gpu::Effort;
use welkin_job::{JobError, gpu};
use welkin_scene::sequence::{FreeCamera, Overrides};

use crate::display::display_image;
use crate::edited_file::EditedFile;
use crate::live::LiveView;
use crate::messages::{DisplayInput, LiveInput, RenderRequest, UiEvent};
use crate::shot::LoadedShot;
use crate::view::{AdaptiveResolution, Eye, ViewState};

/// The camera pans and climbs by a step for each picture.
fn view(shot: &Arc<LoadedShot>, picture: u64) -> ViewState {
    let (number, step) = (shot.sequence.frames()[0], picture as f64);
    let start = shot.sequence.free_camera(number);
    let camera = FreeCamera {
        azimuth_deg: start.azimuth_deg + step,
        position_m: start.position_m + glam::DVec3::Y * step,
        ..start
    };
    ViewState {
        shot: Arc::clone(shot),
        number,
        eye: Eye::Free(camera),
        size: shot.sequence.size(),
        layer: Layer::Beauty,
    }
}

/// As the window draws it, with its bakes, its overlay and its view transform. The first pictures, in which the shader is compiled
/// and the size settles, are not timed.
fn time_live(shot: &Arc<LoadedShot>, adapts: bool, [untimed, timed]: [u64; 2]) -> Result<Value, JobError> {
    let ((inputs, queue), (shown, pictures), latest) = (channel(), channel(), &AtomicU64::new(0));
    let display = &|input| {
        if let DisplayInput::Frame(rendered) = input {
            drop(shown.send(Ok(rendered)));
        }
    };
    let events = &|event| {
        if let UiEvent::GpuFailed(error) = event {
            drop(shown.send(Err(error)));
        }
    };
    std::thread::scope(|scope| {
        let (ends, failures) = ((inputs.clone(), queue), shown.clone());
        scope.spawn(move || match gpu::start(SimdChoice::Auto) {
            Ok(renderer) => LiveView { latest, display, events }.run(renderer, AdaptiveResolution::new(adapts), ends),
            Err(error) => drop(failures.send(Err(error.to_string()))),
        });
        let (mut clock, mut size) = (Instant::now(), [0; 2]);
        let drawn = (1..=untimed + timed).try_for_each(|id| {
            clock = if id == untimed + 1 { Instant::now() } else { clock };
            latest.store(id, Ordering::Relaxed);
            drop(inputs.send(LiveInput::Request(RenderRequest { id, view: view(shot, id) })));
            let is_answer = |picture: &Result<crate::rendered_view::RenderedView, _>| {
                !picture.as_ref().is_ok_and(|own| own.request_id < id)
            };
            let rendered = pictures.iter().find(is_answer).expect("the sender lives on")?;
            size = display_image(&rendered.into(), 0.0, None).image.resolution();
            Ok(())
        });
        let seconds = clock.elapsed().as_secs_f64() / timed as f64;
        latest.store(u64::MAX, Ordering::Relaxed);
        drop(inputs.send(LiveInput::Quit));
        drawn.map(|()| json!({"seconds": seconds, "traced_size": size})).map_err(JobError::Gpu)
    })
}

/// With the size adapting, at the full size, and with every pixel of that traced in every picture.
pub fn measure(path: Option<&Path>, overrides: Overrides) -> Result<Value, JobError> {
    let shot = EditedFile::new(path, overrides).load().map_err(JobError::Usage)?;
    let mut renderer = gpu::start(SimdChoice::Auto)?;
    let mut trace_all = |picture| {
        let clock = Instant::now();
        let mut render = renderer.begin(&view(&shot, picture).frame(1.0), true)?;
        render.refine(Effort::new(1, 0), &|_| true)?;
        render.film(&|_| true).map(|_| clock.elapsed().as_secs_f64())
    };
    let every_pixel_s = trace_all(0).and_then(|_| trace_all(1))?;
    let adapter = renderer.adapter().to_owned();
    drop(renderer);
    let (adapting, full) = (time_live(&shot, true, [12, 24])?, time_live(&shot, false, [2, 12])?);
    Ok(json!({"adapter": adapter, "adapting": adapting, "full_size": full, "every_pixel": {"seconds": every_pixel_s}}))
}
